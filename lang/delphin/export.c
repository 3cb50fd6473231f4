/*
 * Writes a grammar that was read from TDL as vlot, with the same answers. Names stay as they are,
 * since trees and meanings show them. All that TDL says of one feature is gathered in one place.
 */
#include "lang/import/import.h"

#include "runtime/base/source.h"

#include <ctype.h>

enum { LINE_WIDTH = 100, INDENT = 2, DEEPEST_INDENT = 60 };

typedef struct {
    Arena *arena; /* for the declaration at hand */
    Context *context;
    const Types *types;
    Text *text;
    Table variables, taken; /* the new name of each, and those that are in use */
    TypeId declared;        /* the type whose own features are being written, or NONE */
    bool is_flat;           /* all goes on one line */
    const Source *file;     /* of the last declaration */
} Writer;

/* The conjuncts that describe one value. */
typedef struct {
    Terms others, features;
} Conjuncts;

static void write_value(Writer *writer, Conjuncts value, uint32_t indent);

static void gather(Arena *arena, Conjuncts *conjuncts, const Term *term) {
    if (term->kind == TERM_BOTH || (term->kind == TERM_STRUCTURE && term_arguments(term) == NULL)) {
        for_each_child (part, term) {
            gather(arena, conjuncts, part);
        }
    } else if (term->kind != TERM_VARIABLE || term->symbol != NO_SYMBOL) {
        vector_push(arena, term->kind == TERM_FEATURE ? &conjuncts->features : &conjuncts->others,
                    term);
    }
}

static Conjuncts conjuncts_of(const Writer *writer, const Term *term) {
    Conjuncts conjuncts = {0};
    gather(writer->arena, &conjuncts, term);
    return conjuncts;
}

/* Takes the first feature out, wherever it stands, and returns its value. */
static Conjuncts take_feature(const Writer *writer, Terms *features) {
    const Symbol name = features->items[0]->symbol;
    Conjuncts value = {0};
    Terms rest = {0};
    for (uint32_t i = 0; i < features->count; i++) {
        if (features->items[i]->symbol == name) {
            gather(writer->arena, &value, features->items[i] + 1);
        } else {
            vector_push(writer->arena, &rest, features->items[i]);
        }
    }
    *features = rest;
    return value;
}

static bool has_one_feature(Conjuncts value) {
    bool is_one = value.others.count == 0 && value.features.count > 0;
    for (uint32_t i = 1; i < value.features.count; i++) {
        is_one &= value.features.items[i]->symbol == value.features.items[0]->symbol;
    }
    return is_one;
}

static void write_name(const Writer *writer, Symbol name) {
    static const char keywords[] = " and as break catch continue else false fn for if import in "
                                   "let match nil not or return throw true try while with ";
    const char *spelling = symbol_text(writer->context, name);
    if (strstr(keywords, format_string(writer->arena, " %s ", spelling)) != NULL ||
        spelling[0] == '-' ||
        (isdigit((unsigned char)spelling[0]) && strchr(spelling, '.') != NULL)) {
        text_add_quoted(writer->text, slice_of(spelling));
    } else {
        term_print(writer->text, &(Term){TERM_CONSTANT, 0, name, 1});
    }
}

static void write_variable(Writer *writer, Symbol tag) {
    if (table_get(&writer->variables, tag, 0) == NONE) {
        Text name = {.arena = writer->arena};
        for (const char *at = symbol_text(writer->context, tag); *at != '\0'; at++) {
            text_format(&name, "%.*s", *at != '\'', isalnum((unsigned char)*at) ? at : "_");
        }
        while (table_get(&writer->taken, symbol_of(writer->context, text_string(&name)), 0) !=
               NONE) {
            text_add(&name, "'");
        }
        const Symbol chosen = symbol_of(writer->context, text_string(&name));
        *table_at(&writer->taken, chosen, 0) = true;
        *table_at(&writer->variables, tag, 0) = chosen;
    }
    text_format(writer->text, "?%s",
                symbol_text(writer->context, table_get(&writer->variables, tag, 0)));
}

static void write_conjunct(Writer *writer, const Term *term, uint32_t indent) {
    if (term->kind == TERM_VARIABLE) {
        write_variable(writer, term->symbol);
    } else if (term->kind == TERM_CONSTANT && term->flags == TERM_CLOSED) {
        const bool is_type = type_named(writer->types, term->symbol) != TOP_TYPE;
        text_add(writer->text, is_type ? "string(" : "");
        text_add_quoted(writer->text, symbol_slice(writer->context, term->symbol));
        text_add(writer->text, is_type ? ")" : "");
    } else if (term->kind == TERM_CONSTANT) {
        write_name(writer, term->symbol);
    } else if (term->kind == TERM_CHOICE) {
        for_each_child (alternative, term) {
            text_add(writer->text, alternative == term + 1 ? "(" : "\n    | (");
            write_value(writer, conjuncts_of(writer, alternative), indent + INDENT);
            text_add(writer->text, ")");
        }
    } else {
        term_print(writer->text, term);
    }
}

