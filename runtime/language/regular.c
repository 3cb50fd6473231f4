/*
 * Minimisation is Brzozowski's (1962): reverse and determinise, twice. It can take exponential
 * time, so all its work is counted in steps.
 */
#include "runtime/language/regular.h"

#include "runtime/base/index.h"
#include "runtime/base/table.h"

#include <stdlib.h>
#include <string.h>

enum { STEPS_PER_TRANSITION = 10 };

void nfa_embed(Nfa *nfa, uint32_t from, const Nfa *part, uint32_t to) {
    const uint32_t first = nfa->state_count;
    nfa->state_count += part->state_count;
    for (uint32_t i = 0; i < part->transitions.count; i++) {
        const Transition transition = part->transitions.items[i];
        nfa_add(nfa, first + transition.from, transition.symbol, first + transition.to);
    }
    for (uint32_t i = 0; i < part->initial.count; i++) {
        nfa_add(nfa, from, EPSILON, first + part->initial.items[i]);
    }
    for (uint32_t i = 0; i < part->final.count; i++) {
        nfa_add(nfa, first + part->final.items[i], EPSILON, to);
    }
}

/* The subset construction, run backwards over an automaton. */
typedef struct {
    const Nfa *nfa;
    Arena *scratch;
    uint64_t *steps;
    Index incoming;    /* by state: its transitions */
    uint64_t *matters; /* the states that are initial, or are entered by a symbol */
    uint32_t *visited; /* by state: the last visit that reached it */
    uint32_t visit;
    Numbers stack, members;
    Interner subsets;
} Subsets;

/* Empties the stack, and numbers the set of states from which its states are reached for free. */
static uint32_t close_subset(Subsets *subsets) {
    subsets->visit++;
    subsets->members.count = 0;
    while (subsets->stack.count > 0) {
        const uint32_t state = vector_pop(&subsets->stack);
        if (subsets->visited[state] == subsets->visit) {
            continue;
        }
        subsets->visited[state] = subsets->visit;
        if (bits_has(subsets->matters, state)) {
            vector_push(subsets->scratch, &subsets->members, state);
        }
        const NumberSlice incoming = index_get(&subsets->incoming, state);
        spend_steps(arena_context(subsets->scratch), subsets->steps,
                    STEPS_PER_TRANSITION + incoming.count);
        for (uint32_t i = 0; i < incoming.count; i++) {
            const Transition *transition = &subsets->nfa->transitions.items[incoming.items[i]];
            if (transition->symbol == EPSILON) {
                vector_push(subsets->scratch, &subsets->stack, transition->from);
            }
        }
    }
    subsets->members.count = numbers_make_set(subsets->members.items, subsets->members.count);
    return intern_numbers(&subsets->subsets, &subsets->members);
}

static int compare_keys(const void *left, const void *right) {
    const uint32_t first = ((const Pair *)left)->key;
    const uint32_t second = ((const Pair *)right)->key;
    return (first > second) - (first < second);
}

static void add_transitions(Subsets *subsets, uint32_t subset, Pairs *moves, Nfa *result) {
    const NumberSlice members = interned_numbers(&subsets->subsets, subset);
    bool is_final = false;
    moves->count = 0;
    vector_reserve(subsets->scratch, moves, 1);
    for (uint32_t i = 0; i < members.count; i++) {
        is_final = is_final || numbers_contain(&subsets->nfa->initial, members.items[i]);
        const NumberSlice incoming = index_get(&subsets->incoming, members.items[i]);
        for (uint32_t j = 0; j < incoming.count; j++) {
            const Transition *transition = &subsets->nfa->transitions.items[incoming.items[j]];
            if (transition->symbol != EPSILON) {
                vector_push(subsets->scratch, moves, (Pair){transition->symbol, transition->from});
            }
        }
    }
    if (is_final) {
        vector_push(result->arena, &result->final, subset);
    }
    stable_sort(moves->items, moves->count, sizeof(Pair), compare_keys);
    for (uint32_t i = 0; i < moves->count; i++) {
        vector_push(subsets->scratch, &subsets->stack, moves->items[i].value);
        if (i + 1 == moves->count || moves->items[i + 1].key != moves->items[i].key) {
            nfa_add(result, subset, moves->items[i].key, close_subset(subsets));
        }
    }
}

static Nfa determinise_reversed(const Nfa *nfa, uint64_t *steps) {
    Arena *scratch = arena_open(arena_context(nfa->arena));
    Subsets subsets = {nfa, scratch, .matters = bits_create(scratch, nfa->state_count),
                       .visited = arena_array(scratch, uint32_t, nfa->state_count),
                       .subsets = {.arena = scratch}};
    subsets.steps = steps;
    Pairs pairs = {0};
    for (uint32_t i = 0; i < nfa->transitions.count; i++) {
        vector_push(scratch, &pairs, (Pair){nfa->transitions.items[i].to, i});
        if (nfa->transitions.items[i].symbol != EPSILON) {
            bits_add(subsets.matters, nfa->transitions.items[i].to);
        }
    }
    for (uint32_t i = 0; i < nfa->initial.count; i++) {
        bits_add(subsets.matters, nfa->initial.items[i]);
    }
    spend_steps(arena_context(scratch), steps, STEPS_PER_TRANSITION * (uint64_t)pairs.count);
    subsets.incoming = index_build(scratch, &pairs, nfa->state_count);
    vector_reserve(scratch, &subsets.members, 1);
    numbers_append(scratch, &subsets.stack, nfa->final.items, nfa->final.count);
    Nfa result = {.arena = nfa->arena};
    vector_push(result.arena, &result.initial, close_subset(&subsets));
    for (; result.state_count < subsets.subsets.entries.count; result.state_count++) {
        add_transitions(&subsets, result.state_count, &pairs, &result);
    }
    arena_close(scratch);
    return result;
}

Nfa nfa_minimise(const Nfa *nfa, uint64_t *steps) {
    const Nfa reversed = determinise_reversed(nfa, steps);
    return determinise_reversed(&reversed, steps);
}

static bool are_same_bytes(const void *left, const void *right, size_t size) {
    return size == 0 || memcmp(left, right, size) == 0;
}

bool nfa_includes(const Nfa *whole, const Nfa *part, uint64_t *steps) {
    Nfa either = {.arena = whole->arena, .state_count = 2};
    vector_push(either.arena, &either.initial, 0);
    vector_push(either.arena, &either.final, 1);
    nfa_embed(&either, 0, whole, 1);
    const Nfa alone = nfa_minimise(&either, steps);
    nfa_embed(&either, 0, part, 1);
    const Nfa both = nfa_minimise(&either, steps);
    return alone.transitions.count == both.transitions.count &&
           alone.final.count == both.final.count &&
           are_same_bytes(alone.final.items, both.final.items,
                          alone.final.count * sizeof(uint32_t)) &&
           are_same_bytes(alone.transitions.items, both.transitions.items,
                          alone.transitions.count * sizeof(Transition));
}
