/* Other tools' grammar files, read into the same form as vlot's own. */
#ifndef VLOT_IMPORT_IMPORT_H
#define VLOT_IMPORT_IMPORT_H

#include "runtime/grammar/grammar.h"

bool is_foreign_grammar(const char *path);

/* Chooses a reader by the path's ending. Returns false, and reads nothing, for an unknown one. */
bool import_grammar(Grammar *grammar, const char *path);

typedef enum { NLTK_PLAIN, NLTK_PROBABILITIES, NLTK_FEATURES } NltkFormat;

void import_nltk(Grammar *grammar, const Source *source, NltkFormat format);

#endif
