/* Training sets and fitting, as scripts see them. stdlib/lib/ranking.vlot puts them together.
 */
#include "runtime/base/progress.h"
#include "runtime/lib/forests.h"
#include "runtime/lib/models.h"
#include "runtime/os/pool.h"
#include "runtime/train/training.h"
#include "runtime/vm/number.h"

#include <math.h>

enum { MAXENT_ROUNDS = 200, PERCEPTRON_ROUNDS = 10, BATCH_ROUNDS = 3 };

static const HandleClass set_class = {"training set", NULL, NULL};

static TrainingSet *set_argument(const Call *call) {
    return handle_argument(call, 0, &set_class)->data;
}

static Value training_set(const Call *call) {
    Arena *arena = arena_open(call->vm->context);
    return handle_value(call->vm, &set_class, arena, training_set_create(arena),
                        is_given(call->arguments[0]) ? call->arguments[0] : NIL);
}

static Value read_events(const Call *call) {
    Arena *arena = arena_open(call->vm->context);
    Arena *scratch = arena_open(call->vm->context);
    TrainingSet *set = training_set_create(arena);
    training_read_events(set, source_read(scratch, path_argument(call, 0)));
    arena_close(scratch);
    return handle_value(call->vm, &set_class, arena, set, NIL);
}

static const Forest *with_features(const Call *call, Arena *scratch, Value forest, Value input) {
    if (!is_handle(forest, &forest_class)) {
        vm_fail(call->vm, "a forest is needed here, not %s", describe_type(call->vm, forest));
    }
    Ranker ranker =
        ranker_of(call->vm, call->arguments[0].handle->owner, set_argument(call)->table);
    ranker.input = is_given(input) ? input : NIL;
    ranker.is_unweighted = true;
    return forest_rank(scratch, forest.handle->data, &ranker);
}

static Value admit_features(const Call *call) {
    TrainingSet *set = set_argument(call);
    Arena *scratch = arena_open(call->vm->context);
    set->table->is_open = true;
    with_features(call, scratch, call->arguments[1], call->arguments[2]);
    set->table->is_open = false;
    arena_close(scratch);
    return NIL;
}

static Value add_gold(const Call *call) {
    TrainingSet *set = set_argument(call);
    Arena *scratch = arena_open(call->vm->context);
    const Forest *gold = with_features(call, scratch, call->arguments[2], call->arguments[3]);
    const Forest *all = gold->node_count == 0
                            ? gold
                            : with_features(call, scratch, call->arguments[1], call->arguments[3]);
    const bool is_added = all->node_count > 0;
    if (is_added) {
        training_begin_case(set);
        /* A pruned forest may have lost the gold derivations, which then compete beside it. */
        training_add_forest(set, gold, 1, all->is_pruned);
        training_add_forest(set, all, 0, true);
    }
    arena_close(scratch);
    return boolean_value(is_added);
}

static FeatureValues values_of_map(Vm *vm, Arena *scratch, Weights *table, Value map) {
    FeatureValues values = {0};
    Value name;
    for_each_value (vm, name, map) {
        Text text = {.arena = scratch};
        value_write(vm, &text, name);
        const FeatureValue value = {
            feature_number(table, text_slice(&text)),
            (float)finite_number(vm, map_get(vm, map.map, name), "a feature's value")};
        if (value.feature != NONE) {
            vector_push(scratch, &values, value);
        }
    }
    return values;
}

