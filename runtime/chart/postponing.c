/*
 * Most rules that a typed category could begin never find their next daughter, and to begin one
 * costs a unification and a copy. So an item waits until some category that starts where it ends
 * passes the quick check for that daughter. This does what a key daughter does, from either side.
 */
#include "runtime/chart/chart.h"

/* In place of the last sleeper of a rule at a vertex. */
#define AWAKE (NONE - 1)

bool chart_postpones(Chart *chart, DottedId dotted, ItemId item) {
    const CompiledGrammar *grammar = chart->grammar;
    if (!chart->postpones || !grammar->dotted_rules.items[dotted].can_wait) {
        return false;
    }
    uint32_t *last = table_at(&chart->last_sleepers, chart->items.items[item].extent.to, dotted);
    if (*last == AWAKE) {
        return false;
    }
    vector_push(chart->arena, &chart->sleepers, (Pair){item, *last});
    *last = chart->sleepers.count - 1;
    const NumberSlice next = index_get(&grammar->children, dotted);
    for (uint32_t i = 0; i < next.count; i++) {
        vector_push(chart->arena, &chart->wanted_keys,
                    grammar->dotted_rules.items[next.items[i]].key);
    }
    return true;
}

void chart_wake(Chart *chart, const Group *group) {
    const NumberSlice rules = combiner_rules_before(chart->combiner, group->state);
    spend_steps(chart->context, &chart->combiner->steps, rules.count);
    for (uint32_t i = 0; i < rules.count; i++) {
        uint32_t *last = table_at(&chart->last_sleepers, group->vertex, rules.items[i]);
        uint32_t sleeper = *last;
        *last = AWAKE;
        for (; sleeper < AWAKE; sleeper = chart->sleepers.items[sleeper].value) {
            const ItemId item = chart->sleepers.items[sleeper].key;
            chart_apply(chart, NONE, NONE, item,
                        combine(chart->combiner, rules.items[i], NONE,
                                chart->items.items[item].group->state));
        }
    }
}
