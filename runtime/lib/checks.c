/* What stdlib/commands/check.vlot is made of: lints, comparison, blame and nearest misses. */
#include "runtime/chart/tokens.h"
#include "runtime/diagnose/blame.h"
#include "runtime/diagnose/lint.h"
#include "runtime/diagnose/miss.h"
#include "runtime/language/compare.h"
#include "runtime/language/sentences.h"
#include "runtime/lib/forests.h"
#include "runtime/lib/grammars.h"
#include "runtime/lib/languages.h"
#include "runtime/vm/number.h"

#include <math.h>

static Value text_or_nil(Vm *vm, const char *text) {
    return text == NULL ? NIL : string_value(vm, slice_of(text));
}

static void call_argument(void *data) {
    const Call *call = data;
    vm_call(call->vm, call->arguments[0], NULL, 0);
}

static Value warnings_of(const Call *call) {
    Vm *vm = call->vm;
    Warnings *outer = vm->context->warnings;
    Warnings warnings = {.arena = arena_open(vm->context)};
    vm->context->warnings = &warnings;
    const bool has_run = protect(vm->context, call_argument, (void *)call);
    vm->context->warnings = outer;
    if (!has_run) {
        unwind(vm->context);
    }
    const Value list = list_value(vm);
    for (uint32_t i = 0; i < warnings.count; i++) {
        const Value warning = map_value(vm);
        const Mark mark = warnings.items[i].mark;
        map_set_field(vm, warning.map, "line", integer_value(mark.line));
        map_set_field(vm, warning.map, "summary", text_or_nil(vm, warnings.items[i].summary));
        map_set_field(vm, warning.map, "report", text_or_nil(vm, warnings.items[i].report));
        map_set_field(vm, warning.map, "diagnostic",
                      diagnostic_value(vm, "warning", warnings.items[i].report, mark));
        list_push(vm, list.list, warning);
    }
    arena_close(warnings.arena);
    return list;
}

static Value lint(const Call *call) {
    const SearchOptions options = search_options(call->vm);
    lint_grammar(grammar_argument(call, 0), &options);
    return NIL;
}

static Value lengths_value(Vm *vm, const Comparison *comparison) {
    const Value lengths = list_value(vm);
    for (uint32_t i = 0; i < comparison->lengths.count; i++) {
        const LengthCounts *counts = &comparison->lengths.items[i];
        const Value row = map_value(vm);
        map_set_field(vm, row.map, "own", number_read(vm, counts->own));
        map_set_field(vm, row.map, "reference", number_read(vm, counts->reference));
        map_set_field(vm, row.map, "extra", number_read(vm, counts->extra));
        map_set_field(vm, row.map, "missing", number_read(vm, counts->missing));
        map_set_field(vm, row.map, "shared", number_read(vm, counts->shared));
        list_push(vm, lengths.list, row);
    }
    return lengths;
}

static Terms sentences_argument(const Call *call, Arena *arena, uint32_t position) {
    if (call->arguments[position].type != VALUE_LIST) {
        fail_on_argument(call, position, "a list of sentences");
    }
    Terms sentences = {0};
    Value sentence;
    for_each_value (call->vm, sentence, call->arguments[position]) {
        vector_push(arena, &sentences, term_copy(arena, words_of_value(call->vm, sentence)));
    }
    return sentences;
}

static Value length_value(double length) {
    return isnan(length)   ? NIL
           : isinf(length) ? real_value(length)
                           : integer_value((int64_t)length);
}

static ComparisonTask task_of(const Call *call, Arena *arena) {
    ComparisonTask task = {{grammar_argument(call, 0), grammar_argument(call, 1),
                            is_given(call->arguments[3]) ? grammar_argument(call, 3) : NULL},
                           .tries_own_words = !is_given(call->arguments[5]),
                           .longest = length_argument(call, 2)};
    if (is_given(call->arguments[4])) {
        task.optional = sentences_argument(call, arena, 4);
    }
    if (is_given(call->arguments[5])) {
        const Term *words = words_of_value(call->vm, call->arguments[5]);
        for_each_child (word, words) {
            vector_push(arena, &task.words, word->symbol);
        }
    }
    return task;
}

static Value compare(const Call *call) {
    Vm *vm = call->vm;
    const uint32_t longest = length_argument(call, 2);
    if (longest > LONGEST_SENTENCE) {
        fail(vm->context, FAILURE_LIMIT, NOWHERE, "languages can be compared only up to %d words",
             LONGEST_SENTENCE);
    }
    Arena *scratch = arena_open(vm->context);
    const SearchOptions options = search_options(vm);
    const ComparisonTask task = task_of(call, scratch);
    const Comparison comparison = compare_languages(scratch, &task, &options);
    const Value result = map_value(vm);
    map_set_field(vm, result.map, "lengths", lengths_value(vm, &comparison));
    map_set_field(vm, result.map, "extra", sentences_value(vm, &comparison.extra));
    map_set_field(vm, result.map, "missing", sentences_value(vm, &comparison.missing));
    map_set_field(vm, result.map, "shared", sentences_value(vm, &comparison.shared));
    map_set_field(vm, result.map, "proved", boolean_value(comparison.is_proved));
    map_set_field(vm, result.map, "own_longest", length_value(comparison.longest[OWN]));
    map_set_field(vm, result.map, "reference_longest", length_value(comparison.longest[REFERENCE]));
    map_set_field(vm, result.map, "searched", boolean_value(comparison.was_searched));
    map_set_field(vm, result.map, "obstacle", text_or_nil(vm, comparison.obstacle));
    arena_close(scratch);
    return result;
}

