/*
 * Unfolds grammar rules. Each is run once at load time, as far as it can be without a sentence:
 * every way through its alternatives and through the solutions of its goals gives one rule.
 */
#include "lang/prolog/dcg.h"

#include "lang/import/import.h"
#include "lang/prolog/syntax.h"

enum { RULE_LIMIT = 1000000, LEAST_INFERENCES = 20000, DEEPEST_BODY = 2 * NESTING_LIMIT };

/* What is left of a body. */
typedef struct Rest {
    Prolog *term;
    enum { PART_BODY, PART_GOAL, PART_CONDITION, PART_NEGATED, PART_COMMIT } part;
    const struct Rest *next;
} Rest;

typedef struct {
    Dcg *dcg;
    Store *store;
    const Clause *clause;
    Prologs daughters, goals;
    uint32_t depth;
    bool is_refused;
} Unfolder;

static UnfoldedRule rule_so_far(Unfolder *unfolder, Location location) {
    Store *store = unfolder->store;
    const Clause *clause = unfolder->clause;
    const Predicate *predicate = nonterminal_of(unfolder->dcg, clause->head);
    Prolog *parts[] = {clause->head, prolog_list(store, &unfolder->daughters, NULL),
                       prolog_list(store, &unfolder->goals, NULL),
                       clause->pushback != NULL ? clause->pushback
                                                : prolog_list(store, &(Prologs){0}, NULL)};
    Prolog *const *copies =
        prolog_copy(store, prolog_make(store, SYMBOL_TUPLE, parts, COUNT_OF(parts)))->arguments;
    UnfoldedRule rule = {copies[0], .location = location,
                         .predicate = predicate == NULL ? NONE : predicate->number,
                         .has_used_variables = store->trail.count > 0};
    prolog_elements(store, copies[1], &rule.daughters);
    prolog_elements(store, copies[2], &rule.goals);
    prolog_elements(store, copies[3], &rule.pushback);
    return rule;
}

static void add_rule(Unfolder *unfolder, UnfoldedRule rule) {
    if (unfolder->dcg->unfolded.count == RULE_LIMIT) {
        fail(unfolder->store->context, FAILURE_LIMIT, rule.location,
             "the facts and alternatives here make more than %d rules", RULE_LIMIT);
    }
    vector_push(unfolder->store->arena, &unfolder->dcg->unfolded, rule);
}

static void refuse(Unfolder *unfolder, const Prolog *place, const char *message) {
    if (!unfolder->is_refused) {
        const bool has_place = place->location.source != NULL && !place->is_variable;
        UnfoldedRule rule =
            rule_so_far(unfolder, has_place ? place->location : unfolder->clause->head->location);
        rule.refusal = message;
        add_rule(unfolder, rule);
    }
    unfolder->is_refused = true;
}

static void refuse_goal(Unfolder *unfolder, const Prolog *goal, const char *reason) {
    const Context *context = unfolder->store->context;
    refuse(unfolder, goal,
           format_string(unfolder->store->arena, "the goal %s/%u is refused: %s",
                         goal->name <= SYMBOL_LIST_CELL ? "[]" : symbol_text(context, goal->name),
                         goal->arity, reason));
}

/* The head, the daughters and the goals that wait can all get values from elsewhere. */
static Prologs open_variables(Unfolder *unfolder) {
    Store *store = unfolder->store;
    Prologs open = {0};
    prolog_variables(store, unfolder->clause->head, &open);
    prolog_variables(store, prolog_list(store, &unfolder->daughters, NULL), &open);
    prolog_variables(store, prolog_list(store, &unfolder->goals, NULL), &open);
    return open;
}

static void set_open(const Prologs *variables, bool is_open) {
    for (uint32_t i = 0; i < variables->count; i++) {
        variables->items[i]->is_open = is_open;
    }
}

static void unfold(Unfolder *unfolder, const Rest *rest);
static void finish(Unfolder *unfolder);

