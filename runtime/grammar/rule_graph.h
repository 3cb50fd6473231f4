/*
 * A rule of a grammar with types, put on a heap. There its types add all their constraints, which
 * is how a rule is checked, and what its programs are then compiled from.
 */
#ifndef VLOT_GRAMMAR_RULE_GRAPH_H
#define VLOT_GRAMMAR_RULE_GRAPH_H

#include "runtime/grammar/names.h"

/* Each part is an address, or NONE where the rule has none. */
typedef struct {
    Describer describer;
    const CompiledGrammar *grammar;
    Lifter *lifter;
    Address mother;
    Numbers daughters; /* NONE for a word */
    Numbers predicates;
    Address test, shared, appends;
    Address own; /* with MRS: a list of the three lists that the rule itself adds */
    uint32_t own_counts[MRS_LISTS];
    bool has_defaults;
    uint8_t lost_lists; /* a bit for each list that it does not simply append */
    Numbers roots, scratch;
    TermBuilder terms; /* scratch */
    Terms defaults;    /* most specific first */
    Table daughter_features;
    Table restricted; /* by feature, and by the feature before it or NO_SYMBOL */
} RuleGraph;

RuleGraph *rule_graph_create(Arena *arena, CompiledGrammar *grammar, Lifter *lifter);

/* A rule without a mother stands for the goal. Returns false after a diagnosis. */
bool rule_graph_build(RuleGraph *graph, const FlatRule *rule);

/* The addresses that two parts share, or that one has twice. */
const uint64_t *rule_graph_shared(RuleGraph *graph, Arena *arena);

/* With MRS: a BAG of the predicates and constants that an input needs for this rule. */
const Term *rule_graph_needs(RuleGraph *graph, Arena *arena, const Rule *declaration);

/* In hiding.c: leaves out what the restrictor allows. Returns false if that is nothing. */
bool rule_graph_restrict(RuleGraph *graph);

/*
 * Hides those of a category's MRS lists that any rule could append. Returns true if its ICONS has a
 * loose end, after which what is appended gets lost.
 */
bool hide_plain_lists(Heap *heap, const MrsLayout *layout, Address category, Numbers *scratch);

/* Gives one feature of a node another value. Whatever shared the old one keeps it. */
void replace_value(Heap *heap, Address node, uint32_t position, Cell value);

#endif
