/* Reads options, and describes them. */
#include "lang/cli/cli.h"

#include "runtime/base/lines.h"
#include "runtime/base/suggest.h"
#include "runtime/base/workers.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static const struct {
    const char *name, *value, *help;
} options[OPTION_TOTAL] = {
    [OPTION_COUNT] = {"--count", NULL, "print only how many there are, or inf"},
    [OPTION_N] = {"-n", "N", "stop after N sentences"},
    [OPTION_MAX_LENGTH] = {"--max-length", "N", "take all sentences of up to N words"},
    [OPTION_SAMPLE] = {"--sample", "N", "draw N sentences, each as likely as any other"},
    [OPTION_SEED] = {"--seed", "N", "draw from this seed, not from 0"},
    [OPTION_BY_WEIGHT] = {"--by-weight", NULL, "draw in proportion to the rules' weights"},
    [OPTION_COVER] = {"--cover", NULL, "give the shortest sentence that uses each rule"},
    [OPTION_SUITE] = {"--suite", "FILE", "test these good and starred sentences"},
    [OPTION_HIDDEN] = {"--hidden", "FILE", "test this suite too, and keep it from the students"},
    [OPTION_REFERENCE] = {"--reference", "GRAMMAR", "compare with this grammar's language"},
    [OPTION_JUDGE] = {"--judge", "FILE", "ask about sentences, and add the answers to this suite"},
    [OPTION_RUBRIC] = {"--rubric", "FILE", "score by this JSON rubric"},
    [OPTION_FILE] = {"--file", "NAME", "grade the file with this name in each folder"},
    [OPTION_SINGLE] = {"--single", NULL, "the folder is one submission"},
    [OPTION_JOBS] = {"--jobs", "N", "use N cores, to the same result"},
    [OPTION_SHARD] = {"--shard", "I/N",
                      "do only the Ith of N parts; in order, their outputs are the whole"},
    [OPTION_MERGE] = {"--merge", "FILE", "report on the class from what its shards printed"},
    [OPTION_BINARY] = {"--binary", NULL, "write the form that opens at once, not ARPA"},
    [OPTION_CSV] = {"--csv", "FILE", "write the scores for a spreadsheet"},
    [OPTION_HTML] = {"--html", "FILE", "write a report as a web page"},
    [OPTION_GRADESCOPE] = {"--gradescope", "PATH",
                           "write results.json; for a class, a folder of them"},
    [OPTION_FEEDBACK] = {"--feedback", "FOLDER", "write a text for each student"},
    [OPTION_WORDS] = {"--words", NULL, "each input is a bag of words, to be put in order"},
    [OPTION_ORDER] = {"--order", "N", "count n-grams of up to N words, not 3"},
    [OPTION_SMOOTHING] = {"--smoothing", "NAME",
                          "kneser-ney (the usual), katz, interpolated, add-k or none"},
    [OPTION_ADD] = {"--add", "K", "for add-k: add K to each count, not 1"},
    [OPTION_HELD_OUT] = {"--held-out", "FILE", "for interpolated: fit the weights on this text"},
    [OPTION_UNIT] = {"--unit", "NAME", "the model is of words (the usual), tags or characters"},
    [OPTION_PERPLEXITY] = {"--perplexity", NULL, "give the perplexity of the whole text"},
    [OPTION_REVERSE] = {"--reverse", NULL, "read the rules' right sides, and say the left"},
    [OPTION_INPUT] = {"--input", "FORM", "each line is a text, a lattice or a tree"},
    [OPTION_GLUE] = {"--glue", "GRAMMAR", "add these rules, which may span any number of words"},
    [OPTION_MAX_SPAN] = {"--max-span", "N", "let the grammar's own rules span N words at most"},
    [OPTION_PASS_THROUGH] = {"--pass-through", NULL, "let any word stand for itself"},
    [OPTION_WEIGHTS] = {"--weights", "FILE", "weigh the features: a name and a number a line"},
    [OPTION_LM] = {"--lm", "ARPA", "rank with this n-gram model"},
    [OPTION_BEAM] = {"--beam", "N", "for a model: keep N edges at each node"},
    [OPTION_CHART_BEAM] = {"--chart-beam", "N",
                           "combine only the N best items of one category and size"},
    [OPTION_EXACT] = {"--exact", NULL, "for a model: prove that the results are the best"},
    [OPTION_RERANK] = {"--rerank", "N",
                       "score only a list of N results, by --lm or by templates that see all"},
    [OPTION_DERIVATIONS] = {"--derivations", NULL,
                            "list each derivation, even if its text repeats"},
    [OPTION_FEATURES] = {"--features", NULL, "print id ||| words ||| features ||| score"},
    [OPTION_EXPLAIN] = {"--explain", NULL, "show how each result came about"},
    [OPTION_MODEL] = {"--model", "FILE", "rank with this trained model"},
    [OPTION_OUTPUT] = {"--output", "FILE", "write the result here"},
    [OPTION_TEMPLATES] = {"--templates", "FILE",
                          "use this script's last features, not the usual ones"},
    [OPTION_TAG_LM] = {"--tag-lm", "ARPA", "rank with this n-gram model of tags"},
    [OPTION_METHOD] = {"--method", "NAME", "maxent (the usual) or perceptron"},
    [OPTION_L1] = {"--l1", "X", "charge X for each unit of weight, which leaves most weights 0"},
    [OPTION_L2] = {"--l2", "X",
                   "charge X for half of each weight's square; else X is chosen on held-out cases"},
    [OPTION_ROUNDS] = {"--rounds", "N", "stop after N rounds"},
    [OPTION_CUTOFF] = {"--cutoff", "N", "leave out the features of fewer than N cases"},
    [OPTION_SELECT] = {"--select", "N", "keep only the N most useful features"},
    [OPTION_FOLDS] = {"--folds", "N", "cross-validate on N parts"},
    [OPTION_SHOW] = {"--show", "MODEL", "only show this model's most effective features"},
    [OPTION_LOSS] = {"--loss", "NAME",
                     "bleu (the usual), rouge_1, rouge_2, rouge_l, accuracy, or a script"},
    [OPTION_CASES] = {"--cases", NULL, "give the scores of each case too"},
    [OPTION_WORST] = {"--worst", "N", "show the N worst cases, with their differences marked"},
    [OPTION_CHARACTERS] = {"--characters", NULL, "compare characters, for text without spaces"},
    [OPTION_AGAINST] = {"--against", "FILE", "compare with these candidates, or with this model"},
    [OPTION_WITH] = {"--with", "GRAMMAR", "generate the candidates from the corpus's inputs"},
    [OPTION_SPLIT] = {"--split", "FOLDER", "deal the corpus into train, dev and final, 8:1:1"},
    [OPTION_TO] = {"--to", "GRAMMAR", "generate with this grammar"},
    [OPTION_TRANSFER] = {"--transfer", "FILE",
                         "first rewrite the meaning by this script's `rules`"},
    [OPTION_ALL_MEANINGS] = {"--all-meanings", NULL,
                             "use every meaning of the sentence, not only the best"},
    [OPTION_INTERSECTION] = {"--intersection", NULL, "say only what they all say"},
    [OPTION_SYNONYMS] = {"--synonyms", "FILE", "the predicates on one line count as the same"},
    [OPTION_MAX_WORDS] = {"--max-words", "N", "give at most N words"},
    [OPTION_RATE] = {"--rate", "X", "give at most this share of the words; 0.5 unless given"},
    [OPTION_KEEP] = {"--keep", "NAMES", "never drop these predicates, given with commas between"},
    [OPTION_K] = {"-k", "N", "give at most N results for each input"},
    [OPTION_ALL] = {"--all", NULL, "give all results"},
    [OPTION_SCORES] = {"--scores", NULL, "put each result's score, and a tab, before it"},
    [OPTION_JSON] = {"--json", NULL, "print one JSON object a line"},
    [OPTION_GRAMMAR] = {"--grammar", "NAME", "use this grammar of the script, not its last"},
    [OPTION_NO_FILTER] = {"--no-filter", "NAME", "search without a filter, to the same result"},
    [OPTION_ENCODING] = {"--encoding", "NAME", "read files in this encoding, not UTF-8"},
    [OPTION_MAX_ITEMS] = {"--max-items", "N", "allow N items in one chart"},
    [OPTION_MAX_STEPS] = {"--max-steps", "N", "allow N steps in one search"},
    [OPTION_MAX_DEPTH] = {"--max-depth", "N", "allow terms N levels deep"},
    [OPTION_MAX_MEMORY] = {"--max-memory", "MB", "allow this much memory"},
    [OPTION_HELP] = {"--help", NULL, "describe the command"},
};

