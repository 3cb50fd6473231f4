#include "runtime/diagnose/rule_tree.h"

#include "runtime/term/description.h"
#include "runtime/term/reader.h"

enum { CLASH_SEARCH_LIMIT = 2000, VALUE_LENGTH = 60 };

typedef struct {
    Arena *arena;
    Heap *heap;
    Text place;
    uint32_t parts_left; /* the terms can be cyclic */
    RuleTree *tree;
    Clash clash;
} ClashSearch;

static const char *describe(const ClashSearch *search, Address address) {
    if (!heap_is_acyclic(search->heap)) {
        return "a term that contains itself";
    }
    TermBuilder builder = {.arena = search->arena};
    TermReader reader = term_reader_create(search->heap, &builder);
    Text text = {.arena = search->arena};
    term_read(&reader, address);
    term_print(&text, builder.items);
    text_shorten(&text, VALUE_LENGTH);
    return text_string(&text);
}

static bool can_unify(Heap *heap, Address left, Address right) {
    const HeapMark mark = heap_mark(heap);
    const bool unifies = heap_unify(heap, left, right);
    heap_undo(heap, mark);
    return unifies;
}

/* Unifies what does, and notes each of the smallest parts that do not. */
static void unify_leniently(ClashSearch *search, Address wanted, Address found) {
    Heap *heap = search->heap;
    if (can_unify(heap, wanted, found)) {
        heap_unify(heap, wanted, found);
        return;
    }
    const uint32_t earlier = search->tree->clashes.count;
    const uint32_t place_length = search->place.count;
    wanted = heap_resolve(heap, wanted);
    found = heap_resolve(heap, found);
    const Cell shape = heap->cells.items[wanted];
    const Cell other = heap->cells.items[found];
    const bool has_parts = cell_tag(shape) == CELL_HEADER && cell_tag(other) == CELL_HEADER &&
                           heap_name(heap, wanted) != SYMBOL_LIST_CELL &&
                           can_unify(heap, wanted + 1, found + 1);
    for (uint32_t i = 2; has_parts && i < structure_size(shape) && search->parts_left > 0; i++) {
        const Symbol feature =
            i < features_offset(shape) ? NO_SYMBOL : cell_payload(heap->cells.items[wanted + i++]);
        const Address part = feature != NO_SYMBOL ? heap_feature(heap, found, feature)
                             : header_arity(shape) == header_arity(other) ? found + i
                                                                          : NONE;
        search->parts_left--;
        if (part != NONE) {
            text_add(&search->place, search->place.count > 0 ? "." : "");
            if (feature == NO_SYMBOL) {
                text_format(&search->place, "argument %u", i - 1);
            } else {
                text_add(&search->place, symbol_text(arena_context(search->arena), feature));
            }
            unify_leniently(search, wanted + i, part);
            search->place.count = place_length;
        }
    }
    if (search->tree->clashes.count == earlier) {
        search->clash.place =
            arena_string(search->arena, text_string(&search->place), place_length);
        search->clash.wanted = describe(search, wanted);
        search->clash.found = describe(search, found);
        vector_push(search->arena, &search->tree->clashes, search->clash);
    }
}

static const char *describe_value(const Heap *heap, Cell cell) {
    return cell_tag(cell) == CELL_HEADER ? "<...>" : describe_cell(heap, cell);
}

/*
 * The heap is as it was before the clash. The unifier can swap its two sides, so the categories
 * must tell whose each value is. A rule can reach a value by another path than its daughter does.
 */
static void orient(Heap *heap, Clash *clash, HeapClash sides, const Address *categories) {
    int votes = 0; /* for the sides being in the order of the categories */
    for (uint32_t category = 0; category < 2; category++) {
        for (uint32_t side = 0; side < 2; side++) {
            Symbols path = {0};
            heap->clash.places[0] = heap->clash.places[1] = sides.places[side];
            if (find_clash_path(heap, categories[category], &path) &&
                heap_value(heap, sides.places[side]) == sides.cells[side]) {
                clash->paths[category] = numbers_slice(&path);
                votes += side == category ? 1 : -1;
            }
        }
        const Address value = follow_parts(heap, categories[category], clash->paths[category]);
        if (value != NONE) {
            votes += (heap_value(heap, value) == sides.cells[category]) -
                     (heap_value(heap, value) == sides.cells[!category]);
        }
    }
    clash->cells[0] = sides.cells[votes < 0];
    clash->cells[1] = sides.cells[votes >= 0];
    Text place = {.arena = heap->arena};
    text_add_path(&place, clash->paths[0]);
    clash->place = text_string(&place);
    clash->wanted = describe_value(heap, clash->cells[0]);
    clash->found = describe_value(heap, clash->cells[1]);
}

