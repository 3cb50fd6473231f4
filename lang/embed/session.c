/* The builtins with which stdlib/repl runs what is typed, in a terminal or on a web page. */
#include "lang/compile/compile.h"
#include "lang/embed/interpreter.h"
#include "runtime/lib/argument.h"

/* All that is typed shares the globals of one module. */
static Module *session_of(Vm *vm) {
    return vm->kept->items[0].handle->data;
}

static Value evaluate(const Call *call) {
    Vm *vm = call->vm;
    Source *source = source_create(vm->arena, "<input>", string_argument(call, 0));
    source->lines_before = is_given(call->arguments[2]) ? length_argument(call, 2) : 0;
    const Function *code = compile_more(vm, session_of(vm), source, flag_argument(call, 1));
    return vm_call(vm, make_closure(vm, code, NULL), NULL, 0);
}

static Value define(const Call *call) {
    Module *session = session_of(call->vm);
    const uint32_t number = module_declare(session, symbol_argument(call, 0));
    session->globals.items[number] = call->arguments[1];
    return NIL;
}

static Value names_in(const Call *call) {
    Vm *vm = call->vm;
    const Module *module = is_given(call->arguments[0])
                               ? handle_argument(call, 0, &module_class)->data
                               : session_of(vm);
    const Value map = map_value(vm);
    for (uint32_t i = 0; i < module->globals.count; i++) {
        const Symbol name = module->global_names.items[i];
        const Value value =
            module == session_of(vm) ? module->globals.items[i] : module_find(module, name);
        if (value.type != VALUE_ABSENT) {
            map_set(vm, map.map, symbol_value(vm, name), value);
        }
    }
    return map;
}

static Value library_names(const Call *call) {
    Vm *vm = call->vm;
    const Value names = list_value(vm);
    for (uint32_t i = 0; i < vm->library_names.count; i++) {
        if (symbol_text(vm->context, vm->library_names.items[i])[0] != '%') {
            list_push(vm, names.list, symbol_value(vm, vm->library_names.items[i]));
        }
    }
    return names;
}

/* So that files which a grammar imports are read again too. */
static Value forget_files(const Call *call) {
    Map *modules = call->vm->modules;
    for (uint32_t i = 0; i < modules->used; i++) {
        const MapEntry entry = modules->entries[i];
        if (entry.key.type != VALUE_ABSENT &&
            !((const Module *)entry.value.handle->data)->is_library) {
            map_remove(call->vm, modules, entry.key);
        }
    }
    return NIL;
}

static Value declares(const Call *call) {
    return boolean_value(is_declaration(call->vm->context, string_argument(call, 0)));
}

static Value is_unfinished(const Call *call) {
    return boolean_value(is_active(call->vm->context, string_argument(call, 0)));
}

static const BuiltinDefinition definitions[] = {
    {"session_declares(text)", declares, "Whether the text belongs inside a grammar.", UNCONFINED},
    {"session_is_unfinished(text)", is_unfinished, "Whether the text needs more lines.",
     UNCONFINED},
    {"session_evaluate(text, declares?, lines_before?)", evaluate,
     "Runs text in the session, or inside its grammar.", PRIVILEGED},
    {"session_define(name, value)", define, "Gives the session a variable.", PRIVILEGED},
    {"session_names(module?)", names_in, "The variables of the session, or of a module.",
     PRIVILEGED},
    {"session_library()", library_names, "The names in the library.", UNCONFINED},
    {"session_forget_files()", forget_files, "Makes the next import of a file run it again.",
     PRIVILEGED},
};

void session_open(Vm *vm) {
    assert(vm->kept->count == 0);
    vm_define_builtins(vm, definitions, COUNT_OF(definitions));
    list_push(
        vm, vm->kept,
        object_value(
            &module_create(vm, source_create(vm->arena, "<input>", slice_of("")))->handle->object));
}
