/*
 * Training data for a log-linear model. A *case* is one input, and has *parts*: forests whose
 * derivations count as one answer. The parts that are *rivals* together make up the partition
 * function. Training moves each part's probability towards its share of the case's total quality. A
 * list of scored sentences has one rival part for each sentence. A case with gold sentences has the
 * whole forest as a rival, and the gold derivations as a second part. That part is a rival only if
 * the whole forest was pruned, and so may lack them.
 */
#ifndef VLOT_TRAIN_TRAINING_H
#define VLOT_TRAIN_TRAINING_H

#include "runtime/base/source.h"
#include "runtime/forest/semiring.h"

/* One answer, or all answers, as a forest that can be scored again under new weights. */
typedef struct {
    Forest *forest;      /* its edges have feature vectors, and their labels mean nothing */
    const float *scores; /* by edge: the score that no weight changes; NULL for all 0 */
    const FeatureVectors *vectors;
    double quality;
    bool is_rival;
} Part;

typedef struct {
    VECTOR(Part) parts;
    double total_quality;
    double weight; /* of the case in the loss; 1, except for TADM's events */
} Case;

/* The cases, and the table that numbers their features. */
typedef struct {
    Arena *arena;
    Weights *table;
    VECTOR(Case) cases;
} TrainingSet;

TrainingSet *training_set_create(Arena *arena);
void training_begin_case(TrainingSet *set);

/* These add to the last case. The forest was ranked with the set's table, and need not last. */
void training_add_forest(TrainingSet *set, const Forest *forest, double quality, bool is_rival);
void training_add_values(TrainingSet *set, const FeatureValues *values, double quality);

/* Reads TADM's events. A feature's name is its number. */
void training_read_events(TrainingSet *set, const Source *source);

/* Gives each edge its score under these weights. */
void part_score(const Part *part, const double *weights, Arena *scratch);

/* For each edge, adds its feature values times `uses[edge]` times `factor` to `sums`. */
void part_add_features(const Part *part, const double *uses, double factor, double *sums,
                       Arena *scratch);

/*
 * serialise.c: carries cases from a forked worker to its parent. Both know the first
 * `known_features` features. Packing writes all cases and the newer features, and the worker's set
 * then forgets those features. Unpacking adds both to the parent's set, and renumbers the features.
 */
void training_pack(Text *bytes, TrainingSet *set, uint32_t known_features);
void training_unpack(TrainingSet *set, Slice bytes, uint32_t known_features);

/* fitting.c. The settings of one training run, on the cases whose numbers are in `cases`. */
typedef struct {
    const TrainingSet *set;
    NumberSlice cases;
    bool is_perceptron;
    double l1, l2;
    uint32_t rounds;
    uint32_t cutoff;   /* in how many cases a feature must occur */
    uint32_t selected; /* how many features may have a weight, or NONE */
    uint64_t seed;
    uint32_t jobs;
    void (*report)(void *data, uint32_t round, double loss); /* may be NULL */
    void *data;
} Fitting;

/* likelihood.c: the negative log likelihood, with the L2 penalty. Sets the gradient. */
double fitting_loss(const Fitting *fitting, const double *weights, double *gradient);

/* The same for one case, without a penalty. Adds to the gradient. */
double add_case_loss(const Case *own, const double *weights, double *gradient, Arena *scratch);

/* Returns the weights, by feature. */
double *fit_weights(Arena *arena, const Fitting *fitting);

/* By feature: the weight, times how far the right answers' value is above the average. */
double *feature_effects(Arena *arena, const Fitting *fitting, const double *weights);

/* The quality of the part that scores best, or the mean quality if several tie. */
double chosen_quality(const Case *own, const double *weights);

/* Fills `order` with the numbers below `count`, shuffled. */
void random_order(Random *random, uint32_t *order, uint32_t count);

/* online.c. What a learner remembers of one feature, besides its weight. */
typedef struct {
    double late;   /* each change times when it was made, from which the average follows */
    float squares; /* the sum of its squared slopes */
    float surplus; /* the sum of how far the right answers' value was above the average */
} FeatureHistory;

/* Learns from one batch of cases after another. The batches share its table. */
typedef struct {
    Arena *arena;
    Weights *table; /* has the latest weights */
    VECTOR(FeatureHistory) histories;
    Random random;
    double time; /* in steps */
    uint32_t case_count;
} OnlineLearner;

OnlineLearner *learner_create(Arena *arena);
void learner_take(OnlineLearner *learner, const TrainingSet *batch, uint32_t rounds);

/* Sets the weight and the effect of each feature that it has learnt about. */
void learner_results(const OnlineLearner *learner, double *weights, double *effects);

#endif
