/*
 * A plain clause is a grammar rule if it passes a list along from left to right, as in
 * `np(A, C) :- det(A, B), n(B, C).` or `n([owl|T]-T).`
 */
#include "lang/prolog/dcg.h"

#include <stdlib.h>

/* A clause that is being rewritten. `position` is what is left of the list at the goal at hand. */
typedef struct {
    Dcg *dcg;
    Store *store;
    Prolog *position;
    Prologs passed; /* the variables that have stood for the list */
    Prologs others; /* the variables of all else */
    uint32_t depth;
} Threader;

/* Takes the two lists off a head or a goal. Gives NULL if it has none. */
static Prolog *split_lists(Dcg *dcg, Prolog *term, Prolog **from, Prolog **to) {
    const bool has_pair = term->arity > 0 && is_term(dcg, term->arguments[term->arity - 1], "-", 2);
    if (!has_pair && term->arity < 2) {
        return NULL;
    }
    Prolog *const *lists =
        has_pair ? term->arguments[term->arity - 1]->arguments : term->arguments + term->arity - 2;
    *from = lists[0];
    *to = lists[1];
    Prolog *rest =
        prolog_make(&dcg->store, term->name, term->arguments, term->arity - (has_pair ? 1 : 2));
    rest->location = term->location;
    return rest;
}

static Prolog *then(Threader *threader, Prolog *first, Prolog *second) {
    return first == NULL || second == NULL ? NULL
                                           : prolog_pair(threader->store, ",", first, second);
}

/* The words that the list begins with. It goes on in a variable that has not been used. */
static Prolog *move_to(Threader *threader, Prolog *list) {
    Prologs words = {0};
    threader->position = prolog_elements(threader->store, list, &words);
    if (!threader->position->is_variable ||
        prologs_contain(&threader->passed, threader->position)) {
        return NULL;
    }
    vector_push(threader->store->arena, &threader->passed, threader->position);
    Prolog *terminals = prolog_list(threader->store, &words, NULL);
    terminals->location = list->location;
    prolog_variables(threader->store, terminals, &threader->others);
    return terminals;
}

static Prolog *thread(Threader *threader, Prolog *goal);

static Prolog *thread_alternatives(Threader *threader, Prolog *const *branches) {
    const Threader before = *threader;
    Prolog *first = thread(threader, branches[0]);
    const Prolog *end = threader->position;
    threader->position = before.position;
    threader->passed.count = before.passed.count;
    Prolog *second = thread(threader, branches[1]);
    return first == NULL || second == NULL || threader->position != end
               ? NULL
               : prolog_pair(threader->store, ";", first, second);
}

static Prolog *thread_goal(Threader *threader, Prolog *goal) {
    Dcg *dcg = threader->dcg;
    Prolog *const *parts = goal->arguments;
    if (is_term(dcg, goal, "=", 2) &&
        (parts[0] == threader->position || parts[1] == threader->position)) {
        return move_to(threader, parts[parts[0] == threader->position]);
    }
    if (is_term(dcg, goal, "C", 3) && parts[0] == threader->position) {
        return move_to(threader, prolog_make(threader->store, SYMBOL_LIST_CELL, parts + 1, 2));
    }
    Prolog *from = NULL;
    Prolog *to = NULL;
    Prolog *nonterminal =
        program_builtin(dcg->program, goal) != NULL ? NULL : split_lists(dcg, goal, &from, &to);
    const bool is_nonterminal = nonterminal != NULL && from == threader->position;
    prolog_variables(threader->store, is_nonterminal ? nonterminal : goal, &threader->others);
    return is_nonterminal ? then(threader, nonterminal, move_to(threader, to))
                          : prolog_apply(threader->store, "{}", goal);
}

static Prolog *thread(Threader *threader, Prolog *goal) {
    if (++threader->depth > NESTING_LIMIT) {
        return NULL;
    }
    Prolog *body = NULL;
    if (is_term(threader->dcg, goal, ",", 2)) {
        body = thread(threader, goal->arguments[0]);
        body = body == NULL ? NULL : then(threader, body, thread(threader, goal->arguments[1]));
    } else {
        body = is_term(threader->dcg, goal, ";", 2) ? thread_alternatives(threader, goal->arguments)
                                                    : thread_goal(threader, goal);
    }
    threader->depth--;
    return body;
}

/* The body is NULL if the clause does anything else with its list. */
static Clause as_rule(Dcg *dcg, Clause clause) {
    Threader threader = {.dcg = dcg, .store = &dcg->store};
    Prolog *from = NULL;
    Prolog *to = NULL;
    Prolog *head = clause.is_rule ? NULL : split_lists(dcg, clause.head, &from, &to);
    if (head == NULL) {
        clause.body = clause.is_rule ? clause.body : NULL;
        return clause;
    }
    prolog_variables(&dcg->store, head, &threader.others);
    Prolog *body = move_to(&threader, from);
    if (body != NULL && clause.body != NULL) {
        body = then(&threader, body, thread(&threader, clause.body));
    }
    for (uint32_t i = 0; i < threader.passed.count; i++) {
        body = prologs_contain(&threader.others, threader.passed.items[i]) ? NULL : body;
    }
    clause.head = head;
    clause.body = threader.position == to ? body : NULL;
    return clause;
}

