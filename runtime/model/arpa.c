/* The ARPA form of back-off models, as SRILM's ngram-format(5) has it. */
#include "runtime/base/lines.h"
#include "runtime/model/ngram.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define UNIT_COMMENT "# unit: "

enum { LOG_OF_ZERO = -99, WRITE_SIZE = 1 << 16 };

typedef struct {
    LineReader lines;
    NgramModel *model;
    VECTOR(uint64_t) counts;
    /* Neighbouring lines mostly begin alike. */
    Slice words[HIGHEST_ORDER];
    uint32_t grams[HIGHEST_ORDER];
} ArpaReader;

static _Noreturn void fail_on_end(const LineReader *lines, const char *missing) {
    fail(arena_context(lines->scratch), FAILURE_ERROR,
         (Location){lines->source, (uint32_t)lines->source->text.length}, "%s", missing);
}

static Unit read_preamble(LineReader *lines) {
    Unit unit = UNIT_WORDS;
    while (next_line(lines)) {
        const Slice line = slice_trim(lines->rest);
        const size_t skipped = strlen(UNIT_COMMENT);
        if (slice_equals(line, "\\data\\")) {
            return unit;
        }
        for (Unit named = 0; named < UNIT_TOTAL && line.length > skipped &&
                             strncmp(line.start, UNIT_COMMENT, skipped) == 0;
             named++) {
            unit = slice_equals((Slice){line.start + skipped, line.length - skipped},
                                unit_names[named])
                       ? named
                       : unit;
        }
    }
    fail(arena_context(lines->scratch), FAILURE_ERROR, NOWHERE,
         "%s is not an ARPA file: it has no line \\data\\", lines->source->name);
}

static void advance(LineReader *lines) {
    if (!next_line(lines)) {
        fail_on_end(lines, "the model is cut off: it has no line \\end\\");
    }
}

static void read_counts(ArpaReader *reader) {
    LineReader *lines = &reader->lines;
    for (advance(lines); lines->rest.start[0] != '\\'; advance(lines)) {
        const Slice line = slice_trim(lines->rest);
        char *at = (char *)line.start;
        const bool has_order = strncmp(at, "ngram", 5) == 0 &&
                               strtoull(at + 5, &at, 10) == reader->counts.count + 1 &&
                               *(at += strspn(at, " \t")) == '=';
        const char *digits = has_order ? at + 1 + strspn(at + 1, " \t") : "";
        const uint64_t count = *digits >= '0' && *digits <= '9' ? strtoull(digits, &at, 10) : 0;
        if (!has_order || at != line.start + line.length || at[-1] == '=') {
            fail_on_field(lines, "a line like 'ngram %u=100' belongs here",
                          reader->counts.count + 1);
        }
        if (reader->counts.count == HIGHEST_ORDER) {
            fail_on_field(lines, "a model's order can be %d at most", HIGHEST_ORDER);
        }
        vector_push(lines->scratch, &reader->counts, count);
    }
    if (reader->counts.count == 0) {
        fail_on_field(lines, "a line like 'ngram 1=100' belongs here");
    }
}

static float read_log(const LineReader *lines, const char *what) {
    double number = 0;
    if (!read_real(lines->field, &number) || number > -LOG_OF_ZERO) {
        fail_on_field(lines, "%s belongs here", what);
    }
    return number <= LOG_OF_ZERO ? -INFINITY : (float)number;
}

static uint32_t read_word(ArpaReader *reader, uint32_t length) {
    NgramModel *model = reader->model;
    const Symbol symbol = line_symbol(&reader->lines, reader->lines.field);
    const uint32_t known = model->grams.count;
    const uint32_t word =
        slice_equals(reader->lines.field, "<UNK>") ? model->unknown : ngram_add_word(model, symbol);
    if (length > 1 && word >= known) {
        fail_on_field(&reader->lines, "this word is not among the 1-grams");
    }
    return word;
}

