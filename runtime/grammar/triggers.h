/*
 * Rules that look for relations in an MRS. Such a rule is a description with a list of relations,
 * which must unify with some of the meaning's. Where a value is listed in FLAGS.EQUAL or
 * FLAGS.SUBSUME, the meaning must have that type there, or one below it. A match does not count if
 * further relations match those at FILTER.
 *
 * A *trigger* says when generation may use an entry that has no relations. It has the entry's name
 * at FLAGS.TRIGGER, and its relations at CONTEXT.
 *
 * An *idiom* has its relations at INPUT. A predicate that `set idiomatic` matches may stand in a
 * meaning only as part of an idiom.
 */
#ifndef VLOT_GRAMMAR_TRIGGERS_H
#define VLOT_GRAMMAR_TRIGGERS_H

#include "runtime/base/regex.h"
#include "runtime/grammar/mrs_layout.h"
#include "runtime/term/program.h"

typedef struct {
    uint32_t relation;
    NumberSlice path;
    TypeId type;
    bool is_exact;
    const Regex *regex; /* or else the value's name must match this */
} RelationTest;

typedef struct {
    Symbol key;            /* of a trigger's entry */
    NumberSlice relations; /* a snapshot with a root for each, and for each handle constraint */
    uint32_t first_filter; /* the roots from here on must not all match too */
    Symbols needs;         /* the keys of its predicates that are strings */
    VECTOR(RelationTest) tests;
} MrsPattern;

typedef struct MrsPatterns {
    MrsPattern *items;
    uint32_t count, capacity;
} MrsPatterns;

/* The triggers, or the idioms. NULL without a layout. */
const MrsPatterns *mrs_patterns_create(Arena *arena, const Settings *settings, SettingKind kind,
                                       ProgramStore *store, const MrsLayout *layout);

/*
 * Whether the pattern matches some of the relations on the heap, among them the one at the position
 * `required` unless that is NONE. The heap and the list stay as they were.
 */
bool mrs_pattern_matches(Heap *heap, const MrsPattern *pattern, Numbers *relations,
                         uint32_t required);

#endif
