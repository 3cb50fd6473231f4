/* The lints that look inside categories: features, values, variables and indices. */
#include "runtime/base/diagnostic.h"
#include "runtime/base/source.h"
#include "runtime/base/suggest.h"
#include "runtime/diagnose/lint.h"

#define MANY_LINES (NONE - 1)

enum { ROUND_LIMIT = 100 };

typedef struct {
    Arena *scratch;
    Context *context;
    const Grammar *grammar;
    Table lines;   /* by feature and value, or feature and 0: its only line, or MANY_LINES */
    Table indices; /* the categories and argument positions that carry an index */
    Table uses;    /* of the variables in the declaration at hand */
    Interner reported;
    const Rule *rule;
    bool has_changed;
    bool has_tokens; /* which an open entry gets without a variable */
} TermLinter;

typedef void (*CategoryVisitor)(TermLinter *linter, const Term *category);

static void visit_daughters(TermLinter *linter, const Term *daughters, CategoryVisitor visit) {
    for_each_child (daughter, daughters) {
        if (daughter->kind == TERM_GROUP || daughter->kind == TERM_SEQUENCE ||
            daughter->kind == TERM_HEAD) {
            visit_daughters(linter, daughter, visit);
        } else {
            visit(linter, daughter);
        }
    }
}

static void visit_categories(TermLinter *linter, CategoryVisitor visit) {
    for (uint32_t i = 0; i < linter->grammar->rules.count; i++) {
        linter->rule = linter->grammar->rules.items[i];
        visit(linter, linter->rule->mother);
        visit_daughters(linter, linter->rule->daughters, visit);
    }
}

static uint32_t line_of(const Rule *rule) {
    return locate(rule->location).line;
}

/* A loop, or a line with alternatives, makes many declarations of one thing that was written. */
static bool is_first_report(TermLinter *linter, Symbol subject) {
    const uint64_t key[] = {(uintptr_t)linter->rule->location.source, line_of(linter->rule),
                            subject};
    return interner_add(&linter->reported, key, sizeof key);
}

static void note_line(TermLinter *linter, Symbol feature, Symbol value, uint32_t line) {
    uint32_t *known = table_at(&linter->lines, feature, value);
    *known = *known == NONE || *known == line ? line : MANY_LINES;
}

/* As in `np[+joined] -> np[-joined] "and" np`, where the feature keeps the rule from its own
 * mother. */
static bool limits_own_rule(const TermLinter *linter, const Term *category, const Term *feature) {
    if (linter->rule == NULL || category == linter->rule->mother ||
        feature[1].kind != TERM_CONSTANT ||
        term_name(category) != term_name(linter->rule->mother)) {
        return false;
    }
    for_each_node (node, linter->rule->mother) {
        if (node->kind == TERM_FEATURE && node->symbol == feature->symbol) {
            return true;
        }
    }
    return false;
}

static void note_features(TermLinter *linter, const Term *category) {
    for_each_node (node, category) {
        if (node->kind != TERM_FEATURE) {
            continue;
        }
        const uint32_t line = linter->rule == NULL ? MANY_LINES : line_of(linter->rule);
        note_line(linter, node->symbol, NO_SYMBOL,
                  limits_own_rule(linter, category, node) ? MANY_LINES : line);
        for (const Term *value = node + 1; value < term_after(node) && value->kind <= TERM_CHOICE;
             value++) {
            if (value->kind == TERM_CONSTANT) {
                note_line(linter, node->symbol, value->symbol, line);
            }
        }
    }
}

/* Other features, or other values of this feature, that stand on several lines. */
static Suggester find_near(const TermLinter *linter, Symbol feature, Symbol value) {
    Suggester suggester =
        suggester_start(symbol_slice(linter->context, value == NO_SYMBOL ? feature : value));
    for (uint32_t i = 0; i < linter->lines.capacity; i++) {
        const TableSlot *slot = &linter->lines.slots[i];
        if (slot->used && value == NO_SYMBOL && slot->second == NO_SYMBOL &&
            slot->first != feature) {
            suggester_offer(&suggester, symbol_slice(linter->context, slot->first));
        } else if (slot->used && value != NO_SYMBOL && slot->first == feature &&
                   slot->second != NO_SYMBOL && slot->value == MANY_LINES) {
            suggester_offer(&suggester, symbol_slice(linter->context, slot->second));
        }
    }
    return suggester;
}

static void lint_features(TermLinter *linter, const Term *category) {
    enum { FEW_VALUES = 500 }; /* past this, values are open-ended and near ones prove nothing */
    for_each_node (node, category) {
        if (node->kind != TERM_FEATURE) {
            continue;
        }
        const char *name = symbol_text(linter->context, node->symbol);
        const Symbol value = node[1].kind == TERM_CONSTANT ? node[1].symbol : NO_SYMBOL;
        if (table_get(&linter->lines, node->symbol, NO_SYMBOL) != MANY_LINES &&
            is_first_report(linter, node->symbol)) {
            const Suggester near = find_near(linter, node->symbol, NO_SYMBOL);
            warn(linter->context, linter->rule->location,
                 "the feature '%s' is on no other line, so it constrains nothing%s", name,
                 near.count > 0 ? suggester_advice(&near, linter->scratch)
                                : "; use it where it should matter, or remove it");
        } else if (value != NO_SYMBOL && linter->lines.count < FEW_VALUES &&
                   symbol_length(linter->context, value) > 2 &&
                   table_get(&linter->lines, node->symbol, value) != MANY_LINES &&
                   is_first_report(linter, value)) {
            const Suggester near = find_near(linter, node->symbol, value);
            if (near.count > 0 && near.distance < 2) {
                warn(linter->context, linter->rule->location, "%s=%s is on no other line%s", name,
                     symbol_text(linter->context, value), suggester_advice(&near, linter->scratch));
            }
        }
    }
}

