#include "runtime/chart/input.h"

#include "runtime/base/diagnostic.h"
#include "runtime/chart/mrs.h"
#include "runtime/term/bag.h"

#include <math.h>

static void collect_members(Input *input, Arena *arena, const Term *term) {
    Interner seen = {.arena = arena};
    for_each_child (member, term) {
        const uint32_t number = intern(&seen, member, member->size * sizeof *member);
        vector_reserve(arena, &input->copies, 1);
        if (number == input->members.count) {
            vector_push(arena, &input->members, member);
            vector_push(arena, &input->copies, 0);
        }
        input->copies.items[number]++;
    }
}

static void index_symbols(Input *input, Arena *arena) {
    Pairs mentions = {0};
    Pairs uses = {0};
    for (uint32_t i = 0; i < input->members.count; i++) {
        const Term *member = input->members.items[i];
        for_each_node (node, member) {
            if (node->kind != TERM_CONSTANT && node->kind != TERM_WORD) {
                continue;
            }
            uint32_t *number = table_at(&input->symbol_numbers, node->symbol, 0);
            if (*number == NONE) {
                *number = input->symbols.count;
                vector_push(arena, &input->symbols, node->symbol);
            }
            vector_push(arena, &mentions, (Pair){*number, i});
            if (node > member + 1) {
                vector_push(arena, &uses, (Pair){*number, i});
            }
        }
    }
    input->mentions = index_build_sets(arena, &mentions, input->symbols.count);
    input->uses = index_build_sets(arena, &uses, input->symbols.count);
}

bool is_open_argument(const CompiledGrammar *grammar, const Term *argument) {
    const Types *types = grammar->store.types;
    const TypeId type =
        argument->kind == TERM_CONSTANT ? type_named(types, argument->symbol) : TOP_TYPE;
    return argument->kind == TERM_VARIABLE || argument->kind == TERM_CHOICE ||
           (type != TOP_TYPE && type != types->string && type != types->list &&
            types->items[type].features.count == 0 &&
            cell_tag(types->items[type].leaf) == CELL_TYPE);
}

const Term *without_open_parts(Arena *arena, const CompiledGrammar *grammar,
                               const Term *predicate) {
    if (predicate->kind != TERM_STRUCTURE) {
        return predicate;
    }
    TermBuilder builder = {.arena = arena};
    term_open_like(&builder, predicate);
    term_add(&builder, predicate + 1);
    term_open(&builder, TERM_ARGUMENTS, NO_SYMBOL);
    for_each_child (argument, term_arguments(predicate)) {
        term_add(&builder, is_open_argument(grammar, argument)
                               ? &(Term){TERM_VARIABLE, 0, NO_SYMBOL, 1}
                               : argument);
    }
    term_close(&builder, 1 + predicate[1].size);
    term_close(&builder, 0);
    return builder.items;
}

static bool can_be_input(const Term *predicate) {
    if (!is_predicate(predicate) || term_name(predicate) == NO_SYMBOL) {
        return false;
    }
    for (const Term *argument = predicate + 3; argument < term_after(predicate);
         argument = term_after(argument)) {
        const bool is_choice = argument->kind == TERM_CHOICE && argument->flags == 0 &&
                               argument->size - 1 == term_child_count(argument);
        if (argument->kind != TERM_VARIABLE && !is_choice && !term_is_ground(argument)) {
            return false;
        }
    }
    return true;
}

static void compile_predicates(Input *input, Arena *arena, const Term *bag) {
    ProgramCompiler compiler = program_compiler_create(arena, &input->store);
    count_variables(&input->variable_uses, bag);
    for (uint32_t i = 0; i < input->members.count; i++) {
        const Term *predicate = input->members.items[i];
        if (!can_be_input(predicate)) {
            fail(arena_context(arena), FAILURE_ERROR, NOWHERE,
                 "cannot generate from %.200s: a predicate is a name with arguments, as in "
                 "sleep(e1), and only a whole argument can be left open",
                 term_string(arena, predicate));
        }
        const Term *closed = without_open_parts(arena, input->grammar, predicate);
        if (!term_is_ground(closed)) {
            *table_at(&input->open_names, term_name(predicate), 0) = true;
        }
        const uint32_t program = program_compile(&compiler, closed, NULL);
        vector_push(arena, &input->programs, program);
    }
}

