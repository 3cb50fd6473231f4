/* `vlot generate`: the distinct sentences for a meaning, or for a bag of words. */
#include "lang/cli/cli.h"

enum { USUAL_COUNT = 100 };

static void give_sentence(Line *line, List *results, const Forest *forest, Derivation derivation) {
    Vm *vm = line->invocation->vm;
    const double score = derivation_score(forest, derivation);
    if (results == NULL && has_option(line->invocation, OPTION_SCORES)) {
        text_format(&line->output, "%.6g\t", score);
    }
    derivation_print_words(&line->output, forest, derivation);
    if (results == NULL) {
        text_add(&line->output, "\n");
        print_text(line->invocation, &line->output);
        return;
    }
    const Value result = map_value(vm);
    map_set_field(vm, result.map, "text", string_value(vm, text_slice(&line->output)));
    map_set_field(vm, result.map, "score", real_value(score));
    list_push(vm, results, result);
    line->output.count = 0;
}

static void answer(Line *line) {
    Vm *vm = line->invocation->vm;
    const Analysis *analysis = analyse_line(line);
    if (analysis == NULL) {
        return;
    }
    List *results = NULL;
    if (line->object != NULL) {
        results = add_json_list(line, "results");
        map_set_field(vm, line->object, "search", string_value(vm, slice_of("exact")));
    }
    Listing *listing = listing_of_texts(line->arena, analysis->forest);
    if (forest_has_endless_texts(analysis->forest)) {
        note_endless(line, analysis->forest, "sentences", USUAL_COUNT);
    }
    Derivation derivation;
    for (uint64_t shown = 0; listing_next(listing, &derivation); shown++) {
        if (shown == line->wanted) {
            note_shortened(line, "sentences");
            return;
        }
        give_sentence(line, results, analysis->forest, derivation);
    }
}

static void run(Invocation *invocation) {
    answer_lines(invocation, has_option(invocation, OPTION_WORDS) ? INPUT_WORDS : INPUT_MEANING,
                 answer, USUAL_COUNT);
}

const Command generate_command = {
    "generate",
    "GRAMMAR [FILE]",
    1,
    2,
    BATCH_OPTIONS | OPTION_BIT(WORDS),
    run,
    "Give the distinct sentences for each meaning.\n"
    "FILE has one bag of predicates a line, and is standard input unless given. Each gets 100\n"
    "sentences at most, best first, unless -k or --all asks for more.",
    "echo 'lopen(l), vt(l), arg1(l, j), name(j, Jan)' | vlot generate examples/jan.vlot",
};
