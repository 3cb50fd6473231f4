/* Running files: `import`, and loading a grammar. */
#include "runtime/base/suggest.h"
#include "runtime/image/image.h"
#include "runtime/lib/grammars.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    Vm *vm;
    Module *module;
} ModuleRun;

static void run(void *data) {
    const ModuleRun *current = data;
    vm_run_module(current->vm, current->module);
}

/* Unless `key` is absent, later imports find the module under it. */
static Module *run_source(Vm *vm, const Source *source, Value key, bool is_library,
                          bool is_trusted) {
    Module *module = vm->frontend.compile(vm, source, is_trusted);
    const Value handle = object_value(&module->handle->object);
    module->is_library = is_library;
    module->is_running = true;
    if (key.type != VALUE_ABSENT) {
        map_set(vm, vm->modules, key, handle);
    }
    const bool has_run = protect(vm->context, run, &(ModuleRun){vm, module});
    module->is_running = false;
    /* In a file that is loaded for its grammar, exit() only ends the loading. */
    if (!has_run && (vm->context->failure.kind != FAILURE_EXIT || !vm->is_silent)) {
        if (key.type != VALUE_ABSENT) {
            map_remove(vm, vm->modules, key);
        }
        unwind(vm->context);
    }
    return module;
}

/* Untrusted scripts get their own copy of a module, so that they cannot change a trusted one. */
static Value module_key(Vm *vm, const char *name, bool is_trusted) {
    Text key = begin_text(vm);
    text_format(&key, "%s %s", is_trusted ? "trusted" : "untrusted", name);
    return finish_text(vm, &key);
}

static Module *find_imported(Vm *vm, Value key, const char *name) {
    const Value known = map_get(vm, vm->modules, key);
    Module *module = known.type == VALUE_ABSENT ? NULL : known.handle->data;
    if (module != NULL && module->is_running) {
        vm_fail(vm, "%s imports itself, directly or through other files", name);
    }
    return module;
}

/* Messages can quote a script long after it has run, so its text is kept for good. */
static const Source *read_script(Vm *vm, const char *path) {
    Arena *scratch = arena_open(vm->context);
    const Source *read = source_read(scratch, path);
    const Source *source = source_create(vm->arena, read->path, read->text);
    arena_close(scratch);
    return source;
}

Module *run_file(Vm *vm, const char *path, bool is_trusted) {
    check_readable(vm->context, path); /* also where it has been run already */
    char resolved[PATH_MAX];
    const Value key =
        module_key(vm, realpath(path, resolved) != NULL ? resolved : path, is_trusted);
    Module *known = find_imported(vm, key, path);
    return known != NULL ? known : run_source(vm, read_script(vm, path), key, false, is_trusted);
}

/* NULL if the library has no such file. */
static const Source *read_embedded(Vm *vm, const char *name) {
    for (const EmbeddedFile *file = embedded_files; file->name != NULL; file++) {
        if (strcmp(file->name, name) == 0) {
            return source_create(vm->arena, name, slice_of((const char *)file->text));
        }
    }
    return NULL;
}

Module *run_library_file(Vm *vm, const char *name, bool is_trusted) {
    const Value key = module_key(vm, name, is_trusted);
    Module *known = find_imported(vm, key, name);
    const Source *source = known == NULL ? read_embedded(vm, name) : NULL;
    return source == NULL ? known : run_source(vm, source, key, true, is_trusted);
}

Value call_library(Vm *vm, const char *module, const char *function, const Value *arguments,
                   uint32_t count) {
    const uint32_t kept = vm->kept->count;
    for (uint32_t i = 0; i < count; i++) {
        list_push(vm, vm->kept, arguments[i]);
    }
    const Value callee =
        module_find(run_library_file(vm, module, true), symbol_of(vm->context, function));
    vm->kept->count = kept;
    return vm_call(vm, callee, arguments, count);
}

static Value load_any(Vm *vm, GrammarFile file);

static bool is_library_grammar(const char *path) {
    return strcmp(path, "dutch") == 0 || strcmp(path, "english") == 0;
}

/* The files in a folder of the library import each other by path, so that a copy works too. */
static const char *name_to_import(const Call *call, Arena *arena) {
    const char *name = path_argument(call, 0);
    const Module *importer = vector_last(&call->vm->frames).closure->function->module;
    if (!importer->is_library || !path_has_ending(name, ".vlot")) {
        return name;
    }
    const char *beside = importer->source->name;
    for (; strncmp(name, "../", 3) == 0 && strchr(beside, '/') != NULL; name += 3) {
        beside = arena_string(arena, beside, (size_t)(strrchr(beside, '/') - beside));
    }
    const char *path = path_beside(arena, beside, name);
    return arena_string(arena, path, strlen(path) - strlen(".vlot"));
}

