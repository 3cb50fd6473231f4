#include "runtime/grammar/flatten.h"

#include "runtime/base/diagnostic.h"
#include "runtime/grammar/expand.h"

typedef struct {
    Arena *arena;
    FlatRules helpers;
    Table uses; /* of each variable in the rule at hand */
} Flattener;

uint32_t flat_family_size(const FlatRules *rules, uint32_t first) {
    uint32_t end = first + 1;
    while (end < rules->count && rules->items[end].shared != NULL &&
           rules->items[end].declaration->joins_previous) {
        end++;
    }
    return end - first;
}

static void count_rule_uses(Table *uses, const FlatRule *rule) {
    count_variables(uses, rule->mother);
    count_variables(uses, rule->daughters);
    count_variables(uses, rule->predicates);
    count_variables(uses, rule->test_variables);
}

/* Adds each variable of `term` that `inside` counts less often than `all`, once. */
static void add_outside_variables(TermBuilder *builder, const Term *term, Table *inside,
                                  const Table *all) {
    if (term == NULL) {
        return;
    }
    for_each_node (node, term) {
        if (node->kind == TERM_VARIABLE &&
            table_get(inside, node->symbol, 0) < table_get(all, node->symbol, 0)) {
            *table_at(inside, node->symbol, 0) = NONE;
            term_add(builder, node);
        }
    }
}

/* The category of a group passes on the variables that it shares with the rest of its rule. */
static const Term *make_group_category(Flattener *flattener, const Term *group) {
    Table inside = {.arena = flattener->arena};
    count_variables(&inside, group);
    TermBuilder builder = {.arena = flattener->arena};
    term_open(&builder, TERM_STRUCTURE, NO_SYMBOL);
    term_add_leaf(
        &builder, TERM_CONSTANT,
        symbol_format(arena_context(flattener->arena), "(group %u)", flattener->helpers.count + 1));
    const uint32_t arguments = term_open(&builder, TERM_ARGUMENTS, NO_SYMBOL);
    add_outside_variables(&builder, group, &inside, &flattener->uses);
    term_close(&builder, arguments);
    term_close(&builder, 0);
    return builder.items[arguments].size == 1 ? builder.items + 1 : builder.items;
}

static void add_helper(Flattener *flattener, FlatRule helper, bool repeats, const Term *daughters) {
    TermBuilder builder = {.arena = flattener->arena};
    term_open(&builder, TERM_SEQUENCE, NO_SYMBOL);
    if (repeats) {
        term_add(&builder, helper.mother);
    }
    if (daughters != NULL) {
        term_add_children(&builder, daughters);
    }
    term_close(&builder, 0);
    helper.daughters = builder.items;
    vector_push(flattener->arena, &flattener->helpers, helper);
}

static const Term *add_group_rules(Flattener *flattener, const FlatRule *rule, const Term *group) {
    const FlatRule helper = {
        .declaration = rule->declaration,
        .mother = make_group_category(flattener, group),
        .is_helper = true,
    };
    if ((group->flags & TERM_OPTIONAL) != 0) {
        add_helper(flattener, helper, false, NULL);
    }
    for_each_child (alternative, group) {
        if (group->flags != (TERM_OPTIONAL | TERM_REPEATED)) {
            add_helper(flattener, helper, false, alternative);
        }
        if ((group->flags & TERM_REPEATED) != 0) {
            add_helper(flattener, helper, true, alternative);
        }
    }
    return helper.mother;
}

static bool has_group(const Term *daughters) {
    for_each_child (daughter, daughters) {
        if (daughter->kind == TERM_GROUP) {
            return true;
        }
    }
    return false;
}

static void replace_groups(Flattener *flattener, FlatRule *rule) {
    if (!has_group(rule->daughters)) {
        return;
    }
    table_clear(&flattener->uses);
    count_rule_uses(&flattener->uses, rule);
    TermBuilder builder = {.arena = flattener->arena};
    term_open(&builder, TERM_SEQUENCE, NO_SYMBOL);
    for_each_child (daughter, rule->daughters) {
        const bool is_group = daughter->kind == TERM_GROUP;
        term_add(&builder, is_group ? add_group_rules(flattener, rule, daughter) : daughter);
    }
    term_close(&builder, 0);
    rule->daughters = builder.items;
}

static void note_parts(Table *parts, const Term *term, uint32_t part, TermBuilder *shared) {
    if (term == NULL) {
        return;
    }
    for_each_node (node, term) {
        if (node->kind == TERM_VARIABLE && node->symbol != NO_SYMBOL) {
            uint32_t *seen_in = table_at(parts, node->symbol, 0);
            if (*seen_in == NONE) {
                *seen_in = part;
            } else if (*seen_in != part && *seen_in != PART_LIMIT) {
                *seen_in = PART_LIMIT;
                term_add(shared, node);
            }
        }
    }
}

