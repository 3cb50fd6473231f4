#include "runtime/grammar/triggers.h"

#include "runtime/base/diagnostic.h"

/* A value that no relation leads to is not tested. */
static void add_test(Arena *arena, Heap *heap, Trigger *trigger, const Numbers *relations,
                     Address value, TriggerTest test) {
    Symbols path = {0};
    while (test.relation < relations->count &&
           !find_path(heap, relations->items[test.relation], value, &path)) {
        test.relation++;
    }
    if (test.relation < relations->count) {
        test.path =
            (NumberSlice){arena_copy(arena, path.items, path.count * sizeof(Symbol)), path.count};
        test.type = heap_type(heap, value);
        vector_push(arena, &trigger->tests, test);
    }
}

static Address find(Heap *heap, Address root, const char *path) {
    return heap_find_path(heap, root, path_of_text(heap->arena, slice_of(path)));
}

static void add_trigger(Arena *arena, Describer *describer, const MrsLayout *layout,
                        const Setting *setting, Triggers *triggers) {
    Heap *heap = &describer->matcher.heap;
    StringPatterns patterns = {0};
    const Address root = describe_with_patterns(arena, describer, setting_part(setting, 0),
                                                setting->location, &patterns);
    if (root == NONE) {
        return;
    }
    const Slice entry = heap_string(heap, find(heap, root, "FLAGS.TRIGGER"));
    if (entry.start == NULL) {
        diagnose(describer->context, setting->location,
                 "a trigger rule names its entry at FLAGS.TRIGGER");
        return;
    }
    Trigger trigger = {
        .key = mrs_trigger_key(describer->context, symbol_of(describer->context, entry.start))};
    Numbers relations = {0};
    mrs_read_list(heap, layout, find(heap, root, "CONTEXT"), MRS_RELS, &relations);
    for (uint32_t is_exact = 0; is_exact <= 1; is_exact++) {
        Numbers values = {0};
        list_typed_elements(heap, find(heap, root, is_exact ? "FLAGS.EQUAL" : "FLAGS.SUBSUME"),
                            &values);
        for (uint32_t i = 0; i < values.count; i++) {
            add_test(arena, heap, &trigger, &relations, values.items[i],
                     (TriggerTest){.is_exact = is_exact});
        }
    }
    for (uint32_t i = 0; i < patterns.count; i++) {
        add_test(arena, heap, &trigger, &relations, patterns.items[i].address,
                 (TriggerTest){.regex = patterns.items[i].regex});
    }
    trigger.relations = keep_snapshot(arena, heap, &relations);
    vector_push(arena, triggers, trigger);
}

const Triggers *triggers_create(Arena *arena, const Settings *settings, ProgramStore *store,
                                const MrsLayout *layout) {
    if (layout == NULL) {
        return NULL;
    }
    Arena *scratch = arena_open(arena_context(arena));
    Describer describer = describer_create(scratch, store);
    Triggers *triggers = arena_new(arena, Triggers);
    for_each_setting (setting, settings, SETTING_TRIGGER) {
        add_trigger(arena, &describer, layout, setting, triggers);
    }
    arena_close(scratch);
    return triggers;
}
