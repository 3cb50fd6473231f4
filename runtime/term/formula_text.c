/* Spells reduced formulas in NLTK's notation, either to be read or to be compared. */
#include "runtime/term/reducer.h"

#include <stdlib.h>
#include <string.h>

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

static void print(Reducer *reducer, Text *text, const Expression *expression, Form outer);

/* `\x.\y.B` is written `\x y.B`. */
static void print_binder(Reducer *reducer, Text *text, const Expression *binder, Form outer) {
    const Symbol name = take_name(reducer, binder->name);
    const Expression variable = {.form = NAME, .name = name};
    const Expression *body = open_binder(reducer, binder, &variable);
    text_add(text, outer == binder->form ? " " : form_texts[binder->form].spelling);
    text_add(text, symbol_text(reducer->context, name));
    text_add(text, body->form == binder->form ? "" : ".");
    print(reducer, text, body, binder->form);
    *table_at(&reducer->taken, name, 0) = 0;
}

/* A part of a formula, with the text by which it is sorted. */
typedef struct {
    const Expression *expression;
    const char *key;
} Operand;

typedef VECTOR(Operand) Operands;

static int compare_operands(const void *left, const void *right) {
    return strcmp(((const Operand *)left)->key, ((const Operand *)right)->key);
}

/* Each is spelt on trial, as if it came first, so that its key does not depend on its place. */
static void sort_operands(Reducer *reducer, Operands *operands) {
    const uint32_t named = reducer->unbound.count;
    for (uint32_t i = 0; i < operands->count; i++) {
        Text key = {.arena = reducer->arena};
        print(reducer, &key, operands->items[i].expression, LIST);
        operands->items[i].key = text_string(&key);
        reducer->unbound.count = named;
    }
    stable_sort(operands->items, operands->count, sizeof(Operand), compare_operands);
}

static void print_operands(Reducer *reducer, Text *text, Operands *operands, const char *separator,
                           bool is_unordered) {
    if (is_unordered && reducer->is_canonical && !reducer->keeps_order && operands->count > 1) {
        sort_operands(reducer, operands);
    }
    for (uint32_t i = 0; i < operands->count; i++) {
        text_add(text, i == 0 ? "" : separator);
        print(reducer, text, operands->items[i].expression, LIST);
    }
}

static void print_list(Reducer *reducer, Text *text, const Expression *list, const char *separator,
                       bool is_unordered) {
    Operands elements = {0};
    for (; list->left != NULL; list = list->right) {
        vector_push(reducer->arena, &elements, (Operand){list->left, NULL});
    }
    text_add(text, "[");
    print_operands(reducer, text, &elements, separator, is_unordered);
    text_add(text, "]");
}

/* A chain of conjunctions, or of disjunctions, is one list of operands. */
static void list_operands(Reducer *reducer, const Expression *expression, Operands *operands) {
    const Expression *sides[] = {expression->left, expression->right};
    reducer_enter(reducer);
    for (size_t i = 0; i < COUNT_OF(sides); i++) {
        if (sides[i]->form == expression->form && (sides[i]->form == AND || sides[i]->form == OR) &&
            !reducer->keeps_order) {
            list_operands(reducer, sides[i], operands);
        } else {
            vector_push(reducer->arena, operands, (Operand){sides[i], NULL});
        }
    }
    reducer->depth--;
}

/* In canonical spelling, what no binder names is numbered in the order of its first use. */
static void print_individual(Reducer *reducer, Text *text, const Expression *individual) {
    const Pair key = {individual->name, individual->body->symbol};
    if (!reducer->is_canonical) {
        text_add(text, symbol_text(reducer->context,
                                   table_get(&reducer->individuals, key.key, key.value)));
        return;
    }
    uint32_t number = key.key == NO_SYMBOL && key.value == NO_SYMBOL ? reducer->unbound.count : 0;
    while (number < reducer->unbound.count &&
           memcmp(&reducer->unbound.items[number], &key, sizeof key) != 0) {
        number++;
    }
    if (number == reducer->unbound.count) {
        vector_push(reducer->arena, &reducer->unbound, key);
    }
    text_format(text, "?%u", number + 1);
}

