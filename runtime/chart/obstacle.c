/* Names the words and predicates that stand in the way of any derivation, with near matches. */
#include "runtime/base/source.h"
#include "runtime/base/suggest.h"
#include "runtime/chart/input.h"

/* Suggestions read the whole lexicon, and an input in the wrong language has no end of obstacles.
 */
enum { ADVISED_OBSTACLES = 10 };

/* A slip in a stem: takes one affix off, mends the rest, and puts the affix back. */
static void offer_forms(Arena *arena, const CompiledGrammar *grammar, Symbol word,
                        Suggester *suggester) {
    Context *context = arena_context(arena);
    Pairs stems = {0};
    Symbols forms = {0};
    uninflect(arena, &grammar->spelling, word, NONE, &stems);
    for (uint32_t i = 0; i < stems.count; i++) {
        Suggester near = suggester_start(symbol_slice(context, stems.items[i].value));
        for (uint32_t j = GOAL_RULE + 1; j < grammar->rules.count; j++) {
            const CompiledRule *rule = &grammar->rules.items[j];
            const Term *words = rule->declaration->daughters;
            if (is_lexical_key(grammar, rule->key) && words->size == 2 &&
                words[1].kind == TERM_WORD) {
                suggester_offer(&near, symbol_slice(context, words[1].symbol));
            }
        }
        for (uint32_t j = 0; j < near.count; j++) {
            inflect(arena, &grammar->spelling, stems.items[i].key,
                    symbol_find(context, near.nearest[j].start, near.nearest[j].length), &forms);
        }
    }
    for (uint32_t i = 0; i < grammar->spelling.irregulars.count; i++) {
        vector_push(arena, &forms, grammar->spelling.irregulars.items[i].form);
    }
    forms.count = numbers_make_set(forms.items, forms.count);
    for (uint32_t i = 0; i < forms.count; i++) {
        if (forms.items[i] != word && name_use(grammar, forms.items[i]).word_key == KEY_ANY) {
            suggester_offer(suggester, symbol_slice(context, forms.items[i]));
        }
    }
}

static void find_unknown_words(Arena *arena, const Analysis *analysis, Obstacles *obstacles) {
    const Context *context = arena_context(arena);
    const CompiledGrammar *grammar = analysis->grammar;
    Interner seen = {.arena = arena};
    for_each_child (word, analysis->input) {
        if (!numbers_contain(&analysis->unknown_words, word->symbol) ||
            !interner_add(&seen, &word->symbol, sizeof word->symbol)) {
            continue;
        }
        Suggester suggester = suggester_start(symbol_slice(context, word->symbol));
        for (uint32_t key = grammar->first_word_key;
             key < grammar->keys.count && obstacles->count < ADVISED_OBSTACLES; key++) {
            if (!is_affix_word(&grammar->spelling, grammar->keys.items[key])) {
                suggester_offer(&suggester, symbol_slice(context, grammar->keys.items[key]));
            }
        }
        if (obstacles->count < ADVISED_OBSTACLES) {
            offer_forms(arena, grammar, word->symbol, &suggester);
        }
        Text message = {.arena = arena};
        text_format(&message, "unknown word '%s'%s", symbol_text(context, word->symbol),
                    suggester_advice(&suggester, arena));
        vector_push(arena, obstacles, (Obstacle){word, text_string(&message), true});
    }
}

static uint32_t arity_of(const Term *predicate) {
    const Term *arguments = term_arguments(predicate);
    return arguments == NULL ? NONE : term_child_count(arguments);
}

static bool allows(const Term *written, const Term *given) {
    if (given->kind == TERM_VARIABLE || given->kind == TERM_CHOICE) {
        return true;
    }
    if (written->kind != TERM_CHOICE) {
        return term_name(written) == NO_SYMBOL || term_name(written) == term_name(given);
    }
    for_each_child (member, written) {
        if (member->symbol == term_name(given)) {
            return true;
        }
    }
    return false;
}

/* The first argument that the written predicate does not allow, or NONE. The arities agree. */
static uint32_t find_clash(const Term *written, const Term *given) {
    if (term_arguments(written) == NULL) {
        return NONE;
    }
    const Term *other = term_arguments(given) + 1;
    uint32_t position = 0;
    for_each_child (argument, term_arguments(written)) {
        if (!allows(argument, other)) {
            return position;
        }
        other = term_after(other);
        position++;
    }
    return NONE;
}

/* How near the grammar comes to saying one predicate. */
typedef struct {
    const Term *given;
    const CompiledRule *sayer; /* has a predicate that allows it */
    const Term *same_name;     /* has its name, and another arity or other constants */
    uint32_t clash;            /* the argument that `constants` are for */
    Suggester names, constants;
} Nearness;

static void compare_predicate(const Context *context, Nearness *nearness, const CompiledRule *rule,
                              const Term *written) {
    const Term *given = nearness->given;
    if (!allows(written->kind == TERM_STRUCTURE ? written + 1 : written, given)) {
        suggester_offer(&nearness->names, symbol_slice(context, term_name(written)));
        return;
    }
    if (arity_of(written) != arity_of(given)) {
        nearness->same_name = nearness->same_name == NULL ? written : nearness->same_name;
        return;
    }
    const uint32_t clash = find_clash(written, given);
    if (clash == NONE) {
        nearness->sayer = rule;
        return;
    }
    if (nearness->clash == NONE) {
        const Symbol typed = term_name(term_child(term_arguments(given), clash));
        nearness->same_name = written;
        nearness->clash = clash;
        nearness->constants = suggester_start(symbol_slice(context, typed));
    }
    for_each_node (node, term_child(term_arguments(written), nearness->clash)) {
        if (node->kind == TERM_CONSTANT) {
            suggester_offer(&nearness->constants, symbol_slice(context, node->symbol));
        }
    }
}

