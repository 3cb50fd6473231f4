/* What all commands share: the interpreter, the grammar, the output and the exit status. */
#include "lang/cli/cli.h"
#include "lang/compile/compile.h"
#include "lang/import/import.h"
#include "runtime/lib/json.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

void start_interpreter(Invocation *invocation) {
    invocation->vm =
        vm_create(invocation->context, (Frontend){compile_module, is_foreign_grammar,
                                                  import_grammar, import_sync, compile_term_text});
    invocation->vm->collects_always = getenv("VLOT_COLLECT_ALWAYS") != NULL;
    library_open(invocation->vm);
}

const CompiledGrammar *open_grammar(Invocation *invocation) {
    start_interpreter(invocation);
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
        [FAILURE_ASSERTION] = STATUS_CHECK_FAILED,
    };
    const Failure *failure = &invocation->context->failure;
    if (failure->kind == FAILURE_EXIT) {
        invocation->status = invocation->vm->exit_status;
        return;
    }
    hide_progress(invocation);
    fflush(stdout);
    fputs(failure->report, stderr);
    if (statuses[failure->kind] > invocation->status) {
        invocation->status = statuses[failure->kind];
    }
}

void print_text(Invocation *invocation, Text *text) {
    if (text->count > 0) {
        hide_progress(invocation);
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
