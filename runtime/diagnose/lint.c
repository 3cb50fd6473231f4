/* The lints that need the grammar's language: rules that never apply, and idle cycles. */
#include "runtime/diagnose/lint.h"

#include "runtime/base/diagnostic.h"
#include "runtime/base/source.h"
#include "runtime/language/probe.h"

#include <string.h>

enum { SHORT_SENTENCE = 3, BUDGET_SHARE = 10, UNUSED_SHOWN = 20 };

typedef struct {
    Arena *scratch;
    const CompiledGrammar *grammar;
    const SearchOptions *options;
    const uint64_t *is_explained;
    const Backbone *backbone;
    uint64_t *is_silent; /* by node: whether it has a derivation without predicates */
    Interner reported;
} Linter;

static void lint_unused(Linter *linter) {
    const Prober prober = prober_create(linter->scratch, linter->backbone, 0);
    const CompiledGrammar *grammar = linter->grammar;
    uint64_t *is_used = bits_create(linter->scratch, grammar->keys.count);
    Interner settled = {.arena =
                            linter->scratch}; /* a rule with alternatives needs only one of them */
    for (uint32_t i = 0; i < prober.used_rules.count; i++) {
        const CompiledRule *rule = &grammar->rules.items[prober.used_rules.items[i]];
        bits_add(is_used, rule->key);
        intern(&settled, (const void *)&rule->declaration, sizeof(void *));
    }
    bits_add(is_used, grammar->dotted_rules.items[DOTTED_GOAL].key);
    Context *context = arena_context(linter->scratch);
    uint32_t count = 0;
    /* A category that is in no sentence at all follows from some rule above it. */
    for (uint32_t i = GOAL_RULE + 1; i < grammar->rules.count; i++) {
        const CompiledRule *rule = &grammar->rules.items[i];
        if (!rule->is_helper && !bits_has(linter->is_explained, i) &&
            bits_has(is_used, rule->key) &&
            interner_add(&settled, (const void *)&rule->declaration, sizeof(void *)) &&
            count++ < UNUSED_SHOWN) {
            warn(context, rule->declaration->location,
                 "%s is in no sentence, because its features never fit; compare their values with "
                 "those of the rules around it",
                 rule_describe(linter->scratch, rule->declaration));
        }
    }
    if (count > UNUSED_SHOWN) {
        warn(context, grammar->source->location, "%u more rules and entries are in no sentence",
             count - UNUSED_SHOWN);
    }
}

static bool adds_no_words(const void *data, const Edge *edge, uint32_t position) {
    const Backbone *backbone = ((const Linter *)data)->backbone;
    return backbone->component[edge->head] ==
               backbone->component[edge_tail(backbone->forest, edge, position)] &&
           (edge->tail_count == 1 ||
            shortest_text(backbone, edge_tail(backbone->forest, edge, 1 - position)) == 0);
}

static bool adds_no_meaning(const void *data, const Edge *edge, uint32_t position) {
    const Linter *linter = data;
    const uint32_t rule = rule_of_edge(linter->backbone->analysis, edge);
    for (uint32_t i = 0; i < edge->tail_count; i++) {
        if (i != position &&
            !bits_has(linter->is_silent, edge_tail(linter->backbone->forest, edge, i))) {
            return false;
        }
    }
    return rule == NONE || linter->grammar->rules.items[rule].predicate_count == 0;
}

static void find_silent(Linter *linter) {
    const Backbone *backbone = linter->backbone;
    const Forest *forest = backbone->forest;
    Numbers edges = {0};
    linter->is_silent = bits_create(linter->scratch, forest->node_count);
    for (uint32_t i = 0; i < forest_edge_count(forest); i++) {
        vector_push(linter->scratch, &edges, i);
    }
    while (edges.count > 0) {
        const Edge *edge = &forest->edges[vector_pop(&edges)];
        if (adds_no_meaning(linter, edge, NONE) && bits_add(linter->is_silent, edge->head)) {
            const NumberSlice parents = index_get(&backbone->parents, edge->head);
            numbers_append(linter->scratch, &edges, parents.items, parents.count);
        }
    }
}

/* Warns once of each rule that lies on a cycle of the links that the filter keeps. */
static void lint_cycles(Linter *linter, LinkFilter keeps, const char *fault) {
    const Forest *graph = forest_of_links(linter->scratch, linter->backbone->forest, keeps, linter);
    for (const Edge *link = graph->edges; link < graph->edges + forest_edge_count(graph); link++) {
        if (link->tail_count == 0 ||
            graph->component[link->head] != graph->component[edge_tail(graph, link, 0)]) {
            continue;
        }
        const uint32_t rule = rule_of_edge(linter->backbone->analysis, link);
        const Rule *declaration = rule == NONE || linter->grammar->rules.items[rule].is_promotion
                                      ? NULL
                                      : linter->grammar->rules.items[rule].declaration;
        if (declaration != NULL &&
            interner_add(&linter->reported, &declaration, sizeof declaration)) {
            warn(graph->context, declaration->location, "%s is in a cycle that %s",
                 rule_describe(linter->scratch, declaration), fault);
        }
    }
}

static void lint_language(void *data) {
    Linter *linter = data;
    SearchOptions options = *linter->options;
    options.lists_any_word = true;
    linter->backbone = language_backbone(
        language_create(linter->scratch, linter->grammar, &options), SHORT_SENTENCE);
    if (linter->backbone->longest == NONE) {
        lint_unused(linter);
    }
    lint_cycles(linter, adds_no_words,
                "adds no words, so its sentences have endless trees; remove a rule of the cycle, "
                "or add a feature that stops it");
    if (linter->grammar->has_predicates) {
        find_silent(linter);
        lint_cycles(linter, adds_no_meaning,
                    "adds no meaning, so a meaning has endless sentences; give it a predicate, or "
                    "a feature that stops it");
    }
}

void lint_grammar(const CompiledGrammar *grammar, const SearchOptions *options) {
    Context *context = arena_context(grammar->source->arena);
    Arena *scratch = arena_open(context);
    grammar_flatten(scratch,
                    grammar->source); /* for its warnings, of duplicates and of the start */
    Linter linter = {scratch, grammar, options, lint_categories(scratch, grammar),
                     .reported = {.arena = scratch}};
    lint_terms(scratch, grammar);
    lint_types(scratch, grammar);
    if (!succeeds_within_share(context, BUDGET_SHARE, lint_language, &linter)) {
        const Failure *failure = &context->failure;
        const char *loop = strstr(failure->report, " is in a loop ");
        while (loop != NULL && loop[-1] != '\n') {
            loop--;
        }
        warn(context, grammar->source->location,
             "cycles were not looked for, since the grammar has too many categories to list%s%.*s",
             loop == NULL ? "" : ":", loop == NULL ? 0 : (int)strcspn(loop + 1, "\n"),
             loop == NULL ? "" : loop + 1);
    }
    arena_close(scratch);
}
