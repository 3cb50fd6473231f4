/* `vlot lm`: trains n-gram models, and scores with them. */
#include "lang/cli/cli.h"
#include "runtime/model/smoothing.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum { USUAL_ORDER = 3 };

static Corpus read_corpus(Arena *arena, const char *path, Unit unit) {
    Corpus corpus = {.arena = arena, .unit = unit};
    corpus_add_source(&corpus, source_read(arena, path));
    return corpus;
}

static void train(Invocation *invocation) {
    Context *context = invocation->context;
    Text text = {.arena = context->permanent};
    Arena *scratch = arena_open(context);
    const Unit unit = choice_option(invocation, OPTION_UNIT, unit_names, UNIT_TOTAL);
    NgramTraining training = {
        .order = (uint32_t)bounded_option(invocation, OPTION_ORDER, USUAL_ORDER, 1, HIGHEST_ORDER),
        .smoothing = choice_option(invocation, OPTION_SMOOTHING, smoothing_names, SMOOTHING_TOTAL),
        .k = real_option(invocation, OPTION_ADD, NAN),
        .notes = &text,
    };
    const Corpus corpus = read_corpus(
        scratch, invocation->operands.count > 0 ? invocation->operands.items[0] : "-", unit);
    Corpus held_out = {0};
    if (has_option(invocation, OPTION_HELD_OUT)) {
        held_out = read_corpus(scratch, invocation->values[OPTION_HELD_OUT], unit);
        training.held_out = &held_out;
    }
    const NgramModel *model = ngram_train(context->permanent, &corpus, &training);
    arena_close(scratch);
    if (text.count > 0) {
        fprintf(stderr, "vlot: %s\n", text_string(&text));
    }
    text.count = 0;
    arpa_write(&text, model, stdout);
    print_text(invocation, &text);
}

typedef struct {
    const NgramModel *model;
    double logprob;
    uint64_t words, unknown;
} Scoring;

static void explain(Line *line, const NgramModel *model, const WordScores *scores) {
    for (uint32_t i = 0; i < scores->count; i++) {
        const WordScore *scored = &scores->items[i];
        text_format(&line->output, "%10.6f  ", scored->logprob);
        gram_print(&line->output, model, scored->used);
        if (scored->is_unknown) {
            text_format(&line->output, " (for %s)",
                        symbol_text(line->invocation->context, scored->unit));
        }
        text_add(&line->output, "\n");
    }
}

static void score_line(Line *line) {
    Invocation *invocation = line->invocation;
    Scoring *scoring = line->job;
    Symbols units = {0};
    WordScores scores = {0};
    append_line_units(line->arena, scoring->model->unit, line->source->text,
                      (Location){line->source, 0}, &units);
    const double logprob = ngram_score_sentence(scoring->model, &units, line->arena, &scores);
    for (uint32_t i = 0; i < scores.count && units.count > 0; i++) {
        scoring->logprob += scores.items[i].logprob;
        scoring->words++;
        scoring->unknown += scores.items[i].is_unknown;
    }
    if (line->object != NULL) {
        map_set_field(invocation->vm, line->object, "logprob", real_value(logprob));
        map_set_field(invocation->vm, line->object, "words",
                      word_scores_value(invocation->vm, scoring->model, &scores));
    } else if (has_option(invocation, OPTION_EXPLAIN)) {
        explain(line, scoring->model, &scores);
        text_format(&line->output, "%10.6f  in all\n", logprob);
    } else if (!has_option(invocation, OPTION_PERPLEXITY)) {
        text_format(&line->output, "%.6f\n", logprob);
    }
}

static void score(Invocation *invocation) {
    Context *context = invocation->context;
    start_interpreter(invocation);
    Scoring scoring = {.model = arpa_read(context->permanent, invocation->operands.items[0])};
    answer_lines((Line){.invocation = invocation,
                        .job = &scoring,
                        .has_one_line = !has_option(invocation, OPTION_EXPLAIN)},
                 score_line);
    if (!has_option(invocation, OPTION_PERPLEXITY)) {
        return;
    }
    if (scoring.words == 0) {
        fail(context, FAILURE_ERROR, NOWHERE, "there is no sentence to score");
    }
    const double perplexity = pow(10, -scoring.logprob / (double)scoring.words);
    if (has_option(invocation, OPTION_JSON)) {
        Vm *vm = invocation->vm;
        const Value object = map_value(vm);
        map_set_field(vm, object.map, "perplexity", real_value(perplexity));
        map_set_field(vm, object.map, "words", integer_value((int64_t)scoring.words));
        map_set_field(vm, object.map, "unknown", integer_value((int64_t)scoring.unknown));
        print_json(invocation, object);
    } else {
        printf("perplexity %.2f over %" PRIu64 " words and sentence ends, %" PRIu64
               " of them unknown\n",
               perplexity, scoring.words, scoring.unknown);
    }
}

const Command lm_train_command = {
    "lm train",
    "[CORPUS]",
    0,
    1,
    {OPTION_ORDER, OPTION_SMOOTHING, OPTION_ADD, OPTION_HELD_OUT, OPTION_UNIT},
    train,
    "Train an n-gram model, and print it as ARPA.\nCORPUS has one sentence a line.",
    "vlot lm train --order 3 corpus.txt > model.arpa",
};

const Command lm_score_command = {
    "lm score",
    "MODEL [FILE]",
    1,
    2,
    {OPTION_JSON, OPTION_EXPLAIN, OPTION_PERPLEXITY},
    score,
    "Give the log10 probability of each line under an ARPA model.",
    "echo 'owls hoot' | vlot lm score model.arpa --explain",
};
