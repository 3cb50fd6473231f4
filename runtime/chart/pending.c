#include "runtime/chart/pending.h"

enum { KIND_BITS = 3 };

void pendings_load(const Heap *heap, Address first, Address end, Pendings *pendings) {
    for (Address at = first; at < end; at += ROOTS_PER_PENDING) {
        const uint32_t detail = cell_payload(heap->cells.items[at + 1]);
        vector_push(heap->arena, pendings,
                    (Pending){(PendingKind)(detail & ((1U << KIND_BITS) - 1)),
                              cell_payload(heap->cells.items[at]), detail >> KIND_BITS, at + 2});
    }
}

static bool precedes(const Pending *left, const Pending *right) {
    return left->kind != right->kind ? left->kind < right->kind : left->subject < right->subject;
}

void pendings_store(Heap *heap, Pendings *pendings, Numbers *roots) {
    /* A stable sort: the parts of one family must keep their order. */
    for (uint32_t i = 1; i < pendings->count; i++) {
        const Pending moved = pendings->items[i];
        uint32_t at = i;
        for (; at > 0 && precedes(&moved, &pendings->items[at - 1]); at--) {
            pendings->items[at] = pendings->items[at - 1];
        }
        pendings->items[at] = moved;
    }
    for (uint32_t i = 0; i < pendings->count; i++) {
        const Pending *pending = &pendings->items[i];
        const uint32_t detail = pending->parts << KIND_BITS | pending->kind;
        vector_push(heap->arena, roots, heap_add(heap, make_cell(CELL_ATOM, pending->subject)));
        vector_push(heap->arena, roots, heap_add(heap, make_cell(CELL_ATOM, detail)));
        vector_push(heap->arena, roots, pending->term);
    }
}

Pending pending_companion(const CompiledRule *rule, Address shared) {
    return (Pending){PENDING_COMPANION, rule->family, 1U << rule->declaration->part, shared};
}

static uint32_t all_parts(const CompiledGrammar *grammar, uint32_t family) {
    const CompiledRule *first = &grammar->rules.items[family];
    return (2U << first[first->family_size - 1].declaration->part) - 1;
}

static Pending *find_partner(const Pendings *pendings, uint32_t boundary, const Pending *seeker) {
    for (uint32_t i = boundary; i > 0; i--) {
        Pending *other = &pendings->items[i - 1];
        if (other->kind == PENDING_COMPANION && other->subject == seeker->subject &&
            (other->parts & seeker->parts) == 0) {
            return other;
        }
    }
    return NULL;
}

bool pair_companions(const CompiledGrammar *grammar, Heap *heap, Pendings *pendings,
                     uint32_t boundary) {
    for (uint32_t i = boundary; i < pendings->count; i++) {
        Pending *seeker = &pendings->items[i];
        Pending *partner =
            seeker->kind == PENDING_COMPANION ? find_partner(pendings, boundary, seeker) : NULL;
        if (partner != NULL) {
            if (!heap_unify(heap, partner->term, seeker->term)) {
                return false;
            }
            partner->parts |= seeker->parts;
            seeker->parts = 0;
        }
    }
    uint32_t kept = 0;
    for (uint32_t i = 0; i < pendings->count; i++) {
        const Pending pending = pendings->items[i];
        if (pending.kind != PENDING_COMPANION ||
            (pending.parts != 0 && pending.parts != all_parts(grammar, pending.subject))) {
            pendings->items[kept++] = pending;
        }
    }
    pendings->count = kept;
    return true;
}
