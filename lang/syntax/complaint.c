/* Words a syntax error, with the fix where the mistake is a common one. */
#include "lang/syntax/parser.h"
#include "runtime/base/diagnostic.h"

#include <string.h>

enum { QUOTED_LENGTH = 30 };

/* These declarations are short, so their whole form says more than a list of tokens. */
static const char *show_form(const Reader *reader, const Nest *block) {
    const Token token = reader->previous;
    switch (block->statement.kind) {
    case TOKEN_TYPE:
        return "; a type is: type NAME[feature: TYPE, ...]: PARENT & PARENT = SUBTYPE | SUBTYPE";
    case TOKEN_SET:
        return "; a setting is a term, as in: set capitalise, join(' ,', ',')";
    case TOKEN_SPELL:
        return "; spelling is written as in: spell RULE: \"*\" -> \"*s\", \"man\" -> \"men\"";
    case TOKEN_LEXICAL:
        return "; a lexical rule is: lexical rule NAME: MOTHER -> DAUGHTER";
    case TOKEN_ENTRY:
        return block->lacks_colon ||
                       (token.kind == TOKEN_NAME &&
                        slice_equals(symbol_slice(reader->context, token.symbol), "as"))
                   ? "; an entry with a name is: \"words\" as NAME: CATEGORY"
                   : "";
    default:
        return "";
    }
}

static const char *find_advice(const Reader *reader, const Nest *block) {
    const Nest *nest = &vector_last(&reader->nests);
    const Token token = reader->previous;
    const Slice line = locate(reader_place(reader, block->statement.span.start)).after;
    const bool is_script = block->is_declaring && block->statement.kind == TOKEN_NAME;
    const char *text = reader->source->text.start;
    if (block->statement.kind == TOKEN_NAME &&
        slice_equals(symbol_slice(reader->context, block->statement.symbol), "lexical")) {
        return "; a lexical rule begins with the words 'lexical rule'";
    }
    if (is_script && memmem(line.start, line.length, "->", 2) != NULL) {
        return "; a rule begins with the word 'rule'";
    }
    if (is_script && (token.kind == ':' || token.kind == '|')) {
        return "; the words of an entry stand in quotes";
    }
    if (nest->in_terms && token.kind == '-' && token.span.start > 0 &&
        text[token.span.start - 1] != ' ') {
        return "; a name with a hyphen needs quotes";
    }
    if (nest->in_terms && (token.kind == '(' || token.kind == '[')) {
        return "; brackets must touch the name that they belong to";
    }
    if (token.kind == TOKEN_PAIRS_WITH && !block->is_sync) {
        return "; a rule with two sides belongs in a block: sync NAME { ... }";
    }
    if (token.kind == TOKEN_NEWLINE && block->statement.kind == TOKEN_SYNC_RULE) {
        return "; a synchronous rule is: rule STATE -> SIDE <=> SIDE";
    }
    if (token.kind == TOKEN_ARROW && block->in_rule) {
        return "; a rule with no daughters needs (), or it runs on into the next line";
    }
    if (token.kind == '=' && !nest->in_terms) {
        return "; to compare, write ==";
    }
    const bool is_in_form = nest == block || block->statement.kind == TOKEN_TYPE;
    return nest->in_terms && is_in_form ? show_form(reader, block) : "";
}

static void describe_token(const Reader *reader, Text *message) {
    const Token token = reader->previous;
    if (token.kind == TOKEN_END || token.span.start == token.span.end) {
        const bool is_file = token.kind == TOKEN_END && reader->first_token == TOKEN_GOAL_FILE;
        text_add(message, is_file                     ? "end of file"
                          : token.kind == TOKEN_ENTRY ? "entry"
                                                      : "end of line");
        return;
    }
    Text spelling = {.arena = reader->arena};
    text_append(&spelling, (Slice){reader->source->text.start + token.span.start,
                                   token.span.end - token.span.start});
    text_shorten(&spelling, QUOTED_LENGTH);
    text_format(message, "'%s'", text_string(&spelling));
}

void report_syntax_error(Reader *reader, const char *const *expected, size_t count) {
    const Token token = reader->previous;
    const Nest *nest = &vector_last(&reader->nests);
    const Nest *block = nest;
    while (block->kind != NEST_BLOCK) {
        block--;
    }
    reader->must_recover = true;
    reader->context->failure.wants_more |= token.kind == TOKEN_END &&
                                           reader->context->failure.errors == 0 &&
                                           (nest != reader->nests.items || reader->last_goes_on);
    const Location place = reader_place(reader, token.span.start);
    if (locate(place).line == reader->faulty_line ||
        (token.kind == TOKEN_END && reader->context->failure.errors > 0)) {
        return; /* probably an echo of the error before */
    }
    const Span opening = nest->opening.span;
    if (token.kind == TOKEN_END && opening.end > opening.start) {
        diagnose(reader->context, reader_place(reader, opening.start), "this '%c' is never closed",
                 reader->source->text.start[opening.end - 1]);
        return;
    }
    Text message = {.arena = reader->arena};
    text_add(&message, "unexpected ");
    describe_token(reader, &message);
    const char *advice = find_advice(reader, block);
    for (size_t i = 0; i < count && advice[0] == '\0'; i++) {
        text_format(&message, "%s%s",
                    i == 0           ? "; expected "
                    : i + 1 == count ? " or "
                                     : ", ",
                    expected[i]);
    }
    const uint32_t opened = locate(reader_place(reader, opening.start)).line;
    if (nest->kind == NEST_BRACKET && opened < locate(place).line) {
        text_format(&message, " (a bracket from line %u is still open)", opened);
    }
    diagnose(reader->context, place, "%s%s", text_string(&message), advice);
}
