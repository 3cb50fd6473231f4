#include "runtime/base/lines.h"

#include <math.h>
#include <stdlib.h>

static bool is_blank(char byte) {
    return byte == ' ' || (byte >= '\t' && byte <= '\r');
}

static void skip_blanks(Slice *rest) {
    for (; rest->length > 0 && is_blank(rest->start[0]); rest->length--) {
        rest->start++;
    }
}

bool next_line(LineReader *reader) {
    const Source *source = reader->source;
    const Numbers *starts = &source->line_starts;
    do {
        if (reader->lines_read == starts->count) {
            return false;
        }
        const size_t start = starts->items[reader->lines_read++];
        const size_t end = reader->lines_read < starts->count
                               ? starts->items[reader->lines_read] - 1
                               : source->text.length;
        reader->rest = (Slice){source->text.start + start, end - start};
        skip_blanks(&reader->rest);
        reader->field = (Slice){reader->rest.start, 0};
    } while (reader->rest.length == 0);
    return true;
}

bool next_field(LineReader *reader) {
    skip_blanks(&reader->rest);
    size_t length = 0;
    while (length < reader->rest.length && !is_blank(reader->rest.start[length])) {
        length++;
    }
    reader->field = (Slice){reader->rest.start, length};
    reader->rest = (Slice){reader->rest.start + length, reader->rest.length - length};
    return length > 0;
}

static Location location_of(const LineReader *reader, Slice part) {
    return (Location){reader->source, (uint32_t)(part.start - reader->source->text.start)};
}

Location field_location(const LineReader *reader) {
    return location_of(reader, reader->field);
}

Symbol line_symbol(const LineReader *reader, Slice part) {
    const Slice normal = normalise(reader->scratch, part, location_of(reader, part));
    return symbol_intern(arena_context(reader->scratch), normal.start, normal.length);
}

bool read_real(Slice text, double *number) {
    char *end = NULL;
    *number = strtod(text.start, &end);
    return text.length > 0 && end == text.start + text.length && *number < INFINITY;
}
