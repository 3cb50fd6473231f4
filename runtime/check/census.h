/* All the sentences of one or two languages, length by length, as automata over the same classes.
 */
#ifndef VLOT_CHECK_CENSUS_H
#define VLOT_CHECK_CENSUS_H

#include "runtime/check/backbone.h"
#include "runtime/check/word_sets.h"

enum { MOST_LANGUAGES = 2 };

typedef struct {
    const Backbone *backbone;
    uint32_t longest; /* the backbone's, to tell when it has been replaced */
    Numbers *sets;    /* by circle, and then by length */
    Numbers order;    /* of the circles */
} Tally;

typedef struct {
    Arena *current;
    Language *languages[MOST_LANGUAGES];
    uint32_t language_count;
    Tally tallies[MOST_LANGUAGES];
    Index classes;
    Table class_of; /* by word */
    WordSets *sets;
    uint32_t lengths_done;
    uint64_t steps;
} Census;

/* `second` may be NULL. */
Census *census_create(Arena *arena, Language *first, Language *second);

/* Works out all lengths up to this one. That can replace `sets`, and so all earlier WordSets. */
void census_reach(Census *census, uint32_t length);

WordSet census_sentences(const Census *census, uint32_t language, uint32_t length);

#endif
