/* The weights of a linear model. A feature without one counts 0. */
#ifndef VLOT_FOREST_WEIGHTS_H
#define VLOT_FOREST_WEIGHTS_H

#include "runtime/forest/forest.h"

#include <math.h>

#define FEATURE_LANGUAGE_MODEL "LanguageModel"

typedef struct {
    Arena *arena;
    NamedValues entries;
    VECTOR(Location) locations; /* of each */
    Table positions;
} Weights;

static inline Weights weights_create(Arena *arena) {
    return (Weights){.arena = arena, .positions = {.arena = arena}};
}

void weights_set(Weights *weights, Symbol feature, double weight, Location location);
double weight_of(const Weights *weights, Symbol feature, double otherwise);

/* A value of minus infinity stays so, whatever its weight. */
static inline double weigh(double weight, double value) {
    return value == -INFINITY ? value : weight * value;
}

double weigh_values(const Weights *weights, const NamedValue *values, uint32_t count);

/* These warn of each weight that matches no feature, and of a language model without a weight. */
void weights_check(const Weights *weights, const Symbols *features, bool has_language_model);
void check_grammar_weights(const Grammar *grammar, const Weights *weights, bool has_language_model);

/* Reads lines of a name and a number. */
Weights weights_read(Arena *arena, const Source *source);

#endif
