/* Takes a forest through the pipeline, and prints its best results. */
#include "lang/cli/cli.h"
#include "runtime/chart/translate.h"
#include "runtime/lib/forests.h"
#include "runtime/lib/models.h"

#include <inttypes.h>
#include <string.h>

enum { ENDLESS_COUNT = 100 };

Ranking *open_ranking(Invocation *invocation, const CompiledGrammar *grammar) {
    static const Option lengths[] = {OPTION_BEAM, OPTION_RERANK, OPTION_SUM};
    for (size_t i = 0; i < COUNT_OF(lengths); i++) {
        bounded_option(invocation, lengths[i], NONE, 1, INT32_MAX);
    }
    const Value options = options_value(invocation);
    if (grammar != NULL && !has_option(invocation, OPTION_MODEL) &&
        !has_option(invocation, OPTION_COUNT)) {
        map_set_field(invocation->vm, options.map, "model", own_model(invocation->vm, grammar));
    }
    Handle *ranking = ranking_value(invocation->vm, options, true);
    list_push(invocation->vm, invocation->vm->kept, object_value(&ranking->object));
    return ranking->data;
}

void note_pruning(const Invocation *invocation) {
    if (invocation->tallies[TALLY_PRUNED] > 0 && !has_option(invocation, OPTION_JSON)) {
        fflush(stdout);
        fprintf(stderr,
                "vlot: the search was pruned for %" PRId64 " of %" PRId64
                " inputs, so better results may exist; %s looks further\n",
                invocation->tallies[TALLY_PRUNED], invocation->tallies[TALLY_SEARCHES],
                has_option(invocation, OPTION_EXACT) ? "a larger budget"
                                                     : "a wider beam or a longer list");
    }
}

static void print_features(Line *line, const Ranking *ranking, const Forest *forest,
                           Derivation derivation) {
    const Context *context = line->invocation->context;
    const NamedValues values = derivation_features(line->arena, forest, derivation);
    for (uint32_t i = 0; i < values.count; i++) {
        const char *name = symbol_text(context, values.items[i].name);
        /* cdec has no such feature, so it shows only where it counts. */
        const bool is_idle =
            strcmp(name, FEATURE_RULE_COUNT) == 0 &&
            (ranking->weights == NULL || weight_of(ranking->weights, slice_of(name), 0) == 0);
        if (values.items[i].value != 0 && !is_idle) {
            text_format(&line->output, " %s=%.10g", name, values.items[i].value);
        }
    }
}

/* JSON has no trees, so each becomes its text. */
static Value explanation_of(Line *line, const Forest *forest, Derivation derivation) {
    Vm *vm = line->invocation->vm;
    const Value result = derivation_value(vm, line->arena, forest, derivation);
    const char *const left_out[] = {"search", "method", "meanings"};
    for (size_t i = 0; i < COUNT_OF(left_out); i++) {
        map_remove(vm, result.map, string_value(vm, slice_of(left_out[i])));
    }
    for (MapEntry *entry = result.map->entries; entry < result.map->entries + result.map->used;
         entry++) {
        if (entry->key.type != VALUE_ABSENT && entry->value.type == VALUE_TERM) {
            entry->value =
                string_value(vm, slice_of(term_string(line->arena, entry->value.term->root)));
        }
    }
    return result;
}

static void print_explanation(Line *line, const Ranking *ranking, const Forest *forest,
                              Derivation derivation) {
    Vm *vm = line->invocation->vm;
    const Value explanation = explanation_of(line, forest, derivation);
    Value key;
    for_each_value (vm, key, explanation) {
        const Value value = map_get(vm, explanation.map, key);
        if (slice_equals(string_slice(key.string), "text")) {
            continue;
        }
        text_format(&line->output, "\n  %-11s", key.string->text);
        if (value.type == VALUE_MAP) {
            print_features(line, ranking, forest, derivation);
        } else if (value.type == VALUE_LIST) {
            for (uint32_t i = 0; i < value.list->count; i++) {
                const Value *link = value.list->items[i].list->items;
                text_format(&line->output, " %" PRId64 "-%" PRId64, link[0].integer,
                            link[1].integer);
            }
        } else if (value.type == VALUE_REAL) {
            text_format(&line->output, " %.6g", value.real);
        } else {
            text_format(&line->output, " %s", value.string->text);
        }
    }
}

