/* Wherever memory runs out, the failure says so, and all is given back. */
#include "tests/unit/support.h"

#include <string.h>

static const char script[] =
    "grammar g {\n"
    "  sort small = 1 | 2\n"
    "  rule s(?e) -> a(?e)[n=?n & small]+ where ?n < 2\n"
    "  for w in ['x', 'y'] { \"$w\": a(?e)[n=1] { $w(?e) } with '': a(?e) }\n"
    "}\n"
    "let forest = g.generate('x(e), y(e)')\n"
    "let text = to_json([forest.count() ** 40, forest.derivations(), g.parse('x y').meanings()])\n"
    "assert(len(from_json(text)) == 3)\n";

typedef struct {
    Context *context;
    Vm *vm;
    size_t allowance;
} Attempt;

static void attempt_script(void *data) {
    Attempt *attempt = data;
    interpreter_open(attempt->context, &attempt->vm);
    attempt->context->limits.memory = attempt->context->memory_used + attempt->allowance;
    run_text(attempt->vm, script);
}

static void running_out_is_clean(Trial *trial) {
    Attempt attempt = {context_create(), NULL, (size_t)trial->seed * 4001};
    const bool has_run = protect(attempt.context, attempt_script, &attempt);
    const Failure failure = attempt.context->failure;
    vm_destroy(attempt.vm);
    arena_close(attempt.context->permanent);
    attempt.context->permanent = NULL;
    const size_t left = attempt.context->memory_used;
    context_destroy(attempt.context);
    check(trial,
          has_run ||
              (failure.kind == FAILURE_LIMIT && strstr(failure.report, "memory limit") != NULL),
          "%s", failure.report);
    check(trial, has_run || trial->seed < memory_limit_property.seeds - 1,
          "the sweep stops too early");
    check(trial, left == 0, "%zu bytes were not given back", left);
}

const Property memory_limit_property = {"running out of memory is an error, and leaks nothing",
                                        running_out_is_clean, 300};
