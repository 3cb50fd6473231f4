/*
 * A run of empty arcs belongs to the word after it, or to the end, so each path through the
 * automaton is matched in exactly one way.
 *
 * Under a beam, a new node waits until all nodes inside its span are settled, as in CKY. Then its
 * best edges are known, and only those are kept. An item that has no more to read is never stored.
 */
#include "runtime/forest/intersect.h"

#include "runtime/base/diagnostic.h"
#include "runtime/base/queue.h"

#include <math.h>
#include <stdlib.h>

enum { STEPS_PER_ITEM = 10, STEPS_PER_EDGE = 10 };

/* The patterns from `first` up to `end` have matched `depth` tokens. */
typedef struct {
    uint32_t first, end, depth;
    uint32_t set, demand;
    uint32_t state;
    uint32_t previous; /* item, or NONE */
    uint32_t node;     /* by which it went on from there, or NONE */
    uint32_t opener;   /* the item before the innermost open bracket */
    uint32_t features; /* of the arc by which it went on, or 0; in trees, a guessed state plus 1 */
    bool is_silent;    /* that node is a run of empty arcs, so a word must follow */
    double value;
} EarleyItem;

/* Some patterns of an item, which need one head next. */
typedef struct {
    uint32_t item, first, end;
} Waiter;

/* One head, wanted from one state. Runs of empty arcs have the head NONE. */
typedef struct {
    uint32_t head, from;
    Pairs found; /* the state reached, and the node */
    VECTOR(Waiter) waiting;
} Demand;

/* An edge that a beam may keep. */
typedef struct {
    EarleyItem item; /* whose `first` is the pattern */
    double score;
} Contender;

typedef VECTOR(Contender) Contenders;

static inline bool is_worse(Contender left, Contender right) {
    return left.score < right.score;
}

DEFINE_HEAP(contenders, Contenders, Contender, is_worse)

typedef struct {
    uint32_t demand, state;
    double inside;
    Contenders best;
    uint32_t kept; /* edges; 0 until it is settled */
} BeamNode;

typedef struct {
    const Intersection *task;
    ForestBuilder *builder;
    Arena *arena;
    VECTOR(EarleyItem) items;
    VECTOR(Demand) demands;
    Table demand_numbers, nodes;
    Table *near;  /* by set: the pairs of states that its rules may span */
    Table shared; /* by head and the one subtree that it is read as: the node */
    Table owners; /* by such a node: the demand that adds its edges */
    Numbers links, silent, features;
    Arcs moves;
    uint64_t steps;
    VECTOR(BeamNode) beam_nodes; /* by node */
    Queue unsettled;
    VECTOR(Contenders) spare;
} Intersector;

static int compare_patterns(const void *left, const void *right) {
    const Pattern *first = left;
    const Pattern *second = right;
    if (first->head != second->head) {
        return first->head < second->head ? -1 : 1;
    }
    for (uint32_t i = 0; i < first->length && i < second->length; i++) {
        if (first->yield[i] != second->yield[i]) {
            return first->yield[i] < second->yield[i] ? -1 : 1;
        }
    }
    if (first->length != second->length) {
        return first->length < second->length ? -1 : 1;
    }
    return (first->rule > second->rule) - (first->rule < second->rule);
}

void patterns_sort(Patterns *patterns) {
    if (patterns->count > 1) {
        stable_sort(patterns->items, patterns->count, sizeof(Pattern), compare_patterns);
    }
}

/* The first pattern whose token at `depth`, or whose head if that is NONE, is at least `key`. */
static uint32_t find_bound(const Pattern *patterns, uint32_t first, uint32_t end, uint32_t depth,
                           uint64_t key) {
    while (first < end) {
        const uint32_t middle = first + (end - first) / 2;
        if ((depth == NONE ? patterns[middle].head : patterns[middle].yield[depth]) < key) {
            first = middle + 1;
        } else {
            end = middle;
        }
    }
    return first;
}

uint32_t builder_add_node(ForestBuilder *builder, Pair span) {
    vector_push(builder->arena, &builder->spans, span);
    return builder->node_count++;
}

static uint32_t shown_state(const Intersector *intersector, uint32_t state) {
    const Automaton *strings = intersector->task->strings;
    if (strings == NULL || strings->has_brackets) {
        return NONE;
    }
    return strings->names.count == 0 ? state : make_token(YIELD_WORD, strings->names.items[state]);
}

