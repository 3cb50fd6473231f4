/* Turns the options of ACE's configuration into settings. */
#include "lang/delphin/tdl.h"

const Option *tdl_option(const Tdl *tdl, const char *name) {
    const uint32_t number = table_get(&tdl->option_numbers, symbol_of(tdl->context, name), 0);
    return number == NONE || tdl->options.items[number].values.count == 0
               ? NULL
               : &tdl->options.items[number];
}

Symbol tdl_option_name(const Tdl *tdl, const char *name, const char *otherwise) {
    const Option *option = tdl_option(tdl, name);
    return symbol_in_lower_case(tdl->context, option != NULL ? option->values.items[0]
                                                             : symbol_of(tdl->context, otherwise));
}

/* The option's features but for the last `dropped`, with `separator` between. */
static const char *join_features(const Tdl *tdl, const char *name, const char *separator,
                                 uint32_t dropped, const char *otherwise) {
    const Option *option = tdl_option(tdl, name);
    Text text = {.arena = tdl->scratch};
    for (uint32_t i = 0; option != NULL && i + dropped < option->values.count; i++) {
        text_format(
            &text, "%s%s", i == 0 ? "" : separator,
            symbol_text(tdl->context, tdl_feature_name(tdl->context, option->values.items[i])));
    }
    return option == NULL ? otherwise : text_string(&text);
}

const char *tdl_option_path(const Tdl *tdl, const char *name, const char *otherwise) {
    return join_features(tdl, name, ".", 0, otherwise);
}

bool tdl_is_enabled(const Tdl *tdl, const char *name) {
    const Slice value = symbol_slice(tdl->context, tdl_option_name(tdl, name, "no"));
    return slice_equals(value, "yes") || slice_equals(value, "true") ||
           slice_equals(value, "enabled") || slice_equals(value, "on") || slice_equals(value, "1");
}

static void read_files(Tdl *tdl, const char *name, void (*read)(Tdl *tdl, const Source *source)) {
    const Option *option = tdl_option(tdl, name);
    for (uint32_t i = 0; option != NULL && i < option->values.count; i++) {
        const Source *source =
            tdl_open(tdl, symbol_text(tdl->context, option->values.items[i]), option->location);
        if (source != NULL) {
            read(tdl, source);
        }
    }
}

void tdl_begin_setting(Tdl *tdl, SettingKind kind) {
    tdl->builder.count = 0;
    term_open(&tdl->builder, TERM_STRUCTURE, NO_SYMBOL);
    term_add_leaf(&tdl->builder, TERM_CONSTANT, symbol_of(tdl->context, setting_name(kind)));
    term_open(&tdl->builder, TERM_ARGUMENTS, NO_SYMBOL);
}

void tdl_add_setting(Tdl *tdl, SettingKind kind, Location location) {
    term_close(&tdl->builder, 2);
    term_close(&tdl->builder, 0);
    grammar_add_setting(tdl->grammar,
                        (Setting){kind, tdl->builder.items + (tdl->builder.count == 3), location});
}

void tdl_set(Tdl *tdl, SettingKind kind, Location location, const Symbol *names, uint32_t count) {
    tdl_begin_setting(tdl, kind);
    for (uint32_t i = 0; i < count; i++) {
        term_add_leaf(&tdl->builder, TERM_CONSTANT, names[i]);
    }
    tdl_add_setting(tdl, kind, location);
}

/* `parts` has each feature and then its value. One that is empty is left out. */
static void set_features(Tdl *tdl, SettingKind kind, const char *const *parts, size_t count,
                         const Option *option) {
    TermBuilder *builder = &tdl->builder;
    tdl_begin_setting(tdl, kind);
    builder->count--;
    for (size_t i = 0; i < count; i += 2) {
        if (parts[i + 1][0] != '\0') {
            term_add(builder,
                     (Term[]){{TERM_FEATURE, 0, symbol_of(tdl->context, parts[i]), 2},
                              {TERM_CONSTANT, 0, symbol_of(tdl->context, parts[i + 1]), 1}});
        }
    }
    term_close_sorted(builder, 0);
    grammar_add_setting(tdl->grammar, (Setting){kind, builder->items, option->location});
}

