#include "runtime/ngram/narrow_model.h"

#include <math.h>

typedef struct {
    Arena *scratch;
    const ModelYields *yields;
    const uint64_t *is_alive;
    uint64_t *steps;
    NarrowModel narrow;
    Numbers originals; /* by n-gram: the same in the whole model */
    /* Sets of words, each of this width. */
    size_t width;
    uint64_t *last, *before; /* by node */
    uint64_t *before_word;
    uint64_t *may_be_empty; /* one bit for each node */
} Narrower;

static const Edge *next_alive(const Narrower *narrower, const Edge *edge) {
    const Forest *forest = narrower->yields->forest;
    while (edge < forest->edges + forest_edge_count(forest) &&
           !bits_has(narrower->is_alive, (uint32_t)(edge - forest->edges))) {
        edge++;
    }
    return edge;
}

static NumberSlice pieces_of(const Narrower *narrower, const Edge *edge) {
    const NumberSlice whole = model_yield(narrower->yields, edge);
    return (NumberSlice){narrower->narrow.yield + (whole.items - narrower->yields->yield.items),
                         whole.count};
}

static void add_words(Narrower *narrower) {
    const ModelYields *yields = narrower->yields;
    const NgramModel *whole = yields->model;
    const Edge *end = yields->forest->edges + forest_edge_count(yields->forest);
    Table known = {.arena = narrower->scratch};
    const uint32_t first[] = {EMPTY_GRAM, whole->unknown, whole->start, whole->end};
    numbers_append(narrower->scratch, &narrower->originals, first, COUNT_OF(first));
    for (const Edge *edge = yields->forest->edges; (edge = next_alive(narrower, edge)) < end;
         edge++) {
        YieldToken *yield = (YieldToken *)pieces_of(narrower, edge).items;
        for (uint32_t i = 0; i < pieces_of(narrower, edge).count; i++) {
            if (token_kind(yield[i]) != YIELD_WORD) {
                continue;
            }
            const uint32_t original = token_value(yield[i]);
            uint32_t *word = table_at(&known, original, 0);
            if (*word == NONE) {
                *word = ngram_add_word(narrower->narrow.model,
                                       gram_spelling(whole, &whole->grams.items[original]));
            }
            if (*word == narrower->originals.count) {
                vector_push(narrower->scratch, &narrower->originals, original);
            }
            yield[i] = make_token(YIELD_WORD, *word);
        }
    }
}

static uint64_t *set_of(const Narrower *narrower, uint64_t *sets, uint32_t number) {
    return sets + number * narrower->width;
}

static void unite(const Narrower *narrower, uint64_t *set, const uint64_t *more) {
    for (size_t i = 0; i < narrower->width; i++) {
        set[i] |= more[i];
    }
}

/* Adds the words that the first `count` tokens can end with. Returns whether they can be empty. */
static bool add_last_words(const Narrower *narrower, const Edge *edge, uint32_t count,
                           uint64_t *set) {
    const YieldToken *yield = pieces_of(narrower, edge).items;
    while (count-- > 0) {
        if (token_kind(yield[count]) == YIELD_WORD) {
            bits_add(set, token_value(yield[count]));
            return false;
        }
        const uint32_t tail = edge_tail(narrower->yields->forest, edge, yield[count]);
        unite(narrower, set, set_of(narrower, narrower->last, tail));
        if (!bits_has(narrower->may_be_empty, tail)) {
            return false;
        }
    }
    return true;
}

static void note_neighbours(const Narrower *narrower, const Edge *edge) {
    const NumberSlice yield = pieces_of(narrower, edge);
    for (uint32_t i = 0; i < yield.count; i++) {
        const YieldToken token = yield.items[i];
        uint64_t *set = token_kind(token) == YIELD_WORD
                            ? set_of(narrower, narrower->before_word, token_value(token))
                            : set_of(narrower, narrower->before,
                                     edge_tail(narrower->yields->forest, edge, token));
        if (add_last_words(narrower, edge, i, set)) {
            unite(narrower, set, set_of(narrower, narrower->before, edge->head));
        }
    }
    spend_steps(narrower->yields->forest->context, narrower->steps,
                yield.count * (1 + narrower->width / 2));
}

static void find_neighbours(Narrower *narrower) {
    const Forest *forest = narrower->yields->forest;
    const NgramModel *model = narrower->narrow.model;
    const Edge *end = forest->edges + forest_edge_count(forest);
    Arena *scratch = narrower->scratch;
    narrower->width = model->grams.count / 64 + 1;
    narrower->last = arena_array(scratch, uint64_t, (uint64_t)narrower->width * forest->node_count);
    narrower->before =
        arena_array(scratch, uint64_t, (uint64_t)narrower->width * forest->node_count);
    narrower->before_word =
        arena_array(scratch, uint64_t, (uint64_t)narrower->width * model->grams.count);
    narrower->may_be_empty = bits_create(scratch, forest->node_count);
    for (const Edge *edge = forest->edges; (edge = next_alive(narrower, edge)) < end; edge++) {
        if (add_last_words(narrower, edge, pieces_of(narrower, edge).count,
                           set_of(narrower, narrower->last, edge->head))) {
            bits_add(narrower->may_be_empty, edge->head);
        }
    }
    uint64_t *before_end = set_of(narrower, narrower->before_word, model->end);
    unite(narrower, before_end, set_of(narrower, narrower->last, forest->root));
    if (bits_has(narrower->may_be_empty, forest->root)) {
        bits_add(before_end, model->start);
    }
    bits_add(set_of(narrower, narrower->before, forest->root), model->start);
    for (uint32_t i = forest_edge_count(forest); i-- > 0;) {
        if (bits_has(narrower->is_alive, i)) {
            note_neighbours(narrower, &forest->edges[i]);
        }
    }
}

