/* A grammar's entries as data, and the part of it that makes words. */
#include "runtime/chart/tokens.h"
#include "runtime/lib/grammars.h"
#include "runtime/vm/term_value.h"

void add_place(Vm *vm, Map *map, Location location) {
    const bool is_known = location.source != NULL;
    map_set_field(vm, map, "file",
                  is_known ? string_value(vm, slice_of(location.source->name)) : NIL);
    map_set_field(vm, map, "line", is_known ? integer_value(locate(location).line) : NIL);
}

static Value words_value(Vm *vm, const Rule *entry) {
    if (open_word(entry->daughters) != NULL) {
        return NIL;
    }
    Text text = begin_text(vm);
    term_print_words(&text, entry->daughters);
    return finish_text(vm, &text);
}

static bool has_companions(const Grammar *grammar, uint32_t number) {
    const Rule *entry = grammar->rules.items[number];
    return entry->joins_previous || grammar_family_size(grammar, number) > 1;
}

Value declaration_value(Vm *vm, const Rule *rule) {
    const Value value = map_value(vm);
    Text text = begin_text(vm);
    rule_print(&text, rule);
    if (rule->is_entry) {
        map_set_field(vm, value.map, "words", words_value(vm, rule));
    }
    map_set_field(vm, value.map, "name",
                  rule->name == NO_SYMBOL ? NIL : symbol_value(vm, rule->name));
    map_set_field(vm, value.map, "category", term_value(vm, rule->mother));
    map_set_field(vm, value.map, "predicates",
                  term_value(vm, rule->predicates != NULL ? rule->predicates
                                                          : &(Term){TERM_BAG, 0, NO_SYMBOL, 1}));
    map_set_field(vm, value.map, "weight", rule->has_weight ? real_value(rule->weight) : NIL);
    map_set_field(vm, value.map, "text", finish_text(vm, &text));
    add_place(vm, value.map, rule->location);
    return value;
}

/* The entries that a word may be a form of, going by its spelling. */
typedef struct {
    Symbol word; /* NO_SYMBOL stands for all entries */
    Symbols stems;
    Text joined;
} Selection;

static Selection select_entries(const Call *call, Arena *scratch) {
    Selection selection = {NO_SYMBOL, .joined = {.arena = scratch}};
    handle_argument(call, 0, &grammar_class);
    if (is_given(call->arguments[1])) {
        const CompiledGrammar *grammar = grammar_argument(call, 0);
        const Slice word = normalise(scratch, string_argument(call, 1), NOWHERE);
        selection.word = symbol_intern(call->vm->context, word.start, word.length);
        list_stems(scratch, grammar, selection.word, &selection.stems);
    }
    return selection;
}

static bool is_selected(Selection *selection, const Rule *entry) {
    if (!entry->is_entry || entry->refusal != NULL) {
        return false;
    }
    if (selection->word == NO_SYMBOL || selection->word == entry->name) {
        return true;
    }
    if (open_word(entry->daughters) != NULL) {
        return selection->stems.count == 0;
    }
    for_each_child (word, entry->daughters) {
        if (numbers_contain(&selection->stems, word->symbol)) {
            return true;
        }
    }
    Text *joined = &selection->joined;
    joined->count = 0;
    term_print_words(joined, entry->daughters);
    const Symbol whole = entry->daughters->size > 2 ? symbol_find(arena_context(joined->arena),
                                                                  joined->items, joined->count)
                                                    : NO_SYMBOL;
    return whole == selection->word || numbers_contain(&selection->stems, whole);
}

static Value entries(const Call *call) {
    Vm *vm = call->vm;
    Arena *scratch = arena_open(vm->context);
    Selection selection = select_entries(call, scratch);
    const Grammar *grammar = grammar_of(call->arguments[0]);
    const Value list = list_value(vm);
    for (uint32_t i = 0; i < grammar->rules.count; i++) {
        const Rule *entry = grammar->rules.items[i];
        if (is_selected(&selection, entry)) {
            const char *more = open_word(entry->daughters) != NULL ? "an open class"
                               : entry->yields.tokens != NULL      ? "a gap"
                               : has_companions(grammar, i)        ? "a companion"
                               : entry->test_variables != NULL     ? "a test"
                                                                   : NULL;
            const Value value = declaration_value(vm, entry);
            map_set_field(vm, value.map, "has",
                          more == NULL ? NIL : string_value(vm, slice_of(more)));
            list_push(vm, list.list, value);
        }
    }
    arena_close(scratch);
    return list;
}

/* A word stands alone here: without its companions, and without what follows a gap. */
static void add_alone(Grammar *grammar, Rule rule) {
    Term first[2] = {{TERM_SEQUENCE, 0, NO_SYMBOL, 2}};
    if (rule.is_entry && rule.yields.tokens != NULL && rule.daughters->size > 1) {
        first[1] = rule.daughters[1];
        rule.daughters = first;
    }
    rule.yields = (RuleYields){0};
    rule.part = 0;
    rule.joins_previous = false;
    grammar_add(grammar, &rule);
}

static bool is_about_sentences(SettingKind kind) {
    return kind == SETTING_JOIN || kind == SETTING_CAPITALISE || kind == SETTING_UNASKED ||
           kind == SETTING_PARSE_ONLY || kind == SETTING_GENERATION_START ||
           kind == SETTING_TRIGGER || kind == SETTING_NEEDS_RULE || kind == SETTING_SPANNING ||
           kind == SETTING_DEPENDS || kind == SETTING_IDIOMATIC || kind == SETTING_IDIOM;
}

static Value lexicon_of(const Call *call) {
    Vm *vm = call->vm;
    Arena *scratch = arena_open(vm->context);
    Selection selection = select_entries(call, scratch);
    const Grammar *source = grammar_of(call->arguments[0]);
    const Value variant = grammar_variant(vm, call->arguments[0]);
    Grammar *grammar = grammar_of(variant);
    bool has_entries = false;
    grammar->rules.count = grammar->settings.count = 0;
    table_clear(&grammar->used_names);
    for (uint32_t i = 0; i < source->rules.count; i++) {
        const Rule *rule = source->rules.items[i];
        if (rule->is_lexical || is_selected(&selection, rule)) {
            add_alone(grammar, *rule);
            has_entries |= rule->is_entry;
        }
    }
    for (uint32_t i = 0; i < source->settings.count; i++) {
        if (!is_about_sentences(source->settings.items[i].kind)) {
            vector_push(grammar->arena, &grammar->settings, source->settings.items[i]);
        }
    }
    grammar_set_start(grammar,
                      (PlacedTerm){&(Term){TERM_VARIABLE, 0, NO_SYMBOL, 1}, source->location});
    arena_close(scratch);
    return has_entries ? variant : NIL;
}

static const BuiltinDefinition definitions[] = {
    {"entries(grammar, word?)", entries,
     "Its entries as they were declared, or those that a word may be a form or the name of. Each "
     "is a map of `words`, `name`, `category`, `predicates`, `weight`, `text`, `file`, `line`, and "
     "whatever else it `has`, such as a test.",
     PURE},
    {"lexicon_of(grammar, word?)", lexicon_of,
     "A grammar of those entries and the lexical rules, whose sentences are the entries' forms; "
     "nil if there is no such entry.",
     PURE},
};

DEFINE_TOPIC(lexicon_topic, "Lexicons", definitions);
