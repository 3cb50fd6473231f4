/* Compiles flat rules to bytecode, and merges their daughters into the trie of dotted rules. */
#ifndef VLOT_GRAMMAR_RULE_COMPILER_H
#define VLOT_GRAMMAR_RULE_COMPILER_H

#include "runtime/grammar/names.h"

typedef struct RuleCompiler RuleCompiler;

/* Fills in the grammar's goals, rules, dotted rules and live registers. It may diagnose errors. */
RuleCompiler *compile_rules(CompiledGrammar *grammar, Arena *arena, Arena *scratch,
                            const FlatGrammar *flat);

/* Once the grammar has its indexes: a copy that has the restricted programs, or NULL if none are.
 */
CompiledGrammar *restricted_twin(RuleCompiler *compiler);

KeyId mother_key(const CompiledGrammar *grammar, const FlatRule *rule);

#endif
