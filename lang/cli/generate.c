/* `vlot generate`: the distinct sentences for a meaning, or for a bag of words. */
#include "lang/cli/cli.h"

enum { DEFAULT_COUNT = 100 };

static void answer(Line *line) {
    const Analysis *analysis = analyse_line(line);
    if (analysis != NULL) {
        give_ranked(line, line->job, analysis->forest, "sentences");
    }
}

static void run(Invocation *invocation) {
    analyse_lines(invocation, has_option(invocation, OPTION_WORDS) ? INPUT_WORDS : INPUT_MEANING,
                  DEFAULT_COUNT, answer);
}

const Command generate_command = {
    "generate",
    "GRAMMAR [FILE]",
    1,
    2,
    {OPTION_COUNT, BATCH_OPTIONS, TEXT_OPTIONS, OPTION_WORDS, OPTION_CHART_BEAM, OPTION_PROFILE,
     OPTION_NO_FILTER},
    run,
    "Give the distinct sentences for each meaning.\n"
    "FILE has one bag of predicates a line, and is standard input unless given. Each gets 100\n"
    "sentences at most, best first, unless -k or --all asks for more.",
    "echo 'lopen(l), vt(l), arg1(l, j), name(j, Jan)' | vlot generate examples/jan.vlot",
};
