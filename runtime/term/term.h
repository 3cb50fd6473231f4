/*
 * Terms as they are written and shown: immutable, and stored flat in prefix order, so that one is
 * copied, hashed and compared as a block of bytes. Bags, trees and the parts of rules have the same
 * form. Unification works on another form, in heap.h.
 */
#ifndef VLOT_TERM_TERM_H
#define VLOT_TERM_TERM_H

#include "runtime/base/text.h"

typedef enum {
    TERM_VARIABLE,  /* the symbol is its name; NO_SYMBOL for `_` */
    TERM_CONSTANT,  /* also a bare name */
    TERM_CHOICE,    /* children: the alternatives */
    TERM_STRUCTURE, /* children: the name, at most one ARGUMENTS, any number of FEATUREs */
    TERM_ARGUMENTS,
    TERM_FEATURE,  /* the symbol is its name; one child, the value */
    TERM_BOTH,     /* children: terms that describe one value */
    TERM_LIST,     /* children: the elements, then the tail if flagged */
    TERM_BAG,      /* children: predicates */
    TERM_TREE,     /* the symbol is the rule's name; children: the category, then the daughters */
    TERM_WORD,     /* in a tree whose words are out of order, the flags are its position from 1 */
    TERM_SEQUENCE, /* children: daughters, or the parts of a declaration */
    TERM_GROUP,    /* children: SEQUENCEs, of which one is chosen */
    TERM_HEAD,     /* one child: the daughter marked with `^` */
    /* These two are in rules as they are written. A link's symbol is its name, and its flags are a
     * component from 1, or 0. It can have a category, and then a SEQUENCE: the daughters that it
     * names, or what stands at its foot. */
    TERM_LINK,
    TERM_GAP,
    TERM_HOLE, /* a splice that is not filled yet; the symbol is its number */
} TermKind;

enum {
    TERM_HAS_TAIL = 1, /* LIST */
    TERM_CLOSED = 1,   /* CONSTANT: never an open structure or a type, whatever has its name */
    TERM_VERBATIM = 2, /* CONSTANT: a reduced formula, shown without quotes */
    TERM_RAW = 1,      /* SEQUENCE: words as someone typed them, which are not tokens yet */
    TERM_NEGATED = 1,  /* CHOICE: any other value of the same sort or type */
    TERM_DECLARED = 1, /* FEATURE: the type that has it here introduces it */
    TERM_OPTIONAL = 1, /* GROUP */
    TERM_REPEATED = 2, /* GROUP */
};

/*
 * One node of a term. Its descendants follow it in memory, so a pointer to a node is also the whole
 * subterm: the first child is at `term + 1`, and the next sibling at `term + size`.
 */
typedef struct {
    uint16_t kind;
    uint16_t flags;
    Symbol symbol;
    uint32_t size; /* in nodes: this one and its descendants */
} Term;

typedef VECTOR(const Term *) Terms;

static inline const Term *term_after(const Term *term) {
    return term + term->size;
}

#define for_each_child(child, parent)                                                              \
    for (const Term *child = (parent) + 1; child < term_after(parent); child = term_after(child))
#define for_each_node(node, root) for (const Term *node = (root); node < term_after(root); node++)

uint32_t term_child_count(const Term *term);
const Term *term_child(const Term *term, uint32_t position);
bool term_equal(const Term *left, const Term *right);

/* Orders terms by their spelling. */
int term_compare(const Context *context, const Term *left, const Term *right);
void terms_sort(Arena *arena, const Term **terms, uint32_t count);

/* These look through BOTH, and give NO_SYMBOL or NULL where the part is open. */
Symbol term_name(const Term *term);
const Term *term_arguments(const Term *term);
const Term *term_feature(const Term *term, Symbol feature);

bool term_is_ground(const Term *term);

/* Adds the occurrences of each named variable to its count in `uses`. The term may be NULL. */
void count_variables(Table *uses, const Term *term);

/* A feature that a sorted STRUCTURE has twice, or NO_SYMBOL. */
Symbol term_repeated_feature(const Term *term);

/* Writes terms in prefix order. The first term begins at `items`, which moves as it grows. */
typedef struct {
    Arena *arena;
    Term *items;
    uint32_t count, capacity;
} TermBuilder;

/* `term_open` returns the mark that `term_close` takes once the children are added. */
uint32_t term_open(TermBuilder *builder, TermKind kind, Symbol symbol);
void term_close(TermBuilder *builder, uint32_t mark);
void term_add_leaf(TermBuilder *builder, TermKind kind, Symbol symbol);
void term_add(TermBuilder *builder, const Term *term);
void term_add_children(TermBuilder *builder, const Term *term);

/* Opens a node with the kind, flags and symbol of `model`. */
uint32_t term_open_like(TermBuilder *builder, const Term *model);

/*
 * Closes a STRUCTURE or CHOICE with its features or alternatives in alphabetical order. Paths that
 * begin alike become one: `a.b=1, a.c=2` is `a=[b=1, c=2]`.
 */
void term_close_sorted(TermBuilder *builder, uint32_t mark);

/* If the closed CHOICE at `mark` has just one alternative, puts that in its place. */
void term_drop_single_choice(TermBuilder *builder, uint32_t mark);

/* Removes the node at `mark`, so that its children become its parent's. */
void term_dissolve(TermBuilder *builder, uint32_t mark);

static inline bool term_is_nameless(const Term *term) {
    return term->kind == TERM_STRUCTURE && term[1].kind == TERM_VARIABLE &&
           term[1].symbol == NO_SYMBOL && (term->size == 2 || term[2].kind == TERM_FEATURE);
}

/* Adds one WORD for each word of the text. */
void term_add_words(TermBuilder *builder, Slice text);

/* A SEQUENCE of the words of a text, which need not be in NFC yet. */
const Term *term_of_words(Arena *arena, Slice text, Location start);

/* The same, marked as RAW, so that a grammar cuts it into tokens in its own way. */
const Term *term_of_text(Arena *arena, Slice text, Location start);

const Term *term_copy(Arena *arena, const Term *term);

/* Writes the term as vlot reads it; a tree as `(category daughter ...)`. */
void term_print(Text *text, const Term *term);
/* Writes a SEQUENCE of words, with spaces between. */
void term_print_words(Text *text, const Term *words);
const char *term_string(Arena *arena, const Term *term);

#endif
