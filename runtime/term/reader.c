#include "runtime/term/reader.h"

TermReader term_reader_create(Heap *heap, TermBuilder *builder) {
    return (TermReader){
        .heap = heap,
        .builder = builder,
        .variables = {.arena = builder->arena},
    };
}

/* Sharing is spelt out, so what is small on the heap can be too large to write. */
typedef struct {
    uint32_t levels_left, last_node;
} Room;

static void read_term(TermReader *reader, Address address, Room room);

static void read_variable(TermReader *reader, Address address) {
    Symbol *name = table_at(&reader->variables, address, 0);
    if (*name == NONE) {
        *name = symbol_format(arena_context(reader->heap->arena), "%u", reader->variables.count);
    }
    term_add_leaf(reader->builder, TERM_VARIABLE, *name);
}

static void read_choice(TermReader *reader, Cell choice) {
    const NumberSlice members = heap_choices(reader->heap, choice);
    const uint32_t mark = term_open(reader->builder, TERM_CHOICE, NO_SYMBOL);
    for (uint32_t i = 0; i < members.count; i++) {
        term_add_leaf(reader->builder, TERM_CONSTANT, members.items[i]);
    }
    term_close_sorted(reader->builder, mark);
}

static void read_list(TermReader *reader, Address address, Room room) {
    const Heap *heap = reader->heap;
    const uint32_t mark = term_open(reader->builder, TERM_LIST, NO_SYMBOL);
    for (; heap_name(heap, address) == SYMBOL_LIST_CELL;
         address = heap_resolve(heap, address + 3)) {
        read_term(reader, address + 2, room);
    }
    if (heap_name(heap, address) != SYMBOL_EMPTY_LIST) {
        reader->builder->items[mark].flags = TERM_HAS_TAIL;
        read_term(reader, address, room);
    }
    term_close(reader->builder, mark);
}

static void read_structure(TermReader *reader, Address address, Room room) {
    const Heap *heap = reader->heap;
    TermBuilder *builder = reader->builder;
    const Cell header = heap->cells.items[address];
    const bool is_nameless =
        cell_tag(heap_value(heap, address + 1)) == CELL_REFERENCE && !reader->shows_identity;
    if (header == make_header(OPEN_ARITY, 0) && !is_nameless) {
        read_term(reader, address + 1, room);
        return;
    }
    const uint32_t mark = term_open(builder, TERM_STRUCTURE, NO_SYMBOL);
    if (is_nameless) {
        term_add_leaf(builder, TERM_VARIABLE, NO_SYMBOL);
    } else {
        read_term(reader, address + 1, room);
    }
    if (header_arity(header) != OPEN_ARITY) {
        const uint32_t arguments = term_open(builder, TERM_ARGUMENTS, NO_SYMBOL);
        for (uint32_t i = 2; i < features_offset(header); i++) {
            read_term(reader, address + i, room);
        }
        term_close(builder, arguments);
    }
    for (uint32_t i = features_offset(header); i < structure_size(header); i += 2) {
        const Symbol name = cell_payload(heap->cells.items[address + i]);
        if (name == reader->quiet_feature && heap_name(heap, address + i + 1) == SYMBOL_MINUS) {
            continue;
        }
        const uint32_t feature = term_open(builder, TERM_FEATURE, name);
        read_term(reader, address + i + 1, room);
        term_close(builder, feature);
    }
    term_close_sorted(builder, mark);
    if (builder->count == mark + 2 && !is_nameless) {
        builder->items[mark] = vector_pop(builder); /* only the name is left */
    }
}

/* Whether the value has something that `usual`, a value in a type's constraint, does not. */
static bool says_more(const TermReader *reader, Address address, const Heap *constraint,
                      Address usual, uint32_t levels_left) {
    const Heap *heap = reader->heap;
    address = heap_resolve(heap, address);
    usual = heap_resolve(constraint, usual);
    const Cell cell = heap->cells.items[address];
    if (table_get(&reader->variables, address, 0) != NONE || levels_left == 0 ||
        (reader->shared != NULL && bits_has(reader->shared, address))) {
        return true;
    }
    if (cell_tag(cell) != CELL_NODE) {
        return cell_tag(cell) != CELL_REFERENCE && cell != constraint->cells.items[usual];
    }
    if (heap_type(constraint, usual) != node_type(cell)) {
        return true;
    }
    const Heap own = type_constraint(heap->types, node_type(cell));
    const bool is_expanded = cell_tag(constraint->cells.items[usual]) == CELL_NODE;
    for (uint32_t i = 1; i < structure_size(cell); i++) {
        if (says_more(reader, address + i, is_expanded ? constraint : &own,
                      (is_expanded ? usual : CONSTRAINT_ROOT) + i, levels_left - 1)) {
            return true;
        }
    }
    return false;
}

static bool is_argument(const Term *arguments, Symbol feature) {
    for (uint32_t i = 1; arguments != NULL && i < arguments->size; i++) {
        if (arguments[i].symbol == feature) {
            return true;
        }
    }
    return false;
}

