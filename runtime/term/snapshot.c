#include "runtime/term/snapshot.h"

#include "runtime/base/diagnostic.h"

#include <inttypes.h>
#include <string.h>

/* A term that doubles at each step must be stopped long before it is deep. */
enum { CELLS_PER_LEVEL = 1000 };

static void start_walk(Heap *heap) {
    if (heap->visits.count < heap->cells.count) {
        const uint32_t more = heap->cells.count - heap->visits.count;
        vector_reserve(heap->arena, &heap->visits, more);
        memset(heap->visits.items + heap->visits.count, 0, more * sizeof(Visit));
        heap->visits.count += more;
    }
    if (++heap->walk == 0) {
        memset(heap->visits.items, 0, heap->visits.count * sizeof(Visit));
        heap->walk = 1;
    }
}

static uint32_t depth_limit(const Heap *heap) {
    return (uint32_t)arena_context(heap->arena)->limits.depth;
}

static _Noreturn void fail_on_depth(const Heap *heap) {
    fail(arena_context(heap->arena), FAILURE_LIMIT, NOWHERE,
         "a term grew deeper than %u levels (--max-depth raises the limit)", depth_limit(heap));
}

static _Noreturn void fail_on_size(const Heap *heap) {
    fail(arena_context(heap->arena), FAILURE_LIMIT, NOWHERE,
         "a term grew to more than %u parts (--max-depth raises the limit)",
         depth_limit(heap) * CELLS_PER_LEVEL);
}

enum { ENTERED, LEFT };

static bool is_checked(const Heap *heap, Address header) {
    return heap->visits.items[header].walk == heap->walk && heap->visits.items[header].note == LEFT;
}

static bool is_acyclic(Heap *heap, Address header, uint32_t levels_left) {
    Visit *visit = &heap->visits.items[header];
    if (visit->walk == heap->walk) {
        return visit->note == LEFT;
    }
    if (levels_left == 0) {
        fail_on_depth(heap);
    }
    *visit = (Visit){heap->walk, ENTERED};
    const Cell *cells = heap->cells.items;
    const Address end = header + structure_size(cells[header]);
    for (Address at = header + 2; at < end; at++) {
        if (cell_tag(cells[at]) == CELL_REFERENCE) {
            const Address part = heap_resolve(heap, at);
            if (cell_tag(cells[part]) == CELL_HEADER && !is_checked(heap, part) &&
                !is_acyclic(heap, part, levels_left - 1)) {
                return false;
            }
        }
    }
    visit->note = LEFT;
    return true;
}

bool heap_is_acyclic(Heap *heap) {
    start_walk(heap);
    for (uint32_t i = 0; i < heap->joined.count; i++) {
        const Address joined = heap_resolve(heap, heap->joined.items[i]);
        if (cell_tag(heap->cells.items[joined]) == CELL_HEADER &&
            !is_acyclic(heap, joined, LARGEST_DEPTH)) {
            return false;
        }
    }
    return true;
}

/* There is room for the whole heap, and no cell is copied twice. */
typedef struct {
    Heap *heap;
    Cell *cells;
    uint32_t used;
} Copy;

static void copy_structure(Copy *copy, Address address, uint32_t levels_left);

/* Returns what belongs in the cell at `slot`. */
static inline Cell copy_term(Copy *copy, Address address, Address slot, uint32_t levels_left) {
    const Heap *heap = copy->heap;
    address = heap_resolve(heap, address);
    const Cell cell = heap->cells.items[address];
    Visit *visit = &heap->visits.items[address];
    if (cell_tag(cell) == CELL_ATOM) {
        return cell;
    }
    if (visit->walk != heap->walk) {
        *visit = (Visit){heap->walk, cell_tag(cell) == CELL_HEADER ? copy->used : slot};
        if (cell_tag(cell) == CELL_HEADER) {
            copy_structure(copy, address, levels_left);
        } else if (cell_tag(cell) != CELL_REFERENCE) {
            return cell;
        }
    }
    return make_cell(CELL_REFERENCE, visit->note);
}

