/*
 * Grammars are built by running code: each declaration is a call that adds to the grammar around
 * it. That is why loops, conditions and splices need nothing special there.
 */
#include "lang/compile/compiler.h"

#include "runtime/grammar/grammar.h"

static Symbol grammar_variable(Compiler *compiler) {
    return symbol_of(compiler->context, "%current grammar");
}

static void compile_inside(Compiler *compiler, const Syntax *block, Register grammar) {
    const Scope scope = open_scope(compiler);
    const Register copy = take_register(compiler);
    emit(compiler, OP_MOVE, copy, grammar, 0);
    add_local(compiler, grammar_variable(compiler), copy);
    compile_block(compiler, block, NONE);
    close_scope(compiler, scope);
}

/* Begins a call whose first argument is the grammar around it. */
static Register begin_addition(Compiler *compiler, const char *builtin, const Syntax *node) {
    const Register callee = begin_builtin(compiler, builtin);
    if (!emit_get(compiler, grammar_variable(compiler), take_register(compiler))) {
        complain(compiler, node, "this belongs inside a grammar: grammar NAME { ... }");
    }
    return callee;
}

static void end_addition(Compiler *compiler, Register callee, const Syntax *node) {
    end_builtin(compiler, callee, node);
    compiler->body->free = callee;
}

static void compile_grammar(Compiler *compiler, const Syntax *node) {
    const bool is_global = is_top_level(compiler);
    static const char *const builtins[] = {"%grammar", "%lexicon", "%sync"};
    compiler->module->declares_grammar = true;
    const Register grammar = begin_builtin(compiler, builtins[node->kind - SYNTAX_GRAMMAR]);
    emit_string(compiler, take_register(compiler), node->symbol);
    end_builtin(compiler, grammar, node);
    declare(compiler, node->symbol, grammar);
    compiler->body->free = grammar + 1;
    compile_inside(compiler, node->first, grammar);
    if (node->kind == SYNTAX_LEXICON && find_local(compiler, grammar_variable(compiler)) != NONE) {
        const Register callee = begin_addition(compiler, "%use", node);
        emit(compiler, OP_MOVE, take_register(compiler), grammar, 0);
        end_addition(compiler, callee, node);
    }
    compiler->body->free = is_global ? grammar : grammar + 1;
}

/* A part that is left out is nil. */
static void push_term(Compiler *compiler, const Syntax *term) {
    if (term->kind == SYNTAX_NOTHING) {
        emit_value(compiler, take_register(compiler), NIL);
    } else {
        lower_term(&compiler->lowering, term);
        push_lowered(compiler, term);
    }
}

static void compile_setting(Compiler *compiler, const char *builtin, const Syntax *node) {
    const Register callee = begin_addition(compiler, builtin, node);
    for_each_syntax (part, node) {
        if (node->kind == SYNTAX_USE) {
            compile_pushed(compiler, part);
        } else {
            push_term(compiler, part);
        }
    }
    end_addition(compiler, callee, node);
}

static void compile_type(Compiler *compiler, const Syntax *node) {
    const Register callee = begin_addition(compiler, "%type", node);
    const Syntax *supertypes = node->first->next;
    compiler->lowering.declares_features = true;
    push_term(compiler, node->first);
    compiler->lowering.declares_features = false;
    push_term(compiler, supertypes);
    const Syntax subtypes = {.kind = SYNTAX_CHOICE,
                             .offset = supertypes->next->offset,
                             .first = supertypes->next->first};
    push_term(compiler, subtypes.first == NULL ? supertypes->next : &subtypes);
    end_addition(compiler, callee, node);
}

/* Each is a call of its own, so that an error has its place. */
static void compile_each_setting(Compiler *compiler, const Syntax *node) {
    const bool is_spelling = node->kind == SYNTAX_SPELL;
    for (const Syntax *part = is_spelling ? node->first->next : node->first; part != NULL;
         part = part->next) {
        const Register callee = begin_addition(compiler, is_spelling ? "%spell" : "%set", node);
        const Syntax *first = part;
        push_term(compiler, part);
        if (is_spelling) {
            part = part->next;
            push_term(compiler, part);
            push_term(compiler, node->first);
        }
        end_addition(compiler, callee, first);
    }
}

/* Lists the variables that an expression reads, leaving out those that its own patterns bind. */
static void list_test_variables(Compiler *compiler, const Syntax *node, bool in_term,
                                Symbols *bound, Symbols *variables) {
    const uint32_t bound_count = bound->count;
    if (node->kind == SYNTAX_VARIABLE && !in_term && !numbers_contain(bound, node->symbol) &&
        !numbers_contain(variables, node->symbol)) {
        vector_push(compiler->scratch, variables, node->symbol);
    } else if (node->kind == SYNTAX_ARM) {
        list_pattern_variables(compiler, node->first, bound);
    }
    const bool leaves_term = node->kind == SYNTAX_SPLICE || node->kind == SYNTAX_INTERPOLATION;
    for_each_syntax (child, node) {
        const bool enters_term =
            node->kind == SYNTAX_TERM_LITERAL || (node->kind == SYNTAX_ARM && child == node->first);
        list_test_variables(compiler, child, enters_term || (in_term && !leaves_term), bound,
                            variables);
    }
    bound->count = bound_count;
}

