/* Counts derivations in one pass over the edges. */
#include "runtime/base/integer.h"
#include "runtime/forest/forest.h"

#include <inttypes.h>

/* Most counts fit in a word. Returns false for one that does not. */
static bool count_small(const Forest *forest, uint64_t *counts) {
    for (uint32_t i = 0; i < forest_edge_count(forest); i++) {
        const Edge *edge = &forest->edges[i];
        uint64_t product = 1;
        for (uint32_t j = 0; j < edge->tail_count; j++) {
            if (__builtin_mul_overflow(product, counts[edge_tail(forest, edge, j)], &product)) {
                return false;
            }
        }
        if (__builtin_add_overflow(counts[edge->head], product, &counts[edge->head])) {
            return false;
        }
    }
    return true;
}

static const mp_int *count_large(Arena *arena, const Forest *forest) {
    Context *context = forest->context;
    mp_int *counts = integers_create(arena, forest->node_count + 1);
    mp_int *product = &counts[forest->node_count];
    size_t digits_size = 0;
    for (uint32_t i = 0; i < forest_edge_count(forest); i++) {
        const Edge *edge = &forest->edges[i];
        mp_set(product, 1);
        for (uint32_t j = 0; j < edge->tail_count; j++) {
            integer_check(context, mp_mul(product, &counts[edge_tail(forest, edge, j)], product),
                          product);
        }
        mp_int *sum = &counts[edge->head];
        const int allocated = sum->alloc;
        integer_check(context, mp_add(sum, product, sum), sum);
        digits_size += (size_t)(sum->alloc - allocated) * sizeof(mp_digit);
        memory_require(context, digits_size);
    }
    return &counts[forest->root];
}

const char *forest_count(Arena *arena, const Forest *forest) {
    if (forest->node_count == 0 || forest->is_cyclic) {
        return forest->is_cyclic ? "inf" : "0";
    }
    Arena *scratch = arena_open(forest->context);
    uint64_t *counts = arena_array(scratch, uint64_t, forest->node_count);
    Text digits = {.arena = arena};
    if (count_small(forest, counts)) {
        text_format(&digits, "%" PRIu64, counts[forest->root]);
    } else {
        text_add(&digits, integer_digits(scratch, count_large(scratch, forest)));
    }
    arena_close(scratch);
    return text_string(&digits);
}
