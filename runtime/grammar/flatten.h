/*
 * The steps from a grammar as declared to a list of flat rules: each has a plain row of daughters,
 * and no two are the same.
 */
#ifndef VLOT_GRAMMAR_FLATTEN_H
#define VLOT_GRAMMAR_FLATTEN_H

#include "runtime/grammar/grammar.h"

/* See lexical.h. */
typedef enum { ROLE_PHRASAL, ROLE_LEXICAL, ROLE_PROMOTION } RuleRole;

typedef struct {
    const Rule *declaration; /* as written */
    const Term *mother, *daughters, *predicates;
    NumberSlice yield; /* empty where it says its daughters in their order */
    const Term *test_variables;
    const Term *shared; /* with the rest of its family, as a SEQUENCE; NULL without companions */
    const Term
        *appends; /* a LIST with a LIST of the two parts and the whole for each `++`, or NULL */
    double weight;
    uint32_t promoted; /* the key, for a promotion */
    uint8_t role;
    bool has_weight;
    bool is_helper; /* stands for a repeat or a group; no tree shows it */
} FlatRule;

typedef VECTOR(FlatRule) FlatRules;

typedef struct {
    FlatRules rules;
    const Term *start;
    /* For parsing and for generation: a rule without a mother for each alternative of the start. */
    FlatRules goals[2];
} FlatGrammar;

FlatGrammar grammar_flatten(Arena *arena, const Grammar *grammar);

/* `expanded` is the rule with its shorthand spelt out. */
FlatRule flat_rule_of(const Rule *declaration, const Rule *expanded);

/* Keeps the first of each set of equal rules, with the sum of their weights, and warns. Where
 * `names_count`, as in NLTK's trees, mothers whose variables have other names are not equal. */
void merge_duplicates(Arena *arena, FlatRules *rules, bool names_count);

/* In alternatives.c. Without types, the first leaves the alternatives that are all constants. */
void split_alternatives(Arena *arena, FlatRules *rules, const Types *types);
void separate_appends(Arena *arena, FlatRule *rule);
bool is_choice_of_constants(const Term *choice);

/* The category that sentences must have, where none is declared. */
const Term *choose_start(Arena *arena, const Grammar *grammar, const FlatRules *rules);

/* The number of rules in the family that begins at `first`. */
uint32_t flat_family_size(const FlatRules *rules, uint32_t first);

#endif
