/* Parsing and generation. */
#include "runtime/lib/forests.h"
#include "runtime/chart/reading.h"
#include "runtime/lib/grammars.h"
#include "runtime/vm/number.h"
#include "runtime/vm/term_value.h"

#include <math.h>
#include <string.h>

const HandleClass forest_class = {"forest", NULL, NULL};

Value forest_value(Vm *vm, Arena *arena, const Forest *forest, Value owner) {
    const Value value = handle_value(vm, &forest_class, arena, (void *)forest, owner);
    value.handle->name = forest->is_pruned ? symbol_of(vm->context, "(pruned)") : NO_SYMBOL;
    return value;
}

const Forest *forest_argument(const Call *call, uint32_t position) {
    return handle_argument(call, position, &forest_class)->data;
}

typedef struct {
    Vm *vm;
    Closure *test;
    const Term *values;
    bool holds;
} TestRun;

/* A price such as 2.50 keeps its spelling in a term, and is a number to a test. */
static Value tested_value(Vm *vm, const Term *term, Value value) {
    if (!term_is_ground(term)) {
        return term_value(vm, &(Term){TERM_VARIABLE, 0, NO_SYMBOL, 1});
    }
    const char *text = value.type == VALUE_STRING ? value.string->text : "";
    const char *digits = text + (text[0] == '-');
    const size_t whole = strspn(digits, "0123456789");
    const size_t decimals = digits[whole] == '.' ? strspn(digits + whole + 1, "0123456789") : 0;
    const bool is_decimal = (whole == 1 || (whole > 1 && digits[0] != '0')) && decimals > 0 &&
                            digits[whole + 1 + decimals] == '\0';
    return is_decimal ? number_read(vm, text) : value;
}

/* The compiler puts this around each variable of a test, so one that is never reached can be open.
 */
static Value known(const Call *call) {
    if (is_term_of_kind(call->arguments[0], TERM_VARIABLE)) {
        vm_fail(call->vm, "this variable has no single value");
    }
    return call->arguments[0];
}

static void call_test(void *data) {
    TestRun *run = data;
    const List *values = value_of_part(run->vm, NULL, run->values).list;
    Value *value = values->items;
    for_each_child (term, run->values) {
        *value = tested_value(run->vm, term, *value);
        value++;
    }
    run->holds = is_true(
        run->vm, vm_call(run->vm, object_value(&run->test->object), values->items, values->count));
}

static GoalVerdict run_test(void *host, void *test, const Term *values) {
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
    if (!has_run && context->failure.kind == FAILURE_ERROR && !term_is_ground(values)) {
        return GOALS_WAIT;
    }
    if (!has_run) {
        failure_note(vm->context, NOWHERE, "the test's variables were %.300s",
                     term_string(arena_open(vm->context), values));
        unwind(vm->context);
    }
    return run.holds ? GOALS_HOLD : GOALS_FAIL;
}

SearchOptions search_options(Vm *vm) {
    return (SearchOptions){.filters = ALL_FILTERS, .run_test = run_test, .host = vm};
}

unsigned filter_named(const char *name) {
    static const char *const names[] = {"left-corner", "lookahead",  "quick-check",
                                        "relevance",   "index",      "carried",
                                        "memo",        "postponing", "subsumption"};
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
    const Value sequence = term_value(vm, (words.type == VALUE_LIST ? term_of_words : term_of_text)(
                                              joined.arena, text_slice(&joined), NOWHERE));
    arena_close(joined.arena);
    return sequence.term->root;
}

/* Without an input, the second argument is a lattice. */
static Value search(const Call *call, InputKind kind, const Term *input, Value is_quiet,
                    SearchOptions options) {
    Vm *vm = call->vm;
    Handle *compiled = started_argument(call);
    Arena *arena = arena_open(vm->context);
    options.longest = NONE;
    const Value lattice = call->arguments[input == NULL];
    Analysis *analysis = input != NULL
                             ? analyse(arena, compiled->data, kind, input, &options)
                             : analyse_lattice(arena, compiled->data,
                                               automaton_of_value(vm, arena, lattice), &options);
    if (input == NULL && is_handle(lattice, &forest_class)) {
        analysis->forest->is_pruned |= ((const Forest *)lattice.handle->data)->is_pruned;
    }
    const bool warns = !is_true(vm, is_quiet) && !vm->is_silent;
    const Obstacles obstacles = warns ? find_obstacles(arena, analysis) : (Obstacles){0};
    if (warns && analysis->dropped_marks.count > 0) {
        warn(vm->context, vm_location(vm), "%s", describe_dropped_marks(arena, analysis));
    }
    for (uint32_t i = 0; i < obstacles.count; i++) {
        if (obstacles.items[i].is_unknown) {
            warn(vm->context, vm_location(vm), "%s", obstacles.items[i].message);
        }
    }
    return forest_value(vm, arena, analysis->forest, object_value(&compiled->object));
}

static Value parse(const Call *call) {
    const Value input = call->arguments[1];
    const bool is_lattice = is_handle(input, &automaton_class) || is_handle(input, &forest_class);
    return search(call, INPUT_SENTENCE, is_lattice ? NULL : words_of_value(call->vm, input),
                  call->arguments[2], search_options(call->vm));
}

const Term *bag_argument(const Call *call, uint32_t position) {
    const Value meaning = call->arguments[position];
    if (meaning.type == VALUE_STRING) {
        return read_term_value(call->vm, string_slice(meaning.string), TERM_BAG).term->root;
    }
    if (!is_term_of_kind(meaning, TERM_BAG)) {
        fail_on_argument(call, position, "a bag or a string");
    }
    return meaning.term->root;
}

