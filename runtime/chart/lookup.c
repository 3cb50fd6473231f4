/*
 * Morphological analysis. Affixes are taken off a token from the outside in, by spelling alone; the
 * chart then finds out which rules really apply. All the forms that one row of affixes leaves are
 * one *stage*, so that each row is one path of the lattice, and each derivation is counted once.
 */
#include "runtime/base/diagnostic.h"
#include "runtime/chart/tokens.h"

#include <math.h>
#include <stdlib.h>

/* Changes that take letters off can be undone without end. */
enum { STAGE_LIMIT = 20000, LONGEST_GROWTH = 40 };

typedef struct {
    uint32_t first_link;
    uint32_t vertex; /* NONE where it leads to no word */
} Stage;

typedef struct {
    Arena *arena;
    Context *context;
    const CompiledGrammar *grammar;
    Interner contents; /* by stage: its number of affixes, the set of the next, and its forms */
    VECTOR(Stage) stages;
    Pairs links; /* an affix, and the stage that it leaves */
    Pairs found;
    Symbols forms;
} Analyser;

static int compare_pairs(const void *left, const void *right) {
    const Pair *first = left;
    const Pair *second = right;
    return first->key != second->key
               ? (first->key < second->key ? -1 : 1)
               : (first->value > second->value) - (first->value < second->value);
}

static NumberSlice forms_of(const Analyser *analyser, uint32_t stage) {
    const NumberSlice contents = interned_numbers(&analyser->contents, stage);
    return (NumberSlice){contents.items + 2, contents.count - 2};
}

static void add_next_stages(Analyser *analyser, uint32_t stage, uint32_t longest) {
    const uint32_t depth = interned_numbers(&analyser->contents, stage).items[0];
    const uint32_t among = interned_numbers(&analyser->contents, stage).items[1];
    const NumberSlice forms = forms_of(analyser, stage);
    Pairs *found = &analyser->found;
    found->count = 0;
    for (uint32_t i = 0; i < forms.count && depth < analyser->grammar->spelling.most_affixes; i++) {
        if (symbol_length(analyser->context, forms.items[i]) <= longest) {
            spend_work(analyser->context, 100);
            uninflect(analyser->arena, &analyser->grammar->spelling, forms.items[i], among, found);
        }
    }
    if (found->count > 1) {
        stable_sort(found->items, found->count, sizeof(Pair), compare_pairs);
    }
    for (uint32_t first = 0, end = 0; first < found->count; first = end) {
        Symbols *next = &analyser->forms;
        next->count = 0;
        vector_push(analyser->arena, next, depth + 1);
        vector_push(analyser->arena, next,
                    analyser->grammar->spelling.affixes.items[found->items[first].key].inner);
        for (; end < found->count && found->items[end].key == found->items[first].key; end++) {
            numbers_append(analyser->arena, next, &found->items[end].value,
                           end == first || found->items[end].value != found->items[end - 1].value);
        }
        const Pair link = {found->items[first].key, intern_numbers(&analyser->contents, next)};
        vector_push(analyser->arena, &analyser->links, link);
    }
}

/* Stages are found breadth first, so each link leads to a later one. */
static Analyser analyse_token(Arena *arena, const CompiledGrammar *grammar, Symbol token) {
    Analyser analyser = {arena, arena_context(arena), grammar, .contents = {.arena = arena}};
    const Symbol first[] = {0, NONE, token};
    intern(&analyser.contents, first, sizeof first);
    for (uint32_t stage = 0; stage <= analyser.contents.entries.count; stage++) {
        vector_push(arena, &analyser.stages, (Stage){analyser.links.count, NONE});
        if (stage == STAGE_LIMIT) {
            fail(analyser.context, FAILURE_LIMIT, NOWHERE,
                 "'%.100s' can be taken apart in more than %d ways; `set most_affixes` bounds that",
                 symbol_text(analyser.context, token), STAGE_LIMIT);
        }
        if (stage < analyser.contents.entries.count) {
            add_next_stages(&analyser, stage,
                            symbol_length(analyser.context, token) + LONGEST_GROWTH);
        }
    }
    analyser.stages.count--; /* the last only ends the links */
    return analyser;
}

static void list_words(Arena *arena, const CompiledGrammar *grammar, Symbol form, Symbols *words) {
    const NumberSlice cased = index_get(&grammar->cased_words, form);
    numbers_append(arena, words, &form, name_use(grammar, form).word_key != KEY_ANY);
    numbers_append(arena, words, cased.items, cased.count);
}

static Symbol as_looked_up(Context *context, const CompiledGrammar *grammar, Symbol token) {
    return grammar->text.ignores_case ? symbol_in_lower_case(context, token) : token;
}

void list_stems(Arena *arena, const CompiledGrammar *grammar, Symbol token, Symbols *words) {
    const Analyser analyser =
        analyse_token(arena, grammar, as_looked_up(arena_context(arena), grammar, token));
    for (uint32_t stage = 0; stage < analyser.stages.count; stage++) {
        const NumberSlice forms = forms_of(&analyser, stage);
        for (uint32_t i = 0; i < forms.count; i++) {
            const NumberSlice longer = index_get(&grammar->longer_entries, forms.items[i]);
            list_words(arena, grammar, forms.items[i], words);
            numbers_append(arena, words, longer.items, longer.count);
        }
    }
    words->count = numbers_make_set(words->items, words->count);
}

