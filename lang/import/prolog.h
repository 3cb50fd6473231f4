/* Prolog's terms, as ISO Prolog writes them, for the reader of definite clause grammars. */
#ifndef VLOT_IMPORT_PROLOG_H
#define VLOT_IMPORT_PROLOG_H

#include "lang/import/cursor.h"

/* A list is cells named SYMBOL_LIST_CELL that end in SYMBOL_EMPTY_LIST. */
typedef struct Prolog {
    enum { PROLOG_VARIABLE, PROLOG_COMPOUND, PROLOG_STRING } kind; /* an atom has no arguments */
    Symbol name;
    uint32_t arity, depth;
    Location location;
    struct Prolog **arguments;
    struct Prolog *binding; /* of a variable; each variable of a clause is one node */
} Prolog;

typedef VECTOR(Prolog *) Prologs;

/* Reports all syntax errors, and then fails. It obeys `:- op(...)`. */
Prologs prolog_read_clauses(Arena *arena, const Source *source);

bool prolog_is(const Context *context, const Prolog *term, const char *name, uint32_t arity);

#endif
