#include "runtime/forest/product.h"

#include "runtime/base/diagnostic.h"
#include "runtime/forest/intersect.h"
#include "runtime/forest/provenance.h"
#include "runtime/forest/semiring.h"

typedef struct {
    const Forest *forest;
    double weight;
    Aspect aspect;
    const uint32_t *order;  /* the positions of each edge's tails, as its patterns have them */
    const uint32_t *starts; /* in `order`, by edge */
    Numbers tails;
} Product;

static void add_edge(void *data, ForestBuilder *builder, const Match *match) {
    Product *product = data;
    Edge edge = match->rule == NONE ? (Edge){0} : product->forest->edges[match->rule];
    Numbers *tails = &product->tails;
    tails->count = 0;
    vector_reserve(builder->arena, tails, edge.tail_count);
    for (uint32_t i = 0; i < match->links.count; i++) {
        tails->items[product->order[product->starts[match->rule] + i]] = match->links.items[i];
    }
    tails->count = edge.tail_count;
    numbers_append(builder->arena, tails, match->silent.items, match->silent.count);
    edge.head = match->head;
    edge.label = match->rule;
    edge.tail_count = tails->count;
    edge.own.value = (float)match->value;
    edge.score += product->weight * match->value;
    forest_add_edge(builder, edge, tails->items);
}

static void yield_of_match(void *data, const Match *match, Arena *arena, Yield *yield) {
    const Product *product = data;
    edge_yield(product->forest, &product->forest->edges[match->rule], product->aspect, arena,
               yield);
}

/* Each component of a node is a head of its own. */
static uint32_t head_of(const Forest *forest, NodeId node, uint32_t component) {
    const uint64_t head = (uint64_t)component * forest->node_count + node;
    if (head >> YIELD_VALUE_BITS != 0) {
        fail(forest->context, FAILURE_LIMIT, NOWHERE, "this forest is too large for a product");
    }
    return (uint32_t)head;
}

static Patterns patterns_of_edges(Arena *arena, Product *product) {
    const Forest *forest = product->forest;
    Patterns patterns = {0};
    Yield yield = {0};
    Numbers order = {0};
    uint32_t *starts = arena_array(arena, uint32_t, forest_edge_count(forest));
    for (uint32_t i = 0; i < forest_edge_count(forest); i++) {
        const Edge *edge = &forest->edges[i];
        yield.count = 0;
        starts[i] = order.count;
        edge_yield(forest, edge, product->aspect, arena, &yield);
        for (uint32_t j = 0; j < yield.count; j++) {
            const YieldToken link = yield.items[j];
            if (token_kind(link) == YIELD_LINK) {
                vector_push(arena, &order, link_daughter(link));
                yield.items[j] = head_of(forest, edge_tail(forest, edge, link_daughter(link)),
                                         link_component(link));
            }
        }
        const NumberSlice kept = {arena_copy(arena, yield.items, yield.count * sizeof(YieldToken)),
                                  yield.count};
        for (uint32_t component = count_components(kept); component-- > 0;) {
            const NumberSlice own = yield_component(kept, component);
            vector_push(arena, &patterns,
                        (Pattern){own.items, own.count, head_of(forest, edge->head, component), i});
        }
    }
    product->order = order.items;
    product->starts = starts;
    patterns_sort(&patterns);
    return patterns;
}

static Forest *multiply(Arena *arena, const Forest *forest, Intersection intersection,
                        Aspect aspect, Factor factor, const char *method) {
    ForestBuilder builder = {.arena = arena_open(forest->context)};
    aspect.side = factor.side;
    aspect.has_brackets = intersection.strings == NULL || intersection.strings->has_brackets;
    Product product = {forest, factor.weight, .aspect = aspect};
    const Patterns patterns = patterns_of_edges(builder.arena, &product);
    intersection.sets = &(RuleSet){&patterns, NONE};
    intersection.set_count = 1;
    intersection.goal = forest->root;
    intersection.add_edge = add_edge;
    intersection.data = &product;
    intersection.yield_of = forest_has_gaps(forest) ? yield_of_match : NULL;
    Forest *result =
        forest_has_gaps(forest)
            ? forest_finish_trimmed(arena, &builder, intersect_tuples(&builder, &intersection))
            : forest_finish(arena, &builder, intersect(&builder, &intersection));
    arena_close(builder.arena);
    return forest_adopt(result, forest, factor.feature, method);
}