static void write_feature(Writer *writer, Terms *features, TypeId declared, uint32_t indent) {
    Symbols path = {0};
    Conjuncts value = {.features = *features};
    const bool is_introduced =
        feature_introducer(writer->types, features->items[0]->symbol) == declared;
    do {
        vector_push(writer->arena, &path, value.features.items[0]->symbol);
        value = take_feature(writer, path.count == 1 ? features : &value.features);
    } while (!is_introduced && has_one_feature(value));
    const Term *only =
        value.others.count == 1 && value.features.count == 0 ? value.others.items[0] : NULL;
    const bool is_sign = !is_introduced && only != NULL && only->kind == TERM_CONSTANT &&
                         only->flags == 0 &&
                         (only->symbol == SYMBOL_PLUS || only->symbol == SYMBOL_MINUS);
    text_add(writer->text, is_sign ? symbol_text(writer->context, only->symbol) : "");
    for (uint32_t i = 0; i < path.count; i++) {
        text_add(writer->text, i == 0 ? "" : ".");
        if (path.count > 1 &&
            isdigit((unsigned char)symbol_text(writer->context, path.items[i])[0])) {
            text_add_quoted(writer->text, symbol_slice(writer->context, path.items[i]));
        } else {
            write_name(writer, path.items[i]);
        }
    }
    if (!is_sign) {
        text_add(writer->text, is_introduced ? ": " : "=");
        write_value(writer, value, indent);
    }
}

static uint32_t column_of(const Text *text) {
    uint32_t column = 0;
    while (column < text->count && text->items[text->count - 1 - column] != '\n') {
        column++;
    }
    return column;
}

static void write_bracket(Writer *writer, Terms features, TypeId declared, uint32_t indent) {
    for (const char *before = "["; features.count > 0; before = writer->is_flat ? ", " : ",") {
        text_add(writer->text, before);
        if (!writer->is_flat) {
            text_format(writer->text, "\n%*s", (int)(indent + INDENT), "");
        }
        write_feature(writer, &features, declared, indent + INDENT);
    }
    text_add(writer->text, "]");
}

/* They stand on one line if that is short enough, and else on one each. */
static void write_features(Writer *writer, Terms features, uint32_t indent) {
    const TypeId declared = writer->declared;
    const uint32_t start = writer->text->count;
    const bool was_flat = writer->is_flat;
    writer->declared = NONE;
    writer->is_flat = true;
    write_bracket(writer, features, declared, indent);
    writer->is_flat = was_flat;
    if (!was_flat && column_of(writer->text) + 2 > LINE_WIDTH && indent < DEEPEST_INDENT) {
        writer->text->count = start;
        write_bracket(writer, features, declared, indent);
    }
}

/* Variables come first, so that the features can follow the last type. */
static void write_value(Writer *writer, Conjuncts value, uint32_t indent) {
    const Term *last = NULL;
    for (uint32_t i = 0; i < 2 * value.others.count; i++) {
        const Term *conjunct = value.others.items[i % value.others.count];
        if ((conjunct->kind == TERM_VARIABLE) == (i < value.others.count)) {
            text_add(writer->text, last == NULL ? "" : " & ");
            write_conjunct(writer, last = conjunct, indent);
        }
    }
    if (value.features.count > 0) {
        text_add(writer->text,
                 last == NULL || (last->kind == TERM_CONSTANT && last->flags == 0) ? "" : " & ");
        write_features(writer, value.features, indent);
    } else if (last == NULL) {
        text_add(writer->text, "_");
    }
}

/* A comment says which file the declarations that follow are from. */
static void begin_declaration(Writer *writer, Location location, const char *keyword) {
    arena_close(writer->arena);
    writer->arena = arena_open(writer->context);
    writer->variables = writer->taken = (Table){.arena = writer->arena};
    if (location.source != NULL && location.source != writer->file) {
        const char *slash = strrchr(location.source->name, '/');
        const char *name = slash != NULL ? slash + 1 : location.source->name;
        text_format(writer->text, "\n\n  # %.*s", (int)strcspn(name, "\r\n"), name);
        writer->file = location.source;
    }
    text_format(writer->text, "\n  %s", keyword);
}

static void write_type(Writer *writer, const TypeDeclaration *type) {
    begin_declaration(writer, type->location, "type ");
    Conjuncts own = conjuncts_of(writer, type->constraint);
    write_name(writer, type->name);
    if (own.features.count > 0) {
        writer->declared = type_named(writer->types, type->name);
        write_features(writer, own.features, INDENT);
    }
    if (own.others.count > 0) {
        text_add(writer->text, ": ");
        write_value(writer, (Conjuncts){.others = own.others}, INDENT);
    }
}

