/*
 * Orders declared types, and completes them to a lattice (Aït-Kaci, Boyer, Lincoln and Nasr 1989).
 * A type's *code* is the set of its declared subtypes. Each intersection of codes that is no code
 * yet becomes a type. Only codes that are not themselves the intersection of their parents' need be
 * intersected with the others, and a real grammar has few of those.
 */
#include "runtime/base/diagnostic.h"
#include "runtime/term/types.h"

#include <stdlib.h>

/* A grammar needs fewer bounds than it has types. The number can grow exponentially. */
enum { SPARE_BOUNDS = 10000 };

typedef struct {
    TypeSet set;
    uint32_t first_member, size;
} Code;

typedef struct {
    Context *context;
    Arena *arena, *scratch;
    Types *types;
    VECTOR(Type) declared; /* at first in order of appearance, and then sorted */
    Numbers *parents;      /* by declared type */
    VECTOR(Code) codes;    /* those of the declared types, and then those of the bounds */
    Interner known_bounds;
    uint64_t *common; /* scratch: a word that has its `first`, and then an intersection */
} Hierarchy;

TypeId type_set_next(TypeSet set, TypeId from) {
    for (uint32_t word = from / 64 > set.first ? from / 64 : set.first; word < set.end; word++) {
        const uint64_t bits = set.words[word - set.first] &
                              (word == from / 64 ? UINT64_MAX << from % 64 : UINT64_MAX);
        if (bits != 0) {
            return 64 * word + (uint32_t)__builtin_ctzll(bits);
        }
    }
    return NONE;
}

static TypeSet set_create(Arena *arena, TypeId lowest, TypeId highest) {
    const uint32_t first = lowest / 64;
    const uint32_t end = highest / 64 + 1;
    return (TypeSet){arena_array(arena, uint64_t, end - first), first, end};
}

static void set_add(TypeSet set, TypeId type) {
    bits_add(set.words, type - 64 * set.first);
}

static bool set_includes(TypeSet whole, TypeSet part) {
    bool includes = whole.first <= part.first && part.end <= whole.end;
    for (uint32_t word = part.first; includes && word < part.end; word++) {
        includes = (part.words[word - part.first] & ~whole.words[word - whole.first]) == 0;
    }
    return includes;
}

static Type *type_called(Hierarchy *hierarchy, Symbol name) {
    TypeId *number = &hierarchy->types->names[name].type;
    if (*number == TOP_TYPE) {
        *number = hierarchy->declared.count;
        vector_push(hierarchy->scratch, &hierarchy->declared, (Type){.name = name});
    }
    return &hierarchy->declared.items[*number];
}

typedef struct {
    Hierarchy *hierarchy;
    const TypeDeclaration *declaration;
} ParentSearch;

static void add_parent(void *data, const Term *part) {
    const ParentSearch *search = data;
    Hierarchy *hierarchy = search->hierarchy;
    const TypeId own = type_named(hierarchy->types, search->declaration->name);
    const TypeId parent = type_named(hierarchy->types, part->symbol);
    if (part->kind == TERM_FEATURE || numbers_contain(&hierarchy->parents[own], parent)) {
        return;
    }
    if (parent == TOP_TYPE) {
        hierarchy->declared.items[own].is_faulty = true; /* constraints.c reports the name */
    } else {
        vector_push(hierarchy->scratch, &hierarchy->parents[own], parent);
    }
}

