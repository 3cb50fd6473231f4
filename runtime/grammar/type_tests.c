#include "runtime/grammar/type_tests.h"

enum { LONGEST_PATH = 16, PARTS_PER_FAILURE = 1500 };

/* These follow the features, and the types. */
#define LIST_PART(position) (NONE - 4 + (position))
enum { EMPTY_KIND, CELL_KIND, LIST_KINDS };

void type_tests_add_rows(Arena *arena, TypeTests *tests) {
    const size_t count = (size_t)tests->types->count + LIST_KINDS;
    tests->rows = arena_allocate(arena, count * sizeof(TestBits));
    tests->has_row = bits_create(arena, count);
}

TypeTests *type_tests_create(Arena *arena, const Types *types) {
    TypeTests *tests = arena_new(arena, TypeTests);
    tests->types = types;
    type_tests_add_rows(arena, tests);
    vector_push(arena, &tests->paths, (TestedPath){.last_part = NONE});
    memset(&tests->paths.items[0].others, 0xFF, sizeof(TestBits));
    return tests;
}

static TypeId kind_of_name(const Types *types, Symbol name) {
    return name == SYMBOL_EMPTY_LIST ? types->count + EMPTY_KIND : atom_type(types, name);
}

/* TOP_TYPE for a choice, and for a structure without a type that is no list. */
static inline TypeId kind_of_value(const Heap *heap, Address value) {
    const Cell cell = heap->cells.items[value];
    if (cell_tag(cell) == CELL_HEADER) {
        return heap_name(heap, value) == SYMBOL_LIST_CELL ? heap->types->count + CELL_KIND
                                                          : TOP_TYPE;
    }
    return cell_symbol(cell) != NO_SYMBOL ? kind_of_name(heap->types, cell_symbol(cell))
                                          : cell_type(heap->types, cell);
}

/* Bit 0 says that the value can be of the tested kind, and bit 1 that it can be of another. */
static uint64_t run_test(const Types *types, TypeId value, TypeId tested) {
    if (value >= types->count && tested >= types->count) {
        return value == tested ? 1 : 2;
    }
    const TypeId list = types->list != NONE ? types->list : TOP_TYPE;
    const TypeId own = value < types->count ? value : list;
    const TypeId bound = type_meet(types, own, tested < types->count ? tested : list);
    return bound == NONE ? 2 : bound == own && tested < types->count ? 1 : 3;
}

static const TestBits *row_of(const TypeTests *tests, TypeId kind) {
    TestBits *row = &tests->rows[kind];
    if (bits_add(tests->has_row, kind)) {
        memset(row, 0xFF, sizeof *row);
        for (uint32_t i = 0; i < tests->tests.count; i++) {
            row->words[i / 32] ^= (3 ^ run_test(tests->types, kind, tests->tests.items[i].value))
                                  << i % 32 * 2;
        }
    }
    return row;
}

static void sign(const TypeTests *tests, const TestedPath *path, const Heap *heap, Address value,
                 Signature *signature);

static void sign_node(const TypeTests *tests, const TestedPath *path, const Heap *heap,
                      Address node, Signature *signature) {
    const NumberSlice features = heap->types->items[node_type(heap->cells.items[node])].features;
    uint32_t at = 0;
    for (uint32_t next = path->first_child; next != 0; next = path->next_sibling) {
        path = &tests->paths.items[next];
        while (at < features.count && features.items[at] < path->last_part) {
            at++;
        }
        if (at < features.count && features.items[at] == path->last_part) {
            sign(tests, path, heap, node + 1 + at, signature);
        }
    }
}

