#include "runtime/forest/provenance.h"

#include "runtime/base/diagnostic.h"

#include <math.h>

Forest *forest_adopt(Forest *forest, const Forest *parent, Symbol feature, const char *method) {
    uint32_t generations = 0;
    for (const Forest *ancestor = parent; ancestor != NULL; ancestor = ancestor->parent) {
        if (++generations > NESTING_LIMIT) {
            fail(forest->context, FAILURE_LIMIT, NOWHERE,
                 "a forest can go through %d products at most", NESTING_LIMIT);
        }
    }
    forest->provenance = parent->provenance;
    forest->parent = parent;
    forest->feature = feature;
    forest->method = method;
    forest->is_pruned = parent->is_pruned;
    return forest;
}

/* Changes what one edge has added to the yield from `start` on. */
static void label_by_rule(const Provenance *provenance, const Edge *edge, bool is_wordless,
                          Arena *arena, Yield *yield, uint32_t start) {
    if (start < yield->count && token_kind(yield->items[start]) == YIELD_OPEN &&
        provenance->class->name(provenance, edge->label) != NO_SYMBOL) {
        yield->items[start] =
            make_token(YIELD_OPEN, provenance->class->face(provenance, edge->label, arena).rule);
    }
    uint32_t kept = start;
    for (uint32_t i = start; i < yield->count; i++) {
        yield->items[kept] = yield->items[i];
        kept += !is_wordless || token_kind(yield->items[i]) != YIELD_WORD;
    }
    yield->count = kept;
}

void edge_yield(const Forest *forest, const Edge *edge, Aspect aspect, Arena *arena, Yield *yield) {
    const bool is_plain = aspect.side == SIDE_OUTPUT && !aspect.has_brackets && !aspect.has_tags;
    const Edge *base = is_plain ? NULL : base_edge(forest, edge);
    uint32_t placed = 0; /* tails */
    if (base != NULL) {
        const uint32_t start = yield->count;
        forest->provenance->class->yield(forest->provenance, base, aspect, arena, yield);
        if (aspect.has_rules) {
            label_by_rule(forest->provenance, base, aspect.is_wordless, arena, yield, start);
        }
        placed = base->tail_count;
    } else if (edge_word(edge) != NO_SYMBOL) {
        vector_push(arena, yield, make_token(YIELD_WORD, edge_word(edge)));
    } else if (edge->yield != CONCATENATION) {
        const NumberSlice links = edge_arrangement(forest->provenance, edge);
        numbers_append(arena, yield, links.items, links.count);
        for (uint32_t i = 0; i < links.count; i++) {
            placed += links.items[i] != GAP_TOKEN && link_component(links.items[i]) == 0;
        }
    }
    for (uint32_t i = placed; i < edge->tail_count; i++) {
        vector_push(arena, yield, make_token(YIELD_LINK, i));
    }
}

Symbol edge_name(const Forest *forest, const Edge *edge) {
    const Edge *base = base_edge(forest, edge);
    return base == NULL ? NO_SYMBOL
                        : forest->provenance->class->name(forest->provenance, base->label);
}

const Term *edge_category(const Forest *forest, const Edge *edge) {
    for (; edge != NULL && forest->categories == NULL && forest->parent != NULL;
         forest = forest->parent) {
        edge = edge->label == NONE ? NULL : &forest->parent->edges[edge->label];
    }
    return edge == NULL || forest->categories == NULL ? NULL : forest->categories[edge->own.vector];
}

Derivation base_derivation(Arena *arena, const Forest *forest, Derivation derivation) {
    for (; forest->parent != NULL; forest = forest->parent) {
        Numbers edges = {0};
        for (uint32_t i = 0; i < derivation.count; i++) {
            if (forest->edges[derivation.items[i]].label != NONE) {
                vector_push(arena, &edges, forest->edges[derivation.items[i]].label);
            }
        }
        derivation = (Derivation){edges.items, edges.count};
    }
    return derivation;
}

const uint32_t *derivation_ends(Arena *arena, const Forest *forest, Derivation derivation) {
    uint32_t *ends = arena_array(arena, uint32_t, derivation.count);
    for (uint32_t i = derivation.count; i-- > 0;) {
        ends[i] = i + 1;
        for (uint32_t j = 0;
             derivation.items[i] != NONE && j < forest->edges[derivation.items[i]].tail_count;
             j++) {
            ends[i] = ends[ends[i]];
        }
    }
    return ends;
}

/* A token that is still to be written, and the position in the derivation of its edge. For a link
 * that is the daughter's edge. */
