#include "runtime/chart/combiner.h"

#include "runtime/chart/mrs.h"
#include "runtime/grammar/rule_graph.h"
#include "runtime/term/description.h"
#include "runtime/term/reader.h"

Combiner *combiner_create(Arena *arena, Arena *result_arena, Analysis *analysis, Input *input,
                          const SearchOptions *options, Precision precision) {
    const CompiledGrammar *grammar = analysis->grammar;
    if (grammar->restricted != NULL && precision.is_coarse) {
        grammar = grammar->restricted;
    }
    Combiner *combiner = arena_new(arena, Combiner);
    *combiner = (Combiner){
        .context = arena_context(arena),
        .arena = arena,
        .result_arena = result_arena,
        .grammar = grammar,
        .options = options,
        .analysis = analysis,
        .input = input,
        .precision = precision,
        .known_ranges = {.arena = arena},
        .matcher = matcher_create(arena, &grammar->store, grammar->register_count),
        .outcome = {.dotted = DOTTED_ROOT, .rule = NONE},
        .match_forms = {.arena = arena},
    };
    combiner->matcher.ignored = options->ignored;
    combiner->matcher.restricts = (options->filters & FILTER_RESTRICTOR) != 0;
    combiner->packing = combiner->matcher.restricts ? grammar->packing : NULL;
    input->longest = options->longest;
    if ((options->filters & FILTER_LEFT_CORNER) != 0) {
        combiner->live_dotted = grammar->reachable_dotted;
        combiner->live_rules = grammar->reachable_rules;
    }
    combiner_take_memo(combiner);
    vector_push(arena, &combiner->ranges, (Range){0, 0});
    return combiner;
}

static uint32_t add_signature(Combiner *combiner, const Heap *heap, Address term) {
    if ((combiner->options->filters & FILTER_QUICK_CHECK) == 0) {
        return OPEN_SIGNATURE;
    }
    const Signature signature = signature_of(&combiner->grammar->quick_check, heap, term,
                                             combiner->input->kind == INPUT_MEANING);
    return intern(&combiner->memo->signatures, &signature, sizeof signature);
}

static bool is_snapshot(const Combiner *combiner, uint32_t term) {
    return term >= combiner->grammar->keys.count;
}

uint32_t combiner_state(Combiner *combiner, uint32_t dotted, uint32_t term, uint32_t key) {
    uint32_t *number =
        table_at(&combiner->memo->state_numbers, dotted != NONE ? dotted : NONE - key, term);
    if (*number == NONE) {
        State state = {dotted, term, key, OPEN_SIGNATURE, NO_SYMBOL};
        if (dotted == NONE && is_snapshot(combiner, term)) {
            Heap view = combiner->matcher.heap; /* which has the sets of atoms */
            view.cells = snapshot_view(view.types, combiner_snapshot(combiner, term)).cells;
            state.signature = add_signature(combiner, &view, 0);
        }
        *number = combiner->memo->states.count;
        vector_push(combiner->memo->arena, &combiner->memo->states, state);
    }
    return *number;
}

/* Returns the address of the first of the term's own roots, and appends what it owes. */
static Address load_snapshot(Combiner *combiner, uint32_t term, uint32_t own_roots) {
    Heap *heap = &combiner->matcher.heap;
    const NumberSlice snapshot = combiner_snapshot(combiner, term);
    const Address first = snapshot_load(heap, snapshot);
    pendings_load(heap, first + own_roots, first + snapshot.items[0], &combiner->pendings);
    return first;
}

static uint32_t term_of(const Combiner *combiner, uint32_t state) {
    return state == NONE ? EMPTY_TERM : combiner->memo->states.items[state].term;
}

