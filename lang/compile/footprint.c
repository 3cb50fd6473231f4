/* A node that goes anywhere but into a known field may be read to any depth. */
#include "lang/compile/footprint.h"

#include <string.h>

static const Holding plain = {HOLDS_PLAIN, 0};

const Binding *find_binding(const Survey *survey, Symbol name) {
    for (uint32_t i = survey->bindings.count; i-- > 0;) {
        if (survey->bindings.items[i].name == name) {
            return &survey->bindings.items[i];
        }
    }
    return NULL;
}

void bind_name(Survey *survey, Symbol name, Holding holding) {
    vector_push(survey->compiler->scratch, &survey->bindings, (Binding){name, holding});
}

bool is_named(const Compiler *compiler, const Syntax *node, const char *name) {
    return node->symbol != NO_SYMBOL &&
           strcmp(symbol_text(compiler->context, node->symbol), name) == 0;
}

bool is_given_name(const Survey *survey, const Syntax *node, const char *name) {
    return node->kind == SYNTAX_NAME && is_named(survey->compiler, node, name) &&
           find_binding(survey, node->symbol) == NULL;
}

void survey_value(Survey *survey, const Syntax *node) {
    survey->sees_all |= survey_expression(survey, node).kind != HOLDS_PLAIN;
}

void survey_condition(Survey *survey, const Syntax *node) {
    if (node->kind != SYNTAX_AND && node->kind != SYNTAX_OR) {
        survey_expression(survey, node);
        return;
    }
    for_each_syntax (part, node) {
        survey_condition(survey, part);
    }
}

static Holding daughters_of(Survey *survey, Holding node) {
    if (node.level + 1 >= FOOTPRINT_LEVELS) {
        survey->sees_all = true;
        return plain;
    }
    survey->footprint |= footprint_of(FIELD_DAUGHTERS, node.level);
    return (Holding){HOLDS_NODES, node.level + 1};
}

static Holding element_of(Survey *survey, Holding list) {
    survey->sees_all |= list.kind == HOLDS_NODE;
    return list.kind == HOLDS_NODES ? (Holding){HOLDS_NODE, list.level} : plain;
}

static Holding survey_field(Survey *survey, const Syntax *node) {
    const Holding owner = survey_expression(survey, node->first);
    for (uint32_t field = 0; field < FIELD_TOTAL && owner.kind == HOLDS_NODE; field++) {
        if (is_named(survey->compiler, node, field_names[field])) {
            survey->footprint |= footprint_of(field, owner.level);
            return field == FIELD_DAUGHTERS ? daughters_of(survey, owner) : plain;
        }
    }
    if (owner.kind == HOLDS_NODE && !is_named(survey->compiler, node, "words")) {
        complain(
            survey->compiler, node,
            "a node has the fields rule, name, cat, word, words, first, last, said and daughters");
    }
    survey->sees_all |= owner.kind != HOLDS_PLAIN;
    return plain;
}

/* The forest is split before any template runs, so the count must be known when it is declared. */
static void survey_ancestors(Survey *survey, const Syntax *call, Holding subject) {
    const Syntax *count = syntax_child(call, syntax_child_count(call) - 1);
    const bool is_fixed =
        count->kind == SYNTAX_NUMBER ||
        (count->kind == SYNTAX_NAME && find_binding(survey, count->symbol) == NULL);
    if (subject.level > 0 || !is_fixed) {
        complain(survey->compiler, call,
                 "ancestors(COUNT) is for the template's own node, and COUNT is a number or a name "
                 "from outside the features");
    } else {
        vector_push(survey->compiler->scratch, &survey->heights, count);
    }
}

static Holding survey_call(Survey *survey, const Syntax *node) {
    const Syntax *callee = node->first;
    const Syntax *first = callee->kind == SYNTAX_FIELD ? callee->first : callee->next;
    if (callee->kind != SYNTAX_FIELD) {
        survey_value(survey, callee);
    }
    for_each_syntax (argument, node) {
        if (argument != callee && argument != first) {
            survey_value(survey, argument);
        }
    }
    const Holding subject = first == NULL ? plain : survey_expression(survey, first);
    if (subject.kind == HOLDS_NODE && is_named(survey->compiler, callee, "ancestors")) {
        survey_ancestors(survey, node, subject);
        return plain;
    }
    if (subject.kind == HOLDS_NODE && is_named(survey->compiler, callee, "daughter")) {
        return element_of(survey, daughters_of(survey, subject));
    }
    survey->sees_all |= subject.kind == HOLDS_NODE ||
                        (subject.kind == HOLDS_NODES && !is_named(survey->compiler, callee, "len"));
    return plain;
}

bool counts_daughters(const Compiler *compiler, const Syntax *targets, const Syntax *source) {
    return syntax_child_count(targets) == 2 && source->kind == SYNTAX_FIELD &&
           is_named(compiler, source, "daughters");
}

void survey_loop(Survey *survey, const Syntax *targets, const Syntax *source) {
    const Holding element = element_of(survey, survey_expression(survey, source));
    const bool is_counted = counts_daughters(survey->compiler, targets, source);
    survey->sees_all |= element.kind != HOLDS_PLAIN && targets->first->next != NULL && !is_counted;
    for_each_syntax (name, targets) {
        bind_name(survey, name->symbol, name->next == NULL ? element : plain);
    }
}

static Holding survey_name(Survey *survey, const Syntax *node) {
    const Binding *binding = find_binding(survey, node->symbol);
    survey->sees_text |=
        is_given_name(survey, node, "words") || is_given_name(survey, node, "tags");
    survey->sees_all |= is_given_name(survey, node, "nodes");
    return binding == NULL ? plain : binding->holding;
}

Holding survey_expression(Survey *survey, const Syntax *node) {
    const uint32_t bound = survey->bindings.count;
    switch (node->kind) {
    case SYNTAX_NAME:
        return survey_name(survey, node);
    case SYNTAX_FIELD:
        return survey_field(survey, node);
    case SYNTAX_CALL:
        return survey_call(survey, node);
    case SYNTAX_INDEX:
        survey_value(survey, node->first->next);
        return element_of(survey, survey_expression(survey, node->first));
    case SYNTAX_UNARY:
        survey_condition(survey, node->first);
        return plain;
    case SYNTAX_COMPREHENSION:
        survey_loop(survey, node->first->next, syntax_child(node, 2));
        survey_condition(survey, syntax_child(node, 3));
        survey_value(survey, node->first);
        survey->bindings.count = bound;
        return plain;
    default:
        for_each_syntax (part, node) {
            (node->kind == SYNTAX_IF && part == node->first ? survey_condition
                                                            : survey_value)(survey, part);
        }
        return plain;
    }
}
