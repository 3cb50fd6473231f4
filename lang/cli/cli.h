/* The command line. Each subcommand is a thin layer over what scripts can call. */
#ifndef VLOT_CLI_CLI_H
#define VLOT_CLI_CLI_H

#include "runtime/base/source.h"
#include "runtime/lib/library.h"

enum { STATUS_DONE, STATUS_CHECK_FAILED, STATUS_BAD_INPUT, STATUS_LIMIT };

typedef enum {
    OPTION_COUNT,
    OPTION_WORDS,
    OPTION_N,
    OPTION_MAX_LENGTH,
    OPTION_SAMPLE,
    OPTION_SEED,
    OPTION_BY_WEIGHT,
    OPTION_COVER,
    OPTION_SUITE,
    OPTION_HIDDEN,
    OPTION_REFERENCE,
    OPTION_JUDGE,
    OPTION_RUBRIC,
    OPTION_FILE,
    OPTION_SINGLE,
    OPTION_JOBS,
    OPTION_CSV,
    OPTION_HTML,
    OPTION_GRADESCOPE,
    OPTION_FEEDBACK,
    OPTION_K,
    OPTION_ALL,
    OPTION_SCORES,
    OPTION_JSON,
    OPTION_GRAMMAR,
    OPTION_NO_FILTER,
    /* Every command has those from here on. */
    OPTION_ENCODING,
    OPTION_MAX_ITEMS,
    OPTION_MAX_STEPS,
    OPTION_MAX_DEPTH,
    OPTION_MAX_MEMORY,
    OPTION_HELP,
    OPTION_TOTAL,
} Option;

#define OPTION_BIT(name) (UINT64_C(1) << OPTION_##name)

#define BATCH_OPTIONS                                                                              \
    (OPTION_BIT(COUNT) | OPTION_BIT(K) | OPTION_BIT(ALL) | OPTION_BIT(SCORES) | OPTION_BIT(JSON) | \
     OPTION_BIT(GRAMMAR) | OPTION_BIT(NO_FILTER))

typedef struct Invocation Invocation;

typedef struct {
    const char *name, *operands;
    uint32_t least_operands, most_operands;
    uint64_t options;
    void (*run)(Invocation *invocation);
    const char *summary, *example;
} Command;

struct Invocation {
    Context *context;
    Vm *vm;
    const Command *command;
    const char *values[OPTION_TOTAL]; /* NULL where the option is not given */
    unsigned filters;
    VECTOR(const char *) operands;
    int status;
};

extern const Command script_command, parse_command, generate_command, disassemble_command,
    convert_command, sentences_command, check_command, grade_command;

/* options.c. A script's own arguments, after its name, are left as they are. */
void read_options(Invocation *invocation, char *const *arguments);
uint64_t number_option(const Invocation *invocation, Option option, uint64_t otherwise);
uint32_t length_option(const Invocation *invocation);

/* The options that were given, as a map for a script: `--max-length 7` is `max_length: 7`. */
Value options_value(const Invocation *invocation);
void print_command_help(const Command *command);
void print_common_options(void);

static inline bool has_option(const Invocation *invocation, Option option) {
    return invocation->values[option] != NULL;
}

/* session.c */
void start_interpreter(Invocation *invocation);

/* The grammar that the first operand and --grammar name. */
const CompiledGrammar *open_grammar(Invocation *invocation);

/* Shows the context's failure, and makes the exit status at least as bad as it is. */
void report_failure(Invocation *invocation);

/* Writes the text to standard output, and empties it. */
void print_text(Invocation *invocation, Text *text);

/* batch.c: commands that answer each line of a file */
typedef struct {
    Invocation *invocation;
    InputKind kind;
    const CompiledGrammar *grammar;
    Arena *arena; /* closed after the line */
    const Source *source;
    Text output;
    Map *object; /* with --json */
    uint64_t wanted;
} Line;

/* `usual_count` is how many results a line gets without -k or --all. */
void answer_lines(Invocation *invocation, InputKind kind, void (*answer)(Line *line),
                  uint64_t usual_count);

/* Searches, reports what stands in the way, and deals with --count. Returns NULL if that is all. */
const Analysis *analyse_line(Line *line);

/* Adds a list to the line's JSON object. */
List *add_json_list(Line *line, const char *key);
void note_on_line(Line *line, const char *format, ...) PRINTF_LIKE(2, 3);

/* Names the cycle, and sets a bound where --all would never end. */
void note_endless(Line *line, const Forest *forest, const char *things, uint64_t usual_count);

/* Says, in the output's own way, that there are more results than were shown. */
void note_shortened(Line *line, const char *things);

#endif
