/*
 * How lexical rules change the spelling of a word. A *change* is a pair of patterns, such as
 * `*{c}y` and `*{c}ies`, and works in either direction. `*` is the rest of the word, and `{c}` one
 * letter of a declared set. A pair without a star is an irregular form, and blocks the others.
 *
 * To the chart, a rule that spells has one more daughter: its *affix*, a word that stands before
 * the stem. So `dogs` is parsed and generated as `(plural) dog`.
 */
#ifndef VLOT_GRAMMAR_SPELLING_H
#define VLOT_GRAMMAR_SPELLING_H

#include "runtime/base/index.h"
#include "runtime/grammar/settings.h"

enum { MOST_LETTER_SETS = 8 }; /* in one change */

/* What stands before and after the star. The bytes from 1 stand for the change's letter sets. */
typedef struct {
    Slice head, tail;
} SpellingPattern;

typedef struct {
    SpellingPattern stem, form;
    Symbol sets[MOST_LETTER_SETS]; /* each one's letters */
} SpellingChange;

typedef uint32_t AffixId;

typedef struct {
    Symbol rule, word;
    Location location;
    VECTOR(SpellingChange) changes; /* of which the last that fits holds */
    uint32_t inner;                 /* the set of affixes that its stem can have outermost */
} Affix;

typedef struct {
    AffixId affix;
    Symbol stem, form;
    uint32_t next_of_stem, next_of_form; /* or NONE */
} Irregular;

typedef struct {
    VECTOR(Affix) affixes;
    Interner affix_sets;
    Table numbers; /* an affix's, by its rule's name and by its word */
    VECTOR(Irregular) irregulars;
    Table by_stem, by_form; /* the first of each chain; a stem's key has the affix too */
    uint32_t most_affixes;  /* in one word */
    bool ignores_case;
    bool is_lenient; /* as in ACE: parsing takes any change that fits, and generation only the first
                        irregular form */
} Spelling;

Spelling spelling_create(Arena *arena, const Settings *settings);

/* The affix of the rule with this name, or with this word; or NONE. */
static inline AffixId affix_of(const Spelling *spelling, Symbol name) {
    return table_get(&spelling->numbers, name, 0);
}

static inline bool is_affix_word(const Spelling *spelling, Symbol word) {
    const AffixId affix = affix_of(spelling, word);
    return affix != NONE && spelling->affixes.items[affix].word == word;
}

/* Appends the forms that the affix makes of a stem. */
void inflect(Arena *arena, const Spelling *spelling, AffixId affix, Symbol stem, Symbols *forms);

/* Appends each affix with each stem of which it makes the form. Case is already folded. `among` is
 * one of the sets of affixes, or NONE for all. */
void uninflect(Arena *arena, const Spelling *spelling, Symbol form, uint32_t among, Pairs *stems);

#endif
