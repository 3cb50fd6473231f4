#include "runtime/chart/chart.h"

#include "runtime/base/diagnostic.h"

#include <inttypes.h>

/* Besides its own key, each category is filed under this one where some have no known name. */
#define EVERY_KEY NONE

typedef struct {
    Group *group;
    uint32_t step; /* that an unfinished group is ready for */
    uint32_t signature;
} Offer;

typedef VECTOR(Offer) Offers;

/* The groups that want one key at one junction, and those that have it. */
typedef struct Meeting {
    Offers sides[2]; /* by whether they are finished */
} Meeting;

Chart *chart_create(Arena *arena, Combiner *combiner, uint32_t junction_count) {
    Chart *chart = arena_new(arena, Chart);
    *chart = (Chart){
        .context = arena_context(arena),
        .arena = arena,
        .grammar = combiner->grammar,
        .combiner = combiner,
        .covers = &combiner->input->covers,
        .junctions = arena_array(arena, Junction, junction_count),
        .item_numbers = {.arena = arena},
        .group_numbers = {.arena = arena},
        .meeting_numbers = {.arena = arena},
        .is_language = combiner->input->kind == INPUT_NONE,
        .is_traced = combiner->options->trace != NULL,
        .current = NONE,
        .beam = {.width =
                     combiner->input->kind == INPUT_MEANING || combiner->input->kind == INPUT_WORDS
                         ? combiner->options->beam
                         : 0,
                 .bin_numbers = {.arena = arena}},
    };
    return chart;
}

static void spend(Chart *chart, uint64_t steps) {
    spend_steps(chart->context, &chart->combiner->steps, steps);
}

static inline void note(Chart *chart, Encounter encounter, Pair items, uint32_t step,
                        uint32_t outcome, uint32_t result) {
    if (chart->is_traced) {
        trace_meeting(chart, encounter, items, step, outcome, result);
    }
}

static Meeting *meeting_at(Chart *chart, uint32_t junction, uint32_t key) {
    uint32_t *number = table_at(&chart->meeting_numbers, junction, key);
    if (*number == NONE) {
        *number = chart->meetings.count;
        vector_push(chart->arena, &chart->meetings, arena_new(chart->arena, Meeting));
    }
    return chart->meetings.items[*number];
}

static void add_link(Chart *chart, Group *from, Group *to, uint32_t step) {
    vector_push(chart->arena, &from->links, (Link){to, step, {NONE, 0}});
}

static void link_to_all(Chart *chart, Offer offer, const Meeting *meeting) {
    const Offers *others = &meeting->sides[!offer.group->is_finished];
    const Signature *signatures = chart->combiner->signatures.items;
    const Signature own = signatures[offer.signature];
    spend(chart, others->count);
    for (const Offer *other = others->items; other != NULL && other < others->items + others->count;
         other++) {
        if (signatures_agree(&own, &signatures[other->signature])) {
            const uint32_t step = offer.group->is_finished ? other->step : offer.step;
            add_link(chart, offer.group, other->group, step);
            add_link(chart, other->group, offer.group, step);
        }
    }
}

static bool may_meet_any(const CompiledGrammar *grammar, uint32_t key) {
    return grammar->has_open_names && key < grammar->first_helper_key;
}

static void make_offer(Chart *chart, Offer offer, uint32_t key) {
    const uint32_t junction = offer.group->junction;
    Meeting *meeting = meeting_at(chart, junction, key);
    vector_push(chart->arena, &meeting->sides[offer.group->is_finished], offer);
    if (key != KEY_ANY) {
        link_to_all(chart, offer, meeting);
    }
    if (key == KEY_ANY || may_meet_any(chart->grammar, key)) {
        Meeting *every = meeting_at(chart, junction, EVERY_KEY);
        vector_push(chart->arena, &every->sides[offer.group->is_finished], offer);
        link_to_all(chart, offer, key == KEY_ANY ? every : meeting_at(chart, junction, KEY_ANY));
    }
}

static bool is_live(const Chart *chart, uint32_t step) {
    return chart->combiner->live_steps == NULL || bits_has(chart->combiner->live_steps, step);
}

