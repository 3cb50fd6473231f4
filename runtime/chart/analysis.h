/* What the rest of vlot sees of the chart: an input goes in, and a forest comes out. */
#ifndef VLOT_CHART_ANALYSIS_H
#define VLOT_CHART_ANALYSIS_H

#include "runtime/forest/automaton.h"
#include "runtime/forest/k_best.h"
#include "runtime/grammar/compiled.h"

/* Each only saves work. Turning one off changes no result, which the tests check. */
enum {
    FILTER_LEFT_CORNER = 1,   /* build no category that nothing to its left can use */
    FILTER_LOOKAHEAD = 2,     /* await no category that cannot begin with the next word */
    FILTER_QUICK_CHECK = 4,   /* compare signatures before unifying */
    FILTER_RELEVANCE = 8,     /* in generation, start no rule that the input cannot complete */
    FILTER_INDEX = 16,        /* Kay's rule: hide no index that an unsaid predicate needs */
    FILTER_RESTRICTOR = 32,   /* leave out of items what rules only pass upward */
    FILTER_MEMO = 64,         /* keep what two categories give from one parse to the next */
    FILTER_POSTPONING = 128,  /* begin no typed rule until its next daughter may be there */
    FILTER_SUBSUMPTION = 256, /* in a coarse parse, pack an item into a more general one */
    ALL_FILTERS = 511,
};

/* Runs a rule's `where` test on a LIST of values. It waits if it needs one that is not ground. */
typedef GoalVerdict (*TestRunner)(void *host, void *test, const Term *values);

/* A predicate that generation may leave unsaid, and what each copy then takes from the score. */
typedef struct {
    const Term *predicate;
    double cost;
} Omission;

typedef VECTOR(Omission) Omissions;

/* What one rule has cost, over any number of searches. */
typedef struct {
    uint64_t steps;
    uint64_t tries, successes; /* to unify one of its daughters */
    uint64_t uses;             /* its edges in the forests that came out */
} RuleCost;

/* How to search. All zeroes is a plain search without filters. */
typedef struct {
    unsigned filters;
    TestRunner run_test;
    void *host;
    Ignored ignored;
    const Omissions *omissions; /* these two may be NULL */
    struct Trace *trace;
    RuleCost *costs; /* by rule, or NULL; the search adds to them */
    bool ignores_tests;
    uint32_t beam; /* in generation: so many items of one state and size are combined; 0 for all */
    uint32_t
        longest; /* for a whole language: no category is needed whose shortest text is longer */
    const Symbols *vocabulary; /* likewise: if set, its words are these, open ones included */
    uint32_t
        most_penalty;    /* if set, a failed parse goes on past so much of a clash; see mending.c */
    bool folds_case;     /* a whole language is spelt in lower case */
    bool lists_any_word; /* a whole language has one word that stands for all of the open classes */
} SearchOptions;

typedef enum {
    INPUT_SENTENCE,
    INPUT_MEANING,
    INPUT_WORDS,
    INPUT_NONE, /* the forest is the grammar's whole language, with its features obeyed */
} InputKind;

/* A passive item of a sentence that has no parse. */
typedef struct {
    uint32_t key, from, to;
    Symbol name; /* of its category; NO_SYMBOL for a word */
} Fragment;

/* A word as the grammar has it, where that is not simply the word of the text. */
typedef struct {
    Symbol word;    /* a stem or an affix */
    Symbol surface; /* the tokens that it stands for, with spaces between; or NO_SYMBOL for any */
    bool is_open;   /* it is for an open entry */
    double score;   /* of those tokens, in a lattice */
    NumberSlice tokens; /* with `set tokens`: a snapshot of what an entry has for them */
} Leaf;

typedef VECTOR(Leaf) Leaves;

typedef uint32_t StateId;
typedef uint32_t OutcomeId;
typedef uint32_t CoverageId;

/* One way in which a dotted rule, and perhaps a rule that ends there, applies. It labels an edge.
 */
typedef struct {
    DottedId dotted;
    RuleId rule;       /* NONE where more daughters are to come */
    StateId state;     /* of the item that results */
    CoverageId said;   /* the rule's own predicates */
    CoverageId hidden; /* a mask: the predicates that must be said by now */
    CoverageId closed; /* where predicates are optional: the indices that are hidden here */
    /* Where the input predicates that it says are listed, or NONE. If some of the rule's own are
     * unasked, a second list follows that has NONE for those. */
    uint32_t matches;
    uint16_t match_count;
    bool is_spanning; /* as its rule is */
    uint8_t penalty;  /* for the clashes that were forgiven */
    Doubts doubts;
    RuleId stuck; /* a rule whose test can no longer run, or NONE */
} Outcome;

