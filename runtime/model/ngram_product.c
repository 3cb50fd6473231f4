#include "runtime/model/ngram_product.h"

#include "runtime/forest/lineage.h"
#include "runtime/model/phrase.h"

typedef struct {
    Scorer scorer;
    const Forest *forest;
    const NgramModel *model;
    Factor factor;
    Arena *arena;
    NumberSlice *fixed; /* by node: the words of a leaf, which each edge above it scores itself */
    uint64_t *has_context; /* by node: whether some derivation has words before it */
    Pieces pieces;         /* what the component's edges say: the model's words, and tails' nodes */
    Numbers starts;        /* in those, by edge */
    Numbers spelt;
    Slices units;
} NgramScorer;

static uint64_t pack(PhraseState state) {
    return ((uint64_t)state.left << 1 | state.is_closed) << 32 | state.right;
}

static PhraseState unpack(uint64_t state) {
    return (PhraseState){(uint32_t)(state >> 33), (uint32_t)state, (state >> 32 & 1) != 0};
}

static void spell(NgramScorer *scorer, const Edge *edge) {
    const Aspect aspect = {.side = scorer->factor.side,
                           .has_tags = scorer->model->unit == UNIT_TAGS};
    scorer->spelt.count = 0;
    edge_spell(scorer->forest, edge, aspect, scorer->arena, &scorer->spelt);
}

/* The others always begin the sentence. They are scored after <s>, which a beam gains much from. */
static void find_nodes_with_context(NgramScorer *scorer) {
    const Forest *forest = scorer->forest;
    for (uint32_t end = forest->node_count; end > 0;) {
        const uint32_t first = forest->component[end - 1];
        bool must_repeat = false;
        for (const Edge *edge = forest->edges + forest->first_edge[first];
             edge < forest->edges + forest->first_edge[end]; edge++) {
            uint32_t leftmost = NONE;
            if (!bits_has(scorer->has_context, edge->head) && edge->tail_count > 0) {
                spell(scorer, edge);
                leftmost = scorer->spelt.items[0];
            }
            for (uint32_t i = 0; i < edge->tail_count; i++) {
                const uint32_t tail = edge_tail(forest, edge, i);
                must_repeat |=
                    i != leftmost && bits_add(scorer->has_context, tail) && tail >= first;
            }
        }
        end = must_repeat ? end : first;
    }
}

static void begin(Scorer *base, Arena *arena) {
    NgramScorer *scorer = (NgramScorer *)base;
    const Forest *forest = scorer->forest;
    *scorer = (NgramScorer){*base,
                            forest,
                            scorer->model,
                            scorer->factor,
                            arena,
                            .fixed = arena_array(arena, NumberSlice, forest->node_count),
                            .has_context = bits_create(arena, forest->node_count)};
    vector_push(arena, &scorer->starts, 0);
    find_nodes_with_context(scorer);
}

static void add_word(NgramScorer *scorer, Symbol word) {
    scorer->units.count = 0;
    append_units(scorer->arena, scorer->model->unit, symbol_slice(scorer->forest->context, word),
                 &scorer->units);
    for (uint32_t i = 0; i < scorer->units.count; i++) {
        vector_push(scorer->arena, &scorer->pieces,
                    make_piece(PIECE_WORD, ngram_word(scorer->model, scorer->units.items[i])));
    }
}

static void prepare(Scorer *base, const Edge *edge, uint32_t number, Numbers *links) {
    NgramScorer *scorer = (NgramScorer *)base;
    const Forest *forest = scorer->forest;
    Pieces *pieces = &scorer->pieces;
    scorer->starts.count = number + 1;
    pieces->count = scorer->starts.items[number];
    spell(scorer, edge);
    for (uint32_t i = 0; i < scorer->spelt.count; i++) {
        const Piece piece = scorer->spelt.items[i];
        const uint32_t tail =
            piece_kind(piece) == PIECE_LINK ? edge_tail(forest, edge, piece) : NONE;
        if (tail == NONE) {
            add_word(scorer, piece_value(piece));
        } else if (scorer->fixed[tail].items != NULL) {
            numbers_append(scorer->arena, pieces, scorer->fixed[tail].items,
                           scorer->fixed[tail].count);
        } else {
            vector_push(scorer->arena, pieces, tail);
            vector_push(scorer->arena, links, piece);
        }
    }
    if (edge->tail_count == 0 &&
        forest->first_edge[edge->head + 1] - forest->first_edge[edge->head] == 1 &&
        edge->head != forest->root) {
        scorer->fixed[edge->head] = (NumberSlice){
            arena_copy(scorer->arena, pieces->items, pieces->count * sizeof(Piece)), pieces->count};
    }
    vector_push(scorer->arena, &scorer->starts, pieces->count);
}

static Scored scored_phrase(const NgramScorer *scorer, const Phrase *phrase) {
    const float value = (float)phrase->logprob;
    const double weight = scorer->factor.weight;
    return (Scored){pack(phrase->state),
                    weigh(weight, value),
                    weight * scorer->model->grams.items[phrase->state.left].estimate,
                    {.value = value}};
}

static Scored score(Scorer *base, const Edge *edge, uint32_t number, const uint64_t *states) {
    const NgramScorer *scorer = (NgramScorer *)base;
    const NgramModel *model = scorer->model;
    if (scorer->fixed[edge->head].items != NULL) {
        return (Scored){0};
    }
    Phrase phrase =
        bits_has(scorer->has_context, edge->head) ? (Phrase){0} : phrase_at_start(model);
    for (uint32_t i = scorer->starts.items[number]; i < scorer->starts.items[number + 1]; i++) {
        const Piece piece = scorer->pieces.items[i];
        if (piece_kind(piece) == PIECE_WORD) {
            phrase_add_word(model, &phrase, piece_value(piece));
        } else if (bits_has(scorer->has_context, piece)) {
            phrase_add_phrase(model, &phrase, unpack(*states++));
        } else {
            phrase.state = unpack(*states++);
        }
    }
    return scored_phrase(scorer, &phrase);
}

static Scored finish(Scorer *base, uint64_t state) {
    const NgramScorer *scorer = (NgramScorer *)base;
    Phrase phrase = {unpack(state), 0};
    if (bits_has(scorer->has_context, scorer->forest->root)) {
        phrase = phrase_at_start(scorer->model);
        phrase_add_phrase(scorer->model, &phrase, unpack(state));
    }
    phrase_add_word(scorer->model, &phrase, scorer->model->end);
    return scored_phrase(scorer, &phrase);
}

Forest *product_with_ngrams(Arena *arena, const Forest *forest, const NgramModel *model,
                            Factor factor, uint32_t beam) {
    NgramScorer scorer = {
        {"n-gram", begin, prepare, score, finish}, forest, model, .factor = factor};
    Forest *product = forest_split(arena, forest, &scorer.scorer, beam);
    product->feature = factor.feature;
    return product;
}
