/*
 * Lets a parse that has failed go on past a clash of types. Each pair of neighbours that did not
 * combine is unified again forgivingly. If little was wrong, the result is added with a penalty,
 * and the chart runs on as usual. A derivation of the goal then shows a fault whose repair alone
 * would make the sentence parse. The cost is one unification for each pair of items.
 */
#include "runtime/chart/chart.h"
#include "runtime/grammar/type_tests.h"

/* One value can lie on several paths of the quick check. */
enum { MOST_CONFLICTS = 4, LONGEST_CHAIN = 5 };

typedef struct {
    Coverage coverage;       /* first, so that the chart's pointer to it leads here */
    Table penalties, chains; /* by new item: what was forgiven in it, and the rules with one
                                daughter above that */
    Chart *chart;
    uint32_t item_count; /* before any was mended */
    uint32_t most;       /* the highest penalty for an item */
} Mender;

static const State *state_of(const Chart *chart, ItemId item) {
    return &chart->combiner->memo->states.items[chart->items.items[item].group->state];
}

static void try_daughter(const Mender *mender, DottedId dotted, ItemId left, ItemId right) {
    Chart *chart = mender->chart;
    Combiner *combiner = chart->combiner;
    if (chart->grammar->dotted_rules.items[dotted].key != state_of(chart, right)->key) {
        return;
    }
    const Expectation expectation = *combiner_expectation(
        combiner, dotted, left == NONE ? NONE : chart->items.items[left].group->state);
    spend_steps(chart->context, &combiner->steps, 10);
    if (count_conflicts(
            chart->grammar->quick_check.tests, combiner_signature(combiner, expectation.signature),
            combiner_signature(combiner, state_of(chart, right)->signature)) <= MOST_CONFLICTS) {
        chart_apply(chart, expectation.number, left, right,
                    combine_forgivingly(combiner, expectation.number,
                                        chart->items.items[right].group->state, mender->most));
    }
}

static void try_rules(const Mender *mender, NumberSlice dotted, ItemId left, ItemId right) {
    for (uint32_t i = 0; i < dotted.count; i++) {
        try_daughter(mender, dotted.items[i], left, right);
    }
}

static void mend_pairs(const Mender *mender) {
    Chart *chart = mender->chart;
    Pairs ends = {0};
    for (ItemId item = 0; item < mender->item_count; item++) {
        if (!chart->items.items[item].group->is_passive) {
            vector_push(chart->arena, &ends, (Pair){chart->items.items[item].extent.to, item});
        }
    }
    const Index active = index_build(chart->arena, &ends, chart->lattice->finals.count);
    for (ItemId right = 0; right < mender->item_count; right++) {
        if (!chart->items.items[right].group->is_passive ||
            state_of(chart, right)->word != NO_SYMBOL) {
            continue;
        }
        try_rules(mender, index_get(&chart->grammar->first_dotted, state_of(chart, right)->key),
                  NONE, right);
        const NumberSlice before = index_get(&active, chart->items.items[right].extent.from);
        for (uint32_t i = 0; i < before.count; i++) {
            try_rules(
                mender,
                index_get(&chart->grammar->children, state_of(chart, before.items[i])->dotted),
                before.items[i], right);
        }
    }
}

/* The combiner remembers what the goal forgave, so that is then found in the usual way. */
static void mend_goal(const Mender *mender) {
    Chart *chart = mender->chart;
    const ExpectationId goal = combiner_expectation(chart->combiner, DOTTED_GOAL, NONE)->number;
    for (ItemId i = 0; i < chart->items.count; i++) {
        const Item *item = &chart->items.items[i];
        if (item->group->is_passive && state_of(chart, i)->key < chart->grammar->first_helper_key &&
            chart->coverage->finish(chart, &item->extent) == 0) {
            combine_forgivingly(chart->combiner, goal, item->group->state, mender->most);
        }
    }
}

static uint32_t noted(const Table *table, ItemId item) {
    const uint32_t number = table_get(table, item, 0);
    return number == NONE ? 0 : number;
}

/* What was forgiven can be just what kept a rule from applying to its own result without end. */
static bool admit(Chart *chart, Member *member) {
    Mender *mender = (Mender *)chart->coverage;
    uint32_t least = NONE;
    uint32_t chain = 0;
    for (uint32_t at = chart->items.items[member->item].last_edge; at != NONE;
         at = chart->edges.items[at].previous) {
        const ChartEdge edge = chart->edges.items[at];
        const uint32_t penalty = chart->combiner->analysis->outcomes.items[edge.outcome].penalty +
                                 noted(&mender->penalties, edge.left) +
                                 noted(&mender->penalties, edge.right);
        if (penalty <= least) {
            least = penalty;
            chain = edge.left == NONE ? noted(&mender->chains, edge.right) + 1 : 0;
        }
    }
    *table_at(&mender->penalties, member->item, 0) = least;
    *table_at(&mender->chains, member->item, 0) = chain;
    return least <= mender->most && chain <= LONGEST_CHAIN;
}

ItemId chart_mend(Chart *chart) {
    Mender *mender = arena_new(chart->arena, Mender);
    *mender = (Mender){*chart->coverage,        {.arena = chart->arena},
                       {.arena = chart->arena}, chart,
                       chart->items.count,      chart->combiner->options->most_penalty};
    assert(mender->coverage.admit == NULL);
    mender->coverage.admit = admit;
    chart->coverage = &mender->coverage;
    mend_pairs(mender);
    chart_run(chart);
    mend_goal(mender);
    return chart_add_goal(chart);
}
