/*
 * Compares a grammar's language with a reference's: exactly up to a length, and beyond that by
 * search. Sentences with a word that the reference lacks are left out, so that a larger vocabulary
 * is no fault. The result depends only on the grammars and the limits.
 */
#ifndef VLOT_CHECK_COMPARE_H
#define VLOT_CHECK_COMPARE_H

#include "runtime/chart/analysis.h"

/* In decimal digits. */
typedef struct {
    const char *own, *reference, *extra, *missing;
} LengthCounts;

typedef struct {
    VECTOR(LengthCounts) lengths; /* from 0, as far as the comparison is exact */
    Terms extra, missing, shared; /* examples, shortest first */
    bool was_searched;            /* beyond that length, both ways, to the end of its plan */
    const char *obstacle;         /* the first limit that was met, or NULL */
} Comparison;

Comparison compare_languages(Arena *arena, const CompiledGrammar *grammar,
                             const CompiledGrammar *reference, const SearchOptions *options,
                             uint32_t longest);

/* Marks the grammar's rules that the other does not have, letter for letter. */
const uint64_t *find_novel_rules(Arena *arena, const CompiledGrammar *grammar,
                                 const CompiledGrammar *other);

#endif
