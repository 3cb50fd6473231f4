#include "runtime/grammar/type_tests.h"

#include "runtime/base/queue.h"

#include <string.h>

enum {
    BITS = 8,
    SLOTS = SIGNATURE_WORDS * 8,
    LONGEST_PATH = 10,
    LONGEST_TYPED_PATH = 14,
    PARTS_PER_TERM = 2000, /* shared parts are visited each time, so a walk needs a bound */
    IS_FEATURE = 1 << 30,
};

typedef struct Path {
    uint32_t parent, first_child, next_sibling; /* 0 for none; siblings are in order */
    uint32_t last_part;                         /* an argument's position, or a feature */
    uint32_t slot;                              /* its byte in a signature, or NONE */
    uint32_t index_slot;                        /* likewise, among its indices */
    uint32_t label_count;
    Symbol names[BITS]; /* the first to be seen have a bit each */
    uint32_t counts[BITS];
    bool is_asked; /* some daughter has it */
} Path;

struct PathSurvey {
    Arena *arena;
    VECTOR(Path) paths;
    Table children;
    uint32_t parts_left;
    const Types *types;
    bool is_daughter;
};

static uint32_t bit_of(const Path *path, Symbol name) {
    for (uint32_t bit = 0; bit < BITS; bit++) {
        if (path->names[bit] == name) {
            return bit;
        }
    }
    return (uint32_t)(hash_mix(0, name) >> 40) % BITS;
}

PathSurvey *path_survey_create(Arena *arena, const Types *types) {
    PathSurvey *survey = arena_new(arena, PathSurvey);
    *survey = (PathSurvey){.arena = arena, .children = {.arena = arena}, .types = types};
    vector_push(arena, &survey->paths, (Path){.slot = NONE, .index_slot = NONE});
    return survey;
}

static void count_name(Path *path, Symbol name) {
    for (uint32_t bit = 0; bit < BITS && path->names[bit] != name; bit++) {
        if (path->names[bit] == NO_SYMBOL) {
            path->names[bit] = name;
            break;
        }
    }
    path->counts[bit_of(path, name)]++;
}

static void survey_parts(PathSurvey *survey, const Heap *heap, Address term, uint32_t parent,
                         uint32_t length) {
    const Address header = heap_resolve(heap, term);
    const Cell shape = heap->cells.items[header];
    const bool is_node = cell_tag(shape) == CELL_NODE;
    assert(!is_node || survey->types != NULL);
    if (!is_structure(shape) || length >= (is_node ? LONGEST_TYPED_PATH : LONGEST_PATH) ||
        (!is_node && heap_is_formula(heap, header))) {
        return;
    }
    for (uint32_t i = is_node ? 1 : 2; i < structure_size(shape) && survey->parts_left > 0; i++) {
        const uint32_t part =
            is_node ? IS_FEATURE | survey->types->items[node_type(shape)].features.items[i - 1]
            : i < features_offset(shape)
                ? i - 2
                : IS_FEATURE | cell_payload(heap->cells.items[header + i++]);
        uint32_t *known = table_at(&survey->children, parent, part);
        if (*known == NONE) {
            *known = survey->paths.count;
            vector_push(
                survey->arena, &survey->paths,
                (Path){.parent = parent, .last_part = part, .slot = NONE, .index_slot = NONE});
        }
        const uint32_t number = *known;
        Path *path = &survey->paths.items[number];
        const Cell value = heap_value(heap, header + i);
        if (survey->types == NULL && heap_name(heap, header + i) != NO_SYMBOL) {
            count_name(path, heap_name(heap, header + i));
        }
        path->label_count += cell_tag(value) == CELL_LABEL;
        path->is_asked |= survey->is_daughter;
        survey->parts_left--;
        survey_parts(survey, heap, header + i, number, length + 1);
    }
}

void path_survey_add(PathSurvey *survey, const Heap *heap, Address term, bool is_daughter) {
    survey->parts_left = PARTS_PER_TERM;
    survey->is_daughter = is_daughter;
    survey_parts(survey, heap, term, 0, 0);
}

/* Among all pairs of the terms that were surveyed. */
static uint64_t count_clashes(const PathSurvey *survey, const Path *path) {
    uint64_t seen = 0;
    uint64_t clashes = 0;
    for (uint32_t bit = 0; bit < BITS; bit++) {
        clashes += seen * path->counts[bit];
        seen += path->counts[bit];
    }
    (void)survey;
    return clashes;
}

/* Copies a path and those above it, and returns its number among the copies. */
static uint32_t keep_path(const PathSurvey *survey, uint32_t path, uint32_t *copies, Path *kept,
                          uint32_t *kept_count) {
    if (path != 0 && copies[path] == 0) {
        const Path *original = &survey->paths.items[path];
        const uint32_t parent = keep_path(survey, original->parent, copies, kept, kept_count);
        copies[path] = (*kept_count)++;
        kept[copies[path]] = *original;
        uint32_t *link = &kept[parent].first_child;
        while (*link != 0 && kept[*link].last_part < original->last_part) {
            link = &kept[*link].next_sibling;
        }
        kept[copies[path]].next_sibling = *link;
        *link = copies[path];
    }
    return copies[path];
}

/* A daughter seldom looks inside a variable of an MRS, so there the variable's own path counts. */
static uint64_t count_labels(const PathSurvey *survey, const Path *path) {
    const bool is_of_use = path->last_part != (IS_FEATURE | SYMBOL_LABEL) ||
                           survey->paths.items[path->parent].is_asked;
    return is_of_use ? path->label_count : 0;
}

