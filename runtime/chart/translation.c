/* What users read off a translation forest. */
#include "runtime/chart/translate.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char *describe(const Provenance *provenance, uint32_t label, Arena *arena,
                            Location *location) {
    const Translation *translation = (const Translation *)provenance;
    if (label == NONE) {
        return NULL;
    }
    const Rule *rule = used_rule(translation, label);
    Text text = {.arena = arena};
    *location = rule->location;
    if (rule->name != NO_SYMBOL) {
        return symbol_text(arena_context(arena), rule->name);
    }
    sync_print_rule(&text, translation->uses.items[label].transducer->source, rule);
    return text_string(&text);
}

static Symbol name(const Provenance *provenance, uint32_t label) {
    return label == NONE ? NO_SYMBOL
                         : term_name(used_rule((const Translation *)provenance, label)->mother);
}

uint32_t tail_of_daughter(const Translation *translation, uint32_t label, uint32_t daughter) {
    const NumberSlice output =
        rule_yield(used_rule(translation, label), declared_side(translation, SIDE_OUTPUT));
    uint32_t position = 0;
    for (uint32_t i = 0; output.items[i] != make_link(daughter, 0); i++) {
        position += makes_tail(output.items[i]);
    }
    return position;
}

static YieldToken link_to_tail(const Translation *translation, uint32_t label, YieldToken link) {
    return make_link(tail_of_daughter(translation, label, link_daughter(link)),
                     link_component(link));
}

void link_to_tails(const Translation *translation, uint32_t label, Yield *yield, uint32_t first) {
    for (uint32_t i = first, next = 0; i < yield->count; i++) {
        if (makes_tail(yield->items[i])) {
            yield->items[i] = make_link(next++, 0);
        } else if (token_kind(yield->items[i]) == YIELD_LINK) {
            yield->items[i] = link_to_tail(translation, label, yield->items[i]);
        }
    }
}

/* A word's tag is the label above it, or else the rule's state. Brackets are dropped. */
static void turn_into_tags(Arena *arena, Yield *yield, uint32_t first, Symbol state) {
    Symbols labels = {0};
    uint32_t kept = first;
    for (uint32_t i = first; i < yield->count; i++) {
        const YieldToken token = yield->items[i];
        if (token_kind(token) == YIELD_OPEN) {
            vector_push(arena, &labels, token_value(token));
        } else if (token_kind(token) == YIELD_CLOSE) {
            labels.count -= labels.count > 0;
        } else {
            yield->items[kept++] =
                token_kind(token) != YIELD_WORD
                    ? token
                    : make_token(YIELD_WORD, labels.count > 0 ? vector_last(&labels) : state);
        }
    }
    yield->count = kept;
}

/* Returns how many of the edge's tails it has mentioned. */
static uint32_t add_rule_yield(const Translation *translation, uint32_t label, Aspect aspect,
                               Arena *arena, Yield *yield) {
    const Rule *rule = used_rule(translation, label);
    const NumberSlice output = rule_yield(rule, declared_side(translation, SIDE_OUTPUT));
    const bool leaves_speak = aspect.side == SIDE_OUTPUT && !aspect.has_tags;
    const uint32_t first = yield->count;
    transducer_yield(arena, translation->uses.items[label].transducer, rule,
                     (Aspect){.side = declared_side(translation, aspect.side),
                              .has_brackets = aspect.has_brackets || aspect.has_tags},
                     yield);
    if (leaves_speak) {
        link_to_tails(translation, label, yield, first);
    }
    for (uint32_t i = first; i < yield->count && !leaves_speak; i++) {
        if (token_kind(yield->items[i]) == YIELD_LINK) {
            yield->items[i] = link_to_tail(translation, label, yield->items[i]);
        }
    }
    if (aspect.has_tags) {
        turn_into_tags(arena, yield, first, term_name(rule->mother));
    }
    uint32_t position = 0;
    for (uint32_t i = 0; i < output.count; i++) {
        if (token_kind(output.items[i]) == YIELD_WORD && !leaves_speak) {
            vector_push(arena, yield, position);
        }
        position += makes_tail(output.items[i]);
    }
    return position;
}

