/* Builds a sample of a grammar's categories, from which the quick check chooses its paths. */
#include "runtime/grammar/compiled.h"

/* Of each of rules and entries. Typed categories are large, and much alike. */
enum { SAMPLED_RULES = 500, SAMPLED_TYPED_RULES = 60 };

/* Gives the variables in predicates values, since in generation they tell items apart. */
static bool label_predicates(const CompiledGrammar *grammar, Matcher *matcher, uint32_t number) {
    const CompiledRule *rule = &grammar->rules.items[number];
    Heap *heap = &matcher->heap;
    for (uint32_t i = 0; i < rule->predicate_count; i++) {
        const Address built = program_build(matcher, predicate_program(grammar, rule, i));
        if (built == NONE) {
            return false;
        }
        const Address header = heap_resolve(heap, built);
        for (uint32_t j = 0; j < header_arguments(heap->cells.items[header]); j++) {
            if (cell_tag(heap_value(heap, header + 2 + j)) == CELL_REFERENCE) {
                heap_unify_cell(heap, header + 2 + j,
                                make_label(grammar->name_count + number + i + j, true));
            }
        }
    }
    return true;
}

/* Likewise the variables of an entry's relations. */
static void label_relations(const MrsLayout *layout, Heap *heap, Address category) {
    Numbers relations = {0};
    mrs_read_list(heap, layout, heap_find_path(heap, category, layout->path), MRS_RELS, &relations);
    for (uint32_t i = 0; i < relations.count; i++) {
        const NumberSlice roles = heap->types->items[heap_type(heap, relations.items[i])].features;
        for (uint32_t j = 0; j < roles.count; j++) {
            const Address label =
                heap_find_path(heap, relations.items[i],
                               (NumberSlice){(Symbol[]){roles.items[j], SYMBOL_LABEL}, 2});
            if (label != NONE) {
                heap_unify_cell(heap, label, make_label(SYMBOL_LABEL, true));
            }
        }
    }
}

static void sample_rule(const CompiledGrammar *grammar, Matcher *matcher, PathSurvey *survey,
                        uint32_t number) {
    const CompiledRule *rule = &grammar->rules.items[number];
    Numbers parts = {0};
    vector_push(matcher->heap.arena, &parts, rule->mother);
    for (const DottedRule *dotted = &grammar->dotted_rules.items[rule->last_dotted];
         dotted->parent != NONE; dotted = &grammar->dotted_rules.items[dotted->parent]) {
        if (!dotted->is_bare) {
            vector_push(matcher->heap.arena, &parts, dotted->program);
        }
    }
    heap_clear(&matcher->heap);
    for (uint32_t i = parts.count; i > 0; i--) {
        parts.items[i - 1] = program_build(matcher, program_of(grammar, parts.items[i - 1]));
        if (parts.items[i - 1] == NONE) {
            return;
        }
    }
    if ((rule->test != NONE && program_build(matcher, program_of(grammar, rule->test)) == NONE) ||
        (rule->appends != NONE &&
         program_build(matcher, program_of(grammar, rule->appends)) == NONE) ||
        (rule->shared != NONE &&
         program_build(matcher, program_of(grammar, rule->shared)) == NONE) ||
        !label_predicates(grammar, matcher, number)) {
        return;
    }
    if (grammar->mrs != NULL && rule->declaration->is_entry) {
        label_relations(grammar->mrs, &matcher->heap, parts.items[0]);
    }
    for (uint32_t i = 0; i < parts.count; i++) {
        path_survey_add(survey, &matcher->heap, parts.items[i], i > 0);
    }
}

void choose_quick_check(CompiledGrammar *whole, Arena *arena, Arena *scratch) {
    CompiledGrammar *grammar = whole->restricted != NULL ? whole->restricted : whole;
    const uint32_t most = grammar->store.types != NULL ? SAMPLED_TYPED_RULES : SAMPLED_RULES;
    Matcher matcher = matcher_create(scratch, &grammar->store, grammar->register_count);
    PathSurvey *survey = path_survey_create(scratch, grammar->store.types);
    Numbers kinds[2] = {{0}};
    for (uint32_t i = GOAL_RULE + 1; i < grammar->rules.count; i++) {
        const CompiledRule *rule = &grammar->rules.items[i];
        if (!rule->is_bare || !grammar->dotted_rules.items[rule->last_dotted].is_bare) {
            vector_push(scratch,
                        &kinds[rule->first_word != NO_SYMBOL && !rule->declaration->is_lexical], i);
        }
    }
    for (size_t kind = 0; kind < COUNT_OF(kinds); kind++) {
        for (uint32_t i = 0; i < kinds[kind].count; i += kinds[kind].count / most + 1) {
            sample_rule(grammar, &matcher, survey, kinds[kind].items[i]);
        }
    }
    whole->quick_check = grammar->quick_check = quick_check_choose(arena, survey);
    if (grammar->store.types != NULL) {
        learn_type_tests(grammar, arena);
    }
}
