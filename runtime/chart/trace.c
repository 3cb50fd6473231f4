#include "runtime/chart/trace.h"

#include "runtime/chart/chart.h"

static uint32_t count_in(const Chart *chart, uint32_t item, uint32_t member) {
    return item == NONE ? 0
                        : counters_count(&chart->combiner->input->counters,
                                         chart->items.items[item].extent.rest, member);
}

/* The members that are said too often, or those of the mask that are not said often enough. */
static NumberSlice members_at_fault(const Chart *chart, Arena *arena, Encounter encounter,
                                    Pair items, const Outcome *outcome) {
    const Input *input = chart->combiner->input;
    Numbers members = {0};
    for (uint32_t i = 0; i < input->members.count; i++) {
        const uint32_t said =
            count_in(chart, items.key, i) + count_in(chart, items.value, i) +
            (outcome == NULL ? 0
                             : counters_count(&chart->combiner->input->counters, outcome->said, i));
        if (encounter == MET_OVERLAP
                ? said > input->copies.items[i]
                : outcome != NULL &&
                      counters_count(&chart->combiner->input->counters, outcome->hidden, i) > 0 &&
                      said < input->copies.items[i]) {
            vector_push(arena, &members, i);
        }
    }
    return (NumberSlice){members.items, members.count};
}

void trace_meeting(Chart *chart, Encounter encounter, Pair items, uint32_t dotted, uint32_t outcome,
                   uint32_t result) {
    Trace *trace = chart->combiner->options->trace;
    if (encounter > MET_BUILT && trace->refusals++ >= REFUSALS_KEPT) {
        return;
    }
    const Outcome *own =
        outcome == NONE ? NULL : &chart->combiner->analysis->outcomes.items[outcome];
    Event event = {encounter, items.key, items.value, result, .rule = NULL};
    if (dotted != NONE) {
        const uint32_t rule = own != NULL && own->rule != NONE
                                  ? own->rule
                                  : chart->grammar->dotted_rules.items[dotted].some_rule;
        event.rule = chart->grammar->rules.items[rule].declaration;
        event.is_promotion = chart->grammar->rules.items[rule].is_promotion;
        event.yield =
            edge_arrangement(&chart->combiner->analysis->provenance,
                             &(Edge){.yield = chart->grammar->dotted_rules.items[dotted].yield});
    }
    if (encounter == MET_CLASH) {
        const uint32_t before =
            items.key == NONE ? NONE : chart->items.items[items.key].group->state;
        event.wanted = combiner_explain(chart->combiner, dotted, before,
                                        chart->items.items[items.value].group->state, trace->arena,
                                        &event.clash);
        event.encounter = event.wanted == NULL ? MET_UNSAYABLE : MET_CLASH;
    } else if (encounter > MET_BUILT) {
        event.members = members_at_fault(chart, trace->arena, encounter, items, own);
    }
    vector_push(trace->arena, &trace->events, event);
}

void trace_items(Chart *chart, uint32_t goal) {
    Combiner *combiner = chart->combiner;
    Trace *trace = combiner->options->trace;
    const Terms *members = &combiner->input->members;
    for (uint32_t i = 0; i < members->count; i++) {
        vector_push(trace->arena, &trace->members, term_copy(trace->arena, members->items[i]));
    }
    for (uint32_t i = 0; i < chart->items.count && i != goal; i++) {
        const Item *item = &chart->items.items[i];
        const State state = combiner->memo->states.items[item->group->state];
        const bool is_shown =
            item->group->is_passive && (state.key < chart->grammar->first_helper_key ||
                                        is_lexical_key(chart->grammar, state.key));
        Numbers said = {0};
        for (uint32_t member = 0; member < members->count && is_shown; member++) {
            for (uint32_t copies = count_in(chart, i, member); copies > 0; copies--) {
                vector_push(trace->arena, &said, member);
            }
        }
        const NumberSlice spans =
            extent_spans(chart, chart->lattice != NULL ? &item->extent : &(const Extent){0});
        /* Affixes have vertices of their own, and a span counts tokens. */
        uint32_t *ends = arena_copy(trace->arena, spans.items, spans.count * sizeof(VertexId));
        for (uint32_t end = 0; end < spans.count && chart->positions != NULL && is_shown; end++) {
            ends[end] = chart->positions[ends[end]];
        }
        const TracedItem traced = {
            is_shown ? combiner_category(combiner, item->group->state, trace->arena) : NULL,
            state.word,
            {ends, spans.count},
            {said.items, said.count},
            false};
        vector_push(trace->arena, &trace->items, traced);
    }
    for (uint32_t edge = goal == NONE ? NONE : chart->items.items[goal].last_edge; edge != NONE;
         edge = chart->edges.items[edge].previous) {
        trace->items.items[chart->edges.items[edge].right].is_goal = true;
    }
}
