#include "runtime/chart/reading.h"

#include "runtime/base/diagnostic.h"
#include "runtime/chart/mrs.h"
#include "runtime/chart/replay.h"
#include "runtime/forest/provenance.h"
#include "runtime/term/bag.h"
#include "runtime/term/formula.h"
#include "runtime/term/reader.h"

#include <string.h>

static void read_predicates(TermReader *reader, const Replay *replay) {
    for (uint32_t i = 0; i < replay->predicates.count; i++) {
        term_read(reader, replay->predicates.items[i]);
    }
}

static Term *read_bag(TermReader *reader, const Replay *replay) {
    const uint32_t mark = term_open(reader->builder, TERM_BAG, NO_SYMBOL);
    read_predicates(reader, replay);
    term_close(reader->builder, mark);
    return &reader->builder->items[mark];
}

static bool is_named_variable(const Term *node) {
    return node->kind == TERM_VARIABLE && node->symbol != NO_SYMBOL;
}

/* Chooses x1, x2, ... for the bag's variables, passing over those that the grammar writes. */
static Table choose_constants(Arena *arena, const CompiledGrammar *grammar, const Term *bag) {
    Table constants = {.arena = arena};
    uint32_t counter = 0;
    for_each_node (node, bag) {
        uint32_t *constant = is_named_variable(node) ? table_at(&constants, node->symbol, 0) : NULL;
        while (constant != NULL && (*constant == NONE || !is_index(grammar, *constant))) {
            *constant = symbol_format(arena_context(arena), "x%u", ++counter);
        }
    }
    return constants;
}

static void replace_variables(Term *term, const Table *constants) {
    for (Term *node = term; node < term_after(term); node++) {
        const Symbol constant =
            is_named_variable(node) ? table_get(constants, node->symbol, 0) : NONE;
        if (constant != NONE) {
            *node = (Term){TERM_CONSTANT, 0, constant, 1};
        }
    }
}

/* An edge whose tails are not all read yet, and the tree that it opened, if any. */
typedef struct {
    uint32_t tails_left, mark;
} OpenEdge;

static const CompiledRule *shown_rule(const Analysis *analysis, const Edge *edge) {
    const uint32_t number = rule_of_edge(analysis, edge);
    const CompiledRule *rule = number == NONE ? NULL : &analysis->grammar->rules.items[number];
    return rule == NULL || rule->is_helper ? NULL : rule;
}

/* By position in the derivation: its word's position in the text, from 1. NULL if all are in order.
 */
static const uint32_t *find_word_positions(Arena *arena, const Forest *forest,
                                           Derivation derivation) {
    if (!forest_has_gaps(forest)) {
        return NULL;
    }
    Numbers sayers = {0};
    derivation_yield(arena, forest, derivation, (Aspect){.side = SIDE_OUTPUT}, &(Yield){0},
                     &sayers);
    if (sayers.count > UINT16_MAX) {
        fail(forest->context, FAILURE_LIMIT, NOWHERE, "a tree with gaps can have %d words at most",
             UINT16_MAX);
    }
    uint32_t *positions = arena_array(arena, uint32_t, derivation.count);
    bool is_in_order = true;
    for (uint32_t i = 0; i < sayers.count; i++) {
        positions[sayers.items[i]] = i + 1;
        is_in_order = is_in_order && (i == 0 || sayers.items[i - 1] < sayers.items[i]);
    }
    return is_in_order ? NULL : positions;
}

/* A category with an MRS in it fills pages, so there a tree has the rules' names instead. */
static Symbol label_of(const CompiledRule *rule) {
    const Rule *declaration = rule->declaration;
    return declaration->name != NO_SYMBOL ? declaration->name : term_name(declaration->mother);
}

