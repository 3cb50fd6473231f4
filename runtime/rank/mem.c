#include "runtime/rank/mem.h"

#include "runtime/base/lines.h"

static void expect(LineReader *lines, bool holds) {
    if (!holds) {
        fail_on_field(lines, "a feature's line looks like: (7) [1 (0) rule daughter] 0.25");
    }
}

/* The last part ends in `]`. A word is in quotes, and may have spaces and brackets. */
static Slice read_parts(LineReader *lines) {
    skip_blanks(&lines->rest);
    const Slice rest = lines->rest;
    size_t length = 0;
    for (bool is_quoted = false; length < rest.length && (is_quoted || rest.start[length] != ']');
         length++) {
        is_quoted ^= rest.start[length] == '"';
        length += rest.start[length] == '\\';
    }
    expect(lines, length > 0 && length < rest.length);
    lines->rest = (Slice){rest.start + length + 1, rest.length - length - 1};
    return (Slice){rest.start, length};
}

static void read_feature(LineReader *lines, Weights *table, Text *name, uint32_t *height) {
    expect(lines, next_field(lines) && lines->field.length == 3 && lines->field.start[0] == '(');
    const uint32_t ancestors = (uint32_t)(lines->field.start[1] - '0');
    if (ancestors > MOST_MEM_ANCESTORS) {
        fail_on_field(lines, "a feature can have from 0 to %d ancestors", MOST_MEM_ANCESTORS);
    }
    *height = ancestors > *height ? ancestors : *height;
    name->count = 0;
    text_format(name, "local(%u, ", ancestors);
    const Slice parts = read_parts(lines);
    for (size_t i = 0; i < parts.length; i++) {
        i += parts.start[i] == '\\';
        vector_push(name->arena, name, parts.start[i]);
    }
    text_add(name, ")");
    double weight = 0;
    expect(lines, next_field(lines) && read_real(lines->field, &weight) && isfinite(weight));
    const FeatureId feature =
        feature_number(table, normalise(name->arena, text_slice(name), field_location(lines)));
    table->weights.items[feature] = weight;
}

Weights *mem_read(Arena *arena, const Source *source, uint32_t *height) {
    Weights *table = weights_create(arena);
    Text name = {.arena = arena};
    bool has_begun = false;
    *height = 0;
    for (LineReader lines = {.scratch = arena, .source = source}; next_line(&lines);) {
        next_field(&lines);
        has_begun |= slice_equals(lines.field, ":begin");
        if (lines.field.start[0] == '(') {
            expect(&lines, next_field(&lines) && lines.field.start[0] == '[');
            /* Other kinds are parts of local trees and n-grams, which ACE does not score either. */
            if (slice_equals(lines.field, "[1")) {
                read_feature(&lines, table, &name, height);
            }
        }
    }
    if (!has_begun && table->weights.count == 0) {
        fail(arena_context(arena), FAILURE_ERROR, (Location){source, 0},
             "this is not a .mem model: it has no features, and no line ':begin :model'");
    }
    return table;
}
