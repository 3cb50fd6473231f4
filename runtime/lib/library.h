/* What scripts see of vlot. Each file of this folder defines the builtins of one topic. */
#ifndef VLOT_LIB_LIBRARY_H
#define VLOT_LIB_LIBRARY_H

#include "runtime/check/probe.h"
#include "runtime/vm/vm.h"

/* Defines the builtins, and then all that stdlib/prelude.vlot does. */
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
    isolation_topic;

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

/* argument.c. Each fails, naming the function and the parameter, on an argument of another type. */
_Noreturn void fail_on_argument(const Call *call, uint32_t position, const char *wanted);
Slice string_argument(const Call *call, uint32_t position);
int64_t integer_argument(const Call *call, uint32_t position);
double number_argument(const Call *call, uint32_t position);
Map *map_argument(const Call *call, uint32_t position);
List *changeable_list_argument(const Call *call, uint32_t position);
Handle *handle_argument(const Call *call, uint32_t position, const HandleClass *class);

/* A string without zero bytes. */
const char *path_argument(const Call *call, uint32_t position);

/* A text in an arena of its own, which `finish_text` closes. */
Text begin_text(Vm *vm);
Value finish_text(Vm *vm, Text *text);

/* terms.c */
Value read_term_value(Vm *vm, Slice text, TermKind kind);

/* languages.c */
Value count_language(const Call *call);
Value list_language(const Call *call);
Value sentence_value(Vm *vm, const Term *words);
Value sentences_value(Vm *vm, const Terms *sentences);
Value covering_value(Vm *vm, const Covering *covering);

/* The distinct lines of the rules, as a list. */
Value lines_value(Vm *vm, const Declaration *const *rules, uint32_t count);

/* NONE where it is not given. */
uint32_t length_argument(const Call *call, uint32_t position);

/* modules.c */
Module *run_file(Vm *vm, const char *path);
Module *run_library_file(Vm *vm, const char *name);

/* Runs a script for what it declares, and discards what it prints. */
Module *load_script(Vm *vm, const char *path);

/* A script's last grammar, or the one with this name, or another tool's file. */
Value load_grammar(Vm *vm, const char *path, const char *name);
#define GRAMMAR_ENDINGS ".vlot, .cfg, .pcfg, .fcfg, .gr, .pl and .dcg"

/* declarations.c */
extern const HandleClass grammar_class;
Value grammar_value(Vm *vm, Symbol name, Location location);
Grammar *grammar_of(Value grammar);

/* Compiles the grammar if it has changed. The handle's data is a CompiledGrammar. */
Handle *compiled_version(Vm *vm, Value grammar);
const CompiledGrammar *grammar_argument(const Call *call, uint32_t position);

/* forests.c */
SearchOptions search_options(Vm *vm);

/* A SEQUENCE that, like any new object, lasts until a script runs. */
const Term *words_of_value(Vm *vm, Value words);

/* Returns 0 for a name that is no filter's. */
unsigned filter_named(const char *name);
#define FILTER_NAMES "left-corner, lookahead, quick-check, relevance, index, carried or all"

#endif
