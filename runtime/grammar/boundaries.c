#include "runtime/grammar/boundaries.h"

/* The pieces that stand side by side in a larger one. */
typedef struct {
    PieceId whole;
    uint32_t first, count; /* among the parts */
} Row;

typedef struct {
    Arena *scratch;
    const CompiledGrammar *grammar;
    PieceId *first_piece;
    VECTOR(Row) rows;
    Numbers parts;
} Survey;

static NumberSlice step_yield(const CompiledGrammar *grammar, DottedId dotted) {
    static const YieldToken in_order[] = {0, 1};
    const DottedRule *step = &grammar->dotted_rules.items[dotted];
    return step->yield != CONCATENATION
               ? interned_numbers(&grammar->yields, step->yield - 1)
               : (NumberSlice){in_order, step->parent == DOTTED_ROOT ? 1 : 2};
}

static uint32_t number_pieces(Survey *survey) {
    const CompiledGrammar *grammar = survey->grammar;
    const uint32_t count = grammar->keys.count + grammar->dotted_rules.count;
    uint32_t *fan_outs = survey->first_piece;
    for (uint32_t i = 0; i < count; i++) {
        fan_outs[i] = i <= grammar->keys.count + DOTTED_GOAL
                          ? 1
                          : count_components(step_yield(grammar, i - grammar->keys.count));
    }
    for (RuleId i = GOAL_RULE + 1; i < grammar->rules.count; i++) {
        const CompiledRule *rule = &grammar->rules.items[i];
        fan_outs[rule->key] = fan_outs[grammar->keys.count + rule->last_dotted];
    }
    uint32_t total = 0;
    for (uint32_t i = 0; i <= count; i++) {
        const uint32_t own = fan_outs[i];
        survey->first_piece[i] = total;
        total += own;
    }
    return total;
}

static void add_part(Survey *survey, PieceId whole, PieceId part, bool is_first) {
    if (is_first) {
        vector_push(survey->scratch, &survey->rows, (Row){whole, survey->parts.count, 0});
    }
    vector_push(survey->scratch, &survey->parts, part);
    vector_last(&survey->rows).count++;
}

static void list_rows(Survey *survey) {
    const CompiledGrammar *grammar = survey->grammar;
    const PieceId *of_key = survey->first_piece;
    const PieceId *of_dotted = of_key + grammar->keys.count;
    for (DottedId dotted = DOTTED_GOAL + 1; dotted < grammar->dotted_rules.count; dotted++) {
        const DottedRule *step = &grammar->dotted_rules.items[dotted];
        const NumberSlice yield = step_yield(grammar, dotted);
        PieceId whole = of_dotted[dotted];
        for (uint32_t i = 0; i < yield.count; i++) {
            const YieldToken token = yield.items[i];
            if (token == GAP_TOKEN) {
                whole++;
                continue;
            }
            const bool is_own = step->parent == DOTTED_ROOT || link_daughter(token) == 1;
            add_part(survey, whole,
                     (is_own ? of_key[step->key] : of_dotted[step->parent]) + link_component(token),
                     i == 0 || yield.items[i - 1] == GAP_TOKEN);
        }
    }
    for (RuleId i = GOAL_RULE + 1; i < grammar->rules.count; i++) {
        const CompiledRule *rule = &grammar->rules.items[i];
        for (uint32_t j = 0; of_key[rule->key] + j < of_key[rule->key + 1]; j++) {
            add_part(survey, of_key[rule->key] + j, of_dotted[rule->last_dotted] + j, true);
        }
    }
}

static const uint64_t *find_empty_pieces(const Survey *survey, uint32_t count) {
    uint64_t *empty = bits_create(survey->scratch, count);
    Pairs uses = {0};
    uint32_t *filled = arena_array(survey->scratch, uint32_t, survey->rows.count);
    for (uint32_t i = 0; i < survey->rows.count; i++) {
        for (uint32_t j = 0; j < survey->rows.items[i].count; j++) {
            vector_push(survey->scratch, &uses,
                        (Pair){survey->parts.items[survey->rows.items[i].first + j], i});
        }
    }
    const Index rows = index_build(survey->scratch, &uses, count);
    Numbers stack = {0};
    vector_push(survey->scratch, &stack,
                survey->first_piece[survey->grammar->keys.count + DOTTED_ROOT]);
    bits_add(empty, stack.items[0]);
    while (stack.count > 0) {
        const NumberSlice own = index_get(&rows, vector_pop(&stack));
        for (uint32_t i = 0; i < own.count; i++) {
            const Row *row = &survey->rows.items[own.items[i]];
            if (++filled[own.items[i]] == row->count && bits_add(empty, row->whole)) {
                vector_push(survey->scratch, &stack, row->whole);
            }
        }
    }
    return empty;
}