const Term *derivation_tree(Arena *arena, const Analysis *analysis, Derivation derivation) {
    const bool has_labels = analysis->grammar->mrs != NULL;
    Replay *replay =
        replay_derivation(arena, analysis, has_labels ? (Derivation){0} : derivation, NULL);
    TermBuilder builder = {.arena = arena};
    TermReader reader = term_reader_create(&replay->matcher.heap, &builder);
    const Table constants = choose_constants(arena, analysis->grammar, read_bag(&reader, replay));
    reader.quiet_feature = analysis->grammar->source->quiet_feature;
    reader.is_brief = true;
    builder.count = 0;
    const uint32_t *positions = find_word_positions(arena, analysis->forest, derivation);
    VECTOR(OpenEdge) open = {0};
    for (uint32_t i = 0; i < derivation.count; i++) {
        const Edge *edge = &analysis->forest->edges[derivation.items[i]];
        const CompiledRule *rule = shown_rule(analysis, edge);
        uint32_t mark = NONE;
        if (rule != NULL) {
            mark = term_open(&builder, TERM_TREE, rule->declaration->name);
            has_labels ? term_add_leaf(&builder,
                                       label_of(rule) != NO_SYMBOL ? TERM_CONSTANT : TERM_VARIABLE,
                                       label_of(rule))
                       : term_read(&reader, replay->edges[i].mother);
        } else if (edge_word(edge) != NO_SYMBOL) {
            term_add_leaf(&builder, TERM_WORD, edge_word(edge));
            vector_last(&builder).flags = positions == NULL ? 0 : (uint16_t)positions[i];
        }
        vector_push(arena, &open, (OpenEdge){edge->tail_count + 1, mark});
        while (open.count > 0 && --vector_last(&open).tails_left == 0) {
            mark = vector_pop(&open).mark;
            if (mark != NONE) {
                term_close(&builder, mark);
            }
        }
    }
    replace_variables(builder.items, &constants);
    return analysis->grammar->has_formulas ? reduce_formulas(arena, builder.items, false)
                                           : builder.items;
}

struct KBestMeanings {
    Arena *arena;
    Arena *current; /* holds the last meaning, and the replay that it came from */
    const Analysis *analysis;
    const Forest *forest; /* that is listed: the analysis's, or a descendant */
    KBest *derivations;   /* NULL where there is only the one in `edges` */
    Numbers edges;
    uint64_t variant; /* the next way of spelling out the derivation's alternatives */
    Interner seen;
};

/* Two derivations of one node look the same if their predicates hang on it in the same way. */
static void view_meaning(void *data, Derivation derivation, Arena *arena, Numbers *view) {
    const KBestMeanings *k_best = data;
    Arena *scratch = arena_open(arena_context(arena));
    Replay *replay = replay_derivation(scratch, k_best->analysis,
                                       base_derivation(scratch, k_best->forest, derivation), NULL);
    TermBuilder builder = {.arena = scratch};
    TermReader reader = term_reader_create(&replay->matcher.heap, &builder);
    reader.shows_identity = true;
    term_open(&builder, TERM_BAG, NO_SYMBOL);
    const uint32_t outside = term_open(&builder, TERM_SEQUENCE, NO_SYMBOL);
    for (uint32_t i = 0; i < replay->outside.count; i++) {
        term_read(&reader, replay->outside.items[i]);
    }
    term_close(&builder, outside);
    read_predicates(&reader, replay);
    term_close(&builder, 0);
    const Term *form = bag_canonical(scratch, builder.items);
    for_each_node (node, form) {
        const uint32_t words[] = {(uint32_t)node->kind << 16 | node->flags, node->symbol,
                                  node->size};
        numbers_append(arena, view, words, COUNT_OF(words));
    }
    arena_close(scratch);
}

static void close_current(void *resource) {
    arena_close(((KBestMeanings *)resource)->current);
}

static KBestMeanings *create_listing(Arena *arena, const Analysis *analysis) {
    KBestMeanings *k_best = arena_new(arena, KBestMeanings);
    *k_best = (KBestMeanings){.arena = arena, .analysis = analysis, .seen = {.arena = arena}};
    arena_defer(arena, close_current, k_best);
    return k_best;
}

KBestMeanings *meanings_of_derivation(Arena *arena, const Analysis *analysis,
                                      Derivation derivation) {
    KBestMeanings *k_best = create_listing(arena, analysis);
    numbers_append(arena, &k_best->edges, derivation.items, derivation.count);
    return k_best;
}

