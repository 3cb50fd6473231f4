/* Lattices: automata without cycles, which the chart can parse. */
#include "runtime/base/diagnostic.h"
#include "runtime/forest/product.h"
#include "runtime/forest/provenance.h"

#include <math.h>

enum { STEPS_PER_ARC = 200 };

/* The states in an order in which every arc goes forward (Kahn 1962). The start comes first. */
static Numbers sort_states(Arena *arena, const Automaton *automaton) {
    uint32_t *entries = arena_array(arena, uint32_t, automaton->finals.count);
    Numbers states = {0};
    vector_push(arena, &states, 0);
    for (uint32_t next = 0; next < states.count; next++) {
        const ArcRange arcs = automaton_arcs(automaton, states.items[next]);
        for (const Arc *arc = arcs.first; arc < arcs.end; arc++) {
            if (entries[arc->to]++ == 0 && arc->to != 0) {
                vector_push(arena, &states, arc->to);
            }
        }
    }
    const uint32_t reachable = states.count;
    states.count = entries[0] == 0;
    for (uint32_t next = 0; next < states.count; next++) {
        const ArcRange arcs = automaton_arcs(automaton, states.items[next]);
        for (const Arc *arc = arcs.first; arc < arcs.end; arc++) {
            if (--entries[arc->to] == 0) {
                vector_push(arena, &states, arc->to);
            }
        }
    }
    if (states.count < reachable) {
        fail(arena_context(arena), FAILURE_ERROR, NOWHERE,
             "a lattice has no cycle; for this automaton, take its product with forest(grammar)");
    }
    return states;
}

const Automaton *automaton_as_lattice(Arena *arena, const Automaton *automaton) {
    Context *context = arena_context(arena);
    if (automaton->has_brackets || automaton->features.count > 0) {
        fail(context, FAILURE_ERROR, NOWHERE, "%s can only be the input of a translation",
             automaton->has_brackets ? "a tree" : "a lattice with several scores, or named ones,");
    }
    const Numbers states = sort_states(arena, automaton);
    uint32_t *ranks = arena_array(arena, uint32_t, automaton->finals.count);
    for (uint32_t i = 0; i < states.count; i++) {
        ranks[states.items[i]] = i;
    }
    Automaton lattice = {.arena = arena};
    Arcs runs = {0}; /* of empty arcs, from the state at hand */
    uint64_t steps = 0;
    for (uint32_t from = 0; from < states.count; from++) {
        automaton_set_final(&lattice, from, -INFINITY);
    }
    for (uint32_t from = 0; from < states.count; from++) {
        vector_push(arena, &runs, (Arc){.to = states.items[from]});
        while (runs.count > 0) {
            const Arc run = vector_pop(&runs);
            const ArcRange arcs = automaton_arcs(automaton, run.to);
            automaton_add_arc(&lattice, (Arc){from, from, EMPTY_LABEL, 0,
                                              run.score + automaton->finals.items[run.to]});
            for (const Arc *arc = arcs.first; arc < arcs.end; arc++) {
                spend_steps(context, &steps, STEPS_PER_ARC);
                const double score = run.score + arc->score;
                if (arc->label == EMPTY_LABEL) {
                    vector_push(arena, &runs, (Arc){.to = arc->to, .score = score});
                } else {
                    automaton_add_arc(&lattice, (Arc){from, ranks[arc->to], arc->label, 0, score});
                }
            }
        }
    }
    return automaton_finish(arena, &lattice);
}

/* A state is a node, with the state that follows once the node is read. */
typedef struct {
    Automaton automaton;
    Table numbers;
    Pairs states;
} Unfolder;

static uint32_t state_before(Unfolder *unfolder, NodeId node, uint32_t next) {
    uint32_t *state = table_at(&unfolder->numbers, node, next);
    if (*state == NONE) {
        *state = unfolder->states.count;
        vector_push(unfolder->automaton.arena, &unfolder->states, (Pair){node, next});
    }
    return *state;
}

static void unfold(Arena *arena, const Forest *forest, Automaton *automaton) {
    enum { END = 1 };
    Unfolder unfolder = {*automaton, {.arena = arena}, {0}};
    uint64_t steps = 0;
    state_before(&unfolder, forest->root, END);
    state_before(&unfolder, NONE, NONE);
    automaton_set_final(&unfolder.automaton, END, 0);
    for (uint32_t from = 0; from < unfolder.states.count; from += from == 0 ? 2 : 1) {
        const Pair state = unfolder.states.items[from];
        for (EdgeId i = forest->first_edge[state.key]; i < forest->first_edge[state.key + 1]; i++) {
            const Edge *edge = &forest->edges[i];
            uint32_t next = state.value;
            spend_steps(forest->context, &steps, STEPS_PER_ARC * (1 + (uint64_t)edge->tail_count));
            for (uint32_t tail = edge->tail_count; tail-- > 0;) {
                next = state_before(&unfolder, edge_tail(forest, edge, tail), next);
            }
            automaton_add_arc(&unfolder.automaton, (Arc){from, next, edge->yield, 0, edge->score});
        }
    }
    *automaton = unfolder.automaton;
}

/* Each derivation gets a path of its own. */
static void list_paths(Arena *arena, const Forest *forest, bool has_brackets,
                       Automaton *automaton) {
    KBest *k_best = k_best_create(arena, forest, NULL, NULL);
    uint64_t steps = 0;
    automaton_set_final(automaton, 0, -INFINITY);
    for (Derivation derivation; k_best_next(k_best, &derivation);) {
        Yield yield = {0};
        derivation_yield(arena, forest, derivation,
                         (Aspect){.side = SIDE_OUTPUT, .has_brackets = has_brackets}, &yield, NULL);
        spend_steps(forest->context, &steps, STEPS_PER_ARC * (uint64_t)derivation.count);
        uint32_t from = 0;
        for (uint32_t i = 0; i < yield.count || i == 0; i++) {
            const uint32_t to = automaton->finals.count;
            automaton_add_arc(automaton,
                              (Arc){from, to, .label = i < yield.count ? yield.items[i] : 0});
            from = to;
        }
        automaton_set_final(automaton, from, derivation_score(forest, derivation));
    }
}

const Automaton *automaton_of_forest(Arena *arena, const Forest *forest, bool has_brackets) {
    if (forest->is_cyclic) {
        fail(forest->context, FAILURE_ERROR, NOWHERE,
             "a forest with endless derivations cannot be a lattice; take a shortlist of it");
    }
    Automaton automaton = {.arena = arena};
    if (forest_has_gaps(forest) || has_brackets) {
        list_paths(arena, forest, has_brackets, &automaton);
    } else if (forest->node_count > 0) {
        unfold(arena, forest, &automaton);
    }
    return automaton_finish(arena, &automaton);
}
