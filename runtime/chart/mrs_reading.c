/* Reads an MRS from a category. */
#include "runtime/chart/mrs.h"
#include "runtime/grammar/patterns.h"

enum { LONGEST_PROPERTY = 8 }; /* in features; a recursive type has no end of them */

static Symbol name_of_value(const Heap *heap, Address value) {
    Context *context = arena_context(heap->arena);
    const Symbol atom = heap_name(heap, value);
    const TypeId type = heap_type(heap, value);
    return atom != NO_SYMBOL  ? string_text(context, heap->types, atom)
           : type != TOP_TYPE ? heap->types->items[type].name
                              : symbol_of(context, "*top*");
}

static void add_properties(Heap *heap, Address value, Text *path, uint32_t depth,
                           Pairs *properties) {
    Context *context = arena_context(heap->arena);
    const NumberSlice features = heap->types->items[heap_type(heap, value)].features;
    const uint32_t length = path->count;
    if (depth > 0 && (features.count == 0 || depth == LONGEST_PROPERTY)) {
        const Pair property = {symbol_intern(context, path->items, length),
                               name_of_value(heap, value)};
        vector_push(heap->arena, properties, property);
        return;
    }
    for (uint32_t i = 0; i < features.count; i++) {
        const Slice name = symbol_slice(context, features.items[i]);
        const Address part = heap_find_feature(heap, value, features.items[i]);
        if (part != NONE && features.items[i] != SYMBOL_LABEL && !slice_equals(name, "INSTLOC")) {
            text_add(path, depth > 0 ? "." : "");
            text_append(path, name);
            add_properties(heap, part, path, depth + 1, properties);
            path->count = length;
        }
    }
}

MrsVariable mrs_read_variable(Heap *heap, const MrsLayout *layout, Address variable) {
    MrsVariable inner = {name_of_value(heap, variable), {0}};
    add_properties(heap, variable, &(Text){.arena = heap->arena}, 0, &inner.properties);
    return map_properties(heap->arena, layout, heap->types, &inner, true);
}

typedef struct {
    Context *context;
    Heap *heap;
    const MrsLayout *layout;
    TermBuilder members, variables;
    Table names; /* of the variables, by address */
} MrsReading;

static Symbol add_variable(MrsReading *reading, const MrsVariable *variable) {
    TermBuilder *builder = &reading->variables;
    /* Only letters may come before the number. */
    const char *sort = symbol_text(reading->context, variable->sort);
    const bool is_plain =
        sort[strspn(sort, "abcdefghijklmnopqrstuvwxyz-_")] == '\0' && strlen(sort) < 40;
    const Symbol name =
        symbol_format(reading->context, "%s%u", is_plain ? sort : "u", reading->names.count - 1);
    const uint32_t mark = term_open(builder, TERM_STRUCTURE, NO_SYMBOL);
    term_add_leaf(builder, TERM_CONSTANT, variable->sort);
    term_add(builder, (Term[]){{TERM_ARGUMENTS, 0, NO_SYMBOL, 2}, {TERM_CONSTANT, 0, name, 1}});
    for (uint32_t i = 0; i < variable->properties.count; i++) {
        const Pair property = variable->properties.items[i];
        term_add(builder, (Term[]){{TERM_FEATURE, 0, property.key, 2},
                                   {TERM_CONSTANT, 0, property.value, 1}});
    }
    term_close_sorted(builder, mark);
    return name;
}

static Term constant_at(const MrsReading *reading, Address value) {
    return (Term){TERM_CONSTANT, heap_string(reading->heap, value).start != NULL ? TERM_CLOSED : 0,
                  name_of_value(reading->heap, value), 1};
}

static Term value_at(MrsReading *reading, Address value) {
    if (heap_find_feature(reading->heap, value, SYMBOL_LABEL) == NONE) {
        return constant_at(reading, value);
    }
    Symbol *name = table_at(&reading->names, heap_resolve(reading->heap, value), 0);
    if (*name == NONE) {
        const MrsVariable variable = mrs_read_variable(reading->heap, reading->layout, value);
        *name = add_variable(reading, &variable);
    }
    return (Term){TERM_CONSTANT, 0, *name, 1};
}

static void add_role(MrsReading *reading, Symbol role, Term value) {
    term_add(&reading->members, (Term[]){{TERM_FEATURE, 0, role, 2}, value});
}