static void load_registers(Combiner *combiner, uint32_t before) {
    heap_clear(&combiner->matcher.heap);
    combiner->pendings.count = 0;
    if (term_of(combiner, before) == EMPTY_TERM) {
        return;
    }
    const State *state = &combiner->memo->states.items[before];
    const NumberSlice live = index_get(&combiner->grammar->live_registers, state->dotted);
    const Address first = load_snapshot(combiner, state->term, live.count);
    for (uint32_t i = 0; i < live.count; i++) {
        combiner->matcher.registers[live.items[i]] = first + i;
    }
}

static Address load_category(Combiner *combiner, uint32_t term) {
    if (is_snapshot(combiner, term)) {
        return load_snapshot(combiner, term, 1);
    }
    Heap *heap = &combiner->matcher.heap;
    const Address header = heap_add(heap, make_header(OPEN_ARITY, 0));
    heap_add(heap, make_cell(CELL_ATOM, combiner->grammar->keys.items[term]));
    return header;
}

/* A category with an MRS shares so much that it cannot be spelt out. */
static const Term *read_category(Combiner *combiner, Address category, Arena *arena) {
    Arena *scratch = arena_open(arena_context(arena));
    TermBuilder builder = {.arena = scratch};
    TermReader reader = term_reader_create(&combiner->matcher.heap, &builder);
    reader.is_brief = true;
    if (combiner->grammar->mrs != NULL) {
        reader.shared = heap_find_shared(&combiner->matcher.heap, scratch, &category, 1);
    }
    term_read(&reader, category);
    const Term *term = term_copy(arena, builder.items);
    arena_close(scratch);
    return term;
}

const Term *combiner_category(Combiner *combiner, uint32_t state, Arena *arena) {
    load_registers(combiner, NONE);
    return read_category(combiner,
                         load_category(combiner, combiner->memo->states.items[state].term), arena);
}

static uint32_t wanted_signature(Combiner *combiner, uint32_t dotted, uint32_t before) {
    const CompiledGrammar *grammar = combiner->grammar;
    if (dotted == DOTTED_ROOT || grammar->dotted_rules.items[dotted].is_bare) {
        return OPEN_SIGNATURE;
    }
    load_registers(combiner, before);
    const DottedId parent = grammar->dotted_rules.items[dotted].parent;
    if (before == NONE && parent != DOTTED_ROOT &&
        program_build(&combiner->matcher,
                      program_of(grammar, grammar->dotted_rules.items[parent].program)) == NONE) {
        return OPEN_SIGNATURE;
    }
    const Address wanted = program_build(
        &combiner->matcher, program_of(grammar, grammar->dotted_rules.items[dotted].program));
    return wanted == NONE ? OPEN_SIGNATURE
                          : add_signature(combiner, &combiner->matcher.heap, wanted);
}

const Expectation *combiner_expectation(Combiner *combiner, uint32_t dotted, uint32_t before) {
    uint32_t *number = table_at(&combiner->memo->expectation_numbers, dotted, before);
    if (*number == NONE) {
        const Expectation expectation = {combiner->memo->expectations.count, dotted, before,
                                         wanted_signature(combiner, dotted, before)};
        vector_push(combiner->memo->arena, &combiner->memo->expectations, expectation);
        *number = expectation.number;
    }
    return &combiner->memo->expectations.items[*number];
}

static NumberSlice keep_list(Memo *memo, uint32_t *number, const Numbers *list) {
    const NumberSlice kept = {
        arena_copy(memo->arena, list->items, list->count * sizeof *list->items), list->count};
    vector_push(memo->arena, &memo->lists, kept);
    *number = memo->lists.count - 1;
    return kept;
}