static void collect_types(Hierarchy *hierarchy, const TypeDeclarations *declarations) {
    Types *types = hierarchy->types;
    const Symbol string = symbol_of(hierarchy->context, "string");
    const Symbol list = symbol_of(hierarchy->context, "list");
    types->name_count = symbol_count(hierarchy->context);
    types->names = arena_array(hierarchy->arena, TypeName, types->name_count);
    vector_push(hierarchy->scratch, &hierarchy->declared, (Type){.name = NO_SYMBOL});
    for (uint32_t i = 0; i < declarations->count; i++) {
        const TypeDeclaration *declaration = declarations->items[i];
        Type *type = type_called(hierarchy, declaration->name);
        vector_push(hierarchy->arena, &type->declarations, declaration);
        type->is_faulty |= declaration->is_faulty;
    }
    type_called(hierarchy, string);
    type_called(hierarchy, list);
    hierarchy->parents = arena_array(hierarchy->scratch, Numbers, hierarchy->declared.count);
    for (uint32_t i = 0; i < declarations->count; i++) {
        visit_outermost(declarations->items[i]->constraint, add_parent,
                        &(ParentSearch){hierarchy, declarations->items[i]});
    }
    for (TypeId type = TOP_TYPE + 1; type < hierarchy->declared.count; type++) {
        if (hierarchy->parents[type].count == 0) {
            vector_push(hierarchy->scratch, &hierarchy->parents[type], TOP_TYPE);
        }
    }
}

static TypeId waiting_parent(const Hierarchy *hierarchy, const uint32_t *waits, TypeId type) {
    const TypeId *parent = hierarchy->parents[type].items;
    while (waits[*parent] == 0) {
        parent++;
    }
    return *parent;
}

/* Reports a cycle above a type that still waits. Returns a member, which it has put below the top.
 */
static TypeId break_cycle(Hierarchy *hierarchy, const uint32_t *waits, TypeId type) {
    for (uint32_t i = 0; i < hierarchy->declared.count; i++) {
        type = waiting_parent(hierarchy, waits, type);
    }
    Text cycle = {.arena = hierarchy->scratch};
    TypeId member = type;
    do {
        member = waiting_parent(hierarchy, waits, member);
        text_format(&cycle, " below %s",
                    symbol_text(hierarchy->context, hierarchy->declared.items[member].name));
    } while (member != type);
    Type *own = &hierarchy->declared.items[type];
    diagnose(hierarchy->context, type_location(own), "this type is its own supertype: %s is%.300s",
             symbol_text(hierarchy->context, own->name), text_string(&cycle));
    own->is_faulty = true;
    hierarchy->parents[type].items[0] = TOP_TYPE;
    hierarchy->parents[type].count = 1;
    return type;
}

/* Kahn's algorithm with a stack. It keeps a type's subtypes together, so that their set is short.
 */
static Numbers sort_types(Hierarchy *hierarchy) {
    Arena *scratch = hierarchy->scratch;
    const uint32_t count = hierarchy->declared.count;
    uint32_t *waits = arena_array(scratch, uint32_t, count);
    Pairs links = {0};
    for (TypeId type = count; type-- > 0;) {
        for (; waits[type] < hierarchy->parents[type].count; waits[type]++) {
            vector_push(scratch, &links, (Pair){hierarchy->parents[type].items[waits[type]], type});
        }
    }
    const Index children = index_build(scratch, &links, count);
    Numbers order = {0};
    Numbers ready = {0};
    vector_push(scratch, &ready, TOP_TYPE);
    for (TypeId waiting = 0; order.count < count;) {
        while (ready.count == 0 && waits[waiting] == 0) {
            waiting++;
        }
        const TypeId type =
            ready.count > 0 ? vector_pop(&ready) : break_cycle(hierarchy, waits, waiting);
        waits[type] = 0;
        vector_push(scratch, &order, type);
        const NumberSlice below = index_get(&children, type);
        for (uint32_t i = 0; i < below.count; i++) {
            if (waits[below.items[i]] > 0 && --waits[below.items[i]] == 0) {
                vector_push(scratch, &ready, below.items[i]);
            }
        }
    }
    return order;
}

