#include "runtime/grammar/rule_graph.h"

#include "runtime/base/diagnostic.h"
#include "runtime/term/snapshot.h"

static Heap *heap_of(RuleGraph *graph) {
    return &graph->describer.matcher.heap;
}

/* Types are numbered from general to specific. Among equals, a later default comes first. */
static void sort_defaults(RuleGraph *graph, Arena *arena) {
    const Types *types = heap_of(graph)->types;
    const Grammar *source = graph->grammar->source;
    for (uint32_t i = 0; i < source->defaults.count; i++) {
        const PlacedTerm own = source->defaults.items[i];
        describer_clear(&graph->describer);
        if (!describe_or_report(&graph->describer, heap_add_variable(heap_of(graph)), own.term,
                                own.location)) {
            continue;
        }
        vector_push(arena, &graph->defaults, own.term);
        const TypeId type = type_named(types, term_name(own.term));
        for (const Term **at = &vector_last(&graph->defaults);
             at > graph->defaults.items && type_named(types, term_name(at[-1])) <= type; at--) {
            at[0] = at[-1];
            at[-1] = own.term;
        }
    }
}

RuleGraph *rule_graph_create(Arena *result_arena, Arena *arena, CompiledGrammar *grammar,
                             Lifter *lifter) {
    const Settings *settings = &grammar->source->settings;
    RuleGraph *graph = arena_new(arena, RuleGraph);
    *graph =
        (RuleGraph){describer_create(arena, &grammar->store),
                    grammar,
                    result_arena,
                    lifter,
                    .terms = {.arena = arena},
                    .daughter_features = setting_names(arena, settings, SETTING_DAUGHTERS),
                    .late_features = setting_names(arena, settings, SETTING_RESTRICT),
                    .known = heap_create(arena, &grammar->store.choices, grammar->store.types)};
    for_each_setting (setting, settings, SETTING_DAUGHTERS) {
        for_each_child (name, term_arguments(setting->term)) {
            *table_at(&graph->late_features, name->symbol, 0) = true;
        }
    }
    sort_defaults(graph, arena);
    return graph;
}

static bool add_category(RuleGraph *graph, const Term *term, Location location, Address *address) {
    *address = heap_add_variable(heap_of(graph));
    return describe_or_report(&graph->describer, *address, lift_structure(graph->lifter, term),
                              location);
}

static Address add_untyped(RuleGraph *graph, const Term *lifted) {
    const Address address = heap_add_variable(heap_of(graph));
    graph->describer.compiler.ignores_types = true;
    unify_description(&graph->describer, address, lifted);
    graph->describer.compiler.ignores_types = false;
    return address;
}

static Address add_variables(RuleGraph *graph, const Term *variables) {
    return variables == NULL ? NONE : add_untyped(graph, lift_variables(graph->lifter, variables));
}

static void add_root(RuleGraph *graph, Address address) {
    if (address != NONE) {
        vector_push(heap_of(graph)->arena, &graph->roots, address);
    }
}

/* All but the daughters. */
static void list_roots(RuleGraph *graph) {
    const Address parts[] = {graph->mother, graph->test, graph->shared, graph->appends, graph->own};
    graph->roots.count = 0;
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        add_root(graph, parts[i]);
    }
    for (uint32_t i = 0; i < graph->predicates.count; i++) {
        add_root(graph, graph->predicates.items[i]);
    }
}

GraphCompiler rule_graph_survey(RuleGraph *graph, Arena *arena, ProgramCompiler *programs) {
    list_roots(graph);
    return graph_compiler_create(arena, programs, heap_of(graph), &graph->known,
                                 &graph->late_features, numbers_slice(&graph->daughters),
                                 numbers_slice(&graph->roots));
}

/* The values that the rule itself speaks of: those that are shared, or that it has a name for. */
typedef struct {
    const uint64_t *shared;
    uint32_t cell_count;
} Stated;

static bool is_stated(const Heap *heap, const Stated *stated, Address address) {
    address = heap_resolve(heap, address);
    return address < stated->cell_count && bits_has(stated->shared, address);
}

/* Each value of a default stands or falls alone. */
static void apply_default(RuleGraph *graph, const Stated *stated, Address subject,
                          const Term *model) {
    Heap *heap = heap_of(graph);
    for_each_child (part, model) {
        const Address value =
            part->kind == TERM_FEATURE ? heap_find_feature(heap, subject, part->symbol) : NONE;
        const HeapMark mark = heap_mark(heap);
        if (value == NONE || is_stated(heap, stated, value)) {
            continue;
        }
        if (part[1].kind == TERM_STRUCTURE && part[2].kind == TERM_VARIABLE) {
            apply_default(graph, stated, value, part + 1);
        } else if (unify_description(&graph->describer, value, part + 1)) {
            graph->has_defaults = true;
        } else {
            heap_undo(heap, mark);
        }
    }
}

