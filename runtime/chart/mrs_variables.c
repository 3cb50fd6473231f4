/*
 * Compares the variables of a derivation with the input's. The input never lends them a property:
 * as in parsing, the grammar must supply each one itself. Until it has, they need only be
 * compatible.
 */
#include "runtime/chart/mrs.h"

#include "runtime/term/snapshot.h"

enum { DEEPEST_PROPERTY = 8 }; /* in features; a recursive type has no end of them */

/* Appends the values in preorder. Returns whether a later rule can still reach one of them. */
static bool list_values(Heap *heap, Address address, uint32_t levels_left, Numbers *values) {
    address = heap_resolve(heap, address);
    const Cell cell = heap->cells.items[address];
    bool can_change = cell_tag(cell) != CELL_ATOM && heap_was_reached(heap, address);
    vector_push(heap->arena, values, cell_tag(cell) == CELL_REFERENCE ? 0 : cell);
    for (uint32_t i = 1; cell_tag(cell) == CELL_NODE && levels_left > 0 && i < structure_size(cell);
         i++) {
        can_change |= list_values(heap, address + i, levels_left - 1, values);
    }
    return can_change;
}

/* The sorts of MRS, for a grammar that does not have them as types. */
static bool sort_subsumes(const Context *context, const MrsLayout *layout, const Types *types,
                          Symbol general, Symbol specific) {
    const char *above = symbol_text(context, general);
    const char *below = symbol_text(context, specific);
    const char *letters = strcmp(above, "i") == 0 ? "ex" : strcmp(above, "p") == 0 ? "hx" : "";
    return name_subsumes(layout, types, general, specific) || strcmp(above, "u") == 0 ||
           (strlen(below) == 1 && strchr(letters, below[0]) != NULL);
}

static bool variable_subsumes(const Heap *heap, const MrsLayout *layout, const MrsVariable *general,
                              const MrsVariable *specific) {
    uint32_t found = 0;
    for (uint32_t i = 0; i < general->properties.count; i++) {
        for (uint32_t j = 0; j < specific->properties.count; j++) {
            const Pair wanted = general->properties.items[i];
            const Pair own = specific->properties.items[j];
            found += wanted.key == own.key &&
                     name_subsumes(layout, heap->types, wanted.value, own.value);
        }
    }
    return found >= general->properties.count &&
           sort_subsumes(arena_context(heap->arena), layout, heap->types, general->sort,
                         specific->sort);
}

static VariableMatch compare(Combiner *combiner, Address node, const InputVariable *variable) {
    Heap *heap = &combiner->matcher.heap;
    const HeapMark mark = heap_mark(heap);
    const Doubts doubts = heap->doubts;
    const MrsVariable own = mrs_read_variable(heap, combiner->grammar->mrs, node);
    const bool is_compatible = heap_unify(heap, node, snapshot_load(heap, variable->snapshot));
    heap_undo(heap, mark);
    heap->doubts = doubts;
    return !is_compatible ? VARIABLE_CLASHES
           : variable_subsumes(heap, combiner->grammar->mrs, &variable->given, &own)
               ? VARIABLE_FITS
               : VARIABLE_WAITS;
}

/* The label's feature is a node's first, so the node itself, or what replaced it, is just before.
 */
VariableMatch mrs_match_variable(Combiner *combiner, Address label) {
    Heap *heap = &combiner->matcher.heap;
    MrsInput *input = combiner->input->mrs;
    input->values.count = 0;
    const bool can_change = list_values(heap, label - 1, DEEPEST_PROPERTY, &input->values);
    const uint32_t number = intern_numbers(&input->compared, &input->values);
    if (number == input->matches.count) {
        const uint32_t variable =
            table_get(&input->numbers, cell_symbol(heap->cells.items[label]), 0);
        const VariableMatch match = compare(combiner, label - 1, &input->variables.items[variable]);
        vector_push(combiner->arena, &input->matches, match);
    }
    const VariableMatch match = (VariableMatch)input->matches.items[number];
    /* A coarse item can stand for more specific ones, so it is not held to what it lacks. */
    return match != VARIABLE_WAITS         ? match
           : combiner->precision.is_coarse ? VARIABLE_FITS
           : can_change                    ? VARIABLE_WAITS
                                           : VARIABLE_CLASHES;
}

bool mrs_label_value(Combiner *combiner, Address address, const Term *value) {
    Heap *heap = &combiner->matcher.heap;
    if (address != NONE &&
        table_get(&combiner->input->mrs->numbers, value->symbol, value->flags) == NONE) {
        const Cell wanted = mrs_constant(heap, value);
        return wanted == NONE || mrs_expect_constant(combiner, address, wanted);
    }
    const Address label =
        address == NONE ? NONE : heap_require_feature(heap, address, SYMBOL_LABEL);
    return label != NONE && heap_unify_cell(heap, label, make_label(value->symbol, true));
}
