#include "runtime/term/term.h"

#include <stdlib.h>
#include <string.h>

uint32_t term_child_count(const Term *term) {
    uint32_t count = 0;
    for_each_child (child, term) {
        count++;
    }
    return count;
}

const Term *term_child(const Term *term, uint32_t position) {
    const Term *child = term + 1;
    for (; position > 0; position--) {
        child = term_after(child);
    }
    return child;
}

bool term_equal(const Term *left, const Term *right) {
    return left->size == right->size && memcmp(left, right, left->size * sizeof *left) == 0;
}

int term_compare(const Context *context, const Term *left, const Term *right) {
    for (uint32_t i = 0; i < left->size && i < right->size; i++) {
        if (left[i].kind != right[i].kind) {
            return left[i].kind < right[i].kind ? -1 : 1;
        }
        if (left[i].symbol != right[i].symbol) {
            return strcmp(symbol_text(context, left[i].symbol),
                          symbol_text(context, right[i].symbol));
        }
    }
    if (left->size != right->size) {
        return left->size < right->size ? -1 : 1;
    }
    return memcmp(left, right, left->size * sizeof *left);
}

static int compare_for_sorting(const void *left, const void *right, void *context) {
    return term_compare(context, *(const Term *const *)left, *(const Term *const *)right);
}

void terms_sort(Arena *arena, const Term **terms, uint32_t count) {
    if (count > 1) {
        stable_sort_with(terms, count, sizeof *terms, compare_for_sorting, arena_context(arena));
    }
}

Symbol term_name(const Term *term) {
    if (term->kind == TERM_CONSTANT) {
        return term->symbol;
    }
    if (term->kind == TERM_STRUCTURE) {
        return term_name(term + 1);
    }
    if (term->kind == TERM_BOTH) {
        for_each_child (part, term) {
            const Symbol name = term_name(part);
            if (name != NO_SYMBOL) {
                return name;
            }
        }
    }
    return NO_SYMBOL;
}

static const Term *find_part(const Term *term, TermKind kind, Symbol symbol) {
    if (term->kind != TERM_STRUCTURE && term->kind != TERM_BOTH) {
        return NULL;
    }
    for_each_child (part, term) {
        if (part->kind == kind && part->symbol == symbol) {
            return part;
        }
        const Term *found = term->kind == TERM_BOTH ? find_part(part, kind, symbol) : NULL;
        if (found != NULL) {
            return found;
        }
    }
    return NULL;
}

const Term *term_arguments(const Term *term) {
    return find_part(term, TERM_ARGUMENTS, NO_SYMBOL);
}

const Term *term_feature(const Term *term, Symbol feature) {
    const Term *found = find_part(term, TERM_FEATURE, feature);
    return found == NULL ? NULL : found + 1;
}

bool term_is_ground(const Term *term) {
    for_each_node (node, term) {
        /* `[num=sg]` has no name, which is not the same as having an unknown one. */
        const bool is_absent_name = node > term && node[-1].kind == TERM_STRUCTURE &&
                                    node[-1].size > 2 && node[1].kind == TERM_FEATURE &&
                                    node->symbol == NO_SYMBOL;
        if ((node->kind == TERM_VARIABLE && !is_absent_name) || node->kind == TERM_CHOICE ||
            node->kind == TERM_BOTH) {
            return false;
        }
    }
    return true;
}

Symbol term_repeated_feature(const Term *term) {
    Symbol previous = NO_SYMBOL;
    for_each_child (part, term) {
        if (part->kind == TERM_FEATURE && part->symbol == previous && previous != NO_SYMBOL) {
            return previous;
        }
        previous = part->kind == TERM_FEATURE ? part->symbol : NO_SYMBOL;
        /* Merging paths can repeat a feature further down. */
        const Term *value = previous == NO_SYMBOL       ? part
                            : part[1].kind == TERM_BOTH ? term_after(part + 2)
                                                        : part + 1;
        if (previous != NO_SYMBOL && value < term_after(part) && term_is_nameless(value)) {
            const Symbol inner = term_repeated_feature(value);
            if (inner != NO_SYMBOL) {
                return inner;
            }
        }
    }
    return NO_SYMBOL;
}

void count_variables(Table *uses, const Term *term) {
    if (term == NULL) {
        return;
    }
    for_each_node (node, term) {
        if (node->kind == TERM_VARIABLE && node->symbol != NO_SYMBOL) {
            uint32_t *count = table_at(uses, node->symbol, 0);
            *count = *count == NONE ? 1 : *count + 1;
        }
    }
}

uint32_t term_open(TermBuilder *builder, TermKind kind, Symbol symbol) {
    vector_push(builder->arena, builder, (Term){(uint16_t)kind, 0, symbol, 1});
    return builder->count - 1;
}

uint32_t term_open_like(TermBuilder *builder, const Term *model) {
    const uint32_t mark = term_open(builder, model->kind, model->symbol);
    builder->items[mark].flags = model->flags;
    return mark;
}

void term_close(TermBuilder *builder, uint32_t mark) {
    builder->items[mark].size = builder->count - mark;
}

