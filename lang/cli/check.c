/* `vlot check` and `vlot grade`, which are written in vlot: see stdlib/check.vlot and grade.vlot.
 */
#include "lang/cli/cli.h"

/* Two or more submissions run at once, and none needs nearly as much. */
enum { SUBMISSION_MEGABYTES = 512 };

/* Calls the module's `command(operand, options)`, which returns the exit status. */
static void run_module(Invocation *invocation, const char *name) {
    start_interpreter(invocation);
    Vm *vm = invocation->vm;
    const Value command =
        module_find(run_library_file(vm, name), symbol_of(vm->context, "command"));
    const Value arguments[] = {string_value(vm, slice_of(invocation->operands.items[0])),
                               options_value(invocation)};
    invocation->status = (int)vm_call(vm, command, arguments, COUNT_OF(arguments)).integer;
}

#define SHARED_OPTIONS                                                                             \
    (OPTION_BIT(SUITE) | OPTION_BIT(REFERENCE) | OPTION_BIT(MAX_LENGTH) | OPTION_BIT(JUDGE) |      \
     OPTION_BIT(K) | OPTION_BIT(JSON) | OPTION_BIT(GRAMMAR))

static void check(Invocation *invocation) {
    run_module(invocation, "check");
}

const Command check_command = {
    "check",
    "GRAMMAR",
    1,
    1,
    SHARED_OPTIONS,
    check,
    "Find out whether a grammar accepts all and only what it should.\n"
    "It looks for likely mistakes, and tests against a suite or a reference if one is given.",
    "vlot check examples/assignment/submissions/b.fcfg --reference "
    "examples/assignment/reference.fcfg",
};

static void grade(Invocation *invocation) {
    if (!has_option(invocation, OPTION_MAX_MEMORY)) {
        invocation->context->limits.memory = (uint64_t)SUBMISSION_MEGABYTES << 20;
    }
    run_module(invocation, "grade");
}

const Command grade_command = {
    "grade",
    "FOLDER",
    1,
    1,
    SHARED_OPTIONS | OPTION_BIT(HIDDEN) | OPTION_BIT(RUBRIC) | OPTION_BIT(FILE) |
        OPTION_BIT(SINGLE) | OPTION_BIT(JOBS) | OPTION_BIT(CSV) | OPTION_BIT(HTML) |
        OPTION_BIT(GRADESCOPE) | OPTION_BIT(FEEDBACK),
    grade,
    "Check and score a class's grammars, each in a sandbox.\n"
    "FOLDER has one file, or one folder, for each student.",
    "vlot grade examples/assignment/submissions --reference examples/assignment/reference.fcfg",
};
