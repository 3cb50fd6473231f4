/* Makes objects, and collects them by mark and sweep. */
#include "runtime/vm/vm.h"

#include <string.h>

enum { LEAST_GROWTH = 1 << 20 };

String *blank_string(Vm *vm, size_t length) {
    String *string = object_create(vm, VALUE_STRING, sizeof *string + length + 1);
    string->length = (uint32_t)length;
    string->hash = 0;
    string->text[length] = '\0';
    return string;
}

Value string_value(Vm *vm, Slice text) {
    String *string = blank_string(vm, text.length);
    if (text.length > 0) {
        memcpy(string->text, text.start, text.length);
    }
    return object_value(&string->object);
}

Value symbol_value(Vm *vm, Symbol symbol) {
    return string_value(vm, symbol_slice(vm->context, symbol));
}

Value list_value(Vm *vm) {
    return object_value(object_create(vm, VALUE_LIST, sizeof(List)));
}

void list_push(Vm *vm, List *list, Value value) {
    if (list->count == list->capacity) {
        if (list->capacity > INT32_MAX / 2) {
            fail(vm->context, FAILURE_LIMIT, NOWHERE, "a list cannot have more than 2^30 elements");
        }
        const uint32_t capacity = list->capacity == 0 ? 4 : list->capacity * 2;
        list->items = memory_resize(vm->context, list->items, list->capacity * sizeof(Value),
                                    array_size(capacity, sizeof(Value)));
        list->capacity = capacity;
    }
    list->items[list->count++] = value;
}

Value handle_value(Vm *vm, const HandleClass *class, Arena *arena, void *data, Value owner) {
    List *held = list_value(vm).list;
    Handle *handle = object_create(vm, VALUE_HANDLE, sizeof *handle);
    *handle = (Handle){handle->object, class, arena, data, .owner = owner, .held = held};
    arena_keep(arena);
    return object_value(&handle->object);
}

static void mark_object(Vm *vm, Object *object) {
    if (object != NULL && !object->is_marked) {
        object->is_marked = true;
        object->link = vm->gray;
        vm->gray = object;
    }
}

void mark_value(Vm *vm, Value value) {
    if (value.type >= VALUE_BIG) {
        mark_object(vm, value.object);
    }
}

static void mark_values(Vm *vm, const Value *values, size_t count) {
    for (size_t i = 0; i < count; i++) {
        mark_value(vm, values[i]);
    }
}

static void mark_closure(Vm *vm, const Closure *closure) {
    mark_object(vm, &closure->function->module->handle->object);
    for (uint32_t i = 0; i < closure->function->captures.count; i++) {
        mark_object(vm, (Object *)closure->upvalues[i]);
    }
}

static void mark_parts(Vm *vm, Value value) {
    switch (value.type) {
    case VALUE_LIST:
        mark_values(vm, value.list->items, value.list->count);
        break;
    case VALUE_MAP:
        for (uint32_t i = 0; i < value.map->used; i++) {
            mark_value(vm, value.map->entries[i].key);
            mark_value(vm, value.map->entries[i].value);
        }
        break;
    case VALUE_TERM:
        mark_object(vm, value.term->owner);
        break;
    case VALUE_CLOSURE:
        mark_closure(vm, value.closure);
        break;
    case VALUE_UPVALUE:
        mark_value(vm, *((const Upvalue *)value.object)->place);
        break;
    case VALUE_HANDLE:
        mark_value(vm, value.handle->owner);
        mark_object(vm, &value.handle->held->object);
        if (value.handle->class->mark != NULL) {
            value.handle->class->mark(vm, value.handle);
        }
        break;
    default:
        break;
    }
}

static void mark_roots(Vm *vm) {
    Value *top = vm->frames.count == 0 ? vm->stack : vector_last(&vm->frames).top;
    mark_values(vm, vm->stack, (size_t)(top - vm->stack));
    /* What lies above may be freed now, and a later frame must not find it there. */
    vm->highest_used = top;
    for (Upvalue *open = vm->open_upvalues; open != NULL; open = open->next_open) {
        mark_object(vm, &open->object);
    }
    mark_values(vm, vm->library.items, vm->library.count);
    mark_object(vm, &vm->modules->object);
    mark_object(vm, &vm->kept->object);
    mark_value(vm, vm->arguments);
    mark_value(vm, vm->thrown);
}

void collect_garbage(Vm *vm) {
    mark_roots(vm);
    while (vm->gray != NULL) {
        Object *object = vm->gray;
        vm->gray = object->link;
        mark_parts(vm, object_value(object));
    }
    free_unmarked_objects(vm);
    /* Garbage must not be what reaches the memory limit. */
    const size_t used = vm->context->memory_used;
    const uint64_t limit = vm->context->limits.memory + vm->context->memory_exempt;
    const uint64_t room = limit > used ? (limit - used) / 4 : 0;
    const size_t live = used - STACK_SIZE * sizeof(Value);
    vm->next_collection =
        vm->collects_always ? 0 : used + (live < room ? live : (size_t)room) + LEAST_GROWTH;
}