static void yield_of_edge(const Provenance *provenance, const Edge *edge, Aspect aspect,
                          Arena *arena, Yield *yield) {
    if (edge_word(edge) != NO_SYMBOL && aspect.side == SIDE_OUTPUT && !aspect.has_tags) {
        vector_push(arena, yield, make_token(YIELD_WORD, edge_word(edge)));
    }
    for (uint32_t i = edge->label == NONE ? 0
                                          : add_rule_yield((const Translation *)provenance,
                                                           edge->label, aspect, arena, yield);
         i < edge->tail_count; i++) {
        vector_push(arena, yield, make_token(YIELD_LINK, i));
    }
}

static uint32_t words_in(NumberSlice side) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < side.count; i++) {
        count += token_kind(side.items[i]) == YIELD_WORD;
    }
    return count;
}

Symbol glue_feature(Context *context, Symbol feature) {
    const char *name = symbol_text(context, feature);
    return strncmp(name, UNNAMED_FEATURE, strlen(UNNAMED_FEATURE)) == 0
               ? symbol_format(context, "GlueModel_%s", name + strlen(UNNAMED_FEATURE))
               : feature;
}

static void measure(const Provenance *provenance, const Edge *edge, Arena *arena,
                    NamedValues *values) {
    const Translation *translation = (const Translation *)provenance;
    if (edge->own.vector != 0) {
        const NamedValues *values_read = &translation->vectors.items[edge->own.vector - 1];
        for (uint32_t i = 0; i < values_read->count; i++) {
            vector_push(arena, values, values_read->items[i]);
        }
    }
    if (edge->label == NONE) {
        return;
    }
    const Rule *rule = used_rule(translation, edge->label);
    const uint32_t length = words_in(rule_yield(rule, declared_side(translation, SIDE_OUTPUT)));
    for (uint32_t i = 0; i < rule->value_count; i++) {
        vector_push(arena, values, rule->values[i]);
        if (translation->uses.items[edge->label].transducer == translation->glue) {
            vector_last(values).name = glue_feature(arena_context(arena), rule->values[i].name);
        }
    }
    if (rule->name != NO_SYMBOL) {
        vector_push(arena, values, (NamedValue){rule->name, 1});
    }
    vector_push(arena, values, (NamedValue){translation->rule_count, 1});
    if (length > 0) {
        vector_push(arena, values, (NamedValue){translation->word_penalty, length / -M_LN10});
    }
}

static RuleFace face(const Provenance *provenance, uint32_t label, Arena *arena) {
    Context *context = arena_context(arena);
    const Rule *rule = used_rule((const Translation *)provenance, label);
    const NumberSlice output =
        rule_yield(rule, declared_side((const Translation *)provenance, SIDE_OUTPUT));
    Text words = {.arena = arena};
    for (uint32_t i = 0; i < output.count; i++) {
        if (token_kind(output.items[i]) == YIELD_WORD) {
            text_format(&words, "%s%s", words.count == 0 ? "" : " ",
                        symbol_text(context, token_value(output.items[i])));
        }
    }
    return (RuleFace){
        symbol_of(context, describe(provenance, label, arena, &(Location){0})),
        words.count == 0 ? NO_SYMBOL : symbol_of(context, text_string(&words)),
        term_child_count(rule->daughters) == 0,
    };
}

static const Forest *with_categories(Arena *arena, const Forest *forest) {
    return translation_has_features(translation_of(forest)) && forest->node_count > 0
               ? translation_with_features(arena, forest, true)
               : forest;
}

const ProvenanceClass translation_class = {describe, name, yield_of_edge,
                                           measure,  face, with_categories};

const Term *translation_tree(Arena *arena, const Forest *forest, Derivation derivation, Side side) {
    Yield yield = {0};
    derivation_yield(arena, forest, derivation, (Aspect){.side = side, .has_brackets = true},
                     &yield, NULL);
    const Translation *translation = translation_of(forest);
    if (yield.count == 1 &&
        translation->uses.items[0].transducer->source->kind == GRAMMAR_OF_TREES) {
        return term_copy(arena, &(Term){TERM_CONSTANT, 0, token_value(yield.items[0]), 1});
    }
    return tree_of_yield(arena, &yield, translation->goal);
}

static const Forest *first_ancestor(const Forest *forest) {
    while (forest->parent != NULL) {
        forest = forest->parent;
    }
    return forest;
}

