/*
 * Feature templates. Each is rewritten as a function of ordinary loops, conditions and calls, and
 * compiled as that.
 */
#include "lang/compile/footprint.h"

typedef struct {
    Survey survey;
    uint32_t offset;
    Symbols heads;
    bool is_in_group;
} Rewriter;

static Syntax *leaf(const Rewriter *rewriter, SyntaxKind kind, Symbol symbol) {
    const Syntax node = {.kind = (uint8_t)kind, .offset = rewriter->offset, .symbol = symbol};
    return arena_copy(rewriter->survey.compiler->scratch, &node, sizeof node);
}

static Syntax *spelt(const Rewriter *rewriter, SyntaxKind kind, const char *text) {
    return leaf(rewriter, kind, symbol_of(rewriter->survey.compiler->context, text));
}

/* Adds a copy of the child's top node, so that the child may stand elsewhere too. */
static Syntax *with(const Rewriter *rewriter, Syntax *parent, const Syntax *child) {
    Syntax **place = &parent->first;
    while (*place != NULL) {
        place = &(*place)->next;
    }
    *place = arena_copy(rewriter->survey.compiler->scratch, child, sizeof *child);
    (*place)->next = NULL;
    return parent;
}

static Syntax *over(const Rewriter *rewriter, SyntaxKind kind, const Syntax *const *children) {
    Syntax *node = leaf(rewriter, kind, NO_SYMBOL);
    while (*children != NULL) {
        with(rewriter, node, *children++);
    }
    return node;
}

#define OVER(kind, ...) over(rewriter, SYNTAX_##kind, (const Syntax *const[]){__VA_ARGS__, NULL})
#define CALL(name, ...) OVER(CALL, spelt(rewriter, SYNTAX_NAME, name), __VA_ARGS__)
#define NOTHING leaf(rewriter, SYNTAX_NOTHING, NO_SYMBOL)

static void list_bound_names(const Survey *survey, const Syntax *node, Symbols *names) {
    if (node->kind == SYNTAX_NAME && !numbers_contain(names, node->symbol) &&
        (find_binding(survey, node->symbol) != NULL || is_given_name(survey, node, "nodes") ||
         is_given_name(survey, node, "words") || is_given_name(survey, node, "tags"))) {
        vector_push(survey->compiler->scratch, names, node->symbol);
    }
    for_each_syntax (part, node) {
        list_bound_names(survey, part, names);
    }
}

/* In a head, a name that is not bound is a constant, and so is a call without a bound name. */
static void add_head_parts(Rewriter *rewriter, Syntax *parts, const Syntax *head, bool is_top) {
    Symbols bound = {0};
    list_bound_names(&rewriter->survey, head, &bound);
    const bool is_structure = head->kind == SYNTAX_CALL && head->first->kind == SYNTAX_NAME &&
                              (is_top || bound.count == 0);
    if (head->kind == SYNTAX_NAME && (is_top || bound.count == 0)) {
        with(rewriter, parts, leaf(rewriter, SYNTAX_STRING, head->symbol));
    } else if (is_structure) {
        with(rewriter, parts, leaf(rewriter, SYNTAX_STRING, head->first->symbol));
        with(rewriter, parts, spelt(rewriter, SYNTAX_STRING, "("));
        for (const Syntax *argument = head->first->next; argument != NULL;
             argument = argument->next) {
            add_head_parts(rewriter, parts, argument, false);
            if (argument->next != NULL) {
                with(rewriter, parts, spelt(rewriter, SYNTAX_STRING, ", "));
            }
        }
        with(rewriter, parts, spelt(rewriter, SYNTAX_STRING, ")"));
    } else {
        survey_value(&rewriter->survey, head);
        with(rewriter, parts, head);
    }
}

static Symbol name_of_head(const Syntax *head) {
    return head->kind == SYNTAX_CALL ? head->first->symbol : head->symbol;
}

