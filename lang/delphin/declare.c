/* Turns TDL's definitions into types, rules, entries and settings. */
#include "lang/delphin/tdl.h"

#include "lang/import/import.h"
#include "runtime/base/suggest.h"
#include "runtime/grammar/compiled.h"
#include "runtime/grammar/patterns.h"
#include "runtime/term/snapshot.h"

typedef struct {
    Tdl *tdl;
    Describer describer;
    NumberSlice orthography; /* the path */
    bool has_orthography;    /* all its features exist */
    Symbol daughters;        /* the feature */
    Numbers elements;
} Declarer;

static const char *advise_on_name(const Tdl *tdl, Symbol name, Status status) {
    Context *context = tdl->context;
    Suggester suggester = suggester_start(symbol_slice(context, name));
    for (uint32_t i = 0; i < tdl->definitions.count; i++) {
        const Definition *definition = &tdl->definitions.items[i];
        if (definition->status == status && !definition->is_addendum) {
            suggester_offer(&suggester, symbol_slice(context, definition->name));
        }
    }
    return suggester_advice(&suggester, tdl->scratch);
}

static void report_undefined(Tdl *tdl, Symbol name, Location location) {
    Context *context = tdl->context;
    diagnose(context, locate_name(context, location, name), "there is no type '%s'%s",
             symbol_text(context, name),
             tdl_find(tdl, name, false) != NULL ? "; that is an instance"
                                                : advise_on_name(tdl, name, STATUS_TYPE));
}

/* A type that is missing is reported once. It is then declared as faulty, which stops the echoes.
 */
static void check_type(Tdl *tdl, Table *missing, Symbol name, Location location) {
    if (table_get(&tdl->latest, name, true) == NONE && table_get(missing, name, 0) == NONE) {
        *table_at(missing, name, 0) = true;
        report_undefined(tdl, name, location);
        grammar_add_type(tdl->grammar,
                         &(TypeDeclaration){name, &(Term){TERM_VARIABLE, 0, NO_SYMBOL, 1},
                                            .location = location, .is_faulty = true});
    }
}

/* An addendum is lost with the definition that it was added to. */
static bool is_in_force(const Tdl *tdl, const Definition *definition) {
    const Definition *latest =
        definition->is_addendum ? tdl_find(tdl, definition->name, definition->status == STATUS_TYPE)
                                : NULL;
    return !definition->is_replaced && (latest == NULL || latest < definition || !latest->replaces);
}

static void declare_types(Tdl *tdl) {
    Table missing = {.arena = tdl->scratch};
    *table_at(&missing, symbol_of(tdl->context, "string"), 0) = true;
    /* Each list brings these names with it, but only the configuration writes them. */
    static const char *const lists[] = {"list-type", "cons-type", "null-type"};
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        if (tdl_option(tdl, lists[i]) != NULL && !tdl->lacks_files) {
            check_type(tdl, &missing, tdl_option_name(tdl, lists[i], ""),
                       tdl_option(tdl, lists[i])->location);
        }
    }
    for (const Definition *own = tdl->definitions.items; own != vector_end(&tdl->definitions);
         own++) {
        if (!is_in_force(tdl, own)) {
            continue;
        }
        if (own->status == STATUS_TYPE && own->name != tdl->top) {
            check_type(tdl, &missing, own->name, own->location);
            grammar_add_type(
                tdl->grammar,
                &(TypeDeclaration){own->name,
                                   own->term != NULL ? own->term
                                                     : &(Term){TERM_VARIABLE, 0, NO_SYMBOL, 1},
                                   NULL, own->location, true, .is_faulty = own->term == NULL});
        } else if (own->is_addendum) {
            diagnose(tdl->context, own->location, "only a type can be added to with :+");
        }
        for (uint32_t i = 0; own->term != NULL && i < own->term->size; i++) {
            if (own->term[i].kind == TERM_CONSTANT && own->term[i].flags != TERM_CLOSED) {
                check_type(tdl, &missing, own->term[i].symbol, own->location);
            }
        }
    }
}

/* Puts the instance on the heap, and lists the elements at the path. False after a diagnosis. */
static bool read_list(Declarer *declarer, const Definition *definition, NumberSlice path) {
    Heap *heap = &declarer->describer.matcher.heap;
    describer_clear(&declarer->describer);
    const Address root = heap_add_variable(heap);
    declarer->elements.count = 0;
    if (!describe_or_report(&declarer->describer, root, definition->term, definition->location)) {
        return false;
    }
    if (!heap_is_acyclic(heap)) {
        diagnose(declarer->tdl->context, definition->location, "a value here would contain itself");
        return false;
    }
    const Address list = heap_find_path(heap, root, path);
    list_typed_elements(heap, list, &declarer->elements);
    /* Some grammars give an entry's spelling as one string, or in a difference list. */
    if (declarer->elements.count == 0 && list != NONE) {
        list_typed_elements(heap, heap_find_feature(heap, list, declarer->tdl->start),
                            &declarer->elements);
        numbers_append(heap->arena, &declarer->elements, &list,
                       heap_string(heap, list).start != NULL);
    }
    return true;
}

