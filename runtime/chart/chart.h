/*
 * The chart (Kay 1980), for parsing, for generation and for whole languages.
 *
 * An *item* is a state with the part of the input that it covers. A *passive* item has a whole
 * category, and an *active* one a dotted rule that still wants a daughter. What two states give is
 * the combiner's business, and what two items cover together is that of a Coverage.
 *
 * Items with one state at one vertex form a *group*. A *cell* has all the groups that want or have
 * one category's name at one vertex, sorted into quick-check classes. Two classes are compared
 * once, when the later is made, and an item then meets only the groups of the classes that agree
 * with its own. Each pair of items meets exactly once, so the edges give exact counts.
 */
#ifndef VLOT_CHART_CHART_H
#define VLOT_CHART_CHART_H

#include "runtime/chart/combiner.h"
#include "runtime/chart/trace.h"

typedef uint32_t ItemId;
typedef uint32_t VertexId;

/* The vertex of the cells where items meet that need not be neighbours. */
#define ANYWHERE NONE

/* The part of the input that an item covers. In generation there is only the vertex 0. */
typedef struct {
    VertexId from, to;
    CoverageId rest; /* what the Coverage needs beyond that span */
} Extent;

/* An item that has left the agenda, with all that is needed to turn most partners away. */
typedef struct {
    ItemId item;
    Extent extent;
    uint64_t summary; /* two items whose summaries share a bit cannot be joined */
} Member;

/* A group in a class. An active group has one entry for each daughter that it can take next. */
typedef struct {
    uint64_t shared; /* by all its members' summaries; all ones while it has none */
    struct Group *group;
    ExpectationId expectation; /* NONE for a passive group */
} ClassEntry;

/* The groups of one cell that have one signature, and are all active or all passive. */
typedef struct QuickCheckClass {
    SignatureId signature;
    VECTOR(ClassEntry) entries;
    VECTOR(struct QuickCheckClass *) partners; /* of the other sort, whose signatures agree */
    bool has_woken;                            /* the items that wait for a category like its own */
} QuickCheckClass;

/* Where a group's entry is. */
typedef struct {
    QuickCheckClass *class;
    uint32_t position;
} Membership;

/* A rule that a passive group may start. */
typedef struct {
    DottedId dotted;
    Range outcomes; /* `first` is NONE until a member needs them */
} Opening;

typedef struct Group {
    uint32_t number;
    StateId state;
    VertexId vertex; /* where a passive item begins, or an active one ends */
    bool is_passive;
    VECTOR(Member) members;
    VECTOR(Membership) classes; /* none where it is active, and no next daughter can begin here */
    VECTOR(Opening) openings;
} Group;

typedef struct {
    Group *group;
    Extent extent;
    uint32_t last_edge; /* NONE once it is packed into a more general one */
    bool is_taken;      /* off the agenda */
} Item;

/* One way to build an item: from an active item or none, and a passive one or none. */
typedef struct {
    OutcomeId outcome; /* NONE for a word */
    ItemId left, right;
    uint32_t previous; /* edge of the same item */
} ChartEdge;

/* What the filters know of a vertex. A NULL set allows everything. */
typedef struct {
    const uint64_t *expected; /* the keys that can be of use if they begin here */
    const uint64_t *possible; /* the keys of categories that can begin here */
    const uint64_t *endings;  /* with gaps: the pieces of boundaries.h that can end here */
    Numbers next_words;       /* the keys of the words that do; these count where `possible` does */
} Vertex;

typedef struct Chart Chart;

/* What items cover: one of the files in coverage/. */
typedef struct {
    /* Adds the words and the empty rules, and runs the chart. */
    void (*fill)(Chart *chart);
    /* Returns false if the two cannot stand together. Where this is NULL, spans are all there is.
     */
    bool (*join)(Chart *chart, ExpectationId expectation, const Extent *left, const Extent *right,
                 Extent *joined);
    /* Adds what the rule itself covers, and gives MET_BUILT unless it cannot. It may be NULL. */
    Encounter (*complete)(Chart *chart, const Outcome *outcome, Extent *extent);
    /* Finds or makes the item that an edge builds, and puts it on the agenda if it is due. */
    ItemId (*place)(Chart *chart, Group *group, Extent extent, ChartEdge edge);
    /* Fills in the summary of an item that leaves the agenda, or else drops it. It may be NULL. */
    bool (*admit)(Chart *chart, Member *member);
    /* The score of ending with this item, or minus infinity if it is not the whole input. */
    double (*finish)(Chart *chart, const Extent *extent);
} Coverage;

extern const Coverage span_coverage, tuple_coverage, bag_coverage, length_coverage;

