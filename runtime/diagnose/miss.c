/*
 * The sentence is parsed again with all features ignored, and then with one at a time. Each
 * derivation so found is unified in full, and the one with the fewest clashes and failed tests is
 * the nearest miss. So a clash that is the only fault of its derivation always wins.
 */
#include "runtime/diagnose/miss.h"

#include "runtime/base/source.h"
#include "runtime/base/suggest.h"
#include "runtime/chart/goals.h"
#include "runtime/diagnose/rule_tree.h"
#include "runtime/forest/provenance.h"
#include "runtime/term/reader.h"

enum { DERIVATIONS_TRIED = 30, FEATURES_TRIED = 100, FRAGMENTS_SHOWN = 12 };

typedef struct {
    Arena *arena;
    const Analysis *failed;
    const SearchOptions *options;
    Miss nearest;
    uint32_t fewest; /* clashes and failed tests, in that one */
} MissSearch;

static void add_words(Text *text, const Term *input, uint32_t first, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        text_add(text, i == 0 ? "" : " ");
        text_add(text, symbol_text(arena_context(text->arena), input[1 + first + i].symbol));
    }
}

static void add_rule(Text *text, const Rule *rule) {
    if (rule == NULL) {
        text_add(text, "the start category");
        return;
    }
    text_add(text, rule_describe(text->arena, rule));
    if (rule->location.source != NULL) {
        text_format(text, " (line %u)", locate(rule->location).line);
    }
}

static const char *keep(const MissSearch *search, const char *text) {
    return arena_string(search->arena, text, slice_of(text).length);
}

static Miss describe_clash(const MissSearch *search, const RuleTree *tree, const Forest *forest,
                           Derivation derivation) {
    const Clash *clash = &tree->clashes.items[0];
    for (uint32_t i = 1; i < tree->clashes.count;
         i++) { /* the lowest node, and its first daughter */
        const Clash *other = &tree->clashes.items[i];
        clash = other->node < clash->node ? other : clash;
    }
    const CompiledRule *rules = search->failed->grammar->rules.items;
    const RuleNode *node = &tree->nodes.items[clash->node];
    Miss miss = {.rule = rules[node->rule].declaration, .advice = "loosen what the rule asks for"};
    Text message = {.arena = search->arena};
    add_rule(&message, miss.rule);
    if (clash->daughter == NONE) {
        text_add(&message, " cannot give its variables the values that it asks for");
    } else {
        const RuleNode *daughter = &tree->nodes.items[clash->daughter];
        const char *sign = clash->place[0] == '\0' ? "" : "=";
        miss.daughter = rules[daughter->rule].declaration;
        miss.place = keep(search, clash->place);
        miss.wanted = keep(search, clash->wanted);
        miss.found = keep(search, clash->found);
        miss.advice = "change one of the two values, or add a rule or entry for this case";
        text_format(&message, " needs %s%s%s, but '", miss.place, sign, miss.wanted);
        const uint32_t from = daughter->position;
        const uint32_t end = derivation_ends(tree->arena, forest, derivation)[from];
        derivation_print_words(&message, forest, (Derivation){derivation.items + from, end - from});
        text_format(&message, "' has %s%s%s", miss.place, sign, miss.found);
    }
    miss.message = text_string(&message);
    return miss;
}

/* Returns how many tests fail, and describes the first. */
static uint32_t run_tests(const MissSearch *search, RuleTree *tree, Miss *miss) {
    Heap *heap = tree->heap;
    uint32_t failures = 0;
    for (uint32_t i = 0; i < tree->nodes.count; i++) {
        const RuleNode *node = &tree->nodes.items[i];
        const Rule *rule = search->failed->grammar->rules.items[node->rule].declaration;
        if (node->test == NONE || !heap_is_acyclic(heap)) {
            continue;
        }
        if (rule->solver != NULL) {
            if (solve_goals(rule->solver, heap, (NumberSlice){&node->test, 1}, false).verdict ==
                    GOALS_FAIL &&
                failures++ == 0) {
                Text message = {.arena = search->arena};
                text_add(&message, "a goal of ");
                add_rule(&message, rule);
                text_add(&message, " fails");
                *miss = (Miss){text_string(&message), rule, .advice = "loosen the goal"};
            }
            continue;
        }
        TermBuilder values = {.arena = heap->arena};
        TermReader reader = term_reader_create(heap, &values);
        term_read(&reader, node->test);
        if (search->options->run_test(search->options->host, rule->test, values.items) ==
                GOALS_FAIL &&
            failures++ == 0) {
            Text message = {.arena = search->arena};
            text_add(&message, "the test of ");
            add_rule(&message, rule);
            text_add(&message, " fails");
            for (uint32_t j = 0; j < term_child_count(values.items); j++) {
                text_format(&message, "%s%s=%s", j == 0 ? " for " : ", ",
                            term_string(heap->arena, term_child(rule->test_variables, j)),
                            term_string(heap->arena, term_child(values.items, j)));
            }
            *miss =
                (Miss){.message = text_string(&message), .rule = rule, .advice = "loosen the test"};
        }
    }
    return failures;
}

