/* Weighted string automata. A sentence, a lattice and a bracketed tree are each one. */
#ifndef VLOT_FOREST_AUTOMATON_H
#define VLOT_FOREST_AUTOMATON_H

#include "runtime/base/source.h"
#include "runtime/grammar/grammar.h"

/* cdec gives the scores of a lattice's arcs this name, and their position from 0. */
#define LATTICE_COST "LatticeCost_"

/* The label of an epsilon arc. It sorts before all other labels. */
enum { EMPTY_LABEL = 0 };

/* A transition. Its label is a word or a bracket, and its score is a natural log. */
typedef struct {
    uint32_t from, to;
    YieldToken label;
    uint32_t features; /* 0, or its place in the automaton's `features`, from 1 */
    double score;
} Arc;

typedef VECTOR(Arc) Arcs;

typedef struct {
    const Arc *first, *end;
} ArcRange;

/*
 * A weighted finite-state acceptor, which may be nondeterministic and cyclic. State 0 is the start.
 * To build one, set its arena and leave the rest zero, add arcs, and call `automaton_finish`.
 */
typedef struct {
    Arena *arena;
    Arcs arcs;
    VECTOR(double) finals;        /* by state: the score of ending there, or minus infinity */
    Symbols names;                /* by state; empty where states are known by number */
    Table numbers;                /* from a state's name to its number */
    uint32_t *first_arc;          /* by state, and one more */
    VECTOR(NamedValues) features; /* of a lattice's arcs, beyond their scores */
    bool has_brackets;
} Automaton;

uint32_t automaton_state_named(Automaton *automaton, Symbol name);
void automaton_add_arc(Automaton *automaton, Arc arc);
void automaton_set_final(Automaton *automaton, uint32_t state, double score);

/* Sorts and indexes the arcs. The result can be searched, and must not be changed. */
Automaton *automaton_finish(Arena *arena, const Automaton *automaton);

static inline ArcRange automaton_arcs(const Automaton *automaton, uint32_t state) {
    const Arc *arcs = automaton->arcs.items;
    return (ArcRange){arcs + automaton->first_arc[state], arcs + automaton->first_arc[state + 1]};
}

ArcRange automaton_arcs_with(const Automaton *automaton, uint32_t state, YieldToken label);

/* These accept one sequence of tokens, or one SEQUENCE of words. */
Automaton *automaton_of_yield(Arena *arena, const Yield *yield);
Automaton *automaton_of_words(Arena *arena, const Term *words);

/*
 * In lattice.c: the form that the chart parses, with the same paths. Each arc that reads a word
 * goes to a later state. The others are loops, one for each way to end at their state.
 */
const Automaton *automaton_as_lattice(Arena *arena, const Automaton *automaton);

/* automaton_text.c */
Automaton *automaton_read_openfst(Arena *arena, const Source *source);
void automaton_write_openfst(Text *text, const Automaton *automaton);

/* Reads one lattice in PLF. `text` must be part of the source. */
Automaton *automaton_read_lattice(Arena *arena, const Source *source, Slice text);
bool looks_like_lattice(Slice text);

#endif
