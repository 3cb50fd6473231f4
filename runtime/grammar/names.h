/* What each name is used for in a grammar, which decides how a bare name unifies. */
#ifndef VLOT_GRAMMAR_NAMES_H
#define VLOT_GRAMMAR_NAMES_H

#include "runtime/grammar/compiled.h"
#include "runtime/grammar/flatten.h"

/* Fills in the grammar's names and keys, and adds the lexical level to its rules. */
void survey_names(CompiledGrammar *grammar, Arena *arena, Arena *scratch, FlatGrammar *flat);

/*
 * Rewrites the terms of one rule for the bytecode compiler. A bare name that the grammar also uses
 * for structures becomes an open structure, and so does a variable that stands for a name. Every
 * other constant stays an atom, which needs no identity and no memory.
 */
typedef struct {
    const CompiledGrammar *grammar;
    TermBuilder builder;
    Table name_variables;
    bool is_in_predicate;
} Lifter;

void lifter_begin(Lifter *lifter, const FlatRule *rule);

/* Each result lasts until the next call. */
const Term *lift_structure(Lifter *lifter, const Term *category);
const Term *lift_predicate(Lifter *lifter, const Term *predicate);

/* Wraps a SEQUENCE of variables as a list. */
const Term *lift_variables(Lifter *lifter, const Term *variables);

#endif
