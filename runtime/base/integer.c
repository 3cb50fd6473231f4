#include "runtime/base/integer.h"

#include "runtime/base/diagnostic.h"

typedef struct {
    size_t count;
    mp_int items[];
} Integers;

static void clear_integers(void *resource) {
    Integers *integers = resource;
    for (size_t i = 0; i < integers->count; i++) {
        mp_clear(&integers->items[i]);
    }
}

mp_int *integers_create(Arena *arena, size_t count) {
    Integers *integers = arena_zeroed(arena, sizeof *integers + count * sizeof(mp_int));
    arena_defer(arena, clear_integers, integers);
    for (; integers->count < count; integers->count++) {
        mp_int *integer = &integers->items[integers->count];
        integer_check(arena_context(arena), mp_init_size(integer, 2), integer);
    }
    return integers->items;
}

void integer_check(Context *context, mp_err status, const mp_int *result) {
    if (status != MP_OKAY) {
        fail(context, FAILURE_LIMIT, NOWHERE, "arithmetic failed: %s", mp_error_to_string(status));
    }
    if (result->used > INTEGER_BIT_LIMIT / MP_DIGIT_BIT) {
        fail(context, FAILURE_LIMIT, NOWHERE, "an integer grew past the limit of %d bits",
             INTEGER_BIT_LIMIT);
    }
}

const char *integer_digits(Arena *arena, const mp_int *integer) {
    const size_t size = (size_t)mp_count_bits(integer) / 3 + 3;
    char *digits = arena_allocate(arena, size);
    integer_check(arena_context(arena), mp_to_radix(integer, digits, size, NULL, 10), integer);
    return digits;
}
