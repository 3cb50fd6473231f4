/*
 * The formulas are those of Chen and Goodman (1998), with the edge cases of Kneser-Ney as in
 * Heafield et al. (2013). Counting costs one look-up for each word and order, and the rest is
 * linear.
 */
#include "runtime/ngram/smoothing.h"

#include "runtime/base/diagnostic.h"

#include <math.h>

enum { KATZ_THRESHOLD = 5, HELD_OUT_EVERY = 10, FITTING_ROUNDS = 50 };

/* Held-out text that was all seen before must not leave nothing for the unseen. */
#define HIGHEST_INTERPOLATION 0.999

const char *const smoothing_names[SMOOTHING_TOTAL] = {"kneser-ney", "katz", "interpolated", "add-k",
                                                      "none"};

/* What is taken from a count, by count up to the last that differs. */
typedef struct {
    double of[KATZ_THRESHOLD + 2];
} Discounts;

typedef struct {
    Arena *scratch;
    NgramModel *model;
    const NgramTraining *training;
    uint32_t *counts, *totals; /* by n-gram: its own, and the sum over its extensions */
    double uniform;
    Discounts discounts[HIGHEST_ORDER + 1];
    double interpolation[HIGHEST_ORDER + 1];
} Trainer;

static void sum_counts(Trainer *trainer) {
    const NgramModel *model = trainer->model;
    uint32_t vocabulary = 0;
    trainer->totals = arena_array(trainer->scratch, uint32_t, model->grams.count);
    for (uint32_t i = 1; i < model->grams.count; i++) {
        trainer->totals[model->grams.items[i].prefix] += trainer->counts[i];
        vocabulary += model->grams.items[i].length == 1 && i != model->start;
    }
    trainer->uniform = 1.0 / vocabulary;
}

/* The context in which the word after this n-gram is counted. */
static uint32_t context_after(const NgramModel *model, uint32_t gram) {
    return model->grams.items[gram].length == model->order ? model->grams.items[gram].suffix : gram;
}

/* The model's words for the corpus, with <s> before each sentence. */
static Numbers number_words(Arena *arena, NgramModel *model, const Corpus *corpus) {
    const Context *context = arena_context(arena);
    uint32_t *known = arena_array(arena, uint32_t, symbol_count(context));
    Numbers words = {0};
    vector_reserve(arena, &words, (size_t)corpus->units.count + corpus->sentence_count);
    known[NO_SYMBOL] = model->end;
    for (uint32_t i = 0; i < corpus->units.count; i++) {
        const Symbol unit = corpus->units.items[i];
        if (i == 0 || corpus->units.items[i - 1] == NO_SYMBOL) {
            vector_push(arena, &words, model->start);
        }
        if (known[unit] == EMPTY_GRAM) {
            known[unit] = ngram_add_word(model, symbol_slice(context, unit));
        }
        vector_push(arena, &words, known[unit]);
    }
    return words;
}

/* Adds the n-grams, one length after another, and gives the longest that ends at each place. */
static Numbers add_grams(Arena *arena, NgramModel *model, const Corpus *corpus) {
    const Numbers words = number_words(arena, model, corpus);
    uint32_t *grams = arena_copy(arena, words.items, words.count * sizeof *grams); /* by start */
    Numbers longest = {0};
    for (uint32_t length = 1; length <= model->order && length <= words.count; length++) {
        const uint32_t *last_words = words.items + length - 1;
        const uint32_t count = words.count - length + 1;
        spend_work(arena_context(arena), count);
        if (length > 1) {
            ngram_add_all(model, grams, last_words, count);
        }
        for (uint32_t i = 0; i < count; i++) {
            if (grams[i] != EMPTY_GRAM && grams[i] != model->start &&
                (length == model->order || words.items[i] == model->start)) {
                vector_push(arena, &longest, grams[i]);
            }
            grams[i] = last_words[i] == model->end ? EMPTY_GRAM : grams[i];
        }
    }
    return longest;
}

/* Only the longest n-gram at each place is counted. The shorter ones follow from those. */
static void count(Trainer *trainer, const Corpus *corpus, bool counts_contexts) {
    const NgramModel *model = trainer->model;
    Arena *scratch = arena_open(arena_context(trainer->scratch));
    const Numbers longest = add_grams(scratch, trainer->model, corpus);
    uint32_t *counts = trainer->counts =
        arena_array(trainer->scratch, uint32_t, model->grams.count);
    for (uint32_t i = 0; i < longest.count; i++) {
        counts[longest.items[i]]++;
    }
    arena_close(scratch);
    for (uint32_t i = model->grams.count; i-- > 1;) {
        counts[model->grams.items[i].suffix] += counts_contexts ? 1 : counts[i];
    }
    sum_counts(trainer);
}

