/*
 * What an item of a generation from an MRS still owes the input. A later rule can make a predicate
 * more specific, or tell which individuals a constraint is about, for as long as it can reach them.
 * `mrs_settle` runs just after a snapshot, which tells what can be reached.
 */
#include "runtime/chart/mrs.h"

#include "runtime/term/snapshot.h"

static bool can_change(const Heap *heap, Address address) {
    address = heap_resolve(heap, address);
    return cell_tag(heap->cells.items[address]) != CELL_ATOM && heap_was_reached(heap, address);
}

static bool is_within(const Heap *heap, Address value, Cell wanted) {
    return cell_tag(wanted) == CELL_ATOM
               ? heap_value(heap, value) == wanted
               : type_subsumes(heap->types, cell_type(heap->types, wanted), heap_type(heap, value));
}

bool mrs_expect_constant(Combiner *combiner, Address value, Cell wanted) {
    Heap *heap = &combiner->matcher.heap;
    if (is_within(heap, value, wanted)) {
        return true;
    }
    const HeapMark mark = heap_mark(heap);
    const bool is_compatible = heap_unify_cell(heap, value, wanted);
    heap_undo(heap, mark);
    vector_push(combiner->arena, &combiner->pendings,
                (Pending){PENDING_CONSTANT, cell_payload(wanted), cell_tag(wanted), value});
    return is_compatible;
}

static bool settle_constant(Combiner *combiner, Pending pending) {
    const Heap *heap = &combiner->matcher.heap;
    const Cell wanted = make_cell((CellTag)pending.parts, pending.subject);
    if (is_within(heap, pending.term, wanted)) {
        return true;
    }
    vector_push(combiner->arena, &combiner->settled, pending);
    return can_change(heap, pending.term) && type_meet(heap->types, cell_type(heap->types, wanted),
                                                       heap_type(heap, pending.term)) != NONE;
}

bool mrs_settle(Combiner *combiner) {
    for (uint32_t i = 0; i < combiner->pendings.count; i++) {
        const Pending pending = combiner->pendings.items[i];
        if (pending.kind == PENDING_CONSTANT && !settle_constant(combiner, pending)) {
            return false;
        }
    }
    return true;
}

/* The place of the label at one end of a constraint on individuals, or NONE if it cannot have one.
 */
static Address find_end(Combiner *combiner, Address node, size_t end) {
    Heap *heap = &combiner->matcher.heap;
    const Symbol path[] = {combiner->grammar->mrs->ends[MRS_ICONS][end], SYMBOL_LABEL};
    const Address label = heap_find_path(heap, node, (NumberSlice){path, 2});
    return label == NONE ? NONE : heap_resolve(heap, label);
}

/* A bit for each of the input's that it is, or else can become. */
static uint32_t find_wanted(Combiner *combiner, Address node, bool is_final) {
    const Heap *heap = &combiner->matcher.heap;
    const MrsInput *input = combiner->input->mrs;
    const TypeId own = heap_type(heap, node);
    uint32_t found = 0;
    for (uint32_t i = 0; i < input->icons.count && cell_tag(heap_value(heap, node)) != CELL_HIDDEN;
         i++) {
        const TypeId type = type_named(heap->types, term_name(input->icons.items[i]));
        /* As in ACE, the two types need only be compatible. */
        bool fits = type != TOP_TYPE && type_meet(heap->types, type, own) != NONE;
        for (size_t end = 0; end < 2 && fits; end++) {
            const Symbol wanted = term_arguments(input->icons.items[i])[1 + end].symbol;
            const uint32_t variable = table_get(&input->numbers, wanted, 0);
            const Address place = find_end(combiner, node, end);
            const Symbol label = place == NONE ? NO_SYMBOL : heap_name(heap, place);
            /* A variable that no relation has never gets a label. */
            fits = label != NO_SYMBOL
                       ? label == wanted
                       : !is_final ||
                             (variable != NONE && !input->variables.items[variable].is_in_relation);
        }
        found |= (uint32_t)fits << i;
    }
    return found;
}

/* A cycle of rules can add such a constraint again and again, but the input wants only so many. */
bool mrs_wants_constraint(Combiner *combiner, Address node, Numbers *earlier) {
    const uint32_t wanted = find_wanted(combiner, node, false);
    if (wanted != find_wanted(combiner, node, true)) {
        return true;
    }
    int spare = __builtin_popcount(wanted);
    for (uint32_t i = 0; i < earlier->count; i++) {
        spare -= earlier->items[i] == wanted;
    }
    vector_push(combiner->arena, earlier, wanted);
    return spare > 0;
}

/* Whether the sets from `next` on can each give another of the wanted bits, until all are given. */
static bool covers(Combiner *combiner, NumberSlice sets, uint32_t next, uint32_t wanted) {
    if (wanted == 0 || next == sets.count) {
        return wanted == 0;
    }
    spend_steps(combiner->context, &combiner->steps, 10);
    for (uint32_t left = sets.items[next] & wanted; left != 0; left &= left - 1) {
        if (covers(combiner, sets, next + 1, wanted & ~(left & (0U - left)))) {
            return true;
        }
    }
    return (sets.items[next] & wanted) == 0 && covers(combiner, sets, next + 1, wanted);
}

bool mrs_has_constraints(Combiner *combiner, Numbers *nodes) {
    for (uint32_t i = 0; i < nodes->count; i++) {
        nodes->items[i] = find_wanted(combiner, nodes->items[i], true);
    }
    return covers(combiner, numbers_slice(nodes), 0, (1U << combiner->input->mrs->icons.count) - 1);
}