/* Returns whether the sentence parses with so much ignored. */
static bool try_ignoring(MissSearch *search, Ignored ignored) {
    Arena *scratch = arena_open(arena_context(search->arena));
    SearchOptions options = *search->options;
    options.ignored = ignored;
    options.ignores_tests = true;
    const Analysis *analysis =
        analyse(scratch, search->failed->grammar, INPUT_SENTENCE, search->failed->input, &options);
    KBest *k_best =
        k_best_create(scratch, forest_without_weights(scratch, analysis->forest), NULL, NULL);
    Derivation derivation;
    for (uint32_t i = 0;
         i < DERIVATIONS_TRIED && search->fewest > 1 && k_best_next(k_best, &derivation); i++) {
        RuleTree *tree = rule_tree_create(scratch, analysis, derivation);
        Miss miss = {0};
        const uint32_t faults = tree->clashes.count + run_tests(search, tree, &miss);
        if (faults > 0 && faults < search->fewest) {
            search->fewest = faults;
            search->nearest = tree->clashes.count > 0
                                  ? describe_clash(search, tree, analysis->forest, derivation)
                                  : miss;
        }
    }
    const bool parses = analysis->forest->node_count > 0;
    arena_close(scratch);
    return parses;
}

static Symbols list_features(Arena *arena, const CompiledGrammar *grammar) {
    Symbols features = {0};
    for (uint32_t i = 0; i < grammar->store.programs.entries.count; i++) {
        uint32_t arguments = 0;
        NumberSlice own = {NULL, 0};
        program_outline(program_of(grammar, i), &arguments, &own);
        for (uint32_t j = 0; j < own.count && features.count < FEATURES_TRIED; j++) {
            if (!numbers_contain(&features, cell_payload(own.items[j]))) {
                vector_push(arena, &features, cell_payload(own.items[j]));
            }
        }
    }
    return features;
}

/* The rule that has most of the pieces as daughters, or else the first that makes the start. */
static const Rule *find_nearest_rule(Arena *arena, const Analysis *analysis) {
    const CompiledGrammar *grammar = analysis->grammar;
    uint64_t *is_piece = bits_create(arena, grammar->keys.count);
    for (uint32_t i = 0; i < analysis->fragments.count; i++) {
        bits_add(is_piece, analysis->fragments.items[i].key);
    }
    const Rule *nearest = NULL;
    uint32_t best = 0;
    for (const CompiledRule *rule = grammar->rules.items + GOAL_RULE + 1;
         rule < grammar->rules.items + grammar->rules.count; rule++) {
        uint32_t rating = rule->key == grammar->dotted_rules.items[DOTTED_GOAL].key;
        for (const DottedRule *dotted = &grammar->dotted_rules.items[rule->last_dotted];
             dotted->parent != NONE; dotted = &grammar->dotted_rules.items[dotted->parent]) {
            rating += bits_has(is_piece, dotted->key) && !rule->declaration->is_entry ? 2 : 0;
        }
        nearest = rating > best ? rule->declaration : nearest;
        best = rating > best ? rating : best;
    }
    return nearest;
}

/* The entry of a word that is spelt nearly so, or else the first entry. */
static const Rule *find_nearest_entry(const CompiledGrammar *grammar, const Context *context,
                                      Symbol word) {
    Suggester suggester = suggester_start(symbol_slice(context, word));
    const Rule *nearest = NULL;
    for (const CompiledRule *rule = grammar->rules.items;
         rule < grammar->rules.items + grammar->rules.count; rule++) {
        if (rule->first_word != NO_SYMBOL) {
            const Slice spelling = symbol_slice(context, rule->first_word);
            suggester_offer(&suggester, spelling);
            const bool is_near =
                suggester.count == 1 && suggester.nearest[0].start == spelling.start;
            nearest = nearest == NULL || is_near ? rule->declaration : nearest;
        }
    }
    return nearest;
}