static void add_if_known(Narrower *narrower, uint32_t prefix, uint32_t word) {
    const uint32_t *originals = narrower->originals.items;
    const uint32_t original =
        gram_slot(narrower->yields->model, originals[prefix], originals[word])->gram;
    if (original != EMPTY_GRAM) {
        ngram_add(narrower->narrow.model, prefix, word);
        vector_push(narrower->scratch, &narrower->originals, original);
    }
}

/* Shorter ones come first, so what can follow an n-gram's suffix is known by its turn. */
static void add_grams(Narrower *narrower) {
    const NgramModel *model = narrower->narrow.model;
    const uint32_t word_end = model->grams.count;
    Numbers extensions = {0}; /* by n-gram: where its own begin */
    vector_push(narrower->scratch, &extensions, 1);
    for (uint32_t gram = 1; gram < model->grams.count; gram++) {
        vector_push(narrower->scratch, &extensions, model->grams.count);
        if (!narrower->yields->model->grams.items[narrower->originals.items[gram]].extends_right) {
            continue;
        }
        const uint32_t *range = &extensions.items[model->grams.items[gram].suffix];
        spend_steps(narrower->yields->forest->context, narrower->steps,
                    UINT64_C(10) * (range[1] - range[0]));
        for (uint32_t shorter = range[0]; shorter < range[1]; shorter++) {
            if (gram >= word_end) {
                add_if_known(narrower, gram, model->grams.items[shorter].word);
            } else if (bits_has(set_of(narrower, narrower->before_word, shorter), gram)) {
                add_if_known(narrower, gram, shorter);
            }
        }
    }
}

/* A context that nothing extends is always backed off from. Paying at once lets it be forgotten. */
static void copy_scores(const Narrower *narrower) {
    NgramModel *model = narrower->narrow.model;
    float *paid = arena_array(narrower->scratch, float, model->grams.count);
    for (uint32_t i = 1; i < model->grams.count; i++) {
        Gram *gram = &model->grams.items[i];
        const Gram *original = &narrower->yields->model->grams.items[narrower->originals.items[i]];
        const uint32_t word = gram->length == 1 ? i : gram->word;
        const bool pays = !gram->extends_right && word != model->start && word != model->end;
        paid[i] = pays ? original->backoff + paid[gram->suffix] : 0;
        gram->logprob = original->logprob + paid[i];
        gram->backoff = pays ? 0 : original->backoff;
        gram->is_blank = false;
    }
    ngram_finish(model);
}

static Ceiling *find_ceilings(Arena *arena, const NgramModel *model) {
    const Gram *grams = model->grams.items;
    Ceiling *ceilings = arena_array(arena, Ceiling, model->grams.count);
    for (uint32_t i = model->grams.count; i-- > 1;) {
        float *shorter = &ceilings[grams[i].suffix].backoffs;
        *shorter = fmaxf(*shorter, grams[i].backoff + ceilings[i].backoffs);
    }
    for (uint32_t i = 1; i < model->grams.count; i++) {
        ceilings[i].last = grams[i].logprob + ceilings[grams[i].prefix].backoffs;
    }
    for (uint32_t i = model->grams.count; i-- > 1;) {
        ceilings[grams[i].suffix].last = fmaxf(ceilings[grams[i].suffix].last, ceilings[i].last);
    }
    for (uint32_t i = 1; i < model->grams.count; i++) {
        ceilings[i].all = ceilings[grams[i].prefix].all + ceilings[i].last;
    }
    return ceilings;
}

NarrowModel narrow_model_create(Arena *arena, const ModelYields *yields, const uint64_t *is_alive,
                                uint64_t *steps) {
    Narrower narrower = {
        .scratch = arena_open(arena_context(arena)),
        .yields = yields,
        .is_alive = is_alive,
        .narrow = {.model = ngram_create(arena, yields->model->order, yields->model->unit),
                   .yield = arena_copy(arena, yields->yield.items,
                                       yields->yield.count * sizeof(YieldToken))},
    };
    narrower.steps = steps;
    add_words(&narrower);
    find_neighbours(&narrower);
    add_grams(&narrower);
    copy_scores(&narrower);
    narrower.narrow.ceilings = find_ceilings(arena, narrower.narrow.model);
    arena_close(narrower.scratch);
    return narrower.narrow;
}
