#include "runtime/base/arena.h"

#include "runtime/base/diagnostic.h"

#include <stdlib.h>
#include <string.h>

/* To ASan a chunk is one block, unless it is told where the allocations end. */
#ifdef UNDER_ASAN
#include <sanitizer/asan_interface.h>
enum { GAP = 8 };
#else
#define ASAN_POISON_MEMORY_REGION(start, size) ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(start, size) ((void)0)
enum { GAP = 0 };
#endif

enum {
    /* From this size on an allocation has its own block, so that it can grow in place. */
    LARGE = 2048,
    FIRST_CHUNK = 4096,
    LARGEST_CHUNK = 65536,
};

typedef struct Block {
    _Alignas(8) struct Block *previous; /* what follows the header is so aligned */
    struct Block *next;
    size_t size; /* with this header */
} Block;

typedef struct Cleanup {
    struct Cleanup *next;
    void (*release)(void *resource);
    void *resource;
} Cleanup;

struct Arena {
    Context *context;
    Arena *older;
    uint64_t number; /* in order of opening; 0 once kept */
    Block blocks;    /* the head of a ring */
    Cleanup *cleanups;
    char *free;
    size_t room, chunk_size;
    size_t size; /* of its blocks' contents */
};

Arena *arena_open(Context *context) {
    Arena *arena = memory_resize(context, NULL, 0, sizeof *arena);
    *arena = (Arena){
        .context = context,
        .older = context->newest_open,
        .number = ++context->arenas_opened,
        .blocks = {&arena->blocks, &arena->blocks, 0},
        .chunk_size = FIRST_CHUNK,
    };
    context->newest_open = arena;
    return arena;
}

void arena_keep(Arena *arena) {
    if (arena->number == 0) {
        return;
    }
    Arena **link = &arena->context->newest_open;
    while (*link != arena) {
        link = &(*link)->older;
    }
    *link = arena->older;
    arena->number = 0;
}

void arena_close(Arena *arena) {
    if (arena == NULL) {
        return;
    }
    arena_keep(arena);
    for (const Cleanup *cleanup = arena->cleanups; cleanup != NULL; cleanup = cleanup->next) {
        cleanup->release(cleanup->resource);
    }
    for (Block *block = arena->blocks.next; block != &arena->blocks;) {
        Block *next = block->next;
        memory_resize(arena->context, block, block->size, 0);
        block = next;
    }
    memory_resize(arena->context, arena, sizeof *arena, 0);
}

void arenas_close_since(Context *context, uint64_t arenas_opened) {
    while (context->newest_open != NULL && context->newest_open->number > arenas_opened) {
        arena_close(context->newest_open);
    }
}

Context *arena_context(const Arena *arena) {
    return arena->context;
}

size_t arena_size(const Arena *arena) {
    return arena->size;
}

void arena_defer(Arena *arena, void (*release)(void *resource), void *resource) {
    Cleanup *cleanup = arena_allocate(arena, sizeof *cleanup);
    *cleanup = (Cleanup){arena->cleanups, release, resource};
    arena->cleanups = cleanup;
}

static void *link_block(Block *block, size_t size) {
    block->size = sizeof *block + size;
    block->previous->next = block;
    block->next->previous = block;
    return block + 1;
}

static void *add_block(Arena *arena, size_t size) {
    memory_require(arena->context, size);
    Block *block = memory_resize(arena->context, NULL, 0, sizeof *block + size);
    arena->size += size;
    block->previous = &arena->blocks;
    block->next = arena->blocks.next;
    return link_block(block, size);
}

void *arena_allocate(Arena *arena, size_t size) {
    if (size >= LARGE) {
        return add_block(arena, size);
    }
    const size_t taken = (size + GAP + 7) & ~(size_t)7;
    if (taken >= arena->room) {
        arena->free = add_block(arena, arena->chunk_size);
        arena->room = arena->chunk_size;
        ASAN_POISON_MEMORY_REGION(arena->free, arena->room);
        if (arena->chunk_size < LARGEST_CHUNK) {
            arena->chunk_size *= 2;
        }
    }
    void *memory = arena->free;
    ASAN_UNPOISON_MEMORY_REGION(memory, size);
    arena->free += taken;
    arena->room -= taken;
    return memory;
}

void *arena_zeroed(Arena *arena, size_t size) {
    return memset(arena_allocate(arena, size), 0, size);
}

void *arena_copy(Arena *arena, const void *data, size_t size) {
    void *copy = arena_allocate(arena, size);
    return size == 0 ? copy : memcpy(copy, data, size);
}

char *arena_string(Arena *arena, const char *text, size_t length) {
    char *copy = arena_allocate(arena, length + 1);
    if (length > 0) {
        memcpy(copy, text, length);
    }
    copy[length] = '\0';
    return copy;
}

void arena_release(Arena *arena, void *memory, size_t size) {
    if (size >= LARGE) {
        Block *block = (Block *)memory - 1;
        block->previous->next = block->next;
        block->next->previous = block->previous;
        arena->size -= block->size - sizeof *block;
        memory_resize(arena->context, block, block->size, 0);
    }
}

void *vector_grow(Arena *arena, void *items, uint32_t *capacity, uint64_t needed,
                  size_t item_size) {
    if (needed > INT32_MAX) {
        fail(arena->context, FAILURE_LIMIT, NOWHERE, "a table outgrew 2^31 entries");
    }
    const size_t old_size = *capacity * item_size;
    size_t larger = *capacity < 2 ? 2 : (size_t)*capacity * 2;
    if (old_size > (size_t)64 << 20) {
        larger = *capacity + *capacity / 4; /* doubling would waste much of the memory budget */
    }
    larger = needed > larger ? (size_t)needed : larger;
    const size_t new_size = array_size(larger, item_size);
    void *grown = NULL;
    if (old_size >= LARGE) {
        Block *block = (Block *)items - 1;
        block = memory_resize(arena->context, block, block->size, sizeof *block + new_size);
        arena->size += sizeof *block + new_size - block->size;
        grown = link_block(block, new_size);
    } else {
        grown = arena_allocate(arena, new_size);
        if (old_size > 0) {
            memcpy(grown, items, old_size);
        }
    }
    *capacity = (uint32_t)larger;
    return grown;
}

void numbers_append(Arena *arena, Numbers *numbers, const uint32_t *more, uint32_t count) {
    if (count > 0) {
        vector_reserve(arena, numbers, count);
        memcpy(numbers->items + numbers->count, more, count * sizeof *more);
        numbers->count += count;
    }
}

void numbers_reverse(Numbers *numbers) {
    for (uint32_t low = 0, high = numbers->count; low + 1 < high; low++, high--) {
        const uint32_t swapped = numbers->items[low];
        numbers->items[low] = numbers->items[high - 1];
        numbers->items[high - 1] = swapped;
    }
}

bool numbers_contain(const Numbers *numbers, uint32_t number) {
    for (uint32_t i = 0; i < numbers->count; i++) {
        if (numbers->items[i] == number) {
            return true;
        }
    }
    return false;
}

static int compare_numbers(const void *left, const void *right) {
    const uint32_t first = *(const uint32_t *)left;
    const uint32_t second = *(const uint32_t *)right;
    return (first > second) - (first < second);
}

uint32_t several_numbers_make_set(uint32_t *numbers, uint32_t count) {
    stable_sort(numbers, count, sizeof *numbers, compare_numbers);
    uint32_t kept = 1;
    for (uint32_t i = 1; i < count; i++) {
        if (numbers[i] != numbers[kept - 1]) {
            numbers[kept++] = numbers[i];
        }
    }
    return kept;
}