static void print_result(Line *line, const Ranking *ranking, const Forest *forest,
                         Derivation derivation) {
    const Invocation *invocation = line->invocation;
    const double score = derivation_score(forest, derivation);
    if (has_option(invocation, OPTION_FEATURES)) {
        text_format(&line->output, "%u ||| ", line->source->lines_before);
    } else if (has_option(invocation, OPTION_SCORES)) {
        text_format(&line->output, "%.6g\t", score);
    }
    derivation_print_words(&line->output, forest, derivation);
    if (has_option(invocation, OPTION_FEATURES)) {
        text_add(&line->output, " |||");
        print_features(line, ranking, forest, derivation);
        text_format(&line->output, " ||| %.10g", score);
    } else if (has_option(invocation, OPTION_EXPLAIN)) {
        print_explanation(line, ranking, forest, derivation);
    }
    text_add(&line->output, "\n");
    print_text(line->invocation, &line->output);
}

static Value result_value(Line *line, const Forest *forest, Derivation derivation) {
    Vm *vm = line->invocation->vm;
    if (has_option(line->invocation, OPTION_EXPLAIN)) {
        return explanation_of(line, forest, derivation);
    }
    const Value result = map_value(vm);
    Text text = begin_text(vm);
    derivation_print_words(&text, forest, derivation);
    map_set_field(vm, result.map, "text", finish_text(vm, &text));
    map_set_field(vm, result.map, "score", real_value(derivation_score(forest, derivation)));
    if (has_option(line->invocation, OPTION_FEATURES)) {
        map_set_field(vm, result.map, "features",
                      features_value(vm, derivation_features(line->arena, forest, derivation)));
    }
    return result;
}

const Forest *apply_ranking(Line *line, const Ranking *ranking, const Forest *forest) {
    Invocation *invocation = line->invocation;
    const bool had_results = forest->node_count > 0;
    forest = forest_ranked(line->arena, forest, ranking,
                           line->wanted < INT32_MAX ? (uint32_t)line->wanted : 0);
    if (had_results && forest->node_count == 0 && ranking->ngrams != NULL) {
        note_on_line(line, "the language model gives each result the probability 0");
    }
    if (forest->is_cut_off) {
        invocation->status = STATUS_LIMIT;
        note_on_line(line, "the budget ran out before the proof was done; %s",
                     isinf(forest->gap)
                         ? "there is no bound yet"
                         : format_string(line->arena, "no result beats the first by more than %.4f",
                                         forest->gap));
    }
    invocation->tallies[TALLY_SEARCHES]++;
    invocation->tallies[TALLY_PRUNED] += forest->is_pruned;
    return forest;
}

void give_ranked(Line *line, const Ranking *ranking, const Forest *forest, const char *things) {
    Invocation *invocation = line->invocation;
    const bool wants_derivations = has_option(invocation, OPTION_DERIVATIONS);
    forest = apply_ranking(line, ranking, forest);
    List *results = NULL;
    if (line->object != NULL) {
        results = add_json_list(line, "results");
        describe_search(invocation->vm, line->object, forest);
    }
    /* Where one result is the usual thing, nobody needs to hear that there are others. */
    const bool wants_list =
        line->object != NULL || line->wanted > 1 || has_option(invocation, OPTION_K);
    KBest *k_best = wants_derivations ? k_best_create(line->arena, forest, NULL, NULL)
                                      : k_best_texts(line->arena, forest);
    if (wants_list && (wants_derivations ? forest->is_cyclic : forest_has_endless_texts(forest))) {
        note_endless(line, forest, things, ENDLESS_COUNT);
    }
    Derivation derivation;
    for (; (wants_list || line->given < line->wanted) && k_best_next(k_best, &derivation);
         line->given++) {
        if (line->given == line->wanted) {
            note_shortened(line, things);
            return;
        }
        if (results != NULL) {
            list_push(invocation->vm, results, result_value(line, forest, derivation));
        } else {
            print_result(line, ranking, forest, derivation);
        }
    }
    if (wants_list && forest->is_shortened && line->given == line->wanted) {
        note_shortened(line, things);
    }
}
