/* A record of how a chart was filled, for those who want to watch. */
#ifndef VLOT_CHART_TRACE_H
#define VLOT_CHART_TRACE_H

#include "runtime/chart/analysis.h"

typedef enum {
    MET_TAKEN,     /* the item `right` is taken from the agenda */
    MET_BUILT,     /* they make `result` */
    MET_OVERLAP,   /* both say one predicate, or the rule says one of theirs */
    MET_CLASH,     /* `right` is not what the rule wants there */
    MET_UNSAYABLE, /* the input lacks the rule's predicates, or its test fails */
    MET_HIDING,    /* an index would be hidden while `members` are unsaid */
} Encounter;

typedef struct {
    Encounter encounter;
    uint32_t left, right, result; /* items, or NONE */
    const Rule *rule;             /* one of those that begin this way */
    const Term *wanted;
    const char *clash; /* with types: the path and the two values; else NULL */
    bool is_promotion;
    NumberSlice members;
    NumberSlice yield; /* how the two are put together; empty where they stand side by side */
} Event;

typedef struct {
    const Term *category; /* NULL for a word, an active rule, or a group inside one */
    Symbol word;
    NumberSlice spans;   /* the start and the end of each component */
    NumberSlice members; /* of the input, one for each copy */
    bool is_goal;
} TracedItem;

typedef struct Trace {
    Arena *arena;
    VECTOR(Event) events;
    VECTOR(TracedItem) items;
    Terms members;
    uint32_t refusals; /* only the first so many are kept */
} Trace;

enum { REFUSALS_KEPT = 20000 };

struct Chart;

/* `outcome` is NONE where there is none. */
void trace_meeting(struct Chart *chart, Encounter encounter, Pair items, uint32_t dotted,
                   uint32_t outcome, uint32_t result);
void trace_items(struct Chart *chart, uint32_t goal);

#endif
