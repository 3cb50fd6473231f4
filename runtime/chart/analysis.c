/* Runs a chart, and keeps the part of it that the goal leads to as a forest. */
#include "runtime/base/diagnostic.h"
#include "runtime/chart/chart.h"

#include <math.h>
#include <string.h>

typedef struct {
    Arena *arena;
    Analysis *analysis;
    Chart *chart;
    uint32_t *nodes; /* by item; NONE where the goal does not lead */
    Numbers reached;
    ForestBuilder builder;
} Search;

static uint32_t node_of(Search *search, uint32_t item) {
    if (search->nodes[item] == NONE) {
        search->nodes[item] = search->reached.count;
        vector_push(search->builder.arena, &search->reached, item);
    }
    return search->nodes[item];
}

/* The goal pays for all that is optional, and each rule gets back what it says. */
static double saved_cost(const Search *search, const Outcome *outcome) {
    const Input *input = search->chart->combiner->input;
    double saved = 0;
    for (uint32_t i = 0; outcome->rule == GOAL_RULE && i < input->members.count; i++) {
        saved -= isnan(input->costs[i]) ? 0 : input->costs[i] * input->copies.items[i];
    }
    for (uint32_t i = 0;
         outcome->matches != NONE && i < input->grammar->rules.items[outcome->rule].predicate_count;
         i++) {
        const double cost = input->costs[search->analysis->matches.items[outcome->matches + i]];
        saved += isnan(cost) ? 0 : cost;
    }
    return saved;
}

static void copy_edge(Search *search, uint32_t item, const ChartEdge *found) {
    const Chart *chart = search->chart;
    const CompiledGrammar *grammar = chart->grammar;
    Edge edge = {.head = search->nodes[item], .label = found->outcome};
    uint32_t tails[2] = {0};
    if (found->left != NONE) {
        tails[edge.tail_count++] = node_of(search, found->left);
    }
    if (found->right != NONE) {
        tails[edge.tail_count++] = node_of(search, found->right);
    }
    if (found->outcome == NONE) {
        const uint32_t state = chart->items.items[item].group->state;
        edge.word = chart->combiner->states.items[state].word;
    } else {
        const Outcome *outcome = &search->analysis->outcomes.items[found->outcome];
        edge.score = outcome->rule == NONE ? 0 : grammar->rules.items[outcome->rule].score;
        edge.score += chart->combiner->input->costs == NULL ? 0 : saved_cost(search, outcome);
        const Term **categories = search->analysis->categories;
        if (categories != NULL && outcome->rule != NONE && outcome->rule != GOAL_RULE &&
            categories[outcome->state] == NULL) {
            categories[outcome->state] =
                combiner_category(chart->combiner, outcome->state, search->arena);
        }
        if (outcome->stuck != NONE) {
            fail(chart->context, FAILURE_ERROR,
                 grammar->rules.items[outcome->stuck].declaration->location,
                 "this test can never run: in a derivation of the input, one of its variables "
                 "gets no single value");
        }
    }
    forest_add_edge(&search->builder, edge, tails);
}

static Forest *extract_forest(Search *search, uint32_t goal) {
    const Chart *chart = search->chart;
    if (goal == NONE) {
        return forest_finish(search->arena, &search->builder, NONE);
    }
    search->nodes = arena_allocate(chart->arena, chart->items.count * sizeof(uint32_t));
    memset(search->nodes, 0xFF, chart->items.count * sizeof(uint32_t));
    const uint32_t root = node_of(search, goal);
    Numbers edges = {0};
    for (uint32_t next = 0; next < search->reached.count; next++) {
        const uint32_t item = search->reached.items[next];
        if (search->analysis->kind == INPUT_SENTENCE) {
            const Item *found = &chart->items.items[item];
            vector_push(search->builder.arena, &search->builder.spans,
                        (Pair){found->group->junction, found->far_end});
        }
        for (uint32_t edge = chart->items.items[item].last_edge; edge != NONE;
             edge = chart->edges.items[edge].previous) {
            vector_push(chart->arena, &edges, edge);
        }
        while (edges.count > 0) {
            copy_edge(search, item, &chart->edges.items[vector_pop(&edges)]);
        }
    }
    return forest_finish(search->arena, &search->builder, root);
}

static void keep_predicates(const Search *search) {
    Analysis *analysis = search->analysis;
    const Terms *members = &search->chart->combiner->input->members;
    for (uint32_t i = 0; i < members->count; i++) {
        vector_push(search->arena, &analysis->predicates, members->items[i]);
    }
    analysis->were_said = bits_create(search->arena, members->count);
    for (uint32_t i = 0; i < analysis->matches.count; i++) {
        bits_add(analysis->were_said, analysis->matches.items[i]);
    }
}

static void run_search(void *data) {
    Search *search = data;
    Analysis *analysis = search->analysis;
    const uint32_t goal = analysis->kind == INPUT_SENTENCE
                              ? chart_parse(search->chart, analysis->input)
                              : chart_generate(search->chart);
    if (goal == NONE && analysis->kind == INPUT_SENTENCE) {
        chart_find_fragments(search->chart, search->arena);
    }
    if (search->chart->combiner->options->trace != NULL) {
        trace_items(search->chart, goal);
    }
    analysis->steps = search->chart->combiner->steps;
    const Combiner *combiner = search->chart->combiner;
    if (combiner->options->keeps_categories) {
        analysis->categories = arena_array(search->arena, const Term *, combiner->states.count);
    }
    analysis->forest = extract_forest(search, goal);
    if (search->chart->beam.is_pruned) {
        analysis->forest->method =
            format_string(search->arena, "chart beam %u", combiner->options->beam);
        analysis->forest->is_pruned = true;
    }
    analysis->forest->maker = analysis;
    analysis->forest->reader = &analysis_reader;
    if (analysis->kind == INPUT_MEANING) {
        keep_predicates(search);
    }
}

Analysis *analyse(Arena *arena, const CompiledGrammar *grammar, InputKind kind, const Term *input,
                  const SearchOptions *options) {
    Context *context = arena_context(arena);
    Analysis *analysis = arena_new(arena, Analysis);
    *analysis = (Analysis){.grammar = grammar,
                           .kind = kind,
                           .input = term_copy(arena, input),
                           .has_omissions = options->omissions != NULL};
    Arena *scratch = arena_open(context);
    Combiner *combiner = combiner_create(
        scratch, arena, analysis,
        input_create(scratch, grammar, kind, analysis->input, options->omissions), options);
    Search search = {
        .arena = arena,
        .analysis = analysis,
        .chart = chart_create(scratch, combiner, kind == INPUT_SENTENCE ? input->size : 1),
        .builder = {.arena = scratch},
    };
    if (!protect(context, run_search, &search)) {
        if (context->failure.kind == FAILURE_LIMIT) {
            chart_blame_budget(search.chart);
        }
        unwind(context);
    }
    arena_close(scratch);
    return analysis;
}
