/* Reads SimpleMRS, as the DELPH-IN documentation's MrsRFC defines it. */
#include "runtime/base/diagnostic.h"
#include "runtime/base/index.h"
#include "runtime/term/mrs.h"

#include <ctype.h>

typedef struct {
    Symbol name, sort;
    Pairs properties;
} ReadVariable;

typedef struct {
    Context *context;
    Arena *arena;
    const Source *source;
    Slice rest;
    TermBuilder builder;
    VECTOR(ReadVariable) variables;
    Table numbers; /* of the variables, by name */
} MrsReader;

static Location place_of(const MrsReader *reader) {
    return (Location){reader->source, (uint32_t)(reader->rest.start - reader->source->text.start)};
}

static _Noreturn void expected(const MrsReader *reader, const char *what) {
    fail(reader->context, FAILURE_ERROR, place_of(reader), "expected %s in this MRS", what);
}

static void advance(MrsReader *reader, size_t length) {
    reader->rest = slice_trim((Slice){reader->rest.start + length, reader->rest.length - length});
}

static bool sees(const MrsReader *reader, char mark) {
    return reader->rest.length > 0 && reader->rest.start[0] == mark;
}

static bool takes(MrsReader *reader, char mark) {
    const bool is_there = sees(reader, mark);
    advance(reader, is_there);
    return is_there;
}

static void expect(MrsReader *reader, char mark) {
    if (!takes(reader, mark)) {
        expected(reader, format_string(reader->arena, "'%c'", mark));
    }
}

static Symbol intern_normal(MrsReader *reader, Slice text) {
    text = normalise(reader->arena, text, place_of(reader));
    return symbol_intern(reader->context, text.start, text.length);
}

/* `change` is tolower, toupper or NULL. The name ends at white space, or at one of `ends`. */
static Symbol read_name(MrsReader *reader, const char *ends, int (*change)(int), const char *what) {
    Slice rest = reader->rest;
    Slice word = {rest.start, 0};
    slice_next_word(&rest, &word);
    const size_t before = strcspn(word.start, ends);
    word.length = before < word.length ? before : word.length;
    if (word.length == 0) {
        expected(reader, what);
    }
    char *name = arena_string(reader->arena, word.start, word.length);
    for (size_t i = 0; change != NULL && i < word.length; i++) {
        name[i] = (char)((unsigned char)name[i] < 0x80 ? change(name[i]) : name[i]);
    }
    const Symbol symbol = intern_normal(reader, (Slice){name, word.length});
    advance(reader, word.length);
    return symbol;
}

static Symbol read_string(MrsReader *reader) {
    Text text = {.arena = reader->arena};
    size_t at = 1;
    for (; at < reader->rest.length && reader->rest.start[at] != '"'; at++) {
        at += reader->rest.start[at] == '\\' && at + 1 < reader->rest.length;
        text_append(&text, (Slice){reader->rest.start + at, 1});
    }
    if (at == reader->rest.length) {
        expected(reader, "a closing quote");
    }
    const Symbol symbol = intern_normal(reader, text_slice(&text));
    advance(reader, at + 1);
    return symbol;
}

static Symbol read_key(MrsReader *reader, const char *what) {
    const Symbol key = read_name(reader, ":[]<>\"", toupper, what);
    expect(reader, ':');
    return key;
}

/* Gives the text between `<` and `>`, and passes over the words in quotes that can follow. */
static Symbol read_link(MrsReader *reader) {
    Symbol link = NO_SYMBOL;
    if (sees(reader, '<')) {
        const char *end = memchr(reader->rest.start, '>', reader->rest.length);
        if (end == NULL) {
            expected(reader, "'>'");
        }
        link = intern_normal(
            reader, (Slice){reader->rest.start + 1, (size_t)(end - reader->rest.start - 1)});
        advance(reader, (size_t)(end + 1 - reader->rest.start));
    }
    if (sees(reader, '"')) {
        read_string(reader);
    }
    return link == symbol_of(reader->context, "-1:-1") ? NO_SYMBOL : link;
}

static void read_properties(MrsReader *reader, ReadVariable *variable) {
    variable->sort = read_name(reader, ":[]", tolower, "a variable's sort");
    while (!takes(reader, ']')) {
        const Symbol property = read_key(reader, "a property, or ']'");
        const Symbol value = sees(reader, '"')
                                 ? read_string(reader)
                                 : read_name(reader, "[]", tolower, "a property's value");
        bool is_new = true;
        for (uint32_t i = 0; i < variable->properties.count; i++) {
            const Pair known = variable->properties.items[i];
            if (known.key == property && known.value != value) {
                fail(reader->context, FAILURE_ERROR, place_of(reader), "%s has two values for %s",
                     symbol_text(reader->context, variable->name),
                     symbol_text(reader->context, property));
            }
            is_new &= known.key != property;
        }
        if (is_new) {
            vector_push(reader->arena, &variable->properties, (Pair){property, value});
        }
    }
}

/* A variable's name is its sort and a number. */
static void read_value(MrsReader *reader) {
    if (sees(reader, '"')) {
        term_add(&reader->builder, &(Term){TERM_CONSTANT, TERM_CLOSED, read_string(reader), 1});
        return;
    }
    const Symbol name = read_name(reader, ":[]<>", tolower, "a variable");
    Slice sort = symbol_slice(reader->context, name);
    while (sort.length > 0 && isdigit((unsigned char)sort.start[sort.length - 1])) {
        sort.length--;
    }
    term_add_leaf(&reader->builder, TERM_CONSTANT, name);
    if (sort.length == 0 || sort.length == symbol_length(reader->context, name)) {
        return;
    }
    uint32_t *number = table_at(&reader->numbers, name, 0);
    if (*number == NONE) {
        *number = reader->variables.count;
        vector_push(
            reader->arena, &reader->variables,
            (ReadVariable){name, symbol_intern(reader->context, sort.start, sort.length), {0}});
    }
    if (takes(reader, '[')) {
        read_properties(reader, &reader->variables.items[*number]);
    }
}

