/*
 * Templates that see a bounded part of a node are scored on the packed forest, whose nodes are
 * split by what the templates see of them. The n-gram models follow. What is left reranks a list.
 */
#include "runtime/rank/templates.h"

#include "runtime/forest/provenance.h"
#include "runtime/rank/ancestors.h"

#include <float.h>
#include <math.h>

enum { STEPS_PER_CALL = 100 };

struct Collector {
    Scorer scorer;
    const Ranker *ranker;
    const Forest *forest;
    FeatureVectors *vectors;
    List *held;
    const Interner *paths; /* of ancestors, by an edge's `vector`; NULL if no template sees any */
    Arena *arena;
    Viewing *viewing;
    FeatureValues values; /* that are in no group yet */
    uint32_t group_start; /* among those: of the group that has begun */
    uint32_t group_key;
    Numbers groups; /* of the feature vector at hand */
    Interner keys;
    Numbers keyed_groups;
    Text key;
    VECTOR(double) group_scores;
    Table view_vectors, word_groups,
        rule_groups;    /* the first by view, and by the edge's own group */
    Table placed_views; /* numbers each pair of a view and a path of ancestors */
    VECTOR(double) vector_scores;
    uint64_t steps;
};

/* Stands for a value of minus infinity while a group is being made. */
#define DELETING NONE

static void collector_add(Collector *collector, Slice name, double value) {
    if (isnan(value) || value > FLT_MAX) {
        vm_fail(collector->ranker->vm, "the value of the feature %.*s is not a finite number",
                (int)name.length, name.start);
    }
    const uint32_t feature =
        value == 0 || isinf(value) ? NONE : feature_number(collector->ranker->table, name);
    if (feature != NONE || isinf(value)) {
        vector_push(collector->arena, &collector->values, (FeatureValue){feature, (float)value});
    }
}

void collector_add_parts(Collector *collector, const Value *name, uint32_t count, double value) {
    collector->key.count = 0;
    for (uint32_t i = 0; i < count; i++) {
        value_write(collector->ranker->vm, &collector->key, name[i]);
    }
    collector_add(collector, text_slice(&collector->key), value);
}

/* Makes a group of the values from `start` on. NONE if there are none. */
static uint32_t close_group(Collector *collector, uint32_t start) {
    FeatureValues *values = &collector->values;
    bool deletes = false;
    for (uint32_t i = start; i < values->count; i++) {
        deletes = deletes || values->items[i].feature == DELETING;
    }
    if (start == values->count) {
        return NONE;
    }
    const uint32_t group = vectors_add_group(collector->vectors, values->items + start,
                                             deletes ? 0 : values->count - start);
    vector_push(
        collector->arena, &collector->group_scores,
        deletes ? -INFINITY
                : group_score(collector->vectors, group, collector->ranker->table->weights.items));
    values->count = start;
    return group;
}

static void add_group(Collector *collector, uint32_t group) {
    if (group != NONE) {
        vector_push(collector->arena, &collector->groups, group);
    }
}

/* Templates cannot change what they did not make, so such a map is known by where it is. */
static void add_to_key(Collector *collector, Value value) {
    Text *key = &collector->key;
    vector_push(key->arena, key, (char)value.type);
    if (value.type == VALUE_INTEGER || value.type == VALUE_MAP || value.type >= VALUE_CLOSURE) {
        text_append(key, (Slice){(const char *)&value.integer, sizeof value.integer});
    } else {
        value_show(collector->ranker->vm, key, value);
    }
}

bool collector_begin_group(Collector *collector, const Value *values, uint32_t count) {
    collector->key.count = 0;
    for (uint32_t i = 0; i < count; i++) {
        add_to_key(collector, values[i]);
    }
    collector->group_key = intern(&collector->keys, collector->key.items, collector->key.count);
    if (collector->group_key < collector->keyed_groups.count) {
        add_group(collector, collector->keyed_groups.items[collector->group_key]);
        return false;
    }
    for (uint32_t i = 0; i < count; i++) {
        list_push(collector->ranker->vm, collector->held, values[i]);
    }
    collector->group_start = collector->values.count;
    return true;
}

