/* `vlot paraphrase`, `fuse` and `compress`, which are written in vlot: see the files of those names
 * in stdlib/. */
#include "lang/cli/cli.h"

enum { DEFAULT_PARAPHRASES = 10, MOST_RESULTS = 100000 };

static void answer(Line *line) {
    Invocation *invocation = line->invocation;
    Vm *vm = invocation->vm;
    const Source *source = line->source;
    const Value arguments[] = {
        string_value(vm, normalise(line->arena, source->text, (Location){source, 0})),
        string_value(vm, slice_of(format_string(line->arena, "%s:%u", source->name,
                                                source->lines_before + 1))),
        integer_value(line->wanted < MOST_RESULTS ? (int64_t)line->wanted : MOST_RESULTS),
        line->object == NULL ? NIL : object_value(&line->object->object),
    };
    const int status =
        (int)vm_call(vm, *(const Value *)line->job, arguments, COUNT_OF(arguments)).integer;
    invocation->status = status > invocation->status ? status : invocation->status;
}

static void run(Invocation *invocation) {
    const uint64_t by_default =
        invocation->command == &paraphrase_command ? DEFAULT_PARAPHRASES : 1;
    Value answerer = call_library_command(invocation, "answerer");
    list_push(invocation->vm, invocation->vm->kept, answerer);
    answer_lines((Line){.invocation = invocation,
                        .job = &answerer,
                        .wanted = by_default,
                        .has_one_line = !has_option(invocation, OPTION_ALL) &&
                                        number_option(invocation, OPTION_K, by_default) <= 1},
                 answer);
}

const Command paraphrase_command = {
    "paraphrase",
    "GRAMMAR [FILE]",
    1,
    2,
    {OPTION_TO, OPTION_TRANSFER, OPTION_ALL_MEANINGS, OPTION_PARSE_MODEL, BATCH_OPTIONS,
     OPTION_SUM},
    run,
    "Give other sentences with the meaning of each line, best first.\n"
    "With --to, another grammar says them, which is translation through meaning.",
    "echo 'ik bel hem morgen op' | vlot paraphrase dutch --to english",
};

const Command fuse_command = {
    "fuse",
    "GRAMMAR [FILE]",
    1,
    2,
    {OPTION_INTERSECTION, OPTION_SYNONYMS, BATCH_OPTIONS, OPTION_SUM},
    run,
    "Say in one sentence all that several say.\n"
    "Each line has the sentences of one fusion, with ||| between.",
    "echo 'the old owl sleeps ||| the owl sleeps in the barn' | vlot fuse english",
};

const Command compress_command = {
    "compress",
    "GRAMMAR [FILE]",
    1,
    2,
    {OPTION_MAX_WORDS, OPTION_RATE, OPTION_KEEP, BATCH_OPTIONS, OPTION_SUM},
    run,
    "Shorten each line to a grammatical sentence that loses as little as it can.",
    "echo 'the old owl sleeps in the barn' | vlot compress english --max-words 4",
};
