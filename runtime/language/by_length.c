/*
 * A node's texts of one length are the union, over its edges and the ways to divide that length, of
 * the concatenations of its tails' texts. Each node is taken only as far as the words around it
 * leave room. Words that stand in the same places in both backbones count as one, which is what
 * keeps the automata small for a real lexicon.
 */
#include "runtime/language/by_length.h"

#include <assert.h>
#include <stdlib.h>

static void close_current(void *resource) {
    arena_close(((LanguageByLength *)resource)->current);
}

LanguageByLength *by_length_create(Arena *arena, Language *const *languages, uint32_t count) {
    assert(count >= 1 && count <= MOST_LANGUAGES);
    LanguageByLength *by_length = arena_new(arena, LanguageByLength);
    for (; by_length->language_count < count; by_length->language_count++) {
        by_length->languages[by_length->language_count] = languages[by_length->language_count];
    }
    arena_defer(arena, close_current, by_length);
    return by_length;
}

/* Adds, for each word, a number for each place where it stands, and for each time that it does. */
static void list_places(const LanguageByLength *by_length, uint32_t language, Interner *places,
                        Pairs *pairs) {
    const Backbone *backbone = by_length->tallies[language].backbone;
    const Forest *forest = backbone->forest;
    Table taken = {.arena = places->arena};
    for (const Edge *leaf = forest->edges; leaf < forest->edges + forest_edge_count(forest);
         leaf++) {
        const NumberSlice parents = index_get(&backbone->parents, leaf->head);
        for (uint32_t i = 0; i < parents.count && edge_word(leaf) != NO_SYMBOL; i++) {
            const Edge *edge = &forest->edges[parents.items[i]];
            uint32_t place[] = {language, edge->head,
                                edge->tail_count == 2 ? edge_tail(forest, edge, 0) : NONE, 0,
                                edge->yield};
            uint32_t *times =
                table_at(&taken, edge_word(leaf), intern(places, place, sizeof place));
            place[3] = ++*times; /* NONE becomes 0 */
            vector_push(places->arena, pairs,
                        (Pair){edge_word(leaf), intern(places, place, sizeof place)});
        }
    }
}

static void find_classes(LanguageByLength *by_length) {
    Context *context = arena_context(by_length->current);
    Arena *scratch = arena_open(context);
    Interner places = {.arena = scratch};
    Pairs pairs = {0};
    for (uint32_t i = 0; i < by_length->language_count; i++) {
        list_places(by_length, i, &places, &pairs);
    }
    for (uint32_t i = 0; i < by_length->singled_out.count; i++) {
        for_each_child (word, by_length->singled_out.items[i]) {
            const uint32_t place = intern(&places, &word->symbol, sizeof word->symbol);
            vector_push(scratch, &pairs, (Pair){word->symbol, place});
        }
    }
    const Index places_of = index_build_sets(scratch, &pairs, symbol_count(context));
    Interner classes = {.arena = scratch};
    pairs.count = 0;
    by_length->class_of = (Table){.arena = by_length->current};
    for (Symbol word = 0; word < places_of.key_count; word++) {
        const NumberSlice own = index_get(&places_of, word);
        if (own.count > 0) {
            const uint32_t class = intern(&classes, own.items, own.count * sizeof(uint32_t));
            *table_at(&by_length->class_of, word, 0) = class;
            vector_push(scratch, &pairs, (Pair){class, word});
        }
    }
    by_length->classes = index_build(by_length->current, &pairs, classes.entries.count);
    arena_close(scratch);
}

static double context_of_component(const Backbone *backbone, uint32_t component) {
    return shortest_context(backbone, index_get(&backbone->members, component).items[0]);
}

/* For one length of sentence, a component with more words around it has fewer of its own to make.
 */
static int compare_components(const void *left, const void *right, void *backbone) {
    const uint32_t first = *(const uint32_t *)left;
    const uint32_t second = *(const uint32_t *)right;
    const double difference =
        context_of_component(backbone, second) - context_of_component(backbone, first);
    return difference != 0 ? (difference > 0 ? 1 : -1) : (first > second) - (first < second);
}

static void start_afresh(LanguageByLength *by_length) {
    Arena *arena = arena_open(by_length->languages[0]->context);
    arena_keep(arena);
    arena_close(by_length->current);
    by_length->current = arena;
    by_length->lengths_done = 0;
    for (uint32_t i = 0; i < by_length->language_count; i++) {
        const Backbone *backbone = by_length->languages[i]->backbone;
        Tally *tally = &by_length->tallies[i];
        *tally = (Tally){backbone,
                         backbone->longest,
                         arena_array(arena, Numbers, backbone->forest->node_count),
                         {0},
                         NULL};
        vector_reserve(arena, &tally->order, backbone->forest->node_count);
        for (uint32_t component = 0; component < backbone->forest->node_count; component++) {
            if (index_get(&backbone->members, component).count > 0) {
                tally->order.items[tally->order.count++] = component;
            }
        }
        stable_sort_with(tally->order.items, tally->order.count, sizeof(uint32_t),
                         compare_components, (void *)backbone);
    }
    find_classes(by_length);
    by_length->sets = word_sets_create(arena, &by_length->classes, &by_length->steps);
    for (Tally *tally = by_length->tallies; tally < by_length->tallies + by_length->language_count;
         tally++) {
        if (forest_has_gaps(tally->backbone->forest)) {
            tally->tuples = tuple_texts_create(by_length, tally->backbone);
        }
    }
}

