#include "runtime/vm/term_value.h"

#include "runtime/vm/number.h"
#include "runtime/vm/vm.h"

#include <stdlib.h>
#include <string.h>

Value term_value(Vm *vm, const Term *term) {
    const size_t size = term->size * sizeof *term;
    TermObject *object = object_create(vm, VALUE_TERM, sizeof *object + size);
    object->root = memcpy(object->nodes, term, size);
    return object_value(&object->object);
}

/* A constant is a number only if it is spelt as that number would be, so that 007 stays 007. */
static Value value_of_constant(Vm *vm, Symbol symbol) {
    const char *spelling = symbol_text(vm->context, symbol);
    const char first = spelling[spelling[0] == '-'];
    const size_t digits = strspn(spelling, "0123456789");
    if (digits > 0 && digits < 18 && spelling[digits] == '\0' && (first != '0' || digits == 1)) {
        return integer_value(strtoll(spelling, NULL, 10));
    }
    const Value number = first >= '0' && first <= '9' ? number_read(vm, spelling) : ABSENT;
    bool is_number = false;
    if (number.type != VALUE_ABSENT) {
        Text text = {.arena = arena_open(vm->context)};
        value_show(vm, &text, number);
        is_number = strcmp(text_string(&text), spelling) == 0;
        arena_close(text.arena);
    }
    return is_number ? number : symbol_value(vm, symbol);
}

static Value list_parts(Vm *vm, TermObject *owner, const Term *first, const Term *end) {
    const Value list = list_value(vm);
    for (const Term *part = first; part < end; part = term_after(part)) {
        list_push(vm, list.list, value_of_part(vm, owner, part));
    }
    return list;
}

Value value_of_part(Vm *vm, TermObject *owner, const Term *part) {
    if (part->kind == TERM_CONSTANT) {
        return value_of_constant(vm, part->symbol);
    }
    if (part->kind == TERM_WORD) {
        return symbol_value(vm, part->symbol);
    }
    if (part->kind == TERM_ARGUMENTS || (part->kind == TERM_LIST && part->flags != TERM_HAS_TAIL)) {
        return list_parts(vm, owner, part + 1, term_after(part));
    }
    if (owner == NULL) {
        return term_value(vm, part);
    }
    TermObject *object = object_create(vm, VALUE_TERM, sizeof *object);
    object->root = part;
    object->owner = owner->owner != NULL ? owner->owner : &owner->object;
    return object_value(&object->object);
}

static int compare_positions(const void *left, const void *right) {
    return ((const Term *)left)->flags - ((const Term *)right)->flags;
}

/* In the order of the sentence. */
static Value list_words(Vm *vm, const Term *tree) {
    TermBuilder leaves = {.arena = arena_open(vm->context)};
    for_each_node (node, tree) {
        if (node->kind == TERM_WORD) {
            term_add(&leaves, node);
        }
    }
    if (leaves.count > 0 && leaves.items[0].flags != 0) {
        stable_sort(leaves.items, leaves.count, sizeof(Term), compare_positions);
    }
    const Value words = list_value(vm);
    for (uint32_t i = 0; i < leaves.count; i++) {
        list_push(vm, words.list, symbol_value(vm, leaves.items[i].symbol));
    }
    arena_close(leaves.arena);
    return words;
}

static Value list_positions(Vm *vm, const Term *tree) {
    const Value positions = list_value(vm);
    for_each_node (node, tree) {
        if (node->kind == TERM_WORD && node->flags != 0) {
            list_push(vm, positions.list, integer_value(node->flags - 1));
        }
    }
    return positions.list->count > 0 ? positions : NIL;
}

static Value tree_get_field(Vm *vm, TermObject *object, Slice name) {
    const Term *tree = object->root;
    const Term *category = tree + 1;
    if (slice_equals(name, "cat") || (slice_equals(name, "rule") && tree->symbol == NO_SYMBOL)) {
        /* A bare category stays a term, so that asking for one of its features gives nil. */
        return term_value(vm, category);
    }
    if (slice_equals(name, "rule")) {
        return symbol_value(vm, tree->symbol);
    }
    if (slice_equals(name, "daughters")) {
        return list_parts(vm, object, term_after(category), term_after(tree));
    }
    if (slice_equals(name, "positions")) {
        return list_positions(vm, tree);
    }
    if (!slice_equals(name, "words")) {
        vm_fail(vm, "a tree has the fields cat, rule, daughters, words and positions, but no '%s'",
                name.start);
    }
    return list_words(vm, tree);
}

Value term_get_field(Vm *vm, TermObject *object, const String *name) {
    if (object->root->kind == TERM_TREE) {
        return tree_get_field(vm, object, string_slice(name));
    }
    if (object->root->kind == TERM_BAG) {
        vm_fail(vm, "a bag has no field '%s'", name->text);
    }
    const Term *value =
        term_feature(object->root, symbol_find(vm->context, name->text, name->length));
    return value == NULL ? NIL : value_of_part(vm, object, value);
}
