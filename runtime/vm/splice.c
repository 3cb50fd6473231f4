/* Puts script values into terms, where `$` stands. */
#include "runtime/term/bag.h"
#include "runtime/vm/number.h"
#include "runtime/vm/term_value.h"
#include "runtime/vm/vm.h"

static Symbol constant_of(Vm *vm, Arena *arena, Value value) {
    if (value.type == VALUE_BOOLEAN) {
        return value.boolean ? SYMBOL_PLUS : SYMBOL_MINUS;
    }
    if (value.type != VALUE_STRING && !is_number(value)) {
        vm_fail(vm, "%s cannot be put in a term", describe_type(vm, value));
    }
    Text text = {.arena = arena};
    value_write(vm, &text, value);
    const Slice name = normalise(arena, text_slice(&text), NOWHERE);
    return symbol_intern(vm->context, name.start, name.length);
}

static void add_words(Vm *vm, TermBuilder *builder, Value value) {
    Text text = {.arena = builder->arena};
    if (value.type != VALUE_STRING && !is_number(value) && !is_term_of_kind(value, TERM_CONSTANT)) {
        vm_fail(vm, "words must be a string, not %s", describe_type(vm, value));
    }
    if (value.type == VALUE_TERM) {
        text_add(&text, symbol_text(vm->context, value.term->root->symbol));
    } else {
        value_write(vm, &text, value);
    }
    const uint32_t mark = term_open(builder, TERM_SEQUENCE, NO_SYMBOL);
    term_add_words(builder, normalise(builder->arena, text_slice(&text), NOWHERE));
    term_close(builder, mark);
}

static bool fits(const Term *term, unsigned hole) {
    switch (hole) {
    case HOLE_NAME:
        return term->kind <= TERM_CHOICE;
    case HOLE_ALTERNATIVES:
        return term->kind != TERM_VARIABLE && term->kind <= TERM_LIST;
    case HOLE_PREDICATES:
        return term->kind == TERM_BAG || is_predicate(term);
    default:
        return term->kind <= TERM_LIST;
    }
}

static void add_term(Vm *vm, TermBuilder *builder, Value value, unsigned hole) {
    static const char *const places[] = {
        [HOLE_TERM] = "part of a term",
        [HOLE_NAME] = "a name",
        [HOLE_ALTERNATIVES] = "one of several alternatives",
        [HOLE_DAUGHTERS] = "a daughter",
        [HOLE_PREDICATES] = "a predicate",
    };
    const Term *term = value.type == VALUE_TERM ? value.term->root : NULL;
    if (term == NULL || !fits(term, hole)) {
        vm_fail(vm, "%s cannot be %s", describe_value(vm, value), places[hole]);
    }
    if (term->kind == TERM_BAG ||
        (term->kind == TERM_CHOICE && term->flags != TERM_NEGATED && hole == HOLE_ALTERNATIVES)) {
        term_add_children(builder, term);
    } else {
        term_add(builder, term);
    }
}

/* Where several things can stand, a list gives several; elsewhere it gives a list term. */
static void add_value(Vm *vm, TermBuilder *builder, Value value, unsigned hole, uint32_t depth) {
    if (depth > NESTING_LIMIT) {
        fail_on_nesting(vm->context, NOWHERE);
    }
    if (value.type == VALUE_LIST && hole != HOLE_NAME) {
        const uint32_t mark = hole == HOLE_TERM ? term_open(builder, TERM_LIST, NO_SYMBOL) : NONE;
        for (uint32_t i = 0; i < value.list->count; i++) {
            add_value(vm, builder, value.list->items[i], hole, depth + 1);
        }
        if (mark != NONE) {
            term_close(builder, mark);
        }
    } else if (hole == HOLE_WORDS) {
        add_words(vm, builder, value);
    } else if (value.type == VALUE_TERM || value.type == VALUE_LIST) {
        add_term(vm, builder, value, hole);
    } else {
        term_add_leaf(builder, TERM_CONSTANT, constant_of(vm, builder->arena, value));
    }
}

/* Splicing again and again could build a term that is too deep to walk. */
static void check_depth(Vm *vm, Arena *arena, const Term *term) {
    Terms ends = {0};
    for_each_node (node, term) {
        while (ends.count > 0 && vector_last(&ends) == node) {
            ends.count--;
        }
        vector_push(arena, &ends, term_after(node));
        if (ends.count > 2 * NESTING_LIMIT + 10) { /* a level of brackets is two nodes */
            fail_on_nesting(vm->context, NOWHERE);
        }
    }
}

const Term *term_of_value(Vm *vm, Arena *arena, Value value) {
    if (value.type == VALUE_TERM) {
        return value.term->root;
    }
    TermBuilder builder = {.arena = arena};
    add_value(vm, &builder, value, HOLE_TERM, 0);
    check_depth(vm, arena, builder.items);
    return builder.items;
}

Value bag_from_values(Vm *vm, Value predicates) {
    const Term template[] = {{TERM_BAG, 0, NO_SYMBOL, 2}, {TERM_HOLE, HOLE_PREDICATES, 0, 1}};
    return term_fill(vm, template, &predicates);
}

static void close_filled(Vm *vm, TermBuilder *builder, uint32_t mark) {
    const TermKind kind = builder->items[mark].kind;
    if (kind != TERM_STRUCTURE && kind != TERM_CHOICE) {
        term_close(builder, mark);
        return;
    }
    term_close_sorted(builder, mark);
    const Symbol repeated = term_repeated_feature(&builder->items[mark]);
    if (repeated != NO_SYMBOL) {
        vm_fail(vm, "the feature '%s' is given twice", symbol_text(vm->context, repeated));
    }
    if (builder->count == mark + 1) {
        vm_fail(vm, "a set of alternatives cannot be empty");
    }
    if (kind == TERM_CHOICE) {
        term_drop_single_choice(builder, mark);
    }
}

static void fill(Vm *vm, TermBuilder *builder, const Term *template, const Value *values) {
    if (template->kind == TERM_HOLE) {
        add_value(vm, builder, values[template->symbol], template->flags, 0);
        return;
    }
    const uint32_t mark = term_open_like(builder, template);
    uint32_t last = mark;
    for_each_child (child, template) {
        last = builder->count;
        fill(vm, builder, child, values);
        if (template->kind == TERM_FEATURE && builder->items[mark].symbol == NO_SYMBOL) {
            if (builder->items[last].kind != TERM_CONSTANT) {
                vm_fail(vm, "a feature's name must be a string");
            }
            builder->items[mark].symbol = vector_pop(builder).symbol;
        } else if (template->kind == TERM_SEQUENCE && child->kind == TERM_HOLE &&
                   child->flags == HOLE_WORDS && last < builder->count) {
            term_dissolve(builder, last);
        }
    }
    if (template->kind == TERM_LIST && template->flags == TERM_HAS_TAIL &&
        builder->items[last].kind == TERM_LIST) {
        builder->items[mark].flags = builder->items[last].flags;
        term_dissolve(builder, last);
    }
    close_filled(vm, builder, mark);
}

Value term_fill(Vm *vm, const Term *template, const Value *values) {
    TermBuilder builder = {.arena = arena_open(vm->context)};
    fill(vm, &builder, template, values);
    check_depth(vm, builder.arena, builder.items);
    const Value filled = term_value(vm, builder.items);
    for_each_node (node, template) {
        filled.term->has_spliced_terms |=
            node->kind == TERM_HOLE &&
            (values[node->symbol].type == VALUE_TERM || values[node->symbol].type == VALUE_LIST);
    }
    arena_close(builder.arena);
    return filled;
}
