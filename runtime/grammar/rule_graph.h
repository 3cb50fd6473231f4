/*
 * A rule of a grammar with types, put on a heap. There its types add all their constraints, which
 * is how a rule is checked, and what its programs are then compiled from.
 */
#ifndef VLOT_GRAMMAR_RULE_GRAPH_H
#define VLOT_GRAMMAR_RULE_GRAPH_H

#include "runtime/grammar/names.h"
#include "runtime/term/graph_compiler.h"

/* Each part is an address, or NONE where the rule has none. */
typedef struct {
    Describer describer;
    CompiledGrammar *grammar;
    Arena *result_arena;
    Lifter *lifter;
    Address mother;
    Numbers daughters; /* NONE for a word */
    Numbers predicates;
    Address test, shared, appends;
    Address own; /* with MRS: a list of the three lists that the rule itself adds */
    bool has_defaults;
    Numbers roots, scratch;
    TermBuilder terms; /* scratch */
    Terms defaults;    /* most specific first */
    Table daughter_features;
    Table late_features; /* those, and the ones that packing.h hides */
    Heap known;          /* scratch */
} RuleGraph;

RuleGraph *rule_graph_create(Arena *result_arena, Arena *arena, CompiledGrammar *grammar,
                             Lifter *lifter);

/* A rule without a mother stands for the goal. Returns false after a diagnosis. */
bool rule_graph_build(RuleGraph *graph, const FlatRule *rule);

/* For compiling the rule as it now is. */
GraphCompiler rule_graph_survey(RuleGraph *graph, Arena *arena, ProgramCompiler *programs);

/* With MRS: a BAG of the predicates and constants that an input needs for this rule. */
const Term *rule_graph_needs(RuleGraph *graph, Arena *arena, const Rule *declaration);

/* Deletes what a coarse search leaves out. Returns false if the grammar has no such feature. */
bool rule_graph_restrict(RuleGraph *graph);

/* Gives one feature of a node another value. Whatever shared the old one keeps it. */
void replace_value(Heap *heap, Address node, uint32_t position, Cell value);

#endif
