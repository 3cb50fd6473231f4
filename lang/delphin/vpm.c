/* Reads a variable property mapping as `property` settings: one for the types, and one for each
 * head. */
#include "lang/delphin/tdl.h"

typedef struct {
    Tdl *tdl;
    Location location;  /* of the section at hand */
    uint32_t counts[2]; /* of the values on each side of its rules */
} VpmReader;

static uint32_t add_list(Tdl *tdl, Slice words, bool are_features, Location location) {
    const uint32_t mark = term_open(&tdl->builder, TERM_LIST, NO_SYMBOL);
    for (Slice word; slice_next_word(&words, &word);) {
        word = normalise(tdl->scratch, word, location_in(location.source, word.start));
        const Symbol name = symbol_intern(tdl->context, word.start, word.length);
        term_add_leaf(&tdl->builder, TERM_CONSTANT,
                      (are_features ? tdl_feature_name : symbol_in_lower_case)(tdl->context, name));
    }
    term_close(&tdl->builder, mark);
    return tdl->builder.count - mark - 1;
}

static void end_section(VpmReader *reader) {
    const Term *inner = &reader->tdl->builder.items[3];
    if (term_after(term_after(inner)) < reader->tdl->builder.items + reader->tdl->builder.count) {
        tdl_add_setting(reader->tdl, SETTING_PROPERTY, reader->location);
    }
}

static void begin_section(VpmReader *reader, const Slice *sides, Location location) {
    tdl_begin_setting(reader->tdl, SETTING_PROPERTY);
    reader->location = location;
    for (size_t side = 0; side < COUNT_OF(reader->counts); side++) {
        const uint32_t count = add_list(reader->tdl, sides[side], true, location);
        reader->counts[side] = count == 0 ? 1 : count;
    }
}

static void add_rule(VpmReader *reader, Slice sign, const Slice *sides, Location location) {
    Tdl *tdl = reader->tdl;
    const uint32_t mark = term_open(&tdl->builder, TERM_STRUCTURE, NO_SYMBOL);
    term_add_leaf(&tdl->builder, TERM_CONSTANT,
                  symbol_intern(tdl->context, sign.start, sign.length));
    term_open(&tdl->builder, TERM_ARGUMENTS, NO_SYMBOL);
    if (add_list(tdl, sides[0], false, location) != reader->counts[0] ||
        add_list(tdl, sides[1], false, location) != reader->counts[1]) {
        diagnose(tdl->context, location,
                 "a rule here has %u value%s on its left and %u on its right", reader->counts[0],
                 reader->counts[0] == 1 ? "" : "s", reader->counts[1]);
        tdl->builder.count = mark;
        return;
    }
    term_close(&tdl->builder, mark + 2);
    term_close(&tdl->builder, mark);
}

static Slice find_sign(Slice line) {
    static const char *const signs[] = {"<>", ">>", "<<", "==", "=>", "<=", ":"};
    for (size_t i = 0; i < COUNT_OF(signs); i++) {
        const char *found = memmem(line.start, line.length, signs[i], strlen(signs[i]));
        if (found != NULL) {
            return (Slice){found, strlen(signs[i])};
        }
    }
    return (Slice){NULL, 0};
}

void tdl_read_vpm(Tdl *tdl, const Source *source) {
    VpmReader reader = {.tdl = tdl};
    begin_section(&reader, (Slice[]){{"", 0}, {"", 0}}, (Location){source, 0});
    for (uint32_t i = 0; i < source_line_count(source); i++) {
        Slice line = source_line(source, i);
        const char *comment = memchr(line.start, ';', line.length);
        line = slice_trim(
            (Slice){line.start, comment == NULL ? line.length : (size_t)(comment - line.start)});
        const Location location = location_in(source, line.start);
        const Slice sign = find_sign(line);
        if (sign.start == NULL) {
            if (line.length > 0) {
                diagnose(tdl->context, location,
                         "expected a head such as E.TENSE : TENSE, or a rule such as past <> past");
            }
            continue;
        }
        const size_t before = (size_t)(sign.start - line.start);
        const Slice sides[] = {{line.start, before},
                               {sign.start + sign.length, line.length - before - sign.length}};
        if (sign.length == 1) {
            end_section(&reader);
            begin_section(&reader, sides, location);
        } else {
            add_rule(&reader, sign, sides, location);
        }
    }
    end_section(&reader);
}
