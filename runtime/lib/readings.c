/* What is read off a forest: its count, and lazy lists of its derivations, best first. */
#include "runtime/chart/reading.h"
#include "runtime/chart/translate.h"
#include "runtime/lib/forests.h"
#include "runtime/lib/grammars.h"
#include "runtime/lib/languages.h"
#include "runtime/term/formula.h"
#include "runtime/vm/number.h"
#include "runtime/vm/term_value.h"

static bool is_about_language(const Call *call) {
    if (is_handle(call->arguments[0], &forest_class) &&
        (is_given(call->arguments[1]) || is_given(call->arguments[2]))) {
        vm_fail(call->vm, "%s is for a grammar, not for a forest",
                is_given(call->arguments[1]) ? "max_length" : "start");
    }
    return is_handle(call->arguments[0], &grammar_class);
}

static Value count(const Call *call) {
    if (is_about_language(call)) {
        return count_language(call);
    }
    const Forest *forest = forest_argument(call, 0);
    Arena *scratch = arena_open(call->vm->context);
    const Value number = number_read(call->vm, forest_count(scratch, forest));
    arena_close(scratch);
    return number;
}

typedef Value (*DerivationReader)(Vm *vm, Arena *scratch, const Forest *forest,
                                  Derivation derivation);

typedef struct {
    KBest *k_best;
    DerivationReader read;
} Readings;

static Value read_text(Vm *vm, Arena *scratch, const Forest *forest, Derivation derivation) {
    Text text = {.arena = scratch};
    derivation_print_words(&text, forest, derivation);
    return string_value(vm, text_slice(&text));
}

static Value read_tree(Vm *vm, Arena *scratch, const Forest *forest, Derivation derivation) {
    return term_value(vm, translation_of(forest) != NULL
                              ? translation_tree(scratch, forest, derivation, SIDE_OUTPUT)
                              : derivation_tree(scratch, analysis_of(forest),
                                                base_derivation(scratch, forest, derivation)));
}

static void add_methods(Text *text, const Forest *forest) {
    VECTOR(const char *) methods = {0};
    for (; forest != NULL; forest = forest->parent) {
        if (forest->method != NULL) {
            vector_push(text->arena, &methods, forest->method);
        }
    }
    while (methods.count > 0) {
        text_add(text, text->count == 0 ? "" : ", then ");
        text_add(text, vector_pop(&methods));
    }
}

void describe_search(Vm *vm, Map *map, const Forest *forest) {
    Text methods = begin_text(vm);
    add_methods(&methods, forest);
    set_text_field(vm, map, "search", forest->is_pruned ? "pruned" : "exact");
    if (methods.count > 0) {
        set_text_field(vm, map, "method", text_string(&methods));
    }
    if (forest->is_cut_off) {
        map_set_field(vm, map, "gap", real_value(forest->gap));
    }
    arena_close(methods.arena);
}

static Value read_scored_text(Vm *vm, Arena *scratch, const Forest *forest, Derivation derivation) {
    const Value result = map_value(vm);
    map_set_field(vm, result.map, "text", read_text(vm, scratch, forest, derivation));
    map_set_field(vm, result.map, "score", real_value(derivation_score(forest, derivation)));
    return result;
}

static Value with_search(Vm *vm, Value result, const Forest *forest) {
    if (forest->parent != NULL || forest->is_pruned) {
        describe_search(vm, result.map, forest);
    }
    return result;
}

static Value read_result(Vm *vm, Arena *scratch, const Forest *forest, Derivation derivation) {
    return with_search(vm, read_scored_text(vm, scratch, forest, derivation), forest);
}

static Value read_result_with_features(Vm *vm, Arena *scratch, const Forest *forest,
                                       Derivation derivation) {
    const Value result = read_result(vm, scratch, forest, derivation);
    map_set_field(vm, result.map, "features",
                  features_value(vm, derivation_features(scratch, forest, derivation)));
    return result;
}

static Value read_meanings(Vm *vm, Arena *scratch, const Forest *forest, Derivation derivation) {
    const Value meanings = list_value(vm);
    KBestMeanings *k_best = meanings_of_derivation(scratch, analysis_of(forest),
                                                   base_derivation(scratch, forest, derivation));
    for (const Term *bag; (bag = meanings_next(k_best)) != NULL;) {
        list_push(vm, meanings.list, term_value(vm, bag));
    }
    return meanings;
}

Value pair_value(Vm *vm, Pair pair) {
    const Value list = list_value(vm);
    list_push(vm, list.list, integer_value(pair.key));
    list_push(vm, list.list, integer_value(pair.value));
    return list;
}

