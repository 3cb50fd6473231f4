#include "tests/unit/support.h"

#include "lang/compile/compile.h"
#include "runtime/lib/forests.h"
#include "runtime/lib/grammars.h"

#include <stdarg.h>

uint32_t random_below(Trial *trial, uint32_t bound) {
    trial->random++;
    return (uint32_t)(hash_bytes(&trial->random, sizeof trial->random) % bound);
}

bool random_chance(Trial *trial, uint32_t percent) {
    return random_below(trial, 100) < percent;
}

const char *format_text(Trial *trial, const char *format, ...) {
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    const int length = vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    check(trial, (size_t)length < sizeof text, "a test's text is too long");
    return arena_string(trial->arena, text, (size_t)length);
}

Module *run_text(Vm *vm, const char *text) {
    Module *module = compile_module(vm, source_create(vm->arena, "test", slice_of(text)), true);
    vm_run_module(vm, module);
    return module;
}

const CompiledGrammar *compile_grammar_text(Trial *trial, const char *text) {
    trial->subject = text;
    const Value grammar = run_text(trial->vm, text)->last_grammar;
    list_push(trial->vm, trial->vm->kept, grammar);
    return compiled_version(trial->vm, grammar)->data;
}

const Term *read_bag_text(Trial *trial, const char *text) {
    return compile_term_text(trial->arena, source_create(trial->arena, "bag", slice_of(text)),
                             TERM_BAG);
}

const Analysis *analyse_text(Trial *trial, const CompiledGrammar *grammar, InputKind kind,
                             const char *input, uint32_t setting) {
    const unsigned settings[FILTER_SETTINGS] = {ALL_FILTERS, 0,
                                                ALL_FILTERS & ~(1U << trial->seed % 9)};
    SearchOptions options = search_options(trial->vm);
    options.filters = settings[setting];
    return analyse(trial->arena, grammar, kind,
                   kind == INPUT_MEANING ? read_bag_text(trial, input)
                                         : term_of_words(trial->arena, slice_of(input), NOWHERE),
                   &options);
}

const char *nth_sentence(Trial *trial, uint32_t number) {
    Text text = {.arena = trial->arena};
    for (; number > 0; number = (number - 1) / 3) {
        text_format(&text, "%s%c", text.count > 0 ? " " : "", 'a' + (number - 1) % 3);
    }
    return text_string(&text);
}
