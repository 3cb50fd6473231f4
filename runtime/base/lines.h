/* Reads a data file line by line, and each line field by field. Blank lines are passed over. */
#ifndef VLOT_BASE_LINES_H
#define VLOT_BASE_LINES_H

#include "runtime/base/diagnostic.h"
#include "runtime/base/source.h"

typedef struct {
    Arena *scratch;
    const Source *source;
    uint32_t lines_read;
    Slice rest;  /* of the line */
    Slice field; /* the last one taken; empty at the end of the line */
} LineReader;

bool next_line(LineReader *reader);

/* Fields end at spaces and tabs only, as they do for the tools that write such files. */
bool next_field(LineReader *reader);

/* Of the field, or of the end of the line. */
Location field_location(const LineReader *reader);

#define fail_on_field(reader, ...)                                                                 \
    fail(arena_context((reader)->scratch), FAILURE_ERROR, field_location(reader), __VA_ARGS__)

/* A part of the line, in NFC. */
Symbol line_symbol(const LineReader *reader, Slice part);

/* Whether all of the text is a number, other than NaN and plus infinity. */
bool read_real(Slice text, double *number);

#endif