static bool is_expected(const Chart *chart, uint32_t step, uint32_t junction) {
    const uint64_t *expected = chart->junctions[junction].expected;
    if (expected == NULL) {
        return true;
    }
    const NumberSlice mothers = index_get(&chart->grammar->mothers, step);
    for (uint32_t i = 0; i < mothers.count; i++) {
        if (bits_has(expected, mothers.items[i])) {
            return true;
        }
    }
    return false;
}

static bool is_possible(const Chart *chart, uint32_t key, uint32_t number) {
    const Junction *junction = &chart->junctions[number];
    if (junction->possible == NULL) {
        return true;
    }
    return key >= chart->grammar->first_word_key
               ? key == junction->next_word
               : bits_has(junction->possible, key) || bits_has(chart->grammar->nullable, key);
}

static void link_first_steps(Chart *chart, Group *group, uint32_t key, uint32_t signature) {
    const NumberSlice steps = index_get(&chart->grammar->first_steps, key);
    Combiner *combiner = chart->combiner;
    spend(chart, steps.count);
    for (uint32_t i = 0; i < steps.count; i++) {
        const uint32_t step = steps.items[i];
        if (is_live(chart, step) && is_expected(chart, step, group->junction)) {
            const uint32_t wanted = combiner_wanted_signature(combiner, step, NONE);
            if (signatures_agree(&combiner->signatures.items[wanted],
                                 &combiner->signatures.items[signature])) {
                add_link(chart, group, NULL, step);
            }
        }
    }
}

static void introduce_finished(Chart *chart, Group *group, State state) {
    make_offer(chart, (Offer){group, NONE, state.signature}, state.key);
    link_first_steps(chart, group, state.key, state.signature);
    if (state.key == KEY_ANY) {
        for (uint32_t key = KEY_ANY + 1; key < chart->grammar->first_helper_key; key++) {
            link_first_steps(chart, group, key, state.signature);
        }
    } else if (may_meet_any(chart->grammar, state.key)) {
        link_first_steps(chart, group, KEY_ANY, state.signature);
    }
}

static void introduce_unfinished(Chart *chart, Group *group, State state) {
    const NumberSlice steps = index_get(&chart->grammar->children, state.step);
    group->is_dead = true;
    spend(chart, steps.count);
    for (uint32_t i = 0; i < steps.count; i++) {
        const uint32_t step = steps.items[i];
        const uint32_t key = chart->grammar->steps.items[step].key;
        if (is_live(chart, step) && is_possible(chart, key, group->junction)) {
            const uint32_t signature =
                combiner_wanted_signature(chart->combiner, step, group->state);
            make_offer(chart, (Offer){group, step, signature}, key);
            vector_push(chart->arena, &chart->wanted_keys, key);
            group->is_dead = false;
        }
    }
}

static Group *group_at(Chart *chart, uint32_t state_number, uint32_t junction) {
    uint32_t *number = table_at(&chart->group_numbers, state_number, junction);
    if (*number != NONE) {
        return chart->groups.items[*number];
    }
    const State state = chart->combiner->states.items[state_number];
    Group *group = arena_new(chart->arena, Group);
    *group = (Group){.number = chart->groups.count,
                     .state = state_number,
                     .junction = junction,
                     .is_finished = state.step == NONE};
    *number = group->number;
    vector_push(chart->arena, &chart->groups, group);
    if (group->is_finished) {
        introduce_finished(chart, group, state);
    } else {
        introduce_unfinished(chart, group, state);
    }
    return group;
}

static uint32_t add_item(Chart *chart, Item item) {
    if (chart->items.count >= chart->context->limits.items) {
        fail(chart->context, FAILURE_LIMIT, NOWHERE,
             "the chart reached its limit of %" PRIu64 " items (--max-items raises it)",
             chart->context->limits.items);
    }
    vector_push(chart->arena, &chart->items, item);
    return chart->items.count - 1;
}

static void add_edge(Chart *chart, uint32_t item, ChartEdge edge) {
    edge.previous = chart->items.items[item].last_edge;
    vector_push(chart->arena, &chart->edges, edge);
    chart->items.items[item].last_edge = chart->edges.count - 1;
}

typedef struct {
    uint32_t from, to, cover;
} Extent;

static void schedule(Chart *chart, uint32_t item, uint32_t size) {
    Numbers *agenda = &chart->agenda;
    if (chart->is_language
            ? chart->current != NONE && size > chart->items.items[chart->current].cover
            : size > chart->beam.size) {
        while (chart->longer.count <= size) {
            vector_push(chart->arena, &chart->longer, (Numbers){0});
        }
        agenda = &chart->longer.items[size];
    }
    vector_push(chart->arena, agenda, item);
}

