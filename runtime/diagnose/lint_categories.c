/* The lints that look at the names of categories alone. */
#include "runtime/base/diagnostic.h"
#include "runtime/base/suggest.h"
#include "runtime/diagnose/lint.h"

#include <utf8proc.h>

typedef struct {
    Arena *scratch;
    Context *context;
    const CompiledGrammar *grammar;
    RuleId end;         /* the promotions come after all other rules */
    Numbers *daughters; /* by rule: their keys */
    uint64_t *defined, *reachable, *productive, *reported;
} Names;

/* To a grammar's author, an entry's lexical key is just its category. */
static KeyId usual_key(const CompiledGrammar *grammar, KeyId key) {
    return is_lexical_key(grammar, key) ? name_use(grammar, grammar->keys.items[key]).category_key
                                        : key;
}

static KeyId mother_of(const Names *names, RuleId rule) {
    return usual_key(names->grammar, names->grammar->rules.items[rule].key);
}

static const char *name_of(const Names *names, uint32_t key) {
    return symbol_text(names->context, names->grammar->keys.items[key]);
}

static bool is_category(const Names *names, uint32_t key) {
    return key != KEY_ANY && key < names->grammar->first_helper_key;
}

/* The categories in `set` that are near a key's name. */
static Suggester find_near(const Names *names, uint32_t key, const uint64_t *set) {
    Suggester suggester = suggester_start(slice_of(name_of(names, key)));
    for (uint32_t other = KEY_ANY + 1; other < names->grammar->first_helper_key; other++) {
        if (other != key && bits_has(set, other)) {
            suggester_offer(&suggester, slice_of(name_of(names, other)));
        }
    }
    return suggester;
}

static bool begins_with_capital(const char *name) {
    Slice rest = slice_of(name);
    return rest.length > 0 &&
           utf8proc_category(slice_next_character(&rest)) == UTF8PROC_CATEGORY_LU;
}

static void warn_of_undefined(const Names *names, const CompiledRule *rule, uint32_t key) {
    const Suggester near = find_near(names, key, names->defined);
    const char *name = name_of(names, key);
    Text advice = {.arena = names->scratch};
    const bool looks_like_word =
        begins_with_capital(name_of(names, rule->key)) && !begins_with_capital(name);
    if (near.count > 0 && !looks_like_word) {
        text_add(&advice, suggester_advice(&near, names->scratch));
    } else {
        text_format(&advice, "; if it is a word, write it %s",
                    names->grammar->source->start_convention == START_AT_FIRST_NAME ? "in a list"
                                                                                    : "in quotes");
    }
    warn(names->context, rule->declaration->location, "no rule makes the category '%s'%s", name,
         text_string(&advice));
}

/* Where words have no quotes, a mistyped category has silently become a word. */
static void warn_of_false_word(const Names *names, const CompiledRule *rule, uint32_t key) {
    const Suggester near = find_near(names, key, names->defined);
    if (near.count > 0 && begins_with_capital(name_of(names, key)) &&
        (!rule->declaration->is_entry || near.distance == 0 ||
         find_near(names, key, names->reachable).count == 0)) {
        warn(names->context, rule->declaration->location, "'%s' has no rule, so it is a word%s",
             name_of(names, key), suggester_advice(&near, names->scratch));
    }
}

static void lint_daughters(const Names *names, uint32_t number) {
    const CompiledGrammar *grammar = names->grammar;
    const CompiledRule *rule = &grammar->rules.items[number];
    for (uint32_t i = 0; i < names->daughters[number].count; i++) {
        const uint32_t key = names->daughters[number].items[i];
        if (is_category(names, key) && !bits_has(names->defined, key) &&
            bits_add(names->reported, key)) {
            warn_of_undefined(names, rule, key);
        } else if (key >= grammar->first_word_key && grammar->source->has_unquoted_words &&
                   bits_add(names->reported, key)) {
            warn_of_false_word(names, rule, key);
        }
    }
    if (rule->declaration->is_stray) {
        warn(names->context, rule->declaration->location,
             "this makes %s empty; remove the extra '|', or if that is meant, write '%s ->' on a "
             "line of its own",
             name_of(names, rule->key), name_of(names, rule->key));
    }
}

static void find_reachable(Names *names) {
    const CompiledGrammar *grammar = names->grammar;
    Pairs links = {0};
    for (uint32_t i = GOAL_RULE + 1; i < names->end; i++) {
        const uint32_t key = mother_of(names, i);
        bits_add(names->defined, key);
        for (uint32_t j = 0; j < names->daughters[i].count; j++) {
            vector_push(names->scratch, &links, (Pair){key, names->daughters[i].items[j]});
        }
    }
    const Index below = index_build(names->scratch, &links, grammar->keys.count);
    Numbers stack = {0};
    vector_push(names->scratch, &stack, grammar->dotted_rules.items[DOTTED_GOAL].key);
    vector_push(names->scratch, &stack, KEY_ANY); /* a rule with an open name may be any */
    bits_add(names->reachable, stack.items[0]);
    index_close(&below, names->scratch, &stack, names->reachable, NULL);
}

