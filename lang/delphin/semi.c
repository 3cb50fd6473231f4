/*
 * Reads a semantic interface (SemiRfc) as `interface` settings. Only its hierarchies matter to
 * parsing and generation, so the roles of each predicate are passed over.
 */
#include "lang/delphin/tdl.h"

#include "runtime/base/diagnostic.h"

/* An entry is `name < parent & parent : roles.`, where the parents and the roles can be absent. */
static void read_entry(Tdl *tdl, Slice line, Location location) {
    Symbols names = {0};
    Slice word;
    for (bool wants_name = true; slice_next_word(&line, &word) && !slice_equals(word, ":");
         wants_name = !wants_name) {
        if (wants_name == (slice_equals(word, "<") || slice_equals(word, "&")) ||
            (!wants_name && word.start[0] != (names.count == 1 ? '<' : '&'))) {
            diagnose(tdl->context, location,
                     "an entry here is written as in: past < tensed & real.");
            return;
        }
        if (wants_name && (names.count > 0 || memchr(line.start, '<', line.length) != NULL)) {
            word = normalise(tdl->scratch, word, location);
            const Symbol name = symbol_intern(tdl->context, word.start, word.length);
            vector_push(tdl->scratch, &names, symbol_in_lower_case(tdl->context, name));
        }
    }
    if (names.count > 1) {
        tdl_set(tdl, SETTING_INTERFACE, location, names.items, names.count);
    }
}

void tdl_read_semi(Tdl *tdl, const Source *source) {
    static const char include[] = "include:";
    for (uint32_t i = 0; i < source_line_count(source); i++) {
        Slice line = source_line(source, i);
        const char *comment = memchr(line.start, ';', line.length);
        line = slice_trim(
            (Slice){line.start, comment == NULL ? line.length : (size_t)(comment - line.start)});
        const Location location = location_in(source, line.start);
        if (line.length > strlen(include) && memcmp(line.start, include, strlen(include)) == 0) {
            const Slice name =
                slice_trim((Slice){line.start + strlen(include), line.length - strlen(include)});
            const Source *other =
                tdl_open(tdl, arena_string(tdl->scratch, name.start, name.length), location);
            tdl->depth++;
            if (other != NULL) {
                tdl_read_semi(tdl, other);
            }
            tdl->depth--;
        } else if (line.length > 0 && memchr(line.start, '<', line.length) != NULL) {
            read_entry(tdl, (Slice){line.start, line.length - (line.start[line.length - 1] == '.')},
                       location);
        }
    }
}
