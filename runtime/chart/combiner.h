/*
 * The part of the chart that deals with terms. An item's state is a passive category, or a dotted
 * rule with the values of its live registers. What two states give does not depend on what their
 * items cover, so it is worked out once and remembered: the chart itself only compares integers.
 *
 * combiner.c runs the rules, say.c matches their predicates against the input, and settle.c decides
 * whether what results may be kept.
 */
#ifndef VLOT_CHART_COMBINER_H
#define VLOT_CHART_COMBINER_H

#include "runtime/chart/input.h"
#include "runtime/chart/pending.h"

/* A term number below the count of keys is that key's bare name. The others are snapshots. */
enum { EMPTY_TERM = 0, OPEN_SIGNATURE = 0 };

typedef uint32_t SignatureId;
typedef uint32_t ExpectationId;

/* All of an item but what it covers. Items with one state behave alike, so they pack. */
typedef struct {
    DottedId dotted; /* NONE for a passive state */
    uint32_t term;   /* its category, or the live variables of its dotted rule */
    KeyId key;       /* these two are for a passive state */
    SignatureId signature;
    Symbol word; /* if it is one */
} State;

/* Outcomes that stand together. */
typedef struct {
    OutcomeId first;
    uint32_t count;
} Range;

/* The daughter that a dotted rule would match after a state, which is NONE for a first daughter. */
typedef struct {
    ExpectationId number;
    DottedId dotted;
    StateId before;
    SignatureId signature;
} Expectation;

/* The outcomes of one combination in a memo, and the steps that it took. */
typedef struct {
    Range outcomes;
    uint32_t steps;
} MemoResult;

/*
 * All that a combiner knows apart from its input. A memo that lasts serves one parse after another.
 * It changes no result, and no count of steps.
 */
typedef struct Memo {
    Arena *arena;
    VECTOR(State) states;
    Table state_numbers;
    Interner snapshots, signatures;
    Interner choices; /* the heap's new sets of atoms */
    VECTOR(Expectation) expectations;
    Table expectation_numbers; /* by dotted rule and state */
    VECTOR(NumberSlice) lists; /* of dotted rules */
    Table list_numbers;        /* by signature, and by key with the kind of list */
    Table subsumptions;        /* by two states */

    /* The rest is for one that lasts. */
    bool is_lasting;
    unsigned filters;
    Precision precision;
    uint64_t epoch;
    Table result_numbers; /* by expectation and state */
    VECTOR(MemoResult) results;
    VECTOR(Outcome) outcomes;
} Memo;

/* Works out what two states give, and remembers it. The chart knows categories only through this.
 */
typedef struct {
    Context *context;
    Arena *arena, *result_arena;
    const CompiledGrammar *grammar;
    const SearchOptions *options;
    Analysis *analysis; /* takes the outcomes */
    Input *input;
    const Packing *packing; /* NULL without types, or without the restrictor */
    Precision precision;
    const uint64_t *live_dotted, *live_rules; /* NULL where all are */

    Memo *memo;
    Table known_ranges; /* in this search, by expectation and state */
    VECTOR(Range) ranges;
    uint64_t steps;
    Numbers idioms; /* of which the input has the words */

    /* The combination at hand. */
    Matcher matcher;
    Outcome outcome;
    bool is_passing; /* it depends on more than the two states, so no later parse may reuse it */
    Address mother;
    Pendings pendings, settled;
    Numbers predicates; /* the addresses of the rule's own */
    Numbers matches;    /* the input members that they say */
    Numbers aligned;    /* the same for each in turn, with NONE for one that is unasked */
    Interner match_forms;
    Numbers roots, snapshot, parts, labels, scratch;
} Combiner;

Combiner *combiner_create(Arena *arena, Arena *result_arena, Analysis *analysis, Input *input,
                          const SearchOptions *options, Precision precision);

/* In memo.c. */
void combiner_take_memo(Combiner *combiner);

uint32_t combiner_state(Combiner *combiner, uint32_t dotted, uint32_t term, uint32_t key);

/* The state of a word: one that the grammar has, or else one that an open entry takes; or NONE. */
uint32_t combiner_word(Combiner *combiner, Symbol word);
uint32_t combiner_leaf(Combiner *combiner, const Leaf *leaf);

/* What a leaf has for the rule that takes it, or NONE where it is only a word. */
Address add_leaf_category(Heap *heap, const CompiledGrammar *grammar, const Leaf *leaf);

/* Unifies a category with the first alternative of the start that it fits. */
bool match_start(Matcher *matcher, const CompiledGrammar *grammar, InputKind kind,
                 Address category);

/* What `dotted` wants after `before`, if `daughter` is not that; else NULL. With types, `clash`
 * says where the two differ. */
const Term *combiner_explain(Combiner *combiner, uint32_t dotted, uint32_t before,
                             uint32_t daughter, Arena *arena, const char **clash);

/* A passive state's category. */
const Term *combiner_category(Combiner *combiner, uint32_t state, Arena *arena);

/* The pointer lasts until the next is made. */
const Expectation *combiner_expectation(Combiner *combiner, uint32_t dotted, uint32_t before);

/* The first dotted rules with this key that the signature can match. They last as the memo does. */
NumberSlice combiner_openings(Combiner *combiner, KeyId key, SignatureId signature);

/* Likewise those that can wait, and whose next daughter the passive state can be. */
NumberSlice combiner_rules_before(Combiner *combiner, StateId state);

/* For two passive states. */
bool combiner_subsumes(Combiner *combiner, StateId general, StateId specific);

/* A coarse search only keeps idiomatic predicates out of an input that has the words of no idiom.
 */
static inline bool tracks_idioms(const Combiner *combiner) {
    return combiner->idioms.count > 0 && !combiner->precision.is_coarse;
}

/* For a term that is no bare name. */
static inline NumberSlice combiner_snapshot(const Combiner *combiner, uint32_t term) {
    return interned_numbers(&combiner->memo->snapshots, term - combiner->grammar->keys.count);
}

static inline const Signature *combiner_signature(const Combiner *combiner, uint32_t number) {
    return combiner->memo->signatures.entries.items[number].data;
}

/*
 * The outcomes of matching the passive state `daughter` at `dotted`, after the state `before`,
 * which is NONE at a first dotted rule. For the rules without daughters, pass DOTTED_ROOT and NONE
 * twice.
 */
Range combine(Combiner *combiner, uint32_t dotted, uint32_t before, uint32_t daughter);
Range combine_expected(Combiner *combiner, uint32_t expectation, uint32_t daughter);

/* The same for a daughter that does not fit, if the penalty for that is at most `most`. Only what
 * the goal forgives is remembered, since a rule could else go on forgiving its own result. */
Range combine_forgivingly(Combiner *combiner, ExpectationId expectation, StateId daughter,
                          uint32_t most);

/* In say.c: calls `settle` for each way in which the input has the rule's predicates. */
void say_predicates(Combiner *combiner);

typedef enum { SHAPE_CLASHES, SHAPE_PARTIAL, SHAPE_COMPLETE } ShapeMatch;

/* In say.c: labels the variables of `term` from a term of the input, and compares their shapes. */
ShapeMatch match_shape(Combiner *combiner, Address term, Address wanted);

/* In settle.c: fills in `snapshot`, without what the restrictor hides. */
void take_snapshot(Combiner *combiner, NumberSlice roots, bool is_lexical);

/* Also there: adds the outcome that `roots` and `pendings` make, unless it is ruled out. */
void settle(Combiner *combiner);

#endif
