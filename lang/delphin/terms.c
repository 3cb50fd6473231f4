/* Reads the body of a TDL definition as a description. Lists become the structures they stand for.
 */
#include "lang/delphin/tdl.h"

#include <utf8proc.h>

typedef struct {
    const Tdl *tdl;
    TextCursor *cursor;
    TermBuilder *builder;
    uint32_t depth, diff_lists;
    const char *last_end;   /* of the last term that was read */
    const char *odd_string; /* where one began that ran over a line's end or into a name, or NULL */
} BodyReader;

static void skip_block_comment(TextCursor *cursor) {
    const char *opening = cursor->at;
    uint32_t depth = 0;
    do {
        if (cursor->at == cursor->end) {
            diagnose(cursor->context, location_in(cursor->source, opening),
                     "this comment is never closed");
            cursor->has_failed = true;
            return;
        }
        const int change = cursor_takes(cursor, "#|") ? 1 : cursor_takes(cursor, "|#") ? -1 : 0;
        depth += (uint32_t)change;
        cursor->at += change == 0;
    } while (depth > 0);
}

void tdl_skip_space(TextCursor *cursor) {
    for (;;) {
        while (*cursor->at == ' ' || *cursor->at == '\n' || *cursor->at == '\t') {
            cursor->at++;
        }
        const char *start = cursor->at;
        if (*start == ';') {
            cursor_skip_line(cursor);
        } else if (*start == '#' && start[1] == '|') {
            skip_block_comment(cursor);
        } else if (*start < ' ' || *start >= 0x7F) {
            cursor_skip_blanks(cursor);
        }
        if (cursor->at == start) {
            return;
        }
    }
}

/* A bit for each ASCII character that ends a name: white space and !"#$%&'(),./:;<=>[]^| */
static bool ends_name(unsigned char byte) {
    static const uint64_t marks[] = {UINT64_C(0x7C00D3FFFFFFFFFF), UINT64_C(0x9000000068000000)};
    return byte < 0x80 && (marks[byte / 64] >> byte % 64 & 1) != 0;
}

Symbol tdl_feature_name(Context *context, Symbol name) {
    Text upper = {.arena = arena_open(context)};
    for (Slice rest = symbol_slice(context, name); rest.length > 0;) {
        text_add_character(&upper, utf8proc_toupper(slice_next_character(&rest)));
    }
    name = symbol_of(context, text_string(&upper));
    arena_close(upper.arena);
    return name;
}

static Symbol read_wide_name(TextCursor *cursor, LetterCase letter_case) {
    const char *start = cursor->at;
    for (Slice rest = {start, (size_t)(cursor->end - start)};
         !ends_name((unsigned char)*rest.start) && !is_white_space(slice_next_character(&rest));) {
        cursor->at = rest.start > cursor->at ? rest.start : cursor->at + 1;
    }
    const Symbol name = cursor->at == start ? NO_SYMBOL : cursor_symbol(cursor, start);
    return name == NO_SYMBOL || letter_case == AS_WRITTEN
               ? name
               : (letter_case == IN_UPPER_CASE ? tdl_feature_name
                                               : symbol_in_lower_case)(cursor->context, name);
}

Symbol tdl_read_name(TextCursor *cursor, LetterCase letter_case) {
    const unsigned char from = letter_case == IN_LOWER_CASE ? 'A' : 'a';
    const unsigned letters = letter_case == AS_WRITTEN ? 0 : 26;
    char name[128];
    size_t length = 0;
    for (unsigned char byte; !ends_name(byte = (unsigned char)cursor->at[length]); length++) {
        if (byte >= 0x80 || length == sizeof name) {
            return read_wide_name(cursor, letter_case);
        }
        name[length] = (char)((unsigned)(byte - from) < letters ? byte ^ 0x20 : byte);
    }
    cursor->at += length;
    return length == 0 ? NO_SYMBOL : symbol_intern(cursor->context, name, length);
}

bool tdl_begins_definition(TextCursor cursor) {
    if (tdl_read_name(&cursor, AS_WRITTEN) == NO_SYMBOL) {
        return false;
    }
    cursor_skip_blanks(&cursor);
    return cursor_sees(&cursor, ":=") || cursor_sees(&cursor, ":+") || cursor_sees(&cursor, ":<");
}

