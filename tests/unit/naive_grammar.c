#include "tests/unit/naive_grammar.h"

#include <string.h>

/* Variables 0 to 2 are indices, 3 and 4 hold constants, and 5 anything. */
enum { RULES = 9, LONGEST_SIDE = 3, MOST_GOALS = 24, MOST_STEPS = 20000, FIRST_VALUE = 3 };

typedef struct {
    const Sketch *mother;
    const Sketch *daughters[LONGEST_SIDE]; /* NULL for a word */
    char words[LONGEST_SIDE];
    uint32_t length;
    Fact predicates[2]; /* with a variable's number plus one for each index */
    uint32_t predicate_count;
    bool tests_first_value; /* that it is not u */
} NaiveRule;

typedef struct {
    Store store;
    struct {
        uint8_t node;
        char word;
    } goals[MOST_GOALS];
    uint32_t goal_count, word_count, node_count;
    char sentence[2 * MOST_GOALS];
    Facts said; /* with nodes as arguments */
    uint8_t sayers[MOST_SAID];
    uint8_t tested[MOST_SAID];
    uint32_t test_count;
} Partial;

typedef struct {
    Trial *trial;
    NaiveRule rules[RULES];
    NaiveGrammar grammar;
    uint32_t steps, derivations;
} Maker;

static const Sketch *variable_pattern(Trial *trial, uint32_t variable) {
    return arena_copy(trial->arena, &(Sketch){PATTERN_VARIABLE, variable, 0, {NULL}},
                      sizeof(Sketch));
}

static const Sketch *random_constants(Trial *trial) {
    Sketch value = *random_value(trial, FIRST_VALUE, 0);
    value.variable = value.variable == NONE ? NONE : FIRST_VALUE + value.variable % 2;
    return arena_copy(trial->arena, &value, sizeof value);
}

static const Sketch *random_category(Trial *trial, uint32_t names) {
    Sketch category = {PATTERN_STRUCTURE, NONE, names, {NULL}};
    category.parts[0] =
        variable_pattern(trial, random_chance(trial, 65) ? 0 : random_below(trial, FIRST_VALUE));
    category.parts[1] = random_chance(trial, 45) ? random_constants(trial) : NULL;
    category.parts[2] =
        random_chance(trial, 15) ? random_value(trial, NAIVE_VARIABLES - 1, 1) : NULL;
    return arena_copy(trial->arena, &category, sizeof category);
}

static Fact random_predicate(Trial *trial) {
    Fact fact = {(uint8_t)('p' + random_below(trial, 3)), {random_chance(trial, 70) ? 1 : 2, 0}};
    if (fact.name == 'q') {
        fact.arguments[1] = (uint8_t)(1 + random_below(trial, FIRST_VALUE));
    } else if (fact.name == 'r') {
        fact.arguments[1] =
            (uint8_t)(random_chance(trial, 40) ? 'u' + random_below(trial, 2) : 1 + FIRST_VALUE);
    }
    return fact;
}

/* A rule that can recurse has a word and a predicate, so both searches are finite. */
static NaiveRule random_rule(Trial *trial, uint32_t mother, bool may_recurse) {
    NaiveRule rule = {.length = may_recurse ? 2 + random_below(trial, 2) : random_below(trial, 3)};
    const bool has_two_names = mother == 0 && random_chance(trial, 10);
    rule.mother = random_category(trial, has_two_names ? 3 : 1U << mother);
    const uint32_t certain_word = may_recurse ? random_below(trial, rule.length) : NONE;
    for (uint32_t i = 0; i < rule.length; i++) {
        if (i == certain_word || (!may_recurse && mother == 0) || random_chance(trial, 20)) {
            rule.words[i] = (char)('a' + random_below(trial, 3));
        } else {
            const uint32_t name = random_below(trial, may_recurse ? NAIVE_CATEGORIES : mother);
            rule.daughters[i] =
                random_category(trial, may_recurse && random_chance(trial, 10) ? 7 : 1U << name);
        }
    }
    rule.predicate_count =
        may_recurse || random_chance(trial, 55) ? 1 + random_chance(trial, 15) : 0;
    for (uint32_t i = 0; i < rule.predicate_count; i++) {
        rule.predicates[i] = random_predicate(trial);
    }
    const Sketch *value = rule.mother->parts[1];
    rule.tests_first_value =
        value != NULL && value->variable == FIRST_VALUE && random_chance(trial, 30);
    return rule;
}

static void print_rule(Text *text, const NaiveRule *rule, uint32_t number) {
    text_format(text, "  rule r%u: ", number);
    pattern_print(text, rule->mother);
    text_add(text, " -> ()");
    for (uint32_t i = 0; i < rule->length; i++) {
        text_format(text, rule->daughters[i] == NULL ? ", \"%c\"" : ", ", rule->words[i]);
        if (rule->daughters[i] != NULL) {
            pattern_print(text, rule->daughters[i]);
        }
    }
    text_add(text, " { ");
    for (const Fact *fact = rule->predicates; fact < rule->predicates + rule->predicate_count;
         fact++) {
        const uint8_t second = fact->arguments[1];
        text_format(text, "%c(?v%d", fact->name, fact->arguments[0] - 1);
        text_format(text,
                    second == 0               ? "), "
                    : is_index_number(second) ? ", ?v%d), "
                                              : ", %c), ",
                    second - is_index_number(second));
    }
    text_add(text, rule->tests_first_value ? "} where ?v3 != \"u\"\n" : "}\n");
}