static void count_family_variables(TermLinter *linter, uint32_t first) {
    const Rule *const *all = linter->grammar->rules.items;
    table_clear(&linter->uses);
    for (uint32_t i = first; i < first + grammar_family_size(linter->grammar, first); i++) {
        if (i == first || all[i]->part != all[i - 1]->part) {
            count_variables(&linter->uses, all[i]->mother);
            count_variables(&linter->uses, all[i]->daughters);
            count_variables(&linter->uses, all[i]->predicates);
            count_variables(&linter->uses, all[i]->test_variables);
        }
    }
}

static bool has_variable(const Term *term, Symbol variable) {
    for (const Term *node = term; term != NULL && node < term_after(term); node++) {
        if (node->kind == TERM_VARIABLE && node->symbol == variable) {
            return true;
        }
    }
    return false;
}

static bool is_index_of(const TermLinter *linter, const Term *category, Symbol variable) {
    for_each_node (node, category) {
        if (node->kind == TERM_STRUCTURE && term_arguments(node) != NULL) {
            uint32_t position = 0;
            for_each_child (argument, term_arguments(node)) {
                if (has_variable(argument, variable) &&
                    table_get(&linter->indices, term_name(node), position) != NONE) {
                    return true;
                }
                position++;
            }
        }
    }
    return false;
}

/* An argument carries an index if its variable is in a predicate, or in such an argument below. */
static void find_indices(TermLinter *linter) {
    linter->has_changed = true;
    for (uint32_t round = 0; linter->has_changed && round < ROUND_LIMIT; round++) {
        linter->has_changed = false;
        for (uint32_t i = 0; i < linter->grammar->rules.count; i++) {
            const Rule *rule = linter->grammar->rules.items[i];
            const Term *arguments = term_arguments(rule->mother);
            for (uint32_t at = 0; arguments != NULL && at < term_child_count(arguments); at++) {
                const Term *argument = term_child(arguments, at);
                if (argument->kind == TERM_VARIABLE && argument->symbol != NO_SYMBOL &&
                    table_get(&linter->indices, term_name(rule->mother), at) == NONE &&
                    (has_variable(rule->predicates, argument->symbol) ||
                     is_index_of(linter, rule->daughters, argument->symbol))) {
                    *table_at(&linter->indices, term_name(rule->mother), at) = 1;
                    linter->has_changed = true;
                }
            }
        }
    }
}

static void lint_variables(TermLinter *linter, const Term *category) {
    Context *context = linter->context;
    const Rule *rule = linter->rule;
    const bool is_only_category =
        rule->daughters->size == category->size + 1 && term_arguments(rule->mother) == NULL;
    if (category->kind == TERM_CONSTANT && !is_only_category && category != rule->mother &&
        table_get(&linter->indices, category->symbol, 0) != NONE &&
        is_first_report(linter, category->symbol)) {
        warn(context, rule->location,
             "this rule leaves the index of %s unconnected; write %s(?x), and use ?x elsewhere in "
             "the rule",
             symbol_text(context, category->symbol), symbol_text(context, category->symbol));
    }
    for_each_node (node, category) {
        if (node->kind != TERM_VARIABLE || table_get(&linter->uses, node->symbol, 0) != 1 ||
            symbol_text(context, node->symbol)[0] == '_' || rule->is_assembled ||
            (linter->has_tokens && node == open_word(rule->daughters)) ||
            !is_first_report(linter, node->symbol)) {
            continue;
        }
        Suggester near = suggester_start(symbol_slice(context, node->symbol));
        for (uint32_t i = 0; i < linter->uses.capacity; i++) {
            if (linter->uses.slots[i].used && linter->uses.slots[i].first != node->symbol) {
                suggester_offer(&near, symbol_slice(context, linter->uses.slots[i].first));
            }
        }
        const bool is_index = !rule->is_entry && is_index_of(linter, category, node->symbol);
        warn(context, rule->location,
             is_index ? "this rule leaves the index %s%s unconnected%s"
                      : "the variable %s%s is used only once%s",
             linter->grammar->start_convention == START_AT_FIRST_NAME ? "" : "?",
             symbol_text(context, node->symbol),
             near.count > 0 ? suggester_advice(&near, linter->scratch)
                            : "; repeat it where the same value belongs, or leave it out");
    }
}

void lint_terms(Arena *scratch, const CompiledGrammar *compiled) {
    const Grammar *grammar = compiled->source;
    TermLinter linter = {scratch,
                         arena_context(scratch),
                         grammar,
                         {.arena = scratch},
                         {.arena = scratch},
                         {.arena = scratch},
                         {.arena = scratch},
                         NULL,
                         false,
                         compiled->mapping != NULL};
    for (uint32_t i = 0; i < grammar->defaults.count; i++) {
        note_features(&linter, grammar->defaults.items[i].term);
    }
    for (uint32_t i = 0; i < grammar->head_features.count; i++) {
        note_line(&linter, grammar->head_features.items[i], NO_SYMBOL, MANY_LINES);
    }
    if (grammar->start.term != NULL) {
        note_features(&linter, grammar->start.term);
    }
    if (compiled->store.types == NULL) { /* else a wrong feature or value is an error */
        visit_categories(&linter, note_features);
        visit_categories(&linter, lint_features);
    }
    find_indices(&linter);
    for (uint32_t i = 0; i < grammar->rules.count; i++) {
        linter.rule = grammar->rules.items[i];
        if (!linter.rule->joins_previous) {
            count_family_variables(&linter, i);
        }
        lint_variables(&linter, linter.rule->mother);
        visit_daughters(&linter, linter.rule->daughters, lint_variables);
    }
}