/* Pairs of a first dotted rule, and the signature of its first or second daughter with this key. */
static NumberSlice list_daughters(Combiner *combiner, KeyId key, bool is_second) {
    const CompiledGrammar *grammar = combiner->grammar;
    uint32_t *known = table_at(&combiner->memo->list_numbers, NONE, 2 * key + is_second);
    if (*known != NONE) {
        return combiner->memo->lists.items[*known];
    }
    const NumberSlice all = is_second ? numbers_slice(&grammar->waiting_dotted)
                                      : index_get(&grammar->first_dotted, key);
    Numbers pairs = {0};
    for (const DottedId *first = all.items; first != vector_end(&all); first++) {
        const NumberSlice steps =
            is_second ? index_get(&grammar->children, *first) : (NumberSlice){first, 1};
        for (const DottedId *step = steps.items; step != vector_end(&steps); step++) {
            if (grammar->dotted_rules.items[*step].key == key &&
                (combiner->live_dotted == NULL || bits_has(combiner->live_dotted, *step))) {
                const uint32_t pair[] = {*first,
                                         combiner_expectation(combiner, *step, NONE)->signature};
                numbers_append(combiner->arena, &pairs, pair, 2);
            }
        }
    }
    return keep_list(combiner->memo, known, &pairs);
}

static NumberSlice list_rules(Combiner *combiner, KeyId key, SignatureId signature,
                              bool is_second) {
    Memo *memo = combiner->memo;
    const uint32_t known = table_get(&memo->list_numbers, signature, 2 * key + is_second);
    if (known != NONE) {
        return memo->lists.items[known];
    }
    const NumberSlice pairs = list_daughters(combiner, key, is_second);
    const Signature own = *combiner_signature(combiner, signature);
    Numbers *found = &combiner->labels;
    found->count = 0;
    for (uint32_t i = 0; i < pairs.count; i += 2) {
        if (signatures_agree(&combiner->grammar->quick_check, &own,
                             combiner_signature(combiner, pairs.items[i + 1]))) {
            vector_push(combiner->arena, found, pairs.items[i]);
        }
    }
    return keep_list(memo, table_at(&memo->list_numbers, signature, 2 * key + is_second), found);
}

NumberSlice combiner_openings(Combiner *combiner, KeyId key, SignatureId signature) {
    return list_rules(combiner, key, signature, false);
}

NumberSlice combiner_rules_before(Combiner *combiner, StateId state) {
    const State own = combiner->memo->states.items[state];
    return list_rules(combiner, own.key, own.signature, true);
}

bool combiner_subsumes(Combiner *combiner, StateId general, StateId specific) {
    const State *first = &combiner->memo->states.items[general];
    const State *second = &combiner->memo->states.items[specific];
    if (first->key != second->key || !is_snapshot(combiner, first->term) ||
        !is_snapshot(combiner, second->term)) {
        return false;
    }
    uint32_t *known = table_at(&combiner->memo->subsumptions, general, specific);
    if (*known == NONE) {
        *known =
            snapshot_subsumes(&combiner->matcher.heap, combiner_snapshot(combiner, first->term),
                              combiner_snapshot(combiner, second->term));
    }
    return *known == true;
}

bool match_start(Matcher *matcher, const CompiledGrammar *grammar, InputKind kind,
                 Address category) {
    const Numbers *programs = &grammar->goals[kind == INPUT_MEANING];
    const HeapMark mark = heap_mark(&matcher->heap);
    for (uint32_t i = 0; i < programs->count; i++) {
        heap_undo(&matcher->heap, mark);
        if (program_run(matcher, program_of(grammar, programs->items[i]), category)) {
            if (grammar->mrs != NULL) { /* as in ACE, the start adds nothing to an MRS */
                heap_undo(&matcher->heap, mark);
            }
            return true;
        }
    }
    return false;
}

static bool match_daughter(Combiner *combiner, const DottedRule *dotted, uint32_t daughter) {
    const State *state = &combiner->memo->states.items[daughter];
    if (dotted->is_bare && (!is_snapshot(combiner, state->term) || state->word != NO_SYMBOL)) {
        return state->key == dotted->key;
    }
    const uint32_t boundary = combiner->pendings.count;
    const Address category = load_category(combiner, state->term);
    combiner->mother = category; /* which the goal looks at */
    return (dotted == &combiner->grammar->dotted_rules.items[DOTTED_GOAL]
                ? match_start(&combiner->matcher, combiner->grammar, combiner->input->kind,
                              category)
                : program_run(&combiner->matcher, program_of(combiner->grammar, dotted->program),
                              category)) &&
           (combiner->pendings.count == 0 ||
            pair_companions(combiner->grammar, &combiner->matcher.heap, &combiner->pendings,
                            boundary));
}

