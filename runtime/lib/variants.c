/* Variants of a grammar: the same rules with another start, or with their words spelt anew. */
#include "runtime/base/suggest.h"
#include "runtime/lib/grammars.h"

Value grammar_variant(Vm *vm, Value original) {
    const Grammar *source = grammar_of(original);
    const Value variant = grammar_value(vm, source->kind, source->name, source->location);
    list_push(vm, variant.handle->held, original);
    grammar_use(grammar_of(variant), source, source->location);
    grammar_of(variant)->ready_types = source->ready_types;
    grammar_of(variant)->start_convention = source->start_convention;
    grammar_of(variant)->merges_equal_trees = source->merges_equal_trees;
    grammar_of(variant)->has_unquoted_words = source->has_unquoted_words;
    grammar_of(variant)->keeps_duplicates = source->keeps_duplicates;
    return variant;
}

/* A plain name is taken as it stands, since other tools' names can have signs, as in N' or S-2. */
static const Term *read_category(Vm *vm, Arena *arena, const char *text) {
    if (strpbrk(text, "[(") != NULL) {
        return vm->frontend.read_term(arena, source_create(arena, "<start>", slice_of(text)),
                                      TERM_STRUCTURE);
    }
    const Slice name = normalise(arena, slice_trim(slice_of(text)), NOWHERE);
    const Term category = {TERM_CONSTANT, 0, symbol_intern(vm->context, name.start, name.length),
                           1};
    return term_copy(arena, &category);
}

static void check_made(Vm *vm, Arena *scratch, const Grammar *grammar, Symbol name) {
    Suggester suggester = suggester_start(symbol_slice(vm->context, name));
    Interner offered = {.arena = scratch};
    for (uint32_t i = 0; i < grammar->types.count; i++) {
        const Symbol type = grammar->types.items[i]->name;
        if (type == name) {
            return; /* a rule may make one of its subtypes */
        }
        if (interner_add(&offered, &type, sizeof type)) {
            suggester_offer(&suggester, symbol_slice(vm->context, type));
        }
    }
    for (uint32_t i = 0; i < grammar->rules.count; i++) {
        const Symbol mother = term_name(grammar->rules.items[i]->mother);
        if (mother == name || mother == NO_SYMBOL || name == NO_SYMBOL) {
            return;
        }
        if (interner_add(&offered, &mother, sizeof mother)) {
            suggester_offer(&suggester, symbol_slice(vm->context, mother));
        }
    }
    vm_fail(vm, "no rule or entry makes the start category '%s'%s", symbol_text(vm->context, name),
            suggester_advice(&suggester, scratch));
}

Value with_start(Vm *vm, Value grammar, const char *start) {
    if (start == NULL) {
        return grammar;
    }
    const Symbol spelling = symbol_of(vm->context, start);
    GrammarValue *data = grammar.handle->data;
    if (data->restarted_version != data->grammar->version || data->restarted_at != spelling) {
        Arena *scratch = arena_open(vm->context);
        const Term *category = read_category(vm, scratch, start);
        if (data->grammar->kind == GRAMMAR_PLAIN) { /* else the glue may make it */
            check_made(vm, scratch, data->grammar, term_name(category));
        }
        const Value variant = grammar_variant(vm, grammar);
        grammar_set_start(grammar_of(variant), (PlacedTerm){category, data->grammar->location});
        symbols_keep(vm->context);
        data->restarted = variant;
        data->restarted_at = spelling;
        data->restarted_version = data->grammar->version;
        arena_close(scratch);
    }
    return data->restarted;
}

Handle *started_argument(const Call *call) {
    handle_argument(call, 0, &grammar_class);
    const uint32_t last = call->builtin->parameters.count - 1;
    const Slice name = symbol_slice(call->vm->context, call->builtin->parameters.names[last]);
    const char *start = slice_equals(name, "start") ? optional_text(call, last) : NULL;
    return compiled_version(call->vm, with_start(call->vm, call->arguments[0], start));
}

static Value restart(const Call *call) {
    handle_argument(call, 0, &grammar_class);
    return with_start(call->vm, call->arguments[0], path_argument(call, 1));
}

/* A yield counts its daughters, so there a word that becomes none or several becomes a group. */
static void add_respelt(const Call *call, TermBuilder *builder, const Term *term, bool has_yield) {
    if (term->kind == TERM_WORD) {
        const Value spelling =
            map_get(call->vm, map_argument(call, 1), symbol_value(call->vm, term->symbol));
        const Slice words = spelling.type == VALUE_STRING
                                ? string_slice(spelling.string)
                                : symbol_slice(call->vm->context, term->symbol);
        const uint32_t mark = builder->count;
        term_add_words(builder, words);
        if (has_yield && builder->count != mark + 1) {
            builder->count = mark;
            term_open(builder, TERM_GROUP, NO_SYMBOL);
            term_open(builder, TERM_SEQUENCE, NO_SYMBOL);
            term_add_words(builder, words);
            term_close(builder, mark + 1);
            term_close(builder, mark);
        }
    } else if (term->kind == TERM_SEQUENCE || term->kind == TERM_GROUP) {
        const uint32_t mark = term_open_like(builder, term);
        for_each_child (part, term) {
            add_respelt(call, builder, part, has_yield);
        }
        term_close(builder, mark);
    } else {
        term_add(builder, term);
    }
}

static Value respell(const Call *call) {
    Vm *vm = call->vm;
    const CompiledGrammar *compiled = grammar_argument(call, 0);
    const Grammar *source = compiled->source;
    const Value variant = grammar_variant(vm, call->arguments[0]);
    Grammar *grammar = grammar_of(variant);
    TermBuilder builder = {.arena = arena_open(vm->context)};
    grammar->rules.count = 0;
    for (uint32_t i = 0; i < source->rules.count; i++) {
        Rule rule = *source->rules.items[i];
        builder.count = 0;
        add_respelt(call, &builder, rule.daughters, rule.yields.tokens != NULL);
        /* `s -> s "."` without its word would give every sentence endless trees. */
        const bool became_loop = builder.count < rule.daughters->size &&
                                 builder.count == 1 + rule.mother->size &&
                                 term_equal(builder.items + 1, rule.mother);
        rule.daughters = builder.items;
        if (!became_loop) {
            grammar_add(grammar, &rule);
        }
    }
    grammar_set_start(grammar, (PlacedTerm){compiled->start, source->location});
    arena_close(builder.arena);
    return variant;
}

static const BuiltinDefinition definitions[] = {
    {"with_start(grammar, category)", restart,
     "The grammar with another start, which is given as text. Wherever a function takes `start`, "
     "it does this first.",
     PURE},
    {"respell(grammar, spellings)", respell,
     "The grammar with each word that the map has replaced by its text, which may be empty.", PURE},
};

DEFINE_TOPIC(variant_topic, "Variants of a grammar", definitions);