bool tdl_expected(TextCursor *cursor, const char *what) {
    TextCursor ahead = *cursor;
    const Symbol name = tdl_read_name(&ahead, AS_WRITTEN);
    return name == NO_SYMBOL ? cursor_expected(cursor, what)
                             : cursor_complain(cursor, "expected %s, not '%.60s'", what,
                                               symbol_text(cursor->context, name));
}

/* Moves past `closing`, which a backslash can escape. Returns where that began, or NULL. */
static const char *skip_to(TextCursor *cursor, const char *closing, const char *opening) {
    while (cursor->at < cursor->end && !cursor_sees(cursor, closing)) {
        cursor->at += *cursor->at == '\\' && cursor->at + 1 < cursor->end ? 2 : 1;
    }
    if (cursor_takes(cursor, closing)) {
        return cursor->at - strlen(closing);
    }
    cursor->at = opening;
    cursor_complain(cursor, "this has no closing %s", closing);
    return NULL;
}

/* As in ACE, a backslash stays in the string, but for one that keeps a quote from ending it. */
Symbol tdl_read_string(TextCursor *cursor) {
    const char *opening = cursor->at++;
    const char *end = skip_to(cursor, "\"", opening);
    if (end == NULL) {
        return NO_SYMBOL;
    }
    Slice text = normalise(cursor->scratch, (Slice){opening + 1, (size_t)(end - opening - 1)},
                           location_in(cursor->source, opening + 1));
    if (memchr(text.start, '\\', text.length) != NULL) {
        Text plain = {.arena = cursor->scratch};
        for (size_t i = 0; i < text.length; i++) {
            const bool is_escape = text.start[i] == '\\';
            const bool is_quote = is_escape && text.start[i + 1] == '"';
            text_append(&plain, (Slice){text.start + i + is_quote, is_escape && !is_quote ? 2 : 1});
            i += is_escape;
        }
        text = text_slice(&plain);
    }
    return symbol_intern(cursor->context, text.start, text.length);
}

static bool takes(BodyReader *reader, const char *mark) {
    tdl_skip_space(reader->cursor);
    return cursor_takes(reader->cursor, mark);
}

/* A missing quote or dot shows only later, but is reported where it is missing. */
static bool expect(BodyReader *reader, const char *mark, const char *what) {
    TextCursor *cursor = reader->cursor;
    if (takes(reader, mark)) {
        return true;
    }
    const bool has_ended =
        cursor->at == cursor->end || *cursor->at == ':' || tdl_begins_definition(*cursor);
    if (reader->odd_string != NULL) {
        cursor->at = reader->odd_string;
        return cursor_complain(cursor, "this string seems to lack its closing quote");
    }
    if (has_ended && reader->last_end != NULL &&
        memchr(reader->last_end, '\n', (size_t)(cursor->at - reader->last_end)) != NULL) {
        cursor->at = reader->last_end;
        return cursor_complain(cursor, "this definition lacks %s",
                               mark[0] == '.' ? "its final '.'" : "a closing bracket");
    }
    return tdl_expected(cursor, what);
}

static bool skip_documentation(BodyReader *reader) {
    while (takes(reader, "\"\"\"")) {
        if (skip_to(reader->cursor, "\"\"\"", reader->cursor->at - 3) == NULL) {
            return false;
        }
    }
    return true;
}

static bool read_conjunction(BodyReader *reader);

static void descend(BodyReader *reader) {
    if (++reader->depth > NESTING_LIMIT) {
        fail_on_nesting(reader->cursor->context, cursor_location(reader->cursor));
    }
}

static uint32_t open_structure(BodyReader *reader, Symbol type) {
    const uint32_t mark = term_open(reader->builder, TERM_STRUCTURE, NO_SYMBOL);
    term_add_leaf(reader->builder, type == NO_SYMBOL ? TERM_VARIABLE : TERM_CONSTANT, type);
    descend(reader);
    return mark;
}

