/* Opens the library, and describes it from the text beside its code. */
#include "runtime/lib/library.h"

#include "runtime/lib/grammars.h"

#include <string.h>

static const Topic *const topics[] = {
    &core_topic,         &string_topic,    &regex_topic,   &collection_topic, &maths_topic,
    &file_topic,         &json_topic,      &term_topic,    &module_topic,     &declaration_topic,
    &variant_topic,      &rule_topic,      &lexicon_topic, &structure_topic,  &token_topic,
    &forest_topic,       &reading_topic,   &chart_topic,   &foreign_topic,    &weighted_topic,
    &automaton_topic,    &product_topic,   &ngram_topic,   &sync_topic,       &ranking_topic,
    &weight_table_topic, &learning_topic,  &tuning_topic,  &language_topic,   &check_topic,
    &job_topic,          &isolation_topic, &archive_topic,
};

/* The modules that scripts are meant to import. The others only serve a command or the REPL. */
static const char *const public_modules[] = {
    "avm",        "brackets", "charts",    "check", "compress", "conllu",    "corpus",
    "dot",        "draw",     "fluency",   "fuse",  "grade",    "html",      "metrics",
    "paraphrase", "ranking",  "semantics", "suite", "tune",     "watermark",
};

void library_open(Vm *vm) {
    for (size_t i = 0; i < COUNT_OF(topics); i++) {
        vm_define_builtins(vm, topics[i]->definitions, topics[i]->count);
    }
    vm_define(vm, symbol_of(vm->context, "arguments"), vm->arguments);
    const Module *prelude = run_library_file(vm, "prelude", true);
    for (uint32_t i = 0; i < prelude->globals.count; i++) {
        vm_define(vm, prelude->global_names.items[i], prelude->globals.items[i]);
    }
}

static Slice line_of(const Source *source, uint32_t number) {
    return slice_trim(locate((Location){source, source->line_starts.items[number]}).after);
}

static bool is_comment(const Source *source, uint32_t number) {
    const Slice line = line_of(source, number);
    return line.length > 0 && line.start[0] == '#';
}

/* The comment must have code after it. */
static void add_comment(Text *text, const Source *source, uint32_t first) {
    for (uint32_t i = first; is_comment(source, i); i++) {
        const Slice comment = line_of(source, i);
        text_add(text, i == first ? "" : " ");
        text_append(text, slice_trim((Slice){comment.start + 1, comment.length - 1}));
    }
}

static void add_comment_above(Text *text, Location location) {
    uint32_t first = locate(location).line - 1;
    while (first > 0 && is_comment(location.source, first - 1)) {
        first--;
    }
    add_comment(text, location.source, first);
}

void function_describe(Vm *vm, Text *text, Value function, const char *separator) {
    if (function.type == VALUE_BUILTIN) {
        const BuiltinDefinition *definition = function.builtin->definition;
        text_format(text, "%s%s%s", definition->signature, separator, definition->help);
        return;
    }
    const Function *code = function.closure->function;
    text_format(text, "%s(", code->name == NO_SYMBOL ? "fn" : symbol_text(vm->context, code->name));
    for (uint32_t i = 0; i < code->parameters.count; i++) {
        const Symbol name = code->parameters.names[i];
        text_format(text, "%s%s%s", i == 0 ? "" : ", ",
                    name == NO_SYMBOL ? "_" : symbol_text(vm->context, name),
                    i < code->parameters.required ? "" : "?");
    }
    text_format(text, ")%s", separator);
    add_comment_above(text, (Location){code->source, code->offset});
}

#define TABLE_HEADING "\n\n| Function | What it does |\n|---|---|\n"

static void add_heading(Text *text, const char *title) {
    text_format(text, "\n## %s" TABLE_HEADING, title);
}

static void add_row(Vm *vm, Text *text, Value function) {
    text_add(text, "| `");
    function_describe(vm, text, function, "` | ");
    text_add(text, " |\n");
}

static void add_module(Vm *vm, Text *text, const char *name) {
    const Module *module = run_library_file(vm, name, true);
    text_format(text, "\n## Module `%s`\n\n", name);
    add_comment(text, module->source, 0);
    text_add(text, TABLE_HEADING);
    for (uint32_t i = 0; i < module->global_names.count; i++) {
        const Value value = module_find(module, module->global_names.items[i]);
        if (is_callable(value)) {
            add_row(vm, text, value);
        }
    }
}

void library_describe(Vm *vm, Text *text) {
    uint32_t number = 0;
    for (size_t i = 0; i < COUNT_OF(topics); i++) {
        if (topics[i]->title != NULL) {
            add_heading(text, topics[i]->title);
        }
        for (size_t j = 0; j < topics[i]->count; j++, number++) {
            if (topics[i]->definitions[j].signature[0] != '%') {
                add_row(vm, text, vm->library.items[number]);
            }
        }
    }
    add_heading(text, "Written in vlot");
    for (; number < vm->library.count; number++) {
        if (is_callable(vm->library.items[number])) {
            add_row(vm, text, vm->library.items[number]);
        }
    }
    for (size_t i = 0; i < COUNT_OF(public_modules); i++) {
        add_module(vm, text, public_modules[i]);
    }
}
