/* Branches, loops, `match` and `try`. */
#include "lang/compile/compiler.h"

static uint32_t jump_unless(Compiler *compiler, const Syntax *condition) {
    const Register free = compiler->body->free;
    const uint32_t jump =
        emit_wide(compiler, OP_JUMP_IF_FALSE, compile_operand(compiler, condition), 0);
    compiler->body->free = free;
    return jump;
}

void compile_if(Compiler *compiler, const Syntax *node, Register target) {
    const Syntax *otherwise = syntax_child(node, 2);
    const uint32_t skip = jump_unless(compiler, node->first);
    compile_block(compiler, node->first->next, target);
    if (otherwise->kind == SYNTAX_NOTHING && target == NONE) {
        land(compiler, skip);
        return;
    }
    const uint32_t leave = emit_wide(compiler, OP_JUMP, 0, 0);
    land(compiler, skip);
    compile_statement(compiler, otherwise, target);
    land(compiler, leave);
}

void list_pattern_variables(Compiler *compiler, const Syntax *pattern, Symbols *variables) {
    if (pattern->kind == SYNTAX_VARIABLE && pattern->symbol != NO_SYMBOL &&
        !numbers_contain(variables, pattern->symbol)) {
        vector_push(compiler->scratch, variables, pattern->symbol);
    } else if (pattern->kind != SYNTAX_SPLICE && pattern->kind != SYNTAX_INTERPOLATION) {
        for_each_syntax (part, pattern) {
            list_pattern_variables(compiler, part, variables);
        }
    }
}

/* Pushes the result of matching, and returns the jump that is taken if that fails. */
static uint32_t compile_pattern(Compiler *compiler, const Syntax *pattern, Register subject) {
    Symbols variables = {0};
    list_pattern_variables(compiler, pattern, &variables);
    const Register result = begin_builtin(compiler, "%match");
    compiler->lowering.is_pattern = true;
    lower_term(&compiler->lowering, pattern);
    push_lowered(compiler, pattern);
    lower_variables(&compiler->lowering, &variables);
    push_lowered(compiler, pattern);
    emit(compiler, OP_MOVE, take_register(compiler), subject, 0);
    end_builtin(compiler, result, pattern);
    const uint32_t mismatch = emit_wide(compiler, OP_JUMP_IF_FALSE, result, 0);
    for (uint32_t i = 0; i < variables.count; i++) {
        add_local(compiler, variable_name(compiler, variables.items[i]), take_register(compiler));
    }
    take_register(compiler);
    emit(compiler, OP_UNPACK, result + 1, result, variables.count + 1);
    return mismatch;
}

void compile_match(Compiler *compiler, const Syntax *node, Register target) {
    const Scope whole = open_scope(compiler);
    const Register subject = compile_pushed(compiler, node->first);
    Numbers exits = {0};
    for (const Syntax *arm = node->first->next; arm != NULL; arm = arm->next) {
        const Syntax *guard = arm->first->next;
        const Scope scope = open_scope(compiler);
        const uint32_t mismatch = compile_pattern(compiler, arm->first, subject);
        const uint32_t refusal =
            guard->kind == SYNTAX_NOTHING ? mismatch : jump_unless(compiler, guard);
        compile_block(compiler, guard->next, target);
        emit(compiler, OP_CLOSE, scope.free, 0, 0);
        const uint32_t exit = emit_wide(compiler, OP_JUMP, 0, 0);
        vector_push(compiler->scratch, &exits, exit);
        land(compiler, mismatch);
        land(compiler, refusal);
        close_scope(compiler, scope);
    }
    const Register callee = begin_builtin(compiler, "%no_match");
    emit(compiler, OP_MOVE, take_register(compiler), subject, 0);
    end_builtin(compiler, callee, node);
    while (exits.count > 0) {
        land(compiler, vector_pop(&exits));
    }
    close_scope(compiler, whole);
}

