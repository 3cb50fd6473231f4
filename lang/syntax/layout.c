/*
 * Decides what each token is where it stands: whether a line break ends a statement, whether a name
 * is a keyword, and which kind of bracket opens. It follows the nesting, and within each nest
 * whether terms or script are being written.
 */
#include "lang/syntax/parser.h"
#include "runtime/base/diagnostic.h"

#include <string.h>

typedef struct {
    const char *spelling;
    int kind;
} Keyword;

static const Keyword reserved[] = {
    {"and", TOKEN_AND},       {"break", TOKEN_BREAK},
    {"catch", TOKEN_CATCH},   {"continue", TOKEN_CONTINUE},
    {"else", TOKEN_ELSE},     {"false", TOKEN_FALSE},
    {"fn", TOKEN_FN},         {"for", TOKEN_FOR},
    {"if", TOKEN_IF},         {"import", TOKEN_IMPORT},
    {"in", TOKEN_IN},         {"let", TOKEN_LET},
    {"match", TOKEN_MATCH},   {"nil", TOKEN_NIL},
    {"not", TOKEN_NOT},       {"or", TOKEN_OR},
    {"return", TOKEN_RETURN}, {"throw", TOKEN_THROW},
    {"true", TOKEN_TRUE},     {"try", TOKEN_TRY},
    {"where", TOKEN_WHERE},   {"while", TOKEN_WHILE},
    {NULL, TOKEN_NAME},
};

/* These are keywords only where they begin a declaration, so `let rule = ...` is fine. */
static const Keyword declarations[] = {
    {"default", TOKEN_DEFAULT}, {"extend", TOKEN_EXTEND},      {"grammar", TOKEN_GRAMMAR},
    {"head", TOKEN_HEAD},       {"lexicon", TOKEN_LEXICON},    {"rule", TOKEN_RULE},
    {"sort", TOKEN_SORT},       {"start", TOKEN_START},        {"use", TOKEN_USE},
    {"sync", TOKEN_SYNC},       {"features", TOKEN_TEMPLATES}, {"set", TOKEN_SET},
    {"spell", TOKEN_SPELL},     {"type", TOKEN_TYPE},          {NULL, TOKEN_NAME},
};

static const Keyword literals[] = {{"term", TOKEN_TERM}, {"sem", TOKEN_SEM}, {NULL, TOKEN_NAME}};

static bool spells(const Reader *reader, Token token, const char *word) {
    return token.kind == TOKEN_NAME &&
           strcmp(symbol_text(reader->context, token.symbol), word) == 0;
}

static int look_up(const Reader *reader, Token token, const Keyword *keyword) {
    while (keyword->spelling != NULL && !spells(reader, token, keyword->spelling)) {
        keyword++;
    }
    return keyword->kind;
}

static bool is_among(int kind, const int *kinds) {
    while (*kinds != TOKEN_END && *kinds != kind) {
        kinds++;
    }
    return *kinds != TOKEN_END;
}

#define IS_ONE_OF(kind, ...) is_among(kind, (const int[]){__VA_ARGS__, TOKEN_END})

static Token peek(Reader *reader) {
    if (reader->ahead.count == 0) {
        const Token token = scanner_next(reader);
        vector_push(reader->arena, &reader->ahead, token);
    }
    return vector_last(&reader->ahead);
}

static Token take(Reader *reader) {
    const Token token = peek(reader);
    reader->ahead.count--;
    return token;
}

static void put_back(Reader *reader, Token token) {
    vector_push(reader->arena, &reader->ahead, token);
}

static Nest *innermost(const Reader *reader) {
    return &vector_last(&reader->nests);
}

static void open_nest(Reader *reader, Nest nest) {
    if (reader->nests.count > NESTING_LIMIT) {
        fail_on_nesting(reader->context, reader_place(reader, reader->previous.span.start));
    }
    nest.opening = reader->previous;
    vector_push(reader->arena, &reader->nests, nest);
}

static void open_block(Reader *reader) {
    Nest *outer = innermost(reader);
    const Nest block = {
        .kind = outer->awaits_arms ? NEST_ARMS : NEST_BLOCK,
        .in_terms = outer->awaits_arms,
        .is_declaring = outer->is_declaring || outer->awaits_declarations,
        .is_sync = outer->awaits_declarations ? outer->awaits_sync : outer->is_sync,
    };
    outer->awaits_arms = outer->awaits_declarations = false;
    open_nest(reader, block);
}

static void end_statement(Nest *nest) {
    nest->in_statement = nest->in_rule = nest->awaits_arms = nest->awaits_declarations = false;
    nest->lacks_colon = false;
    nest->in_terms = nest->kind == NEST_ARMS;
}

