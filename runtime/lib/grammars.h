/* Scripts and grammars as values, and the files that they come from. */
#ifndef VLOT_LIB_GRAMMARS_H
#define VLOT_LIB_GRAMMARS_H

#include "runtime/chart/transducer.h"
#include "runtime/grammar/compiled.h"
#include "runtime/lib/argument.h"

/* modules.c */
Module *run_file(Vm *vm, const char *path, bool is_trusted);
Module *run_library_file(Vm *vm, const char *name, bool is_trusted);
Value call_library(Vm *vm, const char *module, const char *function, const Value *arguments,
                   uint32_t count);

/* Runs a script for what it declares, and discards what it prints. */
Module *load_script(Vm *vm, const char *path, bool is_trusted);

/* A grammar as a command or a script asks for it. */
typedef struct {
    const char *path;
    const char *name;  /* of the grammar in a script; NULL for its last */
    const char *start; /* NULL for the grammar's own */
    bool is_trusted;   /* a script may write files, start programs and call C */
} GrammarFile;

Value load_grammar(Vm *vm, GrammarFile file);
Value load_sync(Vm *vm, GrammarFile file);
#define GRAMMAR_ENDINGS ".vlot, .cfg, .pcfg, .fcfg, .gr, .mrg, .pl, .pro, .dcg, .tdl and .vlotc"

/* variants.c. A copy that can be changed, and that keeps the original alive. */
Value grammar_variant(Vm *vm, Value original);

/* A grammar with another start; with NULL, the grammar itself. */
Value with_start(Vm *vm, Value grammar, const char *start);

/* The first argument, compiled with the call's `start` argument if it has one. */
Handle *started_argument(const Call *call);

/* declarations.c */
typedef struct {
    Grammar *grammar;
    Value compiled;
    uint64_t compiled_version;
    Value restarted; /* the variant that `with_start` made last, so that it is compiled once */
    Symbol restarted_at;
    uint64_t restarted_version;
} GrammarValue;

extern const HandleClass grammar_class;
Value grammar_value(Vm *vm, GrammarKind kind, Symbol name, Location location);
Grammar *grammar_of(Value grammar);

/* The arena goes to the new handle. */
void set_compiled(Vm *vm, Value grammar, Arena *arena, void *compiled);
/* Compiles the grammar if it has changed. The handle's data is a CompiledGrammar. */
Handle *compiled_version(Vm *vm, Value grammar);
const CompiledGrammar *grammar_argument(const Call *call, uint32_t position);

/* lexicon.c: adds `file` and `line`; and a rule or an entry as a map. */
void add_place(Vm *vm, Map *map, Location location);
Value declaration_value(Vm *vm, const Rule *rule);

/* syncs.c */
extern const HandleClass sync_class;
Transducer *transducer_of(Vm *vm, Value sync);
Value read_sync(Vm *vm, const char *path);
Value forest_of_sync(Vm *vm, Value sync);

#endif
