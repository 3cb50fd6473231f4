/* Reads Prolog clauses by operator precedence. */
#include "lang/import/prolog.h"

#include <stdlib.h>
#include <utf8proc.h>

enum { PREFIX, INFIX, ALTERNATIVE_LEVEL = 1100, CLAUSE_LEVEL = 1200, ARGUMENT_LEVEL = 999 };

typedef struct {
    TextCursor cursor;
    Table operators; /* by name and PREFIX or INFIX: its level, and which sides may be as loose */
    Prologs variables;
    uint32_t depth;
} Parser;

bool prolog_is(const Context *context, const Prolog *term, const char *name, uint32_t arity) {
    return term->kind == PROLOG_COMPOUND && term->arity == arity &&
           strcmp(symbol_text(context, term->name), name) == 0;
}

static void define_operator(Parser *parser, uint32_t level, const char *type, Symbol name) {
    const bool is_prefix = type[0] == 'f';
    *table_at(&parser->operators, name, is_prefix ? PREFIX : INFIX) =
        level << 2 | (type[0] == 'y' ? 2U : 0U) | (type[is_prefix ? 1 : 2] == 'y' ? 1U : 0U);
}

static void define_standard_operators(Parser *parser) {
    static const struct {
        uint32_t level;
        const char *type, *names;
    } standard[] = {
        {1200, "xfx", ":- --> =>"},
        {1200, "fx", ":- ?-"},
        {1100, "xfy", "; |"},
        {1050, "xfy", "-> *->"},
        {1150, "fx", "dynamic discontiguous initialization multifile table"},
        {1000, "xfy", ","},
        {900, "fy", "\\+"},
        {700, "xfx", "= \\= == \\== @< @> @=< @>= =.. is =:= =\\= < > =< >="},
        {500, "yfx", "+ - /\\ \\/ xor"},
        {400, "yfx", "* / // mod rem div << >>"},
        {200, "xfx", "**"},
        {200, "xfy", "^ :"},
        {200, "fy", "- + \\"},
    };
    for (size_t i = 0; i < COUNT_OF(standard); i++) {
        Slice names = slice_of(standard[i].names);
        for (Slice name; slice_next_word(&names, &name);) {
            define_operator(parser, standard[i].level, standard[i].type,
                            symbol_intern(parser->cursor.context, name.start, name.length));
        }
    }
}

static void skip_layout(TextCursor *cursor) {
    for (;;) {
        cursor_skip_blanks(cursor);
        if (cursor_sees(cursor, "/*")) {
            const char *end =
                memmem(cursor->at + 2, (size_t)(cursor->end - cursor->at - 2), "*/", 2);
            if (end == NULL) {
                cursor_complain(cursor, "this comment is never closed");
            }
            cursor->at = end == NULL ? cursor->end : end + 2;
        } else if (*cursor->at == '%') {
            cursor_skip_line(cursor);
        } else if (!cursor_takes(cursor, "\n")) {
            return;
        }
    }
}

static bool sees_clause_end(const TextCursor *cursor) {
    return *cursor->at == '.' && strchr(" \t\r\n%", cursor->at[1]) != NULL;
}

static bool takes_token(TextCursor *cursor, const char *token) {
    skip_layout(cursor);
    return cursor_takes(cursor, token);
}

static Prolog *make(Parser *parser, Symbol name, Location location, Prolog *const *arguments,
                    uint32_t arity) {
    Prolog *term = arena_new(parser->cursor.scratch, Prolog);
    *term = (Prolog){PROLOG_COMPOUND,
                     name,
                     arity,
                     1,
                     location,
                     arena_copy(parser->cursor.scratch, arguments, arity * sizeof *arguments),
                     NULL};
    for (uint32_t i = 0; i < arity; i++) {
        if (arguments[i] == NULL) {
            return NULL;
        }
        term->depth = arguments[i]->depth >= term->depth ? arguments[i]->depth + 1 : term->depth;
    }
    if (term->depth > NESTING_LIMIT) {
        fail_on_nesting(parser->cursor.context, location);
    }
    return term;
}

/* Inside quotes, a doubled quote stands for one. */
static Symbol read_quoted(TextCursor *cursor) {
    Text text = {.arena = cursor->scratch};
    const char quote = *cursor->at;
    for (Slice part; cursor_read_quoted(cursor, &part); vector_push(text.arena, &text, quote)) {
        text_append(&text, part);
        if (*cursor->at != quote) {
            return symbol_of(cursor->context, text_string(&text));
        }
    }
    return NO_SYMBOL;
}

