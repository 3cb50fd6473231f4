/*
 * Makes a score monotone by splitting each node by the state that a scorer needs of it. It goes
 * from the leaves up, so only states that occur are made.
 */
#ifndef VLOT_FOREST_SPLIT_H
#define VLOT_FOREST_SPLIT_H

#include "runtime/forest/forest.h"

enum { DEFAULT_BEAM = 100, AFFORDABLE_SHARE = 40 };

/* These are given in place of a beam. The second is exact if that is cheap, else the default beam.
 */
#define EXACT_SEARCH NONE
#define AFFORDABLE_SEARCH 0

typedef struct {
    uint64_t state;
    double score;    /* that the edge gains; minus infinity deletes it */
    double estimate; /* of what the state will gain later, for a beam */
    EdgeValue value;
} Scored;

/* A feature that looks beyond one edge. Its state has all that the edges above need of a node. */
typedef struct Scorer {
    const char *name;
    /* Called when a search begins, or begins again. The arena lasts as long as that search. */
    void (*begin)(struct Scorer *scorer, Arena *arena);
    /* Appends the positions of the tails whose states matter; each other tail has just one. Where
     * this is NULL, all matter. */
    void (*prepare)(struct Scorer *scorer, const Edge *edge, Numbers *links);
    void (*score)(struct Scorer *scorer, const Edge *edge, const uint64_t *states, Scored *scored);
    /* For the helper edge above the old root. Where this is NULL, that gains nothing. */
    Scored (*finish)(struct Scorer *scorer, uint64_t state);
} Scorer;

/* With a beam, each node keeps so many edges at most, chosen by cube pruning (Chiang 2007). */
Forest *forest_split(Arena *arena, const Forest *forest, Scorer *scorer, uint32_t beam);

/* length.c: keeps the derivations of at most so many words. */
Forest *forest_up_to(Arena *arena, const Forest *forest, uint32_t words);

#endif
