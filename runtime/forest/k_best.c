/*
 * Lazy k best (Huang and Chiang 2005), with repeats removed at every node (Huang, Knight and Joshi
 * 2006): one sentence can have 10^9 derivations.
 *
 * Their recursion can ask a node for a derivation while that node is itself looking for it, once
 * there are both cycles and repeats. So here a candidate whose tail is not known yet waits for it,
 * and the nodes that are waited for share one queue, ordered by the best whole derivation that
 * their next candidate can be part of. Whatever waits costs at least as much as what it waits for,
 * so the candidate at the front of that queue is its node's next derivation.
 *
 * After the pass in best.c, each result costs about its size times a logarithm, repeats aside.
 */
#include "runtime/forest/k_best.h"

#include "runtime/base/diagnostic.h"
#include "runtime/base/queue.h"
#include "runtime/forest/best.h"
#include "runtime/forest/cube.h"
#include "runtime/forest/provenance.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

enum {
    /* Empty rules can make the smallest derivation exponentially large. */
    DERIVATION_EDGE_LIMIT = 10000000,
    STEPS_PER_CANDIDATE = 20,
    LONGEST_KEPT_VIEW = 64,
};

typedef struct {
    Cost cost;
    uint32_t edge;
    uint32_t ranks; /* where the rank of each tail's derivation is, or NONE if all are 0 */
} Candidate;

typedef struct {
    Cost cost;
    uint32_t tie_break, candidate;
} Entry;

typedef VECTOR(Entry) Entries;

typedef struct {
    Numbers found; /* candidates, by rank */
    Entries ready;
    Numbers waiting;     /* other candidates, which need the next derivation of this node */
    uint32_t unexpanded; /* the last candidate taken, while its successors are not made yet */
    bool is_wanted, has_views;
} NodeState;

struct KBest {
    Arena *arena;
    const Forest *forest;
    Viewer viewer;
    void *data;
    BestDerivations best;
    NodeState **states; /* NULL until more than a node's best is wanted */
    VECTOR(Candidate) candidates;
    Numbers ranks;
    Entries queue;
    Numbers newly_wanted;
    Interner views;
    Numbers view, edges, stack;
    uint32_t listed;
    uint64_t steps;
    bool is_busy; /* still set if a failure left the state half changed */
};

static inline bool precedes(Entry left, Entry right) {
    const int order = cost_compare(left.cost, right.cost);
    return order != 0 ? order < 0 : left.tie_break < right.tie_break;
}

DEFINE_HEAP(entries, Entries, Entry, precedes)

static uint32_t rank_of(const KBest *k_best, const Candidate *candidate, uint32_t position) {
    return candidate->ranks == NONE ? 0 : k_best->ranks.items[candidate->ranks + position];
}

static Candidate derivation_at(const KBest *k_best, uint32_t node, uint32_t rank) {
    if (rank == 0) {
        return (Candidate){k_best->best.inside[node], k_best->best.edge[node], NONE};
    }
    return k_best->candidates.items[k_best->states[node]->found.items[rank]];
}

static Derivation spell_out(KBest *k_best, Candidate candidate) {
    const Forest *forest = k_best->forest;
    if (candidate.cost.edges > DERIVATION_EDGE_LIMIT) {
        fail(forest->context, FAILURE_LIMIT, NOWHERE,
             "a derivation has more than %d parts, too many to list", DERIVATION_EDGE_LIMIT);
    }
    spend_steps(forest->context, &k_best->steps, (uint64_t)candidate.cost.edges);
    Numbers *stack = &k_best->stack;
    k_best->edges.count = 0;
    for (;;) {
        const Edge *edge = &forest->edges[candidate.edge];
        vector_push(k_best->arena, &k_best->edges, candidate.edge);
        for (uint32_t i = edge->tail_count; i > 0; i--) {
            vector_push(k_best->arena, stack, rank_of(k_best, &candidate, i - 1));
            vector_push(k_best->arena, stack, edge_tail(forest, edge, i - 1));
        }
        if (stack->count == 0) {
            return (Derivation){k_best->edges.items, k_best->edges.count};
        }
        const uint32_t node = vector_pop(stack);
        candidate = derivation_at(k_best, node, vector_pop(stack));
    }
}