static void begin_outcome(Combiner *combiner, uint32_t dotted, uint32_t rule) {
    combiner->outcome = (Outcome){.dotted = dotted, .rule = rule, .matches = NONE, .stuck = NONE};
    combiner->roots.count = 0;
}

/* Rules without arguments leave the heap empty, and need no more than this. */
static void add_bare_outcome(Combiner *combiner, uint32_t dotted, uint32_t key) {
    combiner->outcome.state = combiner_state(combiner, dotted, key, key);
    vector_push(combiner->result_arena, &combiner->analysis->outcomes, combiner->outcome);
}

static bool has_live_child(const Combiner *combiner, uint32_t dotted) {
    const NumberSlice children = index_get(&combiner->grammar->children, dotted);
    for (uint32_t i = 0; i < children.count; i++) {
        if (combiner->live_dotted == NULL || bits_has(combiner->live_dotted, children.items[i])) {
            return true;
        }
    }
    return false;
}

static void continue_rules(Combiner *combiner, uint32_t dotted) {
    Heap *heap = &combiner->matcher.heap;
    begin_outcome(combiner, dotted, NONE);
    if (heap->cells.count == 0) {
        add_bare_outcome(combiner, dotted, EMPTY_TERM);
        return;
    }
    const NumberSlice live = index_get(&combiner->grammar->live_registers, dotted);
    for (uint32_t i = 0; i < live.count; i++) {
        vector_push(combiner->arena, &combiner->roots, combiner->matcher.registers[live.items[i]]);
    }
    settle(combiner);
}

static Address build(Combiner *combiner, uint32_t program) {
    return program_build(&combiner->matcher, program_of(combiner->grammar, program));
}

/* Builds all that the rule has besides its daughters. Returns false if that fails to unify. */
static bool build_rule(Combiner *combiner, uint32_t number) {
    const CompiledRule *rule = &combiner->grammar->rules.items[number];
    if (number != GOAL_RULE) {
        combiner->mother = build(combiner, rule->mother);
        if (combiner->mother == NONE) {
            return false;
        }
        vector_push(combiner->arena, &combiner->roots, combiner->mother);
    }
    if (rule->test != NONE) {
        const Pending test = {PENDING_TEST, number, 0, build(combiner, rule->test)};
        vector_push(combiner->arena, &combiner->pendings, test);
        combiner->pendings.count -= combiner->options->ignores_tests;
    }
    if (rule->appends != NONE) {
        const Address appends = build(combiner, rule->appends);
        if (appends == NONE) {
            return false;
        }
        add_appends(&combiner->matcher.heap, appends, number, &combiner->pendings);
    }
    if (rule->shared != NONE) {
        const Pending part = pending_companion(rule, build(combiner, rule->shared));
        vector_push(combiner->arena, &combiner->pendings, part);
    }
    bool is_built = true;
    for (uint32_t i = 0; i < combiner->pendings.count; i++) {
        is_built = is_built && combiner->pendings.items[i].term != NONE;
    }
    combiner->predicates.count = 0;
    for (uint32_t i = 0; i < rule->predicate_count && is_built; i++) {
        const Address predicate =
            program_build(&combiner->matcher, predicate_program(combiner->grammar, rule, i));
        vector_push(combiner->arena, &combiner->predicates, predicate);
        is_built = predicate != NONE;
    }
    return is_built;
}

