#include "runtime/language/word_sets.h"

#include <stdlib.h>
#include <string.h>

enum { STEPS_PER_STATE = 60, STEPS_PER_ARC = 6 };

typedef enum { CONCATENATE, UNION, DIFFERENCE, OPERATION_COUNT } Operation;

struct WordChoice {
    const Pair *next, *end; /* words, each with the set that follows it */
};

struct WordSets {
    Arena *arena;
    Context *context;
    const Index *classes;
    Interner states; /* each is its arcs: pairs of a class and a set, sorted by class */
    Table results[OPERATION_COUNT];
    Numbers stack;
    Table size_numbers, word_numbers;
    VECTOR(const mp_int *) sizes;
    VECTOR(struct WordChoice) word_lists;
    mp_int *scratch;
    uint64_t *steps;
};

WordSets *word_sets_create(Arena *arena, const Index *classes, uint64_t *steps) {
    WordSets *sets = arena_new(arena, WordSets);
    *sets = (WordSets){
        .arena = arena,
        .context = arena_context(arena),
        .classes = classes,
        .states = {.arena = arena},
        .results = {{.arena = arena}, {.arena = arena}, {.arena = arena}},
        .size_numbers = {.arena = arena},
        .word_numbers = {.arena = arena},
        .scratch = integers_create(arena, 3),
    };
    sets->steps = steps;
    intern(&sets->states, "", 0);
    intern(&sets->states, "", 1); /* no arcs either, but not the same */
    return sets;
}

static NumberSlice arcs_of(const WordSets *sets, WordSet set) {
    return interned_numbers(&sets->states, set);
}

WordSet word_set_of_class(WordSets *sets, uint32_t class) {
    const uint32_t arc[] = {class, ONLY_EMPTY_SENTENCE};
    return intern(&sets->states, arc, sizeof arc);
}

static WordSet apply(WordSets *sets, Operation operation, WordSet left, WordSet right);

static void add_arc(WordSets *sets, uint32_t class, WordSet target) {
    if (target != NO_SENTENCES) {
        vector_push(sets->arena, &sets->stack, class);
        vector_push(sets->arena, &sets->stack, target);
    }
}

static void add_arcs(WordSets *sets, Operation operation, WordSet left, WordSet right) {
    const NumberSlice first = arcs_of(sets, left);
    const NumberSlice second =
        operation == CONCATENATE ? (NumberSlice){NULL, 0} : arcs_of(sets, right);
    spend_steps(sets->context, sets->steps,
                STEPS_PER_STATE + STEPS_PER_ARC * (uint64_t)(first.count + second.count) / 2);
    for (uint32_t i = 0, j = 0; i < first.count || j < second.count;) {
        const bool takes_first =
            j == second.count || (i < first.count && first.items[i] <= second.items[j]);
        const uint32_t class = takes_first ? first.items[i] : second.items[j];
        const bool takes_second = j < second.count && second.items[j] == class;
        const WordSet own = takes_first ? first.items[i + 1] : NO_SENTENCES;
        const WordSet other = operation == CONCATENATE ? right
                              : takes_second           ? second.items[j + 1]
                                                       : NO_SENTENCES;
        add_arc(sets, class, apply(sets, operation, own, other));
        i += takes_first ? 2 : 0;
        j += takes_second ? 2 : 0;
    }
}

/* Returns NONE where the answer needs the arcs. */
static WordSet answer_at_once(Operation operation, WordSet left, WordSet right) {
    if (left == NO_SENTENCES || right == NO_SENTENCES) {
        return operation == CONCATENATE ? NO_SENTENCES : operation == UNION ? left + right : left;
    }
    if (operation == CONCATENATE) {
        return left == ONLY_EMPTY_SENTENCE ? right : right == ONLY_EMPTY_SENTENCE ? left : NONE;
    }
    return left != right ? NONE : operation == UNION ? left : NO_SENTENCES;
}