static void close_structure(BodyReader *reader, uint32_t mark) {
    term_close(reader->builder, mark);
    reader->depth--;
}

static bool read_path(BodyReader *reader) {
    tdl_skip_space(reader->cursor);
    const Symbol feature = tdl_read_name(reader->cursor, IN_UPPER_CASE);
    if (feature == NO_SYMBOL) {
        return tdl_expected(reader->cursor, "a feature");
    }
    const uint32_t mark = term_open(reader->builder, TERM_FEATURE, feature);
    bool is_read;
    if (takes(reader, ".")) {
        open_structure(reader, NO_SYMBOL);
        is_read = read_path(reader);
        close_structure(reader, mark + 1);
    } else {
        is_read = read_conjunction(reader);
    }
    term_close(reader->builder, mark);
    return is_read;
}

/* `type & [...]` becomes one structure. `previous` is the conjunct before this, or NONE. */
static bool read_features(BodyReader *reader, uint32_t previous) {
    TermBuilder *builder = reader->builder;
    const bool has_type = previous != NONE && builder->items[previous].kind == TERM_CONSTANT &&
                          builder->items[previous].flags == 0;
    const uint32_t mark = open_structure(reader, has_type ? vector_pop(builder).symbol : NO_SYMBOL);
    bool is_read = takes(reader, "]");
    while (!is_read && read_path(reader)) {
        const bool has_comma = takes(reader, ","); /* ACE allows one after the last feature */
        is_read = takes(reader, "]");
        if (!is_read && !has_comma) {
            expect(reader, "]", "',', '&' or ']'");
            break;
        }
    }
    close_structure(reader, mark);
    if (builder->count == mark + 2) {
        term_dissolve(builder, mark);
    }
    return is_read;
}

/* Reads the elements from here on. A difference list ends in the variable `last`. */
static bool read_elements(BodyReader *reader, Symbol last, bool is_first) {
    const Tdl *tdl = reader->tdl;
    TermBuilder *builder = reader->builder;
    const char *closing = last != NO_SYMBOL ? "!>" : ">";
    if (takes(reader, closing)) {
        term_add_leaf(builder, last != NO_SYMBOL ? TERM_VARIABLE : TERM_CONSTANT,
                      last != NO_SYMBOL ? last : tdl->null);
        return true;
    }
    if (!is_first && last == NO_SYMBOL && takes(reader, ".")) {
        return read_conjunction(reader) && expect(reader, closing, "'>'");
    }
    if (!is_first &&
        !expect(reader, ",", last != NO_SYMBOL ? "',', '&' or '!>'" : "',', '&' or '>'")) {
        return false;
    }
    if (last == NO_SYMBOL && takes(reader, "...")) {
        term_add_leaf(builder, TERM_CONSTANT, tdl->list);
        return expect(reader, closing, "'>'");
    }
    const uint32_t cell = open_structure(reader, tdl->cons);
    const uint32_t first = term_open(builder, TERM_FEATURE, tdl->first);
    bool is_read = read_conjunction(reader);
    term_close(builder, first);
    const uint32_t rest = term_open(builder, TERM_FEATURE, tdl->rest);
    is_read = is_read && read_elements(reader, last, false);
    term_close(builder, rest);
    close_structure(reader, cell);
    return is_read;
}

static bool read_difference_list(BodyReader *reader) {
    const Tdl *tdl = reader->tdl;
    const Symbol last = symbol_format(tdl->context, "last'%u", ++reader->diff_lists);
    const uint32_t mark = open_structure(reader, tdl->diff_list);
    const uint32_t list = term_open(reader->builder, TERM_FEATURE, tdl->start);
    const bool is_read = read_elements(reader, last, true);
    term_close(reader->builder, list);
    term_add(reader->builder,
             (Term[]){{TERM_FEATURE, 0, tdl->last, 2}, {TERM_VARIABLE, 0, last, 1}});
    close_structure(reader, mark);
    return is_read;
}

