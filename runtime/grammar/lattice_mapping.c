#include "runtime/grammar/lattice_mapping.h"

#include "runtime/base/diagnostic.h"
#include "runtime/base/queue.h"
#include "runtime/term/snapshot.h"

#include <utf8proc.h>

/* A rule that matches its own output never ends. */
enum { ITEMS_PER_ITEM = 200, QUICK_COMPARISONS = 200 };

typedef struct {
    MappedLattice *lattice;
    Heap *heap;
    const MappingRule *rule;
    Address roots;                /* of the rule on the heap; NONE until some item needs them */
    uint32_t chosen[MOST_MAPPED]; /* the lattice's item for each of the rule's */
    Pair spans[LATTICE_END + 1];
    VECTOR(RegexMatch) matches; /* by pattern */
    Interner applied;           /* the choices with which the rule has applied */
    uint32_t most_items;
    uint64_t steps;
} Mapper;

static double place_of(const Mapper *mapper, uint32_t vertex) {
    return mapper->lattice->places.items[vertex];
}

static bool is_known(uint32_t item, uint32_t count) {
    return item < count || item >= LATTICE_START;
}

/* An item that is placed with several others covers them all. */
static Pair span_of_partners(const Mapper *mapper, uint32_t item) {
    Pair span = {NONE, NONE};
    for (uint32_t i = 0; i < mapper->rule->positions.count; i++) {
        const PositionTest *test = &mapper->rule->positions.items[i];
        const uint32_t other = test->left == item ? test->right : test->left;
        if (test->placement != PLACED_WITH || (test->left != item && test->right != item) ||
            !is_known(other, mapper->rule->first_output)) {
            continue;
        }
        const Pair own = mapper->spans[other];
        span.key = span.key == NONE || place_of(mapper, own.key) < place_of(mapper, span.key)
                       ? own.key
                       : span.key;
        span.value =
            span.value == NONE || place_of(mapper, own.value) > place_of(mapper, span.value)
                ? own.value
                : span.value;
    }
    return span;
}

/* Tests the positions of the first `count` items. One that is placed with another covers it. */
static bool are_placed(const Mapper *mapper, uint32_t count) {
    for (uint32_t i = 0; i < mapper->rule->positions.count; i++) {
        const PositionTest *test = &mapper->rule->positions.items[i];
        if (!is_known(test->left, count) || !is_known(test->right, count)) {
            continue;
        }
        const Pair left = mapper->spans[test->left];
        const Pair right = mapper->spans[test->right];
        const bool holds = test->placement == PLACED_JUST_BEFORE ? left.value == right.key
                           : test->placement == PLACED_BEFORE
                               ? place_of(mapper, left.value) <= place_of(mapper, right.key)
                               : place_of(mapper, left.key) <= place_of(mapper, right.key) &&
                                     place_of(mapper, right.value) <= place_of(mapper, left.value);
        if (!holds) {
            return false;
        }
    }
    return true;
}

/* Most items fail on a pattern or a type, which shows without a copy. */
static bool may_match(Mapper *mapper, uint32_t number, NumberSlice snapshot) {
    const MappingRule *rule = mapper->rule;
    const Types *types = mapper->heap->types;
    Context *context = arena_context(mapper->heap->arena);
    const Heap item = snapshot_view(types, snapshot);
    for (const PatternTest *test = rule->tests.items; test != vector_end(&rule->tests); test++) {
        if (test->item != number) {
            continue;
        }
        const Cell value = heap_peek(&item, 0, test->path);
        RegexMatch *match = &mapper->matches.items[test->pattern];
        match->count = 0;
        match->next = 0;
        if (cell_tag(value) != CELL_ATOM || cell_type(types, value) != types->string ||
            !regex_next(rule->patterns.items[test->pattern].regex,
                        symbol_slice(context, string_text(context, types, cell_payload(value))),
                        match)) {
            return false;
        }
    }
    const Heap wanted = snapshot_view(types, rule->snapshot);
    return heaps_may_unify(&wanted, number, &item, 0, &(uint32_t){QUICK_COMPARISONS});
}

static bool fill_templates(Mapper *mapper) {
    const MappingRule *rule = mapper->rule;
    Heap *heap = mapper->heap;
    Context *context = arena_context(heap->arena);
    Text text = {.arena = heap->arena};
    for (uint32_t i = 0; i < rule->pieces.count; i++) {
        const TemplatePiece *piece = &rule->pieces.items[i];
        const RegexMatch *match =
            piece->pattern == NONE ? NULL : &mapper->matches.items[piece->pattern];
        Slice rest = match == NULL                 ? piece->text
                     : piece->group < match->count ? match->groups[piece->group]
                                                   : (Slice){0};
        while (rest.length > 0) {
            const int32_t character = slice_next_character(&rest);
            text_add_character(&text, piece->letter_case == CASE_LOWER ? utf8proc_tolower(character)
                                      : piece->letter_case == CASE_UPPER
                                          ? utf8proc_toupper(character)
                                          : character);
        }
        if (i + 1 == rule->pieces.count || piece[1].target != piece->target) {
            const Symbol filled =
                string_symbol(context, heap->types, symbol_of(context, text_string(&text)));
            if (!heap_unify_cell(heap, mapper->roots + rule->item_count + piece->target,
                                 make_cell(CELL_ATOM, filled))) {
                return false;
            }
            text.count = 0;
        }
    }
    return true;
}