static void share_variables(Arena *arena, FlatRule *family, uint32_t size) {
    Table parts = {.arena = arena};
    TermBuilder shared = {.arena = arena};
    term_open(&shared, TERM_SEQUENCE, NO_SYMBOL);
    for (uint32_t i = 0; i < size; i++) {
        const uint32_t part = family[i].declaration->part;
        note_parts(&parts, family[i].mother, part, &shared);
        note_parts(&parts, family[i].predicates, part, &shared);
        note_parts(&parts, family[i].test_variables, part, &shared);
    }
    term_close(&shared, 0);
    for (uint32_t i = 0; i < size; i++) {
        family[i].shared = shared.items;
    }
}

/* Only categories can give a variable a value in parsing, so a test needs its variables there. */
static void check_tests(Flattener *flattener, const FlatRule *family, uint32_t size) {
    Context *context = arena_context(flattener->arena);
    for (const FlatRule *rule = family; rule < family + size; rule++) {
        if (rule->test_variables == NULL || rule->declaration->solver != NULL) {
            continue;
        }
        table_clear(&flattener->uses);
        for (uint32_t i = 0; i < size; i++) {
            count_variables(&flattener->uses, family[i].mother);
            count_variables(&flattener->uses, family[i].daughters);
        }
        for_each_child (variable, rule->test_variables) {
            if (table_get(&flattener->uses, variable->symbol, 0) == NONE) {
                diagnose(context, rule->declaration->location,
                         "this test can never run: ?%s is in none of the rule's categories, so "
                         "nothing gives it a value",
                         symbol_text(context, variable->symbol));
            }
        }
    }
}

FlatRule flat_rule_of(const Rule *declaration, const Rule *expanded) {
    return (FlatRule){
        .declaration = declaration,
        .mother = expanded->mother,
        .daughters = expanded->daughters,
        .predicates = expanded->predicates,
        .yield = rule_yield(declaration, SIDE_INPUT),
        .test_variables = declaration->test_variables,
        .weight = declaration->has_weight ? declaration->weight : 1,
        .has_weight = declaration->has_weight,
        .is_helper = declaration->is_hidden,
    };
}

static FlatRules goals_of(Arena *arena, const Term *start, Location location) {
    TermBuilder daughters = {.arena = arena};
    term_open(&daughters, TERM_SEQUENCE, NO_SYMBOL);
    term_add(&daughters, start);
    term_close(&daughters, 0);
    Rule *declaration = arena_new(arena, Rule);
    *declaration = (Rule){.daughters = daughters.items, .location = location};
    FlatRules goals = {0};
    vector_push(arena, &goals, flat_rule_of(declaration, declaration));
    split_alternatives(arena, &goals, NULL);
    return goals;
}

static void add_goals(Expander *expander, FlatGrammar *flat) {
    const Grammar *grammar = expander->grammar;
    const Setting *own = last_setting(&grammar->settings, SETTING_GENERATION_START);
    expander->location = grammar->start.term != NULL ? grammar->start.location : grammar->location;
    flat->start = expand_category(expander, choose_start(expander->arena, grammar, &flat->rules));
    flat->goals[0] = goals_of(expander->arena, flat->start, expander->location);
    if (own != NULL) {
        expander->location = own->location;
        flat->goals[1] = goals_of(expander->arena, expand_category(expander, setting_part(own, 0)),
                                  own->location);
    }
}

FlatGrammar grammar_flatten(Arena *arena, const Grammar *grammar) {
    Expander expander = expander_create(arena, grammar);
    Flattener flattener = {.arena = arena, .uses = {.arena = arena}};
    FlatGrammar flat = {.start = NULL};
    FlatRules *rules = &flat.rules;
    vector_reserve(arena, rules, grammar->rules.count);
    while (rules->count < grammar->rules.count) {
        FlatRule *family = rules->items + rules->count;
        const uint32_t size = grammar_family_size(grammar, rules->count);
        for (uint32_t i = 0; i < size; i++) {
            const Rule *rule = grammar->rules.items[rules->count++];
            family[i] = flat_rule_of(rule, expand_declaration(&expander, rule));
        }
        if (size > 1) {
            share_variables(arena, family, size);
        }
        check_tests(&flattener, family, size);
    }
    if (rules->count == 0) {
        diagnose(arena_context(arena), grammar->location, "this grammar has no rules");
    }
    fail_if_diagnosed(arena_context(arena));
    add_goals(&expander, &flat);
    merge_duplicates(arena, rules, grammar->merges_equal_trees);
    for (uint32_t i = 0; i < rules->count; i++) {
        replace_groups(&flattener, &rules->items[i]);
    }
    for (uint32_t i = 0; i < flattener.helpers.count; i++) {
        FlatRule helper = flattener.helpers.items[i];
        replace_groups(&flattener, &helper);
        vector_push(arena, rules, helper);
    }
    split_alternatives(arena, rules, NULL);
    for (uint32_t i = 0; i < rules->count; i++) {
        separate_appends(arena, &rules->items[i]);
    }
    return flat;
}
