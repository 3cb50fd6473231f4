/*
 * Where objects live. Small ones of one size share a page, so that making one takes the next free
 * cell, and a sweep reads memory in order. A large one has a page to itself.
 */
#include "runtime/vm/vm.h"

#include <string.h>

enum { PAGE_SIZE = 16000 };

typedef struct Page {
    _Alignas(8) struct Page *next; /* the cells after this header are so aligned */
    uint32_t cell_size, cell_count;
} Page;

static Object *cell_at(Page *page, uint32_t number) {
    return (Object *)((char *)(page + 1) + (size_t)number * page->cell_size);
}

static size_t page_size(const Page *page) {
    return sizeof *page + (size_t)page->cell_count * page->cell_size;
}

/* A free cell has the type VALUE_ABSENT. */
static Object *add_page(Vm *vm, size_t cell_size, bool is_shared) {
    const Page header = {vm->pages, (uint32_t)cell_size,
                         is_shared ? (uint32_t)(PAGE_SIZE / cell_size) : 1};
    Page *page = memory_resize(vm->context, NULL, 0, page_size(&header));
    *page = header;
    vm->pages = page;
    for (uint32_t i = 0; i < page->cell_count; i++) {
        *cell_at(page, i) =
            (Object){.link = i + 1 < page->cell_count ? cell_at(page, i + 1) : NULL};
    }
    return cell_at(page, 0);
}

void *object_create(Vm *vm, ValueType type, size_t size) {
    if (size > INT32_MAX) {
        fail(vm->context, FAILURE_LIMIT, NOWHERE, "a value cannot be larger than 2 GB");
    }
    spend_work(vm->context, STEPS_PER_TURN + size / 8);
    const size_t class = (size + SIZE_STEP - 1) / SIZE_STEP;
    Object *object = NULL;
    if (class < SIZE_CLASSES) {
        object = vm->free_cells[class] != NULL ? vm->free_cells[class]
                                               : add_page(vm, class * SIZE_STEP, true);
        vm->free_cells[class] = object->link;
    } else {
        object = add_page(vm, size, false);
    }
    *object = (Object){.type = (uint8_t)type, .is_from_test = vm->tests_running > 0};
    if (type != VALUE_STRING) {
        memset(object + 1, 0, size - sizeof *object);
    }
    return object;
}

static void release_parts(Vm *vm, Object *object) {
    const Value value = object_value(object);
    if (value.type == VALUE_LIST) {
        memory_resize(vm->context, value.list->items, value.list->capacity * sizeof(Value), 0);
    } else if (value.type == VALUE_MAP) {
        memory_resize(vm->context, value.map->entries, map_storage_size(value.map->capacity), 0);
    } else if (value.type == VALUE_HANDLE) {
        arena_close(value.handle->arena);
    }
    object->type = VALUE_ABSENT;
}

/* Returns false, and offers none of its cells, if nothing on the page lives. */
static bool sweep_page(Vm *vm, Page *page) {
    Object **free_cells =
        page->cell_count > 1 ? &vm->free_cells[page->cell_size / SIZE_STEP] : &(Object *){NULL};
    Object *first = *free_cells;
    bool is_used = false;
    for (uint32_t i = page->cell_count; i-- > 0;) {
        Object *object = cell_at(page, i);
        if (object->is_marked) {
            object->is_marked = false;
            is_used = true;
        } else {
            release_parts(vm, object);
            object->link = first;
            first = object;
        }
    }
    *free_cells = is_used ? first : *free_cells;
    return is_used;
}

void free_unmarked_objects(Vm *vm) {
    memset((void *)vm->free_cells, 0, sizeof vm->free_cells);
    for (Page **link = &vm->pages; *link != NULL;) {
        Page *page = *link;
        if (sweep_page(vm, page)) {
            link = &page->next;
        } else {
            *link = page->next;
            memory_resize(vm->context, page, page_size(page), 0);
        }
    }
}
