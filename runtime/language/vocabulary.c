/*
 * The words over which two languages are compared: those of the reference and of the allowed
 * grammar. An open class has no end of words, so some stand for it: made-up words of several
 * shapes, and the known ones that it takes. Where words have forms, each stands for all of its own.
 */
#include "runtime/chart/tokens.h"
#include "runtime/language/compare.h"

#include <string.h>

/* Open entries mostly test for capitals, digits or an ending. */
static const char *const shapes[] = {"wug",    "Wug",     "WUG",   "wugs",  "Wugs",
                                     "wugged", "wugging", "wugly", "wug's", "wug-bo",
                                     "42",     "1984",    "33.5"};

/* What the reference's open entries do with a word. A test may fail on a number, or on text. */
typedef enum { WORD_BREAKS_TEST, WORD_IS_REFUSED, WORD_IS_TAKEN } Reception;

typedef struct {
    Arena *arena;
    const ComparisonTask *task;
    const SearchOptions *options;
    Symbols words;
    Table seen;
} Chooser;

static void add_word(Chooser *chooser, Symbol word) {
    if (word != SYMBOL_ANY_WORD && table_get(&chooser->seen, word, 0) == NONE) {
        *table_at(&chooser->seen, word, 0) = 1;
        vector_push(chooser->arena, &chooser->words, word);
    }
}

static bool is_known(const ComparisonTask *task, Symbol word) {
    bool is_found = false;
    for (size_t i = 0; i < COUNT_OF(task->grammars) && task->grammars[i] != NULL; i++) {
        is_found = is_found || name_use(task->grammars[i], word).word_key != KEY_ANY;
    }
    return is_found;
}

typedef struct {
    const Chooser *chooser;
    Symbol word;
    Reception reception;
} Trial;

static void try_word(void *data) {
    Trial *trial = data;
    const Chooser *chooser = trial->chooser;
    Arena *scratch = arena_open(arena_context(chooser->arena));
    const Term sentence[] = {{TERM_SEQUENCE, 0, NO_SYMBOL, 2}, {TERM_WORD, 0, trial->word, 1}};
    const Analysis *analysis = analyse(scratch, chooser->task->grammars[REFERENCE], INPUT_SENTENCE,
                                       sentence, chooser->options);
    trial->reception = analysis->open_words.count > 0 ? WORD_IS_TAKEN : WORD_IS_REFUSED;
    arena_close(scratch);
}

static Reception receive(const Chooser *chooser, Symbol word) {
    Context *context = arena_context(chooser->arena);
    Trial trial = {chooser, word, WORD_BREAKS_TEST};
    if (!protect(context, try_word, &trial) && context->failure.kind == FAILURE_LIMIT) {
        unwind(context);
    }
    return trial.reception;
}

static void add_if_taken(Chooser *chooser, Symbol word) {
    if (receive(chooser, word) == WORD_IS_TAKEN) {
        add_word(chooser, word);
    }
}

/*
 * The word grows in the middle until no grammar lists it, so that listing it gains nothing. A
 * refused word shows a class that is too wide; a refused number would only break tests on text.
 */
static void add_made_up(Chooser *chooser, Slice before, const char *shape, Slice after) {
    Text middle = {.arena = chooser->arena};
    Symbol word = NO_SYMBOL;
    do {
        word = symbol_of(arena_context(chooser->arena),
                         format_string(chooser->arena, "%.*s%c%s%s%.*s", (int)before.length,
                                       before.start, shape[0], text_string(&middle), shape + 1,
                                       (int)after.length, after.start));
        text_append(&middle, (Slice){shape + 1, 1});
    } while (is_known(chooser->task, word));
    const bool is_number = shape[0] >= '0' && shape[0] <= '9';
    if (receive(chooser, word) >= (is_number ? WORD_IS_TAKEN : WORD_IS_REFUSED)) {
        add_word(chooser, word);
    }
}

/* A string in a test is likely to be a word that it takes, or the beginning or the end of one. */
static void add_words_of_test(Chooser *chooser, const char *test) {
    const Slice nothing = slice_of("");
    for (const char *quote = strchr(test, '"'); quote != NULL && strchr(quote + 1, '"') != NULL;
         quote = strchr(strchr(quote + 1, '"') + 1, '"')) {
        const Slice text = {quote + 1, strcspn(quote + 1, "\" \t\n\\")};
        if (text.length > 0 && text.start[text.length] == '"') {
            add_if_taken(chooser,
                         symbol_intern(arena_context(chooser->arena), text.start, text.length));
            add_made_up(chooser, text, shapes[0], nothing);
            add_made_up(chooser, nothing, shapes[0], text);
        }
    }
}

