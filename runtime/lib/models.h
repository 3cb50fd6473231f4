/* Rankings, weights and n-gram models as values. */
#ifndef VLOT_LIB_MODELS_H
#define VLOT_LIB_MODELS_H

#include "runtime/grammar/compiled.h"
#include "runtime/lib/argument.h"
#include "runtime/search/ranking.h"

/* ranking.c. A model is a map with `templates` and `weights`, or just templates. */
Ranker ranker_of(Vm *vm, Value templates, Weights *table);
Ranker ranker_of_model(Vm *vm, Arena *arena, Value model);

/* The handle's data is a Ranking. Only with `may_read` can the map give a model by its path. */
extern const HandleClass ranking_class;
Handle *ranking_value(Vm *vm, Value options, bool may_read);

/* The path of the model that the grammar names, or nil. */
Value own_model(Vm *vm, const CompiledGrammar *grammar);

/* weight_tables.c. Weights are a table or a map; the table of a map is made in `arena`. */
Weights *weights_of_value(Vm *vm, Arena *arena, Value weights);
Value fitted_table(Vm *vm, const Weights *features, const double *weights, const double *effects);

/* ngrams.c */
extern const HandleClass ngram_class;
Value word_scores_value(Vm *vm, const NgramModel *model, const WordScores *scores);

#endif
