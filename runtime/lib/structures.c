/* The whole feature structures of types, rules and the nodes of a derivation. */
#include "runtime/chart/replay.h"
#include "runtime/forest/provenance.h"
#include "runtime/lib/forests.h"
#include "runtime/lib/grammars.h"
#include "runtime/term/formula.h"
#include "runtime/term/reader.h"
#include "runtime/vm/term_value.h"

static TermReader sharing_reader(Heap *heap, TermBuilder *builder, const Numbers *roots) {
    TermReader reader = term_reader_create(heap, builder);
    reader.shared = heap_find_shared(heap, builder->arena, roots->items, roots->count);
    return reader;
}

static Value structure_value(Vm *vm, Heap *heap, Address root) {
    TermBuilder builder = {.arena = arena_open(vm->context)};
    TermReader reader = sharing_reader(heap, &builder, &(Numbers){&root, 1, 1});
    term_read(&reader, root);
    const Value value = term_value(vm, reduce_formulas(builder.arena, builder.items, false));
    arena_close(builder.arena);
    return value;
}

Value nodes_value(Vm *vm, Arena *scratch, const Forest *forest, Derivation derivation) {
    const Analysis *analysis = analysis_of(forest);
    const Value nodes = list_value(vm);
    derivation = base_derivation(scratch, forest, derivation);
    Replay *replay = replay_derivation(scratch, analysis, derivation, NULL);
    for (uint32_t i = 0; i < derivation.count; i++) {
        const RuleId number = rule_of_edge(analysis, &analysis->forest->edges[derivation.items[i]]);
        const CompiledRule *rule = number == NONE ? NULL : &analysis->grammar->rules.items[number];
        if (rule != NULL && !rule->is_helper) {
            const Value node = declaration_value(vm, rule->declaration);
            map_set_field(vm, node.map, "structure",
                          structure_value(vm, &replay->matcher.heap, replay->edges[i].mother));
            list_push(vm, nodes.list, node);
        }
    }
    return nodes;
}

/* Appends the daughters that are no words, and then the mother. Any of them can be NONE. */
static void build_rule(Matcher *matcher, const CompiledGrammar *grammar, const CompiledRule *rule,
                       Numbers *roots) {
    Arena *arena = matcher->heap.arena;
    Numbers steps = {0};
    list_dotted_rules(arena, grammar, rule, &steps);
    for (uint32_t i = 0; i <= steps.count; i++) {
        const DottedRule *step =
            i < steps.count ? &grammar->dotted_rules.items[steps.items[i]] : NULL;
        if (step == NULL || step->key < grammar->first_word_key || !step->is_bare) {
            const Address root = program_build(
                matcher, program_of(grammar, step == NULL ? rule->mother : step->program));
            vector_push(arena, roots, root);
            if (root == NONE) {
                return;
            }
        }
    }
}

static Value rule_structure(Vm *vm, const CompiledGrammar *grammar, const CompiledRule *rule) {
    Arena *scratch = arena_open(vm->context);
    Matcher matcher = matcher_create(scratch, &grammar->store, grammar->register_count);
    Numbers roots = {0};
    Value value = NIL;
    build_rule(&matcher, grammar, rule, &roots);
    if (vector_last(&roots) != NONE && heap_is_acyclic(&matcher.heap)) {
        TermBuilder builder = {.arena = scratch};
        TermReader reader = sharing_reader(&matcher.heap, &builder, &roots);
        term_open(&builder, TERM_LIST, NO_SYMBOL);
        for (uint32_t i = 0; i < roots.count; i++) {
            term_read(&reader, roots.items[(i + roots.count - 1) % roots.count]);
        }
        term_close(&builder, 0);
        value = term_value(vm, reduce_formulas(scratch, builder.items, false));
    }
    arena_close(scratch);
    return value;
}

static Value spelling_of(Vm *vm, const Settings *settings, Symbol rule) {
    const Value changes = list_value(vm);
    for_each_setting (setting, settings, SETTING_SPELL) {
        if (setting_part(setting, 0)->symbol == rule) {
            const Value change = map_value(vm);
            map_set_field(vm, change.map, "stem",
                          symbol_value(vm, setting_part(setting, 1)->symbol));
            map_set_field(vm, change.map, "form",
                          symbol_value(vm, setting_part(setting, 2)->symbol));
            add_place(vm, change.map, setting->location);
            list_push(vm, changes.list, change);
        }
    }
    return changes;
}

