/*
 * A *yield* is what a rule or an edge says: a flat sequence of words, brackets, and links to its
 * daughters. A tree is its brackets with its daughters between them, so that whatever matches
 * strings can match trees too. A gap parts the yield into components; in a tree it is the foot.
 */
#ifndef VLOT_GRAMMAR_YIELD_H
#define VLOT_GRAMMAR_YIELD_H

#include "runtime/term/term.h"

/* A link's value says which daughter, and which of its components. An opening bracket's value is
 * its label. Links sort first. */
typedef enum { YIELD_LINK, YIELD_WORD, YIELD_OPEN, YIELD_CLOSE, YIELD_GAP } YieldKind;

typedef uint32_t YieldToken;
typedef Numbers Yield;

enum { YIELD_VALUE_BITS = 29, COMPONENT_SHIFT = 22, MOST_LINKS = 1000, MOST_COMPONENTS = 32 };

#define GAP_TOKEN ((YieldToken)YIELD_GAP << YIELD_VALUE_BITS)

/* A yield in a table of them, from 1; or else one that says its daughters whole, in their order. */
typedef uint32_t YieldId;
enum { CONCATENATION = 0 };

static inline YieldToken make_token(YieldKind kind, uint32_t value) {
    return (uint32_t)kind << YIELD_VALUE_BITS | value;
}

static inline YieldKind token_kind(YieldToken token) {
    return (YieldKind)(token >> YIELD_VALUE_BITS);
}

static inline uint32_t token_value(YieldToken token) {
    return token & ((UINT32_C(1) << YIELD_VALUE_BITS) - 1);
}

static inline YieldToken make_link(uint32_t daughter, uint32_t component) {
    return component << COMPONENT_SHIFT | daughter;
}

static inline uint32_t link_daughter(YieldToken link) {
    return link & ((UINT32_C(1) << COMPONENT_SHIFT) - 1);
}

static inline uint32_t link_component(YieldToken link) {
    return link >> COMPONENT_SHIFT;
}

bool is_concatenation(NumberSlice yield);
uint32_t count_components(NumberSlice yield);

/* The tokens between two gaps. */
NumberSlice yield_component(NumberSlice yield, uint32_t component);

/* Of a synchronous rule: as declared, or else as it is being used. */
typedef enum { SIDE_INPUT, SIDE_OUTPUT } Side;

/* Which yield of an edge is wanted. */
typedef struct {
    Side side;
    bool has_brackets;
    bool has_tags;    /* in place of words; never with brackets */
    bool has_rules;   /* the brackets have rules as labels, and not categories */
    bool is_wordless; /* only with rules */
} Aspect;

typedef enum { LABELS_AS_NAMES, LABELS_AS_WRITTEN } LabelForm; /* without or with their features */

/* Adds a TREE's brackets and words. */
void yield_of_tree(Arena *arena, const Term *tree, LabelForm form, Yield *yield);

/* Reads `(S (NP owls) (VP hoot))`. The text stands at `start`, if in a source. */
void yield_of_bracketed_text(Arena *arena, Slice text, Location start, LabelForm form,
                             Yield *yield);

/* A TREE. The yield has no links; unless it is one tree, `root` is put above it. */
const Term *tree_of_yield(Arena *arena, const Yield *yield, Symbol root);

#endif
