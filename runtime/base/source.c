#include "runtime/base/source.h"

#include "runtime/base/diagnostic.h"

#include <errno.h>
#include <iconv.h>
#include <limits.h>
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
    Position position = {.line = location.source->lines_before + low + 1};
    const char *line_end = memchr(place, '\n', (size_t)(end - place));
    position.before = (Slice){line, (size_t)(place - line)};
    position.after = (Slice){place, (size_t)((line_end == NULL ? end : line_end) - place)};
    position.column = (uint32_t)slice_character_count(position.before) + 1;
    return position;
}

/* CR is white space, but in a text with no other line ends it ends the lines. */
static Slice with_line_feeds(Arena *arena, Slice text) {
    if (memchr(text.start, '\n', text.length) != NULL ||
        memchr(text.start, '\r', text.length) == NULL) {
        return text;
    }
    char *copy = arena_string(arena, text.start, text.length);
    for (char *at = copy; (at = memchr(at, '\r', text.length - (size_t)(at - copy))) != NULL;) {
        *at = '\n';
    }
    return (Slice){copy, text.length};
}

static Source *adopt(Arena *arena, const char *name, Slice text) {
    text = with_line_feeds(arena, text);
    if (strncmp(text.start, "\xEF\xBB\xBF", 3) == 0) {
        text = (Slice){text.start + 3, text.length - 3};
    }
    Source *source = arena_new(arena, Source);
    *source = (Source){
        printable(arena, slice_of(name)), arena_string(arena, name, strlen(name)), text, 0, {0}};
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

static void close_file(void *resource) {
    gzFile *file = resource;
    if (*file != NULL) {
        gzclose(*file);
    }
}

static Slice read_bytes(Arena *arena, const char *path) {
    Context *context = arena_context(arena);
    Arena *scratch = arena_open(context);
    gzFile file = NULL;
    arena_defer(scratch, close_file, &file);
    file = strcmp(path, "-") == 0 ? gzdopen(dup(STDIN_FILENO), "rb") : gzopen(path, "rb");
    if (file == NULL) {
        fail(context, FAILURE_ERROR, NOWHERE, "cannot read %s: %s", path, strerror(errno));
    }
    Text text = {.arena = arena};
    int size = 0;
    do {
        text.count += (uint32_t)size;
        vector_reserve(arena, &text, READ_SIZE + 1);
        size = gzread(file, text.items + text.count, READ_SIZE);
    } while (size > 0);
    int status = Z_OK;
    gzerror(file, &status);
    if (status != Z_OK) {
        fail(context, FAILURE_ERROR, NOWHERE, "cannot read %s: %s", path,
             status == Z_ERRNO ? strerror(errno) : "its compressed data is damaged or cut off");
    }
    arena_close(scratch);
    return text_slice(&text);
}

static Slice decode(Arena *arena, const char *name, Slice bytes) {
    Context *context = arena_context(arena);
    size_t room = bytes.length * 4 + 4; /* no character takes more in UTF-8 */
    char *decoded = arena_zeroed(arena, room + 1);
    iconv_t converter = iconv_open("UTF-8", context->encoding);
    if ((intptr_t)converter == -1) {
        fail(context, FAILURE_ERROR, NOWHERE, "unknown encoding '%s'; `iconv -l` lists the names",
             context->encoding);
    }
    char *input = (char *)bytes.start;
    char *output = decoded;
    const bool failed = iconv(converter, &input, &bytes.length, &output, &room) == (size_t)-1;
    iconv(converter, NULL, NULL, &output, &room);
    iconv_close(converter);
    const Slice text = {decoded, (size_t)(output - decoded)};
    if (failed) {
        fail(context, FAILURE_ERROR, (Location){adopt(arena, name, text), (uint32_t)text.length},
             "this is not %s text; check --encoding", context->encoding);
    }
    return text;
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

Source *source_read(Arena *arena, const char *path) {
    check_readable(arena_context(arena), path);
    const char *name = strcmp(path, "-") == 0 ? "<stdin>" : path;
    const Slice bytes = read_bytes(arena, path);
    const bool is_utf8 = arena_context(arena)->encoding == NULL;
    return adopt(arena, name, is_utf8 ? bytes : decode(arena, name, bytes));
}

bool path_has_ending(const char *path, const char *ending) {
    size_t length = strlen(path);
    if (length > 3 && strcasecmp(path + length - 3, ".gz") == 0) {
        length -= 3;
    }
    const size_t wanted = strlen(ending);
    return length >= wanted && strncasecmp(path + length - wanted, ending, wanted) == 0;
}

const char *path_beside(Arena *arena, const char *file, const char *path) {
    const char *slash = path[0] == '/' ? NULL : strrchr(file, '/');
    Text text = {.arena = arena};
    text_format(&text, "%.*s%s", slash == NULL ? 0 : (int)(slash + 1 - file), file, path);
    return text_string(&text);
}
