/*
 * Constituents with gaps, as in a multiple context-free grammar (Seki et al. 1991). A phrase is a
 * tuple of *components*, and all phrases of one category have the same number, its *fan-out*.
 */
#ifndef VLOT_GRAMMAR_COMPONENTS_H
#define VLOT_GRAMMAR_COMPONENTS_H

#include "runtime/grammar/compiled.h"

typedef struct {
    uint32_t count;
    Location location; /* of the first rule that says so */
} FanOut;

/* The fan-outs that some rules give their categories. All zeroes but the arenas is empty. */
typedef struct {
    Arena *arena;
    Table numbers; /* by name and side */
    VECTOR(FanOut) found;
    const CompiledGrammar *grammar; /* if set, names that share a key are one category */
} FanOuts;

/* Each fails where it contradicts an earlier call. An empty yield says the daughters in order. */
void fan_outs_add(FanOuts *fan_outs, const Term *category, Side side, FanOut fan_out);
void fan_outs_add_daughters(FanOuts *fan_outs, const Term *daughters, NumberSlice yield, Side side,
                            Location location);

/* A sentence is in one piece, so this fails if the category has a gap on either side. */
void fan_outs_check_start(const FanOuts *fan_outs, Symbol name, Location location);

uint32_t fan_out_of(const FanOuts *fan_outs, Symbol name, Side side);

/*
 * The chart takes a rule's daughters one at a time. This appends the yield of the step that takes
 * this one, over the phrase so far and the new daughter; the first step has only the new daughter.
 */
void yield_of_step(Arena *arena, NumberSlice yield, uint32_t daughter, Yield *step);

#endif
