/*
 * Terms while they are being unified: tagged cells with an undo trail, as in Warren's abstract
 * machine (Warren 1983). A term is known by the address of a cell.
 *
 * A structure is a HEADER, a cell for its name, its arguments, and (feature, value) pairs sorted by
 * feature. It has an identity: unifying two structures redirects both headers to one that has the
 * parts of both. Unification therefore ends on cyclic terms too, and the occurs check comes
 * afterwards. An ATOM is a closed constant; it matches a structure only if that is a bare name.
 *
 * A typed structure is a NODE with one cell for each feature of its type. It always obeys that
 * type's constraint. A TYPE cell stands for a whole node about which only the type is known, and is
 * expanded when something looks inside, so categories stay small (Götz 1993).
 */
#ifndef VLOT_TERM_HEAP_H
#define VLOT_TERM_HEAP_H

#include "runtime/term/types.h"

typedef uint32_t Cell;    /* a CellTag in the low bits, and a payload above it */
typedef uint32_t Address; /* a cell's position in the heap */

typedef enum {
    CELL_REFERENCE, /* to another cell; to itself in an unbound variable */
    CELL_ATOM,
    CELL_CHOICE, /* a variable that is limited to a set of atoms */
    CELL_LABEL,  /* a variable that the input of a generation has given a value to */
    CELL_TYPE,
    CELL_HIDDEN, /* a typed value that a restrictor has left out */
    CELL_HEADER,
    CELL_NODE,
} CellTag;

enum {
    TAG_BITS = 3,
    ARITY_BITS = 13,
    OPEN_ARITY = (1 << ARITY_BITS) - 1, /* no argument list has been given */
    ARGUMENT_LIMIT = OPEN_ARITY - 1,
    FEATURE_LIMIT = 65535, /* the 16 bits that a header has left */
};

static inline Cell make_cell(CellTag tag, uint32_t payload) {
    return payload << TAG_BITS | tag;
}

static inline CellTag cell_tag(Cell cell) {
    return (CellTag)(cell & ((1U << TAG_BITS) - 1));
}

static inline uint32_t cell_payload(Cell cell) {
    return cell >> TAG_BITS;
}

static inline Cell make_header(uint32_t arity, uint32_t features) {
    return make_cell(CELL_HEADER, features << ARITY_BITS | arity);
}

static inline uint32_t header_arity(Cell header) {
    return cell_payload(header) & OPEN_ARITY;
}

static inline uint32_t header_arguments(Cell header) {
    return header_arity(header) == OPEN_ARITY ? 0 : header_arity(header);
}

static inline uint32_t header_features(Cell header) {
    return cell_payload(header) >> ARITY_BITS;
}

/* The distance from a header to its first feature. */
static inline uint32_t features_offset(Cell header) {
    return 2 + header_arguments(header);
}

static inline bool is_structure(Cell cell) {
    return cell_tag(cell) >= CELL_HEADER;
}

static inline Cell make_node(TypeId type, uint32_t features) {
    return make_cell(CELL_NODE, type * (TYPE_FEATURE_LIMIT + 1) + features);
}

static inline TypeId node_type(Cell node) {
    return cell_payload(node) / (TYPE_FEATURE_LIMIT + 1);
}

/* In cells, for a HEADER or a NODE. */
static inline uint32_t structure_size(Cell header) {
    return cell_tag(header) == CELL_NODE ? 1 + (cell_payload(header) & TYPE_FEATURE_LIMIT)
                                         : features_offset(header) + 2 * header_features(header);
}

/*
 * A hidden value has a type, and a *hiding* that says why it was left out. Unification cannot tell
 * whether it would succeed on such a value, so it succeeds, and adds that bit to its doubts.
 */
typedef uint32_t Hiding;
typedef uint32_t Doubts;
enum { HIDING_BITS = 5, LAST_HIDING = (1 << HIDING_BITS) - 1 };

/* What stands in a list of an MRS has this hiding. Each restricted feature has a later one. */
enum { HIDDEN_MEMBER = 0, MEMBER_DOUBT = 1 << HIDDEN_MEMBER };

static inline Doubts doubt_of(Cell hidden) {
    return 1U << (cell_payload(hidden) & LAST_HIDING);
}

static inline Cell make_hidden(TypeId type, Hiding hiding) {
    return make_cell(CELL_HIDDEN, type << HIDING_BITS | hiding);
}

/*
 * A label unifies only with a label or an atom of the same symbol. A label with `is_index` stands
 * for a variable of the derivation. Any other label is a promise that the grammar itself will
 * supply the constant.
 */
static inline Cell make_label(Symbol symbol, bool is_index) {
    return make_cell(CELL_LABEL, symbol << 1 | (is_index ? 1U : 0U));
}