const Boundaries *boundaries_create(Arena *arena, Arena *scratch, const CompiledGrammar *grammar) {
    if (!has_gaps(grammar) || grammar->has_open_names) {
        return NULL;
    }
    Survey survey = {.scratch = scratch,
                     .grammar = grammar,
                     .first_piece = arena_array(
                         arena, PieceId, grammar->keys.count + grammar->dotted_rules.count + 1)};
    const uint32_t count = number_pieces(&survey);
    list_rows(&survey);
    const uint64_t *empty = find_empty_pieces(&survey, count);
    uint64_t *lexical = bits_create(scratch, count);
    for (KeyId key = grammar->first_lexical_key; key < grammar->first_word_key; key++) {
        if (!bits_has(grammar->gapped_keys, key)) {
            bits_add(lexical, survey.first_piece[key]);
        }
    }
    Pairs begins = {0};
    Pairs follows = {0};
    Pairs ends = {0};
    for (const Row *row = survey.rows.items; row != vector_end(&survey.rows); row++) {
        const PieceId *parts = survey.parts.items + row->first;
        for (uint32_t i = 0; i < row->count && (i == 0 || bits_has(empty, parts[i - 1])); i++) {
            vector_push(scratch, &begins, (Pair){parts[i], row->whole});
        }
        for (uint32_t i = 1; i < row->count; i++) {
            vector_push(scratch, &follows, (Pair){parts[i], parts[i - 1]});
            if (bits_has(empty, parts[i])) {
                vector_push(scratch, &ends, (Pair){parts[i], parts[i - 1]});
            }
        }
        /* The search stops above the lexicon, whose size must not matter. */
        if (!bits_has(lexical, row->whole)) {
            vector_push(scratch, &ends, (Pair){row->whole, parts[row->count - 1]});
        }
    }
    Boundaries *boundaries = arena_new(arena, Boundaries);
    *boundaries =
        (Boundaries){survey.first_piece, count, index_build(arena, &begins, count),
                     index_build(arena, &follows, count), index_build(arena, &ends, count)};
    return boundaries;
}

const uint64_t *find_endings(Arena *arena, const CompiledGrammar *grammar, NumberSlice next_words,
                             bool is_final) {
    const Boundaries *boundaries = grammar->boundaries;
    uint64_t *begun = bits_create(arena, boundaries->piece_count);
    uint64_t *ended = bits_create(arena, boundaries->piece_count);
    Numbers starts = {0};
    Numbers stack = {0};
    for (uint32_t i = 0; i < next_words.count; i++) {
        const PieceId word = first_piece(grammar, next_words.items[i], NONE);
        numbers_append(arena, &starts, &word, bits_add(begun, word));
    }
    if (is_final) {
        const PieceId goal =
            first_piece(grammar, grammar->dotted_rules.items[DOTTED_GOAL].key, NONE);
        numbers_append(arena, &stack, &goal, bits_add(ended, goal));
    }
    while (starts.count > 0) {
        const PieceId piece = vector_pop(&starts);
        const NumberSlice larger = index_get(&boundaries->begins, piece);
        const NumberSlice before = index_get(&boundaries->follows, piece);
        for (uint32_t i = 0; i < larger.count; i++) {
            numbers_append(arena, &starts, &larger.items[i], bits_add(begun, larger.items[i]));
        }
        for (uint32_t i = 0; i < before.count; i++) {
            numbers_append(arena, &stack, &before.items[i], bits_add(ended, before.items[i]));
        }
    }
    index_close(&boundaries->ends, arena, &stack, ended, NULL);
    return ended;
}
