/*
 * Decides whether a combination may be kept, and makes its outcome. Only what the roots lead to can
 * still change, so all else must be in order now: tests run, shapes complete, constants supplied.
 * An index that is no longer led to must be one variable, and all its predicates must be said. That
 * is the rule of Kay (1996), and here it follows from what a meaning is.
 */
#include "runtime/chart/combiner.h"

#include "runtime/chart/goals.h"
#include "runtime/chart/idioms.h"
#include "runtime/chart/mrs.h"
#include "runtime/term/reader.h"

#include <math.h>

typedef struct {
    Combiner *combiner;
    Heap *heap;
    Arena *scratch;
    Numbers goals;      /* lists of them, which are solved together */
    uint32_t goal_rule; /* the first that has such a list */
    Table visible;      /* the addresses that later combinations can reach */
    uint64_t *solved;   /* the pending appends that are done */
} Settlement;

static void find_visible(Settlement *settlement) {
    Combiner *combiner = settlement->combiner;
    Numbers *roots = &combiner->scratch;
    roots->count = 0;
    numbers_append(combiner->arena, roots, combiner->roots.items, combiner->roots.count);
    for (uint32_t i = 0; i < combiner->pendings.count; i++) {
        if (combiner->pendings.items[i].kind == PENDING_COMPANION) {
            vector_push(combiner->arena, roots, combiner->pendings.items[i].term);
        }
    }
    heap_list_parts(settlement->heap, roots->items, roots->count, &combiner->parts);
    for (uint32_t i = 0; i < combiner->parts.count; i++) {
        *table_at(&settlement->visible, combiner->parts.items[i], 0) = 1;
    }
}

static bool can_change(Settlement *settlement, Address term) {
    Numbers *parts = &settlement->combiner->parts;
    heap_list_parts(settlement->heap, &term, 1, parts);
    for (uint32_t i = 0; i < parts->count; i++) {
        if (cell_tag(settlement->heap->cells.items[parts->items[i]]) != CELL_LABEL &&
            table_get(&settlement->visible, parts->items[i], 0) != NONE) {
            return true;
        }
    }
    return false;
}

static bool can_gain_values(Settlement *settlement, Address term) {
    Numbers *parts = &settlement->combiner->parts;
    heap_list_parts(settlement->heap, &term, 1, parts);
    for (uint32_t i = 0; i < parts->count; i++) {
        if (cell_tag(settlement->heap->cells.items[parts->items[i]]) == CELL_REFERENCE &&
            table_get(&settlement->visible, parts->items[i], 0) != NONE) {
            return true;
        }
    }
    return false;
}

static void keep(Combiner *combiner, const Pending *pending) {
    vector_push(combiner->arena, &combiner->settled, *pending);
}

static bool settle_companion(Combiner *combiner, const Pending *pending) {
    uint32_t open = 1;
    for (uint32_t i = 0; i < combiner->settled.count; i++) {
        open += combiner->settled.items[i].kind == PENDING_COMPANION &&
                combiner->settled.items[i].subject == pending->subject;
    }
    keep(combiner, pending);
    return combiner->outcome.rule != GOAL_RULE &&
           open <= input_family_limit(combiner->input,
                                      &combiner->grammar->rules.items[pending->subject]);
}

static ShapeMatch match_pair(Combiner *combiner, Address pair) {
    pair = heap_resolve(&combiner->matcher.heap, pair);
    return match_shape(combiner, pair + 2, pair + 3);
}

static bool settle_shape(Settlement *settlement, const Pending *pending) {
    const ShapeMatch match = match_pair(settlement->combiner, pending->term);
    if (match != SHAPE_CLASHES && can_change(settlement, pending->term)) {
        keep(settlement->combiner, pending);
        return true;
    }
    return match == SHAPE_COMPLETE;
}