static uint32_t join(Chart *chart, const Member *left, const Member *right) {
    if (!chart->is_language) {
        return (left->summary & right->summary) != 0
                   ? NONE
                   : cover_join(chart->covers, left->cover, right->cover);
    }
    const bool fits = left->cover + right->cover <= chart->combiner->options->longest;
    chart->combiner->analysis->is_cut = chart->combiner->analysis->is_cut || !fits;
    return fits ? left->cover + right->cover : NONE;
}

static void derive(Chart *chart, uint32_t state, Extent extent, ChartEdge edge) {
    const bool is_finished = chart->combiner->states.items[state].step == NONE;
    Group *group = group_at(chart, state, is_finished ? extent.from : extent.to);
    if (group->is_dead) {
        return;
    }
    const uint32_t far_end = is_finished ? extent.to : extent.from;
    /* Each driver leaves one of the two at 0. */
    uint32_t *number = table_at(&chart->item_numbers, group->number,
                                chart->is_language ? 0 : far_end + extent.cover);
    const bool is_new = *number == NONE;
    if (is_new) {
        *number = add_item(chart, (Item){group, far_end, extent.cover, NONE, false});
    }
    const uint32_t size = chart->is_language      ? extent.cover
                          : chart->beam.width > 0 ? beam_note_edge(chart, *number, edge)
                                                  : 0;
    if (is_new || (chart->is_language && extent.cover < chart->items.items[*number].cover)) {
        chart->items.items[*number].cover = extent.cover;
        schedule(chart, *number, size);
    }
    add_edge(chart, *number, edge);
    if (edge.outcome != NONE) {
        note(chart, MET_BUILT, (Pair){edge.left, edge.right},
             chart->combiner->analysis->outcomes.items[edge.outcome].step, edge.outcome, *number);
    }
}

static bool is_of_use(const Chart *chart, uint32_t state_number, uint32_t from) {
    const State *state = &chart->combiner->states.items[state_number];
    const uint64_t *expected = chart->junctions[from].expected;
    if (state->step != NONE) {
        return is_expected(chart, state->step, from);
    }
    return expected == NULL || bits_has(expected, state->key);
}

static void apply(Chart *chart, Range outcomes, Extent daughters, uint32_t left, uint32_t right) {
    spend(chart, 10 * (uint64_t)outcomes.count);
    for (uint32_t i = outcomes.first; i < outcomes.first + outcomes.count; i++) {
        const Outcome *outcome = &chart->combiner->analysis->outcomes.items[i];
        Extent extent = daughters;
        if (outcome->said != EMPTY_COVER) {
            extent.cover = cover_join(chart->covers, extent.cover, outcome->said);
        }
        if (outcome->closed != EMPTY_COVER && extent.cover != NONE) {
            extent.cover = cover_join(chart->covers, extent.cover, outcome->closed);
        }
        if (extent.cover == NONE ||
            (outcome->hidden != EMPTY_COVER &&
             !cover_exhausts(chart->covers, extent.cover, outcome->hidden))) {
            note(chart, extent.cover == NONE ? MET_OVERLAP : MET_HIDING, (Pair){left, right},
                 outcome->step, i, NONE);
        } else if (is_of_use(chart, outcome->state, extent.from)) {
            derive(chart, outcome->state, extent, (ChartEdge){i, left, right, NONE});
        }
    }
}

void chart_add_word(Chart *chart, uint32_t state, uint32_t from, uint32_t to, uint32_t cover) {
    derive(chart, state, (Extent){from, to, cover}, (ChartEdge){NONE, NONE, NONE, NONE});
}

void chart_add_empty_rules(Chart *chart, uint32_t junction) {
    apply(chart, combine(chart->combiner, ROOT_STEP, NONE, NONE),
          (Extent){junction, junction, EMPTY_COVER}, NONE, NONE);
}

static Range outcomes_of(Chart *chart, Group *group, uint32_t position) {
    Link *link = &group->links.items[position];
    if (link->outcomes.first == NONE) {
        const uint32_t other = link->other == NULL ? NONE : link->other->state;
        link->outcomes =
            combine(chart->combiner, link->step, group->is_finished ? other : group->state,
                    group->is_finished ? group->state : other);
    }
    return link->outcomes;
}

