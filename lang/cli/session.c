/* What all commands share: the interpreter, the grammar, the output and the exit status. */
#include "lang/cli/cli.h"
#include "lang/embed/interpreter.h"
#include "runtime/lib/json.h"

#include <errno.h>
#include <string.h>

void start_interpreter(Invocation *invocation) {
    interpreter_open(invocation->context, &invocation->vm);
}

const CompiledGrammar *open_grammar(Invocation *invocation) {
    if (invocation->vm == NULL) {
        start_interpreter(invocation);
    }
    Vm *vm = invocation->vm;
    const Value grammar =
        load_grammar(vm, invocation->operands.items[0], invocation->values[OPTION_GRAMMAR]);
    list_push(vm, vm->kept, grammar);
    return compiled_version(vm, grammar)->data;
}

void report_failure(Invocation *invocation) {
    static const int statuses[] = {
        [FAILURE_ERROR] = STATUS_BAD_INPUT,
        [FAILURE_LIMIT] = STATUS_LIMIT,
        [FAILURE_INTERRUPT] = STATUS_LIMIT,
        [FAILURE_ASSERTION] = STATUS_CHECK_FAILED,
    };
    const Failure *failure = &invocation->context->failure;
    if (failure->kind == FAILURE_EXIT) {
        invocation->status = invocation->vm->exit_status;
        return;
    }
    hide_progress(invocation->context);
    fflush(stdout);
    fputs(failure->report, stderr);
    if (statuses[failure->kind] > invocation->status) {
        invocation->status = statuses[failure->kind];
    }
}

void print_text(Invocation *invocation, Text *text) {
    if (text->count > 0) {
        hide_progress(invocation->context);
    }
    if (fwrite(text_string(text), 1, text->count, stdout) != text->count) {
        fail(invocation->context, FAILURE_ERROR, NOWHERE, "cannot write the output: %s",
             strerror(errno));
    }
    text->count = 0;
}

void print_json(Invocation *invocation, Value value) {
    Text text = begin_text(invocation->vm);
    value_write_json(invocation->vm, &text, value, false);
    text_add(&text, "\n");
    print_text(invocation, &text);
    arena_close(text.arena);
    collect_if_due(invocation->vm);
}

void run_library_command(Invocation *invocation) {
    start_interpreter(invocation);
    Vm *vm = invocation->vm;
    const Value arguments[] = {list_value(vm), options_value(invocation)};
    for (uint32_t i = 0; i < invocation->operands.count; i++) {
        list_push(vm, arguments[0].list, string_value(vm, slice_of(invocation->operands.items[i])));
    }
    invocation->status =
        (int)call_library(vm, invocation->command->name, "command", arguments, COUNT_OF(arguments))
            .integer;
}
