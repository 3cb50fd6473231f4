/*
 * Ways of walking the heap. A snapshot is a tuple of terms, copied in a canonical order with all
 * sharing kept: two snapshots are equal as arrays just when their terms are equal up to the names
 * of variables. Its first word is the number of terms; its cells follow, the roots first.
 */
#ifndef VLOT_TERM_SNAPSHOT_H
#define VLOT_TERM_SNAPSHOT_H

#include "runtime/term/heap.h"

/* The occurs check: whether no structure on the heap contains itself. */
bool heap_is_acyclic(Heap *heap);

/* Copies the terms at `roots`. Afterwards `heap_was_reached` tells which cells they lead to. */
void snapshot_take(Heap *heap, const Address *roots, uint32_t count, Numbers *snapshot);

/* Features whose values a snapshot can leave out. */
typedef struct {
    uint64_t *positions; /* by type: a bit for each such feature among its first 64 */
    Cell *cells;         /* by feature: the hidden value */
} HiddenFeatures;

typedef struct {
    HiddenFeatures features; /* all zeroes for none */
    Doubts shown;            /* these stay */
    bool deletes;            /* the others get their most general type, and are not hidden */
    uint32_t nesting;        /* unless 0: inside so many that stay, the next is hidden too */
} Restriction;

void snapshot_take_restricted(Heap *heap, NumberSlice roots, const Restriction *restriction,
                              Numbers *snapshot);

static inline bool heap_was_reached(const Heap *heap, Address address) {
    return address < heap->visits.count && heap->visits.items[address].walk == heap->walk;
}

/* Copies a snapshot onto the heap. Returns the address of the first root; the others follow it. */
Address snapshot_load(Heap *heap, NumberSlice snapshot);

/* In subsumption.c, for two typed terms that have no other roots beside them, and the same labels.
 * It clears the heap.
 */
bool snapshot_subsumes(Heap *heap, NumberSlice general, NumberSlice specific);

/* Lists the variables, choices, labels and headers in the terms, each once, in order. */
void heap_list_parts(Heap *heap, const Address *roots, uint32_t count, Numbers *parts);

/* The addresses in the terms to which more than one path leads. Atoms are never among them. */
uint64_t *heap_find_shared(Heap *heap, Arena *arena, const Address *roots, uint32_t count);

/* A term that doubles at each step must be stopped long before it is deep. */
enum { CELLS_PER_LEVEL = 1000 };

static inline uint32_t depth_limit(const Heap *heap) {
    return (uint32_t)arena_context(heap->arena)->limits.depth;
}

_Noreturn void fail_on_depth(const Heap *heap);
_Noreturn void fail_on_size(const Heap *heap);

#endif