/* Goes out in rings, one word at a time. */
static void find_near_states(Intersector *intersector, uint32_t set, uint32_t from) {
    Table *near = &intersector->near[set];
    Numbers ring = {0};
    Numbers next = {0};
    vector_push(intersector->arena, &ring, from);
    for (uint32_t words = 0; words <= intersector->task->sets[set].longest && ring.count > 0;
         words++) {
        while (ring.count > 0) {
            const uint32_t state = vector_pop(&ring);
            uint32_t *distance = table_at(near, from, state);
            const ArcRange arcs = automaton_arcs(intersector->task->strings, state);
            for (const Arc *arc = arcs.first; *distance == NONE && arc < arcs.end; arc++) {
                Numbers *reached = token_kind(arc->label) == YIELD_WORD ? &next : &ring;
                vector_push(intersector->arena, reached, arc->to);
            }
            *distance = 0;
        }
        const Numbers emptied = ring;
        ring = next;
        next = emptied;
    }
}

static void contend(Intersector *intersector, EarleyItem item);

static void add_item(Intersector *intersector, const EarleyItem *item) {
    const RuleSet *set = &intersector->task->sets[item->set];
    const bool is_whole =
        intersector->task->beam != 0 && set->patterns->items[item->end - 1].length == item->depth;
    spend_steps(arena_context(intersector->arena), &intersector->steps,
                is_whole ? 1 : STEPS_PER_ITEM);
    if (set->longest != NONE &&
        table_get(&intersector->near[item->set], intersector->demands.items[item->demand].from,
                  item->state) == NONE) {
        return;
    }
    if (!is_whole) {
        vector_push(intersector->arena, &intersector->items, *item);
    }
    for (EarleyItem one = *item; is_whole && one.first < one.end; one.first++) {
        contend(intersector, one);
    }
}

static void resume(Intersector *intersector, const Demand *demand, Waiter waiter, Pair found) {
    EarleyItem item = intersector->items.items[waiter.item];
    item.previous = waiter.item;
    item.first = waiter.first;
    item.end = waiter.end;
    item.is_silent = demand->head == NONE;
    item.depth += !item.is_silent;
    item.state = found.key;
    item.node = found.value;
    add_item(intersector, &item);
}

/* What a tree grammar makes of one whole subtree is the same wherever that stands. */
static uint32_t make_node(Intersector *intersector, uint32_t number, uint32_t state) {
    const Demand *demand = &intersector->demands.items[number];
    const TreeAutomaton *trees = intersector->task->trees;
    const YieldToken read = trees == NULL || intersector->task->yield_of != NULL
                                ? NONE
                                : tree_automaton_step(trees, demand->from, state);
    uint32_t unshared = NONE;
    uint32_t *node = read == NONE ? &unshared : table_at(&intersector->shared, demand->head, read);
    if (*node == NONE) {
        *node =
            builder_add_node(intersector->builder, (Pair){shown_state(intersector, demand->from),
                                                          shown_state(intersector, state)});
        if (trees != NULL) {
            *table_at(&intersector->owners, *node, 0) = number;
        }
    }
    return *node;
}

/* Lets the items that wait for this node go on. */
static void announce(Intersector *intersector, uint32_t number, Pair found) {
    Demand *demand = &intersector->demands.items[number];
    vector_push(intersector->arena, &demand->found, found);
    for (uint32_t i = 0; i < demand->waiting.count; i++) {
        resume(intersector, demand, demand->waiting.items[i], found);
    }
}

static uint32_t node_for(Intersector *intersector, uint32_t number, uint32_t state) {
    uint32_t *place = table_at(&intersector->nodes, number, state);
    if (*place != NONE) {
        return *place;
    }
    const NodeId node = *place = make_node(intersector, number, state);
    const Demand *demand = &intersector->demands.items[number];
    while (intersector->task->beam != 0 && intersector->beam_nodes.count <= node) {
        vector_push(intersector->arena, &intersector->beam_nodes,
                    (BeamNode){number, state, demand->head == NONE ? 0 : -INFINITY, {0}, 0});
    }
    if (intersector->task->beam == 0 || demand->head == NONE) {
        announce(intersector, number, (Pair){state, node});
    } else { /* by the earliest end, and then by the latest start */
        queue_add(intersector->arena, &intersector->unsettled,
                  (Queued){demand->from / 0x1p26 - state, node});
    }
    return node;
}