static void write_rule(Writer *writer, const Rule *rule) {
    begin_declaration(writer, rule->location,
                      rule->is_entry     ? ""
                      : rule->is_lexical ? "lexical rule "
                                         : "rule ");
    if (open_word(rule->daughters) != NULL) {
        write_variable(writer, open_word(rule->daughters)->symbol);
    } else if (rule->is_entry) {
        print_words_quoted(writer->text, rule->daughters);
    }
    text_add(writer->text, rule->is_entry ? " as " : "");
    write_name(writer, rule->name);
    text_add(writer->text, ": ");
    write_value(writer, conjuncts_of(writer, rule->mother), INDENT);
    for (uint32_t i = 1; !rule->is_entry && i < rule->daughters->size; i++) {
        text_add(writer->text, i == 1 ? " -> " : " ");
        write_variable(writer, rule->daughters[i].symbol);
    }
}

/* Adds an element of a list, on a new line if this one is full. */
static void write_element(Writer *writer, bool is_first, const char *element) {
    const bool fits = column_of(writer->text) + strlen(element) + 3 <= LINE_WIDTH;
    text_format(writer->text, "%s%s", is_first ? "" : fits ? ", " : ",\n    ", element);
}

/* The changes of one rule go in one declaration. */
static void write_change(Writer *writer, const Setting *setting, const Setting *previous) {
    const bool is_first = previous == NULL || previous->kind != SETTING_SPELL ||
                          !term_equal(setting_part(previous, 0), setting_part(setting, 0));
    if (is_first) {
        begin_declaration(writer, setting->location, "spell ");
        write_name(writer, setting_part(setting, 0)->symbol);
        text_add(writer->text, ": ");
    }
    Text change = {.arena = writer->arena};
    text_add_quoted(&change, symbol_slice(writer->context, setting_part(setting, 1)->symbol));
    text_add(&change, " -> ");
    text_add_quoted(&change, symbol_slice(writer->context, setting_part(setting, 2)->symbol));
    write_element(writer, is_first, text_string(&change));
}

/* A part that names a file gets an absolute path, since the output can be put in any folder. */
static const Term *with_absolute_path(Writer *writer, const Setting *setting, const Term *part) {
    const bool names_file = setting->kind == SETTING_MODEL ||
                            (setting->kind == SETTING_TOKENS && part->kind == TERM_FEATURE &&
                             strcmp(symbol_text(writer->context, part->symbol), "tagger") == 0);
    const Term *name = term_after(part) - 1;
    if (!names_file || setting->location.source == NULL || name->kind != TERM_CONSTANT ||
        symbol_length(writer->context, name->symbol) == 0) {
        return part;
    }
    const char *path =
        path_made_absolute(writer->arena, path_beside(writer->arena, setting->location.source->path,
                                                      symbol_text(writer->context, name->symbol)));
    if (path == NULL) {
        return part;
    }
    Term *copy = (Term *)term_copy(writer->arena, part);
    copy[name - part].symbol = symbol_of(writer->context, path);
    return copy;
}

static void write_setting(Writer *writer, const Setting *setting) {
    const SettingKind kind = setting->kind;
    const Term *arguments = term_arguments(setting->term);
    begin_declaration(writer, setting->location, "set ");
    text_add(writer->text, setting_name(kind));
    if (setting->term->size == 1) {
        return;
    }
    text_add(writer->text, arguments != NULL ? "(" : "[");
    bool has_descriptions = kind == SETTING_GENERATION_START;
    for (uint32_t i = 0; arguments != NULL && i < arguments->size; i++) {
        has_descriptions |= arguments[i].kind == TERM_FEATURE;
    }
    const Term *first = arguments != NULL ? arguments + 1 : setting->term + 2;
    for (const Term *part = first; part < term_after(setting->term); part = term_after(part)) {
        if (has_descriptions) {
            text_add(writer->text, part == first ? "" : ", ");
            write_value(writer, conjuncts_of(writer, part), INDENT);
        } else {
            write_element(writer, part == first,
                          term_string(writer->arena, with_absolute_path(writer, setting, part)));
        }
    }
    text_add(writer->text, arguments != NULL ? ")" : "]");
}

void export_tdl(Text *text, const Grammar *grammar) {
    Context *context = arena_context(text->arena);
    Writer writer = {arena_open(context), context, grammar->ready_types, text, .declared = NONE};
    assert(writer.types != NULL);
    text_add(text, "# Converted from TDL.\ngrammar converted {");
    /* An MRS shows its roles in the order in which their names were first met. */
    for (uint32_t i = 0; i < grammar->types.count; i++) {
        write_type(&writer, grammar->types.items[i]);
    }
    begin_declaration(&writer, grammar->start.location, "start ");
    write_value(&writer, conjuncts_of(&writer, grammar->start.term), INDENT);
    for (uint32_t i = 0; i < grammar->rules.count; i++) {
        write_rule(&writer, grammar->rules.items[i]);
    }
    for (uint32_t i = 0; i < grammar->settings.count; i++) {
        const Setting *setting = &grammar->settings.items[i];
        if (setting->kind == SETTING_SPELL) {
            write_change(&writer, setting, i == 0 ? NULL : setting - 1);
        } else {
            write_setting(&writer, setting);
        }
    }
    text_add(text, "\n}\n");
    arena_close(writer.arena);
}
