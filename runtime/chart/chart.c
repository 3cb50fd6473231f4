#include "runtime/chart/chart.h"

#include "runtime/base/diagnostic.h"
#include "runtime/grammar/boundaries.h"

#include <inttypes.h>
#include <math.h>

Chart *chart_create(Arena *arena, Combiner *combiner, const Coverage *coverage,
                    uint32_t vertex_count) {
    Chart *chart = arena_new(arena, Chart);
    *chart = (Chart){
        .context = arena_context(arena),
        .arena = arena,
        .grammar = combiner->grammar,
        .combiner = combiner,
        .coverage = coverage,
        .vertices = arena_array(arena, Vertex, vertex_count),
        .item_numbers = {.arena = arena},
        .group_numbers = {.arena = arena},
        .cell_numbers = {.arena = arena},
        .class_numbers = {.arena = arena},
        .tuples = {.arena = arena},
        .leaves = {.arena = arena},
        .removed_entries = {.arena = arena},
        .is_traced = combiner->options->trace != NULL,
        .last_sleepers = {.arena = arena},
        .rival_numbers = {.arena = arena},
        .hosts = {.arena = arena},
        .current = NONE,
    };
    /* A record of the chart, and a search for what to mend, want to see every item. */
    const SearchOptions *options = combiner->options;
    const unsigned filters =
        options->trace == NULL && options->most_penalty == 0 ? options->filters : 0;
    chart->postpones =
        (filters & FILTER_POSTPONING) != 0 && chart->grammar->waiting_dotted.count > 0;
    chart->packs_by_subsumption = (coverage == &span_coverage || combiner->input->mrs != NULL) &&
                                  (filters & FILTER_SUBSUMPTION) != 0 &&
                                  combiner->precision.is_coarse;
    return chart;
}

static void spend(Chart *chart, uint64_t steps) {
    spend_steps(chart->context, &chart->combiner->steps, steps);
}

static inline void trace(Chart *chart, Encounter encounter, ItemId left, ItemId right,
                         DottedId dotted, OutcomeId outcome, ItemId result) {
    if (chart->is_traced) {
        trace_meeting(chart, encounter, (Pair){left, right}, dotted, outcome, result);
    }
}

static ItemId add_item(Chart *chart, Item item) {
    if (chart->items.count >= chart->context->limits.items) {
        fail(chart->context, FAILURE_LIMIT, NOWHERE,
             "the chart reached its limit of %" PRIu64 " items (--max-items raises it)",
             chart->context->limits.items);
    }
    vector_push(chart->arena, &chart->items, item);
    return chart->items.count - 1;
}

ItemId chart_item(Chart *chart, Group *group, uint32_t key, Extent extent) {
    ItemId *item = table_at(&chart->item_numbers, group->number, key);
    if (*item == NONE) {
        *item = add_item(chart, (Item){group, extent, NONE, false});
    }
    return *item;
}

static void add_edge(Chart *chart, ItemId item, ChartEdge edge) {
    edge.previous = chart->items.items[item].last_edge;
    vector_push(chart->arena, &chart->edges, edge);
    chart->items.items[item].last_edge = chart->edges.count - 1;
}

void chart_schedule(Chart *chart, ItemId item, uint32_t size) {
    while (size > chart->size && chart->larger.count <= size) {
        vector_push(chart->arena, &chart->larger, (Numbers){0});
    }
    Numbers *agenda = size > chart->size ? &chart->larger.items[size] : &chart->agenda;
    vector_push(chart->arena, agenda, item);
}

bool chart_next_size(Chart *chart) {
    assert(chart->agenda.count == 0);
    if (++chart->size < chart->larger.count) {
        const Numbers idle = chart->agenda;
        chart->agenda = chart->larger.items[chart->size];
        chart->larger.items[chart->size] = idle;
    }
    return chart->size < chart->larger.count;
}

static void derive(Chart *chart, StateId state, Extent extent, ChartEdge edge) {
    const bool is_passive = chart->combiner->memo->states.items[state].dotted == NONE;
    const bool may_pack =
        chart->packs_by_subsumption && is_passive &&
        chart->combiner->memo->states.items[state].key < chart->grammar->first_lexical_key;
    const ItemId host = may_pack ? chart_find_host(chart, state, extent) : NONE;
    if (host != NONE) {
        add_edge(chart, host, edge);
        return;
    }
    Group *group = group_at(chart, state, is_passive ? extent.from : extent.to);
    if (group->classes.count == 0) {
        return;
    }
    const ItemId item = chart->coverage->place(chart, group, extent, edge);
    add_edge(chart, item, edge);
    if (may_pack) {
        chart_add_host(chart, item);
    }
    if (edge.outcome != NONE) {
        trace(chart, MET_BUILT, edge.left, edge.right,
              chart->combiner->analysis->outcomes.items[edge.outcome].dotted, edge.outcome, item);
    }
}

static bool is_of_use(const Chart *chart, StateId number, VertexId from) {
    const State *state = &chart->combiner->memo->states.items[number];
    const uint64_t *expected = chart->vertices[from].expected;
    if (state->dotted != NONE) {
        return is_expected(chart, state->dotted, from);
    }
    return expected == NULL || bits_has(expected, state->key);
}

