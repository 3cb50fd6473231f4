#include "runtime/forest/automaton.h"

#include <math.h>
#include <stdlib.h>

static void reach_state(Automaton *automaton, uint32_t state) {
    while (automaton->finals.count <= state) {
        vector_push(automaton->arena, &automaton->finals, -INFINITY);
    }
}

uint32_t automaton_state_named(Automaton *automaton, Symbol name) {
    automaton->numbers.arena = automaton->arena;
    uint32_t *state = table_at(&automaton->numbers, name, 0);
    if (*state == NONE) {
        *state = automaton->names.count;
        vector_push(automaton->arena, &automaton->names, name);
        reach_state(automaton, *state);
    }
    return *state;
}

void automaton_add_arc(Automaton *automaton, Arc arc) {
    reach_state(automaton, arc.from > arc.to ? arc.from : arc.to);
    automaton->has_brackets |= token_kind(arc.label) == YIELD_OPEN;
    if (arc.score > -INFINITY) {
        vector_push(automaton->arena, &automaton->arcs, arc);
    }
}

void automaton_set_final(Automaton *automaton, uint32_t state, double score) {
    reach_state(automaton, state);
    automaton->finals.items[state] = score;
}

static int compare_arcs(const void *left, const void *right) {
    const Arc *first = left;
    const Arc *second = right;
    if (first->from != second->from) {
        return first->from < second->from ? -1 : 1;
    }
    if (first->label != second->label) {
        return first->label < second->label ? -1 : 1;
    }
    if (first->to != second->to) {
        return first->to < second->to ? -1 : 1;
    }
    return (first->score < second->score) - (first->score > second->score);
}

Automaton *automaton_finish(Arena *arena, const Automaton *automaton) {
    Automaton *done = arena_copy(arena, automaton, sizeof *automaton);
    reach_state(done, 0);
    vector_reserve(arena, &done->arcs, 1);
    stable_sort(done->arcs.items, done->arcs.count, sizeof(Arc), compare_arcs);
    done->first_arc = arena_array(arena, uint32_t, done->finals.count + 1);
    for (uint32_t state = 0, arc = 0; state < done->finals.count; state++) {
        while (arc < done->arcs.count && done->arcs.items[arc].from == state) {
            arc++;
        }
        done->first_arc[state + 1] = arc;
    }
    return done;
}

ArcRange automaton_arcs_with(const Automaton *automaton, uint32_t state, YieldToken label) {
    const ArcRange all = automaton_arcs(automaton, state);
    ArcRange found = all;
    while (found.first < found.end) {
        const Arc *middle = found.first + (found.end - found.first) / 2;
        if (middle->label < label) {
            found.first = middle + 1;
        } else {
            found.end = middle;
        }
    }
    while (found.end < all.end && found.end->label == label) {
        found.end++;
    }
    return found;
}

Automaton *automaton_of_yield(Arena *arena, const Yield *yield) {
    Automaton automaton = {.arena = arena};
    for (uint32_t i = 0; i < yield->count; i++) {
        automaton_add_arc(&automaton, (Arc){i, i + 1, .label = yield->items[i]});
    }
    automaton_set_final(&automaton, yield->count, 0);
    return automaton_finish(arena, &automaton);
}

Automaton *automaton_of_words(Arena *arena, const Term *words) {
    Yield yield = {0};
    for_each_child (word, words) {
        vector_push(arena, &yield, make_token(YIELD_WORD, word->symbol));
    }
    return automaton_of_yield(arena, &yield);
}
