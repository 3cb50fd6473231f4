#include "runtime/base/index.h"

#include <string.h>

Index index_build(Arena *arena, const Pairs *pairs, uint32_t key_count) {
    const Index index = {arena_array(arena, uint32_t, key_count + 2),
                         arena_allocate(arena, pairs->count * sizeof(uint32_t)), key_count};
    for (uint32_t i = 0; i < pairs->count; i++) {
        index.starts[pairs->items[i].key + 2]++;
    }
    for (uint32_t key = 2; key <= key_count; key++) {
        index.starts[key] += index.starts[key - 1];
    }
    for (uint32_t i = 0; i < pairs->count; i++) {
        index.values[index.starts[pairs->items[i].key + 1]++] = pairs->items[i].value;
    }
    return index;
}

Index index_build_sets(Arena *arena, const Pairs *pairs, uint32_t key_count) {
    const Index index = index_build(arena, pairs, key_count);
    uint32_t kept = 0;
    for (uint32_t key = 0; key < key_count; key++) {
        uint32_t *values = index.values + index.starts[key];
        const uint32_t count = numbers_make_set(values, index.starts[key + 1] - index.starts[key]);
        memmove(index.values + kept, values, count * sizeof *values);
        index.starts[key] = kept;
        kept += count;
    }
    index.starts[key_count] = kept;
    return index;
}

void index_close(const Index *index, Arena *arena, Numbers *stack, uint64_t *reached,
                 const uint64_t *allowed) {
    while (stack->count > 0) {
        const NumberSlice next = index_get(index, vector_pop(stack));
        for (uint32_t i = 0; i < next.count; i++) {
            const uint32_t number = next.items[i];
            if ((allowed == NULL || bits_has(allowed, number)) && bits_add(reached, number)) {
                vector_push(arena, stack, number);
            }
        }
    }
}
