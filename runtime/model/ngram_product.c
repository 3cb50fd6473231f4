/*
 * Goes through the nodes from the leaves up, so only states that occur are made. The exact product
 * tries each choice of split tails, which for k tails and s states is s^k an edge. Cube pruning
 * tries the likeliest first, and costs about the edges plus the beam, for each node.
 */
#include "runtime/model/ngram_product.h"

#include "runtime/base/diagnostic.h"
#include "runtime/forest/lineage.h"
#include "runtime/model/phrase.h"

#include <math.h>
#include <stdlib.h>

enum { STEPS_PER_CHOICE = 50, AFFORDABLE_SHARE = 40 };

/* One node of the product. */
typedef struct {
    PhraseState state;
    uint32_t node;
    double inside;  /* the best score so far */
    double promise; /* the same, with a guess for the unscored words */
} Split;

typedef VECTOR(Split) Splits;

/* An edge with a split for each of its links. */
typedef struct {
    uint32_t edge;  /* counted from the first of the component */
    uint32_t ranks; /* where those splits are listed */
    Phrase phrase;
    double inside;
} Choice;

typedef struct {
    double promise;
    uint32_t choice;
} Entry;

/* What an edge says to the model. A tail that is one fixed phrase is written out, and is no link.
 */
typedef struct {
    uint32_t first, end; /* in `pieces`; a word's value is the model's */
    uint32_t link_count;
    double score; /* with those fixed tails */
    bool has_run;
    uint32_t done; /* in `ranks`: for each link, how many splits it has been tried with */
} Script;

typedef struct {
    Arena *arena;
    const Forest *forest;
    const NgramModel *model;
    Factor factor;
    uint32_t beam;
    ForestBuilder builder;
    Splits *splits;        /* by node */
    NumberSlice *fixed;    /* by node: a leaf's pieces */
    uint64_t *has_context; /* by node: whether some derivation has words before it */
    uint64_t steps;
    bool is_pruned;
    /* For the current component. */
    uint32_t first_edge;
    VECTOR(Script) scripts;
    Pieces pieces, spelt;
    Numbers ranks, units, tails;
    VECTOR(Choice) choices;
    VECTOR(Entry) heap;
    Table states, known;
} Multiplier;

static bool is_fixed(const Multiplier *multiplier, uint32_t node) {
    return multiplier->fixed[node].items != NULL;
}

static void spell(Multiplier *multiplier, const Edge *edge) {
    const Aspect aspect = {.side = multiplier->factor.side,
                           .has_tags = multiplier->model->unit == UNIT_TAGS};
    multiplier->spelt.count = 0;
    edge_spell(multiplier->forest, edge, aspect, multiplier->arena, &multiplier->spelt);
}

static Script write_script(Multiplier *multiplier, const Edge *edge) {
    const Forest *forest = multiplier->forest;
    Pieces *pieces = &multiplier->pieces;
    Script script = {.first = pieces->count, .score = edge->score};
    spell(multiplier, edge);
    for (uint32_t i = 0; i < multiplier->spelt.count; i++) {
        const Piece piece = multiplier->spelt.items[i];
        const uint32_t tail =
            piece_kind(piece) == PIECE_LINK ? edge_tail(forest, edge, piece) : NONE;
        if (tail == NONE) {
            multiplier->units.count = 0;
            append_units(multiplier->arena, multiplier->model->unit, piece_value(piece),
                         &multiplier->units);
            for (uint32_t j = 0; j < multiplier->units.count; j++) {
                vector_push(multiplier->arena, pieces,
                            make_piece(PIECE_WORD,
                                       ngram_word(multiplier->model, multiplier->units.items[j])));
            }
        } else if (is_fixed(multiplier, tail)) {
            numbers_append(multiplier->arena, pieces, multiplier->fixed[tail].items,
                           multiplier->fixed[tail].count);
            script.score += forest->edges[forest->first_edge[tail]].score;
        } else {
            vector_push(multiplier->arena, pieces, piece);
            script.link_count++;
        }
    }
    script.end = pieces->count;
    return script;
}

