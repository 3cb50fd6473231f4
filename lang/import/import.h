/* Other tools' grammar files, read into the same form as vlot's own. */
#ifndef VLOT_IMPORT_IMPORT_H
#define VLOT_IMPORT_IMPORT_H

#include "runtime/grammar/grammar.h"

bool is_foreign_grammar(const char *path);

/*
 * Chooses a reader by `ending`, which `is_foreign_grammar` must accept. The source must last as
 * long as the grammar. A lenient reader leaves out a line or clause that it cannot read, and warns.
 */
void import_grammar(Grammar *grammar, const Source *source, const char *ending, bool is_lenient);

/* Reads the whole source as one formula of NLTK's, with or without `<>`, or as a Prolog term. */
const Term *import_formula(Arena *arena, const Source *source, bool is_prolog);

void import_treebank(Grammar *grammar, const Source *source);

/* Reads the first clause of a source, as a term. */
const Term *import_prolog_term(Arena *arena, const Source *source);

typedef enum { NLTK_PLAIN, NLTK_PROBABILITIES, NLTK_FEATURES } NltkFormat;

void import_nltk(Grammar *grammar, const Source *source, NltkFormat format);
void import_weighted(Grammar *grammar, const Source *source);
void import_dcg(Grammar *grammar, const Source *source);
void import_tdl(Grammar *grammar, const Source *source);

/*
 * Reads a regular tree grammar or a synchronous grammar. The source must last as long as the
 * grammar.
 */
void import_sync(Grammar *grammar, const Source *source, bool is_tree_grammar);
void import_scfg(Grammar *grammar, const Source *source);
void import_rtg(Grammar *grammar, const Source *source);

/* Writes an imported grammar in vlot's notation. */
void export_grammar(Text *text, const Grammar *grammar);
void export_tdl(Text *text, const Grammar *grammar); /* its part for types, in lang/delphin */

#endif