static void move_to_next_derivation(KBestMeanings *k_best) {
    Derivation next;
    const bool has_next = k_best->derivations != NULL && k_best_next(k_best->derivations, &next);
    k_best->edges.count = 0;
    k_best->variant = 0;
    if (has_next) {
        next = base_derivation(k_best->arena, k_best->forest, next);
        numbers_append(k_best->arena, &k_best->edges, next.items, next.count);
    }
}

KBestMeanings *meanings_of_forest(Arena *arena, const Forest *forest) {
    const Analysis *analysis = analysis_of(forest);
    KBestMeanings *k_best = create_listing(arena, analysis);
    k_best->forest = forest;
    k_best->derivations =
        k_best_create(arena, forest, analysis->grammar->mrs == NULL ? view_meaning : NULL, k_best);
    move_to_next_derivation(k_best);
    if ((analysis->kind == INPUT_MEANING && !analysis->has_other_meanings) ||
        !has_meanings(analysis->grammar)) {
        k_best->derivations = NULL; /* all derivations mean the same */
    }
    return k_best;
}

/* A general type is a set of alternatives too. */
static void narrow_to_atoms(Heap *heap, Address value) {
    const Types *types = heap->types;
    Numbers atoms = {0};
    for_each_subtype (type, types->items[heap_type(heap, value)].subtypes) {
        numbers_append(heap->arena, &atoms, &types->items[type].name,
                       cell_tag(types->items[type].leaf) == CELL_ATOM);
    }
    atoms.count = numbers_make_set(atoms.items, atoms.count);
    if (atoms.count > 0 && heap_type(heap, value) != types->string) {
        heap_unify_cell(heap, value, heap_choice_of(heap, &atoms));
    }
}

/* Reads `variant` as a number with one digit for each set. Returns false past the last one. */
static bool spell_out_choices(Arena *arena, Replay *replay, uint64_t variant) {
    Heap *heap = &replay->matcher.heap;
    Numbers parts = {0};
    heap_list_parts(heap, replay->predicates.items, replay->predicates.count, &parts);
    for (uint32_t i = parts.count; i > 0; i--) {
        const Cell cell = heap->cells.items[parts.items[i - 1]];
        if (cell_tag(cell) == CELL_TYPE) {
            narrow_to_atoms(heap, parts.items[i - 1]);
        }
        if (cell_tag(heap_value(heap, parts.items[i - 1])) == CELL_CHOICE) {
            TermBuilder builder = {.arena = arena};
            TermReader reader = term_reader_create(heap, &builder);
            term_read(&reader, parts.items[i - 1]);
            const uint32_t count = builder.count - 1;
            heap_unify_cell(heap, parts.items[i - 1],
                            make_cell(CELL_ATOM, builder.items[1 + variant % count].symbol));
            variant /= count;
        }
    }
    return variant == 0;
}

/* Returns the next variant of the current derivation with its variables unnamed, or NULL. */
static Term *next_variant(KBestMeanings *k_best) {
    Arena *arena = arena_open(arena_context(k_best->arena));
    arena_keep(arena);
    arena_close(k_best->current);
    k_best->current = arena;
    const MrsLayout *layout = k_best->analysis->grammar->mrs;
    if (layout != NULL && k_best->variant > 0) {
        return NULL;
    }
    Replay *replay = replay_derivation(
        arena, k_best->analysis, (Derivation){k_best->edges.items, k_best->edges.count}, NULL);
    if (!spell_out_choices(arena, replay, k_best->variant++)) {
        return NULL;
    }
    if (layout != NULL) {
        return (Term *)mrs_of_category(arena, &replay->matcher.heap, layout,
                                       replay->edges[1].mother);
    }
    TermBuilder builder = {.arena = arena};
    TermReader reader = term_reader_create(&replay->matcher.heap, &builder);
    return read_bag(&reader, replay);
}

