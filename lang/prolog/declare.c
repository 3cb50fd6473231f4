/*
 * Adds unfolded rules to a grammar. Two hidden categories say what a list of words cannot:
 * `(word)(W)` is any word, and `(next)(W)` takes a word from the input or from those pushed back.
 * With pushback, each category has the pushed words `before` and `after` it as features.
 */
#include "lang/prolog/dcg.h"

#include "runtime/base/source.h"

#include <stdlib.h>
#include <utf8proc.h>

/* More words than the longest pushback that may wait at once. Beyond that a parse is an error. */
enum { SPARE_PUSHED = 2, OPEN_BOX = 0x2423 };

typedef struct {
    Dcg *dcg;
    Store *store;
    Grammar *grammar;
    TermBuilder builder;
    Prologs variables;
    Table arities; /* by a nonterminal's name: its arity, or ARITY_VARIES */
    Interner made; /* rules, each with its place */
    Interner words;
    Location any_word;     /* of the first rule that has a variable as a word */
    uint64_t *takes_words; /* by predicate: whether one of its rules has such a variable */
    uint32_t most_pushed;
} Declarer;

#define ARITY_VARIES (NONE - 1)

static void note_arity(Declarer *declarer, const Prolog *category) {
    uint32_t *arity = table_at(&declarer->arities, category->name, 0);
    *arity = *arity == NONE || *arity == category->arity ? category->arity : ARITY_VARIES;
}

static void add_feature(Declarer *declarer, const char *name, Prolog *value) {
    const uint32_t mark =
        term_open(&declarer->builder, TERM_FEATURE, symbol_of(declarer->store->context, name));
    prolog_write(declarer->store, value, &declarer->variables, &declarer->builder);
    term_close(&declarer->builder, mark);
}

/* `np` is not `np(X)`, so beside that it is `np()`. Without pushback, `before` is NULL. */
static void add_category(Declarer *declarer, const Prolog *category, Prolog *before,
                         Prolog *after) {
    TermBuilder *builder = &declarer->builder;
    const bool is_bare =
        category->arity == 0 && table_get(&declarer->arities, category->name, 0) == 0;
    if (is_bare && before == NULL) {
        term_add_leaf(builder, TERM_CONSTANT, category->name);
        return;
    }
    const uint32_t mark = term_open(builder, TERM_STRUCTURE, NO_SYMBOL);
    term_add_leaf(builder, TERM_CONSTANT, category->name);
    if (!is_bare) {
        const uint32_t arguments = term_open(builder, TERM_ARGUMENTS, NO_SYMBOL);
        for (uint32_t i = 0; i < category->arity; i++) {
            prolog_write(declarer->store, category->arguments[i], &declarer->variables, builder);
        }
        term_close(builder, arguments);
    }
    if (before != NULL) {
        add_feature(declarer, "after", after);
        add_feature(declarer, "before", before);
    }
    term_close(builder, mark);
}

/* Words are split at white space, so a space that is a character is written as an open box. */
static void add_spelling(Declarer *declarer, Symbol word) {
    const Context *context = declarer->store->context;
    Text text = {.arena = declarer->store->arena};
    const bool is_code =
        declarer->dcg->has_characters && constant_kind(context, word) == PROLOG_INTEGER;
    const long code = is_code ? strtol(symbol_text(context, word), NULL, 10) : 0;
    if (code > 0 && code <= INT32_MAX && utf8proc_codepoint_valid((int32_t)code)) {
        text_add_character(&text, code == ' '  ? OPEN_BOX
                                  : code < ' ' ? OPEN_BOX - '#' + (int32_t)code
                                               : (int32_t)code);
    } else {
        text_append(&text, constant_text(context, word));
    }
    term_add_words(&declarer->builder, text_slice(&text));
}

static void note_word(Declarer *declarer, const Prolog *word) {
    if (is_constant(word) && word->name != SYMBOL_EMPTY_LIST) {
        intern(&declarer->words, &word->name, sizeof word->name);
    }
}

