#include "runtime/chart/transducer.h"

#include "runtime/grammar/flatten.h"

#include <math.h>

enum { KNOWN_STATE, KNOWN_LINK, KNOWN_FEATURE };

static void note_symbol(Transducer *transducer, Symbols *symbols, uint32_t kind, Symbol symbol) {
    uint32_t *place = table_at(&transducer->known, kind, symbol);
    if (*place == NONE) {
        *place = symbols->count;
        vector_push(transducer->arena, symbols, symbol);
    }
}

static void survey_rule(Transducer *transducer, const Rule *rule) {
    for (Side side = SIDE_INPUT; side <= SIDE_OUTPUT; side++) {
        const NumberSlice yield = rule_yield(rule, side);
        for (uint32_t i = 0; i < yield.count; i++) {
            transducer->has_trees[side] |= token_kind(yield.items[i]) == YIELD_OPEN;
            transducer->has_feet |=
                yield.items[i] == GAP_TOKEN || yield.items[i] >> COMPONENT_SHIFT == 1;
        }
    }
    transducer->has_features |= rule->mother->size > 1 || rule->test != NULL ||
                                rule->daughters->size > 1 + term_child_count(rule->daughters);
    for (uint32_t i = 0; i < rule->value_count; i++) {
        note_symbol(transducer, &transducer->features, KNOWN_FEATURE, rule->values[i].name);
    }
    if (rule->name != NO_SYMBOL) {
        note_symbol(transducer, &transducer->features, KNOWN_FEATURE, rule->name);
    }
    for_each_child (daughter, rule->daughters) {
        note_symbol(transducer, &transducer->linked, KNOWN_LINK, term_name(daughter));
    }
    note_symbol(transducer, &transducer->states, KNOWN_STATE, term_name(rule->mother));
}

static RuleList distinct_rules(Arena *arena, const Grammar *source) {
    Arena *scratch = arena_open(arena_context(arena));
    FlatRules flat = {0};
    for (uint32_t i = 0; i < source->rules.count; i++) {
        vector_push(scratch, &flat, flat_rule_of(source->rules.items[i], source->rules.items[i]));
    }
    merge_duplicates(scratch, &flat, false);
    RuleList rules = {0};
    for (uint32_t i = 0; i < flat.count; i++) {
        Rule *rule = arena_copy(arena, flat.items[i].declaration, sizeof(Rule));
        rule->score = flat.items[i].has_weight ? log(flat.items[i].weight) : rule->score;
        vector_push(arena, &rules, rule);
    }
    arena_close(scratch);
    return rules;
}

void transducer_add_fan_outs(const Transducer *transducer, FanOuts *fan_outs) {
    const RuleList *rules = &transducer->rules;
    for (uint32_t i = 0; i < 2 * rules->count; i++) {
        const Rule *rule = rules->items[i % rules->count];
        for (Side side = SIDE_INPUT; side <= SIDE_OUTPUT; side++) {
            const NumberSlice yield = rule_yield(rule, side);
            if (i < rules->count) { /* mothers come first, so that a wrong link gets the blame */
                fan_outs_add(fan_outs, rule->mother, side,
                             (FanOut){count_components(yield), rule->location});
            } else {
                fan_outs_add_daughters(fan_outs, rule->daughters, yield, side, rule->location);
            }
        }
    }
}

Transducer *transducer_create(Arena *arena, const Grammar *source, const SearchOptions *options) {
    Transducer *transducer = arena_new(arena, Transducer);
    *transducer =
        (Transducer){arena,
                     source,
                     source->keeps_duplicates ? source->rules : distinct_rules(arena, source),
                     .known = {.arena = arena},
                     .options = *options,
                     .fan_outs = {arena, {.arena = arena}, .grammar = NULL},
                     .has_features = source->defaults.count > 0};
    for (uint32_t i = 0; i < transducer->rules.count; i++) {
        survey_rule(transducer, transducer->rules.items[i]);
    }
    if (transducer->has_feet) {
        transducer_add_fan_outs(transducer, &transducer->fan_outs);
    }
    return transducer;
}

Symbol transducer_start(const Transducer *transducer) {
    const Term *start = transducer->source->start.term;
    return start != NULL                   ? term_name(start)
           : transducer->states.count == 0 ? NO_SYMBOL
                                           : transducer->states.items[0];
}

bool transducer_has_state(const Transducer *transducer, Symbol state) {
    return table_get(&transducer->known, KNOWN_STATE, state) != NONE;
}

void transducer_yield(Arena *arena, const Transducer *transducer, const Rule *rule, Aspect aspect,
                      Yield *yield) {
    const bool is_wrapped = aspect.has_brackets && !transducer->has_trees[aspect.side] &&
                            transducer->source->kind != GRAMMAR_OF_TREES;
    const NumberSlice side = rule_yield(rule, aspect.side);
    if (is_wrapped) {
        vector_push(arena, yield, make_token(YIELD_OPEN, term_name(rule->mother)));
    }
    for (uint32_t i = 0; i < side.count; i++) {
        if (aspect.has_brackets || token_kind(side.items[i]) < YIELD_OPEN ||
            side.items[i] == GAP_TOKEN) {
            vector_push(arena, yield, side.items[i]);
        }
    }
    if (is_wrapped) {
        vector_push(arena, yield, make_token(YIELD_CLOSE, 0));
    }
}

/* What stands after a state's foot is a head of its own. */
static Symbol head_of(Context *context, const Term *state, uint32_t component) {
    return component == 0 ? term_name(state)
                          : symbol_format(context, "%s, after its foot",
                                          symbol_text(context, term_name(state)));
}

const Patterns *transducer_patterns(Transducer *transducer, Aspect aspect) {
    Patterns *known = &transducer->patterns[aspect.side][aspect.has_brackets];
    if (known->items != NULL) {
        return known;
    }
    Arena *arena = transducer->arena;
    Context *context = arena_context(arena);
    Patterns patterns = {0};
    Yield yield = {0};
    vector_reserve(arena, &patterns, transducer->rules.count);
    for (uint32_t i = 0; i < transducer->rules.count; i++) {
        const Rule *rule = transducer->rules.items[i];
        yield.count = 0;
        transducer_yield(arena, transducer, rule, aspect, &yield);
        for (uint32_t j = 0; j < yield.count; j++) {
            const YieldToken link = yield.items[j];
            if (token_kind(link) == YIELD_LINK) {
                yield.items[j] = head_of(context, term_child(rule->daughters, link_daughter(link)),
                                         link_component(link));
            }
        }
        const NumberSlice kept = {arena_copy(arena, yield.items, yield.count * sizeof(YieldToken)),
                                  yield.count};
        for (uint32_t component = count_components(kept); component-- > 0;) {
            const NumberSlice own = yield_component(kept, component);
            vector_push(
                arena, &patterns,
                (Pattern){own.items, own.count, head_of(context, rule->mother, component), i});
        }
    }
    if (transducer->has_feet) {
        symbols_keep(context);
    }
    patterns_sort(&patterns);
    *known = patterns;
    return known;
}
