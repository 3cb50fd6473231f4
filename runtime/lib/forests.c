/* Parsing and generation, and the lazy lists that are read off a forest. */
#include "runtime/chart/reading.h"
#include "runtime/lib/library.h"
#include "runtime/vm/number.h"
#include "runtime/vm/term_value.h"

#include <string.h>

static const HandleClass forest_class = {"forest", NULL, NULL};

typedef struct {
    Vm *vm;
    Closure *test;
    const Term *values;
    bool holds;
} TestRun;

static void call_test(void *data) {
    TestRun *run = data;
    const List *values = value_of_part(run->vm, NULL, run->values).list;
    run->holds = is_true(
        run->vm, vm_call(run->vm, object_value(&run->test->object), values->items, values->count));
}

static bool run_test(void *host, void *test, const Term *values) {
    Vm *vm = host;
    TestRun run = {vm, test, values, false};
    Context *context = vm->context;
    const uint64_t reserved =
        context->work_left > context->limits.steps ? context->work_left - context->limits.steps : 0;
    context->work_left -= reserved;
    vm->tests_running++;
    const bool has_run = protect(vm->context, call_test, &run);
    vm->tests_running--;
    context->work_left += reserved;
    if (!has_run) {
        failure_note(vm->context, NOWHERE, "the test's variables were %.300s",
                     term_string(arena_open(vm->context), values));
        unwind(vm->context);
    }
    return run.holds;
}

SearchOptions search_options(Vm *vm) {
    return (SearchOptions){.filters = ALL_FILTERS, .run_test = run_test, .host = vm};
}

unsigned filter_named(const char *name) {
    static const char *const names[] = {"left-corner", "lookahead", "quick-check",
                                        "relevance",   "index",     "carried"};
    for (unsigned i = 0; i < COUNT_OF(names); i++) {
        if (strcmp(name, names[i]) == 0) {
            return 1U << i;
        }
    }
    return strcmp(name, "all") == 0 ? ALL_FILTERS : 0;
}

const Term *words_of_value(Vm *vm, Value words) {
    if (words.type != VALUE_STRING && words.type != VALUE_LIST) {
        vm_fail(vm, "a sentence is a string or a list of words, not %s", describe_type(vm, words));
    }
    Text joined = begin_text(vm);
    for (uint32_t i = 0; i < (words.type == VALUE_LIST ? words.list->count : 1); i++) {
        value_write(vm, &joined, words.type == VALUE_LIST ? words.list->items[i] : words);
        text_add(&joined, " ");
    }
    const Value sequence =
        term_value(vm, term_of_words(joined.arena, text_slice(&joined), NOWHERE));
    arena_close(joined.arena);
    return sequence.term->root;
}

static Value search(const Call *call, InputKind kind, const Term *input, Value is_quiet) {
    Vm *vm = call->vm;
    handle_argument(call, 0, &grammar_class);
    Handle *compiled = compiled_version(vm, call->arguments[0]);
    Arena *arena = arena_open(vm->context);
    const SearchOptions options = search_options(vm);
    Analysis *analysis = analyse(arena, compiled->data, kind, input, &options);
    const Obstacles obstacles = is_true(vm, is_quiet) || vm->output == NULL
                                    ? (Obstacles){0}
                                    : find_obstacles(arena, analysis);
    for (uint32_t i = 0; i < obstacles.count; i++) {
        if (obstacles.items[i].is_unknown) {
            warn(vm->context, vm_location(vm), "%s", obstacles.items[i].message);
        }
    }
    return handle_value(vm, &forest_class, arena, analysis, object_value(&compiled->object));
}

static Value parse(const Call *call) {
    return search(call, INPUT_SENTENCE, words_of_value(call->vm, call->arguments[1]),
                  call->arguments[2]);
}

static const Term *bag_argument(const Call *call, uint32_t position) {
    const Value meaning = call->arguments[position];
    if (meaning.type == VALUE_STRING) {
        return read_term_value(call->vm, string_slice(meaning.string), TERM_BAG).term->root;
    }
    if (!is_term_of_kind(meaning, TERM_BAG)) {
        fail_on_argument(call, position, "a bag or a string");
    }
    return meaning.term->root;
}