/* `f(a)(b)` is written `f(a,b)`; the function of an application has `outer` APPLY. */
static void print_application(Reducer *reducer, Text *text, const Expression *application,
                              Form outer) {
    if (is_box(reducer, application) && outer != APPLY) {
        /* The conditions are spelt first, so that they decide the referents' canonical names. */
        Text conditions = {.arena = reducer->arena};
        print_list(reducer, &conditions, application->right, ", ", true);
        text_add(text, "(");
        print_list(reducer, text, application->left->right, ",", true);
        text_format(text, ",%s)", text_string(&conditions));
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
    reducer_enter(reducer);
    if (form == NAME) {
        text_add(text, symbol_text(reducer->context, expression->name));
    } else if (form == FRESH) {
        print_individual(reducer, text, expression);
    } else if (form == LIST) {
        print_list(reducer, text, expression, ",", false);
    } else if (form == APPLY) {
        print_application(reducer, text, expression, outer);
    } else if (form == NOT) {
        text_add(text, "-");
        print(reducer, text, expression->left, NOT);
    } else if (form <= IOTA) {
        print_binder(reducer, text, expression, outer);
    } else {
        Operands operands = {0};
        list_operands(reducer, expression, &operands);
        text_add(text, "(");
        print_operands(reducer, text, &operands, form_texts[form].spelling,
                       form != IMPLIES && form != MERGE);
        text_add(text, ")");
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
    if (!is_formula(term) && reducer->keeps_order) {
        term_print(text, term);
        return;
    }
    if (!is_formula(term) || term_name(term) == SYMBOL_LOGIC) {
        text_add(text, reducer->keeps_order ? "<" : "");
        print(reducer, text, formula_evaluate(reducer, term, NULL), LIST);
        return;
    }
    const bool is_set = term_name(term) >= SYMBOL_SET;
    Terms members = {0};
    Operands spelt = {0};
    list_members(reducer, term, &members);
    for (uint32_t i = 0; i < members.count; i++) {
        Text member = {.arena = reducer->arena};
        print_formula(reducer, &member, members.items[i]);
        vector_push(reducer->arena, &spelt, (Operand){NULL, text_string(&member)});
    }
    if (is_set && spelt.count > 1) {
        stable_sort(spelt.items, spelt.count, sizeof(Operand), compare_operands);
    }
    text_add(text, is_set ? "{" : "(");
    for (uint32_t i = 0; i < spelt.count; i++) {
        if (!is_set || i == 0 || compare_operands(&spelt.items[i - 1], &spelt.items[i]) != 0) {
            text_add(text, i == 0 ? "" : ", ");
            text_add(text, spelt.items[i].key);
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
        if (form_of(reducer, node) == FRESH && !reducer->is_canonical) {
            const Term *base = term_arguments(node) + 1;
            uint32_t *name =
                table_at(&reducer->individuals, base->symbol, term_after(base)->symbol);
            *name = *name != NONE ? *name : take_name(reducer, base->symbol);
        }
    }
}

/* A term without features, as Prolog writes a meaning, is read as a formula. */
static const Term *as_logic(Arena *arena, const Term *term) {
    for_each_node (node, term) {
        if (node->kind == TERM_FEATURE || is_formula(node)) {
            return term;
        }
    }
    TermBuilder builder = {.arena = arena};
    term_open(&builder, TERM_STRUCTURE, NO_SYMBOL);
    term_add_leaf(&builder, TERM_CONSTANT, SYMBOL_LOGIC);
    const uint32_t arguments = term_open(&builder, TERM_ARGUMENTS, NO_SYMBOL);
    term_add(&builder, term);
    term_close(&builder, arguments);
    term_close(&builder, 0);
    return builder.items;
}

bool formulas_are_equal(Arena *arena, const Term *both) {
    Reducer reducer = {arena, arena_context(arena),      true,
                       true,  .taken = {.arena = arena}, .individuals = {.arena = arena}};
    Text texts[] = {{.arena = arena}, {.arena = arena}};
    name_individuals(&reducer, both);
    print_formula(&reducer, &texts[0], both + 1);
    print_formula(&reducer, &texts[1], term_after(both + 1));
    return strcmp(text_string(&texts[0]), text_string(&texts[1])) == 0;
}

const Term *reduce_formulas(Arena *arena, const Term *term, bool is_canonical) {
    Reducer reducer = {arena, arena_context(arena), is_canonical, .taken = {.arena = arena},
                       .individuals = {.arena = arena}};
    term = is_canonical ? as_logic(arena, term) : term;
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
