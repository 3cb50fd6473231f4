#include "runtime/grammar/rule_compiler.h"

#include "runtime/base/diagnostic.h"
#include "runtime/grammar/chart_mapping.h"
#include "runtime/grammar/components.h"
#include "runtime/grammar/restrictor.h"
#include "runtime/grammar/rule_graph.h"

#include <math.h>

/* A rule as it is under the restrictor of a grammar with types. */
typedef struct {
    RuleId number;
    CompiledRule rule;
} RestrictedRule;

struct RuleCompiler {
    CompiledGrammar *grammar;
    Arena *arena, *scratch;
    Lifter lifter;
    Restrictor *restrictor; /* without types */
    RuleGraph *graph;       /* with them */
    GraphCompiler parts;    /* its heap is NULL where the rule at hand is compiled from its terms */
    Pairs asked;            /* by the daughters of phrases, for packing.h */
    const Term *needs;      /* with MRS: what an input must have for that rule */
    ProgramCompiler programs;
    uint32_t *bare_programs; /* by key; 0 where none is known, else the program plus one */
    Table dotted_after;      /* by parent and step */
    Table arranged_steps;    /* by program and yield; a step without a yield is just its program */
    Table parse_only, spanning;
    Numbers path;      /* the dotted rules of the rule at hand */
    uint32_t position; /* in `path`, of the part at hand */
    Numbers first_use; /* by register: the position in `path` */
    Numbers last_use;
    Numbers reads;
    Pairs live, restricted_live;
    Pairs restricted_programs; /* by dotted rule */
    VECTOR(RestrictedRule) restricted_rules;
    bool carries; /* the rule at hand has a part that the restrictor leaves out */
};

static KeyId key_of(const CompiledGrammar *grammar, const Term *term) {
    return is_word_daughter(term)
               ? grammar->names[term->kind == TERM_WORD ? term->symbol : SYMBOL_ANY_WORD].word_key
               : grammar->names[term_name(term)].category_key;
}

KeyId mother_key(const CompiledGrammar *grammar, const FlatRule *rule) {
    const KeyId key = rule->role == ROLE_PROMOTION ? rule->promoted : key_of(grammar, rule->mother);
    return rule->role == ROLE_LEXICAL ? grammar->lexical_keys[key] : key;
}

static KeyId daughter_key(const CompiledGrammar *grammar, const FlatRule *rule,
                          const Term *daughter) {
    const KeyId key = rule->role == ROLE_PROMOTION ? rule->promoted : key_of(grammar, daughter);
    return rule->role == ROLE_PHRASAL || is_word_daughter(daughter) ? key
                                                                    : grammar->lexical_keys[key];
}

static ProgramId note_registers(RuleCompiler *compiler, ProgramId program) {
    while (compiler->first_use.count < compiler->programs.registers.count) {
        vector_push(compiler->scratch, &compiler->first_use, compiler->position);
        vector_push(compiler->scratch, &compiler->last_use, compiler->position);
    }
    compiler->reads.count = 0;
    program_list_reads(program_of(compiler->grammar, program), compiler->scratch, &compiler->reads);
    for (uint32_t i = 0; i < compiler->reads.count; i++) {
        compiler->last_use.items[compiler->reads.items[i]] = compiler->position;
    }
    return program;
}

static ProgramId compile_term(RuleCompiler *compiler, const Term *term, const uint64_t *carried) {
    return note_registers(compiler, program_compile(&compiler->programs, term, carried));
}

static bool is_from_graph(const RuleCompiler *compiler) {
    return compiler->parts.heap != NULL;
}

static ProgramId compile_graph(RuleCompiler *compiler, Address part) {
    return part == NONE ? NONE : note_registers(compiler, program_of_graph(&compiler->parts, part));
}

