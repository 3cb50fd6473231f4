/*
 * Conditional maximum entropy by L-BFGS, with OWL-QN for L1 (Andrew and Gao 2007); selection by
 * grafting (Perkins, Lacker and Theiler 2003); and the averaged perceptron (Collins 2002). A round
 * of any of them is linear in the size of the cases.
 */
#include "runtime/base/diagnostic.h"
#include "runtime/base/queue.h"
#include "runtime/forest/semiring.h"
#include "runtime/train/training.h"

#include <lbfgs.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { GRAFTING_STEPS = 10, LBFGS_VECTORS = 20, PROGRESS_WINDOW = 5 };

#define LEAST_PROGRESS 1e-5

static uint32_t feature_count(const Fitting *fitting) {
    return fitting->set->table->weights.count;
}

static const Case *case_at(const Fitting *fitting, uint32_t position) {
    return &fitting->set->cases.items[fitting->cases.items[position]];
}

/* Counts the cases in whose rated parts each feature occurs. */
static uint64_t *find_frequent(Arena *arena, const Fitting *fitting) {
    uint64_t *is_frequent = bits_create(arena, feature_count(fitting));
    Pair *seen = arena_array(arena, Pair, feature_count(fitting)); /* the last case, and how many */
    for (uint32_t i = 0; i < fitting->cases.count; i++) {
        const Case *own = case_at(fitting, i);
        for (const Part *part = own->parts.items; part != vector_end(&own->parts); part++) {
            for (uint32_t j = 0; j < part->vectors->values.count; j++) {
                const uint32_t feature = part->vectors->values.items[j].feature;
                seen[feature] = (Pair){i + 1, seen[feature].value + (seen[feature].key != i + 1)};
                if (seen[feature].value >= fitting->cutoff) {
                    bits_add(is_frequent, feature);
                }
            }
        }
    }
    return is_frequent;
}

typedef struct {
    const Fitting *fitting;
    Context *context;
    const uint64_t *is_free;
    const double *weights;
    double *gradient;
    double loss;
    uint32_t rounds;
    bool has_failed;
} Optimiser;

static void find_loss(void *data) {
    Optimiser *optimiser = data;
    optimiser->loss = fitting_loss(optimiser->fitting, optimiser->weights, optimiser->gradient);
}

/* No failure may unwind through the library. A step into a sum that does not settle is just too
 * long. */
static double evaluate(void *data, const double *weights, double *gradient, const int count,
                       const double step) {
    Optimiser *optimiser = data;
    optimiser->weights = weights;
    optimiser->gradient = gradient;
    if (optimiser->has_failed || !protect(optimiser->context, find_loss, optimiser)) {
        optimiser->has_failed |=
            step == 0 || strstr(optimiser->context->failure.message, "does not settle") == NULL;
        memset(gradient, 0, (size_t)count * sizeof *gradient);
        return INFINITY;
    }
    for (uint32_t i = 0; i < (uint32_t)count; i++) {
        gradient[i] = bits_has(optimiser->is_free, i) ? gradient[i] : 0;
    }
    return optimiser->loss;
}

static void report(void *data) {
    const Optimiser *optimiser = data;
    optimiser->fitting->report(optimiser->fitting->data, optimiser->rounds, optimiser->loss);
}

static int note_progress(void *data, const double *weights, const double *gradient,
                         const double loss, const double size, const double slope,
                         const double step, int count, int round, int trials) {
    (void)weights, (void)gradient, (void)size, (void)slope, (void)step, (void)count, (void)round,
        (void)trials;
    Optimiser *optimiser = data;
    optimiser->rounds++;
    optimiser->loss = loss;
    optimiser->has_failed |=
        optimiser->fitting->report != NULL && !protect(optimiser->context, report, optimiser);
    return optimiser->has_failed;
}

