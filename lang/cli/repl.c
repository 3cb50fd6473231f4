/* `vlot` alone: reads whole inputs, and hands each to stdlib/repl/repl.vlot. Nothing that fails
 * ends the session. */
#include "lang/cli/repl.h"

#include "lang/embed/interpreter.h"
#include "lang/syntax/tree.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A signal handler has no other way to it. */
static Context *interruptible;

static void interrupt(int signal) {
    (void)signal;
    interruptible->is_interrupted = 1;
}

typedef struct {
    Invocation *invocation;
    Terminal *terminal;
    bool uses_colour;
    Text input;
    bool has_ended;
} Repl;

static void handle(void *data) {
    Repl *repl = data;
    Vm *vm = repl->invocation->vm;
    Arena *scratch = arena_open(vm->context);
    const Slice text = normalise(
        scratch, slice_trim(source_create(scratch, "<input>", text_slice(&repl->input))->text),
        NOWHERE);
    const Value arguments[] = {string_value(vm, text), boolean_value(repl->uses_colour)};
    arena_close(scratch);
    call_library(vm, "repl", "handle", arguments, COUNT_OF(arguments));
}

static void run_input(Repl *repl) {
    Invocation *invocation = repl->invocation;
    Context *context = invocation->context;
    if (!protect(context, handle, repl)) {
        const bool is_red = repl->uses_colour && context->failure.kind != FAILURE_EXIT;
        repl->has_ended |= context->failure.kind == FAILURE_EXIT;
        fflush(stdout);
        fputs(is_red ? "\x1b[31m" : "", stderr);
        report_failure(invocation);
        fputs(is_red ? "\x1b[0m" : "", stderr);
        /* A mistake at the keyboard is not the session's result. */
        invocation->status = terminal_is_interactive(repl->terminal) && !repl->has_ended
                                 ? STATUS_DONE
                                 : invocation->status;
    }
    context->is_interrupted = 0;
    repl->input.count = 0;
    fflush(stdout);
}

static void read_line(Repl *repl) {
    Context *context = repl->invocation->context;
    const char *prompts[][2] = {{"vlot> ", "  ... "},
                                {"\1\x1b[1;34m\1vlot>\1\x1b[0m\1 ", "  ... "}};
    const char *line =
        terminal_read(repl->terminal, prompts[repl->uses_colour][repl->input.count > 0]);
    if (line == NULL && context->is_interrupted) {
        context->is_interrupted = 0;
        repl->input.count = 0;
        return;
    }
    repl->has_ended = line == NULL;
    text_add(&repl->input, line == NULL ? "" : line);
    const Slice text = slice_trim(text_slice(&repl->input));
    if (text.length == 0) {
        repl->input.count = 0;
    } else if (line == NULL || text.start[0] == ':' || !is_active(context, text)) {
        run_input(repl);
    }
}

static void run(Invocation *invocation) {
    Context *context = invocation->context;
    start_interpreter(invocation);
    session_open(invocation->vm);
    Repl repl = {invocation, terminal_open(invocation), .input = {.arena = context->permanent}};
    const char *no_colour = getenv("NO_COLOR");
    if (terminal_is_interactive(repl.terminal)) {
        repl.uses_colour = no_colour == NULL || no_colour[0] == '\0';
        interruptible = context;
        sigaction(SIGINT, &(struct sigaction){.sa_handler = interrupt}, NULL);
        puts(PACKAGE_STRING ". :help lists the commands, and Ctrl-D leaves.");
    }
    if (invocation->operands.count > 0) {
        text_format(&repl.input, ":load %s", invocation->operands.items[0]);
        run_input(&repl);
    }
    if (has_option(invocation, OPTION_START)) {
        text_format(&repl.input, ":start %s", invocation->values[OPTION_START]);
        run_input(&repl);
    }
    while (!repl.has_ended) {
        read_line(&repl);
    }
    if (terminal_is_interactive(repl.terminal)) {
        signal(SIGINT, SIG_DFL);
    }
}

const Command repl_command = {
    "repl",
    "[GRAMMAR]",
    0,
    1,
    {OPTION_START},
    run,
    "Explore a grammar, command by command. This is also what `vlot` alone does.",
    "vlot repl examples/jan.vlot",
};