static void unify_with_types(RuleTree *tree, Heap *heap, Pair nodes, Address wanted,
                             Address found) {
    const HeapMark mark = heap_mark(heap);
    const uint32_t first = tree->clashes.count;
    HeapClashes clashes = {0};
    if (!heap_unify_forgivingly(heap, wanted, found, &clashes, NONE)) {
        heap_undo(heap, mark);
        vector_push(tree->arena, &tree->clashes, (Clash){nodes.key, NONE, "", "", .found = ""});
        return;
    }
    for (uint32_t i = 0; i < clashes.count; i++) {
        Symbols path = {0};
        heap->clash = clashes.items[i];
        find_clash_path(heap, wanted, &path);
        vector_push(
            tree->arena, &tree->clashes,
            (Clash){nodes.key, nodes.value, .paths = {numbers_slice(&path), numbers_slice(&path)}});
    }
    if (clashes.count > 0) {
        heap_undo(heap, mark);
        for (uint32_t i = first; i < tree->clashes.count; i++) {
            orient(heap, &tree->clashes.items[i], clashes.items[i - first],
                   (Address[]){wanted, found});
        }
        heap_unify_forgivingly(heap, wanted, found, &clashes, NONE);
    }
}

static void meet(Lenience *lenience, Heap *heap, uint32_t position, Address wanted, Address found) {
    RuleTree *tree = (RuleTree *)lenience;
    const Pair nodes = tree->meetings[position];
    if (wanted == NONE) {
        vector_push(tree->arena, &tree->clashes, (Clash){nodes.key, NONE, "", "", .found = ""});
    } else if (heap->types != NULL) {
        unify_with_types(tree, heap, nodes, wanted, found);
    } else {
        unify_leniently(&(ClashSearch){tree->arena,
                                       heap,
                                       {.arena = tree->arena},
                                       CLASH_SEARCH_LIMIT,
                                       tree,
                                       {.node = nodes.key, .daughter = nodes.value}},
                        wanted, found);
    }
}

/* Backwards through a derivation, each edge comes after its tails, and its first tail is on top. */
static void add_nodes(RuleTree *tree, const Analysis *analysis, Derivation derivation) {
    const Edge *edges = analysis->forest->edges;
    VECTOR(Numbers) rows = {0}; /* for each edge that is done, the daughters that it stands for */
    for (uint32_t i = derivation.count; i-- > 0;) {
        const Edge *edge = &edges[derivation.items[i]];
        Numbers row = {0};
        for (uint32_t j = 0; j < edge->tail_count; j++) {
            assert(rows.count > 0);
            const Numbers tail = vector_pop(&rows);
            numbers_append(tree->arena, &row, tail.items, tail.count);
        }
        tree->meetings[i].value = row.count > 0 ? vector_last(&row) : NONE;
        const RuleId rule = rule_of_edge(analysis, edge);
        if (rule != NONE) {
            /* The edges of its dotted rules follow it at once. */
            for (uint32_t j = 0; j == 0 || j < row.count; j++) {
                tree->meetings[i + j].key = tree->nodes.count;
            }
            vector_push(tree->arena, &tree->nodes, (RuleNode){rule, row, .position = i});
            row = (Numbers){0};
        }
        if (rule != NONE || edge->label == NONE) {
            row.count = 0; /* an entry's words can be one daughter */
            vector_push(tree->arena, &row, rule == NONE ? NONE : tree->nodes.count - 1);
        }
        vector_push(tree->arena, &rows, row);
    }
}

RuleTree *rule_tree_create(Arena *arena, const Analysis *analysis, Derivation derivation) {
    RuleTree *tree = arena_new(arena, RuleTree);
    *tree = (RuleTree){{meet}, arena, .meetings = arena_array(arena, Pair, derivation.count)};
    add_nodes(tree, analysis, derivation);
    Replay *replay = replay_derivation(arena, analysis, derivation, &tree->lenience);
    tree->heap = &replay->matcher.heap;
    for (RuleNode *node = tree->nodes.items; node != vector_end(&tree->nodes); node++) {
        node->mother = replay->edges[node->position].mother;
        node->test = replay->edges[node->position].test;
    }
    return tree;
}
