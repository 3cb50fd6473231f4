/*
 * Words for the parts of an input MRS that no entry has. Each gets a token with that constant or
 * predicate in it, from which an open entry takes its meaning, as it does in parsing.
 */
#include "runtime/chart/chart.h"
#include "runtime/chart/mrs.h"
#include "runtime/chart/tokens.h"
#include "runtime/grammar/chart_mapping.h"

static void add_word(Chart *chart, Interner *added, Slice word, NumberSlice path, Symbol value) {
    Combiner *combiner = chart->combiner;
    const CompiledGrammar *grammar = chart->grammar;
    const Symbol key[] = {symbol_intern(chart->context, word.start, word.length), value};
    if (path.count == 0 || count_words(word) == 0 || !interner_add(added, key, sizeof key)) {
        return;
    }
    Heap heap = heap_create(chart->arena, &grammar->store.choices, grammar->store.types);
    const NumberSlice token = token_with_value(&heap, grammar, key[0], path, value);
    const Leaf leaf = {key[0], .is_open = true,
                       .tokens = entry_tokens(combiner->result_arena, &heap, grammar, &token, 1)};
    const StateId state = combiner_leaf(combiner, &leaf);
    if (state != NONE) {
        vector_push(combiner->result_arena, &combiner->analysis->leaves, leaf);
        chart_add_word(chart, state, (Extent){0}, combiner->analysis->leaves.count);
    }
}

static bool has_entry(const Combiner *combiner, Symbol symbol) {
    const NumberSlice rules = index_get(&combiner->grammar->rules_by_symbol, symbol);
    for (uint32_t i = 0; i < rules.count; i++) {
        if (is_relevant(combiner->arena, combiner->input,
                        &combiner->grammar->rules.items[rules.items[i]], &(Symbols){0})) {
            return true;
        }
    }
    return false;
}

void add_generic_words(Chart *chart) {
    const CompiledGrammar *grammar = chart->grammar;
    const ChartMapping *mapping = grammar->mapping;
    const Terms *members = &chart->combiner->input->members;
    Interner added = {.arena = chart->arena};
    for (uint32_t i = 0; i < members->count; i++) {
        const Term *constant = term_feature(members->items[i], grammar->mrs->constant);
        const Symbol predicate = term_name(members->items[i]);
        if (constant != NULL && !has_entry(chart->combiner, constant->symbol)) {
            add_word(chart, &added, symbol_slice(chart->context, constant->symbol),
                     mapping->constant, constant->symbol);
        }
        for (uint32_t j = 0; j < mapping->generics.count && !has_entry(chart->combiner, predicate);
             j++) {
            RegexMatch match = {.count = 0};
            if (regex_next(mapping->generics.items[j].pattern,
                           symbol_slice(chart->context, predicate), &match) &&
                match.count > 1) {
                add_word(chart, &added, match.groups[1], mapping->predicate, predicate);
            }
        }
    }
}

bool generic_entry_fits(Combiner *combiner, const Rule *entry, NumberSlice relations) {
    const ChartMapping *mapping = combiner->grammar->mapping;
    for (uint32_t i = 0; i < mapping->generics.count; i++) {
        if (mapping->generics.items[i].entry != entry->name) {
            continue;
        }
        for (uint32_t j = 0; j < relations.count; j++) {
            const Symbol key = mrs_key_of_relation(&combiner->matcher.heap, combiner->grammar->mrs,
                                                   relations.items[j]);
            if (regex_next(mapping->generics.items[i].pattern, symbol_slice(combiner->context, key),
                           &(RegexMatch){.count = 0})) {
                return true;
            }
        }
        return false;
    }
    return true;
}
