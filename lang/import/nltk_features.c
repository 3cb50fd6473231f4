/*
 * NLTK's feature structures, as nltk.featstruct.FeatStructReader defines them. Its values are
 * closed constants, `A/B` is a feature, and a tag such as (1) is a variable.
 */
#include "lang/import/nltk.h"

static bool read_value(NltkReader *reader);

static void add_constant(NltkReader *reader, Symbol symbol) {
    const bool is_sign = symbol == SYMBOL_PLUS || symbol == SYMBOL_MINUS;
    term_add(&reader->builder, &(Term){TERM_CONSTANT, is_sign ? 0 : TERM_CLOSED, symbol, 1});
}

static size_t count_digits(const char *text) {
    return strspn(text, "0123456789");
}

static bool sees_tag(const TextCursor *cursor) {
    const size_t digits = *cursor->at == '(' ? count_digits(cursor->at + 1) : 0;
    return digits > 0 && cursor->at[digits + 1] == ')';
}

static void read_tag(NltkReader *reader) {
    TextCursor *cursor = &reader->cursor;
    const int digits = (int)count_digits(cursor->at + 1);
    term_add_leaf(
        &reader->builder, TERM_VARIABLE,
        symbol_format(cursor->context, "%u_%.*s", reader->categories, digits, cursor->at + 1));
    cursor->at += digits + 2;
    nltk_skip_blanks(cursor);
}

static bool read_reference(NltkReader *reader) {
    nltk_skip_blanks(&reader->cursor);
    if (!sees_tag(&reader->cursor)) {
        return cursor_expected(&reader->cursor, "a tag such as ->(1)");
    }
    read_tag(reader);
    return true;
}

static Symbol read_feature_name(TextCursor *cursor) {
    const char *start = cursor->at;
    do {
        cursor_skip_letters(cursor);
    } while (*cursor->at > ' ' && strchr("()<>\"'-=[],", *cursor->at) == NULL && ++cursor->at);
    return cursor->at == start ? NO_SYMBOL : cursor_symbol(cursor, start);
}

/* To Python, 1 is true and 0 is false. */
static void equate_truths(NltkReader *reader, Symbol feature, Term *value) {
    if (value->kind == TERM_VARIABLE && reader->grammar == NULL) {
        Symbol *last = table_at(&reader->variable_features, value->symbol, reader->mothers);
        if (*last != NONE && *last != feature) {
            vector_push(reader->builder.arena, &reader->joined_features, (Pair){*last, feature});
        }
        *last = feature;
    }
    if (value->kind != TERM_CONSTANT) {
        return;
    }
    const Slice spelling = symbol_slice(reader->cursor.context, value->symbol);
    if (value->symbol == SYMBOL_PLUS || value->symbol == SYMBOL_MINUS) {
        *table_at(&reader->truth_features, feature, 0) = 1;
    } else if ((slice_equals(spelling, "0") || slice_equals(spelling, "1")) &&
               table_get(&reader->truth_features, feature, 0) == 1) {
        *value = (Term){TERM_CONSTANT, 0, spelling.start[0] == '1' ? SYMBOL_PLUS : SYMBOL_MINUS, 1};
    }
}

/* `*type*` is the name of the structure at `reader->name`. */
static bool read_type(NltkReader *reader) {
    TermBuilder *builder = &reader->builder;
    const uint32_t name = reader->name;
    const uint32_t mark = builder->count;
    nltk_skip_blanks(&reader->cursor);
    if (!cursor_takes(&reader->cursor, "=") || !read_value(reader) || builder->count != mark + 1) {
        return cursor_expected(&reader->cursor, "*type*= and a name");
    }
    builder->items[name] = vector_pop(builder);
    builder->items[name].flags = 0;
    return true;
}

