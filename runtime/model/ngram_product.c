#include "runtime/model/ngram_product.h"

#include "runtime/forest/weights.h"
#include "runtime/model/phrase.h"
#include "runtime/model/wording.h"

typedef struct {
    Scorer scorer;
    Wording wording;
    Factor factor;
    Arena *arena;
} NgramScorer;

static uint64_t pack(PhraseState state) {
    return ((uint64_t)state.left << 1 | state.is_closed) << 32 | state.right;
}

static PhraseState unpack(uint64_t state) {
    return (PhraseState){(uint32_t)(state >> 33), (uint32_t)state, (state >> 32 & 1) != 0};
}

static void begin(Scorer *base, Arena *arena) {
    NgramScorer *scorer = (NgramScorer *)base;
    scorer->arena = arena;
    scorer->wording =
        wording_create(arena, scorer->wording.forest, scorer->wording.model, scorer->factor.side);
}

static void prepare(Scorer *base, const Edge *edge, Numbers *links) {
    const NgramScorer *scorer = (NgramScorer *)base;
    const NumberSlice pieces = edge_wording(&scorer->wording, edge);
    for (uint32_t i = 0; i < pieces.count; i++) {
        if (piece_kind(pieces.items[i]) == PIECE_LINK) {
            vector_push(scorer->arena, links, pieces.items[i]);
        }
    }
}

static inline Scored scored_phrase(const NgramScorer *scorer, const Phrase *phrase) {
    const float value = (float)phrase->logprob;
    const double weight = scorer->factor.weight;
    return (Scored){pack(phrase->state),
                    weigh(weight, value),
                    weight * scorer->wording.model->grams.items[phrase->state.left].estimate,
                    {.value = value}};
}

static void score(Scorer *base, const Edge *edge, const uint64_t *states, Scored *scored) {
    const NgramScorer *scorer = (NgramScorer *)base;
    const Wording *wording = &scorer->wording;
    const NgramModel *model = wording->model;
    if (bits_has(wording->is_fixed, edge->head)) {
        *scored = (Scored){0};
        return;
    }
    const NumberSlice pieces = edge_wording(wording, edge);
    const bool has_context = bits_has(wording->has_context, edge->head);
    Phrase phrase = has_context ? (Phrase){0} : phrase_at_start(model);
    for (uint32_t i = 0; i < pieces.count; i++) {
        const Piece piece = pieces.items[i];
        if (piece_kind(piece) == PIECE_WORD) {
            phrase_add_word(model, &phrase, piece_value(piece));
        } else if (i > 0 || (!has_context && bits_has(wording->has_context,
                                                      edge_tail(wording->forest, edge, piece)))) {
            phrase_add_phrase(model, &phrase, unpack(*states++));
        } else {
            phrase.state = unpack(*states++);
        }
    }
    *scored = scored_phrase(scorer, &phrase);
}

static Scored finish(Scorer *base, uint64_t state) {
    const NgramScorer *scorer = (NgramScorer *)base;
    const NgramModel *model = scorer->wording.model;
    Phrase phrase = {unpack(state), 0};
    if (bits_has(scorer->wording.has_context, scorer->wording.forest->root)) {
        phrase = phrase_at_start(model);
        phrase_add_phrase(model, &phrase, unpack(state));
    }
    phrase_add_word(model, &phrase, model->end);
    return scored_phrase(scorer, &phrase);
}

Forest *product_with_ngrams(Arena *arena, const Forest *forest, const NgramModel *model,
                            Factor factor, uint32_t beam) {
    NgramScorer scorer = {{"n-gram", begin, prepare, score, finish},
                          {.forest = forest, .model = model},
                          factor,
                          NULL};
    Forest *product = forest_split(arena, forest, &scorer.scorer, beam);
    product->feature = factor.feature;
    return product;
}
