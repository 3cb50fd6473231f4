/* Calls into shared libraries, through libffi. A function's description is prepared once. */
#include "runtime/base/source.h"
#include "runtime/lib/argument.h"
#include "runtime/vm/number.h"

#ifdef HAVE_LIBFFI
#include <dlfcn.h>
#include <errno.h>
#include <ffi.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

typedef enum {
    KIND_SIGNED,
    KIND_UNSIGNED,
    KIND_BOOLEAN,
    KIND_REAL,
    KIND_STRING,
    KIND_POINTER,
    KIND_VOID
} ForeignKind;

static const struct {
    const char *name;
    ForeignKind kind;
    ffi_type *type;
} base_types[] = {
    {"int", KIND_SIGNED, &ffi_type_sint},         {"long", KIND_SIGNED, &ffi_type_slong},
    {"unsigned", KIND_UNSIGNED, &ffi_type_uint},  {"size", KIND_UNSIGNED, &ffi_type_ulong},
    {"int8", KIND_SIGNED, &ffi_type_sint8},       {"int16", KIND_SIGNED, &ffi_type_sint16},
    {"int32", KIND_SIGNED, &ffi_type_sint32},     {"int64", KIND_SIGNED, &ffi_type_sint64},
    {"uint8", KIND_UNSIGNED, &ffi_type_uint8},    {"uint16", KIND_UNSIGNED, &ffi_type_uint16},
    {"uint32", KIND_UNSIGNED, &ffi_type_uint32},  {"uint64", KIND_UNSIGNED, &ffi_type_uint64},
    {"bool", KIND_BOOLEAN, &ffi_type_uint8},      {"float", KIND_REAL, &ffi_type_float},
    {"double", KIND_REAL, &ffi_type_double},      {"string", KIND_STRING, &ffi_type_pointer},
    {"pointer", KIND_POINTER, &ffi_type_pointer}, {"void", KIND_VOID, &ffi_type_void},
};

typedef struct {
    Symbol name; /* of a parameter */
    uint32_t base;
    bool is_array;
} Type;

typedef struct {
    Symbol name;
    void *library;
    void (*function)(void);
    ffi_cif description;
    Type result, *parameters;
} Foreign;

typedef union {
    int8_t int8;
    int16_t int16;
    int32_t int32;
    int64_t int64;
    uint8_t uint8;
    uint16_t uint16;
    uint32_t uint32;
    uint64_t uint64;
    float single;
    double real;
    void *pointer;
    ffi_arg widened; /* libffi gives a narrow integer result as this */
} Slot;

static const HandleClass foreign_class = {"foreign function", NULL, NULL};
static const HandleClass pointer_class = {"pointer", NULL, NULL};

/* An array's type comes as a list of its elements'. */
static Type read_type(Vm *vm, Value type, Symbol name) {
    const char *names[COUNT_OF(base_types)];
    for (size_t i = 0; i < COUNT_OF(base_types); i++) {
        names[i] = base_types[i].name;
    }
    const bool is_array = type.type == VALUE_LIST;
    const Type read = {name,
                       choose_name(vm->context, "a C type",
                                   string_slice((is_array ? type.list->items[0] : type).string),
                                   names, COUNT_OF(names)),
                       is_array};
    if (name == NO_SYMBOL ? is_array : base_types[read.base].kind == KIND_VOID) {
        vm_fail(vm, is_array && name == NO_SYMBOL ? "a result cannot be an array, since C does not "
                                                    "say how long it is; pass one in to be filled"
                                                  : "only a result can be void");
    }
    return read;
}

static ffi_type *passed_type(Type type) {
    return type.is_array ? &ffi_type_pointer : base_types[type.base].type;
}

static void close_library(void *resource) {
    if (((Foreign *)resource)->library != NULL) {
        dlclose(((Foreign *)resource)->library);
    }
}