static ProgramId compile_daughter(RuleCompiler *compiler, const FlatRule *flat, Address daughter) {
    const ProgramId program = program_of_daughter(&compiler->parts, daughter);
    const Symbols *features = &compiler->parts.asked;
    for (uint32_t i = 0; i <= features->count && flat->role == ROLE_PHRASAL; i++) {
        vector_push(compiler->scratch, &compiler->asked,
                    (Pair){heap_type(compiler->parts.heap, daughter),
                           i < features->count ? features->items[i] : NONE});
    }
    return note_registers(compiler, program);
}

static bool is_bare(const CompiledGrammar *grammar, const Term *category) {
    return category->kind == TERM_WORD ||
           (category->kind == TERM_CONSTANT && !grammar->has_one_key &&
            type_named(grammar->store.types, category->symbol) == TOP_TYPE);
}

static ProgramId compile_category(RuleCompiler *compiler, const Term *category) {
    if (!is_bare(compiler->grammar, category)) {
        const Term *lifted = lift_structure(&compiler->lifter, category);
        const uint64_t *carried = compiler->restrictor == NULL || is_word_daughter(category)
                                      ? NULL
                                      : restrictor_apply(compiler->restrictor, lifted);
        compiler->carries |= carried != NULL;
        return compile_term(compiler, lifted, carried);
    }
    uint32_t *known = &compiler->bare_programs[key_of(compiler->grammar, category)];
    if (*known == 0) {
        *known = 1 + compile_term(compiler, lift_structure(&compiler->lifter, category), NULL);
    }
    return *known - 1;
}

static ProgramId compile_variables(RuleCompiler *compiler, const Term *variables) {
    return variables == NULL
               ? NONE
               : compile_term(compiler, lift_variables(&compiler->lifter, variables), NULL);
}

/* In a grammar with tokens, an entry's word has its tokens as its category. */
static const Term token_variable = {TERM_VARIABLE, 0, SYMBOL_SPAN, 1};

static bool takes_tokens(const RuleCompiler *compiler, const FlatRule *flat) {
    return compiler->grammar->mapping != NULL && flat->declaration->is_entry &&
           flat->daughters->size > 1 && term_child_count(flat->daughters) == 1;
}

static DottedRule make_dotted(RuleCompiler *compiler, const FlatRule *flat, const Term *daughter) {
    const Address part =
        !is_from_graph(compiler) ? NONE : compiler->graph->daughters.items[compiler->position];
    const bool has_tokens = daughter->kind == TERM_WORD && takes_tokens(compiler, flat);
    return (DottedRule){
        .parent =
            compiler->position == 0 ? DOTTED_ROOT : compiler->path.items[compiler->position - 1],
        .key = daughter_key(compiler->grammar, flat, daughter),
        .program = part != NONE
                       ? compile_daughter(compiler, flat, part)
                       : compile_category(compiler, has_tokens ? &token_variable : daughter),
        .some_rule = compiler->grammar->rules.count,
        .is_promotion = flat->role == ROLE_PROMOTION,
        .is_bare = is_bare(compiler->grammar, daughter) && !has_tokens,
    };
}

static uint32_t other_step(RuleCompiler *compiler, uint32_t step, uint32_t difference) {
    uint32_t *other = table_at(&compiler->arranged_steps, step, difference);
    return *other = *other != NONE ? *other : NONE - 1 - compiler->arranged_steps.count;
}

/* Returns a number for the dotted rule's program and yield together. */
static uint32_t add_yield(RuleCompiler *compiler, DottedRule *dotted, NumberSlice whole) {
    Yield yield = {0};
    yield_of_step(compiler->scratch, whole, compiler->position, &yield);
    if (is_concatenation(numbers_slice(&yield))) {
        return dotted->program;
    }
    dotted->yield = 1 + intern_numbers(&compiler->grammar->yields, &yield);
    dotted->is_apart = true;
    for (uint32_t i = 1; i < yield.count; i++) {
        dotted->is_apart &=
            yield.items[i - 1] != make_link(0, 0) || yield.items[i] != make_link(1, 0);
    }
    return other_step(compiler, dotted->program, dotted->yield);
}