void collector_end_group(Collector *collector) {
    const uint32_t group = close_group(collector, collector->group_start);
    vector_push(collector->arena, &collector->keyed_groups, group);
    add_group(collector, group);
}

static uint32_t close_vector(Collector *collector) {
    add_group(collector, close_group(collector, 0));
    double score = 0;
    for (uint32_t i = 0; i < collector->groups.count; i++) {
        score += collector->group_scores.items[collector->groups.items[i]];
    }
    const uint32_t vector =
        vectors_add(collector->vectors, collector->groups.items, collector->groups.count);
    if (vector != EMPTY_VECTOR) {
        vector_push(collector->arena, &collector->vector_scores, score);
    }
    collector->groups.count = 0;
    return vector;
}

/* The arguments stay in `held` meanwhile. The last one is filled in here. */
static void run_templates(Collector *collector, TemplateKind kind, Value *arguments,
                          uint32_t count) {
    const Ranker *ranker = collector->ranker;
    arguments[count - 1] = ranker->input;
    for (uint32_t i = 0; i + 1 < count; i++) {
        collector->held->items[i] = arguments[i];
    }
    for (uint32_t i = 0; i < ranker->templates.count; i++) {
        if (ranker->templates.items[i].kind == kind) {
            spend_steps(ranker->vm->context, &collector->steps, STEPS_PER_CALL);
            vm_call(ranker->vm, ranker->templates.items[i].function, arguments, count);
        }
    }
}

static bool has_kind(const Templates *templates, TemplateKind kind) {
    for (uint32_t i = 0; i < templates->count; i++) {
        if (templates->items[i].kind == kind) {
            return true;
        }
    }
    return false;
}

bool templates_rerank(const Templates *templates) {
    return has_kind(templates, TEMPLATE_TEXT) || has_kind(templates, TEMPLATE_ANYTHING);
}

static void begin_with_footprint(Collector *collector, Arena *arena, Footprint footprint) {
    const Ranker *ranker = collector->ranker;
    FeatureVectors *vectors = collector->vectors;
    vectors->values.count = vectors->members.count = 0;
    vectors->group_starts.count = 1;
    vectors->vector_starts.count = 2;
    collector->held->count = 0;
    for (uint32_t i = 0; i < 3; i++) {
        list_push(ranker->vm, collector->held, NIL); /* for the arguments */
    }
    *collector = (Collector){
        collector->scorer,
        ranker,
        collector->forest,
        vectors,
        collector->held,
        collector->paths,
        arena,
        viewing_create(arena, ranker->vm, collector->forest, footprint, collector->held),
        .keys = {.arena = arena},
        .key = {.arena = arena},
        .view_vectors = {.arena = arena},
        .word_groups = {.arena = arena},
        .rule_groups = {.arena = arena},
        .placed_views = {.arena = arena}};
    vector_push(arena, &collector->vector_scores, 0);
}

static Footprint footprint_of_nodes(const Ranker *ranker) {
    Footprint footprint = 0;
    for (uint32_t i = 0; i < ranker->templates.count; i++) {
        footprint |= ranker->templates.items[i].kind == TEMPLATE_NODE
                         ? ranker->templates.items[i].footprint
                         : 0;
    }
    return footprint;
}

static void begin(Scorer *scorer, Arena *arena) {
    begin_with_footprint((Collector *)scorer, arena,
                         footprint_of_nodes(((Collector *)scorer)->ranker));
}

/* The features that the edge's rule declares. */
static uint32_t rule_group(Collector *collector, const Edge *edge) {
    const Forest *forest = collector->forest;
    const Edge *base = base_edge(forest, edge);
    if (base == NULL || base->label == NONE) {
        return NONE;
    }
    uint32_t *known = table_at(&collector->rule_groups, base->label, 0);
    if (*known == NONE) {
        NamedValues values = {0};
        forest->provenance->class->measure(forest->provenance, &(Edge){.label = base->label},
                                           collector->arena, &values);
        for (uint32_t i = 0; i < values.count; i++) {
            collector_add(collector, symbol_slice(forest->context, values.items[i].name),
                          values.items[i].value);
        }
        *known = close_group(collector, 0) + 1;
    }
    return *known - 1;
}

