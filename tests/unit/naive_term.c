#include "tests/unit/naive_term.h"

#include <stdlib.h>

const Sketch *random_value(Trial *trial, uint32_t first_variable, uint32_t depth) {
    Sketch *pattern = arena_new(trial->arena, Sketch);
    pattern->kind = random_chance(trial, 50)                 ? PATTERN_VARIABLE
                    : depth == 0 || random_chance(trial, 60) ? PATTERN_CONSTANTS
                                                             : PATTERN_STRUCTURE;
    pattern->variable = pattern->kind == PATTERN_VARIABLE || random_chance(trial, 25)
                            ? first_variable + random_below(trial, NAIVE_VARIABLES - first_variable)
                            : NONE;
    if (pattern->kind == PATTERN_CONSTANTS) {
        pattern->names = 1 + random_below(trial, (1U << NAIVE_CONSTANTS) - 1);
    } else if (pattern->kind == PATTERN_STRUCTURE) {
        const uint32_t certain = 1 + random_below(trial, NAIVE_PARTS - 1);
        pattern->names = (1U << NAIVE_CATEGORIES) - 1;
        for (uint32_t i = 1; i < NAIVE_PARTS; i++) {
            if (i == certain || random_chance(trial, 50)) {
                pattern->parts[i] = random_value(trial, first_variable, depth - 1);
            }
        }
    }
    return pattern;
}

void pattern_print(Text *text, const Sketch *pattern) {
    if (pattern->variable != NONE) {
        text_format(text, "?v%u%s", pattern->variable,
                    pattern->kind == PATTERN_VARIABLE ? "" : " & ");
    }
    const char *separator = "";
    for (uint32_t i = 0; i < NAIVE_CONSTANTS && pattern->kind == PATTERN_CONSTANTS; i++) {
        if ((pattern->names >> i & 1) != 0) {
            text_format(text, "%s%c", separator, 'u' + i);
            separator = "|";
        }
    }
    if (pattern->kind != PATTERN_STRUCTURE) {
        return;
    }
    if (__builtin_popcount(pattern->names) == 1) {
        text_format(text, "c%d", __builtin_ctz(pattern->names));
    } else if (pattern->parts[0] != NULL) {
        text_add(text, pattern->names == 3 ? "low" : "_");
    }
    separator = "[";
    for (uint32_t i = 0; i < NAIVE_PARTS; i++) {
        if (pattern->parts[i] != NULL) {
            text_format(text, i == 0 ? "%.0s(" : "%sf%u=", separator, i);
            pattern_print(text, pattern->parts[i]);
            text_add(text, i == 0 ? ")" : "");
            separator = i == 0 ? "[" : ", ";
        }
    }
    text_add(text, separator[0] == ',' ? "]" : "");
}

static uint8_t add_node(Store *store, Node node) {
    store->count += store->count == 0;
    if (store->count == NAIVE_NODES) {
        abort();
    }
    store->nodes[store->count] = node;
    return (uint8_t)store->count++;
}

uint8_t naive_build(Store *store, const Sketch *pattern, uint8_t *variables) {
    if (pattern->kind == PATTERN_VARIABLE && variables[pattern->variable] != 0) {
        return variables[pattern->variable];
    }
    Node node = {.kind = (uint8_t)pattern->kind, .names = (uint8_t)pattern->names};
    for (uint32_t i = 0; i < NAIVE_PARTS; i++) {
        node.parts[i] =
            pattern->parts[i] == NULL ? 0 : naive_build(store, pattern->parts[i], variables);
        if (pattern->parts[i] != NULL && node.parts[i] == 0) {
            return 0;
        }
    }
    const uint8_t built = add_node(store, node);
    if (pattern->variable == NONE) {
        return built;
    }
    uint8_t *known = &variables[pattern->variable];
    *known = *known == 0 ? built : *known;
    return naive_unify(store, *known, built) ? built : 0;
}

uint8_t naive_find(const Store *store, uint8_t node) {
    while (store->nodes[node].same_as != 0) {
        node = store->nodes[node].same_as;
    }
    return node;
}

bool naive_unify(Store *store, uint8_t left, uint8_t right) {
    left = naive_find(store, left);
    right = naive_find(store, right);
    if (left == right) {
        return true;
    }
    if (store->nodes[left].kind == PATTERN_VARIABLE) {
        store->nodes[left].same_as = right;
        return true;
    }
    const Node merged = store->nodes[right];
    store->nodes[right].same_as = left;
    if (merged.kind == PATTERN_VARIABLE) {
        return true;
    }
    store->nodes[left].names &= merged.names;
    bool unifies = merged.kind == store->nodes[left].kind && store->nodes[left].names != 0;
    for (uint32_t i = 0; i < NAIVE_PARTS && unifies; i++) {
        uint8_t *part = &store->nodes[naive_find(store, left)].parts[i];
        if (*part == 0) {
            *part = merged.parts[i];
        } else if (merged.parts[i] != 0) {
            unifies = naive_unify(store, *part, merged.parts[i]);
        }
    }
    return unifies;
}

static bool is_acyclic_below(const Store *store, uint8_t node, uint8_t *states) {
    enum { UNSEEN, ENTERED, LEFT };
    node = naive_find(store, node);
    if (node == 0 || states[node] != UNSEEN) {
        return states[node] != ENTERED;
    }
    states[node] = ENTERED;
    for (uint32_t i = 0; i < NAIVE_PARTS; i++) {
        if (!is_acyclic_below(store, store->nodes[node].parts[i], states)) {
            return false;
        }
    }
    states[node] = LEFT;
    return true;
}

bool naive_is_acyclic(const Store *store) {
    uint8_t states[NAIVE_NODES] = {0};
    for (uint32_t node = 1; node < store->count; node++) {
        if (!is_acyclic_below(store, (uint8_t)node, states)) {
            return false;
        }
    }
    return true;
}
