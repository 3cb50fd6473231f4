/* A growing string, and the little that vlot needs to know about Unicode. */
#ifndef VLOT_BASE_TEXT_H
#define VLOT_BASE_TEXT_H

#include "runtime/base/symbol.h"

#include <stdarg.h>
#include <string.h>

/* A view of bytes that something else owns. It need not end in a zero byte. */
typedef struct {
    const char *start;
    size_t length;
} Slice;

/* A string builder. To make an empty one, set its arena and leave the rest zero. */
typedef struct {
    Arena *arena;
    char *items;
    uint32_t count, capacity;
} Text;

typedef VECTOR(Slice) Slices;

Slice slice_of(const char *string);
Slice symbol_slice(const Context *context, Symbol symbol);

static inline bool slice_equals(Slice slice, const char *string) {
    return slice.length == strlen(string) && memcmp(slice.start, string, slice.length) == 0;
}

void text_append(Text *text, Slice more);
void text_add(Text *text, const char *string);
void text_format(Text *text, const char *format, ...) PRINTF_LIKE(2, 3);
void text_format_list(Text *text, const char *format, va_list arguments) PRINTF_LIKE(2, 0);
const char *format_string(Arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);
void text_add_character(Text *text, int32_t code_point);

/* Writes the digits so that they end at `end`, before which there is room for INTEGER_DIGITS. */
enum { INTEGER_DIGITS = 20 };
Slice integer_slice(int64_t number, char *end);

/* Adds a string literal that vlot reads back as `contents`. */
void text_add_quoted(Text *text, Slice contents);

/* Adds the shortest digits that read back as `number`. */
void text_add_real(Text *text, double number);

/* As printf's `%.*f`, for up to 15 decimals, and many times faster. */
void text_add_fixed(Text *text, double number, int decimals);

/* Cuts the text after this many characters, and puts "..." in place of the rest. */
void text_shorten(Text *text, size_t characters);

/* Both end the text with a zero byte. */
const char *text_string(Text *text);
Slice text_slice(Text *text);

/*
 * A copy that is safe to show: U+FFFD replaces each byte that is not UTF-8, and each control
 * character other than line feed and tab.
 */
const char *printable(Arena *arena, Slice text);

/* Takes one character off the front. A byte that is not UTF-8 gives -1. */
int32_t slice_next_character(Slice *slice);
size_t slice_character_count(Slice slice);
bool is_white_space(int32_t code_point);
bool is_punctuation(int32_t code_point);
int32_t to_lower_case(int32_t code_point);
Symbol symbol_in_lower_case(Context *context, Symbol symbol);
Slice slice_trim(Slice slice);

/* The length up to and with the last such byte; 0 if there is none. */
size_t length_through_last(Slice slice, char byte);

uint32_t count_words(Slice text);

/* Takes the next run of characters other than white space; returns false when none is left. */
bool slice_next_word(Slice *rest, Slice *word);

/*
 * Returns the text in NFC: itself, or a copy. Fails if it is not UTF-8 or has
 * a zero byte; `start` is where the text stands in a source, if it does.
 */
Slice normalise(Arena *arena, Slice text, Location start);

#endif
