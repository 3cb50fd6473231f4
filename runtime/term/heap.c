#include "runtime/term/heap.h"

#include "runtime/base/diagnostic.h"
#include "runtime/term/formula.h"
#include "runtime/term/reader.h"

Heap heap_create(Arena *arena, const Interner *known_choices, const Types *types) {
    return (Heap){.arena = arena,
                  .known_choices = known_choices,
                  .new_choices = {.arena = arena},
                  .types = types};
}

void heap_undo(Heap *heap, HeapMark mark) {
    for (; heap->trail.count > mark.trail; heap->trail.count -= 2) {
        const uint32_t *entry = heap->trail.items + heap->trail.count - 2;
        heap->cells.items[entry[0]] = entry[1];
    }
    heap->cells.count = mark.cells;
    heap->joined.count = mark.joined;
}

Address heap_add(Heap *heap, Cell cell) {
    vector_push(heap->arena, &heap->cells, cell);
    return heap->cells.count - 1;
}

Address heap_add_variable(Heap *heap) {
    return heap_add(heap, make_cell(CELL_REFERENCE, heap->cells.count));
}

Address heap_add_structure(Heap *heap, Symbol name, const Address *arguments, uint32_t count) {
    const Address header = heap_add(heap, make_header(count, 0));
    heap_add(heap, make_cell(CELL_ATOM, name));
    for (uint32_t i = 0; i < count; i++) {
        heap_add(heap, heap_pointer(heap, arguments[i]));
    }
    return header;
}

NumberSlice heap_choices(const Heap *heap, Cell choice) {
    const uint32_t known = heap->known_choices->entries.count;
    const uint32_t number = cell_payload(choice);
    return number < known ? interned_numbers(heap->known_choices, number)
                          : interned_numbers(&heap->new_choices, number - known);
}

Symbol heap_name(const Heap *heap, Address address) {
    address = heap_resolve(heap, address);
    const Cell cell = heap->cells.items[address];
    return cell_symbol(cell_tag(cell) == CELL_HEADER ? heap_value(heap, address + 1) : cell);
}

Address heap_feature(const Heap *heap, Address header, Symbol feature) {
    const Cell *cells = heap->cells.items;
    const Cell wanted = make_cell(CELL_ATOM, feature);
    const Address end = header + structure_size(cells[header]);
    for (Address at = header + features_offset(cells[header]); at < end; at += 2) {
        if (cells[at] == wanted) {
            return at + 1;
        }
    }
    return NONE;
}

