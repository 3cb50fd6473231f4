/*
 * Descriptions that test and make strings, for trigger rules and chart mapping. `regex("...")`
 * stands for a string that it matches, and a string with `${` in it is filled in later.
 */
#ifndef VLOT_GRAMMAR_PATTERNS_H
#define VLOT_GRAMMAR_PATTERNS_H

#include "runtime/base/regex.h"
#include "runtime/term/description.h"

/* One such string. It is a variable in the description. */
typedef struct {
    Address address;
    const Regex *regex; /* NULL for a template */
    Symbol text;
} StringPattern;

typedef VECTOR(StringPattern) StringPatterns;

/* Clears the heap and builds the term. Returns NONE after a diagnosis. The patterns go in `arena`.
 */
Address describe_with_patterns(Arena *arena, Describer *describer, const Term *term,
                               Location location, StringPatterns *patterns);

/* Appends the elements of a list made of FIRST and REST. The list may be NONE. */
void list_typed_elements(Heap *heap, Address list, Numbers *elements);

/* Puts the element first in such a list, and returns the rest; or NONE. */
Address put_first(Heap *heap, Address list, Address element);

/* A copy of a snapshot of these roots. */
NumberSlice keep_snapshot(Arena *arena, Heap *heap, const Numbers *roots);

/* The text of the string at this address. Its `start` is NULL for any other value. */
Slice heap_string(const Heap *heap, Address address);

#endif
