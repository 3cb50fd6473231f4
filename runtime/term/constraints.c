/*
 * Expands each type's constraint: its own description, unified with its parents' constraints. A
 * type that another needs on the way is expanded first, on a heap of its own.
 */
#include "runtime/base/diagnostic.h"
#include "runtime/term/description.h"
#include "runtime/term/snapshot.h"

typedef struct Expansion {
    Arena *arena, *scratch;
    Types *types;
    ProgramStore *store;
    VECTOR(Describer *) describers; /* by depth */
    Numbers open;                   /* the types that are being expanded, outermost first */
    uint64_t *is_done;
    Numbers snapshot;
} Expansion;

static void report_cycle(Expansion *expansion, TypeId needed) {
    Context *context = arena_context(expansion->scratch);
    assert(expansion->open.count > 0);
    Type *user = &expansion->types->items[vector_last(&expansion->open)];
    if (!user->is_faulty) {
        diagnose(context, type_location(user),
                 "the constraint of %s cannot be expanded: it narrows a value of type %s, whose "
                 "own constraint needs this one",
                 symbol_text(context, user->name),
                 symbol_text(context, expansion->types->items[needed].name));
    }
    user->is_faulty = true;
}

typedef struct {
    Describer *describer;
    Location location;
} ParentCheck;

/* Elsewhere, a name that is no type is a string. */
static void check_parent(void *data, const Term *part) {
    const ParentCheck *check = data;
    const Heap *heap = &check->describer->matcher.heap;
    Context *context = check->describer->context;
    if (part->kind == TERM_CONSTANT && type_named(heap->types, part->symbol) == TOP_TYPE) {
        diagnose(context, locate_name(context, check->location, part->symbol),
                 "there is no type '%s'%s", symbol_text(context, part->symbol),
                 advise_on_type(heap->arena, heap->types, TOP_TYPE, part->symbol));
    }
}

/* A bound is not reported: whatever clashes in it clashes in a declared subtype too. */
static bool inherit_constraints(Describer *describer, const Type *type, Address node) {
    Heap *heap = &describer->matcher.heap;
    for (uint32_t i = 0; i < type->parents.count; i++) {
        const Type *parent = &heap->types->items[type->parents.items[i]];
        if (parent->features.count > 0 &&
            !heap_unify(heap, node, heap_add_type(heap, type->parents.items[i]))) {
            if (type->declarations.count > 0) {
                report_clash(describer, node, &(Term){TERM_VARIABLE, 0, NO_SYMBOL, 1},
                             type_location(type));
            }
            return false;
        }
    }
    return true;
}

static bool add_constraints(Describer *describer, Type *type, Address node) {
    const Types *types = describer->matcher.heap.types;
    for (uint32_t i = 0; i < type->parents.count; i++) {
        type->is_faulty |= types->items[type->parents.items[i]].is_faulty;
    }
    bool holds = !type->is_faulty && inherit_constraints(describer, type, node);
    for (uint32_t i = 0; i < type->declarations.count; i++) {
        const TypeDeclaration *declaration = type->declarations.items[i];
        table_clear(&describer->compiler.registers);
        describer->can_declare = !declaration->infers_features;
        if (holds) {
            holds =
                describe_or_report(describer, node, declaration->constraint, declaration->location);
        } else if (declaration->infers_features) {
            check_names(describer, declaration->constraint, declaration->location);
        } else {
            visit_outermost(declaration->constraint, check_parent,
                            &(ParentCheck){describer, declaration->location});
        }
    }
    if (holds && !heap_is_acyclic(&describer->matcher.heap)) {
        diagnose(describer->context, type_location(type),
                 "a value of the type %s would contain itself",
                 symbol_text(describer->context, type->name));
        return false;
    }
    return holds;
}

void type_expand(Expansion *expansion, TypeId number) {
    Type *type = &expansion->types->items[number];
    Numbers *open = &expansion->open;
    if (numbers_contain(open, number)) {
        report_cycle(expansion, number);
        return;
    }
    if (open->count == NESTING_LIMIT) {
        fail_on_nesting(arena_context(expansion->arena), type_location(type));
    }
    if (open->count == expansion->describers.count) {
        const Describer describer = describer_create(expansion->scratch, expansion->store);
        vector_push(expansion->scratch, &expansion->describers,
                    arena_copy(expansion->scratch, &describer, sizeof describer));
    }
    Describer *describer = expansion->describers.items[open->count];
    Heap *heap = &describer->matcher.heap;
    vector_push(expansion->scratch, open, number);
    describer_clear(describer);
    Address node =
        type->features.count > 0 ? heap_add_node(heap, number) : heap_add_type(heap, number);
    if (!add_constraints(describer, type, node)) {
        type->is_faulty = true;
        node = heap_add_node(heap, number);
    }
    open->count--;
    bits_add(expansion->is_done, number);
    spend_work(describer->context, heap->cells.count);
    if (type->features.count > 0) {
        const Numbers *snapshot = &expansion->snapshot;
        snapshot_take(heap, &node, 1, &expansion->snapshot);
        type->constraint = (NumberSlice){
            arena_copy(expansion->arena, snapshot->items, snapshot->count * sizeof(Cell)),
            snapshot->count};
    }
}

const Types *types_create(Arena *arena, ProgramStore *store, const TypeDeclarations *declarations) {
    if (declarations->count == 0) {
        return NULL;
    }
    Context *context = arena_context(arena);
    Types *types = arena_new(arena, Types);
    Arena *scratch = arena_open(context);
    const TypeDeclarations all = with_feature_owners(arena, declarations);
    types_order(arena, types, &all);
    types->string = type_named(types, symbol_of(context, "string"));
    types->list = type_named(types, symbol_of(context, "list"));
    if (types->items[types->list].declarations.count > 0) {
        types->list = NONE;
    }
    types_add_features(arena, types);
    Expansion expansion = {arena, scratch, types, store,
                           .is_done = bits_create(scratch, types->count)};
    store->types = types;
    types->expansion = &expansion;
    for (TypeId type = TOP_TYPE + 1; type < types->count; type++) {
        if (!bits_has(expansion.is_done, type)) {
            type_expand(&expansion, type);
        }
    }
    types->expansion = NULL;
    arena_close(scratch);
    return types;
}