static bool has_new_view(KBest *k_best, uint32_t number) {
    if (k_best->viewer == NULL) {
        return true;
    }
    const Candidate candidate = k_best->candidates.items[number];
    Numbers *view = &k_best->view;
    view->count = 0;
    vector_push(k_best->arena, view, k_best->forest->edges[candidate.edge].head);
    k_best->viewer(k_best->data, spell_out(k_best, candidate), k_best->arena, view);
    if (view->count <= LONGEST_KEPT_VIEW) {
        return interner_add(&k_best->views, view->items, view->count * sizeof(uint32_t));
    }
    /* Else memory would grow with the square of a text's length. Hashes of 128 bits do not collide
     * in practice. */
    const XXH128_hash_t hash = XXH3_128bits(view->items, view->count * sizeof(uint32_t));
    const uint64_t fingerprint[] = {UINT64_MAX, hash.low64, hash.high64};
    return interner_add(&k_best->views, fingerprint, sizeof fingerprint);
}

static uint32_t add_candidate(KBest *k_best, uint32_t edge, uint32_t ranks) {
    spend_steps(k_best->forest->context, &k_best->steps, STEPS_PER_CANDIDATE);
    vector_push(k_best->arena, &k_best->candidates, (Candidate){.edge = edge, .ranks = ranks});
    return k_best->candidates.count - 1;
}

/* Queues a candidate whose tails are all known, and returns its node. */
static uint32_t make_ready(KBest *k_best, uint32_t number) {
    Candidate *candidate = &k_best->candidates.items[number];
    const Edge *edge = &k_best->forest->edges[candidate->edge];
    candidate->cost = edge_own_cost(edge);
    for (uint32_t i = 0; i < edge->tail_count; i++) {
        const Candidate tail = derivation_at(k_best, edge_tail(k_best->forest, edge, i),
                                             rank_of(k_best, candidate, i));
        candidate->cost = cost_add(candidate->cost, tail.cost);
    }
    entries_add(k_best->arena, &k_best->states[edge->head]->ready,
                (Entry){candidate->cost, number, number});
    return edge->head;
}

static NodeState *state_of(KBest *k_best, uint32_t node) {
    if (k_best->states[node] != NULL) {
        return k_best->states[node];
    }
    NodeState *state = arena_new(k_best->arena, NodeState);
    k_best->states[node] = state;
    const uint32_t *first_edge = k_best->forest->first_edge;
    for (uint32_t edge = first_edge[node]; edge < first_edge[node + 1]; edge++) {
        const uint32_t number = add_candidate(k_best, edge, NONE);
        if (edge == k_best->best.edge[node]) {
            k_best->candidates.items[number].cost = k_best->best.inside[node];
            state->unexpanded = number;
        } else {
            make_ready(k_best, number);
        }
    }
    vector_push(k_best->arena, &state->found, state->unexpanded);
    return state;
}

static void want(KBest *k_best, uint32_t node) {
    NodeState *state = state_of(k_best, node);
    if (!state->is_wanted) {
        state->is_wanted = true;
        vector_push(k_best->arena, &k_best->newly_wanted, node);
    }
}

static void add_successors(KBest *k_best, uint32_t number) {
    const Candidate candidate = k_best->candidates.items[number];
    const Edge *edge = &k_best->forest->edges[candidate.edge];
    const uint32_t axes = edge->tail_count;
    Numbers *ranks = &k_best->ranks;
    const CubePoint point =
        candidate.ranks == NONE ? cube_corner(k_best->arena, ranks, axes) : candidate.ranks;
    for (uint32_t raised = axes, first = cube_first_axis(ranks, point, axes); raised-- > first;) {
        const uint32_t successor = add_candidate(
            k_best, candidate.edge, cube_neighbour(k_best->arena, ranks, point, axes, raised));
        const uint32_t rank = rank_of(k_best, &candidate, raised);
        const uint32_t tail = edge_tail(k_best->forest, edge, raised);
        NodeState *state = state_of(k_best, tail);
        if (rank + 1 < state->found.count) {
            make_ready(k_best, successor);
        } else {
            vector_push(k_best->arena, &state->waiting, successor);
            want(k_best, tail);
        }
    }
}

