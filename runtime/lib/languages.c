/* A grammar's whole language. */
#include "runtime/lib/languages.h"
#include "runtime/language/compare.h"
#include "runtime/language/sentences.h"
#include "runtime/lib/forests.h"
#include "runtime/lib/grammars.h"
#include "runtime/vm/number.h"

/* Without text rules, it gives the tokens. */
static Value sentence_value(Vm *vm, const TextRules *rules, const Term *words) {
    Text text = begin_text(vm);
    term_print_words(&text, words);
    if (rules != NULL) {
        finish_sentence(rules, &text, 0);
    }
    return finish_text(vm, &text);
}

Value sentences_value(Vm *vm, const Terms *sentences) {
    const Value list = list_value(vm);
    for (uint32_t i = 0; i < sentences->count; i++) {
        list_push(vm, list.list, sentence_value(vm, NULL, sentences->items[i]));
    }
    return list;
}

Value lines_value(Vm *vm, const Rule *const *rules, uint32_t count) {
    const Value lines = list_value(vm);
    Table seen = {.arena = arena_open(vm->context)};
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t line = rules[i] == NULL ? 0 : locate(rules[i]->location).line;
        if (line > 0 && table_get(&seen, line, 0) == NONE) {
            *table_at(&seen, line, 0) = 1;
            list_push(vm, lines.list, integer_value(line));
        }
    }
    arena_close(seen.arena);
    return lines;
}

/* The search runs tests, and so the collector: values are made only after it. */
static Language *language_argument(const Call *call, Arena *arena) {
    const SearchOptions options = search_options(call->vm);
    return language_create(arena, grammar_argument(call, 0), &options);
}

Value count_language(const Call *call) {
    Arena *scratch = arena_open(call->vm->context);
    const Value count =
        number_read(call->vm, sentences_count(scratch, language_argument(call, scratch),
                                              length_argument(call, 1)));
    arena_close(scratch);
    return count;
}

static bool produce_sentence(Vm *vm, Handle *handle, Value *element) {
    const Term *sentence = sentences_next(handle->data);
    const CompiledGrammar *grammar = handle->owner.handle->data;
    *element = sentence == NULL ? NIL : sentence_value(vm, &grammar->text, sentence);
    return sentence != NULL;
}

Value list_language(const Call *call) {
    static const HandleClass class = {"lazy list", NULL, produce_sentence};
    Arena *arena = arena_open(call->vm->context);
    SentenceCursor *listing =
        sentences_list(arena, language_argument(call, arena), length_argument(call, 1));
    return handle_value(call->vm, &class, arena, listing,
                        object_value(&started_argument(call)->object));
}

static Value sample(const Call *call) {
    if (is_handle(call->arguments[0], &forest_class)) {
        return sample_forest(call);
    }
    Vm *vm = call->vm;
    Arena *scratch = arena_open(vm->context);
    uint32_t longest = length_argument(call, 3);
    Sampler *sampler = sampler_create(scratch, language_argument(call, scratch), &longest,
                                      flag_argument(call, 4)   ? DRAW_BY_WEIGHT
                                      : flag_argument(call, 5) ? DRAW_EVENLY
                                                               : DRAW_VARIED,
                                      seed_argument(call, 2));
    const Value list = list_value(vm);
    for (int64_t left = integer_argument(call, 1); left > 0; left--) {
        const Term *sentence = sampler_draw(sampler, scratch);
        if (sentence == NULL) {
            break;
        }
        list_push(vm, list.list, sentence_value(vm, &grammar_argument(call, 0)->text, sentence));
    }
    arena_close(scratch);
    return list;
}

