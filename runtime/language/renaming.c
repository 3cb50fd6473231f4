/*
 * Two categories are the same up to renaming if they are bisimilar: each rule of one has a rule of
 * the other with the same shape and with bisimilar daughters. The largest such relation is found by
 * refining a partition until it is stable (Kanellakis and Smolka 1990).
 */
#include "runtime/base/diagnostic.h"
#include "runtime/grammar/flatten.h"
#include "runtime/language/equivalence.h"

enum { STEPS_PER_NUMBER = 10 };

/* The rules of both grammars, with their categories numbered together. */
typedef struct {
    Arena *arena;
    uint32_t category_count;
    Pairs rules_of;        /* a category, and one of its rules */
    VECTOR(Numbers) rules; /* each is its shape's number, and then its daughters' categories */
} PlainGrammar;

static void add_production(PlainGrammar *productions, uint32_t mother, Numbers rule) {
    vector_push(productions->arena, &productions->rules_of,
                (Pair){mother, productions->rules.count});
    vector_push(productions->arena, &productions->rules, rule);
}

static bool are_bisimilar(const PlainGrammar *productions, uint32_t first, uint32_t second) {
    Arena *arena = productions->arena;
    const uint32_t count = productions->category_count;
    const Index rules_of = index_build(arena, &productions->rules_of, count);
    uint32_t *blocks = arena_array(arena, uint32_t, count);
    uint32_t *refined = arena_array(arena, uint32_t, count);
    Numbers rule = {0};
    Numbers signature = {0};
    uint64_t steps = 0;
    for (uint32_t before = 0, now = 1; now > before && blocks[first] == blocks[second];) {
        Arena *scratch = arena_open(arena_context(arena));
        Interner rules = {.arena = scratch};
        Interner signatures = {.arena = scratch};
        for (uint32_t category = 0; category < count; category++) {
            const NumberSlice own = index_get(&rules_of, category);
            signature.count = 0;
            vector_push(arena, &signature, blocks[category]);
            for (uint32_t i = 0; i < own.count; i++) {
                const Numbers *written = &productions->rules.items[own.items[i]];
                rule.count = 0;
                for (uint32_t j = 0; j < written->count; j++) {
                    vector_push(arena, &rule,
                                j == 0 ? written->items[0] : blocks[written->items[j]]);
                }
                vector_push(arena, &signature, intern_numbers(&rules, &rule));
                spend_steps(arena_context(arena), &steps, STEPS_PER_NUMBER * (uint64_t)rule.count);
            }
            signature.count = 1 + numbers_make_set(signature.items + 1, signature.count - 1);
            refined[category] = intern_numbers(&signatures, &signature);
        }
        memcpy(blocks, refined, count * sizeof *blocks);
        before = now;
        now = signatures.entries.count;
        arena_close(scratch);
    }
    return blocks[first] == blocks[second];
}

bool have_same_backbones(const LanguageByLength *by_length, uint32_t first, uint32_t second) {
    const Forest *forests[] = {by_length->tallies[first].backbone->forest,
                               by_length->tallies[second].backbone->forest};
    if (forests[0]->node_count == 0 || forests[1]->node_count == 0) {
        return forests[0]->node_count == forests[1]->node_count;
    }
    PlainGrammar productions = {.arena = arena_open(forests[0]->context)};
    Interner shapes = {.arena = productions.arena};
    for (size_t side = 0; side < COUNT_OF(forests); side++) {
        const Forest *forest = forests[side];
        for (uint32_t i = 0; i < forest_edge_count(forest); i++) {
            const Edge *edge = &forest->edges[i];
            Numbers rule = {0};
            const NumberSlice links = edge_arrangement(forest->provenance, edge);
            const NumberSlice shape = links.count > 0 ? links : (NumberSlice){&edge->yield, 1};
            vector_push(productions.arena, &rule,
                        intern(&shapes, shape.items, shape.count * sizeof(YieldToken)));
            for (uint32_t j = 0; j < edge->tail_count; j++) {
                vector_push(productions.arena, &rule,
                            productions.category_count + edge_tail(forest, edge, j));
            }
            add_production(&productions, productions.category_count + edge->head, rule);
        }
        productions.category_count += forest->node_count;
    }
    const bool are_same =
        are_bisimilar(&productions, forests[0]->root, forests[0]->node_count + forests[1]->root);
    arena_close(productions.arena);
    return are_same;
}

/* Turns flat rules into productions. A rule's shape is its terms without the categories' names. */
typedef struct {
    PlainGrammar productions;
    const CompiledGrammar *grammar;
    uint32_t side;
    Table is_word, categories, variables;
    Interner shapes;
    Numbers shape;
    bool keeps_names; /* since a variable can stand for one; then all rules are of one category */
} Shaper;

