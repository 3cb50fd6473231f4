/* The synchronous grammars of cdec and Joshua: `[X] ||| source ||| target ||| features |||
 * alignment`. */
#include "lang/import/import.h"
#include "runtime/base/lines.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    LineReader lines;
    Context *context;
    Yield sides[2];
    uint32_t word_counts[2];
    Numbers indices, alignment, tokens;
    TermBuilder links; /* a SEQUENCE of their states */
    Symbol goal;
    VECTOR(NamedValue) values;
    Symbols unnamed; /* the features that are known by position */
} ScfgReader;

/* Returns false at the end of a part. */
static bool next_in_part(LineReader *lines) {
    return next_field(lines) && !slice_equals(lines->field, "|||");
}

static bool is_bracketed(Slice field) {
    return field.length > 2 && field.start[0] == '[' && field.start[field.length - 1] == ']';
}

/* Splits `[X,1]`, `[X]` or `[1]`. The index is NONE where it is left out. */
static uint32_t split_link(Slice field, Slice *state) {
    const char *end = field.start + field.length - 1;
    const char *digits = end;
    while (digits[-1] >= '0' && digits[-1] <= '9') {
        digits--;
    }
    const bool has_index =
        digits < end && end - digits < 6 && (digits[-1] == ',' || digits == field.start + 1);
    *state = (Slice){field.start + 1,
                     (size_t)((has_index ? digits - (digits[-1] == ',') : end) - field.start - 1)};
    return has_index ? (uint32_t)strtoul(digits, NULL, 10) : NONE;
}

/* Joshua's glue rules spell out the marks that the language model adds anyway. */
static void add_word(ScfgReader *reader, Side side) {
    const Slice field = reader->lines.field;
    reader->word_counts[side]++;
    if (!slice_equals(field, "<s>") && !slice_equals(field, "</s>")) {
        const Symbol word = line_symbol(&reader->lines, field);
        vector_push(reader->lines.scratch, &reader->sides[side], make_token(YIELD_WORD, word));
    }
}

static void read_source(ScfgReader *reader) {
    LineReader *lines = &reader->lines;
    while (next_in_part(lines)) {
        Slice state = {0};
        const uint32_t given = is_bracketed(lines->field) ? split_link(lines->field, &state) : NONE;
        if (state.length == 0) {
            add_word(reader, SIDE_INPUT);
            continue;
        }
        const uint32_t index = given == NONE ? reader->indices.count + 1 : given;
        if (numbers_contain(&reader->indices, index) || reader->indices.count == MOST_LINKS) {
            fail_on_field(lines, "each link needs a number of its own, and there can be %d",
                          MOST_LINKS);
        }
        vector_push(lines->scratch, &reader->sides[SIDE_INPUT],
                    make_token(YIELD_LINK, reader->indices.count));
        vector_push(lines->scratch, &reader->indices, index);
        term_add_leaf(&reader->links, TERM_CONSTANT, line_symbol(lines, state));
    }
}

static void read_target(ScfgReader *reader) {
    LineReader *lines = &reader->lines;
    uint32_t linked = 0;
    while (next_in_part(lines)) {
        Slice state = {0};
        const uint32_t index = is_bracketed(lines->field) ? split_link(lines->field, &state) : NONE;
        if (index == NONE || (state.length == 0 && reader->indices.count == 0)) {
            add_word(reader, SIDE_OUTPUT);
            continue;
        }
        uint32_t link = 0;
        while (link < reader->indices.count && reader->indices.items[link] != index) {
            link++;
        }
        if (link == reader->indices.count || numbers_contain(&reader->sides[SIDE_OUTPUT], link)) {
            fail_on_field(lines,
                          link == reader->indices.count ? "the source side has no link %u"
                                                        : "link %u is used twice",
                          index);
        }
        vector_push(lines->scratch, &reader->sides[SIDE_OUTPUT], make_token(YIELD_LINK, link));
        linked++;
    }
    if (linked < reader->indices.count) {
        fail_on_field(
            lines,
            "the target side must have each link of the source, with its number, as in [X,1]");
    }
}

static Symbol unnamed_feature(ScfgReader *reader, uint32_t position) {
    while (reader->unnamed.count <= position) {
        vector_push(reader->lines.scratch, &reader->unnamed,
                    symbol_format(reader->context, UNNAMED_FEATURE "%u", reader->unnamed.count));
    }
    return reader->unnamed.items[position];
}

static void read_feature(ScfgReader *reader, Slice field) {
    LineReader *lines = &reader->lines;
    const size_t skipped = length_through_last(field, '=');
    NamedValue feature = {0};
    if (skipped == 1 ||
        !read_real((Slice){field.start + skipped, field.length - skipped}, &feature.value)) {
        fail_on_field(lines, "a feature is a number, or a name with one, as in Glue=1");
    }
    feature.name = skipped == 0 ? unnamed_feature(reader, reader->values.count)
                                : line_symbol(lines, (Slice){field.start, skipped - 1});
    vector_push(lines->scratch, &reader->values, feature);
}