/* An undefined category counts as productive, since it has a warning of its own. */
static void find_productive(Names *names) {
    const CompiledGrammar *grammar = names->grammar;
    uint32_t *waits = arena_array(names->scratch, uint32_t, grammar->rules.count);
    Pairs uses = {0};
    Numbers ready = {0};
    for (uint32_t i = GOAL_RULE + 1; i < names->end; i++) {
        for (uint32_t j = 0; j < names->daughters[i].count; j++) {
            const uint32_t key = names->daughters[i].items[j];
            if (key != KEY_ANY && bits_has(names->defined, key)) {
                vector_push(names->scratch, &uses, (Pair){key, i});
                waits[i]++;
            }
        }
        if (waits[i] == 0) {
            vector_push(names->scratch, &ready, i);
        }
    }
    const Index users = index_build(names->scratch, &uses, grammar->keys.count);
    while (ready.count > 0) {
        const uint32_t key = mother_of(names, vector_pop(&ready));
        const NumberSlice rules = index_get(&users, bits_add(names->productive, key) ? key : NONE);
        for (uint32_t i = 0; i < rules.count; i++) {
            if (--waits[rules.items[i]] == 0) {
                vector_push(names->scratch, &ready, rules.items[i]);
            }
        }
    }
}

static void lint_mother(const Names *names, const CompiledRule *rule, bool has_open_daughter) {
    const uint32_t key = usual_key(names->grammar, rule->key);
    if (!is_category(names, key) || bits_has(names->reported, key)) {
        return;
    }
    if (!has_open_daughter && !bits_has(names->reachable, key)) {
        const Suggester near = find_near(names, key, names->reachable);
        bits_add(names->reported, key);
        warn(names->context, rule->declaration->location,
             "'%s' cannot be reached from the start category '%s'%s", name_of(names, key),
             name_of(names, names->grammar->dotted_rules.items[DOTTED_GOAL].key),
             near.count > 0 ? suggester_advice(&near, names->scratch)
                            : "; use it in a rule, or remove it");
    } else if (!bits_has(names->productive, key) && !bits_has(names->defined, KEY_ANY)) {
        bits_add(names->reported, key);
        warn(names->context, rule->declaration->location,
             "'%s' can never be finished: each of its rules needs a category that cannot; add a "
             "rule that ends in words",
             name_of(names, key));
    }
}

/* Whether a rule is out of use for a reason that names alone show. */
static bool is_explained(const Names *names, uint32_t number) {
    bool explained = bits_has(names->reported, mother_of(names, number));
    for (uint32_t i = 0; i < names->daughters[number].count; i++) {
        explained = explained || bits_has(names->reported, names->daughters[number].items[i]);
    }
    return explained;
}

const uint64_t *lint_categories(Arena *scratch, const CompiledGrammar *grammar) {
    const uint32_t count = grammar->keys.count;
    RuleId end = grammar->rules.count;
    while (grammar->rules.items[end - 1].is_promotion) {
        end--;
    }
    Names names = {scratch,
                   arena_context(scratch),
                   grammar,
                   end,
                   arena_array(scratch, Numbers, grammar->rules.count),
                   bits_create(scratch, count),
                   bits_create(scratch, count),
                   bits_create(scratch, count),
                   bits_create(scratch, count)};
    bool has_open_daughter = grammar->dotted_rules.items[DOTTED_GOAL].key == KEY_ANY;
    for (uint32_t i = GOAL_RULE + 1; i < names.end; i++) {
        Numbers *daughters = &names.daughters[i];
        list_dotted_rules(scratch, grammar, &grammar->rules.items[i], daughters);
        for (uint32_t j = 0; j < daughters->count; j++) {
            daughters->items[j] =
                usual_key(grammar, grammar->dotted_rules.items[daughters->items[j]].key);
            has_open_daughter = has_open_daughter || (daughters->items[j] == KEY_ANY &&
                                                      grammar->rules.items[i].key != KEY_ANY);
        }
    }
    find_reachable(&names);
    find_productive(&names);
    for (uint32_t i = GOAL_RULE + 1; i < names.end; i++) {
        lint_daughters(&names, i);
        lint_mother(&names, &grammar->rules.items[i], has_open_daughter);
    }
    /* One undefined category can take a whole branch of the grammar out of use. */
    uint64_t *explained = bits_create(scratch, grammar->rules.count);
    bool has_undefined = false;
    for (uint32_t key = KEY_ANY + 1; key < grammar->first_helper_key; key++) {
        has_undefined = has_undefined || !bits_has(names.defined, key);
    }
    for (uint32_t i = GOAL_RULE + 1; i < names.end; i++) {
        if (has_undefined || is_explained(&names, i)) {
            bits_add(explained, i);
        }
    }
    return explained;
}