/* What is still being made counts as empty: within a component it could add nothing new. */
static void add_parts(LanguageByLength *by_length, const Tally *tally, const Edge *edge,
                      uint32_t length, Numbers *parts) {
    const Forest *forest = tally->backbone->forest;
    if (edge->tail_count == 0) {
        const bool is_word = edge_word(edge) != NO_SYMBOL;
        if (length == is_word) {
            vector_push(by_length->current, parts,
                        is_word ? word_set_of_class(by_length->sets, table_get(&by_length->class_of,
                                                                               edge_word(edge), 0))
                                : ONLY_EMPTY_SENTENCE);
        }
        return;
    }
    const uint32_t last = edge_tail(forest, edge, edge->tail_count - 1);
    for (uint32_t before = 0; before <= (edge->tail_count == 2 ? length : 0); before++) {
        const WordSet left = edge->tail_count == 2
                                 ? by_length_texts(tally, edge_tail(forest, edge, 0), before)
                                 : ONLY_EMPTY_SENTENCE;
        const WordSet whole = word_set_concatenate(by_length->sets, left,
                                                   by_length_texts(tally, last, length - before));
        if (whole != NO_SENTENCES) {
            vector_push(by_length->current, parts, whole);
        }
    }
    spend_steps(forest->context, &by_length->steps, length + 1);
}

static void add_length(LanguageByLength *by_length, Tally *tally, uint32_t sentence_length,
                       Numbers *parts) {
    const Backbone *backbone = tally->backbone;
    const Forest *forest = backbone->forest;
    for (uint32_t i = 0; i < tally->order.count; i++) {
        const uint32_t component = tally->order.items[i];
        const uint32_t length = tally->sets[component].count;
        if (context_of_component(backbone, component) + length > sentence_length) {
            continue;
        }
        const NumberSlice members = index_get(&backbone->members, component);
        if (tally->tuples != NULL) {
            const WordSet texts = tuple_texts_add_length(tally->tuples, members, length);
            vector_push(by_length->current, &tally->sets[component], texts);
            continue;
        }
        parts->count = 0;
        for (uint32_t j = 0;
             j < members.count && length >= shortest_text(backbone, members.items[0]); j++) {
            const uint32_t *edges = &forest->first_edge[members.items[j]];
            for (uint32_t edge = edges[0]; edge < edges[1]; edge++) {
                add_parts(by_length, tally, &forest->edges[edge], length, parts);
            }
        }
        const WordSet texts = word_sets_unite(by_length->sets, parts);
        vector_push(by_length->current, &tally->sets[component], texts);
    }
}

void by_length_reach(LanguageByLength *by_length, uint32_t length) {
    bool is_stale = by_length->sets == NULL;
    for (uint32_t i = 0; i < by_length->language_count; i++) {
        is_stale = language_backbone(by_length->languages[i], length)->longest !=
                       by_length->tallies[i].longest ||
                   is_stale;
    }
    if (is_stale) {
        by_length->sets = NULL;
        start_afresh(by_length);
    }
    Numbers parts = {0};
    for (; by_length->lengths_done <= length; by_length->lengths_done++) {
        for (uint32_t i = 0; i < by_length->language_count; i++) {
            add_length(by_length, &by_length->tallies[i], by_length->lengths_done, &parts);
        }
    }
}

WordSet by_length_sentences(const LanguageByLength *by_length, uint32_t language, uint32_t length) {
    const Tally *tally = &by_length->tallies[language];
    const Forest *forest = tally->backbone->forest;
    return forest->node_count == 0 ? NO_SENTENCES : by_length_texts(tally, forest->root, length);
}

WordSet by_length_singled_out(LanguageByLength *by_length, uint32_t length) {
    Numbers parts = {0};
    for (uint32_t i = 0; i < by_length->singled_out.count; i++) {
        const Term *sentence = by_length->singled_out.items[i];
        WordSet set = ONLY_EMPTY_SENTENCE;
        if (sentence->size - 1 != length) {
            continue;
        }
        for (const Term *word = sentence + length; word > sentence; word--) {
            const uint32_t class = table_get(&by_length->class_of, word->symbol, 0);
            set = word_set_concatenate(by_length->sets, word_set_of_class(by_length->sets, class),
                                       set);
        }
        vector_push(by_length->current, &parts, set);
    }
    return word_sets_unite(by_length->sets, &parts);
}
