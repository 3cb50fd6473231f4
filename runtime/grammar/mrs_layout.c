#include "runtime/grammar/mrs_layout.h"

#include "runtime/base/diagnostic.h"
#include "runtime/grammar/property_map.h"
#include "runtime/term/mrs.h"
#include "runtime/term/snapshot.h"

TypeDeclarations with_label_feature(Arena *arena, const TypeDeclarations *types,
                                    const Settings *settings) {
    static const Term constraint[] = {{TERM_STRUCTURE, 0, NO_SYMBOL, 4},
                                      {TERM_VARIABLE, 0, NO_SYMBOL, 1},
                                      {TERM_FEATURE, TERM_DECLARED, SYMBOL_LABEL, 2},
                                      {TERM_VARIABLE, 0, NO_SYMBOL, 1}};
    const Setting *setting = last_setting(settings, SETTING_MRS);
    if (setting == NULL) {
        return *types;
    }
    const Symbol name = setting_symbol(arena_context(arena), setting, "variable", "semarg");
    const TypeDeclaration label = {name, constraint, .location = setting->location};
    TypeDeclarations all = {0};
    bool is_declared = false;
    for (uint32_t i = 0; i < types->count; i++) {
        vector_push(arena, &all, types->items[i]);
        is_declared |= types->items[i]->name == name;
    }
    if (is_declared) {
        vector_push(arena, &all, arena_copy(arena, &label, sizeof label));
    }
    return all;
}

static Index read_interface(Arena *arena, const Settings *settings) {
    Arena *scratch = arena_open(arena_context(arena));
    Pairs links = {0};
    Symbol end = 0;
    for_each_setting (setting, settings, SETTING_INTERFACE) {
        const Term *own = setting_part(setting, 0);
        for_each_child (name, term_arguments(setting->term)) {
            end = name->symbol >= end ? name->symbol + 1 : end;
            vector_push(scratch, &links, (Pair){name->symbol, own->symbol});
        }
    }
    const Index children = index_build(scratch, &links, end);
    Table seen = {.arena = scratch};
    for (uint32_t i = 0, count = links.count; i < count; i++) {
        *table_at(&seen, links.items[i].key, links.items[i].value) = true;
    }
    for (uint32_t i = 0; i < links.count; i++) {
        const NumberSlice below = index_get(&children, links.items[i].value);
        spend_work(arena_context(arena), below.count);
        for (uint32_t j = 0; j < below.count; j++) {
            const Pair link = {links.items[i].key, below.items[j]};
            uint32_t *known = table_at(&seen, link.key, link.value);
            if (*known == NONE) {
                *known = true;
                vector_push(scratch, &links, link);
            }
        }
    }
    const Index subnames = index_build_sets(arena, &links, end);
    arena_close(scratch);
    return subnames;
}

bool name_subsumes(const MrsLayout *layout, const Types *types, Symbol general, Symbol specific) {
    const NumberSlice below =
        layout == NULL ? (NumberSlice){0} : index_get(&layout->subnames, general);
    return general == specific || slice_contains(below, specific) ||
           (below.count == 0 && type_named(types, general) != TOP_TYPE &&
            type_subsumes(types, type_named(types, general), type_named(types, specific)));
}

