/*
 * libvlot: parse, generate and rank from another program. All text is UTF-8.
 *
 * A handle has one grammar, and is for one thread at a time, which needs 8 MB of stack. Handles
 * share nothing. No call prints or exits: one that fails gives false or NULL, and leaves the handle
 * as it was.
 */
#ifndef VLOT_H
#define VLOT_H

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

typedef struct Vlot Vlot;

typedef struct {
    const char *text;    /* the sentence */
    const char *tree;    /* in brackets */
    const char *meaning; /* of a parse, as `vlot_generate` takes it; the first, if it has several */
    double score;
} VlotResult;

typedef struct {
    const VlotResult *items; /* best first */
    size_t count;
    const char *derivations; /* how many there are in all, in digits, or "inf" */
    bool is_shortened;       /* there are more results */
    bool is_pruned;          /* the ranking used a beam, so better results may exist */
} VlotResults;

/* Gives NULL if memory is short. */
Vlot *vlot_open(void);
void vlot_close(Vlot *vlot);

/* Why the last call failed, with the file and line where there is one. */
const char *vlot_error(const Vlot *vlot);

/* Takes any grammar that the command `vlot parse` does. A script is run, so it must be trusted. */
bool vlot_load(Vlot *vlot, const char *path);

/* Ranks all later results by an n-gram model, by a model from `vlot train`, or both. NULL is none.
 */
bool vlot_rank(Vlot *vlot, const char *ngram_path, const char *model_path);

/* These give so many results at most. They last until the handle's next call has returned. */
const VlotResults *vlot_parse(Vlot *vlot, const char *sentence, size_t most);
const VlotResults *vlot_generate(Vlot *vlot, const char *meaning, size_t most);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
