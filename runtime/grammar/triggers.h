/*
 * Trigger rules say when generation from an MRS may use an entry that has no relations. Such a
 * rule is a description with the entry's name at FLAGS.TRIGGER, and at CONTEXT some relations that
 * must unify with the input's. Where a value is listed in FLAGS.EQUAL or FLAGS.SUBSUME, the input
 * must have that type there, or one below it.
 */
#ifndef VLOT_GRAMMAR_TRIGGERS_H
#define VLOT_GRAMMAR_TRIGGERS_H

#include "runtime/grammar/mrs_layout.h"
#include "runtime/grammar/patterns.h"

typedef struct {
    uint32_t relation;
    NumberSlice path;
    TypeId type;
    bool is_exact;
    const Regex *regex; /* or else the value's name must match this */
} TriggerTest;

typedef struct {
    Symbol key;            /* of the entry */
    NumberSlice relations; /* a snapshot with a root for each */
    VECTOR(TriggerTest) tests;
} Trigger;

typedef struct Triggers {
    Trigger *items;
    uint32_t count, capacity;
} Triggers;

const Triggers *triggers_create(Arena *arena, const Settings *settings, ProgramStore *store,
                                const MrsLayout *layout);

#endif