const MrsLayout *mrs_layout_create(Arena *arena, const Settings *settings, const Types *types) {
    Context *context = arena_context(arena);
    const Setting *own = last_setting(settings, SETTING_MRS);
    if (own == NULL) {
        return NULL;
    }
    check_setting_features(
        context, own, " path rule_path variable null hook rels hcons icons left right top hide ");
    const Symbol top = setting_symbol(context, own, "top", "qeq");
    const Symbol variable = setting_symbol(context, own, "variable", "semarg");
    MrsLayout *layout = arena_new(arena, MrsLayout);
    *layout = (MrsLayout){
        .path = setting_path(arena, own, "path", "SYNSEM.LOCAL.CONT"),
        .rule_path = setting_path(arena, own, "rule_path", "C-CONT"),
        .hook = setting_path(arena, own, "hook", "HOOK"),
        .lists = {setting_path(arena, own, "rels", "RELS.LIST"),
                  setting_path(arena, own, "hcons", "HCONS.LIST"),
                  setting_path(arena, own, "icons", "")},
        .first = symbol_of(context, "FIRST"),
        .rest = symbol_of(context, "REST"),
        .last = symbol_of(context, "LAST"),
        .predicate = symbol_of(context, "PRED"),
        .label = symbol_of(context, "LBL"),
        .constant = symbol_of(context, "CARG"),
        .from = symbol_of(context, "CFROM"),
        .to = symbol_of(context, "CTO"),
        .ltop = symbol_of(context, "LTOP"),
        .index = symbol_of(context, "INDEX"),
        .ends = {[MRS_HCONS] = {symbol_of(context, "HARG"), symbol_of(context, "LARG")},
                 [MRS_ICONS] = {setting_symbol(context, own, "left", "IARG1"),
                                setting_symbol(context, own, "right", "IARG2")}},
        .top = top == symbol_of(context, "none") ? NO_SYMBOL : top,
        .variable = type_named(types, variable),
        .null = type_named(types, setting_symbol(context, own, "null", "null")),
        .hidden_roles = {.arena = arena},
        .subnames = read_interface(arena, settings),
    };
    if (layout->variable == TOP_TYPE) {
        diagnose(context, own->location,
                 "the meanings need a type '%s' for their variables, but there is none",
                 symbol_text(context, variable));
        return NULL;
    }
    check_path(arena, types, layout->path, own->location);
    check_path(arena, types, layout->lists[MRS_RELS], own->location);
    Slice roles = symbol_slice(context, setting_symbol(context, own, "hide", ""));
    for (Slice role; slice_next_word(&roles, &role);) {
        *table_at(&layout->hidden_roles, symbol_intern(context, role.start, role.length), 0) = true;
    }
    for_each_setting (setting, settings, SETTING_PROPERTY) {
        if (check_property_map(context, setting)) {
            vector_push(arena, &layout->properties, *setting);
        }
    }
    return layout;
}

Address mrs_read_list(Heap *heap, const MrsLayout *layout, Address meaning, MrsList list,
                      Numbers *elements) {
    Address at =
        layout->lists[list].count == 0 ? NONE : heap_find_path(heap, meaning, layout->lists[list]);
    for (uint32_t length = 0; at != NONE; length++) {
        const Address first = heap_find_feature(heap, at, layout->first);
        if (first == NONE) {
            return heap_resolve(heap, at);
        }
        if (length > heap->cells.count) {
            fail_on_size(heap); /* the list contains itself */
        }
        vector_push(heap->arena, elements, first);
        at = heap_find_feature(heap, at, layout->rest);
    }
    return NONE;
}

Symbol mrs_trigger_key(Context *context, Symbol entry) {
    Arena *scratch = arena_open(context);
    const char *name = symbol_text(context, symbol_in_lower_case(context, entry));
    const Symbol key =
        symbol_of(context, format_string(scratch, "(entry %s)", entry == NO_SYMBOL ? "" : name));
    arena_close(scratch);
    return key;
}

Symbol mrs_key_of_relation(Heap *heap, const MrsLayout *layout, Address relation) {
    Context *context = arena_context(heap->arena);
    const Address name = heap_find_feature(heap, relation, layout->predicate);
    const TypeId type = name == NONE ? TOP_TYPE : heap_type(heap, name);
    if (type == TOP_TYPE || (type == heap->types->string && heap_name(heap, name) == NO_SYMBOL)) {
        return NO_SYMBOL;
    }
    return mrs_predicate_key(context, type == heap->types->string
                                          ? string_text(context, heap->types, heap_name(heap, name))
                                          : heap->types->items[type].name);
}
