#include "runtime/chart/translate.h"

#include "runtime/base/diagnostic.h"
#include "runtime/forest/product.h"

#include <string.h>

enum { MOST_SETS = 3 };

/* With a beam, a parse is still exact unless it needs more items than this allows. */
enum { LEAST_EXACT_ITEMS = 500000, EXACT_ITEMS_PER_BEAM = 50000 };

/* Where no weights are given, a word is passed through only as a last resort. */
#define PASS_THROUGH_WEIGHT (-100.0)

void prepare_for_sentences(const TranslationSettings *settings) {
    transducer_patterns(settings->main,
                        (Aspect){.side = settings->is_reversed ? SIDE_OUTPUT : SIDE_INPUT});
}

typedef struct {
    Arena *arena, *scratch;
    const Weights *weights;
    Translation *translation;
    Transducer *grammars[MOST_SETS];
    uint32_t grammar_count;
    Table use_numbers, leaves;
    Numbers rule_leaves, linked, tails;
    NamedValues values;
    const Automaton *input;
    NamedValue lattice; /* the name of the input's own score, and its weight */
    Interner arc_keys;  /* by feature vector */
    VECTOR(double) vector_scores;
    Numbers key;
    FanOuts fan_outs;
    ForestBuilder *builder;
    bool is_beamed;
} Translator;

static uint32_t leaf_for(Translator *translator, ForestBuilder *builder, Symbol word) {
    uint32_t *leaf = table_at(&translator->leaves, word, 0);
    if (*leaf == NONE) {
        *leaf = builder_add_node(builder, (Pair){NONE, NONE});
        forest_add_edge(builder,
                        (Edge){.head = *leaf, .label = NONE, .yield = make_token(YIELD_WORD, word)},
                        NULL);
    }
    return *leaf;
}

static uint32_t use_for(Translator *translator, ForestBuilder *builder, uint32_t set,
                        uint32_t number) {
    Translation *translation = translator->translation;
    uint32_t *label = table_at(&translator->use_numbers, set, number);
    if (*label != NONE) {
        return *label;
    }
    *label = translation->uses.count;
    vector_push(translator->arena, &translation->uses,
                (RuleUse){translator->grammars[set], number, translator->rule_leaves.count,
                          CONCATENATION, 0});
    const Rule *rule = used_rule(translation, *label);
    const NumberSlice output = rule_yield(rule, declared_side(translation, SIDE_OUTPUT));
    for (uint32_t i = 0; i < output.count; i++) {
        if (token_kind(output.items[i]) == YIELD_WORD) {
            const uint32_t leaf = leaf_for(translator, builder, token_value(output.items[i]));
            vector_push(translator->scratch, &translator->rule_leaves, leaf);
        }
    }
    if (translation->provenance.yields != NULL) {
        Yield yield = {0};
        transducer_yield(translator->scratch, translator->grammars[set], rule,
                         (Aspect){.side = declared_side(translation, SIDE_OUTPUT)}, &yield);
        link_to_tails(translation, *label, &yield, 0);
        vector_last(&translation->uses).yield =
            is_concatenation(numbers_slice(&yield))
                ? CONCATENATION
                : 1 + intern_numbers(&translation->yields, &yield);
    }
    translator->values.count = 0;
    translation_class.measure(&translation->provenance, &(Edge){.label = *label},
                              translator->scratch, &translator->values);
    vector_last(&translation->uses).score =
        rule->score + weigh_values(translator->weights, &translator->values);
    return *label;
}

/* `linked` has the node for each link, by its number. */
static void add_rule_edge(Translator *translator, ForestBuilder *builder, Edge edge,
                          NumberSlice silent) {
    const Translation *translation = translator->translation;
    const RuleUse *use = &translation->uses.items[edge.label];
    const NumberSlice output =
        rule_yield(used_rule(translation, edge.label), declared_side(translation, SIDE_OUTPUT));
    Numbers *tails = &translator->tails;
    tails->count = 0;
    for (uint32_t i = 0, leaf = use->first_leaf; i < output.count; i++) {
        const YieldKind kind = token_kind(output.items[i]);
        if (makes_tail(output.items[i])) {
            vector_push(translator->scratch, tails,
                        kind == YIELD_LINK ? translator->linked.items[output.items[i]]
                                           : translator->rule_leaves.items[leaf++]);
        }
    }
    numbers_append(translator->scratch, tails, silent.items, silent.count);
    edge.tail_count = tails->count;
    edge.yield = use->yield;
    edge.score += use->score;
    forest_add_edge(builder, edge, tails->items);
}

