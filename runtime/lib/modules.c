/* Running files: `import`, and loading a grammar. */
#include "runtime/base/source.h"
#include "runtime/base/suggest.h"
#include "runtime/lib/library.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    Vm *vm;
    Module *module;
} Run;

static void run(void *data) {
    const Run *current = data;
    vm_run_module(current->vm, current->module);
}

/* Unless `key` is absent, later imports find the module under it. */
static Module *run_source(Vm *vm, const Source *source, Value key, bool is_library) {
    Module *module = vm->frontend.compile(vm, source);
    const Value handle = object_value(&module->handle->object);
    module->is_library = is_library;
    module->is_running = true;
    if (key.type != VALUE_ABSENT) {
        map_set(vm, vm->modules, key, handle);
    }
    const bool has_run = protect(vm->context, run, &(Run){vm, module});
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

static Value key_of_path(Vm *vm, const char *path) {
    char resolved[PATH_MAX];
    return string_value(vm, slice_of(realpath(path, resolved) != NULL ? resolved : path));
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

Module *run_file(Vm *vm, const char *path) {
    check_readable(vm->context, path); /* also where it has been run already */
    const Value key = key_of_path(vm, path);
    Module *known = find_imported(vm, key, path);
    return known != NULL ? known : run_source(vm, read_script(vm, path), key, false);
}

Module *run_library_file(Vm *vm, const char *name) {
    const Value key = string_value(vm, slice_of(name));
    Module *module = find_imported(vm, key, name);
    for (const EmbeddedFile *file = embedded_files; module == NULL && file->name != NULL; file++) {
        if (strcmp(file->name, name) == 0) {
            module = run_source(
                vm, source_create(vm->arena, name, slice_of((const char *)file->text)), key, true);
        }
    }
    return module;
}

Value call_library(Vm *vm, const char *module, const char *function, const Value *arguments,
                   uint32_t count) {
    const uint32_t kept = vm->kept->count;
    for (uint32_t i = 0; i < count; i++) {
        list_push(vm, vm->kept, arguments[i]);
    }
    const Value callee =
        module_find(run_library_file(vm, module), symbol_of(vm->context, function));
    vm->kept->count = kept;
    return vm_call(vm, callee, arguments, count);
}

static Value load_any(Vm *vm, const char *path, const char *name);

static bool is_library_grammar(const char *path) {
    return strcmp(path, "dutch") == 0 || strcmp(path, "english") == 0;
}

static Value import(const Call *call) {
    Vm *vm = call->vm;
    const char *name = path_argument(call, 0);
    Arena *scratch = arena_open(vm->context);
    const char *path =
        strchr(name, '.') == NULL ? name : path_beside(scratch, vm_location(vm).source->path, name);
    if (strchr(name, '.') == NULL && vm->context->readable != NULL) {
        vm_fail(vm,
                "a submission can import only its own files"); /* a module's values are shared */
    }
    Value imported;
    if (is_library_grammar(name) ||
        (strchr(name, '.') != NULL && !path_has_ending(name, ".vlot"))) {
        imported = load_any(vm, path, NULL);
    } else {
        const Module *module =
            strchr(name, '.') == NULL ? run_library_file(vm, name) : run_file(vm, path);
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
        if (is_grammar(module->globals.items[i - 1], class)) {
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
    Module *module;
} Loading;

static void run_afresh(void *data) {
    Loading *loading = data;
    loading->module =
        run_source(loading->vm, read_script(loading->vm, loading->path), ABSENT, false);
}

Module *load_script(Vm *vm, const char *path) {
    Loading loading = {vm, path, NULL};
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
static Module *load_library_grammar(Vm *vm, const char *name) {
    const EmbeddedFile *file = embedded_files;
    while (strcmp(file->name, name) != 0) {
        file++;
    }
    check_readable(vm->context, name);
    return run_source(vm, source_create(vm->arena, name, slice_of((const char *)file->text)),
                      ABSENT, true);
}

Value load_grammar(Vm *vm, const char *path, const char *name) {
    if (is_library_grammar(path)) {
        return choose_grammar(vm, load_library_grammar(vm, path), name, &grammar_class);
    }
    if (path_has_ending(path, ".scfg")) {
        vm_fail(vm, "%s is a synchronous grammar; try: vlot translate", path);
    }
    if (!path_has_ending(path, ".vlot")) {
        if (!vm->frontend.is_foreign_grammar(path)) {
            vm_fail(vm, "cannot tell what kind of grammar %s is; the endings are " GRAMMAR_ENDINGS,
                    path);
        }
        if (name != NULL) {
            vm_fail(vm, "%s has just one grammar, and it has no name", path);
        }
        const Value grammar = grammar_value(vm, NO_SYMBOL, NOWHERE);
        vm->frontend.import_grammar(grammar_of(grammar), path);
        return grammar;
    }
    return choose_grammar(vm, load_script(vm, path), name, &grammar_class);
}

Value load_sync(Vm *vm, const char *path, const char *name) {
    if (path_has_ending(path, ".vlot")) {
        return choose_grammar(vm, load_script(vm, path), name, &sync_class);
    }
    if (name != NULL || vm->frontend.is_foreign_grammar(path)) {
        vm_fail(vm,
                name != NULL ? "%s has just one grammar, and it has no name"
                             : "%s is not a synchronous grammar",
                path);
    }
    return read_sync(vm, path);
}

static Value load_any(Vm *vm, const char *path, const char *name) {
    if (path_has_ending(path, ".vlot")) {
        return choose_grammar(vm, load_script(vm, path), name, NULL);
    }
    if (path_has_ending(path, ".rtg")) {
        return forest_of_sync(vm, read_sync(vm, path));
    }
    return (path_has_ending(path, ".scfg") ? load_sync : load_grammar)(vm, path, name);
}

static Value load(const Call *call) {
    return load_any(call->vm, path_argument(call, 0),
                    is_given(call->arguments[1]) ? path_argument(call, 1) : NULL);
}

static Value load_module(const Call *call) {
    return object_value(&load_script(call->vm, path_argument(call, 0))->handle->object);
}

static Value is_grammar_file(const Call *call) {
    const char *path = path_argument(call, 0);
    return boolean_value(path_has_ending(path, ".vlot") ||
                         call->vm->frontend.is_foreign_grammar(path));
}

static const BuiltinDefinition definitions[] = {
    {"is_grammar_file(path)", is_grammar_file,
     "Whether the path's ending is that of a grammar to parse with.", PURE},
    {"load_module(path)", load_module,
     "Runs a script afresh without its printing, and gives it as a module.", CONFINED},
    {"%import(path)", import, NULL, CONFINED},
    {"load(path, name?)", load,
     "The grammar in a file of any kind that vlot reads. Of a script it is the last one, unless "
     "named; what the script prints is discarded.",
     CONFINED},
};

DEFINE_TOPIC(module_topic, "Loading", definitions);
