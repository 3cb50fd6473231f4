/* A priority queue of numbers. The highest priority comes first, and among equals the lowest
 * number. */
#ifndef VLOT_BASE_QUEUE_H
#define VLOT_BASE_QUEUE_H

#include "runtime/base/arena.h"

typedef struct {
    double priority;
    uint32_t number;
} Queued;

typedef VECTOR(Queued) Queue;

static inline bool queued_precedes(Queued left, Queued right) {
    return (left.priority > right.priority) |
           ((left.priority == right.priority) & (left.number < right.number));
}

static inline void queue_add(Arena *arena, Queue *queue, Queued entry) {
    vector_reserve(arena, queue, 1);
    Queued *heap = queue->items;
    uint32_t at = queue->count++;
    for (; at > 0 && queued_precedes(entry, heap[(at - 1) / 2]); at = (at - 1) / 2) {
        heap[at] = heap[(at - 1) / 2];
    }
    heap[at] = entry;
}

static inline Queued queue_take(Queue *queue) {
    Queued *heap = queue->items;
    const Queued first = heap[0];
    const Queued last = vector_pop(queue);
    uint32_t at = 0;
    for (uint32_t child = 1; child < queue->count; at = child, child = 2 * at + 1) {
        child += child + 1 < queue->count && queued_precedes(heap[child + 1], heap[child]);
        if (!queued_precedes(heap[child], last)) {
            break;
        }
        heap[at] = heap[child];
    }
    heap[at] = last;
    return first;
}

/* Puts entries in the order in which a queue would give them. */
void queued_sort(Queued *entries, uint32_t count);

#endif
