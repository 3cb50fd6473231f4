/* Matches the relations and constraints that a rule adds against those of the input. */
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
            !mrs_label_value(heap, combiner->input->mrs,
                             heap_require_feature(heap, node, role->symbol), role + 1)) {
            return false;
        }
    }
    return true;
}

static bool match_relation(Combiner *combiner, Address relation, const Term *member) {
    Heap *heap = &combiner->matcher.heap;
    const Address predicate =
        heap_require_feature(heap, relation, combiner->grammar->mrs->predicate);
    const TypeId wanted = table_get(&combiner->input->mrs->predicate_types, term_name(member), 0);
    if (predicate == NONE || wanted == NONE || term_arguments(member) != NULL) {
        return false;
    }
    const Symbol own = heap_name(heap, predicate);
    const bool is_same = own != NO_SYMBOL && key_of_predicate(combiner, own) == term_name(member);
    return (is_same ||
            heap_unify_cell(heap, predicate,
                            wanted != TOP_TYPE
                                ? heap->types->items[wanted].leaf
                                : make_cell(CELL_ATOM, string_symbol(combiner->context, heap->types,
                                                                     term_name(member))))) &&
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
            heap, combiner->input->mrs,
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
    }
}

/* A rule can fail to hand on a daughter's lists. That shows where they are not hidden. */
static bool has_whole_lists(Combiner *combiner, Address meaning) {
    Heap *heap = &combiner->matcher.heap;
    const MrsInput *input = combiner->input->mrs;
    const uint32_t counts[] = {input->relation_count, input->hcons_count};
    for (MrsList list = MRS_RELS; list <= MRS_HCONS; list++) {
        combiner->scratch.count = 0;
        const Address end =
            mrs_read_list(heap, combiner->grammar->mrs, meaning, list, &combiner->scratch);
        if (end != NONE && cell_tag(heap->cells.items[end]) != CELL_HIDDEN &&
            combiner->scratch.count != counts[list]) {
            return false;
        }
    }
    return true;
}

/* Where the list of ICONS is not hidden, this marks as used up those that a rule has dropped. */
static void take_whole_icons(Combiner *combiner, Address meaning) {
    Heap *heap = &combiner->matcher.heap;
    Numbers *icons = &combiner->scratch;
    icons->count = 0;
    const Address end = mrs_read_list(heap, combiner->grammar->mrs, meaning, MRS_ICONS, icons);
    if (end == NONE || cell_tag(heap->cells.items[end]) == CELL_HIDDEN) {
        return;
    }
    for (uint32_t i = 0; i < combiner->pendings.count; i++) {
        Pending *own = &combiner->pendings.items[i];
        bool is_listed = own->kind != PENDING_ICONS;
        for (uint32_t j = 0; j < icons->count; j++) {
            is_listed |= heap_resolve(heap, icons->items[j]) == heap_resolve(heap, own->term);
        }
        own->parts |= !is_listed;
    }
}

static void say_top(Combiner *combiner) {
    Heap *heap = &combiner->matcher.heap;
    const MrsLayout *layout = combiner->grammar->mrs;
    const uint32_t member = input_mentions(combiner->input, SYMBOL_MRS).items[0];
    const Address meaning = heap_find_path(heap, combiner->mother, layout->path);
    const Address hook = heap_find_path(heap, meaning, layout->hook);
    if (hook != NONE && has_whole_lists(combiner, meaning) &&
        match_roles(combiner, hook, combiner->input->members.items[member])) {
        take_whole_icons(combiner, meaning);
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

void mrs_say(Combiner *combiner, Address own_lists) {
    Heap *heap = &combiner->matcher.heap;
    const MrsLayout *layout = combiner->grammar->mrs;
    const CompiledRule *rule = &combiner->grammar->rules.items[combiner->outcome.rule];
    Numbers *own = &combiner->predicates;
    combiner->matches.count = own->count = 0;
    if (combiner->outcome.rule == GOAL_RULE) {
        say_top(combiner);
        return;
    }
    const Address meaning = rule->declaration->is_entry && !rule->is_helper
                                ? heap_find_path(heap, combiner->mother, layout->path)
                                : NONE;
    uint32_t ends[MRS_LISTS];
    for (MrsList list = 0; list < MRS_LISTS; list++) {
        if (own_lists != NONE) {
            own_lists = take_list(heap, own_lists, own);
        } else {
            mrs_read_list(heap, layout, meaning, list, own);
        }
        ends[list] = own->count;
    }
    for (uint32_t i = ends[MRS_HCONS]; i < ends[MRS_ICONS] && combiner->input->mrs->icons.count > 0;
         i++) {
        vector_push(combiner->arena, &combiner->pendings,
                    (Pending){PENDING_ICONS, 0, 0, own->items[i]});
    }
    heap->has_doubt |=
        (rule->lost_lists & ~(combiner->pendings.count > 0 ? 0 : 1U << MRS_ICONS)) != 0;
    own->count = ends[MRS_HCONS];
    const bool is_untriggered = meaning != NONE && ends[MRS_RELS] == 0 &&
                                input_mentions(combiner->input, rule->rarest_symbol).count == 0;
    if (!is_untriggered) {
        hide_own_lists(combiner);
        say_rest(combiner, ends[MRS_RELS]);
    }
}

/* A variable that no relation has never gets a label. */
static bool fits_icons(Combiner *combiner, Address constraint, const Term *member, bool is_final) {
    Heap *heap = &combiner->matcher.heap;
    const MrsInput *input = combiner->input->mrs;
    const HeapMark mark = heap_mark(heap);
    bool fits = is_compatible(heap, constraint, member);
    for (uint32_t i = 0; i < 2 && fits; i++) {
        const Symbol wanted = term_arguments(member)[1 + i].symbol;
        const uint32_t variable = table_get(&input->numbers, wanted, 0);
        const Address label = heap_find_path(
            heap, constraint,
            (NumberSlice){(Symbol[]){combiner->grammar->mrs->ends[MRS_ICONS][i], SYMBOL_LABEL}, 2});
        const Symbol own = label == NONE ? NO_SYMBOL : heap_name(heap, label);
        fits = own == wanted || (own == NO_SYMBOL &&
                                 (!is_final || (label != NONE && variable != NONE &&
                                                !input->variables.items[variable].is_in_relation)));
    }
    heap_undo(heap, mark);
    return fits;
}

bool mrs_may_want_icons(Combiner *combiner, Address constraint) {
    const Terms *wanted = &combiner->input->mrs->icons;
    for (uint32_t i = 0; i < wanted->count; i++) {
        if (fits_icons(combiner, constraint, wanted->items[i], false)) {
            return true;
        }
    }
    return false;
}

static bool has_icons_from(Combiner *combiner, uint32_t next) {
    const Terms *wanted = &combiner->input->mrs->icons;
    bool has_all = next == wanted->count;
    for (uint32_t i = 0; i < combiner->pendings.count && !has_all; i++) {
        Pending *own = &combiner->pendings.items[i];
        spend_steps(combiner->context, &combiner->steps, 20);
        if (own->kind == PENDING_ICONS && own->parts == 0 &&
            fits_icons(combiner, own->term, wanted->items[next], true)) {
            own->parts = 1;
            has_all = has_icons_from(combiner, next + 1);
            own->parts = 0;
        }
    }
    return has_all;
}

bool mrs_has_icons(Combiner *combiner) {
    return has_icons_from(combiner, 0);
}
