/*
 * Normalisation by evaluation (Berger and Schwichtenberg 1991): a binder keeps its body and its
 * environment, and is opened when it is applied or printed. Nothing is substituted, so nothing can
 * be captured; a variable gets a new name only where its own is taken.
 */
#include "runtime/term/formula.h"

#include "runtime/base/diagnostic.h"

#include <string.h>

enum { STEP_LIMIT = 1000000, DEPTH_LIMIT = 5000 };

typedef enum {
    APPLY,
    NOT,
    LAMBDA,
    ALL,
    EXISTS,
    IOTA,
    AND,
    OR,
    IMPLIES,
    IFF,
    EQUALS,
    DIFFERS,
    MERGE,
    FRESH,
    NAME,
    LIST
} Form;

static const struct {
    const char *functor, *spelling;
    uint32_t arity;
} forms[] = {
    {"apply", "", 2},         {"not", "-", 1},      {"lambda", "\\", 2},  {"all", "all ", 2},
    {"exists", "exists ", 2}, {"iota", "iota ", 2}, {"and", " & ", 2},    {"or", " | ", 2},
    {"implies", " -> ", 2},   {"iff", " <-> ", 2},  {"equals", " = ", 2}, {"differs", " != ", 2},
    {"merge", " + ", 2},      {"fresh", "", 2},
};

/* A list is a chain of LIST nodes through `right`, and so is an environment. */
typedef struct Expression {
    Form form;
    Symbol name;
    const struct Expression *left, *right;
    const Term *body; /* of a binder, whose environment is `right` */
} Expression;

typedef struct {
    Arena *arena;
    Context *context;
    bool is_canonical;
    Table taken; /* the names that are free in the formula, or bound where it is being printed */
    Table individuals; /* the name of each fresh one, which holds for the whole term */
    uint32_t steps, depth;
} Reducer;

bool is_formula(const Term *term) {
    return term->kind == TERM_STRUCTURE && term_name(term) >= FIRST_FORMULA_SYMBOL &&
           term_name(term) <= LAST_FORMULA_SYMBOL && term_arguments(term) != NULL;
}

static void enter(Reducer *reducer) {
    if (++reducer->steps > STEP_LIMIT || ++reducer->depth > DEPTH_LIMIT) {
        fail(reducer->context, FAILURE_LIMIT, NOWHERE,
             "a formula did not reduce within %d steps and %d levels", STEP_LIMIT, DEPTH_LIMIT);
    }
}

static const Expression *make(Reducer *reducer, Expression expression) {
    return arena_copy(reducer->arena, &expression, sizeof expression);
}

static Form form_of(const Reducer *reducer, const Term *term) {
    const Term *arguments = term->kind == TERM_STRUCTURE ? term_arguments(term) : NULL;
    for (size_t i = 0; arguments != NULL && i < COUNT_OF(forms); i++) {
        if (strcmp(symbol_text(reducer->context, term_name(term)), forms[i].functor) == 0 &&
            term_child_count(arguments) == forms[i].arity) {
            return (Form)i;
        }
    }
    return term->kind == TERM_LIST ? LIST : NAME;
}

static bool is_taken(const Reducer *reducer, Symbol name) {
    return table_get(&reducer->taken, name, 0) == 1;
}

static Symbol take_name(Reducer *reducer, Symbol preferred) {
    Symbol name = reducer->is_canonical ? NO_SYMBOL : preferred;
    const char first = symbol_text(reducer->context, preferred)[0];
    const bool is_function = first >= 'A' && first <= 'Z' && !reducer->is_canonical;
    for (uint32_t number = 1; name == NO_SYMBOL || is_taken(reducer, name); number++) {
        name = symbol_format(reducer->context, "%c%u", is_function ? 'F' : 'z', number);
    }
    *table_at(&reducer->taken, name, 0) = 1;
    return name;
}

static const Expression *evaluate(Reducer *reducer, const Term *term,
                                  const Expression *environment);

static const Expression *open_binder(Reducer *reducer, const Expression *binder,
                                     const Expression *value) {
    return evaluate(reducer, binder->body,
                    make(reducer, (Expression){LIST, binder->name, value, binder->right, NULL}));
}

static const Expression *append(Reducer *reducer, const Expression *list, const Expression *more) {
    if (list->left == NULL) {
        return more;
    }
    enter(reducer);
    const Expression *rest = append(reducer, list->right, more);
    reducer->depth--;
    return make(reducer, (Expression){LIST, NO_SYMBOL, list->left, rest, NULL});
}

/* A discourse representation structure is DRS(referents, conditions). */
static bool is_box(const Reducer *reducer, const Expression *expression) {
    return expression->form == APPLY && expression->right->form == LIST &&
           expression->left->form == APPLY && expression->left->right->form == LIST &&
           expression->left->left->form == NAME &&
           strcmp(symbol_text(reducer->context, expression->left->left->name), "DRS") == 0;
}

