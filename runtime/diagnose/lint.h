/* Warnings about what is probably a mistake in a grammar, each with its likely fix. */
#ifndef VLOT_DIAGNOSE_LINT_H
#define VLOT_DIAGNOSE_LINT_H

#include "runtime/chart/analysis.h"
#include "runtime/grammar/flatten.h"

void lint_grammar(const CompiledGrammar *grammar, const SearchOptions *options);

/*
 * Two passes of `lint_grammar`. `lint_categories` returns the set of rules whose disuse its
 * warnings explain, so that they get no second warning.
 */
const uint64_t *lint_categories(Arena *scratch, const CompiledGrammar *grammar);
void lint_terms(Arena *scratch, const CompiledGrammar *compiled);

/* For the declarations of types: a variable that is used once, and a feature that is new only
 * because it is misspelt. */
void lint_types(Arena *scratch, const CompiledGrammar *grammar);

#endif
