#include "lang/cli/cli.h"
#include "runtime/base/suggest.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#ifdef __GLIBC__
#include <malloc.h>
#endif

static void print_library(Invocation *invocation) {
    start_interpreter(invocation);
    Text text = {.arena = invocation->context->permanent};
    library_describe(invocation->vm, &text);
    print_text(invocation, &text);
}

static const Command library_command = {
    "library",
    "",
    0,
    0,
    {NO_OPTION},
    print_library,
    "List the functions and modules that scripts can use.",
    "vlot library",
};

const Command *const commands[] = {
    &repl_command,      &parse_command,
    &generate_command,  &paraphrase_command,
    &fuse_command,      &compress_command,
    &translate_command, &lm_train_command,
    &lm_score_command,  &lm_convert_command,
    &train_command,     &tune_command,
    &eval_command,      &annotate_command,
    &sentences_command, &check_command,
    &grade_command,     &convert_command,
    &compile_command,   &disassemble_command,
    &library_command,   NULL,
};

/* Returns NULL where help is wanted. */
static const Command *choose_lm_command(Context *context, const char *word) {
    static const char *const names[] = {"train", "score", "convert", "--help"};
    const Command *const found[] = {&lm_train_command, &lm_score_command, &lm_convert_command,
                                    NULL};
    return word == NULL ? NULL
                        : found[choose_name(context, "the word after lm", slice_of(word), names,
                                            COUNT_OF(names))];
}

static const Command *choose_command(Context *context, const char *word) {
    Suggester suggester = suggester_start(slice_of(word));
    for (size_t i = 0; commands[i] != NULL; i++) {
        if (strcmp(word, commands[i]->name) == 0) {
            return commands[i];
        }
        suggester_offer(&suggester, slice_of(commands[i]->name));
    }
    if (strpbrk(word, "-./") == NULL && access(word, F_OK) != 0) {
        const char *advice = suggester_advice(&suggester, context->permanent);
        fail(context, FAILURE_ERROR, NOWHERE, "'%s' is neither a command nor a file%s", word,
             advice[0] != '\0' ? advice : "; vlot --help lists the commands");
    }
    return &script_command;
}

typedef struct {
    Invocation invocation;
    char *const *arguments;
} CommandLine;

static void run(void *data) {
    Invocation *invocation = &((CommandLine *)data)->invocation;
    char *const *arguments = ((CommandLine *)data)->arguments;
    if (arguments[0] == NULL) {
        repl_command.run(invocation);
        return;
    }
    const bool wants_help = strcmp(arguments[0], "help") == 0;
    arguments += wants_help;
    if (arguments[0] == NULL || (wants_help && strcmp(arguments[0], "--man") == 0)) {
        (arguments[0] == NULL ? print_overview : print_man_page)();
        return;
    }
    if (strcmp(arguments[0], "--version") == 0) {
        puts(PACKAGE_STRING);
        return;
    }
    const bool is_lm = strcmp(arguments[0], "lm") == 0;
    const Command *command = is_lm ? choose_lm_command(invocation->context, arguments[1])
                                   : choose_command(invocation->context, arguments[0]);
    if (command == NULL) {
        print_command_help(&lm_train_command);
        puts("");
        print_command_help(&lm_score_command);
        puts("");
        print_command_help(&lm_convert_command);
        return;
    }
    invocation->command = command;
    invocation->values[OPTION_HELP] = wants_help ? "" : NULL;
    read_options(invocation, arguments + (command != &script_command) + is_lm);
    if (!has_option(invocation, OPTION_HELP)) {
        command->run(invocation);
    } else if (command == &script_command) {
        print_overview();
    } else {
        print_command_help(command);
    }
}

/* With --json, a failure that has a place in a file is also given as data. */
static void print_diagnostics(void *data) {
    Invocation *invocation = data;
    Vm *vm = invocation->vm;
    const Failure *failure = &invocation->context->failure;
    if (vm != NULL && has_option(invocation, OPTION_JSON) && failure->located &&
        failure->kind < FAILURE_INTERRUPT) {
        const Value object = map_value(vm);
        set_text_field(vm, object.map, "error", failure->message);
        map_set_field(vm, object.map, "diagnostics", failure_diagnostics(vm));
        print_json(invocation, object);
    }
}

/* Each line of a batch would else give its memory back to the system, and the next ask for it
 * again. */
static void keep_freed_memory(void) {
#ifdef __GLIBC__
    enum { LARGEST_KEPT_BLOCK = 4 << 20, MOST_KEPT = 64 << 20 };
    mallopt(M_MMAP_THRESHOLD, LARGEST_KEPT_BLOCK);
    mallopt(M_TRIM_THRESHOLD, MOST_KEPT);
#endif
}

int main(int argc, char **argv) {
    keep_freed_memory();
    if (!isatty(STDOUT_FILENO)) {
        setvbuf(stdout, NULL, _IOFBF, BUFSIZ); /* musl would write the first line at once */
    }
    Context *context = context_create();
    if (context == NULL) {
        fputs("vlot: there is not enough memory to start\n", stderr);
        return STATUS_LIMIT;
    }
    CommandLine program = {{.context = context, .filters = ALL_FILTERS}, argv + (argc > 0)};
    if (!protect(context, run, &program)) {
        report_failure(&program.invocation);
        protect(context, print_diagnostics, &program.invocation);
    }
    const bool has_reported = ferror(stdout) != 0 && program.invocation.status != STATUS_DONE;
    if ((fflush(stdout) != 0 || ferror(stdout) != 0) && !has_reported) {
        fprintf(stderr, "vlot: cannot write the output: %s\n", strerror(errno));
        program.invocation.status = STATUS_BAD_INPUT;
    }
    vm_destroy(program.invocation.vm);
    context_destroy(context);
    return program.invocation.status;
}
