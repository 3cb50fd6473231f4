/*
 * The quick check of a grammar with types. A *test* is a path and a type. It has two bits in a
 * signature: whether the value there can be of that type, and whether it can be anything else.
 * The tests are chosen greedily, to catch the most failures of unification that get past the
 * others.
 */
#ifndef VLOT_GRAMMAR_TYPE_TESTS_H
#define VLOT_GRAMMAR_TYPE_TESTS_H

#include "runtime/grammar/quick_check.h"

enum { MOST_TESTS = 32 * SIGNATURE_WORDS };

typedef struct {
    uint64_t words[SIGNATURE_WORDS];
} TestBits;

/* A node in the tree of the paths that have tests. The first is the empty path. */
typedef struct {
    uint32_t last_part;                 /* a feature, or a part of a list's cell */
    uint32_t first_child, next_sibling; /* 0 for none; siblings are in order */
    TestBits others;                    /* of the tests at other paths */
} TestedPath;

typedef struct TypeTests {
    const Types *types;
    VECTOR(TestedPath) paths;
    Pairs tests; /* each a path and a type; the two after the last type are the two kinds of list */
    /* By type: its bits in all tests. A row is worked out when it is first needed. */
    TestBits *rows;
    uint64_t *has_row;
} TypeTests;

TypeTests *type_tests_create(Arena *arena, const Types *types);
void type_tests_add_rows(Arena *arena, TypeTests *tests); /* for those of an image */
void type_tests_sign(const TypeTests *tests, const Heap *heap, Address term, Signature *signature);

/* The number of paths at which the two fail some test. */
uint32_t count_conflicts(const TypeTests *tests, const Signature *left, const Signature *right);

/* Failed unifications, each with all the tests that would have caught it. */
typedef struct FailureLog FailureLog;
FailureLog *failure_log_create(Arena *arena);
void failure_log_add(FailureLog *log, Heap *heap, Address left, Address right);

/* Adds at most so many tests, and empties the log. Signatures that were made before are void. */
void type_tests_learn(Arena *arena, TypeTests *tests, FailureLog *log, uint32_t most);

#endif