static const Expression *combine(Reducer *reducer, Form form, const Expression *left,
                                 const Expression *right) {
    if (form == APPLY && left->form == LAMBDA) {
        return open_binder(reducer, left, right);
    }
    if (form == MERGE && is_box(reducer, left) && is_box(reducer, right)) {
        const Expression *referents = append(reducer, left->left->right, right->left->right);
        return combine(reducer, APPLY, combine(reducer, APPLY, left->left->left, referents),
                       append(reducer, left->right, right->right));
    }
    return make(reducer, (Expression){form, NO_SYMBOL, left, right, NULL});
}

static const Expression *evaluate_name(Reducer *reducer, const Term *term,
                                       const Expression *environment) {
    for (; term->kind == TERM_CONSTANT && environment != NULL; environment = environment->right) {
        if (environment->name == term->symbol) {
            return environment->left;
        }
    }
    Slice name = term->kind == TERM_CONSTANT ? symbol_slice(reducer->context, term->symbol)
                                             : slice_of(term_string(reducer->arena, term));
    if (name.length > 2 && name.start[0] == '\'' &&
        strspn(name.start + 1, "+-0123456789") == name.length - 2) {
        name = (Slice){name.start + 1,
                       name.length - 2}; /* a string that the reader kept apart from a number */
    }
    return make(reducer,
                (Expression){.form = NAME,
                             .name = symbol_intern(reducer->context, name.start, name.length)});
}

static const Expression *evaluate_list(Reducer *reducer, const Term *list,
                                       const Expression *environment) {
    Terms elements = {0};
    for_each_child (element, list) {
        vector_push(reducer->arena, &elements, element);
    }
    const Expression *chain = make(reducer, (Expression){.form = LIST});
    while (elements.count > 0) {
        const Expression *element = evaluate(reducer, vector_pop(&elements), environment);
        chain = make(reducer, (Expression){LIST, NO_SYMBOL, element, chain, NULL});
    }
    return chain;
}

static const Expression *evaluate_form(Reducer *reducer, const Term *term,
                                       const Expression *environment) {
    const Form form = form_of(reducer, term);
    if (is_formula(term) && term_name(term) == SYMBOL_LOGIC && term_arguments(term)->size > 1) {
        return evaluate(reducer, term_arguments(term) + 1, NULL);
    }
    if (form == NAME || form == LIST) {
        return (form == NAME ? evaluate_name : evaluate_list)(reducer, term, environment);
    }
    const Term *first = term_arguments(term) + 1;
    const Term *second = term_after(first);
    if (form == FRESH) {
        return make(reducer, (Expression){.form = FRESH, .name = first->symbol, .body = second});
    }
    if (form >= LAMBDA && form <= IOTA) {
        return make(reducer, (Expression){form, first->symbol, NULL, environment, second});
    }
    const Expression *left = evaluate(reducer, first, environment);
    return combine(reducer, form, left,
                   form == NOT ? left : evaluate(reducer, second, environment));
}

static const Expression *evaluate(Reducer *reducer, const Term *term,
                                  const Expression *environment) {
    enter(reducer);
    const Expression *value = evaluate_form(reducer, term, environment);
    reducer->depth--;
    return value;
}

static void print(Reducer *reducer, Text *text, const Expression *expression, Form outer);

/* `\x.\y.B` is written `\x y.B`. */
static void print_binder(Reducer *reducer, Text *text, const Expression *binder, Form outer) {
    const Symbol name = take_name(reducer, binder->name);
    const Expression *body =
        open_binder(reducer, binder, make(reducer, (Expression){.form = NAME, .name = name}));
    text_add(text, outer == binder->form ? " " : forms[binder->form].spelling);
    text_add(text, symbol_text(reducer->context, name));
    text_add(text, body->form == binder->form ? "" : ".");
    print(reducer, text, body, binder->form);
    *table_at(&reducer->taken, name, 0) = 0;
}

static void print_list(Reducer *reducer, Text *text, const Expression *list,
                       const char *separator) {
    text_add(text, "[");
    for (; list->left != NULL; list = list->right) {
        print(reducer, text, list->left, LIST);
        text_add(text, list->right->left != NULL ? separator : "");
    }
    text_add(text, "]");
}

/* `f(a)(b)` is written `f(a,b)`; the function of an application has `outer` APPLY. */
static void print_application(Reducer *reducer, Text *text, const Expression *application,
                              Form outer) {
    if (is_box(reducer, application) && outer != APPLY) {
        text_add(text, "(");
        print_list(reducer, text, application->left->right, ",");
        text_add(text, ",");
        print_list(reducer, text, application->right, ", ");
        text_add(text, ")");
        return;
    }
    const bool needs_brackets = application->left->form >= NOT && application->left->form <= IOTA;
    text_add(text, needs_brackets ? "(" : "");
    print(reducer, text, application->left, APPLY);
    text_add(text, application->left->form == APPLY ? "," : needs_brackets ? ")(" : "(");
    print(reducer, text, application->right, LIST);
    text_add(text, outer == APPLY ? "" : ")");
}