struct Chart {
    Context *context;
    Arena *arena;
    const CompiledGrammar *grammar;
    Combiner *combiner;
    const Coverage *coverage;
    struct Beam *beam;         /* of a bag's coverage; may be NULL */
    const Automaton *lattice;  /* what is parsed, as automaton_as_lattice gives it; else NULL */
    const uint32_t *positions; /* by vertex: the input's tokens before it; NULL for as many */
    const uint64_t *between_tokens; /* the vertices that are not inside a token; NULL for all */
    Table leaves;                   /* by a word's edge: its place among the analysis's, from 1 */
    Interner removed_entries;       /* by the grammar's filters: each a state, and its span */
    Interner tuples;                /* of spans, for items with gaps */
    Numbers spans;                  /* scratch */
    Vertex *vertices;
    VECTOR(Item) items;
    VECTOR(ChartEdge) edges;
    VECTOR(Group *) groups;
    VECTOR(struct ChartCell *) cells;
    VECTOR(QuickCheckClass *) classes;
    Table item_numbers, group_numbers, cell_numbers, class_numbers;
    Numbers agenda;
    uint32_t size;          /* of the items that are due now, where a coverage goes by size */
    VECTOR(Numbers) larger; /* then the agenda for each larger size */
    Numbers wanted_keys;    /* by the groups made since this was last emptied */
    ItemId current;         /* the item being combined, or NONE */
    Pairs sleepers;         /* each an item that waits to begin a rule, and the sleeper before it */
    Table last_sleepers;    /* by vertex and dotted rule */
    VECTOR(struct Rivals *) rivals; /* the most general passive items, for each coverage */
    Table rival_numbers;
    Table hosts; /* by that number and a state: the item that takes its edges */
    bool postpones, packs_by_subsumption;
    bool is_traced, is_pruned;
    bool is_lexical_only; /* it builds no phrases from entries */
};

Chart *chart_create(Arena *arena, Combiner *combiner, const Coverage *coverage,
                    uint32_t vertex_count);

/* `leaf` is a place among the analysis's leaves, from 1; or 0 for a plain word. */
void chart_add_word(Chart *chart, StateId state, Extent extent, uint32_t leaf);

static inline uint32_t position_of(const Chart *chart, VertexId vertex) {
    return chart->positions == NULL ? vertex : chart->positions[vertex];
}

void chart_add_empty_rules(Chart *chart, VertexId vertex);

/* The item of this group that is known by this key, which is made if there is none. */
ItemId chart_item(Chart *chart, Group *group, uint32_t key, Extent extent);
void chart_schedule(Chart *chart, ItemId item, uint32_t size);

/* Combines items until the agenda is empty. */
void chart_run(Chart *chart);

/* Makes the items of the next size due. Returns false if there are no larger ones. */
bool chart_next_size(Chart *chart);

/* Returns the item for all derivations of the start category that cover the input, or NONE. */
ItemId chart_add_goal(Chart *chart);

/* Adds what the outcomes make of two neighbours, or of a first daughter if `left` is NONE. */
void chart_apply(Chart *chart, ExpectationId expectation, ItemId left, ItemId right,
                 Range outcomes);

/* In mending.c: the goal of a parse that has none, once some clashes are forgiven; or NONE. */
ItemId chart_mend(Chart *chart);

/* In group.c. The first finds or makes the group; the second says whether a rule can be of use. */
Group *group_at(Chart *chart, StateId state, VertexId vertex);
bool is_expected(const Chart *chart, DottedId dotted, VertexId vertex);

/* In postponing.c. The first returns true if the passive item is to begin the rule later. */
bool chart_postpones(Chart *chart, DottedId dotted, ItemId item);
void chart_wake(Chart *chart, const Group *group);

/* In subsuming.c. The first gives NONE if a new item is needed, which the second is then given. */
ItemId chart_find_host(Chart *chart, StateId state, Extent extent);
void chart_add_host(Chart *chart, ItemId item);

/* In coverage/beam.c. The second returns the item's size, and the third whether it goes on. */
struct Beam *beam_create(Arena *arena);
uint32_t beam_note_edge(Chart *chart, ItemId item, ChartEdge edge);
bool beam_admits(Chart *chart, ItemId item);
void beam_sort_agenda(Chart *chart);

/* In coverage/span.c: what tuples of spans share with single ones. */
void span_fill(Chart *chart);
ItemId span_place(Chart *chart, Group *group, Extent extent, ChartEdge edge);
double span_finish(Chart *chart, const Extent *extent);

/* In coverage/tuple.c: the start and the end of each component. They last as long as the extent. */
NumberSlice extent_spans(const Chart *chart, const Extent *extent);

/* In group.c: whether a category of this key can stand where the name is left open. */
bool may_meet_any(const CompiledGrammar *grammar, KeyId key);

/* In coverage/span.c: fills in the analysis's fragments. */
void chart_find_fragments(Chart *chart, Arena *arena, ItemId goal);

/* In runaway.c: adds the rules at fault to the failure that a budget caused. */
void chart_blame_budget(Chart *chart);

/* In extract.c: what the goal item leads to; NONE gives the empty forest. */
Forest *chart_extract(Chart *chart, Arena *arena, ItemId goal);

/* In categories.c: the derivations that unify in full too. In spell.c: the same with their words.
 */
Forest *forest_refined(Arena *arena, Analysis *analysis, Forest *forest);
Forest *forest_spelt(Arena *arena, Analysis *analysis, const Forest *forest);

#endif
