/*
 * Unification keeps no record of who supplied a value. So each rule of the derivation is built
 * apart, and each value in it that could be the one at fault is replaced by a variable. When the
 * rules are joined again, the variable that ends up at the place of the clash shows the rule. The
 * declaration is then the one among that rule's types that writes the value on the likest path.
 */
#include "runtime/diagnose/origin.h"

#include "runtime/term/description.h"

/* A place in one rule, as it is before its daughters are joined to it. */
typedef struct {
    Address address;
    uint32_t node;
    uint32_t parent; /* the place above it, or NONE for a whole category */
    Symbol feature;
    bool is_suspect;
} Place;

typedef struct {
    Arena *arena;
    const CompiledGrammar *grammar;
    const RuleTree *tree;
    Matcher matcher;
    Cell own, other;    /* the value that is traced, and the one that it clashes with */
    Address *mothers;   /* by node */
    Numbers *daughters; /* likewise */
    VECTOR(Place) places;
} Tracer;

/* A set of atoms can be numbered only on the heap that made it. */
static Cell carry_over(Heap *to, const Heap *from, Cell cell) {
    if (cell_tag(cell) != CELL_CHOICE) {
        return cell_tag(cell) == CELL_NODE ? to->types->items[node_type(cell)].leaf
               : is_structure(cell) && to->types->list != NONE
                   ? to->types->items[to->types->list].leaf
                   : cell;
    }
    const NumberSlice members = heap_choices(from, cell);
    return heap_choice_of(to, &(Numbers){(uint32_t *)members.items, members.count, 0});
}

static bool can_meet(Heap *heap, Cell left, Cell right) {
    const HeapMark mark = heap_mark(heap);
    const bool unifies = heap_unify_cell(heap, heap_add(heap, carry_over(heap, heap, left)), right);
    heap_undo(heap, mark);
    return unifies;
}

static bool is_suspect(Tracer *tracer, Cell cell) {
    Heap *heap = &tracer->matcher.heap;
    return cell_tag(cell) != CELL_REFERENCE && cell_tag(cell) != CELL_HEADER &&
           can_meet(heap, cell, tracer->own) && !can_meet(heap, cell, tracer->other);
}

static Address add_part(Tracer *tracer, uint32_t node, ProgramId program) {
    Matcher *matcher = &tracer->matcher;
    Address part =
        program == NONE ? NONE : program_build(matcher, program_of(tracer->grammar, program));
    if (part == NONE && program != NONE) {
        program_clear_registers(matcher, program_of(tracer->grammar, program));
    }
    part = part != NONE ? part : heap_add_variable(&matcher->heap);
    vector_push(tracer->arena, &tracer->places, (Place){part, node, NONE, NO_SYMBOL, false});
    return part;
}

static void build_rules(Tracer *tracer) {
    const CompiledGrammar *grammar = tracer->grammar;
    for (uint32_t node = 0; node < tracer->tree->nodes.count; node++) {
        const CompiledRule *rule = &grammar->rules.items[tracer->tree->nodes.items[node].rule];
        Numbers *daughters = &tracer->daughters[node];
        list_dotted_rules(tracer->arena, grammar, rule, daughters);
        for (uint32_t i = 0; i < daughters->count; i++) {
            daughters->items[i] =
                add_part(tracer, node, grammar->dotted_rules.items[daughters->items[i]].program);
        }
        tracer->mothers[node] = add_part(tracer, node, rule->mother);
    }
}

/* A node with features keeps its identity in unification, so it need not be replaced. */
static void mark_suspects(Tracer *tracer) {
    Heap *heap = &tracer->matcher.heap;
    uint64_t *seen = bits_create(tracer->arena, heap->cells.count);
    for (uint32_t next = 0; next < tracer->places.count; next++) {
        const Address address = heap_resolve(heap, tracer->places.items[next].address);
        const Cell cell = heap->cells.items[address];
        if (!bits_add(seen, address)) {
            continue;
        }
        tracer->places.items[next].is_suspect = is_suspect(tracer, cell);
        if (tracer->places.items[next].is_suspect && !is_structure(cell)) {
            heap_overwrite(heap, address, make_cell(CELL_REFERENCE, address));
        }
        for (uint32_t i = 1; is_structure(cell) && i < structure_size(cell); i++) {
            const Place part = {address + i, tracer->places.items[next].node, next,
                                name_of_part(heap, address, i), false};
            if (part.feature != NO_SYMBOL) {
                vector_push(tracer->arena, &tracer->places, part);
            }
        }
    }
}

/* Joins all that a replay joins before the clash, and returns what the rule wants there. */
static Address join_rules(Tracer *tracer, const Clash *clash) {
    for (uint32_t node = 0; node <= clash->node; node++) {
        const Numbers *below = &tracer->tree->nodes.items[node].daughters;
        for (uint32_t i = 0; i < below->count && i < tracer->daughters[node].count; i++) {
            if (below->items[i] == clash->daughter) {
                return tracer->daughters[node].items[i];
            }
            if (below->items[i] != NONE) {
                heap_unify_forgivingly(&tracer->matcher.heap, tracer->daughters[node].items[i],
                                       tracer->mothers[below->items[i]], &(HeapClashes){0}, NONE);
            }
        }
    }
    return NONE;
}

/* The search for the declaration that writes the value. */
typedef struct {
    Tracer *tracer;
    Symbols sought, written; /* two paths; the first is backwards */
    bool is_on_daughter;
    Table daughter_features;
    Numbers types; /* that the rule names, and those that they name or inherit from */
    uint64_t *is_listed;
    Origin current, best;
    uint32_t best_rating;
} WriterSearch;

