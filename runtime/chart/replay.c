#include "runtime/chart/replay.h"

#include "runtime/chart/combiner.h"
#include "runtime/chart/goals.h"

/* What a replayed edge hands to the one above it. */
typedef struct {
    Address category; /* NONE for a word, or where the rule is active */
    Numbers registers;
    Pendings companions;
} Played;

typedef struct {
    Arena *arena;
    const Analysis *analysis;
    Replay *replay;
    VECTOR(Played) stack;
    ProgramStore input_store;
    ProgramCompiler input_compiler;
    const GoalSolver *solver;
    Numbers goals;
    Pendings appends;
    Lenience *lenience;
    uint32_t position; /* of the edge at hand */
} Player;

static void bind_to_input(Player *player, Address predicate, uint32_t member) {
    const Analysis *analysis = player->analysis;
    const uint32_t program = program_compile(
        &player->input_compiler,
        without_open_parts(player->arena, analysis->grammar, analysis->predicates.items[member]),
        NULL);
    program_run(&player->replay->matcher, interned_numbers(&player->input_store.programs, program),
                predicate);
}

/* A part that fails half way would leave its later variables unset, so they become new ones. */
static Address build(Player *player, ProgramId number) {
    Matcher *matcher = &player->replay->matcher;
    const NumberSlice program = program_of(player->analysis->grammar, number);
    const Address built = program_build(matcher, program);
    if (built != NONE) {
        return built;
    }
    assert(player->lenience != NULL);
    player->lenience->meet(player->lenience, &matcher->heap, player->position, NONE, NONE);
    program_clear_registers(matcher, program);
    return heap_add_variable(&matcher->heap);
}

static void finish_rule(Player *player, const Outcome *outcome, Played *played) {
    const CompiledGrammar *grammar = player->analysis->grammar;
    const CompiledRule *rule = &grammar->rules.items[outcome->rule];
    Replay *replay = player->replay;
    Matcher *matcher = &replay->matcher;
    if (rule->mother != NONE) {
        played->category = build(player, rule->mother);
    }
    if (rule->test != NONE) {
        const Address test = build(player, rule->test);
        replay->edges[player->position].test = test;
        if (rule->declaration->solver != NULL && player->lenience == NULL) {
            player->solver = rule->declaration->solver;
            vector_push(player->arena, &player->goals, test);
        }
    }
    if (rule->appends != NONE) {
        add_appends(&matcher->heap, build(player, rule->appends), outcome->rule, &player->appends);
    }
    if (rule->shared != NONE) {
        const Address shared = build(player, rule->shared);
        vector_push(player->arena, &played->companions, pending_companion(rule, shared));
    }
    if (player->lenience != NULL) {
        return;
    }
    /* The whole list is made backwards. */
    vector_reserve(player->arena, &replay->predicates, rule->predicate_count);
    replay->predicates.count += rule->predicate_count;
    for (uint32_t i = 0; i < rule->predicate_count; i++) {
        const Address predicate = program_build(matcher, predicate_program(grammar, rule, i));
        replay->predicates.items[replay->predicates.count - 1 - i] = predicate;
        const uint32_t skipped =
            outcome->match_count < rule->predicate_count ? outcome->match_count : 0;
        const uint32_t member =
            outcome->matches == NONE
                ? NONE
                : player->analysis->matches.items[outcome->matches + skipped + i];
        if (member != NONE) {
            bind_to_input(player, predicate, member);
        }
    }
}