static void read_gram(ArpaReader *reader, uint32_t length) {
    LineReader *lines = &reader->lines;
    next_field(lines);
    const Location place = field_location(lines);
    const float logprob = read_log(lines, "a log10 probability");
    if (logprob > 0) {
        fail_on_field(lines, "a log10 probability cannot be above 0");
    }
    bool is_as_before = true;
    for (uint32_t i = 0; i < length; i++) {
        if (!next_field(lines)) {
            fail_on_field(lines, "this %u-gram has only %u of its words", length, i);
        }
        is_as_before = is_as_before && lines->field.length == reader->words[i].length &&
                       memcmp(lines->field.start, reader->words[i].start, lines->field.length) == 0;
        if (!is_as_before) {
            reader->words[i] = lines->field;
            reader->grams[i] = ngram_add(reader->model, i == 0 ? EMPTY_GRAM : reader->grams[i - 1],
                                         read_word(reader, length));
        }
    }
    const float backoff =
        next_field(lines) ? read_log(lines, "a back-off weight, or the end of the line,") : 0;
    if (next_field(lines)) {
        fail_on_field(lines, "this is too much for a %u-gram", length);
    }
    Gram *gram = &reader->model->grams.items[reader->grams[length - 1]];
    if (!gram->is_blank) {
        /* Two spellings of an accented word are one word here. */
        warn(arena_context(lines->scratch), place,
             "this n-gram was given before; the likelier one counts");
    }
    if (gram->is_blank || logprob > gram->logprob) {
        gram->logprob = logprob;
        gram->backoff = length < reader->model->order ? backoff : 0;
        gram->is_blank = false;
    }
}

static void read_section(ArpaReader *reader, uint32_t length) {
    LineReader *lines = &reader->lines;
    Text heading = {.arena = lines->scratch};
    text_format(&heading, "\\%u-grams:", length);
    const Location place = field_location(lines);
    if (!slice_equals(slice_trim(lines->rest), text_string(&heading))) {
        fail_on_field(lines, "the line %s belongs here", text_string(&heading));
    }
    uint64_t count = 0;
    memset(reader->words, 0, sizeof reader->words);
    for (advance(lines); lines->rest.start[0] != '\\'; advance(lines), count++) {
        read_gram(reader, length);
    }
    if (count != reader->counts.items[length - 1]) {
        fail(arena_context(lines->scratch), FAILURE_ERROR, place,
             "there are %zu of these, and the head of the file says %zu", (size_t)count,
             (size_t)reader->counts.items[length - 1]);
    }
}

NgramModel *arpa_read(Arena *arena, const char *path) {
    Arena *scratch = arena_open(arena_context(arena));
    ArpaReader reader = {.lines = {.scratch = scratch, .source = source_read(scratch, path)}};
    const Unit unit = read_preamble(&reader.lines);
    read_counts(&reader);
    reader.model = ngram_create(arena, reader.counts.count, unit);
    for (uint32_t length = 1; length <= reader.counts.count; length++) {
        read_section(&reader, length);
    }
    if (!slice_equals(slice_trim(reader.lines.rest), "\\end\\")) {
        fail_on_field(&reader.lines, "the line \\end\\ belongs here");
    }
    arena_close(scratch);
    ngram_finish(reader.model);
    return reader.model;
}

static void write_log(Text *text, float number) {
    text_format(text, "%.8g", number < LOG_OF_ZERO ? LOG_OF_ZERO : (double)number);
}

static void write_gram(Text *text, const NgramModel *model, const Gram *gram) {
    write_log(text, gram->logprob);
    text_add(text, "\t");
    gram_print(text, model, gram);
    if (gram->backoff != 0) {
        text_add(text, "\t");
        write_log(text, gram->backoff);
    }
    text_add(text, "\n");
}

void arpa_write(Text *text, const NgramModel *model, FILE *file) {
    const Gram *end = model->grams.items + model->grams.count;
    uint32_t counts[HIGHEST_ORDER + 1] = {0};
    for (const Gram *gram = model->grams.items; gram < end; gram++) {
        counts[gram->length] += !gram->is_blank;
    }
    if (model->unit != UNIT_WORDS) {
        text_format(text, UNIT_COMMENT "%s\n", unit_names[model->unit]);
    }
    text_add(text, "\\data\\\n");
    for (uint32_t length = 1; length <= model->order; length++) {
        text_format(text, "ngram %u=%u\n", length, counts[length]);
    }
    for (uint32_t length = 1; length <= model->order; length++) {
        text_format(text, "\n\\%u-grams:\n", length);
        for (const Gram *gram = model->grams.items; gram < end && counts[length] > 0; gram++) {
            if (gram->length == length && !gram->is_blank) {
                write_gram(text, model, gram);
            }
            if (file != NULL && text->count > WRITE_SIZE) {
                if (fwrite(text->items, 1, text->count, file) != text->count) {
                    fail(arena_context(model->arena), FAILURE_ERROR, NOWHERE,
                         "cannot write the model: %s", strerror(errno));
                }
                text->count = 0;
            }
        }
    }
    text_add(text, "\n\\end\\\n");
}