/* All are read before the first is added, so that an error leaves no half case. */
static Value add_rated(const Call *call) {
    typedef struct {
        const Forest *forest;
        FeatureValues values;
        double quality;
    } Rated;
    Vm *vm = call->vm;
    TrainingSet *set = set_argument(call);
    Arena *scratch = arena_open(vm->context);
    VECTOR(Rated) all = {0};
    Value pair;
    for_each_value (vm, pair, call->arguments[1]) {
        if (pair.type != VALUE_LIST || pair.list->count != 2 ||
            finite_number(vm, pair.list->items[1], "a quality") < 0) {
            vm_fail(vm, "a candidate is [forest or features, quality from 0 up]");
        }
        const Value candidate = pair.list->items[0];
        Rated rated = {.quality = number_as_real(pair.list->items[1])};
        if (candidate.type == VALUE_MAP) {
            rated.values = values_of_map(vm, scratch, set->table, candidate);
        } else {
            rated.forest = with_features(call, scratch, candidate, call->arguments[2]);
        }
        if (rated.forest == NULL || rated.forest->node_count > 0) {
            vector_push(scratch, &all, rated);
        }
    }
    for (uint32_t i = 0; i < all.count; i++) {
        if (i == 0) {
            training_begin_case(set);
        }
        if (all.items[i].forest != NULL) {
            training_add_forest(set, all.items[i].forest, all.items[i].quality, true);
        } else {
            training_add_values(set, &all.items[i].values, all.items[i].quality);
        }
    }
    arena_close(scratch);
    return boolean_value(all.count > 0);
}

typedef struct {
    const Call *call;
    List *values; /* each gives way to whether it added a case */
    uint32_t known_features;
    bool is_forked;
} CaseCollection;

static void collect_one(void *data, uint32_t task, Text *result) {
    const CaseCollection *collection = data;
    Vm *vm = collection->call->vm;
    TrainingSet *set = set_argument(collection->call);
    if (collection->is_forked) {
        *set = (TrainingSet){.arena = arena_open(vm->context), .table = set->table};
    }
    const bool is_added = is_true(
        vm, vm_call(vm, collection->call->arguments[2], &collection->values->items[task], 1));
    vector_push(result->arena, result, (char)is_added);
    if (collection->is_forked) {
        training_pack(result, set, collection->known_features);
        arena_close(set->arena);
    }
}

static void take_cases(void *data, uint32_t task, Slice result) {
    const CaseCollection *collection = data;
    collection->values->items[task] = boolean_value(result.start[0] != 0);
    if (collection->is_forked) {
        training_unpack(set_argument(collection->call),
                        (Slice){result.start + 1, result.length - 1}, collection->known_features);
    }
    show_progress(collection->call->vm->context, task + 1, collection->values->count);
}

static Value add_in_jobs(const Call *call) {
    Vm *vm = call->vm;
    const uint32_t jobs = jobs_argument(call, 3);
    const uint32_t known_features = set_argument(call)->table->weights.count;
    const uint32_t kept = vm->kept->count;
    List *values = keep_elements(vm, call->arguments[1]);
    CaseCollection collection = {call, values, known_features, jobs > 1 && values->count > 1};
    show_progress(vm->context, 0, values->count);
    run_tasks(vm->context,
              &(Tasks){jobs, values->count, collect_one, take_cases, &collection, NULL});
    vm->kept->count = kept;
    return object_value(&values->object);
}

static Value case_count(const Call *call) {
    return integer_value(set_argument(call)->cases.count);
}

static NumberSlice cases_argument(const Call *call, uint32_t position, Arena *arena) {
    const uint32_t count = set_argument(call)->cases.count;
    Numbers cases = {0};
    if (!is_given(call->arguments[position])) {
        while (cases.count < count) {
            vector_push(arena, &cases, cases.count);
        }
        return (NumberSlice){cases.items, cases.count};
    }
    Value number;
    for_each_value (call->vm, number, call->arguments[position]) {
        if (number.type != VALUE_INTEGER || number.integer < 0 || number.integer >= count) {
            vm_fail(call->vm, "the set has no case %s", describe_value(call->vm, number));
        }
        vector_push(arena, &cases, (uint32_t)number.integer);
    }
    return (NumberSlice){cases.items, cases.count};
}

static double penalty_argument(const Call *call, uint32_t position, double otherwise) {
    const double penalty =
        is_given(call->arguments[position]) ? number_argument(call, position) : otherwise;
    if (!(penalty >= 0) || isinf(penalty)) {
        fail_on_argument(call, position, "a number from 0 up");
    }
    return penalty;
}

enum {
    FIT_SET,
    FIT_METHOD,
    FIT_L1,
    FIT_L2,
    FIT_ROUNDS,
    FIT_CUTOFF,
    FIT_SELECT,
    FIT_CASES,
    FIT_SEED,
    FIT_REPORT,
    FIT_JOBS
};