static Syntax *rewrite_feature(Rewriter *rewriter, const Syntax *head, const Syntax *value) {
    rewriter->offset = head->offset;
    vector_push(rewriter->survey.compiler->scratch, &rewriter->heads, name_of_head(head));
    survey_value(&rewriter->survey, value);
    Syntax *call = CALL(
        "%feature", value->kind == SYNTAX_NOTHING ? spelt(rewriter, SYNTAX_NUMBER, "1") : value);
    add_head_parts(rewriter, call, head, true);
    return call;
}

static Syntax *rewrite_clauses(Rewriter *rewriter, const Syntax *template, const Syntax *clause);

static Syntax *rewrite_statement(Rewriter *rewriter, const Syntax *statement) {
    Survey *survey = &rewriter->survey;
    if (statement->kind == SYNTAX_TEMPLATE) {
        return rewrite_clauses(rewriter, statement, statement->first->first);
    }
    if (statement->kind != SYNTAX_LET) {
        complain(survey->compiler, statement, "'use' belongs directly in the features block");
        return leaf(rewriter, SYNTAX_NIL, NO_SYMBOL);
    }
    const Holding holding = survey_expression(survey, statement->first->next);
    survey->sees_all |= holding.kind != HOLDS_PLAIN && syntax_child_count(statement->first) > 1;
    for_each_syntax (name, statement->first) {
        bind_name(survey, name->symbol, holding);
    }
    return arena_copy(survey->compiler->scratch, statement, sizeof *statement);
}

/* A block that reads no node gives the same features for the same values, so it runs once for them.
 */
static Syntax *rewrite_block(Rewriter *rewriter, const Syntax *block) {
    Survey *survey = &rewriter->survey;
    Symbols names = {0};
    list_bound_names(survey, block, &names);
    bool is_group = !rewriter->is_in_group;
    Context *context = survey->compiler->context;
    const Symbol place =
        symbol_format(context, "%s:%u", survey->compiler->module->source->name, block->offset);
    Syntax *begins =
        CALL("%begin group", leaf(rewriter, SYNTAX_NUMBER, symbol_format(context, "%u", place)));
    for (uint32_t i = 0; i < names.count; i++) {
        const Binding *binding = find_binding(survey, names.items[i]);
        is_group = is_group && binding != NULL && binding->holding.kind == HOLDS_PLAIN;
        with(rewriter, begins, leaf(rewriter, SYNTAX_NAME, names.items[i]));
    }
    Syntax *body = leaf(rewriter, SYNTAX_BLOCK, NO_SYMBOL);
    rewriter->is_in_group |= is_group;
    for_each_syntax (statement, block) {
        with(rewriter, body, rewrite_statement(rewriter, statement));
    }
    if (!is_group) {
        return body;
    }
    rewriter->is_in_group = false;
    with(rewriter, body, OVER(CALL, spelt(rewriter, SYNTAX_NAME, "%end group")));
    return OVER(BLOCK, OVER(IF, begins, body, NOTHING));
}

/* Returns a statement. The names that the clauses bind are forgotten again. */
static Syntax *rewrite_clauses(Rewriter *rewriter, const Syntax *template, const Syntax *clause) {
    Survey *survey = &rewriter->survey;
    const uint32_t bound = survey->bindings.count;
    const Syntax *body = template->first->next;
    Syntax *result = NULL;
    if (clause == NULL && body->kind == SYNTAX_BLOCK) {
        result =
            OVER(IF, spelt(rewriter, SYNTAX_NUMBER, "1"), rewrite_block(rewriter, body), NOTHING);
    } else if (clause == NULL) {
        result = rewrite_feature(rewriter, body, body->next);
    } else if (clause->kind == SYNTAX_FOR) {
        const Syntax *targets = clause->first;
        const Syntax *source = targets->next;
        survey_loop(survey, targets, source);
        const Syntax *inner = OVER(BLOCK, rewrite_clauses(rewriter, template, clause->next));
        result =
            OVER(FOR, targets,
                 counts_daughters(survey->compiler, targets, source) ? CALL("%numbered", source)
                                                                     : source,
                 inner);
    } else if (clause->kind == SYNTAX_LET) {
        const Syntax *binding = rewrite_statement(rewriter, clause);
        result =
            OVER(IF, spelt(rewriter, SYNTAX_NUMBER, "1"),
                 OVER(BLOCK, binding, rewrite_clauses(rewriter, template, clause->next)), NOTHING);
    } else {
        survey_condition(survey, clause);
        result = OVER(IF, clause, OVER(BLOCK, rewrite_clauses(rewriter, template, clause->next)),
                      NOTHING);
    }
    survey->bindings.count = bound;
    return result;
}

