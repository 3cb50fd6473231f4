/*
 * What the chart takes out of a typed category when it makes an item, so that more of them pack.
 *
 * A phrase has the type of its rule, and an entry that of its class of words, but few daughters ask
 * about either. Types that all daughters treat alike form a *root class*. A category is given the
 * first type of its class, and keeps only the outermost features that those daughters look at.
 * That changes no unification.
 *
 * Constraints can look anywhere, so what else is safe to leave out cannot be read off the rules.
 * The search is therefore *coarse* (Oepen and Carroll 2000): it deletes the features that `set
 * restrict` names, those that hold daughters, and the lists of an MRS. The forest that it finds is
 * unified again with those values only hidden. If a rule looks at one, that is a doubt, and the
 * forest is unified once more with that feature shown.
 */
#ifndef VLOT_GRAMMAR_PACKING_H
#define VLOT_GRAMMAR_PACKING_H

#include "runtime/grammar/mrs_layout.h"
#include "runtime/term/snapshot.h"

typedef struct {
    TypeId type; /* NONE where a category stays as it is */
    NumberSlice features;
} RootClass;

typedef struct {
    uint32_t *class_numbers; /* by type */
    VECTOR(RootClass) classes;
    HiddenFeatures hidden;
    Hiding next_hiding;
    Doubts
        lexical; /* shown until an entry is promoted, since lexical rules and filters need them */
} Packing;

Packing *packing_create(Arena *arena, const Types *types, const Settings *settings,
                        const MrsLayout *layout);

/* Adds to the features that are left out. */
void restrict_feature(Arena *arena, Packing *packing, const Types *types, Symbol feature);

/* Each pair is a daughter's type and an outermost feature: NONE for none, NO_SYMBOL for all. */
void find_root_classes(Arena *arena, Packing *packing, const Types *types, const Pairs *pairs);

/* The category with the type of its root class. The old one stays as it is. */
Address generalise_root(Heap *heap, const Packing *packing, Address category);

#endif
