/*
 * What the three stages of reading share. The scanner cuts the text into tokens, and knows only
 * whether it is inside a string. The layout then decides what each token is where it stands, which
 * keeps the parser free of conflicts and of feedback.
 */
#ifndef VLOT_SYNTAX_READER_H
#define VLOT_SYNTAX_READER_H

#include "lang/syntax/tree.h"

typedef struct {
    uint32_t start, end;
} Span;

typedef struct {
    int kind;
    Span span;
    Symbol symbol;
    bool begins_line;
} Token;

typedef enum { NEST_BLOCK, NEST_ARMS, NEST_BRACKET } NestKind;

/* One open bracket or block. */
typedef struct {
    NestKind kind;
    Token opening;
    Token statement;           /* the first token of the current one */
    bool in_statement;         /* that token has been read */
    bool in_terms;             /* keywords are names here, and `<` is a bracket */
    bool in_rule;              /* or in an entry */
    bool lacks_colon;          /* an entry has had its `as`, and not yet its colon */
    bool is_declaring;         /* inside a grammar or lexicon */
    bool is_sync, awaits_sync; /* inside a synchronous grammar, or just before its block */
    bool awaits_arms, awaits_declarations;
} Nest;

typedef struct {
    Context *context;
    Arena *arena;
    const Source *source;

    void *scanner;
    uint32_t offset;
    Token scanned;
    Text string;
    Numbers interpolations; /* for each open one, how many brackets are open in it */
    bool at_line_start;
    uint32_t faulty_line; /* the last on which the scanner found an error */

    VECTOR(Nest) nests;
    Token previous; /* the last that the parser got; it has not yet opened or closed anything */
    Token raw;      /* the same, as it was scanned */
    VECTOR(Token) ahead, passed; /* the next is last; those that a look further ahead has taken */
    int first_token;             /* tells the parser its goal */
    bool starts_declaring;
    bool last_goes_on; /* the token before `previous` asks for another line */
    bool closed_group;
    bool must_recover;

    Syntax *result;
} Reader;

static inline Location reader_place(const Reader *reader, uint32_t offset) {
    return (Location){reader->source, offset};
}

/* scanner.l */
void scanner_open(Reader *reader);
Token scanner_next(Reader *reader);

/* layout.c. After a syntax error, the next token ends the statement that had it. */
Token layout_next(Reader *reader);

/* tree.c */
typedef struct {
    Syntax *first, *last;
} Chain;

Chain chain_add(Chain chain, Syntax *node);
Syntax *syntax_leaf(Reader *reader, SyntaxKind kind, Span span, Symbol symbol);
Syntax *syntax_over(Reader *reader, SyntaxKind kind, Span span, Chain children);

/* A child that is NULL becomes NOTHING. */
Syntax *syntax_node(Reader *reader, SyntaxKind kind, Span span, size_t count,
                    Syntax *const *children);

/* complaint.c */
void report_syntax_error(Reader *reader, const char *const *expected, size_t count);

#endif