static void complete_rule(Combiner *combiner, uint32_t number) {
    const CompiledRule *rule = &combiner->grammar->rules.items[number];
    begin_outcome(combiner, rule->last_dotted, number);
    combiner->outcome.is_spanning = rule->is_spanning;
    if (rule->is_bare && combiner->matcher.heap.cells.count == 0) {
        add_bare_outcome(combiner, NONE, rule->key);
        return;
    }
    combiner->is_passing |= rule->is_idiomatic;
    if ((rule->is_idiomatic && combiner->idioms.count == 0) || !build_rule(combiner, number)) {
        return;
    }
    const bool has_idioms = tracks_idioms(combiner) && number != GOAL_RULE;
    const Address own = rule->own != NONE && (has_idioms || combiner->input->mrs != NULL)
                            ? build(combiner, rule->own)
                            : NONE;
    if (has_idioms && !mrs_note_idioms(combiner, own)) {
        return;
    }
    if (combiner->input->mrs != NULL) {
        mrs_say(combiner, own);
    } else if (combiner->input->kind == INPUT_MEANING && rule->predicate_count > 0) {
        say_predicates(combiner);
    } else {
        settle(combiner);
    }
}

/* Nothing need be unified. Without types, only the key changes. */
static void promote(Combiner *combiner, DottedId dotted, RuleId rule, StateId daughter) {
    const State lexical = combiner->memo->states.items[daughter];
    const KeyId key = combiner->grammar->rules.items[rule].key;
    begin_outcome(combiner, dotted, rule);
    if (combiner->packing != NULL && is_snapshot(combiner, lexical.term)) {
        combiner->mother = load_category(combiner, lexical.term);
        vector_push(combiner->arena, &combiner->roots, combiner->mother);
        settle(combiner);
        return;
    }
    State state = {NONE, is_snapshot(combiner, lexical.term) ? lexical.term : key, key,
                   lexical.signature, NO_SYMBOL};
    StateId *number = table_at(&combiner->memo->state_numbers, NONE - key, state.term);
    if (*number == NONE) {
        *number = combiner->memo->states.count;
        vector_push(combiner->memo->arena, &combiner->memo->states, state);
    }
    combiner->outcome.state = *number;
    vector_push(combiner->result_arena, &combiner->analysis->outcomes, combiner->outcome);
}

static void add_outcomes(Combiner *combiner, uint32_t dotted) {
    Heap *heap = &combiner->matcher.heap;
    const HeapMark mark = heap_mark(heap);
    const uint32_t pending_count = combiner->pendings.count;
    const Doubts doubts = heap->doubts;
    if (dotted != DOTTED_ROOT && has_live_child(combiner, dotted)) {
        continue_rules(combiner, dotted);
    }
    const NumberSlice rules = index_get(&combiner->grammar->completions, dotted);
    for (uint32_t i = 0; i < rules.count; i++) {
        if (combiner->live_rules == NULL || bits_has(combiner->live_rules, rules.items[i])) {
            heap_undo(heap, mark);
            heap->doubts = doubts;
            combiner->pendings.count = pending_count;
            complete_rule(combiner, rules.items[i]);
        }
    }
}

Range combine(Combiner *combiner, uint32_t dotted, uint32_t before, uint32_t daughter) {
    return combine_expected(combiner, combiner_expectation(combiner, dotted, before)->number,
                            daughter);
}

static void work_out(Combiner *combiner, ExpectationId expectation, StateId daughter) {
    const uint32_t dotted = combiner->memo->expectations.items[expectation].dotted;
    begin_outcome(combiner, dotted, NONE);
    load_registers(combiner, combiner->memo->expectations.items[expectation].before);
    combiner->matcher.heap.doubts = 0;
    const RuleId rule = combiner->grammar->dotted_rules.items[dotted].some_rule;
    if (combiner->grammar->rules.items[rule].is_promotion) {
        promote(combiner, dotted, rule, daughter);
    } else if (dotted == DOTTED_ROOT ||
               match_daughter(combiner, &combiner->grammar->dotted_rules.items[dotted], daughter)) {
        add_outcomes(combiner, dotted);
    }
    spend_steps(combiner->context, &combiner->steps, 10 + combiner->matcher.heap.cells.count);
}

