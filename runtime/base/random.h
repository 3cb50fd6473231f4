/* Seeded random numbers that are the same on every machine: SplitMix64 (Steele et al. 2014). */
#ifndef VLOT_BASE_RANDOM_H
#define VLOT_BASE_RANDOM_H

#include <stdint.h>

typedef struct {
    uint64_t state;
} Random;

static inline uint64_t random_bits(Random *random) {
    uint64_t bits = random->state += UINT64_C(0x9E3779B97F4A7C15);
    bits = (bits ^ bits >> 30) * UINT64_C(0xBF58476D1CE4E5B9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94D049BB133111EB);
    return bits ^ bits >> 31;
}

static inline uint32_t random_choice(Random *random, uint32_t count) {
    return (uint32_t)(random_bits(random) % count);
}

/* From 0 up to 1. */
static inline double random_fraction(Random *random) {
    return (double)(random_bits(random) >> 11) * 0x1p-53;
}

#endif
