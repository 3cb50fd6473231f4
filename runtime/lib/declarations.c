/* Grammars as values, and the calls that their declarations compile to. */
#include "runtime/lib/forests.h"
#include "runtime/lib/grammars.h"
#include "runtime/vm/number.h"
#include "runtime/vm/term_value.h"

#include <math.h>
#include <stdlib.h>

static void mark_grammar(Vm *vm, const Handle *handle) {
    mark_value(vm, ((const GrammarValue *)handle->data)->compiled);
    mark_value(vm, ((const GrammarValue *)handle->data)->restarted);
}

const HandleClass grammar_class = {"grammar", mark_grammar, NULL};
const HandleClass sync_class = {"synchronous grammar", mark_grammar, NULL};
static const HandleClass compiled_class = {"compiled grammar", NULL, NULL};

/* Where it is written, even if that is in the library. */
static Location place_of(const Call *call) {
    return frame_location(&vector_last(&call->vm->frames));
}

Value grammar_value(Vm *vm, GrammarKind kind, Symbol name, Location location) {
    Arena *arena = arena_open(vm->context);
    GrammarValue *data = arena_new(arena, GrammarValue);
    data->grammar = grammar_create(arena, name, location);
    const Value value =
        handle_value(vm, kind == GRAMMAR_PLAIN ? &grammar_class : &sync_class, arena, data, NIL);
    data->grammar->kind = kind;
    value.handle->name = name;
    return value;
}

Grammar *grammar_of(Value grammar) {
    return ((GrammarValue *)grammar.handle->data)->grammar;
}

void set_compiled(Vm *vm, Value grammar, Arena *arena, void *compiled) {
    GrammarValue *data = grammar.handle->data;
    data->compiled = handle_value(vm, &compiled_class, arena, compiled, grammar);
    data->compiled_version = data->grammar->version;
    symbols_keep(vm->context);
}

Handle *compiled_version(Vm *vm, Value grammar) {
    GrammarValue *data = grammar.handle->data;
    if (data->compiled_version != data->grammar->version) {
        Arena *arena = arena_open(vm->context);
        const SearchOptions options = search_options(vm);
        void *compiled = data->grammar->kind == GRAMMAR_PLAIN
                             ? (void *)grammar_compile(arena, data->grammar)
                             : (void *)transducer_create(arena, data->grammar, &options);
        set_compiled(vm, grammar, arena, compiled);
    }
    return data->compiled.handle;
}

const CompiledGrammar *grammar_argument(const Call *call, uint32_t position) {
    handle_argument(call, position, &grammar_class);
    return (position == 0 ? started_argument(call)
                          : compiled_version(call->vm, call->arguments[position]))
        ->data;
}

static Value declare_lexicon(const Call *call) {
    return grammar_value(call->vm, GRAMMAR_PLAIN, symbol_argument(call, 0), place_of(call));
}

static Value declare_last(const Call *call, GrammarKind kind) {
    Module *module = vector_last(&call->vm->frames).closure->function->module;
    module->last_grammar = grammar_value(call->vm, kind, symbol_argument(call, 0), place_of(call));
    return module->last_grammar;
}

static Value declare_grammar(const Call *call) {
    return declare_last(call, GRAMMAR_PLAIN);
}

static Value declare_sync(const Call *call) {
    return declare_last(call, GRAMMAR_SYNCHRONOUS);
}

static Value extend(const Call *call) {
    handle_argument(call, 0, &grammar_class);
    return call->arguments[0];
}

static Grammar *target_of(const Call *call) {
    return grammar_of(call->arguments[0]);
}

static PlacedTerm placed_argument(const Call *call, uint32_t position) {
    return (PlacedTerm){call->arguments[position].term->root, place_of(call)};
}

static Symbol name_argument(const Call *call, uint32_t position) {
    if (!is_term_of_kind(call->arguments[position], TERM_CONSTANT)) {
        vm_fail(call->vm, "%s is not a name", describe_value(call->vm, call->arguments[position]));
    }
    return call->arguments[position].term->root->symbol;
}

static Value declare_start(const Call *call) {
    grammar_set_start(target_of(call), placed_argument(call, 1));
    return NIL;
}

static Value declare_sort(const Call *call) {
    const Term choice[] = {{TERM_CHOICE, 0, NO_SYMBOL, 2}, {TERM_HOLE, HOLE_ALTERNATIVES, 0, 1}};
    const Value members = value_of_part(call->vm, NULL, call->arguments[2].term->root);
    grammar_add_sort(
        target_of(call), name_argument(call, 1),
        (PlacedTerm){term_fill(call->vm, choice, &members).term->root, place_of(call)});
    return NIL;
}

