/*
 * Keeps the part of a chart that the goal leads to as a forest.
 *
 * In an NLTK grammar, two rules that give the same mother from the same daughters make one tree. A
 * node is therefore an item together with its *rivals*: items of earlier rules whose rows of
 * daughters it must leave out. Nearly all nodes have none.
 */
#include "runtime/base/diagnostic.h"
#include "runtime/chart/chart.h"
#include "runtime/term/formula.h"

#include <math.h>
#include <string.h>

typedef struct {
    Arena *arena;
    Analysis *analysis;
    const Chart *chart;
    uint32_t *plain_nodes; /* by item, where it has no rivals; NONE where the goal does not lead */
    Table rivalled_nodes;  /* by item and set of rivals */
    Interner rival_sets;
    Pairs reached; /* by node: its item, and its set of rivals or NONE */
    ForestBuilder builder;
    bool merges_trees;
    bool has_carrying_rivals, has_merged;
} Extractor;

/* In place of a set of rivals, for what stands just below the goal where an entry alone may not. */
#define NO_ENTRY (NONE - 1)

static uint32_t node_of(Extractor *extractor, uint32_t item, Numbers *rivals, bool bars_entries) {
    uint32_t set = bars_entries ? NO_ENTRY : NONE;
    if (rivals != NULL && rivals->count > 0) {
        rivals->count = numbers_make_set(rivals->items, rivals->count);
        set = intern_numbers(&extractor->rival_sets, rivals);
    }
    uint32_t *node = set == NONE ? &extractor->plain_nodes[item]
                                 : table_at(&extractor->rivalled_nodes, item, set);
    if (*node == NONE) {
        *node = extractor->reached.count;
        vector_push(extractor->builder.arena, &extractor->reached, (Pair){item, set});
    }
    return *node;
}

/* The goal pays for all that is optional, and each rule gets back what it says. */
static double saved_cost(const Extractor *extractor, const Outcome *outcome) {
    const Input *input = extractor->chart->combiner->input;
    double saved = 0;
    for (uint32_t i = 0; outcome->rule == GOAL_RULE && i < input->members.count; i++) {
        saved -= isnan(input->costs[i]) ? 0 : input->costs[i] * input->copies.items[i];
    }
    for (uint32_t i = 0; i < outcome->match_count; i++) {
        const double cost = input->costs[extractor->analysis->matches.items[outcome->matches + i]];
        saved += isnan(cost) ? 0 : cost;
    }
    return saved;
}

_Noreturn void fail_on_stuck_test(Context *context, const Rule *rule) {
    fail(context, FAILURE_ERROR, rule->location, "%s",
         rule->solver != NULL ? "in a derivation of the input, a goal here has no answer: a value "
                                "is missing or of the wrong type, a term would contain itself, it "
                                "has no end, or too many words are pushed back"
         : rule->test_variables == NULL
             ? "in a derivation of the input, a ++ here cannot be worked out: it needs its first "
               "list, or else its second and the result"
             : "this test can never run: in a derivation of the input, one of its "
               "variables gets no single value");
}

/* A word, or the goal, gets one edge for each of the lattice's arcs that it stands for. */
static void add_for_arcs(Extractor *extractor, Edge edge, const uint32_t *tails, Pair span,
                         YieldToken label) {
    const ArcRange arcs = automaton_arcs_with(extractor->chart->lattice, span.key, label);
    for (const Arc *arc = arcs.first; arc < arcs.end; arc++) {
        if (arc->to == span.value) {
            edge.score = arc->score;
            forest_add_edge(&extractor->builder, edge, tails);
        }
    }
}

