/*
 * The sentence is parsed again with all features ignored, and then with one at a time. Each
 * derivation so found is unified in full, and the one with the fewest clashes and failed tests is
 * the nearest miss. So a clash that is the only fault of its derivation always wins.
 *
 * With types, rules share whole structures, so no feature can be ignored. There the derivations
 * come from a chart that forgives a clash, and a clash counts by how unlike its two values are.
 */
#include "runtime/diagnose/miss.h"

#include "runtime/base/source.h"
#include "runtime/base/suggest.h"
#include "runtime/chart/goals.h"
#include "runtime/diagnose/origin.h"
#include "runtime/forest/provenance.h"
#include "runtime/term/description.h"
#include "runtime/term/reader.h"

enum { DERIVATIONS_TRIED = 30, FEATURES_TRIED = 100, FRAGMENTS_SHOWN = 12, MENDING_SHARE = 10 };

typedef struct {
    Arena *arena;
    const Analysis *failed;
    const SearchOptions *options;
    Miss nearest;
    uint32_t fewest; /* clashes and failed tests, in that one */
    uint32_t most_penalty;
} MissSearch;

static void add_words(Text *text, const Term *input, uint32_t first, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        text_add(text, i == 0 ? "" : " ");
        text_add(text, symbol_text(arena_context(text->arena), input[1 + first + i].symbol));
    }
}

const char *describe_place(Arena *arena, const Grammar *grammar, Location location) {
    const char *name = location.source->name;
    return grammar->location.source == NULL || strcmp(name, grammar->location.source->name) == 0
               ? format_string(arena, "line %u", locate(location).line)
               : format_string(arena, "%s:%u",
                               strrchr(name, '/') != NULL ? strrchr(name, '/') + 1 : name,
                               locate(location).line);
}

static void add_place(Text *text, const CompiledGrammar *grammar, Location location) {
    if (location.source != NULL) {
        text_format(text, " (%s)", describe_place(text->arena, grammar->source, location));
    }
}

static void add_rule(Text *text, const CompiledGrammar *grammar, const Rule *rule) {
    text_add(text, rule == NULL ? "the start category" : rule_describe(text->arena, rule));
    add_place(text, grammar, rule == NULL ? NOWHERE : rule->location);
}

static const char *keep(const MissSearch *search, const char *text) {
    return arena_string(search->arena, text, slice_of(text).length);
}

static void add_words_of_node(Text *text, const RuleTree *tree, uint32_t node, const Forest *forest,
                              Derivation derivation) {
    const uint32_t from = tree->nodes.items[node].position;
    const uint32_t end = derivation_ends(tree->arena, forest, derivation)[from];
    derivation_print_words(text, forest, (Derivation){derivation.items + from, end - from});
}

static const char *describe_origin(const MissSearch *search, const RuleTree *tree,
                                   const Clash *clash, bool is_wanted) {
    const CompiledGrammar *grammar = search->failed->grammar;
    const Origin origin = find_origin(tree->arena, grammar, tree, clash, is_wanted);
    Text text = {.arena = search->arena};
    text_format(&text, "%s comes from ", is_wanted ? clash->wanted : clash->found);
    if (origin.node != NONE) {
        add_rule(&text, grammar, origin.rule);
    }
    if (origin.type != NO_SYMBOL) {
        text_format(&text, "%stype %s", origin.node != NONE ? ", by " : "",
                    symbol_text(arena_context(text.arena), origin.type));
        add_place(&text, grammar, origin.location);
    }
    return origin.node == NONE && origin.type == NO_SYMBOL ? NULL : text_string(&text);
}

/* The lowest node, and its first daughter. */
static const Clash *first_clash(const RuleTree *tree) {
    const Clash *clash = &tree->clashes.items[0];
    for (uint32_t i = 1; i < tree->clashes.count; i++) {
        clash = tree->clashes.items[i].node < clash->node ? &tree->clashes.items[i] : clash;
    }
    return clash;
}

/* A promotion is no rule that anyone wrote. */
static const Rule *written_rule(const CompiledRule *rules, const RuleTree *tree,
                                const RuleNode *node) {
    return rules[rules[node->rule].is_promotion ? tree->nodes.items[node->daughters.items[0]].rule
                                                : node->rule]
        .declaration;
}