static Value generate_meaning(const Call *call, Arena *scratch, SearchOptions options) {
    Vm *vm = call->vm;
    const Term *meaning = term_copy(scratch, bag_argument(call, 1));
    Omissions omissions = {0};
    Value predicate;
    for_each_value (vm, predicate,
                    is_given(call->arguments[5]) ? call->arguments[5] : list_value(vm)) {
        const Value cost = map_get(vm, map_argument(call, 5), predicate);
        const Term *written =
            predicate.type == VALUE_STRING
                ? read_term_value(vm, string_slice(predicate.string), TERM_STRUCTURE).term->root
                : term_of_value(vm, scratch, predicate);
        bool is_there = false;
        for_each_child (member, meaning) {
            is_there = is_there || term_equal(member, written);
        }
        if (!is_there || !is_number(cost) || !isfinite(number_as_real(cost))) {
            vm_fail(vm,
                    "`optional` maps predicates of the meaning to the costs of leaving them out; "
                    "%s does not",
                    describe_value(vm, predicate));
        }
        vector_push(scratch, &omissions,
                    (Omission){term_copy(scratch, written), number_as_real(cost)});
    }
    options.omissions = omissions.count > 0 ? &omissions : NULL;
    return search(call, INPUT_MEANING, meaning, call->arguments[3], options);
}

static Value generate(const Call *call) {
    if (is_given(call->arguments[1]) == is_given(call->arguments[2])) {
        vm_fail(call->vm, "generate needs either a meaning or words");
    }
    Arena *scratch = arena_open(call->vm->context);
    SearchOptions options = search_options(call->vm);
    options.beam = is_given(call->arguments[4]) ? beam_argument(call, 4) : 0;
    const Value forest =
        is_given(call->arguments[1])
            ? generate_meaning(call, scratch, options)
            : search(call, INPUT_WORDS, words_of_value(call->vm, call->arguments[2]),
                     call->arguments[3], options);
    arena_close(scratch);
    return forest;
}

static Value canonical(const Call *call) {
    const CompiledGrammar *grammar = grammar_argument(call, 0);
    Arena *scratch = arena_open(call->vm->context);
    const Value form =
        term_value(call->vm, canonical_meaning(scratch, grammar, bag_argument(call, 1)));
    arena_close(scratch);
    return form;
}

static Value whole_forest(const Call *call) {
    if (is_handle(call->arguments[0], &sync_class)) {
        return forest_of_sync(call->vm, call->arguments[0]);
    }
    return search(call, INPUT_NONE, &(Term){TERM_SEQUENCE, 0, NO_SYMBOL, 1}, boolean_value(true),
                  search_options(call->vm));
}

static Value list_obstacles(const Call *call, bool as_messages) {
    Vm *vm = call->vm;
    const Forest *forest = forest_argument(call, 0);
    Arena *scratch = arena_open(vm->context);
    const Obstacles obstacles =
        analysis_of(forest) != NULL ? find_obstacles(scratch, analysis_of(forest)) : (Obstacles){0};
    const Value list = list_value(vm);
    for (const Obstacle *obstacle = obstacles.items;
         obstacles.count > 0 && obstacle != vector_end(&obstacles); obstacle++) {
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

static Value left_out(const Call *call) {
    const Analysis *analysis = analysis_of(forest_argument(call, 0));
    if (analysis == NULL || analysis->dropped_marks.count == 0) {
        return NIL;
    }
    Vm *vm = call->vm;
    Arena *scratch = arena_open(vm->context);
    const Value result = map_value(vm);
    const Value marks = list_value(vm);
    for (uint32_t i = 0; i < analysis->dropped_marks.count; i++) {
        list_push(vm, marks.list, symbol_value(vm, analysis->dropped_marks.items[i]));
    }
    map_set_field(vm, result.map, "marks", marks);
    set_text_field(vm, result.map, "message", describe_dropped_marks(scratch, analysis));
    arena_close(scratch);
    return result;
}

static const BuiltinDefinition definitions[] = {
    {"%known(value)", known, NULL, PURE},
    {"parse(grammar, sentence, quiet?, start?)", parse,
     "The forest of a sentence, given as text or as a list of exact tokens; or of all the paths of "
     "a lattice, or "
     "the texts of a forest. It warns of unknown words, and of marks that it leaves out, unless "
     "quiet.",
     PURE},
    {"generate(grammar, meaning?, words?, quiet?, beam?, optional?, start?)", generate,
     "The forest of all that says a meaning, or of all the grammatical orders of some words. A "
     "beam keeps so many items of one category and size. `optional` maps predicates to the costs "
     "of leaving them out.",
     PURE},
    {"canonical_meaning(grammar, meaning)", canonical,
     "A form that is equal for bags that differ only in order and in the names of their indices.",
     PURE},
    {"forest(grammar)", whole_forest,
     "The forest of all that a grammar, or a synchronous one, derives.", PURE},
    {"unknown(forest)", unknown, "The input's words or predicates that the grammar does not have.",
     PURE},
    {"left_out(forest)", left_out,
     "The input's punctuation `marks` that were passed over because the grammar lacks them, and a "
     "`message` on that; or nil.",
     PURE},
    {"obstacles(forest)", obstacles,
     "Messages that say why a forest is empty, where that is known.", PURE},
};

DEFINE_TOPIC(forest_topic, "Parsing and generation", definitions);