/* Whether each component ends where something can follow it. Lexical items are not tested. */
static bool may_end(const Chart *chart, StateId number, const Extent *extent) {
    const State *state = &chart->combiner->memo->states.items[number];
    if (chart->vertices[extent->to].endings == NULL ||
        (state->dotted == NONE && state->key >= chart->grammar->first_lexical_key)) {
        return true;
    }
    const PieceId first = first_piece(chart->grammar, state->key, state->dotted);
    const NumberSlice spans = extent_spans(chart, extent);
    for (uint32_t i = 0; 2 * i < spans.count; i++) {
        if (!bits_has(chart->vertices[spans.items[2 * i + 1]].endings, first + i)) {
            return false;
        }
    }
    return true;
}

static bool is_whole_input(Chart *chart, const Extent *extent) {
    return chart->lattice == NULL || chart->coverage->finish(chart, extent) > -INFINITY;
}

/* Spares the unifications of a rule that must span the input, where it cannot. */
static bool may_span(Chart *chart, DottedId dotted, const Extent *extent) {
    const CompiledGrammar *grammar = chart->grammar;
    return !grammar->dotted_rules.items[dotted].is_spanning || chart->lattice == NULL ||
           has_gaps(grammar) ||
           (index_get(&grammar->children, dotted).count > 0 ? extent->from == 0
                                                            : is_whole_input(chart, extent));
}

static void apply(Chart *chart, Range outcomes, Extent daughters, ItemId left, ItemId right) {
    spend(chart, 10 * (uint64_t)outcomes.count);
    for (OutcomeId i = outcomes.first; i < outcomes.first + outcomes.count; i++) {
        const Outcome *outcome = &chart->combiner->analysis->outcomes.items[i];
        Extent extent = daughters;
        const Encounter encounter = chart->coverage->complete == NULL
                                        ? MET_BUILT
                                        : chart->coverage->complete(chart, outcome, &extent);
        if (encounter != MET_BUILT && chart->lattice == NULL) {
            trace(chart, encounter, left, right, outcome->dotted, i, NONE);
        } else if (encounter == MET_BUILT && is_of_use(chart, outcome->state, extent.from) &&
                   may_end(chart, outcome->state, &extent) &&
                   (!outcome->is_spanning || is_whole_input(chart, &extent))) {
            derive(chart, outcome->state, extent, (ChartEdge){i, left, right, NONE});
        }
    }
}

void chart_add_word(Chart *chart, StateId state, Extent extent, uint32_t leaf) {
    const uint32_t edge = chart->edges.count;
    derive(chart, state, extent, (ChartEdge){NONE, NONE, NONE, NONE});
    if (leaf > 0 && chart->edges.count > edge) {
        *table_at(&chart->leaves, edge, 0) = leaf;
    }
}

void chart_add_empty_rules(Chart *chart, VertexId vertex) {
    apply(chart, combine(chart->combiner, DOTTED_ROOT, NONE, NONE),
          (Extent){vertex, vertex, EMPTY_COVERAGE}, NONE, NONE);
}

static bool may_promote(const Chart *chart, StateId state, const Extent *extent) {
    return !chart->is_lexical_only &&
           interner_find(&chart->removed_entries, (uint32_t[]){state, extent->from, extent->to},
                         3 * sizeof(uint32_t)) == NONE;
}

static void begin_rules(Chart *chart, Group *group, const Member *member) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < group->openings.count; i++) {
        Opening opening = group->openings.items[i];
        if (chart->grammar->dotted_rules.items[opening.dotted].is_promotion
                ? !may_promote(chart, group->state, &member->extent)
                : !may_span(chart, opening.dotted, &member->extent) ||
                      chart_postpones(chart, opening.dotted, member->item)) {
            group->openings.items[kept++] = opening;
            continue;
        }
        if (opening.outcomes.first == NONE) {
            opening.outcomes = combine(chart->combiner, opening.dotted, NONE, group->state);
        }
        if (opening.outcomes.count == 0) {
            trace(chart, MET_CLASH, NONE, member->item, opening.dotted, NONE, NONE);
            continue;
        }
        group->openings.items[kept++] = opening;
        apply(chart, opening.outcomes, member->extent, NONE, member->item);
    }
    group->openings.count = kept;
}

static inline bool join(Chart *chart, ExpectationId expectation, const Member *left,
                        const Member *right, Extent *joined) {
    *joined = (Extent){left->extent.from, right->extent.to, EMPTY_COVERAGE};
    return (left->summary & right->summary) == 0 &&
           (chart->coverage->join == NULL ||
            chart->coverage->join(chart, expectation, &left->extent, &right->extent, joined));
}

void chart_apply(Chart *chart, ExpectationId expectation, ItemId left, ItemId right,
                 Range outcomes) {
    Extent joined = chart->items.items[right].extent;
    if (left == NONE ||
        join(chart, expectation, &(Member){left, chart->items.items[left].extent, 0},
             &(Member){right, joined, 0}, &joined)) {
        apply(chart, outcomes, joined, left, right);
    }
}

