#include "runtime/rank/ancestors.h"

#include "runtime/forest/provenance.h"
#include "runtime/forest/split.h"

enum { STEPS_PER_EDGE = 200 }; /* with what the templates will spend on it */

typedef struct {
    const Forest *forest;
    uint32_t height;
    Interner *paths;
    ForestBuilder builder;
    Pairs nodes;   /* each new node's original and path */
    Table numbers; /* of the new nodes, by those two */
    Table longer;  /* by an edge's label and a path: the path of its tails */
    Numbers path, tails;
} Unfolder;

static NodeId node_for(Unfolder *unfolder, NodeId original, uint32_t path) {
    uint32_t *number = table_at(&unfolder->numbers, original, path);
    if (*number == NONE) {
        *number = unfolder->nodes.count;
        vector_push(unfolder->builder.arena, &unfolder->nodes, (Pair){original, path});
    }
    return *number;
}

static uint32_t path_with(Unfolder *unfolder, Symbol nearest, NumberSlice above) {
    Numbers *path = &unfolder->path;
    path->count = 0;
    vector_push(unfolder->builder.arena, path, nearest);
    numbers_append(unfolder->builder.arena, path, above.items, above.count);
    path->count = path->count < unfolder->height ? path->count : unfolder->height;
    return intern_numbers(unfolder->paths, path);
}

/* Only words stand below an entry, so they all get one path. */
static uint32_t path_below(Unfolder *unfolder, const Edge *edge, uint32_t path) {
    const Forest *forest = unfolder->forest;
    if (edge_name(forest, edge) == NO_SYMBOL) {
        return path;
    }
    const uint32_t label = base_edge(forest, edge)->label;
    uint32_t *below = table_at(&unfolder->longer, label, path);
    if (*below == NONE) {
        const RuleFace face =
            forest->provenance->class->face(forest->provenance, label, unfolder->builder.arena);
        *below = face.is_lexical
                     ? 0
                     : path_with(unfolder, face.rule, interned_numbers(unfolder->paths, path));
    }
    return *below;
}

static void unfold(void *data) {
    Unfolder *unfolder = data;
    const Forest *forest = unfolder->forest;
    Arena *arena = arena_open(forest->context);
    unfolder->builder.arena = unfolder->numbers.arena = unfolder->longer.arena = arena;
    uint64_t steps = 0;
    node_for(unfolder, forest->root,
             path_with(unfolder, symbol_of(forest->context, ABOVE_TOP), (NumberSlice){0}));
    for (NodeId head = 0; head < unfolder->nodes.count; head++) {
        const Pair own = unfolder->nodes.items[head];
        for (EdgeId i = forest->first_edge[own.key]; i < forest->first_edge[own.key + 1]; i++) {
            Edge edge = forest->edges[i];
            const uint32_t below = path_below(unfolder, &edge, own.value);
            unfolder->tails.count = 0;
            for (uint32_t j = 0; j < edge.tail_count; j++) {
                const NodeId tail = node_for(unfolder, edge_tail(forest, &edge, j), below);
                vector_push(arena, &unfolder->tails, tail);
            }
            edge.head = head;
            edge.label = i;
            edge.own.vector = own.value;
            spend_steps(forest->context, &steps, STEPS_PER_EDGE);
            forest_add_edge(&unfolder->builder, edge, unfolder->tails.items);
        }
    }
}

const Forest *forest_with_ancestors(Arena *arena, const Forest *forest, uint32_t height,
                                    bool is_exact, Interner *paths) {
    if (forest->node_count == 0) {
        return forest;
    }
    for (uint32_t tried = height;; tried--) {
        Unfolder unfolder = {.forest = forest, .height = tried, .paths = paths};
        if (is_exact || tried == 0) {
            unfold(&unfolder);
        } else if (!succeeds_within_share(forest->context, AFFORDABLE_SHARE, unfold, &unfolder)) {
            continue;
        }
        Forest *split = forest_finish(arena, &unfolder.builder, 0);
        arena_close(unfolder.builder.arena);
        forest_adopt(split, forest, NO_SYMBOL,
                     tried == height ? NULL : format_string(arena, "only %u ancestors", tried))
            ->is_pruned |= tried < height;
        return split;
    }
}