static uint32_t number_category(Shaper *shaper, Symbol name) {
    uint32_t *number = table_at(&shaper->categories, shaper->side, name);
    *number = *number != NONE ? *number : shaper->productions.category_count++;
    return *number;
}

static const Term *name_in(const Term *category) {
    return category->kind == TERM_STRUCTURE ? category + 1 : category;
}

/* Adds the term to the shape, and returns its category unless it is a word or a bag. */
static uint32_t add_shape(Shaper *shaper, const Term *term) {
    const bool is_category = term->kind != TERM_WORD && term->kind != TERM_BAG;
    const Term *name = is_category && !shaper->keeps_names ? name_in(term) : NULL;
    for_each_node (node, term) {
        uint32_t parts[] = {node->kind, node->flags, node->size, node == name ? 0 : node->symbol,
                            0};
        if (node->kind == TERM_VARIABLE && node->symbol != NO_SYMBOL) {
            uint32_t *number = table_at(&shaper->variables, node->symbol, 0);
            parts[3] = *number = *number != NONE ? *number : shaper->variables.count;
        } else if (node->kind == TERM_CONSTANT && node != name) {
            parts[4] = name_use(shaper->grammar, node->symbol).flags & NAME_IS_STRUCTURE;
        }
        numbers_append(shaper->productions.arena, &shaper->shape, parts, COUNT_OF(parts));
    }
    return is_category ? number_category(shaper, name == NULL ? NO_SYMBOL : name->symbol) : NONE;
}

/* The goal has no mother, and is numbered NONE. */
static void add_flat_rule(Shaper *shaper, const FlatRule *flat) {
    Arena *arena = shaper->productions.arena;
    Numbers rule = {0};
    vector_push(arena, &rule, 0);
    shaper->shape.count = 0;
    table_clear(&shaper->variables);
    const uint32_t mother =
        flat->mother == NULL ? number_category(shaper, NONE) : add_shape(shaper, flat->mother);
    for_each_child (daughter, flat->daughters) {
        if (daughter->kind == TERM_WORD &&
            table_get(&shaper->is_word, daughter->symbol, 0) == NONE) {
            return;
        }
        const uint32_t category = add_shape(shaper, daughter);
        if (category != NONE) {
            vector_push(arena, &rule, category);
        }
    }
    if (flat->predicates != NULL) {
        add_shape(shaper, flat->predicates);
    }
    numbers_append(arena, &shaper->shape, flat->yield.items, flat->yield.count);
    vector_push(arena, &shaper->shape, flat->yield.count);
    rule.items[0] = intern_numbers(&shaper->shapes, &shaper->shape);
    add_production(&shaper->productions, mother, rule);
}

typedef struct {
    Arena *arena;
    const Grammar *grammar;
    FlatGrammar flat;
} Flattening;

static void flatten(void *data) {
    Flattening *flattening = data;
    flattening->flat = grammar_flatten(flattening->arena, flattening->grammar);
}

/* Its warnings were given when the grammar was compiled. */
static FlatGrammar flatten_quietly(Arena *arena, const Grammar *grammar) {
    Context *context = arena_context(arena);
    Warnings *outer = context->warnings;
    Flattening flattening = {arena, grammar, {.start = NULL}};
    context->warnings = &(Warnings){.arena = arena};
    const bool is_done = protect(context, flatten, &flattening);
    context->warnings = outer;
    if (!is_done) {
        unwind(context);
    }
    return flattening.flat;
}

/* Tests, companions and open entries do more than their terms show. */
static bool is_plain(Shaper *shaper, const FlatRule *rule) {
    shaper->keeps_names = shaper->keeps_names || name_in(rule->mother)->kind != TERM_CONSTANT;
    for_each_child (daughter, rule->daughters) {
        shaper->keeps_names = shaper->keeps_names || (daughter->kind != TERM_WORD &&
                                                      name_in(daughter)->kind != TERM_CONSTANT);
    }
    return rule->test_variables == NULL && rule->shared == NULL && rule->appends == NULL &&
           open_word(rule->daughters) == NULL;
}

static void add_terms(Arena *arena, Interner *set, Numbers *key, const Term *const *terms,
                      size_t count) {
    for (size_t i = 0; i < count; i++) {
        vector_push(arena, key,
                    terms[i] == NULL ? NONE : intern(set, terms[i], terms[i]->size * sizeof(Term)));
    }
}

