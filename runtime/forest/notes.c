#include "runtime/forest/notes.h"

FeatureTable *feature_table_create(Arena *arena) {
    FeatureTable *table = arena_new(arena, FeatureTable);
    *table = (FeatureTable){.names = {.arena = arena}, .is_open = true};
    vector_reserve(arena, &table->weights, 1);
    return table;
}

uint32_t feature_number(FeatureTable *table, Slice name) {
    if (!table->is_open) {
        return interner_find(&table->names, name.start, name.length);
    }
    vector_reserve(table->names.arena, &table->weights, 1);
    const uint32_t number = intern(&table->names, name.start, name.length);
    if (number == table->weights.count) {
        table->weights.items[table->weights.count++] = 0;
    }
    return number;
}

Notes *notes_create(Arena *arena, FeatureTable *table) {
    Notes *notes = arena_new(arena, Notes);
    *notes = (Notes){.arena = arena, .table = table};
    vector_reserve(arena, &notes->values, 1);
    vector_reserve(arena, &notes->members, 1);
    vector_push(arena, &notes->group_starts, 0);
    vector_push(arena, &notes->note_starts, 0);
    vector_push(arena, &notes->note_starts, 0);
    return notes;
}

uint32_t notes_add_group(Notes *notes, const FeatureValue *values, uint32_t count) {
    vector_reserve(notes->arena, &notes->values, count);
    vector_reserve(notes->arena, &notes->group_starts, 1);
    for (uint32_t i = 0; i < count; i++) {
        notes->values.items[notes->values.count++] = values[i];
    }
    vector_push(notes->arena, &notes->group_starts, notes->values.count);
    return notes->group_starts.count - 2;
}

uint32_t notes_add_note(Notes *notes, const uint32_t *groups, uint32_t count) {
    if (count == 0) {
        return EMPTY_NOTE;
    }
    vector_reserve(notes->arena, &notes->note_starts, 1);
    numbers_append(notes->arena, &notes->members, groups, count);
    vector_push(notes->arena, &notes->note_starts, notes->members.count);
    return notes->note_starts.count - 2;
}

double group_score(const Notes *notes, uint32_t group, const double *weights) {
    double score = 0;
    for_each_in_group (value, notes, group) {
        score += weights[value->feature] * value->value;
    }
    return score;
}