/* `agr=agr[num=pl]` says no more than `agr=[num=pl]`. */
static void drop_implied_type(Term *value, Symbol implied) {
    if (value->kind == TERM_STRUCTURE && value[1].kind == TERM_CONSTANT &&
        value[1].symbol == implied && term_arguments(value) == NULL) {
        value[1] = (Term){TERM_VARIABLE, 0, NO_SYMBOL, 1};
    }
}

static void read_node(TermReader *reader, Address address, Room room) {
    const Heap *heap = reader->heap;
    TermBuilder *builder = reader->builder;
    const TypeId number = node_type(heap->cells.items[address]);
    const Type *type = &heap->types->items[number];
    const Heap constraint = type_constraint(heap->types, number);
    const Term *arguments = reader->is_brief ? type->arguments : NULL;
    const uint32_t mark = term_open(builder, TERM_STRUCTURE, NO_SYMBOL);
    term_add_leaf(builder, TERM_CONSTANT, type->name);
    if (arguments != NULL) {
        term_open(builder, TERM_ARGUMENTS, NO_SYMBOL);
        for_each_child (argument, arguments) {
            read_term(reader, address + 1 + type_feature_position(type, argument->symbol), room);
        }
        term_close(builder, mark + 2);
    }
    for (uint32_t i = 0; i < type->features.count; i++) {
        const Symbol name = type->features.items[i];
        if (name != SYMBOL_LABEL && !is_argument(arguments, name) &&
            (!reader->is_brief || says_more(reader, address + 1 + i, &constraint,
                                            CONSTRAINT_ROOT + 1 + i, room.levels_left))) {
            const uint32_t feature = term_open(builder, TERM_FEATURE, name);
            read_term(reader, address + 1 + i, room);
            term_close(builder, feature);
            if (reader->is_brief) {
                drop_implied_type(
                    &builder->items[feature + 1],
                    heap->types->items[heap_type(&constraint, CONSTRAINT_ROOT + 1 + i)].name);
            }
        }
    }
    term_close_sorted(builder, mark);
    if (builder->count == mark + 2) {
        builder->items[mark] = vector_pop(builder); /* only the name is left */
    }
}

static void read_value(TermReader *reader, Address address, Room room) {
    const Heap *heap = reader->heap;
    const Cell cell = heap->cells.items[address];
    const Symbol name = heap_name(heap, address);
    if (name == SYMBOL_LIST_CELL || name == SYMBOL_EMPTY_LIST) {
        read_list(reader, address, room);
    } else if (cell_symbol(cell) != NO_SYMBOL) {
        term_add_leaf(reader->builder, TERM_CONSTANT,
                      string_text(arena_context(heap->arena), heap->types, name));
    } else if (cell_tag(cell) == CELL_CHOICE) {
        read_choice(reader, cell);
    } else if (cell_tag(cell) == CELL_HEADER) {
        read_structure(reader, address, room);
    } else if (cell_tag(cell) == CELL_NODE) {
        read_node(reader, address, room);
    } else if (heap_type(heap, address) == TOP_TYPE) {
        term_add_leaf(reader->builder, TERM_VARIABLE, NO_SYMBOL);
    } else {
        term_add_leaf(reader->builder, TERM_CONSTANT,
                      heap->types->items[heap_type(heap, address)].name);
    }
}

static bool needs_name(const TermReader *reader, Address address) {
    const Heap *heap = reader->heap;
    if (reader->shared != NULL) {
        return bits_has(reader->shared, address);
    }
    const Cell cell = heap->cells.items[address];
    return cell_tag(cell) == CELL_REFERENCE ||
           (reader->shows_identity && cell_symbol(cell) == NO_SYMBOL &&
            heap_name(heap, address) != SYMBOL_LIST_CELL);
}

/* An open string can be an index, and an open type in a test has no single value. */
static bool is_open(const TermReader *reader, Address address) {
    const Cell cell = reader->heap->cells.items[address];
    return cell_tag(cell) == CELL_REFERENCE ||
           (cell_tag(cell) == CELL_TYPE && reader->shared == NULL && !reader->shows_identity &&
            (reader->shows_types_as_open || cell_payload(cell) == reader->heap->types->string));
}

static void read_term(TermReader *reader, Address address, Room room) {
    const Heap *heap = reader->heap;
    if (room.levels_left-- == 0) {
        fail_on_depth(heap);
    }
    if (reader->builder->count > room.last_node) {
        fail_on_size(heap);
    }
    address = heap_resolve(heap, address);
    if (reader->shared == NULL
            ? is_open(reader, address)
            : needs_name(reader, address) &&
                  (is_open(reader, address) || table_get(&reader->variables, address, 0) != NONE)) {
        read_variable(reader, address);
    } else if (is_open(reader, address)) {
        term_add_leaf(reader->builder, TERM_VARIABLE, NO_SYMBOL);
    } else if (needs_name(reader, address)) {
        const uint32_t mark = term_open(reader->builder, TERM_BOTH, NO_SYMBOL);
        read_variable(reader, address);
        read_value(reader, address, room);
        term_close(reader->builder, mark);
    } else {
        read_value(reader, address, room);
    }
}

void term_read(TermReader *reader, Address address) {
    const uint32_t levels = depth_limit(reader->heap);
    read_term(reader, address,
              (Room){levels + 2, reader->builder->count + levels * CELLS_PER_LEVEL});
}
