/*
 * The exact product tries each choice of split tails, which for k tails and s states is s^k an
 * edge. Cube pruning tries the likeliest first, and costs about the edges plus the beam, for each
 * node.
 */
#include "runtime/forest/split.h"

#include "runtime/base/diagnostic.h"
#include "runtime/base/queue.h"
#include "runtime/forest/cube.h"
#include "runtime/forest/provenance.h"

#include <math.h>
#include <stdlib.h>

enum { STEPS_PER_CHOICE = 50 };

/* One node of the product. */
typedef struct {
    uint64_t state;
    uint32_t node;
    double inside;  /* the best score so far */
    double promise; /* the same, with the scorer's estimate */
} Split;

typedef VECTOR(Split) Splits;

/* An edge with a split for each of its links. */
typedef struct {
    uint32_t edge;  /* counted from the first of the component */
    uint32_t ranks; /* where those splits are listed */
    Scored scored;
    double inside;
} SplitEdge;

typedef struct {
    uint32_t first_link, link_count;
    uint32_t done; /* in `ranks`: for each link, how many splits it has been tried with; or NONE */
    double score;  /* with the tails that are no links */
    bool is_dead;  /* some tail has no split */
} Plan;

typedef struct {
    const Forest *forest;
    Scorer *scorer;
    uint32_t beam;
    Arena *arena;
    ForestBuilder builder;
    Splits *splits; /* by node */
    uint64_t steps;
    bool is_pruned;
    /* For the current component. */
    const Edge *edges;
    bool is_cycle;
    VECTOR(Plan) plans;
    Numbers links, linked; /* positions among the tails, and the nodes there */
    Numbers ranks, tails;
    VECTOR(uint64_t) states;
    VECTOR(SplitEdge) choices;
    Queue heap;
    Table state_numbers, known;
} Splitter;

static const Splits *splits_of(const Splitter *splitter, uint32_t edge, uint32_t link) {
    return &splitter->splits[splitter->linked.items[splitter->plans.items[edge].first_link + link]];
}

static void plan_edge(Splitter *splitter, const Edge *edge) {
    Plan plan = {.first_link = splitter->links.count, .done = NONE, .score = edge->score};
    if (splitter->scorer->prepare != NULL) {
        splitter->scorer->prepare(splitter->scorer, edge, &splitter->links);
    }
    for (uint32_t i = 0; splitter->scorer->prepare == NULL && i < edge->tail_count; i++) {
        vector_push(splitter->arena, &splitter->links, i);
    }
    plan.link_count = splitter->links.count - plan.first_link;
    vector_reserve(splitter->arena, &splitter->states, plan.link_count);
    const Numbers own = {splitter->links.items + plan.first_link, plan.link_count, 0};
    for (uint32_t link = 0; link < plan.link_count; link++) {
        vector_push(splitter->arena, &splitter->linked,
                    edge_tail(splitter->forest, edge, own.items[link]));
    }
    for (uint32_t i = 0; i < edge->tail_count; i++) {
        const uint32_t tail = edge_tail(splitter->forest, edge, i);
        const Splits *splits = &splitter->splits[tail];
        if (tail >= splitter->edges->head) {
            splitter->is_cycle = true;
        } else if (splits->count == 0) {
            plan.is_dead = true;
        } else if (splits->count == 1 && !numbers_contain(&own, i)) {
            plan.score += splits->items[0].inside;
        }
    }
    vector_push(splitter->arena, &splitter->plans, plan);
}

/* In place, since copying what was just written in parts stalls the processor. */
static inline void evaluate(Splitter *splitter, uint32_t edge, uint32_t ranks, SplitEdge *choice) {
    const Plan *plan = &splitter->plans.items[edge];
    double inside = plan->score;
    for (uint32_t link = 0; link < plan->link_count; link++) {
        const Split *split =
            &splits_of(splitter, edge, link)->items[splitter->ranks.items[ranks + link]];
        splitter->states.items[link] = split->state;
        inside += split->inside;
    }
    spend_steps(splitter->forest->context, &splitter->steps, STEPS_PER_CHOICE);
    splitter->scorer->score(splitter->scorer, &splitter->edges[edge], splitter->states.items,
                            &choice->scored);
    choice->edge = edge;
    choice->ranks = ranks;
    choice->inside = inside + choice->scored.score;
}

static Split *split_for(Splitter *splitter, uint32_t node, uint64_t state) {
    Splits *splits = &splitter->splits[node];
    if (splits->count > 0 && splits->items[0].state == state) {
        return splits->items;
    }
    uint32_t *rank = splits->count == 0 ? &(uint32_t){NONE}
                                        : table_at(&splitter->state_numbers,
                                                   (uint32_t)(state >> 32), (uint32_t)state);
    if (splitter->is_cycle && splits->count > 0) {
        *rank = *rank == NONE ? splitter->state_numbers.count : *rank;
        rank = table_at(&splitter->known, node, *rank);
    }
    if (*rank == NONE) {
        *rank = splits->count;
        vector_push(splitter->arena, splits,
                    (Split){state, splitter->builder.node_count++, -INFINITY, -INFINITY});
    }
    return &splits->items[*rank];
}