static Value probes(const Call *call) {
    Arena *scratch = arena_open(call->vm->context);
    Prober prober = prober_create(scratch, language_backbone(language_argument(call, scratch), 0),
                                  seed_argument(call, 3));
    const uint32_t slack = length_argument(call, 2);
    Terms sentences = {0};
    for (int64_t left = integer_argument(call, 1); left > 0 && prober.used_rules.count > 0;
         left--) {
        const uint32_t rule =
            prober.used_rules.items[random_choice(&prober.random, prober.used_rules.count)];
        const Term *sentence =
            probe_randomly(&prober, rule, slack < LONGEST_SENTENCE ? slack : LONGEST_SENTENCE);
        if (sentence != NULL) {
            vector_push(scratch, &sentences, term_copy(scratch, sentence));
        }
    }
    const Value list = sentences_value(call->vm, &sentences);
    arena_close(scratch);
    return list;
}

Value covering_value(Vm *vm, const TextRules *rules, const Covering *covering) {
    const Value item = map_value(vm);
    map_set_field(vm, item.map, "text", sentence_value(vm, rules, covering->sentence));
    map_set_field(vm, item.map, "lines",
                  lines_value(vm, covering->rules.items, covering->rules.count));
    return item;
}

static Value covering(const Call *call) {
    Arena *scratch = arena_open(call->vm->context);
    const CoveringSet set =
        find_covering_set(scratch, language_argument(call, scratch), length_argument(call, 1));
    const Value list = list_value(call->vm);
    for (uint32_t i = 0; i < set.sentences.count; i++) {
        const Covering *own = &set.sentences.items[i];
        const Value item = covering_value(call->vm, &grammar_argument(call, 0)->text, own);
        map_set_field(call->vm, item.map, "words", sentence_value(call->vm, NULL, own->sentence));
        list_push(call->vm, list.list, item);
    }
    arena_close(scratch);
    return list;
}

static Value vocabulary(const Call *call) {
    const CompiledGrammar *grammar = grammar_argument(call, 0);
    const Value words = list_value(call->vm);
    Interner seen = {.arena = arena_open(call->vm->context)};
    for (uint32_t key = grammar->first_word_key; key < grammar->keys.count; key++) {
        const Symbol own = grammar->keys.items[key];
        if (own == SYMBOL_ANY_WORD || is_affix_word(&grammar->spelling, own)) {
            continue;
        }
        /* An entry that lexical rules can take is one key, however many words it has. */
        Slice rest = symbol_slice(call->vm->context, own);
        for (Slice word = rest; has_lexical_level(grammar) && slice_next_word(&rest, &word);) {
            if (interner_add(&seen, word.start, word.length)) {
                list_push(call->vm, words.list, string_value(call->vm, word));
            }
        }
        if (!has_lexical_level(grammar)) {
            list_push(call->vm, words.list, symbol_value(call->vm, own));
        }
    }
    arena_close(seen.arena);
    return words;
}

static void add_declared_names(Vm *vm, Map *names, const CompiledGrammar *grammar) {
    const Value rules = map_value(vm);
    const Value types = list_value(vm);
    for (uint32_t i = 0; i < grammar->source->rules.count; i++) {
        const Rule *rule = grammar->source->rules.items[i];
        if (!rule->is_entry && !rule->is_hidden && rule->name != NO_SYMBOL) {
            map_set(vm, rules.map, symbol_value(vm, rule->name), boolean_value(rule->is_lexical));
        }
    }
    for (TypeId type = 0; grammar->store.types != NULL && type < grammar->store.types->count;
         type++) {
        const Type *own = &grammar->store.types->items[type];
        if (type_is_written(own) && type_location(own).source != NULL) {
            list_push(vm, types.list, symbol_value(vm, own->name));
        }
    }
    const Value features = list_value(vm);
    for (Symbol name = FIRST_FREE_SYMBOL;
         grammar->store.types != NULL && name < grammar->store.types->name_count; name++) {
        if (feature_introducer(grammar->store.types, name) != TOP_TYPE) {
            list_push(vm, features.list, symbol_value(vm, name));
        }
    }
    map_set_field(vm, names, "features", features);
    map_set_field(vm, names, "rules", rules);
    map_set_field(vm, names, "types", types);
}

