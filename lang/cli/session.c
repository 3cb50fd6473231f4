/* What all commands share: the interpreter, the grammar, the output and the exit status. */
#include "lang/cli/cli.h"
#include "lang/embed/interpreter.h"
#include "runtime/image/image.h"
#include "runtime/lib/json.h"

#include <string.h>

void start_interpreter(Invocation *invocation) {
    /* An image is quick to use only if its symbols are the first. */
    const char *path = invocation->command != &script_command && invocation->operands.count > 0
                           ? invocation->operands.items[0]
                           : "";
    Image *image = path_has_ending(path, IMAGE_ENDING)
                       ? image_open(invocation->context->permanent, path)
                       : NULL;
    interpreter_open(invocation->context, &invocation->vm);
    invocation->vm->early_image = image;
    invocation->vm->early_path = path;
    invocation->vm->trusts_files = has_option(invocation, OPTION_TRUST);
}

GrammarFile grammar_operand(const Invocation *invocation) {
    return (GrammarFile){invocation->operands.items[0], invocation->values[OPTION_GRAMMAR],
                         invocation->values[OPTION_START], has_option(invocation, OPTION_TRUST)};
}

const CompiledGrammar *open_grammar(Invocation *invocation) {
    if (invocation->vm == NULL) {
        start_interpreter(invocation);
    }
    Vm *vm = invocation->vm;
    const Value grammar = load_grammar(vm, grammar_operand(invocation));
    list_push(vm, vm->kept, grammar);
    if (has_option(invocation, OPTION_MODEL)) {
        const Value both[] = {string_value(vm, slice_of(invocation->values[OPTION_MODEL])),
                              grammar};
        call_library(vm, "batch", "note_stale_features", both, COUNT_OF(both));
    }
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
    write_message(invocation->context, slice_of(failure->report));
    if (statuses[failure->kind] > invocation->status) {
        invocation->status = statuses[failure->kind];
    }
}

void print_slice(Invocation *invocation, Slice text) {
    write_output(invocation->context, text);
}

void print_text(Invocation *invocation, Text *text) {
    print_slice(invocation, (Slice){text->items, text->count});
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

Value call_library_command(Invocation *invocation, const char *function) {
    start_interpreter(invocation);
    Vm *vm = invocation->vm;
    const Value arguments[] = {list_value(vm), options_value(invocation)};
    for (uint32_t i = 0; i < invocation->operands.count; i++) {
        list_push(vm, arguments[0].list, string_value(vm, slice_of(invocation->operands.items[i])));
    }
    return call_library(vm, invocation->command->name, function, arguments, COUNT_OF(arguments));
}

void run_library_command(Invocation *invocation) {
    invocation->status = (int)call_library_command(invocation, "command").integer;
}
