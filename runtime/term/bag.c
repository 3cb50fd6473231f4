/*
 * Canonical forms by colour refinement (Weisfeiler and Leman 1968): a variable's colour is a hash
 * of the places where it stands. Variables that refinement cannot separate are split one at a time.
 * Equal forms always mean equal bags. The converse holds for all tree-shaped meanings, and can fail
 * only for highly regular cyclic ones. Each round is linear in the bag.
 */
#include "runtime/term/bag.h"

#include <stdlib.h>
#include <string.h>

bool is_predicate(const Term *term) {
    if (term->kind != TERM_STRUCTURE) {
        return term->kind == TERM_CONSTANT;
    }
    return term_child_count(term) == 2 && term_arguments(term) != NULL;
}

const Term *bag_sorted(Arena *arena, const Term *bag) {
    Terms predicates = {0};
    for_each_child (predicate, bag) {
        vector_push(arena, &predicates, predicate);
    }
    terms_sort(arena, predicates.items, predicates.count);
    TermBuilder builder = {.arena = arena};
    term_open(&builder, TERM_BAG, NO_SYMBOL);
    for (uint32_t i = 0; i < predicates.count; i++) {
        term_add(&builder, predicates.items[i]);
    }
    term_close(&builder, 0);
    return builder.items;
}

typedef struct {
    uint64_t colour;
    const Term *term;
} Coloured;

typedef struct {
    Coloured *predicates;
    uint32_t predicate_count, variable_count;
    uint64_t *colours, *next_colours; /* of the variables */
} Colouring;

static int compare_colours(const void *left, const void *right) {
    const uint64_t first = *(const uint64_t *)left;
    const uint64_t second = *(const uint64_t *)right;
    return (first > second) - (first < second);
}

/* Renames the variables 0, 1, ... in order of appearance, and returns how many there are. */
static uint32_t number_variables(Arena *arena, Term *nodes) {
    Table numbers = {.arena = arena};
    for (uint32_t i = 0; i < nodes->size; i++) {
        if (nodes[i].kind == TERM_VARIABLE) {
            uint32_t *number = table_at(&numbers, nodes[i].symbol, 0);
            if (*number == NONE) {
                *number = numbers.count - 1;
            }
            nodes[i].symbol = *number;
        }
    }
    return numbers.count;
}

static void refine(const Colouring *colouring) {
    const size_t size = colouring->variable_count * sizeof(uint64_t);
    memset(colouring->next_colours, 0, size);
    for (uint32_t i = 0; i < colouring->predicate_count; i++) {
        Coloured *predicate = &colouring->predicates[i];
        uint64_t hash = 1;
        for_each_node (node, predicate->term) {
            hash = hash_mix(hash,
                            (uint64_t)node->size << 32 | (uint64_t)node->kind << 16 | node->flags);
            hash = hash_mix(hash, node->kind == TERM_VARIABLE ? colouring->colours[node->symbol]
                                                              : node->symbol);
        }
        predicate->colour = hash;
        for_each_node (node, predicate->term) {
            if (node->kind == TERM_VARIABLE) {
                colouring->next_colours[node->symbol] +=
                    hash_mix(hash, (uint64_t)(node - predicate->term));
            }
        }
    }
    memcpy(colouring->colours, colouring->next_colours, size);
}

/* Counts the variables' colours, and finds the smallest that two of them share. */
static uint32_t count_colours(const Colouring *colouring, uint64_t *shared) {
    uint64_t *sorted = colouring->next_colours;
    uint32_t count = colouring->variable_count;
    memcpy(sorted, colouring->colours, count * sizeof *sorted);
    stable_sort(sorted, count, sizeof *sorted, compare_colours);
    for (uint32_t i = colouring->variable_count; i > 1; i--) {
        if (sorted[i - 1] == sorted[i - 2]) {
            *shared = sorted[i - 1];
            count--;
        }
    }
    return count;
}

static void separate_variables(const Colouring *colouring) {
    for (uint32_t known = 0; known < colouring->variable_count;) {
        uint64_t shared = 0;
        refine(colouring);
        const uint32_t count = count_colours(colouring, &shared);
        if (count <= known) {
            uint32_t chosen = 0;
            while (colouring->colours[chosen] != shared) {
                chosen++;
            }
            colouring->colours[chosen] = hash_mix(shared, known);
        }
        known = count > known ? count : known + 1;
    }
    refine(colouring);
}

const Term *bag_canonical(Arena *arena, const Term *bag) {
    Term *numbered = arena_copy(arena, bag, bag->size * sizeof *bag);
    Colouring colouring = {.variable_count = number_variables(arena, numbered)};
    colouring.colours = arena_array(arena, uint64_t, colouring.variable_count);
    colouring.next_colours = arena_array(arena, uint64_t, colouring.variable_count);
    colouring.predicates = arena_array(arena, Coloured, term_child_count(bag));
    for_each_child (predicate, numbered) {
        colouring.predicates[colouring.predicate_count++].term = predicate;
    }
    separate_variables(&colouring);
    stable_sort(colouring.predicates, colouring.predicate_count, sizeof(Coloured), compare_colours);
    TermBuilder builder = {.arena = arena};
    term_open(&builder, TERM_BAG, NO_SYMBOL);
    for (uint32_t i = 0; i < colouring.predicate_count; i++) {
        term_add(&builder, colouring.predicates[i].term);
    }
    term_close(&builder, 0);
    number_variables(arena, builder.items);
    return builder.items;
}