/* Among equals, nodes nearer the root go first, since they may need nothing more from below. */
static void schedule(KBest *k_best, uint32_t node) {
    const NodeState *state = k_best->states[node];
    if (state->is_wanted && state->ready.count > 0) {
        const Entry *next = &state->ready.items[0];
        const Cost extra = cost_subtract(next->cost, k_best->best.inside[node]);
        entries_add(k_best->arena, &k_best->queue,
                    (Entry){cost_add(extra, k_best->best.detour[node]), ~node, next->candidate});
    }
}

static void prepare_wanted(KBest *k_best) {
    while (k_best->newly_wanted.count > 0) {
        const uint32_t node = vector_pop(&k_best->newly_wanted);
        add_successors(k_best, k_best->states[node]->unexpanded);
        schedule(k_best, node);
    }
}

static void take_from_queue(KBest *k_best) {
    const uint32_t number = entries_take(&k_best->queue).candidate;
    const uint32_t node = k_best->forest->edges[k_best->candidates.items[number].edge].head;
    NodeState *state = k_best->states[node];
    if (!state->is_wanted || state->ready.count == 0 || state->ready.items[0].candidate != number) {
        return; /* overtaken since it was scheduled */
    }
    state->unexpanded = entries_take(&state->ready).candidate;
    state->is_wanted = false;
    if (!state->has_views) { /* a node with one derivation never needs its view */
        state->has_views = true;
        has_new_view(k_best, state->found.items[0]);
    }
    if (!has_new_view(k_best, number)) {
        want(k_best, node);
        return;
    }
    vector_push(k_best->arena, &state->found, number);
    while (state->waiting.count > 0) {
        schedule(k_best, make_ready(k_best, vector_pop(&state->waiting)));
    }
}

static bool find_next(KBest *k_best) {
    const NodeState *root = state_of(k_best, k_best->forest->root);
    if (root->found.count <= k_best->listed) {
        want(k_best, k_best->forest->root);
    }
    while (root->found.count <= k_best->listed) {
        prepare_wanted(k_best);
        if (k_best->queue.count == 0) {
            return false;
        }
        take_from_queue(k_best);
    }
    return true;
}

bool k_best_next(KBest *k_best, Derivation *derivation) {
    const Forest *forest = k_best->forest;
    if (k_best->is_busy) {
        fail(forest->context, FAILURE_LIMIT, NOWHERE, "this listing was cut off, and cannot go on");
    }
    k_best->is_busy = true;
    k_best->steps = 0;
    const bool has_next = forest->node_count > 0 && (k_best->listed == 0 || find_next(k_best));
    if (has_next) {
        *derivation = spell_out(k_best, derivation_at(k_best, forest->root, k_best->listed++));
    }
    k_best->is_busy = false;
    return has_next;
}

KBest *k_best_create(Arena *arena, const Forest *forest, Viewer viewer, void *data) {
    KBest *k_best = arena_new(arena, KBest);
    *k_best = (KBest){
        .arena = arena,
        .forest = forest,
        .viewer = viewer,
        .data = data,
        .best = forest_best(arena, forest),
        .states = arena_array(arena, NodeState *, forest->node_count),
        .views = {.arena = arena},
    };
    return k_best;
}

static void view_words(void *data, Derivation derivation, Arena *arena, Numbers *view) {
    derivation_words(arena, data, derivation, view);
}

KBest *k_best_texts(Arena *arena, const Forest *forest) {
    return k_best_create(arena, forest, view_words, (void *)forest);
}

double derivation_score(const Forest *forest, Derivation derivation) {
    double score = 0;
    for (uint32_t i = 0; i < derivation.count; i++) {
        score += forest->edges[derivation.items[i]].score;
    }
    return score;
}

void derivation_print_words(Text *text, const Forest *forest, Derivation derivation) {
    Arena *scratch = arena_open(forest->context);
    Symbols words = {0};
    const uint32_t start = text->count;
    derivation_words(scratch, forest, derivation, &words);
    for (uint32_t i = 0; i < words.count; i++) {
        text_add(text, i == 0 ? "" : " ");
        text_append(text, words.items[i] == NO_SYMBOL
                              ? slice_of("~")
                              : symbol_slice(forest->context, words.items[i]));
    }
    if (forest->provenance != NULL && forest->provenance->text != NULL && derivation.count > 0 &&
        derivation.items[0] != NONE && forest->edges[derivation.items[0]].head == forest->root) {
        finish_sentence(forest->provenance->text, text, start);
    }
    arena_close(scratch);
}