/* A cycle of rules brings the same test again and again. */
static bool is_kept_already(Settlement *settlement, TermReader *reader, const Pending *test,
                            uint32_t values) {
    const Pendings *settled = &settlement->combiner->settled;
    for (uint32_t i = 0; i < settled->count; i++) {
        if (settled->items[i].kind == PENDING_TEST && settled->items[i].subject == test->subject) {
            const uint32_t other = reader->builder->count;
            term_read(reader, settled->items[i].term);
            if (term_equal(&reader->builder->items[values], &reader->builder->items[other])) {
                return true;
            }
        }
    }
    return false;
}

static bool settle_test(Settlement *settlement, const Pending *test) {
    Combiner *combiner = settlement->combiner;
    if (combiner->grammar->rules.items[test->subject].declaration->solver != NULL) {
        settlement->goal_rule =
            settlement->goals.count == 0 ? test->subject : settlement->goal_rule;
        vector_push(settlement->scratch, &settlement->goals, test->term);
        return true;
    }
    TermBuilder builder = {.arena = settlement->scratch};
    TermReader reader = term_reader_create(settlement->heap, &builder);
    reader.shows_types_as_open = true;
    term_read(&reader, test->term);
    for_each_node (node, builder.items) {
        if (node->kind == TERM_CONSTANT && node->symbol == SYMBOL_ANY_WORD) {
            return true; /* it stands for whichever word passes */
        }
    }
    if (term_is_ground(builder.items) || !can_change(settlement, test->term)) {
        const Rule *declaration = combiner->grammar->rules.items[test->subject].declaration;
        combiner->is_passing = true; /* a script's test can read a variable */
        const GoalVerdict verdict =
            combiner->options->run_test(combiner->options->host, declaration->test, builder.items);
        combiner->outcome.stuck = verdict == GOALS_WAIT ? test->subject : combiner->outcome.stuck;
        return verdict != GOALS_FAIL;
    }
    if (!is_kept_already(settlement, &reader, test, 0)) {
        keep(combiner, test);
    }
    return true;
}

static bool settle_goals(Settlement *settlement) {
    Combiner *combiner = settlement->combiner;
    bool is_final = true;
    for (uint32_t i = 0; i < settlement->goals.count && is_final; i++) {
        is_final = !can_gain_values(settlement, settlement->goals.items[i]);
    }
    const GoalOutcome outcome = solve_goals(
        combiner->grammar->rules.items[settlement->goal_rule].declaration->solver, settlement->heap,
        (NumberSlice){settlement->goals.items, settlement->goals.count}, is_final);
    spend_steps(combiner->context, &combiner->steps, outcome.steps);
    if (outcome.verdict == GOALS_WAIT && is_final) {
        combiner->outcome.stuck = settlement->goal_rule;
    } else if (outcome.verdict == GOALS_WAIT) {
        keep(combiner, &(Pending){PENDING_TEST, settlement->goal_rule, 0, outcome.waiting});
    }
    return outcome.verdict != GOALS_FAIL;
}

/* Two sets of values need only overlap, but an index must be the very same. */
static bool settle_value(Combiner *combiner, const Pending *pending) {
    Heap *heap = &combiner->matcher.heap;
    const Address own = heap_resolve(heap, pending->term);
    for (const Pending *other = combiner->pendings.items; other < pending; other++) {
        const Address earlier = heap_resolve(heap, other->term);
        if (other->kind != PENDING_VALUE || other->subject != pending->subject) {
            continue;
        }
        const CellTag tags[] = {cell_tag(heap->cells.items[own]),
                                cell_tag(heap->cells.items[earlier])};
        if (earlier == own || (tags[0] == CELL_ATOM && tags[1] == CELL_ATOM)) {
            return heap->cells.items[own] == heap->cells.items[earlier];
        }
        if (combiner->outcome.rule == GOAL_RULE) {
            return tags[0] != CELL_REFERENCE && tags[1] != CELL_REFERENCE &&
                   tags[0] != CELL_LABEL && tags[1] != CELL_LABEL && heap_unify(heap, own, earlier);
        }
    }
    if (combiner->outcome.rule != GOAL_RULE) {
        keep(combiner, pending);
    }
    return true;
}

