/* `vlot sentences`: a grammar's language. */
#include "runtime/language/sentences.h"
#include "lang/cli/cli.h"
#include "runtime/lib/forests.h"
#include "runtime/lib/languages.h"

#include <inttypes.h>
#include <unistd.h>

enum { SHOWN_ON_TERMINAL = 100, UNUSED_RULES_NAMED = 20 };

static void print_answer(Invocation *invocation, Text *text, const char *key) {
    if (has_option(invocation, OPTION_JSON)) {
        const Value object = map_value(invocation->vm);
        map_set_field(invocation->vm, object.map, key,
                      string_value(invocation->vm, text_slice(text)));
        text->count = 0;
        print_json(invocation, object);
    } else {
        text_add(text, "\n");
        print_text(invocation, text);
    }
}

static void print_sentence(Invocation *invocation, const Language *language, Text *text,
                           const Term *words) {
    term_print_words(text, words);
    finish_sentence(&language->grammar->text, text, 0);
    print_answer(invocation, text, "text");
}

static void list_sentences(Invocation *invocation, Language *language, Text *text) {
    const bool is_unasked = !has_option(invocation, OPTION_N) &&
                            !has_option(invocation, OPTION_MAX_LENGTH) && isatty(STDOUT_FILENO);
    const uint64_t wanted =
        number_option(invocation, OPTION_N, is_unasked ? SHOWN_ON_TERMINAL : UINT64_MAX);
    SentenceCursor *listing = sentences_list(text->arena, language, length_option(invocation));
    uint64_t shown = 0;
    for (const Term *sentence;
         (shown < wanted || is_unasked) && (sentence = sentences_next(listing)) != NULL; shown++) {
        if (shown == wanted) {
            fprintf(stderr,
                    "vlot: there are more sentences than these %" PRIu64 "; -n N gives more\n",
                    shown);
            break;
        }
        print_sentence(invocation, language, text, sentence);
        if (sentences_ends_length(listing)) {
            fflush(stdout); /* the next length can take long */
        }
    }
}

static void draw_sentences(Invocation *invocation, Language *language, Text *text) {
    uint32_t longest = length_option(invocation);
    Sampler *sampler = sampler_create(text->arena, language, &longest,
                                      has_option(invocation, OPTION_BY_WEIGHT) ? DRAW_BY_WEIGHT
                                      : has_option(invocation, OPTION_EVEN)    ? DRAW_EVENLY
                                                                               : DRAW_VARIED,
                                      number_option(invocation, OPTION_SEED, 0));
    if (longest != length_option(invocation)) {
        fprintf(stderr,
                "vlot: drawing from the sentences of up to %u words; --max-length changes that\n",
                longest);
    }
    for (uint64_t left = number_option(invocation, OPTION_SAMPLE, 0); left > 0; left--) {
        Arena *scratch = arena_open(invocation->context);
        const Term *sentence = sampler_draw(sampler, scratch);
        if (sentence == NULL) {
            fputs("vlot: there is no sentence to draw\n", stderr);
            left = 1;
        } else {
            print_sentence(invocation, language, text, sentence);
        }
        arena_close(scratch);
    }
}

static void cover_rules(Invocation *invocation, Language *language, Text *text) {
    const CoveringSet set = find_covering_set(text->arena, language, length_option(invocation));
    for (uint32_t i = 0; i < set.sentences.count; i++) {
        if (has_option(invocation, OPTION_JSON)) {
            print_json(invocation, covering_value(invocation->vm, &language->grammar->text,
                                                  &set.sentences.items[i]));
        } else {
            print_sentence(invocation, language, text, set.sentences.items[i].sentence);
        }
    }
    fflush(stdout);
    if (set.searched_up_to != NONE) {
        text_format(text, " of up to %u words", set.searched_up_to);
    }
    for (uint32_t i = 0; i < set.unused.count && i < UNUSED_RULES_NAMED; i++) {
        warn(invocation->context, set.unused.items[i]->location, "no sentence%s uses this",
             text_string(text));
    }
    if (set.unused.count > UNUSED_RULES_NAMED) {
        warn(invocation->context, NOWHERE, "nor %u more rules",
             set.unused.count - UNUSED_RULES_NAMED);
    }
}

static void run(Invocation *invocation) {
    const bool draws = has_option(invocation, OPTION_SAMPLE);
    if (has_option(invocation, OPTION_N) + has_option(invocation, OPTION_COUNT) +
            has_option(invocation, OPTION_COVER) + draws >
        1) {
        fail(invocation->context, FAILURE_ERROR, NOWHERE,
             "give only one of -n, --count, --sample and --cover");
    }
    if (!draws && (has_option(invocation, OPTION_SEED) || has_option(invocation, OPTION_EVEN) ||
                   has_option(invocation, OPTION_BY_WEIGHT))) {
        fail(invocation->context, FAILURE_ERROR, NOWHERE,
             "--seed, --even and --by-weight go with --sample N");
    }
    if (has_option(invocation, OPTION_EVEN) && has_option(invocation, OPTION_BY_WEIGHT)) {
        fail(invocation->context, FAILURE_ERROR, NOWHERE,
             "give only one of --even and --by-weight");
    }
    const CompiledGrammar *grammar = open_grammar(invocation);
    const SearchOptions options = search_options(invocation->vm);
    Text text = begin_text(invocation->vm);
    Language *language = language_create(text.arena, grammar, &options);
    if (has_option(invocation, OPTION_COUNT)) {
        text_add(&text, sentences_count(text.arena, language, length_option(invocation)));
        print_answer(invocation, &text, "sentences");
    } else {
        (draws                                  ? draw_sentences
         : has_option(invocation, OPTION_COVER) ? cover_rules
                                                : list_sentences)(invocation, language, &text);
    }
    arena_close(text.arena);
}

const Command sentences_command = {
    "sentences",
    "GRAMMAR",
    1,
    1,
    {OPTION_N, OPTION_MAX_LENGTH, OPTION_COUNT, OPTION_SAMPLE, OPTION_SEED, OPTION_EVEN,
     OPTION_BY_WEIGHT, OPTION_COVER, OPTION_JSON, GRAMMAR_OPTIONS},
    run,
    "List a grammar's sentences, shortest first and without repeats.\n"
    "Without a bound it goes on as long as the language does, but for 100 on a terminal.",
    "vlot sentences --max-length 3 examples/jan.vlot",
};
