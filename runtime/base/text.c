#include "runtime/base/text.h"

#include "runtime/base/diagnostic.h"

#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <utf8proc.h>

Slice slice_of(const char *string) {
    return (Slice){string, strlen(string)};
}

Slice symbol_slice(const Context *context, Symbol symbol) {
    return (Slice){symbol_text(context, symbol), symbol_length(context, symbol)};
}

void text_append(Text *text, Slice more) {
    if (more.length > 0) {
        vector_reserve(text->arena, text, more.length + 1);
        memcpy(text->items + text->count, more.start, more.length);
        text->count += (uint32_t)more.length;
    }
}

void text_add(Text *text, const char *string) {
    text_append(text, slice_of(string));
}

void text_format_list(Text *text, const char *format, va_list arguments) {
    va_list again;
    va_copy(again, arguments);
    const size_t length = (size_t)vsnprintf(NULL, 0, format, again);
    va_end(again);
    vector_reserve(text->arena, text, length + 1);
    vsnprintf(text->items + text->count, length + 1, format, arguments);
    text->count += (uint32_t)length;
}

void text_format(Text *text, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    text_format_list(text, format, arguments);
    va_end(arguments);
}

const char *format_string(Arena *arena, const char *format, ...) {
    Text text = {.arena = arena};
    va_list arguments;
    va_start(arguments, format);
    text_format_list(&text, format, arguments);
    va_end(arguments);
    return text.items;
}

Slice integer_slice(int64_t number, char *end) {
    char *start = end;
    uint64_t rest = number < 0 ? 0 - (uint64_t)number : (uint64_t)number;
    do {
        *--start = (char)('0' + rest % 10);
        rest /= 10;
    } while (rest > 0);
    if (number < 0) {
        *--start = '-';
    }
    return (Slice){start, (size_t)(end - start)};
}

void text_add_character(Text *text, int32_t code_point) {
    utf8proc_uint8_t bytes[4];
    const size_t length = (size_t)utf8proc_encode_char(code_point, bytes);
    text_append(text, (Slice){(const char *)bytes, length});
}

void text_add_quoted(Text *text, Slice contents) {
    text_add(text, "\"");
    for (size_t i = 0; i < contents.length; i++) {
        const unsigned char byte = (unsigned char)contents.start[i];
        if (byte == '"' || byte == '\\' || byte == '$') {
            text_format(text, "\\%c", byte);
        } else if (byte == '\n' || byte == '\t') {
            text_add(text, byte == '\n' ? "\\n" : "\\t");
        } else if (byte < ' ' || byte == 0x7F) {
            text_format(text, "\\u{%x}", byte);
        } else {
            text_append(text, (Slice){contents.start + i, 1});
        }
    }
    text_add(text, "\"");
}

void text_add_real(Text *text, double number) {
    char digits[32];
    for (int precision = 15; precision <= 17; precision++) {
        snprintf(digits, sizeof digits, "%.*g", precision, number);
        if (strtod(digits, NULL) == number) {
            break;
        }
    }
    text_add(text, strcmp(digits, "-nan") == 0 ? "nan" : digits);
    if (strpbrk(digits, ".en") == NULL) {
        text_add(text, ".0");
    }
}

void text_add_fixed(Text *text, double number, int decimals) {
    double scale = 1;
    for (int i = 0; i < decimals; i++) {
        scale *= 10;
    }
    const double scaled = fabs(number) * scale;
    const int64_t rounded = scaled < 1e12 ? (int64_t)(scaled + 0.5) : 0;
    /* Near a tie, the error in that product could decide. */
    if (!(fabs(scaled - (double)rounded) < 0.499)) {
        text_format(text, "%.*f", decimals, number);
        return;
    }
    char digits[INTEGER_DIGITS + 2];
    char *const end = digits + sizeof digits;
    char *start = end;
    for (int64_t rest = rounded, place = 0; rest > 0 || place <= decimals; rest /= 10) {
        *--start = (char)('0' + rest % 10);
        if (++place == decimals) {
            *--start = '.';
        }
    }
    if (signbit(number)) {
        *--start = '-';
    }
    text_append(text, (Slice){start, (size_t)(end - start)});
}

void text_shorten(Text *text, size_t characters) {
    Slice rest = text_slice(text);
    for (; characters > 0 && rest.length > 0; characters--) {
        slice_next_character(&rest);
    }
    text->count -= (uint32_t)rest.length;
    text_add(text, rest.length > 0 ? "..." : "");
}

const char *text_string(Text *text) {
    vector_reserve(text->arena, text, 1);
    text->items[text->count] = '\0';
    return text->items;
}

Slice text_slice(Text *text) {
    const char *start = text_string(text);
    return (Slice){start, text->count};
}

int32_t slice_next_character(Slice *slice) {
    utf8proc_int32_t code_point = (unsigned char)slice->start[0];
    utf8proc_ssize_t length = 1;
    if (code_point >= 0x80) {
        length = utf8proc_iterate((const utf8proc_uint8_t *)slice->start,
                                  (utf8proc_ssize_t)slice->length, &code_point);
    }
    const size_t taken = length > 0 ? (size_t)length : 1;
    slice->start += taken;
    slice->length -= taken;
    return code_point;
}