static void add_helper(Intersector *intersector, uint32_t head, const Arc *arc, NumberSlice tails) {
    spend_steps(arena_context(intersector->arena), &intersector->steps, STEPS_PER_EDGE);
    intersector->task->add_edge(intersector->task->data, intersector->builder,
                                &(Match){.rule = NONE,
                                         .head = head,
                                         .silent = tails,
                                         .features = {&arc->features, arc->features != 0},
                                         .value = arc->score});
}

static void follow_empty_arcs(Intersector *intersector, uint32_t demand) {
    Pair run = {intersector->demands.items[demand].from, NONE};
    for (uint32_t next = 0;; run = intersector->demands.items[demand].found.items[next++]) {
        const ArcRange arcs = automaton_arcs_with(intersector->task->strings, run.key, EMPTY_LABEL);
        for (const Arc *arc = arcs.first; arc < arcs.end; arc++) {
            add_helper(intersector, node_for(intersector, demand, arc->to), arc,
                       (NumberSlice){&run.value, run.value != NONE});
        }
        if (next == intersector->demands.items[demand].found.count) {
            return;
        }
    }
}

static uint32_t demand_for(Intersector *intersector, uint32_t head, uint32_t from) {
    uint32_t *place = table_at(&intersector->demand_numbers, head, from);
    if (*place != NONE) {
        return *place;
    }
    const uint32_t demand = *place = intersector->demands.count;
    vector_push(intersector->arena, &intersector->demands, (Demand){.head = head, .from = from});
    if (head == NONE) {
        follow_empty_arcs(intersector, demand);
        return demand;
    }
    for (uint32_t set = 0; set < intersector->task->set_count; set++) {
        const Patterns *patterns = intersector->task->sets[set].patterns;
        const uint32_t first = find_bound(patterns->items, 0, patterns->count, NONE, head);
        const uint32_t end =
            find_bound(patterns->items, first, patterns->count, NONE, (uint64_t)head + 1);
        if (first < end && intersector->task->sets[set].longest != NONE &&
            table_get(&intersector->near[set], from, from) == NONE) {
            find_near_states(intersector, set, from);
        }
        if (first < end) {
            add_item(intersector, &(EarleyItem){first, end, 0, set, demand, from, NONE, NONE, NONE,
                                                0, false, 0});
        }
    }
    return demand;
}

static void await(Intersector *intersector, Waiter waiter, uint32_t head) {
    const uint32_t number =
        demand_for(intersector, head, intersector->items.items[waiter.item].state);
    Demand *demand = &intersector->demands.items[number];
    vector_push(intersector->arena, &demand->waiting, waiter);
    for (uint32_t i = 0; i < demand->found.count; i++) {
        resume(intersector, demand, waiter, demand->found.items[i]);
    }
}

/* A component has either brackets that it leaves open, or guesses for those that it closes. */
static void list_outer_states(Intersector *intersector, uint32_t opener, Match *match) {
    Numbers *states = &intersector->features;
    for (; opener != NONE; opener = intersector->items.items[opener].opener) {
        vector_push(intersector->arena, states, intersector->items.items[opener].state + 1);
    }
    if (match->features.count == 0) {
        numbers_reverse(states);
    }
    match->outer_states = numbers_slice(states);
    match->features.count = 0;
}

/* Adds an edge for each of the item's patterns. */
static void add_edges(Intersector *intersector, EarleyItem item) {
    const Pattern *patterns = intersector->task->sets[item.set].patterns->items;
    intersector->links.count = intersector->silent.count = intersector->features.count = 0;
    for (const EarleyItem *step = &item; step->previous != NONE;
         step = &intersector->items.items[step->previous]) {
        if (step->node != NONE) {
            Numbers *nodes = step->is_silent ? &intersector->silent : &intersector->links;
            vector_push(intersector->arena, nodes, step->node);
        } else if (step->features != 0) {
            vector_push(intersector->arena, &intersector->features, step->features);
        }
    }
    numbers_reverse(&intersector->links);
    Match match = {item.set,
                   0,
                   node_for(intersector, item.demand, item.state),
                   {intersector->links.items, intersector->links.count},
                   {intersector->silent.items, intersector->silent.count},
                   {intersector->features.items, intersector->features.count},
                   item.value,
                   {0}};
    if (intersector->task->trees != NULL) {
        list_outer_states(intersector, item.opener, &match);
    }
    const bool is_owner = intersector->task->trees == NULL ||
                          table_get(&intersector->owners, match.head, 0) == item.demand;
    for (; item.first < item.end; item.first++) {
        spend_steps(arena_context(intersector->arena), &intersector->steps, STEPS_PER_EDGE);
        match.rule = patterns[item.first].rule;
        if (is_owner) {
            intersector->task->add_edge(intersector->task->data, intersector->builder, &match);
        }
    }
}

