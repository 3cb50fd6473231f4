/*
 * Splits a forest's nodes by the rules above them, from the root down. A feature of a node and its
 * ancestors then needs one state for each path. From the leaves up it would need one for each tree.
 */
#ifndef VLOT_RANK_ANCESTORS_H
#define VLOT_RANK_ANCESTORS_H

#include "runtime/forest/forest.h"

/* What stands above the top of a tree. */
#define ABOVE_TOP "^"

/*
 * Each edge's `own.vector` is the number of a path in `paths`: the rules of at most `height`
 * ancestors, nearest first. If that takes too much of the budgets and need not be exact, the paths
 * are shorter, and the forest counts as pruned.
 */
const Forest *forest_with_ancestors(Arena *arena, const Forest *forest, uint32_t height,
                                    bool is_exact, Interner *paths);

#endif
