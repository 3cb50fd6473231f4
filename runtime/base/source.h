/* The text of a file, kept so that messages can quote it. */
#ifndef VLOT_BASE_SOURCE_H
#define VLOT_BASE_SOURCE_H

#include "runtime/base/text.h"

/* A file, a piece of a stream or a string, with the offsets at which its lines start. */
struct Source {
    const char *name; /* for messages */
    const char *path;
    Slice text;            /* without a byte-order mark, and followed by a zero byte */
    uint32_t lines_before; /* if the text is part of a stream: the lines before it */
    Numbers line_starts;
    Numbers line_numbers; /* each line's number in the file it was picked from; else empty */
    bool is_lenient;      /* readers skip what they cannot read, with a warning */
};

/* A Location as a message shows it. */
typedef struct {
    uint32_t line, column; /* from 1; a column is a character */
    Slice before, after;   /* the line, split at the location */
} Position;

Position locate(Location location);

/* Copies `name` and `text`. */
Source *source_create(Arena *arena, const char *name, Slice text);

/* A copy of one line, as a source that shares the whole one's name. */
Source *source_of_line(Arena *arena, const Source *whole, Slice line, uint32_t lines_before);

/* Reads a file, plain or gzipped, in the context's encoding. The path "-" is standard input. */
Source *source_read(Arena *arena, const char *path);

/* Converts text to the context's encoding. `path` is for the error if a character has no code. */
Slice encode_for_file(Arena *arena, const char *path, Slice text);

/* Reads a file in pieces of whole lines, so that its size does not matter. */
typedef struct SourceStream SourceStream;
SourceStream *source_stream_open(Arena *arena, const char *path);

/* Returns NULL at the end. A piece lasts until the next call. */
enum { DEFAULT_PIECE = 1 << 16 };
const Source *source_stream_next(SourceStream *stream, size_t least_size);

/*
 * The stream's number of lines. It is exact once the last piece is read, and before that a guess
 * from the file's size, if that is known.
 */
uint32_t source_stream_lines(const SourceStream *stream);

/* Counts the lines that have a character or a line end. */
uint32_t source_line_count(const Source *source);

/* One line, counted from 0, without its line end. */
Slice source_line(const Source *source, uint32_t number);

/* Whether the path, with its links followed, is a plain file inside the sandbox. */
bool is_readable(const Context *context, const char *path);

/* Fails where there is a sandbox and the path is not readable. */
void check_readable(Context *context, const char *path);

bool path_names_gzip(const char *path);

/* Ignores letter case and a last `.gz`. */
bool path_has_ending(const char *path, const char *ending);

/* Returns NULL if there is no such file. */
const char *path_made_absolute(Arena *arena, const char *path);

/* Resolves `path` relative to the folder that contains `file`. */
const char *path_beside(Arena *arena, const char *file, const char *path);

#endif
