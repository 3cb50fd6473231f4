/* Along one direction each score is a line, so a list's choice changes only where their upper
 * envelope bends. */
#include "runtime/train/tuning.h"

#include "runtime/base/random.h"
#include "runtime/os/pool.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define LEAST_GAIN 1e-6

/* Crossings that are closer than this are one. */
#define NARROWEST 1e-7

typedef struct {
    double slope, height, from;
    uint32_t candidate;
} EnvelopeLine;

typedef struct {
    double at;
    uint32_t before, after; /* candidates */
} Bend;

typedef struct {
    Arena *arena;
    const Tuning *tuning;
    VECTOR(EnvelopeLine) lines;
    VECTOR(Bend) bends;
    double *sums, *direction;
    double *scores; /* by candidate, at the current weights */
} Tuner;

static const double *row_of(const Tuning *tuning, uint32_t candidate) {
    return tuning->values.items +
           (size_t)candidate * (1 + tuning->feature_count + tuning->statistic_count);
}

static double dot(const Tuning *tuning, uint32_t candidate, const double *weights) {
    const double *values = row_of(tuning, candidate) + 1;
    double sum = 0;
    for (uint32_t i = 0; i < tuning->feature_count; i++) {
        sum += values[i] * weights[i];
    }
    return sum;
}

static void add_statistics(const Tuner *tuner, uint32_t candidate, double sign) {
    const double *statistics = row_of(tuner->tuning, candidate) + 1 + tuner->tuning->feature_count;
    for (uint32_t i = 0; i < tuner->tuning->statistic_count; i++) {
        tuner->sums[i] += sign * statistics[i];
    }
}

static int compare_lines(const void *left, const void *right) {
    const EnvelopeLine *first = left;
    const EnvelopeLine *second = right;
    if (first->slope != second->slope) {
        return first->slope < second->slope ? -1 : 1;
    }
    if (first->height != second->height) {
        return first->height > second->height ? -1 : 1;
    }
    return first->candidate < second->candidate ? -1 : 1;
}

static int compare_bends(const void *left, const void *right) {
    const Bend *first = left;
    const Bend *second = right;
    if (first->at != second->at) {
        return first->at < second->at ? -1 : 1;
    }
    return (first->after > second->after) - (first->after < second->after);
}

static void add_envelope(Tuner *tuner, uint32_t first, uint32_t end) {
    tuner->lines.count = 0;
    for (uint32_t i = first; i < end; i++) {
        vector_push(tuner->arena, &tuner->lines,
                    (EnvelopeLine){dot(tuner->tuning, i, tuner->direction), tuner->scores[i],
                                   -INFINITY, i});
    }
    EnvelopeLine *lines = tuner->lines.items;
    stable_sort(lines, tuner->lines.count, sizeof *lines, compare_lines);
    uint32_t kept = 1;
    for (uint32_t i = 1; i < tuner->lines.count; i++) {
        EnvelopeLine line = lines[i];
        if (line.slope == lines[kept - 1].slope) {
            continue;
        }
        for (; kept > 0; kept--) {
            line.from =
                (lines[kept - 1].height - line.height) / (line.slope - lines[kept - 1].slope);
            if (line.from > lines[kept - 1].from) {
                break;
            }
        }
        lines[kept++] = line;
    }
    add_statistics(tuner, lines[0].candidate, 1);
    for (uint32_t i = 1; i < kept; i++) {
        vector_push(tuner->arena, &tuner->bends,
                    (Bend){lines[i].from, lines[i - 1].candidate, lines[i].candidate});
    }
}

/* Scores the candidates, and returns the merit of the best of each list. */
static double move_to(const Tuner *tuner, const double *weights) {
    const Tuning *tuning = tuner->tuning;
    memset(tuner->sums, 0, tuning->statistic_count * sizeof(double));
    for (uint32_t list = 0; list + 1 < tuning->list_starts.count; list++) {
        uint32_t best = tuning->list_starts.items[list];
        for (uint32_t i = best; i < tuning->list_starts.items[list + 1]; i++) {
            tuner->scores[i] = row_of(tuning, i)[0] + dot(tuning, i, weights);
            best = tuner->scores[i] > tuner->scores[best] ? i : best;
        }
        add_statistics(tuner, best, 1);
    }
    return tuning->merit(tuning->data, tuner->sums);
}

