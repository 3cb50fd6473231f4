/*
 * A forest is a packed, weighted hypergraph. Each edge builds its head node from its tail nodes. A
 * derivation chooses one edge for the root, and so on for each tail. Every node has a derivation,
 * and is part of one from the root.
 *
 * Nodes are numbered by strongly connected component, tails first, so one pass in order sees each
 * node after all that it is built from, cycles aside.
 *
 * A product, or a pruned copy, is a forest with a parent. Each of its edges is either a *helper*
 * that says nothing, or a copy of a parent's edge. A copy has that edge's number as its label, and
 * that edge's tails first. So each derivation stands for one of the first ancestor, whose
 * *provenance* knows what it means.
 */
#ifndef VLOT_FOREST_FOREST_H
#define VLOT_FOREST_FOREST_H

#include "runtime/base/index.h"
#include "runtime/forest/feature_vectors.h"
#include "runtime/grammar/text_rules.h"

typedef uint32_t NodeId;
typedef uint32_t EdgeId;

/* What a product has added to an edge: the value of its one feature, or a feature vector. */
typedef union {
    float value;
    uint32_t vector;
} EdgeValue;

typedef struct {
    NodeId head;
    uint32_t label; /* has meaning only for the provenance, or else is the parent's edge */
    uint32_t first_tail, tail_count;
    YieldToken yield; /* a word, where no tail says anything; else a YieldId */
    EdgeValue own;
    double score;
} Edge;

static inline Symbol edge_word(const Edge *edge) {
    return token_kind(edge->yield) == YIELD_WORD ? token_value(edge->yield) : NO_SYMBOL;
}

/* What feature templates see of a rule. */
typedef struct {
    Symbol rule;
    Symbol word; /* its own words, or NO_SYMBOL */
    bool is_lexical;
} RuleFace;

struct Forest;

/* Where a forest comes from. It is the first member of an Analysis, or of a Translation. */
typedef struct Provenance {
    const struct ProvenanceClass *class;
    const Interner *yields; /* by YieldId, less one; NULL unless some rule has a gap or a foot */
    const TextRules *text;  /* by which its words are joined; may be NULL */
} Provenance;

/* The links and gaps of an edge that does more than concatenate its tails. Else it is empty. */
static inline NumberSlice edge_arrangement(const Provenance *provenance, const Edge *edge) {
    return edge->yield == CONCATENATION || token_kind(edge->yield) == YIELD_WORD
               ? (NumberSlice){0}
               : interned_numbers(provenance->yields, edge->yield - 1);
}

/* How the edges of one kind of forest are read. */
typedef struct ProvenanceClass {
    /* Gives the rule behind a label, or NULL for an edge that users never see. */
    const char *(*describe)(const Provenance *, uint32_t label, Arena *, Location *location);
    /* The category or state that the rule makes, or likewise NO_SYMBOL. */
    Symbol (*name)(const Provenance *, uint32_t label);
    /* Appends what the edge says. A link is a tail's position. */
    void (*yield)(const Provenance *, const Edge *edge, Aspect aspect, Arena *, Yield *yield);
    /* Appends the values of its features. */
    void (*measure)(const Provenance *, const Edge *edge, Arena *, NamedValues *values);
    /* For a rule that has a name. */
    RuleFace (*face)(const Provenance *, uint32_t label, Arena *);
    /* A descendant in which each node has one whole category. */
    const struct Forest *(*with_categories)(Arena *, const struct Forest *forest);
} ProvenanceClass;