static bool add_words(Declarer *declarer, const Definition *definition) {
    TermBuilder *words = &declarer->tdl->builder;
    for (uint32_t i = 0; i < declarer->elements.count; i++) {
        const Slice word =
            heap_string(&declarer->describer.matcher.heap, declarer->elements.items[i]);
        if (word.start == NULL) {
            words->count = 1;
            break;
        }
        term_add_words(words, word);
    }
    if (words->count == 1) {
        warn(declarer->tdl->context, definition->location,
             "this entry is not used, since it has no word at %s",
             tdl_option_path(declarer->tdl, "orth-path", "STEM"));
    }
    return words->count > 1;
}

static void declare_entry(Declarer *declarer, const Definition *definition) {
    Tdl *tdl = declarer->tdl;
    TermBuilder *words = &tdl->builder;
    const bool is_generic = definition->status == STATUS_GENERIC_ENTRY;
    if (!read_list(declarer, definition, declarer->orthography) ||
        (is_generic && !tdl_is_enabled(tdl, "token-mapping"))) {
        return;
    }
    words->count = 0;
    term_open(words, TERM_SEQUENCE, NO_SYMBOL);
    if (is_generic) {
        term_add(words, (Term[]){{TERM_STRUCTURE, 0, NO_SYMBOL, 4},
                                 {TERM_CONSTANT, 0, SYMBOL_ANY_WORD, 1},
                                 {TERM_ARGUMENTS, 0, NO_SYMBOL, 2},
                                 {TERM_VARIABLE, 0, symbol_of(tdl->context, "word'"), 1}});
    } else if (!declarer->has_orthography || !add_words(declarer, definition)) {
        return;
    }
    term_close(words, 0);
    grammar_add(tdl->grammar, &(Rule){definition->term, words->items, .name = definition->name,
                                      .location = definition->location, .is_entry = true});
}

static Term daughter_variable(Context *context, uint32_t position) {
    return (Term){TERM_VARIABLE, 0, symbol_format(context, "d%u'", position + 1), 1};
}

/* Adds `[feature=[FIRST=?d1', REST=[FIRST=?d2']]]`, for the daughters from `position` on. */
static void add_daughter_list(Tdl *tdl, Symbol feature, uint32_t position, uint32_t count) {
    const uint32_t mark = term_open(&tdl->builder, TERM_FEATURE, feature);
    term_open(&tdl->builder, TERM_STRUCTURE, NO_SYMBOL);
    term_add_leaf(&tdl->builder, TERM_VARIABLE, NO_SYMBOL);
    term_add(&tdl->builder,
             (Term[]){{TERM_FEATURE, 0, tdl->first, 2}, daughter_variable(tdl->context, position)});
    if (position + 1 < count) {
        add_daughter_list(tdl, tdl->rest, position + 1, count);
    }
    term_close(&tdl->builder, mark + 1);
    term_close(&tdl->builder, mark);
}

static void declare_rule(Declarer *declarer, Definition *definition) {
    Tdl *tdl = declarer->tdl;
    TermBuilder *builder = &tdl->builder;
    const bool is_lexical =
        definition->status == STATUS_LEXICAL_RULE || definition->affix.source != NULL;
    if (!read_list(declarer, definition, (NumberSlice){&declarer->daughters, 1})) {
        return;
    }
    const uint32_t count = declarer->elements.count;
    if (count == 0 || count > (is_lexical ? 1 : NESTING_LIMIT)) {
        diagnose(tdl->context, definition->location, "this %s has %u daughters in its ARGS",
                 is_lexical ? "lexical rule" : "rule", count);
        return;
    }
    builder->count = 0;
    term_open(builder, TERM_BOTH, NO_SYMBOL);
    (definition->term->kind == TERM_BOTH ? term_add_children : term_add)(builder, definition->term);
    const uint32_t links = term_open(builder, TERM_STRUCTURE, NO_SYMBOL);
    term_add_leaf(builder, TERM_VARIABLE, NO_SYMBOL);
    add_daughter_list(tdl, declarer->daughters, 0, count);
    term_close(builder, links);
    term_close(builder, 0);
    const uint32_t daughters = term_open(builder, TERM_SEQUENCE, NO_SYMBOL);
    for (uint32_t i = 0; i < count; i++) {
        vector_push(builder->arena, builder, daughter_variable(tdl->context, i));
    }
    term_close(builder, daughters);
    grammar_add(tdl->grammar,
                &(Rule){builder->items, builder->items + daughters, .name = definition->name,
                        .location = definition->location, .is_lexical = is_lexical});
    definition->is_declared = true;
    if (definition->affix.source != NULL) {
        TextCursor cursor = text_cursor_create(tdl->scratch, definition->affix.source);
        cursor.at += definition->affix.offset;
        tdl_read_affix(tdl, &cursor, definition->name);
    }
}