Forest *product_with_automaton(Arena *arena, const Forest *forest, const Automaton *automaton,
                               Factor factor) {
    if (automaton->features.count > 0) {
        fail(forest->context, FAILURE_ERROR, NOWHERE,
             "a lattice with several scores, or named ones, can only be the input of a "
             "translation");
    }
    return multiply(arena, forest, (Intersection){.strings = automaton}, (Aspect){0}, factor,
                    "automaton product");
}

/* An automaton with a path for each tree. */
static Intersection paths_of_trees(Arena *arena, const Terms *trees, LabelForm form) {
    Automaton paths = {.arena = arena};
    automaton_set_final(&paths, 0, -INFINITY);
    for (uint32_t i = 0; i < trees->count; i++) {
        Yield yield = {0};
        yield_of_tree(arena, trees->items[i], form, &yield);
        for (uint32_t j = 0, from = 0; j < yield.count; j++, from = paths.finals.count - 1) {
            automaton_add_arc(&paths, (Arc){from, paths.finals.count, .label = yield.items[j]});
        }
        automaton_set_final(&paths, paths.finals.count - 1, 0);
    }
    return (Intersection){.strings = automaton_finish(arena, &paths)};
}

Forest *product_with_listed_trees(Arena *arena, const Forest *forest, const Terms *trees) {
    Aspect by_rules = {.has_rules = true, .is_wordless = true};
    for (uint32_t i = 0; i < trees->count; i++) {
        for_each_node (node, trees->items[i]) {
            by_rules.is_wordless &= node->kind != TERM_WORD;
        }
    }
    const Factor factor = {SIDE_OUTPUT, NO_SYMBOL, 1};
    Forest *found = multiply(arena, forest, paths_of_trees(arena, trees, LABELS_AS_WRITTEN),
                             by_rules, factor, "tree product");
    return found->node_count > 0
               ? found
               : multiply(arena, forest, paths_of_trees(arena, trees, LABELS_AS_NAMES), (Aspect){0},
                          factor, "tree product");
}

Intersection trees_of_forest(Arena *arena, const Forest *forest) {
    Yield yield = {0};
    for (EdgeId i = 0; forest_has_gaps(forest) && i < forest_edge_count(forest); i++) {
        yield.count = 0;
        edge_yield(forest, &forest->edges[i], (Aspect){.side = SIDE_OUTPUT, .has_brackets = true},
                   arena, &yield);
        if (count_components(numbers_slice(&yield)) > 1) { /* its trees are no regular language */
            return (Intersection){.strings = automaton_of_forest(arena, forest, true)};
        }
    }
    return (Intersection){.trees = tree_automaton_create(arena, forest)};
}

Forest *product_with_trees(Arena *arena, const Forest *forest, const Forest *grammar,
                           Factor factor) {
    Arena *scratch = arena_open(forest->context);
    Forest *result = multiply(arena, forest, trees_of_forest(scratch, grammar), (Aspect){0}, factor,
                              "tree grammar product");
    result->is_pruned |= grammar->is_pruned;
    arena_close(scratch);
    return result;
}

static double sum_of_text(const Forest *forest, const Forest *list, Derivation derivation) {
    Arena *scratch = arena_open(forest->context);
    Yield words = {0};
    derivation_yield(scratch, list, derivation, (Aspect){.side = SIDE_OUTPUT}, &words, NULL);
    const Forest *same = product_with_automaton(
        scratch, forest, automaton_of_yield(scratch, &words), (Factor){SIDE_OUTPUT, NO_SYMBOL, 1});
    const double sum = forest_inside(scratch, same, &log_semiring)[same->root];
    arena_close(scratch);
    return sum;
}

/* Each edge of the list's root has one derivation, so it can carry what the others add. */
Forest *forest_of_sums(Arena *arena, const Forest *forest, uint32_t count) {
    Forest *list = forest_of_first(arena, forest, count, true);
    Arena *scratch = arena_open(forest->context);
    double *added = arena_array(scratch, double, forest_edge_count(list));
    KBest *k_best = k_best_create(scratch, list, NULL, NULL);
    for (Derivation derivation; k_best_next(k_best, &derivation);) {
        const double own = derivation_score(list, derivation);
        added[derivation.items[0]] = isinf(own) ? 0 : sum_of_text(forest, list, derivation) - own;
    }
    for (uint32_t i = 0; i < forest_edge_count(list); i++) {
        list->edges[i].score += added[i];
    }
    arena_close(scratch);
    return list;
}
