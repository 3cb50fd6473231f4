/* From forest to forest. */
#include "runtime/forest/outline.h"
#include "runtime/forest/semiring.h"
#include "runtime/lib/forests.h"
#include "runtime/lib/grammars.h"
#include "runtime/lib/models.h"

#include <math.h>

static Side side_argument(const Call *call, uint32_t position) {
    static const char *const names[] = {"target", "source"};
    return choice_argument(call, position, names, COUNT_OF(names)) == 0 ? SIDE_OUTPUT : SIDE_INPUT;
}

static Value product(const Call *call) {
    enum { FOREST, OTHER, SIDE, WEIGHT, NAME, BEAM, BEST };
    Vm *vm = call->vm;
    const Forest *forest = forest_argument(call, FOREST);
    const Value other = call->arguments[OTHER];
    const bool is_model = is_handle(other, &ngram_class);
    const bool is_grammar = is_handle(other, &forest_class);
    const Factor factor = {
        side_argument(call, SIDE),
        is_given(call->arguments[NAME]) ? symbol_argument(call, NAME)
                                        : symbol_of(vm->context, is_model ? FEATURE_LANGUAGE_MODEL
                                                                 : is_grammar ? "TreeGrammar"
                                                                              : "Automaton"),
        is_given(call->arguments[WEIGHT]) ? number_argument(call, WEIGHT)
        : is_model                        ? M_LN10
                                          : 1,
    };
    if (!isfinite(factor.weight)) {
        fail_on_argument(call, WEIGHT, "a finite number");
    }
    const bool wants_best = is_given(call->arguments[BEST]);
    if (wants_best + is_given(call->arguments[BEAM]) > is_model) {
        vm_fail(vm, "either `beam` or `best` can be given, and only with an n-gram model");
    }
    if (is_handle(other, &grammar_class)) {
        vm_fail(vm, "for a product with a grammar's trees, give forest(grammar)");
    }
    Arena *arena = arena_open(vm->context);
    const Forest *result =
        wants_best ? best_with_ngrams(arena, forest, other.handle->data, factor,
                                      (Wanted){beam_argument(call, BEST), true})
        : is_model ? product_with_ngrams(arena, forest, other.handle->data, factor,
                                         beam_argument(call, BEAM))
        : is_grammar
            ? product_with_trees(arena, forest, other.handle->data, factor)
            : product_with_automaton(arena, forest, automaton_of_value(vm, arena, other), factor);
    return forest_value(vm, arena, result, call->arguments[FOREST]);
}

static Value with_trees(const Call *call) {
    const Forest *forest = forest_argument(call, 0);
    const Value list = call->arguments[1];
    Arena *arena = arena_open(call->vm->context);
    Terms trees = {0};
    for (uint32_t i = 0; list.type == VALUE_LIST && i < list.list->count; i++) {
        if (is_term_of_kind(list.list->items[i], TERM_TREE)) {
            vector_push(arena, &trees, list.list->items[i].term->root);
        }
    }
    if (list.type != VALUE_LIST || trees.count == 0 || trees.count < list.list->count) {
        fail_on_argument(call, 1, "a list of trees");
    }
    return forest_value(call->vm, arena, product_with_listed_trees(arena, forest, &trees),
                        call->arguments[0]);
}

static Value weigh_features(const Call *call) {
    Arena *arena = arena_open(call->vm->context);
    const Weights *weights = weights_of_value(call->vm, arena, call->arguments[1]);
    return forest_value(call->vm, arena, forest_weigh(arena, forest_argument(call, 0), weights),
                        call->arguments[0]);
}

static Value prune(const Call *call) {
    const double threshold = number_argument(call, 1);
    if (!(threshold >= 0 && threshold <= 1)) {
        fail_on_argument(call, 1, "a probability");
    }
    Arena *arena = arena_open(call->vm->context);
    return forest_value(call->vm, arena, forest_prune(arena, forest_argument(call, 0), threshold),
                        call->arguments[0]);
}

static Value shortlist(const Call *call) {
    const Forest *forest = forest_argument(call, 0);
    Arena *arena = arena_open(call->vm->context);
    integer_argument(call, 1);
    return forest_value(
        call->vm, arena,
        forest_of_first(arena, forest, beam_argument(call, 1), flag_argument(call, 2)),
        call->arguments[0]);
}

static Value sum_texts(const Call *call) {
    const Forest *forest = forest_argument(call, 0);
    Arena *arena = arena_open(call->vm->context);
    integer_argument(call, 1);
    return forest_value(call->vm, arena, forest_of_sums(arena, forest, beam_argument(call, 1)),
                        call->arguments[0]);
}

static Value up_to(const Call *call) {
    Arena *arena = arena_open(call->vm->context);
    return forest_value(call->vm, arena,
                        forest_up_to(arena, forest_argument(call, 0), length_argument(call, 1)),
                        call->arguments[0]);
}

static Value as_text(const Call *call) {
    const Value value = call->arguments[0];
    Text text = begin_text(call->vm);
    if (is_handle(value, &forest_class)) {
        const Outline outline =
            forest_outline(text.arena, value.handle->data, side_argument(call, 1));
        outline_print(&text, &outline);
    } else if (is_handle(value, &automaton_class)) {
        automaton_write_openfst(&text, value.handle->data);
    } else if (is_handle(value, &ngram_class)) {
        for (uint32_t part = 0; part < arpa_part_count(value.handle->data); part++) {
            arpa_write_part(&text, value.handle->data, part);
        }
    } else if (is_handle(value, &sync_class)) {
        sync_print(&text, grammar_of(value));
    } else {
        fail_on_argument(call, 0,
                         "a forest, an automaton, an n-gram model or a synchronous grammar");
    }
    return finish_text(call->vm, &text);
}

static const BuiltinDefinition definitions[] = {
    {"product(forest, other, side?, weight?, name?, beam?, best?)", product,
     "The product with an automaton, a sentence, a tree, another forest's trees or an n-gram "
     "model, on the `target` or `source` side. The other's score is the feature `name`, and counts "
     "`weight` times; unless given, so that it adds a natural log. With an n-gram model, `best` "
     "keeps only so many texts, and proves that they "
     "are the best.",
     PURE},
    {"with_trees(forest, trees)", with_trees,
     "The forest of the derivations that have one of these trees. Their labels are all rules, as "
     "`rule_trees` gives them, or else all names of categories. Trees of rules may leave out all "
     "their words.",
     PURE},
    {"weigh(forest, weights)", weigh_features,
     "Adds weight times value, for each feature in the map, to the scores.", PURE},
    {"prune(forest, threshold)", prune,
     "Leaves out the edges with a lower posterior probability, but never the best derivation.",
     PURE},
    {"shortlist(forest, how_many, distinct?)", shortlist,
     "The forest of just the best derivations, or of the best distinct texts.", PURE},
    {"sum_texts(forest, how_many)", sum_texts,
     "The forest of the texts with the best derivations, each then scored by the sum over all its "
     "derivations.",
     PURE},
    {"up_to(forest, words)", up_to,
     "The forest of the derivations that have at most so many words.", PURE},
    {"as_text(value, side?)", as_text,
     "A forest as a tree grammar, an automaton in OpenFst's form, an n-gram model as ARPA, or a "
     "synchronous grammar as vlot.",
     PURE},
};

DEFINE_TOPIC(product_topic, "Products", definitions);