static void add_constraint(MrsReading *reading, Symbol name, Term left, Term right) {
    term_add(&reading->members, (Term[]){{TERM_STRUCTURE, 0, NO_SYMBOL, 5},
                                         {TERM_CONSTANT, 0, name, 1},
                                         {TERM_ARGUMENTS, 0, NO_SYMBOL, 3},
                                         left,
                                         right});
}

static void add_top(MrsReading *reading, Address meaning) {
    const MrsLayout *layout = reading->layout;
    const Address hook = heap_find_path(reading->heap, meaning, layout->hook);
    const Address ltop = hook == NONE ? NONE : heap_find_feature(reading->heap, hook, layout->ltop);
    const Address index =
        hook == NONE ? NONE : heap_find_feature(reading->heap, hook, layout->index);
    const uint32_t mark = term_open(&reading->members, TERM_STRUCTURE, NO_SYMBOL);
    term_add_leaf(&reading->members, TERM_CONSTANT, SYMBOL_MRS);
    Term top = {TERM_CONSTANT, 0, NO_SYMBOL, 1};
    if (ltop != NONE && layout->top != NO_SYMBOL) {
        const MrsVariable handle = {mrs_read_variable(reading->heap, layout, ltop).sort, {0}};
        table_at(&reading->names, NONE, 0);
        top.symbol = add_variable(reading, &handle);
    }
    if (ltop != NONE) {
        const Term own = value_at(reading, ltop);
        add_role(reading, layout->ltop, top.symbol != NO_SYMBOL ? top : own);
    }
    if (index != NONE) {
        add_role(reading, layout->index, value_at(reading, index));
    }
    term_close_sorted(&reading->members, mark);
    if (top.symbol != NO_SYMBOL) {
        add_constraint(reading, layout->top, top, value_at(reading, ltop));
    }
}

static void add_relation(MrsReading *reading, Address relation) {
    Heap *heap = reading->heap;
    const MrsLayout *layout = reading->layout;
    const NumberSlice roles = heap->types->items[heap_type(heap, relation)].features;
    const Address predicate = heap_find_feature(heap, relation, layout->predicate);
    const Slice from = heap_string(heap, heap_find_feature(heap, relation, layout->from));
    const Slice to = heap_string(heap, heap_find_feature(heap, relation, layout->to));
    const uint32_t mark = term_open(&reading->members, TERM_STRUCTURE, NO_SYMBOL);
    Term name = constant_at(reading, predicate == NONE ? relation : predicate);
    if (has_interface(layout)) {
        name = (Term){TERM_CONSTANT, 0, mrs_predicate_key(reading->context, name.symbol), 1};
    }
    term_add(&reading->members, &name);
    if (from.start != NULL && to.start != NULL) {
        add_role(reading, SYMBOL_SPAN,
                 (Term){TERM_CONSTANT, TERM_CLOSED,
                        symbol_format(reading->context, "%s:%s", from.start, to.start), 1});
    }
    for (uint32_t i = 0; i < roles.count; i++) {
        const Symbol role = roles.items[i];
        if (role != layout->predicate && role != layout->from && role != layout->to &&
            table_get(&layout->hidden_roles, role, 0) == NONE) {
            add_role(reading, role, value_at(reading, heap_find_feature(heap, relation, role)));
        }
    }
    term_close_sorted(&reading->members, mark);
}

const Term *mrs_of_category(Arena *arena, Heap *heap, const MrsLayout *layout, Address category) {
    MrsReading reading = {arena_context(arena), heap, layout, {.arena = arena}, {.arena = arena},
                          {.arena = arena}};
    const Address meaning = heap_find_path(heap, category, layout->path);
    term_open(&reading.members, TERM_BAG, NO_SYMBOL);
    term_open(&reading.variables, TERM_BAG, NO_SYMBOL);
    add_top(&reading, meaning);
    for (MrsList list = 0; list < MRS_LISTS; list++) {
        Numbers elements = {0};
        mrs_read_list(heap, layout, meaning, list, &elements);
        for (uint32_t i = 0; i < elements.count; i++) {
            const Address *element = &elements.items[i];
            const Address left = heap_find_feature(heap, *element, layout->ends[list][0]);
            const Address right = heap_find_feature(heap, *element, layout->ends[list][1]);
            if (list == MRS_RELS) {
                add_relation(&reading, *element);
            } else if (left != NONE && right != NONE) {
                const Term first = value_at(&reading, left);
                add_constraint(&reading, name_of_value(heap, *element), first,
                               value_at(&reading, right));
            }
        }
    }
    term_close(&reading.variables, 0);
    term_add_children(&reading.members, reading.variables.items);
    term_close(&reading.members, 0);
    return reading.members.items;
}