static void follow_modes(Nest *nest, int kind) {
    nest->lacks_colon = kind == TOKEN_AS || (nest->lacks_colon && kind != ':');
    if (kind == TOKEN_NEWLINE ? nest->kind != NEST_BRACKET
                              : kind == ',' && nest->kind == NEST_ARMS && !nest->in_terms) {
        end_statement(nest);
    } else if (IS_ONE_OF(kind, TOKEN_RULE, TOKEN_SYNC_RULE, TOKEN_ENTRY)) {
        nest->in_terms = nest->in_rule = true;
    } else if (IS_ONE_OF(kind, TOKEN_START, TOKEN_SORT, TOKEN_DEFAULT, TOKEN_HEAD, TOKEN_SET,
                         TOKEN_SPELL, TOKEN_TYPE) ||
               (nest->in_rule && (kind == '|' || kind == TOKEN_WITH))) {
        nest->in_terms = true;
    } else if (IS_ONE_OF(kind, TOKEN_WHERE, '@', TOKEN_GIVES)) {
        nest->in_terms = false;
    } else if (IS_ONE_OF(kind, TOKEN_GRAMMAR, TOKEN_LEXICON, TOKEN_EXTEND, TOKEN_SYNC)) {
        nest->awaits_declarations = true;
        nest->awaits_sync = kind == TOKEN_SYNC;
    } else if (kind == TOKEN_MATCH) {
        nest->awaits_arms = true;
    }
}

/* Takes effect only once the parser has accepted the token, so an error leaves the nesting sound.
 */
static void follow(Reader *reader, int kind) {
    Nest *nest = innermost(reader);
    const bool in_terms = nest->in_terms;
    if (kind == TOKEN_NAME || kind == TOKEN_VARIABLE) {
        return;
    }
    if (kind == '{') {
        open_block(reader);
    } else if (IS_ONE_OF(kind, TOKEN_GOAL_TERM, TOKEN_GOAL_BAG, TOKEN_PREDICATES)) {
        open_nest(reader, (Nest){.kind = NEST_BRACKET, .in_terms = true});
    } else if (IS_ONE_OF(kind, TOKEN_MAP, TOKEN_SPLICE, TOKEN_STRING_START)) {
        open_nest(reader, (Nest){.kind = NEST_BRACKET});
    } else if (IS_ONE_OF(kind, '(', '[', TOKEN_ARGUMENTS, TOKEN_FEATURES) ||
               (in_terms && kind == '<')) {
        open_nest(reader, (Nest){.kind = NEST_BRACKET, .in_terms = in_terms});
    } else if (IS_ONE_OF(kind, ')', ']', '}', TOKEN_STRING_END) || (in_terms && kind == '>')) {
        /* Brackets may follow `f(x)` or `$(x)` in a term, but not a group of daughters. */
        reader->closed_group = nest->opening.kind == '(';
        reader->nests.count -= reader->nests.count > 1;
    } else {
        follow_modes(nest, kind);
    }
}

static bool ends_expression(int kind) {
    return IS_ONE_OF(kind, TOKEN_NAME, TOKEN_NUMBER, TOKEN_STRING, TOKEN_STRING_END, TOKEN_VARIABLE,
                     TOKEN_NIL, TOKEN_TRUE, TOKEN_FALSE, TOKEN_ANONYMOUS, ')', ']', '}');
}

static bool line_goes_on(const Reader *reader, Token next) {
    const Nest *nest = innermost(reader);
    const int last = reader->previous.kind;
    if (IS_ONE_OF(last, TOKEN_ARROW, TOKEN_GIVES, TOKEN_PAIRS_WITH, '|', ',', '&', '=', ':', '@',
                  TOKEN_WHERE, TOKEN_WITH, TOKEN_APPEND) ||
        IS_ONE_OF(next.kind, '|', '&', '@', '.', TOKEN_ARROW, TOKEN_GIVES, TOKEN_PAIRS_WITH) ||
        spells(reader, next, "where") || spells(reader, next, "else") ||
        spells(reader, next, "catch") || (nest->in_rule && spells(reader, next, "with"))) {
        return true;
    }
    if (nest->in_terms) {
        return nest->in_rule && IS_ONE_OF(next.kind, '{', '=', '~');
    }
    return (nest->awaits_declarations && next.kind == '{') ||
           IS_ONE_OF(last, '+', '-', '*', '/', '%', '<', '>', '.', TOKEN_FLOOR_DIVIDE, TOKEN_POWER,
                     TOKEN_EQUAL, TOKEN_NOT_EQUAL, TOKEN_AT_MOST, TOKEN_AT_LEAST, TOKEN_AND,
                     TOKEN_OR, TOKEN_IN, TOKEN_ADD_TO, TOKEN_SUBTRACT_FROM, TOKEN_MULTIPLY_BY,
                     TOKEN_DIVIDE_BY);
}

