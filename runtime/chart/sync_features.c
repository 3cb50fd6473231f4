/*
 * Features and tests in synchronous rules. The search goes by states alone. Then the rules that it
 * used are compiled like any grammar's, and each node is split by its whole category.
 */
#include "runtime/chart/combiner.h"
#include "runtime/chart/translate.h"
#include "runtime/forest/split.h"

#include <math.h>

/* A split's state is one more than the combiner's. It is 0 for a word or a run of empty arcs. */
typedef struct {
    Scorer scorer;
    const Forest *forest;
    Arena *result_arena;
    bool keeps_categories;
    Combiner *combiner;
    Numbers steps;
    Terms categories; /* by state */
} Refiner;

static void begin(Scorer *scorer, Arena *arena) {
    Refiner *refiner = (Refiner *)scorer;
    const Translation *translation = translation_of(refiner->forest);
    const Transducer *main = translation->main;
    const Grammar *top = (translation->glue != NULL ? translation->glue : main)->source;
    Grammar *used = grammar_create(arena, NO_SYMBOL, top->location);
    used->sorts = main->source->sorts;
    used->defaults = main->source->defaults;
    for (uint32_t i = 0; i < translation->uses.count; i++) {
        Rule rule = *used_rule(translation, i);
        rule.yields = (RuleYields){0};
        rule.name = symbol_format(arena_context(arena), "%u", i); /* so that no two are merged */
        grammar_add(used, &rule);
    }
    const Term goal = {TERM_CONSTANT, 0, translation->goal, 1};
    grammar_set_start(used,
                      top->start.term != NULL ? top->start : (PlacedTerm){&goal, top->location});
    Analysis *analysis = arena_new(arena, Analysis);
    *analysis = (Analysis){
        .grammar = grammar_compile(arena, used), .options = main->options, .kind = INPUT_NONE};
    analysis->options.filters = refiner->keeps_categories ? 0 : FILTER_RESTRICTOR;
    const Term *nothing = term_copy(arena, &(Term){TERM_SEQUENCE, 0, NO_SYMBOL, 1});
    refiner->combiner = combiner_create(
        arena, arena, analysis, input_create(arena, analysis->grammar, INPUT_NONE, nothing, NULL),
        &analysis->options, ALL_SHOWN);
}

/* The outcome of one step that completes this rule, or with NONE that waits for more; or NULL. */
static const Outcome *take_step(Combiner *combiner, DottedId dotted, Pair states, RuleId rule) {
    const Range outcomes = combine(combiner, dotted, states.key, states.value);
    for (OutcomeId i = outcomes.first; i < outcomes.first + outcomes.count; i++) {
        const Outcome *outcome = &combiner->analysis->outcomes.items[i];
        if (outcome->rule == rule && rule == GOAL_RULE && outcome->stuck != NONE) {
            fail_on_stuck_test(combiner->context,
                               combiner->grammar->rules.items[outcome->stuck].declaration);
        }
        if (outcome->rule == rule) {
            return outcome;
        }
    }
    return NULL;
}

static const Outcome *apply_rule(Refiner *refiner, uint32_t label, const uint64_t *states) {
    Combiner *combiner = refiner->combiner;
    const Translation *translation = translation_of(refiner->forest);
    const RuleId rule = GOAL_RULE + 1 + label;
    Numbers *steps = &refiner->steps;
    steps->count = 0;
    list_dotted_rules(combiner->arena, combiner->grammar, &combiner->grammar->rules.items[rule],
                      steps);
    if (steps->count == 0) {
        return take_step(combiner, DOTTED_ROOT, (Pair){NONE, NONE}, rule);
    }
    const Outcome *outcome = NULL;
    for (uint32_t i = 0; i < steps->count && (i == 0 || outcome != NULL); i++) {
        const StateId daughter = (StateId)states[tail_of_daughter(translation, label, i)] - 1;
        outcome =
            take_step(combiner, steps->items[i], (Pair){i == 0 ? NONE : outcome->state, daughter},
                      i + 1 == steps->count ? rule : NONE);
    }
    return outcome;
}

static void score(Scorer *scorer, const Edge *edge, const uint64_t *states, Scored *scored) {
    Refiner *refiner = (Refiner *)scorer;
    assert(edge != NULL);
    const Edge *base = base_edge(refiner->forest, edge);
    if (base == NULL || base->label == NONE) {
        *scored = (Scored){.state = edge->tail_count > 0 ? states[0] : 0};
        return;
    }
    const Outcome *outcome = apply_rule(refiner, base->label, states);
    if (outcome == NULL) {
        *scored = (Scored){.score = -INFINITY};
        return;
    }
    *scored = (Scored){.state = outcome->state + 1, .value.vector = outcome->state + 1};
    Terms *categories = &refiner->categories;
    while (refiner->keeps_categories && categories->count <= scored->state) {
        vector_push(refiner->result_arena, categories, NULL);
    }
    if (refiner->keeps_categories && categories->items[scored->state] == NULL) {
        categories->items[scored->state] =
            combiner_category(refiner->combiner, outcome->state, refiner->result_arena);
    }
}

static Scored finish(Scorer *scorer, uint64_t state) {
    const bool is_goal = take_step(((Refiner *)scorer)->combiner, DOTTED_GOAL,
                                   (Pair){NONE, (StateId)state - 1}, GOAL_RULE) != NULL;
    return (Scored){.score = is_goal ? 0 : -INFINITY};
}

Forest *translation_with_features(Arena *arena, const Forest *forest, bool keeps_categories) {
    assert(forest->node_count > 0);
    Refiner refiner = {{"feature", begin, NULL, score, finish},
                       forest,
                       arena,
                       .keeps_categories = keeps_categories};
    Forest *refined = forest_split(arena, forest, &refiner.scorer, EXACT_SEARCH);
    refined->categories = refiner.categories.items;
    refined->method = NULL;
    return refined;
}