static Value declare_default(const Call *call) {
    grammar_add_default(target_of(call), placed_argument(call, 1));
    return NIL;
}

static Value declare_head(const Call *call) {
    for (uint32_t i = 1; i < call->count; i++) {
        grammar_add_head_feature(target_of(call), name_argument(call, i));
    }
    return NIL;
}

static Grammar *plain_target_of(const Call *call) {
    if (target_of(call)->kind != GRAMMAR_PLAIN) {
        vm_fail(call->vm, "a synchronous grammar has no types, settings or spelling");
    }
    return target_of(call);
}

static Value declare_type(const Call *call) {
    const Value *parts = call->arguments;
    grammar_declare_type(plain_target_of(call), placed_argument(call, 1),
                         is_given(parts[2]) ? parts[2].term->root : NULL,
                         is_given(parts[3]) ? parts[3].term->root : NULL);
    return NIL;
}

static void add_setting(const Call *call, const Term *term) {
    Arena *scratch = arena_open(call->vm->context);
    const Setting setting = {setting_kind(scratch, term, place_of(call)), term, place_of(call)};
    fail_if_diagnosed(call->vm->context);
    grammar_add_setting(plain_target_of(call), setting);
    arena_close(scratch);
}

static Value declare_setting(const Call *call) {
    add_setting(call, call->arguments[1].term->root);
    return NIL;
}

static Value declare_spelling(const Call *call) {
    add_setting(call, (Term[]){{TERM_STRUCTURE, 0, NO_SYMBOL, 6},
                               {TERM_CONSTANT, 0,
                                symbol_of(call->vm->context, setting_name(SETTING_SPELL)), 1},
                               {TERM_ARGUMENTS, 0, NO_SYMBOL, 4},
                               {TERM_CONSTANT, 0, name_argument(call, 3), 1},
                               {TERM_CONSTANT, 0, name_argument(call, 1), 1},
                               {TERM_CONSTANT, 0, name_argument(call, 2), 1}});
    return NIL;
}

static Value use(const Call *call) {
    handle_argument(call, 1, call->arguments[0].handle->class);
    list_push(call->vm, call->arguments[0].handle->held, call->arguments[1]);
    grammar_use(target_of(call), grammar_of(call->arguments[1]), place_of(call));
    return NIL;
}

static int compare_names(const void *left, const void *right) {
    const Symbol first = ((const NamedValue *)left)->name;
    const Symbol second = ((const NamedValue *)right)->name;
    return (first > second) - (first < second);
}

static void read_weight(Vm *vm, Arena *scratch, Value weight, Rule *declaration) {
    if (is_number(weight)) {
        declaration->weight =
            number_as_real(weight) * (declaration->has_weight ? declaration->weight : 1);
        declaration->has_weight = true;
        return;
    }
    if (weight.type != VALUE_MAP) {
        vm_fail(vm, "a weight is a number, or a map of feature values, not %s",
                describe_type(vm, weight));
    }
    if (declaration->values != NULL) {
        vm_fail(vm, "a rule can have only one map of feature values");
    }
    NamedValue *values = arena_array(scratch, NamedValue, weight.map->count);
    Value name;
    for_each_value (vm, name, weight) {
        const Value value = map_get(vm, weight.map, name);
        if (name.type != VALUE_STRING || !is_number(value) || isnan(number_as_real(value))) {
            vm_fail(vm, "a feature value is a name with a number, as in @ {tm = -1.2}");
        }
        values[declaration->value_count++] =
            (NamedValue){symbol_intern(vm->context, name.string->text, name.string->length),
                         number_as_real(value)};
    }
    stable_sort(values, declaration->value_count, sizeof *values, compare_names);
    declaration->values = values;
}

/* The compiler passes each right side as these arguments. */
enum { SIDE_NAME, SIDE_TERMS, SIDE_TEST, SIDE_TEST_TEXT, SIDE_WEIGHTS, SIDE_SIZE };