static void renumber(Hierarchy *hierarchy, const Numbers *order) {
    Arena *scratch = hierarchy->scratch;
    uint32_t *ranks = arena_array(scratch, uint32_t, order->count);
    const Type *types = arena_copy(scratch, hierarchy->declared.items, order->count * sizeof(Type));
    const Numbers *parents =
        arena_copy(scratch, hierarchy->parents, order->count * sizeof(Numbers));
    for (uint32_t i = 0; i < order->count; i++) {
        const TypeId old = order->items[i];
        ranks[old] = i;
        hierarchy->declared.items[i] = types[old];
        hierarchy->parents[i] = parents[old];
        for (uint32_t j = 0; j < parents[old].count; j++) {
            parents[old].items[j] = ranks[parents[old].items[j]];
        }
    }
}

/* Each type has a bit in the set of each of its supertypes, so depth costs its square. */
static void check_depth(const Hierarchy *hierarchy) {
    uint32_t *depths = arena_array(hierarchy->scratch, uint32_t, hierarchy->declared.count);
    for (TypeId type = TOP_TYPE + 1; type < hierarchy->declared.count; type++) {
        for (uint32_t i = 0; i < hierarchy->parents[type].count; i++) {
            const uint32_t depth = depths[hierarchy->parents[type].items[i]] + 1;
            depths[type] = depth > depths[type] ? depth : depths[type];
        }
        if (depths[type] > NESTING_LIMIT) {
            fail(hierarchy->context, FAILURE_LIMIT, type_location(&hierarchy->declared.items[type]),
                 "a hierarchy of types can be %d levels deep at most", NESTING_LIMIT);
        }
    }
}

static uint32_t count_members(TypeSet set) {
    uint32_t count = 0;
    for (uint32_t word = 0; word < set.end - set.first; word++) {
        count += (uint32_t)__builtin_popcountll(set.words[word]);
    }
    return count;
}

static void encode(Hierarchy *hierarchy) {
    const uint32_t count = hierarchy->declared.count;
    uint32_t *last = arena_array(hierarchy->scratch, uint32_t, count);
    for (TypeId type = count; type-- > 0;) {
        last[type] = last[type] > type ? last[type] : type;
        for (uint32_t i = 0; i < hierarchy->parents[type].count; i++) {
            uint32_t *above = &last[hierarchy->parents[type].items[i]];
            *above = *above > last[type] ? *above : last[type];
        }
    }
    for (TypeId type = 0; type < count; type++) {
        vector_push(hierarchy->scratch, &hierarchy->codes,
                    (Code){set_create(hierarchy->scratch, type, last[type]), type, 0});
    }
    for (TypeId type = count; type-- > 0;) {
        const TypeSet own = hierarchy->codes.items[type].set;
        set_add(own, type);
        hierarchy->codes.items[type].size = count_members(own);
        for (uint32_t i = 0; i < hierarchy->parents[type].count; i++) {
            const TypeSet above = hierarchy->codes.items[hierarchy->parents[type].items[i]].set;
            for (uint32_t word = own.first; word < own.end; word++) {
                above.words[word - above.first] |= own.words[word - own.first];
            }
        }
    }
}

/* The result is in `hierarchy->common`, which may hold `left`. It is empty if `end` is `first`. */
static inline TypeSet intersect(const Hierarchy *hierarchy, TypeSet left, TypeSet right) {
    const uint32_t end = left.end < right.end ? left.end : right.end;
    TypeSet common = {hierarchy->common + 1, left.first > right.first ? left.first : right.first,
                      0};
    common.end = common.first;
    for (uint32_t word = common.first; word < end; word++) {
        const uint64_t bits = left.words[word - left.first] & right.words[word - right.first];
        common.words[word - common.first] = bits;
        common.first += bits == 0 && word == common.first;
        common.end = bits != 0 || common.end < common.first ? word + 1 : common.end;
    }
    return common;
}

static bool is_irreducible(const Hierarchy *hierarchy, TypeId type) {
    const Numbers *parents = &hierarchy->parents[type];
    TypeSet common = hierarchy->codes.items[parents->items[0]].set;
    for (uint32_t i = 1; i < parents->count; i++) {
        common = intersect(hierarchy, common, hierarchy->codes.items[parents->items[i]].set);
    }
    return !set_includes(hierarchy->codes.items[type].set, common);
}

