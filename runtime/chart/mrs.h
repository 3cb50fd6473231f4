/*
 * Minimal Recursion Semantics in the chart. A parse's MRS is read from its top category.
 *
 * In generation, the input's relations and handle constraints are the members of a bag, and an
 * entry or a rule says those that it adds to the lists itself. That labels its variables with the
 * input's, and the usual rules for labels then make each derivation's MRS one that the input
 * subsumes. No derivation need be unpacked to test that.
 */
#ifndef VLOT_CHART_MRS_H
#define VLOT_CHART_MRS_H

#include "runtime/chart/combiner.h"
#include "runtime/grammar/property_map.h"

typedef struct {
    Symbol name;
    MrsVariable given;
    NumberSlice snapshot;
    bool is_in_relation;
} InputVariable;

typedef struct MrsInput {
    /* The members: the top, the relations by their predicates' keys, and the handle constraints.
     * Each lists under SYMBOL_MRS the other symbols by which it finds entries. */
    const Term *bag;
    VECTOR(InputVariable) variables;
    Table numbers; /* of those, by name */
    Terms icons;
    Table predicate_types; /* by a member's name, as a key and flags: its type, or TOP_TYPE */
    Table keys;            /* of the grammar's predicates, as they are met */
    uint32_t relation_count, hcons_count;
    Interner compared; /* the values of each variable that has been compared with the input's */
    Numbers matches;   /* by the same numbers: a VariableMatch */
    Numbers values;    /* scratch */
} MrsInput;

/* In mrs_input.c. Fails on a variable that the grammar's types rule out. */
MrsInput *mrs_input_create(Arena *arena, const CompiledGrammar *grammar, const Term *mrs);

/* The cell for a role's value that is no variable, or NONE if it allows anything. */
Cell mrs_constant(const Heap *heap, const Term *value);

/*
 * The flags of a relation's name in the bag. With `_rel`, a predicate is written as the grammar has
 * it, and then a string is not the type of the same name. Without, it stands for both.
 */
enum { PREDICATE_EITHER, PREDICATE_STRING = TERM_CLOSED, PREDICATE_TYPE };

/* Unifies a value with what a role of the input has. The address may be NONE. */
bool mrs_unify_value(Heap *heap, const MrsInput *input, Address address, const Term *value);

/* In mrs_say.c: calls `settle` for each way in which the input has what the rule at hand adds. */
void mrs_say(Combiner *combiner, Address own_lists);

/* Also there: `await_idioms` for what the rule at hand adds. */
bool mrs_note_idioms(Combiner *combiner, Address own_lists);

/* In mrs_variables.c. The same, but a variable gets only its label, and a constant is awaited. */
bool mrs_label_value(Combiner *combiner, Address address, const Term *value);

/* It waits if it lacks a property that a later rule can still give it. */
typedef enum { VARIABLE_CLASHES, VARIABLE_WAITS, VARIABLE_FITS } VariableMatch;

/* For the variable that has this label, just after a snapshot. */
VariableMatch mrs_match_variable(Combiner *combiner, Address label);

/* In mrs_pending.c. The value must come to be this constant, or this type or one below it. */
bool mrs_expect_constant(Combiner *combiner, Address value, Cell wanted);

/* Moves what is still owed to the settled pendings. Returns false if it can no longer be given. */
bool mrs_settle(Combiner *combiner);

/* Whether a constraint on individuals can be one of the input's. `earlier` is kept for one list. */
bool mrs_wants_constraint(Combiner *combiner, Address node, Numbers *earlier);

/* Whether each of the input's is among these. It overwrites them. */
enum { MOST_ICONS = 28 };
bool mrs_has_constraints(Combiner *combiner, Numbers *nodes);

/* In mrs_generic.c, for a grammar with tokens. The second tests an open entry's own relations. */
struct Chart;
void add_generic_words(struct Chart *chart);
bool generic_entry_fits(Combiner *combiner, const Rule *entry, NumberSlice relations);

/* In mrs_lists.c: hides the members of the mother's lists. */
void mrs_summarise_lists(Combiner *combiner);

/* In mrs_reading.c. The first gives the variable as an MRS shows it. */
MrsVariable mrs_read_variable(Heap *heap, const MrsLayout *layout, Address variable);
const Term *mrs_of_category(Arena *arena, Heap *heap, const MrsLayout *layout, Address category);

#endif