static void declare_setting(Tdl *tdl, SettingKind kind, const Definition *definition) {
    tdl_begin_setting(tdl, kind);
    term_add(&tdl->builder, definition->term);
    if (definition->status >= STATUS_TOKEN_RULE && definition->status <= STATUS_OUTPUT_RULE) {
        term_add_leaf(&tdl->builder, TERM_CONSTANT, definition->name);
    }
    tdl_add_setting(tdl, kind, definition->location);
}

static void declare_instance(Declarer *declarer, Definition *definition) {
    switch (definition->status) {
    case STATUS_ENTRY:
    case STATUS_GENERIC_ENTRY:
        declare_entry(declarer, definition);
        break;
    case STATUS_RULE:
    case STATUS_LEXICAL_RULE:
        declare_rule(declarer, definition);
        break;
    case STATUS_TOKEN_RULE:
        declare_setting(declarer->tdl, SETTING_MAP_TOKENS, definition);
        break;
    case STATUS_FILTER:
        declare_setting(declarer->tdl, SETTING_FILTER_ENTRIES, definition);
        break;
    case STATUS_OUTPUT_RULE:
        declare_setting(declarer->tdl, SETTING_MAP_WORDS, definition);
        break;
    case STATUS_IDIOM:
        declare_setting(declarer->tdl, SETTING_IDIOM, definition);
        break;
    case STATUS_TRIGGER:
        declare_setting(declarer->tdl, SETTING_TRIGGER, definition);
        break;
    default:
        break;
    }
}

/* Adds the most general subtypes of `type` that can never have the feature. */
static void add_types_without(TermBuilder *builder, const Types *types, TypeId type,
                              Symbol feature) {
    const uint32_t first = builder->count;
    for_each_subtype (subtype, types->items[type].subtypes) {
        bool is_new = types->items[subtype].declarations.count > 0 &&
                      type_meet(types, subtype, feature_introducer(types, feature)) == NONE;
        for (uint32_t i = first; i < builder->count && is_new; i++) {
            is_new = !type_subsumes(types, type_named(types, builder->items[i].symbol), subtype);
        }
        if (is_new) {
            term_add_leaf(builder, TERM_CONSTANT, types->items[subtype].name);
        }
    }
}

/*
 * ACE infers no type from the features of a root. So `+vp & [FORM fin]` allows a preposition, even
 * if only verbs have FORM, and grammars rely on that. Here it becomes an alternative.
 */
static void add_root(TermBuilder *builder, const Types *types, const Term *term) {
    const TypeId type =
        term->kind == TERM_STRUCTURE ? type_named(types, term_name(term)) : TOP_TYPE;
    const uint32_t both = term_open(builder, TERM_BOTH, NO_SYMBOL);
    const uint32_t mark = term_open_like(builder, term);
    Terms conditional = {0};
    for_each_child (part, term) {
        if (type != TOP_TYPE && part->kind == TERM_FEATURE &&
            !type_subsumes(types, feature_introducer(types, part->symbol), type)) {
            vector_push(builder->arena, &conditional, part);
        } else {
            add_root(builder, types, part);
        }
    }
    term_close(builder, mark);
    for (uint32_t i = 0; i < conditional.count; i++) {
        const uint32_t choice = term_open(builder, TERM_CHOICE, NO_SYMBOL);
        term_open(builder, TERM_STRUCTURE, NO_SYMBOL);
        term_add_leaf(builder, TERM_VARIABLE, NO_SYMBOL);
        add_root(builder, types, conditional.items[i]);
        term_close(builder, choice + 1);
        add_types_without(builder, types, type, conditional.items[i]->symbol);
        term_close(builder, choice);
        term_drop_single_choice(builder, choice);
    }
    conditional.count > 0 ? term_close(builder, both) : term_dissolve(builder, both);
}

