#include "runtime/check/compare.h"

#include "runtime/base/diagnostic.h"
#include "runtime/check/census.h"
#include "runtime/check/probe.h"

#include <string.h>

enum {
    /* Examples: the first few in all, and then a few at random from each length. */
    FIRST_EXAMPLES = 30,
    FIRST_SHARED = 100,
    DRAWS_PER_LENGTH = 10,
    DRAWN_LENGTHS = 6,
    /* The automata and each search get this fraction of the steps, so one cannot starve the other.
     */
    STEP_SHARE = 4,
    NOVEL_PROBES = 4000,
    PROBES_PER_NOVEL_RULE = 1000,
    RANDOM_PROBES = 600,
    LARGEST_SLACK = 12,
    ENOUGH_FOUND = 30,
};

typedef struct {
    Terms *examples;
    uint32_t first_wanted, lengths_drawn;
} Collection;

typedef struct {
    Arena *arena;
    Context *context;
    const SearchOptions *options;
    Language *languages[MOST_LANGUAGES];
    Census *census;
    uint32_t longest;
    Random random;
    Comparison result;
    Collection collections[3];
    uint32_t searched; /* the language whose sentences are being tried on the other */
} Comparer;

static void collect(Comparer *comparer, Collection *collection, WordSet set) {
    WordSets *sets = comparer->census->sets;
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
    return integer_digits(comparer->arena, word_set_size(comparer->census->sets, set));
}

static void compare_exactly(void *data) {
    Comparer *comparer = data;
    Census *census = comparer->census;
    for (uint32_t length = 0; length <= comparer->longest; length++) {
        census_reach(census, length);
        const WordSet own = census_sentences(census, 0, length);
        const WordSet wanted = census_sentences(census, 1, length);
        const WordSet extra = word_set_difference(census->sets, own, wanted);
        const WordSet missing = word_set_difference(census->sets, wanted, own);
        const WordSet parts[] = {extra, missing, word_set_difference(census->sets, own, extra)};
        const LengthCounts counts = {size_of(comparer, own), size_of(comparer, wanted),
                                     size_of(comparer, extra), size_of(comparer, missing)};
        for (size_t i = 0; i < COUNT_OF(parts); i++) {
            collect(comparer, &comparer->collections[i], parts[i]);
        }
        vector_push(comparer->arena, &comparer->result.lengths, counts);
    }
}

static const char *spell_rule(Text *text, const Rule *rule) {
    Declaration unnamed = *rule->declaration;
    unnamed.name = NO_SYMBOL;
    text->count = 0;
    declaration_print(text, &unnamed);
    return text_string(text);
}

const uint64_t *find_novel_rules(Arena *arena, const CompiledGrammar *grammar,
                                 const CompiledGrammar *other) {
    uint64_t *novel = bits_create(arena, grammar->rules.count);
    Text text = {.arena = arena_open(arena_context(arena))};
    Interner known = {.arena = text.arena};
    for (uint32_t i = GOAL_RULE + 1; i < other->rules.count; i++) {
        const char *spelling = spell_rule(&text, &other->rules.items[i]);
        intern(&known, spelling, text.count);
    }
    for (uint32_t i = GOAL_RULE + 1; i < grammar->rules.count; i++) {
        const char *spelling = spell_rule(&text, &grammar->rules.items[i]);
        if (interner_find(&known, spelling, text.count) == NONE) {
            bits_add(novel, i);
        }
    }
    arena_close(text.arena);
    return novel;
}

typedef struct {
    Comparer *comparer;
    Prober prober;
    const CompiledGrammar *other;
    Interner tried;
    Terms *found;
    uint64_t steps;
} Hunt;

static bool goes_on(const Hunt *hunt) {
    return hunt->found->count < ENOUGH_FOUND && hunt->steps < hunt->comparer->context->limits.steps;
}

static void try_sentence(Hunt *hunt, const Term *sentence) {
    Comparer *comparer = hunt->comparer;
    if (sentence == NULL || sentence->size - 1 < comparer->result.lengths.count ||
        !interner_add(&hunt->tried, sentence, sentence->size * sizeof *sentence)) {
        return;
    }
    const bool is_shared = grammar_accepts(hunt->other, comparer->options, sentence, &hunt->steps);
    Terms *list = is_shared ? &comparer->result.shared : hunt->found;
    if (!is_shared || list->count < FIRST_SHARED) {
        vector_push(comparer->arena, list, term_copy(comparer->arena, sentence));
    }
}

