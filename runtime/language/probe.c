/*
 * From an edge of the rule, walks up to the root and then down to the words (after Purdom 1972). A
 * random choice is taken only if the words that it adds fit in the slack; else the shortest is.
 */
#include "runtime/language/probe.h"

#include "runtime/base/diagnostic.h"

#include <math.h>
#include <stdlib.h>

enum {
    TRIES = 6,
    RANDOM_CHOICES = 200, /* after these the shortest way is taken, which ends any cycle */
    DEFAULT_COVERING_LENGTH = 12,
};

static Cost detour_through(const Backbone *backbone, const Edge *edge) {

    const BestDerivations *shortest = &backbone->shortest;
    return cost_add(shortest->detour[edge->head],
                    cost_subtract(edge_best_cost(backbone->forest, shortest, edge),
                                  shortest->inside[edge->head]));
}

static uint32_t find_shortest_edge(const Backbone *backbone, NumberSlice edges) {
    const Edge *all = backbone->forest->edges;
    uint32_t best = NONE;
    for (uint32_t i = 0; i < edges.count; i++) {
        if (best == NONE || cost_compare(detour_through(backbone, &all[edges.items[i]]),
                                         detour_through(backbone, &all[best])) < 0) {
            best = edges.items[i];
        }
    }
    return best;
}

Prober prober_create(Arena *arena, const Backbone *backbone, uint64_t seed) {
    const Forest *forest = backbone->forest;
    const uint32_t rule_count = backbone->analysis->grammar->rules.count;
    Pairs pairs = {0};
    for (uint32_t i = 0; i < forest_edge_count(forest); i++) {
        const uint32_t rule = rule_of_edge(backbone->analysis, &forest->edges[i]);
        if (rule != NONE && rule != GOAL_RULE) {
            vector_push(arena, &pairs, (Pair){rule, i});
        }
    }
    Prober prober = {
        .arena = arena,
        .backbone = backbone,
        .edges_of = index_build(arena, &pairs, rule_count),
        .shortest_edge = arena_array(arena, uint32_t, rule_count),
        .best_parent = arena_array(arena, uint32_t, forest->node_count),
        .random = {seed},
        .sentence = {.arena = arena},
    };
    for (uint32_t rule = 0; rule < rule_count; rule++) {
        prober.shortest_edge[rule] =
            find_shortest_edge(backbone, index_get(&prober.edges_of, rule));
        if (prober.shortest_edge[rule] != NONE) {
            vector_push(arena, &prober.used_rules, rule);
        }
    }
    for (uint32_t node = 0; node < forest->node_count; node++) {
        prober.best_parent[node] =
            find_shortest_edge(backbone, index_get(&backbone->parents, node));
    }
    return prober;
}

typedef struct {
    double slack;
    uint32_t choices_left;
} Freedom;

/* Chooses among `count` edges, which are listed, or else begin at `first`. */
static uint32_t choose(Prober *prober, Freedom *freedom, const uint32_t *edges, uint32_t first,
                       uint32_t count, uint32_t best) {
    const Backbone *backbone = prober->backbone;
    const double least = detour_through(backbone, &backbone->forest->edges[best]).words;
    for (uint32_t i = 0; i < TRIES && count > 1 && freedom->choices_left > 0; i++) {
        const uint32_t place = random_choice(&prober->random, count);
        const uint32_t edge = edges == NULL ? first + place : edges[place];
        const double extra = detour_through(backbone, &backbone->forest->edges[edge]).words - least;
        if (extra <= freedom->slack) {
            freedom->slack -= extra;
            freedom->choices_left--;
            return edge;
        }
    }
    return best;
}

static void add_tails(Prober *prober, const Edge *edge) {
    for (uint32_t i = edge->tail_count; i > 0; i--) {
        vector_push(prober->arena, &prober->before,
                    (Pair){edge_tail(prober->backbone->forest, edge, i - 1), NONE});
    }
}

static uint32_t sibling_of(const Forest *forest, Passage passage) {
    const Edge *edge = &forest->edges[passage.edge];
    return edge->tail_count == 2 ? edge_tail(forest, edge, 1 - passage.position) : NONE;
}

static void climb(Prober *prober, Passage passage) {
    const uint32_t sibling = sibling_of(prober->backbone->forest, passage);
    if (sibling != NONE) {
        vector_push(prober->arena, passage.position == 0 ? &prober->after : &prober->before,
                    (Pair){sibling, NONE});
    }
    vector_push(prober->arena, &prober->before, (Pair){NONE, passage.edge});
}

/* Adds the nodes around this one: to `before`, last first, and to `after`. */
static void walk_up(Prober *prober, uint32_t node, Freedom *freedom) {
    const Forest *forest = prober->backbone->forest;
    while (node != forest->root) {
        const NumberSlice parents = index_get(&prober->backbone->parents, node);
        const uint32_t edge =
            choose(prober, freedom, parents.items, 0, parents.count, prober->best_parent[node]);
        climb(prober, (Passage){edge, edge_tail(forest, &forest->edges[edge], 0) != node});
        node = forest->edges[edge].head;
    }
}