static void add_translation_fields(Vm *vm, Arena *scratch, const Forest *forest,
                                   Derivation derivation, Map *map) {
    const Term *source = translation_tree(scratch, forest, derivation, SIDE_INPUT);
    Text text = {.arena = scratch};
    for_each_node (node, source) {
        if (node->kind == TERM_WORD) {
            text_format(&text, "%s%s", text.count == 0 ? "" : " ",
                        symbol_text(vm->context, node->symbol));
        }
    }
    set_text_field(vm, map, "source", text_string(&text));
    map_set_field(vm, map, "source_tree", term_value(vm, source));
    text.count = 0;
    translation_print_rules(&text, forest, derivation);
    set_text_field(vm, map, "derivation", text_string(&text));
    const Pairs links = translation_alignment(scratch, forest, derivation);
    const Value alignment = list_value(vm);
    for (uint32_t i = 0; i < links.count; i++) {
        list_push(vm, alignment.list, pair_value(vm, links.items[i]));
    }
    map_set_field(vm, map, "alignment", alignment);
}

Value derivation_value(Vm *vm, Arena *scratch, const Forest *forest, Derivation derivation) {
    const Value result = read_scored_text(vm, scratch, forest, derivation);
    map_set_field(vm, result.map, "tree", read_tree(vm, scratch, forest, derivation));
    if (translation_of(forest) != NULL) {
        add_translation_fields(vm, scratch, forest, derivation, result.map);
    } else {
        map_set_field(vm, result.map, "meanings", read_meanings(vm, scratch, forest, derivation));
    }
    map_set_field(vm, result.map, "features",
                  features_value(vm, derivation_features(scratch, forest, derivation)));
    return with_search(vm, result, forest);
}

static bool produce_reading(Vm *vm, Handle *handle, Value *element) {
    const Readings *readings = handle->data;
    Derivation derivation;
    if (!k_best_next(readings->k_best, &derivation)) {
        return false;
    }
    Arena *scratch = arena_open(vm->context);
    *element = readings->read(vm, scratch, handle->owner.handle->data, derivation);
    arena_close(scratch);
    return true;
}

static Value list_readings(const Call *call, bool has_distinct_texts, DerivationReader read) {
    static const HandleClass class = {"lazy list", NULL, produce_reading};
    const Forest *forest = forest_argument(call, 0);
    Arena *arena = arena_open(call->vm->context);
    Readings *readings = arena_new(arena, Readings);
    readings->read = read;
    readings->k_best =
        has_distinct_texts ? k_best_texts(arena, forest) : k_best_create(arena, forest, NULL, NULL);
    return handle_value(call->vm, &class, arena, readings, call->arguments[0]);
}

static Value sentences(const Call *call) {
    return is_about_language(call) ? list_language(call) : list_readings(call, true, read_text);
}

static Value results(const Call *call) {
    return list_readings(call, true,
                         flag_argument(call, 1) ? read_result_with_features : read_result);
}

static Value trees(const Call *call) {
    return list_readings(call, false, read_tree);
}

static Value read_rule_tree(Vm *vm, Arena *scratch, const Forest *forest, Derivation derivation) {
    Yield yield = {0};
    derivation_yield(scratch, forest, derivation,
                     (Aspect){.side = SIDE_OUTPUT, .has_brackets = true, .has_rules = true}, &yield,
                     NULL);
    return term_value(vm, tree_of_yield(scratch, &yield, NO_SYMBOL));
}

static const Forest *analysed_argument(const Call *call) {
    const Forest *forest = forest_argument(call, 0);
    if (analysis_of(forest) == NULL) {
        vm_fail(call->vm, "only a forest from parsing or generation has meanings");
    }
    return forest;
}

static Value rule_trees(const Call *call) {
    analysed_argument(call);
    return list_readings(call, false, read_rule_tree);
}

static Value read_with_nodes(Vm *vm, Arena *scratch, const Forest *forest, Derivation derivation) {
    const Value result = derivation_value(vm, scratch, forest, derivation);
    map_set_field(vm, result.map, "nodes", nodes_value(vm, scratch, forest, derivation));
    return result;
}

static Value derivations(const Call *call) {
    const bool wants_nodes = flag_argument(call, 2);
    if (wants_nodes && analysis_of(forest_argument(call, 0)) == NULL) {
        vm_fail(call->vm, "only a forest from parsing or generation has nodes to show");
    }
    return list_readings(call, flag_argument(call, 1),
                         wants_nodes ? read_with_nodes : derivation_value);
}

typedef struct {
    KBest *k_best;
    MeaningPlace place;
    bool is_canonical;
} Formulas;

static Value spelling_value(Vm *vm, Arena *scratch, const Term *term) {
    return term == NULL ? NIL : string_value(vm, slice_of(term_string(scratch, term)));
}

