/* Prepares an MRS for generation: its variables, its bag, and the entries that it triggers. */
#include "runtime/base/diagnostic.h"
#include "runtime/chart/mrs.h"
#include "runtime/grammar/patterns.h"
#include "runtime/grammar/triggers.h"
#include "runtime/term/snapshot.h"

typedef struct {
    Arena *arena;
    Context *context;
    const CompiledGrammar *grammar;
    const MrsLayout *layout;
    const Term *mrs;
    MrsInput *input;
    Heap heap;
    TermBuilder bag;
} MrsPreparer;

static Cell cell_named(const Heap *heap, Symbol name) {
    const TypeId type = type_named(heap->types, name);
    return type != TOP_TYPE ? heap->types->items[type].leaf : make_cell(CELL_ATOM, name);
}

static void put_property(MrsPreparer *preparer, Address node, Symbol variable, Pair property) {
    Context *context = preparer->context;
    Heap *heap = &preparer->heap;
    const Address value = heap_require_path(
        heap, node, path_of_text(preparer->arena, symbol_slice(context, property.key)));
    const TypeId allowed = value == NONE ? TOP_TYPE : heap_type(heap, value);
    if (value == NONE) {
        fail(context, FAILURE_ERROR, NOWHERE, "in this grammar, %s cannot have the property %s",
             symbol_text(context, variable), symbol_text(context, property.key));
    }
    if (strcmp(symbol_text(context, property.value), "*top*") != 0 &&
        !heap_unify_cell(heap, value, cell_named(heap, property.value))) {
        fail(context, FAILURE_ERROR, NOWHERE, "in this grammar, %s of %s cannot be %s%s",
             symbol_text(context, property.key), symbol_text(context, variable),
             symbol_text(context, property.value),
             advise_on_type(preparer->arena, heap->types, allowed, property.value));
    }
}

static void add_variable(MrsPreparer *preparer, const Term *member) {
    Heap *heap = &preparer->heap;
    const MrsLayout *layout = preparer->layout;
    InputVariable variable = {term_arguments(member)[1].symbol, .given = {term_name(member), {0}}};
    for_each_child (property, member) {
        if (property->kind == TERM_FEATURE) {
            vector_push(preparer->arena, &variable.given.properties,
                        (Pair){property->symbol, term_name(property + 1)});
        }
    }
    const MrsVariable inner =
        map_properties(preparer->arena, layout, heap->types, &variable.given, false);
    const TypeId sort =
        type_meet(heap->types, layout->variable, type_named(heap->types, inner.sort));
    heap_clear(heap);
    Address node = heap_add_type(heap, sort == NONE ? layout->variable : sort);
    for (uint32_t i = 0; i < inner.properties.count; i++) {
        put_property(preparer, node, variable.name, inner.properties.items[i]);
    }
    heap_unify_cell(heap, heap_find_feature(heap, node, SYMBOL_LABEL),
                    make_label(variable.name, true));
    variable.snapshot = keep_snapshot(preparer->arena, heap, &(Numbers){&node, 1, 1});
    *table_at(&preparer->input->numbers, variable.name, 0) = preparer->input->variables.count;
    vector_push(preparer->arena, &preparer->input->variables, variable);
}

Cell mrs_constant(const Heap *heap, const Term *value) {
    Context *context = arena_context(heap->arena);
    return value->flags == TERM_CLOSED
               ? make_cell(CELL_ATOM, string_symbol(context, heap->types, value->symbol))
           : strcmp(symbol_text(context, value->symbol), "*top*") == 0
               ? NONE
               : cell_named(heap, value->symbol);
}

bool mrs_unify_value(Heap *heap, const MrsInput *input, Address address, const Term *value) {
    const uint32_t number = table_get(&input->numbers, value->symbol, value->flags);
    if (address != NONE && number == NONE) {
        return mrs_constant(heap, value) == NONE ||
               heap_unify_cell(heap, address, mrs_constant(heap, value));
    }
    return address != NONE &&
           heap_unify(heap, address, snapshot_load(heap, input->variables.items[number].snapshot));
}

static bool is_as_written(const MrsPreparer *preparer, const Term *relation) {
    const Symbol name = term_name(relation);
    return symbol_in_lower_case(preparer->context, name) !=
           mrs_predicate_key(preparer->context, name);
}

/* The name with `_rel` after it, or NO_SYMBOL if the grammar has nothing of that name. */
static Symbol find_with_ending(const MrsPreparer *preparer, Symbol name) {
    const char *longer =
        format_string(preparer->arena, "%s_rel", symbol_text(preparer->context, name));
    return symbol_find(preparer->context, longer, strlen(longer));
}

