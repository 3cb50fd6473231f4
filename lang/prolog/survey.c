#include "lang/prolog/dcg.h"

#include "runtime/base/source.h"

/* A walk from one goal through all the clauses that it may call. */
typedef struct {
    Dcg *dcg;
    GoalSurvey found;
    uint64_t *is_seen; /* by predicate */
    Numbers waiting;
} Surveyor;

static void refuse(Surveyor *surveyor, const Prolog *goal, const char *reason) {
    if (surveyor->found.refused == NULL) {
        surveyor->found.refused = goal;
        surveyor->found.reason = reason;
    }
}

static void survey_predicate(Surveyor *surveyor, const Prolog *goal, uint32_t arity) {
    const Predicate *predicate = program_find(surveyor->dcg->program, goal->name, arity);
    const char *name = symbol_text(surveyor->dcg->store.context, goal->name);
    if (strncmp(name, "assert", strlen("assert")) == 0 ||
        strncmp(name, "retract", strlen("retract")) == 0) {
        refuse(surveyor, goal, "it changes the program, so it has no declarative meaning");
    } else if (predicate != NULL && predicate->asserted.source != NULL) {
        refuse(surveyor, goal,
               format_string(
                   surveyor->dcg->store.arena,
                   "line %u changes it with assert or retract, so it has no declarative meaning",
                   locate(predicate->asserted).line));
    } else if (predicate == NULL || (predicate->clauses.count == 0 && !predicate->is_declared)) {
        refuse(surveyor, goal,
               "the file does not define it, and it is not among those that vlot runs");
    } else if (predicate->has_rules) {
        refuse(surveyor, goal,
               "it is a nonterminal; call it outside the braces, without its two lists");
    } else if (bits_add(surveyor->is_seen, predicate->number)) {
        vector_push(surveyor->dcg->store.arena, &surveyor->waiting, predicate->number);
    }
}

static void survey(Surveyor *surveyor, Prolog *goal, uint32_t more_arguments, bool is_in_library);

/* Builtins and library predicates that take goals. Returns false for any other. */
static bool survey_inner_goals(Surveyor *surveyor, Prolog *goal, bool is_in_library) {
    const Dcg *dcg = surveyor->dcg;
    const bool is_control = is_term(dcg, goal, "\\+", 1) || is_term(dcg, goal, "not", 1) ||
                            is_term(dcg, goal, "once", 1) || is_term(dcg, goal, "ignore", 1) ||
                            is_term(dcg, goal, "forall", 2) || is_term(dcg, goal, "->", 2);
    const bool applies =
        goal->arity > 0 && (is_term(dcg, goal, "call", goal->arity) ||
                            (is_term(dcg, goal, "maplist", goal->arity) && goal->arity <= 3));
    if (is_control || is_term(dcg, goal, "findall", 3)) {
        surveyor->found.depends_on_order = true;
        for (uint32_t i = is_control ? 0 : 1; i < (is_control ? goal->arity : 2); i++) {
            survey(surveyor, goal->arguments[i], 0, is_in_library);
        }
    } else if (applies) {
        survey(surveyor, goal->arguments[0], goal->arity - 1, is_in_library);
    }
    return is_control || applies || is_term(dcg, goal, "findall", 3);
}

static void survey(Surveyor *surveyor, Prolog *goal, uint32_t more_arguments, bool is_in_library) {
    const Dcg *dcg = surveyor->dcg;
    for (goal = unqualified(dcg->store.context, goal);
         is_term(dcg, goal, ",", 2) || is_term(dcg, goal, ";", 2);
         goal = unqualified(dcg->store.context, goal->arguments[1])) {
        survey(surveyor, goal->arguments[0], 0, is_in_library);
    }
    const PrologBuiltin *builtin =
        program_builtin(dcg->program, &(Prolog){goal->name, goal->arity + more_arguments,
                                                .is_variable = goal->is_variable});
    if (goal->is_variable) {
        surveyor->found.depends_on_order = surveyor->found.depends_on_order || !is_in_library;
    } else if (builtin != NULL || is_term(dcg, goal, "!", 0)) {
        surveyor->found.depends_on_order =
            surveyor->found.depends_on_order || builtin == NULL || builtin->depends_on_order;
    } else if (more_arguments > 0 || !survey_inner_goals(surveyor, goal, is_in_library)) {
        survey_predicate(surveyor, goal, goal->arity + more_arguments);
    }
}

/* A lexicon has many calls of few predicates, so each predicate is surveyed once. */
static const GoalSurvey *survey_of_predicate(Dcg *dcg, uint32_t number) {
    if (!dcg->surveys[number].is_made) {
        Surveyor surveyor = {dcg,
                             {.is_made = true},
                             bits_create(dcg->store.arena, dcg->program->predicates.count),
                             {0}};
        vector_push(dcg->store.arena, &surveyor.waiting, number);
        while (surveyor.waiting.count > 0) {
            const Clauses *clauses =
                &dcg->program->predicates.items[vector_pop(&surveyor.waiting)]->clauses;
            for (const Clause *clause = clauses->items;
                 clause != NULL && clause != vector_end(clauses); clause++) {
                if (clause->body != NULL) {
                    survey(&surveyor, clause->body, 0, clause->file == LIBRARY_FILE);
                }
            }
        }
        dcg->surveys[number] = surveyor.found;
    }
    return &dcg->surveys[number];
}

GoalSurvey dcg_survey_goal(Dcg *dcg, Prolog *goal) {
    Arena *scratch = arena_open(dcg->store.context);
    Surveyor surveyor = {
        dcg, {.is_made = true}, bits_create(scratch, dcg->program->predicates.count), {0}};
    survey(&surveyor, goal, 0, false);
    arena_close(scratch);
    for (uint32_t i = 0; i < surveyor.waiting.count; i++) {
        const GoalSurvey *below = survey_of_predicate(dcg, surveyor.waiting.items[i]);
        surveyor.found.depends_on_order =
            surveyor.found.depends_on_order || below->depends_on_order;
        if (below->refused != NULL) {
            refuse(&surveyor, below->refused, below->reason);
        }
    }
    return surveyor.found;
}