static Scored scored_vector(const Collector *collector, uint32_t state, uint32_t vector) {
    return (Scored){state, collector->vector_scores.items[vector], 0, {.vector = vector}};
}

static uint32_t placed_view(Collector *collector, uint32_t view, const Edge *edge) {
    if (collector->paths == NULL) {
        return view;
    }
    uint32_t *number = table_at(&collector->placed_views, view, edge->own.vector);
    return *number = *number == NONE ? collector->placed_views.count : *number;
}

static Value node_value(Collector *collector, uint32_t view, const Edge *edge) {
    Vm *vm = collector->ranker->vm;
    const Value node = view_value(collector->viewing, view);
    if (collector->paths != NULL) {
        const NumberSlice path = interned_numbers(collector->paths, edge->own.vector);
        const Value above = list_value(vm);
        for (uint32_t i = 0; i < path.count; i++) {
            list_push(vm, above.list, symbol_value(vm, path.items[i]));
        }
        map_set_field(vm, node.map, "above", above);
    }
    return node;
}

static void score(Scorer *scorer, const Edge *edge, const uint64_t *states, Scored *scored) {
    Collector *collector = (Collector *)scorer;
    const uint32_t view = view_of_edge(collector->viewing, edge, states);
    const uint32_t own = rule_group(collector, edge);
    const bool is_word = edge_word(edge) != NO_SYMBOL;
    uint32_t *vector =
        is_word ? table_at(&collector->word_groups, edge_word(edge), own)
                : table_at(&collector->view_vectors, placed_view(collector, view, edge), own);
    if (*vector == NONE) {
        add_group(collector, own);
        if (is_word) {
            run_templates(collector, TEMPLATE_WORD,
                          (Value[]){symbol_value(collector->ranker->vm, edge_word(edge)), NIL}, 2);
        } else if (view_is_node(collector->viewing, view)) {
            run_templates(collector, TEMPLATE_NODE,
                          (Value[]){node_value(collector, view, edge), NIL}, 2);
        }
        *vector = close_vector(collector);
    }
    *scored = scored_vector(collector, view_state(collector->viewing, view), *vector);
}

static Scored finish(Scorer *scorer, uint64_t state) {
    Collector *collector = (Collector *)scorer;
    (void)state;
    run_templates(collector, TEMPLATE_ONCE, (Value[]){NIL}, 1);
    return scored_vector(collector, 0, close_vector(collector));
}

static Value spelt_value(Collector *collector, Derivation derivation, bool has_tags) {
    Vm *vm = collector->ranker->vm;
    Arena *scratch = arena_open(vm->context);
    const Value list = list_value(vm);
    Yield yield = {0};
    derivation_yield(scratch, collector->forest, derivation,
                     (Aspect){.side = SIDE_OUTPUT, .has_tags = has_tags}, &yield, NULL);
    for (uint32_t i = 0; i < yield.count; i++) {
        list_push(vm, list.list, symbol_value(vm, token_value(yield.items[i])));
    }
    arena_close(scratch);
    return list;
}

/* In prefix order. Going backwards, each edge finds the views of its tails on the stack. */
static Value nodes_value(Collector *collector, Derivation derivation) {
    Vm *vm = collector->ranker->vm;
    Arena *scratch = arena_open(vm->context);
    const Value nodes = list_value(vm);
    uint64_t *stack = arena_array(scratch, uint64_t, derivation.count + 1) + derivation.count;
    for (uint32_t i = derivation.count; i-- > 0;) {
        const Edge *edge = &collector->forest->edges[derivation.items[i]];
        const uint32_t view = view_of_edge(collector->viewing, edge, stack);
        stack += edge->tail_count;
        *--stack = view;
        if (view_is_node(collector->viewing, view)) {
            list_push(vm, nodes.list, view_value(collector->viewing, view));
        }
    }
    for (uint32_t low = 0, high = nodes.list->count; low + 1 < high; low++, high--) {
        const Value swapped = nodes.list->items[low];
        nodes.list->items[low] = nodes.list->items[high - 1];
        nodes.list->items[high - 1] = swapped;
    }
    arena_close(scratch);
    return nodes;
}