static bool add_regex(BodyReader *reader, Symbol pattern) {
    term_add(reader->builder,
             (Term[]){{TERM_STRUCTURE, 0, NO_SYMBOL, 4},
                      {TERM_CONSTANT, TERM_CLOSED, symbol_of(reader->tdl->context, "regex"), 1},
                      {TERM_ARGUMENTS, 0, NO_SYMBOL, 2},
                      {TERM_CONSTANT, TERM_CLOSED, pattern, 1}});
    return true;
}

/* In TDL the anchors are delimiters, so `^a|b$` has them around both alternatives. */
static bool add_whole_regex(BodyReader *reader, Symbol written) {
    Context *context = reader->tdl->context;
    const Slice text = symbol_slice(context, written);
    return add_regex(reader,
                     symbol_of(context, format_string(reader->tdl->scratch, "^(?:%.*s)$",
                                                      (int)text.length - 2, text.start + 1)));
}

static bool add_string(BodyReader *reader, Symbol string) {
    term_add(reader->builder, &(Term){TERM_CONSTANT, TERM_CLOSED, string, 1});
    return string != NO_SYMBOL || tdl_expected(reader->cursor, "a name");
}

static bool read_term(BodyReader *reader, uint32_t previous) {
    TextCursor *cursor = reader->cursor;
    const char *start = cursor->at;
    if (*start == '"') {
        const Symbol string = tdl_read_string(cursor);
        if (reader->odd_string == NULL &&
            (memchr(start, '\n', (size_t)(cursor->at - start)) != NULL ||
             !ends_name((unsigned char)*cursor->at))) {
            reader->odd_string = start;
        }
        return add_string(reader, string);
    }
    if (cursor_takes(cursor, "[")) {
        return read_features(reader, previous);
    }
    if (cursor_takes(cursor, "<")) {
        return cursor_takes(cursor, "!") ? read_difference_list(reader)
                                         : read_elements(reader, NO_SYMBOL, true);
    }
    if (cursor_takes(cursor, "'")) {
        return add_string(reader, tdl_read_name(cursor, IN_LOWER_CASE));
    }
    if (cursor_takes(cursor, "^")) {
        return skip_to(cursor, "$", start) != NULL &&
               add_whole_regex(reader, cursor_symbol(cursor, start));
    }
    const bool is_tag = cursor_takes(cursor, "#");
    const Symbol name = tdl_read_name(cursor, IN_LOWER_CASE);
    const bool is_top = name == reader->tdl->top && !is_tag;
    term_add_leaf(reader->builder, is_tag || is_top ? TERM_VARIABLE : TERM_CONSTANT,
                  is_top ? NO_SYMBOL : name);
    return name != NO_SYMBOL ||
           tdl_expected(cursor, is_tag ? "a name" : "a type, a string, a tag, '[' or '<'");
}

static bool read_conjunction(BodyReader *reader) {
    TermBuilder *builder = reader->builder;
    const uint32_t mark = term_open(builder, TERM_BOTH, NO_SYMBOL);
    uint32_t previous = NONE;
    bool is_read;
    do {
        const uint32_t own = builder->count;
        is_read =
            skip_documentation(reader) && read_term(reader, previous + 1 == own ? previous : NONE);
        reader->last_end = reader->cursor->at;
        is_read = is_read && skip_documentation(reader);
        previous = builder->count == own + 1 ? own : NONE;
    } while (is_read && takes(reader, "&"));
    term_close(builder, mark);
    if (is_read && builder->items[mark].size == builder->items[mark + 1].size + 1) {
        term_dissolve(builder, mark);
    }
    return is_read;
}

const Term *tdl_read_body(Tdl *tdl, TextCursor *cursor) {
    BodyReader reader = {tdl, cursor, .builder = &tdl->builder};
    tdl->builder.count = 0;
    tdl_skip_space(cursor);
    const char *start = cursor->at;
    if (skip_documentation(&reader) && cursor->at > start && takes(&reader, ".")) {
        term_add_leaf(&tdl->builder, TERM_VARIABLE, NO_SYMBOL); /* an addendum can be just that */
    } else if (cursor->has_failed || !read_conjunction(&reader) ||
               !expect(&reader, ".", "'&', or the '.' that ends the definition")) {
        return NULL;
    }
    return term_copy(tdl->scratch, tdl->builder.items);
}