static void print_rule_name(Text *text, const Translation *translation, uint32_t label) {
    const Context *context = arena_context(text->arena);
    const Rule *rule = used_rule(translation, label);
    if (rule->name != NO_SYMBOL) {
        text_add(text, symbol_text(context, rule->name));
    } else if (rule->location.source != NULL) {
        text_format(text, "%s:%u", symbol_text(context, term_name(rule->mother)),
                    locate(rule->location).line);
    } else {
        text_add(text, FEATURE_PASS_THROUGH);
    }
}

/* Daughters come in the order of the rule's first side, so both directions give the same text. */
void translation_print_rules(Text *text, const Forest *forest, Derivation derivation) {
    Arena *scratch = arena_open(forest->context);
    const Translation *translation = translation_of(forest);
    derivation = base_derivation(scratch, forest, derivation);
    forest = first_ancestor(forest);
    const uint32_t *ends = derivation_ends(scratch, forest, derivation);
    Numbers waiting = {0}; /* positions; NONE is a closing bracket, and NONE - 1 a comma */
    vector_push(scratch, &waiting, forest->edges[derivation.items[0]].label == NONE ? 1 : 0);
    while (waiting.count > 0) {
        const uint32_t position = vector_pop(&waiting);
        if (position >= derivation.count) {
            text_add(text, position == NONE ? ")" : ", ");
            continue;
        }
        const uint32_t label = forest->edges[derivation.items[position]].label;
        const Rule *rule = used_rule(translation, label);
        print_rule_name(text, translation, label);
        text_add(text, term_child_count(rule->daughters) > 0 ? "(" : "");
        for (uint32_t link = term_child_count(rule->daughters); link-- > 0;) {
            uint32_t daughter = position + 1;
            for (uint32_t i = tail_of_daughter(translation, label, link); i > 0; i--) {
                daughter = ends[daughter];
            }
            vector_push(scratch, &waiting,
                        link + 1 == term_child_count(rule->daughters) ? NONE : NONE - 1);
            vector_push(scratch, &waiting, daughter);
        }
    }
    arena_close(scratch);
}

/* By position in the derivation: the positions in the text of that rule's own words. */
static Index index_words(Arena *arena, const Forest *forest, Derivation derivation, Side side) {
    Yield yield = {0};
    Numbers sayers = {0};
    Pairs words = {0};
    derivation_yield(arena, forest, derivation, (Aspect){.side = side, .has_tags = true}, &yield,
                     &sayers);
    for (uint32_t i = 0; i < sayers.count; i++) {
        vector_push(arena, &words, (Pair){sayers.items[i], i});
    }
    return index_build(arena, &words, derivation.count);
}

static int compare_pairs(const void *left, const void *right) {
    const Pair *first = left;
    const Pair *second = right;
    if (first->key != second->key) {
        return first->key < second->key ? -1 : 1;
    }
    return (first->value > second->value) - (first->value < second->value);
}

Pairs translation_alignment(Arena *arena, const Forest *forest, Derivation derivation) {
    const Translation *translation = translation_of(forest);
    const Index inputs = index_words(arena, forest, derivation, SIDE_INPUT);
    const Index outputs = index_words(arena, forest, derivation, SIDE_OUTPUT);
    Pairs links = {0};
    vector_reserve(arena, &links, 1);
    for (uint32_t i = 0; i < derivation.count; i++) {
        const NumberSlice from = index_get(&inputs, i);
        const NumberSlice to = index_get(&outputs, i);
        if (from.count == 0 || to.count == 0) {
            continue;
        }
        const NumberSlice given = rule_yield(
            used_rule(translation, base_edge(forest, &forest->edges[derivation.items[i]])->label),
            ALIGNMENT);
        for (uint32_t j = 0; j < given.count; j += 2) {
            vector_push(arena, &links,
                        (Pair){from.items[given.items[j + translation->input]],
                               to.items[given.items[j + 1 - translation->input]]});
        }
        for (uint32_t j = 0; j < from.count * to.count && given.count == 0; j++) {
            vector_push(arena, &links, (Pair){from.items[j / to.count], to.items[j % to.count]});
        }
    }
    stable_sort(links.items, links.count, sizeof(Pair), compare_pairs);
    return links;
}
