/* `vlot paraphrase`, `fuse` and `compress`, which are written in vlot: see the files of those names
 * in stdlib/. */
#include "lang/cli/cli.h"

#define APPLICATION_OPTIONS                                                                        \
    OPTION_K, OPTION_ALL, OPTION_SCORES, OPTION_JSON, OPTION_MODEL, OPTION_LM, OPTION_GRAMMAR

const Command paraphrase_command = {
    "paraphrase",
    "GRAMMAR [FILE]",
    1,
    2,
    {OPTION_TO, OPTION_TRANSFER, OPTION_ALL_MEANINGS, APPLICATION_OPTIONS},
    run_library_command,
    "Give other sentences with the meaning of each line, best first.\n"
    "With --to, another grammar says them, which is translation through meaning.",
    "echo 'ik bel hem morgen op' | vlot paraphrase dutch --to english",
};

const Command fuse_command = {
    "fuse",
    "GRAMMAR [FILE]",
    1,
    2,
    {OPTION_INTERSECTION, OPTION_SYNONYMS, APPLICATION_OPTIONS},
    run_library_command,
    "Say in one sentence all that several say.\n"
    "Each line has the sentences of one fusion, with ||| between.",
    "echo 'the old owl sleeps ||| the owl sleeps in the barn' | vlot fuse english",
};

const Command compress_command = {
    "compress",
    "GRAMMAR [FILE]",
    1,
    2,
    {OPTION_MAX_WORDS, OPTION_RATE, OPTION_KEEP, APPLICATION_OPTIONS},
    run_library_command,
    "Shorten each line to a grammatical sentence that loses as little as it can.",
    "echo 'the old owl sleeps in the barn' | vlot compress english --max-words 4",
};