static void add_choice(Splitter *splitter, const SplitEdge *choice) {
    if (choice->scored.score == -INFINITY) {
        return;
    }
    Edge edge = splitter->edges[choice->edge];
    const Plan *plan = &splitter->plans.items[choice->edge];
    vector_reserve(splitter->arena, &splitter->tails, edge.tail_count);
    for (uint32_t i = 0; i < edge.tail_count; i++) {
        splitter->tails.items[i] =
            splitter->splits[edge_tail(splitter->forest, &edge, i)].items[0].node;
    }
    for (uint32_t link = 0; link < plan->link_count; link++) {
        splitter->tails.items[splitter->links.items[plan->first_link + link]] =
            splits_of(splitter, choice->edge, link)
                ->items[splitter->ranks.items[choice->ranks + link]]
                .node;
    }
    Split *split = split_for(splitter, edge.head, choice->scored.state);
    if (choice->inside > split->inside) {
        split->inside = choice->inside;
        split->promise = choice->inside + choice->scored.estimate;
    }
    edge.head = split->node;
    edge.label = (uint32_t)(splitter->edges - splitter->forest->edges) + choice->edge;
    edge.own = choice->scored.value;
    edge.score += choice->scored.score;
    forest_add_edge(&splitter->builder, edge, splitter->tails.items);
}

static CubePoint add_zeroes(Splitter *splitter, uint32_t count) {
    return cube_corner(splitter->arena, &splitter->ranks, count);
}

/* Counts through the choices in which `first_new` is the first link with a split not tried yet. */
static void add_choices_from(Splitter *splitter, uint32_t edge, uint32_t first_new, uint32_t now) {
    const Plan *plan = &splitter->plans.items[edge];
    const uint32_t *done = splitter->ranks.items + plan->done;
    const uint32_t *available = splitter->ranks.items + now;
    uint32_t *ranks = splitter->ranks.items + now + plan->link_count;
    for (uint32_t link = 0; link < plan->link_count; link++) {
        ranks[link] = link == first_new ? done[link] : 0;
        if (ranks[link] >= (link < first_new ? done : available)[link]) {
            return;
        }
    }
    for (uint32_t link = 0; link < plan->link_count;) {
        SplitEdge choice;
        evaluate(splitter, edge, now + plan->link_count, &choice);
        add_choice(splitter, &choice);
        for (link = 0; link < plan->link_count &&
                       ++ranks[link] == (link < first_new ? done : available)[link];
             link++) {
            ranks[link] = link == first_new ? done[link] : 0;
        }
    }
}

static void add_new_choices(Splitter *splitter, uint32_t edge) {
    Plan *plan = &splitter->plans.items[edge];
    if (plan->done == NONE) {
        plan->done = add_zeroes(splitter, plan->link_count);
        if (plan->link_count == 0) {
            SplitEdge choice;
            evaluate(splitter, edge, 0, &choice);
            add_choice(splitter, &choice);
        }
    }
    const uint32_t now = add_zeroes(splitter, 2 * plan->link_count);
    uint32_t *ranks = splitter->ranks.items;
    for (uint32_t link = 0; link < plan->link_count; link++) {
        ranks[now + link] = splits_of(splitter, edge, link)->count;
    }
    for (uint32_t link = 0; link < plan->link_count; link++) {
        add_choices_from(splitter, edge, link, now);
    }
    for (uint32_t link = 0; link < plan->link_count; link++) {
        ranks[plan->done + link] = ranks[now + link];
    }
    splitter->ranks.count = now;
}

static void add_all_choices(Splitter *splitter) {
    uint32_t nodes_before = NONE;
    do {
        nodes_before = splitter->builder.node_count;
        spend_steps(splitter->forest->context, &splitter->steps, splitter->plans.count);
        for (uint32_t edge = 0; edge < splitter->plans.count; edge++) {
            if (!splitter->plans.items[edge].is_dead) {
                add_new_choices(splitter, edge);
            }
        }
    } while (splitter->is_cycle && splitter->builder.node_count > nodes_before);
}

static void offer(Splitter *splitter, uint32_t edge, uint32_t ranks) {
    vector_reserve(splitter->arena, &splitter->choices, 1);
    SplitEdge *choice = &splitter->choices.items[splitter->choices.count];
    evaluate(splitter, edge, ranks, choice);
    queue_add(splitter->arena, &splitter->heap,
              (Queued){choice->inside + choice->scored.estimate, splitter->choices.count++});
}

static void offer_neighbours(Splitter *splitter, const SplitEdge *choice) {
    const uint32_t axes = splitter->plans.items[choice->edge].link_count;
    Numbers *ranks = &splitter->ranks;
    const uint32_t first = cube_first_axis(ranks, choice->ranks, axes);
    for (uint32_t raised = axes; raised-- > first;) {
        if (ranks->items[choice->ranks + raised] + 1 <
            splits_of(splitter, choice->edge, raised)->count) {
            offer(splitter, choice->edge,
                  cube_neighbour(splitter->arena, ranks, choice->ranks, axes, raised));
        }
    }
}

