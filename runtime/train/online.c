/*
 * Conditional maximum entropy by AdaGrad (Duchi, Hazan and Singer 2011). Each case moves only the
 * weights of its own features, so cases can come in batches that are dropped afterwards, and memory
 * grows only with the features. The result is the mean of the weights over time, as for the
 * perceptron, which keeps the last cases from counting most.
 */
#include "runtime/train/training.h"

#include <math.h>

/* The length of a step, and the sum of squares that each weight starts with. That sum keeps a slope
 * near 0 from making a whole step. */
#define RATE 0.06
#define DAMPING 0.1

OnlineLearner *learner_create(Arena *arena) {
    return arena_copy(arena, &(OnlineLearner){.arena = arena, .table = weights_create(arena)},
                      sizeof(OnlineLearner));
}

/* Leaves the gradient 0 again. */
static void descend(OnlineLearner *learner, const Case *own, double *gradient) {
    for (const Part *part = own->parts.items; part != vector_end(&own->parts); part++) {
        for (uint32_t i = 0; i < part->vectors->values.count; i++) {
            const FeatureId feature = part->vectors->values.items[i].feature;
            const double slope = gradient[feature];
            if (slope != 0) {
                FeatureHistory *history = &learner->histories.items[feature];
                history->squares += (float)(slope * slope);
                const double change = -RATE * slope / sqrt(DAMPING + history->squares);
                learner->table->weights.items[feature] += change;
                history->late += change * learner->time;
                gradient[feature] = 0;
            }
        }
    }
    learner->time++;
}

static void add_gradient(const Case *own, const double *weights, double *gradient, Arena *arena) {
    Arena *scratch = arena_open(arena_context(arena));
    if (own->total_quality > 0) {
        add_case_loss(own, weights, gradient, scratch);
    }
    arena_close(scratch);
}

void learner_take(OnlineLearner *learner, const TrainingSet *batch, uint32_t rounds) {
    assert(batch->table == learner->table);
    const uint32_t count = learner->table->weights.count;
    while (learner->histories.count < count) {
        vector_push(learner->arena, &learner->histories, (FeatureHistory){0});
    }
    Arena *scratch = arena_open(arena_context(learner->arena));
    double *gradient = arena_array(scratch, double, count);
    const double *zeroes = arena_array(scratch, double, count);
    for (uint32_t i = 0; i < batch->cases.count; i++) {
        add_gradient(&batch->cases.items[i], zeroes, gradient, scratch);
    }
    for (uint32_t i = 0; i < count; i++) {
        learner->histories.items[i].surplus -= (float)gradient[i];
        gradient[i] = 0;
    }
    learner->case_count += batch->cases.count;
    uint32_t *order = arena_array(scratch, uint32_t, batch->cases.count);
    for (uint32_t round = 0; round < rounds; round++) {
        random_order(&learner->random, order, batch->cases.count);
        for (uint32_t i = 0; i < batch->cases.count; i++) {
            const Case *own = &batch->cases.items[order[i]];
            add_gradient(own, learner->table->weights.items, gradient, scratch);
            descend(learner, own, gradient);
        }
    }
    arena_close(scratch);
}

void learner_results(const OnlineLearner *learner, double *weights, double *effects) {
    for (uint32_t i = 0; i < learner->histories.count; i++) {
        const FeatureHistory *history = &learner->histories.items[i];
        weights[i] = learner->table->weights.items[i] - history->late / fmax(1, learner->time);
        effects[i] = weights[i] * history->surplus / fmax(1, learner->case_count);
    }
}
