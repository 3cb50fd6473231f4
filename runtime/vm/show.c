/* Values as text. */
#include "runtime/vm/vm.h"

#include <inttypes.h>
#include <string.h>

enum {
    LAZY_ELEMENTS_SHOWN = 20, /* a lazy list can be endless */
    DESCRIPTION_LENGTH = 200,
};

const char *type_name(Value value) {
    static const char *const names[] = {
        [VALUE_ABSENT] = "nil",       [VALUE_NIL] = "nil",          [VALUE_BOOLEAN] = "boolean",
        [VALUE_INTEGER] = "integer",  [VALUE_REAL] = "real",        [VALUE_BUILTIN] = "function",
        [VALUE_BIG] = "integer",      [VALUE_STRING] = "string",    [VALUE_LIST] = "list",
        [VALUE_MAP] = "map",          [VALUE_RANGE] = "range",      [VALUE_TERM] = "term",
        [VALUE_CLOSURE] = "function", [VALUE_UPVALUE] = "variable",
    };
    if (is_term_of_kind(value, TERM_BAG) || is_term_of_kind(value, TERM_TREE)) {
        return value.term->root->kind == TERM_BAG ? "bag" : "tree";
    }
    return value.type == VALUE_HANDLE ? value.handle->class->name : names[value.type];
}

static void show(Vm *vm, Text *text, Value value, uint32_t depth);

static void show_list(Vm *vm, Text *text, Value list, uint32_t depth) {
    text_add(text, "[");
    for (uint32_t i = 0; list_reaches(vm, list, i); i++) {
        text_add(text, i == 0 ? "" : ", ");
        if (i == LAZY_ELEMENTS_SHOWN && is_lazy_list(list)) {
            text_add(text, "...");
            break;
        }
        show(vm, text, list_elements(list)->items[i], depth + 1);
    }
    text_add(text, "]");
}

static void show_map(Vm *vm, Text *text, const Map *map, uint32_t depth) {
    const char *separator = "";
    text_add(text, "{");
    for (uint32_t i = 0; i < map->used; i++) {
        if (map->entries[i].key.type != VALUE_ABSENT) {
            text_add(text, separator);
            show(vm, text, map->entries[i].key, depth + 1);
            text_add(text, ": ");
            show(vm, text, map->entries[i].value, depth + 1);
            separator = ", ";
        }
    }
    text_add(text, "}");
}

static void show_named(Vm *vm, Text *text, Value value, Symbol name) {
    text_format(text, "<%s%s%s>", type_name(value), name == NO_SYMBOL ? "" : " ",
                name == NO_SYMBOL ? "" : symbol_text(vm->context, name));
}

static void show_term(Text *text, const Term *term) {
    const bool is_bag = term->kind == TERM_BAG;
    text_add(text, is_bag ? "sem { " : "");
    term_print(text, term);
    text_add(text, !is_bag ? "" : term->size > 1 ? " }" : "}");
}

static void show(Vm *vm, Text *text, Value value, uint32_t depth) {
    if (depth > NESTING_LIMIT) {
        fail_on_nesting(vm->context, NOWHERE);
    }
    switch (value.type) {
    case VALUE_BOOLEAN:
        text_add(text, value.boolean ? "true" : "false");
        break;
    case VALUE_INTEGER:
        text_append(text, integer_slice(value.integer, (char[INTEGER_DIGITS]){0} + INTEGER_DIGITS));
        break;
    case VALUE_REAL:
        text_add_real(text, value.real);
        break;
    case VALUE_BIG:
        text_append(text, string_slice(value.string));
        break;
    case VALUE_STRING:
        text_add_quoted(text, string_slice(value.string));
        break;
    case VALUE_MAP:
        show_map(vm, text, value.map, depth);
        break;
    case VALUE_RANGE:
        text_format(text, "<range of %" PRIu64 " from %" PRId64 ">", value.range->count,
                    value.range->first);
        break;
    case VALUE_TERM:
        show_term(text, value.term->root);
        break;
    case VALUE_BUILTIN:
    case VALUE_CLOSURE:
        show_named(vm, text, value,
                   value.type == VALUE_BUILTIN ? value.builtin->name
                                               : value.closure->function->name);
        break;
    default:
        if (list_elements(value) != NULL) {
            show_list(vm, text, value, depth);
        } else if (value.type == VALUE_HANDLE) {
            show_named(vm, text, value, value.handle->name);
        } else {
            text_add(text, "nil");
        }
    }
}

void value_show(Vm *vm, Text *text, Value value) {
    show(vm, text, value, 0);
}

void value_write(Vm *vm, Text *text, Value value) {
    if (value.type == VALUE_STRING) {
        text_append(text, string_slice(value.string));
    } else if (value.type == VALUE_TERM) {
        term_print(text, value.term->root);
    } else {
        show(vm, text, value, 0);
    }
}

/* Both are for a failure that follows, which closes the arena. */
const char *describe_type(Vm *vm, Value value) {
    const char *name = type_name(value);
    Text text = {.arena = arena_open(vm->context)};
    text_format(&text, "%s%s",
                !is_given(value)           ? ""
                : strchr("aeiou", name[0]) ? "an "
                                           : "a ",
                name);
    return text_string(&text);
}

const char *describe_value(Vm *vm, Value value) {
    Text text = {.arena = arena_open(vm->context)};
    value_show(vm, &text, value);
    text_shorten(&text, DESCRIPTION_LENGTH);
    return text_string(&text);
}

Value values_join(Vm *vm, const Value *parts, uint32_t count) {
    enum { FEW = 8 };
    char digits[FEW][INTEGER_DIGITS];
    Slice slices[FEW];
    size_t length = 0;
    uint32_t plain = 0;
    for (; plain < count && plain < FEW &&
           (parts[plain].type == VALUE_STRING || parts[plain].type == VALUE_INTEGER);
         plain++) {
        slices[plain] = parts[plain].type == VALUE_STRING
                            ? string_slice(parts[plain].string)
                            : integer_slice(parts[plain].integer, digits[plain] + INTEGER_DIGITS);
        length += slices[plain].length;
    }
    if (plain == count) {
        String *string = blank_string(vm, length);
        char *end = string->text;
        for (uint32_t i = 0; i < count; i++) {
            end = mempcpy(end, slices[i].start, slices[i].length);
        }
        return object_value(&string->object);
    }
    Text text = {.arena = arena_open(vm->context)};
    for (uint32_t i = 0; i < count; i++) {
        value_write(vm, &text, parts[i]);
    }
    const Value joined = string_value(vm, text_slice(&text));
    arena_close(text.arena);
    return joined;
}
