/* Makes the chart's groups, and works out whom each may combine with. */
#include "runtime/chart/chart.h"

/* Besides its own key, each category is filed under this one where some have no known name. */
#define EVERY_KEY NONE

typedef VECTOR(Kind *) Kinds;

/* The kinds that want one key at one junction, and those that have it. */
typedef struct Meeting {
    uint32_t number;
    Kinds sides[2]; /* by whether they are finished */
} Meeting;

static void spend(Chart *chart, uint64_t steps) {
    spend_steps(chart->context, &chart->combiner->steps, steps);
}

static Meeting *meeting_at(Chart *chart, uint32_t junction, uint32_t key) {
    uint32_t *number = table_at(&chart->meeting_numbers, junction, key);
    if (*number == NONE) {
        *number = chart->meetings.count;
        vector_push(chart->arena, &chart->meetings, arena_new(chart->arena, Meeting));
        vector_last(&chart->meetings)->number = *number;
    }
    return chart->meetings.items[*number];
}

static void link_to_all(Chart *chart, Kind *kind, const Kinds *others) {
    const Signature *own = combiner_signature(chart->combiner, kind->signature);
    spend(chart, others->count);
    for (uint32_t i = 0; i < others->count; i++) {
        Kind *other = others->items[i];
        if (signatures_agree(own, combiner_signature(chart->combiner, other->signature))) {
            vector_push(chart->arena, &kind->partners, other);
            vector_push(chart->arena, &other->partners, kind);
        }
    }
}

static bool may_meet_any(const CompiledGrammar *grammar, uint32_t key) {
    return grammar->has_open_names && key < grammar->first_helper_key;
}

static Kind *kind_for(Chart *chart, const Group *group, uint32_t key, uint32_t signature) {
    const bool side = group->is_finished;
    Meeting *meeting = meeting_at(chart, group->junction, key);
    uint32_t *number = table_at(&chart->kind_numbers, 2 * meeting->number + side, signature);
    if (*number != NONE) {
        return chart->kinds.items[*number];
    }
    Kind *kind = arena_new(chart->arena, Kind);
    kind->signature = signature;
    *number = chart->kinds.count;
    vector_push(chart->arena, &chart->kinds, kind);
    vector_push(chart->arena, &meeting->sides[side], kind);
    if (key != KEY_ANY) {
        link_to_all(chart, kind, &meeting->sides[!side]);
    }
    if (key == KEY_ANY || may_meet_any(chart->grammar, key)) {
        Meeting *every = meeting_at(chart, group->junction, EVERY_KEY);
        vector_push(chart->arena, &every->sides[side], kind);
        link_to_all(
            chart, kind,
            &(key == KEY_ANY ? every : meeting_at(chart, group->junction, KEY_ANY))->sides[!side]);
    }
    return kind;
}

static void make_offer(Chart *chart, Group *group, uint32_t key, uint32_t signature,
                       uint32_t want) {
    Kind *kind = kind_for(chart, group, key, signature);
    vector_push(chart->arena, &group->kinds, (Membership){kind, kind->offers.count});
    vector_push(chart->arena, &kind->offers, (Offer){UINT64_MAX, group, want});
}

static bool is_live(const Chart *chart, uint32_t step) {
    return chart->combiner->live_steps == NULL || bits_has(chart->combiner->live_steps, step);
}

bool is_expected(const Chart *chart, uint32_t step, uint32_t junction) {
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

static void add_openings(Chart *chart, Group *group, uint32_t key, uint32_t signature) {
    const NumberSlice steps = index_get(&chart->grammar->first_steps, key);
    Combiner *combiner = chart->combiner;
    spend(chart, steps.count);
    for (uint32_t i = 0; i < steps.count; i++) {
        const uint32_t step = steps.items[i];
        if (is_live(chart, step) && is_expected(chart, step, group->junction)) {
            const Want *want = combiner_want(combiner, step, NONE);
            if (signatures_agree(combiner_signature(combiner, want->signature),
                                 combiner_signature(combiner, signature))) {
                vector_push(chart->arena, &group->openings, (Opening){step, {NONE, 0}});
            }
        }
    }
}

static void introduce_finished(Chart *chart, Group *group, State state) {
    make_offer(chart, group, state.key, state.signature, NONE);
    Kind *kind = vector_last(&group->kinds).kind;
    if (kind->first_steps != NULL) {
        vector_reserve(chart->arena, &group->openings, kind->first_steps->count);
        for (uint32_t i = 0; i < kind->first_steps->count; i++) {
            vector_push(chart->arena, &group->openings,
                        (Opening){kind->first_steps->items[i], {NONE, 0}});
        }
        return;
    }
    add_openings(chart, group, state.key, state.signature);
    if (state.key == KEY_ANY) {
        for (uint32_t key = KEY_ANY + 1; key < chart->grammar->first_helper_key; key++) {
            add_openings(chart, group, key, state.signature);
        }
    } else if (may_meet_any(chart->grammar, state.key)) {
        add_openings(chart, group, KEY_ANY, state.signature);
    }
    /* In parsing, what is expected at a junction is not always known yet. */
    if (chart->combiner->input->kind != INPUT_SENTENCE) {
        Numbers *steps = arena_new(chart->arena, Numbers);
        for (uint32_t i = 0; i < group->openings.count; i++) {
            vector_push(chart->arena, steps, group->openings.items[i].step);
        }
        kind->first_steps = steps;
    }
}

static void introduce_unfinished(Chart *chart, Group *group, State state) {
    const NumberSlice steps = index_get(&chart->grammar->children, state.step);

    spend(chart, steps.count);
    for (uint32_t i = 0; i < steps.count; i++) {
        const uint32_t step = steps.items[i];
        const uint32_t key = chart->grammar->steps.items[step].key;
        if (is_live(chart, step) && is_possible(chart, key, group->junction)) {
            const Want *want = combiner_want(chart->combiner, step, group->state);
            make_offer(chart, group, key, want->signature, want->number);
            vector_push(chart->arena, &chart->wanted_keys, key);
        }
    }
}

Group *group_at(Chart *chart, uint32_t state_number, uint32_t junction) {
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
