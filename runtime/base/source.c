#include "runtime/base/source.h"

#include "runtime/base/diagnostic.h"
#include "runtime/base/inputs.h"

#include <errno.h>
#include <fcntl.h>
#include <iconv.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

enum { READ_SIZE = 1 << 16 };

Position locate(Location location) {
    const Slice text = location.source->text;
    const char *end = text.start + text.length;
    const char *place = location.offset < text.length ? text.start + location.offset : end;
    const Numbers *starts = &location.source->line_starts;
    uint32_t low = 0;
    for (uint32_t high = starts->count; high - low > 1;) {
        const uint32_t middle = low + (high - low) / 2;
        *(starts->items[middle] <= location.offset ? &low : &high) = middle;
    }
    const char *line = text.start + starts->items[low];
    const Numbers *numbers = &location.source->line_numbers;
    Position position = {.line = low < numbers->count ? numbers->items[low]
                                                      : location.source->lines_before + low + 1};
    const char *line_end = memchr(place, '\n', (size_t)(end - place));
    position.before = (Slice){line, (size_t)(place - line)};
    position.after = (Slice){place, (size_t)((line_end == NULL ? end : line_end) - place)};
    position.column = (uint32_t)slice_character_count(position.before) + 1;
    return position;
}

/* CR before LF is white space, and any other CR ends a line. */
static Slice with_line_feeds(Arena *arena, Slice text) {
    char *copy = NULL;
    const char *end = text.start + text.length;
    for (const char *at = text.start; (at = memchr(at, '\r', (size_t)(end - at))) != NULL; at++) {
        if (at[1] != '\n' && strncmp(at, "\r\r\n", 3) != 0) {
            copy = copy != NULL ? copy : arena_string(arena, text.start, text.length);
            copy[at - text.start] = '\n';
        }
    }
    return copy == NULL ? text : (Slice){copy, text.length};
}

static Source *adopt(Arena *arena, const char *name, Slice text) {
    text = with_line_feeds(arena, text);
    if (strncmp(text.start, "\xEF\xBB\xBF", 3) == 0) {
        text = (Slice){text.start + 3, text.length - 3};
    }
    Source *source = arena_new(arena, Source);
    *source = (Source){printable(arena, slice_of(name)), arena_string(arena, name, strlen(name)),
                       .text = text};
    const char *end = text.start + text.length;
    for (const char *line = text.start; line != NULL;) {
        vector_push(arena, &source->line_starts, (uint32_t)(line - text.start));
        line = memchr(line, '\n', (size_t)(end - line));
        line = line == NULL ? NULL : line + 1;
    }
    return source;
}

Source *source_create(Arena *arena, const char *name, Slice text) {
    return adopt(arena, name, (Slice){arena_string(arena, text.start, text.length), text.length});
}

Source *source_of_line(Arena *arena, const Source *whole, Slice line, uint32_t lines_before) {
    Source *source = arena_allocate(arena, sizeof *source);
    *source = (Source){whole->name,
                       whole->path,
                       {arena_string(arena, line.start, line.length), line.length},
                       lines_before,
                       .line_starts = {arena_new(arena, uint32_t), 1, 1}};
    return source;
}

uint32_t source_line_count(const Source *source) {
    return source->line_starts.count - (vector_last(&source->line_starts) == source->text.length);
}

Slice source_line(const Source *source, uint32_t number) {
    const Numbers *starts = &source->line_starts;
    const size_t end =
        number + 1 < starts->count ? starts->items[number + 1] - 1 : source->text.length;
    return (Slice){source->text.start + starts->items[number], end - starts->items[number]};
}

struct SourceStream {
    Arena *arena;
    Arena *piece; /* has the last one given */
    const char *path;
    gzFile file;
    off_t file_size;
    Text bytes; /* read, and not given yet */
    uint32_t lines_given;
    bool is_read, is_given;
};

static void close_stream(void *resource) {
    const SourceStream *stream = resource;
    arena_close(stream->piece);
    if (stream->file != NULL) {
        gzclose(stream->file);
    }
}

