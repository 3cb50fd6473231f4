#include "runtime/term/bag.h"
#include "tests/unit/naive_term.h"

/* Three random terms meet through a rule, so the middle one also passes through a snapshot. */
static void unification_agrees(Trial *trial) {
    enum { TERMS = 3 };
    Store store = {.count = 0};
    const char *texts[TERMS];
    uint8_t first = 0;
    bool unifies = true;
    for (uint32_t i = 0; i < TERMS; i++) {
        Sketch pair = {PATTERN_STRUCTURE,
                       NONE,
                       1,
                       {NULL, random_value(trial, 3, 3), random_value(trial, 3, 3)}};
        uint8_t variables[NAIVE_VARIABLES] = {0};
        const uint8_t node = naive_build(&store, &pair, variables);
        first = i == 0 ? node : first;
        unifies = unifies && node != 0 && naive_unify(&store, first, node);
        Text text = {.arena = trial->arena};
        pattern_print(&text, &pair);
        texts[i] = text_string(&text);
    }
    unifies = unifies && naive_is_acyclic(&store);
    const CompiledGrammar *grammar = compile_grammar_text(
        trial,
        format_text(trial, "grammar g { rule s -> m(%s); rule m(?t) -> a(?t & %s); \"a\": a(%s) }",
                    texts[0], texts[1], texts[2]));
    for (uint32_t setting = 0; setting < FILTER_SETTINGS; setting++) {
        const Analysis *analysis = analyse_text(trial, grammar, INPUT_SENTENCE, "a", setting);
        check(trial, (analysis->forest->node_count > 0) == unifies, "should unify: %d", unifies);
    }
}

const Property unification_property = {"unification agrees with a naive one", unification_agrees,
                                       1500};

/* A random tree of predicates, shuffled and with its variables renamed, has the same form. */
static void canonical_form_ignores_order(Trial *trial) {
    enum { SIZE = 9 };
    uint32_t parents[SIZE];
    char names[SIZE];
    for (uint32_t i = 0; i < SIZE; i++) {
        parents[i] = random_below(trial, i + 1);
        names[i] = (char)('p' + random_below(trial, 2));
    }
    const Term *forms[3];
    for (uint32_t version = 0; version < COUNT_OF(forms); version++) {
        const uint32_t shift = random_below(trial, SIZE);
        Text text = {.arena = trial->arena};
        for (uint32_t i = 0; i < SIZE; i++) {
            const uint32_t at = (i * (version + 1) * (version + 1) + shift) % SIZE;
            const bool is_changed = version == 2 && i == 0;
            text_format(&text, "%c(?%u, ?%u), ", is_changed ? 'r' : names[at], parents[at] + shift,
                        at + 1 + shift);
        }
        trial->subject = text_string(&text);
        forms[version] = bag_canonical(trial->arena, read_bag_text(trial, trial->subject));
    }
    check(trial, term_equal(forms[0], forms[1]), "equal bags have different forms");
    check(trial, !term_equal(forms[0], forms[2]), "different bags have the same form");
}

const Property canonical_bag_property = {"a bag's canonical form ignores order and names",
                                         canonical_form_ignores_order, 500};
