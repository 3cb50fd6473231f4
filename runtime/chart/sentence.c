/*
 * Gives a chart the lattice of words for some tokens. Two questions need the lexical rules to have
 * run first: which tokens are left for the open classes, and which entries a grammar's filters
 * remove. A first chart that builds no phrases answers them, and the second reuses its work.
 */
#include "runtime/chart/chart.h"
#include "runtime/chart/tokens.h"
#include "runtime/grammar/lattice_mapping.h"

static Chart *chart_of_entries(Combiner *combiner, const InputLattice *words) {
    Chart *chart = chart_create(combiner->arena, combiner,
                                has_gaps(combiner->grammar) ? &tuple_coverage : &span_coverage,
                                words->automaton->finals.count);
    chart->lattice = words->automaton;
    chart->is_lexical_only = true;
    chart->is_traced = false;
    span_fill(chart);
    return chart;
}

/* An entry with all its affixes, or a word that is in the text as it stands. */
static bool is_whole_word(const Chart *chart, const Item *item, const InputLattice *words) {
    const State *state = &chart->combiner->memo->states.items[item->group->state];
    return item->group->is_passive && !is_affix_word(&chart->grammar->spelling, state->word) &&
           bits_has(words->between_tokens, item->extent.from);
}

static const uint64_t *find_open_tokens(Combiner *combiner, const InputLattice *tokens) {
    const uint32_t count = tokens->automaton->finals.count;
    uint64_t *open =
        memset(bits_create(combiner->arena, count), 0xFF, (count / 64 + 1) * sizeof(uint64_t));
    if (combiner->grammar->mapping != NULL) {
        return open;
    }
    const InputLattice words = look_up_tokens(combiner, tokens, NULL);
    const Chart *chart = chart_of_entries(combiner, &words);
    for (const Item *item = chart->items.items; item != vector_end(&chart->items); item++) {
        const NumberSlice spans = extent_spans(chart, &item->extent);
        const uint32_t position = words.positions[spans.items[0]];
        if (is_whole_word(chart, item, &words) && words.positions[spans.items[1]] == position + 1) {
            open[position / 64] &= ~(UINT64_C(1) << position % 64);
        }
    }
    return open;
}

/* An entry with a value at the first path needs one whose value at the second is compatible. */
static void check_dependency(MappedLattice *entries, const NumberSlice *paths) {
    const Types *types = entries->heap.types;
    Numbers offered = {0};
    for (uint32_t side = 2; side-- > 0;) {
        for (MappedItem *item = entries->items.items; item != vector_end(&entries->items); item++) {
            const Heap entry = snapshot_view(types, item->snapshot);
            const Cell value = item->is_removed ? NONE : heap_peek(&entry, 0, paths[side]);
            if (value != NONE && side == 1 && !numbers_contain(&offered, value)) {
                vector_push(entries->heap.arena, &offered, value);
            }
            bool is_met = value == NONE || side == 1;
            for (uint32_t i = 0; i < offered.count && !is_met; i++) {
                is_met = cells_may_unify(types, value, offered.items[i]);
            }
            item->is_removed |= !is_met;
        }
    }
}

static void filter_entries(Chart *chart, const InputLattice *words) {
    Combiner *combiner = chart->combiner;
    const CompiledGrammar *grammar = chart->grammar;
    const Chart *entries = chart_of_entries(combiner, words);
    const uint32_t count = words->automaton->finals.count;
    MappedLattice mapped = {
        heap_create(chart->arena, &grammar->store.choices, grammar->store.types), .end = count - 1};
    mapped.heap.new_choices = combiner->matcher.heap.new_choices;
    Numbers states = {0};
    for (VertexId vertex = 0; vertex < count; vertex++) {
        vector_push(chart->arena, &mapped.places, vertex);
    }
    for (const Item *item = entries->items.items; item != vector_end(&entries->items); item++) {
        const State *state = &combiner->memo->states.items[item->group->state];
        if (item->group->is_passive && is_lexical_key(grammar, state->key) &&
            state->term >= grammar->keys.count &&
            bits_has(words->between_tokens, item->extent.from)) {
            vector_push(chart->arena, &states, item->group->state);
            vector_push(chart->arena, &mapped.items,
                        (MappedItem){item->extent.from, item->extent.to,
                                     combiner_snapshot(combiner, state->term), false});
        }
    }
    if (grammar->mapping != NULL) {
        map_lattice(&mapped, &grammar->mapping->entry_rules);
    }
    for (uint32_t i = 0; i < grammar->dependencies.count; i += 2) {
        check_dependency(&mapped, &grammar->dependencies.items[i]);
    }
    combiner->matcher.heap.new_choices = mapped.heap.new_choices;
    for (uint32_t i = 0; i < states.count; i++) {
        const MappedItem *item = &mapped.items.items[i];
        if (item->is_removed) {
            intern(&chart->removed_entries, (uint32_t[]){states.items[i], item->from, item->to},
                   3 * sizeof(uint32_t));
        }
    }
}

static void note_unknown_words(Combiner *combiner, const InputLattice *words) {
    Analysis *analysis = combiner->analysis;
    const uint32_t length = analysis->input->size - 1;
    uint64_t *is_known = bits_create(combiner->arena, length);
    for (uint32_t i = 0; i < words->automaton->arcs.count; i++) {
        const Arc *arc = &words->automaton->arcs.items[i];
        const uint32_t from = words->positions[arc->from];
        if (arc->label != EMPTY_LABEL &&
            !is_affix_word(&combiner->grammar->spelling, token_value(arc->label))) {
            for (uint32_t position = from; position == from || position < words->positions[arc->to];
                 position++) {
                bits_add(is_known, position);
            }
        }
    }
    for (uint32_t position = 0; position < length; position++) {
        if (!bits_has(is_known, position)) {
            vector_push(combiner->result_arena, &analysis->unknown_words,
                        analysis->input[1 + position].symbol);
        }
    }
}

Chart *chart_of_tokens(Combiner *combiner, const InputLattice *tokens) {
    const CompiledGrammar *grammar = combiner->grammar;
    InputLattice words = *tokens;
    if (needs_lookup(grammar)) {
        const bool has_open_class = name_use(grammar, SYMBOL_ANY_WORD).word_key != KEY_ANY;
        words = look_up_tokens(combiner, tokens,
                               has_open_class ? find_open_tokens(combiner, tokens) : NULL);
    }
    if (needs_lookup(grammar) && !combiner->analysis->is_of_lattice) {
        note_unknown_words(combiner, &words);
    }
    Chart *chart = chart_create(combiner->arena, combiner,
                                has_gaps(grammar) ? &tuple_coverage : &span_coverage,
                                words.automaton->finals.count);
    chart->lattice = words.automaton;
    chart->positions = words.positions;
    chart->between_tokens = words.between_tokens;
    if (((grammar->mapping != NULL && grammar->mapping->entry_rules.count > 0) ||
         grammar->dependencies.count > 0) &&
        combiner->analysis->unknown_words.count == 0) {
        filter_entries(chart, &words);
    }
    return chart;
}
