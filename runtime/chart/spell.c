/*
 * Puts the words of the text in a forest that has stems and affixes. A parse knows them from its
 * tokens. Otherwise the forms of each lexical node are found from its entries upward, and the part
 * of the forest that leads to a whole word is copied once for that word. So the chart itself packs
 * all forms with one category, and only those that some sentence has are ever spelt.
 */
#include "runtime/base/diagnostic.h"
#include "runtime/chart/chart.h"

/* A lexical node with one spelling. */
typedef struct {
    NodeId node;
    Symbol spelling;
    uint32_t affixes;
    uint32_t next_of_node, last_source; /* or NONE */
} Form;

/* One way to make a form: an edge, and the form of its tail or NONE. */
typedef struct {
    EdgeId edge;
    uint32_t below, previous;
} FormSource;

typedef struct {
    Arena *arena, *scratch;
    Analysis *analysis;
    const Forest *forest;
    ForestBuilder builder;
    VECTOR(Form) forms;
    VECTOR(FormSource) sources;
    Interner form_numbers;
    uint32_t *first_forms; /* by node */
    Table copies;          /* the nodes for forms, by form and whole word */
    Pairs to_copy;
    uint64_t steps;
} Speller;

static const CompiledRule *rule_of(const Speller *speller, const Edge *edge) {
    const RuleId rule = rule_of_edge(speller->analysis, edge);
    return rule == NONE ? NULL : &speller->analysis->grammar->rules.items[rule];
}

/* The tail that leads to the word which is spelt: a lexical rule's daughter, or an entry's first.
 */
static uint32_t spine_of(const Speller *speller, const Edge *edge) {
    const CompiledRule *rule = rule_of(speller, edge);
    return rule != NULL && rule->declaration->is_lexical ? edge->tail_count - 1 : 0;
}

static NodeId add_node(Speller *speller, NodeId model) {
    if (speller->forest->spans != NULL) {
        vector_push(speller->scratch, &speller->builder.spans, speller->forest->spans[model]);
    }
    return speller->builder.node_count++;
}

/* A leaf of several words gets a tail for the first, and one for the rest. */
static void add_words(Speller *speller, Edge edge, NodeId model, Slice words) {
    Context *context = speller->forest->context;
    const char *space = memchr(words.start, ' ', words.length);
    assert(edge.tail_count == 0);
    if (space == NULL) {
        edge.yield = make_token(YIELD_WORD, symbol_intern(context, words.start, words.length));
        forest_add_edge(&speller->builder, edge, NULL);
        return;
    }
    const NodeId first = add_node(speller, model);
    const NodeId tails[] = {first, add_node(speller, model)};
    const size_t length = (size_t)(space - words.start);
    edge.yield = CONCATENATION;
    edge.tail_count = 2;
    forest_add_edge(&speller->builder, edge, tails);
    add_words(speller, (Edge){.head = tails[0], .label = NONE}, model,
              (Slice){words.start, length});
    add_words(speller, (Edge){.head = tails[1], .label = NONE}, model,
              (Slice){space + 1, words.length - length - 1});
}

/* `whole` is the word that an entry's stem has become, or else NO_SYMBOL. */
static void add_leaf(Speller *speller, const Edge *original, NodeId head, Symbol whole) {
    Analysis *analysis = speller->analysis;
    Context *context = speller->forest->context;
    const CompiledGrammar *grammar = analysis->grammar;
    Edge edge = *original;
    edge.head = head;
    if (edge.own.vector == 0) {
        vector_push(speller->arena, &analysis->leaves, leaf_of_word(grammar, edge_word(original)));
        edge.own.vector = analysis->leaves.count;
    }
    const Leaf *leaf = &analysis->leaves.items[edge.own.vector - 1];
    whole = analysis->kind == INPUT_SENTENCE ? leaf->surface
            : whole != NO_SYMBOL             ? whole
                                             : leaf->word;
    if (is_affix_word(&grammar->spelling, leaf->word)) {
        assert(edge.tail_count == 0);
        edge.yield = CONCATENATION;
        forest_add_edge(&speller->builder, edge, NULL);
    } else if (leaf->surface == NO_SYMBOL ||
               leaf->surface ==
                   (grammar->text.ignores_case ? symbol_in_lower_case(context, whole) : whole)) {
        whole = analysis->options.folds_case ? symbol_in_lower_case(context, whole) : whole;
        add_words(speller, edge, original->head, symbol_slice(context, whole));
    }
}

static void add_form(Speller *speller, const Edge *edge, Symbol spelling, uint32_t affixes,
                     uint32_t below) {
    const uint32_t key[] = {edge->head, spelling, affixes};
    const uint32_t number = intern(&speller->form_numbers, key, sizeof key);
    spend_steps(speller->forest->context, &speller->steps, 200);
    if (number == speller->forms.count) {
        vector_push(speller->scratch, &speller->forms,
                    (Form){edge->head, spelling, affixes, speller->first_forms[edge->head], NONE});
        speller->first_forms[edge->head] = number;
    }
    vector_push(speller->scratch, &speller->sources,
                (FormSource){(EdgeId)(edge - speller->forest->edges), below,
                             speller->forms.items[number].last_source});
    speller->forms.items[number].last_source = speller->sources.count - 1;
}