static bool read_feature(NltkReader *reader) {
    TextCursor *cursor = &reader->cursor;
    const Symbol sign = cursor_takes(cursor, "+")   ? SYMBOL_PLUS
                        : cursor_takes(cursor, "-") ? SYMBOL_MINUS
                                                    : NO_SYMBOL;
    const Symbol name = read_feature_name(cursor);
    if (name == NO_SYMBOL) {
        return cursor_expected(cursor, "a feature or ']'");
    }
    const Slice spelling = symbol_slice(cursor->context, name);
    if (slice_equals(spelling, "*type*")) {
        return read_type(reader);
    }
    const bool is_slash = slice_equals(spelling, "*slash*");
    reader->names_slash = reader->names_slash || slice_equals(spelling, "slash");
    reader->has_slash = reader->has_slash || is_slash;
    const uint32_t mark = term_open(&reader->builder, TERM_FEATURE,
                                    is_slash && reader->slash != NO_SYMBOL ? reader->slash : name);
    nltk_skip_blanks(cursor);
    if (sign != NO_SYMBOL) {
        add_constant(reader, sign);
    } else if (cursor_takes(cursor, "->")   ? !read_reference(reader)
               : !cursor_takes(cursor, "=") ? !cursor_expected(cursor, "'=' and a value")
               : is_slash ? (nltk_skip_blanks(cursor), !nltk_read_structure(reader))
                          : !read_value(reader)) {
        return false;
    }
    equate_truths(reader, name, &reader->builder.items[mark + 1]);
    term_close(&reader->builder, mark);
    return true;
}

/* Reads up to and with the closing bracket. */
static bool read_items(NltkReader *reader, bool (*read_item)(NltkReader *reader)) {
    TextCursor *cursor = &reader->cursor;
    for (nltk_skip_blanks(cursor); !cursor_takes(cursor, "]"); nltk_skip_blanks(cursor)) {
        if (!read_item(reader)) {
            return false;
        }
        nltk_skip_blanks(cursor);
        if (!cursor_takes(cursor, ",") && *cursor->at != ']') {
            return cursor_expected(cursor, "',' or ']'");
        }
    }
    return true;
}

static bool read_element(NltkReader *reader) {
    return cursor_takes(&reader->cursor, "->") ? read_reference(reader) : read_value(reader);
}

/* `[a, b]` is a list, and `[a=b]`, `[+a]` and `[]` have features. */
static bool sees_list(const TextCursor *cursor) {
    TextCursor ahead = *cursor;
    if (!cursor_takes(&ahead, "[")) {
        return false;
    }
    nltk_skip_blanks(&ahead);
    if (*ahead.at == ']' || *ahead.at == '+' ||
        (*ahead.at == '-' && count_digits(ahead.at + 1) == 0)) {
        return false;
    }
    read_feature_name(&ahead);
    nltk_skip_blanks(&ahead);
    return *ahead.at != '=' && !cursor_sees(&ahead, "->");
}

static bool read_slash(NltkReader *reader, bool has_slash) {
    reader->has_slash = reader->has_slash || has_slash;
    if (!has_slash && reader->slash == NO_SYMBOL) {
        return true;
    }
    const uint32_t mark = term_open(&reader->builder, TERM_FEATURE, reader->slash);
    if (!has_slash) {
        add_constant(reader, SYMBOL_MINUS);
    } else if (nltk_skip_blanks(&reader->cursor), !nltk_read_structure(reader)) {
        return false;
    }
    term_close(&reader->builder, mark);
    return true;
}