typedef struct {
    Symbol text;
    Analyser analyser;
    Symbols entries;
} TokenForms;

typedef struct {
    Arena *arena;
    Combiner *combiner;
    const CompiledGrammar *grammar;
    const InputLattice *tokens;
    Heap heap;
    bool is_open;      /* for the tokens that begin at the vertex at hand */
    uint32_t from;     /* that vertex, in the lattice of words */
    Numbers positions; /* by vertex of that lattice */
    Arcs arcs;         /* those of stems end at a vertex of the tokens, until all are numbered */
    VECTOR(const Arc *) taken; /* the tokens that are looked up together */
    VECTOR(const TokenForms *) token_forms;
    Table token_numbers; /* among those, by text */
} Lookup;

static uint32_t add_vertex(Lookup *lookup) {
    const uint32_t position = vector_last(&lookup->positions);
    vector_push(lookup->arena, &lookup->positions, position);
    return lookup->positions.count - 1;
}

static Leaf leaf_of_tokens(Lookup *lookup, Symbol surface) {
    Leaf leaf = {.surface = surface};
    NumberSlice *structures = arena_array(lookup->arena, NumberSlice, lookup->taken.count);
    for (uint32_t i = 0; i < lookup->taken.count; i++) {
        const Arc *token = lookup->taken.items[i];
        leaf.score += token->score;
        structures[i] = token->features == 0
                            ? (NumberSlice){0}
                            : lookup->tokens->structures.items[token->features - 1];
    }
    if (structures[0].count > 0) {
        leaf.tokens = entry_tokens(lookup->combiner->result_arena, &lookup->heap, lookup->grammar,
                                   structures, lookup->taken.count);
    }
    return leaf;
}

/* Appends the leaves for the forms of one stage. */
static void list_leaves(Lookup *lookup, NumberSlice forms, Leaf leaf, Leaves *leaves) {
    Symbols words = {0};
    for (uint32_t i = 0; i < forms.count; i++) {
        words.count = 0;
        list_words(lookup->arena, lookup->grammar, forms.items[i], &words);
        leaf.is_open = false;
        for (uint32_t j = 0; j < words.count; j++) {
            leaf.word = words.items[j];
            vector_push(lookup->arena, leaves, leaf);
        }
        /* With tokens, it is for the grammar's own rules to choose between the two. */
        leaf.word = forms.items[i];
        leaf.is_open = true;
        if (lookup->is_open && lookup->taken.count == 1 &&
            (words.count == 0 || leaf.tokens.count > 0) &&
            combiner_leaf(lookup->combiner, &leaf) != NONE) {
            vector_push(lookup->arena, leaves, leaf);
        }
    }
}

static void add_arc(Lookup *lookup, uint32_t from, uint32_t to, Leaf leaf) {
    Leaves *leaves = &lookup->combiner->analysis->leaves;
    vector_push(lookup->combiner->result_arena, leaves, leaf);
    vector_push(lookup->arena, &lookup->arcs,
                (Arc){from, to, make_token(YIELD_WORD, leaf.word), leaves->count, leaf.score});
}

static void add_analyses(Lookup *lookup, Analyser *analyser, Leaf model) {
    Stage *stages = analyser->stages.items;
    const Pair *links = analyser->links.items;
    Leaves *leaves = arena_array(lookup->arena, Leaves, analyser->stages.count);
    for (uint32_t stage = analyser->stages.count; stage-- > 0;) {
        list_leaves(lookup, forms_of(analyser, stage), model, &leaves[stage]);
        bool is_of_use = leaves[stage].count > 0;
        for (uint32_t i = stages[stage].first_link; i < stages[stage + 1].first_link; i++) {
            is_of_use |= stages[links[i].value].vertex != NONE;
        }
        stages[stage].vertex = is_of_use ? lookup->from : NONE;
    }
    for (uint32_t stage = 1; stage < analyser->stages.count; stage++) {
        stages[stage].vertex = stages[stage].vertex == NONE ? NONE : add_vertex(lookup);
    }
    for (uint32_t stage = 0; stage < analyser->stages.count; stage++) {
        for (uint32_t i = stages[stage].first_link; i < stages[stage + 1].first_link; i++) {
            const Symbol affix = lookup->grammar->spelling.affixes.items[links[i].key].word;
            if (stages[links[i].value].vertex != NONE) {
                add_arc(lookup, stages[stage].vertex, stages[links[i].value].vertex,
                        (Leaf){.word = affix});
            }
        }
        for (uint32_t i = 0; i < leaves[stage].count; i++) {
            add_arc(lookup, stages[stage].vertex, vector_last(&lookup->taken)->to,
                    leaves[stage].items[i]);
        }
    }
}