/* Goes on once for each solution of `Locals^Goal`; without `rest`, with the goals that wait. */
static bool try_goal(Unfolder *unfolder, Prolog *wrapped, const Rest *const *rest) {
    Store *store = unfolder->store;
    Prolog *goal = wrapped->arguments[1];
    const Prologs open = open_variables(unfolder);
    Store run = store_create(arena_open(store->context));
    Prologs found = {0};
    set_open(&open, true);
    const RunLimits limits = {NONE, LEAST_INFERENCES + unfolder->dcg->program->size};
    const bool is_decided =
        program_run_goal(unfolder->dcg->program, &run, goal, limits, &found) == RUN_COMPLETE;
    set_open(&open, false);
    spend_steps(store->context, &store->steps, run.steps);
    const uint32_t mark = store->trail.count;
    for (uint32_t i = 0; i < found.count && is_decided; i++) {
        Prologs variables = {0};
        prolog_variables(&run, found.items[i], &variables);
        set_open(&variables, false);
        prolog_unify(store, goal, found.items[i]);
        if (rest != NULL) {
            unfold(unfolder, *rest);
        } else {
            finish(unfolder);
        }
        prolog_undo(store, mark);
    }
    arena_close(run.arena);
    return is_decided;
}

/* Later goals may have given values to those that waited, as in {atom_concat(S, s, W), stem(S)}. */
static void finish(Unfolder *unfolder) {
    const Prologs waiting = unfolder->goals;
    for (uint32_t i = 0; i < waiting.count; i++) {
        unfolder->goals = (Prologs){0};
        for (uint32_t j = 0; j < waiting.count; j++) {
            if (j != i) {
                vector_push(unfolder->store->arena, &unfolder->goals, waiting.items[j]);
            }
        }
        const bool is_decided = try_goal(unfolder, waiting.items[i], NULL);
        unfolder->goals = waiting;
        if (is_decided) {
            return;
        }
    }
    add_rule(unfolder, rule_so_far(unfolder, unfolder->clause->head->location));
}

static Mode mode_at(const Prolog *site, uint32_t number) {
    return site->modes == NULL ? MODE_ANY : (Mode)site->modes->modes[number];
}

/*
 * A variable that is free when Prolog calls the goal may have a value in the chart. So the goal
 * gets a new one in its place, and the two are unified afterwards.
 */
static Prolog *with_free_variables_apart(Unfolder *unfolder, Prolog *site, Prolog *goal) {
    Store *store = unfolder->store;
    Prologs free = {0};
    Prologs all = {0};
    for (uint32_t i = 0; site->modes != NULL && i < site->modes->variables.count; i++) {
        if (mode_at(site, i) == MODE_FREE) {
            prolog_variables(store, site->modes->variables.items[i], &free);
        }
    }
    prolog_variables(store, goal, &all);
    Prolog *pair =
        prolog_copy(store, prolog_pair(store, "-", prolog_list(store, &all, NULL), goal));
    Prologs copies = {0};
    Prologs locals = {0};
    prolog_elements(store, pair->arguments[0], &copies);
    goal = pair->arguments[1];
    for (uint32_t i = 0; i < all.count; i++) {
        if (prologs_contain(&free, all.items[i])) {
            vector_push(store->arena, &locals, copies.items[i]);
            goal = prolog_pair(store, ",", goal,
                               prolog_pair(store, "=", all.items[i], copies.items[i]));
        } else {
            copies.items[i]->binding = all.items[i];
        }
    }
    return prolog_pair(store, "^", prolog_list(store, &locals, NULL), goal);
}

/* A variable of the goal that is neither surely ground nor surely free, and has no value yet. */
static const Prolog *find_uncertain(Unfolder *unfolder, Prolog *site) {
    Prologs written = {0};
    if (site->modes == NULL) {
        prolog_variables(unfolder->store, site, &written);
    }
    const Prologs *variables = site->modes == NULL ? &written : &site->modes->variables;
    for (uint32_t i = 0; i < variables->count; i++) {
        Prologs inside = {0};
        prolog_variables(unfolder->store, variables->items[i], &inside);
        if (inside.count > 0 && mode_at(site, i) == MODE_ANY) {
            return variables->items[i];
        }
    }
    return NULL;
}