static TypeId predicate_type(const MrsPreparer *preparer, const Term *relation) {
    if (relation[1].flags == TERM_CLOSED && is_as_written(preparer, relation)) {
        return TOP_TYPE;
    }
    const Symbol key = mrs_predicate_key(preparer->context, term_name(relation));
    const Types *types = preparer->heap.types;
    const TypeId type = type_named(types, find_with_ending(preparer, key));
    const TypeId introducer = feature_introducer(types, preparer->layout->predicate);
    const Heap constraint = type_constraint(types, introducer);
    const TypeId own = type != TOP_TYPE ? type : type_named(types, key);
    /* A string can be spelt like a type that is no predicate. */
    return introducer != TOP_TYPE && own != TOP_TYPE &&
                   type_meet(types, own,
                             heap_type(&constraint, CONSTRAINT_ROOT + 1 +
                                                        type_feature_position(
                                                            &types->items[introducer],
                                                            preparer->layout->predicate))) != NONE
               ? own
               : TOP_TYPE;
}

static uint32_t open_related(MrsPreparer *preparer) {
    const uint32_t mark = term_open(&preparer->bag, TERM_FEATURE, SYMBOL_MRS);
    term_open(&preparer->bag, TERM_LIST, NO_SYMBOL);
    return mark;
}

static void close_related(MrsPreparer *preparer, uint32_t member, uint32_t mark) {
    term_close(&preparer->bag, mark + 1);
    term_close(&preparer->bag, mark);
    term_close(&preparer->bag, member);
}

static void add_relation(MrsPreparer *preparer, const Term *relation) {
    const Types *types = preparer->heap.types;
    const Symbol key = mrs_predicate_key(preparer->context, term_name(relation));
    const TypeId own = predicate_type(preparer, relation);
    const uint16_t flags = !is_as_written(preparer, relation) ? PREDICATE_EITHER
                           : own == TOP_TYPE                  ? PREDICATE_STRING
                                                              : PREDICATE_TYPE;
    const uint32_t member = term_open(&preparer->bag, TERM_STRUCTURE, NO_SYMBOL);
    term_add(&preparer->bag, &(Term){TERM_CONSTANT, flags, key, 1});
    for_each_child (role, relation) {
        const uint32_t variable =
            role->kind == TERM_FEATURE
                ? table_get(&preparer->input->numbers, role[1].symbol, role[1].flags)
                : NONE;
        if (role->kind == TERM_FEATURE && role->symbol != SYMBOL_SPAN) {
            term_add(&preparer->bag, role);
        }
        if (variable != NONE) {
            preparer->input->variables.items[variable].is_in_relation = true;
        }
    }
    const uint32_t related = open_related(preparer);
    for (TypeId type = TOP_TYPE + 1; type < types->count; type++) {
        if (own != TOP_TYPE ? type_meet(types, type, own) != NONE
                            : type_subsumes(types, type, types->string)) {
            term_add_leaf(&preparer->bag, TERM_CONSTANT,
                          mrs_predicate_key(preparer->context, types->items[type].name));
        }
    }
    const NumberSlice below = index_get(&preparer->layout->subnames, key);
    for (uint32_t i = 0; i < below.count; i++) {
        term_add_leaf(&preparer->bag, TERM_CONSTANT, below.items[i]);
    }
    close_related(preparer, member, related);
    *table_at(&preparer->input->predicate_types, key, flags) = own;
    preparer->input->relation_count++;
}

static Address build_relation(MrsPreparer *preparer, const Term *relation) {
    Heap *heap = &preparer->heap;
    const Address node = heap_add_variable(heap);
    const TypeId type = predicate_type(preparer, relation);
    const Symbol written = symbol_in_lower_case(preparer->context, term_name(relation));
    const Symbol longer = find_with_ending(preparer, written);
    const Term name = {TERM_CONSTANT, type == TOP_TYPE ? TERM_CLOSED : 0,
                       type != TOP_TYPE      ? heap->types->items[type].name
                       : longer != NO_SYMBOL ? longer
                                             : written,
                       1};
    mrs_unify_value(heap, preparer->input,
                    heap_require_feature(heap, node, preparer->layout->predicate), &name);
    for_each_child (role, relation) {
        const HeapMark mark = heap_mark(heap);
        if (role->kind == TERM_FEATURE &&
            !mrs_unify_value(heap, preparer->input, heap_require_feature(heap, node, role->symbol),
                             role + 1)) {
            heap_undo(heap, mark);
        }
    }
    return node;
}