const Term *meanings_next(KBestMeanings *k_best) {
    for (uint64_t steps = 0; k_best->edges.count > 0;) {
        spend_steps(arena_context(k_best->arena), &steps, 100 * (uint64_t)k_best->edges.count);
        Term *bag = next_variant(k_best);
        if (bag == NULL) {
            move_to_next_derivation(k_best);
            continue;
        }
        if (is_mrs(bag) && k_best->derivations == NULL) {
            return bag; /* one derivation has just one */
        }
        const Term *form = bag_canonical(
            k_best->current, is_mrs(bag) ? mrs_without_names(k_best->current, bag) : bag);
        if (interner_add(&k_best->seen, form, form->size * sizeof *form)) {
            const Table constants =
                choose_constants(k_best->current, k_best->analysis->grammar, bag);
            replace_variables(bag, &constants);
            return bag;
        }
    }
    return NULL;
}

static bool is_open_word(const CompiledGrammar *grammar, const Term *predicate, const Term *node) {
    uint32_t position = 0;
    for_each_child (argument, term_arguments(predicate)) {
        if (argument == node) {
            return table_get(&grammar->open_places, term_name(predicate), position) != NONE;
        }
        position++;
    }
    return false;
}

const Term *canonical_meaning(Arena *arena, const CompiledGrammar *grammar, const Term *bag) {
    const bool has_indices = !is_mrs(bag);
    bag = has_indices ? bag : mrs_without_names(arena, bag);
    Term *copy = arena_copy(arena, bag, bag->size * sizeof *bag);
    for_each_child (predicate, bag) {
        for (const Term *node = predicate + 1; has_indices && node < term_after(predicate);
             node++) {
            if (node->kind == TERM_CONSTANT && node[-1].kind != TERM_STRUCTURE &&
                is_index(grammar, node->symbol) && !is_open_word(grammar, predicate, node)) {
                copy[node - bag].kind = TERM_VARIABLE;
            }
        }
    }
    const Term *form = bag_canonical(arena, copy);
    for (uint32_t i = 0; i < form->size; i++) {
        copy[i] = form[i];
        copy[i].symbol = form[i].kind == TERM_VARIABLE
                             ? symbol_format(arena_context(arena), "%u", form[i].symbol + 1)
                             : form[i].symbol;
    }
    return copy;
}

static const Term *find_part(Arena *arena, const Term *category, MeaningPlace place) {
    if (place.argument != 0) {
        const Term *arguments = term_arguments(category);
        const int64_t count = arguments == NULL ? 0 : term_child_count(arguments);
        const int64_t position = place.argument > 0 ? place.argument - 1 : count + place.argument;
        return position >= 0 && position < count ? term_child(arguments, (uint32_t)position) : NULL;
    }
    for_each_child (part, category) {
        if (part->kind == TERM_FEATURE &&
            strcasecmp(symbol_text(arena_context(arena), part->symbol),
                       place.feature == NULL ? "sem" : place.feature) == 0) {
            return part + 1;
        }
    }
    return NULL;
}

const Term *derivation_semantics(Arena *arena, const Analysis *analysis, Derivation derivation,
                                 MeaningPlace place, bool is_canonical) {
    if (!analysis->grammar->has_formulas && place.feature == NULL && place.argument == 0) {
        return NULL;
    }
    Replay *replay = replay_derivation(arena, analysis, derivation, NULL);
    TermBuilder builder = {.arena = arena};
    TermReader reader = term_reader_create(&replay->matcher.heap, &builder);
    term_read(&reader, replay->edges[1].mother); /* the goal's only tail */
    const Term *part = find_part(arena, builder.items, place);
    return part == NULL ? NULL : reduce_formulas(arena, part, is_canonical);
}

Pairs list_constituents(Arena *arena, const Analysis *analysis) {
    const Forest *forest = analysis->forest;
    Interner seen = {.arena = arena};
    Pairs spans = {0};
    for (const Edge *edge = forest->edges; edge < forest->edges + forest_edge_count(forest);
         edge++) {
        const Pair span = forest->spans[edge->head];
        if (shown_rule(analysis, edge) != NULL && span.key != NONE &&
            interner_add(&seen, &span, sizeof span)) {
            vector_push(arena, &spans, span);
        }
    }
    return spans;
}