static bool find_kneser_ney(const double *times, Discounts *discounts) {
    for (uint32_t count = 1; count < COUNT_OF(discounts->of); count++) {
        const uint32_t known = count < 3 ? count : 3;
        discounts->of[count] = known - (known + 1) * times[1] / (times[1] + 2 * times[2]) *
                                           times[known + 1] / times[known];
        if (!(discounts->of[count] > 0 && discounts->of[count] <= known)) {
            return false;
        }
    }
    return true;
}

static bool find_good_turing(const double *times, Discounts *discounts) {
    for (uint32_t threshold = KATZ_THRESHOLD; threshold > 1; threshold--) {
        const double common = (threshold + 1) * times[threshold + 1] / times[1];
        bool is_sound = true;
        *discounts = (Discounts){0};
        for (uint32_t count = 1; count <= threshold; count++) {
            const double kept =
                ((count + 1) * times[count + 1] / (count * times[count]) - common) / (1 - common);
            discounts->of[count] = count * (1 - kept);
            is_sound = is_sound && kept > 0 && kept < 1;
        }
        if (is_sound) {
            return true;
        }
    }
    return false;
}

static void find_discounts(Trainer *trainer,
                           bool (*find)(const double *times, Discounts *discounts)) {
    const NgramModel *model = trainer->model;
    double times[HIGHEST_ORDER + 1][KATZ_THRESHOLD + 2] = {0}; /* by length, and by count */
    for (uint32_t i = 1; i < model->grams.count; i++) {
        if (trainer->counts[i] <= KATZ_THRESHOLD + 1) {
            times[model->grams.items[i].length][trainer->counts[i]]++;
        }
    }
    Text orders = {.arena = trainer->scratch};
    for (uint32_t length = 1; length <= model->order; length++) {
        if (!find(times[length], &trainer->discounts[length])) {
            trainer->discounts[length] = (Discounts){{0, 0.5, 1, 1.5, 1.5, 1.5, 1.5}};
            text_format(&orders, "%s%u", orders.count == 0 ? "" : ", ", length);
        }
    }
    if (orders.count > 0) {
        text_format(
            trainer->training->notes,
            "the counts are too few to estimate discounts at order %s, so 0.5, 1 and 1.5 were used",
            text_string(&orders));
    }
}

/* The share of its context's probability that an n-gram has from its own count. */
static double own_share(const Trainer *trainer, uint32_t number) {
    const Gram *gram = &trainer->model->grams.items[number];
    const uint32_t count = trainer->counts[number];
    const double discount =
        trainer->discounts[gram->length].of[count <= KATZ_THRESHOLD ? count : KATZ_THRESHOLD + 1];
    return trainer->interpolation[gram->length] * (count - discount) /
           trainer->totals[gram->prefix];
}

/* By context: what its n-grams leave over for the shorter context. */
static double *find_left_over(const Trainer *trainer) {
    const NgramModel *model = trainer->model;
    double *left_over = arena_array(trainer->scratch, double, model->grams.count);
    for (uint32_t i = 0; i < model->grams.count; i++) {
        left_over[i] = 1;
        left_over[model->grams.items[i].prefix] -= i == EMPTY_GRAM ? 0 : own_share(trainer, i);
    }
    return left_over;
}

/* Until `take_logs`, the model has plain probabilities. */
static void interpolate(const Trainer *trainer) {
    Gram *grams = trainer->model->grams.items;
    double *left_over = find_left_over(trainer);
    for (uint32_t i = 0; i < trainer->model->grams.count; i++) {
        left_over[i] = trainer->training->smoothing == SMOOTHING_NONE && trainer->totals[i] > 0
                           ? 0
                           : left_over[i];
        grams[i].backoff = (float)left_over[i];
        grams[i].logprob =
            (float)(i == EMPTY_GRAM ? trainer->uniform
                                    : own_share(trainer, i) + left_over[grams[i].prefix] *
                                                                  grams[grams[i].suffix].logprob);
    }
}

