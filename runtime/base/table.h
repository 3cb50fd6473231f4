/*
 * Two hash tables with open addressing. A Table maps a pair of numbers to a number. An Interner
 * numbers byte strings in order of arrival, so that equal contents compare as equal integers.
 * To make an empty one of either kind, set its arena and leave the rest zero.
 */
#ifndef VLOT_BASE_TABLE_H
#define VLOT_BASE_TABLE_H

#include "runtime/base/arena.h"

typedef struct {
    uint32_t first, second, value;
    bool used;
} TableSlot;

typedef struct {
    Arena *arena;
    TableSlot *slots;
    uint32_t count, capacity;
} Table;

/* Returns NONE for an absent key. */
uint32_t table_get(const Table *table, uint32_t first, uint32_t second);

/* Finds the key, or adds it with the value NONE. The pointer lasts until the next key is added. */
uint32_t *table_at(Table *table, uint32_t first, uint32_t second);
void table_clear(Table *table);

typedef struct {
    const void *data; /* never moves, and is followed by a zero byte */
    uint32_t size;
} Interned;

struct InternerSlot {
    uint32_t hash;
    uint32_t successor; /* the entry's number plus one; 0 in a free slot */
};

struct Interner {
    Arena *arena;
    VECTOR(Interned) entries;
    struct InternerSlot *slots;
    uint32_t capacity;
    Arena *contents; /* if set, new strings are stored here and not in `arena` */
};

uint32_t intern(Interner *interner, const void *data, size_t size);

/* Returns NONE where `intern` would add. */
uint32_t interner_find(const Interner *interner, const void *data, size_t size);

/* Forgets all but the first `count` entries, in time proportional to the whole interner. */
void interner_truncate(Interner *interner, uint32_t count);

/* Interns, and returns whether the contents are new. */
bool interner_add(Interner *interner, const void *data, size_t size);

static inline uint32_t intern_numbers(Interner *interner, const Numbers *numbers) {
    return intern(interner, numbers->items, numbers->count * sizeof(uint32_t));
}

static inline NumberSlice interned_numbers(const Interner *interner, uint32_t number) {
    const Interned *entry = &interner->entries.items[number];
    return (NumberSlice){entry->data, entry->size / (uint32_t)sizeof(uint32_t)};
}

uint64_t hash_bytes(const void *data, size_t size);

static inline uint64_t hash_mix(uint64_t hash, uint64_t more) {
    hash = (hash ^ more) * UINT64_C(0x9E3779B97F4A7C15);
    return hash ^ (hash >> 32);
}

#endif
