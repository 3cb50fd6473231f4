/*
 * How a grammar cuts text into tokens, and joins its words into text. Input is rewritten by regular
 * expressions in turn, and then split, as in REPP (Dridan and Oepen 2012).
 */
#ifndef VLOT_GRAMMAR_TEXT_RULES_H
#define VLOT_GRAMMAR_TEXT_RULES_H

#include "runtime/base/regex.h"
#include "runtime/grammar/settings.h"

typedef struct {
    SettingKind kind;
    const Regex *pattern;
    Slice replacement;
    uint32_t size; /* this one, and those that follow it as its group if it is a repeat */
    Location location;
} Rewrite;

typedef VECTOR(Rewrite) Rewrites;

typedef struct {
    Rewrites before, after;
    const Regex *split;                 /* beside white space; may be NULL */
    const Regex *capitalised;           /* if set, only sentences that match it get a capital */
    const struct ChartMapping *mapping; /* if it has rules for the words of the output */
    bool ignores_case, capitalises;
} TextRules;

/* `from` and `to` count the characters of the text as it was given. */
typedef struct {
    Symbol word;
    uint32_t from, to;
    Symbol variant; /* the word with its first letter in the other case, if it may be that too */
} TextToken;

typedef VECTOR(TextToken) TextTokens;

TextRules text_rules_create(Arena *arena, const Settings *settings);

static inline bool declares_tokens(const TextRules *rules) {
    return rules->before.count > 0 || rules->split != NULL;
}

TextTokens tokenise(Arena *arena, const TextRules *rules, Slice text);

/* Turns the words from `start` on, which have spaces between, into a sentence. */
void finish_sentence(const TextRules *rules, Text *text, uint32_t start);

#endif
