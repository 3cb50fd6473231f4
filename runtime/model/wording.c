#include "runtime/model/wording.h"

#include "runtime/forest/lineage.h"

typedef struct {
    Arena *arena;
    Wording wording;
    Aspect aspect;
    Pieces spelt;
    Slices units;
} Speller;

static void add_word(Speller *speller, Symbol word) {
    const NgramModel *model = speller->wording.model;
    speller->units.count = 0;
    append_units(speller->arena, model->unit, symbol_slice(arena_context(speller->arena), word),
                 &speller->units);
    for (uint32_t i = 0; i < speller->units.count; i++) {
        vector_push(speller->arena, &speller->wording.pieces,
                    make_piece(PIECE_WORD, ngram_word(model, speller->units.items[i])));
    }
}

static void add_edge(Speller *speller, const Edge *edge) {
    Wording *wording = &speller->wording;
    const Forest *forest = wording->forest;
    speller->spelt.count = 0;
    edge_spell(forest, edge, speller->aspect, speller->arena, &speller->spelt);
    for (uint32_t i = 0; i < speller->spelt.count; i++) {
        const Piece piece = speller->spelt.items[i];
        if (piece_kind(piece) != PIECE_LINK) {
            add_word(speller, piece_value(piece));
        } else if (bits_has(wording->is_fixed, edge_tail(forest, edge, piece))) {
            const uint32_t *start =
                &wording->starts[forest->first_edge[edge_tail(forest, edge, piece)]];
            for (uint32_t at = start[0]; at < start[1]; at++) {
                vector_push(speller->arena, &wording->pieces, wording->pieces.items[at]);
            }
        } else {
            vector_push(speller->arena, &wording->pieces, piece);
        }
    }
    wording->starts[edge - forest->edges + 1] = wording->pieces.count;
    if (edge->tail_count == 0 && edge->head != forest->root &&
        forest->first_edge[edge->head + 1] - forest->first_edge[edge->head] == 1) {
        bits_add(wording->is_fixed, edge->head);
    }
}

static void find_nodes_with_context(const Wording *wording) {
    const Forest *forest = wording->forest;
    for (uint32_t end = forest->node_count; end > 0;) {
        const uint32_t first = forest->component[end - 1];
        bool must_repeat = false;
        for (const Edge *edge = forest->edges + forest->first_edge[first];
             edge < forest->edges + forest->first_edge[end]; edge++) {
            const NumberSlice pieces = edge_wording(wording, edge);
            for (uint32_t i = !bits_has(wording->has_context, edge->head); i < pieces.count; i++) {
                if (piece_kind(pieces.items[i]) == PIECE_LINK) {
                    const uint32_t tail = edge_tail(forest, edge, pieces.items[i]);
                    must_repeat |= bits_add(wording->has_context, tail) && tail >= first;
                }
            }
        }
        end = must_repeat ? end : first;
    }
}

Wording wording_create(Arena *arena, const Forest *forest, const NgramModel *model, Side side) {
    Speller speller = {
        .arena = arena,
        .wording = {.forest = forest,
                    .model = model,
                    .starts = arena_array(arena, uint32_t, forest_edge_count(forest) + 1),
                    .is_fixed = bits_create(arena, forest->node_count),
                    .has_context = bits_create(arena, forest->node_count)},
        .aspect = {.side = side, .has_tags = model->unit == UNIT_TAGS},
    };
    vector_reserve(arena, &speller.wording.pieces, 1);
    for (uint32_t i = 0; i < forest_edge_count(forest); i++) {
        add_edge(&speller, &forest->edges[i]);
    }
    find_nodes_with_context(&speller.wording);
    return speller.wording;
}
