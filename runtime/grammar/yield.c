#include "runtime/grammar/yield.h"

bool is_concatenation(NumberSlice yield) {
    for (uint32_t i = 0; i < yield.count; i++) {
        if (yield.items[i] != make_link(i, 0)) {
            return false;
        }
    }
    return true;
}

uint32_t count_components(NumberSlice yield) {
    uint32_t count = 1;
    for (uint32_t i = 0; i < yield.count; i++) {
        count += yield.items[i] == GAP_TOKEN;
    }
    return count;
}

NumberSlice yield_component(NumberSlice yield, uint32_t component) {
    uint32_t start = 0;
    for (; component > 0; start++) {
        assert(start < yield.count);
        component -= yield.items[start] == GAP_TOKEN;
    }
    uint32_t end = start;
    while (end < yield.count && yield.items[end] != GAP_TOKEN) {
        end++;
    }
    return (NumberSlice){start == 0 ? yield.items : yield.items + start, end - start};
}

void yield_of_tree(Arena *arena, const Term *tree, LabelForm form, Yield *yield) {
    Terms ends = {0};
    for (const Term *node = tree; node < term_after(tree);) {
        if (node->kind == TERM_TREE) {
            vector_push(arena, &ends, term_after(node));
            const Symbol label =
                form == LABELS_AS_NAMES || node[1].size == 1
                    ? term_name(node + 1)
                    : symbol_of(arena_context(arena), term_string(arena, node + 1));
            vector_push(arena, yield, make_token(YIELD_OPEN, label));
            node++;
        } else {
            vector_push(arena, yield, make_token(YIELD_WORD, node->symbol));
        }
        for (node = term_after(node); ends.count > 0 && vector_last(&ends) == node; ends.count--) {
            vector_push(arena, yield, make_token(YIELD_CLOSE, 0));
        }
    }
}

static bool is_one_tree(const Yield *yield) {
    uint32_t depth = 0;
    for (uint32_t i = 0; i < yield->count; i++) {
        const YieldKind kind = token_kind(yield->items[i]);
        if (depth == 0 && (i > 0 || kind != YIELD_OPEN)) {
            return false;
        }
        depth = depth + (kind == YIELD_OPEN) - (kind == YIELD_CLOSE);
    }
    return yield->count > 0;
}

static void open_tree(TermBuilder *builder, Numbers *marks, Symbol label) {
    const uint32_t mark = term_open(builder, TERM_TREE, NO_SYMBOL);
    vector_push(builder->arena, marks, mark);
    term_add_leaf(builder, TERM_CONSTANT, label);
}

const Term *tree_of_yield(Arena *arena, const Yield *yield, Symbol root) {
    TermBuilder builder = {.arena = arena};
    Numbers marks = {0};
    if (!is_one_tree(yield)) {
        open_tree(&builder, &marks, root);
    }
    for (uint32_t i = 0; i < yield->count; i++) {
        const YieldToken token = yield->items[i];
        if (token_kind(token) == YIELD_OPEN) {
            open_tree(&builder, &marks, token_value(token));
        } else if (token_kind(token) == YIELD_WORD) {
            term_add_leaf(&builder, TERM_WORD, token_value(token));
        } else if (marks.count > 0) {
            term_close(&builder, vector_pop(&marks));
        }
    }
    term_close(&builder, 0);
    return builder.items;
}