static void rate_value(WriterSearch *search) {
    const Symbols *written = &search->written;
    uint32_t shared = 0;
    while (shared < written->count && shared < search->sought.count &&
           written->items[written->count - 1 - shared] == search->sought.items[shared]) {
        shared++;
    }
    const bool is_on_daughter =
        written->count > 0 && table_get(&search->daughter_features, written->items[0], 0) != NONE;
    const uint32_t rating =
        shared == 0 ? 0 : 2 * shared + (is_on_daughter == search->is_on_daughter);
    if (rating > search->best_rating) {
        search->best_rating = rating;
        search->best = search->current;
    }
}

static void search_term(WriterSearch *search, const Term *term) {
    Tracer *tracer = search->tracer;
    const Types *types = tracer->grammar->store.types;
    if (term->kind == TERM_CONSTANT) {
        const TypeId type = term->flags == TERM_CLOSED ? TOP_TYPE : type_named(types, term->symbol);
        if (is_suspect(tracer, type != TOP_TYPE ? types->items[type].leaf
                                                : make_cell(CELL_ATOM, term->symbol))) {
            rate_value(search);
        }
        numbers_append(tracer->arena, &search->types, &type, bits_add(search->is_listed, type));
    }
    numbers_append(tracer->arena, &search->written, &term->symbol, term->kind == TERM_FEATURE);
    for_each_child (child, term) {
        search_term(search, child);
    }
    search->written.count -= term->kind == TERM_FEATURE;
}

/* The types are listed breadth first, so among equals the one nearest to the rule wins. */
static Origin search_types(WriterSearch *search) {
    const Types *types = search->tracer->grammar->store.types;
    for (uint32_t next = 0; next < search->types.count; next++) {
        const Type *type = &types->items[search->types.items[next]];
        for (uint32_t i = 0; i < type->declarations.count; i++) {
            search->current.type = type->name;
            search->current.location = type->declarations.items[i]->location;
            search_term(search, type->declarations.items[i]->constraint);
        }
        for (uint32_t i = 0; i < type->parents.count; i++) {
            numbers_append(search->tracer->arena, &search->types, &type->parents.items[i],
                           bits_add(search->is_listed, type->parents.items[i]));
        }
    }
    return search->best;
}

static WriterSearch begin_search(Tracer *tracer, Origin origin) {
    const CompiledGrammar *grammar = tracer->grammar;
    return (WriterSearch){tracer,
                          .daughter_features = setting_names(
                              tracer->arena, &grammar->source->settings, SETTING_DAUGHTERS),
                          .is_listed = bits_create(tracer->arena, grammar->store.types->count),
                          .current = origin, .best = origin};
}

static Origin find_writer(Tracer *tracer, const Place *place) {
    const CompiledGrammar *grammar = tracer->grammar;
    const Rule *rule =
        grammar->rules.items[tracer->tree->nodes.items[place->node].rule].declaration;
    WriterSearch search = begin_search(tracer, (Origin){rule, place->node, NO_SYMBOL, NOWHERE});
    for (; place->parent != NONE; place = &tracer->places.items[place->parent]) {
        vector_push(tracer->arena, &search.sought, place->feature);
    }
    search.is_on_daughter = rule != NULL && place->address != tracer->mothers[place->node];
    search_term(&search, rule != NULL ? rule->mother : grammar->start);
    if (rule != NULL) {
        search_term(&search, rule->daughters);
    }
    return search_types(&search);
}

/* A value that no rule has comes from the constraint of some type on the way to it. */
static Origin find_constraint(Tracer *tracer, Address root, NumberSlice path) {
    Heap *heap = &tracer->matcher.heap;
    WriterSearch search = begin_search(tracer, (Origin){NULL, NONE, NO_SYMBOL, NOWHERE});
    for (uint32_t length = path.count; length-- > 0;) {
        const Address above = follow_parts(heap, root, (NumberSlice){path.items, length});
        const TypeId type = above == NONE ? TOP_TYPE : heap_type(heap, above);
        const Address value = follow_parts(heap, heap_add_type(heap, type),
                                           (NumberSlice){path.items + length, path.count - length});
        vector_push(tracer->arena, &search.sought, path.items[length]);
        if (value != NONE && is_suspect(tracer, heap_value(heap, value))) {
            vector_push(tracer->arena, &search.types, type);
            break;
        }
    }
    return search_types(&search);
}

Origin find_origin(Arena *arena, const CompiledGrammar *grammar, const RuleTree *tree,
                   const Clash *clash, bool is_wanted) {
    Tracer tracer = {arena,
                     grammar,
                     tree,
                     matcher_create(arena, &grammar->store, grammar->register_count),
                     .mothers = arena_array(arena, Address, tree->nodes.count),
                     .daughters = arena_array(arena, Numbers, tree->nodes.count)};
    Heap *heap = &tracer.matcher.heap;
    tracer.own = carry_over(heap, tree->heap, clash->cells[!is_wanted]);
    tracer.other = carry_over(heap, tree->heap, clash->cells[is_wanted]);
    if (is_structure(tracer.own) || is_structure(tracer.other)) {
        return (Origin){NULL, NONE, NO_SYMBOL, NOWHERE};
    }
    build_rules(&tracer);
    mark_suspects(&tracer);
    const Address wanted = join_rules(&tracer, clash);
    const Address root = is_wanted ? wanted : tracer.mothers[clash->daughter];
    const Address value = follow_parts(heap, root, clash->paths[!is_wanted]);
    for (uint32_t i = 0; value != NONE && i < tracer.places.count; i++) {
        const Place *place = &tracer.places.items[i];
        if (place->is_suspect && heap_resolve(heap, place->address) == heap_resolve(heap, value)) {
            return find_writer(&tracer, place);
        }
    }
    return find_constraint(&tracer, root, clash->paths[!is_wanted]);
}
