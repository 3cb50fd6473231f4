/* `vlot parse`: trees and meanings. */
#include "lang/cli/cli.h"
#include "runtime/chart/reading.h"
#include "runtime/lib/forests.h"

enum { DEFAULT_COUNT = 10 };

static void print_derivation(Line *line, const Forest *forest, Derivation derivation,
                             Arena *scratch) {
    const Analysis *analysis = analysis_of(forest);
    Text text = {.arena = scratch};
    if (has_option(line->invocation, OPTION_SCORES)) {
        text_format(&text, "%.6g\t", derivation_score(forest, derivation));
    }
    derivation = base_derivation(scratch, forest, derivation);
    term_print(&text, derivation_tree(scratch, analysis, derivation));
    text_add(&text, "\n");
    const Term *semantics =
        derivation_semantics(scratch, analysis, derivation, (MeaningPlace){0}, false);
    if (semantics != NULL) {
        text_format(&text, "  %s\n", term_string(scratch, semantics));
    }
    KBestMeanings *meanings = meanings_of_derivation(scratch, analysis, derivation);
    const Term *bag = has_meanings(analysis->grammar) ? meanings_next(meanings) : NULL;
    for (uint64_t shown = 0; bag != NULL && bag->size > 1; bag = meanings_next(meanings)) {
        if (shown++ == line->wanted) {
            print_text(line->invocation, &text);
            note_shortened(line, "meanings");
            break;
        }
        text_add(&text, "  ");
        term_print(&text, bag);
        text_add(&text, "\n");
    }
    print_text(line->invocation, &text);
}

static void push_term(Vm *vm, List *list, const Term *term) {
    Text text = begin_text(vm);
    if (term != NULL) {
        term_print(&text, term);
    }
    list_push(vm, list, finish_text(vm, &text));
}

static void list_trees(Line *line, const Forest *forest) {
    const Analysis *analysis = analysis_of(forest);
    Vm *vm = line->invocation->vm;
    List *trees = line->object == NULL ? NULL : add_json_list(line, "trees");
    List *scores = line->object == NULL ? NULL : add_json_list(line, "scores");
    List *formulas =
        trees != NULL && analysis->grammar->has_formulas ? add_json_list(line, "formulas") : NULL;
    KBest *k_best = k_best_create(line->arena, forest, NULL, NULL);
    Derivation derivation;
    for (uint64_t shown = 0; k_best_next(k_best, &derivation); shown++) {
        if (shown == line->wanted) {
            Text things = {.arena = line->arena};
            text_format(&things, "trees (%s)", forest_count(line->arena, forest));
            note_shortened(line, text_string(&things));
            return;
        }
        Arena *scratch = arena_open(vm->context);
        const Derivation base = base_derivation(scratch, forest, derivation);
        if (trees == NULL) {
            print_derivation(line, forest, derivation, scratch);
        } else {
            push_term(vm, trees, derivation_tree(scratch, analysis, base));
            list_push(vm, scores, real_value(derivation_score(forest, derivation)));
        }
        if (formulas != NULL) {
            push_term(vm, formulas,
                      derivation_semantics(scratch, analysis, base, (MeaningPlace){0}, false));
        }
        arena_close(scratch);
    }
}

static void list_meanings(Line *line, const Forest *forest) {
    List *meanings = add_json_list(line, "meanings");
    KBestMeanings *k_best = meanings_of_forest(line->arena, forest);
    for (const Term *bag; (bag = meanings_next(k_best)) != NULL;) {
        if (meanings->count == line->wanted) {
            note_shortened(line, "meanings");
            return;
        }
        push_term(line->invocation->vm, meanings, bag);
    }
}

static void answer(Line *line) {
    const Analysis *analysis = analyse_line(line);
    if (analysis == NULL) {
        return;
    }
    if (analysis->forest->is_cyclic) {
        note_endless(line, analysis->forest, "trees", DEFAULT_COUNT);
    }
    const Forest *forest = apply_ranking(line, line->job, analysis->forest);
    list_trees(line, forest);
    if (line->object != NULL && forest->parent != NULL) {
        describe_search(line->invocation->vm, line->object, forest);
    }
    if (line->object != NULL) {
        list_meanings(line, forest);
    }
}

static void run(Invocation *invocation) {
    analyse_lines(invocation, INPUT_SENTENCE, DEFAULT_COUNT, answer);
}

const Command parse_command = {
    "parse",
    "GRAMMAR [FILE]",
    1,
    2,
    {OPTION_COUNT, BATCH_OPTIONS, OPTION_INPUT, OPTION_PROFILE, OPTION_NO_FILTER},
    run,
    "Give the trees and meanings of each sentence.\n"
    "FILE has one sentence a line, and is standard input unless given. Each gets 10 trees at "
    "most,\n"
    "best first, unless -k or --all asks for more.",
    "echo 'Jan liep snel' | vlot parse examples/jan.vlot",
};