static void add_triggered(MrsPreparer *preparer) {
    Heap *heap = &preparer->heap;
    const MrsPatterns *triggers = preparer->grammar->triggers;
    Numbers relations = {0};
    heap_clear(heap);
    for_each_child (member, preparer->mrs) {
        if (triggers->count > 0 && mrs_member(preparer->context, member) == MEMBER_RELATION) {
            const Address relation = build_relation(preparer, member);
            vector_push(preparer->arena, &relations, relation);
        }
    }
    for (uint32_t i = 0; i < triggers->count; i++) {
        if (mrs_pattern_matches(heap, &triggers->items[i], &relations, NONE)) {
            term_add_leaf(&preparer->bag, TERM_CONSTANT, triggers->items[i].key);
        }
    }
}

/* Where the grammar's own LTOP stands below a new top, the constraint between them is no member. */
static const Term *find_top_constraint(const MrsPreparer *preparer, const Term *top) {
    for_each_child (member, preparer->mrs) {
        if (top != NULL && preparer->layout->top != NO_SYMBOL &&
            mrs_member(preparer->context, member) == MEMBER_HCONS &&
            term_equal(term_arguments(member) + 1, top)) {
            return member;
        }
    }
    return NULL;
}

static const Term *add_top(MrsPreparer *preparer, const Term *member) {
    const MrsLayout *layout = preparer->layout;
    const Term *top = term_feature(member, layout->ltop);
    const Term *index = term_feature(member, layout->index);
    const Term *constraint = find_top_constraint(preparer, top);
    const uint32_t variable =
        top == NULL ? NONE : table_get(&preparer->input->numbers, top->symbol, 0);
    const uint32_t mark = term_open(&preparer->bag, TERM_STRUCTURE, NO_SYMBOL);
    term_add_leaf(&preparer->bag, TERM_CONSTANT, SYMBOL_MRS);
    if (constraint != NULL ||
        (variable != NONE && preparer->input->variables.items[variable].is_in_relation)) {
        term_add(&preparer->bag,
                 (Term[]){{TERM_FEATURE, 0, layout->ltop, 2},
                          constraint != NULL ? term_arguments(constraint)[2] : *top});
    }
    if (index != NULL) {
        term_add(&preparer->bag, index - 1);
    }
    const uint32_t related = open_related(preparer);
    add_triggered(preparer);
    close_related(preparer, mark, related);
    return constraint;
}

MrsInput *mrs_input_create(Arena *arena, const CompiledGrammar *grammar, const Term *mrs) {
    MrsInput *input = arena_new(arena, MrsInput);
    *input = (MrsInput){.numbers = {.arena = arena},
                        .predicate_types = {.arena = arena},
                        .keys = {.arena = arena},
                        .compared = {.arena = arena}};
    MrsPreparer preparer = {arena,
                            arena_context(arena),
                            grammar,
                            grammar->mrs,
                            mrs,
                            input,
                            heap_create(arena, &grammar->store.choices, grammar->store.types),
                            {.arena = arena}};
    static const MrsMember order[] = {MEMBER_VARIABLE, MEMBER_RELATION, MEMBER_TOP, MEMBER_HCONS,
                                      MEMBER_ICONS};
    const Term *top_constraint = NULL;
    term_open(&preparer.bag, TERM_BAG, NO_SYMBOL);
    for (size_t i = 0; i < COUNT_OF(order); i++) {
        for_each_child (member, mrs) {
            if (mrs_member(preparer.context, member) != order[i] || member == top_constraint) {
                continue;
            }
            if (!term_is_ground(member) ||
                (order[i] > MEMBER_RELATION && order[i] < MEMBER_VARIABLE && member->size != 5)) {
                fail(preparer.context, FAILURE_ERROR, NOWHERE, "%.200s cannot be part of an MRS",
                     term_string(arena, member));
            }
            if (order[i] == MEMBER_VARIABLE) {
                add_variable(&preparer, member);
            } else if (order[i] == MEMBER_RELATION) {
                add_relation(&preparer, member);
            } else if (order[i] == MEMBER_TOP) {
                top_constraint = add_top(&preparer, member);
            } else if (order[i] == MEMBER_HCONS) {
                term_add(&preparer.bag, member);
                input->hcons_count++;
            } else {
                vector_push(arena, &input->icons, member);
            }
        }
    }
    if (input->icons.count > MOST_ICONS) {
        fail(preparer.context, FAILURE_LIMIT, NOWHERE, "an input can have at most %d ICONS",
             MOST_ICONS);
    }
    term_close(&preparer.bag, 0);
    input->bag = preparer.bag.items;
    return input;
}
