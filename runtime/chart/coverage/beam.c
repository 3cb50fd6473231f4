/* Generation under a beam: of the items with one state and one size, only the best by the rules'
 * weights go on. */
#include "runtime/chart/chart.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
    uint32_t size; /* how much of the input an item covers */
    double score;  /* of its best derivation so far */
} Prospect;

/* The items of one group and size that have gone on. */
typedef struct {
    uint32_t count;
    uint64_t *covered;
} Bin;

typedef struct Beam {
    VECTOR(Prospect) prospects; /* by item */
    Table bin_numbers;          /* by group and size */
    VECTOR(Bin) bins;
} Beam;

Beam *beam_create(Arena *arena) {
    return arena_copy(arena, &(Beam){.bin_numbers = {.arena = arena}}, sizeof(Beam));
}

uint32_t beam_note_edge(Chart *chart, ItemId item, ChartEdge edge) {
    Beam *beam = chart->beam;
    const InputKind kind = chart->combiner->input->kind;
    const uint32_t rule =
        edge.outcome == NONE ? NONE : chart->combiner->analysis->outcomes.items[edge.outcome].rule;
    Prospect prospect = {edge.outcome == NONE && kind == INPUT_WORDS, 0};
    if (rule != NONE) {
        prospect = (Prospect){
            kind == INPUT_MEANING ? chart->grammar->rules.items[rule].predicate_count : 0,
            chart->grammar->rules.items[rule].score};
    }
    const uint32_t tails[] = {edge.left, edge.right};
    for (size_t i = 0; i < COUNT_OF(tails); i++) {
        if (tails[i] != NONE) {
            prospect.size += beam->prospects.items[tails[i]].size;
            prospect.score += beam->prospects.items[tails[i]].score;
        }
    }
    if (item == beam->prospects.count) {
        vector_push(chart->arena, &beam->prospects, prospect);
    }
    beam->prospects.items[item].score = fmax(beam->prospects.items[item].score, prospect.score);
    return prospect.size;
}

/* Past the width, an item still goes on if it alone covers some of the input: it may be needed. */
bool beam_admits(Chart *chart, uint32_t item) {
    Beam *beam = chart->beam;
    const Counters *counters = &chart->combiner->input->counters;
    uint32_t *number =
        table_at(&beam->bin_numbers, chart->items.items[item].group->number, chart->size);
    if (*number == NONE) {
        *number = beam->bins.count;
        vector_push(chart->arena, &beam->bins,
                    (Bin){0, arena_array(chart->arena, uint64_t, counters->width)});
    }
    Bin *bin = &beam->bins.items[*number];
    const bool is_admitted =
        counters_add_to(counters, chart->items.items[item].extent.rest, bin->covered) ||
        bin->count < chart->combiner->options->beam;
    bin->count += is_admitted;
    chart->is_pruned |= !is_admitted;
    return is_admitted;
}

static int compare_prospects(const void *left, const void *right, void *data) {
    const Prospect *prospects = data;
    const uint32_t first = *(const uint32_t *)left;
    const uint32_t second = *(const uint32_t *)right;
    if (prospects[first].score != prospects[second].score) {
        return prospects[first].score < prospects[second].score ? -1 : 1;
    }
    return first < second ? -1 : 1;
}

void beam_sort_agenda(Chart *chart) {
    if (chart->agenda.count > 1) {
        stable_sort_with(chart->agenda.items, chart->agenda.count, sizeof(ItemId),
                         compare_prospects, chart->beam->prospects.items);
    }
}