static bool is_allowed(const Command *command, unsigned option) {
    for (const Option *own = command->options; *own != NO_OPTION; own++) {
        if (*own == option) {
            return true;
        }
    }
    return option >= OPTION_ENCODING;
}

static Option find_option(const Invocation *invocation, Slice name) {
    Suggester suggester = suggester_start(name);
    for (unsigned i = 0; i < OPTION_TOTAL; i++) {
        if (is_allowed(invocation->command, i)) {
            if (slice_equals(name, options[i].name) ||
                (i == OPTION_HELP && slice_equals(name, "-h"))) {
                return (Option)i;
            }
            suggester_offer(&suggester, slice_of(options[i].name));
        }
    }
    const char *advice = suggester_advice(&suggester, invocation->context->permanent);
    fail(invocation->context, FAILURE_ERROR, NOWHERE, "unknown option '%.*s'%s", (int)name.length,
         name.start, advice[0] != '\0' ? advice : "; --help lists the options");
}

/* Returns how many arguments it took. */
static int read_option(Invocation *invocation, char *const *arguments) {
    const char *argument = arguments[0];
    const size_t length = argument[1] == '-' ? strcspn(argument, "=") : 2;
    const Option option = find_option(invocation, (Slice){argument, length});
    const char *joined =
        argument[length] == '\0' ? NULL : argument + length + (argument[length] == '=');
    const bool takes_value = options[option].value != NULL;
    const char *value = !takes_value ? "" : joined != NULL ? joined : arguments[1];
    if (value == NULL || (!takes_value && joined != NULL)) {
        fail(invocation->context, FAILURE_ERROR, NOWHERE, "%s %s", options[option].name,
             takes_value ? "needs a value" : "takes no value");
    }
    invocation->values[option] = value;
    if (option == OPTION_NO_FILTER) {
        if (filter_named(value) == 0) {
            fail(invocation->context, FAILURE_ERROR, NOWHERE, "--no-filter takes " FILTER_NAMES);
        }
        invocation->filters &= ~filter_named(value);
    }
    return takes_value && joined == NULL ? 2 : 1;
}