static void sign(const TypeTests *tests, const TestedPath *path, const Heap *heap, Address value,
                 Signature *signature) {
    value = heap_resolve(heap, value);
    const Cell cell = heap->cells.items[value];
    const TypeId kind = kind_of_value(heap, value);
    TestBits own = *row_of(tests, kind);
    if (cell_tag(cell) == CELL_CHOICE) {
        const NumberSlice members = heap_choices(heap, cell);
        own = (TestBits){{0}};
        for (uint32_t i = 0; i < members.count * SIGNATURE_WORDS; i++) {
            own.words[i % SIGNATURE_WORDS] |=
                row_of(tests, kind_of_name(heap->types, members.items[i / SIGNATURE_WORDS]))
                    ->words[i % SIGNATURE_WORDS];
        }
    }
    for (int i = 0; i < SIGNATURE_WORDS; i++) {
        signature->words[i] &= own.words[i] | path->others.words[i];
    }
    if (path->first_child == 0) {
        return;
    }
    if (cell_tag(cell) == CELL_NODE) {
        sign_node(tests, path, heap, value, signature);
    } else if (cell_tag(cell) == CELL_TYPE && heap->types->items[kind].constraint.count > 0) {
        const Heap constraint = type_constraint(heap->types, kind);
        Heap view = *heap; /* which has the sets of atoms */
        view.cells = constraint.cells;
        sign_node(tests, path, &view, CONSTRAINT_ROOT, signature);
    }
    for (uint32_t next = path->first_child; next != 0 && kind == heap->types->count + CELL_KIND;
         next = tests->paths.items[next].next_sibling) {
        const TestedPath *part = &tests->paths.items[next];
        if (part->last_part >= LIST_PART(2)) {
            sign(tests, part, heap, value + part->last_part - LIST_PART(0), signature);
        }
    }
}

void type_tests_sign(const TypeTests *tests, const Heap *heap, Address term, Signature *signature) {
    sign(tests, tests->paths.items, heap, term, signature);
}

uint32_t count_conflicts(const TypeTests *tests, const Signature *left, const Signature *right) {
    uint32_t paths[MOST_TESTS];
    uint32_t count = 0;
    for (uint32_t i = 0; i < tests->tests.count; i++) {
        paths[count] = tests->tests.items[i].key;
        count += ((left->words[i / 32] & right->words[i / 32]) >> i % 32 * 2 & 3) == 0;
    }
    return numbers_make_set(paths, count);
}

struct FailureLog {
    Arena *arena;
    Pairs paths; /* each its parent and its last part; the first is the empty path */
    Table path_numbers;
    Pairs candidates; /* each a path and a kind */
    Table candidate_numbers;
    Pairs catches; /* a failure, and a candidate that catches it */
    uint32_t failure_count, parts_left;
    uint32_t parts[LONGEST_PATH]; /* of the path at hand */
};

FailureLog *failure_log_create(Arena *arena) {
    FailureLog *log = arena_new(arena, FailureLog);
    *log = (FailureLog){arena, .path_numbers = {.arena = arena},
                        .candidate_numbers = {.arena = arena}};
    vector_push(arena, &log->paths, (Pair){NONE, NONE});
    return log;
}

static uint32_t number_of(FailureLog *log, Table *numbers, Pairs *known, Pair pair) {
    uint32_t *number = table_at(numbers, pair.key, pair.value);
    if (*number == NONE) {
        *number = known->count;
        vector_push(log->arena, known, pair);
    }
    return *number;
}

static void add_candidate(FailureLog *log, uint32_t length, TypeId kind) {
    uint32_t path = 0;
    for (uint32_t i = 0; i < length; i++) {
        path = number_of(log, &log->path_numbers, &log->paths, (Pair){path, log->parts[i]});
    }
    const uint32_t candidate =
        number_of(log, &log->candidate_numbers, &log->candidates, (Pair){path, kind});
    vector_push(log->arena, &log->catches, (Pair){log->failure_count, candidate});
}

/* The most general supertype that excludes the other value catches the most. */
static void add_candidates(FailureLog *log, const Types *types, uint32_t length, TypeId own,
                           TypeId other) {
    for (TypeId next = own; next != NONE;) {
        add_candidate(log, length, next);
        const NumberSlice parents =
            next < types->count ? types->items[next].parents : (NumberSlice){0};
        next = NONE;
        for (uint32_t i = 0; i < parents.count && next == NONE; i++) {
            next = run_test(types, other, parents.items[i]) == 2 ? parents.items[i] : NONE;
        }
    }
}

/* A choice is tested by its members, so only the other side gives a candidate. */
static bool excludes(const Heap *heap, Address value, TypeId kind) {
    const Cell cell = heap->cells.items[value];
    const NumberSlice members =
        cell_tag(cell) == CELL_CHOICE ? heap_choices(heap, cell) : (NumberSlice){0};
    uint64_t bits = members.count > 0 ? 0 : run_test(heap->types, kind_of_value(heap, value), kind);
    for (uint32_t i = 0; i < members.count; i++) {
        bits |= run_test(heap->types, kind_of_name(heap->types, members.items[i]), kind);
    }
    return bits == 2;
}

