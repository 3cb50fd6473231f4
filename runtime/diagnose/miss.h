/* Says why a sentence has no parse. */
#ifndef VLOT_DIAGNOSE_MISS_H
#define VLOT_DIAGNOSE_MISS_H

#include "runtime/chart/analysis.h"

/* The nearest miss: why the derivation that came closest to a parse failed. */
typedef struct {
    const char *message;
    /* The rule that failed or came nearest, and its daughter's rule. Either may be NULL. */
    const Rule *rule, *daughter;
    const char *place, *wanted, *found; /* as in a Clash; NULL for other failures */
    const char *origins[2];             /* with types: where those two came from, or NULL */
    bool is_of_shapes;                  /* and not of two plain values */
    const char *advice;
    Symbols pieces; /* where no rule applies: the largest phrases' categories, or bare words */
} Miss;

/* `analysis` must be a parse that found no derivation. In a grammar with one key, a clash takes
 * many times as long to find as the parse did, and only a thorough search looks for one. */
Miss find_nearest_miss(Arena *arena, const Analysis *analysis, const SearchOptions *options,
                       bool is_thorough);

/* In unsupplied.c, for an MRS that gave no sentence. */
const char *find_unsupplied(Arena *arena, const Analysis *analysis);

/* `line 3` in the grammar's own file, and else as in `rules.tdl:3`. */
const char *describe_place(Arena *arena, const Grammar *grammar, Location location);

#endif
