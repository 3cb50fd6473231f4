/*
 * Compiles a rule from a heap, where its types have added all their constraints.
 *
 * A category in the chart obeys its own types already. So a daughter's program has only what those
 * do not imply, which is found by describing the daughter on a second heap, from the top down. The
 * other parts of a rule are built from nothing, so each is a template to copy, with holes for
 * the values of registers.
 */
#ifndef VLOT_TERM_GRAPH_COMPILER_H
#define VLOT_TERM_GRAPH_COMPILER_H

#include "runtime/term/program.h"

/* All sets are of addresses in the rule's heap. A *slot* is the cell in a node that has a value. */
typedef struct {
    ProgramCompiler *compiler;
    const Heap *heap;
    const Table *late_features; /* a category may lack these, so another way to a value is better */
    uint64_t *has_register;
    uint64_t *narrows; /* the slots at which a daughter asks for more than the types above imply */
    uint64_t *joins;   /* those at which it asks for a value from elsewhere, likewise */
    uint64_t *is_seen;
    Symbols asked; /* the outermost features in the last daughter; NO_SYMBOL is all of them */
} GraphCompiler;

/*
 * Surveys a rule. Its parts must then be compiled in their order, the daughters first; any can be
 * NONE. `scratch` is another heap, with the same types.
 */
GraphCompiler graph_compiler_create(Arena *arena, ProgramCompiler *compiler, const Heap *heap,
                                    Heap *scratch, const Table *late_features,
                                    NumberSlice daughters, NumberSlice others);

ProgramId program_of_daughter(GraphCompiler *graph, Address daughter);
ProgramId program_of_graph(GraphCompiler *graph, Address address);

#endif