/* Returns the step to the middle of the best stretch, or 0 if none is better than `merit`. */
static double search_line(Tuner *tuner, double merit) {
    const Tuning *tuning = tuner->tuning;
    memset(tuner->sums, 0, tuning->statistic_count * sizeof(double));
    tuner->bends.count = 0;
    for (uint32_t list = 0; list + 1 < tuning->list_starts.count; list++) {
        add_envelope(tuner, tuning->list_starts.items[list], tuning->list_starts.items[list + 1]);
    }
    const uint32_t count = tuner->bends.count;
    Bend *bends = tuner->bends.items;
    stable_sort(bends, count, sizeof *bends, compare_bends);
    double step = 0;
    for (uint32_t i = 0; i <= count && count > 0; i++) {
        const double low = i == 0 ? bends[0].at - 1 : bends[i - 1].at;
        const double high = i == count ? low + 1 : bends[i].at;
        const double own =
            high - low > NARROWEST ? tuning->merit(tuning->data, tuner->sums) : -INFINITY;
        if (own > merit + LEAST_GAIN) {
            merit = own;
            step = (low + high) / 2;
        }
        if (i < count) {
            add_statistics(tuner, bends[i].before, -1);
            add_statistics(tuner, bends[i].after, 1);
        }
    }
    return step;
}

/* Tries each feature's own direction, and as many random ones, until none gains. */
static double climb(Tuner *tuner, double *weights, Random *random) {
    const uint32_t count = tuner->tuning->feature_count;
    double merit = move_to(tuner, weights);
    for (double before = -INFINITY; merit > before + LEAST_GAIN;) {
        before = merit;
        for (uint32_t turn = 0; turn < 2 * count; turn++) {
            for (uint32_t i = 0; i < count; i++) {
                tuner->direction[i] = turn < count ? i == turn : 2 * random_fraction(random) - 1;
            }
            const double step = search_line(tuner, merit);
            for (uint32_t i = 0; i < count; i++) {
                weights[i] += step * tuner->direction[i];
            }
            merit = step == 0 ? merit : move_to(tuner, weights);
        }
    }
    return merit;
}

typedef struct {
    Tuner tuner;
    const double *start;
    uint64_t seed;
    double *trial; /* the weights, and then their merit */
    double *best;
    double best_merit;
} Climbs;

/* The first climb is from the start, and each other from a random point near it. */
static void climb_once(void *data, uint32_t number, Text *result) {
    Climbs *climbs = data;
    const uint32_t count = climbs->tuner.tuning->feature_count;
    Random random = {hash_mix(climbs->seed, number)};
    double size = 0;
    for (uint32_t i = 0; i < count; i++) {
        size += fabs(climbs->start[i]) / count;
    }
    size = number == 0 ? 0 : size > 0 ? size : 1;
    for (uint32_t i = 0; i < count; i++) {
        climbs->trial[i] = climbs->start[i] + size * (2 * random_fraction(&random) - 1);
    }
    climbs->trial[count] = climb(&climbs->tuner, climbs->trial, &random);
    text_append(result, (Slice){(const char *)climbs->trial, (count + 1) * sizeof(double)});
}

static void keep_if_best(void *data, uint32_t number, Slice result) {
    Climbs *climbs = data;
    const size_t size = result.length - sizeof(double);
    double merit = 0;
    memcpy(&merit, result.start + size, sizeof merit);
    if (number == 0 || merit > climbs->best_merit + LEAST_GAIN) {
        climbs->best_merit = merit;
        memcpy(climbs->best, result.start, size);
    }
}

double tune_weights(Context *context, const Tuning *tuning, double *weights, uint32_t restarts,
                    uint64_t seed) {
    Arena *arena = arena_open(context);
    const uint32_t count = tuning->feature_count;
    Climbs climbs = {
        .tuner = {arena, tuning, .sums = arena_array(arena, double, tuning->statistic_count),
                  .direction = arena_array(arena, double, count),
                  .scores = arena_array(arena, double, vector_last(&tuning->list_starts))},
        .start = arena_copy(arena, weights, count * sizeof *weights),
        .seed = seed,
        .trial = arena_array(arena, double, count + 1),
    };
    climbs.best = weights;
    vector_reserve(arena, &climbs.tuner.bends, 1);
    run_tasks(context,
              &(Tasks){tuning->jobs, restarts + 1, climb_once, keep_if_best, &climbs, NULL});
    arena_close(arena);
    return climbs.best_merit;
}
