#include "runtime/language/compare.h"

#include "runtime/base/diagnostic.h"
#include "runtime/base/source.h"
#include "runtime/language/equivalence.h"
#include "runtime/language/probe.h"

#include <math.h>
#include <string.h>

enum {
    /* Examples: the first few in all, and then a few at random from each length. */
    FIRST_EXAMPLES = 30,
    FIRST_SHARED = 100,
    DRAWS_PER_LENGTH = 10,
    DRAWN_LENGTHS = 6,
    /* Each stage gets a fraction of the steps, so that one cannot starve the others. */
    NEEDED_SHARE = 4,
    OPTIONAL_SHARE = 100,
    FARTHEST_LOOK = 40, /* the length to which the automata go on, while that is cheap */
};

typedef struct {
    Terms *examples;
    uint32_t first_wanted, lengths_drawn;
} Collection;

typedef struct {
    Arena *arena;
    Context *context;
    const ComparisonTask *task;
    Symbols vocabulary;
    Language *languages[MOST_LANGUAGES];
    LanguageByLength *by_length;
    Random random;
    Comparison result;
    Collection collections[3]; /* extra, missing and shared */
    uint32_t side;             /* whose sentences are being tried on the other */
} Comparer;

static void collect(Comparer *comparer, Collection *collection, WordSet set) {
    WordSets *sets = comparer->by_length->sets;
    if (set == NO_SENTENCES) {
        return;
    }
    WordSetCursor cursor = word_set_cursor(sets, set, true);
    for (const Term *sentence;
         collection->first_wanted > 0 && (sentence = word_set_next(&cursor)) != NULL;
         collection->first_wanted--) {
        vector_push(comparer->arena, collection->examples, term_copy(comparer->arena, sentence));
    }
    for (uint32_t i = 0; i < DRAWS_PER_LENGTH && collection->lengths_drawn < DRAWN_LENGTHS; i++) {
        const Term *sentence =
            word_sets_sample(sets, comparer->arena, (NumberSlice){&set, 1}, &comparer->random);
        vector_push(comparer->arena, collection->examples, sentence);
    }
    collection->lengths_drawn++;
}

static const char *size_of(const Comparer *comparer, WordSet set) {
    return integer_digits(comparer->arena, word_set_size(comparer->by_length->sets, set));
}

static LengthCounts compare_length(Comparer *comparer, uint32_t length) {
    LanguageByLength *by_length = comparer->by_length;
    by_length_reach(by_length, length);
    WordSets *sets = by_length->sets;
    const WordSet own = by_length_sentences(by_length, OWN, length);
    const WordSet reference = by_length_sentences(by_length, REFERENCE, length);
    const WordSet optional = by_length_singled_out(by_length, length);
    const WordSet required = word_set_difference(sets, reference, optional);
    WordSet permitted = word_set_union(sets, reference, optional);
    if (by_length->language_count > ALLOWED) {
        permitted =
            word_set_union(sets, permitted, by_length_sentences(by_length, ALLOWED, length));
    }
    const WordSet extra = word_set_difference(sets, own, permitted);
    const WordSet missing = word_set_difference(sets, required, own);
    const WordSet parts[] = {extra, missing, word_set_difference(sets, required, missing)};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        collect(comparer, &comparer->collections[i], parts[i]);
    }
    return (LengthCounts){size_of(comparer, own), size_of(comparer, reference),
                          size_of(comparer, extra), size_of(comparer, missing),
                          size_of(comparer, parts[2])};
}

static void compare_exactly(void *data) {
    Comparer *comparer = data;
    for (uint32_t length = 0; length <= comparer->task->longest; length++) {
        const LengthCounts counts = compare_length(comparer, length);
        vector_push(comparer->arena, &comparer->result.lengths, counts);
    }
}

static bool is_undecided(const Comparison *result) {
    return !result->is_proved && result->extra.count == 0 && result->missing.count == 0;
}

/* What this finds are examples only, so that the counts do not depend on how far it gets. */
static void look_farther(void *data) {
    Comparer *comparer = data;
    comparer->by_length->steps = 0;
    for (uint32_t length = comparer->result.lengths.count;
         length <= FARTHEST_LOOK && is_undecided(&comparer->result); length++) {
        compare_length(comparer, length);
    }
}

static void prove_by_rules(void *data) {
    Comparer *comparer = data;
    const CompiledGrammar *const *grammars = comparer->task->grammars;
    comparer->result.is_proved =
        have_same_rules(grammars[OWN], grammars[REFERENCE], &comparer->vocabulary);
}

static void prove_by_backbones(void *data) {
    Comparer *comparer = data;
    const LanguageByLength *by_length = comparer->by_length;
    comparer->result.is_proved =
        have_same_backbones(by_length, OWN, REFERENCE) ||
        (proves_inclusion(by_length, REFERENCE, OWN) &&
         (proves_inclusion(by_length, OWN, REFERENCE) ||
          (by_length->language_count > ALLOWED && proves_inclusion(by_length, OWN, ALLOWED))));
}

static void search_beyond(void *data) {
    Comparer *comparer = data;
    hunt_differences(comparer->arena, comparer->task, comparer->languages, comparer->side,
                     &comparer->result);
}

static const char *add_rule_yield(Text *text, const CompiledRule *rule) {
    Rule unnamed = *rule->declaration;
    unnamed.name = NO_SYMBOL;
    text->count = 0;
    rule_print(text, &unnamed);
    return text_string(text);
}