/* Outputs that follow each other share out the span that they are placed with. */
static void place_outputs(Mapper *mapper) {
    const MappingRule *rule = mapper->rule;
    MappedLattice *lattice = mapper->lattice;
    Pair *spans = mapper->spans;
    for (uint32_t item = rule->first_output; item < rule->item_count; item++) {
        spans[item] = span_of_partners(mapper, item);
    }
    for (uint32_t i = 0; i < rule->positions.count; i++) {
        const PositionTest *test = &rule->positions.items[i];
        const bool is_left_known = is_known(test->left, rule->first_output);
        const bool is_right_known = is_known(test->right, rule->first_output);
        if (test->placement != PLACED_JUST_BEFORE || (is_left_known && is_right_known)) {
            continue;
        }
        if (is_left_known || is_right_known) {
            *(is_left_known ? &spans[test->right].key : &spans[test->left].value) =
                is_left_known ? spans[test->left].value : spans[test->right].key;
        } else if (spans[test->left].value != spans[test->right].key &&
                   spans[test->left].key != NONE && spans[test->right].value != NONE) {
            const double between = (place_of(mapper, spans[test->left].key) +
                                    place_of(mapper, spans[test->right].value)) /
                                   2;
            spans[test->left].value = spans[test->right].key = lattice->places.count;
            vector_push(lattice->heap.arena, &lattice->places, between);
        }
    }
}

/* Returns whether the output is new. An equal item stays, even if it is of the rule's input. */
static bool add_output(Mapper *mapper, uint32_t number) {
    MappedLattice *lattice = mapper->lattice;
    Heap *heap = mapper->heap;
    const Pair span = mapper->spans[number];
    if (span.key == NONE || span.value == NONE ||
        !(place_of(mapper, span.key) < place_of(mapper, span.value))) {
        fail(arena_context(heap->arena), FAILURE_ERROR, mapper->rule->location,
             "the positions of this rule do not say where its output %u stands",
             number - mapper->rule->first_output + 1);
    }
    const NumberSlice snapshot =
        keep_snapshot(heap->arena, heap, &(Numbers){&(Address){mapper->roots + number}, 1, 1});
    for (uint32_t i = 0; i < lattice->items.count; i++) {
        MappedItem *old = &lattice->items.items[i];
        if (old->from == span.key && old->to == span.value &&
            old->snapshot.count == snapshot.count &&
            (!old->is_removed ||
             slice_contains((NumberSlice){mapper->chosen, mapper->rule->first_context}, i)) &&
            memcmp(old->snapshot.items, snapshot.items, snapshot.count * sizeof(Cell)) == 0) {
            old->is_removed = false;
            return false;
        }
    }
    vector_push(heap->arena, &lattice->items, (MappedItem){span.key, span.value, snapshot, false});
    return true;
}

/* Returns whether the lattice has changed. */
static bool apply_rule(Mapper *mapper) {
    const MappingRule *rule = mapper->rule;
    MappedLattice *lattice = mapper->lattice;
    Heap *heap = mapper->heap;
    if (!interner_add(&mapper->applied, mapper->chosen, rule->first_output * sizeof(uint32_t)) ||
        !fill_templates(mapper) || !heap_is_acyclic(heap)) {
        return false;
    }
    place_outputs(mapper);
    bool has_changed = false;
    for (uint32_t item = 0; item < rule->first_context; item++) {
        lattice->items.items[mapper->chosen[item]].is_removed = true;
    }
    for (uint32_t item = rule->first_output; item < rule->item_count; item++) {
        has_changed |= add_output(mapper, item);
    }
    for (uint32_t item = 0; item < rule->first_context; item++) {
        has_changed |= lattice->items.items[mapper->chosen[item]].is_removed;
    }
    if (lattice->items.count > mapper->most_items) {
        fail(arena_context(heap->arena), FAILURE_LIMIT, rule->location,
             "this rule has made more than %u tokens; it may match its own output",
             mapper->most_items);
    }
    return has_changed;
}

static bool is_free(const Mapper *mapper, uint32_t item, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        if (mapper->chosen[i] == item ||
            mapper->lattice->items.items[mapper->chosen[i]].is_removed) {
            return false;
        }
    }
    return !mapper->lattice->items.items[item].is_removed;
}

