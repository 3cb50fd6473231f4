#include "runtime/grammar/triggers.h"

#include "runtime/base/diagnostic.h"
#include "runtime/grammar/patterns.h"
#include "runtime/grammar/rule_graph.h"
#include "runtime/term/mrs.h"
#include "runtime/term/snapshot.h"

/* A value that no relation leads to is not tested. */
static void add_test(Arena *arena, Heap *heap, MrsPattern *pattern, const Numbers *relations,
                     Address value, RelationTest test) {
    Symbols path = {0};
    while (test.relation < relations->count &&
           !find_path(heap, relations->items[test.relation], value, &path)) {
        test.relation++;
    }
    if (test.relation < relations->count) {
        test.path =
            (NumberSlice){arena_copy(arena, path.items, path.count * sizeof(Symbol)), path.count};
        test.type = heap_type(heap, value);
        vector_push(arena, &pattern->tests, test);
    }
}

static Address find(Heap *heap, Address root, const char *path) {
    return heap_find_path(heap, root, path_of_text(heap->arena, slice_of(path)));
}

/* In an idiom, a relation without a predicate only stands for a quantifier, which is always there.
 */
static Numbers list_relations(Arena *arena, Heap *heap, const MrsLayout *layout, Address meaning,
                              bool is_idiom, Symbols *needs) {
    Numbers all = {0};
    Numbers relations = {0};
    mrs_read_list(heap, layout, meaning, MRS_RELS, &all);
    for (uint32_t i = 0; i < all.count; i++) {
        const Address predicate = heap_find_feature(heap, all.items[i], layout->predicate);
        const TypeId general = feature_introducer(heap->types, layout->predicate);
        const Heap plain = type_constraint(heap->types, general);
        if (heap_string(heap, predicate).start != NULL) {
            vector_push(arena, needs, mrs_key_of_relation(heap, layout, all.items[i]));
        }
        numbers_append(heap->arena, &relations, &all.items[i],
                       !is_idiom || (predicate != NONE &&
                                     heap_value(heap, predicate) !=
                                         heap_peek(&plain, CONSTRAINT_ROOT,
                                                   (NumberSlice){&layout->predicate, 1})));
    }
    /* A predicate that is a type can come about late, so one is needed only for want of a string.
     */
    if (needs->count == 0 && relations.count > 0 &&
        cell_tag(heap_peek(heap, relations.items[0], (NumberSlice){&layout->predicate, 1})) ==
            CELL_ATOM) {
        vector_push(arena, needs, mrs_key_of_relation(heap, layout, relations.items[0]));
    }
    if (is_idiom) {
        mrs_read_list(heap, layout, meaning, MRS_HCONS, &relations);
    }
    return relations;
}

/*
 * A type cannot have `regex(...)`, so a predicate that begins with `~` stands for that too. With an
 * interface, a string stands for the type of the same name.
 */
static void read_predicates(Arena *arena, Heap *heap, const MrsLayout *layout, Address meaning,
                            Location location, StringPatterns *strings) {
    Numbers relations = {0};
    mrs_read_list(heap, layout, meaning, MRS_RELS, &relations);
    for (uint32_t i = 0; i < relations.count; i++) {
        const Address relation = relations.items[i];
        const Slice text = heap_string(heap, heap_find_feature(heap, relation, layout->predicate));
        if (text.length == 0) {
            continue;
        }
        const uint32_t position = type_feature_position(
            &heap->types->items[heap_type(heap, relation)], layout->predicate);
        const TypeId type =
            type_named(heap->types, symbol_find(arena_context(arena), text.start, text.length));
        if (text.start[0] == '~') {
            replace_value(heap, relation, position, NONE);
            const StringPattern pattern = {
                heap_find_feature(heap, relation, layout->predicate),
                regex_compile(arena, (Slice){text.start + 1, text.length - 1}, location),
                NO_SYMBOL};
            vector_push(arena, strings, pattern);
        } else if (has_interface(layout) && type != TOP_TYPE) {
            replace_value(heap, relation, position, heap->types->items[type].leaf);
        }
    }
}

