/*
 * The patterns of `match`. Unlike unification this goes one way: the subject must already have all
 * that the pattern asks for.
 */
#include "runtime/vm/number.h"
#include "runtime/vm/term_value.h"
#include "runtime/vm/vm.h"

typedef struct {
    Arena *arena;
    Terms found;
    Table positions; /* in `found`, by variable */
} Bindings;

static bool matches(Bindings *bindings, const Term *pattern, const Term *subject);

static bool bind(Bindings *bindings, Symbol variable, const Term *subject) {
    if (variable == NO_SYMBOL) {
        return true;
    }
    uint32_t *position = table_at(&bindings->positions, variable, 0);
    if (*position == NONE) {
        *position = bindings->found.count;
        vector_push(bindings->arena, &bindings->found, subject);
    }
    return term_equal(bindings->found.items[*position], subject);
}

/* Matches the children pairwise; a list's tail takes all that is left. */
static bool children_match(Bindings *bindings, const Term *pattern, const Term *subject) {
    const bool has_tail = pattern->kind == TERM_LIST && pattern->flags == TERM_HAS_TAIL;
    const bool subject_has_tail = subject->kind == TERM_LIST && subject->flags == TERM_HAS_TAIL;
    const Term *end = term_after(subject);
    const Term *other = subject + 1;
    for_each_child (child, pattern) {
        const bool is_at_tail = subject_has_tail && term_after(other) == end;
        if (has_tail && term_after(child) == term_after(pattern)) {
            const uint32_t size = (uint32_t)(end - other) + 1;
            Term *rest = arena_copy(bindings->arena, other - 1, size * sizeof *rest);
            *rest = (Term){TERM_LIST, subject->flags, NO_SYMBOL, size};
            return matches(bindings, child, is_at_tail ? other : rest);
        }
        if (other == end || is_at_tail || !matches(bindings, child, other)) {
            return false;
        }
        other = term_after(other);
    }
    return other == end;
}

static bool structure_matches(Bindings *bindings, const Term *pattern, const Term *subject) {
    if (subject->kind != TERM_STRUCTURE && subject->kind != TERM_CONSTANT) {
        return false;
    }
    for_each_child (part, pattern) {
        const Term *other = subject->kind == TERM_STRUCTURE ? subject + 1 : subject;
        if (part != pattern + 1) {
            other = part->kind == TERM_FEATURE ? term_feature(subject, part->symbol)
                                               : term_arguments(subject);
        }
        if (other == NULL || !matches(bindings, part + (part->kind == TERM_FEATURE), other)) {
            return false;
        }
    }
    return true;
}

static bool matches(Bindings *bindings, const Term *pattern, const Term *subject) {
    const Term *category = subject->kind == TERM_TREE ? subject + 1 : subject;
    switch (pattern->kind) {
    case TERM_VARIABLE:
        return bind(bindings, pattern->symbol, subject);
    case TERM_CONSTANT:
        return pattern->symbol ==
               (subject->kind == TERM_WORD ? subject->symbol : term_name(category));
    case TERM_WORD:
        return term_equal(pattern, subject);
    case TERM_STRUCTURE:
        return structure_matches(bindings, pattern, category);
    case TERM_CHOICE:
    case TERM_BOTH:
        for_each_child (part, pattern) {
            if (matches(bindings, part, subject) == (pattern->kind == TERM_CHOICE)) {
                return pattern->kind == TERM_CHOICE;
            }
        }
        return pattern->kind == TERM_BOTH;
    default:
        return pattern->kind == subject->kind && children_match(bindings, pattern, subject);
    }
}

static bool can_be_term(Value value) {
    return value.type == VALUE_TERM || value.type == VALUE_STRING || value.type == VALUE_LIST ||
           is_number(value);
}

/* Other values match by how they are written, which serves for nil, true and false. */
static const Term *term_to_match(Vm *vm, Arena *arena, Value subject) {
    if (can_be_term(subject)) {
        return term_of_value(vm, arena, subject);
    }
    const char *name = subject.type == VALUE_BOOLEAN ? (subject.boolean ? "true" : "false") : "nil";
    const Symbol symbol = subject.type <= VALUE_BOOLEAN ? symbol_of(vm->context, name) : NO_SYMBOL;
    return term_copy(arena, &(Term){TERM_WORD, 0, symbol, 1});
}

Value match_pattern(Vm *vm, const Term *pattern, const Term *variables, Value subject) {
    Arena *scratch = arena_open(vm->context);
    Bindings bindings = {.arena = scratch, .positions = {.arena = scratch}};
    vector_reserve(scratch, &bindings.found, variables->size);
    const Term *term = term_to_match(vm, scratch, subject);
    Value result = boolean_value(false);
    if (matches(&bindings, pattern, term)) {
        result = list_value(vm);
        for_each_child (variable, variables) {
            const Term *found =
                bindings.found.items[table_get(&bindings.positions, variable->symbol, 0)];
            /* Subtrees are shared, since copying them would make a walk quadratic. */
            const bool is_inside = subject.type == VALUE_TERM && found->kind == TERM_TREE;
            list_push(vm, result.list,
                      found == term ? subject
                                    : value_of_part(vm, is_inside ? subject.term : NULL, found));
        }
        list_push(vm, result.list, NIL); /* so that a match without variables is true as well */
    }
    arena_close(scratch);
    return result;
}