/* No node of the list but its root has two edges. */
static Derivation only_derivation(Arena *arena, const Forest *list, uint32_t top) {
    Numbers edges = {0};
    Numbers waiting = {0};
    vector_push(arena, &waiting, edge_tail(list, &list->edges[top], 0));
    while (waiting.count > 0) {
        const uint32_t edge = list->first_edge[vector_pop(&waiting)];
        vector_push(arena, &edges, edge);
        for (uint32_t i = list->edges[edge].tail_count; i-- > 0;) {
            vector_push(arena, &waiting, edge_tail(list, &list->edges[edge], i));
        }
    }
    return (Derivation){edges.items, edges.count};
}

static Collector create_collector(Arena *arena, const Forest *forest, const Ranker *ranker,
                                  List *held) {
    return (Collector){{"template", begin, NULL, score, finish},
                       ranker,
                       forest,
                       vectors_create(arena, ranker->table),
                       .held = held};
}

static const Forest *rerank(Arena *arena, const Forest *forest, const Ranker *ranker, List *held) {
    const bool sees_nodes = has_kind(&ranker->templates, TEMPLATE_ANYTHING);
    Forest *list = forest_of_first(arena, forest, ranker->reranked, !sees_nodes);
    Collector collector = create_collector(arena, list, ranker, held);
    ranker->vm->collector = &collector;
    begin_with_footprint(&collector, arena_open(forest->context), WHOLE_FOOTPRINT);
    uint64_t *is_kept = bits_create(collector.arena, forest_edge_count(list));
    for (uint32_t i = 0; i < forest_edge_count(list); i++) {
        Edge *edge = &list->edges[i];
        edge->own.vector = EMPTY_VECTOR;
        if (edge->head == list->root) {
            const Derivation derivation = only_derivation(collector.arena, list, i);
            Value arguments[] = {sees_nodes ? nodes_value(&collector, derivation) : NIL,
                                 spelt_value(&collector, derivation, false),
                                 spelt_value(&collector, derivation, true), NIL};
            run_templates(&collector, TEMPLATE_TEXT, arguments, COUNT_OF(arguments));
            run_templates(&collector, TEMPLATE_ANYTHING, arguments, COUNT_OF(arguments));
            edge->own.vector = close_vector(&collector);
            edge->score = collector.vector_scores.items[edge->own.vector];
        }
        if (edge->head != list->root || edge->score > -INFINITY) {
            bits_add(is_kept, i);
        }
    }
    list->vectors = collector.vectors;
    Forest *kept = forest_keep_edges(arena, list, is_kept, "reranking");
    kept->is_pruned = list->is_pruned;
    arena_close(collector.arena);
    return kept;
}

static const Forest *add_ngram_model(Arena *arena, const Forest *forest, const Ranker *ranker,
                                     const Template *template, bool is_last) {
    NgramModel model = *ranker->model_of(template->model);
    model.unit = template->kind == TEMPLATE_TAG_MODEL ? UNIT_TAGS
                 : model.unit == UNIT_TAGS            ? UNIT_WORDS
                                                      : model.unit;
    const uint32_t feature =
        feature_number(ranker->table, symbol_slice(forest->context, template->name));
    const double weight = feature == NONE ? 0 : ranker->table->weights.items[feature];
    if (!ranker->is_unweighted) {
        const Factor factor = {SIDE_OUTPUT, template->name, weight};
        return is_last && ranker->proven.count > 0
                   ? best_with_ngrams(arena, forest, &model, factor, ranker->proven)
                   : product_with_ngrams(arena, forest, &model, factor, ranker->beam);
    }
    Forest *product = product_with_ngrams(arena, forest, &model,
                                          (Factor){SIDE_OUTPUT, template->name, 1}, ranker->beam);
    for (Edge *edge = product->edges; edge < product->edges + forest_edge_count(product); edge++) {
        edge->score = edge->label == NONE ? 0 : forest->edges[edge->label].score;
    }
    return product;
}