static void copy_edge(Extractor *extractor, uint32_t node, const ChartEdge *found,
                      Numbers *rivals) {
    const Chart *chart = extractor->chart;
    const CompiledGrammar *grammar = chart->grammar;
    Edge edge = {.head = node, .label = found->outcome};
    const RuleId number =
        found->outcome == NONE ? NONE : extractor->analysis->outcomes.items[found->outcome].rule;
    const bool is_top = extractor->reached.items[node].value == NO_ENTRY && number != NONE;
    const bool bars_entries = number == GOAL_RULE
                                  ? grammar->needs_rule
                                  : is_top && grammar->rules.items[number].is_promotion;
    if (is_top && grammar->rules.items[number].declaration->is_entry) {
        return;
    }
    uint32_t tails[2] = {0};
    if (found->left != NONE) {
        tails[edge.tail_count++] = node_of(extractor, found->left, rivals, false);
    }
    if (found->right != NONE) {
        tails[edge.tail_count++] = node_of(extractor, found->right, NULL, bars_entries);
    }
    if (found->outcome == NONE) {
        const Item *item = &chart->items.items[extractor->reached.items[node].key];
        edge.yield =
            make_token(YIELD_WORD, chart->combiner->memo->states.items[item->group->state].word);
        const uint32_t leaf = table_get(&chart->leaves, (uint32_t)(found - chart->edges.items), 0);
        if (leaf != NONE) {
            edge.own.vector = leaf;
            edge.score = extractor->analysis->leaves.items[leaf - 1].score;
        } else if (extractor->analysis->is_of_lattice) {
            add_for_arcs(extractor, edge, tails, (Pair){item->extent.from, item->extent.to},
                         edge.yield);
            return;
        }
    } else {
        const Outcome *outcome = &extractor->analysis->outcomes.items[found->outcome];
        edge.score = outcome->rule == NONE ? 0 : grammar->rules.items[outcome->rule].score;
        edge.score += chart->combiner->input->costs == NULL ? 0 : saved_cost(extractor, outcome);
        extractor->analysis->doubts |= outcome->doubts;
        if (outcome->stuck != NONE) {
            fail_on_stuck_test(chart->context, grammar->rules.items[outcome->stuck].declaration);
        }
        if (extractor->analysis->is_of_lattice && outcome->rule == GOAL_RULE) {
            const VertexId end = chart->items.items[found->right].extent.to;
            add_for_arcs(extractor, edge, tails, (Pair){end, end}, EMPTY_LABEL);
            return;
        }
        edge.yield = has_gaps(grammar) ? grammar->dotted_rules.items[outcome->dotted].yield : 0;
    }
    forest_add_edge(&extractor->builder, edge, tails);
}

/* An item lacks the values that are only carried, so the rules' own mothers are compared too. */
static bool may_give_one_mother(const CompiledRule *first, const CompiledRule *second) {
    const Term *mothers[] = {first->declaration->mother, second->declaration->mother};
    for (size_t side = 0; side < COUNT_OF(mothers); side++) {
        for_each_child (feature, mothers[side]) {
            const Term *other = feature->kind == TERM_FEATURE
                                    ? term_feature(mothers[1 - side], feature->symbol)
                                    : NULL;
            if (feature->kind == TERM_FEATURE &&
                (other == NULL ||
                 ((is_formula(other) || other->kind == TERM_CONSTANT) &&
                  feature[1].kind != TERM_VARIABLE && !term_equal(other, feature + 1)))) {
                return false;
            }
        }
    }
    return true;
}

/* NLTK's labels show the names of open variables, so A[F=?x] and A[F=?y] are two trees there. */
static bool names_open_values_alike(const Term *category, const Term *first, const Term *second) {
    if (first->kind == TERM_VARIABLE && second->kind == TERM_VARIABLE) {
        return first->symbol == second->symbol ||
               (category != NULL && category->kind != TERM_VARIABLE);
    }
    for_each_child (feature, first) {
        const Term *other =
            feature->kind == TERM_FEATURE ? term_feature(second, feature->symbol) : NULL;
        if (other != NULL && !names_open_values_alike(
                                 category == NULL ? NULL : term_feature(category, feature->symbol),
                                 feature + 1, other)) {
            return false;
        }
    }
    return true;
}

/* Adds the left items of the earlier edges, of other rules, that have the same last daughter. */
static void add_rival_rules(Extractor *extractor, const Numbers *edges, uint32_t position,
                            const uint32_t *same_right, Numbers *rivals) {
    const ChartEdge *all = extractor->chart->edges.items;
    const Outcome *outcomes = extractor->analysis->outcomes.items;
    const CompiledRule *rules = extractor->chart->grammar->rules.items;
    const Outcome *own = &outcomes[all[edges->items[position]].outcome];
    for (uint32_t i = same_right[position]; i != NONE && own->rule != GOAL_RULE;
         i = same_right[i]) {
        const ChartEdge *earlier = &all[edges->items[i]];
        const CompiledRule *rule = &rules[own->rule];
        const CompiledRule *other = &rules[outcomes[earlier->outcome].rule];
        if (other == rule || !may_give_one_mother(rule, other)) {
            continue;
        }
        extractor->has_carrying_rivals |= rule->carries || other->carries;
        const Term *category =
            combiner_category(extractor->chart->combiner, own->state, extractor->builder.arena);
        if (names_open_values_alike(category, rule->declaration->mother,
                                    other->declaration->mother)) {
            vector_push(extractor->builder.arena, rivals, earlier->left);
        }
    }
}