static void add_bound(Hierarchy *hierarchy, TypeSet common) {
    const TypeId first = type_set_next(common, 0);
    const size_t size = (common.end - common.first) * sizeof(uint64_t);
    hierarchy->common[0] = common.first;
    if (set_includes(hierarchy->codes.items[first].set, common) ||
        !interner_add(&hierarchy->known_bounds, hierarchy->common, size + sizeof(uint64_t))) {
        return;
    }
    if (hierarchy->codes.count >= 2 * hierarchy->declared.count + SPARE_BOUNDS ||
        hierarchy->codes.count == TYPE_LIMIT) {
        fail(hierarchy->context, FAILURE_LIMIT, type_location(&hierarchy->declared.items[first]),
             "the types need more than %u greatest lower bounds; the parents of this one, among "
             "others, overlap in too many ways",
             hierarchy->codes.count - hierarchy->declared.count);
    }
    common.words = arena_copy(hierarchy->scratch, common.words, size);
    vector_push(hierarchy->scratch, &hierarchy->codes,
                (Code){common, first, count_members(common)});
}

/* Two types without a common subtype of several parents are nested or disjoint. */
static void add_bounds(Hierarchy *hierarchy) {
    const uint32_t count = hierarchy->declared.count;
    uint64_t *has_join = bits_create(hierarchy->scratch, count);
    VECTOR(TypeSet) generators = {0};
    for (TypeId type = count - 1; type > TOP_TYPE; type--) {
        const Numbers *parents = &hierarchy->parents[type];
        for (uint32_t i = 0; i < parents->count && (parents->count > 1 || bits_has(has_join, type));
             i++) {
            bits_add(has_join, parents->items[i]);
        }
        if (bits_has(has_join, type) && is_irreducible(hierarchy, type)) {
            vector_push(hierarchy->scratch, &generators, hierarchy->codes.items[type].set);
        }
    }
    for (uint32_t code = TOP_TYPE + 1; code < hierarchy->codes.count; code++) {
        const TypeSet own = hierarchy->codes.items[code].set;
        const uint32_t tries = code >= count || bits_has(has_join, code) ? generators.count : 0;
        spend_work(hierarchy->context, tries);
        for (uint32_t i = 0; i < tries; i++) {
            const TypeSet common = intersect(hierarchy, own, generators.items[i]);
            if (common.end > common.first) {
                add_bound(hierarchy, common);
            }
        }
    }
}

/* A supertype's first member is no later than its subtype's, and its code is larger. */
static int compare_codes(const void *left, const void *right) {
    const Code *first = left;
    const Code *second = right;
    if (first->first_member != second->first_member) {
        return first->first_member < second->first_member ? -1 : 1;
    }
    if (first->size != second->size) {
        return first->size > second->size ? -1 : 1;
    }
    return first->set.end != second->set.end
               ? (first->set.end < second->set.end ? -1 : 1)
               : memcmp(first->set.words, second->set.words,
                        (first->set.end - first->set.first) * sizeof(uint64_t));
}

/* `numbers` has each declared type's final number. The bounds that begin with it come just before.
 */
static TypeSet find_subtypes(const Hierarchy *hierarchy, const TypeId *numbers, TypeId type) {
    const TypeSet code = hierarchy->codes.items[type].set;
    const uint32_t last =
        64 * code.end - 1 - (uint32_t)__builtin_clzll(code.words[code.end - 1 - code.first]);
    const TypeSet subtypes = set_create(hierarchy->arena, type, numbers[last]);
    for_each_subtype (member, code) {
        set_add(subtypes, numbers[member]);
        for (TypeId bound = member == TOP_TYPE ? 0 : numbers[member - 1] + 1;
             bound < numbers[member]; bound++) {
            if (set_includes(code, hierarchy->codes.items[bound].set)) {
                set_add(subtypes, bound);
            }
        }
    }
    return subtypes;
}

