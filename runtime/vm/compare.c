/* Truth, equality, order and hashes. Lists can contain themselves, so each walk has a depth limit.
 */
#include "runtime/term/bag.h"
#include "runtime/vm/number.h"
#include "runtime/vm/term_value.h"
#include "runtime/vm/vm.h"

#include <string.h>

static void check_depth(Vm *vm, uint32_t depth) {
    spend_work(vm->context, STEPS_PER_TURN);
    if (depth > NESTING_LIMIT) {
        fail_on_nesting(vm->context, NOWHERE);
    }
}

bool is_true(Vm *vm, Value value) {
    switch (value.type) {
    case VALUE_ABSENT:
    case VALUE_NIL:
        return false;
    case VALUE_BOOLEAN:
        return value.boolean;
    case VALUE_INTEGER:
    case VALUE_REAL:
        return number_as_real(value) != 0;
    case VALUE_STRING:
        return value.string->length > 0;
    case VALUE_MAP:
        return value.map->count > 0;
    case VALUE_RANGE:
        return value.range->count > 0;
    case VALUE_TERM:
        return value.term->root->size > 1 || value.term->root->kind < TERM_LIST;
    default:
        return list_elements(value) == NULL || list_reaches(vm, value, 0);
    }
}

static bool are_equal(Vm *vm, Value left, Value right, uint32_t depth);

static bool lists_equal(Vm *vm, Value left, Value right, uint32_t depth) {
    for (uint32_t i = 0;; i++) {
        const bool left_goes_on = list_reaches(vm, left, i);
        if (left_goes_on != list_reaches(vm, right, i)) {
            return false;
        }
        if (!left_goes_on) {
            return true;
        }
        if (!are_equal(vm, list_elements(left)->items[i], list_elements(right)->items[i], depth)) {
            return false;
        }
    }
}

static bool maps_equal(Vm *vm, const Map *left, const Map *right, uint32_t depth) {
    for (uint32_t i = 0; i < left->used && left->count == right->count; i++) {
        const MapEntry *entry = &left->entries[i];
        if (entry->key.type != VALUE_ABSENT &&
            !are_equal(vm, entry->value, map_get(vm, right, entry->key), depth)) {
            return false;
        }
    }
    return left->count == right->count;
}

static int compare_terms(Vm *vm, const Term *left, const Term *right) {
    if (left->kind != TERM_BAG || right->kind != TERM_BAG) {
        return term_compare(vm->context, left, right);
    }
    Arena *scratch = arena_open(vm->context);
    const int order =
        term_compare(vm->context, bag_sorted(scratch, left), bag_sorted(scratch, right));
    arena_close(scratch);
    return order;
}

static int compare_strings(const String *left, const String *right) {
    const uint32_t shorter = left->length < right->length ? left->length : right->length;
    const int order = memcmp(left->text, right->text, shorter);
    return order != 0 ? order : (left->length > shorter) - (right->length > shorter);
}

/* A term that is only a name is the same as that name. */
static Value unwrap_constant(Vm *vm, Value value) {
    return is_term_of_kind(value, TERM_CONSTANT) ? value_of_part(vm, NULL, value.term->root)
                                                 : value;
}

static bool are_equal(Vm *vm, Value left, Value right, uint32_t depth) {
    left = unwrap_constant(vm, left);
    right = unwrap_constant(vm, right);
    if (is_number(left) && is_number(right)) {
        return numbers_compare(left, right) == 0;
    }
    if (left.type >= VALUE_BUILTIN && left.type == right.type && left.object == right.object) {
        return true;
    }
    check_depth(vm, depth);
    if (list_elements(left) != NULL && list_elements(right) != NULL) {
        return lists_equal(vm, left, right, depth + 1);
    }
    if (left.type != right.type) {
        return false;
    }
    switch (left.type) {
    case VALUE_BOOLEAN:
        return left.boolean == right.boolean;
    case VALUE_STRING:
        return left.string->length == right.string->length &&
               compare_strings(left.string, right.string) == 0;
    case VALUE_MAP:
        return maps_equal(vm, left.map, right.map, depth + 1);
    case VALUE_RANGE:
        return left.range->first == right.range->first && left.range->step == right.range->step &&
               left.range->count == right.range->count;
    case VALUE_TERM:
        return left.term->root->size == right.term->root->size &&
               compare_terms(vm, left.term->root, right.term->root) == 0;
    default:
        return left.type == VALUE_NIL;
    }
}

bool values_equal(Vm *vm, Value left, Value right) {
    return are_equal(vm, left, right, 0);
}

static int compare(Vm *vm, Value left, Value right, uint32_t depth) {
    if (is_number(left) && is_number(right)) {
        return numbers_compare(left, right);
    }
    if (left.type == VALUE_STRING && right.type == VALUE_STRING) {
        return compare_strings(left.string, right.string);
    }
    if (left.type == VALUE_TERM && right.type == VALUE_TERM) {
        return compare_terms(vm, left.term->root, right.term->root);
    }
    if (left.type != VALUE_LIST || right.type != VALUE_LIST) {
        vm_fail(vm, "cannot order %s and %s", describe_value(vm, left), describe_value(vm, right));
    }
    check_depth(vm, depth);
    for (uint32_t i = 0; i < left.list->count && i < right.list->count; i++) {
        const int order = compare(vm, left.list->items[i], right.list->items[i], depth + 1);
        if (order != 0) {
            return order;
        }
    }
    return (left.list->count > right.list->count) - (left.list->count < right.list->count);
}

int values_compare(Vm *vm, Value left, Value right) {
    return compare(vm, left, right, 0);
}

static uint64_t hash_term(const Term *term) {
    if (term->kind != TERM_BAG) {
        return hash_bytes(term, term->size * sizeof *term);
    }
    uint64_t sum = 0;
    for_each_child (predicate, term) {
        sum += hash_term(predicate);
    }
    return sum;
}

static uint64_t hash(Vm *vm, Value value, uint32_t depth) {
    value = unwrap_constant(vm, value);
    if (is_number(value)) {
        return number_hash(number_as_real(value));
    }
    switch (value.type) {
    case VALUE_NIL:
    case VALUE_BOOLEAN:
        return is_true(vm, value);
    case VALUE_STRING:
        if (value.string->hash == 0) {
            value.string->hash = (uint32_t)hash_bytes(value.string->text, value.string->length);
        }
        return value.string->hash;
    case VALUE_TERM:
        return hash_term(value.term->root);
    case VALUE_LIST: {
        check_depth(vm, depth);
        uint64_t mixed = 1;
        for (uint32_t i = 0; i < value.list->count; i++) {
            mixed = hash_mix(mixed, hash(vm, value.list->items[i], depth + 1));
        }
        return mixed;
    }
    default:
        vm_fail(vm, "%s cannot be a map's key", describe_type(vm, value));
    }
}

uint64_t value_hash(Vm *vm, Value value) {
    return hash(vm, value, 0);
}
