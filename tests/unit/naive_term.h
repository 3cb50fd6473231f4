/*
 * Terms and unification at their plainest, sharing nothing with vlot's: one node type, union-find,
 * and a store that is small enough to copy at every choice.
 */
#ifndef VLOT_TESTS_NAIVE_TERM_H
#define VLOT_TESTS_NAIVE_TERM_H

#include "tests/unit/support.h"

enum {
    NAIVE_VARIABLES = 6,
    NAIVE_CONSTANTS = 3,
    NAIVE_CATEGORIES = 3,
    NAIVE_PARTS = 3,
    NAIVE_NODES = 250
};

/* The constants are u, v and w; the categories c0, c1 and c2. Part 0 is the argument, if any. */
typedef struct Sketch {
    enum { PATTERN_VARIABLE, PATTERN_CONSTANTS, PATTERN_STRUCTURE } kind;
    uint32_t variable; /* that a structure or a set is also known by; NONE if none */
    uint32_t names;    /* a bit for each that is allowed */
    const struct Sketch *parts[NAIVE_PARTS];
} Sketch;

typedef struct {
    uint8_t kind, names, same_as, parts[NAIVE_PARTS]; /* node 0 stands for none */
} Node;

typedef struct {
    Node nodes[NAIVE_NODES];
    uint32_t count;
} Store;

/* Variables below `first_variable` are kept for indices. */
const Sketch *random_value(Trial *trial, uint32_t first_variable, uint32_t depth);
void pattern_print(Text *text, const Sketch *pattern);

/* `variables` maps the pattern's to nodes, with 0 for a new one. Returns 0 on failure. */
uint8_t naive_build(Store *store, const Sketch *pattern, uint8_t *variables);
uint8_t naive_find(const Store *store, uint8_t node);
bool naive_unify(Store *store, uint8_t left, uint8_t right);
bool naive_is_acyclic(const Store *store);

#endif
