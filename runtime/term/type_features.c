/* Decides which type introduces each feature, and so which features each type has. */
#include "runtime/base/diagnostic.h"
#include "runtime/base/source.h"
#include "runtime/base/suggest.h"
#include "runtime/term/heap.h"

#include <ctype.h>

void visit_outermost(const Term *constraint, void (*visit)(void *data, const Term *part),
                     void *data) {
    if (constraint->kind == TERM_CONSTANT || constraint->kind == TERM_FEATURE) {
        visit(data, constraint);
    } else if (constraint->kind == TERM_BOTH || constraint->kind == TERM_STRUCTURE) {
        for_each_child (part, constraint) {
            visit_outermost(part, visit, data);
        }
    }
}

typedef struct {
    Arena *arena;
    const TypeDeclaration *declaration;
    Table first_declarers; /* by feature; NO_SYMBOL once it has an owner */
    TypeDeclarations all;
} OwnerSearch;

static void declare(OwnerSearch *search, Symbol name, const Term *constraint) {
    const TypeDeclaration declaration = {name, term_copy(search->arena, constraint),
                                         .location = search->declaration->location,
                                         .is_added = true};
    vector_push(search->arena, &search->all,
                arena_copy(search->arena, &declaration, sizeof declaration));
}

static void find_owner(void *data, const Term *part) {
    OwnerSearch *search = data;
    if (part->kind != TERM_FEATURE || part->flags != TERM_DECLARED) {
        return;
    }
    Context *context = arena_context(search->arena);
    Symbol *first = table_at(&search->first_declarers, part->symbol, 0);
    if (*first == NONE || *first == search->declaration->name) {
        *first = search->declaration->name;
        return;
    }
    const Term owner = {TERM_CONSTANT, 0,
                        symbol_format(context, "with %s", symbol_text(context, part->symbol)), 1};
    if (*first != NO_SYMBOL) {
        declare(search, owner.symbol,
                (Term[]){{TERM_STRUCTURE, 0, NO_SYMBOL, 4},
                         {TERM_VARIABLE, 0, NO_SYMBOL, 1},
                         {TERM_FEATURE, TERM_DECLARED, part->symbol, 2},
                         {TERM_VARIABLE, 0, NO_SYMBOL, 1}});
        declare(search, *first, &owner);
        *first = NO_SYMBOL;
    }
    declare(search, search->declaration->name, &owner);
}

TypeDeclarations with_feature_owners(Arena *arena, const TypeDeclarations *declarations) {
    OwnerSearch search = {arena, .first_declarers = {.arena = arena}};
    for (uint32_t i = 0; i < declarations->count; i++) {
        search.declaration = declarations->items[i];
        vector_push(arena, &search.all, search.declaration);
        visit_outermost(search.declaration->constraint, find_owner, &search);
    }
    return search.all;
}

typedef struct {
    Context *context;
    Arena *scratch;
    Types *types;
    TypeId type;
    const TypeDeclaration *declaration;
    Symbols features;
} FeatureSearch;

static bool declares(const FeatureSearch *search, const Term *part) {
    return part->kind == TERM_FEATURE &&
           (part->flags == TERM_DECLARED || search->declaration->infers_features);
}

static uint32_t count_subtypes(const Type *type) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < type->subtypes.end - type->subtypes.first; i++) {
        count += (uint32_t)__builtin_popcountll(type->subtypes.words[i]);
    }
    return count;
}

/* Where unrelated types have one feature, that with more subtypes is taken to be right. */
static void choose_introducer(void *data, const Term *part) {
    const FeatureSearch *search = data;
    const Types *types = search->types;
    TypeId *introducer = &types->names[part->symbol].introducer;
    if (declares(search, part) &&
        (*introducer == TOP_TYPE || (!type_subsumes(types, *introducer, search->type) &&
                                     count_subtypes(&types->items[search->type]) >
                                         count_subtypes(&types->items[*introducer])))) {
        *introducer = search->type;
    }
}

static void add_feature(void *data, const Term *part) {
    FeatureSearch *search = data;
    Type *type = &search->types->items[search->type];
    const TypeId introducer = feature_introducer(search->types, part->symbol);
    if (part->kind != TERM_FEATURE || introducer == TOP_TYPE) {
        return;
    }
    if (introducer == search->type) {
        vector_push(search->scratch, &search->features, part->symbol);
    } else if (!type_subsumes(search->types, introducer, search->type) && !type->is_faulty) {
        const Context *context = search->context;
        diagnose(search->context, locate_name(context, search->declaration->location, part->symbol),
                 "the feature '%s' belongs to %s, which is not a supertype of %s",
                 symbol_text(context, part->symbol),
                 symbol_text(context, search->types->items[introducer].name),
                 symbol_text(context, type->name));
        type->is_faulty = true;
    }
}

