/* The command line. Each subcommand is a thin layer over what scripts can call. */
#ifndef VLOT_CLI_CLI_H
#define VLOT_CLI_CLI_H

#include "runtime/base/output.h"
#include "runtime/base/progress.h"
#include "runtime/chart/analysis.h"
#include "runtime/lib/grammars.h"
#include "runtime/search/ranking.h"

enum { STATUS_DONE, STATUS_CHECK_FAILED, STATUS_BAD_INPUT, STATUS_LIMIT };

typedef enum {
    NO_OPTION,
#define OPTION(constant, ...) OPTION_##constant,
#include "lang/cli/option_table.h"
#undef OPTION
    OPTION_TOTAL,
} Option;

typedef struct {
    const char *name;
    const char *value; /* what the help calls it; NULL where it takes none */
    const char *help;
} OptionText;

extern const OptionText option_texts[OPTION_TOTAL];

enum { MOST_OPTIONS = 28 };

#define GRAMMAR_OPTIONS OPTION_GRAMMAR, OPTION_START

#define BATCH_OPTIONS                                                                              \
    OPTION_K, OPTION_ALL, OPTION_SCORES, OPTION_JSON, GRAMMAR_OPTIONS, OPTION_MODEL, OPTION_JOBS,  \
        OPTION_SHARD, OPTION_WEIGHTS, OPTION_LM, OPTION_BEAM, OPTION_EXACT, OPTION_RERANK

/* For the commands that print texts with their derivations. */
#define TEXT_OPTIONS OPTION_SUM, OPTION_DERIVATIONS, OPTION_FEATURES, OPTION_EXPLAIN

typedef struct Invocation Invocation;

typedef struct {
    const char *name, *operands;
    uint32_t least_operands, most_operands;
    Option options[MOST_OPTIONS]; /* in the order of its help */
    void (*run)(Invocation *invocation);
    const char *summary, *example;
} Command;

/* What the lines of an input add up to. Whole numbers add up alike in any grouping. */
enum {
    TALLY_SEARCHES,
    TALLY_PRUNED,
    TALLY_WORDS,
    TALLY_UNKNOWN,
    TALLY_LOGPROB,
    TALLY_IMPOSSIBLE,
    TALLY_TOTAL
};

struct Invocation {
    Context *context;
    Vm *vm;
    const Command *command;
    const char *values[OPTION_TOTAL]; /* NULL where the option is not given */
    unsigned filters;
    RuleCost *costs; /* for --profile, or NULL */
    VECTOR(const char *) operands;
    int status;
    int64_t tallies[TALLY_TOTAL];
};

extern const Command script_command, parse_command, generate_command, disassemble_command,
    convert_command, compile_command, sentences_command, check_command, grade_command,
    translate_command, lm_train_command, lm_score_command, lm_convert_command, train_command,
    tune_command, eval_command, annotate_command, repl_command, paraphrase_command, fuse_command,
    compress_command;

/* options.c. A script's own arguments, after its name, are left as they are. */
void read_options(Invocation *invocation, char *const *arguments);
uint64_t number_option(const Invocation *invocation, Option option, uint64_t otherwise);
uint64_t bounded_option(const Invocation *invocation, Option option, uint64_t otherwise,
                        uint64_t least, uint64_t most);
double real_option(const Invocation *invocation, Option option, double otherwise);

/* The position of its value among the names; 0 where it is not given. */
uint32_t choice_option(const Invocation *invocation, Option option, const char *const *names,
                       uint32_t count);
uint32_t length_option(const Invocation *invocation);
uint32_t jobs_option(const Invocation *invocation);

/* The shard's number, from 1, and how many there are. */
Pair shard_option(const Invocation *invocation);

/* The options that were given, as a map for a script: `--max-length 7` is `max_length: 7`. */
Value options_value(const Invocation *invocation);

static inline bool has_option(const Invocation *invocation, Option option) {
    return invocation->values[option] != NULL;
}

/* main.c. The subcommands; the last is NULL. */
extern const Command *const commands[];

/* help.c */
void print_overview(void);
void print_command_help(const Command *command);
void print_man_page(void);

/* session.c */
void start_interpreter(Invocation *invocation);

/* Calls `command(operands, options)` in the library's module of the command's name. */
void run_library_command(Invocation *invocation);

/* The same for another function of that module. */
Value call_library_command(Invocation *invocation, const char *function);

/* The grammar that the first operand, --grammar and --start name. */
GrammarFile grammar_operand(const Invocation *invocation);
const CompiledGrammar *open_grammar(Invocation *invocation);

/* Shows the context's failure, and makes the exit status at least as bad as it is. */
void report_failure(Invocation *invocation);

/* Writes the text to standard output, and empties it. */
void print_text(Invocation *invocation, Text *text);
void print_slice(Invocation *invocation, Slice text);

void print_json(Invocation *invocation, Value value);

/* batch.c: commands that answer each line of a file */
typedef struct {
    Invocation *invocation;
    InputKind kind;
    const CompiledGrammar *grammar; /* NULL unless the command parses or generates */
    void *job;                      /* the command's own */
    bool has_one_line;              /* for each input, so that no blank line is put between */
    Arena *arena;                   /* closed after the line */
    const Source *source;
    Text output;
    Map *object;            /* with --json */
    uint64_t wanted, given; /* results */
} Line;

/* The model's `wanted` is how many results a line gets without -k or --all. */
void answer_lines(Line model, void (*answer)(Line *line));

/* line.c. A line that fails gets its error, and costs the others nothing. */
void answer_line(Line line, void (*answer)(Line *line), const Source *whole, Slice text,
                 uint32_t number);

/* Returns whether the count is all that is wanted. */
bool give_count(Line *line, const Forest *forest);

/* Adds a list to the line's JSON object. */
List *add_json_list(Line *line, const char *key);
void note_on_line(Line *line, const char *format, ...) PRINTF_LIKE(2, 3);

/* Names the cycle, and sets a bound where --all would never end. */
void note_endless(Line *line, const Forest *forest, const char *things, uint64_t default_count);

/* Says, in the output's own way, that there are more results than were shown. */
void note_shortened(Line *line, const char *things);

/* analysis.c. Searches, says what stands in the way, and counts. Returns NULL if that is all. */
const Analysis *analyse_line(Line *line);

/* Opens the grammar and the Ranking, which is each line's `job`, and answers the lines. */
void analyse_lines(Invocation *invocation, InputKind kind, uint64_t wanted,
                   void (*answer)(Line *line));

/* profile.c */
void print_profile(const Invocation *invocation, const CompiledGrammar *grammar);

/* ranking.c */
/* Without --model it has the model that the grammar names. The grammar may be NULL. */
Ranking *open_ranking(Invocation *invocation, const CompiledGrammar *grammar);
const Forest *apply_ranking(Line *line, const Ranking *ranking, const Forest *forest);
void give_ranked(Line *line, const Ranking *ranking, const Forest *forest, const char *things);
void note_pruning(const Invocation *invocation);

#endif
