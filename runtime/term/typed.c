/*
 * Unification of typed values. The result has the greatest lower bound of the two types. Each node
 * obeys its own type's constraint already, so a constraint is loaded only where that bound is the
 * type of neither node.
 */
#include "runtime/term/snapshot.h"

Symbol string_symbol(Context *context, const Types *types, Symbol text) {
    if (types == NULL || text == SYMBOL_EMPTY_LIST || atom_type(types, text) == types->string) {
        return text;
    }
    Arena *scratch = arena_open(context);
    const Symbol quoted =
        symbol_of(context, format_string(scratch, "\"%s", symbol_text(context, text)));
    arena_close(scratch);
    return quoted;
}

Symbol string_text(Context *context, const Types *types, Symbol symbol) {
    const Slice quoted = symbol_slice(context, symbol);
    const Symbol text = types != NULL && quoted.start[0] == '"'
                            ? symbol_find(context, quoted.start + 1, quoted.length - 1)
                            : NO_SYMBOL;
    return text != NO_SYMBOL && atom_type(types, text) != types->string ? text : symbol;
}

Address heap_add_node(Heap *heap, TypeId type) {
    const uint32_t count = heap->types->items[type].features.count;
    vector_reserve(heap->arena, &heap->cells, count + 1);
    const Address node = heap->cells.count;
    Cell *cells = heap->cells.items + node;
    cells[0] = make_node(type, count);
    for (uint32_t i = 1; i <= count; i++) {
        cells[i] = make_cell(CELL_REFERENCE, node + i);
    }
    heap->cells.count += count + 1;
    return node;
}

/* Recursive types can compute without end, so this is where their growth is bounded. */
Address heap_add_type(Heap *heap, TypeId number) {
    const Type *type = &heap->types->items[number];
    if (type->features.count == 0) {
        return number == TOP_TYPE ? heap_add_variable(heap) : heap_add(heap, type->leaf);
    }
    if (heap->cells.count > depth_limit(heap) * CELLS_PER_LEVEL) {
        fail_on_size(heap);
    }
    if (type->constraint.count == 0) {
        type_expand(heap->types->expansion, number);
    }
    return type->constraint.count == 0 ? heap_add_node(heap, number) /* a cycle, now reported */
                                       : snapshot_load(heap, type->constraint) + CONSTRAINT_ROOT;
}

/* `into` has all the features of `from`. */
static inline void merge_nodes(Heap *heap, Address into, Address from) {
    const NumberSlice all = heap->types->items[node_type(heap->cells.items[into])].features;
    const NumberSlice own = heap->types->items[node_type(heap->cells.items[from])].features;
    vector_reserve(heap->arena, &heap->pairs, 2 * (size_t)own.count);
    for (uint32_t i = own.count, at = all.count; i > 0; i--, at--) {
        while (all.items[at - 1] != own.items[i - 1]) {
            at--;
        }
        heap_postpone(heap, into + at, from + i);
    }
    heap_overwrite(heap, from, make_cell(CELL_REFERENCE, into));
}

/* `other` is a node or a type. */
static void unify_node(Heap *heap, Address node, Address other, TypeId bound) {
    const bool has_two = cell_tag(heap->cells.items[other]) == CELL_NODE;
    if (has_two && node_type(heap->cells.items[other]) == bound &&
        node_type(heap->cells.items[node]) != bound) {
        merge_nodes(heap, other, node);
        return;
    }
    if (node_type(heap->cells.items[node]) != bound) {
        const Address narrower = heap_add_type(heap, bound);
        merge_nodes(heap, narrower, node);
        node = narrower;
    }
    if (has_two) {
        merge_nodes(heap, node, other);
    } else {
        heap_overwrite(heap, other, make_cell(CELL_REFERENCE, node));
    }
}