static const Edge *edge_at(const Multiplier *multiplier, uint32_t edge) {
    return &multiplier->forest->edges[multiplier->first_edge + edge];
}

/* The node of a script's link, counting links only. */
static uint32_t linked_node(const Multiplier *multiplier, uint32_t edge, uint32_t link) {
    const Piece *piece = multiplier->pieces.items + multiplier->scripts.items[edge].first;
    while (piece_kind(*piece) != PIECE_LINK || link-- > 0) {
        piece++;
    }
    return edge_tail(multiplier->forest, edge_at(multiplier, edge), *piece);
}

static Choice evaluate(Multiplier *multiplier, uint32_t number, uint32_t ranks) {
    const NgramModel *model = multiplier->model;
    const Edge *edge = edge_at(multiplier, number);
    const Script *script = &multiplier->scripts.items[number];
    Choice choice = {number, ranks, .inside = script->score};
    if (!bits_has(multiplier->has_context, edge->head)) {
        choice.phrase = phrase_at_start(model);
    }
    for (uint32_t i = script->first; i < script->end; i++) {
        const Piece piece = multiplier->pieces.items[i];
        if (piece_kind(piece) == PIECE_WORD) {
            phrase_add_word(model, &choice.phrase, piece_value(piece));
            continue;
        }
        const uint32_t tail = edge_tail(multiplier->forest, edge, piece);
        const Split *split = &multiplier->splits[tail].items[multiplier->ranks.items[ranks++]];
        choice.inside += split->inside;
        if (bits_has(multiplier->has_context, tail)) {
            phrase_add_phrase(model, &choice.phrase, split->state);
        } else {
            choice.phrase.state = split->state;
        }
    }
    spend_steps(multiplier->forest->context, &multiplier->steps, STEPS_PER_CHOICE);
    choice.phrase.logprob = (float)choice.phrase.logprob;
    choice.inside += weigh(multiplier->factor.weight, choice.phrase.logprob);
    return choice;
}

static double promise_of(const Multiplier *multiplier, const Choice *choice) {
    return choice->inside + multiplier->factor.weight *
                                multiplier->model->grams.items[choice->phrase.state.left].estimate;
}

static Split *split_for(Multiplier *multiplier, uint32_t node, PhraseState state) {
    uint32_t *number =
        table_at(&multiplier->states, state.left << 1 | state.is_closed, state.right);
    *number = *number == NONE ? multiplier->states.count : *number;
    uint32_t *rank = table_at(&multiplier->known, node, *number);
    if (*rank == NONE) {
        *rank = multiplier->splits[node].count;
        vector_push(multiplier->arena, &multiplier->splits[node],
                    (Split){state, multiplier->builder.node_count++, -INFINITY, -INFINITY});
    }
    return &multiplier->splits[node].items[*rank];
}

static void add_choice(Multiplier *multiplier, const Choice *choice) {
    if (choice->phrase.logprob == -INFINITY) {
        return;
    }
    Edge edge = *edge_at(multiplier, choice->edge);
    const Script *script = &multiplier->scripts.items[choice->edge];
    const uint32_t *tails = multiplier->forest->tails + edge.first_tail;
    multiplier->tails.count = 0;
    for (uint32_t i = 0; i < edge.tail_count; i++) {
        vector_push(multiplier->arena, &multiplier->tails,
                    multiplier->splits[tails[i]].items[0].node);
    }
    for (uint32_t i = script->first, rank = choice->ranks; i < script->end; i++) {
        const Piece piece = multiplier->pieces.items[i];
        if (piece_kind(piece) == PIECE_LINK) {
            multiplier->tails.items[piece] =
                multiplier->splits[tails[piece]].items[multiplier->ranks.items[rank++]].node;
        }
    }
    Split *split = split_for(multiplier, edge.head, choice->phrase.state);
    if (choice->inside > split->inside) {
        split->inside = choice->inside;
        split->promise = promise_of(multiplier, choice);
    }
    edge.head = split->node;
    edge.label = multiplier->first_edge + choice->edge;
    edge.value = (float)choice->phrase.logprob;
    edge.score += multiplier->factor.weight * choice->phrase.logprob;
    forest_add_edge(&multiplier->builder, edge, multiplier->tails.items);
}