/* A name, a number, or a run of signs; NO_SYMBOL where there is none. */
static Symbol read_atom(TextCursor *cursor) {
    const char *start = cursor->at;
    if (cursor_sees_quote(cursor)) {
        return read_quoted(cursor);
    }
    if (cursor_takes(cursor, "→")) {
        return symbol_of(cursor->context, "-->");
    }
    while (cursor_takes_letter(cursor)) {
        const bool is_number = strspn(start, "0123456789") == (size_t)(cursor->at - start);
        cursor->at +=
            is_number && *cursor->at == '.' && cursor->at[1] >= '0' && cursor->at[1] <= '9';
    }
    if (cursor->at == start && !sees_clause_end(cursor)) {
        const size_t signs = strspn(start, "+-*/\\^<>=~:.?@#&$");
        cursor->at += signs > 0 ? signs : *start != '\0' && strchr("!;,|", *start) != NULL;
    }
    return cursor->at == start ? NO_SYMBOL : cursor_symbol(cursor, start);
}

static Prolog *read_term(Parser *parser, uint32_t level);

static Prolog *expect(Parser *parser, Prolog *term, const char *token, const char *what) {
    return term != NULL &&
                   (takes_token(&parser->cursor, token) || cursor_expected(&parser->cursor, what))
               ? term
               : NULL;
}

static bool read_arguments(Parser *parser, Prologs *arguments) {
    do {
        Prolog *argument = read_term(parser, ARGUMENT_LEVEL);
        if (argument == NULL) {
            return false;
        }
        vector_push(parser->cursor.scratch, arguments, argument);
    } while (takes_token(&parser->cursor, ","));
    return true;
}

static Prolog *read_list(Parser *parser, Location location) {
    Prolog *list = make(parser, SYMBOL_EMPTY_LIST, location, NULL, 0);
    Prologs elements = {0};
    if (takes_token(&parser->cursor, "]")) {
        return list;
    }
    if (!read_arguments(parser, &elements)) {
        return NULL;
    }
    list =
        expect(parser, takes_token(&parser->cursor, "|") ? read_term(parser, ARGUMENT_LEVEL) : list,
               "]", "',' or ']'");
    while (elements.count > 0) {
        list =
            make(parser, SYMBOL_LIST_CELL, location, (Prolog *[]){vector_pop(&elements), list}, 2);
    }
    return list;
}

static Prolog *find_variable(Parser *parser, Symbol name, Location location) {
    const bool is_anonymous = strcmp(symbol_text(parser->cursor.context, name), "_") == 0;
    for (uint32_t i = 0; i < parser->variables.count && !is_anonymous; i++) {
        if (parser->variables.items[i]->name == name) {
            return parser->variables.items[i];
        }
    }
    Prolog *variable = make(parser, name, location, NULL, 0);
    variable->kind = PROLOG_VARIABLE;
    vector_push(parser->cursor.scratch, &parser->variables, variable);
    return variable;
}

static bool sees_variable(const TextCursor *cursor) {
    Slice rest = {cursor->at, (size_t)(cursor->end - cursor->at)};
    const int32_t first = rest.length == 0 ? 0 : slice_next_character(&rest);
    return first == '_' || (first > 0 && utf8proc_category(first) == UTF8PROC_CATEGORY_LU);
}

static bool sees_operand(Parser *parser) {
    skip_layout(&parser->cursor);
    TextCursor ahead = parser->cursor;
    ahead.has_failed = true;
    const Symbol name = read_atom(&ahead);
    if (name == NO_SYMBOL) {
        return *ahead.at != '\0' && strchr("([{", *ahead.at) != NULL;
    }
    return cursor_sees_quote(&parser->cursor) ||
           table_get(&parser->operators, name, INFIX) == NONE ||
           table_get(&parser->operators, name, PREFIX) != NONE;
}

static Prolog *read_named(Parser *parser, Location location) {
    TextCursor *cursor = &parser->cursor;
    const bool is_variable = sees_variable(cursor);
    const bool is_quoted = cursor_sees_quote(cursor);
    const bool is_string = *cursor->at == '"' || cursor_sees(cursor, "“");
    const Symbol name = *cursor->at == ',' || *cursor->at == '|' ? NO_SYMBOL : read_atom(cursor);
    if (name == NO_SYMBOL) {
        cursor_expected(cursor, "a term");
        return NULL;
    }
    if (is_variable) {
        return find_variable(parser, name, location);
    }
    Prologs arguments = {0};
    const uint32_t prefix = is_quoted ? NONE : table_get(&parser->operators, name, PREFIX);
    if (cursor_takes(cursor, "(")) {
        return read_arguments(parser, &arguments)
                   ? expect(parser, make(parser, name, location, arguments.items, arguments.count),
                            ")", "',' or ')'")
                   : NULL;
    }
    if (prefix != NONE && sees_operand(parser)) {
        return make(parser, name, location,
                    (Prolog *[]){read_term(parser, (prefix >> 2) - 1 + (prefix & 1))}, 1);
    }
    Prolog *atom = make(parser, name, location, NULL, 0);
    atom->kind = is_string ? PROLOG_STRING : PROLOG_COMPOUND;
    return atom;
}

