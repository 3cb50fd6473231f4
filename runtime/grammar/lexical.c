#include "runtime/grammar/lexical.h"

#include "runtime/base/diagnostic.h"
#include "runtime/base/suggest.h"

typedef struct {
    Context *context;
    Arena *arena, *scratch;
    CompiledGrammar *grammar;
    FlatRules *rules;
    Table fan_outs; /* by lexical key */
} LexicalLevel;

static KeyId usual_key(const LexicalLevel *level, const Term *category) {
    return name_use(level->grammar, term_name(category)).category_key;
}

static void make_lexical(LexicalLevel *level, const Term *category, Location location) {
    CompiledGrammar *grammar = level->grammar;
    const KeyId key = usual_key(level, category);
    if (key == KEY_ANY) {
        diagnose(level->context, location, "the categories of a lexical rule need fixed names");
    } else if (grammar->lexical_keys[key] == KEY_ANY) {
        const Symbol name = grammar->keys.items[key];
        grammar->lexical_keys[key] = grammar->keys.count;
        vector_push(level->arena, &grammar->keys, name);
    }
}

static void check_affixes(const LexicalLevel *level) {
    const Spelling *spelling = &level->grammar->spelling;
    for (AffixId affix = 0; affix < spelling->affixes.count; affix++) {
        const Affix *own = &spelling->affixes.items[affix];
        Suggester suggester = suggester_start(symbol_slice(level->context, own->rule));
        bool has_rule = false;
        for (uint32_t i = 0; i < level->rules->count && !has_rule; i++) {
            const Rule *rule = level->rules->items[i].declaration;
            has_rule = rule->is_lexical && rule->name == own->rule;
            if (rule->is_lexical && !has_rule) {
                suggester_offer(&suggester, symbol_slice(level->context, rule->name));
            }
        }
        if (!has_rule) {
            diagnose(level->context, own->location, "there is no lexical rule '%s' to spell%s",
                     symbol_text(level->context, own->rule),
                     suggester_advice(&suggester, level->scratch));
        }
    }
}

/* A lexical rule that has no yield of its own keeps its daughter's components as they are. */
static NumberSlice whole_yield(LexicalLevel *level, const FlatRule *rule, KeyId key,
                               bool has_affix) {
    const uint32_t fan_out = table_get(&level->fan_outs, key, 0);
    Yield yield = {0};
    if (rule->yield.count == 0 && fan_out == NONE) {
        return rule->yield;
    }
    numbers_append(level->scratch, &yield, &(YieldToken){make_link(0, 0)}, has_affix);
    for (uint32_t i = 0; i < rule->yield.count; i++) {
        const YieldToken token = rule->yield.items[i];
        vector_push(level->scratch, &yield, token + (has_affix && token != GAP_TOKEN));
    }
    for (uint32_t i = 0; rule->yield.count == 0 && i < fan_out; i++) {
        numbers_append(level->scratch, &yield, &(YieldToken){GAP_TOKEN}, i > 0);
        vector_push(level->scratch, &yield, make_link(has_affix, i));
    }
    return numbers_slice(&yield);
}

static void lower_rule(LexicalLevel *level, FlatRule *rule) {
    const Spelling *spelling = &level->grammar->spelling;
    const AffixId affix = affix_of(spelling, rule->declaration->name);
    rule->role = ROLE_LEXICAL;
    rule->yield = whole_yield(level, rule, usual_key(level, rule->daughters + 1), affix != NONE);
    if (affix != NONE) {
        TermBuilder daughters = {.arena = level->scratch};
        term_open(&daughters, TERM_SEQUENCE, NO_SYMBOL);
        term_add_leaf(&daughters, TERM_WORD, spelling->affixes.items[affix].word);
        term_add_children(&daughters, rule->daughters);
        term_close(&daughters, 0);
        rule->daughters = daughters.items;
    }
}

/* A prefix goes on an entry's first word and a suffix on its last, so they are spelt together. */
static void lower_entry(LexicalLevel *level, FlatRule *entry) {
    entry->role = ROLE_LEXICAL;
    if (count_components(entry->yield) > 1) {
        *table_at(&level->fan_outs, usual_key(level, entry->mother), 0) =
            count_components(entry->yield);
    } else if (entry->daughters->size > 2 && open_word(entry->daughters) == NULL) {
        Text words = {.arena = level->scratch};
        term_print_words(&words, entry->daughters);
        entry->daughters = term_copy(
            level->scratch,
            (Term[]){{TERM_SEQUENCE, 0, NO_SYMBOL, 2},
                     {TERM_WORD, 0, symbol_intern(level->context, words.items, words.count), 1}});
    }
}

static void add_promotion(LexicalLevel *level, KeyId key) {
    const Symbol name = symbol_of(level->context, "entry");
    const Term *parts = term_copy(
        level->arena, (Term[]){{TERM_SEQUENCE, 0, NO_SYMBOL, 2}, {TERM_VARIABLE, 0, name, 1}});
    Rule *declaration = arena_new(level->arena, Rule);
    *declaration = (Rule){.mother = parts + 1,
                          .daughters = parts,
                          .location = level->grammar->source->location,
                          .is_hidden = true};
    FlatRule promotion = flat_rule_of(declaration, declaration);
    promotion.role = ROLE_PROMOTION;
    promotion.promoted = key;
    promotion.yield = whole_yield(level, &promotion, key, false);
    vector_push(level->scratch, level->rules, promotion);
}