static void call_report(void *data, uint32_t round, double loss) {
    const Call *call = data;
    vm_call(call->vm, call->arguments[FIT_REPORT],
            (Value[]){integer_value(round), real_value(loss)}, 2);
}

static Value fit(const Call *call) {
    static const char *const methods[] = {"maxent", "perceptron"};
    Arena *scratch = arena_open(call->vm->context);
    const bool is_perceptron = choice_argument(call, FIT_METHOD, methods, COUNT_OF(methods)) == 1;
    const Fitting fitting = {
        .set = set_argument(call),
        .cases = cases_argument(call, FIT_CASES, scratch),
        .is_perceptron = is_perceptron,
        .l1 = penalty_argument(call, FIT_L1, 0),
        .l2 = penalty_argument(call, FIT_L2, is_given(call->arguments[FIT_L1]) ? 0 : 1),
        .rounds = is_given(call->arguments[FIT_ROUNDS]) ? beam_argument(call, FIT_ROUNDS)
                  : is_perceptron                       ? PERCEPTRON_ROUNDS
                                                        : MAXENT_ROUNDS,
        .cutoff = is_given(call->arguments[FIT_CUTOFF]) ? length_argument(call, FIT_CUTOFF) : 1,
        .selected = length_argument(call, FIT_SELECT),
        .seed = seed_argument(call, FIT_SEED),
        .jobs = jobs_argument(call, FIT_JOBS),
        .report = is_given(call->arguments[FIT_REPORT]) ? call_report : NULL,
        .data = (void *)call,
    };
    const double *weights = fit_weights(scratch, &fitting);
    const Value table = fitted_table(call->vm, fitting.set->table, weights,
                                     feature_effects(scratch, &fitting, weights));
    arena_close(scratch);
    return table;
}

/* By the set's features. */
static const double *weights_for_set(const Call *call, Arena *scratch) {
    const Weights *features = set_argument(call)->table;
    Weights *given = weights_of_value(call->vm, scratch, call->arguments[1]);
    double *weights = arena_array(scratch, double, features->weights.count);
    for (uint32_t i = 0; i < features->weights.count; i++) {
        const uint32_t feature = feature_number(given, feature_name(features, i));
        weights[i] = feature == NONE ? 0 : given->weights.items[feature];
    }
    return weights;
}

static Value training_loss(const Call *call) {
    Vm *vm = call->vm;
    Arena *scratch = arena_open(vm->context);
    const Fitting fitting = {.set = set_argument(call),
                             .cases = cases_argument(call, 3, scratch),
                             .l2 = penalty_argument(call, 2, 0)};
    const Weights *features = fitting.set->table;
    double *gradient = arena_array(scratch, double, features->weights.count);
    const Value result = map_value(vm);
    const Value slopes = map_value(vm);
    map_set_field(vm, result.map, "loss",
                  real_value(fitting_loss(&fitting, weights_for_set(call, scratch), gradient)));
    for (uint32_t i = 0; i < features->weights.count; i++) {
        map_set(vm, slopes.map, string_value(vm, feature_name(features, i)),
                real_value(gradient[i]));
    }
    map_set_field(vm, result.map, "gradient", slopes);
    arena_close(scratch);
    return result;
}

static Value chosen_qualities(const Call *call) {
    Arena *scratch = arena_open(call->vm->context);
    const double *weights = weights_for_set(call, scratch);
    const NumberSlice cases = cases_argument(call, 2, scratch);
    const Value list = list_value(call->vm);
    for (uint32_t i = 0; i < cases.count; i++) {
        list_push(
            call->vm, list.list,
            real_value(chosen_quality(&set_argument(call)->cases.items[cases.items[i]], weights)));
    }
    arena_close(scratch);
    return list;
}

static const HandleClass learner_class = {"learner", NULL, NULL};

static OnlineLearner *learner_argument(const Call *call) {
    return handle_argument(call, 0, &learner_class)->data;
}