const uint64_t *find_novel_rules(Arena *arena, const CompiledGrammar *grammar,
                                 const CompiledGrammar *other) {
    uint64_t *novel = bits_create(arena, grammar->rules.count);
    Text text = {.arena = arena_open(arena_context(arena))};
    Interner known = {.arena = text.arena};
    for (uint32_t i = GOAL_RULE + 1; i < other->rules.count; i++) {
        const char *spelling = add_rule_yield(&text, &other->rules.items[i]);
        intern(&known, spelling, text.count);
    }
    for (uint32_t i = GOAL_RULE + 1; i < grammar->rules.count; i++) {
        const char *spelling = add_rule_yield(&text, &grammar->rules.items[i]);
        if (interner_find(&known, spelling, text.count) == NONE) {
            bits_add(novel, i);
        }
    }
    arena_close(text.arena);
    return novel;
}

/* The failure's message, with the first note that names a rule. */
static const char *describe_limit(Arena *arena, const Failure *failure) {
    const char *loop = strstr(failure->report, " is in a loop ");
    while (loop != NULL && loop[-1] != '\n') {
        loop--;
    }
    return loop == NULL ? format_string(arena, "%s", failure->message)
                        : format_string(arena, "%.*s", (int)strcspn(loop + 2, "\n"), loop + 2);
}

/* Returns false if a limit stopped the stage. That is an obstacle unless the stage is optional. */
static bool attempt(Comparer *comparer, void (*stage)(void *data), uint32_t share) {
    Context *context = comparer->context;
    const uint64_t steps = context->limits.steps;
    context->limits.steps = steps / share;
    const bool is_done = protect(context, stage, comparer);
    context->limits.steps = steps;
    if (!is_done && context->failure.kind != FAILURE_LIMIT) {
        unwind(context);
    }
    if (!is_done && share == NEEDED_SHARE && comparer->result.obstacle == NULL) {
        comparer->result.obstacle = describe_limit(comparer->arena, &context->failure);
    }
    return is_done;
}

static bool has_whole_backbones(const LanguageByLength *by_length) {
    bool are_whole = by_length->sets != NULL;
    for (uint32_t i = 0; i < by_length->language_count && are_whole; i++) {
        are_whole = by_length->tallies[i].longest == NONE;
    }
    return are_whole;
}

static void compare_by_automata(Comparer *comparer, uint32_t language_count) {
    const CompiledGrammar *reference = comparer->task->grammars[REFERENCE];
    Comparison *result = &comparer->result;
    Arena *automata = arena_open(comparer->context);
    comparer->by_length = by_length_create(automata, comparer->languages, language_count);
    comparer->by_length->singled_out = comparer->task->optional;
    const bool is_exact = attempt(comparer, compare_exactly, NEEDED_SHARE);
    if (is_undecided(result)) {
        attempt(comparer, prove_by_rules, OPTIONAL_SHARE);
    }
    /* An open class has more words than were compared, so these would prove nothing about it. */
    if (is_undecided(result) && has_whole_backbones(comparer->by_length) &&
        !has_open_entries(reference)) {
        attempt(comparer, prove_by_backbones, OPTIONAL_SHARE);
    }
    if (is_undecided(result) && is_exact && has_whole_backbones(comparer->by_length)) {
        attempt(comparer, look_farther, OPTIONAL_SHARE);
    }
    arena_close(automata);
}

Comparison compare_languages(Arena *arena, const ComparisonTask *task,
                             const SearchOptions *options) {
    Context *context = arena_context(arena);
    Arena *scratch = arena_open(context);
    const Rule *untried = NULL;
    Comparer comparer = {
        .arena = arena,
        .context = context,
        .task = task,
        .vocabulary = choose_vocabulary(scratch, task, options, &untried),
        .result = {.was_searched = untried == NULL},
    };
    SearchOptions restricted = *options;
    restricted.vocabulary = &comparer.vocabulary;
    const uint32_t count = task->grammars[ALLOWED] == NULL ? 2 : 3;
    restricted.folds_case = true;
    for (uint32_t i = 0; i < count; i++) {
        restricted.folds_case &= task->grammars[i]->text.ignores_case;
    }
    for (uint32_t i = 0; i < count; i++) {
        comparer.languages[i] = language_create(scratch, task->grammars[i], &restricted);
    }
    Comparison *result = &comparer.result;
    if (untried != NULL) {
        result->obstacle = format_string(
            arena,
            "no word was found for the reference's open entry on line %u; put one in a suite",
            locate(untried->location).line);
    }
    comparer.collections[0] = (Collection){&result->extra, FIRST_EXAMPLES, 0};
    comparer.collections[1] = (Collection){&result->missing, FIRST_EXAMPLES, 0};
    comparer.collections[2] = (Collection){&result->shared, FIRST_SHARED, 0};
    compare_by_automata(&comparer, count);
    for (comparer.side = OWN; comparer.side <= REFERENCE; comparer.side++) {
        if (!result->is_proved && comparer.collections[comparer.side].examples->count == 0) {
            result->was_searched =
                attempt(&comparer, search_beyond, NEEDED_SHARE) && result->was_searched;
        }
        Language *language = comparer.languages[comparer.side];
        const bool is_whole = language->backbone != NULL && language->backbone->longest == NONE;
        result->longest[comparer.side] = is_whole ? language_longest_sentence(language) : NAN;
    }
    for (size_t i = 0; i < COUNT_OF(comparer.collections); i++) {
        sentences_sort(arena, comparer.collections[i].examples);
    }
    arena_close(scratch);
    return *result;
}
