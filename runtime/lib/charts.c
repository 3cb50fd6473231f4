/* A chart's items and its history, as values. stdlib/lib/charts.vlot shows them. */
#include "runtime/chart/trace.h"
#include "runtime/lib/forests.h"
#include "runtime/lib/grammars.h"
#include "runtime/vm/term_value.h"

static Value item_number(uint32_t item) {
    return item == NONE ? NIL : integer_value(item);
}

static Value members_value(Vm *vm, const List *members, NumberSlice numbers) {
    const Value list = list_value(vm);
    for (uint32_t i = 0; i < numbers.count; i++) {
        list_push(vm, list.list, members->items[numbers.items[i]]);
    }
    return list;
}

static Value item_value(Vm *vm, const TracedItem *item, const List *members) {
    const Value map = map_value(vm);
    map_set_field(vm, map.map, "category",
                  item->category == NULL ? NIL : term_value(vm, item->category));
    map_set_field(vm, map.map, "word",
                  item->word == NO_SYMBOL ? NIL : symbol_value(vm, item->word));
    if (item->category != NULL) {
        map_set_field(vm, map.map, "from", integer_value(item->spans.items[0]));
        map_set_field(vm, map.map, "to", integer_value(item->spans.items[1]));
        const Value spans = list_value(vm);
        for (uint32_t i = 0; i < item->spans.count; i += 2) {
            list_push(vm, spans.list,
                      pair_value(vm, (Pair){item->spans.items[i], item->spans.items[i + 1]}));
        }
        map_set_field(vm, map.map, "spans", spans);
        map_set_field(vm, map.map, "says", members_value(vm, members, item->members));
        map_set_field(vm, map.map, "is_goal", boolean_value(item->is_goal));
    }
    return map;
}

static Value event_value(Vm *vm, Arena *scratch, const Event *event, const List *members) {
    static const char *const kinds[] = {"taken", "built",     "overlap",
                                        "clash", "unsayable", "hiding"};
    const Value map = map_value(vm);
    set_text_field(vm, map.map, "kind", kinds[event->encounter]);
    map_set_field(vm, map.map, "left", item_number(event->left));
    map_set_field(vm, map.map, "right", item_number(event->right));
    map_set_field(vm, map.map, "result", item_number(event->result));
    if (event->yield.count > 0) {
        const Value yield = list_value(vm);
        for (uint32_t i = 0; i < event->yield.count; i++) {
            const YieldToken link = event->yield.items[i];
            list_push(vm, yield.list,
                      link == GAP_TOKEN
                          ? NIL
                          : pair_value(vm, (Pair){link_daughter(link), link_component(link)}));
        }
        map_set_field(vm, map.map, "yield", yield);
    }
    if (event->rule != NULL) {
        const uint32_t line =
            event->rule->location.source == NULL ? 0 : locate(event->rule->location).line;
        map_set_field(vm, map.map, "rule",
                      event->rule->name != NO_SYMBOL
                          ? symbol_value(vm, event->rule->name)
                          : string_value(vm, slice_of(format_string(scratch, "line %u", line))));
        map_set_field(vm, map.map, "is_entry", boolean_value(event->rule->is_entry));
        map_set_field(vm, map.map, "is_promotion", boolean_value(event->is_promotion));
        map_set_field(vm, map.map, "clash",
                      event->clash == NULL ? NIL : string_value(vm, slice_of(event->clash)));
        map_set_field(vm, map.map, "wanted",
                      event->wanted == NULL ? NIL : term_value(vm, event->wanted));
        map_set_field(vm, map.map, "members", members_value(vm, members, event->members));
    }
    return map;
}

static Value record_chart(const Call *call) {
    enum { GRAMMAR, SENTENCE, MEANING, REFUSALS };
    Vm *vm = call->vm;
    const CompiledGrammar *grammar = grammar_argument(call, GRAMMAR);
    const bool parses = is_given(call->arguments[SENTENCE]);
    Trace trace = {.arena = arena_open(vm->context),
                   .refusals = flag_argument(call, REFUSALS) ? 0 : REFUSALS_KEPT};
    SearchOptions options = search_options(vm);
    options.trace = &trace;
    options.filters &=
        grammar->has_formulas || grammar->mrs != NULL ? ALL_FILTERS : ~(unsigned)FILTER_RESTRICTOR;
    /* The filters that skip combinations unseen would hide why they fail. */
    options.filters &= flag_argument(call, REFUSALS)
                           ? ~(unsigned)(FILTER_QUICK_CHECK | FILTER_LEFT_CORNER | FILTER_LOOKAHEAD)
                           : ~(unsigned)FILTER_LEFT_CORNER;
    analyse(trace.arena, grammar, parses ? INPUT_SENTENCE : INPUT_MEANING,
            parses ? words_of_value(vm, call->arguments[SENTENCE]) : bag_argument(call, MEANING),
            &options);
    const Value members = list_value(vm);
    const Value items = list_value(vm);
    const Value events = list_value(vm);
    for (uint32_t i = 0; i < trace.members.count; i++) {
        list_push(vm, members.list, value_of_part(vm, NULL, trace.members.items[i]));
    }
    for (uint32_t i = 0; i < trace.items.count; i++) {
        list_push(vm, items.list, item_value(vm, &trace.items.items[i], members.list));
    }
    for (uint32_t i = 0; i < trace.events.count; i++) {
        list_push(vm, events.list,
                  event_value(vm, trace.arena, &trace.events.items[i], members.list));
    }
    const Value record = map_value(vm);
    map_set_field(vm, record.map, "items", items);
    map_set_field(vm, record.map, "events", events);
    map_set_field(vm, record.map, "members", members);
    map_set_field(vm, record.map, "lacks_refusals", boolean_value(trace.refusals > REFUSALS_KEPT));
    arena_close(trace.arena);
    return record;
}

static const BuiltinDefinition definitions[] = {
    {"record_chart(grammar, sentence?, meaning?, refusals?)", record_chart,
     "The `items` of a chart, the `events` that made them in order, and the input's `members`. "
     "`import \"charts\"` shows "
     "them.",
     PURE},
};

DEFINE_TOPIC(chart_topic, "Charts", definitions);
