/* `vlot translate`: the best translations of each sentence, lattice or tree. */
#include "runtime/chart/translate.h"
#include "lang/cli/cli.h"

#include <string.h>

typedef enum { FORM_ANY, FORM_TEXT, FORM_LATTICE, FORM_TREE } InputForm;

typedef struct {
    TranslationSettings settings;
    Ranking *ranking;
    InputForm form;
} Job;

static const Automaton *read_input(const Line *line, InputForm form, Slice text, bool may_be_tree) {
    const Location start = {line->source, (uint32_t)(text.start - line->source->text.start)};
    const bool is_bracketed =
        text.length > 2 && text.start[0] == '(' && text.start[text.length - 1] == ')';
    if (form == FORM_LATTICE || (form == FORM_ANY && looks_like_lattice(text))) {
        return automaton_read_lattice(line->arena, line->source, text);
    }
    if (form == FORM_TREE || (form == FORM_ANY && may_be_tree && is_bracketed)) {
        Yield yield = {0};
        yield_of_bracketed_text(line->arena, text, start, LABELS_AS_NAMES, &yield);
        return automaton_of_yield(line->arena, &yield);
    }
    return automaton_of_words(line->arena, term_of_words(line->arena, text, start));
}

static void explain_failure(Line *line, const Job *job, const Automaton *input, bool is_forced) {
    const Symbols unknown = untranslatable_words(line->arena, &job->settings, input);
    Text words = {.arena = line->arena};
    for (uint32_t i = 0; i < unknown.count; i++) {
        text_format(&words, "%s'%s'", i == 0 ? "" : ", ",
                    symbol_text(line->invocation->context, unknown.items[i]));
    }
    if (is_forced) {
        note_on_line(line, "no translation is this target");
    } else if (unknown.count > 0) {
        note_on_line(line, "no translation: no rule reads %s; --pass-through copies such words",
                     text_string(&words));
    } else if (input->arcs.count > 0) {
        note_on_line(line, "no translation");
    }
}

/* A line `source ||| target` is translated into that target only. */
static const Forest *translate_line(Line *line, const Job *job) {
    const Slice text = line->source->text;
    const char *bars = memmem(text.start, text.length, "|||", 3);
    const bool *has_trees = job->settings.main->has_trees;
    const bool is_reversed = job->settings.is_reversed;
    const Automaton *input = read_input(
        line, job->form,
        slice_trim(bars == NULL ? text : (Slice){text.start, (size_t)(bars - text.start)}),
        has_trees[is_reversed]);
    const Forest *forest = translate(line->arena, &job->settings, input);
    const bool is_translated = forest->node_count > 0;
    if (bars != NULL) {
        const Automaton *target =
            read_input(line, FORM_ANY, slice_trim(slice_of(bars + 3)), has_trees[!is_reversed]);
        forest = product_with_automaton(line->arena, forest, target,
                                        (Factor){SIDE_OUTPUT, NO_SYMBOL, 1});
    }
    if (forest->node_count == 0 && !has_option(line->invocation, OPTION_COUNT)) {
        explain_failure(line, job, input, is_translated);
    }
    return forest;
}

static void answer(Line *line) {
    Job *job = line->job;
    const Forest *forest = translate_line(line, job);
    if (give_count(line, forest)) {
        return;
    }
    give_ranked(line, job->ranking, forest, "translations");
    if (line->has_one_line && line->object == NULL && line->given == 0 &&
        !has_option(line->invocation, OPTION_FEATURES)) {
        text_add(&line->output, "\n");
    }
}

static Transducer *open_sync(Vm *vm, GrammarFile file) {
    const Value sync = load_sync(vm, file);
    list_push(vm, vm->kept, sync);
    return transducer_of(vm, sync);
}

static void run(Invocation *invocation) {
    static const char *const forms[] = {"any", "text", "lattice", "tree"};
    start_interpreter(invocation);
    Job job = {.form = choice_option(invocation, OPTION_INPUT, forms, COUNT_OF(forms))};
    job.ranking = open_ranking(invocation, NULL);
    job.ranking->is_weighed = true;
    const char *passed = invocation->values[OPTION_PASS_THROUGH_AS];
    job.settings = (TranslationSettings){
        .main = open_sync(invocation->vm, grammar_operand(invocation)),
        .glue = has_option(invocation, OPTION_GLUE)
                    ? open_sync(invocation->vm,
                                (GrammarFile){invocation->values[OPTION_GLUE],
                                              .is_trusted = invocation->vm->trusts_files})
                    : NULL,
        .weights = job.ranking->weights,
        .max_span = (uint32_t)bounded_option(invocation, OPTION_MAX_SPAN, NONE, 1, INT32_MAX),
        .beam = beam_for_parse(job.ranking),
        .passes_through = has_option(invocation, OPTION_PASS_THROUGH) || passed != NULL,
        .passed_state = passed == NULL ? NO_SYMBOL : symbol_of(invocation->context, passed),
        .is_reversed = has_option(invocation, OPTION_REVERSE),
    };
    check_states(&job.settings);
    prepare_for_sentences(&job.settings);
    if (job.form != FORM_LATTICE) { /* a lattice can bring features of its own */
        check_weights(&job.settings, NULL, job.ranking->ngrams != NULL);
    }
    const bool gives_one = !has_option(invocation, OPTION_ALL) &&
                           number_option(invocation, OPTION_K, 1) == 1 &&
                           !has_option(invocation, OPTION_EXPLAIN);
    answer_lines((Line){.invocation = invocation,
                        .job = &job,
                        .wanted = 1,
                        .has_one_line = gives_one || has_option(invocation, OPTION_FEATURES)},
                 answer);
    note_pruning(invocation);
}

const Command translate_command = {
    "translate",
    "GRAMMAR [FILE]",
    1,
    2,
    {OPTION_COUNT, BATCH_OPTIONS, TEXT_OPTIONS, OPTION_GLUE, OPTION_MAX_SPAN, OPTION_PASS_THROUGH,
     OPTION_PASS_THROUGH_AS, OPTION_REVERSE, OPTION_INPUT},
    run,
    "Give the best translation of each line, by a synchronous grammar (.vlot or .scfg).\n"
    "A line is a sentence, a lattice in PLF or a bracketed tree. One that goes on with `||| "
    "TARGET`\n"
    "is translated into that target only.",
    "echo 'ich säge die Ente' | vlot translate examples/duck.vlot",
};
