/* Forests as values, the searches that make them, and their derivations. */
#ifndef VLOT_LIB_FORESTS_H
#define VLOT_LIB_FORESTS_H

#include "runtime/chart/analysis.h"
#include "runtime/forest/automaton.h"
#include "runtime/forest/provenance.h"
#include "runtime/lib/argument.h"

/* forests.c. The handle's data is a Forest, and `owner` keeps what that was made from. */
extern const HandleClass forest_class;
Value forest_value(Vm *vm, Arena *arena, const Forest *forest, Value owner);
const Forest *forest_argument(const Call *call, uint32_t position);
SearchOptions search_options(Vm *vm);
const Term *bag_argument(const Call *call, uint32_t position);

/* A SEQUENCE that, like any new object, lasts until a script runs. */
const Term *words_of_value(Vm *vm, Value words);

/* Returns 0 for a name that is no filter's. */
unsigned filter_named(const char *name);
#define FILTER_NAMES                                                                               \
    "left-corner, lookahead, quick-check, relevance, index, carried, memo, postponing, "           \
    "subsumption or all"

/* readings.c: adds `search` and `method`; and all that is known of a derivation. */
void describe_search(Vm *vm, Map *map, const Forest *forest);
Value pair_value(Vm *vm, Pair pair);
Value derivation_value(Vm *vm, Arena *scratch, const Forest *forest, Derivation derivation);

/* structures.c: the nodes of an analysis's tree in prefix order, each with its whole category. */
Value nodes_value(Vm *vm, Arena *scratch, const Forest *forest, Derivation derivation);

/* weighted.c */
Value weights_value(Vm *vm, const Weights *table);
Value features_value(Vm *vm, NamedValues values);
Value sample_forest(const Call *call);

/* automata.c. A sentence or a tree stands for the automaton that accepts just that. */
extern const HandleClass automaton_class;
const Automaton *automaton_of_value(Vm *vm, Arena *arena, Value value);

#endif