uint64_t bounded_option(const Invocation *invocation, Option option, uint64_t otherwise,
                        uint64_t least, uint64_t most) {
    const char *text = invocation->values[option];
    if (text == NULL) {
        return otherwise;
    }
    char *end = NULL;
    errno = 0;
    const uint64_t number = strtoull(text, &end, 10);
    if (*text < '0' || *text > '9' || *end != '\0' || errno != 0 || number < least ||
        number > most) {
        Text bound = {.arena = invocation->context->permanent};
        if (most < UINT64_MAX) {
            text_format(&bound, " to %" PRIu64, most);
        }
        fail(invocation->context, FAILURE_ERROR, NOWHERE,
             "%s needs a whole number from %" PRIu64 "%s, not '%s'", options[option].name, least,
             text_string(&bound), text);
    }
    return number;
}

uint64_t number_option(const Invocation *invocation, Option option, uint64_t otherwise) {
    return bounded_option(invocation, option, otherwise, 0, UINT64_MAX);
}

double real_option(const Invocation *invocation, Option option, double otherwise) {
    const char *text = invocation->values[option];
    double number = otherwise;
    if (text != NULL && (!read_real(slice_of(text), &number) || number < 0)) {
        fail(invocation->context, FAILURE_ERROR, NOWHERE, "%s needs a number from 0 up, not '%s'",
             options[option].name, text);
    }
    return number;
}

uint32_t choice_option(const Invocation *invocation, Option option, const char *const *names,
                       uint32_t count) {
    const char *text = invocation->values[option];
    return text == NULL ? 0
                        : choose_name(invocation->context, options[option].name, slice_of(text),
                                      names, count);
}

uint32_t length_option(const Invocation *invocation) {
    return (uint32_t)bounded_option(invocation, OPTION_MAX_LENGTH, NONE, 0, INT32_MAX);
}

uint32_t jobs_option(const Invocation *invocation) {
    return (uint32_t)bounded_option(invocation, OPTION_JOBS, 1, 1, MOST_JOBS);
}