/* Where no count is discounted, the context counts once more, so that nothing is impossible. */
static void back_off(const Trainer *trainer) {
    const NgramModel *model = trainer->model;
    Gram *grams = model->grams.items;
    double *left_over = find_left_over(trainer);
    double *scales = arena_array(trainer->scratch, double, model->grams.count);
    double *shares = arena_array(trainer->scratch, double, model->grams.count);
    double *lower_seen = arena_array(trainer->scratch, double, model->grams.count);
    for (uint32_t i = 0; i < model->grams.count; i++) {
        const bool is_undiscounted = left_over[i] < 1e-9;
        scales[i] = is_undiscounted ? trainer->totals[i] / (trainer->totals[i] + 1.0) : 1;
        left_over[i] = is_undiscounted ? 1 - scales[i] : left_over[i];
        if (i != EMPTY_GRAM) {
            shares[i] = scales[grams[i].prefix] * own_share(trainer, i) +
                        (i == model->unknown ? left_over[EMPTY_GRAM] : 0);
            lower_seen[grams[i].prefix] += shares[grams[i].suffix];
        }
    }
    for (uint32_t i = 1; i < model->grams.count; i++) {
        const uint32_t context = grams[i].prefix;
        const bool has_seen_all = lower_seen[context] > 1 - 1e-12;
        grams[i].logprob = (float)(has_seen_all ? shares[i] / (1 - left_over[context]) : shares[i]);
        grams[i].backoff =
            (float)(lower_seen[i] > 1 - 1e-12 ? 1 : left_over[i] / (1 - lower_seen[i]));
    }
}

/* Only the longest n-grams have counts that matter; every shorter one is as likely as any word. */
static void add_k(const Trainer *trainer) {
    const NgramModel *model = trainer->model;
    Gram *grams = model->grams.items;
    const double k = isnan(trainer->training->k) ? 1 : trainer->training->k;
    const double added = k / trainer->uniform;
    uint64_t *begins_sentence = bits_create(trainer->scratch, model->grams.count);
    for (uint32_t i = 1; i < model->grams.count; i++) {
        if (i == model->start || bits_has(begins_sentence, grams[i].prefix)) {
            bits_add(begins_sentence, i);
        }
        const bool is_longest = bits_has(begins_sentence, i) || grams[i].length == model->order;
        const bool is_context =
            bits_has(begins_sentence, i) || grams[i].length + 1U == model->order;
        grams[i].logprob = (float)(is_longest ? (trainer->counts[i] + k) /
                                                    (trainer->totals[grams[i].prefix] + added)
                                              : trainer->uniform);
        grams[i].backoff = (float)(is_context ? added / (trainer->totals[i] + added) : 1);
    }
}

/* One round of EM (Jelinek and Mercer 1980): how often each order was asked, and answered. */
static void refit(Trainer *trainer, const Corpus *held_out) {
    const NgramModel *model = trainer->model;
    const Gram *grams = model->grams.items;
    double *weights = trainer->interpolation;
    double asked[HIGHEST_ORDER + 1] = {0};
    double answered[HIGHEST_ORDER + 1] = {0};
    uint32_t longest = model->start;
    for (uint32_t i = 0; i < held_out->units.count; i++) {
        const Symbol unit = held_out->units.items[i];
        const uint32_t word =
            unit == NO_SYMBOL ? model->end
                              : ngram_word(model, symbol_slice(arena_context(model->arena), unit));
        double parts[HIGHEST_ORDER + 1] = {0};
        double passed = 1;
        double whole = 0;
        uint32_t top = 0;
        uint32_t context = context_after(model, longest);
        longest = EMPTY_GRAM;
        for (uint32_t length = grams[context].length + 1U; length > 0;
             length--, context = grams[context].suffix) {
            const uint32_t gram = length == 1 ? word : gram_slot(model, context, word)->gram;
            longest = longest == EMPTY_GRAM ? gram : longest;
            if (trainer->totals[context] > 0) {
                top = top > length ? top : length;
                parts[length] = gram == EMPTY_GRAM
                                    ? 0
                                    : passed * weights[length] * trainer->counts[gram] /
                                          trainer->totals[context];
                passed *= 1 - weights[length];
                whole += parts[length];
            }
        }
        double below = passed * trainer->uniform;
        whole += below;
        for (uint32_t length = 1; length <= top && whole > 0; length++) {
            below += parts[length];
            asked[length] += below / whole;
            answered[length] += parts[length] / whole;
        }
        longest = unit == NO_SYMBOL ? model->start : longest;
    }
    for (uint32_t length = 1; length <= model->order; length++) {
        weights[length] = asked[length] > 0
                              ? fmin(answered[length] / asked[length], HIGHEST_INTERPOLATION)
                              : weights[length];
    }
}