static void optimise(Optimiser *optimiser, double *weights) {
    const Fitting *fitting = optimiser->fitting;
    lbfgs_parameter_t parameters;
    lbfgs_parameter_init(&parameters);
    parameters.max_iterations = (int)fitting->rounds;
    parameters.past = PROGRESS_WINDOW;
    parameters.delta = LEAST_PROGRESS;
    parameters.orthantwise_c = fitting->l1;
    parameters.linesearch = LBFGS_LINESEARCH_BACKTRACKING;
    memory_require(optimiser->context,
                   (size_t)LBFGS_VECTORS * feature_count(fitting) * sizeof *weights);
    const int status = lbfgs((int)feature_count(fitting), weights, NULL, evaluate, note_progress,
                             optimiser, &parameters);
    if (optimiser->has_failed) {
        unwind(optimiser->context);
    }
    /* Its other errors say that no step gains any more, and leave the last weights. */
    if (status == LBFGSERR_OUTOFMEMORY) {
        fail(optimiser->context, FAILURE_LIMIT, NOWHERE, "there is not enough memory to train");
    }
}

/* Frees the features with the steepest gradient, a tenth at a time, and fits those that are free.
 */
static uint64_t *graft(Arena *arena, Optimiser optimiser, double *weights) {
    const Fitting *fitting = optimiser.fitting;
    const uint32_t count = feature_count(fitting);
    const uint64_t *is_allowed = optimiser.is_free;
    uint64_t *is_selected = bits_create(arena, count);
    double *gradient = arena_array(arena, double, count);
    Queued *candidates = arena_array(arena, Queued, count);
    optimiser.is_free = is_selected;
    for (uint32_t step = 1, taken = 0; step <= GRAFTING_STEPS; step++) {
        const uint64_t wanted =
            ((uint64_t)fitting->selected * step + GRAFTING_STEPS - 1) / GRAFTING_STEPS;
        fitting_loss(fitting, weights, gradient);
        for (uint32_t i = 0; i < count; i++) {
            candidates[i] = (Queued){
                bits_has(is_allowed, i) && !bits_has(is_selected, i) ? fabs(gradient[i]) : 0, i};
        }
        queued_sort(candidates, count);
        for (uint32_t i = 0; taken < wanted && i < count && candidates[i].priority > 0;
             i++, taken++) {
            bits_add(is_selected, candidates[i].number);
        }
        optimise(&optimiser, weights);
    }
    return is_selected;
}

/* Sets `uses` to the edges of the part's best derivation, and returns its score. */
static double find_best(const Part *part, const double *weights, Arena *scratch, double **uses) {
    const Forest *forest = part->forest;
    part_score(part, weights, scratch);
    Derivation best = {0};
    k_best_next(k_best_create(scratch, forest, NULL, NULL), &best);
    *uses = arena_array(scratch, double, forest_edge_count(forest));
    for (uint32_t i = 0; i < best.count; i++) {
        (*uses)[best.items[i]]++;
    }
    return derivation_score(forest, best);
}

typedef struct {
    const Part *part;
    double *uses;
    double score;
} Answer;

/* The best rival, and the best of the parts of highest quality. Among equals a worse rival wins. */
static void find_answers(const Case *own, const double *weights, Arena *scratch, Answer *chosen,
                         Answer *right) {
    for (const Part *part = own->parts.items; part != vector_end(&own->parts); part++) {
        Answer answer = {part, NULL, 0};
        answer.score = find_best(part, weights, scratch, &answer.uses);
        if (part->is_rival &&
            (chosen->part == NULL || answer.score > chosen->score ||
             (answer.score == chosen->score && part->quality < chosen->part->quality))) {
            *chosen = answer;
        }
        if (right->part == NULL || part->quality > right->part->quality ||
            (part->quality == right->part->quality && answer.score > right->score)) {
            *right = answer;
        }
    }
}

double chosen_quality(const Case *own, const double *weights) {
    Arena *scratch = arena_open(own->parts.items[0].forest->context);
    double best = -INFINITY;
    double sum = 0;
    uint32_t equals = 0;
    for (const Part *part = own->parts.items; part != vector_end(&own->parts); part++) {
        double *uses = NULL;
        const double score = find_best(part, weights, scratch, &uses);
        sum = score > best ? part->quality : score == best ? sum + part->quality : sum;
        equals = score > best ? 1 : equals + (score == best);
        best = fmax(best, score);
    }
    arena_close(scratch);
    return sum / equals;
}

