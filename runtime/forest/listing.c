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
#include "runtime/forest/listing.h"

#include "runtime/base/diagnostic.h"
#include "runtime/forest/best.h"

enum {
    /* Empty rules can make the smallest derivation exponentially large. */
    DERIVATION_EDGE_LIMIT = 10000000,
    STEPS_PER_CANDIDATE = 20,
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

typedef VECTOR(Entry) Queue;

typedef struct {
    Numbers found; /* candidates, by rank */
    Queue ready;
    Numbers waiting;     /* other candidates, which need the next derivation of this node */
    uint32_t unexpanded; /* the last candidate taken, while its successors are not made yet */
    bool is_wanted;
} NodeState;

struct Listing {
    Arena *arena;
    const Forest *forest;
    Viewer viewer;
    void *data;
    BestDerivations best;
    NodeState **states; /* NULL until more than a node's best is wanted */
    VECTOR(Candidate) candidates;
    Numbers ranks;
    Queue queue;
    Numbers newly_wanted;
    Interner views;
    Numbers view, edges, stack;
    uint32_t listed;
    uint64_t steps;
    bool is_busy; /* still set if a failure left the state half changed */
};

static bool precedes(const Entry *left, const Entry *right) {
    const int order = cost_compare(left->cost, right->cost);
    return order != 0 ? order < 0 : left->tie_break < right->tie_break;
}

static void queue_push(Arena *arena, Queue *queue, Entry entry) {
    vector_push(arena, queue, entry);
    uint32_t at = queue->count - 1;
    for (; at > 0 && precedes(&entry, &queue->items[(at - 1) / 2]); at = (at - 1) / 2) {
        queue->items[at] = queue->items[(at - 1) / 2];
    }
    queue->items[at] = entry;
}

static uint32_t queue_pop(Queue *queue) {
    const uint32_t first = queue->items[0].candidate;
    const Entry last = vector_pop(queue);
    uint32_t at = 0;
    for (uint32_t child = 1; child < queue->count; at = child, child = 2 * at + 1) {
        child +=
            child + 1 < queue->count && precedes(&queue->items[child + 1], &queue->items[child]);
        if (!precedes(&queue->items[child], &last)) {
            break;
        }
        queue->items[at] = queue->items[child];
    }
    queue->items[at] = last;
    return first;
}

static uint32_t rank_of(const Listing *listing, const Candidate *candidate, uint32_t position) {
    return candidate->ranks == NONE ? 0 : listing->ranks.items[candidate->ranks + position];
}

static Candidate derivation_at(const Listing *listing, uint32_t node, uint32_t rank) {
    if (rank == 0) {
        return (Candidate){listing->best.inside[node], listing->best.edge[node], NONE};
    }
    return listing->candidates.items[listing->states[node]->found.items[rank]];
}

static Derivation spell_out(Listing *listing, Candidate candidate) {
    const Forest *forest = listing->forest;
    if (candidate.cost.edges > DERIVATION_EDGE_LIMIT) {
        fail(forest->context, FAILURE_LIMIT, NOWHERE,
             "a derivation has more than %d parts, too many to list", DERIVATION_EDGE_LIMIT);
    }
    spend_steps(forest->context, &listing->steps, (uint64_t)candidate.cost.edges);
    Numbers *stack = &listing->stack;
    listing->edges.count = 0;
    for (;;) {
        const Edge *edge = &forest->edges[candidate.edge];
        vector_push(listing->arena, &listing->edges, candidate.edge);
        for (uint32_t i = edge->tail_count; i > 0; i--) {
            vector_push(listing->arena, stack, rank_of(listing, &candidate, i - 1));
            vector_push(listing->arena, stack, edge_tail(forest, edge, i - 1));
        }
        if (stack->count == 0) {
            return (Derivation){listing->edges.items, listing->edges.count};
        }
        const uint32_t node = vector_pop(stack);
        candidate = derivation_at(listing, node, vector_pop(stack));
    }
}

static bool has_new_view(Listing *listing, uint32_t number) {
    if (listing->viewer == NULL) {
        return true;
    }
    const Candidate candidate = listing->candidates.items[number];
    Numbers *view = &listing->view;
    view->count = 0;
    vector_push(listing->arena, view, listing->forest->edges[candidate.edge].head);
    listing->viewer(listing->data, spell_out(listing, candidate), listing->arena, view);
    return interner_add(&listing->views, view->items, view->count * sizeof(uint32_t));
}

static uint32_t add_candidate(Listing *listing, uint32_t edge, uint32_t ranks) {
    spend_steps(listing->forest->context, &listing->steps, STEPS_PER_CANDIDATE);
    vector_push(listing->arena, &listing->candidates, (Candidate){.edge = edge, .ranks = ranks});
    return listing->candidates.count - 1;
}

/* Queues a candidate whose tails are all known, and returns its node. */
static uint32_t make_ready(Listing *listing, uint32_t number) {
    Candidate *candidate = &listing->candidates.items[number];
    const Edge *edge = &listing->forest->edges[candidate->edge];
    candidate->cost = edge_own_cost(edge);
    for (uint32_t i = 0; i < edge->tail_count; i++) {
        const Candidate tail = derivation_at(listing, edge_tail(listing->forest, edge, i),
                                             rank_of(listing, candidate, i));
        candidate->cost = cost_add(candidate->cost, tail.cost);
    }
    queue_push(listing->arena, &listing->states[edge->head]->ready,
               (Entry){candidate->cost, number, number});
    return edge->head;
}

static NodeState *state_of(Listing *listing, uint32_t node) {
    if (listing->states[node] != NULL) {
        return listing->states[node];
    }
    NodeState *state = arena_new(listing->arena, NodeState);
    listing->states[node] = state;
    const uint32_t *first_edge = listing->forest->first_edge;
    for (uint32_t edge = first_edge[node]; edge < first_edge[node + 1]; edge++) {
        const uint32_t number = add_candidate(listing, edge, NONE);
        if (edge == listing->best.edge[node]) {
            listing->candidates.items[number].cost = listing->best.inside[node];
            state->unexpanded = number;
        } else {
            make_ready(listing, number);
        }
    }
    vector_push(listing->arena, &state->found, state->unexpanded);
    has_new_view(listing, state->unexpanded);
    return state;
}

static void want(Listing *listing, uint32_t node) {
    NodeState *state = state_of(listing, node);
    if (!state->is_wanted) {
        state->is_wanted = true;
        vector_push(listing->arena, &listing->newly_wanted, node);
    }
}

/* Raises one rank at a time, and none before the last that is raised, so none is made twice. */
static void add_successors(Listing *listing, uint32_t number) {
    const Candidate candidate = listing->candidates.items[number];
    const Edge *edge = &listing->forest->edges[candidate.edge];
    for (uint32_t raised = edge->tail_count; raised-- > 0;) {
        const uint32_t successor = add_candidate(listing, candidate.edge, listing->ranks.count);
        for (uint32_t i = 0; i < edge->tail_count; i++) {
            vector_push(listing->arena, &listing->ranks,
                        rank_of(listing, &candidate, i) + (i == raised ? 1 : 0));
        }
        const uint32_t rank = rank_of(listing, &candidate, raised);
        const uint32_t tail = edge_tail(listing->forest, edge, raised);
        NodeState *state = state_of(listing, tail);
        if (rank + 1 < state->found.count) {
            make_ready(listing, successor);
        } else {
            vector_push(listing->arena, &state->waiting, successor);
            want(listing, tail);
        }
        if (rank > 0) {
            break;
        }
    }
}

/* Among equals, nodes nearer the root go first, since they may need nothing more from below. */
static void schedule(Listing *listing, uint32_t node) {
    const NodeState *state = listing->states[node];
    if (state->is_wanted && state->ready.count > 0) {
        const Entry *next = &state->ready.items[0];
        const Cost extra = cost_subtract(next->cost, listing->best.inside[node]);
        queue_push(listing->arena, &listing->queue,
                   (Entry){cost_add(extra, listing->best.detour[node]), ~node, next->candidate});
    }
}

static void prepare_wanted(Listing *listing) {
    while (listing->newly_wanted.count > 0) {
        const uint32_t node = vector_pop(&listing->newly_wanted);
        add_successors(listing, listing->states[node]->unexpanded);
        schedule(listing, node);
    }
}

static void take_from_queue(Listing *listing) {
    const uint32_t number = queue_pop(&listing->queue);
    const uint32_t node = listing->forest->edges[listing->candidates.items[number].edge].head;
    NodeState *state = listing->states[node];
    if (!state->is_wanted || state->ready.count == 0 || state->ready.items[0].candidate != number) {
        return; /* overtaken since it was scheduled */
    }
    state->unexpanded = queue_pop(&state->ready);
    state->is_wanted = false;
    if (!has_new_view(listing, number)) {
        want(listing, node);
        return;
    }
    vector_push(listing->arena, &state->found, number);
    while (state->waiting.count > 0) {
        schedule(listing, make_ready(listing, vector_pop(&state->waiting)));
    }
}

static bool find_next(Listing *listing) {
    const NodeState *root = state_of(listing, listing->forest->root);
    if (root->found.count <= listing->listed) {
        want(listing, listing->forest->root);
    }
    while (root->found.count <= listing->listed) {
        prepare_wanted(listing);
        if (listing->queue.count == 0) {
            return false;
        }
        take_from_queue(listing);
    }
    return true;
}

bool listing_next(Listing *listing, Derivation *derivation) {
    const Forest *forest = listing->forest;
    if (listing->is_busy) {
        fail(forest->context, FAILURE_LIMIT, NOWHERE, "this listing was cut off, and cannot go on");
    }
    listing->is_busy = true;
    listing->steps = 0;
    const bool has_next = forest->node_count > 0 && (listing->listed == 0 || find_next(listing));
    if (has_next) {
        *derivation = spell_out(listing, derivation_at(listing, forest->root, listing->listed++));
    }
    listing->is_busy = false;
    return has_next;
}

Listing *listing_create(Arena *arena, const Forest *forest, Viewer viewer, void *data) {
    Listing *listing = arena_new(arena, Listing);
    *listing = (Listing){
        .arena = arena,
        .forest = forest,
        .viewer = viewer,
        .data = data,
        .best = forest_best(arena, forest),
        .states = arena_array(arena, NodeState *, forest->node_count),
        .views = {.arena = arena},
    };
    return listing;
}

static void view_words(void *data, Derivation derivation, Arena *arena, Numbers *view) {
    const Edge *edges = data;
    for (uint32_t i = 0; i < derivation.count; i++) {
        if (edges[derivation.items[i]].word != NO_SYMBOL) {
            vector_push(arena, view, edges[derivation.items[i]].word);
        }
    }
}

Listing *listing_of_texts(Arena *arena, const Forest *forest) {
    return listing_create(arena, forest, view_words, forest->edges);
}

double derivation_score(const Forest *forest, Derivation derivation) {
    double score = 0;
    for (uint32_t i = 0; i < derivation.count; i++) {
        score += forest->edges[derivation.items[i]].score;
    }
    return score;
}

void derivation_print_words(Text *text, const Forest *forest, Derivation derivation) {
    const char *separator = "";
    for (uint32_t i = 0; i < derivation.count; i++) {
        const Symbol word = forest->edges[derivation.items[i]].word;
        if (word != NO_SYMBOL) {
            text_add(text, separator);
            text_append(text, symbol_slice(forest->context, word));
            separator = " ";
        }
    }
}