static void split_corpus(const Corpus *corpus, Corpus *kept, Corpus *held_out) {
    uint32_t left = corpus->sentence_count - 1;
    for (uint32_t i = 0; i < corpus->units.count; i++) {
        Corpus *part = left % HELD_OUT_EVERY == 0 && corpus->sentence_count > 1 ? held_out : kept;
        vector_push(part->arena, &part->units, corpus->units.items[i]);
        left -= corpus->units.items[i] == NO_SYMBOL;
    }
}

static void fit_interpolation(Trainer *trainer, const Corpus *corpus) {
    const NgramTraining *training = trainer->training;
    Trainer *fitter = arena_copy(trainer->scratch, trainer, sizeof *trainer);
    Arena *arena = fitter->scratch = arena_open(arena_context(trainer->scratch));
    Corpus held_out = {.arena = arena};
    if (training->held_out == NULL) {
        Corpus kept = {.arena = arena};
        split_corpus(corpus, &kept, &held_out);
        fitter->model = ngram_create(arena, training->order, corpus->unit);
        count(fitter, &kept, false);
    }
    for (uint32_t round = 0; round < FITTING_ROUNDS; round++) {
        refit(fitter, training->held_out != NULL ? training->held_out : &held_out);
    }
    text_add(training->notes, "the interpolation weights, from order 1 up, are");
    for (uint32_t length = 1; length <= training->order; length++) {
        trainer->interpolation[length] = fitter->interpolation[length];
        text_format(training->notes, " %.3f", fitter->interpolation[length]);
    }
    arena_close(arena);
}

static void take_logs(NgramModel *model) {
    model->grams.items[model->start].logprob = 0;
    for (Gram *gram = model->grams.items + 1; gram != vector_end(&model->grams); gram++) {
        /* C libraries round log10f differently, and a model must be the same everywhere. */
        gram->logprob = fminf((float)log10((double)gram->logprob), 0);
        gram->backoff = gram->extends_right ? (float)log10((double)gram->backoff) : 0;
        gram->is_blank = false;
    }
}

static void check_training(Context *context, const Corpus *corpus, const NgramTraining *training) {
    const char *fault = NULL;
    if (corpus->sentence_count == 0 ||
        (training->held_out != NULL && training->held_out->sentence_count == 0)) {
        fault = corpus->sentence_count == 0 ? "there is no sentence to train on"
                                            : "the held-out text has no sentence";
    } else if (training->order < 1 || training->order > HIGHEST_ORDER) {
        fault = "the order is from 1 to 255";
    } else if (!isnan(training->k) &&
               (training->smoothing != SMOOTHING_ADD_K || training->k <= 0 || isinf(training->k))) {
        fault = "k is a number above 0, and is for the smoothing add-k";
    } else if (training->held_out != NULL && training->smoothing != SMOOTHING_INTERPOLATED) {
        fault = "held-out text is for the smoothing interpolated";
    }
    if (fault != NULL) {
        fail(context, FAILURE_ERROR, NOWHERE, "%s", fault);
    }
}

NgramModel *ngram_train(Arena *arena, const Corpus *corpus, const NgramTraining *training) {
    Context *context = arena_context(arena);
    check_training(context, corpus, training);
    const Smoothing smoothing = training->smoothing;
    Trainer trainer = {.model = ngram_create(arena, training->order, corpus->unit),
                       .training = training};
    trainer.scratch = arena_open(context);
    for (uint32_t length = 1; length <= training->order; length++) {
        trainer.interpolation[length] = smoothing == SMOOTHING_INTERPOLATED ? 0.5 : 1;
    }
    count(&trainer, corpus, smoothing == SMOOTHING_KNESER_NEY);
    if (smoothing == SMOOTHING_KNESER_NEY || smoothing == SMOOTHING_KATZ) {
        find_discounts(&trainer, smoothing == SMOOTHING_KATZ ? find_good_turing : find_kneser_ney);
    } else if (smoothing == SMOOTHING_INTERPOLATED) {
        fit_interpolation(&trainer, corpus);
    }
    (smoothing == SMOOTHING_KATZ    ? back_off
     : smoothing == SMOOTHING_ADD_K ? add_k
                                    : interpolate)(&trainer);
    arena_close(trainer.scratch);
    take_logs(trainer.model);
    ngram_finish(trainer.model);
    return trainer.model;
}