typedef struct Forest {
    Context *context;
    uint32_t node_count; /* 0 where there is no derivation */
    NodeId root;
    EdgeId *first_edge; /* by node, and one more */
    Edge *edges;
    NodeId *tails;
    NodeId *component; /* by node: the first node of its component */
    bool is_cyclic;
    const Provenance *provenance; /* NULL where the labels mean nothing */
    const struct Forest *parent;
    Symbol feature;                /* that a product adds */
    const FeatureVectors *vectors; /* or these; else NULL */
    Pair *spans; /* by node: two positions or states, or NONE; a WORD token is a state's name. May
                    be NULL. */
    const Term *const *categories; /* or these, by an edge's `vector`; else NULL */
    const char *method;            /* by which it was made from its parent */
    bool is_pruned;                /* so that it may lack derivations, the best among them */
    /* Where only the best were sought. */
    bool is_shortened; /* there are more */
    bool is_cut_off;   /* the budgets did not reach to prove them */
    double gap; /* then no derivation beats the first by more than this, which may be infinite */
} Forest;

static inline bool forest_has_gaps(const Forest *forest) {
    return forest->provenance != NULL && forest->provenance->yields != NULL;
}

static inline uint32_t forest_edge_count(const Forest *forest) {
    return forest->first_edge[forest->node_count];
}

static inline uint32_t edge_tail(const Forest *forest, const Edge *edge, uint32_t position) {
    return forest->tails[edge->first_tail + position];
}

/* The first ancestor's edge that an edge is a copy of, or NULL for a product's helper. */
static inline const Edge *base_edge(const Forest *forest, const Edge *edge) {
    for (; forest->parent != NULL && edge != NULL; forest = forest->parent) {
        edge = edge->label == NONE ? NULL : &forest->parent->edges[edge->label];
    }
    return edge;
}

/* The node after the last one in the component that begins at `first`. */
uint32_t forest_component_end(const Forest *forest, uint32_t first);

/* Nodes are numbered by the caller, from 0. Each must have a derivation. */
typedef struct {
    Arena *arena;
    VECTOR(Edge) edges;
    Numbers tails;
    uint32_t node_count;
    Pairs spans; /* for all nodes, or none */
} ForestBuilder;

/* Takes `edge.tail_count` tails. */
static inline void forest_add_edge(ForestBuilder *builder, Edge edge, const uint32_t *tails) {
    assert(edge.head != NONE);
    edge.first_tail = builder->tails.count;
    vector_reserve(builder->arena, &builder->tails, edge.tail_count);
    for (uint32_t i = 0; i < edge.tail_count; i++) {
        builder->tails.items[edge.first_tail + i] = tails[i];
    }
    builder->tails.count += edge.tail_count;
    vector_push(builder->arena, &builder->edges, edge);
    if (edge.head >= builder->node_count) {
        builder->node_count = edge.head + 1;
    }
}

/* Keeps what `root` leads to; NONE gives the empty forest. */
Forest *forest_finish(Arena *arena, const ForestBuilder *builder, uint32_t root);

/* The same, where nodes may lack a derivation. Edges that need such nodes are left out. */
Forest *forest_finish_trimmed(Arena *arena, ForestBuilder *builder, uint32_t root);

/* A copy in which every score is 0, so that the best derivation is the shortest. */
const Forest *forest_without_weights(Arena *arena, const Forest *forest);

typedef bool (*LinkFilter)(const void *data, const Edge *edge, uint32_t position);

/*
 * The graph of the links from heads to tails that the filter keeps, as a forest, for its components
 * and cycles. Each link is an edge with one tail and its own edge's label. The root is new, and
 * last.
 */
Forest *forest_of_links(Arena *arena, const Forest *forest, LinkFilter keeps, const void *data);

/* The node that a node of such a graph stands for. */
static inline uint32_t linked_original(const Forest *graph, uint32_t node) {
    return graph->edges[graph->first_edge[node]].label;
}

/* The number of derivations in decimal digits, or "inf". */
const char *forest_count(Arena *arena, const Forest *forest);

/* Whether some cycle adds words, so that there is no end to the forest's texts. */
bool forest_has_endless_texts(const Forest *forest);

/* Lists the edges of one cycle. Where there is one, it is a cycle that adds words. */
void forest_find_cycle(Arena *arena, const Forest *forest, Numbers *edges);

/* Adds the rules of these edges to the text, each once, as `file:line: rule`, one to a line. */
void forest_describe_edges(Text *text, const Forest *forest, const Numbers *edges);

#endif
