/*
 * Chart generation (Kay 1996), where an item covers a part of a bag. From a bag of words, each word
 * covers itself. From a meaning, words are free and rules cover their predicates; only the rules
 * that the input's symbols lead to are looked at, so the size of the lexicon does not matter.
 */
#include "runtime/chart/chart.h"
#include "runtime/chart/idioms.h"
#include "runtime/chart/mrs.h"
#include "runtime/chart/tokens.h"

#include <math.h>

typedef struct {
    Chart *chart;
    const Input *input;
    uint64_t *live_dotted, *live_rules, *live_keys;
    Numbers words;
    Symbols symbols;
} Selection;

static Counters *counters_in(const Chart *chart) {
    return &chart->combiner->input->counters;
}

static void select_rule(Selection *selection, uint32_t number) {
    const CompiledGrammar *grammar = selection->chart->grammar;
    if (grammar->rules.items[number].is_parse_only) {
        return;
    }
    bits_add(selection->live_rules, number);
    for (uint32_t dotted = grammar->rules.items[number].last_dotted;
         dotted != DOTTED_ROOT && bits_add(selection->live_dotted, dotted);
         dotted = grammar->dotted_rules.items[dotted].parent) {
        const uint32_t key = grammar->dotted_rules.items[dotted].key;
        if (key >= grammar->first_word_key && bits_add(selection->live_keys, key)) {
            vector_push(selection->chart->arena, &selection->words, key);
        }
    }
}

static void select_by_symbol(Selection *selection, Symbol symbol) {
    const CompiledGrammar *grammar = selection->chart->grammar;
    const NumberSlice rules = index_get(&grammar->rules_by_symbol, symbol);
    for (uint32_t i = 0; i < rules.count; i++) {
        if (bits_has(grammar->reachable_rules, rules.items[i]) &&
            is_relevant(selection->chart->arena, selection->input,
                        &grammar->rules.items[rules.items[i]], &selection->symbols)) {
            select_rule(selection, rules.items[i]);
        }
    }
}

/* Any constant of the input can be a word, if it is one token and the grammar does not have it. */
static void add_open_words(Chart *chart) {
    const Symbols *symbols = &chart->combiner->input->symbols;
    for (uint32_t i = 0; i < symbols->count; i++) {
        Slice rest = symbol_slice(chart->context, symbols->items[i]);
        Slice first = {0};
        const size_t length = rest.length;
        const bool is_new = slice_next_word(&rest, &first) && first.length == length &&
                            name_use(chart->grammar, symbols->items[i]).word_key == KEY_ANY;
        const uint32_t state = is_new ? combiner_word(chart->combiner, symbols->items[i]) : NONE;
        if (state != NONE) {
            chart_add_word(chart, state, (Extent){0}, 0);
        }
    }
}

static void add_free_words(Chart *chart) {
    const CompiledGrammar *grammar = chart->grammar;
    const Input *input = chart->combiner->input;
    Selection selection = {
        .chart = chart,
        .input = input,
        .live_dotted = bits_create(chart->arena, grammar->dotted_rules.count),
        .live_rules = bits_create(chart->arena, grammar->rules.count),
        .live_keys = bits_create(chart->arena, grammar->keys.count),
    };
    if (grammar->idioms != NULL) {
        select_idioms(chart->combiner, &input->symbol_numbers);
    }
    bits_add(selection.live_rules, GOAL_RULE);
    const bool filters = (chart->combiner->options->filters & FILTER_RELEVANCE) != 0;
    if (filters && input->open_names.count == 0) {
        select_by_symbol(&selection, NO_SYMBOL);
        for (uint32_t i = 0; i < input->symbols.count; i++) {
            select_by_symbol(&selection, input->symbols.items[i]);
        }
    } else {
        for (uint32_t i = GOAL_RULE + 1; i < grammar->rules.count; i++) {
            if (!filters ||
                is_relevant(chart->arena, input, &grammar->rules.items[i], &selection.symbols)) {
                select_rule(&selection, i);
            }
        }
    }
    chart->combiner->live_dotted = selection.live_dotted;
    chart->combiner->live_rules = selection.live_rules;
    /* The word that was written first is then combined first, and listed first among equals. */
    numbers_make_set(selection.words.items, selection.words.count);
    while (selection.words.count > 0) {
        const Symbol word = grammar->keys.items[vector_pop(&selection.words)];
        if (word == SYMBOL_ANY_WORD && grammar->mapping != NULL && grammar->mrs != NULL) {
            add_generic_words(chart);
        } else if (word == SYMBOL_ANY_WORD) {
            add_open_words(chart);
        } else {
            chart_add_word(chart, combiner_word(chart->combiner, word), (Extent){0}, 0);
        }
    }
}

static bool add_leaf(Chart *chart, Leaf leaf, NumberSlice members) {
    Analysis *analysis = chart->combiner->analysis;
    const StateId state = combiner_leaf(chart->combiner, &leaf);
    const Extent extent = {.rest = counters_of(counters_in(chart), members)};
    if (needs_lookup(chart->grammar)) {
        vector_push(chart->combiner->result_arena, &analysis->leaves, leaf);
    }
    if (state != NONE && extent.rest != NONE) {
        chart_add_word(chart, state, extent, analysis->leaves.count);
    }
    return state != NONE;
}

