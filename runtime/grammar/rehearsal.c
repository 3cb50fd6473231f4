/*
 * Finds the failures from which a grammar with types learns its quick check. It needs no sentences:
 * it takes a sample of the entries, and then tries each rule on categories at random, keeping what
 * it builds. After each round it learns, so the next one meets only the failures that are left.
 */
#include "runtime/base/random.h"
#include "runtime/grammar/compiled.h"
#include "runtime/grammar/type_tests.h"

/* The effort grows with the number of rules, since only a large grammar has long searches. */
enum {
    ROUNDS = 6,
    RULES_PER_TRY = 60,
    MOST_TRIES = 8,
    MOST_RULES = 1000,
    ENTRIES_PER_RULE = 2,
    FAILURES_PER_DAUGHTER = 3
};

typedef struct {
    NumberSlice snapshot;
    KeyId key;
    Signature signature;
} Sample;

typedef struct {
    Arena *arena;
    const CompiledGrammar *grammar;
    Matcher matcher;
    Random random;
    FailureLog *log;
    VECTOR(Sample) samples;
    Numbers *by_key; /* the samples that a daughter with this key can take; KEY_ANY has all */
    Interner snapshots;
    Numbers steps, snapshot;
} Rehearsal;

static Signature sign(const Rehearsal *rehearsal, const Heap *heap, Address term) {
    Signature signature = signature_open();
    type_tests_sign(rehearsal->grammar->quick_check.tests, heap, term, &signature);
    return signature;
}

/* Gives up on the rule if no sample fits. */
static bool find_daughter(Rehearsal *rehearsal, const DottedRule *dotted) {
    const CompiledGrammar *grammar = rehearsal->grammar;
    Heap *heap = &rehearsal->matcher.heap;
    const Address wanted = program_build(&rehearsal->matcher, program_of(grammar, dotted->program));
    const Numbers *candidates = &rehearsal->by_key[dotted->key];
    if (wanted == NONE || dotted->key >= grammar->first_word_key || rehearsal->samples.count == 0) {
        return wanted != NONE;
    }
    const Signature signature = sign(rehearsal, heap, wanted);
    const HeapMark mark = heap_mark(heap);
    const uint32_t count = candidates->count;
    const uint32_t first = count == 0 ? 0 : random_choice(&rehearsal->random, count);
    for (uint64_t i = 0, failures = 0; i < count && failures < FAILURES_PER_DAUGHTER; i++) {
        const Sample *sample =
            &rehearsal->samples.items[candidates->items[(first + i * 7919) % count]];
        if (!signatures_agree(&grammar->quick_check, &signature, &sample->signature)) {
            continue;
        }
        if (heap_unify(heap, wanted, snapshot_load(heap, sample->snapshot))) {
            return true;
        }
        heap_undo(heap, mark);
        failure_log_add(rehearsal->log, heap, wanted, snapshot_load(heap, sample->snapshot));
        heap_undo(heap, mark);
        failures++;
    }
    return false;
}

static void try_rule(Rehearsal *rehearsal, const CompiledRule *rule) {
    const CompiledGrammar *grammar = rehearsal->grammar;
    Heap *heap = &rehearsal->matcher.heap;
    heap_clear(heap);
    rehearsal->steps.count = 0;
    list_dotted_rules(rehearsal->arena, grammar, rule, &rehearsal->steps);
    for (uint32_t i = 0; i < rehearsal->steps.count; i++) {
        if (!find_daughter(rehearsal, &grammar->dotted_rules.items[rehearsal->steps.items[i]])) {
            return;
        }
    }
    Address mother = rule->mother == NONE
                         ? NONE
                         : program_build(&rehearsal->matcher, program_of(grammar, rule->mother));
    if (mother == NONE || !heap_is_acyclic(heap)) {
        return;
    }
    const Restriction restriction = {grammar->packing->hidden, .deletes = true};
    snapshot_take_restricted(heap, (NumberSlice){&mother, 1}, &restriction, &rehearsal->snapshot);
    const uint32_t number = intern_numbers(&rehearsal->snapshots, &rehearsal->snapshot);
    if (number == rehearsal->samples.count) {
        const Sample sample = {interned_numbers(&rehearsal->snapshots, number), rule->key,
                               sign(rehearsal, heap, mother)};
        vector_push(rehearsal->arena, &rehearsal->samples, sample);
        for (KeyId key = KEY_ANY; key < grammar->first_word_key; key++) {
            const bool has_key = key == KEY_ANY || key == rule->key ||
                                 (key < grammar->first_lexical_key && rule->key != KEY_ANY &&
                                  grammar->lexical_keys[key] == rule->key);
            numbers_append(rehearsal->arena, &rehearsal->by_key[key], &number, has_key);
        }
    }
}