static void settle_append(Settlement *settlement, const Pending *pending) {
    Combiner *combiner = settlement->combiner;
    if (bits_has(settlement->solved, (uint32_t)(pending - combiner->pendings.items))) {
        return;
    }
    if (can_change(settlement, pending->term)) {
        keep(combiner, pending);
    } else if (!combiner->options->ignores_tests) {
        combiner->outcome.stuck = pending->subject;
    }
}

static bool settle_pending(Settlement *settlement, const Pending *pending) {
    switch (pending->kind) {
    case PENDING_COMPANION:
        return settle_companion(settlement->combiner, pending);
    case PENDING_SHAPE:
        return settle_shape(settlement, pending);
    case PENDING_TEST:
        return settle_test(settlement, pending);
    case PENDING_VALUE:
        return settle_value(settlement->combiner, pending);
    case PENDING_APPEND:
        settle_append(settlement, pending);
        break;
    case PENDING_IDIOM:    /* these are settled together */
    case PENDING_CONSTANT: /* it waits for the snapshot */
    case PENDING_INDEX:    /* it is found again, if it is still hidden */
        break;
    }
    return true;
}

static bool settle_pendings(Combiner *combiner) {
    const Pendings *pendings = &combiner->pendings;
    /* First, since the labels that shapes hand out can be what a test is waiting for. */
    for (uint32_t i = 0; i < pendings->count; i++) {
        if (pendings->items[i].kind == PENDING_SHAPE &&
            match_pair(combiner, pendings->items[i].term) == SHAPE_CLASHES) {
            return false;
        }
    }
    Arena *scratch = arena_open(combiner->context);
    Settlement settlement = {combiner, &combiner->matcher.heap, scratch,
                             .visible = {.arena = scratch},
                             .solved = bits_create(scratch, pendings->count)};
    const uint32_t joined = settlement.heap->joined.count;
    bool holds = solve_appends(settlement.heap, pendings, settlement.solved, &combiner->scratch) &&
                 (settlement.heap->joined.count == joined || heap_is_acyclic(settlement.heap));
    if (holds && combiner->input->mrs == NULL) {
        find_visible(&settlement);
    }
    for (uint32_t i = 0; i < pendings->count && holds; i++) {
        holds = settle_pending(&settlement, &pendings->items[i]);
    }
    holds = holds && (settlement.goals.count == 0 || settle_goals(&settlement));
    holds = holds && (!tracks_idioms(combiner) || settle_idioms(combiner, scratch));
    arena_close(scratch);
    spend_steps(combiner->context, &combiner->steps, 100 * (uint64_t)pendings->count);
    return holds;
}

void take_snapshot(Combiner *combiner, NumberSlice roots, bool is_lexical) {
    const Packing *packing = combiner->packing;
    const Precision precision = combiner->precision;
    Restriction restriction = {.deletes = precision.is_coarse};
    if (packing != NULL) {
        restriction.features = packing->hidden;
        restriction.nesting =
            is_lexical && packing->lexical != MEMBER_DOUBT ? 0 : precision.nesting;
        restriction.shown = (precision.is_coarse ? 0 : precision.shown | MEMBER_DOUBT) |
                            (is_lexical ? packing->lexical : 0);
    }
    snapshot_take_restricted(&combiner->matcher.heap, roots, &restriction, &combiner->snapshot);
}

/* Before the last daughter, it is one of those that may follow. */
static const CompiledRule *rule_at_hand(const Combiner *combiner) {
    const CompiledGrammar *grammar = combiner->grammar;
    const Outcome *outcome = &combiner->outcome;
    return &grammar->rules.items[outcome->rule != NONE
                                     ? outcome->rule
                                     : grammar->dotted_rules.items[outcome->dotted].some_rule];
}