Pair shard_option(const Invocation *invocation) {
    const char *text =
        has_option(invocation, OPTION_SHARD) ? invocation->values[OPTION_SHARD] : "1/1";
    char *end = NULL;
    const long long number = strtoll(text, &end, 10);
    const long long count = *end == '/' ? strtoll(end + 1, &end, 10) : 0;
    if (*end != '\0' || number < 1 || number > count || count > INT32_MAX) {
        fail(invocation->context, FAILURE_ERROR, NOWHERE,
             "--shard needs I/N, with I from 1 to N, as in 2/8; not '%s'", text);
    }
    return (Pair){(uint32_t)number, (uint32_t)count};
}

static Value option_value(const Invocation *invocation, Option option) {
    if (option == OPTION_JOBS) {
        return integer_value(jobs_option(invocation));
    }
    if (option == OPTION_SHARD) {
        const Value shard = list_value(invocation->vm);
        list_push(invocation->vm, shard.list, integer_value(shard_option(invocation).key));
        list_push(invocation->vm, shard.list, integer_value(shard_option(invocation).value));
        return shard;
    }
    const char *kind = options[option].value;
    if (kind == NULL) {
        return boolean_value(true);
    }
    if (strcmp(kind, "N") == 0) {
        return integer_value((int64_t)bounded_option(invocation, option, 0, 0, INT32_MAX));
    }
    return strcmp(kind, "X") == 0
               ? real_value(real_option(invocation, option, 0))
               : string_value(invocation->vm, slice_of(invocation->values[option]));
}

Value options_value(const Invocation *invocation) {
    Vm *vm = invocation->vm;
    const Value map = map_value(vm);
    for (unsigned i = 0; i < OPTION_ENCODING; i++) {
        if (!has_option(invocation, (Option)i)) {
            continue;
        }
        const Value key =
            string_value(vm, slice_of(options[i].name + strspn(options[i].name, "-")));
        for (char *hyphen; (hyphen = strchr(key.string->text, '-')) != NULL;) {
            *hyphen = '_';
        }
        map_set(vm, map.map, key, option_value(invocation, (Option)i));
    }
    return map;
}

static void set_limits(const Invocation *invocation) {
    Limits *limits = &invocation->context->limits;
    limits->items = bounded_option(invocation, OPTION_MAX_ITEMS, limits->items, 1, INT32_MAX);
    limits->steps = bounded_option(invocation, OPTION_MAX_STEPS, limits->steps, 1, UINT64_MAX);
    limits->depth =
        bounded_option(invocation, OPTION_MAX_DEPTH, limits->depth, 10, LARGEST_DEPTH / 2);
    limits->memory =
        bounded_option(invocation, OPTION_MAX_MEMORY, limits->memory >> 20, 20, INT32_MAX) << 20;
    invocation->context->encoding = invocation->values[OPTION_ENCODING];
}

void read_options(Invocation *invocation, char *const *arguments) {
    const Command *command = invocation->command;
    bool takes_options = true;
    while (*arguments != NULL) {
        if (takes_options && strcmp(*arguments, "--") == 0) {
            takes_options = false;
            arguments++;
        } else if (takes_options && (*arguments)[0] == '-' && (*arguments)[1] != '\0') {
            arguments += read_option(invocation, arguments);
        } else {
            vector_push(invocation->context->permanent, &invocation->operands, *arguments++);
            takes_options = takes_options && command != &script_command;
        }
    }
    const uint32_t count = invocation->operands.count;
    if (!has_option(invocation, OPTION_HELP) &&
        (count < command->least_operands || count > command->most_operands)) {
        fail(invocation->context, FAILURE_ERROR, NOWHERE, "usage: vlot %s%s%s; --help says more",
             command->name, command->name[0] == '\0' ? "" : " ", command->operands);
    }
    set_limits(invocation);
    /* These two are checked before anything is loaded. */
    jobs_option(invocation);
    shard_option(invocation);
}

static void print_option(unsigned option) {
    const int width = printf("  %s %s", options[option].name,
                             options[option].value == NULL ? "" : options[option].value);
    printf("%*s%s\n", 23 - width, "", options[option].help);
}

void print_common_options(void) {
    for (unsigned i = OPTION_ENCODING; i < OPTION_TOTAL; i++) {
        print_option(i);
    }
}

void print_command_help(const Command *command) {
    printf("usage: vlot %s %s\n\n%s\n\n", command->name, command->operands, command->summary);
    for (const Option *own = command->options; *own != NO_OPTION; own++) {
        print_option(*own);
    }
    print_common_options();
    printf("\nExample:\n  %s\n", command->example);
}