/* Adds the outcomes to the analysis, from the memo if an earlier parse has left them there. */
static void recall(Combiner *combiner, ExpectationId expectation, StateId daughter) {
    Memo *memo = combiner->memo;
    Analysis *analysis = combiner->analysis;
    uint32_t *number = table_at(&memo->result_numbers, expectation, daughter);
    if (*number != NONE) {
        const MemoResult *result = &memo->results.items[*number];
        for (uint32_t i = 0; i < result->outcomes.count; i++) {
            vector_push(combiner->result_arena, &analysis->outcomes,
                        memo->outcomes.items[result->outcomes.first + i]);
        }
        spend_steps(combiner->context, &combiner->steps, result->steps);
        return;
    }
    const uint64_t steps = combiner->steps;
    const uint32_t first = analysis->outcomes.count;
    combiner->is_passing = false;
    work_out(combiner, expectation, daughter);
    if (!combiner->is_passing) {
        *number = memo->results.count;
        vector_push(memo->arena, &memo->results,
                    (MemoResult){{memo->outcomes.count, analysis->outcomes.count - first},
                                 (uint32_t)(combiner->steps - steps)});
        for (OutcomeId i = first; i < analysis->outcomes.count; i++) {
            vector_push(memo->arena, &memo->outcomes, analysis->outcomes.items[i]);
        }
    }
}

Range combine_expected(Combiner *combiner, uint32_t expectation, uint32_t daughter) {
    uint32_t *known = table_at(&combiner->known_ranges, expectation, daughter);
    if (*known != NONE) {
        return combiner->ranges.items[*known];
    }
    const uint32_t first = combiner->analysis->outcomes.count;
    const uint64_t steps = combiner->steps;
    (combiner->memo->is_lasting && !tracks_idioms(combiner) ? recall : work_out)(
        combiner, expectation, daughter);
    const Range range = {first, combiner->analysis->outcomes.count - first};
    if (combiner->options->costs != NULL) {
        const DottedId dotted = combiner->memo->expectations.items[expectation].dotted;
        RuleCost *cost =
            &combiner->options->costs[combiner->grammar->dotted_rules.items[dotted].some_rule];
        *cost = (RuleCost){cost->steps + combiner->steps - steps, cost->tries + 1,
                           cost->successes + (range.count > 0), cost->uses};
    }
    *known = range.count == 0 ? 0 : combiner->ranges.count;
    if (range.count > 0) {
        vector_push(combiner->arena, &combiner->ranges, range);
    }
    return range;
}

/* Zero if there is no clash, and NONE if there are too many. */
static uint32_t match_forgivingly(Combiner *combiner, DottedId dotted, StateId daughter,
                                  uint32_t most) {
    Heap *heap = &combiner->matcher.heap;
    HeapClashes clashes = {0};
    const Address wanted = build(combiner, combiner->grammar->dotted_rules.items[dotted].program);
    combiner->mother = load_category(combiner, term_of(combiner, daughter));
    if (wanted == NONE ||
        !heap_unify_forgivingly(heap, wanted, combiner->mother, &clashes, most / PENALTY_VALUES)) {
        return NONE;
    }
    uint32_t penalty = 0;
    for (uint32_t i = 0; i < clashes.count; i++) {
        penalty += clash_penalty(heap, clashes.items[i].cells);
    }
    return penalty;
}

