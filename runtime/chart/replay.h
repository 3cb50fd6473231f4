/*
 * Runs the rules of one derivation again, all on one heap and forgetting nothing. Chart items know
 * only what lies below them; after a replay each category also has what came from above, and the
 * predicates are connected.
 */
#ifndef VLOT_CHART_REPLAY_H
#define VLOT_CHART_REPLAY_H

#include "runtime/chart/analysis.h"

typedef struct {
    Matcher matcher;
    Address *mothers;   /* by position in the derivation; NONE where no rule ends */
    Numbers predicates; /* in prefix order */
    Numbers outside;    /* the terms that a larger derivation could still unify with */
} Replay;

/* The derivation may be that of any node. */
Replay *replay_derivation(Arena *arena, const Analysis *analysis, Derivation derivation);

#endif