static Value import(const Call *call) {
    Vm *vm = call->vm;
    Arena *scratch = arena_open(vm->context);
    const char *name = name_to_import(call, scratch);
    const char *path =
        strchr(name, '.') == NULL ? name : path_beside(scratch, vm_location(vm).source->path, name);
    if (strchr(name, '.') == NULL && vm->context->readable != NULL) {
        vm_fail(vm,
                "a submission can import only its own files"); /* a module's values are shared */
    }
    const bool is_trusted = has_trusted_caller(call);
    Value imported;
    if (is_library_grammar(name) ||
        (strchr(name, '.') != NULL && !path_has_ending(name, ".vlot"))) {
        imported = load_any(vm, (GrammarFile){path, .is_trusted = is_trusted});
    } else {
        const Module *module = strchr(name, '.') == NULL ? run_library_file(vm, name, is_trusted)
                                                         : run_file(vm, path, is_trusted);
        if (module == NULL) {
            vm_fail(vm, "the library has no module '%s'; for a file, write \"%s.vlot\"", name,
                    name);
        }
        imported = object_value(&module->handle->object);
    }
    arena_close(scratch);
    return imported;
}

/* A class of NULL is either kind. */
static bool is_grammar(Value value, const HandleClass *class) {
    return class != NULL ? is_handle(value, class)
                         : is_handle(value, &grammar_class) || is_handle(value, &sync_class);
}

static Value choose_grammar(Vm *vm, const Module *module, const char *name,
                            const HandleClass *class) {
    Value chosen =
        name == NULL && is_grammar(module->last_grammar, class) ? module->last_grammar : ABSENT;
    const char *kind = class == &sync_class ? "synchronous grammar" : "grammar";
    Suggester suggester = suggester_start(slice_of(name == NULL ? "" : name));
    for (uint32_t i = module->globals.count; i > 0 && chosen.type == VALUE_ABSENT; i--) {
        const Slice known = symbol_slice(vm->context, module->global_names.items[i - 1]);
        if (is_grammar(module_find(module, module->global_names.items[i - 1]), class)) {
            suggester_offer(&suggester, known);
            chosen =
                name == NULL || slice_equals(known, name) ? module->globals.items[i - 1] : ABSENT;
        }
    }
    if (chosen.type == VALUE_ABSENT && name == NULL) {
        vm_fail(vm, "%s declares no %s%s", module->source->name, kind,
                is_grammar(module->last_grammar, &sync_class)
                    ? ", only a synchronous one; try: vlot translate"
                    : "");
    }
    if (chosen.type == VALUE_ABSENT) {
        vm_fail(vm, "%s has no %s named '%s'%s", module->source->name, kind, name,
                suggester_advice(&suggester, arena_open(vm->context)));
    }
    return chosen;
}

typedef struct {
    Vm *vm;
    const char *path;
    bool is_trusted;
    Module *module;
} Loading;

static void run_afresh(void *data) {
    Loading *loading = data;
    loading->module = run_source(loading->vm, read_script(loading->vm, loading->path), ABSENT,
                                 false, loading->is_trusted);
}

Module *load_script(Vm *vm, const char *path, bool is_trusted) {
    Loading loading = {vm, path, is_trusted, NULL};
    const bool was_silent = vm->is_silent;
    vm->is_silent = true;
    const bool is_loaded = protect(vm->context, run_afresh, &loading);
    vm->is_silent = was_silent;
    if (!is_loaded) {
        unwind(vm->context);
    }
    return loading.module;
}

/* Each call has a grammar of its own, which a script may extend. */
static Module *load_library_grammar(Vm *vm, const char *name, bool is_trusted) {
    check_readable(vm->context, name);
    return run_source(vm, read_embedded(vm, format_string(vm->arena, "%s/%s", name, name)), ABSENT,
                      true, is_trusted);
}

static Value load_from_script(Vm *vm, GrammarFile file, const HandleClass *class) {
    const Module *module = (is_library_grammar(file.path) ? load_library_grammar : load_script)(
        vm, file.path, file.is_trusted);
    return with_start(vm, choose_grammar(vm, module, file.name, class), file.start);
}

static Value load_image(Vm *vm, const char *path) {
    const Value value = grammar_value(vm, GRAMMAR_PLAIN, NO_SYMBOL, NOWHERE);
    Grammar *grammar = grammar_of(value);
    const bool is_early = vm->early_image != NULL && vm->context->readable == NULL &&
                          strcmp(path, vm->early_path) == 0;
    Image *image = is_early ? vm->early_image : image_open(grammar->arena, path);
    vm->early_image = is_early ? NULL : vm->early_image;
    CompiledGrammar *compiled = image_load(image, grammar);
    value.handle->name = grammar->name;
    symbols_keep(vm->context);
    if (compiled != NULL) {
        set_compiled(vm, value, arena_open(vm->context), compiled);
    }
    return value;
}