/* Numbers all that a grammar declares. Its rules and types may come in any order. */
static Numbers number_declarations(Arena *arena, Interner *set, const Grammar *grammar,
                                   const FlatGrammar *flat) {
    Numbers all = {0};
    for (const FlatRule *rule = flat->rules.items; rule != vector_end(&flat->rules); rule++) {
        Numbers key = {0};
        vector_push(arena, &key,
                    rule->declaration->is_lexical ? rule->declaration->name
                                                  : NONE - rule->declaration->is_entry);
        add_terms(arena, set, &key, (const Term *[]){rule->mother, rule->daughters, rule->appends},
                  3);
        numbers_append(arena, &key, rule->yield.items, rule->yield.count);
        vector_push(arena, &all, intern_numbers(set, &key));
    }
    for (uint32_t i = 0; i < grammar->types.count; i++) {
        const TypeDeclaration *type = grammar->types.items[i];
        Numbers key = {0};
        vector_push(arena, &key, type->name);
        add_terms(arena, set, &key, (const Term *[]){type->constraint, type->arguments}, 2);
        vector_push(arena, &all, intern_numbers(set, &key));
    }
    all.count = numbers_make_set(all.items, all.count);
    add_terms(arena, set, &all, &flat->start, 1);
    for (uint32_t i = 0; i < grammar->defaults.count; i++) {
        add_terms(arena, set, &all, &grammar->defaults.items[i].term, 1);
    }
    for (uint32_t i = 0; i < grammar->settings.count; i++) {
        add_terms(arena, set, &all, &grammar->settings.items[i].term, 1);
    }
    return all;
}

/* Types and spelling give names a meaning that the rules do not show, so none can be renamed. */
static bool are_written_alike(Arena *arena, const CompiledGrammar *const *grammars,
                              const FlatGrammar *flats) {
    Interner set = {.arena = arena};
    uint32_t numbers[2];
    for (size_t side = 0; side < COUNT_OF(numbers); side++) {
        for (uint32_t i = 0; i < flats[side].rules.count; i++) {
            if (flats[side].rules.items[i].test_variables != NULL ||
                flats[side].rules.items[i].shared != NULL) {
                return false;
            }
        }
        const Numbers all = number_declarations(arena, &set, grammars[side]->source, &flats[side]);
        numbers[side] = intern_numbers(&set, &all);
    }
    return numbers[0] == numbers[1];
}

bool have_same_rules(const CompiledGrammar *first, const CompiledGrammar *second,
                     const Symbols *vocabulary) {
    Arena *arena = arena_open(arena_context(first->source->arena));
    Shaper shaper = {{.arena = arena},
                     .is_word = {.arena = arena},
                     .categories = {.arena = arena},
                     .variables = {.arena = arena},
                     .shapes = {.arena = arena}};
    for (uint32_t i = 0; i < vocabulary->count; i++) {
        *table_at(&shaper.is_word, vocabulary->items[i], 0) = 1;
    }
    const CompiledGrammar *grammars[] = {first, second};
    const FlatGrammar flats[] = {flatten_quietly(arena, first->source),
                                 flatten_quietly(arena, second->source)};
    if (first->store.types != NULL || second->store.types != NULL || needs_lookup(first) ||
        needs_lookup(second)) {
        const bool are_alike = are_written_alike(arena, grammars, flats);
        arena_close(arena);
        return are_alike;
    }
    bool are_plain = true;
    for (uint32_t side = 0; side < COUNT_OF(flats); side++) {
        shaper.keeps_names =
            shaper.keeps_names || name_in(flats[side].start)->kind != TERM_CONSTANT;
        for (uint32_t i = 0; i < flats[side].rules.count; i++) {
            are_plain = is_plain(&shaper, &flats[side].rules.items[i]) && are_plain;
        }
    }
    for (shaper.side = 0; shaper.side < COUNT_OF(flats) && are_plain; shaper.side++) {
        const FlatGrammar *flat = &flats[shaper.side];
        shaper.grammar = grammars[shaper.side];
        TermBuilder goal = {.arena = arena};
        term_open(&goal, TERM_SEQUENCE, NO_SYMBOL);
        term_add(&goal, flat->start);
        term_close(&goal, 0);
        add_flat_rule(&shaper, &(FlatRule){.daughters = goal.items});
        for (uint32_t i = 0; i < flat->rules.count; i++) {
            add_flat_rule(&shaper, &flat->rules.items[i]);
        }
    }
    const bool are_same =
        are_plain && are_bisimilar(&shaper.productions, table_get(&shaper.categories, 0, NONE),
                                   table_get(&shaper.categories, 1, NONE));
    arena_close(arena);
    return are_same;
}