static bool read_dictionary(NltkReader *reader) {
    TextCursor *cursor = &reader->cursor;
    TermBuilder *builder = &reader->builder;
    const char *start = cursor->at;
    const uint32_t mark = term_open(builder, TERM_STRUCTURE, NO_SYMBOL);
    const bool is_variable = cursor_takes(cursor, "?");
    const Symbol name = nltk_read_name(cursor, "-");
    if (name == NO_SYMBOL && (is_variable || *cursor->at != '[')) {
        return cursor_expected(cursor, "a category or a quoted word");
    }
    term_add_leaf(builder, is_variable || name == NO_SYMBOL ? TERM_VARIABLE : TERM_CONSTANT, name);
    const uint32_t outer = reader->name;
    reader->name = mark + 1;
    const bool is_read = !cursor_takes(cursor, "[") || read_items(reader, read_feature);
    reader->name = outer;
    if (!is_read) {
        return false;
    }
    /* A value without features would match a constant. NLTK's own default gives it one. */
    reader->has_slash = reader->has_slash || (reader->depth > 1 && builder->count == mark + 2);
    term_close(builder, mark);
    const bool states_slash =
        reader->slash != NO_SYMBOL && term_feature(&builder->items[mark], reader->slash) != NULL;
    TextCursor ahead = *cursor;
    cursor_skip_blanks(&ahead);
    const bool has_slash = cursor_takes(&ahead, "/");
    cursor->at = has_slash ? ahead.at : cursor->at;
    if ((has_slash || !states_slash) && !read_slash(reader, has_slash)) {
        return false;
    }
    term_close_sorted(builder, mark);
    const Symbol repeated = term_repeated_feature(&builder->items[mark]);
    if (repeated != NO_SYMBOL) {
        cursor->at = start;
        return cursor_complain(cursor, "the feature '%s' is given twice",
                               symbol_text(cursor->context, repeated));
    }
    if (builder->count == mark + 2 && reader->depth == 1 &&
        builder->items[mark + 1].kind == TERM_CONSTANT) {
        builder->items[mark] = vector_pop(builder); /* a bare name, which needs no bytecode */
    }
    return true;
}

static bool read_list(NltkReader *reader) {
    const uint32_t mark = term_open(&reader->builder, TERM_LIST, NO_SYMBOL);
    reader->cursor.at++;
    const bool is_read = read_items(reader, read_element);
    term_close(&reader->builder, mark);
    return is_read;
}

bool nltk_read_structure(NltkReader *reader) {
    TextCursor *cursor = &reader->cursor;
    if (++reader->depth > NESTING_LIMIT) {
        fail_on_nesting(cursor->context, cursor_location(cursor));
    }
    const uint32_t mark = reader->builder.count;
    const bool is_tagged = sees_tag(cursor);
    if (is_tagged) {
        term_open(&reader->builder, TERM_BOTH, NO_SYMBOL);
        read_tag(reader);
    }
    const bool is_read =
        reader->depth > 1 && sees_list(cursor) ? read_list(reader) : read_dictionary(reader);
    if (is_tagged) {
        term_close(&reader->builder, mark);
    }
    reader->depth--;
    return is_read;
}

static bool sees_structure(const TextCursor *cursor) {
    TextCursor ahead = *cursor;
    if (sees_tag(cursor)) {
        ahead.at = strchr(ahead.at, ')') + 1;
        cursor_skip_blanks(&ahead);
    }
    cursor_takes(&ahead, "?");
    nltk_read_name(&ahead, "-");
    return *ahead.at == '[';
}

/* To NLTK the string '3' is not the number 3, and '+' is not true. */
static bool read_string(NltkReader *reader) {
    TextCursor *cursor = &reader->cursor;
    Slice contents;
    if (!cursor_read_quoted(cursor, &contents)) {
        return false;
    }
    const char *string = arena_string(cursor->scratch, contents.start, contents.length);
    const char *digits = string + (*string == '-' || *string == '+');
    Text name = {.arena = cursor->scratch};
    const bool looks_other = (contents.length > 0 && digits[count_digits(digits)] == '\0') ||
                             strcmp(string, "None") == 0;
    text_format(&name, looks_other ? "'%s'" : "%s", string);
    add_constant(reader, symbol_of(cursor->context, text_string(&name)));
    return true;
}