/* Of `f(other, last)`, `other.f(last)`, `f(last)` or `last.f()`: the last; and `other`, or NULL. */
static const Syntax *last_argument(const Compiler *compiler, const Syntax *call, const char *name,
                                   const Syntax **other) {
    if (call->kind != SYNTAX_CALL || !is_named(compiler, call->first, name)) {
        return NULL;
    }
    const bool is_method = call->first->kind == SYNTAX_FIELD;
    const Syntax *first = is_method ? call->first->first : call->first->next;
    const Syntax *second = is_method ? call->first->next : first == NULL ? NULL : first->next;
    *other = second == NULL ? NULL : first;
    return second == NULL ? first : second->next == NULL ? second : NULL;
}

typedef struct {
    TemplateKind kind;
    const Syntax *subject, *body, *model;
} Rewritten;

/* `name = len(words)` and `name = model.logprob(words)` are scored on the packed forest too. */
static void recognise_value(Rewriter *rewriter, const Syntax *template, Rewritten *rewritten) {
    Survey survey = {.compiler = rewriter->survey.compiler};
    const Syntax *head = template->first->next;
    if (template->first->first != NULL || head->kind != SYNTAX_NAME) {
        return;
    }
    const Syntax *other = NULL;
    const Syntax *counted = last_argument(survey.compiler, head->next, "len", &other);
    if (counted != NULL && other == NULL && is_given_name(&survey, counted, "words")) {
        *rewritten = (Rewritten){TEMPLATE_WORD, leaf(rewriter, SYNTAX_NAME, NO_SYMBOL),
                                 rewrite_feature(rewriter, head, NOTHING), NULL};
        return;
    }
    const Syntax *scored = last_argument(survey.compiler, head->next, "logprob", &other);
    if (scored == NULL || other == NULL) {
        return;
    }
    survey_value(&survey, other);
    if (!survey.sees_text && !survey.sees_all &&
        (is_given_name(&survey, scored, "words") || is_given_name(&survey, scored, "tags"))) {
        rewritten->kind =
            is_given_name(&survey, scored, "words") ? TEMPLATE_WORD_MODEL : TEMPLATE_TAG_MODEL;
        rewritten->model = other;
    }
}

static Rewritten rewrite(Rewriter *rewriter, const Syntax *template) {
    Survey *survey = &rewriter->survey;
    const Syntax *loop = template->first->first;
    const bool has_one_name =
        loop != NULL && loop->kind == SYNTAX_FOR && syntax_child_count(loop->first) == 1;
    const bool is_by_node = has_one_name && is_given_name(survey, loop->first->next, "nodes");
    const uint32_t errors = survey->compiler->context->failure.errors;
    if (is_by_node || (has_one_name && is_given_name(survey, loop->first->next, "words"))) {
        bind_name(survey, loop->first->first->symbol,
                  (Holding){is_by_node ? HOLDS_NODE : HOLDS_PLAIN, 0});
        const Syntax *body = rewrite_clauses(rewriter, template, loop->next);
        if ((!survey->sees_text && !survey->sees_all) ||
            survey->compiler->context->failure.errors > errors) {
            return (Rewritten){is_by_node ? TEMPLATE_NODE : TEMPLATE_WORD, loop->first->first, body,
                               NULL};
        }
        survey->bindings.count--;
    }
    /* Here nodes are not told from other values, so no block is a group. */
    rewriter->is_in_group = true;
    Rewritten rewritten = {.body = rewrite_clauses(rewriter, template, loop)};
    rewritten.kind = survey->sees_all    ? TEMPLATE_ANYTHING
                     : survey->sees_text ? TEMPLATE_TEXT
                                         : TEMPLATE_ONCE;
    survey->footprint = survey->sees_all ? WHOLE_FOOTPRINT : 0;
    recognise_value(rewriter, template, &rewritten);
    return rewritten;
}