/* Tells each affix which others its rule can take the results of, by the categories' names. */
static void order_affixes(const LexicalLevel *level) {
    Spelling *spelling = &level->grammar->spelling;
    Pairs unspelt = {0}; /* from a mother's key to the daughter's, by rules without an affix */
    Pairs makers = {0};
    Numbers *wanted = arena_array(level->scratch, Numbers, spelling->affixes.count);
    for (const FlatRule *rule = level->rules->items; rule != vector_end(level->rules); rule++) {
        if (!rule->declaration->is_lexical) {
            continue;
        }
        const AffixId affix = affix_of(spelling, rule->declaration->name);
        const Pair keys = {usual_key(level, rule->mother), usual_key(level, rule->daughters + 1)};
        if (affix == NONE) {
            vector_push(level->scratch, &unspelt, keys);
        } else {
            vector_push(level->scratch, &makers, (Pair){keys.key, affix});
            vector_push(level->scratch, &wanted[affix], keys.value);
        }
    }
    const uint32_t key_count = level->grammar->first_lexical_key;
    const Index below = index_build(level->scratch, &unspelt, key_count);
    for (AffixId affix = 0; affix < spelling->affixes.count; affix++) {
        uint64_t *keys = bits_create(level->scratch, key_count);
        Numbers inner = {0};
        for (uint32_t i = 0; i < wanted[affix].count; i++) {
            bits_add(keys, wanted[affix].items[i]);
        }
        index_close(&below, level->scratch, &wanted[affix], keys, NULL);
        for (uint32_t i = 0; i < makers.count; i++) {
            numbers_append(level->scratch, &inner, &makers.items[i].value,
                           bits_has(keys, makers.items[i].key));
        }
        inner.count = numbers_make_set(inner.items, inner.count);
        spelling->affixes.items[affix].inner = intern_numbers(&spelling->affix_sets, &inner);
    }
}

void add_lexical_level(CompiledGrammar *grammar, Arena *arena, Arena *scratch, FlatRules *rules) {
    LexicalLevel level = {arena_context(arena), arena, scratch, grammar, rules, {.arena = scratch}};
    const bool filters_entries = grammar->mapping != NULL || grammar->dependencies.count > 0;
    const uint32_t count = rules->count;
    grammar->first_lexical_key = grammar->keys.count;
    grammar->lexical_keys = arena_array(arena, KeyId, grammar->keys.count);
    check_affixes(&level);
    order_affixes(&level);
    for (const FlatRule *rule = rules->items; rule < rules->items + count; rule++) {
        if (rule->declaration->is_lexical || (filters_entries && rule->declaration->is_entry)) {
            make_lexical(&level, rule->mother, rule->declaration->location);
        }
        if (rule->declaration->is_lexical) {
            make_lexical(&level, rule->daughters + 1, rule->declaration->location);
        }
    }
    for (FlatRule *rule = rules->items;
         grammar->keys.count > grammar->first_lexical_key && rule < rules->items + count; rule++) {
        if (rule->declaration->is_entry && rule->daughters->size > 1 &&
            grammar->lexical_keys[usual_key(&level, rule->mother)] != KEY_ANY) {
            lower_entry(&level, rule);
        }
    }
    /* A rule can hand its gaps on to a category that no entry has. */
    for (uint32_t known = 0; known < level.fan_outs.count;) {
        known = level.fan_outs.count;
        for (const FlatRule *rule = rules->items; rule < rules->items + count; rule++) {
            const uint32_t fan_out =
                rule->declaration->is_lexical
                    ? count_components(
                          whole_yield(&level, rule, usual_key(&level, rule->daughters + 1), false))
                    : 1;
            if (fan_out > 1) {
                *table_at(&level.fan_outs, usual_key(&level, rule->mother), 0) = fan_out;
            }
        }
    }
    for (FlatRule *rule = rules->items; rule < rules->items + count; rule++) {
        if (rule->declaration->is_lexical) {
            lower_rule(&level, rule);
        }
    }
    for (KeyId key = 0; key < grammar->first_helper_key; key++) {
        if (grammar->lexical_keys[key] != KEY_ANY) {
            add_promotion(&level, key);
        }
    }
}

void index_stems(CompiledGrammar *grammar, Arena *arena, Arena *scratch) {
    Context *context = arena_context(arena);
    Pairs variants = {0};
    Pairs parts = {0};
    for (KeyId key = grammar->first_word_key; needs_lookup(grammar) && key < grammar->keys.count;
         key++) {
        const Symbol word = grammar->keys.items[key];
        const Symbol small =
            grammar->text.ignores_case ? symbol_in_lower_case(context, word) : word;
        Slice rest = symbol_slice(context, small);
        if (word == SYMBOL_ANY_WORD || is_affix_word(&grammar->spelling, word)) {
            continue;
        }
        if (small != word) {
            vector_push(scratch, &variants, (Pair){small, word});
        }
        for (Slice part;
             strchr(symbol_text(context, small), ' ') != NULL && slice_next_word(&rest, &part);) {
            vector_push(scratch, &parts,
                        (Pair){symbol_intern(context, part.start, part.length), word});
        }
    }
    grammar->cased_words =
        index_build(arena, &variants, variants.count > 0 ? symbol_count(context) : 0);
    grammar->longer_entries =
        index_build_sets(arena, &parts, parts.count > 0 ? symbol_count(context) : 0);
}
