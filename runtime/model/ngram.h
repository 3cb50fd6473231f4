/*
 * A back-off n-gram model, as a trie that reads from left to right. With each n-gram it has the
 * one without its first word, and the one without its last. Where a pruned model lacks those, they
 * are *blanks*, which get the probability that backing off would give. So the state after any words
 * is one number: their longest suffix that can matter to the next word.
 *
 * All probabilities are log10.
 */
#ifndef VLOT_MODEL_NGRAM_H
#define VLOT_MODEL_NGRAM_H

#include "runtime/base/source.h"

enum { HIGHEST_ORDER = 255, EMPTY_GRAM = 0 };

/* A word is known by the number of its unigram. */
typedef struct {
    uint32_t prefix, word, suffix;
    uint32_t state; /* after it */
    float logprob, backoff;
    float estimate; /* of all its words, with no context; never infinite */
    uint8_t length;
    bool is_blank;
    bool extends_left, extends_right;
} Gram;

/* What a model's words are. As characters, each word of a text begins with WORD_MARK. */
typedef enum { UNIT_WORDS, UNIT_TAGS, UNIT_CHARACTERS, UNIT_TOTAL } Unit;
#define WORD_MARK "\xE2\x96\x81"
extern const char *const unit_names[UNIT_TOTAL];

typedef struct {
    uint32_t check, gram; /* EMPTY_GRAM in a free slot */
} GramSlot;

typedef struct {
    Arena *arena;
    uint32_t order;
    Unit unit;
    /* A prefix or suffix comes before its n-gram; a unigram's word is its Symbol. */
    VECTOR(Gram) grams;
    GramSlot *slots;
    uint32_t mask;
    Numbers words; /* by Symbol; EMPTY_GRAM where unknown */
    uint32_t start, end, unknown;
} NgramModel;

/* It has <unk>, <s> and </s>, as blanks. */
NgramModel *ngram_create(Arena *arena, uint32_t order, Unit unit);

/* These find, or add as a blank. */
uint32_t ngram_add_word(NgramModel *model, Symbol word);
uint32_t ngram_add(NgramModel *model, uint32_t prefix, uint32_t word);

/* Fills in the blanks and the states. */
void ngram_finish(NgramModel *model);

static inline uint32_t ngram_word(const NgramModel *model, Symbol symbol) {
    const uint32_t word = symbol < model->words.count ? model->words.items[symbol] : EMPTY_GRAM;
    return word == EMPTY_GRAM ? model->unknown : word;
}

static inline uint64_t gram_hash(uint32_t prefix, uint32_t word) {
    return hash_mix(0, (uint64_t)prefix << 32 | word);
}

static inline GramSlot *gram_slot(const NgramModel *model, uint32_t prefix, uint32_t word) {
    const uint64_t hash = gram_hash(prefix, word);
    for (uint32_t at = (uint32_t)hash & model->mask;; at = (at + 1) & model->mask) {
        GramSlot *slot = &model->slots[at];
        const Gram *gram = &model->grams.items[slot->gram];
        if (slot->gram == EMPTY_GRAM ||
            (slot->check == (uint32_t)hash && gram->prefix == prefix && gram->word == word)) {
            return slot;
        }
    }
}

/* Adds the word's probability to `sum`, and returns the longest n-gram that ends with it. */
static inline const Gram *ngram_step(const NgramModel *model, uint32_t state, uint32_t word,
                                     double *sum) {
    const Gram *grams = model->grams.items;
    uint32_t found = EMPTY_GRAM;
    for (; state != EMPTY_GRAM && (found = gram_slot(model, state, word)->gram) == EMPTY_GRAM;
         state = grams[state].suffix) {
        *sum += grams[state].backoff;
    }
    const Gram *gram = &grams[found == EMPTY_GRAM ? word : found];
    *sum += gram->logprob;
    return gram;
}

/* The Symbol of an n-gram's last word. */
static inline Symbol gram_symbol(const NgramModel *model, const Gram *gram) {
    return gram->length == 1 ? gram->word : model->grams.items[gram->word].word;
}

/* Appends the units that one word of a text is made of. */
void append_units(Arena *arena, Unit unit, Symbol word, Symbols *units);

/* The same for a line. A <s> before it and a </s> after it are left out. */
void append_line_units(Arena *arena, Unit unit, Slice line, Location start, Symbols *units);

/* Its words, with spaces between. */
void gram_print(Text *text, const NgramModel *model, const Gram *gram);

typedef struct {
    Symbol unit;
    double logprob;
    const Gram *used; /* the longest n-gram that the model was given */
    bool is_unknown;
} WordScore;

typedef VECTOR(WordScore) WordScores;

/* Goes on from `state`, and returns the sum. Unless NULL, `scores` gets each word's. */
double ngram_score(const NgramModel *model, uint32_t *state, const Symbols *units, Arena *arena,
                   WordScores *scores);

/* The same with <s> and </s>. */
double ngram_score_sentence(const NgramModel *model, const Symbols *units, Arena *arena,
                            WordScores *scores);

/* arpa.c. With a file, the text is emptied into it on the way. */
NgramModel *arpa_read(Arena *arena, const char *path);
void arpa_write(Text *text, const NgramModel *model, FILE *file);

#endif