static WordSet apply(WordSets *sets, Operation operation, WordSet left, WordSet right) {
    WordSet result = answer_at_once(operation, left, right);
    if (result != NONE) {
        return result;
    }
    if (operation == UNION && left > right) {
        return apply(sets, UNION, right, left);
    }
    result = table_get(&sets->results[operation], left, right);
    if (result == NONE) {
        const uint32_t mark = sets->stack.count;
        vector_reserve(sets->arena, &sets->stack, 1);
        add_arcs(sets, operation, left, right);
        result = intern(&sets->states, sets->stack.items + mark,
                        (sets->stack.count - mark) * sizeof(uint32_t));
        sets->stack.count = mark;
        *table_at(&sets->results[operation], left, right) = result;
    }
    return result;
}

WordSet word_set_concatenate(WordSets *sets, WordSet left, WordSet right) {
    return apply(sets, CONCATENATE, left, right);
}

WordSet word_set_union(WordSets *sets, WordSet left, WordSet right) {
    return apply(sets, UNION, left, right);
}

/* Joining in pairs keeps the automata in between small. */
WordSet word_sets_unite(WordSets *sets, Numbers *parts) {
    if (parts->count == 0) {
        return NO_SENTENCES;
    }
    uint32_t count = numbers_make_set(parts->items, parts->count);
    for (; count > 1; count = (count + 1) / 2) {
        for (uint32_t i = 0; i < count; i += 2) {
            parts->items[i / 2] = word_set_union(
                sets, parts->items[i], i + 1 < count ? parts->items[i + 1] : NO_SENTENCES);
        }
    }
    return parts->items[0];
}

WordSet word_set_difference(WordSets *sets, WordSet left, WordSet right) {
    return apply(sets, DIFFERENCE, left, right);
}

/* The number of sentences that begin with the arc. It lasts until the next call. */
static const mp_int *arc_size(WordSets *sets, const uint32_t *arc) {
    const mp_int *after = word_set_size(sets, arc[1]);
    integer_check(sets->context,
                  mp_mul_d(after, index_get(sets->classes, arc[0]).count, sets->scratch),
                  sets->scratch);
    return sets->scratch;
}

const mp_int *word_set_size(WordSets *sets, WordSet set) {
    const uint32_t known = table_get(&sets->size_numbers, set, 0);
    if (known != NONE) {
        return sets->sizes.items[known];
    }
    mp_int *size = integers_create(sets->arena, 1);
    const NumberSlice arcs = arcs_of(sets, set);
    mp_set(size, set == ONLY_EMPTY_SENTENCE);
    for (uint32_t i = 0; i < arcs.count; i += 2) {
        integer_check(sets->context, mp_add(size, arc_size(sets, arcs.items + i), size), size);
    }
    vector_push(sets->arena, &sets->sizes, size);
    *table_at(&sets->size_numbers, set, 0) = sets->sizes.count - 1;
    return size;
}

/* If the rank is past the part, this takes the part's size off it and returns true. */
static bool skips(const WordSets *sets, mp_int *rank, const mp_int *part) {
    if (mp_cmp(rank, part) == MP_LT) {
        return false;
    }
    integer_check(sets->context, mp_sub(rank, part, rank), rank);
    return true;
}

static void draw_rank(const WordSets *sets, mp_int *rank, const mp_int *total, Random *random) {
    mp_zero(rank);
    for (int bits = mp_count_bits(total) + 64; bits > 0; bits -= 16) {
        integer_check(sets->context, mp_mul_2d(rank, 16, rank), rank);
        integer_check(sets->context, mp_add_d(rank, random_choice(random, 1U << 16), rank), rank);
    }
    integer_check(sets->context, mp_mod(rank, total, rank), rank);
}

