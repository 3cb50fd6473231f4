/* How the edges that the chart makes are read. Their input and their output are the same words. */
#include "runtime/chart/analysis.h"

static const Rule *rule_of_label(const Analysis *analysis, uint32_t label) {
    const uint32_t rule = label == NONE ? NONE : analysis->outcomes.items[label].rule;
    return rule == NONE || rule == GOAL_RULE ? NULL : &analysis->grammar->rules.items[rule];
}

static const char *describe(const void *maker, uint32_t label, Arena *arena, Location *location) {
    const Rule *rule = rule_of_label(maker, label);
    if (rule == NULL) {
        return NULL;
    }
    *location = rule->declaration->location;
    return declaration_describe(arena, rule->declaration);
}

static Symbol name(const void *maker, uint32_t label) {
    const Analysis *analysis = maker;
    const Rule *rule = rule_of_label(analysis, label);
    if (rule == NULL || rule->is_helper) {
        return NO_SYMBOL;
    }
    const Symbol written = term_name(rule->declaration->mother);
    return written != NO_SYMBOL ? written : symbol_of(analysis->forest->context, "_");
}

/* An entry has a tag, and so has a rule with only words. */
static Symbol tag_of(const Analysis *analysis, uint32_t label) {
    const Rule *rule = rule_of_label(analysis, label);
    if (rule == NULL || rule->is_helper || !declaration_is_lexical(rule->declaration)) {
        return NO_SYMBOL;
    }
    return name(analysis, label);
}

static void spell(const void *maker, const Edge *edge, Aspect aspect, Arena *arena,
                  Pieces *pieces) {
    const Symbol label = aspect.has_brackets ? name(maker, edge->label) : NO_SYMBOL;
    if (label != NO_SYMBOL) {
        vector_push(arena, pieces, make_piece(PIECE_OPEN, label));
    }
    const Symbol word = aspect.has_tags ? tag_of(maker, edge->label) : edge->word;
    if (word != NO_SYMBOL) {
        vector_push(arena, pieces, make_piece(PIECE_WORD, word));
    }
    for (uint32_t i = 0; i < edge->tail_count; i++) {
        vector_push(arena, pieces, make_piece(PIECE_LINK, i));
    }
    if (label != NO_SYMBOL) {
        vector_push(arena, pieces, make_piece(PIECE_CLOSE, 0));
    }
}

static void measure(const void *maker, const Edge *edge, Arena *arena, NamedValues *values) {
    const Rule *rule = rule_of_label(maker, edge->label);
    for (uint32_t i = 0; rule != NULL && !rule->is_helper && i < rule->declaration->value_count;
         i++) {
        vector_push(arena, values, rule->declaration->values[i]);
    }
}

const EdgeReader analysis_reader = {describe, name, spell, measure};