const char *printable(Arena *arena, Slice text) {
    Text copy = {.arena = arena};
    vector_reserve(arena, &copy, text.length + 1);
    while (text.length > 0) {
        const int32_t code_point = slice_next_character(&text);
        const bool is_control = code_point < ' ' ? code_point != '\n' && code_point != '\t'
                                                 : code_point >= 0x7F && code_point < 0xA0;
        text_add_character(&copy, is_control ? 0xFFFD : code_point);
    }
    return text_string(&copy);
}

size_t slice_character_count(Slice slice) {
    size_t count = 0;
    for (size_t i = 0; i < slice.length; i++) {
        count += ((unsigned char)slice.start[i] & 0xC0) != 0x80;
    }
    return count;
}

bool is_white_space(int32_t code_point) {
    if (code_point < 0x80) {
        return code_point == ' ' || (code_point >= '\t' && code_point <= '\r');
    }
    const utf8proc_category_t category = utf8proc_category(code_point);
    return category == UTF8PROC_CATEGORY_ZS || category == UTF8PROC_CATEGORY_ZL ||
           category == UTF8PROC_CATEGORY_ZP || code_point == 0x85 || code_point == 0x200B ||
           code_point == 0xFEFF;
}

static inline void skip_while(Slice *rest, bool space) {
    Slice left = *rest;
    while (left.length > 0) {
        const unsigned char byte = (unsigned char)left.start[0];
        Slice ahead = left;
        if (is_white_space(byte < 0x80 ? byte : slice_next_character(&ahead)) != space) {
            break;
        }
        left = byte < 0x80 ? (Slice){left.start + 1, left.length - 1} : ahead;
    }
    *rest = left;
}

bool slice_next_word(Slice *rest, Slice *word) {
    skip_while(rest, true);
    word->start = rest->start;
    skip_while(rest, false);
    word->length = (size_t)(rest->start - word->start);
    return word->length > 0;
}

Slice slice_trim(Slice slice) {
    skip_while(&slice, true);
    if (slice.length > 0 && (signed char)slice.start[slice.length - 1] > ' ') {
        return slice;
    }
    Slice trimmed = {slice.start, 0};
    for (Slice word; slice_next_word(&slice, &word);) {
        trimmed.length = (size_t)(slice.start - trimmed.start);
    }
    return trimmed;
}

/* Returns whether it has only characters that NFC leaves alone in any company. */
static bool check_encoding(Context *context, Slice text, Location start) {
    enum { FIRST_COMBINING_MARK = 0x300 };
    bool is_stable = true;
    for (size_t offset = 0; offset < text.length;) {
        if ((signed char)text.start[offset] > 0) {
            offset++;
            continue;
        }
        Slice rest = {text.start + offset, text.length - offset};
        const int32_t code_point = slice_next_character(&rest);
        if (code_point <= 0) {
            start.offset += (uint32_t)offset;
            fail_on_encoding(context, start, text.start[offset]);
        }
        is_stable = is_stable && code_point < FIRST_COMBINING_MARK;
        offset = text.length - rest.length;
    }
    return is_stable;
}

Slice normalise(Arena *arena, Slice text, Location start) {
    if (check_encoding(arena_context(arena), text, start)) {
        return text;
    }
    const utf8proc_option_t options = UTF8PROC_STABLE | UTF8PROC_COMPOSE;
    const utf8proc_uint8_t *bytes = (const utf8proc_uint8_t *)text.start;
    const utf8proc_ssize_t size = (utf8proc_ssize_t)text.length;
    const utf8proc_ssize_t count = utf8proc_decompose(bytes, size, NULL, 0, options);
    utf8proc_int32_t *buffer = arena_array(arena, utf8proc_int32_t, count + 1);
    utf8proc_decompose(bytes, size, buffer, count, options);
    return (Slice){(const char *)buffer, (size_t)utf8proc_reencode(buffer, count, options)};
}

bool is_punctuation(int32_t code_point) {
    const utf8proc_category_t category = utf8proc_category(code_point);
    return category >= UTF8PROC_CATEGORY_PD && category <= UTF8PROC_CATEGORY_PO;
}

int32_t to_lower_case(int32_t code_point) {
    return utf8proc_tolower(code_point);
}

Symbol symbol_in_lower_case(Context *context, Symbol symbol) {
    bool has_capital = false;
    for (Slice rest = symbol_slice(context, symbol); rest.length > 0 && !has_capital;) {
        const int32_t character = slice_next_character(&rest);
        has_capital = utf8proc_tolower(character) != character;
    }
    if (!has_capital) {
        return symbol;
    }
    Text small = {.arena = arena_open(context)};
    for (Slice rest = symbol_slice(context, symbol); rest.length > 0;) {
        text_add_character(&small, utf8proc_tolower(slice_next_character(&rest)));
    }
    symbol = symbol_intern(context, small.items, small.count);
    arena_close(small.arena);
    return symbol;
}

uint32_t count_words(Slice text) {
    uint32_t count = 0;
    for (Slice word; slice_next_word(&text, &word);) {
        count++;
    }
    return count;
}

size_t length_through_last(Slice slice, char byte) {
    while (slice.length > 0 && slice.start[slice.length - 1] != byte) {
        slice.length--;
    }
    return slice.length;
}
