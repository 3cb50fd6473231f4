/*
 * Parsing with gaps, where an item covers a tuple of spans. An extent has the first span, and
 * `rest` is the number of the whole tuple if there are more. Items still meet at a vertex where a
 * rule puts their first spans side by side; all others meet at ANYWHERE.
 */
#include "runtime/chart/chart.h"

#include <math.h>

NumberSlice extent_spans(const Chart *chart, const Extent *extent) {
    _Static_assert(offsetof(Extent, to) == sizeof(VertexId), "a span is two vertices in a row");
    return extent->rest == EMPTY_COVERAGE ? (NumberSlice){(const uint32_t *)extent, 2}
                                          : interned_numbers(&chart->tuples, extent->rest - 1);
}

/* Vertices are in topological order, so spans on one path cannot overlap. */
static bool has_overlap(const Numbers *spans) {
    for (uint32_t i = 2; i < spans->count; i += 2) {
        for (uint32_t j = 0; j < i; j += 2) {
            if (spans->items[i] < spans->items[j + 1] && spans->items[j] < spans->items[i + 1]) {
                return true;
            }
        }
    }
    return false;
}

/* Puts the components of the tails together as the yield says, if the neighbours touch. */
static bool arrange(Chart *chart, YieldId number, const NumberSlice *tails, Extent *joined) {
    const NumberSlice yield = interned_numbers(&chart->grammar->yields, number - 1);
    Numbers *spans = &chart->spans;
    spans->count = 0;
    for (uint32_t i = 0; i < yield.count; i++) {
        const YieldToken token = yield.items[i];
        if (token == GAP_TOKEN) {
            continue;
        }
        assert(2 * link_component(token) < tails[link_daughter(token)].count);
        const VertexId *span =
            &tails[link_daughter(token)].items[2 * (size_t)link_component(token)];
        if (i == 0 || yield.items[i - 1] == GAP_TOKEN) {
            numbers_append(chart->arena, spans, span, 2);
        } else if (vector_last(spans) == span[0]) {
            vector_last(spans) = span[1];
        } else {
            return false;
        }
    }
    if (has_overlap(spans)) {
        return false;
    }
    *joined = (Extent){spans->items[0], spans->items[1],
                       spans->count == 2 ? 0 : 1 + intern_numbers(&chart->tuples, spans)};
    return true;
}

static bool join(Chart *chart, ExpectationId expectation, const Extent *left, const Extent *right,
                 Extent *joined) {
    const DottedId dotted = chart->combiner->memo->expectations.items[expectation].dotted;
    const YieldId yield = chart->grammar->dotted_rules.items[dotted].yield;
    return yield == CONCATENATION ||
           arrange(chart, yield,
                   (NumberSlice[]){extent_spans(chart, left), extent_spans(chart, right)}, joined);
}

/* A rule's first daughter is joined with nothing, so its components are arranged here. */
static Encounter complete(Chart *chart, const Outcome *outcome, Extent *extent) {
    const DottedRule *dotted = &chart->grammar->dotted_rules.items[outcome->dotted];
    const Extent daughter = *extent;
    return dotted->parent != DOTTED_ROOT || dotted->yield == CONCATENATION ||
                   arrange(chart, dotted->yield, (NumberSlice[]){extent_spans(chart, &daughter)},
                           extent)
               ? MET_BUILT
               : MET_OVERLAP;
}

const Coverage tuple_coverage = {span_fill, join, complete, span_place, NULL, span_finish};
