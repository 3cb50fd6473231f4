/* Terms, bags and trees. */
#include "runtime/base/source.h"
#include "runtime/lib/argument.h"
#include "runtime/term/mrs.h"
#include "runtime/vm/term_value.h"

static Value fill(const Call *call) {
    return term_fill(call->vm, call->arguments[0].term->root, call->arguments + 1);
}

static Value match(const Call *call) {
    return match_pattern(call->vm, call->arguments[0].term->root, call->arguments[1].term->root,
                         call->arguments[2]);
}

static Value no_match(const Call *call) {
    vm_fail(call->vm, "no arm matches %s; `_ => ...` matches anything",
            describe_value(call->vm, call->arguments[0]));
}

/* A string is a bare name, and a tree stands for its category. */
static const Term *structure_argument(const Call *call, Arena *scratch) {
    const Value value = call->arguments[0];
    if (is_term_of_kind(value, TERM_BAG) ||
        (value.type != VALUE_TERM && value.type != VALUE_STRING)) {
        fail_on_argument(call, 0, "a term or a tree");
    }
    const Term *term = term_of_value(call->vm, scratch, value);
    return term->kind == TERM_TREE ? term + 1 : term;
}

static Value name(const Call *call) {
    Arena *scratch = arena_open(call->vm->context);
    const Symbol symbol = term_name(structure_argument(call, scratch));
    arena_close(scratch);
    return symbol == NO_SYMBOL ? NIL : symbol_value(call->vm, symbol);
}

static Value arguments(const Call *call) {
    Arena *scratch = arena_open(call->vm->context);
    const Term *found = term_arguments(structure_argument(call, scratch));
    const Value list = found == NULL ? list_value(call->vm) : value_of_part(call->vm, NULL, found);
    arena_close(scratch);
    return list;
}

static void add_features(Vm *vm, Map *map, const Term *term) {
    for_each_child (part, term) {
        if (part->kind == TERM_FEATURE) {
            map_set(vm, map, symbol_value(vm, part->symbol), value_of_part(vm, NULL, part + 1));
        } else if (term->kind == TERM_BOTH) {
            add_features(vm, map, part);
        }
    }
}

static Value features(const Call *call) {
    Arena *scratch = arena_open(call->vm->context);
    const Value map = map_value(call->vm);
    add_features(call->vm, map.map, structure_argument(call, scratch));
    arena_close(scratch);
    return map;
}

/* Builds the template that `$name($a, ...)[$feature=$value, ...]` would have, and fills it. */
static Value structure(const Call *call) {
    Vm *vm = call->vm;
    TermBuilder template = {.arena = arena_open(vm->context)};
    List *values = list_value(vm).list;
    Value part;
    term_open(&template, TERM_STRUCTURE, NO_SYMBOL);
    term_add(&template, &(Term){TERM_HOLE, HOLE_NAME, 0, 1});
    list_push(vm, values, call->arguments[0]);
    if (is_given(call->arguments[1])) {
        const uint32_t mark = term_open(&template, TERM_ARGUMENTS, NO_SYMBOL);
        for_each_value (vm, part, call->arguments[1]) {
            term_add_leaf(&template, TERM_HOLE, values->count);
            list_push(vm, values, part);
        }
        term_close(&template, mark);
    }
    for_each_value (vm, part, is_given(call->arguments[2]) ? call->arguments[2] : map_value(vm)) {
        const uint32_t mark = term_open(&template, TERM_FEATURE, NO_SYMBOL);
        term_add_leaf(&template, TERM_HOLE, values->count);
        term_add_leaf(&template, TERM_HOLE, values->count + 1);
        list_push(vm, values, part);
        list_push(vm, values, map_get(vm, map_argument(call, 2), part));
        term_close(&template, mark);
    }
    term_close(&template, 0);
    const Value result = term_fill(vm, template.items + (template.count == 2), values->items);
    arena_close(template.arena);
    return result;
}

Value read_term_value(Vm *vm, Slice text, TermKind kind) {
    Arena *scratch = arena_open(vm->context);
    const Source *source = source_create(scratch, "<text>", text);
    const Value term = term_value(vm, vm->frontend.read_term(scratch, source, kind));
    arena_close(scratch);
    return term;
}

static Value read_term(const Call *call) {
    return read_term_value(call->vm, string_argument(call, 0), TERM_STRUCTURE);
}

static bool is_flat_structure(const Term *term) {
    bool is_flat = term->kind == TERM_STRUCTURE;
    for_each_child (part, term) {
        for_each_child (value, part) {
            is_flat = is_flat && value->kind == TERM_CONSTANT;
        }
        is_flat = is_flat && (part->kind != TERM_ARGUMENTS || part->size == 2 || part->size == 3);
    }
    return is_flat && term[1].kind == TERM_CONSTANT;
}

/* The members of an MRS are no predicates. Its reader checks them. NIL for any other list. */
static Value mrs_of_members(Vm *vm, const List *members) {
    TermBuilder builder = {.arena = arena_open(vm->context)};
    Value mrs = NIL;
    term_open(&builder, TERM_BAG, NO_SYMBOL);
    uint32_t count = 0;
    for (; count < members->count && members->items[count].type == VALUE_TERM &&
           is_flat_structure(members->items[count].term->root);
         count++) {
        term_add(&builder, members->items[count].term->root);
    }
    term_close(&builder, 0);
    if (count == members->count && is_mrs(builder.items)) {
        mrs = read_term_value(vm, slice_of(term_string(builder.arena, builder.items)), TERM_BAG);
    }
    arena_close(builder.arena);
    return mrs;
}

