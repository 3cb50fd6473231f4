/* The stages from a grammar as it was declared to one that the chart can run. */
#include "runtime/base/diagnostic.h"
#include "runtime/base/suggest.h"
#include "runtime/grammar/boundaries.h"
#include "runtime/grammar/chart_mapping.h"
#include "runtime/grammar/components.h"
#include "runtime/grammar/lexical.h"
#include "runtime/grammar/rule_compiler.h"
#include "runtime/grammar/triggers.h"
#include "runtime/term/formula.h"

static void check_start(const CompiledGrammar *grammar, Context *context) {
    const uint32_t key = grammar->dotted_rules.items[DOTTED_GOAL].key;
    for (uint32_t i = GOAL_RULE + 1; i < grammar->rules.count; i++) {
        if (key == KEY_ANY || grammar->rules.items[i].key == key ||
            grammar->rules.items[i].key == KEY_ANY) {
            return;
        }
    }
    fail(context, FAILURE_ERROR, grammar->source->start.location,
         "no rule or entry makes the start category '%s'",
         symbol_text(context, grammar->keys.items[key]));
}

/* Fails unless each category has one fan-out, and the start has no gap. */
static void find_gapped_keys(CompiledGrammar *grammar, Arena *arena, Arena *scratch,
                             const FlatGrammar *flat) {
    const FlatRule *end = flat->rules.items + flat->rules.count;
    const FlatRule *rule = flat->rules.items;
    while (rule < end && rule->yield.count == 0) {
        rule++;
    }
    if (rule == end) {
        return;
    }
    FanOuts fan_outs = {scratch, {.arena = scratch}, {0}, grammar};
    grammar->gapped_keys = bits_create(arena, grammar->keys.count);
    for (rule = flat->rules.items; rule < end; rule++) {
        const FanOut fan_out = {count_components(rule->yield), rule->declaration->location};
        if (rule->role != ROLE_PROMOTION) {
            fan_outs_add(&fan_outs, rule->mother, SIDE_INPUT, fan_out);
        }
        if (fan_out.count > 1) {
            bits_add(grammar->gapped_keys, mother_key(grammar, rule));
        }
    }
    for (rule = flat->rules.items; rule < end && rule->role != ROLE_PROMOTION; rule++) {
        fan_outs_add_daughters(&fan_outs, rule->daughters, rule->yield, SIDE_INPUT,
                               rule->declaration->location);
    }
    const Grammar *source = grammar->source;
    fan_outs_check_start(&fan_outs, term_name(flat->start),
                         source->start.term != NULL ? source->start.location : source->location);
}

/* Lists the names that a setting of this kind can speak of. */
static Symbols list_named(Arena *scratch, const Grammar *source, SettingKind kind) {
    Symbols names = {0};
    for (uint32_t i = 0; i < source->rules.count; i++) {
        const Rule *rule = source->rules.items[i];
        numbers_append(scratch, &names, &rule->name, kind == SETTING_PARSE_ONLY);
        if (kind == SETTING_UNASKED && rule->predicates != NULL) {
            for_each_child (predicate, rule->predicates) {
                vector_push(scratch, &names, term_name(predicate));
            }
        }
    }
    names.count = numbers_make_set(names.items, names.count);
    return names;
}

/* It is only a warning, since a grammar may `use` settings for parts that it has replaced. */
static void check_named(Arena *scratch, const Grammar *source, SettingKind kind, const char *what) {
    Context *context = arena_context(scratch);
    for_each_setting (setting, &source->settings, kind) {
        const Symbols names = list_named(scratch, source, kind);
        for_each_child (name, term_arguments(setting->term)) {
            if (numbers_contain(&names, name->symbol)) {
                continue;
            }
            Suggester suggester = suggester_start(symbol_slice(context, name->symbol));
            for (uint32_t i = 0; i < names.count; i++) {
                suggester_offer(&suggester, symbol_slice(context, names.items[i]));
            }
            warn(context, locate_name(context, setting->location, name->symbol),
                 "there is no %s '%s'%s", what, symbol_text(context, name->symbol),
                 suggester_advice(&suggester, scratch));
        }
    }
}