static void read_role(MrsReader *reader, Symbol role) {
    const uint32_t mark = term_open(&reader->builder, TERM_FEATURE, role);
    read_value(reader);
    term_close(&reader->builder, mark);
}

static void close_member(MrsReader *reader, uint32_t mark) {
    term_close_sorted(&reader->builder, mark);
    const Symbol repeated = term_repeated_feature(&reader->builder.items[mark]);
    if (repeated != NO_SYMBOL) {
        fail(reader->context, FAILURE_ERROR, place_of(reader), "%s is given twice before this",
             symbol_text(reader->context, repeated));
    }
}

static void read_relation(MrsReader *reader) {
    TermBuilder *builder = &reader->builder;
    if (!takes(reader, '[')) {
        expected(reader, "'[' or '>'");
    }
    const uint32_t mark = term_open(builder, TERM_STRUCTURE, NO_SYMBOL);
    const bool is_quoted = sees(reader, '"');
    const Location start = place_of(reader);
    const Symbol name =
        is_quoted ? read_string(reader) : read_name(reader, "<[]", NULL, "a predicate");
    if (name == SYMBOL_MRS) {
        fail(reader->context, FAILURE_ERROR, start, "this cannot be a predicate");
    }
    term_add(builder, &(Term){TERM_CONSTANT, is_quoted ? TERM_CLOSED : 0, name, 1});
    const Symbol span = read_link(reader);
    if (span != NO_SYMBOL) {
        term_add(builder, (Term[]){{TERM_FEATURE, 0, SYMBOL_SPAN, 2},
                                   {TERM_CONSTANT, TERM_CLOSED, span, 1}});
    }
    do {
        read_role(reader, read_key(reader, "a role such as LBL, or ']'"));
    } while (!takes(reader, ']'));
    close_member(reader, mark);
}

static void read_constraint(MrsReader *reader) {
    TermBuilder *builder = &reader->builder;
    const uint32_t mark = term_open(builder, TERM_STRUCTURE, NO_SYMBOL);
    term_add_leaf(builder, TERM_CONSTANT, NO_SYMBOL);
    term_open(builder, TERM_ARGUMENTS, NO_SYMBOL);
    read_value(reader);
    builder->items[mark + 1].symbol =
        read_name(reader, ":[]<>\"", tolower, "a relation such as qeq");
    read_value(reader);
    term_close(builder, mark + 2);
    term_close(builder, mark);
}

static void add_variable(MrsReader *reader, const ReadVariable *variable) {
    TermBuilder *builder = &reader->builder;
    const uint32_t mark = term_open(builder, TERM_STRUCTURE, NO_SYMBOL);
    term_add_leaf(builder, TERM_CONSTANT, variable->sort);
    term_add(builder,
             (Term[]){{TERM_ARGUMENTS, 0, NO_SYMBOL, 2}, {TERM_CONSTANT, 0, variable->name, 1}});
    for (uint32_t i = 0; i < variable->properties.count; i++) {
        const Pair property = variable->properties.items[i];
        term_add(builder, (Term[]){{TERM_FEATURE, 0, property.key, 2},
                                   {TERM_CONSTANT, 0, property.value, 1}});
    }
    term_close_sorted(builder, mark);
}

static void read_parts(MrsReader *reader) {
    bool has_lists = false;
    while (!takes(reader, ']')) {
        const Slice start = reader->rest;
        const Slice key =
            symbol_slice(reader->context, read_key(reader, "RELS, HCONS, ICONS or ']'"));
        const bool is_top = slice_equals(key, "LTOP") || slice_equals(key, "TOP");
        if (!has_lists && (is_top || slice_equals(key, "INDEX") || slice_equals(key, "XARG"))) {
            read_role(reader, symbol_of(reader->context, is_top ? "LTOP" : key.start));
            continue;
        }
        if (!slice_equals(key, "RELS") && !slice_equals(key, "HCONS") &&
            !slice_equals(key, "ICONS")) {
            reader->rest = start;
            expected(reader, has_lists ? "RELS, HCONS or ICONS" : "LTOP, INDEX or RELS");
        }
        if (!has_lists) {
            close_member(reader, 1);
        }
        has_lists = true;
        expect(reader, '<');
        while (!takes(reader, '>')) {
            (key.start[0] == 'R' ? read_relation : read_constraint)(reader);
        }
    }
    if (!has_lists) {
        expected(reader, "RELS");
    }
}

const Term *mrs_read(Arena *arena, const Source *source) {
    MrsReader reader = {arena_context(arena),
                        arena,
                        source,
                        slice_trim(source->text),
                        .builder = {.arena = arena},
                        .numbers = {.arena = arena}};
    expect(&reader, '[');
    read_link(&reader);
    term_open(&reader.builder, TERM_BAG, NO_SYMBOL);
    term_open(&reader.builder, TERM_STRUCTURE, NO_SYMBOL);
    term_add_leaf(&reader.builder, TERM_CONSTANT, SYMBOL_MRS);
    read_parts(&reader);
    if (reader.rest.length > 0) {
        expected(&reader, "nothing more");
    }
    for (uint32_t i = 0; i < reader.variables.count; i++) {
        add_variable(&reader, &reader.variables.items[i]);
    }
    term_close(&reader.builder, 0);
    return reader.builder.items;
}
