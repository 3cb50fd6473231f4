/* A grammar's rules as data, for stdlib/commands/convert.vlot. */
#include "runtime/grammar/names.h"
#include "runtime/lib/grammars.h"
#include "runtime/term/formula.h"
#include "runtime/vm/term_value.h"

static Value describe(Vm *vm, const Term *term);

static Value describe_children(Vm *vm, const Term *term) {
    const Value list = list_value(vm);
    for_each_child (child, term) {
        list_push(vm, list.list, describe(vm, child));
    }
    return list;
}

static void add_structure(Vm *vm, Map *map, const Term *term) {
    const Value features = map_value(vm);
    map_set_field(vm, map, "name", describe(vm, term + 1));
    map_set_field(vm, map, "args",
                  term_arguments(term) == NULL ? NIL : describe_children(vm, term_arguments(term)));
    for_each_child (part, term) {
        if (part->kind == TERM_FEATURE) {
            map_set(vm, features.map, symbol_value(vm, part->symbol), describe(vm, part + 1));
        }
    }
    map_set_field(vm, map, "features", features);
}

static Value describe(Vm *vm, const Term *term) {
    static const char *const kinds[] = {
        [TERM_VARIABLE] = "variable", [TERM_CONSTANT] = "constant",
        [TERM_CHOICE] = "choice",     [TERM_STRUCTURE] = "structure",
        [TERM_BOTH] = "both",         [TERM_LIST] = "list",
        [TERM_WORD] = "word"};
    const Value value = map_value(vm);
    set_text_field(vm, value.map, "kind", is_formula(term) ? "formula" : kinds[term->kind]);
    if (is_formula(term)) {
        Arena *scratch = arena_open(vm->context);
        set_text_field(vm, value.map, "text",
                       term_string(scratch, reduce_formulas(scratch, term, false)));
        arena_close(scratch);
    } else if (term->kind == TERM_STRUCTURE) {
        add_structure(vm, value.map, term);
    } else if (term->kind == TERM_CHOICE || term->kind == TERM_BOTH || term->kind == TERM_LIST) {
        map_set_field(vm, value.map, "parts", describe_children(vm, term));
        map_set_field(vm, value.map, "has_tail",
                      boolean_value(term->kind == TERM_LIST && term->flags == TERM_HAS_TAIL));
        if (term->kind == TERM_CHOICE) {
            map_set_field(vm, value.map, "is_negated", boolean_value(term->flags == TERM_NEGATED));
        }
    } else {
        map_set_field(vm, value.map, "text",
                      term->symbol == NO_SYMBOL ? NIL : symbol_value(vm, term->symbol));
    }
    return value;
}

static Value describe_rule(Vm *vm, Lifter *lifter, const FlatRule *rule) {
    const Value value = map_value(vm);
    const Value daughters = list_value(vm);
    lifter_begin(lifter, rule);
    map_set_field(vm, value.map, "mother", describe(vm, lift_structure(lifter, rule->mother)));
    for_each_child (daughter, rule->daughters) {
        list_push(vm, daughters.list,
                  describe(vm, daughter->kind == TERM_WORD ? daughter
                                                           : lift_structure(lifter, daughter)));
    }
    map_set_field(vm, value.map, "daughters", daughters);
    map_set_field(vm, value.map, "weight", rule->has_weight ? real_value(rule->weight) : NIL);
    map_set_field(vm, value.map, "line", integer_value(locate(rule->declaration->location).line));
    const char *more = open_word(rule->daughters) != NULL ? "an open class"
                       : rule->yield.count > 0            ? "a gap, or another order"
                       : rule->declaration->is_lexical    ? "the mark `lexical`"
                       : rule->appends != NULL            ? "a ++"
                       : rule->shared != NULL             ? "a companion"
                       : rule->test_variables != NULL     ? "a test"
                                                          : NULL;
    map_set_field(vm, value.map, "has", more == NULL ? NIL : string_value(vm, slice_of(more)));
    return value;
}

static Value rules_of(const Call *call) {
    Vm *vm = call->vm;
    const CompiledGrammar *grammar = grammar_argument(call, 0);
    Arena *scratch = arena_open(vm->context);
    const FlatGrammar flat = grammar_flatten(scratch, grammar->source);
    Lifter lifter = {grammar, {.arena = scratch}, .name_variables = {.arena = scratch}};
    const Value result = map_value(vm);
    const Value rules = list_value(vm);
    map_set_field(vm, result.map, "start", describe(vm, lift_structure(&lifter, flat.start)));
    for (uint32_t i = 0; i < flat.rules.count; i++) {
        if (flat.rules.items[i].declaration->refusal == NULL) {
            list_push(vm, rules.list, describe_rule(vm, &lifter, &flat.rules.items[i]));
        }
    }
    map_set_field(vm, result.map, "rules", rules);
    const TextRules *text = &grammar->text;
    map_set_field(vm, result.map, "has_types", boolean_value(grammar->store.types != NULL));
    map_set_field(vm, result.map, "has_text_rules",
                  boolean_value(declares_tokens(text) || text->after.count > 0 ||
                                text->ignores_case || text->capitalises));
    map_set_field(vm, result.map, "has_slashes",
                  boolean_value(grammar->source->quiet_feature != NO_SYMBOL));
    arena_close(scratch);
    return result;
}

static Value term_parts(const Call *call) {
    Arena *scratch = arena_open(call->vm->context);
    const Term *term = term_of_value(call->vm, scratch, call->arguments[0]);
    if (term->kind > TERM_LIST) {
        fail_on_argument(call, 0, "a term");
    }
    const Value parts = describe(call->vm, term);
    arena_close(scratch);
    return parts;
}

static const BuiltinDefinition definitions[] = {
    {"term_parts(term)", term_parts, "A term as a map with its `kind` and its parts.", PURE},
    {"rules_of(grammar)", rules_of,
     "Its `start` and its `rules`, with sorts, defaults and groups spelt out. A rule has a "
     "`mother`, `daughters`, `weight`, `line`, and whatever else it `has`. Each term is a map with "
     "its `kind` and its parts. If it `has_types`, their constraints and defaults are not spelt "
     "out.",
     PURE},
};

DEFINE_TOPIC(rule_topic, "Rules as data", definitions);