static void set_costs(Input *input, Arena *arena, const Omissions *omissions) {
    Numbers required = {0};
    input->costs = arena_array(arena, double, input->members.count);
    for (uint32_t i = 0; i < input->members.count; i++) {
        input->costs[i] = NAN;
        for (uint32_t j = 0; j < omissions->count; j++) {
            input->costs[i] = term_equal(omissions->items[j].predicate, input->members.items[i])
                                  ? omissions->items[j].cost
                                  : input->costs[i];
        }
        if (isnan(input->costs[i])) {
            vector_push(arena, &required, i);
        }
    }
    input->required =
        counters_mask(&input->counters, (NumberSlice){required.items, required.count});
}

Input *input_create(Arena *arena, const CompiledGrammar *grammar, InputKind kind, const Term *term,
                    const Omissions *omissions) {
    Input *input = arena_new(arena, Input);
    *input = (Input){
        .grammar = grammar,
        .kind = kind,
        .symbol_numbers = {.arena = arena},
        .store = program_store_create(arena),
        .variable_uses = {.arena = arena},
        .open_names = {.arena = arena},
    };
    if (kind == INPUT_MEANING && term->size > 1 && is_mrs(term) != (grammar->mrs != NULL)) {
        fail(arena_context(arena), FAILURE_ERROR, NOWHERE, "%s",
             grammar->mrs != NULL
                 ? "this grammar generates from an MRS, as in [ LTOP: h0 INDEX: e2 RELS: < ... > ]"
                 : "this grammar generates from predicates, as in sleep(e1), and not from an MRS");
    }
    if (kind == INPUT_MEANING && is_mrs(term)) {
        input->mrs = mrs_input_create(arena, grammar, term);
        term = input->mrs->bag;
    }
    collect_members(input, arena, term);
    index_symbols(input, arena);
    for (uint32_t i = 0; omissions != NULL && i < input->symbols.count; i++) {
        vector_push(arena, &input->copies, 1);
    }
    input->counters = counters_create(arena, &input->copies);
    if (omissions != NULL) {
        set_costs(input, arena, omissions);
    }
    if (kind == INPUT_MEANING && input->mrs == NULL) {
        compile_predicates(input, arena, term);
    }
    return input;
}

NumberSlice input_mentions(const Input *input, Symbol symbol) {
    return index_get(&input->mentions, table_get(&input->symbol_numbers, symbol, 0));
}

NumberSlice input_uses(const Input *input, Symbol symbol) {
    return index_get(&input->uses, table_get(&input->symbol_numbers, symbol, 0));
}

static uint64_t rule_limit(const Input *input, const CompiledRule *rule) {
    const Symbol needed = input->kind == INPUT_MEANING ? rule->rarest_symbol : rule->first_word;
    if (needed == NO_SYMBOL) {
        return NONE;
    }
    if (input->kind == INPUT_NONE) {
        return input->longest;
    }
    /* An inflected word, or an open predicate, can stand for the symbol without having it. */
    const bool may_be_any =
        input->kind == INPUT_MEANING ? input->open_names.count > 0 : needs_lookup(input->grammar);
    const NumberSlice members =
        may_be_any ? (NumberSlice){NULL, input->members.count} : input_mentions(input, needed);
    uint64_t count = 0;
    for (uint32_t i = 0; i < members.count; i++) {
        count += input->copies.items[may_be_any ? i : members.items[i]];
    }
    return count;
}

uint32_t input_family_limit(const Input *input, const CompiledRule *rule) {
    const CompiledRule *family = &input->grammar->rules.items[rule->family];
    uint64_t limits[PART_LIMIT] = {0};
    for (uint32_t i = 0; i < rule->family_size; i++) {
        limits[family[i].declaration->part] += rule_limit(input, &family[i]);
    }
    uint64_t limit = NONE;
    for (uint32_t part = 0; part <= family[rule->family_size - 1].declaration->part; part++) {
        limit = limits[part] < limit ? limits[part] : limit;
    }
    return (uint32_t)limit;
}

/* Where the input leaves a predicate open, only its name must be there. */
bool is_relevant(Arena *arena, const Input *input, const CompiledRule *rule, Symbols *symbols) {
    const Term *end = rule->predicates == NULL ? NULL : term_after(rule->predicates);
    for (const Term *predicate = end == NULL ? NULL : rule->predicates + 1; predicate != end;
         predicate = term_after(predicate)) {
        symbols->count = 0;
        if (table_get(&input->open_names, term_name(predicate), 0) == NONE) {
            list_predicate_symbols(arena, input->grammar, predicate, symbols);
        }
        for (uint32_t i = 0; i < symbols->count; i++) {
            if (input_mentions(input, symbols->items[i]).count == 0) {
                return false;
            }
        }
    }
    return rule->shared == NONE || input_family_limit(input, rule) > 0;
}