SourceStream *source_stream_open(Arena *arena, const char *path) {
    Context *context = arena_context(arena);
    check_readable(context, path);
    inputs_note(context, path);
    SourceStream *stream = arena_new(arena, SourceStream);
    *stream = (SourceStream){.arena = arena, .path = path, .bytes = {.arena = arena}};
    arena_defer(arena, close_stream, stream);
    const int descriptor = strcmp(path, "-") == 0 ? dup(STDIN_FILENO) : open(path, O_RDONLY);
    struct stat file;
    if (descriptor < 0 || fstat(descriptor, &file) != 0 ||
        (stream->file = gzdopen(descriptor, "rb")) == NULL) {
        const int error = errno;
        close(descriptor);
        fail(context, FAILURE_ERROR, NOWHERE, "cannot read %s: %s", path, strerror(error));
    }
    stream->file_size = file.st_size;
    gzbuffer(stream->file, READ_SIZE / 2);
    return stream;
}

static void read_more(SourceStream *stream) {
    Text *bytes = &stream->bytes;
    vector_reserve(bytes->arena, bytes, READ_SIZE + 1);
    const int size = gzread(stream->file, bytes->items + bytes->count, READ_SIZE);
    int status = Z_OK;
    gzerror(stream->file, &status);
    if (status == Z_MEM_ERROR) {
        fail_on_memory(arena_context(stream->arena));
    }
    if (status != Z_OK) {
        fail(arena_context(stream->arena), FAILURE_ERROR, NOWHERE, "cannot read %s: %s",
             stream->path,
             status == Z_ERRNO ? strerror(errno) : "its compressed data is damaged or cut off");
    }
    bytes->count += (uint32_t)size;
    stream->is_read = size < READ_SIZE;
}

/* These are written little-endian after a byte-order mark, which musl's iconv would leave out. */
static const char *with_byte_order(const char *encoding) {
    return strcasecmp(encoding, "utf-16") == 0 || strcasecmp(encoding, "utf16") == 0   ? "UTF-16LE"
           : strcasecmp(encoding, "utf-32") == 0 || strcasecmp(encoding, "utf32") == 0 ? "UTF-32LE"
                                                                                       : NULL;
}

/* Python and many editors write `latin-1`, which iconv does not know. */
static iconv_t open_converter(Context *context, bool is_for_reading) {
    const char *name = strcasecmp(context->encoding, "latin-1") == 0 ? "latin1" : context->encoding;
    name = !is_for_reading && with_byte_order(name) != NULL ? with_byte_order(name) : name;
    iconv_t converter = is_for_reading ? iconv_open("UTF-8", name) : iconv_open(name, "UTF-8");
    if ((intptr_t)converter == -1) {
        fail(context, FAILURE_ERROR, NOWHERE, "unknown encoding '%s'; `iconv -l` lists the names",
             context->encoding);
    }
    return converter;
}

/* Leaves in `bytes` what could not be converted. */
static Slice convert(Arena *arena, Slice *bytes, bool is_for_reading) {
    size_t room = bytes->length * 4 + 8; /* no character takes more, and a mark may come first */
    char *converted = arena_zeroed(arena, room + 1);
    iconv_t converter = open_converter(arena_context(arena), is_for_reading);
    char *input = (char *)bytes->start;
    char *output = converted;
    iconv(converter, &input, &bytes->length, &output, &room);
    iconv(converter, NULL, NULL, &output, &room);
    iconv_close(converter);
    bytes->start = input;
    return (Slice){converted, (size_t)(output - converted)};
}

static Slice decode(Arena *arena, const char *name, Slice bytes) {
    Context *context = arena_context(arena);
    const Slice text = convert(arena, &bytes, true);
    if (bytes.length > 0) {
        fail(context, FAILURE_ERROR, (Location){adopt(arena, name, text), (uint32_t)text.length},
             "this is not %s text; check --encoding", context->encoding);
    }
    return text;
}

Slice encode_for_file(Arena *arena, const char *path, Slice text) {
    Context *context = arena_context(arena);
    if (context->encoding == NULL) {
        return text;
    }
    if (with_byte_order(context->encoding) != NULL) {
        Text marked = {.arena = arena};
        text_add(&marked, "\xEF\xBB\xBF");
        text_append(&marked, text);
        text = text_slice(&marked);
    }
    const Slice bytes = convert(arena, &text, false);
    if (text.length > 0) {
        const char *character = text.start;
        slice_next_character(&text);
        fail(context, FAILURE_ERROR, NOWHERE, "cannot write %s: %s has no '%.*s'", path,
             context->encoding, (int)(text.start - character), character);
    }
    return bytes;
}