static bool unify_hidden(Heap *heap, Address hidden, Address other) {
    const Cell own = heap->cells.items[hidden];
    const Cell cell = heap->cells.items[other];
    const TypeId type = cell_type(heap->types, own);
    const TypeId bound = type_meet(heap->types, type, cell_type(heap->types, cell));
    if (bound == NONE) {
        return false;
    }
    if (cell_tag(cell) == CELL_TYPE && bound == type) {
        heap_overwrite(heap, other, make_cell(CELL_REFERENCE, hidden));
    } else {
        heap->doubts |= doubt_of(own) | (cell_tag(cell) == CELL_HIDDEN ? doubt_of(cell) : 0);
        heap_overwrite(heap, hidden, heap_pointer(heap, other));
    }
    return true;
}

/* What a general type has in common with an atom, a choice or a label; or NONE. */
static Cell narrow_atoms(Heap *heap, TypeId type, Cell cell) {
    const Types *types = heap->types;
    if (cell_tag(cell) == CELL_CHOICE) {
        const NumberSlice members = heap_choices(heap, cell);
        heap->scratch.count = 0;
        for (uint32_t i = 0; i < members.count; i++) {
            if (type_subsumes(types, type, atom_type(types, members.items[i]))) {
                vector_push(heap->arena, &heap->scratch, members.items[i]);
            }
        }
        return heap_choice_of(heap, &heap->scratch);
    }
    if (!type_subsumes(types, type, cell_type(types, cell))) {
        return NONE;
    }
    /* A type lists its values as a choice does, so it supplies the constant that a label wants. */
    return cell_type(types, cell) == types->string ? cell : make_cell(CELL_ATOM, cell_symbol(cell));
}

/* `other` has no type of its own. */
static bool unify_untyped(Heap *heap, Address typed, Address other) {
    const Cell cell = heap->cells.items[other];
    const TypeId type = cell_payload(heap->cells.items[typed]);
    if (cell == make_header(OPEN_ARITY, 0)) { /* a bare name becomes a constant */
        heap_overwrite(heap, other, make_cell(CELL_REFERENCE, typed));
        vector_reserve(heap->arena, &heap->pairs, 2);
        heap_postpone(heap, other + 1, typed);
        return true;
    }
    const Cell common = cell_tag(cell) != CELL_HEADER ? narrow_atoms(heap, type, cell)
                        : type == heap->types->list && heap_name(heap, other) == SYMBOL_LIST_CELL
                            ? cell
                            : NONE;
    if (common == NONE) {
        return false;
    }
    if (common != cell) {
        heap_overwrite(heap, other, common);
    }
    heap_overwrite(heap, typed, heap_pointer(heap, other));
    return true;
}

static inline bool has_type(Cell cell) {
    return cell_tag(cell) == CELL_NODE || cell_tag(cell) == CELL_TYPE;
}

bool unify_typed(Heap *heap, Address left, Address right) {
    const Cell first = heap->cells.items[left];
    const Cell second = heap->cells.items[right];
    if (has_type(first) && has_type(second)) {
        const TypeId bound =
            type_meet(heap->types, cell_type(heap->types, first), cell_type(heap->types, second));
        if (bound == NONE) {
            return false;
        }
        if (cell_tag(first) == CELL_NODE || cell_tag(second) == CELL_NODE) {
            const bool is_left = cell_tag(first) == CELL_NODE;
            unify_node(heap, is_left ? left : right, is_left ? right : left, bound);
            return true;
        }
        if (heap->types->items[bound].leaf != first) {
            heap_overwrite(heap, left, heap->types->items[bound].leaf);
        }
        heap_overwrite(heap, right, heap_pointer(heap, left));
        return true;
    }
    if (cell_tag(first) == CELL_HIDDEN || cell_tag(second) == CELL_HIDDEN) {
        const bool is_left = cell_tag(first) == CELL_HIDDEN;
        return unify_hidden(heap, is_left ? left : right, is_left ? right : left);
    }
    if (cell_tag(first) == CELL_NODE || cell_tag(second) == CELL_NODE) {
        return false;
    }
    return has_type(first) ? unify_untyped(heap, left, right) : unify_untyped(heap, right, left);
}

