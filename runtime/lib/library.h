/* What scripts see of vlot. Each file of this folder defines the builtins of one topic. */
#ifndef VLOT_LIB_LIBRARY_H
#define VLOT_LIB_LIBRARY_H

#include "runtime/vm/vm.h"

/* Defines the builtins, and then all that stdlib/lib/prelude.vlot does. */
void library_open(Vm *vm);

typedef struct {
    const char *title;
    const BuiltinDefinition *definitions;
    size_t count;
} Topic;

#define DEFINE_TOPIC(name, title, definitions)                                                     \
    const Topic name = {title, definitions, COUNT_OF(definitions)}

extern const Topic core_topic, string_topic, collection_topic, maths_topic, file_topic, json_topic,
    term_topic, module_topic, declaration_topic, forest_topic, language_topic, check_topic,
    isolation_topic, job_topic, reading_topic, weighted_topic, product_topic, automaton_topic,
    ngram_topic, sync_topic, ranking_topic, weight_table_topic, learning_topic, tuning_topic,
    chart_topic, foreign_topic, variant_topic, rule_topic, archive_topic, regex_topic,
    lexicon_topic, structure_topic, token_topic;

/* Writes the reference of the whole library, as Markdown. */
void library_describe(Vm *vm, Text *text);

/* Writes a function's signature and help. A script's function has the comment above it. */
void function_describe(Vm *vm, Text *text, Value function, const char *separator);

/* The files of stdlib/, embedded when vlot is built. The last has no name. */
typedef struct {
    const char *name;
    const unsigned char *text;
} EmbeddedFile;

extern const EmbeddedFile embedded_files[];

#endif
