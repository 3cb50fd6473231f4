/* Runs each property on its seeds. With a name as argument, it runs only that one. */
#include "tests/unit/support.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

typedef struct {
    const Property *property;
    Trial trial;
} Run;

static void set_up(void *data) {
    Trial *trial = &((Run *)data)->trial;
    interpreter_open(trial->context, &trial->vm);
}

static void run_trial(void *data) {
    Run *run = data;
    run->property->run(&run->trial);
}

static void run_seeds(void *data) {
    Run *run = data;
    Trial *trial = &run->trial;
    const char *factor = getenv("VLOT_TRIALS");
    const double seeds = run->property->seeds * (factor == NULL ? 1 : strtod(factor, NULL));
    set_up(run);
    for (trial->seed = 0; trial->seed < seeds; trial->seed++) {
        trial->arena = arena_open(trial->context);
        trial->random = (uint64_t)trial->seed << 32;
        trial->subject = "";
        if (!protect(trial->context, run_trial, run)) {
            fprintf(stderr, "seed %u:\n%s\n", trial->seed, trial->subject);
            unwind(trial->context);
        }
        arena_close(trial->arena);
        trial->vm->kept->count = 0;
        collect_garbage(trial->vm);
    }
}

static void test_property(void **state) {
    Run run = {*state, {.context = context_create()}};
    Context *context = run.trial.context;
    context->messages = NULL;
    const bool holds = protect(context, run_seeds, &run);
    if (!holds) {
        fputs(context->failure.report, stderr);
    }
    vm_destroy(run.trial.vm);
    context_destroy(context);
    assert_true(holds);
}

int main(int argc, char **argv) {
    const Property *properties[] = {
        &unification_property, &canonical_bag_property,   &plain_grammar_property,
        &listing_property,     &feature_grammar_property, &memory_limit_property,
        &language_property,    &comparison_property,
    };
    struct CMUnitTest tests[COUNT_OF(properties)];
    for (size_t i = 0; i < COUNT_OF(properties); i++) {
        tests[i] = (struct CMUnitTest){properties[i]->name, test_property, NULL, NULL,
                                       (void *)properties[i]};
    }
    if (argc > 1) {
        cmocka_set_test_filter(argv[1]);
    }
    cmocka_set_message_output(CM_OUTPUT_TAP);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