static void add_rival_prefixes(Extractor *extractor, uint32_t set, uint32_t right,
                               Numbers *rivals) {
    const Chart *chart = extractor->chart;
    const NumberSlice items = interned_numbers(&extractor->rival_sets, set);
    for (uint32_t i = 0; i < items.count; i++) {
        for (uint32_t edge = items.items[i] == NONE ? NONE
                                                    : chart->items.items[items.items[i]].last_edge;
             edge != NONE; edge = chart->edges.items[edge].previous) {
            if (chart->edges.items[edge].right == right) {
                vector_push(extractor->builder.arena, rivals, chart->edges.items[edge].left);
            }
        }
    }
}

/* For each edge, the one before it with the same right item, or NONE. */
static const uint32_t *chain_by_right(Arena *scratch, const Chart *chart, const Numbers *edges) {
    uint32_t *before = arena_array(scratch, uint32_t, edges->count);
    Table last = {.arena = scratch};
    for (uint32_t i = 0; i < edges->count; i++) {
        uint32_t *known = table_at(&last, chart->edges.items[edges->items[i]].right, 0);
        before[i] = *known;
        *known = i;
    }
    return before;
}

static void copy_edges(Extractor *extractor, uint32_t node, Numbers *edges) {
    const Chart *chart = extractor->chart;
    const Pair own = extractor->reached.items[node];
    const Item *item = &chart->items.items[own.key];
    edges->count = 0;
    for (uint32_t edge = item->last_edge; edge != NONE; edge = chart->edges.items[edge].previous) {
        vector_push(chart->arena, edges, edge);
    }
    numbers_reverse(edges);
    const bool has_rival_rules =
        extractor->merges_trees && item->group->is_passive && edges->count > 1;
    const uint32_t *same_right =
        has_rival_rules ? chain_by_right(extractor->builder.arena, chart, edges) : NULL;
    Numbers rivals = {0};
    for (uint32_t i = 0; i < edges->count; i++) {
        const ChartEdge *edge = &chart->edges.items[edges->items[i]];
        rivals.count = 0;
        if (same_right != NULL && edge->outcome != NONE) {
            add_rival_rules(extractor, edges, i, same_right, &rivals);
        } else if (own.value < NO_ENTRY) {
            add_rival_prefixes(extractor, own.value, edge->right, &rivals);
        }
        if (numbers_contain(&rivals, edge->left)) {
            extractor->has_merged = true;
        } else {
            copy_edge(extractor, node, edge, &rivals);
        }
    }
}

Forest *chart_extract(Chart *chart, Arena *arena, uint32_t goal) {
    Arena *scratch = chart->arena;
    Analysis *analysis = chart->combiner->analysis;
    const SearchOptions *options = chart->combiner->options;
    Extractor extractor = {arena,
                           analysis,
                           chart,
                           .rivalled_nodes = {.arena = scratch},
                           .rival_sets = {.arena = scratch},
                           .builder = {.arena = scratch},
                           .merges_trees = chart->grammar->source->merges_equal_trees &&
                                           analysis->kind == INPUT_SENTENCE &&
                                           !options->ignores_tests && options->vocabulary == NULL};
    if (goal == NONE) {
        return forest_finish(arena, &extractor.builder, NONE);
    }
    extractor.plain_nodes = arena_allocate(scratch, chart->items.count * sizeof(uint32_t));
    memset(extractor.plain_nodes, 0xFF, chart->items.count * sizeof(uint32_t));
    const uint32_t root = node_of(&extractor, goal, NULL, false);
    Numbers edges = {0};
    for (uint32_t node = 0; node < extractor.reached.count; node++) {
        if (analysis->kind == INPUT_SENTENCE) {
            const Item *item = &chart->items.items[extractor.reached.items[node].key];
            vector_push(scratch, &extractor.builder.spans,
                        item->extent.rest != EMPTY_COVERAGE
                            ? (Pair){NONE, NONE}
                            : (Pair){position_of(chart, item->extent.from),
                                     position_of(chart, item->extent.to)});
        }
        copy_edges(&extractor, node, &edges);
    }
    analysis->merged_carried_values = extractor.has_carrying_rivals && extractor.has_merged;
    extractor.builder.node_count = extractor.reached.count;
    return extractor.rivalled_nodes.count > 0
               ? forest_finish_trimmed(arena, &extractor.builder, root)
               : forest_finish(arena, &extractor.builder, root);
}