/* Gives the edge the features of the arcs that it reads. Edges with the same ones share a feature
 * vector. */
static void add_arc_features(Translator *translator, const Match *match, Edge *edge) {
    Translation *translation = translator->translation;
    uint32_t bits[2];
    memcpy(bits, &match->value, sizeof bits);
    translator->key.count = 0;
    numbers_append(translator->scratch, &translator->key, bits, COUNT_OF(bits));
    numbers_append(translator->scratch, &translator->key, match->features.items,
                   match->features.count);
    const uint32_t number = intern_numbers(&translator->arc_keys, &translator->key);
    if (number == translation->vectors.count) {
        NamedValues values = {0};
        for (uint32_t i = 0; i < match->features.count; i++) {
            const NamedValues *own =
                &translator->input->features.items[match->features.items[i] - 1];
            for (uint32_t j = 0; j < own->count; j++) {
                vector_push(translator->arena, &values, own->items[j]);
            }
        }
        vector_push(translator->scratch, &translator->vector_scores,
                    weigh_values(translator->weights, &values) +
                        translator->lattice.value * match->value);
        vector_push(translator->arena, &values,
                    (NamedValue){translator->lattice.name, match->value});
        vector_push(translator->arena, &translation->vectors, values);
    }
    edge->own.vector = number + 1;
    edge->score = translator->vector_scores.items[number];
}

static void add_match(void *data, ForestBuilder *builder, const Match *match) {
    Translator *translator = data;
    Edge edge = {.head = match->head, .label = NONE, .tail_count = match->silent.count};
    if (match->value != 0 || match->features.count > 0) {
        add_arc_features(translator, match, &edge);
    }
    if (match->rule == NONE) {
        forest_add_edge(builder, edge, match->silent.items);
        return;
    }
    edge.label = use_for(translator, builder, match->set, match->rule);
    const NumberSlice input =
        rule_yield(used_rule(translator->translation, edge.label), translator->translation->input);
    vector_reserve(translator->scratch, &translator->linked, match->links.count);
    for (uint32_t i = 0, next = 0; next < match->links.count; i++) {
        if (token_kind(input.items[i]) == YIELD_LINK) {
            translator->linked.items[link_daughter(input.items[i])] = match->links.items[next++];
        }
    }
    add_rule_edge(translator, builder, edge, match->silent);
}

static void yield_of_match(void *data, const Match *match, Arena *arena, Yield *yield) {
    const Translator *translator = data;
    const NumberSlice input = rule_yield(translator->grammars[match->set]->rules.items[match->rule],
                                         translator->translation->input);
    numbers_append(arena, yield, input.items, input.count);
}

static double score_of_rule(void *data, uint32_t set, uint32_t rule) {
    Translator *translator = data;
    const uint32_t label = use_for(translator, translator->builder, set, rule);
    return translator->translation->uses.items[label].score;
}

static uint32_t node_of_state(Table *nodes, ForestBuilder *builder, Symbol state) {
    uint32_t *node = table_at(nodes, state, 0);
    *node = *node != NONE ? *node : builder_add_node(builder, (Pair){NONE, NONE});
    return *node;
}

static uint32_t add_all_rules(Translator *translator, ForestBuilder *builder) {
    Table nodes = {.arena = translator->scratch};
    for (uint32_t set = 0; set < translator->grammar_count; set++) {
        for (uint32_t i = 0; i < translator->grammars[set]->rules.count; i++) {
            const Rule *rule = translator->grammars[set]->rules.items[i];
            translator->linked.count = 0;
            for_each_child (daughter, rule->daughters) {
                vector_push(translator->scratch, &translator->linked,
                            node_of_state(&nodes, builder, term_name(daughter)));
            }
            const uint32_t label = use_for(translator, builder, set, i);
            add_rule_edge(translator, builder,
                          (Edge){.head = node_of_state(&nodes, builder, term_name(rule->mother)),
                                 .label = label},
                          (NumberSlice){0});
        }
    }
    return node_of_state(&nodes, builder, translator->translation->goal);
}

static Symbol choose_goal(Context *context, const TranslationSettings *settings) {
    const Transducer *main = settings->main;
    const Transducer *top = settings->glue != NULL ? settings->glue : main;
    const Symbol goal = transducer_start(top);
    if (goal == NO_SYMBOL) {
        fail(context, FAILURE_ERROR, top->source->location, "this grammar has no rules");
    }
    if (top->source->kind != GRAMMAR_OF_TREES && !transducer_has_state(top, goal) &&
        !transducer_has_state(main, goal)) {
        fail(context, FAILURE_ERROR, top->source->location, "no rule makes the start state '%s'",
             symbol_text(context, goal));
    }
    return goal;
}

