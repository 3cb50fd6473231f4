/*
 * Minimal Recursion Semantics in the chart. A parse's MRS is read from its top category.
 *
 * In generation, the input's relations and handle constraints are the members of a bag, and an
 * entry or a rule says those that it adds to the lists itself. Each variable of the input becomes a
 * node with its properties and a label, so the usual rules for labels make each derivation's MRS
 * one that the input subsumes. No derivation need be unpacked to test that.
 */
#ifndef VLOT_CHART_MRS_H
#define VLOT_CHART_MRS_H

#include "runtime/chart/combiner.h"
#include "runtime/grammar/property_map.h"

typedef struct {
    Symbol name;
    MrsVariable given;
    NumberSlice snapshot;
    bool needs_check; /* the mapping loses some of what is given, so unifying does not ensure it */
    bool is_in_relation;
} InputVariable;

typedef struct MrsInput {
    /* The members: the top, the relations by their predicates' keys, and the handle constraints.
     * Each lists under SYMBOL_MRS the other symbols by which it finds entries. */
    const Term *bag;
    VECTOR(InputVariable) variables;
    Table numbers; /* of those, by name */
    Terms icons;
    Table predicate_types; /* by key, for the predicates that name a type */
    Table keys;            /* of the grammar's predicates, as they are met */
    uint32_t relation_count, hcons_count;
} MrsInput;

/* In mrs_input.c. Fails on a variable that the grammar's types rule out. */
MrsInput *mrs_input_create(Arena *arena, const CompiledGrammar *grammar, const Term *mrs);

/* Unifies a value with what a role of the input has. The address may be NONE. */
bool mrs_unify_value(Heap *heap, const MrsInput *input, Address address, const Term *value);

/* In mrs_say.c: calls `settle` for each way in which the input has what the rule at hand adds. */
void mrs_say(Combiner *combiner, Address own_lists);

/* Whether the variable that has this label has the properties that the input asks for. */
bool mrs_has_properties(Combiner *combiner, Address label);

/* For a pending constraint on individuals: whether the input could have it. At the goal: whether
 * the pending ones have all that the input has. */
bool mrs_may_want_icons(Combiner *combiner, Address constraint);
bool mrs_has_icons(Combiner *combiner);

/* In mrs_reading.c. The first gives the variable as an MRS shows it. */
MrsVariable mrs_read_variable(Heap *heap, const MrsLayout *layout, Address variable);
const Term *mrs_of_category(Arena *arena, Heap *heap, const MrsLayout *layout, Address category);

/* Whether the second has all that the first says. */
bool variable_subsumes(const Types *types, const MrsVariable *general, const MrsVariable *specific);

#endif
