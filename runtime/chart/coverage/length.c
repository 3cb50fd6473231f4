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

/* The keys of the words that the vocabulary has a form of. Its others are for the open classes. */
static const uint64_t *add_vocabulary(Chart *chart, const Symbols *vocabulary) {
    const CompiledGrammar *grammar = chart->grammar;
    uint64_t *is_stem = bits_create(chart->arena, grammar->keys.count);
    Symbols stems = {0};
    for (uint32_t i = vocabulary->count; i-- > 0;) {
        const Symbol word = vocabulary->items[i];
        stems.count = 0;
        if (needs_lookup(grammar)) {
            list_stems(chart->arena, grammar, word, &stems);
            numbers_append(chart->arena, &stems, &word,
                           name_use(grammar, word).word_key != KEY_ANY);
        }
        for (uint32_t j = 0; j < stems.count; j++) {
            bits_add(is_stem, name_use(grammar, stems.items[j]).word_key);
        }
        if (stems.count == 0) {
            add_word(chart, word);
        }
    }
    return is_stem;
}

static void fill(Chart *chart) {
    const CompiledGrammar *grammar = chart->grammar;
    const SearchOptions *options = chart->combiner->options;
    const Symbols *vocabulary = options->vocabulary;
    chart_add_empty_rules(chart, 0);
    chart_run(chart);
    const uint64_t *is_stem = vocabulary == NULL ? NULL : add_vocabulary(chart, vocabulary);
    for (KeyId key = grammar->keys.count; key-- > grammar->first_word_key;) {
        const Symbol word = grammar->keys.items[key];
        if (is_stem != NULL ? bits_has(is_stem, key) || is_affix_word(&grammar->spelling, word)
                            : word != SYMBOL_ANY_WORD || options->lists_any_word) {
            add_word(chart, word);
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
