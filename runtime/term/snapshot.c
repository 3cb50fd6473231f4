#include "runtime/term/snapshot.h"

#include "runtime/base/diagnostic.h"

#include <inttypes.h>
#include <string.h>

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

void fail_on_depth(const Heap *heap) {
    fail(arena_context(heap->arena), FAILURE_LIMIT, NOWHERE,
         "a term grew deeper than %u levels (--max-depth raises the limit)", depth_limit(heap));
}

void fail_on_size(const Heap *heap) {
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
    for (Address at = header + 1; at < end; at++) {
        if (cell_tag(cells[at]) == CELL_REFERENCE) {
            const Address part = heap_resolve(heap, at);
            if (is_structure(cells[part]) && !is_checked(heap, part) &&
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
        if (is_structure(heap->cells.items[joined]) && !is_acyclic(heap, joined, LARGEST_DEPTH)) {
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
    Restriction restriction;
    uint32_t nesting; /* of the features that stay, around the value at hand */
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
        *visit = (Visit){heap->walk, is_structure(cell) ? copy->used : slot};
        if (is_structure(cell)) {
            copy_structure(copy, address, levels_left);
        } else if (cell_tag(cell) != CELL_REFERENCE) {
            return cell;
        }
    }
    return make_cell(CELL_REFERENCE, visit->note);
}

/* A value that is only a general type is not hidden, since that would cause needless doubts. */
static Cell copy_restricted(Copy *copy, Address node, uint32_t position, Address slot,
                            uint32_t levels_left) {
    const Heap *heap = copy->heap;
    const Restriction *restriction = &copy->restriction;
    const Type *type = &heap->types->items[node_type(heap->cells.items[node])];
    const Cell hidden = restriction->features.cells[type->features.items[position - 1]];
    const bool nests = doubt_of(hidden) != MEMBER_DOUBT;
    const bool stays =
        (doubt_of(hidden) & restriction->shown) != 0 &&
        (!nests || restriction->nesting == 0 || copy->nesting < restriction->nesting);
    const CellTag tag = cell_tag(heap_value(heap, node + position));
    if (!stays && restriction->deletes) {
        const TypeId general = cell_type(heap->types, hidden);
        return general == TOP_TYPE ? make_cell(CELL_REFERENCE, slot)
                                   : heap->types->items[general].leaf;
    }
    if (!stays && tag != CELL_REFERENCE && tag != CELL_TYPE) {
        return hidden;
    }
    copy->nesting += nests;
    const Cell cell = copy_term(copy, node + position, slot, levels_left);
    copy->nesting -= nests;
    return cell;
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
    const uint64_t *positions = copy->restriction.features.positions;
    uint64_t restricted =
        positions != NULL && cell_tag(parts[0]) == CELL_NODE ? positions[node_type(parts[0])] : 0;
    for (uint32_t i = 1; i < size; i++, restricted >>= 1) {
        cells[i] = (restricted & 1) != 0
                       ? copy_restricted(copy, address, i, header + i, levels_left - 1)
                   : cell_tag(parts[i]) == CELL_ATOM
                       ? parts[i]
                       : copy_term(copy, address + i, header + i, levels_left - 1);
    }
}

void snapshot_take(Heap *heap, const Address *roots, uint32_t count, Numbers *snapshot) {
    snapshot_take_restricted(heap, (NumberSlice){roots, count}, &(Restriction){.shown = 0},
                             snapshot);
}

void snapshot_take_restricted(Heap *heap, NumberSlice roots, const Restriction *restriction,
                              Numbers *snapshot) {
    const uint32_t count = roots.count;
    const uint32_t levels = depth_limit(heap);
    start_walk(heap);
    snapshot->count = 0;
    vector_reserve(heap->arena, snapshot, (size_t)heap->cells.count + count + 1);
    snapshot->items[0] = count;
    Copy copy = {heap, snapshot->items + 1, count, *restriction, 0};
    for (uint32_t i = 0; i < count; i++) {
        copy.cells[i] = copy_term(&copy, roots.items[i], i, levels);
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
        for (uint32_t i = is_structure(cell) ? structure_size(cell) : 1; i > 1; i--) {
            vector_push(heap->arena, stack, address + i - 1);
        }
    }
}

uint64_t *heap_find_shared(Heap *heap, Arena *arena, const Address *roots, uint32_t count) {
    uint64_t *shared = bits_create(arena, heap->cells.count);
    Numbers *stack = &heap->scratch;
    start_walk(heap);
    stack->count = 0;
    numbers_append(heap->arena, stack, roots, count);
    while (stack->count > 0) {
        const Address address = heap_resolve(heap, vector_pop(stack));
        const Cell cell = heap->cells.items[address];
        if (cell_tag(cell) != CELL_ATOM && heap_was_reached(heap, address)) {
            bits_add(shared, address);
            continue;
        }
        heap->visits.items[address].walk = heap->walk;
        for (uint32_t i = is_structure(cell) ? structure_size(cell) : 1; i > 1; i--) {
            vector_push(heap->arena, stack, address + i - 1);
        }
    }
    return shared;
}
