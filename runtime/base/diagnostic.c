#include "runtime/base/diagnostic.h"

#include "runtime/base/output.h"
#include "runtime/base/source.h"

#include <ctype.h>
#include <stdarg.h>
#include <string.h>
#include <utf8proc.h>

enum {

    SHOWN_BEFORE = 80, /* characters of a long line that are shown around the caret */
    SHOWN_AFTER = 60,
    WARNING_LIMIT = 200, /* of those that are collected */
    MESSAGE_SIZE = 4096, /* with its place and excerpt */
};

/* A fixed buffer, which drops what does not fit. */
typedef struct {
    char *text;
    size_t size;
} Report;

/* Cutting can split a character, and every string in vlot is valid UTF-8. */
static void drop_broken_end(char *text) {
    Slice rest = slice_of(text);
    for (size_t valid = 0; rest.length > 0; valid = (size_t)(rest.start - text)) {
        if (slice_next_character(&rest) < 0) {
            text[valid] = '\0';
            return;
        }
    }
}

PRINTF_LIKE(2, 0) static void write_list(Report page, const char *format, va_list arguments) {
    const size_t used = strlen(page.text);
    if ((size_t)vsnprintf(page.text + used, page.size - used, format, arguments) >=
        page.size - used) {
        drop_broken_end(page.text + used);
    }
}

PRINTF_LIKE(2, 3) static void write_text(Report page, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    write_list(page, format, arguments);
    va_end(arguments);
}

/* Shows up to `count` characters, none of which can steer the terminal. Returns their width. */
static int write_visibly(Report page, Slice *rest, size_t count) {
    int width = 0;
    for (; count > 0 && rest->length > 0; count--) {
        const char *start = rest->start;
        const int32_t code_point = slice_next_character(rest);
        if (is_white_space(code_point) || code_point < ' ' ||
            (code_point >= 0x7F && code_point < 0xA0)) {
            write_text(page, "%c", is_white_space(code_point) ? ' ' : '?');
            width++;
        } else {
            write_text(page, "%.*s", (int)(rest->start - start), start);
            width += utf8proc_charwidth(code_point);
        }
    }
    return width;
}

static void write_excerpt(Report page, Position position) {
    Slice before = position.before;
    Slice after = position.after;
    while (after.length > 0 && after.start[after.length - 1] == '\r') {
        after.length--;
    }
    const bool is_long = position.column > SHOWN_BEFORE;
    for (uint32_t left = position.column; left > SHOWN_BEFORE && before.length > 0; left--) {
        slice_next_character(&before);
    }
    write_text(page, is_long ? "  ..." : "  ");
    const int width = write_visibly(page, &before, SHOWN_BEFORE) + (is_long ? 3 : 0);
    write_visibly(page, &after, SHOWN_AFTER);
    write_text(page, "%s\n  %*s^\n", after.length > 0 ? "..." : "", width, "");
}

static bool is_in_word(int32_t code_point) {
    return code_point == '_' ||
           (code_point > 0 && !is_white_space(code_point) && !is_punctuation(code_point) &&
            (code_point >= 0x80 || isalnum(code_point)));
}

/* How many characters the word, the quoted text or the sign at the start of `rest` has. */
static uint32_t token_length(Slice rest) {
    if (rest.length == 0) {
        return 0;
    }
    const Slice whole = rest;
    const int32_t first = slice_next_character(&rest);
    const char *closing =
        first == '"' || first == '\'' ? memchr(rest.start, first, rest.length) : NULL;
    if (closing != NULL) {
        return (uint32_t)slice_character_count(
            (Slice){whole.start, (size_t)(closing + 1 - whole.start)});
    }
    uint32_t length = 1;
    const bool begins_word = is_in_word(first) || first == '?' || first == '$';
    while (begins_word && rest.length > 0 && is_in_word(slice_next_character(&rest))) {
        length++;
    }
    return length;
}

/* Writes to an empty page. A warning at the start of a line is about that whole declaration. */
static Mark write_diagnostic(Report page, Location location, bool is_warning, const char *message) {
    Mark mark = {0};
    Position position = {0};
    if (location.source == NULL) {
        write_text(page, "vlot: ");
    } else {
        position = locate(location);
        const bool is_whole = is_warning && slice_trim(position.before).length == 0;
        mark.line = position.line;
        mark.column = position.column;
        mark.end_column = position.column +
                          (is_whole ? (uint32_t)slice_character_count(slice_trim(position.after))
                                    : token_length(position.after));
        write_text(page, "%s", location.source->name);
        mark.file_length = (uint32_t)strlen(page.text);
        write_text(page, ":%u:%u: ", position.line, position.column);
    }
    write_text(page, "%s", is_warning ? "warning: " : "");
    mark.message_start = (uint32_t)strlen(page.text);
    write_text(page, "%s", message);
    mark.message_length = (uint32_t)strlen(page.text) - mark.message_start;
    write_text(page, "\n");
    if (position.before.length + position.after.length > 0) {
        write_excerpt(page, position);
    }
    return mark;
}

static Report report_of(Context *context) {
    return (Report){context->failure.report, sizeof context->failure.report};
}

