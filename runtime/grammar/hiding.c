/*
 * The restrictor of a grammar with types. Their constraints can look anywhere, so what is safe to
 * leave out cannot be read off the rules. Instead a value is replaced by a HIDDEN cell, which notes
 * a doubt if anything does look. Only a forest with a doubt in it is unified again in full.
 *
 * The lists of an MRS need more, since every rule touches them. A rule that only appends them is
 * found by trying it on lists of its own, and gets places that take a hidden list without doubt.
 */
#include "runtime/grammar/rule_graph.h"

static const uint32_t trial_lengths[] = {0, 1, 3};

/* The value that holds a list, such as RELS for RELS.LIST; or NONE. */
static Address find_wrapper(Heap *heap, const MrsLayout *layout, Address category, MrsList list) {
    const NumberSlice path = layout->lists[list];
    const Address wrapper = path.count < 2 || category == NONE
                                ? NONE
                                : heap_find_path(heap, heap_find_path(heap, category, layout->path),
                                                 (NumberSlice){path.items, path.count - 1});
    return wrapper == NONE ? NONE : heap_resolve(heap, wrapper);
}

static Symbol list_feature(const MrsLayout *layout, MrsList list) {
    return layout->lists[list].items[layout->lists[list].count - 1];
}

/* The type that the REST of a plain list cell has. */
static TypeId open_list_type(const Types *types, const MrsLayout *layout) {
    const TypeId cons = feature_introducer(types, layout->rest);
    const Heap constraint = type_constraint(types, cons);
    return cons == TOP_TYPE ? NONE
                            : heap_type(&constraint, CONSTRAINT_ROOT + 1 +
                                                         type_feature_position(&types->items[cons],
                                                                               layout->rest));
}

/*
 * Whether no append can fail on the list, or lose a relation. Its cells must have no special type,
 * and it must end in LAST if it is a difference list, and else be closed. It appends the cells.
 */
static bool is_plain(Heap *heap, const MrsLayout *layout, Address wrapper, MrsList list,
                     Numbers *cells) {
    const Types *types = heap->types;
    const TypeId open = open_list_type(types, layout);
    Address at = heap_find_feature(heap, wrapper, list_feature(layout, list));
    while (at != NONE && heap_type(heap, at) == feature_introducer(types, layout->rest) &&
           cells->count <= heap->cells.count) {
        const Address rest = heap_find_feature(heap, at, layout->rest);
        vector_push(heap->arena, cells, heap_resolve(heap, at));
        at = rest;
    }
    if (at == NONE || cell_tag(heap_value(heap, at)) == CELL_HIDDEN) {
        return false;
    }
    const Address last = heap_find_feature(heap, wrapper, layout->last);
    const TypeId end = heap_type(heap, at);
    vector_push(heap->arena, cells, heap_resolve(heap, at));
    if (last != NONE) {
        return end == open && heap_type(heap, last) == open &&
               (list == MRS_ICONS || heap_resolve(heap, last) == heap_resolve(heap, at));
    }
    return end == layout->null || (list == MRS_ICONS && end == open);
}

static void hide(Heap *heap, Address address, Hiding hiding) {
    if (cell_tag(heap->cells.items[address]) != CELL_ATOM) {
        heap_overwrite(heap, address, make_hidden(heap_type(heap, address), hiding));
    }
}

bool hide_plain_lists(Heap *heap, const MrsLayout *layout, Address category, Numbers *cells) {
    bool has_loose_end = false;
    for (MrsList list = 0; list < MRS_LISTS; list++) {
        const Address wrapper = find_wrapper(heap, layout, category, list);
        cells->count = 0;
        if (wrapper != NONE && is_plain(heap, layout, wrapper, list, cells)) {
            const Address last = heap_find_feature(heap, wrapper, layout->last);
            has_loose_end |= last != NONE ? heap_resolve(heap, last) != vector_last(cells)
                                          : heap_type(heap, vector_last(cells)) != layout->null;
            /* Whatever shares a cell of the list could append it a second time. */
            for (uint32_t i = 0; i < cells->count; i++) {
                hide(heap, cells->items[i], HIDDEN_VALUE);
            }
            hide(heap, heap_resolve(heap, wrapper), HIDDEN_LIST);
        }
    }
    return has_loose_end;
}

/* Its elements are strings, so a rule that asks anything of one fails. */
static bool put_trial_list(Heap *heap, const MrsLayout *layout, Address wrapper, MrsList list,
                           uint32_t length) {
    Address at = heap_require_feature(heap, wrapper, list_feature(layout, list));
    for (uint32_t i = 0; i < length && at != NONE; i++) {
        const Address first = heap_require_feature(heap, at, layout->first);
        at = first != NONE && heap_unify_cell(heap, first, make_cell(CELL_ATOM, SYMBOL_MRS))
                 ? heap_require_feature(heap, at, layout->rest)
                 : NONE;
    }
    const Address last = heap_find_feature(heap, wrapper, layout->last);
    return at != NONE &&
           heap_unify(heap, at, last != NONE ? last : heap_add_type(heap, layout->null));
}

