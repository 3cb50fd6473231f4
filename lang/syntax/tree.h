/* The syntax tree. All nodes have one type; each kind's comment gives its children. */
#ifndef VLOT_SYNTAX_TREE_H
#define VLOT_SYNTAX_TREE_H

#include "runtime/base/source.h"

typedef enum {
    SYNTAX_NOTHING, /* an optional part that is left out */
    SYNTAX_GROUP,   /* any number of children */

    /* Expressions */
    SYNTAX_NIL,
    SYNTAX_BOOLEAN,       /* the detail is its value */
    SYNTAX_NUMBER,        /* the symbol is its spelling */
    SYNTAX_STRING,        /* the symbol is its contents */
    SYNTAX_INTERPOLATION, /* parts */
    SYNTAX_NAME,
    SYNTAX_VARIABLE, /* `?x`; without a symbol, `_` */
    SYNTAX_LIST,
    SYNTAX_COMPREHENSION, /* element, targets, source, condition */
    SYNTAX_MAP,           /* key, value, ... */
    SYNTAX_UNARY,         /* the detail is its opcode */
    SYNTAX_BINARY,
    SYNTAX_REVERSED, /* a binary opcode whose operands change places */
    SYNTAX_AND,
    SYNTAX_OR,
    SYNTAX_INDEX,        /* container, index */
    SYNTAX_FIELD,        /* container */
    SYNTAX_CALL,         /* function, arguments... */
    SYNTAX_NAMED,        /* an argument's value, or a parameter's default */
    SYNTAX_FUNCTION,     /* parameters, body */
    SYNTAX_IF,           /* condition, block, else */
    SYNTAX_MATCH,        /* subject, arms... */
    SYNTAX_ARM,          /* pattern, guard, body */
    SYNTAX_BLOCK,        /* statements */
    SYNTAX_TERM_LITERAL, /* a term or a BAG */

    /* Statements */
    SYNTAX_LET,    /* targets, value; the detail is whether it is private */
    SYNTAX_DEFINE, /* function; the detail is whether it is private */
    SYNTAX_ASSIGN, /* target, value; the detail is an opcode for `+=` and the like, or 0 */
    SYNTAX_FOR,    /* targets, source, block */
    SYNTAX_WHILE,  /* condition, block */
    SYNTAX_BREAK,
    SYNTAX_CONTINUE,
    SYNTAX_RETURN, /* value */
    SYNTAX_THROW,  /* value */
    SYNTAX_TRY,    /* block, name, block */
    SYNTAX_IMPORT, /* path; the symbol is the name that it gets, if one is given */

    /* Declarations */
    SYNTAX_GRAMMAR,   /* block */
    SYNTAX_LEXICON,   /* block; without a symbol, it is part of its grammar */
    SYNTAX_SYNC,      /* block */
    SYNTAX_EXTEND,    /* grammar, block */
    SYNTAX_START,     /* term */
    SYNTAX_SORT,      /* name, term */
    SYNTAX_USE,       /* expression */
    SYNTAX_DEFAULT,   /* term */
    SYNTAX_HEAD,      /* names */
    SYNTAX_SET,       /* terms */
    SYNTAX_SPELL,     /* name, and then a stem and a form for each change */
    SYNTAX_TYPE,      /* its name with what it declares, its supertypes, a GROUP of subtypes */
    SYNTAX_RULE,      /* name, mother, sides...; the detail is whether it is lexical */
    SYNTAX_ENTRY,     /* parts, each a GROUP of its name, its mother and one side */
    SYNTAX_TEMPLATES, /* a BLOCK of TEMPLATE, USE and LET */
    SYNTAX_TEMPLATE,  /* a GROUP of clauses (FOR, LET or a condition), then head and value, or a
                         BLOCK */
    SYNTAX_SIDE,      /* daughters or words, predicates, test, weights, any YIELDs */
    SYNTAX_TEST,      /* expression; the symbol is its text */

    /* Terms, besides NAME, NUMBER, STRING, INTERPOLATION and VARIABLE */
    SYNTAX_SPLICE,    /* expression */
    SYNTAX_STRUCTURE, /* name, perhaps ARGUMENTS, perhaps a GROUP of features */
    SYNTAX_ARGUMENTS,
    SYNTAX_FEATURE, /* name, value; the detail has the Term's flags */
    SYNTAX_CHOICE,  /* likewise */
    SYNTAX_BOTH,
    SYNTAX_TERM_LIST, /* elements; the detail says whether the last is the tail */
    SYNTAX_BAG,
    SYNTAX_DAUGHTERS,
    SYNTAX_OPTIONS,       /* DAUGHTERS...; the detail has the flags of a TERM_GROUP */
    SYNTAX_HEAD_DAUGHTER, /* term */
    SYNTAX_YIELD,         /* strings, splices, LINKs, GAPs and YIELD_TREEs */
    SYNTAX_YIELD_TREE,    /* label, YIELD */
    SYNTAX_LINK, /* perhaps a category, and a YIELD or DAUGHTERS; the symbol is its name, and the
                    detail its component */
    SYNTAX_GAP,
    SYNTAX_TREE_PATTERN, /* category, DAUGHTERS */
} SyntaxKind;

typedef struct Syntax {
    uint8_t kind, detail;
    bool follows_comma;
    uint16_t depth; /* limited, so that all walks over the tree may recurse */
    uint32_t offset;
    Symbol symbol;
    struct Syntax *first, *next;
} Syntax;

#define for_each_syntax(child, parent)                                                             \
    for (const Syntax *child = (parent)->first; child != NULL; child = child->next)

const Syntax *syntax_child(const Syntax *node, uint32_t position);
uint32_t syntax_child_count(const Syntax *node);

typedef enum { GOAL_FILE, GOAL_TERM, GOAL_BAG, GOAL_DECLARATIONS } SyntaxGoal;

/* Reports all the errors that it can find, and then fails. */
const Syntax *parse_source(Arena *arena, const Source *source, SyntaxGoal goal);

/* fragment.c, for what is typed at a prompt: whether it belongs in a grammar, and whether more must
 * follow. */
bool is_declaration(Context *context, Slice text);
bool is_active(Context *context, Slice text);

#endif
