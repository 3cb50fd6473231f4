/*
 * Packing by subsumption (Oepen and Carroll 2000), in a coarse search. An edge goes to an item with
 * the same coverage whose category is more general, if there is one. The forest then has more
 * derivations than it should, and refining it takes them out.
 *
 * Items leave the agenda by size, so most of one coverage are made before any is combined. A new
 * item takes over the edges of the more specific ones that are still waiting.
 */
#include "runtime/chart/chart.h"

/* The signature is here too, so that a search through the rivals reads one array. */
typedef struct {
    ItemId item;
    StateId state;
    Signature signature;
} Rival;

typedef struct Rivals {
    Rival *items;
    uint32_t count, capacity;
} Rivals;

/* A span has no rest, and a part of a bag no span. */
static uint32_t coverage_number(Chart *chart, Extent extent) {
    uint32_t *number = table_at(&chart->rival_numbers, extent.from, extent.to + extent.rest);
    if (*number == NONE) {
        vector_push(chart->arena, &chart->rivals, arena_new(chart->arena, Rivals));
        *number = chart->rivals.count - 1;
    }
    return *number;
}

static const Signature *signature_of_state(const Chart *chart, StateId state) {
    return combiner_signature(chart->combiner,
                              chart->combiner->memo->states.items[state].signature);
}

ItemId chart_find_host(Chart *chart, StateId state, Extent extent) {
    const uint32_t coverage = coverage_number(chart, extent);
    ItemId *host = table_at(&chart->hosts, coverage, state);
    const Rivals *rivals = chart->rivals.items[coverage];
    if (*host != NONE && chart->items.items[*host].last_edge != NONE) {
        return *host;
    }
    const Signature own = *signature_of_state(chart, state);
    spend_steps(chart->context, &chart->combiner->steps, rivals->count);
    for (uint32_t i = 0; i < rivals->count; i++) {
        const Rival *rival = &rivals->items[i];
        if (signature_covers(&rival->signature, &own) &&
            combiner_subsumes(chart->combiner, rival->state, state)) {
            return *host = rival->item;
        }
    }
    return NONE;
}

static void take_edges(Chart *chart, ItemId host, ItemId guest) {
    Item *items = chart->items.items;
    uint32_t *first = &items[host].last_edge;
    while (*first != NONE) {
        first = &chart->edges.items[*first].previous;
    }
    *first = items[guest].last_edge;
    items[guest].last_edge = NONE;
}

void chart_add_host(Chart *chart, ItemId item) {
    const StateId state = chart->items.items[item].group->state;
    const uint32_t coverage = coverage_number(chart, chart->items.items[item].extent);
    const Rival own = {item, state, *signature_of_state(chart, state)};
    Rivals *rivals = chart->rivals.items[coverage];
    *table_at(&chart->hosts, coverage, state) = item;
    for (uint32_t i = rivals->count; i-- > 0;) {
        const Rival *rival = &rivals->items[i];
        if (signature_covers(&own.signature, &rival->signature) &&
            combiner_subsumes(chart->combiner, state, rival->state)) {
            if (!chart->items.items[rival->item].is_taken) {
                take_edges(chart, item, rival->item);
            }
            rivals->items[i] = vector_pop(rivals);
        }
    }
    vector_push(chart->arena, rivals, own);
}
