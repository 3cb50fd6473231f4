/* A relation that is collected as pairs, and then read by its first member. */
#ifndef VLOT_BASE_INDEX_H
#define VLOT_BASE_INDEX_H

#include "runtime/base/arena.h"

typedef struct {
    uint32_t key, value;
} Pair;

typedef VECTOR(Pair) Pairs;

typedef struct {
    uint32_t *starts, *values;
    uint32_t key_count;
} Index;

/* Each key's values keep the order of the pairs. */
Index index_build(Arena *arena, const Pairs *pairs, uint32_t key_count);

/* Each key's values are sorted, and have no repeats. */
Index index_build_sets(Arena *arena, const Pairs *pairs, uint32_t key_count);

static inline NumberSlice index_get(const Index *index, uint32_t key) {
    if (key >= index->key_count) {
        return (NumberSlice){index->values, 0};
    }
    return (NumberSlice){index->values + index->starts[key],
                         index->starts[key + 1] - index->starts[key]};
}

/*
 * Adds to `reached` all that the index leads to from the numbers on `stack`, which ends empty.
 * Unless it is NULL, only members of `allowed` are entered.
 */
void index_close(const Index *index, Arena *arena, Numbers *stack, uint64_t *reached,
                 const uint64_t *allowed);

#endif