static void open_loop(Compiler *compiler, Loop *loop) {
    Body *body = compiler->body;
    *loop = (Loop){body->loop, body->function->code.count, body->free, body->open_tries, {0}};
    body->loop = loop;
}

static void close_loop(Compiler *compiler, Loop *loop, uint32_t exit) {
    emit_wide(compiler, OP_JUMP, 0, loop->start);
    land(compiler, exit);
    while (loop->breaks.count > 0) {
        land(compiler, vector_pop(&loop->breaks));
    }
    compiler->body->loop = loop->outer;
}

/* With a condition, each element for which that holds is added to `list`. */
static void compile_iteration(Compiler *compiler, const Syntax *targets, const Syntax *body,
                              const Syntax *condition, Register list) {
    const Scope whole = open_scope(compiler);
    const Register source = compile_pushed(compiler, targets->next);
    emit_value(compiler, take_register(compiler), integer_value(0));
    Loop loop;
    open_loop(compiler, &loop);
    const Scope turn = open_scope(compiler);
    compiler->offset = targets->next->offset;
    const uint32_t exit = emit_wide(compiler, OP_NEXT, source, 0);
    declare_targets(compiler, targets, take_register(compiler));
    if (condition == NULL) {
        compile_block(compiler, body, NONE);
    } else {
        const uint32_t skip =
            condition->kind == SYNTAX_NOTHING ? NONE : jump_unless(compiler, condition);
        emit(compiler, OP_APPEND, list, compile_operand(compiler, body), 0);
        if (skip != NONE) {
            land(compiler, skip);
        }
    }
    close_scope(compiler, turn);
    close_loop(compiler, &loop, exit);
    close_scope(compiler, whole);
}

void compile_for(Compiler *compiler, const Syntax *node) {
    compile_iteration(compiler, node->first, syntax_child(node, 2), NULL, NONE);
}

void compile_comprehension(Compiler *compiler, const Syntax *node, Register target) {
    emit(compiler, OP_LIST, target, 0, 0);
    compile_iteration(compiler, node->first->next, node->first, syntax_child(node, 3), target);
}

void compile_while(Compiler *compiler, const Syntax *node) {
    Loop loop;
    open_loop(compiler, &loop);
    const uint32_t exit = jump_unless(compiler, node->first);
    compile_block(compiler, node->first->next, NONE);
    close_loop(compiler, &loop, exit);
}

void compile_loop_exit(Compiler *compiler, const Syntax *node) {
    Loop *loop = compiler->body->loop;
    if (loop == NULL) {
        complain(compiler, node, "'%s' is not inside a loop",
                 node->kind == SYNTAX_BREAK ? "break" : "continue");
        return;
    }
    for (uint32_t i = loop->open_tries; i < compiler->body->open_tries; i++) {
        emit(compiler, OP_END_TRY, 0, 0, 0);
    }
    emit(compiler, OP_CLOSE, loop->first_register, 0, 0);
    const uint32_t jump = emit_wide(compiler, OP_JUMP, 0, loop->start);
    if (node->kind == SYNTAX_BREAK) {
        vector_push(compiler->scratch, &loop->breaks, jump);
    }
}

void compile_try(Compiler *compiler, const Syntax *node) {
    const Syntax *name = node->first->next;
    const Scope scope = open_scope(compiler);
    const Register error = take_register(compiler);
    const uint32_t to_catch = emit_wide(compiler, OP_TRY, error, 0);
    compiler->body->open_tries++;
    compile_block(compiler, node->first, NONE);
    compiler->body->open_tries--;
    emit(compiler, OP_END_TRY, 0, 0, 0);
    const uint32_t leave = emit_wide(compiler, OP_JUMP, 0, 0);
    land(compiler, to_catch);
    add_local(compiler, name->symbol, error);
    compile_block(compiler, name->next, NONE);
    close_scope(compiler, scope);
    land(compiler, leave);
}