static Value generate(const Call *call) {
    if (is_given(call->arguments[1]) == is_given(call->arguments[2])) {
        vm_fail(call->vm, "generate needs either a meaning or words");
    }
    return is_given(call->arguments[1])
               ? search(call, INPUT_MEANING, bag_argument(call, 1), call->arguments[3])
               : search(call, INPUT_WORDS, words_of_value(call->vm, call->arguments[2]),
                        call->arguments[3]);
}

static Value canonical(const Call *call) {
    const CompiledGrammar *grammar = grammar_argument(call, 0);
    Arena *scratch = arena_open(call->vm->context);
    const Value form =
        term_value(call->vm, canonical_meaning(scratch, grammar, bag_argument(call, 1)));
    arena_close(scratch);
    return form;
}

static const Analysis *forest_argument(const Call *call) {
    return handle_argument(call, 0, &forest_class)->data;
}

static bool is_about_language(const Call *call) {
    if (is_handle(call->arguments[0], &forest_class) && is_given(call->arguments[1])) {
        vm_fail(call->vm, "max_length is for a grammar, not for a forest");
    }
    return is_handle(call->arguments[0], &grammar_class);
}

static Value count(const Call *call) {
    if (is_about_language(call)) {
        return count_language(call);
    }
    const Forest *forest = forest_argument(call)->forest;
    Arena *scratch = arena_open(call->vm->context);
    const Value number = number_read(call->vm, forest_count(scratch, forest));
    arena_close(scratch);
    return number;
}

static Value list_obstacles(const Call *call, bool as_messages) {
    Vm *vm = call->vm;
    const Analysis *analysis = forest_argument(call);
    Arena *scratch = arena_open(vm->context);
    const Obstacles obstacles = find_obstacles(scratch, analysis);
    const Value list = list_value(vm);
    for (const Obstacle *obstacle = obstacles.items;
         obstacles.count > 0 && obstacle < obstacles.items + obstacles.count; obstacle++) {
        if (as_messages) {
            list_push(vm, list.list, string_value(vm, slice_of(obstacle->message)));
        } else if (obstacle->is_unknown) {
            list_push(vm, list.list, value_of_part(vm, NULL, obstacle->part));
        }
    }
    arena_close(scratch);
    return list;
}

static Value unknown(const Call *call) {
    return list_obstacles(call, false);
}

static Value obstacles(const Call *call) {
    return list_obstacles(call, true);
}

typedef Value (*DerivationReader)(Vm *vm, Arena *scratch, const Analysis *analysis,
                                  Derivation derivation);

typedef struct {
    Listing *listing;
    DerivationReader read;
} Readings;

static Value read_text(Vm *vm, Arena *scratch, const Analysis *analysis, Derivation derivation) {
    Text text = {.arena = scratch};
    derivation_print_words(&text, analysis->forest, derivation);
    return string_value(vm, text_slice(&text));
}

static Value read_tree(Vm *vm, Arena *scratch, const Analysis *analysis, Derivation derivation) {
    return term_value(vm, derivation_tree(scratch, analysis, derivation));
}

static Value read_result(Vm *vm, Arena *scratch, const Analysis *analysis, Derivation derivation) {
    const Value result = map_value(vm);
    map_set_field(vm, result.map, "text", read_text(vm, scratch, analysis, derivation));
    map_set_field(vm, result.map, "score",
                  real_value(derivation_score(analysis->forest, derivation)));
    return result;
}

static Value read_derivation(Vm *vm, Arena *scratch, const Analysis *analysis,
                             Derivation derivation) {
    const Value result = read_result(vm, scratch, analysis, derivation);
    const Value meanings = list_value(vm);
    MeaningListing *listing = meanings_of_derivation(scratch, analysis, derivation);
    for (const Term *bag; (bag = meanings_next(listing)) != NULL;) {
        list_push(vm, meanings.list, term_value(vm, bag));
    }
    map_set_field(vm, result.map, "tree", read_tree(vm, scratch, analysis, derivation));
    map_set_field(vm, result.map, "meanings", meanings);
    return result;
}

static bool produce_reading(Vm *vm, Handle *handle, Value *element) {
    const Readings *readings = handle->data;
    Derivation derivation;
    if (!listing_next(readings->listing, &derivation)) {
        return false;
    }
    Arena *scratch = arena_open(vm->context);
    *element = readings->read(vm, scratch, handle->owner.handle->data, derivation);
    arena_close(scratch);
    return true;
}

