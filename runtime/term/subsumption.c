/* Whether one typed structure says no more than another. The cost is linear in the first one's
 * size. */
#include "runtime/term/snapshot.h"

typedef struct {
    const Heap *general;
    Heap *specific;
    Address *images; /* by an address in the first that has been seen; else NONE */
} Subsumption;

static bool subsumes(const Subsumption *test, Address own, Address other) {
    Heap *heap = test->specific;
    own = heap_resolve(test->general, own);
    other = heap_resolve(heap, other);
    const Cell cell = test->general->cells.items[own];
    const Cell found = heap->cells.items[other];
    if (cell_tag(cell) == CELL_ATOM) {
        return cell == found;
    }
    if (test->images[own] != NONE) {
        const Address image = heap_resolve(heap, test->images[own]);
        return image == other ||
               (cell_tag(found) == CELL_ATOM && heap->cells.items[image] == found);
    }
    test->images[own] = other;
    if (cell_tag(cell) == CELL_REFERENCE) {
        return true;
    }
    if (cell_tag(cell) != CELL_NODE && cell_tag(cell) != CELL_TYPE) {
        bool holds = cell == found && cell_tag(cell) != CELL_HIDDEN;
        for (uint32_t i = 1; holds && cell_tag(cell) == CELL_HEADER && i < structure_size(cell);
             i++) {
            holds = subsumes(test, own + i, other + i);
        }
        return holds;
    }
    if (cell != found &&
        !type_subsumes(heap->types, cell_type(heap->types, cell), cell_type(heap->types, found))) {
        return false;
    }
    for (uint32_t i = 1; cell_tag(cell) == CELL_NODE && i < structure_size(cell); i++) {
        const Address part =
            cell == found
                ? other + i
                : heap_find_feature(heap, other,
                                    heap->types->items[node_type(cell)].features.items[i - 1]);
        if (part == NONE || !subsumes(test, own + i, part)) {
            return false;
        }
    }
    return true;
}

static uint32_t count_labels(NumberSlice snapshot) {
    uint32_t count = 0;
    for (uint32_t i = 1; i < snapshot.count; i++) {
        count += cell_tag(snapshot.items[i]) == CELL_LABEL;
    }
    return count;
}

bool snapshot_subsumes(Heap *heap, NumberSlice general, NumberSlice specific) {
    const Heap view = snapshot_view(heap->types, general);
    heap->scratch.count = 0;
    vector_reserve(heap->arena, &heap->scratch, general.count);
    const Subsumption test = {&view, heap,
                              memset(heap->scratch.items, 0xFF, general.count * sizeof(Address))};
    heap_clear(heap);
    snapshot_load(heap, specific);
    return general.items[0] == 1 && specific.items[0] == 1 && subsumes(&test, 0, 0) &&
           count_labels(general) == count_labels(specific);
}