static void walk_down(Prober *prober, Freedom *freedom) {
    const Backbone *backbone = prober->backbone;
    const Forest *forest = backbone->forest;
    for (uint32_t next = 0; prober->before.count > 0 || next < prober->after.count;) {
        const Pair step =
            prober->before.count > 0 ? vector_pop(&prober->before) : prober->after.items[next++];
        const NodeId node = step.key;
        vector_push(prober->arena, &prober->derivation, step.value);
        if (node == NONE || (shortest_text(backbone, node) == 0 &&
                             (freedom->slack < 1 || freedom->choices_left == 0))) {
            continue;
        }
        const uint32_t first = forest->first_edge[node];
        const uint32_t chosen =
            choose(prober, freedom, NULL, first, forest->first_edge[node + 1] - first,
                   backbone->shortest.edge[node]);
        if (shortest_text(backbone, node) > 0 || chosen != backbone->shortest.edge[node]) {
            vector_last(&prober->derivation) = chosen;
            add_tails(prober, &forest->edges[chosen]);
        }
    }
}

static const Term *spell_out(Prober *prober, Freedom *freedom) {
    prober->derivation.count = prober->words.count = prober->sentence.count = 0;
    walk_down(prober, freedom);
    prober->before.count = prober->after.count = 0;
    derivation_words(prober->arena, prober->backbone->forest, numbers_slice(&prober->derivation),
                     &prober->words);
    return sentence_of_words(&prober->sentence, &prober->words);
}

static const Term *probe(Prober *prober, uint32_t edge, Freedom freedom) {
    const Backbone *backbone = prober->backbone;
    const Forest *forest = backbone->forest;
    if (shortest_text(backbone, forest->root) +
            detour_through(backbone, &forest->edges[edge]).words >
        LONGEST_SENTENCE) {
        return NULL;
    }
    /* Else the way up would nearly always use all the slack. */
    const double kept =
        freedom.slack == 0 ? 0 : random_choice(&prober->random, (uint32_t)freedom.slack + 1);
    freedom.slack -= kept;
    if (edge_word(&forest->edges[edge]) != NO_SYMBOL) {
        vector_push(prober->arena, &prober->before, (Pair){forest->edges[edge].head, NONE});
    } else {
        add_tails(prober, &forest->edges[edge]);
        vector_push(prober->arena, &prober->before, (Pair){NONE, edge});
    }
    walk_up(prober, forest->edges[edge].head, &freedom);
    freedom.slack += kept;
    return spell_out(prober, &freedom);
}

const Term *probe_edge(Prober *prober, uint32_t edge) {
    return probe(prober, edge, (Freedom){0, 0});
}

const Term *probe_shortest(Prober *prober, uint32_t rule) {
    return probe_edge(prober, prober->shortest_edge[rule]);
}

const Term *probe_randomly(Prober *prober, uint32_t rule, uint32_t slack) {
    const NumberSlice edges = index_get(&prober->edges_of, rule);
    Freedom freedom = {slack, RANDOM_CHOICES};
    const uint32_t edge =
        choose(prober, &freedom, edges.items, 0, edges.count, prober->shortest_edge[rule]);
    return probe(prober, edge, freedom);
}

/* The category's name, or the dotted rule, of a node; NONE for a word. */
static uint32_t name_of_node(const Backbone *backbone, uint32_t node) {
    const Edge *edge = &backbone->forest->edges[backbone->forest->first_edge[node]];
    if (edge->label == NONE) {
        return NONE;
    }
    const CompiledGrammar *grammar = backbone->analysis->grammar;
    const Outcome *outcome = &backbone->analysis->outcomes.items[edge->label];
    return outcome->rule == NONE ? grammar->keys.count + outcome->dotted
                                 : grammar->rules.items[outcome->rule].key;
}

bool find_cycle(Arena *arena, const Backbone *backbone, Passage first, Passages *cycle,
                uint64_t *steps) {
    const Forest *forest = backbone->forest;
    const uint32_t head = forest->edges[first.edge].head;
    const uint32_t top = edge_tail(forest, &forest->edges[first.edge], first.position);
    const bool is_true_cycle = forest->component[top] == forest->component[head];
    if (!is_true_cycle && backbone->longest == NONE) {
        return false;
    }
    Arena *scratch = arena_open(forest->context);
    Table reached_by = {.arena = scratch}; /* by node: a place in the queue */
    Passages queue = {0};
    vector_push(scratch, &queue, first);
    cycle->count = 0;
    for (uint32_t next = 0; next < queue.count && cycle->count == 0; next++) {
        const Passage passage = queue.items[next];
        const uint32_t node = edge_tail(forest, &forest->edges[passage.edge], passage.position);
        spend_steps(forest->context, steps, 10);
        if (is_true_cycle ? node == head
                          : name_of_node(backbone, node) == name_of_node(backbone, head)) {
            for (uint32_t at = next; at > 0;
                 at = table_get(&reached_by, forest->edges[queue.items[at].edge].head, 0)) {
                vector_push(arena, cycle, queue.items[at]);
            }
            vector_push(arena, cycle, first);
        } else if (table_get(&reached_by, node, 0) == NONE) {
            *table_at(&reached_by, node, 0) = next;
            for (uint32_t edge = forest->first_edge[node]; edge < forest->first_edge[node + 1];
                 edge++) {
                for (uint32_t i = 0; i < forest->edges[edge].tail_count; i++) {
                    vector_push(scratch, &queue, (Passage){edge, i});
                }
            }
        }
    }
    arena_close(scratch);
    return cycle->count > 0;
}

