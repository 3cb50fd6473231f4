/* Products of a forest. Each keeps the derivations that the other accepts, once for each way. */
#ifndef VLOT_FOREST_PRODUCT_H
#define VLOT_FOREST_PRODUCT_H

#include "runtime/forest/automaton.h"
#include "runtime/forest/forest.h"

/* The other's score becomes the value of a feature, and counts with a weight. */
typedef struct {
    Side side;
    Symbol feature;
    double weight;
} Factor;

Forest *product_with_automaton(Arena *arena, const Forest *forest, const Automaton *automaton,
                               Factor factor);

/*
 * The trees' labels are all rules, as templates see them; or else, if that leaves no derivation,
 * all names of categories. Trees of rules may leave out all their words.
 */
Forest *product_with_listed_trees(Arena *arena, const Forest *forest, const Terms *trees);

/* The other forest stands for its weighted trees. */
Forest *product_with_trees(Arena *arena, const Forest *forest, const Forest *grammar,
                           Factor factor);

/* In lattice.c: an automaton with one path for each derivation, which reads its text or its tree.
 */
const Automaton *automaton_of_forest(Arena *arena, const Forest *forest, bool has_brackets);

/* Has the best texts, each with the sum over all its derivations as its score. */
Forest *forest_of_sums(Arena *arena, const Forest *forest, uint32_t count);

#endif