static void add_open_words(Chooser *chooser) {
    const CompiledGrammar *reference = chooser->task->grammars[REFERENCE];
    const CompiledGrammar *own = chooser->task->grammars[OWN];
    for (uint32_t i = 0; i < chooser->task->words.count; i++) {
        add_if_taken(chooser, chooser->task->words.items[i]);
    }
    for (uint32_t key = own->first_word_key;
         key < own->keys.count && chooser->task->tries_own_words; key++) {
        add_if_taken(chooser, own->keys.items[key]);
    }
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        add_made_up(chooser, slice_of(""), shapes[i], slice_of(""));
    }
    for (uint32_t i = GOAL_RULE + 1; i < reference->rules.count; i++) {
        const Rule *entry = reference->rules.items[i].declaration;
        if (open_word(entry->daughters) != NULL && entry->test_text != NO_SYMBOL) {
            add_words_of_test(chooser,
                              symbol_text(arena_context(chooser->arena), entry->test_text));
        }
    }
}

static const Rule *find_untried(const Chooser *chooser) {
    const CompiledGrammar *reference = chooser->task->grammars[REFERENCE];
    uint64_t *is_used = bits_create(chooser->arena, reference->rules.count);
    for (uint32_t i = 0; i < chooser->words.count; i++) {
        const Symbol word = chooser->words.items[i];
        if (name_use(reference, word).word_key != KEY_ANY) {
            continue;
        }
        Arena *scratch = arena_open(arena_context(chooser->arena));
        const Term sentence[] = {{TERM_SEQUENCE, 0, NO_SYMBOL, 2}, {TERM_WORD, 0, word, 1}};
        const Analysis *analysis =
            analyse(scratch, reference, INPUT_SENTENCE, sentence, chooser->options);
        for (uint32_t j = 0; j < analysis->outcomes.count; j++) {
            if (analysis->outcomes.items[j].rule != NONE) {
                bits_add(is_used, analysis->outcomes.items[j].rule);
            }
        }
        arena_close(scratch);
    }
    for (uint32_t i = GOAL_RULE + 1; i < reference->rules.count; i++) {
        const Rule *entry = reference->rules.items[i].declaration;
        if (open_word(entry->daughters) != NULL && bits_has(reference->reachable_rules, i) &&
            !bits_has(is_used, i)) {
            return entry;
        }
    }
    return NULL;
}

/* Two grammars can cut a word into different stems, but its forms are then still the same. */
static bool shares_a_form(Arena *arena, const CompiledGrammar *own, Symbol word,
                          const CompiledGrammar *other, uint32_t affixes) {
    Symbols found = {0};
    spend_work(arena_context(arena), 100);
    list_stems(arena, other, word, &found);
    bool shares = found.count > 0;
    for (AffixId affix = 0; affixes > 0 && affix < own->spelling.affixes.count; affix++) {
        inflect(arena, &own->spelling, affix, word, &found);
    }
    for (uint32_t i = 0; i < found.count && !shares; i++) {
        shares = shares_a_form(arena, own, found.items[i], other, affixes - 1);
    }
    return shares;
}

static void add_other_stems(Chooser *chooser, const CompiledGrammar *standard) {
    enum { AFFIXES_TRIED = 2 };
    const CompiledGrammar *own = chooser->task->grammars[OWN];
    for (KeyId key = own->first_word_key; needs_lookup(standard) && key < own->keys.count; key++) {
        Arena *scratch = arena_open(arena_context(chooser->arena));
        const Symbol word = own->keys.items[key];
        if (!is_affix_word(&own->spelling, word) && table_get(&chooser->seen, word, 0) == NONE &&
            shares_a_form(scratch, own, word, standard, AFFIXES_TRIED)) {
            add_word(chooser, word);
        }
        arena_close(scratch);
    }
}

Symbols choose_vocabulary(Arena *arena, const ComparisonTask *task, const SearchOptions *options,
                          const Rule **untried) {
    Chooser chooser = {arena, task, options, .seen = {.arena = arena}};
    const size_t last = task->grammars[ALLOWED] == NULL ? REFERENCE : ALLOWED;
    for (size_t i = REFERENCE; i <= last; i++) {
        const CompiledGrammar *grammar = task->grammars[i];
        for (uint32_t key = grammar->first_word_key; key < grammar->keys.count; key++) {
            if (!is_affix_word(&grammar->spelling, grammar->keys.items[key])) {
                add_word(&chooser, grammar->keys.items[key]);
            }
        }
        add_other_stems(&chooser, grammar);
    }
    if (has_open_entries(task->grammars[REFERENCE])) {
        add_open_words(&chooser);
        *untried = find_untried(&chooser);
    }
    return chooser.words;
}