/*
 * Words pass through as X, which is cdec's and Joshua's way, or in a grammar without X as anything.
 * A state that no rule makes, such as Joshua's OOV, is there for them too.
 */
static Symbols pass_through_states(Arena *arena, const TranslationSettings *settings) {
    const Transducer *main = settings->main;
    const Symbol by_default = symbol_of(arena_context(arena), "X");
    Symbols states = {0};
    if (settings->passed_state != NO_SYMBOL) {
        vector_push(arena, &states, settings->passed_state);
        return states;
    }
    vector_push(arena, &states, by_default);
    if (!transducer_has_state(main, by_default)) {
        numbers_append(arena, &states, main->states.items, main->states.count);
    }
    const Transducer *glue = settings->glue == NULL ? main : settings->glue;
    const Symbols *const linked[] = {&main->linked, &glue->linked};
    for (size_t set = 0; set < COUNT_OF(linked); set++) {
        for (uint32_t i = 0; i < linked[set]->count; i++) {
            const Symbol state = linked[set]->items[i];
            if (!transducer_has_state(main, state) && !transducer_has_state(glue, state) &&
                !numbers_contain(&states, state)) {
                vector_push(arena, &states, state);
            }
        }
    }
    return states;
}

static Transducer *pass_through_rules(Arena *arena, const TranslationSettings *settings,
                                      const FanOuts *fan_outs, const Automaton *input) {
    const NamedValue feature = {symbol_of(arena_context(arena), FEATURE_PASS_THROUGH), 1};
    const Symbols states = pass_through_states(arena, settings);
    Grammar *grammar = grammar_create(arena, feature.name, NOWHERE);
    grammar->kind = GRAMMAR_SYNCHRONOUS;
    grammar->keeps_duplicates = true;
    Interner seen = {.arena = arena};
    for (uint32_t i = 0; i < input->arcs.count; i++) {
        const YieldToken word = input->arcs.items[i].label;
        const bool is_new =
            token_kind(word) == YIELD_WORD && interner_add(&seen, &word, sizeof word);
        for (uint32_t j = 0; j < states.count && is_new; j++) {
            if (fan_out_of(fan_outs, states.items[j], SIDE_INPUT) +
                    fan_out_of(fan_outs, states.items[j], SIDE_OUTPUT) >
                2) {
                continue; /* a word has no foot */
            }
            grammar_add(grammar, &(Rule){&(Term){TERM_CONSTANT, 0, states.items[j], 1},
                                         &(Term){TERM_SEQUENCE, 0, NO_SYMBOL, 1},
                                         {(YieldToken[]){word, word}, {1, 2, 2}},
                                         .values = &feature,
                                         .value_count = 1});
        }
    }
    Transducer *transducer = transducer_create(arena, grammar, &settings->main->options);
    memcpy(transducer->has_trees, settings->main->has_trees, sizeof transducer->has_trees);
    return transducer;
}

/* Fails unless the grammar and its glue agree on which states have feet. */
static FanOuts find_fan_outs(Arena *arena, const TranslationSettings *settings, Symbol goal) {
    const Transducer *glue = settings->glue;
    FanOuts fan_outs = settings->main->fan_outs;
    if (glue != NULL && (settings->main->has_feet || glue->has_feet)) {
        fan_outs = (FanOuts){arena, .numbers = {.arena = arena}};
        transducer_add_fan_outs(settings->main, &fan_outs);
        transducer_add_fan_outs(glue, &fan_outs);
    }
    fan_outs_check_start(&fan_outs, goal, (glue != NULL ? glue : settings->main)->source->location);
    return fan_outs;
}

