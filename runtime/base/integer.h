/* Integers of any size: libtommath's, with their memory tied to an arena. */
#ifndef VLOT_BASE_INTEGER_H
#define VLOT_BASE_INTEGER_H

#include "runtime/base/arena.h"

#include <tommath.h>

/* About 79,000 decimal digits. Printing is quadratic, so much more would look like a hang. */
enum { INTEGER_BIT_LIMIT = 1 << 18 };

/* Returns `count` zeroes, which are freed with the arena. */
mp_int *integers_create(Arena *arena, size_t count);

/* Fails if the operation did, or if its result is past the limit. */
void integer_check(Context *context, mp_err status, const mp_int *result);

const char *integer_digits(Arena *arena, const mp_int *integer);

#endif