/* Appends the predicates of the nonterminals in a body; NONE for one that has none. */
static void list_called(Dcg *dcg, Prolog *body, const Table *numbers, Numbers *called) {
    for (; is_term(dcg, body, ",", 2) || is_term(dcg, body, ";", 2) || is_term(dcg, body, "->", 2);
         body = body->arguments[1]) {
        list_called(dcg, body->arguments[0], numbers, called);
    }
    body = unqualified(dcg->store.context, body);
    if (!body->is_variable && body->name > SYMBOL_LIST_CELL && body->name != SYMBOL_SET) {
        vector_push(dcg->store.arena, called, table_get(numbers, body->name, body->arity));
    }
}

/* A predicate's clauses as rules, and what those call. */
typedef struct {
    Clauses rules;
    Numbers called;
    bool is_regular; /* all its clauses are rules, and so are those of all that it calls */
    bool is_chosen;
} ListClause;

static void drop_irregular(ListClause *candidates, uint32_t count) {
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        for (ListClause *candidate = candidates; candidate < candidates + count; candidate++) {
            for (uint32_t i = 0; i < candidate->called.count && candidate->is_regular; i++) {
                const uint32_t called = candidate->called.items[i];
                candidate->is_regular = called != NONE && candidates[called].is_regular;
                has_changed = has_changed || !candidate->is_regular;
            }
        }
    }
}

static ListClause *list_candidates(Dcg *dcg) {
    Arena *arena = dcg->store.arena;
    const uint32_t count = dcg->program->predicates.count;
    ListClause *candidates = arena_array(arena, ListClause, count);
    Table numbers = {.arena = arena};
    for (uint32_t i = 0; i < count; i++) {
        const Clauses *clauses = &dcg->program->predicates.items[i]->clauses;
        candidates[i].is_regular = clauses->count > 0 && clauses->items[0].file != LIBRARY_FILE;
        for (uint32_t j = 0; j < clauses->count && clauses->items[j].file != LIBRARY_FILE; j++) {
            const Clause rule = as_rule(dcg, clauses->items[j]);
            vector_push(arena, &candidates[i].rules, rule);
            candidates[i].is_regular = candidates[i].is_regular && rule.body != NULL;
            if (rule.body != NULL) {
                *table_at(&numbers, rule.head->name, rule.head->arity) = i;
            }
        }
        const Predicate *predicate = dcg->program->predicates.items[i];
        if (candidates[i].rules.count > 0 && predicate->arity >= 2 &&
            table_get(&numbers, predicate->name, predicate->arity - 2) == NONE) {
            *table_at(&numbers, predicate->name, predicate->arity - 2) = i;
        }
    }
    for (uint32_t i = 0; i < count; i++) {
        for (uint32_t j = 0; j < candidates[i].rules.count; j++) {
            if (candidates[i].rules.items[j].body != NULL) {
                list_called(dcg, candidates[i].rules.items[j].body, &numbers,
                            &candidates[i].called);
            }
        }
    }
    dcg->nonterminals = numbers;
    return candidates;
}

static int compare_rules(const void *left, const void *right) {
    const Clause *first = left;
    const Clause *second = right;
    const int files = (first->file != MAIN_FILE) - (second->file != MAIN_FILE);
    return files != 0 ? files : first->rank < second->rank ? -1 : 1;
}

/* Beside rules that are written with -->, a plain predicate must call a nonterminal, or be called
 * as one. */
static void choose(Dcg *dcg, ListClause *candidates) {
    const Program *program = dcg->program;
    Numbers chosen = {0};
    bool has_arrows = false;
    for (uint32_t i = 0; i < program->predicates.count; i++) {
        has_arrows = has_arrows || program->predicates.items[i]->has_rules;
    }
    drop_irregular(candidates, program->predicates.count);
    for (uint32_t i = 0; i < program->predicates.count; i++) {
        if (program->predicates.items[i]->has_rules ||
            (candidates[i].is_regular && (!has_arrows || candidates[i].called.count > 0))) {
            vector_push(dcg->store.arena, &chosen, i);
        }
    }
    while (chosen.count > 0) {
        const uint32_t number = vector_pop(&chosen);
        if (number != NONE && !candidates[number].is_chosen) {
            candidates[number].is_chosen = true;
            numbers_append(dcg->store.arena, &chosen, candidates[number].called.items,
                           candidates[number].called.count);
        }
    }
}

void dcg_find_rules(Dcg *dcg) {
    Arena *arena = dcg->store.arena;
    ListClause *candidates = list_candidates(dcg);
    choose(dcg, candidates);
    dcg->is_called = bits_create(arena, dcg->program->predicates.count);
    for (uint32_t i = 0; i < dcg->program->predicates.count; i++) {
        for (uint32_t j = 0; j < candidates[i].rules.count && candidates[i].is_chosen; j++) {
            vector_push(arena, &dcg->rules, candidates[i].rules.items[j]);
        }
        for (uint32_t j = 0; j < candidates[i].called.count && candidates[i].is_chosen; j++) {
            if (candidates[i].called.items[j] != NONE && candidates[i].called.items[j] != i) {
                bits_add(dcg->is_called, candidates[i].called.items[j]);
            }
        }
    }
    if (dcg->rules.count > 0) {
        stable_sort(dcg->rules.items, dcg->rules.count, sizeof(Clause), compare_rules);
    }
    Pairs pairs = {0};
    for (uint32_t i = 0; i < dcg->rules.count; i++) {
        const Predicate *predicate = nonterminal_of(dcg, dcg->rules.items[i].head);
        if (predicate != NULL) {
            vector_push(arena, &pairs, (Pair){predicate->number, i});
        }
    }
    dcg->rules_of = index_build(arena, &pairs, dcg->program->predicates.count);
}
