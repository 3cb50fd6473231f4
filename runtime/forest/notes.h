/*
 * Sparse features on edges. An edge has one *note*, which lists *groups* of feature values. Many
 * edges share a note and many notes a group, so each is stored and scored once.
 */
#ifndef VLOT_FOREST_NOTES_H
#define VLOT_FOREST_NOTES_H

#include "runtime/base/text.h"

/* Features by name. They are no Symbols, since most that are looked up are never seen again. */
typedef struct {
    Interner names;
    VECTOR(double) weights;
    bool is_open; /* to new names; else those are dropped */
} FeatureTable;

FeatureTable *feature_table_create(Arena *arena);

/* NONE for a name that a closed table lacks. */
uint32_t feature_number(FeatureTable *table, Slice name);

static inline Slice feature_name(const FeatureTable *table, uint32_t feature) {
    return (Slice){table->names.entries.items[feature].data,
                   table->names.entries.items[feature].size};
}

typedef struct {
    uint32_t feature;
    float value;
} FeatureValue;

typedef VECTOR(FeatureValue) FeatureValues;

enum { EMPTY_NOTE = 0 };

typedef struct Notes {
    Arena *arena;
    FeatureTable *table;
    FeatureValues values;
    Numbers group_starts; /* in `values`, and one more */
    Numbers members;      /* groups */
    Numbers note_starts;  /* in `members`, and one more */
} Notes;

Notes *notes_create(Arena *arena, FeatureTable *table);

/* These return the new one's number. */
uint32_t notes_add_group(Notes *notes, const FeatureValue *values, uint32_t count);
uint32_t notes_add_note(Notes *notes, const uint32_t *groups, uint32_t count);

static inline NumberSlice note_groups(const Notes *notes, uint32_t note) {
    const uint32_t *start = &notes->note_starts.items[note];
    return (NumberSlice){notes->members.items + start[0], start[1] - start[0]};
}

#define for_each_in_group(value, notes, group)                                                     \
    for (const FeatureValue *value = (notes)->values.items + (notes)->group_starts.items[group];   \
         value < (notes)->values.items + (notes)->group_starts.items[(group) + 1]; value++)

double group_score(const Notes *notes, uint32_t group, const double *weights);

#endif
