/*
 * Spells out a grammar's shorthand: head features, defaults and sorts. What results means the same
 * in a grammar that has none of them.
 */
#ifndef VLOT_GRAMMAR_EXPAND_H
#define VLOT_GRAMMAR_EXPAND_H

#include "runtime/grammar/grammar.h"

typedef struct {
    Arena *arena;
    const Grammar *grammar;
    Table sort_numbers;    /* by name */
    const Term **members;  /* of each sort, with the sorts among them spelt out */
    Location location;     /* of what is being expanded */
    Symbols head_features; /* those that its mother and its head both have */
    Terms features;        /* scratch */
} Expander;

/* Fails on a sort that is defined twice, or by itself. */
Expander expander_create(Arena *arena, const Grammar *grammar);

/* Returns `declaration` itself where there is nothing to spell out. */
const Rule *expand_declaration(Expander *expander, const Rule *declaration);
const Term *expand_category(Expander *expander, const Term *category);

#endif