static void compile_daughters(RuleCompiler *compiler, const FlatRule *flat) {
    CompiledGrammar *grammar = compiler->grammar;
    compiler->path.count = 0;
    for_each_child (daughter, flat->daughters) {
        DottedRule dotted = make_dotted(compiler, flat, daughter);
        uint32_t step =
            flat->yield.count == 0 ? dotted.program : add_yield(compiler, &dotted, flat->yield);
        /* One program can stand for several keys, and can be restricted in several ways. */
        if (is_from_graph(compiler) && daughter->kind != TERM_WORD) {
            step = other_step(compiler, grammar->rules.count, NONE);
        } else if (has_lexical_level(grammar)) {
            step = other_step(compiler, step, NONE - 1 - dotted.key);
        }
        uint32_t *known = table_at(&compiler->dotted_after, dotted.parent, step);
        if (*known == NONE) {
            *known = grammar->dotted_rules.count;
            vector_push(compiler->arena, &grammar->dotted_rules, dotted);
        }
        vector_push(compiler->scratch, &compiler->path, *known);
        compiler->position++;
    }
}

static void begin_registers(RuleCompiler *compiler) {
    table_clear(&compiler->programs.registers);
    compiler->position = 0;
    compiler->first_use.count = 0;
    compiler->last_use.count = 0;
}

static void end_registers(RuleCompiler *compiler, Pairs *live) {
    for (uint32_t number = 0; number < compiler->first_use.count; number++) {
        for (uint32_t at = compiler->first_use.items[number];
             at < compiler->last_use.items[number] && at + 1 < compiler->path.count; at++) {
            vector_push(compiler->scratch, live, (Pair){compiler->path.items[at], number});
        }
    }
    if (compiler->first_use.count > compiler->grammar->register_count) {
        compiler->grammar->register_count = compiler->first_use.count;
    }
}

static void add_predicate(RuleCompiler *compiler, CompiledRule *rule, ProgramId program) {
    Numbers *programs = &compiler->grammar->predicate_programs;
    rule->first_program = rule->predicate_count++ == 0 ? programs->count : rule->first_program;
    vector_push(compiler->arena, programs, program);
}

static const Term *with_tokens(RuleCompiler *compiler, const FlatRule *flat) {
    const Symbol feature = compiler->grammar->mapping->entry_feature;
    const Term *variable =
        open_word(flat->daughters) != NULL ? open_word(flat->daughters) : &token_variable;
    if (heap_find_feature(&compiler->graph->describer.matcher.heap, compiler->graph->mother,
                          feature) == NONE) {
        return flat->mother;
    }
    TermBuilder *both = &compiler->graph->terms;
    both->count = 0;
    term_open(both, TERM_BOTH, NO_SYMBOL);
    term_add(both, flat->mother);
    term_add(both, (Term[]){{TERM_STRUCTURE, 0, NO_SYMBOL, 4},
                            {TERM_VARIABLE, 0, NO_SYMBOL, 1},
                            {TERM_FEATURE, 0, feature, 2},
                            *variable});
    term_close(both, 0);
    return both->items;
}

/* The parts come in the order in which the combiner builds them. */
static void compile_rest_of_terms(RuleCompiler *compiler, const FlatRule *flat,
                                  CompiledRule *rule) {
    rule->mother = compile_category(
        compiler, takes_tokens(compiler, flat) ? with_tokens(compiler, flat) : flat->mother);
    rule->test = compile_variables(compiler, flat->test_variables);
    rule->appends = compile_variables(compiler, flat->appends);
    rule->shared = compile_variables(compiler, flat->shared);
    compiler->programs.ignores_types = true;
    for (const Term *predicate = flat->predicates == NULL ? NULL : flat->predicates + 1;
         predicate != NULL && predicate < term_after(flat->predicates);
         predicate = term_after(predicate)) {
        add_predicate(compiler, rule,
                      compile_term(compiler, lift_predicate(&compiler->lifter, predicate), NULL));
    }
    compiler->programs.ignores_types = false;
}

