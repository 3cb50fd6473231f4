/* `vlot train`, `tune`, `eval` and `annotate`, which are written in vlot: see the files of those
 * names in stdlib/. */
#include "lang/cli/cli.h"

const Command train_command = {
    "train",
    "GRAMMAR CORPUS | EVENTS",
    0,
    2,
    {OPTION_OUTPUT, OPTION_TEMPLATES, OPTION_LM,       OPTION_TAG_LM,     OPTION_METHOD,
     OPTION_L1,     OPTION_L2,        OPTION_ROUNDS,   OPTION_CUTOFF,     OPTION_SELECT,
     OPTION_FOLDS,  OPTION_CASES,     OPTION_WORST,    OPTION_SEED,       OPTION_SHOW,
     OPTION_K,      OPTION_JSON,      GRAMMAR_OPTIONS, OPTION_CHART_BEAM, OPTION_JOBS},
    run_library_command,
    "Train a ranking model on a corpus of gold or scored sentences or parses, or on TADM\n"
    "events. It then shows the most effective features.",
    "vlot train grammar.vlot answers.jsonl --output fluency.model",
};

const Command tune_command = {
    "tune",
    "GRAMMAR INPUT REFERENCES...",
    3,
    NONE,
    {OPTION_OUTPUT, OPTION_LOSS, OPTION_WEIGHTS, OPTION_ROUNDS, OPTION_K, OPTION_SEED, OPTION_LM,
     OPTION_BEAM, OPTION_GLUE, OPTION_MAX_SPAN, OPTION_PASS_THROUGH, OPTION_REVERSE,
     GRAMMAR_OPTIONS, OPTION_JOBS},
    run_library_command,
    "Fit translation weights to references, and print them.\n"
    "It starts from --weights, or else from 1 for each feature.",
    "vlot tune grammar.scfg dev.de dev.en --lm model.arpa --output weights",
};

const Command eval_command = {
    "eval",
    "REFERENCES... CANDIDATES | CORPUS",
    1,
    NONE,
    {OPTION_CASES, OPTION_WORST, OPTION_HTML, OPTION_JSON, OPTION_CHARACTERS, OPTION_IGNORE_CASE,
     OPTION_TOKENISE, OPTION_AGAINST, OPTION_WITH, OPTION_MODEL, OPTION_LM, OPTION_SPLIT,
     OPTION_SEED, GRAMMAR_OPTIONS, OPTION_CHART_BEAM, OPTION_JOBS},
    run_library_command,
    "Score sentences by accuracy, ROUGE and BLEU, and study the errors.\n"
    "The files have one sentence a line. A corpus (.jsonl) can stand for the references; with\n"
    "--with, the candidates are generated or parsed from it.",
    "vlot eval references.txt output.txt --worst 5",
};

const Command annotate_command = {
    "annotate",
    "GRAMMAR INPUTS CORPUS",
    3,
    3,
    {OPTION_WORDS, OPTION_PARSES, OPTION_MODEL, OPTION_K, GRAMMAR_OPTIONS, OPTION_CHART_BEAM},
    run_library_command,
    "Ask which realisations or parses of each input are best, and add the answers to a corpus.\n"
    "It goes on where it stopped.",
    "vlot annotate grammar.vlot meanings.txt answers.jsonl",
};