typedef struct {
    const uint64_t *is_free;
    double *weights;
    double *late; /* each change times when it was made, from which the average follows */
    double time;
} Perceptron;

static void update(Perceptron *perceptron, const Answer *answer, double sign) {
    const Part *part = answer->part;
    for (uint32_t i = 0; i < forest_edge_count(part->forest); i++) {
        const NumberSlice groups = groups_of_vector(
            part->vectors, answer->uses[i] == 0 ? EMPTY_VECTOR : part->forest->edges[i].own.vector);
        for (uint32_t j = 0; j < groups.count; j++) {
            for_each_in_group (value, part->vectors, groups.items[j]) {
                const double change = bits_has(perceptron->is_free, value->feature)
                                          ? sign * answer->uses[i] * value->value
                                          : 0;
                perceptron->weights[value->feature] += change;
                perceptron->late[value->feature] += change * perceptron->time;
            }
        }
    }
}

void random_order(Random *random, uint32_t *order, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t other = random_choice(random, i + 1);
        order[i] = order[other];
        order[other] = i;
    }
}

static void train_perceptron(Arena *arena, const Fitting *fitting, Perceptron perceptron) {
    Random random = {fitting->seed};
    uint32_t *order = arena_array(arena, uint32_t, fitting->cases.count);
    for (uint32_t round = 1; round <= fitting->rounds; round++) {
        double shortfall = 0;
        random_order(&random, order, fitting->cases.count);
        for (uint32_t i = 0; i < fitting->cases.count; i++) {
            Arena *scratch = arena_open(arena_context(arena));
            Answer chosen = {0};
            Answer right = {0};
            find_answers(case_at(fitting, order[i]), perceptron.weights, scratch, &chosen, &right);
            if (chosen.part != NULL && chosen.part->quality < right.part->quality &&
                right.score > -INFINITY) {
                shortfall += chosen.score - right.score;
                update(&perceptron, &right, 1);
                update(&perceptron, &chosen, -1);
            }
            perceptron.time++;
            arena_close(scratch);
        }
        if (fitting->report != NULL) {
            fitting->report(fitting->data, round, shortfall);
        }
    }
    for (uint32_t i = 0; i < feature_count(fitting) && perceptron.time > 0; i++) {
        perceptron.weights[i] -= perceptron.late[i] / perceptron.time;
    }
}

double *fit_weights(Arena *arena, const Fitting *fitting) {
    const uint32_t count = feature_count(fitting);
    double *weights = arena_array(arena, double, count);
    Arena *scratch = arena_open(arena_context(arena));
    Optimiser optimiser = {fitting, arena_context(arena),
                           .is_free = find_frequent(scratch, fitting)};
    if (count > 0 && fitting->selected != NONE) {
        optimiser.is_free = graft(scratch, optimiser, weights);
    } else if (count > 0 && !fitting->is_perceptron) {
        optimise(&optimiser, weights);
    }
    if (fitting->is_perceptron) {
        memset(weights, 0, count * sizeof *weights);
        train_perceptron(
            scratch, fitting,
            (Perceptron){optimiser.is_free, weights, arena_array(scratch, double, count), 0});
    }
    arena_close(scratch);
    return weights;
}

double *feature_effects(Arena *arena, const Fitting *fitting, const double *weights) {
    double *effects = arena_array(arena, double, feature_count(fitting));
    Arena *scratch = arena_open(arena_context(arena));
    fitting_loss(fitting, arena_array(scratch, double, feature_count(fitting)), effects);
    arena_close(scratch);
    for (uint32_t i = 0; i < feature_count(fitting); i++) {
        effects[i] *= -weights[i] / fmax(1, fitting->cases.count);
    }
    return effects;
}
