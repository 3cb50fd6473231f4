/* Cuts a source into tokens. It reads from memory, since flex is quadratic on long tokens else. */
%top{
#include "lang/syntax/parser.h"
#include "runtime/base/diagnostic.h"

#include <stdlib.h>
#include <string.h>
}

%option reentrant prefix="syntax_scan_" extra-type="Reader *"
%option 8bit never-interactive nodefault noyywrap nounput noinput nounistd
%option noyyalloc noyyrealloc noyyfree

%{
#define YY_DECL static int scan(Reader *reader, yyscan_t yyscanner)
#define YY_USER_ACTION reader->offset += (uint32_t)yyleng;
#define YY_FATAL_ERROR(message) fail_in_scanner(message, yyscanner)

#define BACK_UP(kept) do { reader->offset -= (uint32_t)yyleng - (kept); yyless(kept); } while (0)
#define MATCHED(skipped) ((Slice){yytext + (skipped), (size_t)yyleng - (skipped)})
#define HERE reader_place(reader, reader->offset - (uint32_t)yyleng)
#define BEGIN_TOKEN (reader->scanned.span.start = reader->offset - (uint32_t)yyleng)
#define GIVE(kind) do { BEGIN_TOKEN; return kind; } while (0)
#define GIVE_NAME(kind, skipped) do { name_token(reader, MATCHED(skipped)); GIVE(kind); } while (0)

#define CLOSE_STRING(has_quote) do { \
        const int kind = YY_START == STRING ? TOKEN_STRING : TOKEN_STRING_END; \
        BEGIN(INITIAL); \
        return close_string(reader, kind, has_quote); \
    } while (0)

static _Noreturn void fail_in_scanner(const char *message, yyscan_t yyscanner);

static void name_token(Reader *reader, Slice spelling) {
    const Location start = reader_place(reader, reader->offset - (uint32_t)spelling.length);
    const Slice name = normalise(reader->arena, spelling, start);
    reader->scanned.symbol = symbol_intern(reader->context, name.start, name.length);
}

static void add_to_string(Reader *reader, Slice text, Location start) {
    text_append(&reader->string, normalise(reader->arena, text, start));
}

static int end_string(Reader *reader, int kind) {
    const Slice text = normalise(reader->arena, text_slice(&reader->string), NOWHERE);
    reader->scanned.symbol = symbol_intern(reader->context, text.start, text.length);
    reader->string.count = 0;
    return kind;
}

static int close_string(Reader *reader, int kind, bool has_quote) {
    if (!has_quote) {
        diagnose(reader->context, reader_place(reader, reader->scanned.span.start),
                 "this string has no closing quote");
    }
    return end_string(reader, kind);
}

static void add_code_point(Reader *reader, const char *digits, Location start) {
    const long code_point = strtol(digits, NULL, 16);
    if (code_point < 1 || code_point > 0x10FFFF || (code_point >= 0xD800 && code_point < 0xE000)) {
        diagnose(reader->context, start, "there is no character with this number");
    } else {
        text_add_character(&reader->string, (int32_t)code_point);
    }
}

/* Returns true where the bracket ends an interpolation. */
static bool count_bracket(Reader *reader, bool opens) {
    Numbers *open = &reader->interpolations;
    if (open->count == 0) {
        return false;
    }
    if (!opens && vector_last(open) == 0) {
        open->count--;
        return true;
    }
    vector_last(open) += opens ? 1 : NONE;
    return false;
}

static void report_stray(Reader *reader, Slice text, Location start) {
    normalise(reader->arena, text, start);
    if ((unsigned char)text.start[0] < ' ' || text.start[0] == 0x7F) {
        diagnose(reader->context, start, "the control character %d has no meaning here", text.start[0]);
    } else {
        diagnose(reader->context, start, "'%s' has no meaning here%s", text.start,
                 text.start[0] == '$' ? "; a splice is $name or $(expression)" : "");
    }
}
%}

%x STRING STRING_REST STRING_NAME

TAIL        [\x80-\xBF]
    /* All beyond ASCII can be in a name, but for spaces, curly quotes and the arrow. */