static uint32_t add_zeroes(Multiplier *multiplier, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        vector_push(multiplier->arena, &multiplier->ranks, 0);
    }
    return multiplier->ranks.count - count;
}

/* Counts through the choices in which `first_new` is the first link with a split not tried yet. */
static void add_choices_from(Multiplier *multiplier, uint32_t edge, uint32_t first_new,
                             uint32_t now) {
    const Script *script = &multiplier->scripts.items[edge];
    const uint32_t *done = multiplier->ranks.items + script->done;
    const uint32_t *available = multiplier->ranks.items + now;
    uint32_t *ranks = multiplier->ranks.items + now + script->link_count;
    for (uint32_t link = 0; link < script->link_count; link++) {
        ranks[link] = link == first_new ? done[link] : 0;
        if (ranks[link] >= (link < first_new ? done : available)[link]) {
            return;
        }
    }
    for (uint32_t link = 0; link < script->link_count;) {
        const Choice choice = evaluate(multiplier, edge, now + script->link_count);
        add_choice(multiplier, &choice);
        for (link = 0; link < script->link_count &&
                       ++ranks[link] == (link < first_new ? done : available)[link];
             link++) {
            ranks[link] = link == first_new ? done[link] : 0;
        }
    }
}

static void add_new_choices(Multiplier *multiplier, uint32_t edge) {
    Script *script = &multiplier->scripts.items[edge];
    if (!script->has_run) {
        script->has_run = true;
        script->done = add_zeroes(multiplier, script->link_count);
        if (script->link_count == 0) {
            const Choice choice = evaluate(multiplier, edge, 0);
            add_choice(multiplier, &choice);
        }
    }
    const uint32_t now = add_zeroes(multiplier, 2 * script->link_count);
    uint32_t *ranks = multiplier->ranks.items;
    for (uint32_t link = 0; link < script->link_count; link++) {
        ranks[now + link] = multiplier->splits[linked_node(multiplier, edge, link)].count;
    }
    for (uint32_t link = 0; link < script->link_count; link++) {
        add_choices_from(multiplier, edge, link, now);
    }
    for (uint32_t link = 0; link < script->link_count; link++) {
        ranks[script->done + link] = ranks[now + link];
    }
    multiplier->ranks.count = now;
}

static void add_all_choices(Multiplier *multiplier, bool is_cycle) {
    uint32_t nodes_before = NONE;
    do {
        nodes_before = multiplier->builder.node_count;
        for (uint32_t edge = 0; edge < multiplier->scripts.count; edge++) {
            add_new_choices(multiplier, edge);
        }
    } while (is_cycle && multiplier->builder.node_count > nodes_before);
}

static bool precedes(Entry left, Entry right) {
    return left.promise != right.promise ? left.promise > right.promise
                                         : left.choice < right.choice;
}

static void offer(Multiplier *multiplier, uint32_t edge, uint32_t ranks) {
    const Choice choice = evaluate(multiplier, edge, ranks);
    const Entry entry = {promise_of(multiplier, &choice), multiplier->choices.count};
    vector_push(multiplier->arena, &multiplier->choices, choice);
    vector_push(multiplier->arena, &multiplier->heap, entry);
    Entry *heap = multiplier->heap.items;
    uint32_t at = multiplier->heap.count - 1;
    for (; at > 0 && precedes(entry, heap[(at - 1) / 2]); at = (at - 1) / 2) {
        heap[at] = heap[(at - 1) / 2];
    }
    heap[at] = entry;
}

static Choice take_best(Multiplier *multiplier) {
    Entry *heap = multiplier->heap.items;
    const uint32_t best = heap[0].choice;
    const Entry last = vector_pop(&multiplier->heap);
    uint32_t at = 0;
    for (uint32_t child = 1; child < multiplier->heap.count; at = child, child = 2 * at + 1) {
        child += child + 1 < multiplier->heap.count && precedes(heap[child + 1], heap[child]);
        if (!precedes(heap[child], last)) {
            break;
        }
        heap[at] = heap[child];
    }
    heap[at] = last;
    return multiplier->choices.items[best];
}