/* The two states are combined only once some pair of items can stand together. */
static void meet_group(Chart *chart, const Group *group, const Member *member, const Group *other,
                       ExpectationId expectation) {
    Range outcomes = {NONE, 0};
    spend(chart, 1 + other->members.count);
    for (uint32_t i = 0; i < other->members.count; i++) {
        const Member *left = group->is_passive ? &other->members.items[i] : member;
        const Member *right = group->is_passive ? member : &other->members.items[i];
        Extent joined;
        const bool fits = join(chart, expectation, left, right, &joined);
        if (!fits && (!chart->is_traced || chart->lattice != NULL)) {
            continue;
        }
        if (chart->grammar->has_spanning_rules &&
            !may_span(chart, chart->combiner->memo->expectations.items[expectation].dotted,
                      &joined)) {
            continue;
        }
        if (outcomes.first == NONE) {
            outcomes = combine_expected(chart->combiner, expectation,
                                        (group->is_passive ? group : other)->state);
        }
        if (outcomes.count > 0 && fits) {
            apply(chart, outcomes, joined, left->item, right->item);
        } else if (chart->is_traced) {
            trace(chart, outcomes.count == 0 ? MET_CLASH : MET_OVERLAP, left->item, right->item,
                  chart->combiner->memo->expectations.items[expectation].dotted, NONE, NONE);
        } else {
            return;
        }
    }
}

/* Combining makes groups and classes, so the vectors can move. What is new has no members yet. */
static void meet_partners(Chart *chart, const Group *group, const Member *member, Membership own) {
    const uint64_t summary = chart->is_traced ? 0 : member->summary;
    const ExpectationId own_expectation = own.class->entries.items[own.position].expectation;
    for (uint32_t i = 0, classes = own.class->partners.count; i < classes; i++) {
        const QuickCheckClass *class = own.class->partners.items[i];
        const uint32_t count = class->entries.count;
        spend(chart, count);
        for (uint32_t j = 0; j < count; j++) {
            const ClassEntry *entry = &class->entries.items[j];
            if ((entry->shared & summary) == 0) {
                meet_group(chart, group, member, entry->group,
                           group->is_passive ? entry->expectation : own_expectation);
            }
        }
    }
}

/* The agenda is a stack: a term that grows without end then meets its limit at once. */
void chart_run(Chart *chart) {
    while (chart->agenda.count > 0) {
        chart->current = vector_pop(&chart->agenda);
        if (chart->items.items[chart->current].last_edge == NONE) {
            continue; /* a more general item has taken its place */
        }
        chart->items.items[chart->current].is_taken = true;
        Group *group = chart->items.items[chart->current].group;
        Member member = {chart->current, chart->items.items[chart->current].extent, 0};
        if ((chart->coverage->admit != NULL && !chart->coverage->admit(chart, &member)) ||
            (chart->is_lexical_only && group->is_passive &&
             chart->combiner->memo->states.items[group->state].key <
                 chart->grammar->first_lexical_key)) {
            continue;
        }
        trace(chart, MET_TAKEN, NONE, chart->current, NONE, NONE, NONE);
        vector_push(chart->arena, &group->members, member);
        for (uint32_t i = 0; i < group->classes.count; i++) {
            const Membership own = group->classes.items[i];
            own.class->entries.items[own.position].shared &= member.summary;
            meet_partners(chart, group, &member, own);
            if (chart->postpones && group->is_passive && !own.class->has_woken) {
                own.class->has_woken = true;
                chart_wake(chart, group);
            }
        }
        begin_rules(chart, group, &member);
    }
    chart->current = NONE;
}

ItemId chart_add_goal(Chart *chart) {
    const CompiledGrammar *grammar = chart->grammar;
    const KeyId wanted = grammar->dotted_rules.items[DOTTED_GOAL].key;
    ItemId goal = NONE;
    for (ItemId i = 0, count = chart->items.count; i < count; i++) {
        const Item item = chart->items.items[i];
        const KeyId key = chart->combiner->memo->states.items[item.group->state].key;
        if (!item.group->is_passive || item.last_edge == NONE || key >= grammar->first_helper_key ||
            (key != wanted && key != KEY_ANY &&
             (wanted != KEY_ANY || !may_meet_any(grammar, key))) ||
            chart->coverage->finish(chart, &item.extent) == -INFINITY) {
            continue;
        }
        const Range outcomes = combine(chart->combiner, DOTTED_GOAL, NONE, item.group->state);
        Extent extent = item.extent;
        if (outcomes.count > 0 &&
            (chart->coverage->complete == NULL ||
             chart->coverage->complete(chart,
                                       &chart->combiner->analysis->outcomes.items[outcomes.first],
                                       &extent) == MET_BUILT)) {
            goal =
                goal != NONE ? goal : add_item(chart, (Item){item.group, item.extent, NONE, false});
            add_edge(chart, goal, (ChartEdge){outcomes.first, NONE, i, NONE});
        }
    }
    return goal;
}
