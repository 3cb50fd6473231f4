#include "runtime/grammar/grammar.h"

#include "runtime/base/diagnostic.h"
#include "runtime/base/source.h"
#include "runtime/term/bag.h"

#include <math.h>

enum { DESCRIPTION_LENGTH = 100 };

Grammar *grammar_create(Arena *arena, Symbol name, Location location) {
    Grammar *grammar = arena_new(arena, Grammar);
    *grammar = (Grammar){.arena = arena,
                         .name = name,
                         .location = location,
                         .version = 1,
                         .used_names = {.arena = arena},
                         .replaced = {.arena = arena},
                         .shared_terms = {.arena = arena}};
    return grammar;
}

static _Noreturn void refuse(Context *context, Location location, const Term *term,
                             const char *reason) {
    fail(context, FAILURE_ERROR, location, "%.200s %s", term_string(arena_open(context), term),
         reason);
}

static void check_category(Context *context, Location location, const Term *category) {
    if (category->kind == TERM_BOTH || category->kind == TERM_HEAD ||
        category->kind == TERM_CHOICE) {
        for_each_child (part, category) {
            check_category(context, location, part);
        }
    } else if (category->kind > TERM_STRUCTURE) {
        refuse(context, location, category, "cannot be a category");
    }
}

static void check_daughters(Context *context, Location location, const Term *daughters) {
    for_each_child (daughter, daughters) {
        if (daughter->kind == TERM_GROUP || daughter->kind == TERM_SEQUENCE) {
            check_daughters(context, location, daughter);
        } else if (daughter->kind == TERM_LINK || daughter->kind == TERM_GAP) {
            refuse(context, location, daughter, "cannot stand inside a group, or under a name");
        } else if (daughter->kind != TERM_WORD) {
            check_category(context, location, daughter);
        }
    }
}

static const Term *copy_if_present(Arena *arena, const Term *term) {
    return term == NULL ? NULL : term_copy(arena, term);
}

void rule_check(Context *context, const Rule *declaration) {
    const Location location = declaration->location;
    check_category(context, location, declaration->mother);
    if (declaration->daughters->kind != TERM_GROUP) { /* an entry's spellings are only words */
        check_daughters(context, location, declaration->daughters);
    }
    if (declaration->is_lexical && (term_child_count(declaration->daughters) != 1 ||
                                    declaration->daughters[1].kind == TERM_GROUP ||
                                    is_word_daughter(declaration->daughters + 1))) {
        fail(context, FAILURE_ERROR, location, "a lexical rule has one category as its daughter");
    }
    if (declaration->predicates != NULL) {
        for_each_child (predicate, declaration->predicates) {
            if (!is_predicate(predicate)) {
                refuse(context, location, predicate,
                       "is not a predicate: write a name with arguments, as in sleep(?e)");
            }
        }
    }
    if (declaration->has_weight && (declaration->weight < 0 || !isfinite(declaration->weight))) {
        fail(context, FAILURE_ERROR, location,
             "a weight multiplies, so it cannot be %g; write a log score as @ exp(%g)",
             declaration->weight, declaration->weight);
    }
}

/* Drops the rules that are replaced, and with them those that have the name, if one is given. */
static void drop_replaced(Grammar *grammar, Symbol name) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < grammar->rules.count; i++) {
        const Rule *const *rule = &grammar->rules.items[i];
        if (name != NO_SYMBOL && (*rule)->name == name) {
            intern(&grammar->replaced, (const void *)rule, sizeof(void *));
        }
        if (interner_find(&grammar->replaced, (const void *)rule, sizeof(void *)) == NONE) {
            grammar->rules.items[kept++] = *rule;
        }
    }
    grammar->rules.count = kept;
}

static const Term *keep_term(Grammar *grammar, const Term *term) {
    if (grammar->kind == GRAMMAR_PLAIN) {
        return term_copy(grammar->arena, term);
    }
    const uint32_t number = intern(&grammar->shared_terms, term, term->size * sizeof *term);
    return grammar->shared_terms.entries.items[number].data;
}

