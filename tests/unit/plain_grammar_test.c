/* Context-free grammars with left recursion, empty rules and cycles, against counting by depth. */
#include "tests/unit/support.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { CATEGORIES = 4, RULES = 9, LONGEST_SIDE = 3, MOST_WORDS = 4, SENTENCES = 121 };

typedef struct {
    uint32_t mother, length;
    int daughters[LONGEST_SIDE]; /* a category, or a word's letter */
} PlainRule;

typedef double Counts[CATEGORIES][MOST_WORDS + 1][MOST_WORDS + 1];

static double count_side(Counts counts, const char *sentence, const PlainRule *rule, uint32_t dot,
                         size_t from, size_t to) {
    if (dot == rule->length) {
        return from == to;
    }
    const int daughter = rule->daughters[dot];
    double sum = 0;
    for (size_t middle = from; middle <= to; middle++) {
        const double first = daughter < CATEGORIES
                                 ? counts[daughter][from][middle]
                                 : middle == from + 1 && sentence[2 * from] == daughter;
        const double rest =
            first == 0 ? 0 : count_side(counts, sentence, rule, dot + 1, middle, to);
        sum += rest == 0 ? 0 : first * rest;
    }
    return sum;
}

/* After n rounds the trees of depth n are counted. A finite count has settled by half way. */
static double count_naively(const PlainRule *rules, uint32_t rule_count, const char *sentence) {
    enum { ROUNDS = 4 * CATEGORIES * (MOST_WORDS + 1) };
    const size_t length = (strlen(sentence) + 1) / 2;
    Counts counts = {{{0}}};
    double half_way = 0;
    for (uint32_t round = 1; round <= ROUNDS; round++) {
        Counts next = {{{0}}};
        for (const PlainRule *rule = rules; rule < rules + rule_count; rule++) {
            for (size_t from = 0; from <= length; from++) {
                for (size_t to = from; to <= length; to++) {
                    next[rule->mother][from][to] += count_side(counts, sentence, rule, 0, from, to);
                }
            }
        }
        memcpy(counts, next, sizeof counts);
        half_way = round == ROUNDS / 2 ? counts[0][0][length] : half_way;
    }
    return counts[0][0][length] == half_way && half_way < 1e15 ? half_way : INFINITY;
}

static uint32_t make_rules(Trial *trial, PlainRule *rules, Text *text) {
    Interner seen = {.arena = trial->arena};
    text_add(text, "grammar g {\n  start c0\n");
    for (uint32_t i = 0; i < RULES; i++) {
        PlainRule rule = {i % CATEGORIES,
                          random_chance(trial, 12) ? 0 : 1 + random_below(trial, LONGEST_SIDE),
                          {0}};
        text_format(text, "  rule c%u -> ()", rule.mother);
        for (uint32_t j = 0; j < rule.length; j++) {
            const bool is_word = random_chance(trial, 45);
            rule.daughters[j] =
                (int)(is_word ? 'a' + random_below(trial, 3) : random_below(trial, CATEGORIES));
            text_format(text, is_word ? " \"%c\"" : " c%d", rule.daughters[j]);
        }
        text_add(text, "\n");
        rules[intern(&seen, &rule, sizeof rule)] = rule;
    }
    text_add(text, "}\n");
    return seen.entries.count;
}

static uint32_t letter_counts(const char *sentence) {
    uint32_t code = 0;
    for (; *sentence != '\0'; sentence++) {
        code += *sentence == ' ' ? 0 : 1U << 4 * (*sentence - 'a');
    }
    return code;
}

static void check_count(Trial *trial, const CompiledGrammar *grammar, InputKind kind,
                        const char *input, double expected) {
    for (uint32_t setting = 0; setting < FILTER_SETTINGS; setting++) {
        const char *count =
            forest_count(trial->arena, analyse_text(trial, grammar, kind, input, setting)->forest);
        check(trial, strtod(count, NULL) == expected,
              "'%s' (kind %d, filters %u) counts %s, not %g", input, kind, setting, count,
              expected);
    }
}

static void counts_agree(Trial *trial) {
    PlainRule rules[RULES];
    Text text = {.arena = trial->arena};
    const uint32_t rule_count = make_rules(trial, rules, &text);
    const CompiledGrammar *grammar = compile_grammar_text(trial, text_string(&text));
    const char *bag = nth_sentence(trial, random_below(trial, SENTENCES));
    double orders = 0;
    for (uint32_t i = 0; i < SENTENCES; i++) {
        const char *sentence = nth_sentence(trial, i);
        const bool is_order = letter_counts(sentence) == letter_counts(bag);
        if (is_order || i < 13 || random_chance(trial, 10)) {
            const double expected = count_naively(rules, rule_count, sentence);
            check_count(trial, grammar, INPUT_SENTENCE, sentence, expected);
            orders += is_order ? expected : 0;
        }
    }
    check_count(trial, grammar, INPUT_WORDS, bag, orders);
}

const Property plain_grammar_property = {"counts agree with a naive parser, cycles included",
                                         counts_agree, 300};
