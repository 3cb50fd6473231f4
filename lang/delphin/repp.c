/* Reads a REPP tokeniser (Dridan and Oepen 2012) as the settings replace, protect, repeat and
 * split. */
#include "lang/delphin/tdl.h"

#include "runtime/base/regex.h"

#include <ctype.h>

/* Calls are spelt out, so groups that call each other twice would double at each step. */
enum { DEEPEST_CALL = 50, RULE_LIMIT = 100000 };

typedef struct {
    Tdl *tdl;
    uint32_t repeats; /* that are open in the builder */
    uint32_t depth, line_count;
} ReppReader;

static void read_lines(ReppReader *reader, const Source *source, uint32_t first, bool is_group);

static uint32_t open_rule(ReppReader *reader, SettingKind kind) {
    TermBuilder *builder = &reader->tdl->builder;
    builder->count = reader->repeats == 0 ? 0 : builder->count;
    const uint32_t mark = term_open(builder, TERM_STRUCTURE, NO_SYMBOL);
    term_add_leaf(builder, TERM_CONSTANT, symbol_of(reader->tdl->context, setting_name(kind)));
    term_open(builder, TERM_ARGUMENTS, NO_SYMBOL);
    return mark;
}

static void close_rule(ReppReader *reader, SettingKind kind, uint32_t mark, Location location) {
    TermBuilder *builder = &reader->tdl->builder;
    term_close(builder, mark + 2);
    term_close(builder, mark);
    if (builder->count == mark + 3) {
        builder->count = mark; /* an empty group */
    } else if (reader->repeats == 0) {
        grammar_add_setting(reader->tdl->grammar, (Setting){kind, builder->items, location});
    }
}

static void add_rule(ReppReader *reader, SettingKind kind, const Slice *parts, Location location) {
    Tdl *tdl = reader->tdl;
    /* A repeat has one place, so the errors of its rules are found here. */
    if (reader->repeats > 0 && regex_compile(tdl->scratch, parts[0], location) == NULL) {
        return;
    }
    const uint32_t mark = open_rule(reader, kind);
    for (uint32_t i = 0; i < (kind == SETTING_REPLACE ? 2 : 1); i++) {
        term_add_leaf(&tdl->builder, TERM_CONSTANT,
                      symbol_intern(tdl->context, parts[i].start, parts[i].length));
    }
    close_rule(reader, kind, mark, location);
}

static void add_replacement(ReppReader *reader, Slice operands, Location location) {
    const char *tab = memchr(operands.start, '\t', operands.length);
    if (tab == NULL) {
        diagnose(reader->tdl->context, location,
                 "a tab must stand between this pattern and its replacement");
        return;
    }
    const size_t length = (size_t)(tab - operands.start);
    const size_t skipped = length + strspn(tab, "\t");
    add_rule(
        reader, SETTING_REPLACE,
        (Slice[]){{operands.start, length}, {operands.start + skipped, operands.length - skipped}},
        location);
}

static void call_group(ReppReader *reader, Slice name, Location location) {
    const Source *source = location.source;
    for (uint32_t i = 0; i < source_line_count(source); i++) {
        const Slice line = slice_trim(source_line(source, i));
        if (line.length == name.length + 1 && line.start[0] == '#' &&
            memcmp(line.start + 1, name.start, name.length) == 0) {
            const uint32_t mark = open_rule(reader, SETTING_REPEAT);
            reader->repeats++;
            read_lines(reader, source, i + 1, true);
            reader->repeats--;
            close_rule(reader, SETTING_REPEAT, mark, location);
            reader->line_count += i;
            return;
        }
    }
    diagnose(reader->tdl->context, location, "this file has no group #%.*s", (int)name.length,
             name.start);
}

static void read_file(ReppReader *reader, const char *path, Location location) {
    const Source *source = tdl_open(reader->tdl, path, location);
    if (source != NULL) {
        read_lines(reader, source, 0, false);
    }
}

/* A module that the configuration does not list is switched off. */
static void call_module(ReppReader *reader, Slice name) {
    const Tdl *tdl = reader->tdl;
    const Option *modules = tdl_option(tdl, "preprocessor-modules");
    for (uint32_t i = 0; modules != NULL && i < modules->values.count; i++) {
        const char *path = symbol_text(tdl->context, modules->values.items[i]);
        const char *file = strrchr(path, '/') != NULL ? strrchr(path, '/') + 1 : path;
        if (strcspn(file, ".") == name.length && memcmp(file, name.start, name.length) == 0) {
            read_file(reader, path, modules->location);
        }
    }
}

static void read_line(ReppReader *reader, Slice line, Location location) {
    Tdl *tdl = reader->tdl;
    line = normalise(tdl->scratch, line, location);
    const Slice operands = {line.start + 1, line.length - 1};
    const Slice name = slice_trim(operands);
    if (line.start[0] == '!') {
        add_replacement(reader, operands, location);
    } else if (line.start[0] == '=') {
        add_rule(reader, SETTING_PROTECT, &operands, location);
    } else if (line.start[0] == ':' && reader->repeats == 0) {
        add_rule(reader, SETTING_SPLIT, &operands, location);
    } else if (line.start[0] == '>') {
        name.length > 0 && isdigit((unsigned char)name.start[0])
            ? call_group(reader, name, location)
            : call_module(reader, name);
    } else if (line.start[0] == '<') {
        read_file(reader, arena_string(tdl->scratch, name.start, name.length), location);
    } else if (line.start[0] != '@') {
        diagnose(tdl->context, location,
                 "a line of a tokeniser begins with one of ; ! = > < #, or outside a group with :");
    }
}

/* A group's lines are passed over where it is defined, and read where it is called. */
static void read_lines(ReppReader *reader, const Source *source, uint32_t first, bool is_group) {
    Context *context = reader->tdl->context;
    Location opening =
        first == 0 ? NOWHERE : location_in(source, source_line(source, first - 1).start);
    uint32_t open_groups = 0;
    reader->depth++;
    for (uint32_t i = first; i < source_line_count(source); i++) {
        const Slice line = source_line(source, i);
        const Location location = location_in(source, line.start);
        const bool closes = slice_equals(slice_trim(line), "#");
        if (reader->depth > DEEPEST_CALL || ++reader->line_count > RULE_LIMIT) {
            fail(context, FAILURE_ERROR, location,
                 "these rules call themselves, or each other too often");
        }
        if (closes && open_groups == 0 && is_group) {
            is_group = false;
            break;
        }
        if (closes && open_groups == 0) {
            diagnose(context, location, "no group is open here");
        } else if (line.length > 0 && line.start[0] == '#') {
            opening = open_groups == 0 && !is_group ? location : opening;
            open_groups += closes ? NONE : 1;
        } else if (open_groups == 0 && slice_trim(line).length > 0 && line.start[0] != ';') {
            read_line(reader, line, location);
        }
    }
    reader->depth--;
    if (open_groups > 0 && !is_group) {
        diagnose(context, opening, "no line with just # closes this group");
    }
}

void tdl_read_repp(Tdl *tdl, const Source *source) {
    read_lines(&(ReppReader){.tdl = tdl}, source, 0, false);
}
