/* The idioms of runtime/grammar/triggers.h in the chart. All this needs a grammar that has some. */
#ifndef VLOT_CHART_IDIOMS_H
#define VLOT_CHART_IDIOMS_H

#include "runtime/chart/combiner.h"

/* Before any entry is built. The table has the keys of the predicates that the input can give. */
void select_idioms(Combiner *combiner, const Table *predicates);

/* For the relations and handle constraints that the rule at hand adds. False rules it out. */
bool await_idioms(Combiner *combiner, NumberSlice members);

/* Moves those that are still open to the settled pendings, and tests the others. */
bool settle_idioms(Combiner *combiner, Arena *scratch);

#endif
