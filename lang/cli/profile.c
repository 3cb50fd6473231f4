/* The table that `--profile` prints. It counts steps, so it is the same on every machine. */
#include "lang/cli/cli.h"
#include "runtime/base/queue.h"

#include <inttypes.h>

enum { SHOWN_RULES = 15 };

void print_profile(const Invocation *invocation, const CompiledGrammar *grammar) {
    Arena *scratch = arena_open(invocation->context);
    Queued *order = arena_array(scratch, Queued, grammar->rules.count);
    double all = 0;
    for (RuleId i = 0; i < grammar->rules.count; i++) {
        const bool is_own = i != GOAL_RULE && !grammar->rules.items[i].is_promotion;
        order[i] = (Queued){is_own ? (double)invocation->costs[i].steps : 0, i};
        all += order[i].priority;
    }
    queued_sort(order, grammar->rules.count);
    fflush(stdout);
    fprintf(stderr, "%6s %10s %10s %10s  rule\n", "steps", "tried", "unified", "used");
    for (uint32_t i = 0; i < SHOWN_RULES && i < grammar->rules.count && order[i].priority > 0;
         i++) {
        const RuleCost *cost = &invocation->costs[order[i].number];
        const Rule *rule = grammar->rules.items[order[i].number].declaration;
        const char *place = rule->location.source == NULL
                                ? ""
                                : format_string(scratch, " (%s:%u)", rule->location.source->name,
                                                locate(rule->location).line);
        fprintf(stderr, "%5.1f%% %10" PRIu64 " %10" PRIu64 " %10" PRIu64 "  %s\n",
                100 * order[i].priority / all, cost->tries, cost->successes, cost->uses,
                printable(scratch, slice_of(format_string(scratch, "%s%s",
                                                          rule_describe(scratch, rule), place))));
    }
    arena_close(scratch);
}
