/* Makes the lattice of a sentence's tokens, with their structures where the grammar wants them. */
#include "runtime/base/diagnostic.h"
#include "runtime/base/queue.h"
#include "runtime/chart/tokens.h"
#include "runtime/grammar/lattice_mapping.h"
#include "runtime/grammar/tagger.h"
#include "runtime/term/snapshot.h"

/* An empty path is one that the grammar has not set. */
static bool put_value(Heap *heap, Address token, NumberSlice path, Address value) {
    const Address place = path.count == 0 ? NONE : heap_require_path(heap, token, path);
    return path.count == 0 || (place != NONE && heap_unify(heap, place, value));
}

static Address add_string(Heap *heap, Symbol text) {
    return heap_add(
        heap, make_cell(CELL_ATOM, string_symbol(arena_context(heap->arena), heap->types, text)));
}

static Address add_number(Heap *heap, uint32_t number) {
    return add_string(heap, symbol_format(arena_context(heap->arena), "%u", number));
}

/* A token's id is a difference list with its number. */
static bool put_id(Heap *heap, Address token, NumberSlice path, uint32_t number) {
    Context *context = arena_context(heap->arena);
    const Address id = path.count == 0 ? NONE : heap_require_path(heap, token, path);
    const Address last =
        id == NONE ? NONE : heap_require_feature(heap, id, symbol_of(context, "LAST"));
    const Address rest =
        last == NONE ? NONE
                     : put_first(heap, heap_require_feature(heap, id, symbol_of(context, "LIST")),
                                 add_number(heap, number));
    return path.count == 0 || (rest != NONE && heap_unify(heap, rest, last));
}

/* A list of one string, or an empty one. */
static Address add_optional(Heap *heap, const ChartMapping *mapping, Symbol text) {
    const Address list = heap_add_variable(heap);
    const Address rest = text == NO_SYMBOL ? list : put_first(heap, list, add_string(heap, text));
    if (rest != NONE) {
        heap_unify(heap, rest, heap_add_type(heap, mapping->null));
    }
    return list;
}

static _Noreturn void refuse_paths(const Heap *heap, const CompiledGrammar *grammar) {
    fail(arena_context(heap->arena), FAILURE_ERROR,
         last_setting(&grammar->source->settings, SETTING_TOKENS)->location,
         "the type of tokens does not have these paths, or they cannot hold strings and lists");
}

static NumberSlice token_structure(Heap *heap, const CompiledGrammar *grammar, TextToken token,
                                   uint32_t number, Symbol tag) {
    const ChartMapping *mapping = grammar->mapping;
    const Symbol certain =
        tag == NO_SYMBOL ? NO_SYMBOL : symbol_of(arena_context(heap->arena), "1.0");
    heap_clear(heap);
    Address root = heap_add_type(heap, mapping->token);
    if (!put_value(heap, root, mapping->form, add_string(heap, token.word)) ||
        !put_value(heap, root, mapping->from, add_number(heap, token.from)) ||
        !put_value(heap, root, mapping->to, add_number(heap, token.to)) ||
        !put_value(heap, root, mapping->tags, add_optional(heap, mapping, tag)) ||
        !put_value(heap, root, mapping->probabilities, add_optional(heap, mapping, certain)) ||
        !put_id(heap, root, mapping->id, number)) {
        refuse_paths(heap, grammar);
    }
    return keep_snapshot(heap->arena, heap, &(Numbers){&root, 1, 1});
}

NumberSlice token_with_value(Heap *heap, const CompiledGrammar *grammar, Symbol form,
                             NumberSlice path, Symbol value) {
    Address root = heap_add_type(heap, grammar->mapping->token);
    if (!put_value(heap, root, grammar->mapping->form, add_string(heap, form)) ||
        !put_value(heap, root, path, add_string(heap, value))) {
        refuse_paths(heap, grammar);
    }
    return keep_snapshot(heap->arena, heap, &(Numbers){&root, 1, 1});
}

