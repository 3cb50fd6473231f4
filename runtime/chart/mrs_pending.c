/*
 * What an item of a generation from an MRS still owes the input. A later rule can make a predicate
 * more specific, or tell which individuals a constraint is about, for as long as it can reach them.
 * All this runs just after a snapshot, which tells what can be reached.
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

/* A constraint on individuals, with the places of its two ends' labels. */
typedef struct {
    TypeId type;
    Address labels[2]; /* NONE for an end that cannot have one */
} IndividualConstraint;

static IndividualConstraint read_constraint(Combiner *combiner, Address node) {
    Heap *heap = &combiner->matcher.heap;
    IndividualConstraint constraint = {.type = heap_type(heap, node)};
    for (size_t i = 0; i < COUNT_OF(constraint.labels); i++) {
        const Address label = heap_find_path(
            heap, node,
            (NumberSlice){(Symbol[]){combiner->grammar->mrs->ends[MRS_ICONS][i], SYMBOL_LABEL}, 2});
        constraint.labels[i] = label == NONE ? NONE : heap_resolve(heap, label);
    }
    return constraint;
}

/* A bit for each of the input's that it is, or else can become. */
static uint32_t find_wanted(const Combiner *combiner, const IndividualConstraint *own,
                            bool is_final) {
    const Heap *heap = &combiner->matcher.heap;
    const MrsInput *input = combiner->input->mrs;
    uint32_t found = 0;
    for (uint32_t i = 0; i < input->icons.count; i++) {
        const TypeId type = type_named(heap->types, term_name(input->icons.items[i]));
        const TypeId bound = type == TOP_TYPE ? NONE : type_meet(heap->types, type, own->type);
        bool fits = is_final ? bound == own->type : bound != NONE;
        for (size_t end = 0; end < COUNT_OF(own->labels) && fits; end++) {
            const Symbol wanted = term_arguments(input->icons.items[i])[1 + end].symbol;
            const uint32_t variable = table_get(&input->numbers, wanted, 0);
            const Symbol label =
                own->labels[end] == NONE ? NO_SYMBOL : heap_name(heap, own->labels[end]);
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

/* Whether a later rule can still change its type, or label one of its ends. */
static bool is_unfinished(Combiner *combiner, Address node) {
    Heap *heap = &combiner->matcher.heap;
    node = heap_resolve(heap, node);
    bool is_open = can_change(heap, node);
    for (size_t i = 0; i < 2 && !is_open; i++) {
        const Address end =
            heap_find_feature(heap, node, combiner->grammar->mrs->ends[MRS_ICONS][i]);
        const bool is_reached = end != NONE && can_change(heap, end);
        const Address label = is_reached ? heap_find_feature(heap, end, SYMBOL_LABEL) : NONE;
        is_open = is_reached && (label == NONE || heap_name(heap, label) == NO_SYMBOL);
    }
    return is_open;
}

/* A cycle of rules can add the same one again and again, but the input wants only so many. */
static void settle_icons(Combiner *combiner, Pending pending) {
    Heap *heap = &combiner->matcher.heap;
    const bool is_final = pending.parts == ICONS_KNOWN || !is_unfinished(combiner, pending.term);
    const IndividualConstraint own = pending.parts == ICONS_KNOWN
                                         ? (IndividualConstraint){0}
                                         : read_constraint(combiner, pending.term);
    if (pending.parts != ICONS_KNOWN) {
        pending = (Pending){
            PENDING_ICONS, find_wanted(combiner, &own, is_final), is_final ? ICONS_KNOWN : 0,
            is_final ? heap_add(heap, make_cell(CELL_ATOM, NO_SYMBOL)) : pending.term};
    }
    int spare = __builtin_popcount(pending.subject);
    for (uint32_t i = 0; i < combiner->settled.count; i++) {
        const Pending *kept = &combiner->settled.items[i];
        if (kept->kind == PENDING_ICONS && kept->subject == pending.subject &&
            kept->parts == pending.parts) {
            const IndividualConstraint other =
                is_final ? own : read_constraint(combiner, kept->term);
            spare -= own.type == other.type && own.labels[0] == other.labels[0] &&
                     own.labels[1] == other.labels[1];
        }
    }
    if (spare > 0) {
        vector_push(combiner->arena, &combiner->settled, pending);
    }
}

/* Whether the settled ones from `next` on can be given one each of the wanted ones. */
static bool covers(Combiner *combiner, uint32_t next, uint32_t wanted) {
    if (wanted == 0 || next == combiner->settled.count) {
        return wanted == 0;
    }
    const Pending *own = &combiner->settled.items[next];
    spend_steps(combiner->context, &combiner->steps, 10);
    for (uint32_t left = own->kind == PENDING_ICONS ? own->subject & wanted : 0; left != 0;
         left &= left - 1) {
        if (covers(combiner, next + 1, wanted & ~(left & (0U - left)))) {
            return true;
        }
    }
    return (own->kind != PENDING_ICONS || (own->subject & wanted) == 0) &&
           covers(combiner, next + 1, wanted);
}

bool mrs_settle(Combiner *combiner) {
    for (uint32_t i = 0; i < combiner->pendings.count; i++) {
        const Pending pending = combiner->pendings.items[i];
        if (pending.kind == PENDING_ICONS) {
            settle_icons(combiner, pending);
        } else if (pending.kind == PENDING_CONSTANT && !settle_constant(combiner, pending)) {
            return false;
        }
    }
    return combiner->outcome.rule != GOAL_RULE ||
           covers(combiner, 0, (1U << combiner->input->mrs->icons.count) - 1);
}