const Term *probe_pumped(Prober *prober, const Passages *cycle, uint32_t length) {
    const Backbone *backbone = prober->backbone;
    const Forest *forest = backbone->forest;
    const uint32_t head = forest->edges[vector_last(cycle).edge].head;
    const uint32_t foot =
        edge_tail(forest, &forest->edges[cycle->items[0].edge], cycle->items[0].position);
    const double rest = shortest_context(backbone, head) + shortest_text(backbone, foot);
    double turn = 0;
    for (uint32_t i = 0; i < cycle->count; i++) {
        const uint32_t sibling = sibling_of(forest, cycle->items[i]);
        turn += sibling == NONE ? 0 : shortest_text(backbone, sibling);
    }
    const uint32_t turns = (uint32_t)fmax(2, ceil((length - rest) / fmax(turn, 1)));
    if (rest + turns * turn > 2 * LONGEST_SENTENCE) {
        return NULL;
    }
    vector_push(prober->arena, &prober->before, (Pair){foot, NONE});
    for (uint64_t i = 0; i < (uint64_t)turns * cycle->count; i++) {
        climb(prober, cycle->items[i % cycle->count]);
    }
    walk_up(prober, head, &(Freedom){0, 0});
    /* A turn that needs no words may still have some, which only a random choice finds. */
    return spell_out(prober, &(Freedom){turn == 0 ? length : 0, turn == 0 ? 4 * length : 0});
}

static int compare_sentences(const void *left, const void *right, void *context) {
    const Term *first = *(const Term *const *)left;
    const Term *second = *(const Term *const *)right;
    return first->size != second->size ? (first->size < second->size ? -1 : 1)
                                       : term_compare(context, first, second);
}

void sentences_sort(Arena *arena, Terms *sentences) {
    vector_reserve(arena, sentences, 1);
    stable_sort_with(sentences->items, sentences->count, sizeof *sentences->items,
                     compare_sentences, arena_context(arena));
    uint32_t kept = 0;
    for (uint32_t i = 0; i < sentences->count; i++) {
        if (kept == 0 || !term_equal(sentences->items[kept - 1], sentences->items[i])) {
            sentences->items[kept++] = sentences->items[i];
        }
    }
    sentences->count = kept;
}

static CoveringSet cover(Arena *arena, const Backbone *backbone, uint32_t longest) {
    const CompiledGrammar *grammar = backbone->analysis->grammar;
    Prober prober = prober_create(arena, backbone, 0);
    Interner seen = {.arena = arena};
    CoveringSet set = {.searched_up_to = backbone->longest < longest ? backbone->longest : longest};
    vector_reserve(arena, &set.sentences, 1);
    for (uint32_t number = GOAL_RULE + 1; number < grammar->rules.count; number++) {
        const CompiledRule *rule = &grammar->rules.items[number];
        const Term *sentence =
            prober.shortest_edge[number] == NONE ? NULL : probe_shortest(&prober, number);
        if (sentence == NULL || sentence->size - 1 > set.searched_up_to) {
            if (!rule->is_helper) {
                vector_push(arena, &set.unused, rule->declaration);
            }
            continue;
        }
        const uint32_t place = intern(&seen, sentence, sentence->size * sizeof *sentence);
        if (place == set.sentences.count) {
            vector_push(arena, &set.sentences, (Covering){seen.entries.items[place].data, {0}});
        }
        vector_push(arena, &set.sentences.items[place].rules, rule->declaration);
    }
    stable_sort_with(set.sentences.items, set.sentences.count, sizeof(Covering), compare_sentences,
                     arena_context(arena));
    return set;
}

enum { UNASKED_SHARE = 20 };

typedef struct {
    Language *language;
    uint32_t length;
} Growth;

static void grow(void *data) {
    language_backbone(((Growth *)data)->language, ((Growth *)data)->length);
}

CoveringSet find_covering_set(Arena *arena, Language *language, uint32_t longest) {
    CoveringSet set = cover(arena, language_backbone(language, 0), longest);
    const uint32_t bound = longest != NONE ? longest : DEFAULT_COVERING_LENGTH;
    while (set.unused.count > 0 && set.searched_up_to < bound) {
        /* Without a bound that was asked for, a few rare rules are not worth the whole budget. */
        if (!succeeds_within_share(language->context, longest == NONE ? UNASKED_SHARE : 1, grow,
                                   &(Growth){language, set.searched_up_to + 1})) {
            break; /* the result says how far it got */
        }
        set = cover(arena, language->backbone, longest);
    }
    return set;
}