static Syntax *parameters_of(const Rewriter *rewriter, const Rewritten *rewritten) {
    Syntax *names = leaf(rewriter, SYNTAX_GROUP, NO_SYMBOL);
    if (rewritten->subject != NULL) {
        with(rewriter, names, rewritten->subject);
    } else if (rewritten->kind != TEMPLATE_ONCE) {
        names = OVER(GROUP, spelt(rewriter, SYNTAX_NAME, "nodes"),
                     spelt(rewriter, SYNTAX_NAME, "words"), spelt(rewriter, SYNTAX_NAME, "tags"));
    }
    return with(rewriter, names, spelt(rewriter, SYNTAX_NAME, "input"));
}

/* A list of how many ancestors the template asks for. */
static void compile_heights(Rewriter *rewriter, TemplateKind kind) {
    const Survey *survey = &rewriter->survey;
    Syntax *list = leaf(rewriter, SYNTAX_LIST, NO_SYMBOL);
    for (uint32_t i = 0; i < survey->heights.count; i++) {
        with(rewriter, list, survey->heights.items[i]);
    }
    if (survey->heights.count > 0 && kind != TEMPLATE_NODE) {
        complain(survey->compiler, survey->heights.items[0],
                 "a template that reads a whole derivation cannot ask for ancestors");
    }
    compile_pushed(survey->compiler, list);
}

static void compile_template(Compiler *compiler, const Syntax *template, Register set) {
    Rewriter *rewriter = &(Rewriter){{.compiler = compiler}, .offset = template->offset};
    const Symbol title = symbol_of(compiler->context, "the template");
    const Syntax *input = spelt(rewriter, SYNTAX_NAME, "input");
    bind_name(&rewriter->survey, input->symbol, (Holding){HOLDS_PLAIN, 0});
    const Rewritten rewritten = rewrite(rewriter, template);
    const Register callee = begin_builtin(compiler, "%template");
    emit(compiler, OP_MOVE, take_register(compiler), set, 0);
    emit_value(compiler, take_register(compiler), integer_value(rewritten.kind));
    emit_value(compiler, take_register(compiler),
               integer_value((int64_t)rewriter->survey.footprint));
    compile_function(compiler, title, parameters_of(rewriter, &rewritten),
                     OVER(BLOCK, rewritten.body), take_register(compiler));
    if (rewritten.model != NULL) {
        compile_function(compiler, title, OVER(GROUP, input), rewritten.model,
                         take_register(compiler));
    } else {
        emit_value(compiler, take_register(compiler), NIL);
    }
    compile_heights(rewriter, rewritten.kind);
    for (uint32_t i = 0; i < rewriter->heads.count; i++) {
        emit_string(compiler, take_register(compiler), rewriter->heads.items[i]);
    }
    end_builtin(compiler, callee, template);
    compiler->body->free = callee;
}

void compile_templates(Compiler *compiler, const Syntax *node) {
    const bool is_global = is_top_level(compiler);
    const Register set = begin_builtin(compiler, "%templates");
    emit_string(compiler, take_register(compiler), node->symbol);
    end_builtin(compiler, set, node);
    declare(compiler, node->symbol, set);
    compiler->body->free = set + 1;
    for_each_syntax (statement, node->first) {
        if (statement->kind == SYNTAX_TEMPLATE) {
            compile_template(compiler, statement, set);
        } else if (statement->kind == SYNTAX_USE) {
            const Register callee = begin_builtin(compiler, "%use templates");
            emit(compiler, OP_MOVE, take_register(compiler), set, 0);
            compile_pushed(compiler, statement->first);
            end_builtin(compiler, callee, statement);
            compiler->body->free = callee;
        } else {
            complain(compiler, statement,
                     "'let' belongs inside a template's block, or before the features");
        }
    }
    compiler->body->free = is_global ? set : set + 1;
}
