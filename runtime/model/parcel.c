/* Cases as bytes, for the way from a forked process to its parent. Pointers that stay valid there
 * are sent as they are. */
#include "runtime/model/training.h"

/* One walk serves for both ways: it either writes each array, or replaces it by what it reads. */
typedef struct {
    Text *packed; /* NULL while unpacking */
    Arena *arena;
    Slice rest;
} Parcel;

static void *carry(Parcel *parcel, const void *data, size_t size) {
    if (parcel->packed != NULL) {
        text_append(parcel->packed, (Slice){data, size});
        return (void *)data;
    }
    void *copy = arena_copy(parcel->arena, parcel->rest.start, size);
    parcel->rest = (Slice){parcel->rest.start + size, parcel->rest.length - size};
    return copy;
}

#define carry_array(parcel, array, count)                                                          \
    ((array) = carry(parcel, array, (size_t)(count) * sizeof *(array)))

static uint32_t carry_number(Parcel *parcel, uint32_t number) {
    return *(const uint32_t *)carry(parcel, &number, sizeof number);
}

static void carry_part(Parcel *parcel, Part *part) {
    Forest *forest = carry_array(parcel, part->forest, 1);
    carry_array(parcel, forest->first_edge, forest->node_count + 1);
    carry_array(parcel, forest->component, forest->node_count);
    const uint32_t count = forest_edge_count(forest);
    carry_array(parcel, forest->edges, count);
    carry_array(parcel, forest->tails,
                forest->edges[count - 1].first_tail + forest->edges[count - 1].tail_count);
    if (part->scores != NULL) {
        carry_array(parcel, part->scores, count);
    }
    Notes *notes = carry(parcel, part->notes, sizeof *notes);
    part->notes = notes;
    carry_array(parcel, notes->values.items, notes->values.count);
    carry_array(parcel, notes->group_starts.items, notes->group_starts.count);
    carry_array(parcel, notes->members.items, notes->members.count);
    carry_array(parcel, notes->note_starts.items, notes->note_starts.count);
}

static Case *carry_cases(Parcel *parcel, Case *cases, uint32_t count) {
    carry_array(parcel, cases, count);
    for (uint32_t i = 0; i < count; i++) {
        carry_array(parcel, cases[i].parts.items, cases[i].parts.count);
        cases[i].parts.capacity = cases[i].parts.count;
        for (uint32_t j = 0; j < cases[i].parts.count; j++) {
            carry_part(parcel, &cases[i].parts.items[j]);
        }
    }
    return cases;
}

void training_pack(Text *bytes, TrainingSet *set, uint32_t known_features) {
    Parcel parcel = {.packed = bytes};
    FeatureTable *table = set->table;
    carry_number(&parcel, table->weights.count);
    for (uint32_t i = known_features; i < table->weights.count; i++) {
        carry(&parcel, feature_name(table, i).start,
              carry_number(&parcel, (uint32_t)feature_name(table, i).length));
    }
    carry_cases(&parcel, set->cases.items, carry_number(&parcel, set->cases.count));
    if (table->weights.count > known_features) {
        interner_truncate(&table->names, known_features);
        table->weights.count = known_features;
    }
}

void training_unpack(TrainingSet *set, Slice bytes, uint32_t known_features) {
    Arena *scratch = arena_open(arena_context(set->arena));
    Parcel parcel = {NULL, scratch, bytes};
    Numbers renumbered = {0};
    vector_reserve(scratch, &renumbered, 1);
    for (uint32_t left = carry_number(&parcel, 0) - known_features; left > 0; left--) {
        const uint32_t length = carry_number(&parcel, 0);
        const uint32_t feature =
            feature_number(set->table, (Slice){carry(&parcel, NULL, length), length});
        vector_push(scratch, &renumbered, feature);
    }
    const uint32_t count = carry_number(&parcel, 0);
    parcel.arena = set->arena;
    const Case *cases = carry_cases(&parcel, NULL, count);
    for (const Case *own = cases; own < cases + count; own++) {
        for (uint32_t i = 0; i < own->parts.count; i++) {
            const FeatureValues *values = &own->parts.items[i].notes->values;
            for (FeatureValue *value = values->items; value < values->items + values->count;
                 value++) {
                value->feature = value->feature < known_features
                                     ? value->feature
                                     : renumbered.items[value->feature - known_features];
            }
        }
        vector_push(set->arena, &set->cases, *own);
    }
    arena_close(scratch);
}