static Value bag(const Call *call) {
    const Value source = call->arguments[0];
    if (source.type == VALUE_STRING) {
        return read_term_value(call->vm, string_slice(source.string), TERM_BAG);
    }
    const Value mrs = source.type == VALUE_LIST ? mrs_of_members(call->vm, source.list) : NIL;
    return mrs.type == VALUE_TERM ? mrs : bag_from_values(call->vm, source);
}

static void add_overridden(TermBuilder *builder, const Term *term, const Term *changes);

static void add_changed_structure(TermBuilder *builder, const Term *term, const Term *changes) {
    const uint32_t mark = term_open(builder, TERM_STRUCTURE, NO_SYMBOL);
    const Term *name = term + (term->kind == TERM_STRUCTURE);
    const bool keeps_name = changes[1].kind == TERM_VARIABLE && changes[1].symbol == NO_SYMBOL;
    const Term *arguments = term_arguments(term_arguments(changes) != NULL ? changes : term);
    term_add(builder, keeps_name ? name : changes + 1);
    if (arguments != NULL) {
        term_add(builder, arguments);
    }
    for_each_child (own, term) {
        if (own->kind == TERM_FEATURE && term_feature(changes, own->symbol) == NULL) {
            term_add(builder, own);
        }
    }
    for_each_child (change, changes) {
        if (change->kind == TERM_FEATURE) {
            const uint32_t feature = term_open_like(builder, change);
            const Term *old = term_feature(term, change->symbol);
            /* A value with a name is a new one, and only bare brackets change a part. */
            old != NULL &&term_is_nameless(change + 1) ? add_overridden(builder, old, change + 1)
                                                       : term_add(builder, change + 1);
            term_close(builder, feature);
        }
    }
    term_close_sorted(builder, mark);
    if (builder->count == mark + 2 && builder->items[mark + 1].kind == TERM_CONSTANT) {
        builder->items[mark] = vector_pop(builder);
    }
}

/* `changes` is a STRUCTURE. A variable stays, so that the rest of its value is still shared. */
static void add_overridden(TermBuilder *builder, const Term *term, const Term *changes) {
    if (term->kind == TERM_STRUCTURE || term->kind == TERM_CONSTANT) {
        add_changed_structure(builder, term, changes);
    } else if (term->kind == TERM_VARIABLE && term->symbol != NO_SYMBOL) {
        const uint32_t mark = term_open(builder, TERM_BOTH, NO_SYMBOL);
        term_add(builder, term);
        term_add(builder, changes);
        term_close(builder, mark);
    } else if (term->kind == TERM_BOTH || (term->kind == TERM_CHOICE && term->flags == 0)) {
        const uint32_t mark = term_open_like(builder, term);
        for_each_child (part, term) {
            const bool stays =
                part->kind == TERM_VARIABLE && term->size > term_child_count(term) + 1;
            stays ? term_add(builder, part) : add_overridden(builder, part, changes);
        }
        term_close(builder, mark);
    } else {
        term_add(builder, changes);
    }
}

static Value override(const Call *call) {
    TermBuilder builder = {.arena = arena_open(call->vm->context)};
    const Term *term = structure_argument(call, builder.arena);
    const Term *changes = term_of_value(call->vm, builder.arena, call->arguments[1]);
    const Term renaming[] = {{TERM_STRUCTURE, 0, NO_SYMBOL, 2}, *changes};
    if (changes->kind != TERM_STRUCTURE && changes->kind != TERM_CONSTANT) {
        fail_on_argument(call, 1, "a structure, such as term { [num=pl] }");
    }
    add_overridden(&builder, term, changes->kind == TERM_CONSTANT ? renaming : changes);
    const Value result = term_value(call->vm, builder.items);
    arena_close(builder.arena);
    return result;
}

static const BuiltinDefinition definitions[] = {
    {"%fill(template, ...)", fill, NULL, PURE},
    {"%match(pattern, variables, subject)", match, NULL, PURE},
    {"%no_match(subject)", no_match, NULL, PURE},
    {"name(term)", name, "The name of a term, or of a tree's category; nil if it is open.", PURE},
    {"args(term)", arguments, "Its arguments, as a list.", PURE},
    {"features(term)", features, "Its features, as a map.", PURE},
    {"structure(name, args?, features?)", structure, "A term with these parts.", PURE},
    {"override(term, changes)", override,
     "The term with the name, arguments and features that `changes` gives in place of its own. A "
     "path, or a value in bare brackets, changes just that part.",
     PURE},
    {"read_term(text)", read_term, "The term that a string spells.", PURE},
    {"bag(predicates)", bag,
     "A bag, from a list of predicates or a string such as `\"p(a), q(a)\"`; or an MRS, from its "
     "text or its members.",
     PURE},
};

DEFINE_TOPIC(term_topic, "Terms and bags", definitions);