static const char *type_option(const Tdl *tdl, const char *name, const char *otherwise) {
    return symbol_text(tdl->context, tdl_option_name(tdl, name, otherwise));
}

void tdl_declare_meanings(Tdl *tdl) {
    const Option *path = tdl_option(tdl, "semantics-path");
    const char *const parts[] = {
        "path",
        tdl_option_path(tdl, "semantics-path", ""),
        "rule_path",
        join_features(tdl, "rule-rels-path", ".", 1, ""),
        "variable",
        type_option(tdl, "semarg-type", ""),
        "null",
        symbol_text(tdl->context, tdl->null),
        "hook",
        tdl_option_path(tdl, "mrs-hook-path", ""),
        "rels",
        tdl_option_path(tdl, "mrs-rels-list", ""),
        "hcons",
        tdl_option_path(tdl, "mrs-hcons-list", ""),
        "icons",
        tdl_is_enabled(tdl, "enable-icons") ? tdl_option_path(tdl, "mrs-icons-list", "ICONS.LIST")
                                            : "",
        "left",
        tdl_option_path(tdl, "icons-left", ""),
        "right",
        tdl_option_path(tdl, "icons-right", ""),
        "top",
        tdl_option(tdl, "invent-ltop") == NULL || tdl_is_enabled(tdl, "invent-ltop")
            ? type_option(tdl, "top-hcons-type", "")
            : "none",
        "hide",
        join_features(tdl, "mrs-deleted-roles", " ", 0, ""),
    };
    if (path != NULL) {
        set_features(tdl, SETTING_MRS, parts, COUNT_OF(parts), path);
    }
}

static const char *feature_if_declared(const Tdl *tdl, const char *name) {
    return feature_introducer(tdl->grammar->ready_types, symbol_of(tdl->context, name)) != TOP_TYPE
               ? name
               : "";
}

/* Generation uses only the generic entries that the configuration lists. */
static void declare_generics(Tdl *tdl) {
    const Option *options[] = {tdl_option(tdl, "generic-les-for-semantic-index"),
                               tdl_option(tdl, "generic-les-by-part-of-speech")};
    Symbols listed = {0};
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        for (uint32_t j = 0; options[i] != NULL && j < options[i]->values.count; j++) {
            Slice rest = symbol_slice(tdl->context, options[i]->values.items[j]);
            Slice word = rest;
            slice_next_word(&rest, &word);
            const Definition *entry =
                tdl_find(tdl, symbol_intern(tdl->context, word.start, word.length), false);
            numbers_append(tdl->scratch, &listed, entry == NULL ? NULL : &entry->name,
                           entry != NULL);
            if (entry != NULL && slice_next_word(&rest, &word)) {
                const Symbol parts[] = {
                    entry->name,
                    symbol_of(tdl->context, format_string(tdl->scratch, "^_([^_]+)_\\Q%.*s\\E(_|$)",
                                                          (int)word.length, word.start))};
                tdl_set(tdl, SETTING_GENERIC, options[i]->location, parts, COUNT_OF(parts));
            }
        }
    }
    Symbols others = {0};
    for (const Definition *own = tdl->definitions.items; own != vector_end(&tdl->definitions);
         own++) {
        numbers_append(tdl->scratch, &others, &own->name,
                       own->status == STATUS_GENERIC_ENTRY && !numbers_contain(&listed, own->name));
    }
    if (others.count > 0) {
        tdl_set(tdl, SETTING_PARSE_ONLY, tdl->grammar->location, others.items, others.count);
    }
}