/* A bound's parents are its nearest declared supertypes, and it is named after them. */
static void describe_bound(const Hierarchy *hierarchy, const TypeId *numbers, TypeId bound) {
    Types *types = hierarchy->types;
    Numbers parents = {0};
    Text name = {.arena = hierarchy->scratch};
    for (uint32_t i = hierarchy->codes.items[bound].first_member; i-- > 0;) {
        bool is_nearest = type_subsumes(types, numbers[i], bound);
        for (uint32_t j = 0; j < parents.count && is_nearest; j++) {
            is_nearest = !type_subsumes(types, numbers[i], parents.items[j]);
        }
        if (is_nearest) {
            vector_push(hierarchy->arena, &parents, numbers[i]);
            text_add(&name, name.count == 0 ? "" : " & ");
            text_add(&name, symbol_text(hierarchy->context, types->items[numbers[i]].name));
        }
    }
    types->items[bound].parents = numbers_slice(&parents);
    types->items[bound].name = symbol_of(hierarchy->context, text_string(&name));
}

static void number_types(Hierarchy *hierarchy) {
    Types *types = hierarchy->types;
    types->count = hierarchy->codes.count;
    types->items = arena_array(hierarchy->arena, Type, types->count);
    stable_sort(hierarchy->codes.items, types->count, sizeof(Code), compare_codes);
    TypeId *numbers = arena_array(hierarchy->scratch, TypeId, hierarchy->declared.count);
    for (TypeId type = 0; type < types->count; type++) {
        numbers[hierarchy->codes.items[type].first_member] = type;
    }
    for (uint32_t i = 0; i < hierarchy->declared.count; i++) {
        const Numbers *parents = &hierarchy->parents[i];
        TypeId *kept = arena_array(hierarchy->arena, TypeId, parents->count);
        for (uint32_t j = 0; j < parents->count; j++) {
            kept[j] = numbers[parents->items[j]];
        }
        types->items[numbers[i]] = hierarchy->declared.items[i];
        types->items[numbers[i]].parents = (NumberSlice){kept, parents->count};
        types->names[hierarchy->declared.items[i].name].type = numbers[i];
    }
    for (TypeId type = 0; type < types->count; type++) {
        types->items[type].subtypes = find_subtypes(hierarchy, numbers, type);
        if (type != numbers[hierarchy->codes.items[type].first_member]) {
            describe_bound(hierarchy, numbers, type);
        }
    }
}

/* An MRS can show a bound, so its name must lead back to it. */
static void name_bounds(Arena *arena, Types *types) {
    const uint32_t count = symbol_count(arena_context(arena));
    TypeName *names = memcpy(arena_array(arena, TypeName, count), types->names,
                             types->name_count * sizeof *names);
    arena_release(arena, types->names, types->name_count * sizeof *names);
    types->names = names;
    types->name_count = count;
    for (TypeId type = TOP_TYPE + 1; type < types->count; type++) {
        TypeId *named = &names[types->items[type].name].type;
        *named = *named == TOP_TYPE ? type : *named;
    }
}

void types_order(Arena *arena, Types *types, const TypeDeclarations *declarations) {
    Context *context = arena_context(arena);
    Arena *scratch = arena_open(context);
    Hierarchy hierarchy = {context, arena, scratch, types, .known_bounds = {.arena = scratch}};
    collect_types(&hierarchy, declarations);
    if (hierarchy.declared.count > TYPE_LIMIT) {
        fail(context, FAILURE_LIMIT, NOWHERE, "a grammar can have at most %d types", TYPE_LIMIT);
    }
    const Numbers order = sort_types(&hierarchy);
    renumber(&hierarchy, &order);
    check_depth(&hierarchy);
    encode(&hierarchy);
    hierarchy.common = bits_create(scratch, order.count + 128);
    add_bounds(&hierarchy);
    number_types(&hierarchy);
    name_bounds(arena, types);
    arena_close(scratch);
}
