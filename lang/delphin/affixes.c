/* Reads TDL's letter sets and spelling rules, and the table of irregular forms. */
#include "lang/delphin/tdl.h"

static void add_literal(Text *pattern, Slice text) {
    for (size_t i = 0; i < text.length; i++) {
        text_add(pattern, strchr("*{\\", text.start[i]) != NULL ? "\\" : "");
        text_append(pattern, (Slice){text.start + i, 1});
    }
}

static Slice take_character(TextCursor *cursor) {
    Slice rest = {cursor->at, (size_t)(cursor->end - cursor->at)};
    if (rest.length > 0 && slice_next_character(&rest) <= 0) {
        fail_on_encoding(cursor->context, cursor_location(cursor), *cursor->at);
    }
    const Slice taken = {cursor->at, (size_t)(rest.start - cursor->at)};
    cursor->at = rest.start;
    return taken;
}

static Symbol symbol_of_text(TextCursor *cursor, Text *text) {
    const Slice normal = normalise(cursor->scratch, text_slice(text), NOWHERE);
    return symbol_intern(cursor->context, normal.start, normal.length);
}

/* A brace would end the set's name in a pattern. */
static void add_set_name(Text *text, TextCursor *cursor) {
    const Slice name = take_character(cursor);
    text_append(text, slice_equals(name, "}") ? slice_of("brace") : name);
}

static bool takes(TextCursor *cursor, const char *mark) {
    tdl_skip_space(cursor);
    return cursor_takes(cursor, mark) ||
           tdl_expected(cursor, format_string(cursor->scratch, "'%s'", mark));
}

bool tdl_read_letter_set(Tdl *tdl, TextCursor *cursor) {
    const Location location = cursor_location(cursor);
    if (!takes(cursor, "%") || !takes(cursor, "(") || !takes(cursor, "letter-set") ||
        !takes(cursor, "(") || !takes(cursor, "!")) {
        return false;
    }
    Text name = {.arena = cursor->scratch};
    Text letters = {.arena = cursor->scratch};
    add_set_name(&name, cursor);
    for (cursor_skip_blanks(cursor);
         cursor->at < cursor->end && *cursor->at != ')' && *cursor->at != '\n';) {
        cursor_takes(cursor, "\\");
        text_append(&letters, take_character(cursor));
    }
    tdl_set(tdl, SETTING_LETTERS, location,
            (Symbol[]){symbol_of_text(cursor, &name), symbol_of_text(cursor, &letters)}, 2);
    const bool ends_set = takes(cursor, ")");
    return ends_set && takes(cursor, ")");
}

static Symbol read_pattern(TextCursor *cursor, bool is_prefix) {
    Text pattern = {.arena = cursor->scratch};
    cursor_skip_blanks(cursor);
    text_add(&pattern, is_prefix ? "" : "*");
    while (strchr(" \t\r\n)", *cursor->at) == NULL) {
        if (cursor_takes(cursor, "!")) {
            text_add(&pattern, "{");
            add_set_name(&pattern, cursor);
            text_add(&pattern, "}");
        } else if (!cursor_takes(cursor, "*")) {
            cursor_takes(cursor, "\\");
            add_literal(&pattern, take_character(cursor));
        }
    }
    text_add(&pattern, is_prefix ? "*" : "");
    return symbol_of_text(cursor, &pattern);
}

/* Whether each set that the change up to `end` names is declared. */
static bool has_letter_sets(Tdl *tdl, Location location, const char *end) {
    TextCursor cursor = text_cursor_create(tdl->scratch, location.source);
    for (cursor.at += location.offset; cursor.at < end;) {
        const Location place = cursor_location(&cursor);
        if (!cursor_takes(&cursor, "!")) {
            cursor_takes(&cursor, "\\");
            take_character(&cursor);
            continue;
        }
        Text name = {.arena = tdl->scratch};
        add_set_name(&name, &cursor);
        const Symbol set = symbol_of_text(&cursor, &name);
        bool is_declared = false;
        for_each_setting (setting, &tdl->grammar->settings, SETTING_LETTERS) {
            is_declared |= setting_part(setting, 0)->symbol == set;
        }
        if (!is_declared) {
            diagnose(tdl->context, place,
                     "there is no letter set !%s; declare it as in %%(letter-set (!%s aeiou))",
                     text_string(&name), text_string(&name));
            return false;
        }
    }
    return true;
}

bool tdl_read_affix(Tdl *tdl, TextCursor *cursor, Symbol rule) {
    const bool is_prefix = cursor_takes(cursor, "%prefix");
    if (!is_prefix && !cursor_takes(cursor, "%suffix")) {
        return cursor_complain(cursor, "expected %%prefix or %%suffix");
    }
    do {
        if (!takes(cursor, "(")) {
            return false;
        }
        const Location location = cursor_location(cursor);
        const Symbol stem = read_pattern(cursor, is_prefix);
        cursor_skip_blanks(cursor);
        if (*cursor->at == ')') {
            return cursor_complain(cursor, "a change has two patterns, as in (* s) or (y ies)");
        }
        const Symbol form = read_pattern(cursor, is_prefix);
        if (!takes(cursor, ")")) {
            return false;
        }
        if (rule != NO_SYMBOL && has_letter_sets(tdl, location, cursor->at)) {
            tdl_set(tdl, SETTING_SPELL, location, (Symbol[]){rule, stem, form}, 3);
        }
        tdl_skip_space(cursor);
    } while (*cursor->at == '(');
    return true;
}

/* Each line has a form, a rule and a stem. The whole stands in quotes, as the LKB wants it. */
void tdl_read_irregular_forms(Tdl *tdl, const Source *source) {
    TextCursor cursor = text_cursor_create(tdl->scratch, source);
    for (uint32_t i = 0; i < source_line_count(source); i++) {
        Slice line = slice_trim(source_line(source, i));
        const Location location = location_in(source, line.start);
        if (line.length == 0 || line.start[0] == ';' || slice_equals(line, "\"")) {
            continue;
        }
        line = normalise(tdl->scratch, line, location);
        Slice words[3];
        if (!slice_next_word(&line, &words[0]) || !slice_next_word(&line, &words[1]) ||
            !slice_next_word(&line, &words[2])) {
            diagnose(tdl->context, location,
                     "an irregular form is written as in: went PAST_RULE go");
            continue;
        }
        const Definition *rule =
            tdl_find(tdl, symbol_intern(tdl->context, words[1].start, words[1].length), false);
        if (rule == NULL || rule->affix.source == NULL) {
            warn(tdl->context, location,
                 "this form is not used: no rule '%.*s' has a prefix or a suffix",
                 (int)words[1].length, words[1].start);
        } else if (rule->is_declared) {
            Text stem = {.arena = tdl->scratch};
            Text form = {.arena = tdl->scratch};
            add_literal(&stem, words[2]);
            add_literal(&form, words[0]);
            tdl_set(tdl, SETTING_SPELL, location,
                    (Symbol[]){rule->name, symbol_of_text(&cursor, &stem),
                               symbol_of_text(&cursor, &form)},
                    3);
        }
    }
}
