/*
 * Keeps the lists of an MRS from making each derivation's category different. Their members are
 * hidden, and the cells stay, so that appending a list twice or asking for an empty one still
 * fails.
 */
#include "runtime/chart/mrs.h"

#include "runtime/grammar/rule_graph.h"

/* A longer row of hidden members is cut to this many. A rule that counts further looks at them. */
enum { LONGEST_ROW = 3 };

static uint32_t position_in(const Heap *heap, Address node, Symbol feature) {
    return type_feature_position(&heap->types->items[heap_type(heap, node)], feature);
}

static void summarise_list(Combiner *combiner, Address at, MrsList list) {
    Heap *heap = &combiner->matcher.heap;
    const MrsLayout *layout = combiner->grammar->mrs;
    /* Generation counts the relations at the goal, and their number is bounded by the input's. */
    const bool is_counted = combiner->input->mrs != NULL && list != MRS_ICONS;
    Address kept = NONE;
    uint32_t hidden = 0;
    combiner->scratch.count = 0;
    for (Address member;
         at != NONE && (member = heap_find_feature(heap, at, layout->first)) != NONE;) {
        const Address rest = heap_find_feature(heap, at, layout->rest);
        const bool is_shown = list == MRS_ICONS && combiner->input->mrs != NULL &&
                              mrs_wants_constraint(combiner, member, &combiner->scratch);
        if (!is_shown) {
            replace_value(heap, at, position_in(heap, at, layout->first),
                          make_hidden(TOP_TYPE, HIDDEN_MEMBER));
        }
        if (is_shown || is_counted || ++hidden <= LONGEST_ROW) {
            kept = at;
        } else {
            replace_value(heap, kept, position_in(heap, kept, layout->rest),
                          make_cell(CELL_REFERENCE, heap_resolve(heap, rest)));
        }
        at = rest;
    }
}

void mrs_summarise_lists(Combiner *combiner) {
    Heap *heap = &combiner->matcher.heap;
    const MrsLayout *layout = combiner->grammar->mrs;
    const Address meaning = heap_find_path(heap, combiner->mother, layout->path);
    for (MrsList list = 0; list < MRS_LISTS; list++) {
        if (layout->lists[list].count > 0) {
            summarise_list(combiner, heap_find_path(heap, meaning, layout->lists[list]), list);
        }
    }
}
