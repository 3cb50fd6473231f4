#include "lang/import/import.h"

#include "lang/import/nltk.h"

static void import_plain(Grammar *grammar, const Source *source) {
    import_nltk(grammar, source, NLTK_PLAIN);
}

static void import_probabilities(Grammar *grammar, const Source *source) {
    import_nltk(grammar, source, NLTK_PROBABILITIES);
}

static void import_features(Grammar *grammar, const Source *source) {
    import_nltk(grammar, source, NLTK_FEATURES);
}

static const struct {
    const char *ending;
    void (*read)(Grammar *grammar, const Source *source);
} formats[] = {
    {".cfg", import_plain},     {".pcfg", import_probabilities},
    {".fcfg", import_features}, {".gr", import_weighted},
    {".pl", import_dcg},        {".dcg", import_dcg},
    {".pro", import_dcg},       {".mrg", import_treebank},
    {".tdl", import_tdl},
};

static uint32_t find_format(const char *path) {
    for (uint32_t i = 0; i < COUNT_OF(formats); i++) {
        if (path_has_ending(path, formats[i].ending)) {
            return i;
        }
    }
    return NONE;
}

bool is_foreign_grammar(const char *path) {
    return find_format(path) != NONE;
}

void import_grammar(Grammar *grammar, const Source *source, const char *ending, bool is_lenient) {
    Source *own = arena_copy(grammar->arena, source, sizeof *source);
    own->is_lenient = is_lenient;
    grammar->location = (Location){own, 0};
    formats[find_format(ending)].read(grammar, own);
}

const Term *import_formula(Arena *arena, const Source *source, bool is_prolog) {
    const Slice text = slice_trim(source->text);
    const bool is_enclosed = text.start[0] == '<';
    const char *opening = is_prolog || is_enclosed ? "" : "<";
    const char *whole = format_string(arena, "%s%.*s%s", opening, (int)text.length, text.start,
                                      is_prolog     ? " ."
                                      : is_enclosed ? ""
                                                    : ">");
    source = source_create(arena, source->name, slice_of(whole));
    if (is_prolog) {
        return import_prolog_term(arena, source);
    }
    NltkReader reader = {text_cursor_create(arena, source), NLTK_FEATURES,
                         .builder = {.arena = arena}};
    if (nltk_read_logic(&reader) && reader.cursor.at < reader.cursor.end) {
        cursor_expected(&reader.cursor, "the end of the formula");
    }
    fail_if_diagnosed(arena_context(arena));
    return reader.builder.items;
}

void import_sync(Grammar *grammar, const Source *source, bool is_tree_grammar) {
    grammar->location = (Location){source, 0};
    grammar->kind = is_tree_grammar ? GRAMMAR_OF_TREES : GRAMMAR_SYNCHRONOUS;
    grammar->keeps_duplicates = true;
    (is_tree_grammar ? import_rtg : import_scfg)(grammar, source);
}