Range combine_forgivingly(Combiner *combiner, ExpectationId expectation, StateId daughter,
                          uint32_t most) {
    const Expectation own = combiner->memo->expectations.items[expectation];
    Analysis *analysis = combiner->analysis;
    if (combine_expected(combiner, expectation, daughter).count > 0 ||
        combiner->grammar->dotted_rules.items[own.dotted].is_bare) {
        return (Range){0, 0};
    }
    Range range = {analysis->outcomes.count, 0};
    load_registers(combiner, own.before);
    const uint32_t penalty = match_forgivingly(combiner, own.dotted, daughter, most);
    spend_steps(combiner->context, &combiner->steps, 10 + combiner->matcher.heap.cells.count);
    if (penalty > 0 && penalty <= most) {
        add_outcomes(combiner, own.dotted);
        for (; range.first + range.count < analysis->outcomes.count; range.count++) {
            analysis->outcomes.items[range.first + range.count].penalty = (uint8_t)penalty;
        }
    }
    if (range.count > 0 && own.dotted == DOTTED_GOAL) {
        *table_at(&combiner->known_ranges, expectation, daughter) = combiner->ranges.count;
        vector_push(combiner->arena, &combiner->ranges, range);
    }
    return range;
}

Address add_leaf_category(Heap *heap, const CompiledGrammar *grammar, const Leaf *leaf) {
    Address value =
        leaf->tokens.count > 0 ? snapshot_load(heap, leaf->tokens)
        : grammar->mapping != NULL && !is_affix_word(&grammar->spelling, leaf->word)
            ? heap_add_variable(heap)
        : leaf->is_open
            ? heap_add(heap, make_cell(CELL_ATOM, string_symbol(arena_context(heap->arena),
                                                                heap->types, leaf->word)))
            : NONE;
    return leaf->is_open ? heap_add_structure(heap, SYMBOL_ANY_WORD, &value, 1) : value;
}

uint32_t combiner_leaf(Combiner *combiner, const Leaf *leaf) {
    const CompiledGrammar *grammar = combiner->grammar;
    const uint32_t key = name_use(grammar, leaf->is_open ? SYMBOL_ANY_WORD : leaf->word).word_key;
    if (key == KEY_ANY) {
        return NONE;
    }
    uint32_t term = key;
    load_registers(combiner, NONE);
    combiner->mother = add_leaf_category(&combiner->matcher.heap, grammar, leaf);
    if (combiner->mother != NONE) {
        take_snapshot(combiner, (NumberSlice){&combiner->mother, 1}, false);
        term =
            grammar->keys.count + intern_numbers(&combiner->memo->snapshots, &combiner->snapshot);
    }
    const uint32_t state = combiner_state(combiner, NONE, term, key);
    combiner->memo->states.items[state].word = leaf->word;
    const NumberSlice steps = index_get(&grammar->first_dotted, key);
    for (uint32_t i = 0; leaf->is_open && i < steps.count; i++) {
        if (combine(combiner, steps.items[i], NONE, state).count > 0) {
            vector_push(combiner->result_arena, &combiner->analysis->open_words, leaf->word);
            return state;
        }
    }
    return leaf->is_open ? NONE : state;
}

uint32_t combiner_word(Combiner *combiner, Symbol word) {
    const Leaf leaf = leaf_of_word(combiner->grammar, word);
    return combiner_leaf(combiner, &leaf);
}

const Term *combiner_explain(Combiner *combiner, uint32_t dotted, uint32_t before,
                             uint32_t daughter, Arena *arena, const char **clash) {
    const DottedRule *own = &combiner->grammar->dotted_rules.items[dotted];
    load_registers(combiner, before);
    if (match_daughter(combiner, own, daughter)) {
        return NULL;
    }
    *clash =
        own->is_bare ? NULL : describe_last_clash(arena, &combiner->matcher.heap, combiner->mother);
    load_registers(combiner, before);
    const Address wanted = build(combiner, own->program);
    if (wanted == NONE || !heap_is_acyclic(&combiner->matcher.heap)) {
        return NULL;
    }
    /* With an MRS it would fill pages, and the clash says enough. */
    const Term open = {TERM_VARIABLE, 0, NO_SYMBOL, 1};
    return combiner->grammar->mrs != NULL && *clash != NULL
               ? term_copy(arena, &open)
               : read_category(combiner, wanted, arena);
}