/* Errors are found in the order of compiling, and shown in that of the file. */
static void insert_in_order(Failure *failure, Location location, const char *error, Mark mark) {
    const uint32_t used = (uint32_t)strlen(failure->report);
    const uint32_t length =
        used + strlen(error) < sizeof failure->report ? (uint32_t)strlen(error) : 0;
    uint32_t start = used;
    uint32_t at = failure->errors++;
    for (; at > 0 && failure->places[at - 1].location.source == location.source &&
           failure->places[at - 1].location.offset > location.offset;
         at--) {
        start = failure->places[at - 1].start;
        failure->places[at] = failure->places[at - 1];
        failure->places[at].start += length;
    }
    failure->places[at].location = location;
    failure->places[at].start = start;
    failure->places[at].mark = length > 0 ? mark : (Mark){0};
    failure->place_count = failure->errors;
    memmove(failure->report + start + length, failure->report + start, used - start + 1);
    memcpy(failure->report + start, error, length);
}

PRINTF_LIKE(4, 0)
static void record(Context *context, FailureKind kind, Location location, const char *format,
                   va_list arguments) {
    Failure *failure = &context->failure;
    char message[sizeof failure->message] = "";
    write_list((Report){message, sizeof message}, format, arguments);
    if (failure->errors == 0) {
        failure->kind = kind;
        failure->located = location.source != NULL;
        failure->traced = false;
        failure->report[0] = '\0';
        memcpy(failure->message, message, sizeof message);
    }
    char error[MESSAGE_SIZE] = "";
    const Mark mark = write_diagnostic((Report){error, sizeof error}, location, false, message);
    /* One slip can be met again: in each turn of a loop, or in the start that it also gives. */
    if (failure->errors == 0 || strstr(failure->report, error) == NULL) {
        insert_in_order(failure, location, error, mark);
    }
}

void fail(Context *context, FailureKind kind, Location location, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    record(context, kind, location, format, arguments);
    va_end(arguments);
    unwind(context);
}

void fail_on_encoding(Context *context, Location location, char byte) {
    fail(context, FAILURE_ERROR, location,
         "this is not UTF-8 text (byte 0x%02X); name its encoding, as in --encoding %s",
         (unsigned char)byte, byte == '\0' || (unsigned char)byte >= 0xFE ? "utf-16" : "latin1");
}

void fail_on_nesting(Context *context, Location location) {
    fail(context, FAILURE_LIMIT, location, "this is nested more than %d levels deep",
         NESTING_LIMIT);
}

void fail_without(Context *context, const char *part, const char *action) {
    fail(context, FAILURE_ERROR, NOWHERE, "this vlot was built without %s, so it cannot %s", part,
         action);
}

void diagnose(Context *context, Location location, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    record(context, FAILURE_ERROR, location, format, arguments);
    va_end(arguments);
    if (context->failure.errors >= (context->failure.has_no_echoes ? MOST_ERRORS : ERROR_LIMIT)) {
        fail(context, FAILURE_ERROR, NOWHERE, "stopped after %u errors", context->failure.errors);
    }
}

void fail_if_diagnosed(Context *context) {
    if (context->failure.errors > context->failure.excused) {
        unwind(context);
    }
}

void failure_locate(Context *context, Location location) {
    Failure *failure = &context->failure;
    if (failure->located || location.source == NULL) {
        return;
    }
    char notes[sizeof failure->report];
    const size_t old_length = strlen("vlot: \n") + strlen(failure->message);
    snprintf(notes, sizeof notes, "%s", failure->report + old_length);
    failure->located = true;
    failure->report[0] = '\0';
    failure->places[0].mark =
        write_diagnostic(report_of(context), location, false, failure->message);
    for (uint32_t i = 1; i < failure->place_count; i++) {
        failure->places[i].start += (uint32_t)(strlen(failure->report) - old_length);
    }
    write_text(report_of(context), "%s", notes);
}

void failure_note(Context *context, Location location, const char *format, ...) {
    const Report report = report_of(context);
    write_text(report, "  ");
    if (location.source != NULL) {
        const Position position = locate(location);
        write_text(report, "%s:%u:%u: ", location.source->name, position.line, position.column);
    }
    va_list arguments;
    va_start(arguments, format);
    write_list(report, format, arguments);
    va_end(arguments);
    write_text(report, "\n");
}

void warn(Context *context, Location location, const char *format, ...) {
    Warnings *warnings = context->warnings;
    if (warnings == NULL ? context->messages == NULL : warnings->count > WARNING_LIMIT) {
        return;
    }
    char message[1024] = "";
    char text[MESSAGE_SIZE] = "";
    va_list arguments;
    va_start(arguments, format);
    write_list((Report){message, sizeof message}, format, arguments);
    va_end(arguments);
    if (warnings != NULL && warnings->count == WARNING_LIMIT) {
        location = NOWHERE;
        snprintf(message, sizeof message, "there are more than these %d warnings", WARNING_LIMIT);
    }
    const Mark mark = write_diagnostic((Report){text, sizeof text}, location, true, message);
    if (warnings == NULL) {
        write_message(context, slice_of(text));
        return;
    }
    const Warning warning = {mark, arena_string(warnings->arena, text, strcspn(text, "\n")),
                             arena_string(warnings->arena, text, strlen(text))};
    vector_push(warnings->arena, warnings, warning);
}
