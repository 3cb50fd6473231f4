/* Matches the relations and constraints that a rule adds against those of the input. */
#include "runtime/chart/idioms.h"
#include "runtime/chart/mrs.h"
#include "runtime/grammar/rule_graph.h"

static Symbol key_of_predicate(Combiner *combiner, Symbol atom) {
    Symbol *key = table_at(&combiner->input->mrs->keys, atom, 0);
    if (*key == NONE) {
        *key =
            mrs_predicate_key(combiner->context,
                              string_text(combiner->context, combiner->grammar->store.types, atom));
    }
    return *key;
}

static bool match_roles(Combiner *combiner, Address node, const Term *member) {
    Heap *heap = &combiner->matcher.heap;
    for_each_child (role, member) {
        if (role->kind == TERM_FEATURE && role->symbol != SYMBOL_MRS &&
            !mrs_label_value(combiner, heap_require_feature(heap, node, role->symbol), role + 1)) {
            return false;
        }
    }
    return true;
}

static bool match_relation(Combiner *combiner, Address relation, const Term *member) {
    Heap *heap = &combiner->matcher.heap;
    const Address predicate =
        heap_require_feature(heap, relation, combiner->grammar->mrs->predicate);
    const TypeId wanted =
        table_get(&combiner->input->mrs->predicate_types, term_name(member), member[1].flags);
    if (predicate == NONE || wanted == NONE || term_arguments(member) != NULL) {
        return false;
    }
    const Symbol own = heap_name(heap, predicate);
    const bool is_same_string =
        own != NO_SYMBOL && heap_type(heap, predicate) == heap->types->string &&
        member[1].flags != PREDICATE_TYPE && key_of_predicate(combiner, own) == term_name(member);
    const Cell cell = wanted != TOP_TYPE
                          ? heap->types->items[wanted].leaf
                          : make_cell(CELL_ATOM, string_symbol(combiner->context, heap->types,
                                                               term_name(member)));
    const bool is_below =
        slice_contains(index_get(&combiner->grammar->mrs->subnames, term_name(member)),
                       mrs_key_of_relation(heap, combiner->grammar->mrs, relation));
    return (is_same_string || is_below || mrs_expect_constant(combiner, predicate, cell)) &&
           match_roles(combiner, relation, member);
}

static bool is_compatible(const Heap *heap, Address constraint, const Term *member) {
    const TypeId wanted = type_named(heap->types, term_name(member));
    return wanted != TOP_TYPE &&
           type_meet(heap->types, wanted, heap_type(heap, constraint)) != NONE;
}

static bool match_constraint(Combiner *combiner, Address constraint, const Term *member) {
    Heap *heap = &combiner->matcher.heap;
    const Term *ends = term_arguments(member);
    bool matches = ends != NULL && is_compatible(heap, constraint, member);
    for (uint32_t i = 0; i < 2 && matches; i++) {
        matches = mrs_label_value(
            combiner,
            heap_require_feature(heap, constraint, combiner->grammar->mrs->ends[MRS_HCONS][i]),
            ends + 1 + i);
    }
    return matches;
}

/* The members that mention its predicate, or its first variable; `items` is NULL for all. */
static NumberSlice find_candidates(Combiner *combiner, Address own, bool is_relation) {
    Heap *heap = &combiner->matcher.heap;
    const MrsLayout *layout = combiner->grammar->mrs;
    const Address known =
        is_relation ? heap_find_feature(heap, own, layout->predicate)
                    : heap_find_path(
                          heap, own,
                          (NumberSlice){(Symbol[]){layout->ends[MRS_HCONS][0], SYMBOL_LABEL}, 2});
    const Symbol symbol = known == NONE ? NO_SYMBOL : heap_name(heap, known);
    return symbol == NO_SYMBOL
               ? (NumberSlice){NULL, combiner->input->members.count}
               : input_mentions(combiner->input,
                                is_relation ? key_of_predicate(combiner, symbol) : symbol);
}

/* The combiner's `predicates` has the relations, and then the handle constraints. */
static void say_rest(Combiner *combiner, uint32_t relation_count) {
    Heap *heap = &combiner->matcher.heap;
    Numbers *matches = &combiner->matches;
    const uint32_t said = counters_of(&combiner->input->counters, numbers_slice(matches));
    if (said != NONE && matches->count == combiner->predicates.count) {
        combiner->outcome.said = said;
        settle(combiner);
    }
    if (said == NONE || matches->count == combiner->predicates.count) {
        return;
    }
    const bool is_relation = matches->count < relation_count;
    const Address own = combiner->predicates.items[matches->count];
    const NumberSlice candidates = find_candidates(combiner, own, is_relation);
    const HeapMark mark = heap_mark(heap);
    const uint32_t pending_count = combiner->pendings.count;
    for (uint32_t i = 0; i < candidates.count; i++) {
        const uint32_t member = candidates.items == NULL ? i : candidates.items[i];
        spend_steps(combiner->context, &combiner->steps, 20);
        if ((is_relation ? match_relation : match_constraint)(
                combiner, own, combiner->input->members.items[member])) {
            vector_push(combiner->arena, matches, member);
            say_rest(combiner, relation_count);
            matches->count--;
        }
        heap_undo(heap, mark);
        combiner->pendings.count = pending_count;
    }
}