/* `site` is the goal as it is written; `goal` may be its negation, or its first solution. */
static void unfold_goal(Unfolder *unfolder, Prolog *site, Prolog *goal, const Rest *next) {
    Store *store = unfolder->store;
    const GoalSurvey survey = dcg_survey_goal(unfolder->dcg, goal);
    if (survey.refused != NULL) {
        refuse_goal(unfolder, survey.refused, survey.reason);
        return;
    }
    Prolog *wrapped = survey.depends_on_order
                          ? with_free_variables_apart(unfolder, site, goal)
                          : prolog_pair(store, "^", prolog_list(store, &(Prologs){0}, NULL), goal);
    if (try_goal(unfolder, wrapped, &next)) {
        return;
    }
    const Prolog *uncertain = survey.depends_on_order ? find_uncertain(unfolder, site) : NULL;
    if (uncertain != NULL) {
        refuse_goal(
            unfolder, site,
            format_string(
                store->arena,
                "%s may have no value yet, and then the order of goals decides its answer",
                uncertain->name == NO_SYMBOL ? "_" : symbol_text(store->context, uncertain->name)));
        return;
    }
    vector_push(store->arena, &unfolder->goals, wrapped);
    unfold(unfolder, next);
    unfolder->goals.count--;
}

static void unfold_cut(Unfolder *unfolder, const Prolog *cut, const char *name, const Rest *next) {
    const UnfoldedRule before = rule_so_far(unfolder, cut->location);
    unfold(unfolder, next);
    vector_push(unfolder->store->arena, &unfolder->dcg->cuts,
                (Cut){before, unfolder->dcg->unfolded.count, name});
}

static bool has_only_goals(const Dcg *dcg, const Prolog *body) {
    return is_term(dcg, body, "{}", 1) && !is_term(dcg, body->arguments[0], "!", 0);
}

/* A condition of goals splits the rule in two. One that reads words is a cut. */
static void unfold_condition(Unfolder *unfolder, const Rest *rest, Prolog *const *test,
                             Prolog *otherwise) {
    const Rest then = {test[1], rest->part, rest->next};
    if (rest->part == PART_BODY && !has_only_goals(unfolder->dcg, test[0])) {
        unfold(unfolder, &(Rest){test[0], PART_BODY, &(Rest){test[0], PART_COMMIT, &then}});
        if (otherwise != NULL) {
            unfold(unfolder, &(Rest){otherwise, PART_BODY, rest->next});
        }
        return;
    }
    Prolog *condition = rest->part == PART_BODY ? test[0]->arguments[0] : test[0];
    unfold(unfolder, &(Rest){condition, PART_CONDITION, &then});
    if (otherwise != NULL) {
        unfold(unfolder,
               &(Rest){condition, PART_NEGATED, &(Rest){otherwise, rest->part, rest->next}});
    }
}

static void unfold_alternatives(Unfolder *unfolder, const Rest *rest, Prolog *term) {
    for (; is_term(unfolder->dcg, term, ";", 2); term = resolve(term->arguments[1])) {
        Prolog *first = resolve(term->arguments[0]);
        if (is_term(unfolder->dcg, first, "->", 2)) {
            unfold_condition(unfolder, rest, first->arguments, term->arguments[1]);
            return;
        }
        unfold(unfolder, &(Rest){first, rest->part, rest->next});
    }
    unfold(unfolder, &(Rest){term, rest->part, rest->next});
}

static void unfold_words(Unfolder *unfolder, Prolog *list, const Rest *next) {
    Store *store = unfolder->store;
    Prologs words = {0};
    const uint32_t count = unfolder->daughters.count;
    if (prolog_elements(store, list, &words)->name != SYMBOL_EMPTY_LIST) {
        refuse(unfolder, list, "a list of words must be complete");
        return;
    }
    for (uint32_t i = 0; i < words.count; i++) {
        vector_push(store->arena, &unfolder->daughters,
                    prolog_list(store, &(Prologs){&words.items[i], 1, 1}, NULL));
    }
    unfold(unfolder, next);
    unfolder->daughters.count = count;
}

/* call(noun, N) is noun(N), and phrase(Body) is the body. */
static void unfold_call(Unfolder *unfolder, Prolog *call, const Rest *next) {
    Store *store = unfolder->store;
    Prolog *base = resolve(call->arguments[0]);
    Prologs arguments = {0};
    for (uint32_t i = 0; i < base->arity + call->arity - 1; i++) {
        vector_push(store->arena, &arguments,
                    i < base->arity ? base->arguments[i] : call->arguments[i - base->arity + 1]);
    }
    unfold(unfolder, &(Rest){base->is_variable
                                 ? base
                                 : prolog_make(store, base->name, arguments.items, arguments.count),
                             PART_BODY, next});
}