static Nearness measure_nearness(const Context *context, const CompiledGrammar *grammar,
                                 const Term *given) {
    Nearness nearness = {.given = given, .clash = NONE};
    nearness.names = suggester_start(symbol_slice(context, term_name(given)));
    for (uint32_t i = 0; i < grammar->rules.count && nearness.sayer == NULL; i++) {
        const CompiledRule *rule = &grammar->rules.items[i];
        if (rule->predicates != NULL) {
            for_each_child (written, rule->predicates) {
                compare_predicate(context, &nearness, rule, written);
            }
        }
    }
    return nearness;
}

static Obstacle explain_unsaid(Arena *arena, const Analysis *analysis, const Term *predicate) {
    const Nearness nearness = measure_nearness(arena_context(arena), analysis->grammar, predicate);
    Text message = {.arena = arena};
    if (nearness.sayer != NULL) {
        const Rule *declaration = nearness.sayer->declaration;
        text_format(&message, "%s could not be said; the rest of the input does not fit %s",
                    term_string(arena, predicate), rule_describe(arena, declaration));
        if (declaration->location.source != NULL) {
            text_format(&message, " (%s:%u)", declaration->location.source->name,
                        locate(declaration->location).line);
        }
        return (Obstacle){predicate, text_string(&message), false};
    }
    text_format(&message, "no entry can say %s", term_string(arena, predicate));
    if (nearness.same_name == NULL) {
        text_add(&message, suggester_advice(&nearness.names, arena));
    } else if (nearness.constants.count > 0) {
        text_add(&message, suggester_advice(&nearness.constants, arena));
    } else {
        text_format(&message, "; the grammar has %s", term_string(arena, nearness.same_name));
    }
    return (Obstacle){predicate, text_string(&message), true};
}

/* A constant where the grammar has only variables was probably meant as an index. */
static bool is_meant_as_index(const CompiledGrammar *grammar, const Term *given,
                              uint32_t position) {
    for (uint32_t i = 0; i < grammar->rules.count; i++) {
        if (grammar->rules.items[i].predicates == NULL) {
            continue;
        }
        for_each_child (written, grammar->rules.items[i].predicates) {
            if (term_name(written) == term_name(given) && arity_of(written) == arity_of(given) &&
                term_child(term_arguments(written), position)->kind != TERM_VARIABLE) {
                return false;
            }
        }
    }
    return true;
}

static void find_false_indices(Arena *arena, const Analysis *analysis, Obstacles *obstacles) {
    Interner seen = {.arena = arena};
    for_each_child (predicate, analysis->input) {
        if (predicate->kind != TERM_STRUCTURE) {
            continue;
        }
        uint32_t position = 0;
        for_each_child (argument, term_arguments(predicate)) {
            if (argument->kind == TERM_CONSTANT && !is_index(analysis->grammar, argument->symbol) &&
                obstacles->count < ADVISED_OBSTACLES &&
                is_meant_as_index(analysis->grammar, predicate, position) &&
                interner_add(&seen, argument, sizeof *argument)) {
                Text message = {.arena = arena};
                text_format(&message,
                            "the grammar itself writes '%s', so it is no index; if it is meant as "
                            "one in %s, give it another name",
                            symbol_text(arena_context(arena), argument->symbol),
                            term_string(arena, predicate));
                vector_push(arena, obstacles, (Obstacle){predicate, text_string(&message), false});
            }
            position++;
        }
    }
}

static void find_unsaid(Arena *arena, const Analysis *analysis, Obstacles *obstacles) {
    Obstacles hints = {0};
    for (uint32_t i = 0; i < analysis->predicates.count; i++) {
        const Term *predicate = analysis->predicates.items[i];
        const bool is_of_mrs = analysis->grammar->mrs != NULL;
        if (!bits_has(analysis->were_said, i) &&
            (!is_of_mrs || mrs_member(arena_context(arena), predicate) == MEMBER_RELATION)) {
            const Obstacle obstacle =
                explain_unsaid(arena, analysis, is_of_mrs ? predicate + 1 : predicate);
            vector_push(arena, obstacle.is_unknown ? obstacles : &hints, obstacle);
        }
    }
    /* One unknown predicate leaves its neighbours unsaid, and they are not to blame. */
    if (obstacles->count == 0) {
        *obstacles = hints;
    }
    if (obstacles->items == hints.items && analysis->grammar->mrs == NULL) {
        find_false_indices(arena, analysis, obstacles);
    }
}

Obstacles find_obstacles(Arena *arena, const Analysis *analysis) {
    Obstacles obstacles = {0};
    if (analysis->forest->node_count > 0) {
        return obstacles;
    }
    if (analysis->kind == INPUT_MEANING) {
        find_unsaid(arena, analysis, &obstacles);
    } else {
        find_unknown_words(arena, analysis, &obstacles);
    }
    return obstacles;
}