typedef struct {
    YieldToken token;
    uint32_t position;
} Unwritten;

void derivation_yield(Arena *arena, const Forest *forest, Derivation derivation, Aspect aspect,
                      Yield *yield, Numbers *sayers) {
    const uint32_t *ends = derivation_ends(arena, forest, derivation);
    VECTOR(Unwritten) waiting = {0};
    Yield own = {0};
    Numbers daughters = {0};
    vector_push(arena, &waiting, (Unwritten){make_link(0, 0), 0});
    while (waiting.count > 0) {
        const Unwritten next = vector_pop(&waiting);
        if (token_kind(next.token) != YIELD_LINK) {
            vector_push(arena, yield, next.token);
            if (sayers != NULL && token_kind(next.token) == YIELD_WORD) {
                vector_push(arena, sayers, next.position);
            }
            continue;
        }
        if (derivation.items[next.position] == NONE) {
            continue;
        }
        own.count = daughters.count = 0;
        for (uint32_t daughter = next.position + 1; daughter < ends[next.position];
             daughter = ends[daughter]) {
            vector_push(arena, &daughters, daughter);
        }
        edge_yield(forest, &forest->edges[derivation.items[next.position]], aspect, arena, &own);
        const NumberSlice tokens =
            next.position == 0 ? numbers_slice(&own)
                               : yield_component(numbers_slice(&own), link_component(next.token));
        for (uint32_t i = tokens.count; i-- > 0;) {
            const YieldToken token = tokens.items[i];
            const bool is_link =
                token_kind(token) == YIELD_LINK && link_daughter(token) < daughters.count;
            vector_push(arena, &waiting,
                        (Unwritten){token, is_link ? daughters.items[link_daughter(token)]
                                                   : next.position});
        }
    }
}

void derivation_words(Arena *arena, const Forest *forest, Derivation derivation, Symbols *words) {
    if (!forest_has_gaps(forest)) {
        for (uint32_t i = 0; i < derivation.count; i++) {
            const EdgeId edge = derivation.items[i];
            if (edge != NONE && edge_word(&forest->edges[edge]) != NO_SYMBOL) {
                vector_push(arena, words, edge_word(&forest->edges[edge]));
            }
        }
        return;
    }
    Arena *scratch = arena_open(forest->context);
    Yield yield = {0};
    derivation_yield(scratch, forest, derivation, (Aspect){.side = SIDE_OUTPUT}, &yield, NULL);
    for (uint32_t i = 0; i < yield.count; i++) {
        vector_push(arena, words, token_value(yield.items[i]));
    }
    arena_close(scratch);
}

/* A feature vector may repeat the rule's own features, which are the first so many of the values.
 */
static void add_vector_values(const Forest *forest, const Edge *edge, Arena *arena,
                              NamedValues *values, uint32_t own_count) {
    const NumberSlice groups = groups_of_vector(forest->vectors, edge->own.vector);
    for (uint32_t i = 0; i < groups.count; i++) {
        for_each_in_group (value, forest->vectors, groups.items[i]) {
            const Slice spelling = feature_name(forest->vectors->table, value->feature);
            const Symbol name = symbol_intern(forest->context, spelling.start, spelling.length);
            uint32_t own = 0;
            while (own < own_count && values->items[own].name != name) {
                own++;
            }
            if (own == own_count || i > 0) {
                vector_push(arena, values, (NamedValue){name, value->value});
            }
        }
    }
}

void add_edge_features(FeatureSums *sums, const Forest *forest, const Edge *edge, double times) {
    NamedValues *values = &sums->scratch;
    values->count = 0;
    const Edge *base = base_edge(forest, edge);
    if (base != NULL) {
        forest->provenance->class->measure(forest->provenance, base, sums->arena, values);
    }
    const uint32_t own_count = values->count;
    for (; forest->parent != NULL && edge != NULL; forest = forest->parent) {
        if (forest->feature != NO_SYMBOL) {
            vector_push(sums->arena, values, (NamedValue){forest->feature, edge->own.value});
        }
        if (forest->vectors != NULL) {
            add_vector_values(forest, edge, sums->arena, values, own_count);
        }
        edge = edge->label == NONE ? NULL : &forest->parent->edges[edge->label];
    }
    for (uint32_t i = 0; i < values->count && times != 0; i++) {
        uint32_t *position = table_at(&sums->positions, values->items[i].name, 0);
        if (*position == NONE) {
            *position = sums->sums.count;
            vector_push(sums->arena, &sums->sums, (NamedValue){values->items[i].name, 0});
        }
        sums->sums.items[*position].value += times * values->items[i].value;
    }
}

