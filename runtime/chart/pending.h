/*
 * What an item still owes: it travels up with the item, and is part of what packs. In a snapshot
 * each takes three roots, after the item's own.
 */
#ifndef VLOT_CHART_PENDING_H
#define VLOT_CHART_PENDING_H

#include "runtime/grammar/compiled.h"

typedef enum {
    PENDING_COMPANION, /* some parts of an entry with companions; the term is what they share */
    PENDING_SHAPE,     /* a predicate with structured arguments, and what it must become */
    PENDING_TEST,      /* the values for a rule's test */
    PENDING_INDEX,     /* a hidden index, if Kay's rule is off or it still lacks a property */
    PENDING_APPEND,    /* a list of two lists, and of the whole that they make */
    PENDING_VALUE,     /* what stands where the input has a variable that it has elsewhere too */
    PENDING_CONSTANT,  /* a value in a relation, which is not yet as specific as that MRS has it */
    PENDING_IDIOM,     /* a relation that can be part of an idiom; the subject tells if it must */
} PendingKind;

typedef struct {
    PendingKind kind;
    uint32_t subject; /* the family, the input predicate, the rule, the index, or the variable */
    uint32_t parts;   /* of a family: a bit for each that has been found */
    Address term;
} Pending;

typedef VECTOR(Pending) Pendings;

enum { ROOTS_PER_PENDING = 3 };

/* Appends those that a loaded snapshot has between these two roots. */
void pendings_load(const Heap *heap, Address first, Address end, Pendings *pendings);

/* Sorts the list, and appends the roots for it. */
void pendings_store(Heap *heap, Pendings *pendings, Numbers *roots);

Pending pending_companion(const CompiledRule *rule, Address shared);

/*
 * Pairs the companions from `boundary` on with those before it, nearest first, as brackets pair.
 * Only the tree decides which go together, so parsing and generation agree. Returns false if a pair
 * does not unify.
 */
bool pair_companions(const CompiledGrammar *grammar, Heap *heap, Pendings *pendings,
                     uint32_t boundary);

/* In appends.c. The second solves those that it can, and marks them. It returns false if one fails.
 */
void add_appends(Heap *heap, Address appends, RuleId rule, Pendings *pendings);
bool solve_appends(Heap *heap, const Pendings *pendings, uint64_t *solved, Numbers *scratch);

#endif
