/*
 * The values of scripts. Small ones are held in place. All others are objects, which the collector
 * owns; it runs only between instructions, so C code may hold new objects without rooting them as
 * long as it does not call back into a script.
 */
#ifndef VLOT_VM_VALUE_H
#define VLOT_VM_VALUE_H

#include "runtime/term/term.h"

typedef struct Vm Vm;
typedef struct Function Function;
typedef struct Module Module;
typedef struct Builtin Builtin;

typedef enum {
    VALUE_ABSENT, /* an argument or global that has no value; scripts never see it */
    VALUE_NIL,
    VALUE_BOOLEAN,
    VALUE_INTEGER,
    VALUE_REAL,
    VALUE_BUILTIN,
    VALUE_BIG, /* an integer that does not fit in 64 bits; objects begin here */
    VALUE_STRING,
    VALUE_LIST,
    VALUE_MAP,
    VALUE_RANGE,
    VALUE_TERM, /* also a bag or a tree */
    VALUE_CLOSURE,
    VALUE_UPVALUE,
    VALUE_HANDLE,
} ValueType;

/* The header with which every garbage-collected object begins. */
typedef struct Object {
    /* The next cell of the free list, or of the gray list, which lets marking avoid recursion. */
    struct Object *link;
    uint8_t type;
    bool is_marked;
    bool is_from_test; /* made while a `where` test ran, which may therefore change it */
} Object;

/* A script's value: a tagged union that is passed by value. */
typedef struct {
    ValueType type;
    union {
        bool boolean;
        int64_t integer;
        double real;
        const Builtin *builtin;
        Object *object;
        struct String *string; /* also the decimal digits of a VALUE_BIG */
        struct List *list;
        struct Map *map;
        struct IntegerRange *range;
        struct TermObject *term;
        struct Closure *closure;
        struct Handle *handle;
    };
} Value;

typedef VECTOR(Value) Values;

typedef struct String {
    Object object;
    uint32_t length;
    uint32_t hash; /* 0 until it is needed */
    char text[];   /* UTF-8, unless it is a file's name; followed by a zero byte */
} String;

typedef struct List {
    Object object;
    Value *items;
    uint32_t count, capacity;
} List;

typedef struct {
    Value key, value; /* the key is absent in an entry that was removed */
} MapEntry;

/* A hash map that keeps its entries in order of insertion. */
typedef struct Map {
    Object object;
    MapEntry *entries; /* followed by twice as many slots, each an entry's number plus one */
    uint32_t count, used, capacity; /* `used` also counts the removed entries */
} Map;

typedef struct IntegerRange {
    Object object;
    int64_t first, step;
    uint64_t count;
} IntegerRange;

/* A Term as a script's value. It either has its own `nodes`, or points into those of `owner`. */
typedef struct TermObject {
    Object object;
    const Term *root;
    Object *owner;          /* keeps the nodes alive, if this is part of another term */
    bool has_spliced_terms; /* other terms were put in it, so it is not all as one line has it */
    Term nodes[];
} TermObject;

/*
 * A variable that a closure has captured, as in Lua. While the variable is in scope the upvalue is
 * open, and `place` points to its register. Then the value moves to `closed`, and `place` follows.
 */
typedef struct Upvalue {
    Object object;
    Value *place;
    Value closed;
    struct Upvalue *next_open;
} Upvalue;

/* A function with the variables that it has captured. */
typedef struct Closure {
    Object object;
    const Function *function;
    Upvalue *upvalues[];
} Closure;

typedef struct Handle Handle;

/* The type of a handle. `mark` shows the collector any values that the handle's data holds. */
typedef struct {
    const char *name;
    void (*mark)(Vm *vm, const Handle *handle); /* may be NULL */
    /* Only for a lazy list: makes its next element, or returns false. */
    bool (*produce)(Vm *vm, Handle *handle, Value *element);
} HandleClass;

/*
 * Wraps something that C code made in an arena of its own: a module, a grammar, a forest, a lazy
 * list. Collecting the handle closes the arena.
 */
struct Handle {
    Object object;
    const HandleClass *class;
    Arena *arena;
    void *data;
    Symbol name;
    bool is_exhausted;
    Value owner; /* a value that `data` points into, and that must stay alive */
    List *held;  /* values that live as long as this does; a lazy list's elements so far */
};

#define NIL ((Value){.type = VALUE_NIL})
#define ABSENT ((Value){.type = VALUE_ABSENT})

static inline Value boolean_value(bool boolean) {
    return (Value){.type = VALUE_BOOLEAN, .boolean = boolean};
}

