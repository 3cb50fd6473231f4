#include "runtime/grammar/names.h"

#include "runtime/grammar/lexical.h"

typedef struct {
    CompiledGrammar *grammar;
    Arena *arena, *scratch;
    bool names_can_be_values; /* a variable can carry a structure's name into a predicate */
    Symbols categories;       /* the distinct names, in order */
} NameSurvey;

static void flag_constants(NameSurvey *survey, const Term *term, uint32_t flag) {
    for_each_node (node, term) {
        if (node->kind == TERM_CONSTANT) {
            survey->grammar->names[node->symbol].flags |= flag;
        }
    }
}

static void survey_term(NameSurvey *survey, const Term *term, bool is_category) {
    if (term->kind == TERM_CONSTANT || term->kind == TERM_CHOICE) {
        flag_constants(survey, term, is_category ? NAME_IS_STRUCTURE : NAME_IS_WRITTEN);
        return;
    }
    if (term->kind == TERM_VARIABLE && term->symbol != NO_SYMBOL && is_category) {
        survey->names_can_be_values = true;
    }
    for_each_child (child, term) {
        const bool is_name = term->kind == TERM_STRUCTURE && child == term + 1;
        survey_term(survey, child, is_name || (term->kind == TERM_BOTH && is_category));
    }
}

static void add_key(NameSurvey *survey, uint32_t *key, Symbol name) {
    if (*key == KEY_ANY) {
        *key = survey->grammar->keys.count;
        vector_push(survey->arena, &survey->grammar->keys, name);
    }
}

static void survey_category(NameSurvey *survey, const Term *category) {
    survey_term(survey, category, true);
    const Symbol name = term_name(category);
    NameUse *use = &survey->grammar->names[name];
    if (name == NO_SYMBOL) {
        survey->grammar->has_open_names = true;
    } else if (use->category_key == KEY_ANY) {
        use->category_key = survey->categories.count + 1;
        vector_push(survey->scratch, &survey->categories, name);
    }
}

static uint32_t find_leader(uint32_t *leaders, uint32_t member) {
    while (leaders[member] != member) {
        member = leaders[member] = leaders[leaders[member]];
    }
    return member;
}

/* Categories whose types can unify get one key, which has the most general one's name. A category
 * without a name can be any of them, so then there is only one key. */
static void number_categories(NameSurvey *survey) {
    CompiledGrammar *grammar = survey->grammar;
    const Types *types = grammar->store.types;
    const Symbols *names = &survey->categories;
    uint32_t *leaders = arena_array(survey->scratch, uint32_t, names->count + 1);
    for (uint32_t i = 0; i < names->count; i++) {
        const TypeId type = type_named(types, names->items[i]);
        leaders[i] = types != NULL && grammar->has_open_names ? 0 : i;
        for (uint32_t j = 0; j < i && type != TOP_TYPE && !grammar->has_open_names; j++) {
            const TypeId other = type_named(types, names->items[j]);
            if (other != TOP_TYPE && type_meet(types, type, other) != NONE) {
                leaders[find_leader(leaders, i)] = find_leader(leaders, j);
            }
        }
    }
    KeyId *keys = arena_array(survey->scratch, KeyId, names->count + 1);
    for (uint32_t i = 0; i < names->count; i++) {
        KeyId *key = &keys[find_leader(leaders, i)];
        add_key(survey, key, names->items[i]);
        grammar->names[names->items[i]].category_key = *key;
        if (type_named(types, names->items[i]) < type_named(types, grammar->keys.items[*key])) {
            grammar->keys.items[*key] = names->items[i];
        }
    }
    if (types != NULL && grammar->has_open_names) {
        add_key(survey, &keys[0], SYMBOL_ANY_WORD);
        grammar->keys.items[keys[0]] = symbol_of(arena_context(survey->arena), "phrase");
        grammar->names[NO_SYMBOL].category_key = keys[0];
        grammar->has_open_names = false;
        grammar->has_one_key = true;
    }
}

static void note_open_places(NameSurvey *survey, const Term *predicate, const Term *variable) {
    uint32_t position = 0;
    for_each_child (argument, term_arguments(predicate)) {
        if (variable != NULL && term_equal(argument, variable)) {
            *table_at(&survey->grammar->open_places, term_name(predicate), position) = true;
        }
        position++;
    }
}

static void survey_rule(NameSurvey *survey, const FlatRule *rule) {
    survey_category(survey, rule->mother);
    for_each_child (daughter, rule->daughters) {
        if (!is_word_daughter(daughter)) {
            survey_category(survey, daughter);
        }
    }
    if (rule->appends != NULL) {
        survey_term(survey, rule->appends, false);
    }
    if (rule->predicates != NULL) {
        for_each_child (predicate, rule->predicates) {
            survey->grammar->has_predicates = true;
            if (predicate->kind == TERM_STRUCTURE) {
                survey_term(survey, term_arguments(predicate), false);
                note_open_places(survey, predicate, open_word(rule->daughters));
            }
        }
    }
}

