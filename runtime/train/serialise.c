/* Cases as bytes, for the way from a forked process to its parent. Pointers that stay valid there
 * are sent as they are. */
#include "runtime/train/training.h"

/* One walk serves for both ways: it either writes each array, or replaces it by what it reads. */
typedef struct {
    Text *packed; /* NULL while unpacking */
    Arena *arena;
    Slice rest;
} Serialiser;

static void *carry(Serialiser *serialiser, const void *data, size_t size) {
    if (serialiser->packed != NULL) {
        text_append(serialiser->packed, (Slice){data, size});
        return (void *)data;
    }
    void *copy = arena_copy(serialiser->arena, serialiser->rest.start, size);
    serialiser->rest = (Slice){serialiser->rest.start + size, serialiser->rest.length - size};
    return copy;
}

#define carry_array(serialiser, array, count)                                                      \
    ((array) = carry(serialiser, array, (size_t)(count) * sizeof *(array)))

static uint32_t carry_number(Serialiser *serialiser, uint32_t number) {
    return *(const uint32_t *)carry(serialiser, &number, sizeof number);
}

static void carry_part(Serialiser *serialiser, Part *part) {
    Forest *forest = carry_array(serialiser, part->forest, 1);
    carry_array(serialiser, forest->first_edge, forest->node_count + 1);
    carry_array(serialiser, forest->component, forest->node_count);
    const uint32_t count = forest_edge_count(forest);
    carry_array(serialiser, forest->edges, count);
    carry_array(serialiser, forest->tails,
                forest->edges[count - 1].first_tail + forest->edges[count - 1].tail_count);
    if (part->scores != NULL) {
        carry_array(serialiser, part->scores, count);
    }
    FeatureVectors *vectors = carry(serialiser, part->vectors, sizeof *vectors);
    part->vectors = vectors;
    carry_array(serialiser, vectors->values.items, vectors->values.count);
    carry_array(serialiser, vectors->group_starts.items, vectors->group_starts.count);
    carry_array(serialiser, vectors->members.items, vectors->members.count);
    carry_array(serialiser, vectors->vector_starts.items, vectors->vector_starts.count);
}

static Case *carry_cases(Serialiser *serialiser, Case *cases, uint32_t count) {
    carry_array(serialiser, cases, count);
    for (uint32_t i = 0; i < count; i++) {
        carry_array(serialiser, cases[i].parts.items, cases[i].parts.count);
        cases[i].parts.capacity = cases[i].parts.count;
        for (uint32_t j = 0; j < cases[i].parts.count; j++) {
            carry_part(serialiser, &cases[i].parts.items[j]);
        }
    }
    return cases;
}

void training_pack(Text *bytes, TrainingSet *set, uint32_t known_features) {
    Serialiser serialiser = {.packed = bytes};
    Weights *table = set->table;
    carry_number(&serialiser, table->weights.count);
    for (uint32_t i = known_features; i < table->weights.count; i++) {
        carry(&serialiser, feature_name(table, i).start,
              carry_number(&serialiser, (uint32_t)feature_name(table, i).length));
    }
    carry_cases(&serialiser, set->cases.items, carry_number(&serialiser, set->cases.count));
    if (table->weights.count > known_features) {
        interner_truncate(&table->names, known_features);
        table->weights.count = known_features;
    }
}

void training_unpack(TrainingSet *set, Slice bytes, uint32_t known_features) {
    Arena *scratch = arena_open(arena_context(set->arena));
    Serialiser serialiser = {NULL, scratch, bytes};
    Numbers renumbered = {0};
    vector_reserve(scratch, &renumbered, 1);
    for (uint32_t left = carry_number(&serialiser, 0) - known_features; left > 0; left--) {
        const uint32_t length = carry_number(&serialiser, 0);
        const uint32_t feature =
            feature_number(set->table, (Slice){carry(&serialiser, NULL, length), length});
        vector_push(scratch, &renumbered, feature);
    }
    const uint32_t count = carry_number(&serialiser, 0);
    serialiser.arena = set->arena;
    const Case *cases = carry_cases(&serialiser, NULL, count);
    for (const Case *own = cases; own < cases + count; own++) {
        for (uint32_t i = 0; i < own->parts.count; i++) {
            const FeatureValues *values = &own->parts.items[i].vectors->values;
            for (FeatureValue *value = values->items; value != vector_end(values); value++) {
                value->feature = value->feature < known_features
                                     ? value->feature
                                     : renumbered.items[value->feature - known_features];
            }
        }
        vector_push(set->arena, &set->cases, *own);
    }
    arena_close(scratch);
}