static void unfold_body(Unfolder *unfolder, Prolog *term, const Rest *next) {
    const Dcg *dcg = unfolder->dcg;
    Store *store = unfolder->store;
    if (term->name <= SYMBOL_LIST_CELL) {
        unfold_words(unfolder, term, next);
    } else if (is_constant(term) && constant_kind(store->context, term->name) == PROLOG_STRING) {
        unfold_words(unfolder,
                     prolog_characters(store, constant_text(store->context, term->name), true),
                     next);
    } else if (term->name == SYMBOL_SET && term->arity <= 1) {
        unfold(unfolder, term->arity == 0 ? next : &(Rest){term->arguments[0], PART_GOAL, next});
    } else if (is_term(dcg, term, "\\+", 1) && has_only_goals(dcg, term->arguments[0])) {
        unfold(unfolder, &(Rest){term->arguments[0]->arguments[0], PART_NEGATED, next});
    } else if (is_term(dcg, term, "\\+", 1) || is_term(dcg, term, "*->", 2)) {
        refuse_goal(unfolder, term,
                    "outside braces it looks ahead in the sentence, which no rule can say");
    } else if (term->arity > 0 &&
               (is_term(dcg, term, "call", term->arity) || is_term(dcg, term, "phrase", 1))) {
        unfold_call(unfolder, term, next);
    } else if (nonterminal_of(dcg, term) == NULL &&
               (program_builtin(dcg->program, term) != NULL || is_term(dcg, term, "\\=", 2)) &&
               term->arity > 0) {
        refuse_goal(unfolder, term, "outside braces it would be a nonterminal; write { ... }");
    } else {
        vector_push(store->arena, &unfolder->daughters, term);
        unfold(unfolder, next);
        unfolder->daughters.count--;
    }
}

static void unfold_first(Unfolder *unfolder, const Rest *rest) {
    const Dcg *dcg = unfolder->dcg;
    Prolog *term = unqualified(dcg->store.context, rest->term);
    Prolog *const *parts = term->arguments;
    if (rest->part == PART_COMMIT || (rest->part <= PART_GOAL && is_term(dcg, term, "!", 0))) {
        unfold_cut(unfolder, term, rest->part == PART_COMMIT ? "->/2" : "!/0", rest->next);
    } else if (term->is_variable) {
        refuse(unfolder, term,
               format_string(
                   dcg->store.arena,
                   "the variable %s cannot be called; a nonterminal begins with a small letter",
                   term->name == NO_SYMBOL ? "_" : symbol_text(dcg->store.context, term->name)));
    } else if (rest->part > PART_GOAL) {
        unfold_goal(
            unfolder, term,
            prolog_apply(unfolder->store, rest->part == PART_NEGATED ? "\\+" : "once", term),
            rest->next);
    } else if (is_term(dcg, term, ",", 2)) {
        unfold(unfolder, &(Rest){parts[0], rest->part, &(Rest){parts[1], rest->part, rest->next}});
    } else if (is_term(dcg, term, ";", 2)) {
        unfold_alternatives(unfolder, rest, term);
    } else if (is_term(dcg, term, "->", 2)) {
        unfold_condition(unfolder, rest, parts, NULL);
    } else if (rest->part == PART_GOAL) {
        unfold_goal(unfolder, term, term, rest->next);
    } else {
        unfold_body(unfolder, term, rest->next);
    }
}

static void unfold(Unfolder *unfolder, const Rest *rest) {
    spend_steps(unfolder->store->context, &unfolder->store->steps, 10);
    if (++unfolder->depth > DEEPEST_BODY) {
        fail_on_nesting(unfolder->store->context, unfolder->clause->head->location);
    }
    if (rest == NULL) {
        finish(unfolder);
    } else if (!unfolder->is_refused) {
        unfold_first(unfolder, rest);
    }
    unfolder->depth--;
}

static void unfold_clause(Dcg *dcg, const Clause *clause) {
    assert(clause != NULL);
    Unfolder unfolder = {dcg, &dcg->store, clause, .depth = 0};
    const Predicate *predicate = nonterminal_of(dcg, clause->head);
    if (clause->body == NULL) {
        refuse(&unfolder, clause->head,
               "this clause is used as a grammar rule, but does not pass its list along from left "
               "to right");
    } else if (predicate != NULL && predicate->asserted.source != NULL) {
        refuse_goal(&unfolder, clause->head,
                    "the file changes it with assert or retract, so it has no declarative meaning");
    } else if (clause->pushback != NULL &&
               prolog_elements(&dcg->store, clause->pushback, &(Prologs){0})->name !=
                   SYMBOL_EMPTY_LIST) {
        refuse(&unfolder, clause->pushback,
               "what follows the head of a rule must be a list of words");
    } else {
        unfold(&unfolder, &(Rest){clause->body, PART_BODY, NULL});
    }
}

