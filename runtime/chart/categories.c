/*
 * The search leaves out of categories what the restrictor allows. This runs the same rules again
 * without it, and splits the nodes that differ. That gives each node its whole category, and it
 * removes the doubtful edges that fail.
 */
#include "runtime/chart/chart.h"
#include "runtime/forest/provenance.h"
#include "runtime/forest/split.h"

#include <math.h>

typedef struct {
    Scorer scorer;
    const Forest *forest;
    Arena *result_arena;
    Combiner *combiner;
    Terms categories; /* by state, as far as they are needed */
    bool is_refining;
    Precision precision;
    Doubts doubts; /* that this run has itself */
} Categoriser;

static void begin(Scorer *scorer, Arena *arena) {
    Categoriser *categoriser = (Categoriser *)scorer;
    const Analysis *searched = analysis_of(categoriser->forest);
    SearchOptions *options = arena_copy(arena, &searched->options, sizeof *options);
    Analysis *again = arena_new(arena, Analysis);
    *again = (Analysis){.grammar = searched->grammar, .kind = searched->kind};
    options->filters &= ~(unsigned)FILTER_QUICK_CHECK;
    /* With its MRS in it, a category would be different for each derivation. */
    if (!categoriser->is_refining && searched->grammar->mrs == NULL) {
        options->filters &= ~(unsigned)FILTER_RESTRICTOR;
    }
    categoriser->combiner = combiner_create(
        arena, arena, again,
        input_create(arena, searched->grammar, searched->kind, searched->input, options->omissions),
        options, categoriser->precision);
    categoriser->combiner->idioms = searched->idioms;
}

static bool says_the_same(const Analysis *first, const Outcome *own, const Analysis *second,
                          const Outcome *other) {
    const uint32_t count =
        own->rule == NONE ? 0 : first->grammar->rules.items[own->rule].predicate_count;
    const uint32_t aligned = count > own->match_count ? count : 0;
    return own->rule == other->rule && own->match_count == other->match_count &&
           (own->matches == NONE ||
            memcmp(&first->matches.items[own->matches], &second->matches.items[other->matches],
                   (own->match_count + aligned) * sizeof(uint32_t)) == 0);
}

static StateId state_of_edge(Categoriser *categoriser, const Edge *edge, const uint64_t *states) {
    const Analysis *searched = analysis_of(categoriser->forest);
    Combiner *combiner = categoriser->combiner;
    const Outcome *own = &searched->outcomes.items[edge->label];
    const Range outcomes =
        combine(combiner, own->dotted, edge->tail_count == 2 ? (StateId)states[0] : NONE,
                edge->tail_count > 0 ? (StateId)states[edge->tail_count - 1] : NONE);
    const Outcome *other = &combiner->analysis->outcomes.items[outcomes.first];
    const Outcome *end = other + outcomes.count;
    while (other < end && !says_the_same(searched, own, combiner->analysis, other)) {
        other++;
    }
    categoriser->doubts |= other < end ? other->doubts : 0;
    return other < end ? other->state : NONE;
}

static void score(Scorer *scorer, const Edge *edge, const uint64_t *states, Scored *scored) {
    Categoriser *categoriser = (Categoriser *)scorer;
    const Edge *base = base_edge(categoriser->forest, edge);
    Terms *categories = &categoriser->categories;
    if (base == NULL || base->label == NONE) {
        const Leaf leaf =
            base == NULL ? (Leaf){0} : leaf_of_edge(analysis_of(categoriser->forest), base);
        *scored = (Scored){.state = base == NULL ? 0 : combiner_leaf(categoriser->combiner, &leaf)};
        return;
    }
    const StateId state = state_of_edge(categoriser, base, states);
    if (categoriser->is_refining) {
        *scored = (Scored){.state = state, .score = state == NONE ? -INFINITY : 0};
        return;
    }
    assert(state != NONE); /* without a doubt, nothing that was left out can fail */
    while (categories->count <= state) {
        vector_push(categoriser->result_arena, categories, NULL);
    }
    if (categories->items[state] == NULL && edge_name(categoriser->forest, edge) != NO_SYMBOL) {
        categories->items[state] =
            combiner_category(categoriser->combiner, state, categoriser->result_arena);
    }
    *scored = (Scored){.state = state, .value.vector = state};
}

const Forest *analysis_with_categories(Arena *arena, const Forest *forest) {
    Categoriser categoriser = {{"category", begin, NULL, score, NULL},
                               forest,
                               .result_arena = arena,
                               .precision = analysis_of(forest)->precision};
    categoriser.precision.is_coarse = false;
    categoriser.precision.keeps_roots = true;
    Forest *split = forest_split(arena, forest, &categoriser.scorer, EXACT_SEARCH);
    split->categories = categoriser.categories.items;
    split->method = NULL;
    return split;
}

static Forest *refine(Arena *arena, const Forest *forest, Precision precision, Doubts *doubts) {
    Arena *scratch = arena_open(forest->context);
    Categoriser categoriser = {{"category", begin, NULL, score, NULL},
                               forest,
                               .is_refining = true,
                               .precision = precision};
    const Forest *split = forest_split(scratch, forest, &categoriser.scorer, EXACT_SEARCH);
    ForestBuilder builder = {.arena = scratch, .node_count = split->node_count};
    for (NodeId node = 0; forest->spans != NULL && node < split->node_count; node++) {
        const Edge *base = base_edge(split, &split->edges[split->first_edge[node]]);
        vector_push(scratch, &builder.spans,
                    forest->spans[base == NULL ? forest->root : base->head]);
    }
    /* The split has a helper above each part of the old root, and this forest has no helpers. */
    for (const Edge *edge = split->edges; edge < split->edges + forest_edge_count(split); edge++) {
        if (edge->label != NONE) {
            Edge copy = forest->edges[edge->label];
            copy.head = copy.head == forest->root ? split->root : edge->head;
            forest_add_edge(&builder, copy, split->tails + edge->first_tail);
        }
    }
    Forest *refined = forest_finish(arena, &builder, split->node_count == 0 ? NONE : split->root);
    refined->provenance = forest->provenance;
    *doubts = categoriser.doubts;
    arena_close(scratch);
    return refined;
}

static bool has_idiomatic_edge(const Analysis *analysis, const Forest *forest) {
    for (const Edge *edge = forest->edges; edge < forest->edges + forest_edge_count(forest);
         edge++) {
        const RuleId rule = rule_of_edge(analysis, edge);
        if (rule != NONE && analysis->grammar->rules.items[rule].is_idiomatic) {
            return true;
        }
    }
    return false;
}

Forest *forest_refined(Arena *arena, Analysis *analysis, Forest *forest) {
    if (analysis->idioms.count > 0 && !has_idiomatic_edge(analysis, forest)) {
        analysis->idioms.count = 0;
    }
    Precision *precision = &analysis->precision;
    for (Doubts doubts = analysis->doubts;
         (precision->is_coarse || doubts != 0) && forest->node_count > 0;) {
        /* A feature can hold a history without end, so it is shown no deeper than a rule looks. */
        precision->nesting = precision->shown == 0               ? 1
                             : (doubts & ~precision->shown) == 0 ? 2 * precision->nesting
                                                                 : precision->nesting;
        precision->shown |= doubts;
        precision->is_coarse = false;
        forest = refine(arena, forest, *precision, &doubts);
    }
    return forest;
}