/* Gives the result the rules' `lines`, and their `places`, which name a file where that is needed.
 */
static void add_places(Vm *vm, Map *result, const CompiledGrammar *grammar,
                       const Rule *const *rules, uint32_t count) {
    const Value places = list_value(vm);
    Interner seen = {.arena = arena_open(vm->context)};
    for (uint32_t i = 0; i < count; i++) {
        if (rules[i] != NULL && rules[i]->location.source != NULL) {
            const Slice place =
                slice_of(describe_place(seen.arena, grammar->source, rules[i]->location));
            if (interner_add(&seen, place.start, place.length)) {
                list_push(vm, places.list, string_value(vm, place));
            }
        }
    }
    arena_close(seen.arena);
    map_set_field(vm, result, "lines", lines_value(vm, rules, count));
    map_set_field(vm, result, "places", places);
}

static Value cause_value(Vm *vm, const CompiledGrammar *grammar, const Cause *cause,
                         const List *bad) {
    const Value sentences = list_value(vm);
    for (uint32_t i = 0; i < cause->sentences.count; i++) {
        list_push(vm, sentences.list, bad->items[cause->sentences.items[i]]);
    }
    const Value result = map_value(vm);
    map_set_field(vm, result.map, "message", text_or_nil(vm, cause->message));
    map_set_field(vm, result.map, "advice", text_or_nil(vm, cause->advice));
    add_places(vm, result.map, grammar, cause->suspects.items, cause->suspects.count);
    map_set_field(vm, result.map, "sentences", sentences);
    return result;
}

static Value blame(const Call *call) {
    Vm *vm = call->vm;
    Arena *scratch = arena_open(vm->context);
    const CompiledGrammar *grammar = grammar_argument(call, 0);
    const SearchOptions options = search_options(vm);
    const Terms bad = sentences_argument(call, scratch, 1);
    const Terms good = sentences_argument(call, scratch, 2);
    const uint64_t *novel = is_given(call->arguments[3])
                                ? find_novel_rules(scratch, grammar, grammar_argument(call, 3))
                                : NULL;
    const Causes causes = find_causes(scratch, grammar, &options, &bad, &good, novel);
    const Value list = list_value(vm);
    for (uint32_t i = 0; i < causes.count; i++) {
        list_push(vm, list.list,
                  cause_value(vm, grammar, &causes.items[i], call->arguments[1].list));
    }
    arena_close(scratch);
    return list;
}

static Value pieces_value(Vm *vm, const Miss *miss) {
    const Value list = list_value(vm);
    for (uint32_t i = 0; i < miss->pieces.count; i++) {
        list_push(vm, list.list, symbol_value(vm, miss->pieces.items[i]));
    }
    return list;
}

static Value miss_value(Vm *vm, const CompiledGrammar *grammar, const Miss *miss) {
    const Value result = map_value(vm);
    const Value origins = list_value(vm);
    for (size_t i = 0; i < COUNT_OF(miss->origins); i++) {
        if (miss->origins[i] != NULL) {
            list_push(vm, origins.list, text_or_nil(vm, miss->origins[i]));
        }
    }
    map_set_field(vm, result.map, "message", text_or_nil(vm, miss->message));
    add_places(vm, result.map, grammar, (const Rule *[]){miss->rule, miss->daughter}, 2);
    map_set_field(vm, result.map, "advice", text_or_nil(vm, miss->advice));
    map_set_field(vm, result.map, "pieces", pieces_value(vm, miss));
    map_set_field(vm, result.map, "feature", text_or_nil(vm, miss->place));
    map_set_field(vm, result.map, "wanted", text_or_nil(vm, miss->wanted));
    map_set_field(vm, result.map, "found", text_or_nil(vm, miss->found));
    map_set_field(vm, result.map, "origins", origins);
    return result;
}

static Miss explain_meaning(Arena *arena, const Analysis *analysis) {
    const Obstacles obstacles = find_obstacles(arena, analysis);
    return (Miss){analysis->grammar->mrs != NULL ? find_unsupplied(arena, analysis)
                  : obstacles.count > 0
                      ? obstacles.items[0].message
                      : "each predicate can be said, but no sentence joins them so",
                  .advice = "compare it with the meaning of a sentence that should come out"};
}

