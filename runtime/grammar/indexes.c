/* The tables that let a chart pass over what cannot help. All are linear in the grammar's size. */
#include "runtime/grammar/compiled.h"

static void index_dotted(CompiledGrammar *grammar, Arena *arena, Arena *scratch) {
    Pairs children = {0};
    Pairs first_dotted = {0};
    for (uint32_t i = DOTTED_GOAL + 1; i < grammar->dotted_rules.count; i++) {
        const DottedRule *dotted = &grammar->dotted_rules.items[i];
        vector_push(scratch, &children, (Pair){dotted->parent, i});
        if (dotted->parent == DOTTED_ROOT) {
            vector_push(scratch, &first_dotted, (Pair){dotted->key, i});
        }
    }
    Pairs completions = {0};
    Pairs mothers = {0};
    for (uint32_t i = 0; i < grammar->rules.count; i++) {
        const CompiledRule *rule = &grammar->rules.items[i];
        vector_push(scratch, &completions, (Pair){rule->last_dotted, i});
        for (uint32_t dotted = rule->last_dotted; dotted != DOTTED_ROOT;
             dotted = grammar->dotted_rules.items[dotted].parent) {
            vector_push(scratch, &mothers, (Pair){dotted, rule->key});
        }
    }
    grammar->children = index_build(arena, &children, grammar->dotted_rules.count);
    grammar->first_dotted = index_build(arena, &first_dotted, grammar->keys.count);
    grammar->completions = index_build(arena, &completions, grammar->dotted_rules.count);
    grammar->mothers = index_build_sets(arena, &mothers, grammar->dotted_rules.count);
}

/* Returns the dotted rules that can be reached without a word, and fills in the nullable keys. */
static const uint64_t *find_nullable(CompiledGrammar *grammar, Arena *arena, Arena *scratch) {
    uint64_t *empty_dotted = bits_create(scratch, grammar->dotted_rules.count);
    Numbers *waiting = arena_array(scratch, Numbers, grammar->first_word_key);
    Numbers stack = {0};
    grammar->nullable = bits_create(arena, grammar->first_word_key);
    vector_push(scratch, &stack, DOTTED_ROOT);
    while (stack.count > 0) {
        const uint32_t dotted = vector_pop(&stack);
        bits_add(empty_dotted, dotted);
        const NumberSlice children = index_get(&grammar->children, dotted);
        for (uint32_t i = 0; i < children.count; i++) {
            const uint32_t key = grammar->dotted_rules.items[children.items[i]].key;
            if (key < grammar->first_word_key) {
                Numbers *list = bits_has(grammar->nullable, key) ? &stack : &waiting[key];
                vector_push(scratch, list, children.items[i]);
            }
        }
        const NumberSlice completions = index_get(&grammar->completions, dotted);
        for (uint32_t i = 0; i < completions.count; i++) {
            const uint32_t key = grammar->rules.items[completions.items[i]].key;
            if (bits_add(grammar->nullable, key)) {
                numbers_append(scratch, &stack, waiting[key].items, waiting[key].count);
            }
        }
    }
    return empty_dotted;
}

static void index_corners(CompiledGrammar *grammar, Arena *arena, Arena *scratch) {
    const uint64_t *empty_dotted = find_nullable(grammar, arena, scratch);
    Pairs upward = {0};
    Pairs downward = {0};
    for (uint32_t i = DOTTED_GOAL + 1; i < grammar->dotted_rules.count; i++) {
        const DottedRule *dotted = &grammar->dotted_rules.items[i];
        const NumberSlice mothers = index_get(&grammar->mothers, i);
        for (uint32_t j = 0; bits_has(empty_dotted, dotted->parent) && j < mothers.count; j++) {
            vector_push(scratch, &upward, (Pair){dotted->key, mothers.items[j]});
            if (dotted->key < grammar->first_word_key) {
                vector_push(scratch, &downward, (Pair){mothers.items[j], dotted->key});
            }
        }
    }
    grammar->corner_of = index_build_sets(arena, &upward, grammar->keys.count);
    grammar->corners = index_build_sets(arena, &downward, grammar->first_word_key);
}

static void find_reachable(CompiledGrammar *grammar, Arena *arena, Arena *scratch) {
    Pairs links = {0};
    for (uint32_t dotted = DOTTED_GOAL + 1; dotted < grammar->dotted_rules.count; dotted++) {
        const NumberSlice mothers = index_get(&grammar->mothers, dotted);
        for (uint32_t i = 0; i < mothers.count; i++) {
            vector_push(scratch, &links,
                        (Pair){mothers.items[i], grammar->dotted_rules.items[dotted].key});
        }
    }
    const Index daughters = index_build(scratch, &links, grammar->keys.count);
    uint64_t *keys = bits_create(scratch, grammar->keys.count);
    Numbers stack = {0};
    bits_add(keys, grammar->dotted_rules.items[DOTTED_GOAL].key);
    vector_push(scratch, &stack, grammar->dotted_rules.items[DOTTED_GOAL].key);
    index_close(&daughters, scratch, &stack, keys, NULL);
    grammar->reachable_rules = bits_create(arena, grammar->rules.count);
    grammar->reachable_dotted = bits_create(arena, grammar->dotted_rules.count);
    for (uint32_t i = 0; i < grammar->rules.count; i++) {
        const CompiledRule *rule = &grammar->rules.items[i];
        if (i == GOAL_RULE || grammar->has_open_names || bits_has(keys, rule->key)) {
            bits_add(grammar->reachable_rules, i);
            for (uint32_t dotted = rule->last_dotted;
                 dotted != DOTTED_ROOT && bits_add(grammar->reachable_dotted, dotted);) {
                dotted = grammar->dotted_rules.items[dotted].parent;
            }
        }
    }
}

