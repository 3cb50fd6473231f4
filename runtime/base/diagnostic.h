/* Errors and warnings, shown as `file:line:column: what is wrong` with the line and a caret. */
#ifndef VLOT_BASE_DIAGNOSTIC_H
#define VLOT_BASE_DIAGNOSTIC_H

#include "runtime/base/context.h"

/* Unwinds. Errors that were diagnosed before are shown first. */
_Noreturn void fail(Context *context, FailureKind kind, Location location, const char *format, ...)
    PRINTF_LIKE(4, 5);
_Noreturn void fail_on_encoding(Context *context, Location location, char byte);
_Noreturn void fail_on_nesting(Context *context, Location location);

/* For an `action` that needs an optional `part`, which `configure` left out. */
_Noreturn void fail_without(Context *context, const char *part, const char *action);

/* Records an error and goes on, so that one run shows several. Unwinds when there are too many. */
void diagnose(Context *context, Location location, const char *format, ...) PRINTF_LIKE(3, 4);
void fail_if_diagnosed(Context *context);

/* Gives a caught failure a place, if it has none. */
void failure_locate(Context *context, Location location);

/* Adds a line to a caught failure's report, after its `file:line:column` if it has one. */
void failure_note(Context *context, Location location, const char *format, ...) PRINTF_LIKE(3, 4);

typedef struct {
    Mark mark;
    const char *summary, *report; /* the message alone, and with its excerpt of the source */
} Warning;

/* Collects warnings in place of printing them, while `context->warnings` points to it. */
typedef struct Warnings {
    Arena *arena;
    Warning *items;
    uint32_t count, capacity;
} Warnings;

void warn(Context *context, Location location, const char *format, ...) PRINTF_LIKE(3, 4);

#endif
