/*
 * Feature templates. The compiler sorts each by what it can see, and makes it a function that calls
 * `collector_add_parts` for each of its features.
 */
#ifndef VLOT_RANK_TEMPLATES_H
#define VLOT_RANK_TEMPLATES_H

#include "runtime/ngram/ngram_product.h"
#include "runtime/rank/view.h"

/* With the parameters of the function. Each has `input` as its last. */
typedef enum {
    TEMPLATE_NODE,       /* (node): it sees a fixed number of levels */
    TEMPLATE_WORD,       /* (word) */
    TEMPLATE_ONCE,       /* (): it sees nothing of the derivation */
    TEMPLATE_TEXT,       /* (nodes, words, tags), and `nodes` is not used */
    TEMPLATE_ANYTHING,   /* (nodes, words, tags) */
    TEMPLATE_WORD_MODEL, /* as TEXT; `model` gives that whose logprob is its value */
    TEMPLATE_TAG_MODEL,
} TemplateKind;

typedef struct {
    TemplateKind kind;
    Symbol name; /* of a model's feature */
    Footprint footprint;
    Value function, model;
    uint32_t height; /* how many ancestors it sees */
} Template;

typedef VECTOR(Template) Templates;

/* Whether one of them cannot be scored on the packed forest. */
bool templates_rerank(const Templates *templates);

typedef struct Collector Collector;

/* The name comes in parts. A value of minus infinity deletes the edge. */
void collector_add_parts(Collector *collector, const Value *name, uint32_t count, double value);

/* Returns false, and adds the same features as then, if a group began with these values before. */
bool collector_begin_group(Collector *collector, const Value *values, uint32_t count);
void collector_end_group(Collector *collector);

typedef struct {
    Vm *vm;
    Templates templates;
    const NgramModel *(*model_of)(Value value); /* NULL for any other value */
    Weights *table;
    Value input;
    uint32_t beam;
    uint32_t reranked;  /* the length of the list, where one is needed */
    Wanted proven;      /* unless the count is 0, no other results are needed */
    bool is_unweighted; /* a beam is then guided by the n-gram models alone */
} Ranker;

/* Adds the templates' features, and the rules' own, each times its weight in the table. */
const Forest *forest_rank(Arena *arena, const Forest *forest, const Ranker *ranker);

#endif