/* How much of a typed category the states keep, under the restrictor; see packing.h. */
typedef struct {
    bool is_coarse;
    bool keeps_roots; /* no category gets the type of its root class */
    Doubts shown;     /* where it is not coarse */
    uint32_t nesting; /* of those features, so many are shown inside each other; 0 for any number */
} Precision;

#define ALL_SHOWN ((Precision){.shown = ~(Doubts)0})

/* What one search of a grammar found. It is the provenance of its forest. */
typedef struct {
    Provenance provenance;
    const CompiledGrammar *grammar;
    SearchOptions options;
    InputKind kind;
    const Term *input; /* a BAG of predicates, or a SEQUENCE of words */
    Forest *forest;
    VECTOR(Outcome) outcomes; /* by label; an edge for a word has the label NONE */
    Numbers matches;
    Terms predicates;           /* the distinct ones of the input */
    uint64_t *were_said;        /* those of them that some item said */
    VECTOR(Fragment) fragments; /* the fewest that cover a sentence without a parse */
    uint64_t steps;
    Numbers idioms;        /* of the grammar's, those for which the input has the words */
    Symbols open_words;    /* of the input, that some open entry takes */
    Symbols unknown_words; /* that nothing takes */
    Symbols dropped_marks; /* of punctuation in the input, that the grammar lacks */
    Leaves leaves;         /* a word's edge has a place here, from 1, as its `vector`; or else 0 */
    bool has_other_meanings;    /* than the input of a generation */
    Doubts doubts;              /* of the chart's edges */
    Precision precision;        /* of the search, and then that which left no doubt */
    bool is_of_lattice;         /* then the input has the words of all its arcs */
    bool merged_carried_values; /* it took trees for equal that may differ in those */
    const Rule *cyclic;         /* a rule that failed only for the occurs check, or NULL */
    bool is_cut;                /* by `longest` */
} Analysis;

#define OCCURS_CHECK_MESSAGE "a term would contain itself here, and the occurs check refuses that"

/* Parses a sentence, or generates from a bag of predicates or of words. All lives in `arena`. */
Analysis *analyse(Arena *arena, const CompiledGrammar *grammar, InputKind kind, const Term *input,
                  const SearchOptions *options);

/* Parses all paths of an automaton without cycles at once. Each adds its own score. */
Analysis *analyse_lattice(Arena *arena, const CompiledGrammar *grammar, const Automaton *automaton,
                          const SearchOptions *options);

_Noreturn void fail_on_stuck_test(Context *context, const Rule *rule);

extern const ProvenanceClass analysis_class;

/* NULL unless the forest is an analysis's, or descends from one. */
static inline const Analysis *analysis_of(const Forest *forest) {
    return forest->provenance->class == &analysis_class ? (const Analysis *)forest->provenance
                                                        : NULL;
}

static inline Leaf leaf_of_word(const CompiledGrammar *grammar, Symbol word) {
    return (Leaf){word, .is_open =
                            word == SYMBOL_ANY_WORD || name_use(grammar, word).word_key == KEY_ANY};
}

/* For an edge whose label is NONE. */
static inline Leaf leaf_of_edge(const Analysis *analysis, const Edge *edge) {
    return edge->own.vector > 0 ? analysis->leaves.items[edge->own.vector - 1]
                                : leaf_of_word(analysis->grammar, edge_word(edge));
}

/* A note on the marks that were left out of the input, or NULL. */
const char *describe_dropped_marks(Arena *arena, const Analysis *analysis);

/* In categories.c. */
const Forest *analysis_with_categories(Arena *arena, const Forest *forest);

/* The input's predicates that the edge's own rule says. */
NumberSlice said_by_edge(const Analysis *analysis, const Edge *edge);

/* The rule that an edge completes, or NONE. */
static inline uint32_t rule_of_edge(const Analysis *analysis, const Edge *edge) {
    return edge->label == NONE ? NONE : analysis->outcomes.items[edge->label].rule;
}

/* Something in the input that the grammar has no way to cover. */
typedef struct {
    const Term *part; /* a word or a predicate of the input */
    const char *message;
    bool is_unknown; /* else it is known, and this is a hint */
} Obstacle;

typedef VECTOR(Obstacle) Obstacles;

/* Says why an analysis has no derivation, where a single word or predicate is the cause. */
Obstacles find_obstacles(Arena *arena, const Analysis *analysis);

#endif
