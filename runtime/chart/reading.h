/* What users read off a derivation: its tree and its meanings. */
#ifndef VLOT_CHART_READING_H
#define VLOT_CHART_READING_H

#include "runtime/chart/analysis.h"

/* A TREE with its features resolved. Variables have the names that they have in its meanings. */
const Term *derivation_tree(Arena *arena, const Analysis *analysis, Derivation derivation);

/* Lists distinct meanings, as BAGs with fresh constants for their variables. */
typedef struct MeaningListing MeaningListing;

/* The forest is an analysis's, or descends from one. */
MeaningListing *meanings_of_forest(Arena *arena, const Forest *forest);

/* There are several where a predicate's argument is still a set of alternatives. */
MeaningListing *meanings_of_derivation(Arena *arena, const Analysis *analysis,
                                       Derivation derivation);

/* Returns NULL at the end. The bag lasts until the next call. */
const Term *meanings_next(MeaningListing *listing);

/* A form that is equal for bags that differ only in order and in the names of their indices. */
const Term *canonical_meaning(Arena *arena, const CompiledGrammar *grammar, const Term *bag);

/* The reduced value of SEM on the top category, where that has a formula; else NULL. */
const Term *derivation_semantics(Arena *arena, const Analysis *analysis, Derivation derivation,
                                 bool is_canonical);

#endif
