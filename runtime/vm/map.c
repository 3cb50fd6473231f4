/* Maps that keep their order: an array of entries, and a hash table of their numbers. */
#include "runtime/vm/vm.h"

#include <string.h>

Value map_value(Vm *vm) {
    return object_value(object_create(vm, VALUE_MAP, sizeof(Map)));
}

size_t map_storage_size(uint32_t capacity) {
    return array_size(capacity, sizeof(MapEntry) + 2 * sizeof(uint32_t));
}

/* Strings and integers are most keys, and need no general comparison among themselves. */
static inline bool is_key(Vm *vm, const Value *known, Value key) {
    if (known->type == VALUE_STRING && key.type == VALUE_STRING) {
        const String *string = known->string;
        return string == key.string ||
               (string->hash == key.string->hash && string->length == key.string->length &&
                memcmp(string->text, key.string->text, string->length) == 0);
    }
    if (known->type == VALUE_INTEGER && key.type == VALUE_INTEGER) {
        return known->integer == key.integer;
    }
    return values_equal(vm, *known, key);
}

static inline uint32_t *find_slot(Vm *vm, const Map *map, Value key) {
    uint32_t *slots = (uint32_t *)(map->entries + map->capacity);
    const uint32_t mask = 2 * map->capacity - 1;
    const uint64_t hash = key.type == VALUE_STRING && key.string->hash != 0 ? key.string->hash
                          : key.type == VALUE_INTEGER ? number_hash((double)key.integer)
                                                      : value_hash(vm, key);
    uint32_t at = (uint32_t)hash & mask;
    while (slots[at] != 0 && !is_key(vm, &map->entries[slots[at] - 1].key, key)) {
        at = (at + 1) & mask;
    }
    return &slots[at];
}

static MapEntry *find_entry(Vm *vm, const Map *map, Value key) {
    const uint32_t slot = map->count == 0 ? 0 : *find_slot(vm, map, key);
    return slot == 0 ? NULL : &map->entries[slot - 1];
}

Value map_get(Vm *vm, const Map *map, Value key) {
    const MapEntry *entry = find_entry(vm, map, key);
    return entry == NULL ? ABSENT : entry->value;
}

static void rebuild(Vm *vm, Map *map) {
    uint32_t capacity = 4;
    while (capacity <= map->count + map->count / 2) {
        capacity *= 2;
    }
    const Map old = *map;
    map->entries = memory_resize(vm->context, NULL, 0, map_storage_size(capacity));
    map->capacity = capacity;
    map->used = 0;
    memset(map->entries + capacity, 0, 2 * sizeof(uint32_t) * capacity);
    for (uint32_t i = 0; i < old.used; i++) {
        if (old.entries[i].key.type != VALUE_ABSENT) {
            map->entries[map->used++] = old.entries[i];
        }
    }
    memory_resize(vm->context, old.entries, map_storage_size(old.capacity), 0);
    for (uint32_t i = 0; i < map->used; i++) {
        *find_slot(vm, map, map->entries[i].key) = i + 1;
    }
}

Value copy_key(Vm *vm, Value key) {
    if (key.type != VALUE_LIST) {
        return key;
    }
    const Value copy = list_value(vm);
    for (uint32_t i = 0; i < key.list->count; i++) {
        list_push(vm, copy.list, copy_key(vm, key.list->items[i]));
    }
    return copy;
}

void map_set(Vm *vm, Map *map, Value key, Value value) {
    if (map->used == map->capacity && find_entry(vm, map, key) == NULL) {
        rebuild(vm, map);
    }
    uint32_t *slot = find_slot(vm, map, key);
    if (*slot == 0) {
        map->entries[map->used].key = copy_key(vm, key);
        *slot = ++map->used;
        map->count++;
    }
    map->entries[*slot - 1].value = value;
}

void map_set_field(Vm *vm, Map *map, const char *name, Value value) {
    map_set(vm, map, string_value(vm, slice_of(name)), value);
}

Value map_remove(Vm *vm, Map *map, Value key) {
    MapEntry *entry = find_entry(vm, map, key);
    if (entry == NULL) {
        return ABSENT;
    }
    const Value value = entry->value;
    *entry = (MapEntry){ABSENT, ABSENT};
    map->count--;
    return value;
}