static Value why(const Call *call) {
    Vm *vm = call->vm;
    Arena *scratch = arena_open(vm->context);
    const CompiledGrammar *grammar = grammar_argument(call, 0);
    const SearchOptions options = search_options(vm);
    const bool is_meaning = is_term_of_kind(call->arguments[1], TERM_BAG);
    const Analysis *analysis =
        analyse(scratch, grammar, is_meaning ? INPUT_MEANING : INPUT_SENTENCE,
                is_meaning ? call->arguments[1].term->root : words_of_value(vm, call->arguments[1]),
                &options);
    Value result = NIL;
    if (analysis->forest->node_count == 0) {
        const Miss miss = is_meaning ? explain_meaning(scratch, analysis)
                                     : find_nearest_miss(scratch, analysis, &options, true);
        result = miss_value(vm, grammar, &miss);
    }
    arena_close(scratch);
    return result;
}

static Value tokens_of(const Call *call) {
    Vm *vm = call->vm;
    const CompiledGrammar *grammar = grammar_argument(call, 0);
    Arena *scratch = arena_open(vm->context);
    const TextTokens tokens =
        list_tokenisations(scratch, grammar, words_of_value(vm, call->arguments[1]))
            .items[0]
            .tokens;
    const Value list = list_value(vm);
    for (uint32_t i = 0; i < tokens.count; i++) {
        const Symbol word = tokens.items[i].word;
        list_push(vm, list.list,
                  symbol_value(vm, grammar->text.ignores_case
                                       ? symbol_in_lower_case(vm->context, word)
                                       : word));
    }
    arena_close(scratch);
    return list;
}

typedef struct {
    Arena *arena;
    Language *language;
    uint32_t longest, wanted;
    Ambiguities found;
} AmbiguitySearch;

static void search_for_ambiguity(void *data) {
    AmbiguitySearch *search = data;
    find_ambiguous(search->arena, search->language, search->longest, search->wanted,
                   &search->found);
}

static Value ambiguous(const Call *call) {
    Vm *vm = call->vm;
    Arena *scratch = arena_open(vm->context);
    const ComparisonTask task = {{grammar_argument(call, 0), grammar_argument(call, 0)},
                                 .longest = 0};
    SearchOptions options = search_options(vm);
    const Rule *untried = NULL;
    const Symbols vocabulary = choose_vocabulary(scratch, &task, &options, &untried);
    options.vocabulary = &vocabulary;
    AmbiguitySearch search = {scratch, language_create(scratch, task.grammars[OWN], &options),
                              length_argument(call, 1), .wanted = length_argument(call, 2)};
    const bool is_done = succeeds_within_share(vm->context, 1, search_for_ambiguity, &search);
    const Value result = map_value(vm);
    map_set_field(vm, result.map, "obstacle",
                  text_or_nil(vm, !is_done          ? vm->context->failure.message
                                  : untried != NULL ? "no word was found for an open entry"
                                                    : NULL));
    map_set_field(vm, result.map, "sentences", sentences_value(vm, &search.found.sentences));
    map_set_field(vm, result.map, "up_to", integer_value((int64_t)search.found.lengths_done - 1));
    arena_close(scratch);
    return result;
}

static const BuiltinDefinition definitions[] = {
    {"lint(grammar)", lint, "Warns of what is probably a mistake in the grammar.", CONFINED},
    {"warnings_of(function)", warnings_of,
     "Calls the function, and returns its warnings instead of printing them: maps with `line`, "
     "`summary`, `report` and `diagnostic`.",
     CONFINED},
    {"why(grammar, sentence, start?)", why,
     "Nil if it parses; else the nearest miss: `message`, `advice`, `lines`, `places`, the "
     "`pieces` "
     "that no rule joins, and for a clash `feature`, `wanted`, `found`, and with types their "
     "`origins`. Given a bag, it says why that has no sentence.",
     PURE},
    {"tokens_of(grammar, text)", tokens_of,
     "The list of tokens that the grammar cuts a text into, in lower case if it ignores case.",
     PURE},
    {"blame(grammar, bad, good, reference?)", blame,
     "Groups the bad sentences that it accepts by cause: maps with `message`, `advice`, "
     "`lines`, `places` and `sentences`.",
     PURE},
    {"compare(grammar, reference, max_length, allowed?, optional?, words?)", compare,
     "A map with counts for the `lengths` that were compared exactly; examples that are `extra`, "
     "`missing` and `shared`; whether equality was `proved`, or longer ones were `searched`; any "
     "limit that was an `obstacle`; and `own_longest` and `reference_longest` where known. The "
     "`allowed` grammar's sentences are not extra, `optional` ones do not count, and `words` are "
     "tried on open entries in place of the grammar's own.",
     PURE},
    {"ambiguous(grammar, max_length, how_many)", ambiguous,
     "A map with the shortest `sentences` that have two trees, the length that was searched "
     "`up_to`, and any limit that was an `obstacle`.",
     PURE},
};

DEFINE_TOPIC(check_topic, "Checking", definitions);