static Prolog *hidden(Declarer *declarer, const char *name, Prolog *word) {
    return prolog_apply(declarer->store, name, word);
}

/* A variable that is left only once, and was written with `_` or used up by goals, is no slip. */
static void hide_lone_variables(Declarer *declarer, bool are_all_meant) {
    TermBuilder *builder = &declarer->builder;
    Table uses = {.arena = arena_open(declarer->store->context)};
    for (const Term *part = builder->items; part < vector_end(builder); part = term_after(part)) {
        count_variables(&uses, part);
    }
    for (Term *node = builder->items; node != vector_end(builder); node++) {
        if (node->kind == TERM_VARIABLE && table_get(&uses, node->symbol, 0) == 1 &&
            (are_all_meant || symbol_text(declarer->store->context, node->symbol)[0] == '_')) {
            node->symbol = NO_SYMBOL;
        }
    }
    arena_close(uses.arena);
}

/* The builder has the mother, the daughters and perhaps goals. */
static void declare_built(Declarer *declarer, Rule rule) {
    TermBuilder *builder = &declarer->builder;
    const uint32_t count = builder->count;
    term_add_leaf(builder, TERM_HOLE, rule.location.offset);
    if (interner_add(&declarer->made, builder->items, builder->count * sizeof(Term))) {
        rule.mother = builder->items;
        rule.daughters = term_after(rule.mother);
        rule.is_entry = rule.daughters->size > 1;
        for_each_child (daughter, rule.daughters) {
            rule.is_entry = rule.is_entry && is_word_daughter(daughter);
        }
        if (term_after(rule.daughters) < builder->items + count) {
            rule.test_variables = term_after(rule.daughters);
            rule.solver = &declarer->dcg->program->solver;
        }
        grammar_add(declarer->grammar, &rule);
    }
    builder->count = declarer->variables.count = 0;
}

static void add_word(Declarer *declarer, const UnfoldedRule *rule, Prolog *word, Prolog *before,
                     Prolog *after) {
    note_word(declarer, word);
    if (word->is_variable && declarer->any_word.source == NULL) {
        declarer->any_word = rule->location;
    }
    if (before != NULL || word->is_variable) {
        add_category(declarer, hidden(declarer, before != NULL ? "(next)" : "(word)", word), before,
                     after);
    } else {
        add_spelling(declarer, word->name);
    }
}

/* `left` are the pushed words that the body leaves, and `more` is a goal besides the rule's own. */
static void declare_rule(Declarer *declarer, const UnfoldedRule *rule, Prolog *left, Prolog *after,
                         Prolog *more) {
    Store *store = declarer->store;
    TermBuilder *builder = &declarer->builder;
    const uint32_t count = rule->daughters.count;
    Prolog *before = left == NULL || count == 0 ? left : prolog_variable(store);
    add_category(declarer, rule->head, before, after);
    uint32_t mark = term_open(builder, TERM_SEQUENCE, NO_SYMBOL);
    for (uint32_t i = 0; i < count; i++) {
        Prolog *daughter = rule->daughters.items[i];
        Prolog *next = left == NULL || i == count - 1 ? left : prolog_variable(store);
        if (is_list_cell(daughter)) {
            add_word(declarer, rule, daughter->arguments[0], before, next);
        } else {
            add_category(declarer, daughter, before, next);
        }
        before = next;
    }
    term_close(builder, mark);
    if (rule->goals.count > 0 || more != NULL) {
        mark = term_open(builder, TERM_SEQUENCE, NO_SYMBOL);
        for (uint32_t i = 0; i < rule->goals.count + (more != NULL); i++) {
            prolog_write(store, i < rule->goals.count ? rule->goals.items[i] : more,
                         &declarer->variables, builder);
        }
        term_close(builder, mark);
    }
    hide_lone_variables(declarer, rule->has_used_variables);
    declare_built(declarer, (Rule){.location = rule->location});
}

