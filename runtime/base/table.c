#include "runtime/base/table.h"

#include <string.h>

/* Most keys are short, so a call into the shared library would be much of the cost. */
#define XXH_INLINE_ALL
#include <xxhash.h>

enum { FIRST_CAPACITY = 16 };

uint64_t hash_bytes(const void *data, size_t size) {
    return XXH3_64bits(data, size);
}

static inline TableSlot *table_probe(const Table *table, uint32_t first, uint32_t second) {
    const uint32_t mask = table->capacity - 1;
    uint32_t at = (uint32_t)hash_mix(0, (uint64_t)first << 32 | second) & mask;
    while (table->slots[at].used &&
           (table->slots[at].first != first || table->slots[at].second != second)) {
        at = (at + 1) & mask;
    }
    return &table->slots[at];
}

uint32_t table_get(const Table *table, uint32_t first, uint32_t second) {
    if (table->count == 0) {
        return NONE;
    }
    const TableSlot *slot = table_probe(table, first, second);
    return slot->used ? slot->value : NONE;
}

static void table_grow(Table *table) {
    const Table old = *table;
    const uint32_t capacity = old.capacity == 0 ? FIRST_CAPACITY : old.capacity * 2;
    table->slots = arena_array(table->arena, TableSlot, capacity);
    table->capacity = capacity;
    for (uint32_t i = 0; i < old.capacity; i++) {
        if (old.slots[i].used) {
            *table_probe(table, old.slots[i].first, old.slots[i].second) = old.slots[i];
        }
    }
    arena_release(table->arena, old.slots, old.capacity * sizeof *old.slots);
}

uint32_t *table_at(Table *table, uint32_t first, uint32_t second) {
    if (table->count >= table->capacity / 8 * 5) {
        table_grow(table);
    }
    TableSlot *slot = table_probe(table, first, second);
    if (!slot->used) {
        *slot = (TableSlot){first, second, NONE, true};
        table->count++;
    }
    return &slot->value;
}

void table_clear(Table *table) {
    if (table->capacity > 8 * table->count + 64) {
        /* One large use must not make every later clearing slow. */
        arena_release(table->arena, table->slots, table->capacity * sizeof *table->slots);
        *table = (Table){.arena = table->arena};
    } else if (table->count > 0) {
        memset(table->slots, 0, table->capacity * sizeof *table->slots);
        table->count = 0;
    }
}

static struct InternerSlot *interner_probe(const Interner *interner, const void *data, size_t size,
                                           uint32_t hash) {
    const uint32_t mask = interner->capacity - 1;
    for (uint32_t at = hash & mask;; at = (at + 1) & mask) {
        struct InternerSlot *slot = &interner->slots[at];
        if (slot->successor == 0) {
            return slot;
        }
        if (slot->hash == hash) {
            const Interned *entry = &interner->entries.items[slot->successor - 1];
            if (entry->size == size && (size == 0 || memcmp(entry->data, data, size) == 0)) {
                return slot;
            }
        }
    }
}

static void interner_grow(Interner *interner) {
    const uint32_t capacity = interner->capacity == 0 ? FIRST_CAPACITY : interner->capacity * 2;
    struct InternerSlot *slots = arena_array(interner->arena, struct InternerSlot, capacity);
    for (uint32_t i = 0; i < interner->capacity; i++) {
        if (interner->slots[i].successor != 0) {
            uint32_t at = interner->slots[i].hash & (capacity - 1);
            while (slots[at].successor != 0) {
                at = (at + 1) & (capacity - 1);
            }
            slots[at] = interner->slots[i];
        }
    }
    arena_release(interner->arena, interner->slots, interner->capacity * sizeof *slots);
    interner->slots = slots;
    interner->capacity = capacity;
}

uint32_t intern(Interner *interner, const void *data, size_t size) {
    if (interner->entries.count >= interner->capacity / 2) {
        interner_grow(interner);
    }
    const uint32_t hash = (uint32_t)hash_bytes(data, size);
    struct InternerSlot *slot = interner_probe(interner, data, size, hash);
    if (slot->successor == 0) {
        Arena *arena = interner->contents != NULL ? interner->contents : interner->arena;
        const Interned entry = {arena_string(arena, data, size), (uint32_t)size};
        vector_push(interner->arena, &interner->entries, entry);
        *slot = (struct InternerSlot){hash, interner->entries.count};
    }
    return slot->successor - 1;
}

uint32_t interner_find(const Interner *interner, const void *data, size_t size) {
    if (interner->capacity == 0) {
        return NONE;
    }
    return interner_probe(interner, data, size, (uint32_t)hash_bytes(data, size))->successor - 1;
}

void interner_truncate(Interner *interner, uint32_t count) {
    memset(interner->slots, 0, interner->capacity * sizeof *interner->slots);
    interner->entries.count = count;
    for (uint32_t i = 0; i < count; i++) {
        const Interned entry = interner->entries.items[i];
        const uint32_t hash = (uint32_t)hash_bytes(entry.data, entry.size);
        *interner_probe(interner, entry.data, entry.size, hash) =
            (struct InternerSlot){hash, i + 1};
    }
}

bool interner_add(Interner *interner, const void *data, size_t size) {
    const uint32_t next = interner->entries.count;
    return intern(interner, data, size) == next;
}
