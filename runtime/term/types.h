/*
 * A grammar's types (Carpenter 1992; Copestake 2002). They form a hierarchy in which any two
 * compatible types have one greatest lower bound. Each feature is introduced by one type, and each
 * type has a constraint that all its instances obey.
 *
 * hierarchy.c orders the types and adds the missing bounds, type_features.c gives them their
 * features, and constraints.c expands their constraints. After that they never change.
 */
#ifndef VLOT_TERM_TYPES_H
#define VLOT_TERM_TYPES_H

#include "runtime/base/index.h"
#include "runtime/term/term.h"

/* Types are numbered so that each comes after all its supertypes. */
typedef uint32_t TypeId;

enum {
    TOP_TYPE = 0, /* has no name: it is the type of a variable */
    TYPE_LIMIT = 1 << 18,
    TYPE_FEATURE_LIMIT = (1 << 11) - 1, /* the bits that a node's header has beside its type */
};

/* One `type` declaration. A type that is declared several times has all that they say. */
typedef struct {
    Symbol name;
    const Term *constraint; /* its outermost names are the parents */
    const Term *arguments;  /* the features that can be given by position, or NULL */
    Location location;
    bool infers_features; /* as in TDL: it introduces those that no supertype has */
    bool is_faulty;       /* it could not be read, and that has been reported */
    bool is_added;        /* by vlot, for a feature that several types declare */
} TypeDeclaration;

typedef VECTOR(const TypeDeclaration *) TypeDeclarations;

/* A set of types, as the words of a bit vector from `first` up to `end`. All others are zero. */
typedef struct {
    uint64_t *words; /* the word `first` is at 0 */
    uint32_t first, end;
} TypeSet;

typedef struct {
    Symbol name;
    uint32_t leaf;          /* the heap cell that stands for it with nothing added */
    TypeSet subtypes;       /* itself included */
    NumberSlice features;   /* as symbols, in ascending order */
    NumberSlice constraint; /* a snapshot; empty for a type without features */
    NumberSlice parents;    /* declared types only */
    const Term *arguments;
    TypeDeclarations declarations; /* none for a type that vlot has added */
    bool is_faulty;                /* so errors that involve it are only echoes */
} Type;

/* What a name is in a grammar with types. TOP_TYPE stands for "no such thing". */
typedef struct {
    TypeId type;
    TypeId introducer; /* of the feature with this name */
} TypeName;

typedef struct Types {
    Type *items;
    uint32_t count;
    TypeName *names; /* by symbol */
    uint32_t name_count;
    TypeId string; /* of every constant that names no type */
    TypeId list;   /* of `<...>`; NONE where the grammar declares a `list` of its own */
    /* While the constraints are being expanded, this gives one that is not ready yet. */
    struct Expansion *expansion;
} Types;

static inline TypeId type_named(const Types *types, Symbol name) {
    return types != NULL && name < types->name_count ? types->names[name].type : TOP_TYPE;
}

static inline TypeId feature_introducer(const Types *types, Symbol feature) {
    return feature < types->name_count ? types->names[feature].introducer : TOP_TYPE;
}

static inline bool type_set_has(TypeSet set, TypeId type) {
    return type / 64 - set.first < set.end - set.first &&
           bits_has(set.words, type - 64 * set.first);
}

static inline bool type_subsumes(const Types *types, TypeId general, TypeId specific) {
    return general == specific || type_set_has(types->items[general].subtypes, specific);
}

/* The lowest member that is at least `from`, or NONE. */
TypeId type_set_next(TypeSet set, TypeId from);

#define for_each_subtype(subtype, set)                                                             \
    for (TypeId subtype = type_set_next(set, 0); (subtype) != NONE;                                \
         (subtype) = type_set_next(set, (subtype) + 1))

/* The greatest lower bound, or NONE. It is the first of the common subtypes. */
static inline TypeId type_meet(const Types *types, TypeId left, TypeId right) {
    const TypeId earlier = left < right ? left : right;
    const TypeId later = left < right ? right : left;
    if (type_subsumes(types, earlier, later)) {
        return later;
    }
    const TypeSet first = types->items[earlier].subtypes;
    const TypeSet second = types->items[later].subtypes;
    for (uint32_t word = second.first; word < first.end && word < second.end; word++) {
        const uint64_t common = first.words[word - first.first] & second.words[word - second.first];
        if (common != 0) {
            return 64 * word + (uint32_t)__builtin_ctzll(common);
        }
    }
    return NONE;
}

/* The feature's position among the type's, or NONE. */
static inline uint32_t type_feature_position(const Type *type, Symbol feature) {
    for (uint32_t i = 0; i < type->features.count; i++) {
        if (type->features.items[i] == feature) {
            return i;
        }
    }
    return NONE;
}

/* Whether the grammar names it, rather than vlot needing it. */
static inline bool type_is_written(const Type *type) {
    return type->declarations.count > 0 && !type->declarations.items[0]->is_added;
}

/* Where the type is first declared. */
static inline Location type_location(const Type *type) {
    return type->declarations.count > 0 ? type->declarations.items[0]->location : NOWHERE;
}

/* "; did you mean ...?" among the subtypes of `general`, or among the features; else "". */
const char *advise_on_type(Arena *arena, const Types *types, TypeId general, Symbol typed);
const char *advise_on_feature(Arena *arena, const Types *types, Symbol typed);

/* The steps of `types_create`. The first fills in all but the features, leaves and constraints. */
void types_order(Arena *arena, Types *types, const TypeDeclarations *declarations);
void types_add_features(Arena *arena, Types *types);
void type_expand(struct Expansion *expansion, TypeId number);

/* In type_features.c. Gives the declarers of one feature a common parent that introduces it. */
TypeDeclarations with_feature_owners(Arena *arena, const TypeDeclarations *declarations);

/* Calls `visit` for each outermost name and feature of a constraint. */
void visit_outermost(const Term *constraint, void (*visit)(void *data, const Term *part),
                     void *data);

/* The first place at or after `location` where the name is written, or else `location`. */
Location locate_name(const Context *context, Location location, Symbol name);

#endif
