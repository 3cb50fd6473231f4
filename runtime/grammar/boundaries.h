/*
 * Lookahead for a grammar with gaps. A *piece* is one component of a category or of a dotted rule.
 * From the words that begin at a vertex follow the pieces that can begin there, and from those the
 * pieces that can end there. These are the FIRST and FOLLOW sets of a parser generator, found anew
 * for each vertex, by names alone. They matter most for an empty component, which fits anywhere.
 */
#ifndef VLOT_GRAMMAR_BOUNDARIES_H
#define VLOT_GRAMMAR_BOUNDARIES_H

#include "runtime/grammar/compiled.h"

typedef uint32_t PieceId;

typedef struct Boundaries {
    PieceId *first_piece; /* by key, and then by dotted rule; with one more for the end */
    uint32_t piece_count;
    Index begins;  /* by piece: those that it can begin */
    Index follows; /* by piece: those that can stand right before it */
    Index ends;    /* by piece: those that can end where it does */
} Boundaries;

/* NULL for a grammar without gaps, or where a category's name is open. */
const Boundaries *boundaries_create(Arena *arena, Arena *scratch, const CompiledGrammar *grammar);

/* The pieces that can end before words with these keys, or else at the end of the input. */
const uint64_t *find_endings(Arena *arena, const CompiledGrammar *grammar, NumberSlice next_words,
                             bool is_final);

/* The piece of the first component. An active item has a dotted rule, and a passive one NONE. */
static inline PieceId first_piece(const CompiledGrammar *grammar, KeyId key, DottedId dotted) {
    return grammar->boundaries->first_piece[dotted == NONE ? key : grammar->keys.count + dotted];
}

#endif
