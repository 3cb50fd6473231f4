/* `a ++ b`. It waits until the first list is complete, or else both the second and the whole. */
#include "runtime/chart/pending.h"
#include "runtime/term/snapshot.h"

enum { FIRST_ELEMENT = 2, REST_OF_LIST = 3 };

/* Appends the elements. Returns false if the list has an open end. */
static bool list_whole(Heap *heap, Address list, Numbers *elements) {
    for (list = heap_resolve(heap, list); heap_name(heap, list) == SYMBOL_LIST_CELL;
         list = heap_resolve(heap, list + REST_OF_LIST)) {
        if (elements->count > heap->cells.count) {
            return false; /* it contains itself, which the occurs check will refuse */
        }
        vector_push(heap->arena, elements, list + FIRST_ELEMENT);
    }
    return heap_name(heap, list) == SYMBOL_EMPTY_LIST;
}

static Address add_before(Heap *heap, const Address *elements, uint32_t count, Address rest) {
    while (count > 0) {
        rest = heap_add_structure(heap, SYMBOL_LIST_CELL, (Address[]){elements[--count], rest}, 2);
    }
    return rest;
}

static GoalVerdict solve_append(Heap *heap, Address parts, Numbers *elements) {
    elements->count = 0;
    list_whole(heap, parts, elements);
    const Address first = elements->items[0];
    const Address second = elements->items[1];
    const Address whole = elements->items[2];
    elements->count = 0;
    if (!list_whole(heap, first, elements)) {
        elements->count = 0;
        const bool has_second = list_whole(heap, second, elements);
        const uint32_t second_length = elements->count;
        elements->count = 0;
        if (!has_second || !list_whole(heap, whole, elements)) {
            return GOALS_WAIT;
        }
        if (elements->count < second_length) {
            return GOALS_FAIL;
        }
        elements->count -= second_length;
        if (!heap_unify(heap, first,
                        add_before(heap, elements->items, elements->count,
                                   heap_add(heap, make_cell(CELL_ATOM, SYMBOL_EMPTY_LIST))))) {
            return GOALS_FAIL;
        }
    }
    return heap_unify(heap, whole, add_before(heap, elements->items, elements->count, second))
               ? GOALS_HOLD
               : GOALS_FAIL;
}

void add_appends(Heap *heap, Address appends, RuleId rule, Pendings *pendings) {
    for (Address at = heap_resolve(heap, appends); heap_name(heap, at) == SYMBOL_LIST_CELL;
         at = heap_resolve(heap, at + REST_OF_LIST)) {
        vector_push(heap->arena, pendings, (Pending){PENDING_APPEND, rule, 0, at + FIRST_ELEMENT});
    }
}

bool solve_appends(Heap *heap, const Pendings *pendings, uint64_t *solved, Numbers *scratch) {
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        for (uint32_t i = 0; i < pendings->count; i++) {
            if (pendings->items[i].kind != PENDING_APPEND || bits_has(solved, i)) {
                continue;
            }
            const GoalVerdict verdict = solve_append(heap, pendings->items[i].term, scratch);
            if (verdict == GOALS_FAIL) {
                return false;
            }
            has_changed |= verdict == GOALS_HOLD && bits_add(solved, i);
        }
    }
    return true;
}
