/* How the edges that the chart makes are read. Their input and their output are the same words. */
#include "runtime/chart/analysis.h"

static const CompiledRule *rule_of_label(const Analysis *analysis, uint32_t label) {
    const uint32_t rule = label == NONE ? NONE : analysis->outcomes.items[label].rule;
    return rule == NONE || rule == GOAL_RULE ? NULL : &analysis->grammar->rules.items[rule];
}

static const char *describe(const Provenance *provenance, uint32_t label, Arena *arena,
                            Location *location) {
    const CompiledRule *rule = rule_of_label((const Analysis *)provenance, label);
    if (rule == NULL) {
        return NULL;
    }
    *location = rule->declaration->location;
    return rule_describe(arena, rule->declaration);
}

/* A category of several types goes by their greatest lower bound. */
static Symbol name_of_mother(const Analysis *analysis, const Term *mother) {
    const Types *types = analysis->grammar->store.types;
    if (mother->kind != TERM_BOTH || types == NULL) {
        return term_name(mother);
    }
    TypeId meet = TOP_TYPE;
    for_each_child (part, mother) {
        meet = meet == NONE ? NONE : type_meet(types, meet, type_named(types, term_name(part)));
    }
    return meet == NONE || meet == TOP_TYPE ? term_name(mother) : types->items[meet].name;
}

static Symbol name(const Provenance *provenance, uint32_t label) {
    const Analysis *analysis = (const Analysis *)provenance;
    const CompiledRule *rule = rule_of_label(analysis, label);
    if (rule == NULL || rule->is_helper) {
        return NO_SYMBOL;
    }
    const Symbol written = name_of_mother(analysis, rule->declaration->mother);
    return written != NO_SYMBOL ? written : symbol_of(analysis->forest->context, "_");
}

/* An entry has a tag, and so has a rule with only words. */
static Symbol tag_of(const Analysis *analysis, uint32_t label) {
    const CompiledRule *rule = rule_of_label(analysis, label);
    if (rule == NULL || rule->is_helper || !rule_is_lexical(rule->declaration)) {
        return NO_SYMBOL;
    }
    return name(&analysis->provenance, label);
}

static void yield_of_edge(const Provenance *provenance, const Edge *edge, Aspect aspect,
                          Arena *arena, Yield *yield) {
    const Symbol label = aspect.has_brackets ? name(provenance, edge->label) : NO_SYMBOL;
    if (label != NO_SYMBOL) {
        vector_push(arena, yield, make_token(YIELD_OPEN, label));
    }
    const Symbol word =
        aspect.has_tags ? tag_of((const Analysis *)provenance, edge->label) : edge_word(edge);
    if (word != NO_SYMBOL) {
        vector_push(arena, yield, make_token(YIELD_WORD, word));
    }
    /* A tree has its daughters in the rule's order, wherever their words stand. */
    const NumberSlice links =
        aspect.has_brackets ? (NumberSlice){0} : edge_arrangement(provenance, edge);
    numbers_append(arena, yield, links.items, links.count);
    for (uint32_t i = 0; i < edge->tail_count && links.count == 0; i++) {
        vector_push(arena, yield, make_token(YIELD_LINK, i));
    }
    if (label != NO_SYMBOL) {
        vector_push(arena, yield, make_token(YIELD_CLOSE, 0));
    }
}

static void measure(const Provenance *provenance, const Edge *edge, Arena *arena,
                    NamedValues *values) {
    const CompiledRule *rule = rule_of_label((const Analysis *)provenance, edge->label);
    for (uint32_t i = 0; rule != NULL && !rule->is_helper && i < rule->declaration->value_count;
         i++) {
        vector_push(arena, values, rule->declaration->values[i]);
    }
}

static void add_skeleton(Text *text, const Term *daughters) {
    for_each_child (daughter, daughters) {
        if (daughter->kind == TERM_WORD) {
            text_add(text, " ");
            text_add_quoted(text, symbol_slice(arena_context(text->arena), daughter->symbol));
        } else if (daughter->kind >= TERM_SEQUENCE) {
            add_skeleton(text, daughter);
        } else {
            text_format(text, " %s",
                        term_name(daughter) == NO_SYMBOL
                            ? "_"
                            : symbol_text(arena_context(text->arena), term_name(daughter)));
        }
    }
}

/* Without a name of its own, an entry goes by its category, and a rule by its categories' names. */
static Symbol shown_name(const Analysis *analysis, uint32_t label, bool is_lexical, Arena *arena) {
    const Rule *declaration = rule_of_label(analysis, label)->declaration;
    Text text = {.arena = arena};
    if (declaration->name != NO_SYMBOL) {
        return declaration->name;
    }
    if (is_lexical) {
        Term *category =
            arena_copy(arena, declaration->mother, declaration->mother->size * sizeof(Term));
        for (Term *node = category; node < term_after(category); node++) {
            node->symbol = node->kind == TERM_VARIABLE ? NO_SYMBOL : node->symbol;
        }
        term_print(&text, category);
    } else {
        text_format(&text, "%s ->",
                    symbol_text(arena_context(arena), name(&analysis->provenance, label)));
        add_skeleton(&text, declaration->daughters);
    }
    return symbol_of(arena_context(arena), text_string(&text));
}

static RuleFace face(const Provenance *provenance, uint32_t label, Arena *arena) {
    const Analysis *analysis = (const Analysis *)provenance;
    const Rule *declaration = rule_of_label(analysis, label)->declaration;
    const bool is_lexical = declaration->is_entry || rule_is_lexical(declaration);
    Text words = {.arena = arena};
    for_each_child (daughter, declaration->daughters) {
        if (daughter->kind == TERM_WORD) {
            text_format(&words, "%s%s", words.count == 0 ? "" : " ",
                        symbol_text(arena_context(arena), daughter->symbol));
        }
    }
    return (RuleFace){
        shown_name(analysis, label, is_lexical, arena),
        words.count == 0 ? NO_SYMBOL : symbol_of(arena_context(arena), text_string(&words)),
        is_lexical,
    };
}

NumberSlice said_by_edge(const Analysis *analysis, const Edge *edge) {
    const Outcome *outcome = edge->label == NONE ? NULL : &analysis->outcomes.items[edge->label];
    if (outcome == NULL || outcome->matches == NONE) {
        return (NumberSlice){0};
    }
    return (NumberSlice){analysis->matches.items + outcome->matches, outcome->match_count};
}

const ProvenanceClass analysis_class = {describe, name, yield_of_edge,
                                        measure,  face, analysis_with_categories};