const Term *word_sets_sample(WordSets *sets, Arena *arena, NumberSlice choices, Random *random) {
    mp_int *rank = sets->scratch + 1;
    mp_int *total = sets->scratch + 2;
    mp_zero(total);
    for (uint32_t i = 0; i < choices.count; i++) {
        integer_check(sets->context, mp_add(total, word_set_size(sets, choices.items[i]), total),
                      total);
    }
    draw_rank(sets, rank, total, random);
    const WordSet *chosen = choices.items;
    while (skips(sets, rank, word_set_size(sets, *chosen))) {
        chosen++;
    }
    TermBuilder sentence = {.arena = arena};
    term_open(&sentence, TERM_SEQUENCE, NO_SYMBOL);
    for (WordSet set = *chosen; set != ONLY_EMPTY_SENTENCE;) {
        const uint32_t *arc = arcs_of(sets, set).items;
        while (skips(sets, rank, arc_size(sets, arc))) {
            arc += 2;
        }
        const NumberSlice words = index_get(sets->classes, arc[0]);
        mp_digit place = 0;
        integer_check(sets->context, mp_div_d(rank, words.count, rank, &place), rank);
        term_add_leaf(&sentence, TERM_WORD, words.items[place]);
        set = arc[1];
    }
    term_close(&sentence, 0);
    return sentence.items;
}

static int compare_words(const void *left, const void *right, void *context) {
    return strcmp(symbol_text(context, ((const Pair *)left)->key),
                  symbol_text(context, ((const Pair *)right)->key));
}

static struct WordChoice list_words(WordSets *sets, WordSet set, bool is_one_per_class) {
    uint32_t *known = table_at(&sets->word_numbers, set, is_one_per_class);
    if (*known == NONE) {
        const NumberSlice arcs = arcs_of(sets, set);
        Pairs words = {0};
        vector_reserve(sets->arena, &words, arcs.count / 2);
        for (uint32_t i = 0; i < arcs.count; i += 2) {
            const NumberSlice members = index_get(sets->classes, arcs.items[i]);
            for (uint32_t j = 0; j < (is_one_per_class ? 1 : members.count); j++) {
                vector_push(sets->arena, &words, (Pair){members.items[j], arcs.items[i + 1]});
            }
        }
        stable_sort_with(words.items, words.count, sizeof(Pair), compare_words, sets->context);
        vector_push(sets->arena, &sets->word_lists,
                    (struct WordChoice){words.items, words.items + words.count});
        *known = sets->word_lists.count - 1;
    }
    return sets->word_lists.items[*known];
}

WordSetCursor word_set_cursor(WordSets *sets, WordSet set, bool is_one_per_class) {
    WordSetCursor cursor = {sets, is_one_per_class, set, {0}, {.arena = sets->arena}};
    term_open(&cursor.sentence, TERM_SEQUENCE, NO_SYMBOL);
    return cursor;
}

bool word_set_is_exhausted(const WordSetCursor *cursor) {
    for (uint32_t i = 0; i < cursor->choices.count; i++) {
        if (cursor->choices.items[i].next + 1 != cursor->choices.items[i].end) {
            return false;
        }
    }
    return cursor->first == NO_SENTENCES;
}

const Term *word_set_next(WordSetCursor *cursor) {
    while (cursor->choices.count > 0 &&
           ++vector_last(&cursor->choices).next == vector_last(&cursor->choices).end) {
        cursor->choices.count--;
    }
    WordSet rest =
        cursor->choices.count > 0 ? vector_last(&cursor->choices).next->value : cursor->first;
    cursor->first = NO_SENTENCES;
    if (rest == NO_SENTENCES) {
        return NULL;
    }
    for (; rest != ONLY_EMPTY_SENTENCE; rest = vector_last(&cursor->choices).next->value) {
        const struct WordChoice choice = list_words(cursor->sets, rest, cursor->is_one_per_class);
        vector_push(cursor->sets->arena, &cursor->choices, choice);
    }
    cursor->sentence.count = 1;
    for (uint32_t i = 0; i < cursor->choices.count; i++) {
        term_add_leaf(&cursor->sentence, TERM_WORD, cursor->choices.items[i].next->key);
    }
    term_close(&cursor->sentence, 0);
    return cursor->sentence.items;
}
