/*
 * Where a grammar keeps Minimal Recursion Semantics (Copestake, Flickinger, Pollard and Sag 2005)
 * in its categories, as `set mrs` says. Such a grammar has no predicates in braces: its rules
 * append lists of relations, and the meaning is read from the top category.
 */
#ifndef VLOT_GRAMMAR_MRS_LAYOUT_H
#define VLOT_GRAMMAR_MRS_LAYOUT_H

#include "runtime/grammar/settings.h"
#include "runtime/term/description.h"
#include "runtime/term/mrs.h"

typedef enum { MRS_RELS, MRS_HCONS, MRS_ICONS, MRS_LISTS } MrsList;

typedef struct {
    NumberSlice path;                   /* from a category to its meaning */
    NumberSlice rule_path;              /* from a mother to what its rule adds */
    NumberSlice hook, lists[MRS_LISTS]; /* from either of those; a list's may be empty */
    Symbol first, rest, last;
    Symbol predicate, label, constant, from, to;
    Symbol ltop, index;
    Symbol ends[MRS_LISTS][2]; /* the two features of a constraint */
    Symbol top;                /* the constraint that puts a new top above LTOP, or NO_SYMBOL */
    TypeId variable, null;     /* the second is that of the empty list */
    Table hidden_roles;
    Settings properties; /* the variable property mapping; see property_map.h */
    /* What `set interface` says: the names below each name, at any depth. With an interface, an MRS
     * shows the keys of predicates, and not the grammar's own spelling. */
    Index subnames;
} MrsLayout;

static inline bool has_interface(const MrsLayout *layout) {
    return layout->subnames.key_count > 0;
}

/* For sorts, values of properties and keys of predicates: by the interface, or else by the types.
 */
bool name_subsumes(const MrsLayout *layout, const Types *types, Symbol general, Symbol specific);

/* The declarations of the types, with one that gives variables a place for their labels. */
TypeDeclarations with_label_feature(Arena *arena, const TypeDeclarations *types,
                                    const Settings *settings);

/* NULL for a grammar without MRS, and after a diagnosis. */
const MrsLayout *mrs_layout_create(Arena *arena, const Settings *settings, const Types *types);

/* Appends the elements of one list of a meaning, which may be NONE. Returns its end, or NONE. */
Address mrs_read_list(Heap *heap, const MrsLayout *layout, Address meaning, MrsList list,
                      Numbers *elements);

/* The key of the relation's predicate, or NO_SYMBOL where that is open. */
Symbol mrs_key_of_relation(Heap *heap, const MrsLayout *layout, Address relation);

/* Among what a rule needs of an input, this flag tells a predicate's key from other symbols. */
enum { NEED_PREDICATE = 4 };

/* The symbol that an input must mention for an entry without relations to be used. */
Symbol mrs_trigger_key(Context *context, Symbol entry);

#endif