void grammar_add(Grammar *grammar, const Rule *declaration) {
    Arena *arena = grammar->arena;
    if (table_get(&grammar->used_names, declaration->name, 0) == true) {
        *table_at(&grammar->used_names, declaration->name, 0) = false;
        drop_replaced(grammar, declaration->name);
    }
    Rule *copy = arena_copy(arena, declaration, sizeof *declaration);
    copy->mother = keep_term(grammar, declaration->mother);
    copy->daughters = keep_term(grammar, declaration->daughters);
    copy->score = copy->has_weight ? log(copy->weight) : copy->score;
    if (copy->yields.tokens != NULL) {
        copy->yields.tokens = arena_copy(arena, copy->yields.tokens,
                                         copy->yields.ends[ALIGNMENT] * sizeof(YieldToken));
    }
    copy->predicates = copy_if_present(arena, declaration->predicates);
    copy->test_variables = copy_if_present(arena, declaration->test_variables);
    copy->values = arena_copy(arena, declaration->values, copy->value_count * sizeof(NamedValue));
    vector_push(arena, &grammar->rules, copy);
    grammar->version++;
}

void grammar_add_sort(Grammar *grammar, Symbol name, PlacedTerm members) {
    for_each_node (node, members.term) {
        if (node->kind != TERM_CONSTANT && node->kind != TERM_CHOICE) {
            refuse(arena_context(grammar->arena), members.location, members.term,
                   "cannot be a sort: list constants, as in man | woman");
        }
    }
    members.term = term_copy(grammar->arena, members.term);
    vector_push(grammar->arena, &grammar->sorts, (Sort){name, members});
    grammar->version++;
}

void grammar_add_default(Grammar *grammar, PlacedTerm category) {
    const Term *term = category.term;
    bool is_valid = term->kind == TERM_STRUCTURE && term_arguments(term) == NULL;
    for_each_node (node, term) {
        is_valid = is_valid && (node->kind != TERM_VARIABLE || node->symbol == NO_SYMBOL);
    }
    if (!is_valid) {
        refuse(arena_context(grammar->arena), category.location, term,
               "cannot be a default: give features without variables, as in np[slash=none]");
    }
    category.term = term_copy(grammar->arena, term);
    vector_push(grammar->arena, &grammar->defaults, category);
    grammar->version++;
}

void grammar_add_type(Grammar *grammar, const TypeDeclaration *declaration) {
    TypeDeclaration *copy = arena_copy(grammar->arena, declaration, sizeof *declaration);
    copy->constraint = term_copy(grammar->arena, declaration->constraint);
    copy->arguments = copy_if_present(grammar->arena, declaration->arguments);
    vector_push(grammar->arena, &grammar->types, copy);
    grammar->ready_types = NULL;
    grammar->version++;
}

void grammar_add_setting(Grammar *grammar, Setting setting) {
    setting.term = term_copy(grammar->arena, setting.term);
    vector_push(grammar->arena, &grammar->settings, setting);
    grammar->ready_tagger = setting.kind == SETTING_TOKENS ? NULL : grammar->ready_tagger;
    grammar->ready_types = setting.kind == SETTING_MRS ? NULL : grammar->ready_types;
    grammar->version++;
}

void grammar_add_head_feature(Grammar *grammar, Symbol feature) {
    Symbols *features = &grammar->head_features;
    vector_push(grammar->arena, features, feature);
    features->count = numbers_make_set(features->items, features->count);
    grammar->version++;
}

void grammar_set_start(Grammar *grammar, PlacedTerm start) {
    check_category(arena_context(grammar->arena), start.location, start.term);
    start.term = term_copy(grammar->arena, start.term);
    grammar->start = start;
    grammar->version++;
}

static void use_types_and_settings(Grammar *grammar, const Grammar *other, Interner *present) {
    for (uint32_t i = 0; i < grammar->types.count; i++) {
        intern(present, (const void *)&grammar->types.items[i], sizeof(void *));
    }
    for (uint32_t i = 0; i < other->types.count; i++) {
        if (interner_find(present, (const void *)&other->types.items[i], sizeof(void *)) == NONE) {
            vector_push(grammar->arena, &grammar->types, other->types.items[i]);
            grammar->ready_types = NULL;
        }
    }
    for (uint32_t i = 0; i < grammar->settings.count; i++) {
        intern(present, (const void *)&grammar->settings.items[i].term, sizeof(void *));
    }
    for (uint32_t i = 0; i < other->settings.count; i++) {
        if (interner_find(present, (const void *)&other->settings.items[i].term, sizeof(void *)) ==
            NONE) {
            vector_push(grammar->arena, &grammar->settings, other->settings.items[i]);
        }
    }
}