/* A rule can fail to hand on a daughter's lists. */
static bool has_whole_lists(Combiner *combiner, Address meaning) {
    const MrsInput *input = combiner->input->mrs;
    const uint32_t counts[] = {input->relation_count, input->hcons_count};
    for (MrsList list = 0; list < MRS_LISTS; list++) {
        combiner->scratch.count = 0;
        const Address end = mrs_read_list(&combiner->matcher.heap, combiner->grammar->mrs, meaning,
                                          list, &combiner->scratch);
        if (list != MRS_ICONS && end != NONE && combiner->scratch.count != counts[list]) {
            return false;
        }
    }
    return mrs_has_constraints(combiner, &combiner->scratch);
}

static void say_top(Combiner *combiner) {
    Heap *heap = &combiner->matcher.heap;
    const MrsLayout *layout = combiner->grammar->mrs;
    const uint32_t member = input_mentions(combiner->input, SYMBOL_MRS).items[0];
    const Address meaning = heap_find_path(heap, combiner->mother, layout->path);
    const Address hook = heap_find_path(heap, meaning, layout->hook);
    if (hook != NONE && match_roles(combiner, hook, combiner->input->members.items[member]) &&
        (combiner->precision.is_coarse || has_whole_lists(combiner, meaning))) {
        vector_push(combiner->arena, &combiner->matches, member);
        combiner->outcome.said =
            counters_of(&combiner->input->counters, numbers_slice(&combiner->matches));
        settle(combiner);
    }
}

/* Appends the elements of the plain list that is first in `lists`, and returns the other lists. */
static Address take_list(Heap *heap, Address lists, Numbers *elements) {
    lists = heap_resolve(heap, lists);
    for (Address at = heap_resolve(heap, lists + 2); heap_name(heap, at) == SYMBOL_LIST_CELL;
         at = heap_resolve(heap, at + 3)) {
        vector_push(heap->arena, elements, at + 2);
    }
    return lists + 3;
}

/* Lists in `predicates` what the rule at hand adds, and gives where each list ends. */
static void list_own_members(Combiner *combiner, Address own_lists, uint32_t *ends) {
    Heap *heap = &combiner->matcher.heap;
    const MrsLayout *layout = combiner->grammar->mrs;
    const CompiledRule *rule = &combiner->grammar->rules.items[combiner->outcome.rule];
    const Address meaning = rule->declaration->is_entry && !rule->is_helper
                                ? heap_find_path(heap, combiner->mother, layout->path)
                                : NONE;
    combiner->predicates.count = 0;
    for (MrsList list = 0; list < MRS_LISTS; list++) {
        if (own_lists != NONE) {
            own_lists = take_list(heap, own_lists, &combiner->predicates);
        } else {
            mrs_read_list(heap, layout, meaning, list, &combiner->predicates);
        }
        ends[list] = combiner->predicates.count;
    }
}

bool mrs_note_idioms(Combiner *combiner, Address own_lists) {
    uint32_t ends[MRS_LISTS];
    list_own_members(combiner, own_lists, ends);
    return await_idioms(combiner, (NumberSlice){combiner->predicates.items, ends[MRS_HCONS]});
}

void mrs_say(Combiner *combiner, Address own_lists) {
    const CompiledRule *rule = &combiner->grammar->rules.items[combiner->outcome.rule];
    Numbers *own = &combiner->predicates;
    combiner->matches.count = own->count = 0;
    if (combiner->outcome.rule == GOAL_RULE) {
        say_top(combiner);
        return;
    }
    uint32_t ends[MRS_LISTS];
    list_own_members(combiner, own_lists, ends);
    own->count = ends[MRS_HCONS];
    const bool is_untriggered = rule->declaration->is_entry && !rule->is_helper &&
                                ends[MRS_RELS] == 0 &&
                                input_mentions(combiner->input, rule->rarest_symbol).count == 0;
    const bool is_generic =
        combiner->grammar->mapping != NULL && open_word(rule->declaration->daughters) != NULL;
    if (!is_untriggered &&
        (!is_generic || generic_entry_fits(combiner, rule->declaration,
                                           (NumberSlice){own->items, ends[MRS_RELS]}))) {
        say_rest(combiner, ends[MRS_RELS]);
    }
}