static Prolog *read_primary(Parser *parser) {
    TextCursor *cursor = &parser->cursor;
    skip_layout(cursor);
    const Location location = cursor_location(cursor);
    if (cursor_takes(cursor, "(")) {
        return expect(parser, read_term(parser, CLAUSE_LEVEL), ")", "',' or ')'");
    }
    if (cursor_takes(cursor, "{")) {
        if (takes_token(cursor, "}")) {
            return make(parser, SYMBOL_SET, location, NULL, 0);
        }
        Prolog *goal = expect(parser, read_term(parser, CLAUSE_LEVEL), "}", "',' or '}'");
        return make(parser, SYMBOL_SET, location, &goal, 1);
    }
    return cursor_takes(cursor, "[") ? read_list(parser, location) : read_named(parser, location);
}

/* A lexicon can be one clause with thousands of alternatives. So many are grouped by halves. */
static Prolog *join_alternatives(Parser *parser, Location location, Prolog **parts, uint32_t count,
                                 bool halves) {
    if (count == 1) {
        return parts[0];
    }
    const uint32_t first = halves ? count / 2 : 1;
    return make(
        parser, symbol_of(parser->cursor.context, ";"), location,
        (Prolog *[]){join_alternatives(parser, location, parts, first, halves),
                     join_alternatives(parser, location, parts + first, count - first, halves)},
        2);
}

/* The first part and the sign after it have been read. */
static Prolog *read_alternatives(Parser *parser, Prolog *first, Location location) {
    TextCursor *cursor = &parser->cursor;
    Prologs parts = {0};
    vector_push(cursor->scratch, &parts, first);
    do {
        Prolog *part = read_term(parser, ALTERNATIVE_LEVEL - 1);
        vector_push(cursor->scratch, &parts, part);
    } while (vector_last(&parts) != NULL && (takes_token(cursor, ";") || takes_token(cursor, "|")));
    return join_alternatives(parser, location, parts.items, parts.count,
                             parts.count > NESTING_LIMIT / 2);
}

static Prolog *read_term(Parser *parser, uint32_t level) {
    TextCursor *cursor = &parser->cursor;
    if (++parser->depth > NESTING_LIMIT) {
        fail_on_nesting(cursor->context, cursor_location(cursor));
    }
    Prolog *left = read_primary(parser);
    for (uint32_t left_level = 0; left != NULL;) {
        skip_layout(cursor);
        TextCursor ahead = *cursor;
        const Symbol name = cursor_sees_quote(cursor) ? NO_SYMBOL : read_atom(&ahead);
        const uint32_t infix = table_get(&parser->operators, name, INFIX);
        if (infix == NONE || infix >> 2 > level || left_level >= (infix >> 2) + (infix >> 1 & 1)) {
            break;
        }
        const Location location =
            left->kind == PROLOG_VARIABLE ? cursor_location(cursor) : left->location;
        cursor->at = ahead.at;
        left_level = infix >> 2;
        const bool is_alternative =
            left_level == ALTERNATIVE_LEVEL &&
            (name == symbol_of(cursor->context, ";") || name == symbol_of(cursor->context, "|"));
        left = is_alternative
                   ? read_alternatives(parser, left, location)
                   : make(parser, name, location,
                          (Prolog *[]){left, read_term(parser, left_level - 1 + (infix & 1))}, 2);
    }
    parser->depth--;
    return left;
}

static void obey_directive(Parser *parser, const Prolog *clause) {
    const Context *context = parser->cursor.context;
    if (!prolog_is(context, clause, ":-", 1) ||
        !prolog_is(context, clause->arguments[0], "op", 3)) {
        return;
    }
    Prolog *const *arguments = clause->arguments[0]->arguments;
    const long level = strtol(symbol_text(context, arguments[0]->name), NULL, 10);
    const char *type = symbol_text(context, arguments[1]->name);
    if (level < 1 || level > CLAUSE_LEVEL || strlen(type) != (type[0] == 'f' ? 2 : 3)) {
        return;
    }
    const Prolog *names = arguments[2];
    for (; names->name == SYMBOL_LIST_CELL; names = names->arguments[1]) {
        define_operator(parser, (uint32_t)level, type, names->arguments[0]->name);
    }
    define_operator(parser, (uint32_t)level, type, names->name);
}

Prologs prolog_read_clauses(Arena *arena, const Source *source) {
    Parser parser = {text_cursor_create(arena, source), {.arena = arena}, {0}, 0};
    TextCursor *cursor = &parser.cursor;
    Prologs clauses = {0};
    define_standard_operators(&parser);
    for (skip_layout(cursor); cursor->at < cursor->end; skip_layout(cursor)) {
        parser.variables.count = 0;
        Prolog *clause = read_term(&parser, CLAUSE_LEVEL);
        if (clause != NULL && sees_clause_end(cursor)) {
            vector_push(arena, &clauses, clause);
            obey_directive(&parser, clause);
        } else {
            cursor_expected(cursor, "a comma, or the full stop that ends a clause");
        }
        while (cursor->at < cursor->end && !sees_clause_end(cursor)) {
            cursor->at++;
        }
        cursor_takes(cursor, ".");
        cursor->has_failed = false;
    }
    fail_if_diagnosed(cursor->context);
    return clauses;
}
