/* What each edge of a forest says, in the words of an n-gram model. */
#ifndef VLOT_MODEL_WORDING_H
#define VLOT_MODEL_WORDING_H

#include "runtime/forest/forest.h"
#include "runtime/model/ngram.h"

typedef struct {
    const Forest *forest;
    const NgramModel *model;
    Pieces pieces;    /* the model's words, and links, which are positions among the tails */
    uint32_t *starts; /* in those, by edge, and one more */
    /* By node. A fixed one is a leaf with one edge. It gets no link: the edges above have its
     * words. */
    uint64_t *is_fixed;
    /* By node. The others always begin the sentence, so they can be scored after <s>. */
    uint64_t *has_context;
} Wording;

Wording wording_create(Arena *arena, const Forest *forest, const NgramModel *model, Side side);

static inline NumberSlice edge_wording(const Wording *wording, const Edge *edge) {
    const uint32_t *start = &wording->starts[edge - wording->forest->edges];
    return (NumberSlice){wording->pieces.items + start[0], start[1] - start[0]};
}

#endif
