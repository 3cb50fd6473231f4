#include "runtime/base/queue.h"

#include <stdlib.h>

static int compare_queued(const void *left, const void *right) {
    const Queued *first = left;
    const Queued *second = right;
    return (int)queued_precedes(*second, *first) - (int)queued_precedes(*first, *second);
}

void queued_sort(Queued *entries, uint32_t count) {
    if (count > 1) {
        stable_sort(entries, count, sizeof *entries, compare_queued);
    }
}