static void apply_defaults(RuleGraph *graph, const FlatRule *rule) {
    Heap *heap = heap_of(graph);
    Arena *scratch = arena_open(graph->describer.context);
    list_roots(graph);
    for (uint32_t i = 0; i < graph->daughters.count; i++) {
        add_root(graph, graph->daughters.items[i]);
    }
    numbers_append(heap->arena, &graph->roots, graph->describer.matcher.registers,
                   graph->describer.compiler.registers.count);
    const Stated stated = {heap_find_shared(heap, scratch, graph->roots.items, graph->roots.count),
                           heap->cells.count};
    const Term *daughter = rule->daughters + 1;
    for (uint32_t i = 0; i <= graph->daughters.count; i++) {
        const Address category = i == 0 ? graph->mother : graph->daughters.items[i - 1];
        const Term *written = i == 0 ? rule->mother : daughter;
        daughter = i == 0 ? daughter : term_after(daughter);
        /* A variable stands for a whole category that has its features from elsewhere. */
        for (uint32_t j = 0;
             category != NONE && written->kind != TERM_VARIABLE && j < graph->defaults.count; j++) {
            const Term *model = graph->defaults.items[j];
            if (type_subsumes(heap->types, type_named(heap->types, term_name(model)),
                              heap_type(heap, category))) {
                apply_default(graph, &stated, category, model);
            }
        }
    }
    arena_close(scratch);
}

void replace_value(Heap *heap, Address node, uint32_t position, Cell value) {
    node = heap_resolve(heap, node);
    const Address copy = heap_add_node(heap, node_type(heap->cells.items[node]));
    for (uint32_t i = 1; i < structure_size(heap->cells.items[copy]); i++) {
        if (i != position + 1) {
            heap->cells.items[copy + i] = heap_pointer(heap, node + i);
        } else if (value != NONE) {
            heap->cells.items[copy + i] = value;
        }
    }
    heap_overwrite(heap, node, make_cell(CELL_REFERENCE, copy));
}

static bool is_daughter(RuleGraph *graph, Address value) {
    for (uint32_t i = 0; i < graph->daughters.count; i++) {
        const Address daughter = graph->daughters.items[i];
        if (daughter != NONE &&
            heap_resolve(heap_of(graph), daughter) == heap_resolve(heap_of(graph), value)) {
            return true;
        }
    }
    return false;
}

/* A mother that kept its daughters would be as large as its tree, and never pack. */
static void drop_daughters(RuleGraph *graph) {
    Heap *heap = heap_of(graph);
    const NumberSlice features = heap->types->items[heap_type(heap, graph->mother)].features;
    for (uint32_t i = 0; i < features.count && graph->daughter_features.count > 0; i++) {
        const Address value = heap_find_feature(heap, graph->mother, features.items[i]);
        if (table_get(&graph->daughter_features, features.items[i], 0) != NONE) {
            replace_value(heap, graph->mother, i, NONE);
        } else if (is_daughter(graph, value)) {
            restrict_feature(graph->result_arena, graph->grammar->packing, heap->types,
                             features.items[i]);
            *table_at(&graph->late_features, features.items[i], 0) = true;
        }
    }
}

bool rule_graph_restrict(RuleGraph *graph) {
    Heap *heap = heap_of(graph);
    const Restriction restriction = {graph->grammar->packing->hidden, .deletes = true};
    if (restriction.features.cells == NULL) {
        return false;
    }
    Address *parts[] = {&graph->mother, &graph->test, &graph->shared, &graph->appends, &graph->own};
    VECTOR(Address *) places = {0};
    graph->roots.count = 0;
    for (uint32_t i = 0; i < COUNT_OF(parts) + graph->daughters.count + graph->predicates.count;
         i++) {
        const uint32_t next = i - (uint32_t)COUNT_OF(parts);
        Address *place = i < COUNT_OF(parts) ? parts[i]
                         : next < graph->daughters.count
                             ? &graph->daughters.items[next]
                             : &graph->predicates.items[next - graph->daughters.count];
        if (*place != NONE) {
            vector_push(heap->arena, &places, place);
            add_root(graph, *place);
        }
    }
    snapshot_take_restricted(heap, numbers_slice(&graph->roots), &restriction, &graph->scratch);
    heap_clear(heap);
    snapshot_load(heap, numbers_slice(&graph->scratch));
    for (uint32_t i = 0; i < places.count; i++) {
        *places.items[i] = i;
    }
    return true;
}