/* `task` has just the input. The translator's `input` has at least its words. */
static uint32_t read_input(Translator *translator, ForestBuilder *builder,
                           const TranslationSettings *settings, Intersection task) {
    const Aspect aspect = {.side = translator->translation->input,
                           .has_brackets = task.trees != NULL || task.strings->has_brackets};
    if (settings->passes_through) {
        translator->grammars[translator->grammar_count++] = pass_through_rules(
            translator->arena, settings, &translator->fan_outs, translator->input);
    }
    RuleSet sets[MOST_SETS] = {{0}};
    for (uint32_t i = 0; i < translator->grammar_count; i++) {
        sets[i] = (RuleSet){transducer_patterns(translator->grammars[i], aspect),
                            i == 0 && task.trees == NULL ? settings->max_span : NONE};
    }
    const bool has_feet = translator->translation->provenance.yields != NULL;
    task = (Intersection){sets,
                          translator->grammar_count,
                          translator->translation->goal,
                          task.strings,
                          task.trees,
                          add_match,
                          translator,
                          has_feet ? yield_of_match : NULL,
                          .score_of = score_of_rule};
    /* Feet and features are checked after the parse, so a beam could keep only what fails. */
    if (translator->is_beamed) {
        task.beam = settings->beam;
    } else if (settings->beam != 0 && !has_feet && task.trees == NULL &&
               !translation_has_features(translator->translation)) {
        task.most_items = (uint32_t)fmin(
            fmax(LEAST_EXACT_ITEMS, (double)settings->beam * EXACT_ITEMS_PER_BEAM), INT32_MAX);
    }
    return (has_feet ? intersect_tuples : intersect)(builder, &task);
}

static Forest *translate_input(Arena *arena, const TranslationSettings *settings,
                               const Automaton *input, const TreeAutomaton *trees, bool is_beamed) {
    Context *context = arena_context(arena);
    Translation *translation = arena_new(arena, Translation);
    *translation = (Translation){
        .provenance = {.class = &translation_class},
        .input = settings->is_reversed ? SIDE_OUTPUT : SIDE_INPUT,
        .goal = choose_goal(context, settings),
        .word_penalty = symbol_of(context, FEATURE_WORD_PENALTY),
        .rule_count = symbol_of(context, FEATURE_RULE_COUNT),
        .main = settings->main,
        .glue = settings->glue,
        .yields = {.arena = arena},
    };
    const bool has_feet =
        settings->main->has_feet || (settings->glue != NULL && settings->glue->has_feet);
    translation->provenance.yields = has_feet ? &translation->yields : NULL;
    ForestBuilder builder = {.arena = arena_open(context)};
    Weights *by_default = weights_create(builder.arena);
    weights_set(by_default, slice_of(FEATURE_PASS_THROUGH), PASS_THROUGH_WEIGHT, NOWHERE);
    Translator translator = {
        .arena = arena,
        .scratch = builder.arena,
        .weights = settings->weights != NULL ? settings->weights : by_default,
        .translation = translation,
        .grammars = {settings->main, settings->glue},
        .grammar_count = settings->glue == NULL ? 1 : 2,
        .use_numbers = {.arena = builder.arena},
        .leaves = {.arena = builder.arena},
        .input = input,
        .arc_keys = {.arena = builder.arena},
        .fan_outs = find_fan_outs(builder.arena, settings, translation->goal),
        .builder = &builder,
        .is_beamed = is_beamed,
    };
    const char *lattice = isnan(weight_of(translator.weights, slice_of(LATTICE_COST "0"), NAN))
                              ? FEATURE_LATTICE
                              : LATTICE_COST "0";
    translator.lattice = (NamedValue){symbol_of(context, lattice),
                                      weight_of(translator.weights, slice_of(lattice), 1)};
    const uint32_t root =
        input != NULL
            ? read_input(&translator, &builder, settings,
                         (Intersection){.strings = trees == NULL ? input : NULL, .trees = trees})
            : add_all_rules(&translator, &builder);
    if (root == TOO_MANY_ITEMS) {
        arena_close(builder.arena);
        return translate_input(arena, settings, input, trees, true);
    }
    Forest *forest = input != NULL && !has_feet ? forest_finish(arena, &builder, root)
                                                : forest_finish_trimmed(arena, &builder, root);
    forest->provenance = &translation->provenance;
    forest->is_pruned = is_beamed;
    forest->method = is_beamed ? format_string(arena, "parse with beam %u", settings->beam) : NULL;
    arena_close(builder.arena);
    return translation_has_features(translation) && forest->node_count > 0
               ? translation_with_features(arena, forest, false)
               : forest;
}

Forest *translate(Arena *arena, const TranslationSettings *settings, const Automaton *input) {
    return translate_input(arena, settings, input, NULL, false);
}

