#include "runtime/grammar/settings.h"

#include "runtime/base/diagnostic.h"
#include "runtime/base/suggest.h"

static const struct {
    const char *name, *shape, *example;
} forms[] = {
#define X(constant, ...) {__VA_ARGS__},
    SETTINGS(X)
#undef X
};

const char *setting_name(SettingKind kind) {
    return forms[kind].name;
}

static bool has_shape(const Term *term, const char *shape) {
    const Term *arguments = term->kind == TERM_STRUCTURE ? term_arguments(term) : NULL;
    if (arguments == NULL || term_after(arguments) != term_after(term)) {
        return arguments == NULL && term->kind != TERM_BOTH &&
               (shape[0] == '[' || ((shape[0] == '\0' || shape[1] == '?') && term->size == 1));
    }
    for_each_child (argument, arguments) {
        shape -= shape[0] == '+';
        if (shape[0] != 't' && (shape[0] != 'c' || argument->kind != TERM_CONSTANT)) {
            return false;
        }
        shape++;
    }
    return shape[0] == '\0' || shape[0] == '+' || shape[0] == '?';
}

SettingKind setting_kind(Arena *scratch, const Term *term, Location location) {
    Context *context = arena_context(scratch);
    const Slice name = symbol_slice(context, term_name(term));
    Suggester suggester = suggester_start(name);
    for (SettingKind kind = 0; kind < SETTING_COUNT; kind++) {
        if (!slice_equals(name, forms[kind].name)) {
            continue;
        }
        if (has_shape(term, forms[kind].shape)) {
            return kind;
        }
        diagnose(context, location, "this setting is written as in: set %s", forms[kind].example);
        return SETTING_COUNT;
    }
    for (SettingKind kind = 0; kind < SETTING_COUNT; kind++) {
        suggester_offer(&suggester, slice_of(forms[kind].name));
    }
    diagnose(context, location, "there is no setting %.100s%s", term_string(scratch, term),
             suggester_advice(&suggester, scratch));
    return SETTING_COUNT;
}

const Setting *setting_after(const Settings *settings, const Setting *previous, SettingKind kind) {
    for (uint32_t i = previous == NULL ? 0 : (uint32_t)(previous - settings->items) + 1;
         i < settings->count; i++) {
        if (settings->items[i].kind == kind) {
            return &settings->items[i];
        }
    }
    return NULL;
}

const Setting *last_setting(const Settings *settings, SettingKind kind) {
    const Setting *last = NULL;
    for_each_setting (setting, settings, kind) {
        last = setting;
    }
    return last;
}

Table setting_names(Arena *arena, const Settings *settings, SettingKind kind) {
    Table names = {.arena = arena};
    for_each_setting (setting, settings, kind) {
        for_each_child (name, term_arguments(setting->term)) {
            *table_at(&names, name->symbol, 0) = true;
        }
    }
    return names;
}

void check_setting_features(Context *context, const Setting *setting, const char *known) {
    for_each_child (part, setting->term) {
        const Slice name = symbol_slice(context, part->symbol);
        const char *found = strstr(known + 1, name.start);
        while (found != NULL && name.length > 0 &&
               (found[-1] != ' ' || found[name.length] != ' ')) {
            found = strstr(found + 1, name.start);
        }
        if (part->kind == TERM_FEATURE && (found == NULL || part[1].kind != TERM_CONSTANT)) {
            diagnose(context, setting->location,
                     "'%s' is wrong here; each of these can have one name or string:%s", name.start,
                     known);
        }
    }
}

Symbol setting_symbol(Context *context, const Setting *setting, const char *feature,
                      const char *otherwise) {
    const Term *value = term_feature(setting->term, symbol_of(context, feature));
    return value != NULL && value->kind == TERM_CONSTANT ? value->symbol
                                                         : symbol_of(context, otherwise);
}

NumberSlice path_of_text(Arena *arena, Slice text) {
    Symbols path = {0};
    for (const char *at = text.start, *end = at + text.length; at < end;) {
        const char *dot = memchr(at, '.', (size_t)(end - at));
        dot = dot == NULL ? end : dot;
        vector_push(arena, &path, symbol_intern(arena_context(arena), at, (size_t)(dot - at)));
        at = dot + 1;
    }
    return numbers_slice(&path);
}

NumberSlice setting_path(Arena *arena, const Setting *setting, const char *feature,
                         const char *otherwise) {
    Context *context = arena_context(arena);
    return path_of_text(
        arena, symbol_slice(context, setting_symbol(context, setting, feature, otherwise)));
}

void check_path(Arena *arena, const Types *types, NumberSlice path, Location location) {
    Context *context = arena_context(arena);
    for (uint32_t i = 0; i < path.count; i++) {
        if (types == NULL || feature_introducer(types, path.items[i]) == TOP_TYPE) {
            diagnose(context, locate_name(context, location, path.items[i]),
                     "this setting needs a feature '%s', but no type has one%s",
                     symbol_text(context, path.items[i]),
                     types == NULL ? "" : advise_on_feature(arena, types, path.items[i]));
        }
    }
}