NamedValues derivation_features(Arena *arena, const Forest *forest, Derivation derivation) {
    FeatureSums sums = feature_sums_create(arena);
    for (uint32_t i = 0; i < derivation.count; i++) {
        add_edge_features(&sums, forest, &forest->edges[derivation.items[i]], 1);
    }
    return sums.sums;
}

/* Copies each edge with what `added` has for it; minus infinity there leaves it out. */
static Forest *copy_edges(Arena *arena, Arena *scratch, const Forest *forest, const double *added) {
    ForestBuilder builder = {.arena = scratch, .node_count = forest->node_count};
    spend_work(forest->context, forest_edge_count(forest));
    for (uint32_t i = 0; i < forest_edge_count(forest); i++) {
        Edge edge = forest->edges[i];
        edge.label = i;
        edge.score += added[i];
        if (added[i] != -INFINITY) {
            forest_add_edge(&builder, edge, forest->tails + edge.first_tail);
        }
    }
    Forest *copy =
        forest_finish_trimmed(arena, &builder, forest->node_count == 0 ? NONE : forest->root);
    arena_close(scratch);
    return copy;
}

Forest *forest_weigh(Arena *arena, const Forest *forest, const Weights *weights) {
    Arena *scratch = arena_open(forest->context);
    double *added = arena_array(scratch, double, forest_edge_count(forest));
    FeatureSums sums = feature_sums_create(scratch);
    for (uint32_t i = 0; i < forest_edge_count(forest); i++) {
        add_edge_features(&sums, forest, &forest->edges[i], 0); /* only for its list of values */
        added[i] = weigh_values(weights, &sums.scratch);
    }
    return forest_adopt(copy_edges(arena, scratch, forest, added), forest, NO_SYMBOL, NULL);
}

Forest *forest_keep_edges(Arena *arena, const Forest *forest, const uint64_t *is_kept,
                          const char *method) {
    Arena *scratch = arena_open(forest->context);
    double *added = arena_array(scratch, double, forest_edge_count(forest));
    for (uint32_t i = 0; i < forest_edge_count(forest); i++) {
        added[i] = bits_has(is_kept, i) ? 0 : -INFINITY;
    }
    Forest *copy =
        forest_adopt(copy_edges(arena, scratch, forest, added), forest, NO_SYMBOL, method);
    copy->is_pruned |= forest_edge_count(copy) < forest_edge_count(forest);
    return copy;
}

/* Equal parts share a node. No node but the root has two edges, so no new derivation arises. */
static uint32_t add_derivation(ForestBuilder *builder, Interner *parts, const Forest *forest,
                               Derivation derivation) {
    Numbers stack = {0};
    Numbers key = {0};
    for (uint32_t i = derivation.count; i-- > 0;) {
        Edge edge = forest->edges[derivation.items[i]];
        key.count = 0;
        for (uint32_t j = 0; j < edge.tail_count && stack.count > 0; j++) {
            const uint32_t tail = vector_pop(&stack);
            vector_push(builder->arena, &key, tail);
        }
        edge.label = derivation.items[i];
        vector_push(builder->arena, &key, edge.label);
        edge.head = 1 + intern_numbers(parts, &key);
        if (edge.head >= builder->node_count) {
            forest_add_edge(builder, edge, key.items);
        }
        vector_push(builder->arena, &stack, edge.head);
    }
    return stack.count > 0 ? stack.items[0] : NONE;
}

Forest *forest_of_first(Arena *arena, const Forest *forest, uint32_t count,
                        bool has_distinct_texts) {
    ForestBuilder builder = {.arena = arena_open(forest->context)};
    KBest *k_best = has_distinct_texts ? k_best_texts(builder.arena, forest)
                                       : k_best_create(builder.arena, forest, NULL, NULL);
    Interner parts = {.arena = builder.arena};
    Derivation derivation;
    bool has_more = k_best_next(k_best, &derivation);
    for (uint64_t i = 0; i < count && has_more; i++) {
        const uint32_t top = add_derivation(&builder, &parts, forest, derivation);
        forest_add_edge(&builder, (Edge){.label = NONE, .tail_count = 1}, &top);
        has_more = k_best_next(k_best, &derivation);
    }
    Forest *first = forest_finish(arena, &builder, builder.edges.count == 0 ? NONE : 0);
    forest_adopt(first, forest, NO_SYMBOL, format_string(arena, "list of the %u best", count))
        ->is_pruned |= has_more;
    arena_close(builder.arena);
    return first;
}
