/* The start category of a grammar that declares none. */
#include "runtime/base/diagnostic.h"
#include "runtime/base/index.h"
#include "runtime/grammar/flatten.h"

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
        if (!rules->items[i].declaration->is_entry) {
            return &rules->items[i];
        }
    }
    return &rules->items[0];
}

const Term *choose_start(Arena *arena, const Grammar *grammar, const FlatRules *rules) {
    static const char *const usual[] = {"ROOT", "TOP", "S", "s"};
    Context *context = arena_context(arena);
    const FlatRule *first =
        grammar->start_convention == START_AT_FIRST_RULE ? find_first_rule(rules) : rules->items;
    const Symbol name = term_name(first->mother);
    const uint64_t *reached = find_reachable(arena, rules, name);
    for (size_t i = 0; i < COUNT_OF(usual); i++) {
        const Slice spelling = slice_of(usual[i]);
        const Symbol other = symbol_find(context, spelling.start, spelling.length);
        for (uint32_t j = 0; other != NO_SYMBOL && j < rules->count; j++) {
            if (term_name(rules->items[j].mother) == other && !bits_has(reached, other)) {
                warn(context, first->declaration->location,
                     "no start category is declared, and %s cannot be reached from this first "
                     "rule's %s; starting from %s",
                     usual[i], symbol_text(context, name), usual[i]);
                return term_copy(arena, &(Term){TERM_CONSTANT, 0, other, 1});
            }
        }
    }
    return grammar->start_convention == START_AT_FIRST_NAME
               ? term_copy(arena, &(Term){TERM_CONSTANT, 0, name, 1})
               : first->declaration->mother;
}