static void compile_rest_of_graph(RuleCompiler *compiler, CompiledRule *rule) {
    const RuleGraph *graph = compiler->graph;
    rule->mother = compile_graph(compiler, graph->mother);
    rule->test = compile_graph(compiler, graph->test);
    rule->appends = compile_graph(compiler, graph->appends);
    rule->shared = compile_graph(compiler, graph->shared);
    rule->own = compile_graph(compiler, graph->own);
    rule->predicate_count = 0;
    for (uint32_t i = 0; i < graph->predicates.count; i++) {
        add_predicate(compiler, rule, compile_graph(compiler, graph->predicates.items[i]));
    }
}

static void compile_restricted(RuleCompiler *compiler, const FlatRule *flat, CompiledRule rule,
                               Arena *scratch) {
    const Numbers *daughters = &compiler->graph->daughters;
    compiler->parts = rule_graph_survey(compiler->graph, scratch, &compiler->programs);
    begin_registers(compiler);
    for (; compiler->position < daughters->count; compiler->position++) {
        if (daughters->items[compiler->position] != NONE) {
            const Pair own = {
                compiler->path.items[compiler->position],
                compile_daughter(compiler, flat, daughters->items[compiler->position])};
            vector_push(compiler->scratch, &compiler->restricted_programs, own);
        }
    }
    compile_rest_of_graph(compiler, &rule);
    vector_push(compiler->scratch, &compiler->restricted_rules,
                (RestrictedRule){compiler->grammar->rules.count, rule});
}

/* An entry stays a description, since a lexicon would be too large with all its constraints. */
static bool begin_rule(RuleCompiler *compiler, const FlatRule *flat, Arena **scratch) {
    lifter_begin(&compiler->lifter, flat);
    begin_registers(compiler);
    compiler->carries = false;
    compiler->parts.heap = NULL;
    if (compiler->graph == NULL || flat->role == ROLE_PROMOTION) {
        return true;
    }
    if (!rule_graph_build(compiler->graph, flat)) {
        return false;
    }
    /* This can expand a node, so it comes before the shared ones are found. */
    compiler->needs = compiler->grammar->mrs == NULL || flat->is_helper || flat->mother == NULL
                          ? NULL
                          : rule_graph_needs(compiler->graph, compiler->arena, flat->declaration);
    if (!flat->declaration->is_entry ||
        (compiler->graph->has_defaults && !takes_tokens(compiler, flat))) {
        *scratch = arena_open(arena_context(compiler->arena));
        compiler->parts = rule_graph_survey(compiler->graph, *scratch, &compiler->programs);
    }
    return true;
}

static CompiledRule rule_outline(RuleCompiler *compiler, const FlatRule *flat) {
    const CompiledGrammar *grammar = compiler->grammar;
    const bool begins_with_word = flat->daughters->size > 1 && flat->daughters[1].kind == TERM_WORD;
    if (grammar->mrs != NULL && flat->predicates != NULL) {
        diagnose(
            arena_context(compiler->arena), flat->declaration->location,
            "this grammar has its meanings in its categories, so it has no predicates in braces");
    }
    return (CompiledRule){
        .declaration = flat->declaration,
        .predicates = grammar->mrs != NULL && !flat->is_helper ? compiler->needs
                      : flat->predicates != NULL ? term_copy(compiler->arena, flat->predicates)
                                                 : NULL,
        .score = flat->has_weight ? log(flat->weight) : 0,
        .key = mother_key(grammar, flat),
        .own = NONE,
        .first_word = begins_with_word ? flat->daughters[1].symbol : NO_SYMBOL,
        .is_helper = flat->is_helper,
        .is_promotion = flat->role == ROLE_PROMOTION,
        .is_spanning =
            !flat->is_helper && table_get(&compiler->spanning, flat->declaration->name, 0) != NONE,
        .is_parse_only = table_get(&compiler->parse_only, flat->declaration->name, 0) != NONE,
    };
}