static Value names_of(const Call *call) {
    Vm *vm = call->vm;
    const CompiledGrammar *grammar = grammar_argument(call, 0);
    const Value categories = list_value(vm);
    const Value predicates = map_value(vm);
    const Value names = map_value(vm);
    for (uint32_t key = KEY_ANY + 1; key < grammar->first_helper_key; key++) {
        list_push(vm, categories.list, symbol_value(vm, grammar->keys.items[key]));
    }
    for (const CompiledRule *rule = grammar->rules.items; rule != vector_end(&grammar->rules);
         rule++) {
        const Term *bag =
            rule->predicates != NULL ? rule->predicates : &(Term){TERM_BAG, 0, NO_SYMBOL, 1};
        for_each_child (predicate, bag) {
            if (term_name(predicate) != NO_SYMBOL) {
                map_set(vm, predicates.map, symbol_value(vm, term_name(predicate)),
                        integer_value(predicate->size == 1
                                          ? 0
                                          : term_child_count(term_arguments(predicate))));
            }
        }
    }
    const Value reachable = map_value(vm);
    for (uint32_t i = GOAL_RULE + 1; i < grammar->rules.count; i++) {
        const CompiledRule *rule = &grammar->rules.items[i];
        if (bits_has(grammar->reachable_rules, i) && !rule->is_helper && rule->key != KEY_ANY) {
            map_set(vm, reachable.map, symbol_value(vm, grammar->keys.items[rule->key]),
                    boolean_value(true));
        }
    }
    const Symbol start = term_name(grammar->start);
    map_set_field(vm, names.map, "start", start == NO_SYMBOL ? NIL : symbol_value(vm, start));
    map_set_field(vm, names.map, "reachable", reachable);
    map_set_field(vm, names.map, "open", boolean_value(has_open_entries(grammar)));
    map_set_field(vm, names.map, "stems", boolean_value(needs_lookup(grammar)));
    map_set_field(vm, names.map, "categories", categories);
    map_set_field(vm, names.map, "predicates", predicates);
    add_declared_names(vm, names.map, grammar);
    return names;
}

static Value semantics_kind(const Call *call) {
    const CompiledGrammar *grammar = grammar_argument(call, 0);
    if (!has_meanings(grammar) && !grammar->has_formulas) {
        return NIL;
    }
    return string_value(call->vm, slice_of(has_meanings(grammar) ? "predicates" : "formulas"));
}

static const BuiltinDefinition definitions[] = {
    {"sample(source, how_many, seed?, max_length?, by_weight?, even?, start?)", sample,
     "A grammar's sentences: short and varied ones, or drawn in proportion to the rules' weights, "
     "or evenly; or a forest's "
     "derivations, in proportion to exp(score). They can repeat.",
     PURE},
    {"covering(grammar, max_length?, start?)", covering,
     "The shortest sentence for each rule, as maps with `text`, its `words` before they are "
     "joined, and the rules' `lines`.",
     PURE},
    {"probes(grammar, how_many, slack, seed?)", probes,
     "Random sentences, each made to use a random rule, with at most `slack` words more than that "
     "needs.",
     PURE},
    {"vocabulary(grammar)", vocabulary,
     "Its words as they are written in it, in order of first use. `forms` gives what lexical rules "
     "make of one.",
     PURE},
    {"names_of(grammar)", names_of,
     "Its `categories`, its `start`, a map of those that are `reachable` from there, its "
     "`predicates` as a map to their numbers of arguments, its `types` and their `features`, its "
     "named `rules` as a map to whether they are lexical, whether its words are `stems` that can "
     "take other forms, and whether it has `open` entries.",
     PURE},
    {"semantics_kind(grammar)", semantics_kind,
     "`predicates`, `formulas`, or nil for a grammar without semantics.", PURE},
};

DEFINE_TOPIC(language_topic, "Languages", definitions);