/* Raises one rank at a time, and none before the last that is raised, so none is made twice. */
static void offer_neighbours(Multiplier *multiplier, const Choice *choice) {
    const uint32_t count = multiplier->scripts.items[choice->edge].link_count;
    for (uint32_t raised = count; raised-- > 0;) {
        const uint32_t rank = multiplier->ranks.items[choice->ranks + raised];
        if (rank + 1 < multiplier->splits[linked_node(multiplier, choice->edge, raised)].count) {
            const uint32_t ranks = add_zeroes(multiplier, count);
            for (uint32_t i = 0; i < count; i++) {
                multiplier->ranks.items[ranks + i] =
                    multiplier->ranks.items[choice->ranks + i] + (i == raised);
            }
            offer(multiplier, choice->edge, ranks);
        }
        if (rank > 0) {
            break;
        }
    }
}

static void add_best_choices(Multiplier *multiplier) {
    multiplier->choices.count = multiplier->heap.count = 0;
    for (uint32_t edge = 0; edge < multiplier->scripts.count; edge++) {
        const uint32_t count = multiplier->scripts.items[edge].link_count;
        bool has_tails = true;
        for (uint32_t link = 0; link < count; link++) {
            has_tails =
                has_tails && multiplier->splits[linked_node(multiplier, edge, link)].count > 0;
        }
        if (has_tails) {
            offer(multiplier, edge, add_zeroes(multiplier, count));
        }
    }
    for (uint32_t taken = 0; taken < multiplier->beam && multiplier->heap.count > 0;) {
        const Choice choice = take_best(multiplier);
        add_choice(multiplier, &choice);
        offer_neighbours(multiplier, &choice);
        taken += choice.phrase.logprob > -INFINITY;
    }
    multiplier->is_pruned |= multiplier->heap.count > 0;
}

static int compare_splits(const void *left, const void *right) {
    const Split *first = left;
    const Split *second = right;
    if (first->promise != second->promise) {
        return first->promise > second->promise ? -1 : 1;
    }
    return first->node < second->node ? -1 : 1;
}

static void keep_as_fixed(Multiplier *multiplier, uint32_t node) {
    Edge edge = *edge_at(multiplier, 0);
    const Pieces *pieces = &multiplier->pieces;
    multiplier->fixed[node] = (NumberSlice){
        arena_copy(multiplier->arena, pieces->items, pieces->count * sizeof(Piece)), pieces->count};
    edge.head = split_for(multiplier, node, (PhraseState){0})->node;
    edge.label = multiplier->first_edge;
    edge.value = 0;
    forest_add_edge(&multiplier->builder, edge, NULL);
}

static void multiply_component(Multiplier *multiplier, uint32_t first, uint32_t end) {
    const Forest *forest = multiplier->forest;
    multiplier->first_edge = forest->first_edge[first];
    multiplier->scripts.count = multiplier->pieces.count = multiplier->ranks.count = 0;
    table_clear(&multiplier->states);
    table_clear(&multiplier->known);
    bool is_cycle = false;
    for (const Edge *edge = edge_at(multiplier, 0); edge < forest->edges + forest->first_edge[end];
         edge++) {
        const Script script = write_script(multiplier, edge);
        vector_push(multiplier->arena, &multiplier->scripts, script);
        for (uint32_t i = 0; i < edge->tail_count && forest->is_cyclic; i++) {
            is_cycle = is_cycle || edge_tail(forest, edge, i) >= first;
        }
    }
    if (multiplier->scripts.count == 1 && edge_at(multiplier, 0)->tail_count == 0 &&
        first != forest->root) {
        keep_as_fixed(multiplier, first);
    } else if (is_cycle || multiplier->beam == EXACT_SEARCH) {
        add_all_choices(multiplier, is_cycle);
    } else {
        add_best_choices(multiplier);
    }
    for (uint32_t node = first; node < end && multiplier->beam != EXACT_SEARCH; node++) {
        if (multiplier->splits[node].count > 1) {
            qsort(multiplier->splits[node].items, multiplier->splits[node].count, sizeof(Split),
                  compare_splits);
        }
    }
}