static void add_readings(Maker *maker, const Partial *partial) {
    Reading reading = {
        maker->derivations, format_text(maker->trial, "%s", partial->sentence), partial->said, {0}};
    uint8_t numbers[NAIVE_NODES] = {0};
    uint8_t index_count = 0;
    for (uint32_t i = 0; i < 2 * partial->said.count; i++) {
        uint8_t *argument = &reading.meaning.facts[i / 2].arguments[i % 2];
        const uint8_t found = naive_find(&partial->store, *argument);
        const uint32_t names = partial->store.nodes[found].names;
        for (uint32_t bit = 1; bit < names && (names & (names - 1)) != 0; bit *= 2) {
            Partial chosen = *partial;
            chosen.store.nodes[found].names = (uint8_t)bit;
            if ((names & bit) != 0) {
                add_readings(maker, &chosen);
            }
        }
        if ((names & (names - 1)) != 0) {
            return;
        }
        if (found != 0 && names == 0 && numbers[found] == 0) {
            numbers[found] = ++index_count;
        }
        *argument = names == 0 ? numbers[found] : (uint8_t)('u' + __builtin_ctz(names));
    }
    memcpy(reading.sayers, partial->sayers, sizeof reading.sayers);
    vector_push(maker->trial->arena, &maker->grammar.readings, reading);
}

static void finish(Maker *maker, const Partial *partial) {
    for (uint32_t i = 0; i < partial->test_count; i++) {
        const uint32_t names =
            partial->store.nodes[naive_find(&partial->store, partial->tested[i])].names;
        if (names == 1) {
            return;
        }
        /* A test that can never run is an error, which other tests cover. */
        maker->grammar.is_unfit = maker->grammar.is_unfit || __builtin_popcount(names) != 1;
    }
    add_readings(maker, partial);
    maker->derivations++;
}

static uint8_t build_argument(Maker *maker, Partial *partial, uint8_t argument,
                              uint8_t *variables) {
    if (argument == 0) {
        return 0;
    }
    return naive_build(&partial->store,
                       is_index_number(argument)
                           ? variable_pattern(maker->trial, argument - 1U)
                           : &(Sketch){PATTERN_CONSTANTS, NONE, 1U << (argument - 'u'), {NULL}},
                       variables);
}

static bool apply(Maker *maker, Partial *partial, const NaiveRule *rule) {
    uint8_t variables[NAIVE_VARIABLES] = {0};
    const uint8_t mother = naive_build(&partial->store, rule->mother, variables);
    if (mother == 0 ||
        !naive_unify(&partial->store, partial->goals[--partial->goal_count].node, mother)) {
        return false;
    }
    for (uint32_t i = rule->length; i-- > 0; partial->goal_count++) {
        const uint8_t node = rule->daughters[i] == NULL
                                 ? 0
                                 : naive_build(&partial->store, rule->daughters[i], variables);
        if (node == 0 && rule->daughters[i] != NULL) {
            return false;
        }
        partial->goals[partial->goal_count].node = node;
        partial->goals[partial->goal_count].word = rule->words[i];
        partial->word_count += node == 0;
    }
    for (const Fact *fact = rule->predicates; fact < rule->predicates + rule->predicate_count;
         fact++) {
        partial->sayers[partial->said.count] = (uint8_t)partial->node_count;
        partial->said.facts[partial->said.count++] =
            (Fact){fact->name,
                   {build_argument(maker, partial, fact->arguments[0], variables),
                    build_argument(maker, partial, fact->arguments[1], variables)}};
    }
    partial->tested[partial->test_count] = variables[FIRST_VALUE];
    partial->test_count += rule->tests_first_value;
    partial->node_count++;
    return naive_is_acyclic(&partial->store) &&
           (partial->word_count <= MOST_WORDS || partial->said.count <= MOST_PREDICATES);
}

static void derive(Maker *maker, Partial partial) {
    for (; partial.goal_count > 0 && partial.goals[partial.goal_count - 1].node == 0;
         partial.goal_count--) {
        const size_t length = strlen(partial.sentence);
        snprintf(partial.sentence + length, sizeof partial.sentence - length, "%s%c",
                 length > 0 ? " " : "", partial.goals[partial.goal_count - 1].word);
    }
    if (partial.goal_count == 0) {
        finish(maker, &partial);
        return;
    }
    if (++maker->steps > MOST_STEPS || partial.store.count > NAIVE_NODES - 50 ||
        partial.goal_count > MOST_GOALS - LONGEST_SIDE || partial.word_count > MOST_GOALS - 4 ||
        partial.said.count > MOST_SAID - 2 || partial.node_count > MOST_SAID - 2) {
        maker->grammar.is_unfit = true;
    }
    for (uint32_t i = 0; i < RULES && !maker->grammar.is_unfit; i++) {
        Partial next = partial;
        if (apply(maker, &next, &maker->rules[i])) {
            derive(maker, next);
        }
    }
}

NaiveGrammar make_naive_grammar(Trial *trial) {
    Maker maker = {.trial = trial};
    Text text = {.arena = trial->arena};
    /* The last rule has no derivation. It makes u, v and w constants that the grammar writes. */
    text_add(&text, "grammar g {\n  start c2\n  sort low = c0 | c1\n");
    for (uint32_t i = 0; i < RULES; i++) {
        NaiveRule *rule = &maker.rules[i];
        *rule = random_rule(trial, i % NAIVE_CATEGORIES, i >= 2 * NAIVE_CATEGORIES);
        print_rule(&text, rule, i);
    }
    text_add(&text, "  rule c0 -> \"a\" \"b\" \"c\" c0(u, v, w) c0(u, v)\n}\n");
    maker.grammar.text = text_string(&text);
    Partial start = {.goal_count = 1};
    start.goals[0].node =
        naive_build(&start.store, &(Sketch){PATTERN_STRUCTURE, NONE, 4, {NULL}}, NULL);
    derive(&maker, start);
    return maker.grammar;
}
