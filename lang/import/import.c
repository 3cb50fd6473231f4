#include "lang/import/import.h"

#include "runtime/base/source.h"

static const char *const endings[] = {
    [NLTK_PLAIN] = ".cfg", [NLTK_PROBABILITIES] = ".pcfg", [NLTK_FEATURES] = ".fcfg"};

static uint32_t find_format(const char *path) {
    for (uint32_t i = 0; i < COUNT_OF(endings); i++) {
        if (path_has_ending(path, endings[i])) {
            return i;
        }
    }
    return NONE;
}

bool is_foreign_grammar(const char *path) {
    return find_format(path) != NONE;
}

bool import_grammar(Grammar *grammar, const char *path) {
    if (!is_foreign_grammar(path)) {
        return false;
    }
    const Source *source = source_read(grammar->arena, path);
    grammar->location = (Location){source, 0};
    import_nltk(grammar, source, (NltkFormat)find_format(path));
    return true;
}
