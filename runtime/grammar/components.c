#include "runtime/grammar/components.h"

#include "runtime/base/diagnostic.h"
#include "runtime/base/source.h"

static Symbol shared_name(const FanOuts *fan_outs, Symbol name) {
    const KeyId key =
        fan_outs->grammar == NULL ? KEY_ANY : name_use(fan_outs->grammar, name).category_key;
    return key == KEY_ANY ? name : fan_outs->grammar->keys.items[key];
}

static void add_name(FanOuts *fan_outs, Symbol name, Side side, FanOut fan_out) {
    Context *context = arena_context(fan_outs->arena);
    uint32_t *number = table_at(&fan_outs->numbers, shared_name(fan_outs, name), side);
    if (*number == NONE) {
        *number = fan_outs->found.count;
        vector_push(fan_outs->arena, &fan_outs->found, fan_out);
    }
    const FanOut first = fan_outs->found.items[*number];
    if (first.count != fan_out.count) {
        fail(context, FAILURE_ERROR, fan_out.location,
             "'%s' has %u component%s here, but %u at %s:%u; a gap or a foot parts two components",
             symbol_text(context, name), fan_out.count, fan_out.count == 1 ? "" : "s", first.count,
             first.location.source->name, locate(first.location).line);
    }
}

void fan_outs_add(FanOuts *fan_outs, const Term *category, Side side, FanOut fan_out) {
    category += category->kind == TERM_HEAD;
    if (term_name(category) != NO_SYMBOL) {
        add_name(fan_outs, term_name(category), side, fan_out);
        return;
    }
    if (fan_out.count > 1) {
        fail(arena_context(fan_outs->arena), FAILURE_ERROR, fan_out.location,
             "a category with a gap needs one fixed name");
    }
    for_each_child (name, category + (category->kind == TERM_STRUCTURE)) {
        if (name->kind == TERM_CONSTANT) { /* one of a choice */
            add_name(fan_outs, name->symbol, side, fan_out);
        }
    }
}

void fan_outs_add_daughters(FanOuts *fan_outs, const Term *daughters, NumberSlice yield, Side side,
                            Location location) {
    uint32_t position = 0;
    for_each_child (daughter, daughters) {
        FanOut fan_out = {yield.count == 0, location};
        for (uint32_t i = 0; i < yield.count; i++) {
            fan_out.count += token_kind(yield.items[i]) == YIELD_LINK &&
                             link_daughter(yield.items[i]) == position;
        }
        if (!is_word_daughter(daughter)) {
            fan_outs_add(fan_outs, daughter, side, fan_out);
        }
        position++;
    }
}

uint32_t fan_out_of(const FanOuts *fan_outs, Symbol name, Side side) {
    const uint32_t number = table_get(&fan_outs->numbers, shared_name(fan_outs, name), side);
    return number == NONE ? 1 : fan_outs->found.items[number].count;
}

void fan_outs_check_start(const FanOuts *fan_outs, Symbol name, Location location) {
    Context *context = arena_context(fan_outs->arena);
    if (fan_out_of(fan_outs, name, SIDE_INPUT) + fan_out_of(fan_outs, name, SIDE_OUTPUT) > 2) {
        fail(context, FAILURE_ERROR, location,
             "the start '%s' has a gap or a foot, but a sentence is in one piece; add a rule that "
             "joins its components, and start from that",
             symbol_text(context, name));
    }
}

/* The components of the phrase so far are the unbroken runs of its daughters in the rule's yield.
 */
void yield_of_step(Arena *arena, NumberSlice yield, uint32_t daughter, Yield *step) {
    uint32_t earlier_runs = 0;
    uint32_t before = NONE; /* the daughter of the token before, or NONE after a gap */
    for (uint32_t i = 0; i < yield.count; i++) {
        const YieldToken token = yield.items[i];
        const uint32_t own = token == GAP_TOKEN ? NONE : link_daughter(token);
        if (own <= daughter && before > daughter && step->count > 0) {
            vector_push(arena, step, GAP_TOKEN);
        }
        if (own == daughter) {
            vector_push(arena, step, make_link(daughter > 0, link_component(token)));
        } else if (own < daughter && before >= daughter) {
            vector_push(arena, step, make_link(0, earlier_runs++));
        }
        before = own;
    }
}