Address heap_find_feature(Heap *heap, Address address, Symbol feature) {
    address = heap_resolve(heap, address);
    const Cell cell = heap->cells.items[address];
    const TypeId type = has_type(cell) ? cell_type(heap->types, cell) : TOP_TYPE;
    const uint32_t position = type_feature_position(&heap->types->items[type], feature);
    if (position == NONE) {
        return NONE;
    }
    if (cell_tag(cell) == CELL_NODE) {
        return address + 1 + position;
    }
    const Address node = heap_add_type(heap, type);
    heap_overwrite(heap, address, make_cell(CELL_REFERENCE, node));
    return node + 1 + position;
}

Address heap_require_feature(Heap *heap, Address address, Symbol feature) {
    const Address found = heap_find_feature(heap, address, feature);
    const TypeId introducer = feature_introducer(heap->types, feature);
    if (found != NONE || introducer == TOP_TYPE) {
        return found;
    }
    const bool is_hidden = cell_tag(heap_value(heap, address)) == CELL_HIDDEN;
    const bool has_it = is_hidden
                            ? heap_unify(heap, address, heap_add_type(heap, introducer))
                            : heap_unify_cell(heap, address, heap->types->items[introducer].leaf);
    return has_it ? heap_find_feature(heap, address, feature) : NONE;
}

Address heap_require_path(Heap *heap, Address address, NumberSlice path) {
    for (uint32_t i = 0; i < path.count && address != NONE; i++) {
        address = heap_require_feature(heap, address, path.items[i]);
    }
    return address;
}

Address heap_find_path(Heap *heap, Address address, NumberSlice path) {
    for (uint32_t i = 0; i < path.count && address != NONE; i++) {
        address = heap_find_feature(heap, address, path.items[i]);
    }
    return address;
}

Cell heap_peek(const Heap *heap, Address address, NumberSlice path) {
    for (uint32_t i = 0; i < path.count; i++) {
        address = heap_resolve(heap, address);
        const Cell cell = heap->cells.items[address];
        const TypeId type = has_type(cell) ? cell_type(heap->types, cell) : TOP_TYPE;
        const uint32_t position = type_feature_position(&heap->types->items[type], path.items[i]);
        if (position == NONE) {
            return NONE;
        }
        if (cell_tag(cell) == CELL_TYPE) {
            const Heap constraint = type_constraint(heap->types, type);
            return heap_peek(&constraint, CONSTRAINT_ROOT,
                             (NumberSlice){path.items + i, path.count - i});
        }
        address += 1 + position;
    }
    return heap_value(heap, address);
}

bool heaps_may_unify(const Heap *left, Address first, const Heap *right, Address second,
                     uint32_t *budget) {
    first = heap_resolve(left, first);
    second = heap_resolve(right, second);
    const Types *types = left->types;
    const Cell cells[] = {left->cells.items[first], right->cells.items[second]};
    if (!cells_may_unify(types, cells[0], cells[1])) {
        return false;
    }
    if (cell_tag(cells[0]) != CELL_NODE || cell_tag(cells[1]) != CELL_NODE) {
        return true;
    }
    const NumberSlice own = types->items[node_type(cells[0])].features;
    const NumberSlice other = types->items[node_type(cells[1])].features;
    for (uint32_t i = 0, j = 0; i < own.count && j<other.count && * budget> 0;) {
        const Symbol features[] = {own.items[i], other.items[j]};
        *budget -= 1;
        if (features[0] == features[1] &&
            !heaps_may_unify(left, first + 1 + i, right, second + 1 + j, budget)) {
            return false;
        }
        i += features[0] <= features[1];
        j += features[1] <= features[0];
    }
    return true;
}