static Value declare_foreign(const Call *call) {
    enum { LIBRARY, NAME, RESULT, PARAMETERS };
    Vm *vm = call->vm;
    Arena *arena = arena_open(vm->context);
    const uint32_t count = (call->count - PARAMETERS) / 2;
    Foreign *foreign = arena_new(arena, Foreign);
    ffi_type **types = arena_array(arena, ffi_type *, count);
    *foreign = (Foreign){symbol_argument(call, NAME),
                         .result = read_type(vm, call->arguments[RESULT], NO_SYMBOL),
                         .parameters = arena_array(arena, Type, count)};
    for (uint32_t i = 0; i < count; i++) {
        foreign->parameters[i] = read_type(vm, call->arguments[PARAMETERS + 2 * i + 1],
                                           symbol_argument(call, PARAMETERS + 2 * i));
        types[i] = passed_type(foreign->parameters[i]);
    }
    const char *path = path_argument(call, LIBRARY);
    const Source *script = frame_location(&vector_last(&vm->frames)).source;
    arena_defer(arena, close_library, foreign);
    /* The library stays loaded, since pointers into it can outlive this function. */
    foreign->library =
        dlopen(strchr(path, '/') == NULL ? path : path_beside(arena, script->path, path),
               RTLD_NOW | RTLD_NODELETE);
    if (foreign->library == NULL) {
        vm_fail(vm, "cannot open the library: %s", dlerror());
    }
    void *address = dlsym(foreign->library, symbol_text(vm->context, foreign->name));
    if (address == NULL) {
        vm_fail(vm, "%s has no function '%s'", path, symbol_text(vm->context, foreign->name));
    }
    memcpy((void *)&foreign->function, (const void *)&address, sizeof address);
    if (ffi_prep_cif(&foreign->description, FFI_DEFAULT_ABI, count, passed_type(foreign->result),
                     types) != FFI_OK) {
        vm_fail(vm, "these types cannot be passed on this machine");
    }
    return handle_value(vm, &foreign_class, arena, foreign, NIL);
}

static bool store_integer(Slot *slot, size_t size, bool is_signed, Value value) {
    if (value.type == VALUE_BIG && size == sizeof(uint64_t) && !is_signed) {
        errno = 0;
        slot->uint64 = strtoull(value.string->text, NULL, 10);
        return errno == 0 && value.string->text[0] != '-';
    }
    const int64_t highest =
        size == sizeof(int64_t) ? INT64_MAX : (INT64_C(1) << (CHAR_BIT * size - is_signed)) - 1;
    if (value.type != VALUE_INTEGER || value.integer > highest ||
        value.integer < (is_signed ? -highest - 1 : 0)) {
        return false;
    }
    *slot = size == 1   ? (Slot){.uint8 = (uint8_t)value.integer}
            : size == 2 ? (Slot){.uint16 = (uint16_t)value.integer}
            : size == 4 ? (Slot){.uint32 = (uint32_t)value.integer}
                        : (Slot){.int64 = value.integer};
    return true;
}

/* C gets a copy of a string, since it may write to it. */
static bool store(Arena *scratch, Slot *slot, uint32_t base, Value value) {
    const size_t size = base_types[base].type->size;
    switch (base_types[base].kind) {
    case KIND_BOOLEAN:
        slot->uint8 = value.type == VALUE_BOOLEAN && value.boolean;
        return value.type == VALUE_BOOLEAN;
    case KIND_REAL:
        if (is_number(value)) {
            *slot = size == sizeof(float) ? (Slot){.single = (float)number_as_real(value)}
                                          : (Slot){.real = number_as_real(value)};
        }
        return is_number(value);
    case KIND_STRING:
        if (value.type != VALUE_STRING || strlen(value.string->text) != value.string->length) {
            return false;
        }
        slot->pointer = arena_string(scratch, value.string->text, value.string->length);
        return true;
    case KIND_POINTER:
        slot->pointer = is_handle(value, &pointer_class) ? value.handle->data : NULL;
        return slot->pointer != NULL || value.type == VALUE_NIL;
    default:
        return store_integer(slot, size, base_types[base].kind == KIND_SIGNED, value);
    }
}