static Prolog *list_of_variables(Store *store, uint32_t count) {
    Prologs variables = {0};
    while (variables.count < count) {
        vector_push(store->arena, &variables, prolog_variable(store));
    }
    return prolog_list(store, &variables, NULL);
}

/* One rule for each number of words that wait already, so that there are finitely many categories.
 */
static void declare_with_pushback(Declarer *declarer, const UnfoldedRule *rule) {
    Store *store = declarer->store;
    if (rule->pushback.count == 0) {
        Prolog *left = prolog_variable(store);
        declare_rule(declarer, rule, left, left, NULL);
        return;
    }
    for (uint32_t count = 0; count <= declarer->most_pushed; count++) {
        Prolog *left = list_of_variables(store, count);
        if (count + rule->pushback.count <= declarer->most_pushed) {
            declare_rule(declarer, rule, left, prolog_list(store, &rule->pushback, left), NULL);
        } else {
            Prolog *overflow = prolog_atom(store, "too many words are pushed back");
            declare_rule(declarer, rule, left, prolog_variable(store),
                         prolog_pair(store, "^", list_of_variables(store, 0), overflow));
        }
    }
}

static void declare_refusal(Declarer *declarer, const UnfoldedRule *rule, const char *message) {
    if (rule->location.source->is_lenient) {
        warn(declarer->store->context, rule->location, "this is left out: %s", message);
        return;
    }
    add_category(declarer, rule->head, NULL, NULL);
    term_close(&declarer->builder, term_open(&declarer->builder, TERM_SEQUENCE, NO_SYMBOL));
    hide_lone_variables(declarer, true);
    declare_built(declarer,
                  (Rule){.location = rule->location,
                         .refusal = format_string(declarer->grammar->arena, "%s", message)});
}

static void declare_hidden(Declarer *declarer, Location location, const Prolog *head,
                           Prolog *before, Prolog *after, const Prolog *daughter) {
    add_category(declarer, head, before, after);
    const uint32_t mark = term_open(&declarer->builder, TERM_SEQUENCE, NO_SYMBOL);
    if (daughter != NULL && is_constant(daughter)) {
        add_spelling(declarer, daughter->name);
    } else if (daughter != NULL) {
        add_category(declarer, daughter, NULL, NULL);
    }
    term_close(&declarer->builder, mark);
    hide_lone_variables(declarer, true);
    declare_built(declarer, (Rule){.location = location, .is_hidden = true});
}

static void note_constants(Declarer *declarer, const Prolog *term) {
    for (; term->arity > 0; term = term->arguments[term->arity - 1]) {
        for (uint32_t i = 0; i + 1 < term->arity; i++) {
            note_constants(declarer, term->arguments[i]);
        }
    }
    note_word(declarer, term);
}

/* A word that is passed as an argument is one of the grammar's, and so can be listed. */
static void note_passed_words(Declarer *declarer) {
    for (uint32_t i = 0; i < declarer->dcg->unfolded.count; i++) {
        const UnfoldedRule *rule = &declarer->dcg->unfolded.items[i];
        for (uint32_t j = 0; j < rule->daughters.count; j++) {
            const Prolog *daughter = rule->daughters.items[j];
            const Predicate *predicate =
                is_list_cell(daughter) ? NULL : nonterminal_of(declarer->dcg, daughter);
            for (uint32_t k = 0; k < daughter->arity && predicate != NULL &&
                                 bits_has(declarer->takes_words, predicate->number);
                 k++) {
                note_constants(declarer, daughter->arguments[k]);
            }
        }
    }
}

static void declare_words(Declarer *declarer, Location location) {
    Store *store = declarer->store;
    note_passed_words(declarer);
    for (int64_t code = ' ';
         code <= '~' && declarer->dcg->has_characters && declarer->any_word.source != NULL;
         code++) {
        note_word(declarer, prolog_integer(store, code));
    }
    for (uint32_t i = 0; i < declarer->words.entries.count; i++) {
        Prolog *word = prolog_make(store, interned_numbers(&declarer->words, i).items[0], NULL, 0);
        if (constant_text(store->context, word->name).length > 0) {
            declare_hidden(declarer, location, hidden(declarer, "(word)", word), NULL, NULL, word);
        }
    }
    Prolog *word = prolog_variable(store);
    if (declarer->any_word.source != NULL && !declarer->dcg->has_characters) {
        declare_hidden(declarer, location, hidden(declarer, "(word)", word), NULL, NULL,
                       prolog_make(store, SYMBOL_ANY_WORD, &word, 1));
    }
}