Value load_grammar(Vm *vm, GrammarFile file) {
    const char *path = file.path;
    if (is_library_grammar(path) || path_has_ending(path, ".vlot")) {
        return load_from_script(vm, file, &grammar_class);
    }
    if (path_has_ending(path, ".scfg")) {
        vm_fail(vm, "%s is a synchronous grammar; try: vlot translate", path);
    }
    const bool is_image = path_has_ending(path, IMAGE_ENDING);
    if (!is_image && !vm->frontend.is_foreign_grammar(path)) {
        vm_fail(vm, "cannot tell what kind of grammar %s is; the endings are " GRAMMAR_ENDINGS,
                path);
    }
    if (file.name != NULL) {
        vm_fail(vm, "%s has just one grammar, and it has no name", path);
    }
    if (is_image) {
        return with_start(vm, load_image(vm, path), file.start);
    }
    const Value grammar = grammar_value(vm, GRAMMAR_PLAIN, NO_SYMBOL, NOWHERE);
    vm->frontend.import_grammar(grammar_of(grammar), source_read(grammar_of(grammar)->arena, path),
                                path, false);
    return with_start(vm, grammar, file.start);
}

Value load_sync(Vm *vm, GrammarFile file) {
    if (path_has_ending(file.path, ".vlot")) {
        return load_from_script(vm, file, &sync_class);
    }
    if (file.name != NULL || vm->frontend.is_foreign_grammar(file.path)) {
        vm_fail(vm,
                file.name != NULL ? "%s has just one grammar, and it has no name"
                                  : "%s is not a synchronous grammar",
                file.path);
    }
    return with_start(vm, read_sync(vm, file.path), file.start);
}

static Value load_any(Vm *vm, GrammarFile file) {
    if (path_has_ending(file.path, ".vlot")) {
        return load_from_script(vm, file, NULL);
    }
    if (path_has_ending(file.path, ".rtg")) {
        return forest_of_sync(vm, load_sync(vm, file));
    }
    return (path_has_ending(file.path, ".scfg") ? load_sync : load_grammar)(vm, file);
}

/* A user's script passes on its own rights. A command's own code leaves it to --trust. */
static bool trusts_loaded_file(const Call *call) {
    return has_trusted_caller(call) &&
           (call->vm->trusts_files || vm_location(call->vm).source != NULL);
}

static Value load(const Call *call) {
    return load_any(call->vm, (GrammarFile){path_argument(call, 0), optional_text(call, 1),
                                            optional_text(call, 2), trusts_loaded_file(call)});
}

static Value load_module(const Call *call) {
    return object_value(
        &load_script(call->vm, path_argument(call, 0), trusts_loaded_file(call))->handle->object);
}

static Value load_trusted(const Call *call) {
    return object_value(&load_script(call->vm, path_argument(call, 0), true)->handle->object);
}

static Value read_grammar(const Call *call) {
    Vm *vm = call->vm;
    const Value grammar = grammar_value(vm, GRAMMAR_PLAIN, NO_SYMBOL, NOWHERE);
    Arena *arena = grammar_of(grammar)->arena;
    const char *format = format_string(arena, ".%s", path_argument(call, 1));
    if (!vm->frontend.is_foreign_grammar(format)) {
        fail_on_argument(call, 1, "the ending of another tool's grammar, such as \"cfg\"");
    }
    const char *name = optional_text(call, 2);
    Source *source = source_create(arena, name == NULL ? "<text>" : name, string_argument(call, 0));
    Value number;
    for_each_value (vm, number,
                    is_given(call->arguments[3]) ? call->arguments[3] : list_value(vm)) {
        if (number.type != VALUE_INTEGER || number.integer < 1 || number.integer > INT32_MAX) {
            fail_on_argument(call, 3, "a list of line numbers");
        }
        vector_push(arena, &source->line_numbers, (uint32_t)number.integer);
    }
    vm->frontend.import_grammar(grammar_of(grammar), source, format, flag_argument(call, 4));
    return grammar;
}

static Value is_grammar_file(const Call *call) {
    const char *path = path_argument(call, 0);
    return boolean_value(path_has_ending(path, ".vlot") || path_has_ending(path, IMAGE_ENDING) ||
                         call->vm->frontend.is_foreign_grammar(path));
}

static const BuiltinDefinition definitions[] = {
    {"is_grammar_file(path)", is_grammar_file,
     "Whether the path's ending is that of a grammar to parse with.", PURE},
    {"load_module(path)", load_module,
     "Runs a script afresh without its printing, and gives it as a module.", CONFINED},
    {"load_trusted(path)", load_trusted,
     "The same with all rights, even in a command that has no `--trust`.", PRIVILEGED},
    {"read_grammar(text, format, file?, line_numbers?, lenient?)", read_grammar,
     "The grammar in a text, whose format is an ending such as `fcfg`. Messages name this file and "
     "these lines. If lenient, a line or clause that cannot be read is left out, with a warning.",
     CONFINED},
    {"%import(path)", import, NULL, CONFINED},
    {"load(path, name?, start?)", load,
     "The grammar in a file of any kind that vlot reads. Of a script it is the last one, unless "
     "named; what the script prints is discarded.",
     CONFINED},
};

DEFINE_TOPIC(module_topic, "Loading", definitions);
