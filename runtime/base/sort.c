#include "runtime/base/sort.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { SMALL_BUFFER = 2048 };

typedef struct {
    size_t size;
    int (*compare)(const void *left, const void *right);
    int (*compare_with)(const void *left, const void *right, void *data);
    void *data;
    char *buffer; /* has room for half of the items; NULL where memory is short */
} Sorter;

static inline bool is_in_order(const Sorter *sorter, const char *left, const char *right) {
    return (sorter->compare != NULL ? sorter->compare(left, right)
                                    : sorter->compare_with(left, right, sorter->data)) <= 0;
}

/* A copy of a constant size is one instruction, and any other is a call. */
static inline void copy_item(char *to, const char *from, size_t size) {
    if (size == sizeof(uint32_t)) {
        memcpy(to, from, sizeof(uint32_t));
    } else if (size == sizeof(uint64_t)) {
        memcpy(to, from, sizeof(uint64_t));
    } else {
        memcpy(to, from, size);
    }
}

/* The left half moves to the buffer, and both are merged into its place. */
static void merge(const Sorter *sorter, char *items, const char *right, const char *end) {
    const size_t size = sorter->size;
    const char *left = memcpy(sorter->buffer, items, (size_t)(right - items));
    for (; items < right && right < end; items += size) {
        const bool takes_left = is_in_order(sorter, left, right);
        copy_item(items, takes_left ? left : right, size);
        left += takes_left ? size : 0;
        right += takes_left ? 0 : size;
    }
    memcpy(items, left, (size_t)(right - items));
}

/* This takes quadratic time, but lets sorting go on without memory. */
static void merge_in_place(const Sorter *sorter, const char *items, char *right, const char *end) {
    const size_t size = sorter->size;
    for (; right < end; right += size) {
        for (char *item = right; item > items && !is_in_order(sorter, item - size, item);
             item -= size) {
            for (char *byte = item; byte < item + size; byte++) {
                const char own = *byte;
                *byte = *(byte - size);
                *(byte - size) = own;
            }
        }
    }
}

static void sort_part(const Sorter *sorter, char *items, size_t count) {
    if (count < 2) {
        return;
    }
    char *right = items + count / 2 * sorter->size;
    sort_part(sorter, items, count / 2);
    sort_part(sorter, right, count - count / 2);
    if (sorter->buffer == NULL) {
        merge_in_place(sorter, items, right, items + count * sorter->size);
    } else {
        merge(sorter, items, right, items + count * sorter->size);
    }
}

static void sort(Sorter sorter, void *items, size_t count) {
    _Alignas(max_align_t) char small[SMALL_BUFFER];
    const size_t needed = count / 2 * sorter.size;
    char *large = needed > sizeof small ? malloc(needed) : NULL;
    sorter.buffer = needed > sizeof small ? large : small;
    sort_part(&sorter, items, count);
    free(large);
}

void stable_sort(void *items, size_t count, size_t size,
                 int (*compare)(const void *left, const void *right)) {
    sort((Sorter){.size = size, .compare = compare}, items, count);
}

void stable_sort_with(void *items, size_t count, size_t size,
                      int (*compare)(const void *left, const void *right, void *data), void *data) {
    sort((Sorter){.size = size, .compare_with = compare, .data = data}, items, count);
}
