/* The product of a forest and an n-gram model. Each node is split by the state of its phrases. */
#ifndef VLOT_MODEL_NGRAM_PRODUCT_H
#define VLOT_MODEL_NGRAM_PRODUCT_H

#include "runtime/forest/product.h"
#include "runtime/model/ngram.h"

enum { USUAL_BEAM = 100 };

/* These are given in place of a beam. The second is exact if that is cheap, else the usual beam. */
#define EXACT_SEARCH NONE
#define AFFORDABLE_SEARCH 0

/* With a beam, each node keeps so many edges at most, chosen by cube pruning (Chiang 2007). */
Forest *product_with_ngrams(Arena *arena, const Forest *forest, const NgramModel *model,
                            Factor factor, uint32_t beam);

#endif
