/*
 * What a grammar says with `set`: all that is neither a rule, an entry nor a type. Each setting is
 * a term, and is kept as written. The part of vlot that it is for reads it at compile time.
 */
#ifndef VLOT_GRAMMAR_SETTINGS_H
#define VLOT_GRAMMAR_SETTINGS_H

#include "runtime/term/types.h"

/* In a shape, `c` is a constant and `t` any term; `+` repeats the last, and `?` lets a sole one be
 * left out; `[` is for features. */
#define SETTINGS(X)                                                                                \
    X(SPLIT, "split", "c", "split('[ ,]')")                                                        \
    X(REPLACE, "replace", "cc", "replace('n.t', ' not')")                                          \
    X(PROTECT, "protect", "c", "protect('\\S+@\\S+')")                                             \
    X(REPEAT, "repeat", "t+", "repeat(replace('aa', 'a'))")                                        \
    X(JOIN, "join", "cc", "join(' ,', ',')")                                                       \
    X(IGNORE_CASE, "ignore_case", "", "ignore_case")                                               \
    X(CAPITALISE, "capitalise", "c?", "capitalise")                                                \
    X(SPELL, "spell", "ccc", "spell(plural, '*', '*s')")                                           \
    X(LETTERS, "letters", "cc", "letters(v, 'aeiou')")                                             \
    X(MOST_AFFIXES, "most_affixes", "c", "most_affixes(5)")                                        \
    X(LENIENT_SPELLING, "lenient_spelling", "", "lenient_spelling")                                \
    X(UNASKED, "unasked", "c+", "unasked(tense, number)")                                          \
    X(PARSE_ONLY, "parse_only", "c+", "parse_only(fragment_rule)")                                 \
    X(SPANNING, "spanning", "c+", "spanning(fragment_rule)")                                       \
    X(DEPENDS, "depends", "cc", "depends('wants.particle', 'head.particle')")                      \
    X(NEEDS_RULE, "needs_rule", "", "needs_rule")                                                  \
    X(GENERATION_START, "generation_start", "t", "generation_start(s[+main])")                     \
    X(MODEL, "model", "c", "model('fluency.model')")                                               \
    X(DAUGHTERS, "daughters", "c+", "daughters(args)")                                             \
    X(RESTRICT, "restrict", "c+", "restrict(history)")                                             \
    X(MRS, "mrs", "[", "mrs[path='SYNSEM.LOCAL.CONT']")                                            \
    X(PROPERTY, "property", "t+", "property(<'E.TENSE'>, <TENSE>, '<>'(<past>, <past>))")          \
    X(INTERFACE, "interface", "cc+", "interface(past, tensed)")                                    \
    X(TRIGGER, "trigger", "t", "trigger(generator_rule[...])")                                     \
    X(IDIOMATIC, "idiomatic", "c", "idiomatic('_i$')")                                             \
    X(IDIOM, "idiom", "t", "idiom(idiom_rule[...])")                                               \
    X(TOKENS, "tokens", "[", "tokens[type=token]")                                                 \
    X(GENERIC, "generic", "cc", "generic(any_noun, '^_(.+)_n$')")                                  \
    X(MAP_TOKENS, "map_tokens", "t+", "map_tokens(token_mapping_rule[...])")                       \
    X(MAP_WORDS, "map_words", "t+", "map_words(chart_mapping_rule[...])")                          \
    X(FILTER_ENTRIES, "filter_entries", "t+", "filter_entries(lexical_filtering_rule[...])")

typedef enum {
#define X(constant, ...) SETTING_##constant,
    SETTINGS(X)
#undef X
        SETTING_COUNT
} SettingKind;

typedef struct {
    SettingKind kind;
    const Term *term;
    Location location;
} Setting;

/* In the order in which they were made. */
typedef VECTOR(Setting) Settings;

#define for_each_setting(setting, settings, wanted)                                                \
    for (const Setting *setting = setting_after(settings, NULL, wanted); (setting) != NULL;        \
         (setting) = setting_after(settings, setting, wanted))

const char *setting_name(SettingKind kind);

/* Diagnoses a term that is no setting, or has the wrong parts, and then returns SETTING_COUNT. */
SettingKind setting_kind(Arena *scratch, const Term *term, Location location);

/* These return NULL where there is none. */
const Setting *setting_after(const Settings *settings, const Setting *previous, SettingKind kind);
const Setting *last_setting(const Settings *settings, SettingKind kind);

static inline const Term *setting_part(const Setting *setting, uint32_t position) {
    return term_child(term_arguments(setting->term), position);
}

/* The names that all settings of one kind list, as a table from each to `true`. */
Table setting_names(Arena *arena, const Settings *settings, SettingKind kind);

/* Diagnoses a feature that is not among `known`, which has a space before and after each. */
void check_setting_features(Context *context, const Setting *setting, const char *known);

/* A feature's value as a name, or as a path written `A.B.C`; or else `otherwise`. */
Symbol setting_symbol(Context *context, const Setting *setting, const char *feature,
                      const char *otherwise);
NumberSlice setting_path(Arena *arena, const Setting *setting, const char *feature,
                         const char *otherwise);
NumberSlice path_of_text(Arena *arena, Slice text);

/* Diagnoses each feature that the types lack. They may be NULL. */
void check_path(Arena *arena, const Types *types, NumberSlice path, Location location);

#endif