static void contend(Intersector *intersector, EarleyItem item) {
    const Intersection *task = intersector->task;
    const uint32_t rule = task->sets[item.set].patterns->items[item.first].rule;
    double score = item.value + task->score_of(task->data, item.set, rule);
    for (const EarleyItem *step = &item; step->previous != NONE;
         step = &intersector->items.items[step->previous]) {
        score += step->node == NONE ? 0 : intersector->beam_nodes.items[step->node].inside;
    }
    const NodeId head = node_for(intersector, item.demand, item.state);
    BeamNode *node = &intersector->beam_nodes.items[head];
    item.end = item.first + 1;
    if (node->kept > 0 && (node->kept < task->beam || score > node->inside)) {
        node->kept++; /* a rule with one link can come late, since its daughter has the same span */
        add_edges(intersector, item);
    } else if (node->kept == 0 &&
               (node->best.count < task->beam || score > node->best.items[0].score)) {
        if (node->best.count == task->beam) {
            contenders_take(&node->best);
        } else if (node->best.count == 0 && intersector->spare.count > 0) {
            node->best = vector_pop(&intersector->spare);
        }
        contenders_add(intersector->arena, &node->best, (Contender){item, score});
    }
    node->inside = fmax(node->inside, score);
}

static void settle_node(Intersector *intersector, NodeId number) {
    BeamNode *node = &intersector->beam_nodes.items[number];
    for (; node->best.count > 0; node->kept++) {
        add_edges(intersector, contenders_take(&node->best).item);
    }
    vector_push(intersector->arena, &intersector->spare, node->best);
    announce(intersector, node->demand, (Pair){node->state, number});
}

/* Returns the first pattern that has more to read. */
static uint32_t complete(Intersector *intersector, EarleyItem item, const Pattern *patterns) {
    const uint32_t end = item.end;
    for (item.end = item.first; item.end < end && patterns[item.end].length == item.depth;) {
        item.end++;
    }
    if (intersector->task->beam == 0 && item.first < item.end) {
        add_edges(intersector, item);
    }
    for (; intersector->task->beam != 0 && item.first < item.end; item.first++) {
        contend(intersector, item);
    }
    return item.end;
}

static void follow_arcs(Intersector *intersector, EarleyItem item, ArcRange arcs, uint32_t guess) {
    const double value = item.value;
    for (const Arc *arc = arcs.first; arc != arcs.end; arc++) {
        item.state = arc->to;
        item.features = arc->features + guess;
        item.value = value + arc->score;
        add_item(intersector, &item);
    }
}

static void read_token(Intersector *intersector, EarleyItem item, YieldToken token) {
    const TreeAutomaton *trees = intersector->task->trees;
    if (trees == NULL) {
        follow_arcs(intersector, item,
                    automaton_arcs_with(intersector->task->strings, item.state, token), 0);
        return;
    }
    const uint32_t opener = item.opener;
    uint32_t outer = opener == NONE ? NONE : intersector->items.items[opener].state;
    /* A bracket that an earlier component opened can have any state outside it. */
    const bool is_guessed = token_kind(token) == YIELD_CLOSE && opener == NONE;
    if (token_kind(token) != YIELD_WORD && !is_guessed) {
        item.opener = token_kind(token) == YIELD_OPEN ? item.previous
                                                      : intersector->items.items[opener].opener;
    }
    for (uint32_t left = is_guessed ? tree_automaton_size(trees) : 1; left-- > 0;) {
        outer = is_guessed ? left : outer;
        spend_steps(arena_context(intersector->arena), &intersector->steps, is_guessed);
        follow_arcs(intersector, item,
                    tree_automaton_moves(trees, (Pair){outer, item.state}, token,
                                         intersector->arena, &intersector->moves),
                    is_guessed ? outer + 1 : 0);
    }
}

/* Where arcs are few and patterns many, most patterns are passed over unseen. */
static uint32_t skip_to_readable(const Intersector *intersector, const EarleyItem *item,
                                 const Pattern *patterns, uint32_t first) {
    const YieldToken token = patterns[first].yield[item->depth];
    if (intersector->task->strings == NULL || token_kind(token) == YIELD_LINK) {
        return first;
    }
    const Arc *arc = automaton_arcs_with(intersector->task->strings, item->state, token).first;
    if (arc == automaton_arcs(intersector->task->strings, item->state).end) {
        return item->end;
    }
    return find_bound(patterns, first, item->end, item->depth, arc->label);
}