/* Chooses a member of the input for each further word of an entry. spell.c tests the spelling. */
static void add_entry_words(Chart *chart, const Symbols *stems, Symbol entry, Numbers *members,
                            Text *surface) {
    const Terms *words = &chart->combiner->input->members;
    const uint32_t length = surface->count;
    if (members->count == count_words(symbol_slice(chart->context, entry))) {
        const Symbol typed = symbol_of(chart->context, text_string(surface));
        add_leaf(chart,
                 (Leaf){entry, .surface = chart->grammar->text.ignores_case
                                              ? symbol_in_lower_case(chart->context, typed)
                                              : typed},
                 numbers_slice(members));
        return;
    }
    for (uint32_t i = 0; i < words->count; i++) {
        if (numbers_contain(&stems[i], entry)) {
            spend_steps(chart->context, &chart->combiner->steps, 100);
            text_format(surface, "%s%s", length > 0 ? " " : "",
                        symbol_text(chart->context, words->items[i]->symbol));
            vector_push(chart->arena, members, i);
            add_entry_words(chart, stems, entry, members, surface);
            members->count--;
            surface->count = length;
        }
    }
}

static bool add_input_words(Chart *chart) {
    const CompiledGrammar *grammar = chart->grammar;
    Analysis *analysis = chart->combiner->analysis;
    const Terms *words = &chart->combiner->input->members;
    Symbols *stems = arena_array(chart->arena, Symbols, words->count);
    Symbols entries = {0};
    for (uint32_t i = words->count; i-- > 0;) {
        Leaf leaf = leaf_of_word(grammar, words->items[i]->symbol);
        if (needs_lookup(grammar)) {
            list_stems(chart->arena, grammar, leaf.word, &stems[i]);
            numbers_append(chart->arena, &entries, stems[i].items, stems[i].count);
        }
        leaf.surface = grammar->text.ignores_case ? symbol_in_lower_case(chart->context, leaf.word)
                                                  : leaf.word;
        if (stems[i].count == 0 && !add_leaf(chart, leaf, (NumberSlice){&i, 1})) {
            vector_push(chart->combiner->result_arena, &analysis->unknown_words, leaf.word);
        }
    }
    numbers_reverse(&analysis->unknown_words);
    for (uint32_t i = numbers_make_set(entries.items, entries.count); i-- > 0;) {
        add_entry_words(chart, stems, entries.items[i], &(Numbers){0},
                        &(Text){.arena = chart->arena});
    }
    for (AffixId affix = 0; affix < grammar->spelling.affixes.count; affix++) {
        add_leaf(chart, (Leaf){.word = grammar->spelling.affixes.items[affix].word},
                 (NumberSlice){0});
    }
    return analysis->unknown_words.count == 0;
}

static void fill(Chart *chart) {
    chart->beam = chart->combiner->options->beam > 0 ? beam_create(chart->arena) : NULL;
    if (chart->combiner->input->kind == INPUT_MEANING) {
        add_free_words(chart);
    } else if (!add_input_words(chart)) {
        return;
    }
    chart_add_empty_rules(chart, 0);
    chart_run(chart);
    while (chart_next_size(chart)) {
        if (chart->beam != NULL) {
            beam_sort_agenda(chart);
        }
        chart_run(chart);
    }
}

static bool join(Chart *chart, ExpectationId expectation, const Extent *left, const Extent *right,
                 Extent *joined) {
    (void)expectation;
    joined->rest = counters_join(counters_in(chart), left->rest, right->rest);
    return joined->rest != NONE;
}

static Encounter complete(Chart *chart, const Outcome *outcome, Extent *extent) {
    const CoverageId own[] = {outcome->said, outcome->closed};
    for (size_t i = 0; i < COUNT_OF(own); i++) {
        if (own[i] != EMPTY_COVERAGE &&
            (extent->rest = counters_join(counters_in(chart), extent->rest, own[i])) == NONE) {
            return MET_OVERLAP;
        }
    }
    return outcome->hidden == EMPTY_COVERAGE ||
                   counters_exhausts(counters_in(chart), extent->rest, outcome->hidden)
               ? MET_BUILT
               : MET_HIDING;
}

static ItemId place(Chart *chart, Group *group, Extent extent, ChartEdge edge) {
    const ItemId item = chart_item(chart, group, extent.rest, extent);
    const uint32_t size =
        chart->beam != NULL ? beam_note_edge(chart, item, edge)
        : chart->packs_by_subsumption
            ? (uint32_t)__builtin_popcountll(counters_summary(counters_in(chart), extent.rest))
            : 0;
    if (chart->items.items[item].last_edge == NONE) {
        chart_schedule(chart, item, size);
    }
    return item;
}

static bool admit(Chart *chart, Member *member) {
    member->summary = counters_summary(counters_in(chart), member->extent.rest);
    return chart->beam == NULL || beam_admits(chart, member->item);
}

static double finish(Chart *chart, const Extent *extent) {
    const Input *input = chart->combiner->input;
    /* Only the goal itself says the top of an MRS. */
    const CoverageId all =
        input->mrs == NULL
            ? extent->rest
            : counters_join(counters_in(chart), extent->rest,
                            counters_of(counters_in(chart), input_mentions(input, SYMBOL_MRS)));
    const bool is_whole = input->costs != NULL
                              ? counters_exhausts(&input->counters, extent->rest, input->required)
                              : all == input->counters.full;
    return is_whole ? 0 : -INFINITY;
}

const Coverage bag_coverage = {fill, join, complete, place, admit, finish};