/* The others always begin the sentence. They are scored after <s>, which a beam gains much from. */
static void find_nodes_with_context(Multiplier *multiplier) {
    const Forest *forest = multiplier->forest;
    for (uint32_t end = forest->node_count; end > 0;) {
        const uint32_t first = forest->component[end - 1];
        bool must_repeat = false;
        for (const Edge *edge = forest->edges + forest->first_edge[first];
             edge < forest->edges + forest->first_edge[end]; edge++) {
            uint32_t leftmost = NONE;
            if (!bits_has(multiplier->has_context, edge->head) && edge->tail_count > 0) {
                spell(multiplier, edge);
                leftmost = multiplier->spelt.items[0];
            }
            for (uint32_t i = 0; i < edge->tail_count; i++) {
                const uint32_t tail = edge_tail(forest, edge, i);
                must_repeat |=
                    i != leftmost && bits_add(multiplier->has_context, tail) && tail >= first;
            }
        }
        end = must_repeat ? end : first;
    }
}

static uint32_t add_root(Multiplier *multiplier) {
    const Forest *forest = multiplier->forest;
    const NgramModel *model = multiplier->model;
    uint32_t root = NONE;
    for (uint32_t i = 0; forest->node_count > 0 && i < multiplier->splits[forest->root].count;
         i++) {
        const Split *whole = &multiplier->splits[forest->root].items[i];
        Phrase phrase = {whole->state, 0};
        if (bits_has(multiplier->has_context, forest->root)) {
            phrase = phrase_at_start(model);
            phrase_add_phrase(model, &phrase, whole->state);
        }
        phrase_add_word(model, &phrase, model->end);
        const float value = (float)phrase.logprob;
        if (value > -INFINITY) {
            root = root != NONE ? root : multiplier->builder.node_count++;
            forest_add_edge(&multiplier->builder,
                            (Edge){.head = root,
                                   .label = NONE,
                                   .tail_count = 1,
                                   .value = value,
                                   .score = multiplier->factor.weight * value},
                            &whole->node);
        }
    }
    return root;
}

/* Leaves the edges in `builder`, whose arena is then the caller's to close. */
static void multiply(void *data) {
    Multiplier *multiplier = data;
    const Forest *forest = multiplier->forest;
    Arena *arena = arena_open(forest->context);
    multiplier->arena = multiplier->builder.arena = multiplier->states.arena =
        multiplier->known.arena = arena;
    multiplier->splits = arena_array(arena, Splits, forest->node_count);
    multiplier->fixed = arena_array(arena, NumberSlice, forest->node_count);
    multiplier->has_context = bits_create(arena, forest->node_count);
    vector_reserve(arena, &multiplier->ranks, 1);
    find_nodes_with_context(multiplier);
    for (uint32_t first = 0, end = 0; first < forest->node_count; first = end) {
        end = forest_component_end(forest, first);
        multiply_component(multiplier, first, end);
    }
}

Forest *product_with_ngrams(Arena *arena, const Forest *forest, const NgramModel *model,
                            Factor factor, uint32_t beam) {
    const Multiplier fresh = {.forest = forest,
                              .model = model,
                              .factor = factor,
                              .beam = beam == AFFORDABLE_SEARCH ? EXACT_SEARCH : beam};
    Multiplier multiplier = fresh;
    if (beam != AFFORDABLE_SEARCH) {
        multiply(&multiplier);
    } else if (!succeeds_within_share(forest->context, AFFORDABLE_SHARE, multiply, &multiplier)) {
        multiplier = fresh;
        multiplier.beam = USUAL_BEAM;
        multiply(&multiplier);
    }
    const uint32_t root = add_root(&multiplier);
    Forest *product = forest_finish(arena, &multiplier.builder, root);
    Text method = {.arena = arena};
    if (multiplier.beam == EXACT_SEARCH) {
        text_add(&method, "exact n-gram product");
    } else {
        text_format(&method, "cube pruning with beam %u", multiplier.beam);
    }
    forest_adopt(product, forest, factor.feature, text_string(&method))->is_pruned |=
        multiplier.is_pruned;
    arena_close(multiplier.arena);
    return product;
}
