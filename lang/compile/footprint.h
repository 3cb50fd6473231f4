/*
 * Works out a feature template's *footprint*: which fields it reads, and how many levels below a
 * node. A template with a bounded footprint can be scored on the packed forest; others need
 * reranking.
 */
#ifndef VLOT_COMPILE_FOOTPRINT_H
#define VLOT_COMPILE_FOOTPRINT_H

#include "lang/compile/compiler.h"
#include "runtime/rank/templates.h"

/*
 * The abstract value of an expression: a node `level` levels below the template's own node, a list
 * of such nodes, or a plain value that leads to no node.
 */
typedef struct {
    enum { HOLDS_PLAIN, HOLDS_NODE, HOLDS_NODES } kind;
    uint32_t level;
} Holding;

typedef struct {
    Symbol name;
    Holding holding;
} Binding;

/* The state of the analysis of one template. */
typedef struct {
    Compiler *compiler;
    VECTOR(Binding) bindings; /* the names that the template has bound so far */
    Footprint footprint;
    VECTOR(const Syntax *) heights; /* the COUNT of each `ancestors(COUNT)` */
    bool sees_text, sees_all; /* it reads `words` or `tags`; no footprint bounds what it reads */
} Survey;

const Binding *find_binding(const Survey *survey, Symbol name);
bool is_named(const Compiler *compiler, const Syntax *node, const char *name);

/* Whether the node is the predefined name `name`, such as `words`, and is not shadowed. */
bool is_given_name(const Survey *survey, const Syntax *node, const char *name);

/* Notes what the expression reads, and returns what it gives. */
Holding survey_expression(Survey *survey, const Syntax *node);

/* Surveys an expression whose value escapes. If that value is a node, any depth may be read. */
void survey_value(Survey *survey, const Syntax *node);

/* Surveys an expression of which only the truth is used. */
void survey_condition(Survey *survey, const Syntax *node);

/* Binds the names of `for TARGETS in SOURCE`. */
void survey_loop(Survey *survey, const Syntax *targets, const Syntax *source);
void bind_name(Survey *survey, Symbol name, Holding holding);

/* Whether the loop is `for (position, daughter) in NODE.daughters`. */
bool counts_daughters(const Compiler *compiler, const Syntax *targets, const Syntax *source);

#endif