static void add_best_choices(Splitter *splitter) {
    splitter->choices.count = splitter->heap.count = 0;
    for (uint32_t edge = 0; edge < splitter->plans.count; edge++) {
        if (!splitter->plans.items[edge].is_dead) {
            offer(splitter, edge, add_zeroes(splitter, splitter->plans.items[edge].link_count));
        }
    }
    for (uint32_t taken = 0; taken < splitter->beam && splitter->heap.count > 0;) {
        const SplitEdge choice = splitter->choices.items[queue_take(&splitter->heap).number];
        add_choice(splitter, &choice);
        offer_neighbours(splitter, &choice);
        taken += choice.scored.score > -INFINITY;
    }
    splitter->is_pruned |= splitter->heap.count > 0;
}

static int compare_splits(const void *left, const void *right) {
    const Split *first = left;
    const Split *second = right;
    if (first->promise != second->promise) {
        return first->promise > second->promise ? -1 : 1;
    }
    return first->node < second->node ? -1 : 1;
}

static void split_component(Splitter *splitter, uint32_t first, uint32_t end) {
    const Forest *forest = splitter->forest;
    splitter->edges = forest->edges + forest->first_edge[first];
    splitter->plans.count = splitter->links.count = splitter->linked.count = splitter->ranks.count =
        0;
    splitter->is_cycle = false;
    table_clear(&splitter->state_numbers);
    table_clear(&splitter->known);
    for (const Edge *edge = splitter->edges; edge < forest->edges + forest->first_edge[end];
         edge++) {
        plan_edge(splitter, edge);
    }
    if (splitter->is_cycle || splitter->beam == EXACT_SEARCH) {
        add_all_choices(splitter);
    } else {
        add_best_choices(splitter);
    }
    for (uint32_t node = first; node < end && splitter->beam != EXACT_SEARCH; node++) {
        if (splitter->splits[node].count > 1) {
            stable_sort(splitter->splits[node].items, splitter->splits[node].count, sizeof(Split),
                        compare_splits);
        }
    }
}

/* Leaves the edges in `builder`, whose arena is then the caller's to close. */
static void split_all(void *data) {
    Splitter *splitter = data;
    const Forest *forest = splitter->forest;
    Arena *arena = arena_open(forest->context);
    splitter->arena = splitter->builder.arena = splitter->state_numbers.arena =
        splitter->known.arena = arena;
    splitter->splits = arena_array(arena, Splits, forest->node_count);
    vector_reserve(arena, &splitter->ranks, 1);
    vector_reserve(arena, &splitter->links, 1);
    if (splitter->scorer->begin != NULL) {
        splitter->scorer->begin(splitter->scorer, arena);
    }
    for (uint32_t first = 0, end = 0; first < forest->node_count; first = end) {
        end = forest_component_end(forest, first);
        split_component(splitter, first, end);
    }
}

static uint32_t add_root(Splitter *splitter) {
    const Forest *forest = splitter->forest;
    uint32_t root = NONE;
    for (uint32_t i = 0; forest->node_count > 0 && i < splitter->splits[forest->root].count; i++) {
        const Split *whole = &splitter->splits[forest->root].items[i];
        const Scored scored = splitter->scorer->finish == NULL
                                  ? (Scored){0}
                                  : splitter->scorer->finish(splitter->scorer, whole->state);
        if (scored.score > -INFINITY) {
            root = root != NONE ? root : splitter->builder.node_count++;
            forest_add_edge(&splitter->builder,
                            (Edge){.head = root,
                                   .label = NONE,
                                   .tail_count = 1,
                                   .own = scored.value,
                                   .score = scored.score},
                            &whole->node);
        }
    }
    return root;
}

Forest *forest_split(Arena *arena, const Forest *forest, Scorer *scorer, uint32_t beam) {
    const Splitter fresh = {.forest = forest,
                            .scorer = scorer,
                            .beam = beam == AFFORDABLE_SEARCH ? EXACT_SEARCH : beam};
    Splitter splitter = fresh;
    if (beam != AFFORDABLE_SEARCH) {
        split_all(&splitter);
    } else if (!succeeds_within_share(forest->context, AFFORDABLE_SHARE, split_all, &splitter)) {
        splitter = fresh;
        splitter.beam = DEFAULT_BEAM;
        split_all(&splitter);
    }
    const uint32_t root = add_root(&splitter);
    Forest *product = forest_finish(arena, &splitter.builder, root);
    const char *method =
        splitter.beam == EXACT_SEARCH
            ? format_string(arena, "exact %s product", scorer->name)
            : format_string(arena, "%s cube pruning with beam %u", scorer->name, splitter.beam);
    forest_adopt(product, forest, NO_SYMBOL, method)->is_pruned |= splitter.is_pruned;
    arena_close(splitter.arena);
    return product;
}