static inline Value integer_value(int64_t integer) {
    return (Value){.type = VALUE_INTEGER, .integer = integer};
}

static inline Value real_value(double real) {
    return (Value){.type = VALUE_REAL, .real = real};
}

static inline Value object_value(Object *object) {
    return (Value){.type = (ValueType)object->type, .object = object};
}

/*
 * Copies field by field. A value is written in two parts, and reading it back in one wide load
 * would stall the processor's store forwarding.
 */
static inline void copy_value(Value *target, const Value *source) {
    target->type = source->type;
    target->integer = source->integer;
}

static inline bool is_given(Value value) {
    return value.type > VALUE_NIL;
}

static inline bool is_callable(Value value) {
    return value.type == VALUE_CLOSURE || value.type == VALUE_BUILTIN;
}

static inline bool is_handle(Value value, const HandleClass *class) {
    return value.type == VALUE_HANDLE && value.handle->class == class;
}

static inline bool is_lazy_list(Value value) {
    return value.type == VALUE_HANDLE && value.handle->class->produce != NULL;
}

static inline bool is_term_of_kind(Value value, TermKind kind) {
    return value.type == VALUE_TERM && value.term->root->kind == kind;
}

static inline Slice string_slice(const String *string) {
    return (Slice){string->text, string->length};
}

/* pages.c. A new object is zeroed, unless it is a string. */
void *object_create(Vm *vm, ValueType type, size_t size);
void free_unmarked_objects(Vm *vm);

/* object.c: making and collecting. The text of a blank string is the caller's to fill in. */
String *blank_string(Vm *vm, size_t length);
Value string_value(Vm *vm, Slice text);
Value symbol_value(Vm *vm, Symbol symbol);
Value list_value(Vm *vm);
void list_push(Vm *vm, List *list, Value value);

/* Takes over `arena`. */
Value handle_value(Vm *vm, const HandleClass *class, Arena *arena, void *data, Value owner);

void mark_value(Vm *vm, Value value);
void collect_garbage(Vm *vm);

/* map.c. Keys are strings, numbers, booleans, nil, terms, and lists of these. */
Value map_value(Vm *vm);
Value map_get(Vm *vm, const Map *map, Value key);
void map_set(Vm *vm, Map *map, Value key, Value value);
void map_set_field(Vm *vm, Map *map, const char *name, Value value);
Value map_remove(Vm *vm, Map *map, Value key);
size_t map_storage_size(uint32_t capacity);

/* A list is copied in and out of a map, since a key that changed could never be found again. */
Value copy_key(Vm *vm, Value key);

/* compare.c */
bool is_true(Vm *vm, Value value);
bool values_equal(Vm *vm, Value left, Value right);
uint64_t value_hash(Vm *vm, Value value);

static inline uint64_t number_hash(double number) {
    const union {
        double real;
        uint64_t bits;
    } same = {number + 0.0}; /* -0 and 0 are equal */
    return hash_mix(same.bits >> 32, same.bits);
}

/* Returns a negative number, zero or a positive number. Fails on values that have no order. */
int values_compare(Vm *vm, Value left, Value right);

/* show.c. `value_write` gives a string as it is, and `value_show` gives it in quotes. */
const char *type_name(Value value);
void value_write(Vm *vm, Text *text, Value value);
void value_show(Vm *vm, Text *text, Value value);

/* Concatenates what `value_write` gives for each part. */
Value values_join(Vm *vm, const Value *parts, uint32_t count);

/* For messages: a type with its article, and the start of a value. */
const char *describe_type(Vm *vm, Value value);
const char *describe_value(Vm *vm, Value value);

/* access.c: the parts of values */

/* An iterator over anything that `for` can go through. */
typedef struct {
    Value source;
    int64_t position;
} Cursor;

bool cursor_next(Vm *vm, Cursor *cursor, Value *element);
#define for_each_value(vm, element, values)                                                        \
    for (Cursor element##_cursor = {values, 0}; cursor_next(vm, &element##_cursor, &element);)

/* Whether the list or lazy list has an element at this position; a lazy one makes it if needed. */
bool list_reaches(Vm *vm, Value list, uint64_t position);
List *list_elements(Value list);
int64_t value_length(Vm *vm, Value value);
bool value_contains(Vm *vm, Value container, Value element);
Value value_get_index(Vm *vm, Value container, Value index);
void value_set_index(Vm *vm, Value container, Value index, Value value);
Value value_get_field(Vm *vm, Value container, Value name);

#endif
