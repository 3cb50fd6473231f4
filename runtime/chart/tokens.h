/* The way from text to the lattice of words that the chart parses. */
#ifndef VLOT_CHART_TOKENS_H
#define VLOT_CHART_TOKENS_H

#include "runtime/chart/combiner.h"

/* A lattice of tokens, or of words. */
typedef struct {
    /* An arc's `features` is 0, or else a place from 1: of a token in `structures`, and of a word
     * in the analysis's leaves. */
    const Automaton *automaton;
    VECTOR(NumberSlice) structures; /* snapshots, in a grammar with `set tokens` */
    const uint32_t *positions; /* by vertex: the tokens of the input before it; NULL for as many */
    const uint64_t
        *between_tokens; /* in a lattice of words: the vertices that are not inside one */
} InputLattice;

/* One way to read a text as tokens. */
typedef struct {
    TextTokens tokens;
    Symbols dropped; /* marks of punctuation that the grammar lacks */
} Tokenisation;

typedef VECTOR(Tokenisation) Tokenisations;

/* In tokenisation.c: the ways to read a SEQUENCE of words as they were typed, likeliest first. */
Tokenisations list_tokenisations(Arena *arena, const CompiledGrammar *grammar, const Term *words);

/* In token_lattice.c. With `set tokens`, each gets a structure, and the grammar's rules map them.
 */
InputLattice lattice_of_tokens(Arena *arena, const CompiledGrammar *grammar,
                               const TextTokens *tokens);

/* The structure of a token that has just its form, and one other string. */
NumberSlice token_with_value(Heap *heap, const CompiledGrammar *grammar, Symbol form,
                             NumberSlice path, Symbol value);

/* The value that an entry has for the tokens with these structures, as a snapshot. */
NumberSlice entry_tokens(Arena *arena, Heap *heap, const CompiledGrammar *grammar,
                         const NumberSlice *structures, uint32_t count);

/*
 * In lookup.c: replaces each token by its analyses, each a row of affixes and then a stem. Only the
 * tokens that begin at a vertex in `open` can be of an open class; NULL is none.
 */
InputLattice look_up_tokens(Combiner *combiner, const InputLattice *tokens, const uint64_t *open);

/* Appends the grammar's words that a token can be, as it is or with affixes. */
void list_stems(Arena *arena, const CompiledGrammar *grammar, Symbol token, Symbols *words);

/* In sentence.c: a chart that is ready to be filled. */
struct Chart *chart_of_tokens(Combiner *combiner, const InputLattice *tokens);

#endif