static void read_settings(CompiledGrammar *grammar, Arena *arena) {
    const Settings *settings = &grammar->source->settings;
    grammar->store.types = grammar->source->ready_types;
    if (grammar->store.types == NULL) {
        const TypeDeclarations types = with_label_feature(arena, &grammar->source->types, settings);
        types_create(arena, &grammar->store, &types);
    }
    grammar->text = text_rules_create(arena, settings);
    grammar->spelling = spelling_create(arena, settings);
    grammar->needs_rule = last_setting(settings, SETTING_NEEDS_RULE) != NULL;
    grammar->unasked = setting_names(arena, settings, SETTING_UNASKED);
    grammar->mrs = mrs_layout_create(arena, settings, grammar->store.types);
    grammar->triggers =
        mrs_patterns_create(arena, settings, SETTING_TRIGGER, &grammar->store, grammar->mrs);
    for_each_setting (setting, settings, SETTING_DEPENDS) {
        for (uint32_t i = 0; i < 2; i++) {
            const NumberSlice path = path_of_text(
                arena, symbol_slice(arena_context(arena), setting_part(setting, i)->symbol));
            vector_push(arena, &grammar->dependencies, path);
            check_path(arena, grammar->store.types, path, setting->location);
        }
    }
    grammar->mapping =
        chart_mapping_create(arena, settings, &grammar->store, grammar->source->ready_tagger);
    if (grammar->mapping != NULL && grammar->mapping->word_rules.count > 0) {
        grammar->text.mapping = grammar->mapping;
    }
}

static void read_idioms(CompiledGrammar *grammar, Arena *arena) {
    const Settings *settings = &grammar->source->settings;
    const Setting *own = last_setting(settings, SETTING_IDIOMATIC);
    if (own == NULL) {
        return;
    }
    if (grammar->mrs == NULL) {
        diagnose(arena_context(arena), own->location, "only a grammar with `set mrs` has idioms");
        return;
    }
    grammar->idioms =
        mrs_patterns_create(arena, settings, SETTING_IDIOM, &grammar->store, grammar->mrs);
    grammar->idiomatic = regex_compile(
        arena, symbol_slice(arena_context(arena), setting_part(own, 0)->symbol), own->location);
    grammar->rule_predicates.arena = arena;
    for (uint32_t i = 0; i < grammar->rules.count && grammar->idiomatic != NULL; i++) {
        CompiledRule *rule = &grammar->rules.items[i];
        for (uint32_t j = 1; rule->predicates != NULL && j < rule->predicates->size; j++) {
            const Term *need = &rule->predicates[j];
            rule->is_idiomatic |=
                need->flags == NEED_PREDICATE && is_idiomatic_key(grammar, need->symbol);
            if (!rule->declaration->is_entry) {
                *table_at(&grammar->rule_predicates, need->symbol, 0) = true;
            }
        }
    }
}

static void clear_shelf(void *shelf) {
    for (size_t i = 0; i < SHELF_SIZE; i++) {
        arena_close(((Shelf *)shelf)->slots[i].arena);
    }
}

Shelf *shelf_create(Arena *arena) {
    Shelf *shelf = arena_new(arena, Shelf);
    arena_defer(arena, clear_shelf, shelf);
    return shelf;
}

CompiledGrammar *grammar_compile(Arena *arena, const Grammar *source) {
    Context *context = arena_context(arena);
    Arena *scratch = arena_open(context);
    /* What an importer has diagnosed waits, so that one run reports the types' errors too. */
    context->failure.excused = context->failure.errors;
    FlatGrammar flat = grammar_flatten(scratch, source);
    context->failure.excused = 0;
    CompiledGrammar *grammar = arena_new(arena, CompiledGrammar);
    grammar->source = source;
    grammar->memos = shelf_create(arena);
    grammar->start = term_copy(arena, flat.start);
    grammar->store = program_store_create(arena);
    grammar->yields.arena = arena;
    read_settings(grammar, arena);
    if (grammar->mrs == NULL) {
        check_named(scratch, source, SETTING_UNASKED, "predicate");
        check_named(scratch, source, SETTING_PARSE_ONLY, "rule or entry");
    }
    if (grammar->store.types != NULL) {
        split_alternatives(scratch, &flat.rules, grammar->store.types);
        split_alternatives(scratch, &flat.goals[0], grammar->store.types);
        split_alternatives(scratch, &flat.goals[1], grammar->store.types);
    }
    survey_names(grammar, arena, scratch, &flat);
    find_gapped_keys(grammar, arena, scratch, &flat);
    RuleCompiler *compiler = compile_rules(grammar, arena, scratch, &flat);
    read_idioms(grammar, arena);
    fail_if_diagnosed(context);
    check_start(grammar, context);
    build_indexes(grammar, arena, scratch);
    grammar->boundaries = boundaries_create(arena, scratch, grammar);
    index_stems(grammar, arena, scratch);
    for (Symbol name = FIRST_FORMULA_SYMBOL; name <= LAST_FORMULA_SYMBOL; name++) {
        grammar->has_formulas =
            grammar->has_formulas || (grammar->names[name].flags & NAME_IS_STRUCTURE) != 0;
    }
    grammar->restricted = restricted_twin(compiler);
    choose_quick_check(grammar, arena, scratch);
    arena_close(scratch);
    return grammar;
}