NumberSlice entry_tokens(Arena *arena, Heap *heap, const CompiledGrammar *grammar,
                         const NumberSlice *structures, uint32_t count) {
    const ChartMapping *mapping = grammar->mapping;
    heap_clear(heap);
    Address root = heap_add_variable(heap);
    Address list = heap_require_path(heap, root, mapping->list);
    Address token = NONE;
    for (uint32_t i = 0; i < count; i++) {
        token = snapshot_load(heap, structures[i]);
        list = put_first(heap, list, token);
    }
    if (list == NONE || !heap_unify(heap, list, heap_add_type(heap, mapping->null)) ||
        !put_value(heap, root, mapping->last, token)) {
        fail(arena_context(arena), FAILURE_ERROR,
             last_setting(&grammar->source->settings, SETTING_TOKENS)->location,
             "the paths for an entry's tokens cannot hold a list of tokens, and its last");
    }
    return keep_snapshot(arena, heap, &(Numbers){&root, 1, 1});
}

static InputLattice read_mapped(Arena *arena, const ChartMapping *mapping, MappedLattice *mapped) {
    const uint32_t count = mapped->places.count;
    Queued *order = arena_array(arena, Queued, count);
    uint32_t *ranks = arena_array(arena, uint32_t, count);
    uint32_t *positions = arena_array(arena, uint32_t, count);
    for (uint32_t i = 0; i < count; i++) {
        order[i] = (Queued){-mapped->places.items[i], i};
    }
    queued_sort(order, count);
    for (uint32_t i = 0; i < count; i++) {
        ranks[order[i].number] = i;
        positions[i] = (uint32_t)-order[i].priority;
    }
    InputLattice lattice = {.positions = positions};
    Automaton automaton = {.arena = arena};
    for (uint32_t i = 0; i < mapped->items.count; i++) {
        const MappedItem *item = &mapped->items.items[i];
        heap_clear(&mapped->heap);
        const Slice form =
            heap_string(&mapped->heap,
                        heap_find_path(&mapped->heap, snapshot_load(&mapped->heap, item->snapshot),
                                       mapping->form));
        if (!item->is_removed && form.length > 0) {
            vector_push(arena, &lattice.structures, item->snapshot);
            automaton_add_arc(
                &automaton,
                (Arc){ranks[item->from], ranks[item->to],
                      make_token(YIELD_WORD, symbol_of(arena_context(arena), form.start)),
                      lattice.structures.count, 0});
        }
    }
    automaton_add_arc(&automaton, (Arc){count - 1, count - 1, .label = EMPTY_LABEL});
    lattice.automaton = automaton_finish(arena, &automaton);
    return lattice;
}

InputLattice lattice_of_tokens(Arena *arena, const CompiledGrammar *grammar,
                               const TextTokens *tokens) {
    if (grammar->mapping == NULL) {
        Automaton row = {.arena = arena};
        for (uint32_t i = 0; i < tokens->count; i++) {
            automaton_add_arc(
                &row, (Arc){i, i + 1, .label = make_token(YIELD_WORD, tokens->items[i].word)});
            if (tokens->items[i].variant != NO_SYMBOL) {
                automaton_add_arc(
                    &row,
                    (Arc){i, i + 1, .label = make_token(YIELD_WORD, tokens->items[i].variant)});
            }
        }
        automaton_add_arc(&row, (Arc){tokens->count, tokens->count, .label = EMPTY_LABEL});
        return (InputLattice){.automaton = automaton_finish(arena, &row)};
    }
    MappedLattice mapped = {heap_create(arena, &grammar->store.choices, grammar->store.types),
                            .end = tokens->count};
    const Symbol *tags = grammar->mapping->tagger == NULL
                             ? NULL
                             : tag_tokens(arena, grammar->mapping->tagger, tokens);
    for (uint32_t i = 0; i <= tokens->count; i++) {
        vector_push(arena, &mapped.places, i);
    }
    for (uint32_t i = 0; i < tokens->count; i++) {
        const MappedItem item = {i, i + 1,
                                 token_structure(&mapped.heap, grammar, tokens->items[i], i,
                                                 tags == NULL ? NO_SYMBOL : tags[i]),
                                 false};
        vector_push(arena, &mapped.items, item);
    }
    map_lattice(&mapped, &grammar->mapping->token_rules);
    return read_mapped(arena, grammar->mapping, &mapped);
}