/* Entries of one type are much alike, so the first of each comes before all others. */
static void sample_entries(Rehearsal *rehearsal, uint32_t most) {
    const CompiledGrammar *grammar = rehearsal->grammar;
    Table seen = {.arena = rehearsal->arena};
    Numbers entries[2] = {{0}};
    for (RuleId i = GOAL_RULE + 1; i < grammar->rules.count; i++) {
        const Rule *entry = grammar->rules.items[i].declaration;
        if (entry->is_entry) {
            uint32_t *known = table_at(&seen, term_name(entry->mother), 0);
            vector_push(rehearsal->arena, &entries[*known != NONE], i);
            *known = i;
        }
    }
    for (size_t kind = 0; kind < COUNT_OF(entries); kind++) {
        for (Numbers *left = &entries[kind]; left->count > 0 && most > 0; most--) {
            RuleId *chosen = &left->items[random_choice(&rehearsal->random, left->count)];
            try_rule(rehearsal, &grammar->rules.items[*chosen]);
            *chosen = vector_pop(left);
        }
    }
}

typedef struct {
    const CompiledGrammar *grammar;
    Arena *arena;
} RehearsalTask;

static void rehearse(void *data) {
    const RehearsalTask *task = data;
    const CompiledGrammar *grammar = task->grammar;
    Arena *scratch = arena_open(arena_context(task->arena));
    Rehearsal rehearsal = {scratch,
                           grammar,
                           matcher_create(scratch, &grammar->store, grammar->register_count),
                           .log = failure_log_create(scratch),
                           .by_key = arena_array(scratch, Numbers, grammar->keys.count),
                           .snapshots = {.arena = scratch}};
    Numbers rules = {0};
    for (RuleId i = GOAL_RULE; i < grammar->rules.count && rules.count < MOST_RULES; i++) {
        const CompiledRule *rule = &grammar->rules.items[i];
        numbers_append(scratch, &rules, &i,
                       i == GOAL_RULE || (!rule->declaration->is_entry && !rule->is_promotion));
    }
    sample_entries(&rehearsal, ENTRIES_PER_RULE * rules.count + 20);
    const uint32_t tries =
        rules.count / RULES_PER_TRY < MOST_TRIES ? 1 + rules.count / RULES_PER_TRY : MOST_TRIES;
    for (uint32_t round = 0; round < ROUNDS; round++) {
        for (uint32_t i = 0; i < (round < ROUNDS / 2 ? 1 : tries) * rules.count; i++) {
            try_rule(&rehearsal, &grammar->rules.items[rules.items[i % rules.count]]);
        }
        TypeTests *tests = grammar->quick_check.tests;
        type_tests_learn(task->arena, tests, rehearsal.log,
                         (MOST_TESTS - tests->tests.count) / (ROUNDS - round));
        for (Sample *sample = rehearsal.samples.items;
             sample < rehearsal.samples.items + rehearsal.samples.count && round + 1 < ROUNDS;
             sample++) {
            heap_clear(&rehearsal.matcher.heap);
            sample->signature = sign(&rehearsal, &rehearsal.matcher.heap,
                                     snapshot_load(&rehearsal.matcher.heap, sample->snapshot));
        }
    }
    arena_close(scratch);
}

/* A rule can make a term grow past the limits, and then the tests so far must do. */
void learn_type_tests(const CompiledGrammar *grammar, Arena *arena) {
    succeeds_within_share(arena_context(arena), 1, rehearse, &(RehearsalTask){grammar, arena});
}
