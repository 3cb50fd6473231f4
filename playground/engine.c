/* The engine of the web page. It carries each request to stdlib/repl/playground.vlot, as JSON. */
#include "lang/embed/interpreter.h"
#include "runtime/base/output.h"
#include "runtime/lib/grammars.h"

#include <emscripten.h>

/* A grammar gets what a submission gets: this memory, and the steps of two searches. */
enum { MEGABYTES = 512, SEARCHES_OF_WORK = 2 };

typedef struct {
    Context *context;
    Vm *vm;
    const char *request, *answer;
} Engine;

/* clang-format off */
EM_JS(void, hand_over, (bool is_message, const char *text, size_t length), {
    Module["relay"](Boolean(is_message), UTF8ToString(text, length));
})
/* clang-format on */

static void relay(void *data, bool is_message, const char *text, size_t length) {
    (void)data;
    hand_over(is_message, text, length);
}

static void serve(void *data) {
    Engine *engine = data;
    if (engine->vm == NULL) {
        interpreter_open(engine->context, &engine->vm);
        session_open(engine->vm);
    }
    const Value request = string_value(engine->vm, slice_of(engine->request));
    engine->answer = call_library(engine->vm, "playground", "answer", &request, 1).string->text;
}

/* The answer lasts until the next call. Without one, the reason has been relayed as a message. */
EMSCRIPTEN_KEEPALIVE const char *engine_answer(const char *request);
const char *engine_answer(const char *request) {
    static Engine engine;
    if (engine.context == NULL && (engine.context = context_create()) == NULL) {
        return NULL;
    }
    Context *context = engine.context;
    context->relay = relay;
    context->limits.memory = (uint64_t)MEGABYTES << 20;
    context->work_left = SEARCHES_OF_WORK * context->limits.steps;
    engine.request = request;
    if (protect(context, serve, &engine)) {
        return engine.answer;
    }
    if (context->failure.kind == FAILURE_EXIT) {
        return "{\"has_ended\": true}";
    }
    write_message(context, slice_of(context->failure.report));
    return NULL;
}
