#include "lang/import/import.h"

#include "runtime/base/source.h"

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

void import_grammar(Grammar *grammar, const char *path) {
    const Source *source = source_read(grammar->arena, path);
    grammar->location = (Location){source, 0};
    formats[find_format(path)].read(grammar, source);
}

void import_sync(SyncGrammar *grammar, const Source *source, bool is_tree_grammar) {
    grammar->location = (Location){source, 0};
    (is_tree_grammar ? import_rtg : import_scfg)(grammar, source);
}