static Value online_learner(const Call *call) {
    Arena *arena = arena_open(call->vm->context);
    return handle_value(call->vm, &learner_class, arena, learner_create(arena),
                        is_given(call->arguments[0]) ? call->arguments[0] : NIL);
}

static Value new_batch(const Call *call) {
    const OnlineLearner *learner = learner_argument(call);
    Arena *arena = arena_open(call->vm->context);
    TrainingSet *set = arena_new(arena, TrainingSet);
    *set = (TrainingSet){.arena = arena, .table = learner->table};
    const Value batch =
        handle_value(call->vm, &set_class, arena, set, call->arguments[0].handle->owner);
    list_push(call->vm, batch.handle->held, call->arguments[0]);
    return batch;
}

static Value learn(const Call *call) {
    OnlineLearner *learner = learner_argument(call);
    const TrainingSet *batch = handle_argument(call, 1, &set_class)->data;
    if (batch->table != learner->table) {
        fail_on_argument(call, 1, "a set that `new_batch` made for this learner");
    }
    learner_take(learner, batch,
                 is_given(call->arguments[2]) ? beam_argument(call, 2) : BATCH_ROUNDS);
    return NIL;
}

static Value learnt_weights(const Call *call) {
    const OnlineLearner *learner = learner_argument(call);
    const double least = penalty_argument(call, 1, 0);
    collect_garbage(call->vm); /* The new table needs the room that the last batch took. */
    Arena *scratch = arena_open(call->vm->context);
    const uint32_t count = learner->table->weights.count;
    double *weights = arena_array(scratch, double, count);
    double *effects = arena_array(scratch, double, count);
    learner_results(learner, weights, effects);
    for (uint32_t i = 0; i < count; i++) {
        weights[i] = fabs(weights[i]) < least ? 0 : weights[i];
    }
    const Value table = fitted_table(call->vm, learner->table, weights, effects);
    arena_close(scratch);
    return table;
}

static const BuiltinDefinition definitions[] = {
    {"training_set(templates?)", training_set, "An empty set of cases to learn from.", PURE},
    {"read_events(path)", read_events, "The training set in a TADM event file.", CONFINED},
    {"add_gold(set, forest, gold, input?)", add_gold,
     "Adds a case: a forest, and the forest of its right derivations. False if there are none.",
     CONFINED},
    {"add_rated(set, candidates, input?)", add_rated,
     "Adds a case: pairs of a forest, or a map of features, and its quality. False if none is "
     "left.",
     CONFINED},
    {"add_in_jobs(set, values, function, jobs?)", add_in_jobs,
     "Calls a function that adds cases to the set for each value, on so many cores. Gives whether "
     "each result was true.",
     UNCONFINED},
    {"admit_features(set, forest, input?)", admit_features,
     "Admits the forest's features. Once this is called, cases keep only features that were "
     "admitted.",
     CONFINED},
    {"case_count(set)", case_count, "How many cases it has.", PURE},
    {"fit(set, method?, l1?, l2?, rounds?, cutoff?, select?, cases?, seed?, report?, jobs?)", fit,
     "A table of weights, by `maxent` or `perceptron`, from all cases or those with these numbers. "
     "It calls `report(round, loss)`.",
     CONFINED},
    {"training_loss(set, weights, l2?, cases?)", training_loss,
     "The `loss` that maxent minimises, and its `gradient`.", CONFINED},
    {"chosen_qualities(set, weights, cases?)", chosen_qualities,
     "For each rated case, the quality of the candidate that scores best; the mean among equals.",
     CONFINED},
    {"online_learner(templates?)", online_learner,
     "Fits maximum entropy by AdaGrad, batch by batch, for more cases than fit in memory.", PURE},
    {"new_batch(learner)", new_batch, "An empty training set that shares the learner's features.",
     CONFINED},
    {"learn(learner, batch, rounds?)", learn, "Learns from a batch, for 3 rounds unless told.",
     CONFINED},
    {"learnt_weights(learner, least?)", learnt_weights,
     "Its table of weights so far, without those that are nearer to 0 than `least`.", CONFINED},
};

DEFINE_TOPIC(learning_topic, "Training", definitions);
