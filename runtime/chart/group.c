/* Makes the chart's groups, and works out whom each may combine with. */
#include "runtime/chart/chart.h"

/* Besides its own key, each category is filed under this one where some have no known name. */
#define EVERY_KEY NONE

typedef VECTOR(QuickCheckClass *) Classes;

/* The classes that want one key at one vertex, and those that have it. */
typedef struct ChartCell {
    uint32_t number;
    Classes sides[2]; /* by whether they are passive */
} ChartCell;

static void spend(Chart *chart, uint64_t steps) {
    spend_steps(chart->context, &chart->combiner->steps, steps);
}

static ChartCell *cell_at(Chart *chart, uint32_t vertex, uint32_t key) {
    uint32_t *number = table_at(&chart->cell_numbers, vertex, key);
    if (*number == NONE) {
        *number = chart->cells.count;
        vector_push(chart->arena, &chart->cells, arena_new(chart->arena, ChartCell));
        vector_last(&chart->cells)->number = *number;
    }
    return chart->cells.items[*number];
}

static void link_to_all(Chart *chart, QuickCheckClass *class, const Classes *others) {
    const Signature *own = combiner_signature(chart->combiner, class->signature);
    spend(chart, others->count);
    for (uint32_t i = 0; i < others->count; i++) {
        QuickCheckClass *other = others->items[i];
        if (signatures_agree(&chart->grammar->quick_check, own,
                             combiner_signature(chart->combiner, other->signature))) {
            vector_push(chart->arena, &class->partners, other);
            vector_push(chart->arena, &other->partners, class);
        }
    }
}

bool may_meet_any(const CompiledGrammar *grammar, KeyId key) {
    return grammar->has_open_names && key < grammar->first_helper_key &&
           !(has_gaps(grammar) && bits_has(grammar->gapped_keys, key));
}

static QuickCheckClass *class_for(Chart *chart, const Group *group, VertexId vertex, uint32_t key,
                                  uint32_t signature) {
    const bool side = group->is_passive;
    ChartCell *cell = cell_at(chart, vertex, key);
    uint32_t *number = table_at(&chart->class_numbers, 2 * cell->number + side, signature);
    if (*number != NONE) {
        return chart->classes.items[*number];
    }
    QuickCheckClass *class = arena_new(chart->arena, QuickCheckClass);
    class->signature = signature;
    *number = chart->classes.count;
    vector_push(chart->arena, &chart->classes, class);
    vector_push(chart->arena, &cell->sides[side], class);
    if (key != KEY_ANY) {
        link_to_all(chart, class, &cell->sides[!side]);
    }
    if (key == KEY_ANY || may_meet_any(chart->grammar, key)) {
        ChartCell *every = cell_at(chart, vertex, EVERY_KEY);
        vector_push(chart->arena, &every->sides[side], class);
        link_to_all(chart, class,
                    &(key == KEY_ANY ? every : cell_at(chart, vertex, KEY_ANY))->sides[!side]);
    }
    return class;
}

static void add_entry(Chart *chart, Group *group, VertexId vertex, uint32_t key, uint32_t signature,
                      uint32_t expectation) {
    QuickCheckClass *class = class_for(chart, group, vertex, key, signature);
    vector_push(chart->arena, &group->classes, (Membership){class, class->entries.count});
    vector_push(chart->arena, &class->entries, (ClassEntry){UINT64_MAX, group, expectation});
}

static bool is_live(const Chart *chart, uint32_t dotted) {
    return chart->combiner->live_dotted == NULL || bits_has(chart->combiner->live_dotted, dotted);
}

bool is_expected(const Chart *chart, uint32_t dotted, uint32_t vertex) {
    const uint64_t *expected = chart->vertices[vertex].expected;
    if (expected == NULL) {
        return true;
    }
    const NumberSlice mothers = index_get(&chart->grammar->mothers, dotted);
    for (uint32_t i = 0; i < mothers.count; i++) {
        if (bits_has(expected, mothers.items[i])) {
            return true;
        }
    }
    return false;
}

static bool is_possible(const Chart *chart, uint32_t key, uint32_t number) {
    const Vertex *vertex = &chart->vertices[number];
    if (vertex->possible == NULL) {
        return true;
    }
    return key >= chart->grammar->first_word_key
               ? numbers_contain(&vertex->next_words, key)
               : bits_has(vertex->possible, key) || bits_has(chart->grammar->nullable, key);
}

static void add_openings(Chart *chart, Group *group, uint32_t key, uint32_t signature) {
    const NumberSlice steps = combiner_openings(chart->combiner, key, signature);
    spend(chart, 1 + steps.count);
    for (uint32_t i = 0; i < steps.count; i++) {
        if (is_expected(chart, steps.items[i], group->vertex)) {
            vector_push(chart->arena, &group->openings, (Opening){steps.items[i], {NONE, 0}});
        }
    }
}

static void introduce_passive(Chart *chart, Group *group, State state) {
    if (chart->coverage == &tuple_coverage) {
        add_entry(chart, group, ANYWHERE, state.key, state.signature, NONE);
    }
    add_entry(chart, group, group->vertex, state.key, state.signature, NONE);
    add_openings(chart, group, state.key, state.signature);
    if (state.key == KEY_ANY) {
        for (uint32_t key = KEY_ANY + 1; key < chart->grammar->first_helper_key; key++) {
            if (may_meet_any(chart->grammar, key)) {
                add_openings(chart, group, key, state.signature);
            }
        }
    } else if (may_meet_any(chart->grammar, state.key)) {
        add_openings(chart, group, KEY_ANY, state.signature);
    }
}

static void introduce_active(Chart *chart, Group *group, State state) {
    const NumberSlice steps = index_get(&chart->grammar->children, state.dotted);

    spend(chart, steps.count);
    for (uint32_t i = 0; i < steps.count; i++) {
        const uint32_t dotted = steps.items[i];
        const uint32_t key = chart->grammar->dotted_rules.items[dotted].key;
        if (is_live(chart, dotted) && is_possible(chart, key, group->vertex)) {
            const Expectation *expectation =
                combiner_expectation(chart->combiner, dotted, group->state);
            const bool is_apart = chart->grammar->dotted_rules.items[dotted].is_apart &&
                                  chart->coverage == &tuple_coverage;
            add_entry(chart, group, is_apart ? ANYWHERE : group->vertex, key,
                      expectation->signature, expectation->number);
            vector_push(chart->arena, &chart->wanted_keys, key);
        }
    }
}

Group *group_at(Chart *chart, uint32_t state_number, uint32_t vertex) {
    uint32_t *number = table_at(&chart->group_numbers, state_number, vertex);
    if (*number != NONE) {
        return chart->groups.items[*number];
    }
    const State state = chart->combiner->memo->states.items[state_number];
    Group *group = arena_new(chart->arena, Group);
    *group = (Group){.number = chart->groups.count,
                     .state = state_number,
                     .vertex = vertex,
                     .is_passive = state.dotted == NONE};
    *number = group->number;
    vector_push(chart->arena, &chart->groups, group);
    if (group->is_passive) {
        introduce_passive(chart, group, state);
    } else {
        introduce_active(chart, group, state);
    }
    return group;
}
