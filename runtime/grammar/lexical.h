/*
 * Lexical rules make entries from entries, so they must not apply to phrases. An entry that one
 * could take is therefore filed under a *lexical key* of its own, as are those rules' mothers and
 * daughters. A helper rule, the *promotion*, hands such an item on under its category's usual key.
 */
#ifndef VLOT_GRAMMAR_LEXICAL_H
#define VLOT_GRAMMAR_LEXICAL_H

#include "runtime/grammar/compiled.h"
#include "runtime/grammar/flatten.h"

/* After the categories have their keys: chooses the lexical ones, gives each rule that spells its
 * affix, makes each lexical entry one word, and adds the promotions. */
void add_lexical_level(CompiledGrammar *grammar, Arena *arena, Arena *scratch, FlatRules *rules);

/* After the words have their keys: indexes those that a token does not find by its own spelling. */
void index_stems(CompiledGrammar *grammar, Arena *arena, Arena *scratch);

#endif
