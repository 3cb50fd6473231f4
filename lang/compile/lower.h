/* Turns the syntax of terms and daughters into Terms, with a HOLE for each splice. */
#ifndef VLOT_COMPILE_LOWER_H
#define VLOT_COMPILE_LOWER_H

#include "lang/syntax/tree.h"
#include "runtime/term/term.h"

typedef VECTOR(const Syntax *) SyntaxList;

/*
 * A term under construction. Its splices (`$x`) have values only at run time, so the compiler emits
 * code that fills the holes then.
 */
typedef struct {
    const Source *source;
    TermBuilder builder;
    SyntaxList splices;     /* the expression for each hole */
    bool is_pattern;        /* of a `match`, where daughters are not a rule's */
    bool declares_features; /* at the top of a type's own brackets */
} Lowering;

/* Adds a term, a BAG or a TREE_PATTERN. */
void lower_term(Lowering *lowering, const Syntax *node);

/* Adds a SEQUENCE. */
void lower_daughters(Lowering *lowering, const Syntax *daughters);

/* Adds one side of a synchronous rule: its words, links and trees. */
void lower_yield(Lowering *lowering, const Syntax *yield);

/* Adds a GROUP with a SEQUENCE for each of an entry's spellings. */
void lower_spellings(Lowering *lowering, const Syntax *spellings);

/* Adds a SEQUENCE of variables. */
void lower_variables(Lowering *lowering, const Symbols *variables);

#endif