static int classify_in_terms(const Reader *reader, Token token) {
    const Nest *nest = innermost(reader);
    const Token last = reader->previous;
    const bool touches =
        last.span.end == token.span.start && !(last.kind == ')' && reader->closed_group) &&
        IS_ONE_OF(last.kind, TOKEN_NAME, TOKEN_NUMBER, TOKEN_VARIABLE, TOKEN_ANONYMOUS,
                  TOKEN_STRING, TOKEN_STRING_END, TOKEN_SPLICED_NAME, ')');
    switch (token.kind) {
    case '(':
        return touches ? TOKEN_ARGUMENTS : '(';
    case '[':
        return touches ? TOKEN_FEATURES : '[';
    case '{':
        return TOKEN_PREDICATES;
    case TOKEN_NUMBERED_NAME:
        return TOKEN_NAME;
    default:
        return nest->kind != NEST_BRACKET && spells(reader, token, "where") ? TOKEN_WHERE
                                                                            : token.kind;
    }
}

static bool begins_declaration(Reader *reader, Token token) {
    const Token next = peek(reader);
    if (!innermost(reader)->is_declaring) {
        return IS_ONE_OF(next.kind, TOKEN_NAME, TOKEN_NUMBER, TOKEN_STRING) && !next.begins_line &&
               look_up(reader, next, reserved) == TOKEN_NAME;
    }
    /* These are common as a script's own names, so only a name or a splice may follow. */
    if (IS_ONE_OF(look_up(reader, token, declarations), TOKEN_SET, TOKEN_SPELL, TOKEN_TYPE)) {
        return !next.begins_line && look_up(reader, next, reserved) == TOKEN_NAME &&
               IS_ONE_OF(next.kind, TOKEN_NAME, TOKEN_NUMBERED_NAME, TOKEN_NUMBER, TOKEN_STRING,
                         TOKEN_STRING_START, TOKEN_SPLICED_NAME, TOKEN_SPLICE);
    }
    const bool touches = next.span.start == token.span.end;
    return !IS_ONE_OF(next.kind, '=', '.', TOKEN_ADD_TO) &&
           !(touches && IS_ONE_OF(next.kind, '(', '['));
}

static int classify_name(Reader *reader, Token token, bool begins_statement) {
    const Nest *nest = innermost(reader);
    if (reader->previous.kind == '.') {
        return TOKEN_NAME;
    }
    if (reader->previous.kind == TOKEN_LEXICAL) {
        return TOKEN_RULE;
    }
    if (begins_statement && spells(reader, token, "lexical") && !nest->is_sync &&
        spells(reader, peek(reader), "rule") && !peek(reader).begins_line) {
        return TOKEN_LEXICAL;
    }
    if (begins_statement && look_up(reader, token, declarations) != TOKEN_NAME &&
        begins_declaration(reader, token)) {
        const int kind = look_up(reader, token, declarations);
        return kind == TOKEN_RULE && nest->is_sync ? TOKEN_SYNC_RULE : kind;
    }
    if (begins_statement && spells(reader, token, "foreign") &&
        spells(reader, peek(reader), "fn")) {
        return TOKEN_FOREIGN;
    }
    if (begins_statement && spells(reader, token, "private") && !peek(reader).begins_line &&
        IS_ONE_OF(look_up(reader, peek(reader), reserved), TOKEN_FN, TOKEN_LET)) {
        return TOKEN_PRIVATE;
    }
    if (look_up(reader, token, literals) != TOKEN_NAME && peek(reader).kind == '{' &&
        !nest->awaits_declarations) {
        return look_up(reader, token, literals);
    }
    if (nest->statement.kind == TOKEN_IMPORT && spells(reader, token, "as")) {
        return TOKEN_AS;
    }
    return look_up(reader, token, reserved);
}