/* cdec takes a semicolon between features as it takes a space. */
static void read_features(ScfgReader *reader) {
    while (next_in_part(&reader->lines)) {
        const Slice field = reader->lines.field;
        for (size_t from = 0, to = 0; from < field.length; from = ++to) {
            while (to < field.length && field.start[to] != ';') {
                to++;
            }
            if (to > from) {
                read_feature(reader, (Slice){field.start + from, to - from});
            }
        }
    }
}

/* The file counts links as positions too. Returns NONE for a link, and fails past the end. */
static uint32_t word_position(const ScfgReader *reader, Side side, unsigned long position) {
    const Yield *yield = &reader->sides[side];
    if (position >= yield->count) {
        fail_on_field(&reader->lines, "an alignment is a position on each side, from 0, as in 0-1");
    }
    uint32_t words = 0;
    for (uint32_t i = 0; i < position; i++) {
        words += token_kind(yield->items[i]) == YIELD_WORD;
    }
    return token_kind(yield->items[position]) == YIELD_WORD ? words : NONE;
}

static void read_alignment(ScfgReader *reader) {
    LineReader *lines = &reader->lines;
    const bool has_lost_marks = reader->word_counts[SIDE_INPUT] + reader->word_counts[SIDE_OUTPUT] +
                                    2 * reader->indices.count !=
                                reader->sides[SIDE_INPUT].count + reader->sides[SIDE_OUTPUT].count;
    while (!has_lost_marks && next_in_part(lines)) {
        char *at = NULL;
        const unsigned long source = strtoul(lines->field.start, &at, 10);
        const bool has_both =
            at > lines->field.start && at[0] == '-' && at[1] >= '0' && at[1] <= '9';
        const unsigned long target = has_both ? strtoul(at + 1, &at, 10) : NONE;
        const uint32_t pair[] = {
            word_position(reader, SIDE_INPUT, source),
            word_position(reader, SIDE_OUTPUT,
                          at == lines->field.start + lines->field.length ? target : NONE)};
        if (pair[0] != NONE && pair[1] != NONE) {
            numbers_append(lines->scratch, &reader->alignment, pair, 2);
        }
    }
}

static RuleYields join_yields(ScfgReader *reader) {
    const Numbers *const parts[] = {&reader->sides[0], &reader->sides[1], &reader->alignment};
    RuleYields yields = {0};
    reader->tokens.count = 0;
    vector_reserve(reader->lines.scratch, &reader->tokens, 1);
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        numbers_append(reader->lines.scratch, &reader->tokens, parts[i]->items, parts[i]->count);
        yields.ends[i] = reader->tokens.count;
    }
    yields.tokens = reader->tokens.items;
    return yields;
}

static void read_rule(ScfgReader *reader, Grammar *grammar) {
    LineReader *lines = &reader->lines;
    const Slice field = lines->field;
    const Location location = field_location(lines);
    if (!is_bracketed(field) || next_in_part(lines) || lines->field.length == 0) {
        fail_on_field(lines, "a rule looks like: [X] ||| source ||| target ||| features");
    }
    const Slice state = {field.start + 1, field.length - 2};
    const Term mother = {TERM_CONSTANT, 0, line_symbol(lines, state), 1};
    reader->sides[0].count = reader->sides[1].count = 0;
    reader->word_counts[0] = reader->word_counts[1] = 0;
    reader->links.count = reader->indices.count = reader->alignment.count = reader->values.count =
        0;
    term_open(&reader->links, TERM_SEQUENCE, NO_SYMBOL);
    read_source(reader);
    term_close(&reader->links, 0);
    if (lines->field.length == 0) {
        fail_on_field(lines, "this rule has no target side; one follows the next |||");
    }
    read_target(reader);
    read_features(reader);
    read_alignment(reader);
    const bool only_adds_mark = reader->word_counts[0] > 0 && reader->sides[0].count == 1 &&
                                reader->indices.count == 1 &&
                                reader->links.items[1].symbol == mother.symbol;
    if (only_adds_mark) {
        return;
    }
    grammar_add(grammar,
                &(Rule){&mother, reader->links.items, join_yields(reader), .location = location,
                        .values = reader->values.items, .value_count = reader->values.count});
    if (slice_equals(state, "S") || (reader->goal == NO_SYMBOL && slice_equals(state, "GOAL"))) {
        reader->goal = mother.symbol;
    }
}

void import_scfg(Grammar *grammar, const Source *source) {
    Context *context = arena_context(grammar->arena);
    Arena *scratch = arena_open(context);
    ScfgReader reader = {{scratch, .source = source}, context, .links = {.arena = scratch}};
    while (next_line(&reader.lines)) {
        next_field(&reader.lines);
        if (reader.lines.field.start[0] != '#') {
            read_rule(&reader, grammar);
        }
    }
    if (reader.goal != NO_SYMBOL) {
        grammar_set_start(
            grammar, (PlacedTerm){&(Term){TERM_CONSTANT, 0, reader.goal, 1}, grammar->location});
    }
    arena_close(scratch);
}
