#include "runtime/chart/mapping.h"

#include "runtime/base/diagnostic.h"
#include "runtime/term/snapshot.h"

#include <utf8proc.h>

/* A rule that matches its own output never ends. */
enum { ITEMS_PER_ITEM = 200 };

typedef struct {
    MappedLattice *lattice;
    Heap *heap;
    const MappingRule *rule;
    Address roots;
    uint32_t chosen[MOST_MAPPED]; /* the lattice's item for each of the rule's */
    Pair spans[LATTICE_END + 1];
    RegexMatch *matches; /* by pattern */
    Interner applied;    /* the choices with which the rule has applied */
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

static bool is_same_span(Pair left, Pair right) {
    return left.key == right.key && left.value == right.value;
}

/* Tests the positions of the first `count` items. */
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
                           : count < mapper->rule->first_output
                               ? place_of(mapper, left.key) < place_of(mapper, right.value) &&
                                     place_of(mapper, right.key) < place_of(mapper, left.value)
                               : is_same_span(left, span_of_partners(mapper, test->left)) ||
                                     is_same_span(right, span_of_partners(mapper, test->right));
        if (!holds) {
            return false;
        }
    }
    return true;
}

/* A value that is no string yet can still become one, unless this is the last item. */
static bool strings_match(Mapper *mapper, bool is_last) {
    const MappingRule *rule = mapper->rule;
    for (uint32_t i = 0; i < rule->patterns.count; i++) {
        const Slice text = heap_string(mapper->heap, mapper->roots + rule->item_count + i);
        mapper->matches[i].count = 0;
        mapper->matches[i].next = 0;
        if (rule->patterns.items[i].regex != NULL &&
            (text.start == NULL
                 ? is_last
                 : !regex_next(rule->patterns.items[i].regex, text, &mapper->matches[i]))) {
            return false;
        }
    }
    return true;
}

static bool fill_templates(Mapper *mapper) {
    const MappingRule *rule = mapper->rule;
    Heap *heap = mapper->heap;
    Context *context = arena_context(heap->arena);
    Text text = {.arena = heap->arena};
    for (uint32_t i = 0; i < rule->pieces.count; i++) {
        const TemplatePiece *piece = &rule->pieces.items[i];
        const RegexMatch *match = piece->pattern == NONE ? NULL : &mapper->matches[piece->pattern];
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

static bool apply_rule(Mapper *mapper) {
    const MappingRule *rule = mapper->rule;
    MappedLattice *lattice = mapper->lattice;
    Heap *heap = mapper->heap;
    if (!interner_add(&mapper->applied, mapper->chosen, rule->first_output * sizeof(uint32_t)) ||
        !fill_templates(mapper) || !heap_is_acyclic(heap)) {
        return false;
    }
    place_outputs(mapper);
    for (uint32_t item = rule->first_input; item < rule->first_output; item++) {
        lattice->items.items[mapper->chosen[item]].is_removed = true;
    }
    for (uint32_t item = rule->first_output; item < rule->item_count; item++) {
        const Pair span = mapper->spans[item];
        if (span.key == NONE || span.value == NONE ||
            !(place_of(mapper, span.key) < place_of(mapper, span.value))) {
            fail(arena_context(heap->arena), FAILURE_ERROR, rule->location,
                 "the positions of this rule do not say where its output %u stands",
                 item - rule->first_output + 1);
        }
        const NumberSlice snapshot =
            keep_snapshot(heap->arena, heap, &(Numbers){&(Address){mapper->roots + item}, 1, 1});
        vector_push(heap->arena, &lattice->items,
                    (MappedItem){span.key, span.value, snapshot, false});
    }
    if (lattice->items.count > mapper->most_items) {
        fail(arena_context(heap->arena), FAILURE_LIMIT, rule->location,
             "this rule has made more than %u tokens; it may match its own output",
             mapper->most_items);
    }
    return true;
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
    const HeapMark mark = heap_mark(heap);
    bool has_applied = false;
    for (uint32_t i = 0; i < mapper->lattice->items.count; i++) {
        const MappedItem item = mapper->lattice->items.items[i];
        mapper->chosen[count] = i;
        mapper->spans[count] = (Pair){item.from, item.to};
        spend_steps(arena_context(heap->arena), &mapper->steps, 5);
        if (is_free(mapper, i, count) && are_placed(mapper, count + 1) &&
            heap_unify(heap, mapper->roots + count, snapshot_load(heap, item.snapshot)) &&
            strings_match(mapper, count + 1 == mapper->rule->first_output)) {
            has_applied |= choose_items(mapper, count + 1);
        }
        spend_steps(arena_context(heap->arena), &mapper->steps, heap->cells.count - mark.cells);
        heap_undo(heap, mark);
    }
    return has_applied;
}

void map_lattice(MappedLattice *lattice, const MappingRules *rules) {
    Arena *arena = lattice->heap.arena;
    Mapper mapper = {lattice, &lattice->heap,
                     .most_items = ITEMS_PER_ITEM * (lattice->items.count + 1)};
    mapper.spans[LATTICE_END] = (Pair){lattice->end, lattice->end};
    for (uint32_t i = 0; i < rules->count; i++) {
        mapper.rule = &rules->items[i];
        mapper.matches =
            arena_allocate(arena, (mapper.rule->patterns.count + 1) * sizeof(RegexMatch));
        mapper.applied = (Interner){.arena = arena};
        heap_clear(mapper.heap);
        mapper.roots = snapshot_load(mapper.heap, mapper.rule->snapshot);
        while (choose_items(&mapper, 0)) {
        }
    }
}