static void number_helpers_and_words(NameSurvey *survey, FlatRules *rules) {
    CompiledGrammar *grammar = survey->grammar;
    grammar->first_helper_key = grammar->keys.count;
    for (uint32_t i = 0; i < rules->count; i++) {
        const Symbol name = term_name(rules->items[i].mother);
        if (grammar->names[name].category_key == NONE) {
            grammar->names[name].category_key = KEY_ANY;
            add_key(survey, &grammar->names[name].category_key, name);
        }
    }
    add_lexical_level(grammar, survey->arena, survey->scratch, rules);
    const uint32_t count = symbol_count(arena_context(survey->arena));
    if (count > grammar->name_count) { /* an entry's words have become one */
        NameUse *names = arena_array(survey->arena, NameUse, count);
        grammar->names = memcpy(names, grammar->names, grammar->name_count * sizeof *names);
        grammar->name_count = count;
    }
    grammar->first_word_key = grammar->keys.count;
    for (uint32_t i = 0; i < rules->count; i++) {
        for_each_child (daughter, rules->items[i].daughters) {
            if (is_word_daughter(daughter)) {
                const Symbol word =
                    daughter->kind == TERM_WORD ? daughter->symbol : SYMBOL_ANY_WORD;
                add_key(survey, &grammar->names[word].word_key, word);
            }
        }
    }
}

void survey_names(CompiledGrammar *grammar, Arena *arena, Arena *scratch, FlatGrammar *flat) {
    NameSurvey survey = {grammar, arena, scratch, false, {0}};
    grammar->open_places.arena = arena;
    grammar->name_count = symbol_count(arena_context(arena));
    grammar->names = arena_array(arena, NameUse, grammar->name_count);
    vector_push(arena, &grammar->keys, NO_SYMBOL);
    for (uint32_t i = 0; i < flat->rules.count; i++) {
        if (flat->rules.items[i].is_helper) {
            grammar->names[term_name(flat->rules.items[i].mother)].category_key = NONE;
        }
    }
    for (size_t side = 0; side < COUNT_OF(flat->goals); side++) {
        for (uint32_t i = 0; i < flat->goals[side].count; i++) {
            const Term *start = flat->goals[side].items[i].daughters + 1;
            survey_category(&survey, start);
            grammar->has_open_names |= term_name(start) != term_name(flat->start);
        }
    }
    for (uint32_t i = 0; i < flat->rules.count; i++) {
        survey_rule(&survey, &flat->rules.items[i]);
    }
    number_categories(&survey);
    number_helpers_and_words(&survey, &flat->rules);
    for (TypeId type = TOP_TYPE + 1;
         grammar->store.types != NULL && type < grammar->store.types->count; type++) {
        if (cell_tag(grammar->store.types->items[type].leaf) == CELL_ATOM) {
            grammar->names[grammar->store.types->items[type].name].flags |= NAME_IS_WRITTEN;
        }
    }
    for (Symbol name = 0; survey.names_can_be_values && name < grammar->name_count; name++) {
        if (grammar->names[name].flags != 0) {
            grammar->names[name].flags |= NAME_IS_WRITTEN;
        }
    }
}

static void find_name_variables(Lifter *lifter, const Term *term) {
    if (term == NULL) {
        return;
    }
    for_each_node (node, term) {
        if (node->kind == TERM_STRUCTURE && node[1].kind == TERM_VARIABLE &&
            node[1].symbol != NO_SYMBOL) {
            *table_at(&lifter->name_variables, node[1].symbol, 0) = 1;
        }
    }
}

void lifter_begin(Lifter *lifter, const FlatRule *rule) {
    table_clear(&lifter->name_variables);
    find_name_variables(lifter, rule->mother);
    find_name_variables(lifter, rule->daughters);
    find_name_variables(lifter, rule->predicates);
}

static bool is_open_name(const Lifter *lifter, const Term *term, bool is_category) {
    if (term->kind == TERM_VARIABLE) {
        return table_get(&lifter->name_variables, term->symbol, 0) != NONE;
    }
    if (term->kind != TERM_CONSTANT && term->kind != TERM_CHOICE) {
        return false;
    }
    bool is_open = is_category;
    for_each_node (node, term) {
        if (type_named(lifter->grammar->store.types, node->symbol) != TOP_TYPE) {
            return is_category && lifter->is_in_predicate;
        }
        is_open =
            is_open || (node->kind == TERM_CONSTANT && node->flags != TERM_CLOSED &&
                        (name_use(lifter->grammar, node->symbol).flags & NAME_IS_STRUCTURE) != 0);
    }
    return is_open;
}

static void lift(Lifter *lifter, const Term *term, bool is_category) {
    TermBuilder *builder = &lifter->builder;
    const uint32_t mark = builder->count;
    if (is_open_name(lifter, term, is_category)) {
        term_open(builder, TERM_STRUCTURE, NO_SYMBOL);
        term_add(builder, term);
    } else {
        term_open_like(builder, term);
        for_each_child (child, term) {
            if (term->kind == TERM_STRUCTURE && child == term + 1) {
                term_add(builder, child);
            } else {
                lift(lifter, child, is_category && term->kind == TERM_BOTH);
            }
        }
    }
    term_close(builder, mark);
}

const Term *lift_structure(Lifter *lifter, const Term *category) {
    lifter->builder.count = 0;
    lift(lifter, category, true);
    return lifter->builder.items;
}

const Term *lift_predicate(Lifter *lifter, const Term *predicate) {
    lifter->is_in_predicate = true;
    const Term *lifted = lift_structure(lifter, predicate);
    lifter->is_in_predicate = false;
    return lifted;
}

const Term *lift_variables(Lifter *lifter, const Term *variables) {
    TermBuilder *builder = &lifter->builder;
    builder->count = 0;
    term_open(builder, TERM_LIST, NO_SYMBOL);
    for_each_child (variable, variables) {
        lift(lifter, variable, false);
    }
    term_close(builder, 0);
    return builder->items;
}