static void declare_tokens(Tdl *tdl) {
    const Option *tagger =
        tdl_is_enabled(tdl, "english-pos-tagger") ? tdl_option(tdl, "post-model-path") : NULL;
    const char *const parts[] = {
        "type",
        type_option(tdl, "token-type", ""),
        "null",
        symbol_text(tdl->context, tdl->null),
        "form",
        tdl_option_path(tdl, "token-form-path", ""),
        "id",
        tdl_option_path(tdl, "token-id-path", ""),
        "from",
        tdl_option_path(tdl, "token-from-path", ""),
        "to",
        tdl_option_path(tdl, "token-to-path", ""),
        "tags",
        tdl_option_path(tdl, "token-postags-path", ""),
        "probabilities",
        tdl_option_path(tdl, "token-posprobs-path", ""),
        "list",
        tdl_option_path(tdl, "lexicon-tokens-path", ""),
        "last",
        tdl_option_path(tdl, "lexicon-last-token-path", ""),
        "word",
        tdl_option_path(tdl, "orth-path", ""),
        "tagger",
        tagger == NULL ? "" : symbol_text(tdl->context, tagger->values.items[0]),
        "constant",
        feature_if_declared(tdl, "+CARG"),
        "predicate",
        feature_if_declared(tdl, "+PRED"),
        "context",
        tdl_option_path(tdl, "lattice-mapping-context-path", ""),
        "input",
        tdl_option_path(tdl, "lattice-mapping-input-path", ""),
        "output",
        tdl_option_path(tdl, "lattice-mapping-output-path", ""),
        "position",
        tdl_option_path(tdl, "lattice-mapping-position-path", ""),
    };
    if (tdl_is_enabled(tdl, "token-mapping")) {
        set_features(tdl, SETTING_TOKENS, parts, COUNT_OF(parts), tdl_option(tdl, "token-mapping"));
        declare_generics(tdl);
        /* ACE joins these in every grammar, but only a mapping of tokens can take them apart again.
         */
        const Symbol joins[] = {symbol_of(tdl->context, "(-) | (')"),
                                symbol_of(tdl->context, "\\1\\2")};
        tdl_set(tdl, SETTING_JOIN, tdl_option(tdl, "token-mapping")->location, joins,
                COUNT_OF(joins));
    }
}

static void list_features(Tdl *tdl, const char *option, const char *except, Symbols *features) {
    Slice names = slice_of(join_features(tdl, option, " ", 0, ""));
    for (Slice name; slice_next_word(&names, &name);) {
        const Symbol feature = symbol_intern(tdl->context, name.start, name.length);
        const char *padded =
            format_string(tdl->scratch, " %s ", symbol_text(tdl->context, feature));
        if (strstr(except, padded) == NULL && !numbers_contain(features, feature)) {
            vector_push(tdl->scratch, features, feature);
        }
    }
}

/*
 * A restrictor never changes a result here, so it can have more than the configuration asks. A
 * rule's own meaning and the operands of the Matrix's computing types only record how a phrase was
 * made. The lists of an MRS are hidden in any case.
 */
static void declare_restrictor(Tdl *tdl, Location location) {
    static const char *const operands[] = {"APPEND", "OR", "AND"};
    const char *lists = format_string(tdl->scratch, " RELS HCONS ICONS %s ",
                                      tdl_option_path(tdl, "orth-path", "STEM"));
    const Option *own = tdl_option(tdl, "rule-rels-path");
    Symbols names = {0};
    list_features(tdl, "parsing-packing-restrictor", lists, &names);
    list_features(tdl, "generation-packing-restrictor", lists, &names);
    static const char *const places[] = {"token-id-path", "token-from-path", "token-to-path"};
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        list_features(tdl, places[i], "", &names);
    }
    if (own != NULL && own->values.count == 2) {
        vector_push(tdl->scratch, &names, tdl_feature_name(tdl->context, own->values.items[0]));
    }
    for (size_t i = 0; i < COUNT_OF(operands); i++) {
        vector_push(tdl->scratch, &names, symbol_of(tdl->context, operands[i]));
    }
    uint32_t kept = 0;
    for (uint32_t i = 0; i < names.count; i++) {
        names.items[kept] = names.items[i];
        kept += feature_introducer(tdl->grammar->ready_types, names.items[i]) != TOP_TYPE;
    }
    if (kept > 0) {
        tdl_set(tdl, SETTING_RESTRICT, location, names.items, kept);
    }
}

