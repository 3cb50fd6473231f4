/*
 * Draws derivations in proportion to their weights, among those up to a length. The total weight of
 * each node at each length is found bottom up, by iterating where a component adds no words, and
 * the draw then goes top down. The tables cost the edges times the square of the length.
 */
#include "runtime/base/diagnostic.h"
#include "runtime/language/sentences.h"

#include <math.h>

enum { ROUND_LIMIT = 20000 };
#define TOLERANCE 1e-13L

/* Forty rare words together are less likely than a double can say. */
typedef long double Weight;

struct WeightedDraws {
    const Forest *forest;
    uint32_t lengths;
    Weight *totals; /* by node and length */
    Weight *of_edges;
};

static Weight *total_of(const WeightedDraws *draws, uint32_t node, uint32_t length) {
    return &draws->totals[(size_t)node * draws->lengths + length];
}

/* The weight of the edge's derivations of this length that have so many words before its last tail.
 */
static Weight share(const WeightedDraws *draws, uint32_t number, uint32_t length, uint32_t before) {
    const Forest *forest = draws->forest;
    const Edge *edge = &forest->edges[number];
    if (edge->tail_count == 0) {
        return length == (edge_word(edge) != NO_SYMBOL) ? draws->of_edges[number] : 0;
    }
    return draws->of_edges[number] *
           (edge->tail_count == 2 ? *total_of(draws, edge_tail(forest, edge, 0), before) : 1) *
           *total_of(draws, edge_tail(forest, edge, edge->tail_count - 1), length - before);
}

static uint32_t count_divisions(const Edge *edge, uint32_t length) {
    return edge->tail_count == 2 ? length + 1 : 1;
}

/* Returns whether the total has changed by more than the tolerance. */
static bool update(const WeightedDraws *draws, uint32_t node, uint32_t length, uint64_t *steps) {
    const Forest *forest = draws->forest;
    Weight sum = 0;
    for (uint32_t edge = forest->first_edge[node]; edge < forest->first_edge[node + 1]; edge++) {
        const uint32_t divisions = count_divisions(&forest->edges[edge], length);
        for (uint32_t before = 0; before < divisions; before++) {
            sum += share(draws, edge, length, before);
        }
        spend_steps(forest->context, steps, divisions);
    }
    const Weight earlier = *total_of(draws, node, length);
    *total_of(draws, node, length) = sum;
    return !(sum - earlier <= sum * TOLERANCE) || isinf(sum);
}

static _Noreturn void fail_on_divergence(Arena *arena, const Forest *forest, NumberSlice members) {
    Numbers edges = {0};
    Text rules = {.arena = arena};
    for (uint32_t i = 0; i < members.count; i++) {
        for (uint32_t edge = forest->first_edge[members.items[i]];
             edge < forest->first_edge[members.items[i] + 1]; edge++) {
            vector_push(arena, &edges, edge);
        }
    }
    forest_describe_edges(&rules, forest, &edges);
    fail(forest->context, FAILURE_ERROR, NOWHERE,
         "cannot sample by weight: a cycle that adds no words has weights with no finite sum. It "
         "is among:%s",
         text_string(&rules));
}

WeightedDraws *weighted_draws_create(Arena *arena, const Backbone *backbone, uint32_t longest) {
    const Forest *forest = backbone->analysis->forest;
    WeightedDraws *draws = arena_new(arena, WeightedDraws);
    /* A long double needs stricter alignment than an arena gives. */
    const uint64_t count = (uint64_t)forest->node_count * (longest + 1) + forest_edge_count(forest);
    char *memory = arena_zeroed(arena, array_size(count + 1, sizeof(Weight)));
    Weight *weights = (Weight *)(memory + (uintptr_t)memory % _Alignof(Weight));
    *draws = (WeightedDraws){forest, longest + 1, weights + forest_edge_count(forest), weights};
    for (uint32_t i = 0; i < forest_edge_count(forest); i++) {
        draws->of_edges[i] = expl(forest->edges[i].score);
    }
    uint64_t steps = 0;
    for (uint32_t length = 0; length <= longest; length++) {
        for (uint32_t component = 0; component < forest->node_count; component++) {
            const NumberSlice members = index_get(&backbone->members, component);
            bool has_changed = members.count > 0 &&
                               shortest_context(backbone, members.items[0]) + length <= longest;
            for (uint32_t round = 0; has_changed; round++) {
                if (round == ROUND_LIMIT) {
                    fail_on_divergence(arena, forest, members);
                }
                has_changed = false;
                for (uint32_t i = 0; i < members.count; i++) {
                    has_changed = update(draws, members.items[i], length, &steps) || has_changed;
                }
            }
        }
    }
    return draws;
}

/* Returns an edge, and how many words stand before its last tail. Rounding favours the last. */
static Pair choose_edge(const WeightedDraws *draws, uint32_t node, uint32_t length,
                        Random *random) {
    const Forest *forest = draws->forest;
    Weight left = *total_of(draws, node, length) * random_fraction(random);
    Pair chosen = {NONE, 0};
    for (uint32_t edge = forest->first_edge[node]; edge < forest->first_edge[node + 1] && left >= 0;
         edge++) {
        for (uint32_t before = 0;
             before < count_divisions(&forest->edges[edge], length) && left >= 0; before++) {
            const Weight weight = share(draws, edge, length, before);
            chosen = weight > 0 ? (Pair){edge, before} : chosen;
            left -= weight;
        }
    }
    return chosen;
}

static uint32_t choose_length(const WeightedDraws *draws, Random *random) {
    const Weight *totals = total_of(draws, draws->forest->root, 0);
    Weight left = 0;
    for (uint32_t length = 0; length < draws->lengths; length++) {
        left += totals[length];
    }
    left *= random_fraction(random);
    uint32_t chosen = NONE;
    for (uint32_t length = 0; length < draws->lengths && left >= 0; length++) {
        chosen = totals[length] > 0 ? length : chosen;
        left -= totals[length];
    }
    return chosen;
}

const Term *weighted_draw(const WeightedDraws *draws, Arena *arena, Random *random) {
    const Forest *forest = draws->forest;
    const uint32_t length = forest->node_count == 0 ? NONE : choose_length(draws, random);
    if (length == NONE) {
        return NULL;
    }
    Numbers derivation = {0};
    Pairs stack = {0}; /* of nodes with their lengths */
    vector_push(arena, &stack, (Pair){forest->root, length});
    while (stack.count > 0) {
        const Pair next = vector_pop(&stack);
        const Pair choice =
            next.value == 0 ? (Pair){NONE, 0} : choose_edge(draws, next.key, next.value, random);
        vector_push(arena, &derivation, choice.key);
        if (choice.key == NONE || forest->edges[choice.key].tail_count == 0) {
            continue;
        }
        const Edge *edge = &forest->edges[choice.key];
        vector_push(
            arena, &stack,
            (Pair){edge_tail(forest, edge, edge->tail_count - 1), next.value - choice.value});
        if (edge->tail_count == 2) {
            vector_push(arena, &stack, (Pair){edge_tail(forest, edge, 0), choice.value});
        }
    }
    Symbols words = {0};
    derivation_words(arena, forest, numbers_slice(&derivation), &words);
    return sentence_of_words(&(TermBuilder){.arena = arena}, &words);
}