static Value load(Vm *vm, Arena *scratch, const Slot *slot, uint32_t base) {
    const size_t size = base_types[base].type->size;
    switch (base_types[base].kind) {
    case KIND_SIGNED:
        return integer_value(size == 1   ? slot->int8
                             : size == 2 ? slot->int16
                             : size == 4 ? slot->int32
                                         : slot->int64);
    case KIND_UNSIGNED:
        return number_read(vm, format_string(scratch, "%llu",
                                             (unsigned long long)(size == 1   ? slot->uint8
                                                                  : size == 2 ? slot->uint16
                                                                  : size == 4 ? slot->uint32
                                                                              : slot->uint64)));
    case KIND_BOOLEAN:
        return boolean_value(slot->uint8 != 0);
    case KIND_REAL:
        return real_value(size == sizeof(float) ? slot->single : slot->real);
    case KIND_STRING:
        return slot->pointer == NULL
                   ? NIL
                   : string_value(vm, normalise(scratch, slice_of(slot->pointer), NOWHERE));
    case KIND_POINTER:
        return slot->pointer == NULL
                   ? NIL
                   : handle_value(vm, &pointer_class, arena_open(vm->context), slot->pointer, NIL);
    default:
        return NIL;
    }
}

/* An array is followed by one zero element, and then by a copy of itself, to see what C has
 * changed. */
static void pass(Vm *vm, Arena *scratch, const Foreign *foreign, Type type, Value value,
                 Slot *slot) {
    const size_t size = base_types[type.base].type->size;
    const uint32_t count = type.is_array && value.type == VALUE_LIST ? value.list->count : 0;
    bool fits = type.is_array ? value.type == VALUE_LIST : store(scratch, slot, type.base, value);
    char *array = arena_zeroed(scratch, (2 * (size_t)count + 1) * size);
    for (uint32_t i = 0; i < count && fits; i++) {
        fits = store(scratch, slot, type.base, value.list->items[i]);
        memcpy(array + i * size, slot, size);
        memcpy(array + (count + 1 + (size_t)i) * size, slot, size);
    }
    if (!fits) {
        vm_fail(vm, "%s needs %s%s as its '%s', and %s is not one",
                symbol_text(vm->context, foreign->name), type.is_array ? "a list of " : "a C ",
                base_types[type.base].name, symbol_text(vm->context, type.name),
                describe_value(vm, value));
    }
    if (type.is_array) {
        slot->pointer = array;
    }
}

static void take_changes(Vm *vm, Arena *scratch, Type type, List *list, const char *array) {
    const size_t size = base_types[type.base].type->size;
    for (size_t i = 0; i < list->count; i++) {
        if (memcmp(array + i * size, array + (list->count + 1 + i) * size, size) != 0) {
            Slot slot = {0};
            memcpy(&slot, array + i * size, size);
            check_changeable(vm, &list->object);
            list->items[i] = load(vm, scratch, &slot, type.base);
        }
    }
}

static Value call_foreign(const Call *call) {
    Vm *vm = call->vm;
    Foreign *foreign = call->arguments[0].handle->data;
    const uint32_t count = call->count - 1;
    Arena *scratch = arena_open(vm->context);
    Slot *slots = arena_array(scratch, Slot, count);
    void **addresses = arena_array(scratch, void *, count);
    for (uint32_t i = 0; i < count; i++) {
        pass(vm, scratch, foreign, foreign->parameters[i], call->arguments[i + 1], &slots[i]);
        addresses[i] = &slots[i];
    }
    Slot result = {0};
    ffi_call(&foreign->description, foreign->function, &result, addresses);
    const size_t size = base_types[foreign->result.base].type->size;
    if (base_types[foreign->result.base].kind <= KIND_BOOLEAN && size < sizeof(ffi_arg)) {
        store_integer(
            &result, size, false,
            integer_value((int64_t)(result.widened & ((UINT64_C(1) << CHAR_BIT * size) - 1))));
    }
    for (uint32_t i = 0; i < count; i++) {
        if (foreign->parameters[i].is_array) {
            take_changes(vm, scratch, foreign->parameters[i], call->arguments[i + 1].list,
                         slots[i].pointer);
        }
    }
    const Value value = load(vm, scratch, &result, foreign->result.base);
    arena_close(scratch);
    return value;
}
#else
static Value declare_foreign(const Call *call) {
    fail_without(call->vm->context, "libffi", "call C");
}

static Value call_foreign(const Call *call) {
    return declare_foreign(call);
}
#endif

static const BuiltinDefinition definitions[] = {
    {"%foreign(library, ...)", declare_foreign, NULL, PRIVILEGED},
    {"%call foreign(function, ...)", call_foreign, NULL, PURE},
};

DEFINE_TOPIC(foreign_topic, NULL, definitions);
