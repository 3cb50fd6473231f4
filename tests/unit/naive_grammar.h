/* Random grammars with features and predicates, and all their small derivations, found top down. */
#ifndef VLOT_TESTS_NAIVE_GRAMMAR_H
#define VLOT_TESTS_NAIVE_GRAMMAR_H

#include "tests/unit/naive_term.h"

enum { MOST_WORDS = 3, MOST_PREDICATES = 3, MOST_SAID = 24 };

/* An argument is 0 if there is none, a letter for a constant, or else the number of an index. */
typedef struct {
    uint8_t name, arguments[2];
} Fact;

typedef struct {
    Fact facts[MOST_SAID];
    uint32_t count;
} Facts;

/* One derivation, with one way of spelling out its alternatives. */
typedef struct {
    uint32_t derivation;
    const char *sentence;
    Facts meaning;
    uint8_t sayers[MOST_SAID]; /* the node that has each fact */
} Reading;

typedef struct {
    const char *text;
    VECTOR(Reading) readings; /* all with few words, and all with few predicates */
    bool is_unfit;            /* it has too many derivations to list, or a test that cannot run */
} NaiveGrammar;

NaiveGrammar make_naive_grammar(Trial *trial);

static inline bool is_index_number(uint8_t argument) {
    return argument > 0 && argument < 'a';
}

#endif
