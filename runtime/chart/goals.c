#include "runtime/chart/goals.h"

#include "runtime/term/reader.h"

/* Adds one of the solver's terms, which has only variables, constants, lists and arguments. */
static Address add_term(Heap *heap, Arena *scratch, const Term *term, Table *variables) {
    if (term->kind == TERM_VARIABLE) {
        uint32_t *address = table_at(variables, term->symbol, 0);
        *address = *address == NONE ? heap_add_variable(heap) : *address;
        return *address;
    }
    if (term->kind == TERM_CONSTANT) {
        return heap_add(heap, make_cell(CELL_ATOM, term->symbol));
    }
    Numbers parts = {0};
    const Term *parent = term->kind == TERM_LIST ? term : term_arguments(term);
    for_each_child (child, parent) {
        const Address part = add_term(heap, scratch, child, variables);
        vector_push(scratch, &parts, part);
    }
    if (term->kind != TERM_LIST) {
        return heap_add_structure(heap, term_name(term), parts.items, parts.count);
    }
    Address list = (term->flags & TERM_HAS_TAIL) != 0 && parts.count > 0
                       ? vector_pop(&parts)
                       : heap_add(heap, make_cell(CELL_ATOM, SYMBOL_EMPTY_LIST));
    while (parts.count > 0) {
        list = heap_add_structure(heap, SYMBOL_LIST_CELL, (Address[]){vector_pop(&parts), list}, 2);
    }
    return list;
}

static bool has_any_word(const Term *term) {
    for_each_node (node, term) {
        if (node->kind == TERM_CONSTANT && node->symbol == SYMBOL_ANY_WORD) {
            return true;
        }
    }
    return false;
}

GoalOutcome solve_goals(const GoalSolver *solver, Heap *heap, NumberSlice lists, bool is_final) {
    Arena *scratch = arena_open(arena_context(heap->arena));
    TermBuilder builder = {.arena = scratch};
    TermReader reader = term_reader_create(heap, &builder);
    term_open(&builder, TERM_LIST, NO_SYMBOL);
    for (uint32_t i = 0; i < lists.count; i++) {
        term_read(&reader, lists.items[i]);
    }
    term_close(&builder, 0);
    GoalOutcome outcome = {GOALS_HOLD, NONE, 0};
    if (!has_any_word(builder.items)) { /* which stands for whichever word passes */
        const GoalAnswer answer = solver->solve(solver, scratch, builder.items, is_final);
        Table variables = {.arena = scratch};
        outcome = (GoalOutcome){answer.verdict, NONE, answer.steps};
        uint32_t i = 0;
        for_each_child (solved, answer.parts + 1) {
            if (outcome.verdict != GOALS_FAIL &&
                !heap_unify(heap, lists.items[i++], add_term(heap, scratch, solved, &variables))) {
                outcome.verdict = GOALS_FAIL;
            }
        }
        if (outcome.verdict == GOALS_WAIT) {
            outcome.waiting = add_term(heap, scratch, term_after(answer.parts + 1), &variables);
        }
    }
    arena_close(scratch);
    return outcome;
}