static void visit_declarations(FeatureSearch *search, void (*visit)(void *data, const Term *part)) {
    const TypeDeclarations *declarations = &search->types->items[search->type].declarations;
    for (uint32_t i = 0; i < declarations->count; i++) {
        search->declaration = declarations->items[i];
        visit_outermost(search->declaration->constraint, visit, search);
    }
}

static void inherit(FeatureSearch *search, Type *type) {
    search->features.count = 0;
    for (uint32_t i = 0; i < type->declarations.count && type->arguments == NULL; i++) {
        type->arguments = type->declarations.items[i]->arguments;
    }
    for (uint32_t i = 0; i < type->parents.count; i++) {
        const Type *parent = &search->types->items[type->parents.items[i]];
        if (parent->features.items != type->features.items) {
            numbers_append(search->scratch, &search->features, parent->features.items,
                           parent->features.count);
        }
        type->features =
            parent->features.count > type->features.count ? parent->features : type->features;
        type->arguments = type->arguments == NULL ? parent->arguments : type->arguments;
        type->is_faulty |= parent->is_faulty;
    }
}

/* A type without features or subtypes is an ordinary constant. */
static Cell leaf_of(const Types *types, TypeId number) {
    const Type *type = &types->items[number];
    const bool is_atom = type->features.count == 0 && number != types->string &&
                         number != types->list && type_set_next(type->subtypes, number + 1) == NONE;
    return is_atom ? make_cell(CELL_ATOM, type->name) : make_cell(CELL_TYPE, number);
}

void types_add_features(Arena *arena, Types *types) {
    Context *context = arena_context(arena);
    FeatureSearch search = {context, arena_open(context), types, .type = TOP_TYPE};
    for (search.type = 0; search.type < types->count; search.type++) {
        visit_declarations(&search, choose_introducer);
    }
    for (search.type = 0; search.type < types->count; search.type++) {
        Type *type = &types->items[search.type];
        Symbols *features = &search.features;
        inherit(&search, type);
        visit_declarations(&search, add_feature);
        features->count = numbers_make_set(features->items, features->count);
        if (features->count > TYPE_FEATURE_LIMIT) {
            fail(context, FAILURE_LIMIT, type_location(type), "a type can have at most %d features",
                 TYPE_FEATURE_LIMIT);
        }
        /* Most types share a parent's list, which lets the unifier compare two by address. */
        if (features->count > type->features.count) {
            type->features =
                (NumberSlice){arena_copy(arena, features->items, features->count * sizeof(Symbol)),
                              features->count};
        }
        type->leaf = leaf_of(types, search.type);
    }
    arena_close(search.scratch);
}

const char *advise_on_type(Arena *arena, const Types *types, TypeId general, Symbol typed) {
    const Context *context = arena_context(arena);
    Suggester suggester = suggester_start(symbol_slice(context, typed));
    for_each_subtype (type, types->items[general].subtypes) {
        if (type_is_written(&types->items[type])) {
            suggester_offer(&suggester, symbol_slice(context, types->items[type].name));
        }
    }
    return suggester_advice(&suggester, arena);
}

const char *advise_on_feature(Arena *arena, const Types *types, Symbol typed) {
    const Context *context = arena_context(arena);
    Suggester suggester = suggester_start(symbol_slice(context, typed));
    for (Symbol name = FIRST_FREE_SYMBOL; name < types->name_count; name++) {
        if (types->names[name].introducer != TOP_TYPE) {
            suggester_offer(&suggester, symbol_slice(context, name));
        }
    }
    return suggester_advice(&suggester, arena);
}

static bool continues_name(char byte) {
    return isalnum((unsigned char)byte) || byte == '_' || byte == '-';
}

Location locate_name(const Context *context, Location location, Symbol name) {
    enum { REACH = 5000 }; /* in bytes; a spliced name is not written anywhere near */
    if (location.source == NULL) {
        return location;
    }
    const Slice text = location.source->text;
    const Slice sought = symbol_slice(context, name);
    for (size_t at = location.offset;
         at < location.offset + REACH && at + sought.length <= text.length; at++) {
        if (strncasecmp(text.start + at, sought.start, sought.length) == 0 &&
            (at == 0 || !continues_name(text.start[at - 1])) &&
            !continues_name(text.start[at + sought.length])) {
            return (Location){location.source, (uint32_t)at};
        }
    }
    return location;
}