WIDE_SPACE  \xC2[\x85\xA0]|\xE2\x80[\x80-\x8B\xA8\xA9\xAF]|\xE2\x81\x9F|\xE3\x80\x80|\xEF\xBB\xBF
WIDE        \xC2[\x80-\x84\x86-\x9F\xA1-\xBF]|[\xC3-\xDF]{TAIL}|[\xE0\xE1\xE4-\xEE]{TAIL}{2}|\xE2\x80[\x8C-\x97\x9A\x9B\x9E-\xA7\xAA-\xAE\xB0-\xBF]|\xE2\x81[\x80-\x9E\xA0-\xBF]|\xE2\x86[\x80-\x91\x93-\xBF]|\xE2[\x82-\x85\x87-\xBF]{TAIL}|\xE3\x80[\x81-\xBF]|\xE3[\x81-\xBF]{TAIL}|\xEF\xBB[\x80-\xBE]|\xEF[\x80-\xBA\xBC-\xBF]{TAIL}|[\xF0-\xF4]{TAIL}{3}
LETTER      [A-Za-z_]|{WIDE}
LETTERS     ({LETTER}|[0-9])
NAME        {LETTER}{LETTERS}*
QUOTE       \xE2\x80[\x9C\x9D]

%%

<INITIAL>{
[ \t\r\f\v]+|{WIDE_SPACE}   ;
"#"[^\n]*                   ;
\n                          { reader->interpolations.count = 0; reader->at_line_start = true; }

"_"                         GIVE(TOKEN_ANONYMOUS);
{NAME}'*                    GIVE_NAME(TOKEN_NAME, 0);
{NAME}\xE2\x80\x99          {
                                add_to_string(reader, (Slice){yytext, (size_t)yyleng - 3}, HERE);
                                text_add(&reader->string, "'");
                                GIVE(end_string(reader, TOKEN_NAME));
                            }
[0-9]+("."[0-9]+)?([eE][+-]?[0-9]+)? GIVE_NAME(TOKEN_NUMBER, 0);
[0-9]{LETTERS}*'*           GIVE_NAME(TOKEN_NUMBERED_NAME, 0);
"?"{LETTERS}+'*             GIVE_NAME(TOKEN_VARIABLE, 1);
"$"{NAME}                   GIVE_NAME(TOKEN_SPLICED_NAME, 1);
"$("                        { count_bracket(reader, true); GIVE(TOKEN_SPLICE); }

\"{3}([^"]|\"[^"]|\"\"[^"])*\"{3} {
                                add_to_string(reader, (Slice){yytext + 3, (size_t)yyleng - 6}, HERE);
                                GIVE(end_string(reader, TOKEN_STRING));
                            }
\"                          { BEGIN_TOKEN; BEGIN(STRING); }
'[^'\n]*'                   {
                                add_to_string(reader, (Slice){yytext + 1, (size_t)yyleng - 2}, HERE);
                                GIVE(end_string(reader, TOKEN_STRING));
                            }
{QUOTE}([^\n\"\xE2]|\xE2[^\x80\n]|\xE2\x80[^\x9C\x9D\n])*{QUOTE} |
\xE2\x80\x98([^\n\xE2]|\xE2[^\x80\n]|\xE2\x80[^\x99\n])*\xE2\x80\x99 {
                                add_to_string(reader, (Slice){yytext + 3, (size_t)yyleng - 6}, HERE);
                                GIVE(end_string(reader, TOKEN_STRING));
                            }

"->"|\xE2\x86\x92           GIVE(TOKEN_ARROW);
"=>"                        GIVE(TOKEN_GIVES);
"=="                        GIVE(TOKEN_EQUAL);
"!="                        GIVE(TOKEN_NOT_EQUAL);
"<=>"                       GIVE(TOKEN_PAIRS_WITH);
"<="                        GIVE(TOKEN_AT_MOST);
">="                        GIVE(TOKEN_AT_LEAST);
"//"                        GIVE(TOKEN_FLOOR_DIVIDE);
"**"                        GIVE(TOKEN_POWER);
"++"                        GIVE(TOKEN_APPEND);
"+="                        GIVE(TOKEN_ADD_TO);
"-="                        GIVE(TOKEN_SUBTRACT_FROM);
"*="                        GIVE(TOKEN_MULTIPLY_BY);
"/="                        GIVE(TOKEN_DIVIDE_BY);
";"                         GIVE(TOKEN_NEWLINE);
[({]                        { count_bracket(reader, true); GIVE(yytext[0]); }
[)}]                        {
                                BEGIN_TOKEN;
                                if (!count_bracket(reader, false)) {
                                    return yytext[0];
                                }
                                BEGIN(STRING_REST);
                            }
[][<>+*/%=,.:|&@?!^~-]      GIVE(yytext[0]);
'[^'\n]*                    { BEGIN_TOKEN; return close_string(reader, TOKEN_STRING, false); }
.|[\xC0-\xF7]{TAIL}{1,3}    report_stray(reader, MATCHED(0), HERE);
<<EOF>>                     { reader->scanned.span.start = reader->offset; return TOKEN_END; }
}

