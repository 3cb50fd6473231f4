/*
 * Parsing, where an item covers a span of a sentence or a lattice. The chart is filled from left to
 * right, so that all that can want a word is known before it is read. The left-corner and lookahead
 * filters (Moore 2000) look at names alone, and each is one search of the grammar's left-corner
 * relation per position.
 */
#include "runtime/chart/chart.h"
#include "runtime/chart/idioms.h"
#include "runtime/grammar/boundaries.h"

#include <math.h>

/* The categories that can begin with one of the words. */
static const uint64_t *find_possible(Chart *chart, const Numbers *words, Numbers *stack) {
    uint64_t *possible = bits_create(chart->arena, chart->grammar->first_word_key);
    numbers_append(chart->arena, stack, words->items, words->count);
    index_close(&chart->grammar->corner_of, chart->arena, stack, possible, NULL);
    return possible;
}

static const uint64_t *find_expected(Chart *chart, const uint64_t *possible, Numbers *stack) {
    uint64_t *expected = bits_create(chart->arena, chart->grammar->first_word_key);
    for (uint32_t i = 0; i < chart->wanted_keys.count; i++) {
        const uint32_t key = chart->wanted_keys.items[i];
        if (key < chart->grammar->first_word_key && bits_add(expected, key)) {
            vector_push(chart->arena, stack, key);
        }
    }
    index_close(&chart->grammar->corners, chart->arena, stack, expected, possible);
    return expected;
}

static StateId state_of_arc(Chart *chart, const Arc *arc) {
    return arc->features == 0
               ? combiner_word(chart->combiner, token_value(arc->label))
               : combiner_leaf(chart->combiner,
                               &chart->combiner->analysis->leaves.items[arc->features - 1]);
}

/* Lists the words that end at each vertex. Returns false if a sentence has an unknown one. */
static bool list_words(Chart *chart, Index *endings) {
    const Automaton *lattice = chart->lattice;
    Pairs pairs = {0};
    Analysis *analysis = chart->combiner->analysis;
    for (uint32_t i = 0; i < lattice->arcs.count; i++) {
        const Arc *arc = &lattice->arcs.items[i];
        /* Arcs that differ only in their scores are one item, and become edges in extract.c. */
        if (arc->label == EMPTY_LABEL ||
            (i > 0 && memcmp(arc, arc - 1, offsetof(Arc, score)) == 0)) {
            continue;
        }
        const StateId state = state_of_arc(chart, arc);
        if (state == NONE) {
            vector_push(chart->combiner->result_arena, &analysis->unknown_words,
                        token_value(arc->label));
        } else {
            vector_push(chart->arena, &pairs, (Pair){arc->to, i});
            vector_push(chart->arena, &chart->vertices[arc->from].next_words,
                        chart->combiner->memo->states.items[state].key);
        }
    }
    *endings = index_build(chart->arena, &pairs, lattice->finals.count);
    return analysis->unknown_words.count == 0 || analysis->is_of_lattice;
}

static void select_idioms_of_words(Chart *chart) {
    const CompiledGrammar *grammar = chart->grammar;
    Table predicates = {.arena = chart->arena};
    for (uint32_t i = 0; i < chart->lattice->arcs.count; i++) {
        const YieldToken label = chart->lattice->arcs.items[i].label;
        const KeyId key =
            label == EMPTY_LABEL ? KEY_ANY : name_use(grammar, token_value(label)).word_key;
        const NumberSlice steps = index_get(&grammar->first_dotted, key == KEY_ANY ? NONE : key);
        for (uint32_t j = 0; j < steps.count; j++) {
            const NumberSlice rules = index_get(&grammar->completions, steps.items[j]);
            for (uint32_t k = 0; k < rules.count; k++) {
                const Term *needs = grammar->rules.items[rules.items[k]].predicates;
                for (uint32_t need = 1; needs != NULL && need < needs->size; need++) {
                    *table_at(&predicates, needs[need].symbol, 0) = true;
                }
            }
        }
    }
    select_idioms(chart->combiner, &predicates);
}