static void print(Reducer *reducer, Text *text, const Expression *expression, Form outer) {
    const Form form = expression->form;
    enter(reducer);
    if (form == NAME) {
        text_add(text, symbol_text(reducer->context, expression->name));
    } else if (form == FRESH) {
        text_add(text,
                 symbol_text(reducer->context, table_get(&reducer->individuals, expression->name,
                                                         expression->body->symbol)));
    } else if (form == LIST) {
        print_list(reducer, text, expression, ",");
    } else if (form == APPLY) {
        print_application(reducer, text, expression, outer);
    } else if (form == NOT) {
        text_add(text, "-");
        print(reducer, text, expression->left, NOT);
    } else if (form <= IOTA) {
        print_binder(reducer, text, expression, outer);
    } else {
        const bool goes_on = form == outer && (form == AND || form == OR);
        text_add(text, goes_on ? "" : "(");
        print(reducer, text, expression->left, form);
        text_add(text, forms[form].spelling);
        print(reducer, text, expression->right, form);
        text_add(text, goes_on ? "" : ")");
    }
    reducer->depth--;
}

/* Lists the members of a tuple or set, with those of the ones that it splices. */
static void list_members(Reducer *reducer, const Term *term, Terms *members) {
    const Symbol name = term_name(term);
    const bool splices = name == SYMBOL_JOINED_TUPLE || name == SYMBOL_JOINED_SET;
    for_each_child (part, term_arguments(term)) {
        if (splices && is_formula(part) &&
            (term_name(part) == name || term_name(part) == name - 1)) {
            list_members(reducer, part, members);
        } else {
            vector_push(reducer->arena, members, part);
        }
    }
}

static void print_formula(Reducer *reducer, Text *text, const Term *term) {
    if (!is_formula(term) || term_name(term) == SYMBOL_LOGIC) {
        print(reducer, text, evaluate(reducer, term, NULL), LIST);
        return;
    }
    const bool is_set = term_name(term) >= SYMBOL_SET;
    Terms members = {0};
    list_members(reducer, term, &members);
    if (is_set) {
        terms_sort(reducer->arena, members.items, members.count);
    }
    text_add(text, is_set ? "{" : "(");
    for (uint32_t i = 0; i < members.count; i++) {
        if (!is_set || i == 0 || !term_equal(members.items[i - 1], members.items[i])) {
            text_add(text, i == 0 ? "" : ", ");
            print_formula(reducer, text, members.items[i]);
        }
    }
    text_add(text, is_set ? "}" : ")");
}

static void take_free_names(Reducer *reducer, const Term *term, Symbols *bound) {
    const Form form = form_of(reducer, term);
    if (term->kind == TERM_CONSTANT && !numbers_contain(bound, term->symbol)) {
        *table_at(&reducer->taken, term->symbol, 0) = 1;
    } else if (form >= LAMBDA && form <= IOTA) {
        const Term *variable = term_arguments(term) + 1;
        vector_push(reducer->arena, bound, variable->symbol);
        take_free_names(reducer, term_after(variable), bound);
        bound->count--;
    } else if (form != FRESH) {
        Symbols none = {0};
        for_each_child (child, term) {
            take_free_names(reducer, child, is_formula(term) ? &none : bound);
        }
    }
}

static void name_individuals(Reducer *reducer, const Term *term) {
    for (const Term *node = term; node < term_after(term); node++) {
        if (is_formula(node)) {
            take_free_names(reducer, node, &(Symbols){0});
            node += node->size - 1;
        }
    }
    for_each_node (node, term) {
        if (form_of(reducer, node) == FRESH) {
            const Term *base = term_arguments(node) + 1;
            uint32_t *name =
                table_at(&reducer->individuals, base->symbol, term_after(base)->symbol);
            *name = *name != NONE ? *name : take_name(reducer, base->symbol);
        }
    }
}

const Term *reduce_formulas(Arena *arena, const Term *term, bool is_canonical) {
    Reducer reducer = {
        arena, arena_context(arena), is_canonical, {.arena = arena}, {.arena = arena}, 0, 0};
    name_individuals(&reducer, term);
    TermBuilder builder = {.arena = arena};
    Terms ends = {0};
    Numbers marks = {0};
    for (const Term *node = term; node < term_after(term);) {
        if (is_formula(node)) {
            const bool is_logic = term_name(node) == SYMBOL_LOGIC;
            Text text = {.arena = arena};
            text_add(&text, is_logic ? "<" : "");
            reducer.steps = 0;
            print_formula(&reducer, &text, node);
            text_add(&text, is_logic ? ">" : "");
            term_add(&builder, &(Term){TERM_CONSTANT, TERM_VERBATIM,
                                       symbol_of(reducer.context, text_string(&text)), 1});
            node = term_after(node);
        } else {
            vector_push(arena, &marks, term_open_like(&builder, node));
            vector_push(arena, &ends, term_after(node++));
        }
        for (; ends.count > 0 && vector_last(&ends) == node; ends.count--) {
            term_close(&builder, vector_pop(&marks));
        }
    }
    return builder.items;
}