/* Takes out of the mother what would only keep its item from packing. */
static void prepare_phrase(Combiner *combiner) {
    const CompiledRule *rule = rule_at_hand(combiner);
    const Precision precision = combiner->precision;
    if (combiner->outcome.rule == NONE || combiner->outcome.rule == GOAL_RULE ||
        is_lexical_key(combiner->grammar, rule->key)) {
        return;
    }
    /* A word keeps its lists. Its type can make a relation the value of another feature too, such
     * as KEYREL, and a rule that asks for that feature may then read it from the list. */
    const bool is_word = rule->is_promotion || rule->declaration->is_entry;
    if (combiner->grammar->mrs != NULL && !precision.is_coarse &&
        (precision.shown & MEMBER_DOUBT) == 0 && !is_word) {
        mrs_summarise_lists(combiner);
    }
    if (!precision.keeps_roots) {
        combiner->roots.items[0] =
            generalise_root(&combiner->matcher.heap, combiner->packing, combiner->mother);
    }
}

static void copy_item(Combiner *combiner) {
    Numbers *roots = &combiner->roots;
    const uint32_t own = roots->count;
    pendings_store(&combiner->matcher.heap, &combiner->settled, roots);
    take_snapshot(combiner, numbers_slice(roots),
                  is_lexical_key(combiner->grammar, rule_at_hand(combiner)->key));
    roots->count = own;
}

static void find_labels(Combiner *combiner) {
    const Numbers *cells = &combiner->matcher.heap.cells;
    combiner->labels.count = 0;
    vector_reserve(combiner->arena, &combiner->labels, cells->count + 1);
    Address *labels = combiner->labels.items;
    uint32_t count = 0;
    for (Address at = 0, end = cells->count; at < end; at++) {
        if (__builtin_expect(cell_tag(cells->items[at]) == CELL_LABEL, 0)) {
            labels[count++] = at;
        }
    }
    combiner->labels.count = count;
}

static bool has_twin(const Combiner *combiner, Address label) {
    const Cell *cells = combiner->matcher.heap.cells.items;
    for (uint32_t i = 0; i < combiner->labels.count; i++) {
        const Address other = combiner->labels.items[i];
        if (other != label && cells[other] == cells[label]) {
            return true;
        }
    }
    return false;
}

/* Whether one of these predicates is counted as said, but has not all its labels yet. */
static bool is_any_unfinished(const Combiner *combiner, const Numbers *members) {
    for (uint32_t i = 0; i < combiner->settled.count; i++) {
        const Pending *pending = &combiner->settled.items[i];
        if (pending->kind == PENDING_SHAPE && numbers_contain(members, pending->subject)) {
            return true;
        }
    }
    return false;
}

/* Adds the predicates that must be said by now. */
static void hide_index(Combiner *combiner, Symbol index, Numbers *needed) {
    Input *input = combiner->input;
    const NumberSlice members = input_uses(input, index);
    for (uint32_t i = 0; i < members.count; i++) {
        if (input->costs == NULL || isnan(input->costs[members.items[i]])) {
            vector_push(combiner->arena, needed, members.items[i]);
        }
    }
    if (input->costs != NULL) {
        const uint32_t counter = input_symbol_counter(input, index);
        combiner->outcome.closed =
            counters_join(&input->counters, combiner->outcome.closed,
                          counters_of(&input->counters, (NumberSlice){&counter, 1}));
    }
}

/* Checks the labels that the snapshot left out. */
static bool settle_labels(Combiner *combiner) {
    const Heap *heap = &combiner->matcher.heap;
    const bool may_hide =
        (combiner->options->filters & FILTER_INDEX) != 0 || combiner->outcome.rule == GOAL_RULE;
    Numbers *needed = &combiner->scratch;
    const uint32_t settled_count = combiner->settled.count;
    needed->count = 0;
    find_labels(combiner);
    for (uint32_t i = 0; i < combiner->labels.count; i++) {
        const Address address = combiner->labels.items[i];
        const Cell label = heap->cells.items[address];
        const VariableMatch match =
            combiner->input->mrs == NULL ? VARIABLE_FITS : mrs_match_variable(combiner, address);
        if (match == VARIABLE_CLASHES) {
            return false;
        }
        if (heap_was_reached(heap, address)) {
            continue;
        }
        if (!label_is_index(label) || (may_hide && has_twin(combiner, address))) {
            return false;
        }
        if (may_hide) {
            hide_index(combiner, cell_symbol(label), needed);
        }
        if (!may_hide || match == VARIABLE_WAITS) { /* an MRS's label is in its variable's node */
            keep(combiner, &(Pending){PENDING_INDEX, cell_symbol(label), 0,
                                      address - (combiner->input->mrs != NULL)});
        }
    }
    if (combiner->input->mrs != NULL && !mrs_settle(combiner)) {
        return false;
    }
    if (needed->count > 0) {
        combiner->outcome.hidden =
            counters_mask(&combiner->input->counters, (NumberSlice){needed->items, needed->count});
    }
    if (combiner->settled.count > settled_count) {
        copy_item(combiner);
    }
    return !is_any_unfinished(combiner, needed);
}