static inline bool label_is_index(Cell label) {
    return (cell_payload(label) & 1) != 0;
}

/* The symbol of an atom or a label, else NO_SYMBOL. */
static inline Symbol cell_symbol(Cell cell) {
    if (cell_tag(cell) == CELL_LABEL) {
        return cell_payload(cell) >> 1;
    }
    return cell_tag(cell) == CELL_ATOM ? cell_payload(cell) : NO_SYMBOL;
}

/*
 * A traversal's note on one cell. It is valid only if `walk` is the heap's current one, so a new
 * traversal need not clear the notes.
 */
typedef struct {
    uint32_t walk, note;
} Visit;

/* Where a unification failed: two values, each with its address or NONE. */
typedef struct {
    Cell cells[2];
    Address places[2];
} HeapClash;

/*
 * The workspace of unification. Every overwritten cell is recorded on the trail, so a caller can
 * take a mark, try a unification, and undo it.
 */
typedef struct {
    Arena *arena;
    Numbers cells;
    Numbers trail;  /* pairs of an address and the cell that it held */
    Numbers pairs;  /* of addresses, still to be unified */
    Numbers joined; /* structures that a unification has given a new parent; any cycle has one */
    VECTOR(Visit) visits;
    uint32_t walk;
    /* A CHOICE's payload numbers a set of atoms: first the grammar's, then new intersections. */
    const Interner *known_choices;
    Interner new_choices;
    Interner *growing_choices; /* while a grammar is compiled, intersections join its own sets */
    Numbers scratch;
    const Types *types; /* may be NULL */
    HeapClash clash;    /* the last one */
    Doubts doubts;
} Heap;

/* A point to backtrack to, with `heap_undo`. */
typedef struct {
    uint32_t cells, trail, joined;
} HeapMark;

Heap heap_create(Arena *arena, const Interner *known_choices, const Types *types);

static inline HeapMark heap_mark(const Heap *heap) {
    return (HeapMark){heap->cells.count, heap->trail.count, heap->joined.count};
}

void heap_undo(Heap *heap, HeapMark mark);

static inline void heap_clear(Heap *heap) {
    heap->cells.count = 0;
    heap->trail.count = 0;
    heap->joined.count = 0;
}

/* Dereferences: follows references until an unbound variable or a value. */
static inline Address heap_resolve(const Heap *heap, Address address) {
    for (;;) {
        const Cell cell = heap->cells.items[address];
        if (cell_tag(cell) != CELL_REFERENCE || cell_payload(cell) == address) {
            return address;
        }
        address = cell_payload(cell);
    }
}

static inline Cell heap_value(const Heap *heap, Address address) {
    return heap->cells.items[heap_resolve(heap, address)];
}

/* Whether the structure at this header is one of formula.h's. */
static inline bool heap_is_formula(const Heap *heap, Address header) {
    const Cell name = heap->cells.items[header + 1];
    return name - make_cell(CELL_ATOM, SYMBOL_LOGIC) <=
               make_cell(CELL_REFERENCE, SYMBOL_JOINED_SET - SYMBOL_LOGIC) &&
           cell_tag(name) == CELL_ATOM && header_arity(heap->cells.items[header]) != OPEN_ARITY;
}

static inline void heap_overwrite(Heap *heap, Address address, Cell cell) {
    vector_reserve(heap->arena, &heap->trail, 2);
    uint32_t *entry = heap->trail.items + heap->trail.count;
    heap->trail.count += 2;
    entry[0] = address;
    entry[1] = heap->cells.items[address];
    heap->cells.items[address] = cell;
}

/* A cell that stands for the term at `address`. Atoms have no identity, so they are copied. */
static inline Cell heap_pointer(const Heap *heap, Address address) {
    const Cell cell = heap->cells.items[address];
    return cell_tag(cell) <= CELL_ATOM ? cell : make_cell(CELL_REFERENCE, address);
}

/* Leaves two parts for later in the unification at hand. `pairs` has room. */
static inline void heap_postpone(Heap *heap, Address left, Address right) {
    const Cell cell = heap->cells.items[left];
    if (cell != heap->cells.items[right] || cell_tag(cell) > CELL_ATOM) {
        heap->pairs.items[heap->pairs.count++] = left;
        heap->pairs.items[heap->pairs.count++] = right;
    }
}

Address heap_add(Heap *heap, Cell cell);
Address heap_add_variable(Heap *heap);

/* Adds `name(arguments)`. */
Address heap_add_structure(Heap *heap, Symbol name, const Address *arguments, uint32_t count);

NumberSlice heap_choices(const Heap *heap, Cell choice);

