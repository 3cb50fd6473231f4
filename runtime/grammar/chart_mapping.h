/*
 * Chart mapping (Adolphs, Oepen, Callmeier, Crysmann, Flickinger and Kiefer 2008): rules that
 * rewrite a lattice of typed structures. A rule has lists of context, input and output items. Where
 * the first two unify with items of the lattice, the input is replaced by the output.
 *
 * With `set tokens`, each token is such a structure, and an entry unifies with its tokens. One set
 * of rules maps the tokens, another removes entries once the lexical rules have run, and a third
 * maps the words of a sentence that has been generated.
 */
#ifndef VLOT_GRAMMAR_CHART_MAPPING_H
#define VLOT_GRAMMAR_CHART_MAPPING_H

#include "runtime/grammar/patterns.h"
#include "runtime/grammar/settings.h"

enum { MOST_MAPPED = 16 }; /* items in one rule */

/* These stand beside the numbers of a rule's items. */
enum { LATTICE_START = MOST_MAPPED, LATTICE_END };

typedef enum { PLACED_WITH, PLACED_JUST_BEFORE, PLACED_BEFORE } Placement;

typedef struct {
    uint32_t left, right;
    Placement placement;
} PositionTest;

/* A piece of a string that a rule makes: its own text, or a group of one of its patterns. */
typedef struct {
    uint32_t target;  /* the pattern that it is a piece of */
    uint32_t pattern; /* or NONE */
    uint32_t group;
    Slice text;
    enum { CASE_KEPT, CASE_LOWER, CASE_UPPER } letter_case;
} TemplatePiece;

/* Where an item must have a string that matches one of its rule's patterns. */
typedef struct {
    uint32_t item, pattern;
    NumberSlice path;
} PatternTest;

/* Items are numbered in the order input, context, output. */
typedef struct {
    NumberSlice snapshot; /* a root for each item, and then for each pattern */
    uint32_t first_context, first_output, item_count;
    StringPatterns patterns;
    VECTOR(PatternTest) tests;
    VECTOR(TemplatePiece) pieces;
    VECTOR(PositionTest) positions;
    Symbol name, jump; /* once it has applied, the rule with the second name is next */
    Location location;
} MappingRule;

typedef VECTOR(MappingRule) MappingRules;

/* An open entry that generation uses for a predicate which matches; the first group is the word. */
typedef struct {
    Symbol entry;
    const Regex *pattern;
} GenericEntry;

typedef struct ChartMapping {
    const ProgramStore *store;
    TypeId token, null;
    NumberSlice form, id, from, to, tags, probabilities; /* paths in a token */
    NumberSlice constant, predicate;                     /* likewise; generation fills these */
    VECTOR(GenericEntry) generics;
    Symbol entry_feature;        /* which holds an entry's tokens */
    NumberSlice list, last;      /* paths from there */
    NumberSlice word;            /* the path to a list of words */
    const struct Tagger *tagger; /* may be NULL */
    MappingRules token_rules, entry_rules, word_rules;
} ChartMapping;

/* NULL for a grammar without tokens, and after a diagnosis. */
const ChartMapping *chart_mapping_create(Arena *arena, const Settings *settings,
                                         ProgramStore *store, const struct Tagger *ready_tagger);

#endif