bool is_readable(const Context *context, const char *path) {
    char resolved[PATH_MAX];
    struct stat file;
    const size_t length = strlen(context->readable);
    return strcmp(path, "-") != 0 && realpath(path, resolved) != NULL &&
           strncmp(resolved, context->readable, length) == 0 &&
           (resolved[length] == '\0' || resolved[length] == '/') && stat(resolved, &file) == 0 &&
           S_ISREG(file.st_mode);
}

/* One message for all cases, so that it does not tell what exists outside. */
void check_readable(Context *context, const char *path) {
    if (context->readable != NULL && !is_readable(context, path)) {
        fail(context, FAILURE_ERROR, NOWHERE,
             "a submission can read only its own files, and %s is not one", path);
    }
}

static Source *source_of_bytes(Arena *arena, const char *path, Slice bytes) {
    const char *name = strcmp(path, "-") == 0 ? "<stdin>" : path;
    const bool is_utf8 = arena_context(arena)->encoding == NULL;
    return adopt(arena, name, is_utf8 ? bytes : decode(arena, name, bytes));
}

Source *source_read(Arena *arena, const char *path) {
    Arena *scratch = arena_open(arena_context(arena));
    SourceStream *stream = source_stream_open(scratch, path);
    stream->bytes.arena = arena;
    while (!stream->is_read) {
        read_more(stream);
    }
    const Slice bytes = text_slice(&stream->bytes);
    arena_close(scratch);
    return source_of_bytes(arena, path, bytes);
}

/* In another encoding a line feed may be half a character, so such a file is one piece. */
static size_t read_piece(SourceStream *stream, size_t least_size) {
    const Text *bytes = &stream->bytes;
    while (!stream->is_read) {
        const uint32_t known = bytes->count;
        read_more(stream);
        const size_t whole =
            length_through_last((Slice){bytes->items + known, bytes->count - known}, '\n');
        if (whole > 0 && !stream->is_read && bytes->count >= least_size &&
            arena_context(stream->arena)->encoding == NULL) {
            return known + whole;
        }
    }
    return bytes->count;
}

const Source *source_stream_next(SourceStream *stream, size_t least_size) {
    if (stream->is_given) {
        return NULL;
    }
    Text *bytes = &stream->bytes;
    const size_t size = read_piece(stream, least_size);
    Arena *piece = arena_open(arena_context(stream->arena));
    arena_keep(piece);
    arena_close(stream->piece);
    stream->piece = piece;
    Source *source = source_of_bytes(piece, stream->path,
                                     (Slice){arena_string(piece, bytes->items, size), size});
    bytes->count -= (uint32_t)size;
    memmove(bytes->items, bytes->items + size, bytes->count);
    source->lines_before = stream->lines_given;
    stream->lines_given += source_line_count(source);
    stream->is_given = stream->is_read;
    return source;
}

uint32_t source_stream_lines(const SourceStream *stream) {
    const double share = stream->is_given || stream->file_size == 0
                             ? 1
                             : (double)gzoffset(stream->file) / (double)stream->file_size;
    return (uint32_t)fmin(stream->lines_given / share, UINT32_MAX);
}

bool path_names_gzip(const char *path) {
    return strlen(path) > 3 && strcasecmp(path + strlen(path) - 3, ".gz") == 0;
}

bool path_has_ending(const char *path, const char *ending) {
    const size_t length = strlen(path) - (path_names_gzip(path) ? 3 : 0);
    const size_t wanted = strlen(ending);
    return length >= wanted && strncasecmp(path + length - wanted, ending, wanted) == 0;
}

const char *path_made_absolute(Arena *arena, const char *path) {
    char *whole = arena_array(arena, char, PATH_MAX);
    return realpath(path, whole) == NULL ? NULL : whole;
}

const char *path_beside(Arena *arena, const char *file, const char *path) {
    const char *slash = path[0] == '/' ? NULL : strrchr(file, '/');
    Text text = {.arena = arena};
    text_format(&text, "%.*s%s", slash == NULL ? 0 : (int)(slash + 1 - file), file, path);
    return text_string(&text);
}