static bool passes_trial(RuleGraph *graph, MrsList list, const Numbers *wrappers, uint32_t length) {
    Heap *heap = &graph->describer.matcher.heap;
    const MrsLayout *layout = graph->grammar->mrs;
    const HeapMark mark = heap_mark(heap);
    bool passes = true;
    for (uint32_t i = 1; i < wrappers->count && passes; i++) {
        passes = put_trial_list(heap, layout, wrappers->items[i], list, length);
    }
    Numbers *cells = &graph->scratch;
    cells->count = 0;
    passes = passes && is_plain(heap, layout, wrappers->items[0], list, cells);
    /* Grammars often leave ICONS open. That matters only to an input that asks for some. */
    if (passes && cells->count - 1 != graph->own_counts[list] + length * (wrappers->count - 1)) {
        graph->lost_lists |= (uint8_t)(1U << list);
        passes = list == MRS_ICONS;
    }
    heap_undo(heap, mark);
    return passes;
}

static bool restrict_list(RuleGraph *graph, MrsList list) {
    Heap *heap = &graph->describer.matcher.heap;
    Numbers wrappers = {0}; /* the mother's, and then the daughters' */
    for (uint32_t i = 0; i <= graph->daughters.count; i++) {
        const Address category = i == 0 ? graph->mother : graph->daughters.items[i - 1];
        const Address wrapper = find_wrapper(heap, graph->grammar->mrs, category, list);
        if (category != NONE && (wrapper == NONE || numbers_contain(&wrappers, wrapper))) {
            /* A mother can have its only daughter's list as it is. */
            return wrapper != NONE && wrappers.count == 1 && i == graph->daughters.count &&
                   graph->own_counts[list] == 0;
        }
        numbers_append(heap->arena, &wrappers, &wrapper, category != NONE);
    }
    for (size_t i = 0; i < COUNT_OF(trial_lengths); i++) {
        if (!passes_trial(graph, list, &wrappers, trial_lengths[i])) {
            return false;
        }
    }
    for (uint32_t i = 0; i < wrappers.count; i++) {
        hide(heap, wrappers.items[i], i == 0 ? HIDDEN_LIST : HIDDEN_PLACE);
    }
    return true;
}

/* A mother that has a whole daughter in it would never pack. */
static bool is_daughter(const RuleGraph *graph, Address value) {
    const Heap *heap = &graph->describer.matcher.heap;
    for (uint32_t i = 0; graph->daughter_features.count > 0 && i < graph->daughters.count; i++) {
        if (graph->daughters.items[i] != NONE &&
            heap_resolve(heap, graph->daughters.items[i]) == heap_resolve(heap, value)) {
            return true;
        }
    }
    return false;
}

static bool restrict_paths(RuleGraph *graph) {
    Heap *heap = &graph->describer.matcher.heap;
    Table seen = {.arena = heap->arena};
    Pairs stack = {0}; /* a value, and the feature that it is of */
    bool has_changed = false;
    vector_push(heap->arena, &stack, (Pair){graph->mother, NO_SYMBOL});
    while (stack.count > 0) {
        const Pair next = vector_pop(&stack);
        const Cell cell = heap_value(heap, next.key);
        if (cell_tag(cell) != CELL_NODE ||
            table_get(&seen, heap_resolve(heap, next.key), 0) != NONE) {
            continue;
        }
        const NumberSlice features = heap->types->items[node_type(cell)].features;
        for (uint32_t i = 0; i < features.count; i++) {
            const Address value = heap_resolve(heap, next.key) + 1 + i;
            if (!is_daughter(graph, value) &&
                table_get(&graph->restricted, features.items[i], NO_SYMBOL) == NONE &&
                table_get(&graph->restricted, features.items[i], next.value) == NONE) {
                vector_push(heap->arena, &stack, (Pair){value, features.items[i]});
                continue;
            }
            const TypeId type = heap_type(heap, value);
            if (cell_tag(heap->types->items[type].leaf) != CELL_ATOM) {
                replace_value(heap, next.key, i, make_hidden(type, HIDDEN_VALUE));
                has_changed = true;
            }
        }
        *table_at(&seen, heap_resolve(heap, next.key), 0) = true;
    }
    return has_changed;
}

bool rule_graph_restrict(RuleGraph *graph) {
    graph->lost_lists = 0;
    for (MrsList list = 0; graph->grammar->mrs != NULL && list < MRS_LISTS; list++) {
        const bool is_hidden = restrict_list(graph, list);
        graph->lost_lists |= (uint8_t)(is_hidden ? 0 : 1U << list);
    }
    return restrict_paths(graph) || graph->grammar->mrs != NULL;
}