static Address add_list(Heap *heap, const Address *elements, uint32_t count) {
    Address list = heap_add(heap, make_cell(CELL_ATOM, SYMBOL_EMPTY_LIST));
    while (count > 0) {
        list = heap_add_structure(heap, SYMBOL_LIST_CELL, (Address[]){elements[--count], list}, 2);
    }
    return list;
}

static void add_own_lists(RuleGraph *graph, const MrsLayout *layout) {
    Heap *heap = heap_of(graph);
    const Address meaning = heap_find_path(heap, graph->mother, layout->rule_path);
    Address lists[MRS_LISTS];
    uint32_t count = 0;
    for (MrsList list = 0; list < MRS_LISTS; list++) {
        graph->scratch.count = 0;
        mrs_read_list(heap, layout, meaning, list, &graph->scratch);
        lists[list] = add_list(heap, graph->scratch.items, graph->scratch.count);
        count += graph->scratch.count;
    }
    if (count > 0) {
        graph->own = add_list(heap, lists, MRS_LISTS);
    }
}

bool rule_graph_build(RuleGraph *graph, const FlatRule *rule) {
    Heap *heap = heap_of(graph);
    const Location location = rule->declaration->location;
    describer_clear(&graph->describer);
    graph->mother = graph->own = NONE;
    graph->daughters.count = graph->predicates.count = 0;
    graph->has_defaults = false;
    bool holds =
        rule->mother == NULL || add_category(graph, rule->mother, location, &graph->mother);
    for_each_child (daughter, rule->daughters) {
        vector_push(heap->arena, &graph->daughters, NONE);
        if (daughter->kind != TERM_WORD && holds) {
            holds = add_category(graph, daughter, location, &vector_last(&graph->daughters));
        } else if (daughter->kind != TERM_WORD) {
            check_names(&graph->describer, daughter, location);
        }
    }
    if (!holds) {
        return false;
    }
    graph->test = add_variables(graph, rule->test_variables);
    graph->shared = add_variables(graph, rule->shared);
    graph->appends = NONE;
    if (rule->appends != NULL && !add_category(graph, rule->appends, location, &graph->appends)) {
        return false;
    }
    for (uint32_t i = 0; rule->predicates != NULL && i < term_child_count(rule->predicates); i++) {
        const Address predicate =
            add_untyped(graph, lift_predicate(graph->lifter, term_child(rule->predicates, i)));
        vector_push(heap->arena, &graph->predicates, predicate);
    }
    if (!heap_is_acyclic(heap)) {
        diagnose(graph->describer.context, location, "a value here would contain itself");
        return false;
    }
    if (graph->defaults.count > 0) {
        apply_defaults(graph, rule);
    }
    if (graph->mother != NONE && !rule->declaration->is_entry && !rule->is_helper) {
        if (graph->grammar->mrs != NULL) {
            add_own_lists(graph, graph->grammar->mrs);
        }
        drop_daughters(graph);
    }
    return true;
}

const Term *rule_graph_needs(RuleGraph *graph, Arena *arena, const Rule *declaration) {
    Context *context = graph->describer.context;
    Heap *heap = heap_of(graph);
    const MrsLayout *layout = graph->grammar->mrs;
    Numbers *relations = &graph->scratch;
    relations->count = 0;
    mrs_read_list(heap, layout,
                  heap_find_path(heap, graph->mother,
                                 declaration->is_entry ? layout->path : layout->rule_path),
                  MRS_RELS, relations);
    Term *needs = arena_array(arena, Term, 2 * relations->count + 2);
    needs[0] = (Term){TERM_BAG, 0, NO_SYMBOL, 1};
    for (uint32_t i = 0; i < relations->count; i++) {
        const Symbol key = mrs_key_of_relation(heap, layout, relations->items[i]);
        const Address constant = heap_find_feature(heap, relations->items[i], layout->constant);
        if (key != NO_SYMBOL) {
            needs[needs->size++] = (Term){TERM_CONSTANT, NEED_PREDICATE, key, 1};
        }
        /* Only a token could give an entry the constant that it lacks, and no input has this key.
         */
        if (constant != NONE && heap_name(heap, constant) == NO_SYMBOL &&
            graph->grammar->mapping != NULL && declaration->is_entry &&
            open_word(declaration->daughters) == NULL) {
            needs[needs->size++] = (Term){TERM_CONSTANT, 0, mrs_trigger_key(context, NO_SYMBOL), 1};
        }
        if (constant != NONE && heap_name(heap, constant) != NO_SYMBOL) {
            needs[needs->size++] = (Term){
                TERM_CONSTANT, 0, string_text(context, heap->types, heap_name(heap, constant)), 1};
        }
    }
    if (relations->count == 0 && declaration->is_entry) {
        needs[needs->size++] =
            (Term){TERM_CONSTANT, 0, mrs_trigger_key(context, declaration->name), 1};
    }
    return needs;
}