/* A tuple or a set. `(/)` is the empty one, and `+` between members splices them. */
static bool read_sequence(NltkReader *reader) {
    TextCursor *cursor = &reader->cursor;
    TermBuilder *builder = &reader->builder;
    const bool is_set = *cursor->at++ == '{';
    const char *closing = is_set ? "}" : ")";
    if (++reader->depth > NESTING_LIMIT) {
        fail_on_nesting(cursor->context, cursor_location(cursor));
    }
    const uint32_t mark = term_open(builder, TERM_STRUCTURE, NO_SYMBOL);
    term_add_leaf(builder, TERM_CONSTANT, is_set ? SYMBOL_SET : SYMBOL_TUPLE);
    const uint32_t members = term_open(builder, TERM_ARGUMENTS, NO_SYMBOL);
    nltk_skip_blanks(cursor);
    cursor_takes(cursor, "/");
    for (nltk_skip_blanks(cursor); !cursor_takes(cursor, closing) && read_value(reader);
         nltk_skip_blanks(cursor)) {
        nltk_skip_blanks(cursor);
        if (cursor_takes(cursor, "+")) {
            builder->items[mark + 1].symbol = is_set ? SYMBOL_JOINED_SET : SYMBOL_JOINED_TUPLE;
        } else if (!cursor_takes(cursor, ",") && !cursor_sees(cursor, closing)) {
            cursor_expected(cursor, is_set ? "',', '+' or '}'" : "',', '+' or ')'");
            break;
        }
    }
    term_close(builder, members);
    term_close(builder, mark);
    reader->depth--;
    return !cursor->has_failed;
}

/* NLTK fills in the variables of a mother's formulas only, so in a daughter they are mere names. */
static bool read_formula(NltkReader *reader) {
    TermBuilder *builder = &reader->builder;
    const uint32_t mark = builder->count;
    const bool is_read =
        *reader->cursor.at == '<' ? nltk_read_logic(reader) : read_sequence(reader);
    for (Term *node = builder->items + mark; reader->is_in_daughter && node != vector_end(builder);
         node++) {
        if (node->kind == TERM_VARIABLE) {
            *node = (Term){TERM_CONSTANT, TERM_CLOSED,
                           symbol_format(reader->cursor.context, "?%s",
                                         symbol_text(reader->cursor.context, node->symbol)),
                           1};
        }
    }
    return is_read;
}

static bool read_integer(NltkReader *reader) {
    TextCursor *cursor = &reader->cursor;
    const bool is_negative = cursor_takes(cursor, "-");
    while (*cursor->at == '0' && count_digits(cursor->at + 1) > 0) {
        cursor->at++;
    }
    const char *name = symbol_text(cursor->context, nltk_read_name(cursor, ""));
    add_constant(reader, symbol_format(cursor->context,
                                       is_negative && strcmp(name, "0") != 0 ? "-%s" : "%s", name));
    return true;
}

static bool read_value(NltkReader *reader) {
    TextCursor *cursor = &reader->cursor;
    nltk_skip_blanks(cursor);
    const size_t prefix = strspn(cursor->at, "uUrR"); /* as in Python's u'text' */
    cursor->at +=
        prefix <= 2 &&
                (cursor->at[prefix] == '"' ||
                 (cursor->at[prefix] == '\'' && strchr(",] ", cursor->at[prefix + 1]) == NULL))
            ? prefix
            : 0;
    if (sees_structure(cursor)) {
        return nltk_read_structure(reader);
    }
    if (cursor_sees_quote(cursor)) {
        return read_string(reader);
    }
    if (*cursor->at == '<' || *cursor->at == '(' || *cursor->at == '{') {
        return read_formula(reader);
    }
    if (count_digits(cursor->at + (*cursor->at == '-')) > 0) {
        return read_integer(reader);
    }
    const bool is_variable = cursor_takes(cursor, "?");
    const Symbol name = nltk_read_name(cursor, "");
    if (name == NO_SYMBOL) {
        return cursor_expected(cursor, "a value");
    }
    const Slice spelling = symbol_slice(cursor->context, name);
    if (is_variable) {
        term_add_leaf(&reader->builder, TERM_VARIABLE, name);
    } else {
        add_constant(reader, slice_equals(spelling, "True")    ? SYMBOL_PLUS
                             : slice_equals(spelling, "False") ? SYMBOL_MINUS
                                                               : name);
    }
    return true;
}
