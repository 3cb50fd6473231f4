/* Chooses the start category, and checks what it leads to. */
#include "runtime/base/diagnostic.h"
#include "runtime/base/index.h"
#include "runtime/grammar/flatten.h"
#include "runtime/term/formula.h"

/* NO_SYMBOL stands for a category whose name is open, which can be any other. */
static void link_daughters(Arena *arena, Pairs *links, Symbol mother, const Term *daughters) {
    for_each_child (daughter, daughters) {
        if (daughter->kind == TERM_GROUP || daughter->kind == TERM_SEQUENCE) {
            link_daughters(arena, links, mother, daughter);
        } else if (daughter->kind != TERM_WORD) {
            vector_push(arena, links, (Pair){mother, term_name(daughter)});
        }
    }
}

static const uint64_t *find_reachable(Arena *arena, const FlatRules *rules, Symbol start) {
    const uint32_t count = symbol_count(arena_context(arena));
    Pairs links = {0};
    for (uint32_t i = 0; i < rules->count; i++) {
        const Symbol mother = term_name(rules->items[i].mother);
        link_daughters(arena, &links, mother, rules->items[i].daughters);
        vector_push(arena, &links, (Pair){NO_SYMBOL, mother});
    }
    const Index daughters = index_build(arena, &links, count);
    uint64_t *reached = bits_create(arena, count);
    Numbers stack = {0};
    bits_add(reached, start);
    vector_push(arena, &stack, start);
    index_close(&daughters, arena, &stack, reached, NULL);
    return reached;
}

static const FlatRule *find_first_rule(const FlatRules *rules) {
    for (uint32_t i = 0; i < rules->count; i++) {
        if (!rules->items[i].declaration->is_entry && !rules->items[i].declaration->is_lexical) {
            return &rules->items[i];
        }
    }
    for (uint32_t i = 0; i < rules->count; i++) {
        if (rules->items[i].declaration->is_lexical) {
            return &rules->items[i];
        }
    }
    return &rules->items[0];
}

/* A formula or a `++` in the first rule's mother is a result, and no demand on other sentences. */
static void add_without_formulas(TermBuilder *builder, const Term *term) {
    const bool is_append = term->kind == TERM_STRUCTURE && term[1].symbol == SYMBOL_APPEND;
    if (is_append || (is_formula(term) && !term_is_ground(term))) {
        term_add_leaf(builder, TERM_VARIABLE, NO_SYMBOL);
        return;
    }
    const uint32_t mark = term_open_like(builder, term);
    for_each_child (child, term) {
        add_without_formulas(builder, child);
    }
    term_close(builder, mark);
}

static const Term *find_undeclared(Arena *arena, const Grammar *grammar, const FlatRules *rules) {
    static const char *const by_default[] = {"ROOT", "TOP", "S", "s"};
    Context *context = arena_context(arena);
    const FlatRule *first =
        grammar->start_convention == START_AT_FIRST_RULE ? find_first_rule(rules) : rules->items;
    const Symbol name = term_name(first->mother);
    const uint64_t *reached = find_reachable(arena, rules, name);
    for (size_t i = 0; i < COUNT_OF(by_default); i++) {
        const Slice spelling = slice_of(by_default[i]);
        const Symbol other = symbol_find(context, spelling.start, spelling.length);
        for (uint32_t j = 0; other != NO_SYMBOL && j < rules->count; j++) {
            if (term_name(rules->items[j].mother) == other && !bits_has(reached, other)) {
                warn(context, first->declaration->location,
                     "no start category is declared, and %s cannot be reached from this first "
                     "rule's %s; starting from %s",
                     by_default[i], symbol_text(context, name), by_default[i]);
                return term_copy(arena, &(Term){TERM_CONSTANT, 0, other, 1});
            }
        }
    }
    if (grammar->start_convention == START_AT_FIRST_NAME) {
        return term_copy(arena, &(Term){TERM_CONSTANT, 0, name, 1});
    }
    TermBuilder builder = {.arena = arena};
    add_without_formulas(&builder, first->declaration->mother);
    return builder.items;
}

/* In a DCG, s//0 is not s//1, and a bare name means the one that is defined first. */
static const Term *with_first_arity(Arena *arena, const FlatRules *rules, const Term *name) {
    for (uint32_t i = 0; i < rules->count; i++) {
        const Term *arguments = term_arguments(rules->items[i].mother);
        if (term_name(rules->items[i].mother) == name->symbol && arguments != NULL) {
            TermBuilder builder = {.arena = arena};
            term_open(&builder, TERM_STRUCTURE, NO_SYMBOL);
            term_add(&builder, name);
            const uint32_t mark = term_open(&builder, TERM_ARGUMENTS, NO_SYMBOL);
            for (uint32_t j = term_child_count(arguments); j > 0; j--) {
                term_add_leaf(&builder, TERM_VARIABLE, NO_SYMBOL);
            }
            term_close(&builder, mark);
            term_close(&builder, 0);
            return builder.items;
        }
    }
    return name;
}

static void check_refusals(Arena *arena, const FlatRules *rules, Symbol start) {
    const uint64_t *reached = NULL;
    for (const FlatRule *rule = rules->items; rule != vector_end(rules); rule++) {
        if (rule->declaration->refusal != NULL) {
            reached = reached != NULL ? reached : find_reachable(arena, rules, start);
            if (bits_has(reached, term_name(rule->mother))) {
                diagnose(arena_context(arena), rule->declaration->location, "%s",
                         rule->declaration->refusal);
            }
        }
    }
    fail_if_diagnosed(arena_context(arena));
}

const Term *choose_start(Arena *arena, const Grammar *grammar, const FlatRules *rules) {
    const Term *start =
        grammar->start.term != NULL ? grammar->start.term : find_undeclared(arena, grammar, rules);
    check_refusals(arena, rules, term_name(start));
    return grammar->start_convention == START_AT_FIRST_NAME && start->kind == TERM_CONSTANT
               ? with_first_arity(arena, rules, start)
               : start;
}