static void compile_rule(RuleCompiler *compiler, const FlatRule *flat, uint32_t family,
                         uint32_t size) {
    Arena *scratch = NULL;
    if (!begin_rule(compiler, flat, &scratch)) {
        return;
    }
    CompiledRule rule = rule_outline(compiler, flat);
    compiler->grammar->has_spanning_rules |= rule.is_spanning;
    compiler->grammar->has_tests |= flat->test_variables != NULL || flat->appends != NULL;
    rule.family = family;
    rule.family_size = size;
    compile_daughters(compiler, flat);
    for (uint32_t i = 0; i < compiler->path.count; i++) {
        DottedRule *dotted = &compiler->grammar->dotted_rules.items[compiler->path.items[i]];
        dotted->is_spanning =
            rule.is_spanning &&
            (dotted->is_spanning || dotted->some_rule == compiler->grammar->rules.count);
    }
    rule.last_dotted = compiler->path.count == 0 ? DOTTED_ROOT : vector_last(&compiler->path);
    if (!is_from_graph(compiler)) {
        compile_rest_of_terms(compiler, flat, &rule);
    } else {
        compile_rest_of_graph(compiler, &rule);
    }
    rule.carries = compiler->carries;
    rule.is_bare = is_bare(compiler->grammar, flat->mother) && rule.test == NONE &&
                   rule.shared == NONE && rule.appends == NONE && rule.predicate_count == 0;
    end_registers(compiler, &compiler->live);
    if (is_from_graph(compiler) && !flat->declaration->is_entry && flat->role == ROLE_PHRASAL &&
        rule_graph_restrict(compiler->graph)) {
        compile_restricted(compiler, flat, rule, scratch);
    }
    if (compiler->graph != NULL) {
        end_registers(compiler, &compiler->restricted_live);
    }
    vector_push(compiler->arena, &compiler->grammar->rules, rule);
    arena_close(scratch);
}

static void compile_goals(RuleCompiler *compiler, const FlatGrammar *flat) {
    CompiledGrammar *grammar = compiler->grammar;
    vector_push(compiler->arena, &grammar->dotted_rules,
                (DottedRule){.parent = NONE, .is_bare = true});
    vector_push(compiler->arena, &grammar->dotted_rules, (DottedRule){.parent = DOTTED_ROOT});
    for (size_t side = 0; side < COUNT_OF(flat->goals); side++) {
        for (uint32_t i = 0; i < flat->goals[side].count; i++) {
            const FlatRule *goal = &flat->goals[side].items[i];
            Arena *scratch = NULL;
            if (begin_rule(compiler, goal, &scratch)) {
                DottedRule dotted = make_dotted(compiler, goal, goal->daughters + 1);
                dotted.key = name_use(grammar, term_name(flat->start)).category_key;
                dotted.is_bare &= flat->goals[0].count + flat->goals[1].count == 1;
                grammar->dotted_rules.items[DOTTED_GOAL] =
                    side + i == 0 ? dotted : grammar->dotted_rules.items[DOTTED_GOAL];
                vector_push(compiler->arena, &grammar->goals[side], dotted.program);
                end_registers(compiler, &compiler->live);
            }
            arena_close(scratch);
        }
    }
    if (grammar->has_open_names && flat->goals[1].count > 0) {
        grammar->dotted_rules.items[DOTTED_GOAL].key = KEY_ANY;
    }
    grammar->goals[1] = grammar->goals[flat->goals[1].count > 0];
    vector_push(compiler->arena, &grammar->rules,
                (CompiledRule){.last_dotted = DOTTED_GOAL,
                               .mother = NONE,
                               .test = NONE,
                               .shared = NONE,
                               .appends = NONE,
                               .own = NONE,
                               .is_helper = true,
                               .is_bare = true});
}

