/*
 * A whole language. There is one item for each state, and what it covers is the length of its
 * shortest text. Items are combined shortest first, so each knows that length by then (Knuth 1977).
 */
#include "runtime/chart/chart.h"
#include "runtime/chart/tokens.h"

static void add_word(Chart *chart, Symbol word) {
    const StateId state = combiner_word(chart->combiner, word);
    if (state != NONE) {
        chart_add_word(chart, state,
                       (Extent){0, 0, !is_affix_word(&chart->grammar->spelling, word)}, 0);
    }
}

/* Where words are made by rules, a vocabulary only says what the open classes have. */
static bool is_left_out(Chart *chart, Symbol word) {
    Symbols stems = {0};
    if (needs_lookup(chart->grammar)) {
        list_stems(chart->arena, chart->grammar, word, &stems);
    }
    return stems.count > 0 ||
           (needs_lookup(chart->grammar) && name_use(chart->grammar, word).word_key != KEY_ANY);
}

static void fill(Chart *chart) {
    const CompiledGrammar *grammar = chart->grammar;
    const SearchOptions *options = chart->combiner->options;
    const Symbols *vocabulary = options->vocabulary;
    chart_add_empty_rules(chart, 0);
    chart_run(chart);
    for (uint32_t i = vocabulary == NULL ? 0 : vocabulary->count; i-- > 0;) {
        if (!is_left_out(chart, vocabulary->items[i])) {
            add_word(chart, vocabulary->items[i]);
        }
    }
    for (KeyId key = grammar->keys.count;
         (vocabulary == NULL || needs_lookup(grammar)) && key-- > grammar->first_word_key;) {
        if (grammar->keys.items[key] != SYMBOL_ANY_WORD || options->lists_any_word) {
            add_word(chart, grammar->keys.items[key]);
        }
    }
    chart_run(chart);
    while (chart_next_size(chart)) {
        chart_run(chart);
    }
}

static bool join(Chart *chart, ExpectationId expectation, const Extent *left, const Extent *right,
                 Extent *joined) {
    (void)expectation;
    joined->rest = left->rest + right->rest;
    const bool fits = joined->rest <= chart->combiner->options->longest;
    chart->combiner->analysis->is_cut |= !fits;
    return fits;
}

static ItemId place(Chart *chart, Group *group, Extent extent, ChartEdge edge) {
    (void)edge;
    const ItemId number = chart_item(chart, group, 0, extent);
    Item *item = &chart->items.items[number];
    if (item->last_edge == NONE || extent.rest < item->extent.rest) {
        item->extent = extent;
        chart_schedule(chart, number, extent.rest);
    }
    return number;
}

/* An item that was found again with a shorter text has been combined already. */
static bool admit(Chart *chart, Member *member) {
    return chart->items.items[member->item].group->members.count == 0;
}

static double finish(Chart *chart, const Extent *extent) {
    (void)chart, (void)extent;
    return 0;
}

const Coverage length_coverage = {fill, join, NULL, place, admit, finish};