static Value list_readings(const Call *call, bool has_distinct_texts, DerivationReader read) {
    static const HandleClass class = {"lazy list", NULL, produce_reading};
    const Forest *forest = forest_argument(call)->forest;
    Arena *arena = arena_open(call->vm->context);
    Readings *readings = arena_new(arena, Readings);
    readings->read = read;
    readings->listing = has_distinct_texts ? listing_of_texts(arena, forest)
                                           : listing_create(arena, forest, NULL, NULL);
    return handle_value(call->vm, &class, arena, readings, call->arguments[0]);
}

static Value sentences(const Call *call) {
    return is_about_language(call) ? list_language(call) : list_readings(call, true, read_text);
}

static Value results(const Call *call) {
    return list_readings(call, true, read_result);
}

static Value trees(const Call *call) {
    return list_readings(call, false, read_tree);
}

static Value derivations(const Call *call) {
    return list_readings(call, false, read_derivation);
}

static Value read_semantics(Vm *vm, Arena *scratch, const Analysis *analysis, Derivation derivation,
                            bool is_canonical) {
    const Term *semantics = derivation_semantics(scratch, analysis, derivation, is_canonical);
    return semantics == NULL ? NIL : string_value(vm, slice_of(term_string(scratch, semantics)));
}

static Value read_formula(Vm *vm, Arena *scratch, const Analysis *analysis, Derivation derivation) {
    return read_semantics(vm, scratch, analysis, derivation, false);
}

static Value read_canonical_formula(Vm *vm, Arena *scratch, const Analysis *analysis,
                                    Derivation derivation) {
    return read_semantics(vm, scratch, analysis, derivation, true);
}

static Value formulas(const Call *call) {
    return list_readings(
        call, false, is_true(call->vm, call->arguments[1]) ? read_canonical_formula : read_formula);
}

static bool produce_meaning(Vm *vm, Handle *handle, Value *element) {
    const Term *bag = meanings_next(handle->data);
    *element = bag == NULL ? NIL : term_value(vm, bag);
    return bag != NULL;
}

static Value meanings(const Call *call) {
    static const HandleClass class = {"lazy list", NULL, produce_meaning};
    const Analysis *analysis = forest_argument(call);
    Arena *arena = arena_open(call->vm->context);
    return handle_value(call->vm, &class, arena, meanings_of_forest(arena, analysis),
                        call->arguments[0]);
}

static const BuiltinDefinition definitions[] = {
    {"parse(grammar, sentence, quiet?)", parse,
     "The forest of a sentence, given as a string or a list. It warns of unknown words unless "
     "quiet.",
     PURE},
    {"generate(grammar, meaning?, words?, quiet?)", generate,
     "The forest of all that says a meaning, or of all the grammatical orders of some words.",
     PURE},
    {"canonical_meaning(grammar, meaning)", canonical,
     "A form that is equal for bags that differ only in order and in the names of their indices.",
     PURE},
    {"count(source, max_length?)", count,
     "The exact number of a forest's derivations, or of a grammar's sentences, or `inf`.", PURE},
    {"sentences(source, max_length?)", sentences,
     "A lazy list of a forest's distinct sentences, best first, or of a grammar's, shortest first.",
     PURE},
    {"results(forest)", results,
     "A forest's distinct sentences, each as a map with `text` and `score`.", PURE},
    {"trees(forest)", trees, "The tree of each derivation, best first, as a lazy list.", PURE},
    {"meanings(forest)", meanings, "The distinct meanings, best first, as a lazy list.", PURE},
    {"formulas(forest, canonical?)", formulas,
     "Each derivation's reduced `SEM`, as a lazy list of strings. If canonical, variables get "
     "standard names.",
     PURE},
    {"derivations(forest)", derivations,
     "Each derivation as a map with `text`, `score`, `tree` and `meanings`, as a lazy list.", PURE},
    {"unknown(forest)", unknown, "The input's words or predicates that the grammar does not have.",
     PURE},
    {"obstacles(forest)", obstacles,
     "Messages that say why a forest is empty, where that is known.", PURE},
};

DEFINE_TOPIC(forest_topic, "Parsing and generation", definitions);