static void find_clashes(FailureLog *log, Heap *heap, Address left, Address right,
                         uint32_t length) {
    const Address values[] = {heap_resolve(heap, left), heap_resolve(heap, right)};
    const Cell cells[] = {heap->cells.items[values[0]], heap->cells.items[values[1]]};
    const TypeId kinds[] = {kind_of_value(heap, values[0]), kind_of_value(heap, values[1])};
    const Types *types = heap->types;
    bool clashes = false;
    for (size_t side = 0; side < 2 && cells[0] != cells[1]; side++) {
        if (excludes(heap, values[1 - side], kinds[side])) {
            add_candidates(log, types, length, kinds[side], kinds[1 - side]);
            clashes = true;
        }
    }
    if (clashes || length == LONGEST_PATH ||
        (!is_structure(cells[0]) &&
         (cells[0] == cells[1] || (!is_structure(cells[1]) && length > LONGEST_PATH / 2)))) {
        return;
    }
    for (uint32_t i = 2; i < 4 && kinds[0] == types->count + CELL_KIND && kinds[1] == kinds[0];
         i++) {
        log->parts[length] = LIST_PART(i);
        find_clashes(log, heap, values[0] + i, values[1] + i, length + 1);
    }
    const NumberSlice features =
        kinds[0] < types->count ? types->items[kinds[0]].features : (NumberSlice){0};
    for (uint32_t i = 0; i < features.count && log->parts_left > 0; i++) {
        const Address other = heap_find_feature(heap, values[1], features.items[i]);
        const Address own =
            other == NONE ? NONE : heap_find_feature(heap, values[0], features.items[i]);
        log->parts_left--;
        if (own != NONE) {
            log->parts[length] = features.items[i];
            find_clashes(log, heap, own, other, length + 1);
        }
    }
}

void failure_log_add(FailureLog *log, Heap *heap, Address left, Address right) {
    log->parts_left = PARTS_PER_FAILURE;
    find_clashes(log, heap, left, right, 0);
    log->failure_count++;
}

static uint32_t keep_path(Arena *arena, TypeTests *tests, const FailureLog *log, uint32_t logged) {
    if (logged == 0) {
        return 0;
    }
    const Pair own = log->paths.items[logged];
    const uint32_t parent = keep_path(arena, tests, log, own.key);
    vector_reserve(arena, &tests->paths, 1);
    TestedPath *paths = tests->paths.items;
    uint32_t *link = &paths[parent].first_child;
    while (*link != 0 && paths[*link].last_part < own.value) {
        link = &paths[*link].next_sibling;
    }
    if (*link == 0 || paths[*link].last_part != own.value) {
        paths[tests->paths.count] = (TestedPath){own.value, .next_sibling = *link};
        memset(&paths[tests->paths.count].others, 0xFF, sizeof(TestBits));
        *link = tests->paths.count++;
    }
    return *link;
}

void type_tests_learn(Arena *arena, TypeTests *tests, FailureLog *log, uint32_t most) {
    const Index candidates = index_build(log->arena, &log->catches, log->failure_count);
    uint32_t *counts = arena_array(log->arena, uint32_t, log->candidates.count + 1);
    for (Pair *catch = log->catches.items; catch != vector_end(&log->catches); catch ++) {
        counts[catch->value]++;
        *catch = (Pair){catch->value, catch->key};
    }
    const Index failures = index_build(log->arena, &log->catches, log->candidates.count);
    uint64_t *is_caught = bits_create(log->arena, log->failure_count);
    for (; most > 0 && tests->tests.count < MOST_TESTS; most--) {
        uint32_t best = 0;
        for (uint32_t i = 0; i < log->candidates.count; i++) {
            best = counts[i] >= counts[best] ? i : best;
        }
        if (counts[best] < 2) {
            break;
        }
        const uint32_t path = keep_path(arena, tests, log, log->candidates.items[best].key);
        tests->paths.items[path].others.words[tests->tests.count / 32] ^=
            UINT64_C(3) << tests->tests.count % 32 * 2;
        vector_push(arena, &tests->tests, (Pair){path, log->candidates.items[best].value});
        const NumberSlice caught = index_get(&failures, best);
        for (uint32_t i = 0; i < caught.count; i++) {
            const NumberSlice others = index_get(
                &candidates, bits_add(is_caught, caught.items[i]) ? caught.items[i] : NONE);
            for (uint32_t j = 0; j < others.count; j++) {
                counts[others.items[j]]--;
            }
        }
    }
    memset(tests->has_row, 0,
           (((size_t)tests->types->count + LIST_KINDS) / 64 + 1) * sizeof(uint64_t));
    log->catches.count = log->failure_count = 0;
}