typedef struct {
    Arena *arena;
    const Forest *forest;
    Ranker ranker;
    List *held;
} TemplateRun;

static void add_categories(TemplateRun *ranking) {
    const Templates *templates = &ranking->ranker.templates;
    for (uint32_t i = 0; i < templates->count; i++) {
        if (sees_categories(templates->items[i].footprint)) {
            ranking->forest = ranking->forest->provenance->class->with_categories(ranking->arena,
                                                                                  ranking->forest);
            return;
        }
    }
}

static const Interner *add_ancestors(TemplateRun *ranking) {
    const Ranker *ranker = &ranking->ranker;
    uint32_t height = 0;
    for (uint32_t i = 0; i < ranker->templates.count; i++) {
        const uint32_t own = ranker->templates.items[i].height;
        height = own > height ? own : height;
    }
    if (height == 0) {
        return NULL;
    }
    Interner *paths = arena_new(ranking->arena, Interner);
    paths->arena = ranking->arena;
    ranking->forest = forest_with_ancestors(ranking->arena, ranking->forest, height,
                                            ranker->beam == EXACT_SEARCH, paths);
    return paths;
}

static void rank(void *data) {
    TemplateRun *ranking = data;
    Ranker *ranker = &ranking->ranker;
    Template *templates = ranker->templates.items;
    add_categories(ranking);
    for (uint32_t i = 0; i < ranker->templates.count; i++) {
        if (templates[i].kind >= TEMPLATE_WORD_MODEL) {
            templates[i].model = vm_call(ranker->vm, templates[i].model, &ranker->input, 1);
            list_push(ranker->vm, ranker->vm->kept, templates[i].model);
            templates[i].kind =
                ranker->model_of(templates[i].model) == NULL ? TEMPLATE_TEXT : templates[i].kind;
        }
    }
    const Interner *paths = add_ancestors(ranking);
    Collector collector = create_collector(ranking->arena, ranking->forest, ranker, ranking->held);
    collector.paths = paths;
    ranker->vm->collector = &collector;
    Forest *local = forest_split(ranking->arena, ranking->forest, &collector.scorer, ranker->beam);
    local->vectors = collector.vectors;
    ranking->forest = local;
    const bool reranks = templates_rerank(&ranker->templates);
    /* Tags have fewer states than words, so a beam loses less if they come first. */
    Numbers models = {0};
    for (TemplateKind kind = TEMPLATE_TAG_MODEL; kind >= TEMPLATE_WORD_MODEL; kind--) {
        for (uint32_t i = 0; i < ranker->templates.count; i++) {
            if (templates[i].kind == kind) {
                vector_push(ranking->arena, &models, i);
            }
        }
    }
    for (uint32_t i = 0; i < models.count; i++) {
        ranking->forest =
            add_ngram_model(ranking->arena, ranking->forest, ranker, &templates[models.items[i]],
                            i + 1 == models.count && !reranks);
    }
    if (reranks) {
        ranking->forest = rerank(ranking->arena, ranking->forest, ranker, ranking->held);
    }
}

const Forest *forest_rank(Arena *arena, const Forest *forest, const Ranker *ranker) {
    Vm *vm = ranker->vm;
    TemplateRun ranking = {arena, forest, *ranker, list_value(vm).list};
    ranking.ranker.templates.items =
        arena_copy(arena, ranker->templates.items, ranker->templates.count * sizeof(Template));
    Collector *outer = vm->collector;
    const uint32_t kept = vm->kept->count;
    list_push(vm, vm->kept, object_value(&ranking.held->object));
    vm->tests_running++;
    const bool is_ranked = protect(vm->context, rank, &ranking);
    vm->tests_running--;
    vm->collector = outer;
    vm->kept->count = kept;
    if (!is_ranked) {
        unwind(vm->context);
    }
    return ranking.forest;
}
