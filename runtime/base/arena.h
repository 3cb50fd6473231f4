/*
 * An arena owns many allocations and frees them together. A new arena is closed by any failure
 * that unwinds past its opening, until `arena_keep` says that it has found an owner.
 */
#ifndef VLOT_BASE_ARENA_H
#define VLOT_BASE_ARENA_H

#include "runtime/base/context.h"
#include "runtime/base/sort.h"

Arena *arena_open(Context *context);
void arena_keep(Arena *arena);
void arena_close(Arena *arena);

/* For `protect`: closes each arena opened after the first `arenas_opened`, unless it was kept. */
void arenas_close_since(Context *context, uint64_t arenas_opened);

Context *arena_context(const Arena *arena);
size_t arena_size(const Arena *arena); /* in bytes */

/* Calls `release(resource)` when the arena closes: for memory or files that a library holds. */
void arena_defer(Arena *arena, void (*release)(void *resource), void *resource);

/* Memory is aligned to 8 bytes. Only `arena_zeroed` clears it. */
void *arena_allocate(Arena *arena, size_t size);
void *arena_zeroed(Arena *arena, size_t size);
void *arena_copy(Arena *arena, const void *data, size_t size);
char *arena_string(Arena *arena, const char *text, size_t length);

/* Gives back one allocation early, if it is large enough to be worth it. */
void arena_release(Arena *arena, void *memory, size_t size);

/* The bytes of an array. Where those would overflow a 32-bit size, it gives more than can be had.
 */
static inline size_t array_size(uint64_t count, size_t item_size) {
    return count > SIZE_MAX / 2 / item_size ? SIZE_MAX / 2 : (size_t)count * item_size;
}

#define arena_new(arena, Type) ((Type *)arena_zeroed(arena, sizeof(Type)))
#define arena_array(arena, Type, count)                                                            \
    ((Type *)arena_zeroed(arena, array_size((uint64_t)(count), sizeof(Type))))

/* A growing array; all zeroes is an empty one. Growth moves the items. */
#define VECTOR(Type)                                                                               \
    struct {                                                                                       \
        Type *items;                                                                               \
        uint32_t count, capacity;                                                                  \
    }

typedef VECTOR(uint32_t) Numbers;

/* A view of numbers that something else owns. */
typedef struct {
    const uint32_t *items;
    uint32_t count;
} NumberSlice;

__attribute__((returns_nonnull)) void *vector_grow(Arena *arena, void *items, uint32_t *capacity,
                                                   uint64_t needed, size_t item_size);

#define vector_reserve(arena, vector, more)                                                        \
    ((vector)->items == NULL || (uint64_t)(vector)->count + (more) > (vector)->capacity            \
         ? (void)((vector)->items =                                                                \
                      vector_grow(arena, (vector)->items, &(vector)->capacity,                     \
                                  (uint64_t)(vector)->count + (more), sizeof *(vector)->items))    \
         : (void)0)

/* The expression for the item must not itself change the vector. */
#define vector_push(arena, vector, ...)                                                            \
    (vector_reserve(arena, vector, 1), (vector)->items[(vector)->count] = (__VA_ARGS__),           \
     (void)(vector)->count++)

#define vector_pop(vector) ((vector)->items[--(vector)->count])
#define vector_last(vector) ((vector)->items[(vector)->count - 1])

/* One past the last item. An empty vector's items can be NULL, and C forbids NULL + 0. */
#define vector_end(vector)                                                                         \
    ((vector)->count == 0 ? (vector)->items : (vector)->items + (vector)->count)

void numbers_append(Arena *arena, Numbers *numbers, const uint32_t *more, uint32_t count);
void numbers_reverse(Numbers *numbers);
bool numbers_contain(const Numbers *numbers, uint32_t number);

static inline NumberSlice numbers_slice(const Numbers *numbers) {
    return (NumberSlice){numbers->items, numbers->count};
}

static inline bool slice_contains(NumberSlice numbers, uint32_t number) {
    return numbers_contain(&(Numbers){(uint32_t *)numbers.items, numbers.count, 0}, number);
}

/* Call the next instead. Its inline test shows the analyser that an empty set stays empty. */
uint32_t several_numbers_make_set(uint32_t *numbers, uint32_t count);

/* Sorts, drops repeats, and returns how many are left. */
static inline uint32_t numbers_make_set(uint32_t *numbers, uint32_t count) {
    return count < 2 ? count : several_numbers_make_set(numbers, count);
}

/* A set of small numbers, one bit each. */
static inline uint64_t *bits_create(Arena *arena, size_t count) {
    return arena_array(arena, uint64_t, count / 64 + 1);
}

static inline bool bits_has(const uint64_t *bits, uint32_t number) {
    return (bits[number / 64] >> (number % 64) & 1) != 0;
}

/* Returns whether the number is new. */
static inline bool bits_add(uint64_t *bits, uint32_t number) {
    const bool is_new = !bits_has(bits, number);
    bits[number / 64] |= UINT64_C(1) << (number % 64);
    return is_new;
}

#endif