RuleCompiler *compile_rules(CompiledGrammar *grammar, Arena *arena, Arena *scratch,
                            const FlatGrammar *flat) {
    RuleCompiler *compiler = arena_new(scratch, RuleCompiler);
    *compiler = (RuleCompiler){
        .grammar = grammar,
        .arena = arena,
        .scratch = scratch,
        .lifter = {.grammar = grammar,
                   .builder = {.arena = scratch},
                   .name_variables = {.arena = scratch}},
        .programs = program_compiler_create(scratch, &grammar->store),
        .bare_programs = arena_array(scratch, uint32_t, grammar->keys.count),
        .dotted_after = {.arena = scratch},
        .arranged_steps = {.arena = scratch},
        .spanning = setting_names(scratch, &grammar->source->settings, SETTING_SPANNING),
        .parse_only = setting_names(scratch, &grammar->source->settings, SETTING_PARSE_ONLY),
    };
    if (grammar->store.types == NULL) {
        compiler->restrictor = restrictor_create(scratch, flat, grammar->has_open_names);
    } else {
        grammar->packing =
            packing_create(arena, grammar->store.types, &grammar->source->settings, grammar->mrs);
        compiler->graph = rule_graph_create(arena, scratch, grammar, &compiler->lifter);
    }
    vector_reserve(arena, &grammar->rules, flat->rules.count + 1);
    compile_goals(compiler, flat);
    for (uint32_t first = 0, size = 0; first < flat->rules.count; first += size) {
        const uint32_t family = grammar->rules.count;
        size = flat_family_size(&flat->rules, first);
        grammar->has_companions = grammar->has_companions || size > 1;
        for (uint32_t i = 0; i < size; i++) {
            compile_rule(compiler, &flat->rules.items[first + i], family, size);
        }
    }
    grammar->live_registers = index_build_sets(arena, &compiler->live, grammar->dotted_rules.count);
    const Types *types = grammar->store.types;
    if (grammar->mrs != NULL && grammar->mrs->path.count > 0) { /* which the goal looks at */
        const Symbol feature = grammar->mrs->path.items[0];
        vector_push(scratch, &compiler->asked, (Pair){feature_introducer(types, feature), feature});
    }
    if (types != NULL) {
        find_root_classes(arena, grammar->packing, types, &compiler->asked);
    }
    return compiler;
}

CompiledGrammar *restricted_twin(RuleCompiler *compiler) {
    Arena *arena = compiler->arena;
    if (compiler->restricted_rules.count == 0) {
        return NULL;
    }
    CompiledGrammar *twin = arena_copy(arena, compiler->grammar, sizeof *twin);
    twin->rules.items =
        arena_copy(arena, twin->rules.items, twin->rules.count * sizeof(CompiledRule));
    twin->dotted_rules.items =
        arena_copy(arena, twin->dotted_rules.items, twin->dotted_rules.count * sizeof(DottedRule));
    twin->live_registers =
        index_build_sets(arena, &compiler->restricted_live, twin->dotted_rules.count);
    for (uint32_t i = 0; i < compiler->restricted_rules.count; i++) {
        const RestrictedRule *own = &compiler->restricted_rules.items[i];
        const CompiledRule whole = twin->rules.items[own->number];
        twin->rules.items[own->number] = own->rule;
        twin->rules.items[own->number].rarest_symbol = whole.rarest_symbol;
        twin->rules.items[own->number].is_idiomatic = whole.is_idiomatic;
    }
    for (uint32_t i = 0; i < compiler->restricted_programs.count; i++) {
        const Pair own = compiler->restricted_programs.items[i];
        twin->dotted_rules.items[own.key].program = own.value;
    }
    return twin;
}
