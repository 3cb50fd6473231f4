/* Hands a combiner's memo on from one parse to the next with the same grammar. */
#include "runtime/chart/combiner.h"

/* A memo that outgrows this, or an eighth of the budget, is dropped, so memory stays flat. */
enum { LARGEST_MEMO = 24 << 20 };

static Memo *memo_create(Arena *arena) {
    Memo *memo = arena_new(arena, Memo);
    *memo = (Memo){
        .arena = arena,
        .state_numbers = {.arena = arena},
        .snapshots = {.arena = arena},
        .signatures = {.arena = arena},
        .choices = {.arena = arena},
        .expectation_numbers = {.arena = arena},
        .result_numbers = {.arena = arena},
        .list_numbers = {.arena = arena},
        .subsumptions = {.arena = arena},
    };
    const Signature open = signature_open();
    intern(&memo->signatures, &open, sizeof open);
    return memo;
}

/* In generation a state depends on the input, and with companions an outcome does. */
static bool can_last(const Combiner *combiner) {
    const SearchOptions *options = combiner->options;
    const Ignored ignored = options->ignored;
    return combiner->input->kind == INPUT_SENTENCE && (options->filters & FILTER_MEMO) != 0 &&
           !combiner->grammar->has_companions && !options->ignores_tests &&
           options->most_penalty == 0 && ignored.feature == NO_SYMBOL && !ignored.arguments &&
           !ignored.all_features;
}

/* This runs when the combiner's arena closes. */
static void put_back(void *resource) {
    const Combiner *combiner = resource;
    Memo *memo = combiner->memo;
    if (memo == NULL) {
        return;
    }
    const size_t size = arena_size(memo->arena);
    if (memo->epoch != combiner->context->epoch || size > LARGEST_MEMO ||
        size > combiner->context->limits.memory / 8) {
        arena_close(memo->arena);
        return;
    }
    Shelf *shelf = combiner->grammar->memos;
    memo->choices = combiner->matcher.heap.new_choices;
    arena_close(shelf->slots[SHELF_SIZE - 1].arena);
    memmove(shelf->slots + 1, shelf->slots, (SHELF_SIZE - 1) * sizeof *shelf->slots);
    shelf->slots[0].arena = memo->arena;
    shelf->slots[0].memo = memo;
}

static Memo *take_from_shelf(const Combiner *combiner) {
    Shelf *shelf = combiner->grammar->memos;
    const Precision wanted = combiner->precision;
    for (size_t i = 0; i < SHELF_SIZE; i++) {
        Memo *memo = shelf->slots[i].memo;
        if (memo != NULL && memo->filters == combiner->options->filters &&
            memo->precision.shown == wanted.shown && memo->precision.nesting == wanted.nesting &&
            memo->precision.is_coarse == wanted.is_coarse &&
            memo->precision.keeps_roots == wanted.keeps_roots) {
            memmove(shelf->slots + i, shelf->slots + i + 1,
                    (SHELF_SIZE - 1 - i) * sizeof *shelf->slots);
            memset(&shelf->slots[SHELF_SIZE - 1], 0, sizeof *shelf->slots);
            if (memo->epoch == combiner->context->epoch) {
                return memo;
            }
            arena_close(memo->arena);
            break;
        }
    }
    return NULL;
}

void combiner_take_memo(Combiner *combiner) {
    if (!can_last(combiner)) {
        combiner->memo = memo_create(combiner->arena);
        return;
    }
    arena_defer(combiner->arena, put_back, combiner);
    Memo *memo = take_from_shelf(combiner);
    if (memo == NULL) {
        memo = memo_create(arena_open(combiner->context));
        memo->is_lasting = true;
        memo->filters = combiner->options->filters;
        memo->precision = combiner->precision;
        memo->epoch = combiner->context->epoch;
        arena_keep(memo->arena);
    }
    combiner->memo = memo;
    combiner->matcher.heap.new_choices = memo->choices;
}