void list_dotted_rules(Arena *arena, const CompiledGrammar *grammar, const CompiledRule *rule,
                       Numbers *steps) {
    uint32_t count = 0;
    for (uint32_t dotted = rule->last_dotted; dotted != DOTTED_ROOT;
         dotted = grammar->dotted_rules.items[dotted].parent) {
        count++;
    }
    vector_reserve(arena, steps, count);
    steps->count += count;
    uint32_t *place = steps->items + steps->count;
    for (uint32_t dotted = rule->last_dotted; dotted != DOTTED_ROOT;
         dotted = grammar->dotted_rules.items[dotted].parent) {
        *--place = dotted;
    }
}

void list_predicate_symbols(Arena *arena, const CompiledGrammar *grammar, const Term *predicate,
                            Symbols *symbols) {
    if (table_get(&grammar->unasked, term_name(predicate), 0) != NONE) {
        return;
    }
    if (term_name(predicate) != NO_SYMBOL) {
        vector_push(arena, symbols, term_name(predicate));
    }
    if (predicate->kind != TERM_STRUCTURE) {
        return;
    }
    for_each_child (argument, term_arguments(predicate)) {
        if (term_name(argument) != NO_SYMBOL) {
            vector_push(arena, symbols, term_name(argument));
        }
    }
}

static void list_rule_symbols(Arena *arena, const CompiledGrammar *grammar,
                              const CompiledRule *rule, Symbols *symbols) {
    symbols->count = 0;
    if (rule->predicates != NULL) {
        for_each_child (predicate, rule->predicates) {
            list_predicate_symbols(arena, grammar, predicate, symbols);
        }
    }
}

/* A lexicon of names is found by the name, not by the predicate that all its entries share. */
static void index_predicates(CompiledGrammar *grammar, Arena *arena, Arena *scratch) {
    const uint32_t count = symbol_count(arena_context(arena));
    uint32_t *frequency = arena_array(scratch, uint32_t, count);
    Symbols symbols = {0};
    for (uint32_t i = 0; i < grammar->rules.count; i++) {
        list_rule_symbols(scratch, grammar, &grammar->rules.items[i], &symbols);
        for (uint32_t j = 0; j < symbols.count; j++) {
            frequency[symbols.items[j]]++;
        }
    }
    frequency[NO_SYMBOL] = NONE;
    Pairs pairs = {0};
    for (uint32_t i = GOAL_RULE + 1; i < grammar->rules.count; i++) {
        CompiledRule *rule = &grammar->rules.items[i];
        list_rule_symbols(scratch, grammar, rule, &symbols);
        for (uint32_t j = 0; j < symbols.count; j++) {
            if (frequency[symbols.items[j]] < frequency[rule->rarest_symbol]) {
                rule->rarest_symbol = symbols.items[j];
            }
        }
        vector_push(scratch, &pairs, (Pair){rule->rarest_symbol, i});
    }
    grammar->rules_by_symbol = index_build(arena, &pairs, count);
}

static void find_waiting(CompiledGrammar *grammar, Arena *arena) {
    const NumberSlice first = index_get(&grammar->children, DOTTED_ROOT);
    for (uint32_t i = 0;
         i < first.count && grammar->store.types != NULL && !grammar->has_open_names; i++) {
        DottedRule *dotted = &grammar->dotted_rules.items[first.items[i]];
        const NumberSlice next = index_get(&grammar->children, first.items[i]);
        dotted->can_wait = dotted->key < grammar->first_word_key &&
                           dotted->yield == CONCATENATION &&
                           index_get(&grammar->completions, first.items[i]).count == 0;
        /* An item waits where it ends, so the next daughter must begin there. */
        for (uint32_t j = 0; j < next.count; j++) {
            dotted->can_wait &= !grammar->dotted_rules.items[next.items[j]].is_apart;
        }
        numbers_append(arena, &grammar->waiting_dotted, &first.items[i], dotted->can_wait);
    }
}

void build_indexes(CompiledGrammar *grammar, Arena *arena, Arena *scratch) {
    index_dotted(grammar, arena, scratch);
    find_waiting(grammar, arena);
    index_corners(grammar, arena, scratch);
    find_reachable(grammar, arena, scratch);
    index_predicates(grammar, arena, scratch);
}