static void match_daughter(Player *player, const DottedRule *dotted, Played *played,
                           const Played *daughter) {
    const CompiledGrammar *grammar = player->analysis->grammar;
    Matcher *matcher = &player->replay->matcher;
    const NumberSlice live = index_get(&grammar->live_registers, dotted->parent);
    for (uint32_t i = 0; i < played->registers.count; i++) {
        matcher->registers[live.items[i]] = played->registers.items[i];
    }
    const bool is_plain_word = dotted->is_bare && dotted->key >= grammar->first_word_key;
    const bool is_goal = dotted == &grammar->dotted_rules.items[DOTTED_GOAL];
    const HeapMark mark = heap_mark(&matcher->heap);
    if (is_plain_word || daughter->category == NONE ||
        (is_goal && match_start(matcher, grammar, player->analysis->kind, daughter->category))) {
        /* That is all. */
    } else if (player->lenience != NULL) {
        heap_undo(&matcher->heap, mark);
        player->lenience->meet(player->lenience, &matcher->heap, player->position,
                               build(player, dotted->program), daughter->category);
    } else {
        const bool holds =
            program_run(matcher, program_of(grammar, dotted->program), daughter->category);
        assert(holds); /* as it did in the chart */
        (void)holds;
    }
    const uint32_t boundary = played->companions.count;
    for (uint32_t i = 0; i < daughter->companions.count; i++) {
        vector_push(player->arena, &played->companions, daughter->companions.items[i]);
    }
    pair_companions(grammar, &matcher->heap, &played->companions, boundary);
}

static Played play_edge(Player *player, const Edge *edge) {
    const CompiledGrammar *grammar = player->analysis->grammar;
    Played played = edge->tail_count == 2 ? vector_pop(&player->stack) : (Played){.category = NONE};
    if (edge->label == NONE) {
        const Leaf leaf = leaf_of_edge(player->analysis, edge);
        player->stack.count -= edge->tail_count > 0; /* the rest of an entry's words */
        return (Played){.category =
                            add_leaf_category(&player->replay->matcher.heap, grammar, &leaf)};
    }
    const Outcome *outcome = &player->analysis->outcomes.items[edge->label];
    if (edge->tail_count > 0) {
        const Played daughter = vector_pop(&player->stack);
        match_daughter(player, &grammar->dotted_rules.items[outcome->dotted], &played, &daughter);
    }
    played.registers.count = 0;
    if (outcome->rule != NONE) {
        finish_rule(player, outcome, &played);
        return played;
    }
    const NumberSlice live = index_get(&grammar->live_registers, outcome->dotted);
    for (uint32_t i = 0; i < live.count; i++) {
        vector_push(player->arena, &played.registers,
                    player->replay->matcher.registers[live.items[i]]);
    }
    return played;
}

Replay *replay_derivation(Arena *arena, const Analysis *analysis, Derivation derivation,
                          Lenience *lenience) {
    const CompiledGrammar *grammar = analysis->grammar;
    Replay *replay = arena_new(arena, Replay);
    replay->matcher = matcher_create(arena, &grammar->store, grammar->register_count);
    replay->matcher.restricts = lenience != NULL;
    replay->edges = arena_array(arena, ReplayedEdge, derivation.count);
    Player player = {arena, analysis, replay, .input_store = program_store_create(arena),
                     .lenience = lenience};
    player.input_compiler = program_compiler_create(arena, &player.input_store);
    Played top = {.category = NONE};
    vector_reserve(arena, &player.stack, 2);
    /* Backwards, each edge comes after its tails, and its first tail is on top. */
    for (uint32_t i = derivation.count; i > 0; i--) {
        player.position = i - 1;
        replay->edges[i - 1].test = NONE;
        top = play_edge(&player, &analysis->forest->edges[derivation.items[i - 1]]);
        replay->edges[i - 1].mother = top.category;
        vector_push(arena, &player.stack, top);
    }
    solve_appends(&replay->matcher.heap, &player.appends, bits_create(arena, player.appends.count),
                  &(Numbers){0});
    if (player.solver != NULL) {
        solve_goals(player.solver, &replay->matcher.heap,
                    (NumberSlice){player.goals.items, player.goals.count}, true);
    }
    numbers_reverse(&replay->predicates);
    replay->outside = top.registers;
    if (top.category != NONE) {
        vector_push(arena, &replay->outside, top.category);
    }
    for (uint32_t i = 0; i < player.appends.count; i++) {
        vector_push(arena, &replay->outside, player.appends.items[i].term);
    }
    for (uint32_t i = 0; i < top.companions.count; i++) {
        vector_push(arena, &replay->outside, top.companions.items[i].term);
    }
    return replay;
}
