/*
 * A derivation as a tree of rules, unified leniently: where a daughter does not fit, the clash is
 * noted and the rest goes on. So it also serves for a derivation that was found with some features
 * ignored.
 */
#ifndef VLOT_DIAGNOSE_RULE_TREE_H
#define VLOT_DIAGNOSE_RULE_TREE_H

#include "runtime/chart/replay.h"

/* One application of a rule. Its addresses are on the tree's heap. */
typedef struct {
    RuleId rule;
    Numbers daughters; /* nodes, or NONE for a word */
    Address mother;    /* NONE for the goal */
    Address test;      /* the list of its test's values, or NONE */
    uint32_t position; /* of its edge, in the derivation */
} RuleNode;

/* A unification failure between what a rule asks of a daughter, and what that daughter has. */
typedef struct {
    uint32_t node, daughter;    /* RuleNodes; `daughter` is NONE if the rule contradicts itself */
    const char *place;          /* such as `agr.num`; empty where it is the category as a whole */
    const char *wanted, *found; /* by the rule, and in the daughter */
    /* The rest is for a grammar with types. */
    Cell cells[2]; /* those two values */
    NumberSlice paths[2];
} Clash;

typedef struct {
    Lenience lenience; /* first, so that the replay's pointer to it leads to the tree */
    Arena *arena;
    Heap *heap;
    VECTOR(RuleNode) nodes; /* each after its daughters */
    VECTOR(Clash) clashes;
    /* By position in the derivation: the node that takes a daughter there, and the daughter. */
    Pair *meetings;
} RuleTree;

RuleTree *rule_tree_create(Arena *arena, const Analysis *analysis, Derivation derivation);

#endif