/* Returns whether the rule has applied, with the first `count` items as they are chosen. */
static bool choose_items(Mapper *mapper, uint32_t count) {
    if (count == mapper->rule->first_output) {
        return apply_rule(mapper);
    }
    Heap *heap = mapper->heap;
    bool has_applied = false;
    spend_steps(arena_context(heap->arena), &mapper->steps,
                5 * (uint64_t)mapper->lattice->items.count);
    for (uint32_t i = 0; i < mapper->lattice->items.count; i++) {
        const MappedItem item = mapper->lattice->items.items[i];
        mapper->chosen[count] = i;
        mapper->spans[count] = (Pair){item.from, item.to};
        if (!is_free(mapper, i, count) || !are_placed(mapper, count + 1) ||
            !may_match(mapper, count, item.snapshot)) {
            continue;
        }
        if (mapper->roots == NONE) {
            mapper->roots = snapshot_load(heap, mapper->rule->snapshot);
        }
        const HeapMark mark = heap_mark(heap);
        if (heap_unify(heap, mapper->roots + count, snapshot_load(heap, item.snapshot))) {
            has_applied |= choose_items(mapper, count + 1);
        }
        spend_steps(arena_context(heap->arena), &mapper->steps, heap->cells.count - mark.cells);
        heap_undo(heap, mark);
    }
    return has_applied;
}

static uint32_t find_rule(Context *context, const MappingRules *rules, const MappingRule *from) {
    for (uint32_t i = 0; i < rules->count; i++) {
        if (rules->items[i].name == from->jump) {
            return i;
        }
    }
    fail(context, FAILURE_ERROR, from->location, "there is no rule '%s' to jump to",
         symbol_text(context, from->jump));
}

void map_lattice(MappedLattice *lattice, const MappingRules *rules) {
    Arena *arena = lattice->heap.arena;
    Mapper mapper = {lattice, &lattice->heap,
                     .most_items = ITEMS_PER_ITEM * (lattice->items.count + 1)};
    mapper.spans[LATTICE_END] = (Pair){lattice->end, lattice->end};
    for (uint32_t next = 0; next < rules->count;) {
        mapper.rule = &rules->items[next++];
        vector_reserve(arena, &mapper.matches, mapper.rule->patterns.count);
        mapper.applied = (Interner){.arena = arena};
        mapper.roots = NONE;
        heap_clear(mapper.heap);
        while (choose_items(&mapper, 0)) {
            if (mapper.rule->jump != NO_SYMBOL) {
                next = find_rule(arena_context(arena), rules, mapper.rule);
                break;
            }
        }
    }
}

static NumberSlice word_structure(Heap *heap, const ChartMapping *mapping, Slice word) {
    Context *context = arena_context(heap->arena);
    heap_clear(heap);
    Address root = heap_add_variable(heap);
    const Symbol text =
        string_symbol(context, heap->types, symbol_intern(context, word.start, word.length));
    const Address rest = put_first(heap, heap_require_path(heap, root, mapping->word),
                                   heap_add(heap, make_cell(CELL_ATOM, text)));
    if (rest == NONE || !heap_unify(heap, rest, heap_add_type(heap, mapping->null))) {
        fail(context, FAILURE_ERROR, mapping->word_rules.items->location,
             "the path for words cannot hold a list of strings");
    }
    return keep_snapshot(heap->arena, heap, &(Numbers){&root, 1, 1});
}

Slice map_words(Arena *arena, const ChartMapping *mapping, Slice words) {
    MappedLattice lattice = {
        .heap = heap_create(arena, &mapping->store->choices, mapping->store->types)};
    vector_push(arena, &lattice.places, 0);
    for (Slice word; slice_next_word(&words, &word); lattice.end++) {
        const MappedItem item = {lattice.end, lattice.end + 1,
                                 word_structure(&lattice.heap, mapping, word), false};
        vector_push(arena, &lattice.items, item);
        vector_push(arena, &lattice.places, item.to);
    }
    map_lattice(&lattice, &mapping->word_rules);

    Queued *order = arena_array(arena, Queued, lattice.items.count);
    for (uint32_t i = 0; i < lattice.items.count; i++) {
        order[i] = (Queued){-lattice.places.items[lattice.items.items[i].from], i};
    }
    queued_sort(order, lattice.items.count);
    Text text = {.arena = arena};
    for (uint32_t i = 0; i < lattice.items.count; i++) {
        const MappedItem *item = &lattice.items.items[order[i].number];
        Heap *heap = &lattice.heap;
        Numbers strings = {0};
        if (!item->is_removed) {
            list_typed_elements(
                heap, heap_find_path(heap, snapshot_load(heap, item->snapshot), mapping->word),
                &strings);
        }
        for (uint32_t j = 0; j < strings.count; j++) {
            text_add(&text, text.count > 0 ? " " : "");
            text_append(&text, heap_string(heap, strings.items[j]));
        }
    }
    return text_slice(&text);
}