/* Where the sentence is one phrase, the start may be all that is wrong. */
static void add_other_start(Text *message, const Analysis *analysis) {
    const CompiledGrammar *grammar = analysis->grammar;
    const Context *context = arena_context(message->arena);
    const uint32_t key = analysis->fragments.items[0].key;
    if (key == KEY_ANY || key >= grammar->first_word_key || grammar->has_one_key) {
        return;
    }
    const Term *start = grammar->start;
    const bool is_other = key != grammar->dotted_rules.items[DOTTED_GOAL].key;
    const char *name = symbol_text(context, grammar->keys.items[key]);
    text_format(message, "; the start is %s, and --start %s changes it",
                is_other && term_name(start) != NO_SYMBOL ? symbol_text(context, term_name(start))
                                                          : term_string(message->arena, start),
                name);
}

static Miss describe_fragments(Arena *arena, const Analysis *analysis) {
    Miss miss = {.rule = find_nearest_rule(arena, analysis),
                 .advice = "add a rule that joins them, or widen this one"};
    const Context *context = arena_context(arena);
    const uint32_t count = analysis->fragments.count;
    Text message = {.arena = arena};
    text_add(&message, count == 0   ? "the start category cannot be empty"
                       : count == 1 ? "no rule makes a sentence of"
                                    : "no rule joins");
    for (uint32_t i = 0; i < count && i < FRAGMENTS_SHOWN; i++) {
        const Fragment *fragment = &analysis->fragments.items[i];
        const bool is_word = fragment->name == NO_SYMBOL;
        vector_push(arena, &miss.pieces,
                    is_word ? analysis->input[1 + fragment->from].symbol : fragment->name);
        text_format(&message, is_word ? " '%.0s" : " [%s ", symbol_text(context, fragment->name));
        add_words(&message, analysis->input, fragment->from, fragment->to - fragment->from);
        text_add(&message, is_word ? "'" : "]");
    }
    text_add(&message, count > FRAGMENTS_SHOWN ? " ..." : "");
    if (count == 1) {
        add_other_start(&message, analysis);
        miss.advice = "add a rule that lets this phrase stand there, or declare another start";
    }
    miss.message = text_string(&message);
    return miss;
}

Miss find_nearest_miss(Arena *arena, const Analysis *analysis, const SearchOptions *options) {
    const Obstacles obstacles = find_obstacles(arena, analysis);
    if (obstacles.count > 0) {
        return (Miss){obstacles.items[0].message,
                      find_nearest_entry(analysis->grammar, arena_context(arena),
                                         obstacles.items[0].part->symbol),
                      .advice = "add the word, or mend its spelling"};
    }
    if (analysis->cyclic != NULL) {
        Text message = {.arena = arena};
        add_rule(&message, analysis->cyclic);
        text_add(&message, ": " OCCURS_CHECK_MESSAGE);
        return (Miss){text_string(&message), analysis->cyclic, .advice = "use two variables there"};
    }
    MissSearch search = {arena, analysis, options, {0}, NONE};
    /* With one key, the rules without their features would join anything. */
    if (!analysis->grammar->has_one_key &&
        try_ignoring(&search, (Ignored){.arguments = true, .all_features = true})) {
        const Symbols features = list_features(arena, analysis->grammar);
        for (uint32_t i = 0; i <= features.count && search.fewest > 1; i++) {
            try_ignoring(&search, i < features.count ? (Ignored){.feature = features.items[i]}
                                                     : (Ignored){.arguments = true});
        }
    }
    if (search.nearest.message == NULL) {
        /* The largest pieces are those that the filters did not prevent. */
        SearchOptions unfiltered = *options;
        unfiltered.filters &= ~(unsigned)FILTER_LEFT_CORNER;
        search.nearest = describe_fragments(
            arena, analyse(arena, analysis->grammar, INPUT_SENTENCE, analysis->input, &unfiltered));
    }
    return search.nearest;
}