void span_fill(Chart *chart) {
    const CompiledGrammar *grammar = chart->grammar;
    const unsigned filters = grammar->has_open_names || has_gaps(grammar) || chart->is_lexical_only
                                 ? 0
                                 : chart->combiner->options->filters;
    Index endings;
    if (!list_words(chart, &endings)) {
        return;
    }
    if (grammar->idioms != NULL) {
        select_idioms_of_words(chart);
    }
    Numbers stack = {0};
    vector_push(chart->arena, &chart->wanted_keys, grammar->dotted_rules.items[DOTTED_GOAL].key);
    for (VertexId at = 0; at < chart->lattice->finals.count; at++) {
        Vertex *vertex = &chart->vertices[at];
        if ((filters & FILTER_LOOKAHEAD) != 0) {
            vertex->possible = find_possible(chart, &vertex->next_words, &stack);
        }
        if (grammar->boundaries != NULL && !chart->is_lexical_only &&
            (chart->combiner->options->filters & FILTER_LOOKAHEAD) != 0) {
            vertex->endings =
                find_endings(chart->arena, grammar, numbers_slice(&vertex->next_words),
                             span_finish(chart, &(Extent){0, at, EMPTY_COVERAGE}) == 0);
        }
        const NumberSlice arcs = index_get(&endings, at);
        for (uint32_t i = 0; i < arcs.count; i++) {
            const Arc *arc = &chart->lattice->arcs.items[arcs.items[i]];
            chart_add_word(chart, state_of_arc(chart, arc), (Extent){arc->from, at, EMPTY_COVERAGE},
                           arc->features);
        }
        if (chart->between_tokens == NULL || bits_has(chart->between_tokens, at)) {
            chart_add_empty_rules(chart, at);
        }
        do {
            chart_run(chart);
        } while (chart_next_size(chart));
        chart->size = 0;
        if ((filters & FILTER_LEFT_CORNER) != 0) {
            vertex->expected = find_expected(chart, vertex->possible, &stack);
        }
        chart->wanted_keys.count = 0;
    }
}

ItemId span_place(Chart *chart, Group *group, Extent extent, ChartEdge edge) {
    (void)edge;
    const uint32_t key = extent.rest != EMPTY_COVERAGE ? chart->lattice->finals.count + extent.rest
                         : group->is_passive           ? extent.to
                                                       : extent.from;
    const ItemId item = chart_item(chart, group, key, extent);
    if (chart->items.items[item].last_edge == NONE) {
        chart_schedule(chart, item,
                       chart->packs_by_subsumption && group->is_passive ? extent.to - extent.from
                                                                        : 0);
    }
    return item;
}

double span_finish(Chart *chart, const Extent *extent) {
    if (extent->from != 0) {
        return -INFINITY;
    }
    const ArcRange endings = automaton_arcs_with(chart->lattice, extent->to, EMPTY_LABEL);
    return endings.first < endings.end ? 0 : -INFINITY;
}

const Coverage span_coverage = {span_fill, NULL, NULL, span_place, NULL, span_finish};

/* Where one key has all the types, the rule's name says more. */
static Symbol name_of_item(const Chart *chart, const Item *item, KeyId key) {
    const CompiledGrammar *grammar = chart->grammar;
    if (key >= grammar->first_word_key) {
        return NO_SYMBOL;
    }
    const ChartEdge *edge = &chart->edges.items[item->last_edge];
    const CompiledRule *rule =
        &grammar->rules.items[chart->combiner->analysis->outcomes.items[edge->outcome].rule];
    if (rule->is_promotion) {
        return name_of_item(chart, &chart->items.items[edge->right], key);
    }
    const Symbol name = grammar->store.types == NULL ? grammar->keys.items[key]
                        : grammar->has_one_key && rule->declaration->name != NO_SYMBOL
                            ? rule->declaration->name
                            : term_name(rule->declaration->mother);
    return name != NO_SYMBOL ? name : symbol_of(chart->context, "_");
}

/* A shortest path over the passive items. Among equals the later item is the higher category. */
void chart_find_fragments(Chart *chart, Arena *arena, ItemId goal) {
    Analysis *analysis = chart->combiner->analysis;
    const uint32_t length = analysis->input->size - 1;
    Fragment *last = arena_array(chart->arena, Fragment, length + 1);
    uint32_t *fewest = arena_array(chart->arena, uint32_t, length + 1);
    uint32_t reached = 0;
    /* Items were made in order of their ends. A token may have none. */
    for (uint32_t i = 0; i <= chart->items.count; i++) {
        const Item *item = i < chart->items.count ? &chart->items.items[i] : NULL;
        const uint32_t to = item == NULL ? length : position_of(chart, item->extent.to);
        for (; reached < to && (item == NULL || item->extent.rest == EMPTY_COVERAGE); reached++) {
            fewest[reached + 1] = fewest[reached] + 1;
            last[reached + 1] =
                (Fragment){chart->grammar->first_word_key, reached, reached + 1, NO_SYMBOL};
        }
        if (item == NULL || !item->group->is_passive || item->last_edge == NONE || i == goal ||
            item->extent.rest != EMPTY_COVERAGE) {
            continue;
        }
        const KeyId key = chart->combiner->memo->states.items[item->group->state].key;
        const uint32_t from = position_of(chart, item->extent.from);
        const bool is_inside =
            item->extent.from > 0 && position_of(chart, item->extent.from - 1) == from;
        if ((key < chart->grammar->first_helper_key || key >= chart->grammar->first_word_key) &&
            from < to && !is_inside && fewest[from] < fewest[to]) {
            fewest[to] = fewest[from] + 1;
            last[to] = (Fragment){key, from, to, name_of_item(chart, item, key)};
        }
    }
    vector_reserve(arena, &analysis->fragments, fewest[length]);
    analysis->fragments.count = fewest[length];
    for (uint32_t at = length, count = fewest[length]; count > 0; at = last[at].from) {
        analysis->fragments.items[--count] = last[at];
    }
}