/* A test is a function of the rule's variables. Equal text means an equal test, captures aside. */
static void push_test(Compiler *compiler, const Syntax *test, const Symbols *variables) {
    const Register function = take_register(compiler);
    if (test->kind == SYNTAX_NOTHING) {
        emit_value(compiler, function, NIL);
        emit_value(compiler, take_register(compiler), NIL);
        return;
    }
    Syntax *names = arena_array(compiler->scratch, Syntax, variables->count);
    for (uint32_t i = 0; i < variables->count; i++) {
        names[i] = (Syntax){.kind = SYNTAX_NAME,
                            .offset = test->offset,
                            .symbol = variable_name(compiler, variables->items[i]),
                            .next = i + 1 < variables->count ? &names[i + 1] : NULL};
    }
    const Syntax parameters = {.kind = SYNTAX_GROUP, .first = variables->count > 0 ? names : NULL};
    compiler->is_in_test = true;
    const bool captures = compile_function(compiler, symbol_of(compiler->context, "the test"),
                                           &parameters, test->first, function);
    compiler->is_in_test = false;
    emit_value(compiler, take_register(compiler), captures ? NIL : integer_value(test->symbol));
}

/* Pushes a SEQUENCE of mother, daughters, predicates, test variables and any yields, then test and
 * weights. */
static void push_side(Compiler *compiler, const Syntax *mother, const Syntax *side) {
    Lowering *lowering = &compiler->lowering;
    const Syntax *predicates = side->first->next;
    const Syntax *test = predicates->next;
    Symbols bound = {0};
    Symbols variables = {0};
    list_test_variables(compiler, test, false, &bound, &variables);
    term_open(&lowering->builder, TERM_SEQUENCE, NO_SYMBOL);
    lower_term(lowering, mother);
    if (side->first->kind == SYNTAX_DAUGHTERS) {
        lower_daughters(lowering, side->first);
    } else {
        lower_spellings(lowering, side->first);
    }
    lower_term(lowering,
               predicates->kind == SYNTAX_BAG ? predicates : &(Syntax){.kind = SYNTAX_BAG});
    lower_variables(lowering, &variables);
    for (const Syntax *yield = test->next->next; yield != NULL; yield = yield->next) {
        lower_yield(lowering, yield);
    }
    term_close(&lowering->builder, 0);
    push_lowered(compiler, side);
    push_test(compiler, test, &variables);
    compile_pushed(compiler, test->next);
}

static void compile_rule(Compiler *compiler, const Syntax *node) {
    const Syntax *name = node->first;
    const Syntax *mother = name->next;
    for (const Syntax *side = mother->next; side != NULL; side = side->next) {
        const Register callee =
            begin_addition(compiler, node->detail != 0 ? "%lexical rule" : "%rule", node);
        push_term(compiler, name);
        push_side(compiler, mother, side);
        end_addition(compiler, callee, side == mother->next ? node : side);
    }
}

/* One call adds all the parts, so that an error in one of them cannot leave half an entry. */
static void compile_entry(Compiler *compiler, const Syntax *node) {
    const Register callee = begin_addition(compiler, "%entry", node);
    if (syntax_child_count(node) > PART_LIMIT) {
        complain(compiler, node, "an entry can have at most %d companions", PART_LIMIT - 1);
    }
    for_each_syntax (part, node) {
        push_term(compiler, part->first);
        push_side(compiler, part->first->next, part->first->next->next);
    }
    end_addition(compiler, callee, node);
}

static void compile_extension(Compiler *compiler, const Syntax *node) {
    const Register grammar = begin_builtin(compiler, "%extend");
    compile_pushed(compiler, node->first);
    end_builtin(compiler, grammar, node);
    compile_inside(compiler, node->first->next, grammar);
    compiler->body->free = grammar;
}

void compile_declaration(Compiler *compiler, const Syntax *node) {
    switch (node->kind) {
    case SYNTAX_GRAMMAR:
    case SYNTAX_LEXICON:
    case SYNTAX_SYNC:
        if (node->symbol == NO_SYMBOL) {
            compile_block(compiler, node->first, NONE);
        } else {
            compile_grammar(compiler, node);
        }
        break;
    case SYNTAX_EXTEND:
        compile_extension(compiler, node);
        break;
    case SYNTAX_RULE:
        compile_rule(compiler, node);
        break;
    case SYNTAX_TYPE:
        compile_type(compiler, node);
        break;
    case SYNTAX_SET:
    case SYNTAX_SPELL:
        compile_each_setting(compiler, node);
        break;
    case SYNTAX_TEMPLATES:
        compile_templates(compiler, node);
        break;
    case SYNTAX_ENTRY:
        compile_entry(compiler, node);
        break;
    default: {
        static const char *const builtins[] = {"%start", "%sort", "%use", "%default", "%head"};
        compile_setting(compiler, builtins[node->kind - SYNTAX_START], node);
    }
    }
}