/* Returns false if the link has turned out to give nothing. */
static bool follow_link(Chart *chart, Group *group, uint32_t position, Member member) {
    const Group *other = group->links.items[position].other;
    if (other == NULL) {
        const Range outcomes = outcomes_of(chart, group, position);
        apply(chart, outcomes, (Extent){group->junction, member.far_end, member.cover}, NONE,
              member.item);
        if (outcomes.count == 0) {
            note(chart, MET_CLASH, (Pair){NONE, member.item}, group->links.items[position].step,
                 NONE, NONE);
        }
        return outcomes.count > 0;
    }
    spend(chart, 1 + other->members.count);
    for (uint32_t i = 0; i < other->members.count; i++) {
        const Member *partner = &other->members.items[i];
        const uint32_t cover = join(chart, &member, partner);
        if (cover == NONE && !chart->is_traced) {
            continue;
        }
        const Range outcomes = outcomes_of(chart, group, position);
        const Member *left = group->is_finished ? partner : &member;
        const Member *right = group->is_finished ? &member : partner;
        if (outcomes.count == 0 || cover == NONE) {
            note(chart, outcomes.count == 0 ? MET_CLASH : MET_OVERLAP,
                 (Pair){left->item, right->item}, group->links.items[position].step, NONE, NONE);
            if (chart->is_traced) {
                continue;
            }
            return false;
        }
        apply(chart, outcomes, (Extent){left->far_end, right->far_end, cover}, left->item,
              right->item);
    }
    return true;
}

/* The agenda is a stack: a term that grows without end then meets its limit at once. */
void chart_run(Chart *chart) {
    while (chart->agenda.count > 0) {
        chart->current = vector_pop(&chart->agenda);
        const Item item = chart->items.items[chart->current];
        if (item.is_combined) {
            continue; /* it was found again with a shorter text */
        }
        if (chart->beam.width > 0 && !beam_admits(chart, chart->current)) {
            continue;
        }
        chart->items.items[chart->current].is_combined = true;
        note(chart, MET_TAKEN, (Pair){NONE, chart->current}, NONE, NONE, NONE);
        const Member member = {chart->current, item.far_end, item.cover,
                               item.cover == EMPTY_COVER || chart->is_language
                                   ? 0
                                   : cover_summary(chart->covers, item.cover)};
        Group *group = item.group;
        vector_push(chart->arena, &group->members, member);
        uint32_t kept = 0;
        for (uint32_t i = 0; i < group->links.count; i++) {
            if (follow_link(chart, group, i, member)) {
                group->links.items[kept++] = group->links.items[i];
            }
        }
        group->links.count = kept;
    }
    chart->current = NONE;
}

uint32_t chart_add_goal(Chart *chart, uint32_t end, uint32_t cover) {
    const CompiledGrammar *grammar = chart->grammar;
    const uint32_t wanted = grammar->steps.items[GOAL_STEP].key;
    const uint32_t count = chart->items.count;
    const Input *input = chart->combiner->input;
    uint32_t goal = NONE;
    for (uint32_t i = 0; i < count; i++) {
        const Item item = chart->items.items[i];
        const bool is_whole = input->costs != NULL
                                  ? cover_exhausts(chart->covers, item.cover, input->required)
                                  : item.cover == cover || chart->is_language;
        if (item.far_end != end || !is_whole || !item.group->is_finished ||
            item.group->junction != 0) {
            continue;
        }
        const uint32_t key = chart->combiner->states.items[item.group->state].key;
        if (key >= grammar->first_helper_key ||
            (key != wanted && key != KEY_ANY && wanted != KEY_ANY)) {
            continue;
        }
        const Range outcomes = combine(chart->combiner, GOAL_STEP, NONE, item.group->state);
        if (outcomes.count > 0 &&
            cover_join(chart->covers, item.cover,
                       chart->combiner->analysis->outcomes.items[outcomes.first].closed) != NONE) {
            goal =
                goal != NONE ? goal : add_item(chart, (Item){item.group, end, cover, NONE, true});
            add_edge(chart, goal, (ChartEdge){outcomes.first, NONE, i, NONE});
        }
    }
    return goal;
}
