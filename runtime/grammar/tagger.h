/*
 * A part-of-speech tagger: a hidden Markov model over trigrams of tags (Brants 2000), in the text
 * format of ACE. A grammar with `set tokens` uses the tags to choose entries for unknown words.
 */
#ifndef VLOT_GRAMMAR_TAGGER_H
#define VLOT_GRAMMAR_TAGGER_H

#include "runtime/base/source.h"
#include "runtime/base/table.h"
#include "runtime/grammar/text_rules.h"

/* The log of how much likelier a tag is for one word than in general. */
typedef struct {
    uint32_t tag;
    float score;
} Emission;

typedef struct Tagger {
    Symbols tags;       /* the first stands before each sentence */
    float *priors;      /* by tag; all scores are logs of probabilities */
    float *transitions; /* by the tag before last, the last, and the next */
    Interner words;
    Numbers first_emissions; /* by word, and one more */
    VECTOR(Emission) emissions;
} Tagger;

/* Fails with the line that is wrong. */
const Tagger *tagger_read(Arena *arena, const char *path);

/* The likeliest tags, one for each token. */
const Symbol *tag_tokens(Arena *arena, const Tagger *tagger, const TextTokens *tokens);

#endif