/* A token's analyses, and the entries of several words that can have it in them, as a set. */
static const TokenForms *forms_of_token(Lookup *lookup, const Arc *token) {
    const Symbol text =
        as_looked_up(arena_context(lookup->arena), lookup->grammar, token_value(token->label));
    uint32_t *number = table_at(&lookup->token_numbers, text, 0);
    if (*number != NONE) {
        return lookup->token_forms.items[*number];
    }
    TokenForms *own = arena_new(lookup->arena, TokenForms);
    *own = (TokenForms){text, analyse_token(lookup->arena, lookup->grammar, text), {0}};
    for (uint32_t stage = 0; stage < own->analyser.stages.count; stage++) {
        const NumberSlice forms = forms_of(&own->analyser, stage);
        for (uint32_t i = 0; i < forms.count; i++) {
            const NumberSlice entries = index_get(&lookup->grammar->longer_entries, forms.items[i]);
            numbers_append(lookup->arena, &own->entries, entries.items, entries.count);
        }
    }
    own->entries.count = numbers_make_set(own->entries.items, own->entries.count);
    *number = lookup->token_forms.count;
    vector_push(lookup->arena, &lookup->token_forms, own);
    return own;
}

/* The entries in both sets that have at least so many words. */
static Symbols common_entries(const Lookup *lookup, const Symbols *left, const Symbols *right,
                              uint32_t length) {
    Symbols common = {0};
    for (uint32_t i = 0, j = 0; i < left->count && j < right->count;) {
        const Symbol entries[] = {left->items[i], right->items[j]};
        if (entries[0] == entries[1] &&
            count_words(symbol_slice(arena_context(lookup->arena), entries[0])) >= length) {
            vector_push(lookup->arena, &common, entries[0]);
        }
        i += entries[0] <= entries[1];
        j += entries[1] <= entries[0];
    }
    return common;
}

/* Looks up the row of tokens that is taken with this one, and then each row that has one more. */
static void look_up_row(Lookup *lookup, const Arc *token, const TokenForms *before) {
    Context *context = arena_context(lookup->arena);
    TokenForms row = *forms_of_token(lookup, token);
    if (before != NULL) {
        row.entries =
            common_entries(lookup, &before->entries, &row.entries, lookup->taken.count + 1);
        if (row.entries.count == 0) {
            return;
        }
        row.text = symbol_of(context, format_string(lookup->arena, "%s %s",
                                                    symbol_text(context, before->text),
                                                    symbol_text(context, row.text)));
        row.analyser = analyse_token(lookup->arena, lookup->grammar, row.text);
    }
    vector_push(lookup->arena, &lookup->taken, token);
    add_analyses(lookup, &row.analyser, leaf_of_tokens(lookup, row.text));
    const ArcRange next = automaton_arcs(lookup->tokens->automaton, token->to);
    for (const Arc *arc = next.first; arc < next.end && row.entries.count > 0; arc++) {
        if (arc->label != EMPTY_LABEL) {
            look_up_row(lookup, arc, &row);
        }
    }
    lookup->taken.count--;
}

InputLattice look_up_tokens(Combiner *combiner, const InputLattice *tokens, const uint64_t *open) {
    Arena *arena = combiner->arena;
    const CompiledGrammar *grammar = combiner->grammar;
    const uint32_t count = tokens->automaton->finals.count;
    Lookup lookup = {arena,
                     combiner,
                     grammar,
                     tokens,
                     .heap = heap_create(arena, &grammar->store.choices, grammar->store.types),
                     .token_numbers = {.arena = arena}};
    uint32_t *vertices = arena_array(arena, uint32_t, count);
    for (uint32_t vertex = 0; vertex < count; vertex++) {
        vertices[vertex] = lookup.from = lookup.positions.count;
        vector_push(arena, &lookup.positions,
                    tokens->positions == NULL ? vertex : tokens->positions[vertex]);
        lookup.is_open = open != NULL && bits_has(open, vertex);
        const ArcRange arcs = automaton_arcs(tokens->automaton, vertex);
        for (const Arc *arc = arcs.first; arc < arcs.end; arc++) {
            if (arc->label == EMPTY_LABEL) {
                vector_push(arena, &lookup.arcs,
                            (Arc){lookup.from, vertex, EMPTY_LABEL, 0, arc->score});
            } else {
                look_up_row(&lookup, arc, NULL);
            }
        }
    }
    Automaton words = {.arena = arena};
    for (uint32_t i = 0; i < lookup.arcs.count; i++) {
        Arc arc = lookup.arcs.items[i];
        const bool is_affix =
            arc.label != EMPTY_LABEL && is_affix_word(&grammar->spelling, token_value(arc.label));
        arc.to = is_affix ? arc.to : vertices[arc.to];
        automaton_add_arc(&words, arc);
    }
    automaton_set_final(&words, lookup.positions.count - 1, -INFINITY);
    uint64_t *between = bits_create(arena, lookup.positions.count);
    for (uint32_t vertex = 0; vertex < count; vertex++) {
        bits_add(between, vertices[vertex]);
    }
    return (InputLattice){automaton_finish(arena, &words), .positions = lookup.positions.items,
                          .between_tokens = between};
}