static Symbol name_argument(const Call *call) {
    const Slice name = string_argument(call, 1);
    return symbol_find(call->vm->context, name.start, name.length);
}

static Value find_rules(const Call *call) {
    Vm *vm = call->vm;
    const CompiledGrammar *grammar = grammar_argument(call, 0);
    const Symbol name = name_argument(call);
    const Value found = list_value(vm);
    for (uint32_t i = GOAL_RULE + 1; i < grammar->rules.count && name != NO_SYMBOL; i++) {
        const CompiledRule *rule = &grammar->rules.items[i];
        const Rule *own = rule->declaration;
        if (!rule->is_helper && !own->is_entry &&
            (own->name == name || (grammar->mrs == NULL && term_name(own->mother) == name))) {
            const Value value = declaration_value(vm, own);
            map_set_field(vm, value.map, "spelling",
                          spelling_of(vm, &grammar->source->settings, own->name));
            map_set_field(vm, value.map, "structure", rule_structure(vm, grammar, rule));
            list_push(vm, found.list, value);
        }
    }
    return found;
}

static void add_relatives(Vm *vm, Map *map, const Types *types, TypeId number) {
    const Value parents = list_value(vm);
    const Value subtypes = list_value(vm);
    const Type *type = &types->items[number];
    for (uint32_t i = 0; i < type->parents.count; i++) {
        const Type *parent = &types->items[type->parents.items[i]];
        if (parent->name != NO_SYMBOL &&
            (type_is_written(parent) || parent->declarations.count == 0)) {
            list_push(vm, parents.list, symbol_value(vm, parent->name));
        }
    }
    for_each_subtype (below, type->subtypes) {
        const Type *subtype = &types->items[below];
        for (uint32_t i = 0; i < subtype->parents.count && type_is_written(subtype); i++) {
            if (subtype->parents.items[i] == number) {
                list_push(vm, subtypes.list, symbol_value(vm, subtype->name));
            }
        }
    }
    map_set_field(vm, map, "parents", parents);
    map_set_field(vm, map, "subtypes", subtypes);
}

static Value find_type(const Call *call) {
    Vm *vm = call->vm;
    const CompiledGrammar *grammar = grammar_argument(call, 0);
    const Types *types = grammar->store.types;
    const Symbol name = name_argument(call);
    TypeId number = TOP_TYPE + 1; /* a bound that vlot has added is not among `types->names` */
    while (types != NULL && number < types->count && types->items[number].name != name) {
        number++;
    }
    if (types == NULL || number == types->count) {
        return NIL;
    }
    const Value value = map_value(vm);
    const Value places = list_value(vm);
    const TypeDeclarations *declarations = &types->items[number].declarations;
    for (uint32_t i = 0; i < declarations->count; i++) {
        if (!declarations->items[i]->is_added) {
            list_push(vm, places.list, map_value(vm));
            add_place(vm, vector_last(places.list).map, declarations->items[i]->location);
        }
    }
    add_relatives(vm, value.map, types, number);
    Heap heap = heap_create(arena_open(vm->context), &grammar->store.choices, types);
    map_set_field(vm, value.map, "structure",
                  structure_value(vm, &heap, heap_add_type(&heap, number)));
    map_set_field(vm, value.map, "places", places);
    arena_close(heap.arena);
    return value;
}

static const BuiltinDefinition definitions[] = {
    {"find_rules(grammar, name)", find_rules,
     "The rules with this name, or with this mother. Each is a map as in `entries`, with its "
     "`spelling` changes, and as its `structure` a list term of the whole mother and daughters.",
     PURE},
    {"find_type(grammar, name)", find_type,
     "A type's `parents`, direct `subtypes`, expanded `structure`, and the `places` that declare "
     "it; or nil.",
     PURE},
};

DEFINE_TOPIC(structure_topic, "Types and whole structures", definitions);