static void copy_structure(Copy *copy, Address address, uint32_t levels_left) {
    if (levels_left == 0) {
        fail_on_depth(copy->heap);
    }
    const Cell *parts = copy->heap->cells.items + address;
    const Address header = copy->used;
    const uint32_t size = structure_size(parts[0]);
    Cell *cells = copy->cells + header;
    copy->used += size;
    cells[0] = parts[0];
    for (uint32_t i = 1; i < size; i++) {
        cells[i] = cell_tag(parts[i]) == CELL_ATOM
                       ? parts[i]
                       : copy_term(copy, address + i, header + i, levels_left - 1);
    }
}

void snapshot_take(Heap *heap, const Address *roots, uint32_t count, Numbers *snapshot) {
    const uint32_t levels = depth_limit(heap);
    start_walk(heap);
    snapshot->count = 0;
    vector_reserve(heap->arena, snapshot, (size_t)heap->cells.count + count + 1);
    snapshot->items[0] = count;
    Copy copy = {heap, snapshot->items + 1, count};
    for (uint32_t i = 0; i < count; i++) {
        copy.cells[i] = copy_term(&copy, roots[i], i, levels);
    }
    if (copy.used > levels * CELLS_PER_LEVEL) {
        fail_on_size(heap);
    }
    snapshot->count = copy.used + 1;
}

Address snapshot_load(Heap *heap, NumberSlice snapshot) {
    const Address base = heap->cells.count;
    const Cell shift = make_cell(CELL_REFERENCE, base);
    vector_reserve(heap->arena, &heap->cells, (size_t)snapshot.count + 3);
    Cell *cells = heap->cells.items + base;
    memset(cells + snapshot.count - 1, 0, 4 * sizeof *cells);
    memcpy(cells, snapshot.items + 1, (snapshot.count - 1) * sizeof *cells);
    /* Whole groups of four become vector instructions; what lies beyond the end does not matter. */
    for (uint32_t i = 0; base > 0 && i + 1 < snapshot.count; i += 4) {
        for (size_t j = 0; j < 4; j++) {
            (cells + i)[j] += cell_tag((cells + i)[j]) == CELL_REFERENCE ? shift : 0;
        }
    }
    heap->cells.count += snapshot.count - 1;
    return base;
}

void heap_list_parts(Heap *heap, const Address *roots, uint32_t count, Numbers *parts) {
    Numbers *stack = &heap->scratch;
    start_walk(heap);
    parts->count = 0;
    stack->count = 0;
    while (count > 0) {
        vector_push(heap->arena, stack, roots[--count]);
    }
    while (stack->count > 0) {
        const Address address = heap_resolve(heap, vector_pop(stack));
        const Cell cell = heap->cells.items[address];
        if (cell_tag(cell) == CELL_ATOM || heap_was_reached(heap, address)) {
            continue;
        }
        heap->visits.items[address].walk = heap->walk;
        vector_push(heap->arena, parts, address);
        for (uint32_t i = cell_tag(cell) == CELL_HEADER ? structure_size(cell) : 1; i > 1; i--) {
            vector_push(heap->arena, stack, address + i - 1);
        }
    }
}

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

static void read_compound(TermReader *reader, Address address, Room room) {
    const Cell cell = reader->heap->cells.items[address];
    const uint32_t mark = reader->builder->count;
    if (reader->shows_identity) {
        term_open(reader->builder, TERM_BOTH, NO_SYMBOL);
        read_variable(reader, address);
    }
    if (cell_tag(cell) == CELL_CHOICE) {
        read_choice(reader, cell);
    } else {
        read_structure(reader, address, room);
    }
    term_close(reader->builder, mark);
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
    const Cell cell = heap->cells.items[address];
    const Symbol name = heap_name(heap, address);
    if (name == SYMBOL_LIST_CELL || name == SYMBOL_EMPTY_LIST) {
        read_list(reader, address, room);
    } else if (cell_symbol(cell) != NO_SYMBOL) {
        term_add_leaf(reader->builder, TERM_CONSTANT, name);
    } else if (cell_tag(cell) == CELL_REFERENCE) {
        read_variable(reader, address);
    } else {
        read_compound(reader, address, room);
    }
}

void term_read(TermReader *reader, Address address) {
    const uint32_t levels = depth_limit(reader->heap);
    read_term(reader, address,
              (Room){levels + 2, reader->builder->count + levels * CELLS_PER_LEVEL});
}