/* The alternatives that an option lists, or NULL. */
static const Term *read_roots(Tdl *tdl, const Option *option) {
    TermBuilder roots = {.arena = tdl->scratch};
    term_open(&roots, TERM_CHOICE, NO_SYMBOL);
    for (uint32_t i = 0; option != NULL && i < option->values.count; i++) {
        const Symbol name = symbol_in_lower_case(tdl->context, option->values.items[i]);
        const Definition *root = tdl_find(tdl, name, false);
        if (root == NULL && tdl_find(tdl, name, true) == NULL) {
            diagnose(tdl->context, locate_name(tdl->context, option->location, name),
                     "there is no instance '%s' to be a root%s", symbol_text(tdl->context, name),
                     advise_on_name(tdl, name, STATUS_INSTANCE));
        } else if (root == NULL || root->term != NULL) {
            add_root(&roots, tdl->grammar->ready_types,
                     root != NULL ? root->term : &(Term){TERM_CONSTANT, 0, name, 1});
        }
    }
    term_close(&roots, 0);
    term_drop_single_choice(&roots, 0);
    return roots.items->kind == TERM_CHOICE && roots.count == 1 ? NULL : roots.items;
}

static void declare_roots(Declarer *declarer) {
    Tdl *tdl = declarer->tdl;
    const Option *options[] = {tdl_option(tdl, "parsing-roots"),
                               tdl_option(tdl, "generation-roots")};
    const Term *parsing = read_roots(tdl, options[0]);
    const Term *generation = read_roots(tdl, options[1]);
    if (options[0] == NULL) {
        diagnose(tdl->context, tdl->grammar->location, "this configuration sets no parsing-roots");
    }
    tdl->grammar->start =
        (PlacedTerm){parsing != NULL ? term_copy(tdl->grammar->arena, parsing) : NULL,
                     options[0] != NULL ? options[0]->location : NOWHERE};
    if (generation != NULL && (parsing == NULL || !term_equal(parsing, generation))) {
        declare_setting(tdl, SETTING_GENERATION_START,
                        &(Definition){.term = generation, .location = options[1]->location});
    }
}

static bool check_orthography(const Tdl *tdl, NumberSlice path) {
    const Types *types = tdl->grammar->ready_types;
    const Option *option = tdl_option(tdl, "orth-path");
    for (uint32_t i = 0; option != NULL && i < path.count; i++) {
        if (feature_introducer(types, path.items[i]) == TOP_TYPE) {
            diagnose(tdl->context, locate_name(tdl->context, option->location, path.items[i]),
                     "there is no feature '%s'%s", symbol_text(tdl->context, path.items[i]),
                     advise_on_feature(tdl->scratch, types, path.items[i]));
            return false;
        }
    }
    return true;
}

static void declare_instances(Tdl *tdl, ProgramStore *store) {
    Declarer declarer = {
        tdl, describer_create(tdl->scratch, store),
        path_of_text(tdl->scratch, slice_of(tdl_option_path(tdl, "orth-path", "STEM"))),
        .daughters = symbol_of(tdl->context, "ARGS")};
    declarer.has_orthography = check_orthography(tdl, declarer.orthography);
    for (Definition *own = tdl->definitions.items; own != vector_end(&tdl->definitions); own++) {
        if (own->term == NULL || own->is_addendum || own->is_replaced) {
            continue;
        }
        /* A root is checked here, where its own line is known. */
        if (own->status == STATUS_INSTANCE && !read_list(&declarer, own, (NumberSlice){0})) {
            own->term = NULL;
        }
        declare_instance(&declarer, own);
    }
    declare_roots(&declarer);
}

void import_tdl(Grammar *grammar, const Source *source) {
    Context *context = arena_context(grammar->arena);
    Arena *scratch = arena_open(context);
    Tdl tdl = {context,
               scratch,
               grammar,
               .option_numbers = {.arena = scratch},
               .latest = {.arena = scratch},
               .builder = {.arena = scratch}};
    context->failure.has_no_echoes = true;
    vector_reserve(scratch, &tdl.definitions, 1); /* so that a loop over none has an end */
    tdl_read_configuration(&tdl, source);
    declare_types(&tdl);
    if (tdl.lacks_files || grammar->types.count == 0) { /* all else would be an echo */
        fail_if_diagnosed(context);
        fail(context, FAILURE_ERROR, grammar->location, "this grammar has no types");
    }
    tdl_declare_meanings(&tdl);
    ProgramStore store = program_store_create(scratch);
    const TypeDeclarations types =
        with_label_feature(grammar->arena, &grammar->types, &grammar->settings);
    grammar->ready_types = types_create(grammar->arena, &store, &types);
    assert(store.choices.entries.count ==
           0); /* TDL has no alternatives, so the types need no store */
    declare_instances(&tdl, &store);
    tdl_declare_options(&tdl);
    if (grammar->rules.count == 0) { /* which is no news if they all had errors */
        fail_if_diagnosed(context);
    }
    if (context->failure.errors > 0) {
        grammar_compile(scratch, grammar); /* which adds its own errors, and fails */
    }
    context->failure.has_no_echoes = false;
    arena_close(scratch);
}
