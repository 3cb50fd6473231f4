/* Between a sentence as it is shown and its tokens, which are what forests and models have. */
#include "runtime/chart/tokens.h"
#include "runtime/lib/forests.h"
#include "runtime/lib/grammars.h"

/* Where a grammar cannot read what it writes, so many sentences are compared with the text. */
enum { SENTENCES_TRIED = 1000 };

static Value tokens(const Call *call) {
    Vm *vm = call->vm;
    const CompiledGrammar *grammar = grammar_argument(call, 0);
    Arena *scratch = arena_open(vm->context);
    const TextTokens found =
        list_tokenisations(scratch, grammar, words_of_value(vm, call->arguments[1]))
            .items[0]
            .tokens;
    const Value list = list_value(vm);
    for (uint32_t i = 0; i < found.count; i++) {
        list_push(vm, list.list, symbol_value(vm, found.items[i].word));
    }
    arena_close(scratch);
    return list;
}

typedef struct {
    Vm *vm;
    Arena *arena;
    const Forest *forest;
    const CompiledGrammar *grammar;
    Slice shown;
    List *found;
} TokenSearch;

static void try_words(const TokenSearch *search, const Symbols *words) {
    Text text = {.arena = search->arena};
    for (uint32_t i = 0; i < words->count; i++) {
        text_format(&text, "%s%s", i == 0 ? "" : " ",
                    symbol_text(search->vm->context, words->items[i]));
    }
    const Value row = string_value(search->vm, text_slice(&text));
    finish_sentence(&search->grammar->text, &text, 0);
    if (slice_equals(search->shown, text_string(&text))) {
        list_push(search->vm, search->found, row);
    }
}

/* Each tokenisation is tried as it is, and with the capitals that the forest's words have. */
static void try_tokenisations(const TokenSearch *search, const Term *typed) {
    Context *context = search->vm->context;
    const Forest *forest = search->forest;
    Table spellings = {.arena = search->arena};
    for (const Edge *edge = forest->edges; edge < forest->edges + forest_edge_count(forest);
         edge++) {
        if (edge_word(edge) != NO_SYMBOL) {
            *table_at(&spellings, symbol_in_lower_case(context, edge_word(edge)), 0) =
                edge_word(edge);
        }
    }
    const Tokenisations attempts = list_tokenisations(search->arena, search->grammar, typed);
    for (uint32_t i = 0; i < 2 * attempts.count; i++) {
        const TextTokens *own = &attempts.items[i / 2].tokens;
        Symbols words = {0};
        for (uint32_t j = 0; j < own->count; j++) {
            const Symbol respelt =
                table_get(&spellings, symbol_in_lower_case(context, own->items[j].word), 0);
            vector_push(search->arena, &words,
                        i % 2 == 0 || respelt == NONE ? own->items[j].word : respelt);
        }
        bool is_in_forest = true;
        for (uint32_t j = 0; j < words.count; j++) {
            is_in_forest &=
                table_get(&spellings, symbol_in_lower_case(context, words.items[j]), 0) != NONE;
        }
        if (is_in_forest) {
            try_words(search, &words);
        }
    }
}

static Value tokens_in(const Call *call) {
    Vm *vm = call->vm;
    const Forest *forest = forest_argument(call, 0);
    const Analysis *analysis = analysis_of(forest);
    const Value found = list_value(vm);
    const Slice shown = string_argument(call, 1);
    if (analysis != NULL &&
        (analysis->grammar->text.after.count > 0 || analysis->grammar->text.capitalises)) {
        const TokenSearch search = {
            vm, arena_open(vm->context), forest, analysis->grammar, shown, found.list};
        try_tokenisations(&search, words_of_value(vm, call->arguments[1]));
        KBest *k_best = found.list->count == 0 ? k_best_texts(search.arena, forest) : NULL;
        Derivation derivation;
        for (uint32_t i = 0;
             k_best != NULL && i < SENTENCES_TRIED && k_best_next(k_best, &derivation); i++) {
            Symbols words = {0};
            derivation_words(search.arena, forest, derivation, &words);
            try_words(&search, &words);
        }
        arena_close(search.arena);
    }
    list_push(vm, found.list, call->arguments[1]);
    return found;
}

static const BuiltinDefinition definitions[] = {
    {"tokens(grammar, text)", tokens,
     "The words into which the grammar cuts a text, for example to train an n-gram model on.",
     PURE},
    {"tokens_in(forest, text)", tokens_in,
     "The rows of tokens that the forest may have for a sentence that is shown as this text. The "
     "last is the text itself.",
     PURE},
};

DEFINE_TOPIC(token_topic, "Tokens", definitions);
