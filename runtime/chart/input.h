/* An input as a bag of distinct members, words or predicates, indexed by their symbols. */
#ifndef VLOT_CHART_INPUT_H
#define VLOT_CHART_INPUT_H

#include "runtime/chart/analysis.h"
#include "runtime/chart/coverage/counters.h"

typedef struct {
    const CompiledGrammar *grammar;
    InputKind kind;
    uint32_t longest; /* without an input, the most words that matter */
    Terms members;
    Numbers copies;    /* by member */
    double *costs;     /* by member: of leaving it out, or NaN; NULL where none is optional */
    uint32_t required; /* the mask of the others */
    Counters counters;
    Symbols symbols;      /* that the members mention */
    Table symbol_numbers; /* each one's place in `symbols` */
    Index mentions;       /* by that place: the members that mention it */
    Index uses;           /* likewise, leaving out those that have it only as their name */
    ProgramStore store;
    Numbers programs;     /* by member: builds the predicate */
    Table variable_uses;  /* by the name of a variable in the input */
    Table open_names;     /* of the predicates that leave something open */
    struct MrsInput *mrs; /* or NULL */
} Input;

Input *input_create(Arena *arena, const CompiledGrammar *grammar, InputKind kind, const Term *term,
                    const Omissions *omissions);

/*
 * Where predicates are optional, hiding an index does not show that all of them were said. So each
 * symbol has a counter too, after the members', and no two variables can both hide it.
 */
static inline uint32_t input_symbol_counter(const Input *input, Symbol symbol) {
    return input->members.count + table_get(&input->symbol_numbers, symbol, 0);
}

/* The members that have the symbol anywhere, and those that have it in an argument. */
NumberSlice input_mentions(const Input *input, Symbol symbol);
NumberSlice input_uses(const Input *input, Symbol symbol);

/* An index is a constant of the input that the grammar never writes. */
static inline bool is_index(const CompiledGrammar *grammar, Symbol symbol) {
    return symbol != SYMBOL_EMPTY_LIST && symbol != SYMBOL_LIST_CELL &&
           (name_use(grammar, symbol).flags & NAME_IS_WRITTEN) == 0;
}

/* Whether an argument of an input predicate allows several values. */
bool is_open_argument(const CompiledGrammar *grammar, const Term *argument);

/* The predicate with `_` for all that it leaves open. */
const Term *without_open_parts(Arena *arena, const CompiledGrammar *grammar, const Term *predicate);

/* Whether the input has all that the rule's predicates name. The symbols are scratch. */
bool is_relevant(Arena *arena, const Input *input, const CompiledRule *rule, Symbols *symbols);

/* How often at most a derivation of the input can choose an entry that has companions. */
uint32_t input_family_limit(const Input *input, const CompiledRule *rule);

#endif