/* Best first; the list ends with one that scores 0. */
static const Queued *rank_paths(const PathSurvey *survey,
                                uint64_t (*score)(const PathSurvey *survey, const Path *path)) {
    const uint32_t count = survey->paths.count;
    Queued *candidates = arena_array(survey->arena, Queued, count + 1);
    for (uint32_t i = 0; i < count; i++) {
        candidates[i] = (Queued){(double)score(survey, &survey->paths.items[i]), i};
    }
    queued_sort(candidates, count);
    return candidates;
}

QuickCheck quick_check_choose(Arena *arena, const PathSurvey *survey) {
    uint32_t *copies = arena_array(survey->arena, uint32_t, survey->paths.count);
    Path *kept =
        arena_array(survey->arena, Path, (SLOTS + SIGNATURE_INDICES) * LONGEST_TYPED_PATH + 1);
    uint32_t kept_count = 1;
    kept[0].slot = kept[0].index_slot = NONE;
    const Queued *best = rank_paths(survey, count_clashes);
    for (uint32_t slot = 0; slot < SLOTS && best[slot].priority > 0; slot++) {
        kept[keep_path(survey, best[slot].number, copies, kept, &kept_count)].slot = slot;
    }
    best = rank_paths(survey, count_labels);
    for (uint32_t slot = 0; slot < SIGNATURE_INDICES && best[slot].priority > 0; slot++) {
        kept[keep_path(survey, best[slot].number, copies, kept, &kept_count)].index_slot = slot;
    }
    const unsigned width = survey->types == NULL ? BITS : 2;
    const uint64_t lowest = UINT64_MAX / ((1U << width) - 1);
    return (QuickCheck){arena_copy(arena, kept, kept_count * sizeof *kept),
                        kept_count * sizeof *kept,
                        survey->types == NULL ? NULL : type_tests_create(arena, survey->types),
                        lowest, lowest << (width - 1)};
}

Signature signature_open(void) {
    Signature signature = {.indices = {0}};
    memset(signature.words, 0xFF, sizeof signature.words);
    return signature;
}

static uint8_t allowed_names(const Path *path, const Heap *heap, Address term) {
    const Cell cell = heap->cells.items[term];
    const Cell name = cell_tag(cell) == CELL_HEADER ? heap_value(heap, term + 1) : cell;
    if (cell_tag(name) != CELL_CHOICE) {
        return (uint8_t)(cell_symbol(name) == NO_SYMBOL ? 0xFFU
                                                        : 1U << bit_of(path, cell_symbol(name)));
    }
    const NumberSlice members = heap_choices(heap, name);
    uint8_t bits = 0;
    for (uint32_t i = 0; i < members.count && bits != 0xFF; i++) {
        bits |= (uint8_t)(1U << bit_of(path, members.items[i]));
    }
    return bits;
}

static void sign(const Path *paths, const Path *path, const Heap *heap, Address header,
                 Signature *signature);

static inline void sign_part(const Path *paths, const Path *path, const Heap *heap, Address found,
                             Signature *signature) {
    found = heap_resolve(heap, found);
    const Cell cell = heap->cells.items[found];
    /* Formulas of different shapes can have one value. */
    if (cell_tag(cell) == CELL_REFERENCE ||
        (cell_tag(cell) == CELL_HEADER && heap_is_formula(heap, found))) {
        return;
    }
    if (path->slot != NONE) {
        ((uint8_t *)signature->words)[path->slot] = allowed_names(path, heap, found);
    }
    if (path->index_slot != NONE) {
        signature->indices[path->index_slot] = (uint16_t)heap_name(heap, found);
    }
    if (path->first_child != 0) {
        sign(paths, path, heap, found, signature);
    }
}

static void sign_node(const Path *paths, const Path *path, const Heap *heap, Address node,
                      Signature *signature) {
    const NumberSlice features = heap->types->items[node_type(heap->cells.items[node])].features;
    uint32_t at = 0;
    for (uint32_t number = path->first_child; number != 0; number = paths[number].next_sibling) {
        while (at < features.count && (IS_FEATURE | features.items[at]) < paths[number].last_part) {
            at++;
        }
        if (at < features.count && (IS_FEATURE | features.items[at]) == paths[number].last_part) {
            sign_part(paths, &paths[number], heap, node + 1 + at, signature);
        }
    }
}

/* The structure's features and the path's children are in the same order. */
static void sign(const Path *paths, const Path *path, const Heap *heap, Address header,
                 Signature *signature) {
    const Cell *cells = heap->cells.items;
    const Cell shape = cells[header];
    if (cell_tag(shape) == CELL_NODE) {
        sign_node(paths, path, heap, header, signature);
    }
    if (cell_tag(shape) != CELL_HEADER) {
        return;
    }
    const Address end = header + structure_size(shape);
    Address feature = header + features_offset(shape);
    for (uint32_t number = path->first_child; number != 0; number = paths[number].next_sibling) {
        const Path *child = &paths[number];
        Address found = header + 2 + child->last_part;
        if (child->last_part >= IS_FEATURE) {
            const Cell wanted = make_cell(CELL_ATOM, child->last_part - IS_FEATURE);
            while (feature < end && cells[feature] < wanted) {
                feature += 2;
            }
            if (feature == end) {
                return;
            }
            if (cells[feature] != wanted) {
                continue;
            }
            found = feature + 1;
        } else if (child->last_part >= header_arguments(shape)) {
            continue;
        }
        sign_part(paths, child, heap, found, signature);
    }
}

Signature signature_of(const QuickCheck *check, const Heap *heap, Address term, bool has_labels) {
    Signature signature = signature_open();
    if (check->tests == NULL || has_labels) {
        sign_part(check->paths, check->paths, heap, term, &signature);
    }
    if (check->tests != NULL) {
        type_tests_sign(check->tests, heap, term, &signature);
    }
    return signature;
}
