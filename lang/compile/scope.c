/* What a name means: a local, a captured variable, a global or something in the library. */
#include "lang/compile/compiler.h"

#include "runtime/base/suggest.h"

Scope open_scope(Compiler *compiler) {
    Body *body = compiler->body;
    body->open_blocks++;
    return (Scope){body->locals.count, body->free};
}

void close_scope(Compiler *compiler, Scope scope) {
    Body *body = compiler->body;
    bool has_captured = false;
    while (body->locals.count > scope.locals) {
        has_captured = vector_pop(&body->locals).is_captured || has_captured;
    }
    if (has_captured) {
        emit(compiler, OP_CLOSE, scope.free, 0, 0);
    }
    body->free = scope.free;
    body->open_blocks--;
}

void add_local(Compiler *compiler, Symbol name, Register place) {
    vector_push(compiler->scratch, &compiler->body->locals, (Local){name, place, false});
}

Symbol variable_name(Compiler *compiler, Symbol variable) {
    Text name = {.arena = compiler->scratch};
    text_format(&name, "?%s", symbol_text(compiler->context, variable));
    return symbol_of(compiler->context, text_string(&name));
}

bool is_top_level(const Compiler *compiler) {
    return compiler->body->outer == NULL && compiler->body->open_blocks == 0;
}

void declare(Compiler *compiler, Symbol name, Register place) {
    if (!is_top_level(compiler)) {
        add_local(compiler, name, place);
        return;
    }
    if (name != NO_SYMBOL) {
        *table_at(&compiler->declared, name, 0) = 1;
        emit_wide(compiler, OP_SET_GLOBAL, place, module_declare(compiler->module, name));
    }
    compiler->body->free = 0;
}

static Local *local_in(const Body *body, Symbol name) {
    for (uint32_t i = body->locals.count; i > 0; i--) {
        if (body->locals.items[i - 1].name == name) {
            return &body->locals.items[i - 1];
        }
    }
    return NULL;
}

Register find_local(const Compiler *compiler, Symbol name) {
    const Local *local = local_in(compiler->body, name);
    return local == NULL ? NONE : local->place;
}

static uint32_t find_upvalue(Compiler *compiler, const Body *body, Symbol name) {
    if (body->outer == NULL) {
        return NONE;
    }
    Local *local = local_in(body->outer, name);
    const uint32_t number =
        local != NULL ? local->place : find_upvalue(compiler, body->outer, name);
    if (number == NONE) {
        return NONE;
    }
    if (local != NULL) {
        local->is_captured = true;
    }
    Function *function = body->function;
    for (uint32_t i = 0; i < function->captures.count; i++) {
        const Capture *known = &function->captures.items[i];
        if (known->number == number && known->is_register == (local != NULL)) {
            return i;
        }
    }
    if (function->captures.count == REGISTER_LIMIT) {
        fail(compiler->context, FAILURE_LIMIT,
             (Location){compiler->module->source, compiler->offset},
             "a function can capture at most %d variables", REGISTER_LIMIT);
    }
    vector_push(compiler->module->handle->arena, &function->captures,
                (Capture){local != NULL, (uint16_t)number});
    return function->captures.count - 1;
}

/* A function sees all globals; the top level only those that it has reached. */
static uint32_t find_global(const Compiler *compiler, Symbol name) {
    if (compiler->body->outer == NULL && table_get(&compiler->declared, name, 0) == NONE) {
        return NONE;
    }
    return table_get(&compiler->module->global_numbers, name, 0);
}

static bool emit_access(Compiler *compiler, Symbol name, Register place, bool sets) {
    const Register local = find_local(compiler, name);
    if (local != NONE) {
        emit(compiler, OP_MOVE, sets ? local : place, sets ? place : local, 0);
        return true;
    }
    const uint32_t upvalue = find_upvalue(compiler, compiler->body, name);
    if (upvalue != NONE) {
        emit(compiler, sets ? OP_SET_UPVALUE : OP_GET_UPVALUE, place, upvalue, 0);
        return true;
    }
    const uint32_t global = find_global(compiler, name);
    if (global != NONE) {
        emit_wide(compiler, sets ? OP_SET_GLOBAL : OP_GET_GLOBAL, place, global);
    }
    return global != NONE;
}

bool emit_get(Compiler *compiler, Symbol name, Register target) {
    if (emit_access(compiler, name, target, false)) {
        return true;
    }
    emit_library_value(compiler, target, name);
    return vm_find(compiler->vm, name).type != VALUE_ABSENT;
}

void emit_set(Compiler *compiler, const Syntax *name, Register source) {
    if (!emit_access(compiler, name->symbol, source, true)) {
        const char *spelling = symbol_text(compiler->context, name->symbol);
        complain(compiler, name, "'%s' is not a variable yet; to make it one, write: let %s = ...",
                 spelling, spelling);
    }
}

static void offer(Compiler *compiler, Suggester *suggester, Symbol name) {
    if (name != NO_SYMBOL && symbol_text(compiler->context, name)[0] != '%') {
        suggester_offer(suggester, symbol_slice(compiler->context, name));
    }
}

void complain_of_name(Compiler *compiler, const Syntax *name) {
    const Slice spelling = symbol_slice(compiler->context, name->symbol);
    if (table_get(&compiler->module->global_numbers, name->symbol, 0) != NONE) {
        complain(compiler, name, "'%s' is used before it is declared", spelling.start);
        return;
    }
    Suggester suggester = suggester_start(spelling);
    for (const Body *body = compiler->body; body != NULL; body = body->outer) {
        for (uint32_t i = 0; i < body->locals.count; i++) {
            offer(compiler, &suggester, body->locals.items[i].name);
        }
    }
    for (uint32_t i = 0; i < compiler->module->global_names.count; i++) {
        offer(compiler, &suggester, compiler->module->global_names.items[i]);
    }
    for (uint32_t i = 0; i < compiler->vm->library_names.count; i++) {
        offer(compiler, &suggester, compiler->vm->library_names.items[i]);
    }
    complain(compiler, name, "unknown name '%s'%s", spelling.start,
             suggester_advice(&suggester, compiler->scratch));
}