static void add_pattern(Arena *arena, Describer *describer, const MrsLayout *layout,
                        const Setting *setting, MrsPatterns *all) {
    Heap *heap = &describer->matcher.heap;
    const bool is_idiom = setting->kind == SETTING_IDIOM;
    StringPatterns strings = {0};
    const Address root = describe_with_patterns(arena, describer, setting_part(setting, 0),
                                                setting->location, &strings);
    if (root == NONE) {
        return;
    }
    const Slice entry = heap_string(heap, find(heap, root, "FLAGS.TRIGGER"));
    if (entry.start == NULL && !is_idiom) {
        diagnose(describer->context, setting->location,
                 "a trigger rule names its entry at FLAGS.TRIGGER");
        return;
    }
    MrsPattern pattern = {.key = is_idiom
                                     ? NO_SYMBOL
                                     : mrs_trigger_key(describer->context,
                                                       symbol_of(describer->context, entry.start))};
    const Address meaning = find(heap, root, is_idiom ? "INPUT" : "CONTEXT");
    read_predicates(arena, heap, layout, meaning, setting->location, &strings);
    Numbers relations = list_relations(arena, heap, layout, meaning, is_idiom, &pattern.needs);
    pattern.first_filter = relations.count;
    if (!is_idiom) {
        read_predicates(arena, heap, layout, find(heap, root, "FILTER"), setting->location,
                        &strings);
        mrs_read_list(heap, layout, find(heap, root, "FILTER"), MRS_RELS, &relations);
    }

    /* An idiom meets a derivation's own variables, whose types can be below those of any MRS. */
    for (uint32_t is_exact = 0; is_exact <= 1; is_exact++) {
        Numbers values = {0};
        list_typed_elements(heap, find(heap, root, is_exact ? "FLAGS.EQUAL" : "FLAGS.SUBSUME"),
                            &values);
        for (uint32_t i = 0; i < values.count; i++) {
            add_test(arena, heap, &pattern, &relations, values.items[i],
                     (RelationTest){.is_exact = is_exact && !is_idiom});
        }
    }
    for (uint32_t i = 0; i < strings.count; i++) {
        add_test(arena, heap, &pattern, &relations, strings.items[i].address,
                 (RelationTest){.regex = strings.items[i].regex});
    }
    pattern.relations = keep_snapshot(arena, heap, &relations);
    vector_push(arena, all, pattern);
}

const MrsPatterns *mrs_patterns_create(Arena *arena, const Settings *settings, SettingKind kind,
                                       ProgramStore *store, const MrsLayout *layout) {
    if (layout == NULL) {
        return NULL;
    }
    Arena *scratch = arena_open(arena_context(arena));
    Describer describer = describer_create(scratch, store);
    MrsPatterns *all = arena_new(arena, MrsPatterns);
    for_each_setting (setting, settings, kind) {
        add_pattern(arena, &describer, layout, setting, all);
    }
    arena_close(scratch);
    return all;
}

typedef struct {
    Heap *heap;
    const MrsPattern *pattern;
    Numbers *relations; /* NONE for one that is taken */
    uint32_t required;
    Address roots; /* of the pattern on the heap; NONE until a relation may match */
} PatternSearch;

static bool passes(Heap *heap, const RelationTest *test, Address relation) {
    const Address value = heap_find_path(heap, relation, test->path);
    if (value == NONE) {
        return test->is_exact; /* as in ACE: the pattern's own value fills a role that is absent */
    }
    const TypeId type = heap_type(heap, value);
    if (test->regex != NULL) {
        const Slice string = heap_string(heap, value);
        return regex_next(test->regex,
                          string.start != NULL ? string
                                               : symbol_slice(arena_context(heap->arena),
                                                              heap->types->items[type].name),
                          &(RegexMatch){.count = 0});
    }
    return test->is_exact ? type == test->type : type_subsumes(heap->types, test->type, type);
}

/* Matches the roots from `next` up to `end`. */
static bool match_from(PatternSearch *search, uint32_t next, uint32_t end) {
    enum { QUICK_COMPARISONS = 50 };
    Heap *heap = search->heap;
    const MrsPattern *pattern = search->pattern;
    Address *relations = search->relations->items;
    const uint32_t count = pattern->relations.items[0];
    if (next == end) {
        return (search->required == NONE || relations[search->required] == NONE) &&
               (end == count || !match_from(search, next, count));
    }
    const Heap wanted = snapshot_view(heap->types, pattern->relations);
    bool is_found = false;
    for (uint32_t i = 0; i < search->relations->count && !is_found; i++) {
        const Address relation = relations[i];
        spend_work(arena_context(heap->arena), 20);
        if (relation == NONE ||
            !heaps_may_unify(&wanted, next, heap, relation, &(uint32_t){QUICK_COMPARISONS})) {
            continue;
        }
        search->roots =
            search->roots != NONE ? search->roots : snapshot_load(heap, pattern->relations);
        const HeapMark mark = heap_mark(heap);
        is_found = true;
        for (uint32_t j = 0; j < pattern->tests.count && is_found; j++) {
            is_found = pattern->tests.items[j].relation != next ||
                       passes(heap, &pattern->tests.items[j], relation);
        }
        relations[i] = NONE;
        is_found = is_found && heap_unify(heap, search->roots + next, relation) &&
                   match_from(search, next + 1, end);
        relations[i] = relation;
        heap_undo(heap, mark);
    }
    return is_found;
}

bool mrs_pattern_matches(Heap *heap, const MrsPattern *pattern, Numbers *relations,
                         uint32_t required) {
    const HeapMark mark = heap_mark(heap);
    const bool matches = match_from(&(PatternSearch){heap, pattern, relations, required, NONE}, 0,
                                    pattern->first_filter);
    heap_undo(heap, mark);
    return matches;
}