static int classify(Reader *reader, Token token, bool begins_statement) {
    const Nest *nest = innermost(reader);
    const int last = reader->previous.kind;
    if (nest->in_rule && nest->statement.kind == TOKEN_ENTRY && last != ':' &&
        spells(reader, token, "with")) {
        return TOKEN_WITH;
    }
    if (nest->in_rule && nest->statement.kind == TOKEN_ENTRY && nest->in_terms &&
        IS_ONE_OF(last, TOKEN_STRING, TOKEN_STRING_END, TOKEN_VARIABLE, TOKEN_SPLICED_NAME, ')') &&
        spells(reader, token, "as")) {
        return TOKEN_AS;
    }
    if (nest->in_terms) {
        return classify_in_terms(reader, token);
    }
    if (token.kind == TOKEN_NAME) {
        return classify_name(reader, token, begins_statement);
    }
    if (token.kind != '{') {
        return token.kind;
    }
    if (last == TOKEN_TERM || last == TOKEN_SEM) {
        return TOKEN_PREDICATES;
    }
    const bool is_block = ends_expression(last) ||
                          IS_ONE_OF(last, TOKEN_ELSE, TOKEN_TRY, TOKEN_CATCH, TOKEN_LEXICON) ||
                          (last == TOKEN_GIVES && nest->kind == NEST_ARMS);
    return is_block ? '{' : TOKEN_MAP;
}

static uint32_t column_of(const Reader *reader, Token token) {
    const Position position = locate(reader_place(reader, token.span.start));
    return (uint32_t)strspn(position.before.start, " \t");
}

/* Skips to the next line that is indented no further than the statement that has the error. */
static void recover(Reader *reader) {
    while (reader->nests.count > 1 && innermost(reader)->kind != NEST_BLOCK) {
        reader->nests.count--;
    }
    const Token first = innermost(reader)->statement;
    const uint32_t indentation = column_of(reader, first);
    if (reader->previous.span.end > reader->previous.span.start) {
        put_back(reader, reader->raw);
    }
    for (Token next = peek(reader); next.kind != TOKEN_END; next = peek(reader)) {
        const bool closes = IS_ONE_OF(next.kind, ')', ']', '}');
        if (next.begins_line && next.span.start > first.span.start &&
            column_of(reader, next) + closes <= indentation) {
            break;
        }
        take(reader);
    }
}

static Token give(Reader *reader, Token token) {
    Nest *nest = innermost(reader);
    if (!nest->in_statement && token.kind != TOKEN_NEWLINE) {
        nest->in_statement = true;
        nest->statement = token;
    }
    reader->previous = token;
    return token;
}

/* A token that is not in the text has no width. */
static Token give_mark(Reader *reader, int kind, uint32_t offset) {
    return give(reader, (Token){.kind = kind, .span = {offset, offset}});
}

/* The token after the one that is next; a string with insertions counts as one. */
static Token peek_past(Reader *reader) {
    int depth = 0;
    do {
        const Token token = take(reader);
        vector_push(reader->arena, &reader->passed, token);
        depth += (token.kind == TOKEN_STRING_START) - (token.kind == TOKEN_STRING_END);
    } while (depth > 0 && vector_last(&reader->passed).kind != TOKEN_END);
    const Token next = peek(reader);
    while (reader->passed.count > 0) {
        put_back(reader, vector_pop(&reader->passed));
    }
    return next;
}

/* Among declarations, a block's value can begin with a string or a variable too. */
static bool begins_entry(Reader *reader, Token token) {
    if (token.kind == TOKEN_VARIABLE) {
        return peek_past(reader).kind == ':' || spells(reader, peek_past(reader), "as");
    }
    if (IS_ONE_OF(token.kind, TOKEN_STRING, TOKEN_STRING_START)) {
        return !IS_ONE_OF(peek_past(reader).kind, '}', '+', '.');
    }
    return IS_ONE_OF(token.kind, TOKEN_SPLICED_NAME, TOKEN_SPLICE);
}

Token layout_next(Reader *reader) {
    if (reader->nests.count == 0) {
        open_nest(reader, (Nest){.kind = NEST_BLOCK, .is_declaring = reader->starts_declaring});
        reader->previous = (Token){.kind = reader->first_token};
        return reader->previous;
    }
    if (reader->must_recover) {
        reader->must_recover = false;
        recover(reader);
        return give_mark(reader, TOKEN_NEWLINE, reader->previous.span.end);
    }
    follow(reader, reader->previous.kind);
    const Nest *nest = innermost(reader);
    Token token = peek(reader);
    if (token.begins_line && nest->kind != NEST_BRACKET && nest->in_statement &&
        reader->previous.kind != TOKEN_ENTRY && !line_goes_on(reader, token)) {
        return give_mark(reader, TOKEN_NEWLINE, reader->previous.span.end);
    }
    const bool begins_statement = nest->kind == NEST_BLOCK && !nest->in_statement;
    if (begins_statement && nest->is_declaring && begins_entry(reader, token)) {
        return give_mark(reader, TOKEN_ENTRY, token.span.start);
    }
    reader->last_goes_on = token.kind == TOKEN_END && line_goes_on(reader, token);
    reader->raw = take(reader);
    token.kind = classify(reader, token, begins_statement);
    return give(reader, token);
}
