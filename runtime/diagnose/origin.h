/* Finds where the two values of a clash of types came from. */
#ifndef VLOT_DIAGNOSE_ORIGIN_H
#define VLOT_DIAGNOSE_ORIGIN_H

#include "runtime/diagnose/rule_tree.h"

typedef struct {
    const Rule
        *rule;     /* that brought the value in; NULL for the start, or if only a type is known */
    uint32_t node; /* that rule's, or NONE */
    Symbol type;   /* whose declaration writes the value; NO_SYMBOL if the rule itself does */
    Location location; /* of that declaration, or NOWHERE */
} Origin;

/* For the value that the rule wants, or else for the one that its daughter has. */
Origin find_origin(Arena *arena, const CompiledGrammar *grammar, const RuleTree *tree,
                   const Clash *clash, bool is_wanted);

#endif
