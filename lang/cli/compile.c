/* `vlot compile`: a grammar as an image. */
#include "lang/cli/cli.h"
#include "runtime/image/image.h"

static void run(Invocation *invocation) {
    const char *output = invocation->values[OPTION_OUTPUT];
    if (output == NULL || !path_has_ending(output, IMAGE_ENDING) || path_names_gzip(output)) {
        fail(invocation->context, FAILURE_ERROR, NOWHERE,
             "an image needs a file, as in: --output grammar" IMAGE_ENDING);
    }
    start_interpreter(invocation);
    Vm *vm = invocation->vm;
    const Value grammar = load_grammar(vm, grammar_operand(invocation));
    image_write(compiled_version(vm, grammar)->data, output);
}

const Command compile_command = {
    "compile",
    "GRAMMAR",
    1,
    1,
    {OPTION_OUTPUT, GRAMMAR_OPTIONS},
    run,
    "Write a grammar as an image, which opens at once.\n"
    "The image stands wherever a grammar does, and is for this version of vlot alone.",
    "vlot compile ace/config.tdl --output erg.vlotc",
};