/* The cell for a sorted set of atoms, or NONE for the empty set. */
Cell heap_choice_of(Heap *heap, const Numbers *atoms);

/* The name of a structure, or the symbol of an atom or label; NO_SYMBOL where it is not known. */
Symbol heap_name(const Heap *heap, Address address);

/* The address of a feature's value in the structure at `header`, or NONE. */
Address heap_feature(const Heap *heap, Address header, Symbol feature);

/* After a failure the heap must be undone or cleared. */
bool heap_unify(Heap *heap, Address left, Address right);
bool heap_unify_cell(Heap *heap, Address address, Cell cell);

/* Leaves each pair of values that clash as it is, notes it, and goes on. It gives up, and returns
 * false, once there are more than `most`, or if the result seems to have no end. */
typedef VECTOR(HeapClash) HeapClashes;
bool heap_unify_forgivingly(Heap *heap, Address left, Address right, HeapClashes *clashes,
                            uint32_t most);

/*
 * Unifies the term with a structure that has the arity and the number of features of the header
 * `shape`, and only fresh variables as parts. The features' names are sorted atoms, `stride` cells
 * apart. Returns the header of the result, or NONE if the term cannot be such a structure.
 */
Address heap_widen(Heap *heap, Address address, Cell shape, const Cell *features, uint32_t stride);

/* The rest is in typed.c, and needs `heap->types`. */

static inline TypeId atom_type(const Types *types, Symbol symbol) {
    const TypeId named = type_named(types, symbol);
    if (types->items[named].leaf == make_cell(CELL_ATOM, symbol)) {
        return named;
    }
    return symbol != SYMBOL_EMPTY_LIST ? types->string
           : types->list != NONE       ? types->list
                                       : TOP_TYPE;
}

/* It is TOP_TYPE for a variable, a choice and a structure without a type. */
static inline TypeId cell_type(const Types *types, Cell cell) {
    switch (cell_tag(cell)) {
    case CELL_NODE:
        return node_type(cell);
    case CELL_TYPE:
        return cell_payload(cell);
    case CELL_HIDDEN:
        return cell_payload(cell) >> HIDING_BITS;
    case CELL_ATOM:
    case CELL_LABEL:
        return atom_type(types, cell_symbol(cell));
    default:
        return TOP_TYPE;
    }
}

static inline bool cells_may_unify(const Types *types, Cell left, Cell right) {
    return left == right ||
           ((cell_tag(left) != CELL_ATOM || cell_tag(right) != CELL_ATOM) &&
            type_meet(types, cell_type(types, left), cell_type(types, right)) != NONE);
}

static inline TypeId heap_type(const Heap *heap, Address address) {
    return cell_type(heap->types, heap_value(heap, address));
}

/* A snapshot as a heap that can only be read. Its roots are at the first addresses. */
static inline Heap snapshot_view(const Types *types, NumberSlice snapshot) {
    return (Heap){.cells = {(Cell *)snapshot.items + 1, snapshot.count - 1, 0}, .types = types};
}

/* A type's constraint as such a heap. Its node is at CONSTRAINT_ROOT. */
enum { CONSTRAINT_ROOT = 1 };
static inline Heap type_constraint(const Types *types, TypeId type) {
    return snapshot_view(types, types->items[type].constraint);
}

/* A string that is spelt like an atomic type has a quote before it, to keep the two apart. */
Symbol string_symbol(Context *context, const Types *types, Symbol text);
Symbol string_text(Context *context, const Types *types, Symbol symbol);

/* One step of `heap_unify`, for two values of which one is a TYPE, HIDDEN or a NODE. */
bool unify_typed(Heap *heap, Address left, Address right);

/* Adds a node whose values are new variables. The caller must make it obey its constraint. */
Address heap_add_node(Heap *heap, TypeId type);

/* Adds what a type stands for, with its features if it has any. */
Address heap_add_type(Heap *heap, TypeId number);

/* The address of a feature's value, or NONE. The first narrows the type to one that has it. */
Address heap_require_feature(Heap *heap, Address address, Symbol feature);
Address heap_find_feature(Heap *heap, Address address, Symbol feature);

/* The same for each feature of a path in turn. They pass on an address of NONE. */
Address heap_require_path(Heap *heap, Address address, NumberSlice path);
Address heap_find_path(Heap *heap, Address address, NumberSlice path);

/* These two change nothing. The first gives the value at a path, or NONE. */
Cell heap_peek(const Heap *heap, Address address, NumberSlice path);
/* False only if the two cannot unify. It compares types alone, and at most `*budget` pairs. */
bool heaps_may_unify(const Heap *left, Address first, const Heap *right, Address second,
                     uint32_t *budget);

#endif
