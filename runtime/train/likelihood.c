/*
 * The loss of maximum entropy. Cases are dealt to a fixed number of lanes, each with sums of its
 * own, so that the order of adding, and with it the model, does not depend on the number of
 * threads. Threads, because each round rewrites every edge's score, which a forked process would
 * have to copy.
 */
#include "runtime/base/diagnostic.h"
#include "runtime/forest/semiring.h"
#include "runtime/os/thread.h"
#include "runtime/train/training.h"

#include <math.h>
#include <stdatomic.h>

enum { LANES = 16 };

double add_case_loss(const Case *own, const double *weights, double *gradient, Arena *scratch) {
    Posteriors *posteriors = arena_array(scratch, Posteriors, own->parts.count);
    double whole = -INFINITY;
    for (uint32_t i = 0; i < own->parts.count; i++) {
        part_score(&own->parts.items[i], weights, scratch);
        Forest forest = *own->parts.items[i].forest;
        forest.context = arena_context(scratch); /* this thread's */
        posteriors[i] = forest_posteriors(scratch, &forest);
        whole = own->parts.items[i].is_rival
                    ? log_semiring.plus(NULL, whole, posteriors[i].log_total)
                    : whole;
        if (own->parts.items[i].quality > 0 && isinf(posteriors[i].log_total)) {
            return 0; /* a rule of weight 0 forbids it, whatever the features say */
        }
    }
    double loss = whole;
    for (uint32_t i = 0; i < own->parts.count; i++) {
        const Part *part = &own->parts.items[i];
        const double wanted = part->quality / own->total_quality;
        loss -= wanted == 0 ? 0 : wanted * posteriors[i].log_total;
        part_add_features(
            part, posteriors[i].uses,
            own->weight * ((part->is_rival ? exp(posteriors[i].log_total - whole) : 0) - wanted),
            gradient, scratch);
    }
    return own->weight * loss;
}

typedef struct {
    const Fitting *fitting;
    const double *weights;
    double losses[LANES];
    double *gradients[LANES]; /* NULL for a lane without cases */
    atomic_uint claimed;
} Lanes;

static bool is_in_lane(const Fitting *fitting, uint32_t position, uint32_t lane) {
    const uint32_t number = fitting->cases.items[position];
    return number % LANES == lane && fitting->set->cases.items[number].total_quality > 0;
}

typedef struct {
    Lanes *lanes;
    Context *context;
    Thread thread;
    uint32_t lane; /* after the run, the one that failed, or at least LANES */
} Runner;

static void run_lanes(void *data) {
    Runner *runner = data;
    Lanes *lanes = runner->lanes;
    const Fitting *fitting = lanes->fitting;
    while ((runner->lane = atomic_fetch_add(&lanes->claimed, 1)) < LANES) {
        double *gradient = lanes->gradients[runner->lane];
        if (gradient != NULL) {
            memset(gradient, 0, fitting->set->table->weights.count * sizeof *gradient);
        }
        for (uint32_t i = 0; i < fitting->cases.count; i++) {
            if (is_in_lane(fitting, i, runner->lane)) {
                Arena *scratch = arena_open(runner->context);
                lanes->losses[runner->lane] +=
                    add_case_loss(&fitting->set->cases.items[fitting->cases.items[i]],
                                  lanes->weights, gradient, scratch);
                arena_close(scratch);
            }
        }
    }
}

static void *run_thread(void *data) {
    protect(((Runner *)data)->context, run_lanes, data);
    return NULL;
}

/* Where a thread cannot be had, the others do its share. */
static bool start_runner(Runner *runner, const Context *main) {
    runner->context = context_create();
    if (runner->context == NULL) {
        return false;
    }
    runner->context->limits = main->limits;
    runner->context->memory_used = main->memory_used;
    runner->context->memory_exempt = main->memory_exempt;
    if (!thread_start(&runner->thread, run_thread, runner)) {
        context_destroy(runner->context);
        return false;
    }
    return true;
}

static void run_all(Context *context, Lanes *lanes) {
    Runner runners[LANES] = {{.lanes = lanes, .context = context}};
    uint32_t count = 1;
    if (!HAS_THREADS && lanes->fitting->jobs > 1) {
        fail_without(context, "threads", "train on several cores");
    }
    for (; count < lanes->fitting->jobs && count < LANES; count++) {
        runners[count].lanes = lanes;
        if (!start_runner(&runners[count], context)) {
            break;
        }
    }
    run_thread(&runners[0]);
    uint32_t first_failed = runners[0].lane;
    for (uint32_t i = 1; i < count; i++) {
        thread_join(runners[i].thread);
        if (runners[i].lane < first_failed && runners[i].lane < LANES) {
            first_failed = runners[i].lane;
            context->failure = runners[i].context->failure;
        }
        context_destroy(runners[i].context);
    }
    if (first_failed < LANES) {
        unwind(context);
    }
}

double fitting_loss(const Fitting *fitting, const double *weights, double *gradient) {
    const uint32_t count = fitting->set->table->weights.count;
    Arena *scratch = arena_open(arena_context(fitting->set->arena));
    Lanes lanes = {.fitting = fitting, .weights = weights};
    for (uint32_t i = 0; i < fitting->cases.count; i++) {
        double **own = &lanes.gradients[fitting->cases.items[i] % LANES];
        *own = *own != NULL ? *own : arena_allocate(scratch, count * sizeof(double));
    }
    run_all(arena_context(scratch), &lanes);
    double loss = 0;
    for (uint32_t i = 0; i < count; i++) {
        loss += fitting->l2 * weights[i] * weights[i] / 2;
        gradient[i] = fitting->l2 * weights[i];
    }
    for (uint32_t lane = 0; lane < LANES; lane++) {
        loss += lanes.losses[lane];
        for (uint32_t i = 0; i < count && lanes.gradients[lane] != NULL; i++) {
            gradient[i] += lanes.gradients[lane][i];
        }
    }
    arena_close(scratch);
    return loss;
}