static Rule read_side(const Call *call, Arena *scratch, const Value *side) {
    Rule declaration = {
        .mother = side[SIDE_TERMS].term->root + 1,
        .location = place_of(call),
        .is_assembled = side[SIDE_TERMS].term->has_spliced_terms,
        .name = is_given(side[SIDE_NAME]) ? name_argument(call, (uint32_t)(side - call->arguments))
                                          : NO_SYMBOL,
    };
    declaration.daughters = term_after(declaration.mother);
    const Term *predicates = term_after(declaration.daughters);
    declaration.predicates = predicates->size > 1 ? predicates : NULL;
    if (is_given(side[SIDE_TEST])) {
        list_push(call->vm, call->arguments[0].handle->held, side[SIDE_TEST]);
        declaration.test = side[SIDE_TEST].closure;
        declaration.test_variables = term_after(predicates);
        declaration.test_text =
            is_given(side[SIDE_TEST_TEXT]) ? (Symbol)side[SIDE_TEST_TEXT].integer : NO_SYMBOL;
    }
    for (uint32_t i = 0; is_given(side[SIDE_WEIGHTS]) && i < side[SIDE_WEIGHTS].list->count; i++) {
        read_weight(call->vm, scratch, side[SIDE_WEIGHTS].list->items[i], &declaration);
    }
    const Term *yields = term_after(term_after(predicates));
    if (target_of(call)->kind != GRAMMAR_PLAIN) {
        if (yields == term_after(side[SIDE_TERMS].term->root)) {
            vm_fail(call->vm, "a synchronous grammar has no entries; write a rule with <=>");
        }
        rule_read_sides(scratch, &declaration, yields, term_after(yields));
    } else if (declaration.daughters->kind == TERM_SEQUENCE) {
        rule_read_yield(scratch, &declaration,
                        yields == term_after(side[SIDE_TERMS].term->root) ? NULL : yields);
    }
    return declaration;
}

static Value add_rule(const Call *call, bool is_lexical) {
    Arena *scratch = arena_open(call->vm->context);
    Rule rule = read_side(call, scratch, call->arguments + 1);
    rule.is_lexical = is_lexical;
    rule_check(call->vm->context, &rule);
    grammar_add(target_of(call), &rule);
    arena_close(scratch);
    return NIL;
}

static Value declare_rule(const Call *call) {
    return add_rule(call, false);
}

static Value declare_lexical_rule(const Call *call) {
    return add_rule(call, true);
}

static Value declare_entry(const Call *call) {
    Arena *scratch = arena_open(call->vm->context);
    Rule parts[PART_LIMIT];
    const uint32_t count = (call->count - 1) / SIDE_SIZE;
    bool has_spellings = true; /* a spliced list of them can be empty */
    for (size_t i = 0; i < count; i++) {
        parts[i] = read_side(call, scratch, call->arguments + 1 + i * SIDE_SIZE);
        rule_check(call->vm->context, &parts[i]);
        has_spellings = has_spellings && parts[i].daughters->size > 1;
    }
    for (uint32_t i = 0; i < count && has_spellings; i++) {
        for_each_child (words, parts[i].daughters) {
            Rule entry = parts[i];
            entry.is_entry = true;
            entry.part = (uint8_t)i;
            entry.joins_previous = count > 1 && words != parts[0].daughters + 1;
            entry.daughters = words;
            for_each_child (word, words) {
                if (word->kind == TERM_SEQUENCE) {
                    vm_fail(call->vm, "a list of spellings cannot stand beside a gap; use a loop");
                }
            }
            rule_read_yield(scratch, &entry, NULL);
            grammar_add(target_of(call), &entry);
        }
    }
    arena_close(scratch);
    return NIL;
}

static const BuiltinDefinition definitions[] = {
    {"%grammar(name)", declare_grammar, NULL, CONFINED},
    {"%sync(name)", declare_sync, NULL, CONFINED},
    {"%lexicon(name)", declare_lexicon, NULL, CONFINED},
    {"%extend(grammar)", extend, NULL, CONFINED},
    {"%start(grammar, category)", declare_start, NULL, CONFINED},
    {"%sort(grammar, name, members)", declare_sort, NULL, CONFINED},
    {"%default(grammar, category)", declare_default, NULL, CONFINED},
    {"%head(grammar, ...)", declare_head, NULL, CONFINED},
    {"%use(grammar, other)", use, NULL, CONFINED},
    {"%type(grammar, own, supertypes, subtypes)", declare_type, NULL, CONFINED},
    {"%set(grammar, setting)", declare_setting, NULL, CONFINED},
    {"%spell(grammar, stem, form, rule)", declare_spelling, NULL, CONFINED},
    {"%rule(grammar, ...)", declare_rule, NULL, CONFINED},
    {"%lexical rule(grammar, ...)", declare_lexical_rule, NULL, CONFINED},
    {"%entry(grammar, ...)", declare_entry, NULL, CONFINED},
};

DEFINE_TOPIC(declaration_topic, NULL, definitions);