static bool produce_formula(Vm *vm, Handle *handle, Value *element) {
    const Formulas *list = handle->data;
    const Forest *forest = handle->owner.handle->data;
    Derivation derivation;
    if (!k_best_next(list->k_best, &derivation)) {
        return false;
    }
    Arena *scratch = arena_open(vm->context);
    *element = spelling_value(vm, scratch,
                              derivation_semantics(scratch, analysis_of(forest),
                                                   base_derivation(scratch, forest, derivation),
                                                   list->place, list->is_canonical));
    arena_close(scratch);
    return true;
}

static Value formulas(const Call *call) {
    static const HandleClass class = {"lazy list", NULL, produce_formula};
    const Forest *forest = analysed_argument(call);
    Arena *arena = arena_open(call->vm->context);
    Formulas *list = arena_new(arena, Formulas);
    *list = (Formulas){k_best_create(arena, forest, NULL, NULL),
                       .is_canonical = flag_argument(call, 1)};
    if (call->arguments[2].type == VALUE_STRING) {
        list->place.feature = format_string(arena, "%s", path_argument(call, 2));
    } else if (is_given(call->arguments[2])) {
        list->place.argument = integer_argument(call, 2);
    }
    return handle_value(call->vm, &class, arena, list, call->arguments[0]);
}

static Value canonical_formula(const Call *call) {
    Vm *vm = call->vm;
    Arena *scratch = arena_open(vm->context);
    const Term *formula = vm->frontend.read_formula(
        scratch, source_create(scratch, "<formula>", string_argument(call, 0)),
        flag_argument(call, 1));
    const Value spelling = spelling_value(vm, scratch, reduce_formulas(scratch, formula, true));
    arena_close(scratch);
    return spelling;
}

static Value constituents(const Call *call) {
    Vm *vm = call->vm;
    const Forest *forest = analysed_argument(call);
    const Analysis *analysis = analysis_of(forest);
    if (analysis->kind != INPUT_SENTENCE || analysis->forest != forest) {
        fail_on_argument(call, 0, "a forest that `parse` gave");
    }
    Arena *scratch = arena_open(vm->context);
    const Pairs spans = list_constituents(scratch, analysis);
    const Value list = list_value(vm);
    for (uint32_t i = 0; i < spans.count; i++) {
        list_push(vm, list.list, pair_value(vm, spans.items[i]));
    }
    arena_close(scratch);
    return list;
}

static bool produce_meaning(Vm *vm, Handle *handle, Value *element) {
    const Term *bag = meanings_next(handle->data);
    *element = bag == NULL ? NIL : term_value(vm, bag);
    return bag != NULL;
}

static Value meanings(const Call *call) {
    static const HandleClass class = {"lazy list", NULL, produce_meaning};
    const Forest *forest = analysed_argument(call);
    Arena *arena = arena_open(call->vm->context);
    return handle_value(call->vm, &class, arena, meanings_of_forest(arena, forest),
                        call->arguments[0]);
}

static const BuiltinDefinition definitions[] = {
    {"count(source, max_length?, start?)", count,
     "The exact number of a forest's derivations, or of a grammar's sentences, or `inf`.", PURE},
    {"sentences(source, max_length?, start?)", sentences,
     "A lazy list of a forest's distinct sentences, best first, or of a grammar's, shortest first.",
     PURE},
    {"results(forest, features?)", results,
     "A forest's distinct sentences, each as a map with `text` and `score`; after a product or "
     "pruning, also `search` and `method`.",
     PURE},
    {"trees(forest)", trees, "The tree of each derivation, best first, as a lazy list.", PURE},
    {"rule_trees(forest)", rule_trees,
     "The same, with each node's `rule` as its label, as templates see that.", PURE},
    {"meanings(forest)", meanings, "The distinct meanings, best first, as a lazy list.", PURE},
    {"formulas(forest, canonical?, place?)", formulas,
     "Each derivation's reduced `SEM`, or its top category's feature or numbered argument `place`, "
     "as a lazy list of strings. If canonical, variables get standard names, and conjuncts are "
     "sorted.",
     PURE},
    {"canonical_formula(text, prolog?)", canonical_formula,
     "The same canonical spelling of a formula in NLTK's notation, or of a Prolog term.", PURE},
    {"constituents(forest)", constituents,
     "Each `[from, to]` that is a phrase in some tree of a sentence.", PURE},
    {"derivations(forest, distinct?, nodes?)", derivations,
     "Each derivation, or the best of each distinct text, as a lazy list of maps. They have what "
     "`results` gives, `tree`, `features`, and `meanings` or a translation's `source`, "
     "`source_tree`, `derivation` and `alignment`. If asked, `nodes` has the rule or entry of each "
     "node of the tree in prefix order, with its whole category as `structure`.",
     PURE},
};

DEFINE_TOPIC(reading_topic, "Reading a forest", definitions);