void grammar_use(Grammar *grammar, const Grammar *other, Location location) {
    Context *context = arena_context(grammar->arena);
    if (other == grammar) {
        fail(context, FAILURE_ERROR, location, "a grammar cannot use itself");
    }
    assert((other->kind == GRAMMAR_PLAIN) == (grammar->kind == GRAMMAR_PLAIN));
    /* What arrives by two routes was still written only once. */
    Interner present = {.arena = arena_open(context)};
    bool has_rules = false;
    for (uint32_t i = 0; i < grammar->rules.count; i++) {
        intern(&present, &grammar->rules.items[i], sizeof(void *));
        has_rules = has_rules || !grammar->rules.items[i]->is_entry;
    }
    for (uint32_t i = 0; i < other->rules.count; i++) {
        if (interner_find(&present, &other->rules.items[i], sizeof(void *)) == NONE) {
            vector_push(grammar->arena, &grammar->rules, other->rules.items[i]);
            if (other->rules.items[i]->name != NO_SYMBOL) {
                *table_at(&grammar->used_names, other->rules.items[i]->name, 0) = true;
            }
        }
    }
    use_types_and_settings(grammar, other, &present);
    arena_close(present.arena);
    for (uint32_t i = 0; i < other->replaced.entries.count; i++) {
        intern(&grammar->replaced, other->replaced.entries.items[i].data, sizeof(void *));
    }
    drop_replaced(grammar, NO_SYMBOL);
    for (uint32_t i = 0; i < other->sorts.count; i++) {
        vector_push(grammar->arena, &grammar->sorts, other->sorts.items[i]);
    }
    for (uint32_t i = 0; i < other->defaults.count; i++) {
        vector_push(grammar->arena, &grammar->defaults, other->defaults.items[i]);
    }
    for (uint32_t i = 0; i < other->head_features.count; i++) {
        grammar_add_head_feature(grammar, other->head_features.items[i]);
    }
    if (grammar->start.term == NULL && !has_rules) {
        grammar->start = other->start;
    }
    if (grammar->quiet_feature == NO_SYMBOL) {
        grammar->quiet_feature = other->quiet_feature;
    }
    grammar->version++;
}

uint32_t grammar_family_size(const Grammar *grammar, uint32_t first) {
    uint32_t end = first + 1;
    while (end < grammar->rules.count && grammar->rules.items[end]->joins_previous) {
        end++;
    }
    return end - first;
}

void print_words_quoted(Text *text, const Term *words) {
    if (open_word(words) != NULL) {
        term_print(text, open_word(words));
        return;
    }
    Text joined = {.arena = text->arena};
    term_print_words(&joined, words);
    text_add_quoted(text, text_slice(&joined));
}

void rule_print(Text *text, const Rule *declaration) {
    const bool has_yield = declaration->yields.tokens != NULL;
    if (declaration->is_entry) {
        if (has_yield) {
            rule_print_yield(text, declaration);
        } else {
            print_words_quoted(text, declaration->daughters);
        }
        if (declaration->name != NO_SYMBOL) {
            text_add(text, " as ");
            term_print(text, &(Term){TERM_CONSTANT, 0, declaration->name, 1});
        }
        text_add(text, ": ");
        term_print(text, declaration->mother);
    } else {
        text_add(text, declaration->is_lexical ? "lexical rule " : "rule ");
        if (declaration->name != NO_SYMBOL) {
            term_print(text, &(Term){TERM_CONSTANT, 0, declaration->name, 1});
            text_add(text, ": ");
        }
        term_print(text, declaration->mother);
        text_add(text, " -> ");
        if (has_yield) {
            rule_print_yield(text, declaration);
        } else {
            term_print(text, declaration->daughters);
        }
    }
    if (declaration->predicates != NULL && declaration->predicates->size > 1) {
        text_add(text, " { ");
        term_print(text, declaration->predicates);
        text_add(text, " }");
    }
}

const char *rule_describe(Arena *arena, const Rule *declaration) {
    Text text = {.arena = arena};
    if (declaration->name != NO_SYMBOL) {
        text_format(&text, "%s %s", declaration->is_entry ? "entry" : "rule",
                    symbol_text(arena_context(arena), declaration->name));
        return text_string(&text);
    }
    text_add(&text, declaration->is_entry ? "entry " : "");
    rule_print(&text, declaration);
    text_shorten(&text, DESCRIPTION_LENGTH);
    return text_string(&text);
}

const Term *open_word(const Term *daughters) {
    return daughters->size > 1 && daughters[1].kind != TERM_WORD && is_word_daughter(daughters + 1)
               ? term_arguments(daughters + 1) + 1
               : NULL;
}

bool rule_is_lexical(const Rule *declaration) {
    for_each_child (daughter, declaration->daughters) {
        if (!is_word_daughter(daughter)) {
            return false;
        }
    }
    return declaration->daughters->size > 1;
}
