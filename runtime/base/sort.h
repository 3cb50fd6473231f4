/*
 * A stable merge sort. The order in which `qsort` leaves equal items differs between C libraries,
 * and vlot's results must not.
 */
#ifndef VLOT_BASE_SORT_H
#define VLOT_BASE_SORT_H

#include <stddef.h>

void stable_sort(void *items, size_t count, size_t size,
                 int (*compare)(const void *left, const void *right));

/* The same, where `compare` also gets `data`. */
void stable_sort_with(void *items, size_t count, size_t size,
                      int (*compare)(const void *left, const void *right, void *data), void *data);

#endif
