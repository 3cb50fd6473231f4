/*
 * From an edge of the rule, walks up to the root and then down to the words (after Purdom 1972). A
 * random choice is taken only if the words that it adds fit in the slack; else the shortest is.
 */
#include "runtime/check/probe.h"

#include "runtime/base/diagnostic.h"

#include <stdlib.h>

enum {
    TRIES = 6,
    RANDOM_CHOICES = 200, /* after these the shortest way is taken, which ends any cycle */
    USUAL_COVERING_LENGTH = 12,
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
                    edge_tail(prober->backbone->forest, edge, i - 1));
    }
}

/* Leaves on `before` the nodes of the whole sentence, last first. */
static void walk_up(Prober *prober, uint32_t start, Freedom *freedom) {
    const Forest *forest = prober->backbone->forest;
    prober->before.count = prober->after.count = 0;
    add_tails(prober, &forest->edges[start]);
    for (uint32_t node = forest->edges[start].head; node != forest->root;) {
        const NumberSlice parents = index_get(&prober->backbone->parents, node);
        const Edge *edge = &forest->edges[choose(prober, freedom, parents.items, 0, parents.count,
                                                 prober->best_parent[node])];
        if (edge->tail_count == 2) {
            const bool is_first = edge_tail(forest, edge, 0) == node;
            vector_push(prober->arena, is_first ? &prober->after : &prober->before,
                        edge_tail(forest, edge, is_first ? 1 : 0));
        }
        node = edge->head;
    }
}

static void walk_down(Prober *prober, Freedom *freedom) {
    const Backbone *backbone = prober->backbone;
    const Forest *forest = backbone->forest;
    for (uint32_t next = 0; prober->before.count > 0 || next < prober->after.count;) {
        const uint32_t node =
            prober->before.count > 0 ? vector_pop(&prober->before) : prober->after.items[next++];
        if (shortest_text(backbone, node) == 0 &&
            (freedom->slack < 1 || freedom->choices_left == 0)) {
            continue;
        }
        const uint32_t first = forest->first_edge[node];
        const uint32_t chosen =
            choose(prober, freedom, NULL, first, forest->first_edge[node + 1] - first,
                   backbone->shortest.edge[node]);
        if (forest->edges[chosen].word != NO_SYMBOL) {
            term_add_leaf(&prober->sentence, TERM_WORD, forest->edges[chosen].word);
        }
        if (shortest_text(backbone, node) > 0 || chosen != backbone->shortest.edge[node]) {
            add_tails(prober, &forest->edges[chosen]);
        }
    }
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
    walk_up(prober, edge, &freedom);
    freedom.slack += kept;
    prober->sentence.count = 0;
    term_open(&prober->sentence, TERM_SEQUENCE, NO_SYMBOL);
    walk_down(prober, &freedom);
    term_close(&prober->sentence, 0);
    return prober->sentence.items;
}

const Term *probe_shortest(Prober *prober, uint32_t rule) {
    return probe(prober, prober->shortest_edge[rule], (Freedom){0, 0});
}

const Term *probe_randomly(Prober *prober, uint32_t rule, uint32_t slack) {
    const NumberSlice edges = index_get(&prober->edges_of, rule);
    Freedom freedom = {slack, RANDOM_CHOICES};
    const uint32_t edge =
        choose(prober, &freedom, edges.items, 0, edges.count, prober->shortest_edge[rule]);
    return probe(prober, edge, freedom);
}

static int compare_sentences(const void *left, const void *right, void *context) {
    const Term *first = *(const Term *const *)left;
    const Term *second = *(const Term *const *)right;
    return first->size != second->size ? (first->size < second->size ? -1 : 1)
                                       : term_compare(context, first, second);
}

void sentences_sort(Arena *arena, Terms *sentences) {
    vector_reserve(arena, sentences, 1);
    qsort_r(sentences->items, sentences->count, sizeof *sentences->items, compare_sentences,
            arena_context(arena));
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
        const Rule *rule = &grammar->rules.items[number];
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
    qsort_r(set.sentences.items, set.sentences.count, sizeof(Covering), compare_sentences,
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
    const uint32_t bound = longest != NONE ? longest : USUAL_COVERING_LENGTH;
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