Forest *translate_forest(Arena *arena, const TranslationSettings *settings, const Forest *input) {
    Arena *scratch = arena_open(input->context);
    Intersection task = settings->main->has_trees[settings->is_reversed] && input->node_count > 0
                            ? trees_of_forest(scratch, input)
                            : (Intersection){.strings = automaton_of_forest(scratch, input, false)};
    Yield words = {0}; /* that may pass through */
    for (EdgeId i = 0; task.trees != NULL && i < forest_edge_count(input); i++) {
        if (edge_word(&input->edges[i]) != NO_SYMBOL) {
            vector_push(scratch, &words, input->edges[i].yield);
        }
    }
    Forest *forest = translate_input(
        arena, settings, task.trees != NULL ? automaton_of_yield(scratch, &words) : task.strings,
        task.trees, false);
    forest->is_pruned |= input->is_pruned;
    arena_close(scratch);
    return forest;
}

void check_weights(const TranslationSettings *settings, const Automaton *input,
                   bool has_language_model) {
    if (settings->weights == NULL) {
        return;
    }
    Context *context = arena_context(settings->main->arena);
    Arena *scratch = arena_open(context);
    const char *const built_in[] = {FEATURE_WORD_PENALTY, FEATURE_RULE_COUNT, FEATURE_PASS_THROUGH,
                                    FEATURE_LATTICE};
    Symbols features = {0};
    for (size_t i = 0; i < COUNT_OF(built_in); i++) {
        vector_push(scratch, &features, symbol_of(context, built_in[i]));
    }
    const Symbols *own = &settings->main->features;
    numbers_append(scratch, &features, own->items, own->count);
    for (uint32_t i = 0; settings->glue != NULL && i < settings->glue->features.count; i++) {
        vector_push(scratch, &features, glue_feature(context, settings->glue->features.items[i]));
    }
    for (uint32_t i = 0; input != NULL && i < input->features.count; i++) {
        for (uint32_t j = 0; j < input->features.items[i].count; j++) {
            vector_push(scratch, &features, input->features.items[i].items[j].name);
        }
    }
    for (uint32_t i = 0; i < settings->weights->weights.count; i++) {
        const Slice name = feature_name(settings->weights, i);
        if (name.length > strlen(LATTICE_COST) &&
            memcmp(name.start, LATTICE_COST, strlen(LATTICE_COST)) == 0) {
            vector_push(scratch, &features, symbol_intern(context, name.start, name.length));
        }
    }
    weights_check(settings->weights, &features, has_language_model);
    arena_close(scratch);
}

void check_states(const TranslationSettings *settings) {
    const Transducer *main = settings->main;
    const Transducer *const grammars[] = {main, settings->glue == NULL ? main : settings->glue};
    Context *context = arena_context(main->arena);
    Interner reported = {.arena = arena_open(context)};
    for (uint32_t set = 0; set < (settings->glue == NULL ? 1 : 2) && !settings->passes_through;
         set++) {
        for (uint32_t i = 0; i < grammars[set]->rules.count && reported.entries.count < ERROR_LIMIT;
             i++) {
            const Rule *rule = grammars[set]->rules.items[i];
            for_each_child (daughter, rule->daughters) {
                const Symbol state = term_name(daughter);
                if (!transducer_has_state(grammars[0], state) &&
                    !transducer_has_state(grammars[1], state) &&
                    interner_add(&reported, &state, sizeof state)) {
                    warn(context, rule->location, "no rule makes the state '%s'",
                         symbol_text(context, state));
                }
            }
        }
    }
    arena_close(reported.arena);
}

Symbols untranslatable_words(Arena *arena, const TranslationSettings *settings,
                             const Automaton *input) {
    Table known = {.arena = arena};
    const Transducer *transducers[] = {settings->main, settings->glue};
    for (uint32_t i = 0; i < input->arcs.count; i++) {
        *table_at(&known, input->arcs.items[i].label, 0) = false;
    }
    for (size_t set = 0; set < COUNT_OF(transducers) && transducers[set] != NULL; set++) {
        const Transducer *grammar = transducers[set];
        for (uint32_t i = 0; i < grammar->rules.count; i++) {
            const NumberSlice side = rule_yield(grammar->rules.items[i], settings->is_reversed);
            for (uint32_t j = 0; j < side.count; j++) {
                if (table_get(&known, side.items[j], 0) == false) {
                    *table_at(&known, side.items[j], 0) = true;
                }
            }
        }
    }
    Symbols words = {0};
    for (uint32_t i = 0; i < input->arcs.count && !settings->passes_through; i++) {
        const YieldToken label = input->arcs.items[i].label;
        if (token_kind(label) == YIELD_WORD && table_get(&known, label, 0) == false) {
            *table_at(&known, label, 0) = true;
            vector_push(arena, &words, token_value(label));
        }
    }
    return words;
}