/* The file has names of entries or rules. It may be older than the grammar. */
static void read_ignored(Tdl *tdl, const Source *source) {
    TextCursor cursor = text_cursor_create(tdl->scratch, source);
    Symbols names = {0};
    for (tdl_skip_space(&cursor); cursor.at < cursor.end; tdl_skip_space(&cursor)) {
        const Symbol name = tdl_read_name(&cursor, AS_WRITTEN);
        const Definition *definition = tdl_find(tdl, name, false);
        cursor.at += name == NO_SYMBOL;
        if (definition != NULL) {
            vector_push(tdl->scratch, &names, definition->name);
        }
    }
    if (names.count > 0) {
        tdl_set(tdl, SETTING_PARSE_ONLY, (Location){source, 0}, names.items, names.count);
    }
}

static void declare_filters(Tdl *tdl) {
    const Option *spanning = tdl_option(tdl, "spanning-only-rules");
    const Option *paths = tdl_option(tdl, "chart-dependencies");
    const Option *idioms = tdl_option(tdl, "non-idiom-root");
    Symbols names = {0};
    for (uint32_t i = 0; spanning != NULL && i < spanning->values.count; i++) {
        const Definition *rule = tdl_find(tdl, spanning->values.items[i], false);
        if (rule != NULL) {
            vector_push(tdl->scratch, &names, rule->name);
        }
    }
    if (names.count > 0) {
        tdl_set(tdl, SETTING_SPANNING, spanning->location, names.items, names.count);
    }
    names.count = 0;
    for (uint32_t i = 0; paths != NULL && i < paths->values.count; i++) {
        Text path = {.arena = tdl->scratch};
        Slice features =
            symbol_slice(tdl->context, tdl_feature_name(tdl->context, paths->values.items[i]));
        for (Slice feature; slice_next_word(&features, &feature);) {
            text_format(&path, "%s%.*s", path.count == 0 ? "" : ".", (int)feature.length,
                        feature.start);
        }
        vector_push(tdl->scratch, &names, symbol_of(tdl->context, text_string(&path)));
        if (i % 2 == 1) {
            tdl_set(tdl, SETTING_DEPENDS, paths->location, names.items + i - 1, 2);
        }
    }
    if (idioms != NULL) {
        tdl_set(tdl, SETTING_IDIOMATIC, idioms->location,
                &(Symbol){symbol_of(tdl->context, "[_-]i$")}, 1);
    }
}

void tdl_declare_options(Tdl *tdl) {
    const Location location = tdl->grammar->location;
    const Option *most = tdl_option(tdl, "ortho-max-rules");
    Symbols daughters = {0};
    list_features(tdl, "deleted-daughters", "", &daughters);
    if (daughters.count > 0) {
        tdl_set(tdl, SETTING_DAUGHTERS, location, daughters.items, daughters.count);
    }
    if (most != NULL) {
        tdl_set(tdl, SETTING_MOST_AFFIXES, most->location, most->values.items, 1);
    }
    tdl_set(tdl, SETTING_IGNORE_CASE, location, NULL, 0);
    tdl_set(tdl, SETTING_CAPITALISE, location, NULL, 0);
    tdl_set(tdl, SETTING_LENIENT_SPELLING, location, NULL, 0);
    tdl_set(tdl, SETTING_NEEDS_RULE, location, NULL, 0);
    declare_restrictor(tdl, location);
    declare_tokens(tdl);
    read_files(tdl, "preprocessor", tdl_read_repp);
    read_files(tdl, "variable-property-mapping", tdl_read_vpm);
    read_files(tdl, "semantic-interface-2016", tdl_read_semi);
    read_files(tdl, "irregular-forms", tdl_read_irregular_forms);
    read_files(tdl, "generation-ignore-lexemes", read_ignored);
    read_files(tdl, "generation-ignore-rules", read_ignored);
    read_files(tdl, "generation-ignore-signs", read_ignored);
    declare_filters(tdl);
    const Option *model = tdl_option(tdl, "maxent-model");
    if (model != NULL) {
        tdl_set(tdl, SETTING_MODEL, model->location, model->values.items, 1);
    }
    if (tdl_option(tdl, "generation-fixup-rules") != NULL) {
        warn(tdl->context, tdl_option(tdl, "generation-fixup-rules")->location,
             "vlot does not apply generation-fixup-rules");
    }
}