/* Gives the leaves below the promotions their forms. Returns the edges above each node there. */
static Index find_lexical_part(Speller *speller) {
    const Forest *forest = speller->forest;
    uint64_t *is_lexical = bits_create(speller->scratch, forest->node_count);
    Numbers stack = {0};
    Pairs above = {0};
    for (const Edge *edge = forest->edges; edge < forest->edges + forest_edge_count(forest);
         edge++) {
        if (rule_of(speller, edge) != NULL && rule_of(speller, edge)->is_promotion &&
            bits_add(is_lexical, edge_tail(forest, edge, 0))) {
            vector_push(speller->scratch, &stack, edge_tail(forest, edge, 0));
        }
    }
    while (stack.count > 0) {
        const NodeId node = vector_pop(&stack);
        for (EdgeId i = forest->first_edge[node]; i < forest->first_edge[node + 1]; i++) {
            const Edge *edge = &forest->edges[i];
            if (edge->label == NONE) {
                add_form(speller, edge, edge_word(edge), 0, NONE);
                continue;
            }
            const NodeId tail = edge_tail(forest, edge, spine_of(speller, edge));
            vector_push(speller->scratch, &above, (Pair){tail, i});
            numbers_append(speller->scratch, &stack, &tail, bits_add(is_lexical, tail));
        }
    }
    return index_build(speller->scratch, &above, forest->node_count);
}

static void find_forms(Speller *speller) {
    const Spelling *spelling = &speller->analysis->grammar->spelling;
    const Index above = find_lexical_part(speller);
    Symbols spellings = {0};
    for (uint32_t next = 0; next < speller->forms.count; next++) {
        const Form form = speller->forms.items[next];
        const NumberSlice edges = index_get(&above, form.node);
        for (uint32_t i = 0; i < edges.count; i++) {
            const Edge *edge = &speller->forest->edges[edges.items[i]];
            const CompiledRule *rule = rule_of(speller, edge);
            const AffixId affix = rule != NULL && rule->declaration->is_lexical
                                      ? affix_of(spelling, rule->declaration->name)
                                      : NONE;
            spellings.count = 0;
            if (affix == NONE) {
                vector_push(speller->scratch, &spellings, form.spelling);
            } else if (form.affixes < spelling->most_affixes) {
                inflect(speller->scratch, spelling, affix, form.spelling, &spellings);
                spellings.count = numbers_make_set(spellings.items, spellings.count);
            }
            for (uint32_t j = 0; j < spellings.count; j++) {
                add_form(speller, edge, spellings.items[j], form.affixes + (affix != NONE), next);
            }
        }
    }
}

static NodeId node_for(Speller *speller, uint32_t form, Symbol whole) {
    NodeId *node = table_at(&speller->copies, form, whole);
    if (*node == NONE) {
        *node = add_node(speller, speller->forms.items[form].node);
        vector_push(speller->scratch, &speller->to_copy, (Pair){form, whole});
    }
    return *node;
}

/* Adds a copy of the edge, in which the spine leads to one form of one word. */
static void add_above(Speller *speller, const Edge *original, NodeId head, uint32_t below,
                      Symbol whole) {
    NodeId tails[2] = {0};
    Edge edge = *original;
    edge.head = head;
    for (uint32_t i = 0; i < edge.tail_count; i++) {
        tails[i] = i == spine_of(speller, original) ? node_for(speller, below, whole)
                                                    : edge_tail(speller->forest, original, i);
    }
    spend_steps(speller->forest->context, &speller->steps, 50);
    forest_add_edge(&speller->builder, edge, tails);
}

static void copy_forms(Speller *speller) {
    while (speller->to_copy.count > 0) {
        const Pair next = vector_pop(&speller->to_copy);
        const NodeId head = table_get(&speller->copies, next.key, next.value);
        for (uint32_t i = speller->forms.items[next.key].last_source; i != NONE;
             i = speller->sources.items[i].previous) {
            const FormSource source = speller->sources.items[i];
            const Edge *edge = &speller->forest->edges[source.edge];
            if (source.below == NONE) {
                add_leaf(speller, edge, head, next.value);
            } else {
                add_above(speller, edge, head, source.below, next.value);
            }
        }
    }
}

Forest *forest_spelt(Arena *arena, Analysis *analysis, const Forest *forest) {
    Arena *scratch = arena_open(forest->context);
    Speller speller = {arena,
                       scratch,
                       analysis,
                       forest,
                       {.arena = scratch},
                       .form_numbers = {.arena = scratch},
                       .copies = {.arena = scratch}};
    speller.first_forms = memset(arena_array(scratch, uint32_t, forest->node_count), 0xFF,
                                 forest->node_count * sizeof(uint32_t));
    vector_reserve(scratch, &speller.forms, 1);
    for (NodeId node = 0; node < forest->node_count; node++) {
        add_node(&speller, node);
    }
    const bool makes_forms = analysis->kind != INPUT_SENTENCE;
    if (makes_forms) {
        find_forms(&speller);
    }
    for (const Edge *edge = forest->edges; edge < forest->edges + forest_edge_count(forest);
         edge++) {
        const CompiledRule *rule = rule_of(&speller, edge);
        if (edge->label == NONE) {
            add_leaf(&speller, edge, edge->head, NO_SYMBOL);
        } else if (makes_forms && rule != NULL && rule->is_promotion) {
            Numbers forms = {0};
            for (uint32_t form = speller.first_forms[edge_tail(forest, edge, 0)]; form != NONE;
                 form = speller.forms.items[form].next_of_node) {
                vector_push(scratch, &forms, form);
            }
            while (forms.count > 0) {
                const uint32_t form = vector_pop(&forms);
                add_above(&speller, edge, edge->head, form, speller.forms.items[form].spelling);
            }
        } else {
            forest_add_edge(&speller.builder, *edge, forest->tails + edge->first_tail);
        }
    }
    copy_forms(&speller);
    Forest *spelt = forest_finish_trimmed(arena, &speller.builder,
                                          forest->node_count == 0 ? NONE : forest->root);
    arena_close(scratch);
    return spelt;
}