<STRING,STRING_REST>{
[^"\\$\n]+|"$"              add_to_string(reader, MATCHED(0), HERE);
\\[\"\\$']                  add_to_string(reader, MATCHED(1), HERE);
\\n                         text_add(&reader->string, "\n");
\\t                         text_add(&reader->string, "\t");
\\r                         text_add(&reader->string, "\r");
\\u\{[0-9A-Fa-f]{1,6}\}     add_code_point(reader, yytext + 3, HERE);
\\                          diagnose(reader->context, HERE, "unknown escape; for a backslash, write \\\\");
"$"[({]|"$"{LETTER}         {
                                const int kind = YY_START == STRING ? TOKEN_STRING_START : TOKEN_STRING_MIDDLE;
                                if (yytext[1] == '(' || yytext[1] == '{') {
                                    vector_push(reader->arena, &reader->interpolations, 0);
                                    BEGIN(INITIAL);
                                } else {
                                    BACK_UP(1);
                                    BEGIN(STRING_NAME);
                                }
                                return end_string(reader, kind);
                            }
\"                          CLOSE_STRING(true);
\n                          { BACK_UP(0); CLOSE_STRING(false); }
<<EOF>>                     CLOSE_STRING(false);
}

<STRING_NAME>{
{NAME}                      { BEGIN(STRING_REST); GIVE_NAME(TOKEN_NAME, 0); }
.|\n                        fail_in_scanner("a name was expected", yyscanner);
}

%%

static void fail_in_scanner(const char *message, yyscan_t yyscanner) {
    const Reader *reader = yyget_extra(yyscanner);
    fail(reader->context, FAILURE_ERROR, reader_place(reader, reader->offset), "%s", message);
}

/* The scanner's memory goes with the arena, however reading ends. */
void *yyalloc(yy_size_t size, yyscan_t yyscanner) {
    return arena_allocate(yyget_extra(yyscanner)->arena, size);
}

void *yyrealloc(void *memory, yy_size_t size, yyscan_t yyscanner) {
    (void)memory, (void)size;
    fail_in_scanner("the scanner's buffer cannot grow", yyscanner);
}

void yyfree(void *memory, yyscan_t yyscanner) {
    (void)memory, (void)yyscanner;
}

void scanner_open(Reader *reader) {
    (void)yy_fatal_error;
    yylex_init_extra(reader, &reader->scanner);
    yy_scan_bytes(reader->source->text.start, (int)reader->source->text.length, reader->scanner);
}

Token scanner_next(Reader *reader) {
    reader->scanned = (Token){.span.start = reader->offset};
    const uint32_t errors = reader->context->failure.errors;
    reader->scanned.kind = scan(reader, reader->scanner);
    if (reader->context->failure.errors > errors) {
        reader->faulty_line = locate(reader_place(reader, reader->scanned.span.start)).line;
    }
    reader->scanned.span.end = reader->offset;
    reader->scanned.begins_line = reader->at_line_start;
    reader->at_line_start = false;
    return reader->scanned;
}