static void declare_pushed(Declarer *declarer, Location location) {
    Store *store = declarer->store;
    Prolog *word = prolog_variable(store);
    Prolog *none = list_of_variables(store, 0);
    declare_hidden(declarer, location, hidden(declarer, "(next)", word), none, none,
                   hidden(declarer, "(word)", word));
    for (uint32_t count = 0; count < declarer->most_pushed; count++) {
        Prolog *rest = list_of_variables(store, count);
        declare_hidden(declarer, location, hidden(declarer, "(next)", word),
                       prolog_list(store, &(Prologs){&word, 1, 1}, rest), rest, NULL);
    }
    term_open(&declarer->builder, TERM_STRUCTURE, NO_SYMBOL);
    term_add_leaf(&declarer->builder, TERM_VARIABLE, NO_SYMBOL);
    add_feature(declarer, "after", none);
    add_feature(declarer, "before", none);
    term_close(&declarer->builder, 0);
    grammar_add_default(declarer->grammar, (PlacedTerm){declarer->builder.items, location});
    declarer->builder.count = 0;
}

/* Notes what the rule says of its nonterminals, and returns why it is refused, if it is. */
static const char *survey_rule(Declarer *declarer, const UnfoldedRule *rule) {
    const char *refusal = rule->refusal;
    note_arity(declarer, rule->head);
    for (uint32_t i = 0; i < rule->daughters.count; i++) {
        const Prolog *daughter = rule->daughters.items[i];
        if (!is_list_cell(daughter)) {
            note_arity(declarer, daughter);
        } else if (daughter->arguments[0]->arity > 0 && refusal == NULL) {
            refusal = "this list is refused: a word must be an atom";
        } else if (daughter->arguments[0]->is_variable && rule->predicate != NONE) {
            bits_add(declarer->takes_words, rule->predicate);
        }
    }
    if (rule->pushback.count > 0 && rule->pushback.count + SPARE_PUSHED > declarer->most_pushed) {
        declarer->most_pushed = rule->pushback.count + SPARE_PUSHED;
    }
    return refusal;
}

void dcg_declare(Dcg *dcg, Grammar *grammar) {
    Arena *arena = dcg->store.arena;
    Declarer declarer = {dcg,
                         &dcg->store,
                         grammar,
                         {.arena = arena},
                         .arities = {.arena = arena},
                         .made = {.arena = arena},
                         .words = {.arena = arena},
                         .takes_words = bits_create(arena, dcg->program->predicates.count)};
    for (uint32_t i = 0; i < dcg->unfolded.count; i++) {
        dcg->unfolded.items[i].refusal = survey_rule(&declarer, &dcg->unfolded.items[i]);
    }
    for (uint32_t i = 0; i < dcg->unfolded.count; i++) {
        const UnfoldedRule *rule = &dcg->unfolded.items[i];
        if (rule->refusal != NULL) {
            declare_refusal(&declarer, rule, rule->refusal);
        } else if (declarer.most_pushed > 0) {
            declare_with_pushback(&declarer, rule);
        } else {
            declare_rule(&declarer, rule, NULL, NULL, NULL);
        }
    }
    if (declarer.any_word.source != NULL || declarer.most_pushed > 0) {
        declare_words(&declarer, declarer.any_word.source != NULL
                                     ? declarer.any_word
                                     : dcg->unfolded.items[0].location);
    }
    if (declarer.most_pushed > 0) {
        declare_pushed(&declarer, dcg->unfolded.items[0].location);
    }
}