static bool has_empty_arcs(const Intersector *intersector, uint32_t state) {
    if (intersector->task->strings == NULL) {
        return false;
    }
    const ArcRange arcs = automaton_arcs(intersector->task->strings, state);
    return arcs.first < arcs.end && arcs.first->label == EMPTY_LABEL;
}

static void extend(Intersector *intersector, uint32_t number) {
    const EarleyItem item = intersector->items.items[number];
    const Pattern *patterns = intersector->task->sets[item.set].patterns->items;
    EarleyItem next = item;
    next.previous = number;
    next.node = NONE;
    next.first = complete(intersector, item, patterns);
    if (!item.is_silent && has_empty_arcs(intersector, item.state)) {
        const uint32_t first =
            find_bound(patterns, next.first, item.end, item.depth, make_token(YIELD_WORD, 0));
        if (first < item.end) {
            await(intersector, (Waiter){number, first, item.end}, NONE);
        }
    }
    next.depth++;
    next.is_silent = false;
    while (next.first < item.end &&
           (next.first = skip_to_readable(intersector, &item, patterns, next.first)) < item.end) {
        const YieldToken token = patterns[next.first].yield[item.depth];
        next.end = find_bound(patterns, next.first, item.end, item.depth, (uint64_t)token + 1);
        if (token_kind(token) == YIELD_LINK) {
            await(intersector, (Waiter){number, next.first, next.end}, token_value(token));
        } else {
            read_token(intersector, next, token);
        }
        next.first = next.end;
    }
}

static double final_score(const Intersector *intersector, uint32_t state) {
    const Automaton *strings = intersector->task->strings;
    return strings != NULL ? strings->finals.items[state] : state == TREE_ACCEPTED ? 0 : -INFINITY;
}

static void add_ending(Intersector *intersector, uint32_t *root, uint32_t state,
                       const uint32_t *tails, uint32_t tail_count) {
    if (final_score(intersector, state) > -INFINITY) {
        *root = *root != NONE ? *root : builder_add_node(intersector->builder, (Pair){NONE, NONE});
        add_helper(intersector, *root, &(Arc){.score = final_score(intersector, state)},
                   (NumberSlice){tails, tail_count});
    }
}

static uint32_t add_root(Intersector *intersector) {
    uint32_t root = NONE;
    const Pairs wholes = intersector->demands.items[0].found;
    for (uint32_t i = 0; i < wholes.count; i++) {
        uint32_t tails[] = {wholes.items[i].value, NONE};
        add_ending(intersector, &root, wholes.items[i].key, tails, 1);
        if (has_empty_arcs(intersector, wholes.items[i].key)) {
            const uint32_t demand = demand_for(intersector, NONE, wholes.items[i].key);
            const Pairs runs = intersector->demands.items[demand].found;
            for (uint32_t j = 0; j < runs.count; j++) {
                tails[1] = runs.items[j].value;
                add_ending(intersector, &root, runs.items[j].key, tails, 2);
            }
        }
    }
    return root;
}

uint32_t intersect(ForestBuilder *builder, const Intersection *intersection) {
    Arena *arena = arena_open(arena_context(builder->arena));
    Intersector intersector = {intersection,
                               builder,
                               arena,
                               .demand_numbers = {.arena = arena},
                               .nodes = {.arena = arena},
                               .shared = {.arena = arena},
                               .owners = {.arena = arena},
                               .near = arena_array(arena, Table, intersection->set_count)};
    for (uint32_t set = 0; set < intersection->set_count; set++) {
        intersector.near[set].arena = arena;
    }
    demand_for(&intersector, intersection->goal, 0);
    const uint32_t most_items = intersection->most_items == 0 ? NONE : intersection->most_items;
    for (uint32_t next = 0; intersector.items.count <= most_items &&
                            (next < intersector.items.count || intersector.unsettled.count > 0);) {
        if (next < intersector.items.count) {
            extend(&intersector, next++);
        } else {
            settle_node(&intersector, queue_take(&intersector.unsettled).number);
        }
    }
    const uint32_t root =
        intersector.items.count > most_items ? TOO_MANY_ITEMS : add_root(&intersector);
    arena_close(arena);
    return root;
}
