/* `vlot convert`: another tool's grammar, written as vlot. */
#include "lang/cli/cli.h"
#include "lang/import/import.h"

static void run(Invocation *invocation) {
    const char *path = invocation->operands.items[0];
    if (path_has_ending(path, ".vlot")) {
        fail(invocation->context, FAILURE_ERROR, NOWHERE, "%s is vlot already", path);
    }
    start_interpreter(invocation);
    Text text = {.arena = invocation->vm->arena};
    if (path_has_ending(path, ".scfg")) {
        sync_print(&text, transducer_of(read_sync(invocation->vm, path))->grammar);
    } else {
        export_grammar(&text, grammar_of(load_grammar(invocation->vm, path, NULL)));
    }
    print_text(invocation, &text);
}

const Command convert_command = {
    "convert",
    "GRAMMAR",
    1,
    1,
    {NO_OPTION},
    run,
    "Write another tool's grammar as vlot.",
    "vlot convert english.fcfg > english.vlot",
};
