/*
 * Minimal Recursion Semantics as a BAG, so that it goes wherever a meaning does. Its members are:
 *
 *   "(mrs)"[LTOP=h0, INDEX=e2]      one, which marks the bag as an MRS
 *   _dog_n_1[LBL=h4, ARG0=x3]       a relation; a name or a value that stands in quotes is CLOSED
 *   qeq(h0, h1), topic(e2, x3)      a constraint on handles, or on individuals
 *   x(x3)[NUM=sg]                   a variable, with its sort and its properties
 *
 * It is read and written as SimpleMRS.
 */
#ifndef VLOT_TERM_MRS_H
#define VLOT_TERM_MRS_H

#include "runtime/base/source.h"
#include "runtime/term/term.h"

typedef enum { MEMBER_TOP, MEMBER_RELATION, MEMBER_HCONS, MEMBER_ICONS, MEMBER_VARIABLE } MrsMember;

bool is_mrs(const Term *bag);
MrsMember mrs_member(const Context *context, const Term *member);

/* No bag of predicates begins with a square bracket. */
static inline bool looks_like_mrs(Slice text) {
    return slice_trim(text).start[0] == '[';
}

/* The whole source is one MRS. */
const Term *mrs_read(Arena *arena, const Source *source);
void mrs_print(Text *text, const Term *mrs);

/* A plain BAG in which the variables are variables, and nothing else can differ but the order. */
const Term *mrs_without_names(Arena *arena, const Term *mrs);

/* A predicate without its letter case and a final `_rel`, which do not count. */
Symbol mrs_predicate_key(Context *context, Symbol predicate);

#endif