/* Whether a number was written as a character: as 0'a, or in a string that stands for its codes. */
static bool is_character_code(const Context *context, const Prolog *word) {
    const Location place = word->location;
    return is_constant(word) && constant_kind(context, word->name) == PROLOG_INTEGER &&
           (place.source == NULL || strncmp(place.source->text.start + place.offset, "0'", 2) == 0);
}

/* Notes whether the body matches characters, and returns whether it has goals. */
static bool note_contents(Dcg *dcg, const Prolog *body) {
    const Context *context = dcg->store.context;
    bool has_goals = false;
    for (; is_term(dcg, body, ",", 2) || is_term(dcg, body, ";", 2) || is_term(dcg, body, "->", 2);
         body = body->arguments[1]) {
        has_goals = note_contents(dcg, body->arguments[0]) || has_goals;
    }
    dcg->has_characters =
        dcg->has_characters ||
        (is_constant(body) && constant_kind(context, body->name) == PROLOG_STRING) ||
        (is_list_cell(body) && is_character_code(context, body->arguments[0]));
    return has_goals || is_term(dcg, body, "{}", 1) || is_term(dcg, body, "\\+", 1);
}

/* A variable that is pushed back has a value if the rule has read it as a word. */
static void note_pushback(Dcg *dcg, Clause *rule) {
    Store *store = &dcg->store;
    if (is_constant(rule->pushback) &&
        constant_kind(store->context, rule->pushback->name) == PROLOG_STRING) {
        rule->pushback =
            prolog_characters(store, constant_text(store->context, rule->pushback->name), true);
    }
    Prologs variables = {0};
    if (is_list_cell(rule->body)) {
        prolog_variables(store, rule->body, &variables);
    }
    const uint32_t read = variables.count;
    prolog_variables(store, rule->pushback, &variables);
    dcg->has_pushback = true;
    dcg->has_open_pushback = dcg->has_open_pushback || variables.count > read;
}

void import_dcg(Grammar *grammar, const Source *source) {
    Arena *arena = arena_open(arena_context(grammar->arena));
    Dcg dcg = {program_consult(grammar->arena, source), store_create(arena), .has_pushback = false};
    dcg.surveys = arena_array(arena, GoalSurvey, dcg.program->predicates.count);
    dcg_find_rules(&dcg);
    bool has_goals = false;
    for (Clause *rule = dcg.rules.items; rule != NULL && rule != vector_end(&dcg.rules); rule++) {
        has_goals = (rule->body != NULL && note_contents(&dcg, rule->body)) || has_goals;
        if (rule->body != NULL && rule->pushback != NULL) {
            note_pushback(&dcg, rule);
        }
    }
    if (has_goals) {
        dcg_find_modes(&dcg);
    }
    for (uint32_t i = 0; i < dcg.rules.count; i++) {
        unfold_clause(&dcg, &dcg.rules.items[i]);
        if (i == 0 && dcg.unfolded.count == 0) { /* its goals all fail, and it is still the start */
            const Prolog *head = dcg.rules.items[0].head;
            grammar_set_start(
                grammar, (PlacedTerm){&(Term){TERM_CONSTANT, 0, head->name, 1}, head->location});
        }
    }
    dcg_check_cuts(&dcg);
    dcg_declare(&dcg, grammar);
    grammar->start_convention = START_AT_FIRST_NAME;
    arena_close(arena);
}

const Term *import_prolog_term(Arena *arena, const Source *source) {
    Store store = store_create(arena);
    PrologSyntax syntax = syntax_create(arena);
    /* Grammars that join meanings with `&` declare it, and a suite has no place to do so. */
    syntax_define_all(&syntax, 800, "xfy", "&");
    TextCursor cursor = text_cursor_create(arena, source);
    Prolog *term = read_clause(&store, &syntax, &cursor);
    if (term == NULL) {
        cursor_expected(&cursor, "a term");
    }
    fail_if_diagnosed(store.context);
    TermBuilder builder = {.arena = arena};
    prolog_write(&store, term, &(Prologs){0}, &builder);
    return builder.items;
}