static uint32_t state_of_snapshot(Combiner *combiner) {
    const CompiledGrammar *grammar = combiner->grammar;
    const Heap *heap = &combiner->matcher.heap;
    const bool is_passive = combiner->outcome.rule != NONE;
    const uint32_t dotted = is_passive ? NONE : combiner->outcome.dotted;
    const uint32_t root_count = combiner->snapshot.items[0];
    if (root_count == 0) {
        return combiner_state(combiner, dotted, EMPTY_TERM, KEY_ANY);
    }
    const Symbol name = is_passive ? heap_name(heap, combiner->mother) : NO_SYMBOL;
    const KeyId own = is_passive ? grammar->rules.items[combiner->outcome.rule].key : KEY_ANY;
    const KeyId key = own != KEY_ANY || !is_passive ? own : name_use(grammar, name).category_key;
    if (key != KEY_ANY && root_count == 1 && grammar->keys.items[key] == name &&
        heap_value(heap, combiner->mother) == make_header(OPEN_ARITY, 0) &&
        cell_tag(heap_value(heap, heap_resolve(heap, combiner->mother) + 1)) == CELL_ATOM) {
        return combiner_state(combiner, NONE, key, key);
    }
    const uint32_t term = intern_numbers(&combiner->memo->snapshots, &combiner->snapshot);
    return combiner_state(combiner, dotted, grammar->keys.count + term, key);
}

static void add_outcome(Combiner *combiner) {
    Analysis *analysis = combiner->analysis;
    combiner->outcome.state = state_of_snapshot(combiner);
    combiner->outcome.matches = NONE;
    combiner->outcome.match_count = 0;
    if (combiner->outcome.said != EMPTY_COVERAGE) {
        combiner->outcome.matches = analysis->matches.count;
        combiner->outcome.match_count = (uint16_t)combiner->matches.count;
        numbers_append(combiner->result_arena, &analysis->matches, combiner->matches.items,
                       combiner->matches.count);
        numbers_append(combiner->result_arena, &analysis->matches, combiner->aligned.items,
                       combiner->aligned.count > combiner->matches.count ? combiner->aligned.count
                                                                         : 0);
    }
    combiner->outcome.doubts = combiner->matcher.heap.doubts;
    vector_push(combiner->result_arena, &analysis->outcomes, combiner->outcome);
}

void settle(Combiner *combiner) {
    Heap *heap = &combiner->matcher.heap;
    combiner->outcome.hidden = combiner->outcome.closed = EMPTY_COVERAGE;
    combiner->outcome.stuck = NONE;
    combiner->settled.count = 0;
    spend_steps(combiner->context, &combiner->steps, heap->cells.count);
    if (!heap_is_acyclic(heap)) {
        combiner->is_passing = true;
        combiner->analysis->cyclic = rule_at_hand(combiner)->declaration;
        return;
    }
    if (combiner->packing != NULL) {
        prepare_phrase(combiner);
    }
    if (combiner->pendings.count > 0 && !settle_pendings(combiner)) {
        return;
    }
    copy_item(combiner);
    if (combiner->input->kind != INPUT_MEANING || settle_labels(combiner)) {
        add_outcome(combiner);
    }
}
