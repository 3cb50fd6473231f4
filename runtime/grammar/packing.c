#include "runtime/grammar/packing.h"

/* Lists the daughters' types that have this one below them. False if another could narrow it. */
static bool list_supertypes(Arena *arena, const Types *types, const Numbers *daughters, TypeId type,
                            Numbers *above) {
    above->count = 0;
    for (uint32_t i = 0; i < daughters->count; i++) {
        const TypeId bound = type_meet(types, daughters->items[i], type);
        if (bound != type && bound != NONE) {
            return false;
        }
        numbers_append(arena, above, &daughters->items[i], bound == type);
    }
    return true;
}

static RootClass make_class(Arena *arena, const Index *asked, const Numbers *above, TypeId type) {
    Symbols features = {0};
    for (uint32_t i = 0; i < above->count; i++) {
        const NumberSlice own = index_get(asked, above->items[i]);
        numbers_append(arena, &features, own.items, own.count - (own.items[own.count - 1] == NONE));
    }
    features.count = numbers_make_set(features.items, features.count);
    return (RootClass){numbers_contain(&features, NO_SYMBOL) ? NONE : type,
                       numbers_slice(&features)};
}

void find_root_classes(Arena *arena, Packing *packing, const Types *types, const Pairs *pairs) {
    Arena *scratch = arena_open(arena_context(arena));
    const Index asked = index_build_sets(scratch, pairs, types->count);
    Numbers daughters = {0};
    for (TypeId type = 0; type < types->count; type++) {
        numbers_append(scratch, &daughters, &type, index_get(&asked, type).count > 0);
    }
    Interner known = {.arena = scratch};
    Numbers above = {0};
    packing->class_numbers = arena_array(arena, uint32_t, types->count);
    vector_push(arena, &packing->classes, (RootClass){.type = NONE});
    for (TypeId type = 0; type < types->count; type++) {
        if (types->items[type].features.count > 0 &&
            list_supertypes(scratch, types, &daughters, type, &above) && above.count > 0) {
            packing->class_numbers[type] = 1 + intern_numbers(&known, &above);
        }
        if (packing->class_numbers[type] == packing->classes.count) {
            const RootClass class = make_class(arena, &asked, &above, type);
            vector_push(arena, &packing->classes, class);
        }
    }
    arena_close(scratch);
}

static void hide_feature(Arena *arena, Packing *packing, const Types *types, Symbol feature,
                         Hiding hiding) {
    const TypeId introducer = feature_introducer(types, feature);
    if (introducer == TOP_TYPE || types->items[introducer].is_faulty) {
        return;
    }
    if (packing->hidden.cells == NULL) {
        packing->hidden = (HiddenFeatures){arena_array(arena, uint64_t, types->count),
                                           arena_array(arena, Cell, types->name_count)};
    }
    const Heap plain = type_constraint(types, introducer);
    const Cell value = heap_peek(&plain, CONSTRAINT_ROOT, (NumberSlice){&feature, 1});
    packing->hidden.cells[feature] = make_hidden(cell_type(types, value), hiding);
    for_each_subtype (type, types->items[introducer].subtypes) {
        const uint32_t position = type_feature_position(&types->items[type], feature);
        packing->hidden.positions[type] |= position < 64 ? UINT64_C(1) << position : 0;
    }
}

void restrict_feature(Arena *arena, Packing *packing, const Types *types, Symbol feature) {
    if (packing->hidden.cells == NULL || feature >= types->name_count ||
        packing->hidden.cells[feature] == 0) {
        hide_feature(arena, packing, types, feature, packing->next_hiding);
        packing->next_hiding += packing->next_hiding < LAST_HIDING;
    }
}

Packing *packing_create(Arena *arena, const Types *types, const Settings *settings,
                        const MrsLayout *layout) {
    Packing *packing = arena_new(arena, Packing);
    *packing = (Packing){.next_hiding = HIDDEN_MEMBER + 1, .lexical = MEMBER_DOUBT};
    if (last_setting(settings, SETTING_FILTER_ENTRIES) != NULL ||
        last_setting(settings, SETTING_DEPENDS) != NULL) {
        packing->lexical = ~(Doubts)0;
    }
    for (MrsList list = 0; layout != NULL && list < MRS_LISTS; list++) {
        if (layout->lists[list].count > 0) {
            hide_feature(arena, packing, types, layout->lists[list].items[0], HIDDEN_MEMBER);
        }
    }
    for_each_setting (setting, settings, SETTING_RESTRICT) {
        for_each_child (name, term_arguments(setting->term)) {
            check_path(arena, types, (NumberSlice){&name->symbol, 1}, setting->location);
            restrict_feature(arena, packing, types, name->symbol);
        }
    }
    return packing;
}

Address generalise_root(Heap *heap, const Packing *packing, Address category) {
    const RootClass *class =
        &packing->classes.items[packing->class_numbers[heap_type(heap, category)]];
    if (class->type == NONE || cell_tag(heap_value(heap, category)) == CELL_HIDDEN) {
        return category;
    }
    const Address node = heap_add_node(heap, class->type);
    for (uint32_t i = 0; i < class->features.count; i++) {
        const Symbol feature = class->features.items[i];
        const Address value = heap_find_feature(heap, category, feature);
        heap->cells.items[heap_find_feature(heap, node, feature)] =
            heap_pointer(heap, heap_resolve(heap, value));
    }
    return node;
}