/* The shortest sentence of each rule first, and then ever longer random ones. */
static void try_rules(Hunt *hunt, const Numbers *rules, uint32_t probes) {
    for (uint32_t i = 0; i < rules->count && goes_on(hunt); i++) {
        try_sentence(hunt, probe_shortest(&hunt->prober, rules->items[i]));
    }
    const uint32_t largest = hunt->comparer->result.lengths.count + LARGEST_SLACK;
    for (uint32_t i = 0; i < probes && rules->count > 0 && goes_on(hunt); i++) {
        const uint32_t rule = rules->items[random_choice(&hunt->prober.random, rules->count)];
        try_sentence(
            hunt, probe_randomly(&hunt->prober, rule, (uint32_t)((uint64_t)i * largest / probes)));
    }
}

/* A difference must use a rule that the other grammar lacks, so where those are few they go first.
 */
static void search_beyond(void *data) {
    Comparer *comparer = data;
    Language *language = comparer->languages[comparer->searched];
    Arena *scratch = arena_open(comparer->context);
    Hunt hunt = {
        .comparer = comparer,
        .prober = prober_create(scratch, language_backbone(language, 0), 1),
        .other = comparer->languages[1 - comparer->searched]->grammar,
        .tried = {.arena = scratch},
        .found = comparer->collections[comparer->searched].examples,
    };
    const uint64_t *is_novel = find_novel_rules(scratch, language->grammar, hunt.other);
    const Numbers *all = &hunt.prober.used_rules;
    Numbers novel = {0};
    for (uint32_t i = 0; i < all->count; i++) {
        if (bits_has(is_novel, all->items[i])) {
            vector_push(scratch, &novel, all->items[i]);
        }
    }
    if (novel.count < all->count / 4) {
        try_rules(&hunt, &novel,
                  novel.count < NOVEL_PROBES / PROBES_PER_NOVEL_RULE
                      ? novel.count * PROBES_PER_NOVEL_RULE
                      : NOVEL_PROBES);
    }
    if (hunt.found->count == 0) {
        try_rules(&hunt, all, RANDOM_PROBES);
    }
    if (hunt.found->count == 0) {
        spend_steps(comparer->context, &hunt.steps, 1);
    }
    arena_close(scratch);
}

/* Returns false if a limit stopped it. */
static bool attempt(Comparer *comparer, void (*stage)(void *data)) {
    Context *context = comparer->context;
    const uint64_t steps = context->limits.steps;
    context->limits.steps = steps / STEP_SHARE;
    const bool is_done = protect(context, stage, comparer);
    context->limits.steps = steps;
    if (!is_done && context->failure.kind != FAILURE_LIMIT) {
        unwind(context);
    }
    if (!is_done && comparer->result.obstacle == NULL) {
        comparer->result.obstacle = arena_string(comparer->arena, context->failure.message,
                                                 strlen(context->failure.message));
    }
    return is_done;
}

Comparison compare_languages(Arena *arena, const CompiledGrammar *grammar,
                             const CompiledGrammar *reference, const SearchOptions *options,
                             uint32_t longest) {
    Context *context = arena_context(arena);
    Arena *languages = arena_open(context);
    SearchOptions restricted = *options;
    restricted.vocabulary = reference;
    Comparer comparer = {
        .arena = arena,
        .context = context,
        .options = options,
        .languages = {language_create(languages, grammar, &restricted),
                      language_create(languages, reference, options)},
        .longest = longest,
        .result = {.was_searched = true},
    };
    Comparison *result = &comparer.result;
    comparer.collections[0] = (Collection){&result->extra, FIRST_EXAMPLES, 0};
    comparer.collections[1] = (Collection){&result->missing, FIRST_EXAMPLES, 0};
    comparer.collections[2] = (Collection){&result->shared, FIRST_SHARED, 0};
    Arena *automata = arena_open(context);
    comparer.census = census_create(automata, comparer.languages[0], comparer.languages[1]);
    attempt(&comparer, compare_exactly);
    arena_close(automata);
    for (; comparer.searched < MOST_LANGUAGES; comparer.searched++) {
        if (comparer.collections[comparer.searched].examples->count == 0) {
            result->was_searched = attempt(&comparer, search_beyond) && result->was_searched;
        }
    }
    for (size_t i = 0; i < COUNT_OF(comparer.collections); i++) {
        sentences_sort(arena, comparer.collections[i].examples);
    }
    arena_close(languages);
    return *result;
}