static bool choice_has(const Heap *heap, Cell choice, Symbol symbol) {
    const NumberSlice members = heap_choices(heap, choice);
    uint32_t low = 0;
    uint32_t high = members.count;
    while (low < high) {
        const uint32_t middle = low + (high - low) / 2;
        if (members.items[middle] < symbol) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low < members.count && members.items[low] == symbol;
}

Cell heap_choice_of(Heap *heap, const Numbers *atoms) {
    if (atoms->count < 2) {
        return atoms->count == 0 ? NONE : make_cell(CELL_ATOM, atoms->items[0]);
    }
    const uint32_t known =
        heap->growing_choices != NULL
            ? intern_numbers(heap->growing_choices, atoms)
            : interner_find(heap->known_choices, atoms->items, atoms->count * sizeof(Symbol));
    return make_cell(CELL_CHOICE, known != NONE ? known
                                                : heap->known_choices->entries.count +
                                                      intern_numbers(&heap->new_choices, atoms));
}

static Cell intersect(Heap *heap, Cell left, Cell right) {
    const NumberSlice members = heap_choices(heap, left);
    Numbers *common = &heap->scratch;
    common->count = 0;
    for (uint32_t i = 0; i < members.count; i++) {
        if (choice_has(heap, right, members.items[i])) {
            vector_push(heap->arena, common, members.items[i]);
        }
    }
    return heap_choice_of(heap, common);
}

/* What two atoms, choices or labels have in common, or NONE. */
static Cell meet(Heap *heap, Cell left, Cell right) {
    if (left == right) {
        return left;
    }
    if (cell_tag(left) == CELL_CHOICE && cell_tag(right) == CELL_CHOICE) {
        return intersect(heap, left, right);
    }
    if (cell_tag(left) == CELL_CHOICE) {
        return meet(heap, right, left);
    }
    const Symbol symbol = cell_symbol(left);
    if (cell_tag(right) == CELL_CHOICE ? !choice_has(heap, right, symbol)
                                       : cell_symbol(right) != symbol) {
        return NONE;
    }
    const bool both_labels = cell_tag(left) == CELL_LABEL && cell_tag(right) == CELL_LABEL;
    return both_labels ? make_label(symbol, false) : make_cell(CELL_ATOM, symbol);
}

static bool is_list_cell(const Heap *heap, Address header) {
    return heap->cells.items[header + 1] == make_cell(CELL_ATOM, SYMBOL_LIST_CELL);
}

static uint32_t count_missing(const Cell *have, uint32_t have_count, const Cell *wanted,
                              uint32_t wanted_count, uint32_t stride) {
    const Cell *end = have + 2 * (size_t)have_count;
    uint32_t missing = 0;
    for (; wanted_count > 0; wanted_count--, wanted += stride) {
        while (have < end && *have < *wanted) {
            have += 2;
        }
        missing += have == end || *have != *wanted;
    }
    return missing;
}

/* Appends a copy of the structure at `old`, or of none, that also has the parts of `shape`. */
static void add_wider(Heap *heap, Address old, Cell header, Cell shape, const Cell *features,
                      uint32_t stride) {
    Cell *cells = heap->cells.items;
    const Cell old_header = old == NONE ? make_header(OPEN_ARITY, 0) : cells[old];
    const uint32_t kept = old == NONE ? 0 : features_offset(old_header);
    Address at = heap->cells.count;
    cells[at++] = header;
    for (uint32_t i = 1; i < features_offset(header); i++, at++) {
        cells[at] = i < kept ? heap_pointer(heap, old + i) : make_cell(CELL_REFERENCE, at);
    }
    Address have = old + kept;
    uint32_t have_count = header_features(old_header);
    uint32_t wanted_count = header_features(shape);
    for (; have_count > 0 || wanted_count > 0; at += 2) {
        if (have_count > 0 && (wanted_count == 0 || cells[have] <= *features)) {
            cells[at] = cells[have];
            cells[at + 1] = heap_pointer(heap, have + 1);
            have += 2;
            have_count--;
        } else {
            cells[at] = *features;
            cells[at + 1] = make_cell(CELL_REFERENCE, at + 1);
        }
        if (wanted_count > 0 && cells[at] == *features) {
            features += stride;
            wanted_count--;
        }
    }
    heap->cells.count = at;
}

/* As `heap_widen`, for a header. There is room on the heap, so `features` may point into it. */
static Address widen_structure(Heap *heap, Address old, Cell shape, const Cell *features,
                               uint32_t stride) {
    const Cell header = heap->cells.items[old];
    const uint32_t arity = header_arity(header_arity(header) == OPEN_ARITY ? shape : header);
    if (header_arity(shape) != OPEN_ARITY && header_arity(shape) != arity) {
        return NONE;
    }
    const uint32_t missing =
        count_missing(heap->cells.items + old + features_offset(header), header_features(header),
                      features, header_features(shape), stride);
    if (missing == 0 && arity == header_arity(header)) {
        return old;
    }
    if (is_list_cell(heap, old) || heap_is_formula(heap, old)) {
        return NONE;
    }
    if (header_features(header) + missing > FEATURE_LIMIT) {
        fail(arena_context(heap->arena), FAILURE_LIMIT, NOWHERE,
             "a structure has more than %d features", FEATURE_LIMIT);
    }
    const Address wider = heap->cells.count;
    add_wider(heap, old, make_header(arity, header_features(header) + missing), shape, features,
              stride);
    heap_overwrite(heap, old, make_cell(CELL_REFERENCE, wider));
    return wider;
}

Address heap_widen(Heap *heap, Address address, Cell shape, const Cell *features, uint32_t stride) {
    address = heap_resolve(heap, address);
    const Cell cell = heap->cells.items[address];
    if (cell_tag(cell) == CELL_HEADER) {
        vector_reserve(heap->arena, &heap->cells, structure_size(cell) + structure_size(shape));
        return widen_structure(heap, address, shape, features, stride);
    }
    if (cell_tag(cell) != CELL_REFERENCE) {
        heap->clash = (HeapClash){{cell, shape}, {address, NONE}};
        return NONE;
    }
    const Address header = heap->cells.count;
    vector_reserve(heap->arena, &heap->cells, structure_size(shape));
    add_wider(heap, NONE, shape, shape, features, stride);
    heap_overwrite(heap, address, make_cell(CELL_REFERENCE, header));
    return header;
}

static bool have_one_value(Heap *heap, Address left, Address right) {
    if (!heap_is_formula(heap, left) || !heap_is_formula(heap, right) || !heap_is_acyclic(heap)) {
        return false;
    }
    Arena *scratch = arena_open(arena_context(heap->arena));
    TermBuilder builder = {.arena = scratch};
    TermReader reader = term_reader_create(heap, &builder);
    term_open(&builder, TERM_SEQUENCE, NO_SYMBOL);
    term_read(&reader, left);
    term_read(&reader, right);
    term_close(&builder, 0);
    spend_work(arena_context(scratch), 10 * (uint64_t)builder.count);
    const bool are_equal = formulas_are_equal(scratch, builder.items);
    arena_close(scratch);
    return are_equal;
}

static bool unify_structures(Heap *heap, Address left, Address right) {
    if (__builtin_expect(heap_is_formula(heap, left) || heap_is_formula(heap, right), 0)) {
        return have_one_value(heap, left, right);
    }
    if (is_list_cell(heap, left) != is_list_cell(heap, right)) {
        return false;
    }
    const Cell shape = heap->cells.items[right];
    vector_reserve(heap->arena, &heap->cells,
                   structure_size(heap->cells.items[left]) + structure_size(shape));
    const Cell *cells = heap->cells.items;
    left = widen_structure(heap, left, shape, cells + right + features_offset(shape), 2);
    if (left == NONE) {
        return false;
    }
    vector_reserve(heap->arena, &heap->pairs, 2 * (size_t)structure_size(shape));
    Address have = left + features_offset(cells[left]);
    for (Address at = right + features_offset(shape); at < right + structure_size(shape); at += 2) {
        while (cells[have] != cells[at]) {
            have += 2;
        }
        heap_postpone(heap, have + 1, at + 1);
    }
    for (uint32_t i = features_offset(shape) - 1; i > 0; i--) {
        heap_postpone(heap, left + i, right + i);
    }
    heap_overwrite(heap, right, make_cell(CELL_REFERENCE, left));
    return true;
}

/* A bare name that meets a constant becomes that constant. */
static bool close_structure(Heap *heap, Address header, Address constant) {
    if (heap->cells.items[header] != make_header(OPEN_ARITY, 0) ||
        heap->cells.items[constant] == make_cell(CELL_ATOM, SYMBOL_EMPTY_LIST)) {
        return false;
    }
    heap_overwrite(heap, header, heap_pointer(heap, constant));
    vector_reserve(heap->arena, &heap->pairs, 2);
    heap_postpone(heap, header + 1, constant);
    return true;
}

enum { TYPED_TAGS = 1 << CELL_TYPE | 1 << CELL_HIDDEN | 1 << CELL_NODE };

static bool unify_pair(Heap *heap, Address left, Address right) {
    const Cell first = heap->cells.items[left];
    const Cell second = heap->cells.items[right];
    if (is_structure(first) || is_structure(second)) {
        vector_push(heap->arena, &heap->joined, is_structure(first) ? left : right);
    }
    if (cell_tag(second) == CELL_REFERENCE && (cell_tag(first) != CELL_REFERENCE || right > left)) {
        heap_overwrite(heap, right, heap_pointer(heap, left));
        return true;
    }
    if (cell_tag(first) == CELL_REFERENCE) {
        heap_overwrite(heap, left, heap_pointer(heap, right));
        return true;
    }
    if (((TYPED_TAGS >> cell_tag(first) | TYPED_TAGS >> cell_tag(second)) & 1) != 0) {
        return unify_typed(heap, left, right);
    }
    if (cell_tag(first) == CELL_HEADER) {
        return cell_tag(second) == CELL_HEADER ? unify_structures(heap, left, right)
                                               : close_structure(heap, left, right);
    }
    if (cell_tag(second) == CELL_HEADER) {
        return close_structure(heap, right, left);
    }
    const Cell common = meet(heap, first, second);
    if (common == NONE) {
        return false;
    }
    if (common != first) {
        heap_overwrite(heap, left, common);
    }
    if (cell_tag(second) != CELL_ATOM) {
        heap_overwrite(heap, right, heap_pointer(heap, left));
    }
    return true;
}

bool heap_unify(Heap *heap, Address left, Address right) {
    heap->pairs.count = 0;
    for (;;) {
        left = heap_resolve(heap, left);
        right = heap_resolve(heap, right);
        if (left != right && !unify_pair(heap, left, right)) {
            heap->clash =
                (HeapClash){{heap->cells.items[left], heap->cells.items[right]}, {left, right}};
            return false;
        }
        if (heap->pairs.count == 0) {
            return true;
        }
        right = vector_pop(&heap->pairs);
        left = vector_pop(&heap->pairs);
    }
}

bool heap_unify_forgivingly(Heap *heap, Address left, Address right, HeapClashes *clashes,
                            uint32_t most) {
    enum { MOST_GROWTH = 100000 }; /* in cells; past a clash, a recursive type may never stop */
    const uint32_t limit = heap->cells.count + MOST_GROWTH;
    heap->pairs.count = 0;
    for (;;) {
        left = heap_resolve(heap, left);
        right = heap_resolve(heap, right);
        if (left != right && !unify_pair(heap, left, right)) {
            const HeapClash clash = {{heap->cells.items[left], heap->cells.items[right]},
                                     {left, right}};
            bool is_new = true; /* a shared value clashes once on each of its paths */
            for (uint32_t i = 0; i < clashes->count; i++) {
                const Cell *known = clashes->items[i].cells;
                is_new &= !(known[0] == clash.cells[0] && known[1] == clash.cells[1]) &&
                          !(known[0] == clash.cells[1] && known[1] == clash.cells[0]);
            }
            if (is_new) {
                vector_push(heap->arena, clashes, clash);
            }
        }
        if (heap->pairs.count == 0 || clashes->count > most || heap->cells.count > limit) {
            return clashes->count <= most && heap->pairs.count == 0;
        }
        right = vector_pop(&heap->pairs);
        left = vector_pop(&heap->pairs);
    }
}

bool heap_unify_cell(Heap *heap, Address address, Cell cell) {
    address = heap_resolve(heap, address);
    const Cell present = heap->cells.items[address];
    if (cell_tag(present) == CELL_REFERENCE) {
        heap_overwrite(heap, address, cell);
        return true;
    }
    if (present == cell && cell_tag(cell) != CELL_HIDDEN) {
        return true;
    }
    if (cell_tag(present) == CELL_ATOM && cell_tag(cell) == CELL_ATOM) {
        heap->clash = (HeapClash){{present, cell}, {address, NONE}};
        return false;
    }
    if (cell_tag(cell) == CELL_TYPE && cell_tag(present) != CELL_LABEL &&
        type_subsumes(heap->types, cell_payload(cell), cell_type(heap->types, present))) {
        return true;
    }
    return heap_unify(heap, address, heap_add(heap, cell));
}
