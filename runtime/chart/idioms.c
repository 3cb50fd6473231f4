/*
 * Keeps idiomatic predicates to their idioms, without unpacking. A relation that can be part of an
 * idiom is pending for as long as a later rule can reach one of its variables, or those of a
 * pending relation that it is connected with. Few inputs have all the words of any idiom, and for
 * the others nothing is ever pending.
 */
#include "runtime/chart/idioms.h"

#include "runtime/grammar/triggers.h"
#include "runtime/term/snapshot.h"

enum { QUICK_COMPARISONS = 50 };

void select_idioms(Combiner *combiner, const Table *predicates) {
    const CompiledGrammar *grammar = combiner->grammar;
    combiner->idioms.count = 0;
    for (uint32_t i = 0; i < grammar->idioms->count; i++) {
        const Symbols *needs = &grammar->idioms->items[i].needs;
        bool is_possible = true;
        for (uint32_t j = 0; j < needs->count && is_possible; j++) {
            is_possible = table_get(predicates, needs->items[j], 0) != NONE ||
                          table_get(&grammar->rule_predicates, needs->items[j], 0) != NONE;
        }
        numbers_append(combiner->result_arena, &combiner->idioms, &i, is_possible);
    }
    combiner->analysis->idioms = combiner->idioms;
}

static bool can_be_part(const Combiner *combiner, Address relation) {
    const Heap *heap = &combiner->matcher.heap;
    for (uint32_t i = 0; i < combiner->idioms.count; i++) {
        const NumberSlice parts =
            combiner->grammar->idioms->items[combiner->idioms.items[i]].relations;
        const Heap idiom = snapshot_view(heap->types, parts);
        for (Address part = 0; part < parts.items[0]; part++) {
            if (heaps_may_unify(&idiom, part, heap, relation, &(uint32_t){QUICK_COMPARISONS})) {
                return true;
            }
        }
    }
    return false;
}

bool await_idioms(Combiner *combiner, NumberSlice members) {
    Heap *heap = &combiner->matcher.heap;
    const CompiledGrammar *grammar = combiner->grammar;
    for (uint32_t i = 0; i < members.count; i++) {
        const bool is_idiomatic =
            grammar->rules.items[combiner->outcome.rule].is_idiomatic &&
            is_idiomatic_key(grammar, mrs_key_of_relation(heap, grammar->mrs, members.items[i]));
        if (can_be_part(combiner, members.items[i])) {
            vector_push(combiner->arena, &combiner->pendings,
                        (Pending){PENDING_IDIOM, is_idiomatic, 0, members.items[i]});
        } else if (is_idiomatic) {
            return false;
        }
    }
    return true;
}

/* Appends the relation's values that are variables of the MRS. */
static void list_variables(Heap *heap, Address relation, Numbers *variables) {
    const NumberSlice roles = heap->types->items[heap_type(heap, relation)].features;
    for (uint32_t i = 0; i < roles.count; i++) {
        const Address value = heap_find_feature(heap, relation, roles.items[i]);
        if (value != NONE && heap_find_feature(heap, value, SYMBOL_LABEL) != NONE) {
            vector_push(heap->arena, variables, heap_resolve(heap, value));
        }
    }
}

/* An idiom must not make two variables one, so each gets a label of its own for the time being. */
static bool are_licensed(Combiner *combiner, const Pendings *finished) {
    Heap *heap = &combiner->matcher.heap;
    const HeapMark mark = heap_mark(heap);
    const Doubts doubts = heap->doubts;
    Numbers relations = {0};
    Numbers *variables = &combiner->scratch;
    variables->count = 0;
    for (uint32_t i = 0; i < finished->count; i++) {
        vector_push(combiner->arena, &relations, finished->items[i].term);
        list_variables(heap, finished->items[i].term, variables);
    }
    for (uint32_t i = 0; i < variables->count; i++) {
        const Address label = heap_find_feature(heap, variables->items[i], SYMBOL_LABEL);
        if (heap_name(heap, label) == NO_SYMBOL) {
            heap_unify_cell(heap, label, make_cell(CELL_ATOM, symbol_count(combiner->context) + i));
        }
    }
    bool holds = true;
    for (uint32_t i = 0; i < finished->count && holds; i++) {
        holds = finished->items[i].subject == false;
        for (uint32_t j = 0; j < combiner->idioms.count && !holds; j++) {
            holds = mrs_pattern_matches(
                heap, &combiner->grammar->idioms->items[combiner->idioms.items[j]], &relations, i);
        }
    }
    heap_undo(heap, mark);
    heap->doubts = doubts;
    return holds;
}

bool settle_idioms(Combiner *combiner, Arena *scratch) {
    Heap *heap = &combiner->matcher.heap;
    Pendings finished = {0};
    for (uint32_t i = 0; i < combiner->pendings.count; i++) {
        if (combiner->pendings.items[i].kind == PENDING_IDIOM) {
            vector_push(scratch, &finished, combiner->pendings.items[i]);
        }
    }
    Numbers *variables = &combiner->scratch;
    Table open = {.arena = scratch};
    for (uint32_t i = 0; i < finished.count; i++) {
        list_variables(heap, finished.items[i].term, variables); /* which can expand a type */
    }
    heap_list_parts(heap, combiner->roots.items, combiner->roots.count, &combiner->parts);
    for (uint32_t next = 0; next < finished.count;) {
        variables->count = 0;
        list_variables(heap, finished.items[next].term, variables);
        bool is_open = false;
        for (uint32_t i = 0; i < variables->count; i++) {
            is_open |= heap_was_reached(heap, variables->items[i]) ||
                       table_get(&open, variables->items[i], 0) != NONE;
        }
        if (!is_open) {
            next++;
            continue;
        }
        for (uint32_t i = 0; i < variables->count; i++) {
            *table_at(&open, variables->items[i], 0) = true;
        }
        vector_push(combiner->arena, &combiner->settled, finished.items[next]);
        memmove(finished.items + next, finished.items + next + 1,
                (--finished.count - next) * sizeof(Pending));
        next = 0;
    }
    return are_licensed(combiner, &finished);
}