void term_add_leaf(TermBuilder *builder, TermKind kind, Symbol symbol) {
    term_open(builder, kind, symbol);
}

static void add_nodes(TermBuilder *builder, const Term *nodes, uint32_t count) {
    vector_reserve(builder->arena, builder, count);
    memcpy(builder->items + builder->count, nodes, count * sizeof *nodes);
    builder->count += count;
}

void term_add(TermBuilder *builder, const Term *term) {
    add_nodes(builder, term, term->size);
}

void term_add_children(TermBuilder *builder, const Term *term) {
    add_nodes(builder, term + 1, term->size - 1);
}

static bool is_unordered(const Term *parent, const Term *child) {
    return parent->kind == TERM_CHOICE || child->kind == TERM_FEATURE;
}

static bool have_one_feature(const Term *left, const Term *right) {
    return left->kind == TERM_FEATURE && right->kind == TERM_FEATURE &&
           left->symbol == right->symbol;
}

static bool is_sorted(const Context *context, const Term *term) {
    const Term *previous = NULL;
    for_each_child (child, term) {
        if (previous != NULL &&
            (have_one_feature(previous, child) || term_compare(context, previous, child) >= 0)) {
            return false;
        }
        previous = is_unordered(term, child) ? child : NULL;
    }
    return true;
}

/* Adds one feature for several of one name. Two values that are no paths stay apart, as an error.
 */
static void add_merged(TermBuilder *builder, const Term *const *features, uint32_t count) {
    const Term *named = NULL;
    bool can_merge = count > 1;
    for (uint32_t i = 0; i < count && can_merge; i++) {
        can_merge = term_is_nameless(features[i] + 1) || named == NULL;
        named = term_is_nameless(features[i] + 1) ? named : features[i];
    }
    for (uint32_t i = 0; i < count && !can_merge; i++) {
        term_add(builder, features[i]);
    }
    if (!can_merge) {
        return;
    }
    const uint32_t feature = term_open_like(builder, named != NULL ? named : features[0]);
    const uint32_t both = term_open(builder, TERM_BOTH, NO_SYMBOL);
    if (named != NULL) {
        term_add(builder, named + 1);
    }
    const uint32_t paths = term_open(builder, TERM_STRUCTURE, NO_SYMBOL);
    term_add_leaf(builder, TERM_VARIABLE, NO_SYMBOL);
    for (uint32_t i = 0; i < count; i++) {
        if (features[i] != named) {
            add_nodes(builder, features[i] + 3, features[i]->size - 3);
        }
    }
    term_close_sorted(builder, paths);
    named != NULL ? term_close(builder, both) : term_dissolve(builder, both);
    term_close(builder, feature);
}

void term_close_sorted(TermBuilder *builder, uint32_t mark) {
    Context *context = arena_context(builder->arena);
    term_close(builder, mark);
    if (is_sorted(context, &builder->items[mark])) {
        return;
    }
    Arena *scratch = arena_open(context);
    const Term *original = term_copy(scratch, &builder->items[mark]);
    Terms unordered = {0};
    builder->count = mark + 1;
    for_each_child (child, original) {
        if (is_unordered(original, child)) {
            vector_push(scratch, &unordered, child);
        } else {
            term_add(builder, child);
        }
    }
    terms_sort(scratch, unordered.items, unordered.count);
    for (uint32_t first = 0, end = 1; first < unordered.count; first = end++) {
        const Term **same = unordered.items + first;
        uint32_t count = 1;
        for (; end < unordered.count && (have_one_feature(*same, unordered.items[end]) ||
                                         term_equal(*same, unordered.items[end]));
             end++) {
            same[count] = unordered.items[end];
            count += !term_equal(same[count - 1], same[count]);
        }
        add_merged(builder, same, count);
    }
    term_close(builder, mark);
    arena_close(scratch);
}

void term_dissolve(TermBuilder *builder, uint32_t mark) {
    builder->count--;
    memmove(builder->items + mark, builder->items + mark + 1,
            (builder->count - mark) * sizeof(Term));
}

void term_drop_single_choice(TermBuilder *builder, uint32_t mark) {
    const Term *choice = &builder->items[mark];
    if (choice->flags != TERM_NEGATED && choice->size > 1 && choice->size == choice[1].size + 1) {
        term_dissolve(builder, mark);
    }
}

void term_add_words(TermBuilder *builder, Slice text) {
    Context *context = arena_context(builder->arena);
    for (Slice word; slice_next_word(&text, &word);) {
        term_add_leaf(builder, TERM_WORD, symbol_intern(context, word.start, word.length));
    }
}

const Term *term_of_words(Arena *arena, Slice text, Location start) {
    TermBuilder builder = {.arena = arena};
    term_open(&builder, TERM_SEQUENCE, NO_SYMBOL);
    term_add_words(&builder, normalise(arena, text, start));
    term_close(&builder, 0);
    return builder.items;
}

const Term *term_of_text(Arena *arena, Slice text, Location start) {
    Term *words = (Term *)term_of_words(arena, text, start);
    words->flags = TERM_RAW;
    return words;
}

const Term *term_copy(Arena *arena, const Term *term) {
    return arena_copy(arena, term, term->size * sizeof *term);
}