static Miss describe_clash(const MissSearch *search, const RuleTree *tree, const Forest *forest,
                           Derivation derivation) {
    const Clash *clash = first_clash(tree);
    const bool has_types = tree->heap->types != NULL;
    const CompiledRule *rules = search->failed->grammar->rules.items;
    const RuleNode *node = &tree->nodes.items[clash->node];
    Miss miss = {.rule = rules[node->rule].declaration, .advice = "loosen what the rule asks for"};
    Text message = {.arena = search->arena};
    add_rule(&message, search->failed->grammar, miss.rule);
    if (clash->daughter == NONE) {
        text_add(&message, " cannot give its variables the values that it asks for");
    } else {
        const RuleNode *daughter = &tree->nodes.items[clash->daughter];
        const char *sign = clash->place[0] == '\0' ? "" : "=";
        miss.daughter = written_rule(rules, tree, daughter);
        miss.place = keep(search, clash->place);
        miss.wanted = keep(search, clash->wanted);
        miss.found = keep(search, clash->found);
        miss.advice = "change one of the two values, or add a rule or entry for this case";
        text_format(&message, " needs %s%s%s, but '", miss.place, sign, miss.wanted);
        add_words_of_node(&message, tree, clash->daughter, forest, derivation);
        text_format(&message, "' has %s%s%s", has_types ? "" : miss.place, has_types ? "" : sign,
                    miss.found);
        for (uint32_t side = 0; has_types && side < COUNT_OF(miss.origins); side++) {
            miss.origins[side] = describe_origin(search, tree, clash, side == 0);
        }
        miss.is_of_shapes = has_types && clash_penalty(tree->heap, clash->cells) == PENALTY_SHAPES;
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
                add_rule(&message, search->failed->grammar, rule);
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
            add_rule(&message, search->failed->grammar, rule);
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

/* Scores each edge by what was forgiven in it. */
static const Forest *with_penalties(Arena *arena, const Analysis *analysis) {
    const Forest *forest = forest_without_weights(arena, analysis->forest);
    for (Edge *edge = forest->edges; edge < forest->edges + forest_edge_count(forest); edge++) {
        edge->score = edge->label == NONE ? 0 : -analysis->outcomes.items[edge->label].penalty;
    }
    return forest;
}

/* As where a list must have an element, and is empty. With one key, that lets any phrase be the
 * head of any other, and explains nothing. */
static bool lacks_all_parts(const Types *types, const Clash *clash) {
    return types->items[cell_type(types, clash->cells[0])].features.count > 0 &&
           types->items[cell_type(types, clash->cells[1])].features.count == 0;
}

static uint32_t weigh_clashes(const CompiledGrammar *grammar, const RuleTree *tree) {
    uint32_t weight = 0;
    for (uint32_t i = 0; i < tree->clashes.count; i++) {
        const Clash *clash = &tree->clashes.items[i];
        if (grammar->has_one_key &&
            (clash->daughter == NONE || lacks_all_parts(tree->heap->types, clash))) {
            return NONE;
        }
        weight += tree->heap->types == NULL ? 1
                  : clash->daughter == NONE ? PENALTY_SHAPES
                                            : clash_penalty(tree->heap, clash->cells);
    }
    return weight;
}

/* Returns whether the sentence parses with so much ignored. */
static bool try_ignoring(MissSearch *search, Ignored ignored) {
    Arena *scratch = arena_open(arena_context(search->arena));
    SearchOptions options = *search->options;
    options.ignored = ignored;
    options.ignores_tests = true;
    options.most_penalty = search->most_penalty;
    /* These two filters hold only while a chart is filled from left to right. */
    options.filters &=
        search->most_penalty > 0 ? ~(unsigned)(FILTER_LEFT_CORNER | FILTER_LOOKAHEAD) : ~0U;
    const Analysis *analysis =
        analyse(scratch, search->failed->grammar, INPUT_SENTENCE, search->failed->input, &options);
    KBest *k_best = k_best_create(scratch, with_penalties(scratch, analysis), NULL, NULL);
    const uint32_t least = search->most_penalty > 0 ? PENALTY_VALUES : 1;
    Derivation derivation;
    for (uint32_t i = 0; i < DERIVATIONS_TRIED * least && search->fewest > least &&
                         k_best_next(k_best, &derivation);
         i++) {
        RuleTree *tree = rule_tree_create(scratch, analysis, derivation);
        Miss miss = {0};
        const uint64_t faults =
            (uint64_t)weigh_clashes(analysis->grammar, tree) + run_tests(search, tree, &miss);
        if (faults > 0 && faults < search->fewest) {
            search->fewest = (uint32_t)faults;
            search->nearest = tree->clashes.count > 0
                                  ? describe_clash(search, tree, analysis->forest, derivation)
                                  : miss;
        }
    }
    const bool parses = analysis->forest->node_count > 0;
    arena_close(scratch);
    return parses;
}

/* A larger penalty makes a much larger chart, so the small one comes first. */
static void try_mending(void *data) {
    static const uint32_t penalties[] = {2 * PENALTY_VALUES, PENALTY_SHAPES + PENALTY_SIGNS};
    MissSearch *search = data;
    for (size_t i = 0; i < COUNT_OF(penalties) && search->fewest > search->most_penalty; i++) {
        search->most_penalty = penalties[i];
        try_ignoring(search, (Ignored){0});
    }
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
    /* With one key, the names of the pieces say nothing of the rules that take them. */
    for (const CompiledRule *rule = grammar->rules.items + GOAL_RULE + 1;
         !grammar->has_one_key && rule != vector_end(&grammar->rules); rule++) {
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
    for (const CompiledRule *rule = grammar->rules.items; rule != vector_end(&grammar->rules);
         rule++) {
        if (rule->first_word != NO_SYMBOL && !is_affix_word(&grammar->spelling, rule->first_word)) {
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
                 .advice = analysis->grammar->has_one_key
                               ? "add a rule that joins them, or widen one"
                               : "add a rule that joins them, or widen this one"};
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

/* The largest pieces are those that the filters did not prevent. With one key, a filter either lets
 * all phrases begin at a word, or leaves that word bare. */
static Miss find_pieces(Arena *arena, const Analysis *analysis, const SearchOptions *options) {
    bool is_whole = analysis->grammar->has_one_key;
    for (uint32_t i = 0; i < analysis->fragments.count; i++) {
        is_whole &= analysis->fragments.items[i].name != NO_SYMBOL;
    }
    SearchOptions unfiltered = *options;
    unfiltered.filters &= ~(unsigned)FILTER_LEFT_CORNER;
    return describe_fragments(arena, is_whole ? analysis
                                              : analyse(arena, analysis->grammar, INPUT_SENTENCE,
                                                        analysis->input, &unfiltered));
}

Miss find_nearest_miss(Arena *arena, const Analysis *analysis, const SearchOptions *options,
                       bool is_thorough) {
    const Obstacles obstacles = find_obstacles(arena, analysis);
    if (obstacles.count > 0) {
        return (Miss){obstacles.items[0].message,
                      find_nearest_entry(analysis->grammar, arena_context(arena),
                                         obstacles.items[0].part->symbol),
                      .advice = "add the word, or mend its spelling"};
    }
    if (analysis->cyclic != NULL) {
        Text message = {.arena = arena};
        add_rule(&message, analysis->grammar, analysis->cyclic);
        text_add(&message, ": " OCCURS_CHECK_MESSAGE);
        return (Miss){text_string(&message), analysis->cyclic, .advice = "use two variables there"};
    }
    MissSearch search = {arena, analysis, options, .fewest = NONE};
    bool is_whole = true;
    if (analysis->grammar->store.types != NULL) {
        is_whole = (analysis->grammar->has_one_key && !is_thorough) ||
                   succeeds_within_share(arena_context(arena), MENDING_SHARE, try_mending, &search);
    } else if (try_ignoring(&search, (Ignored){.arguments = true, .all_features = true})) {
        const Symbols features = list_features(arena, analysis->grammar);
        for (uint32_t i = 0; i <= features.count && search.fewest > 1; i++) {
            try_ignoring(&search, i < features.count ? (Ignored){.feature = features.items[i]}
                                                     : (Ignored){.arguments = true});
        }
    }
    if (search.nearest.message == NULL) {
        search.nearest = find_pieces(arena, analysis, options);
        search.nearest.message =
            format_string(arena, "%s%s", search.nearest.message,
                          is_whole ? "" : "; the search for a clash was cut off");
    } else if (search.nearest.is_of_shapes && analysis->grammar->has_one_key) {
        /* Nearly any two phrases differ in just one shape, so this may well be a missing rule. */
        search.nearest.message =
            format_string(arena, "%s; at best, %s", find_pieces(arena, analysis, options).message,
                          search.nearest.message);
    }
    return search.nearest;
}
