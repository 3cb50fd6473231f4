/* Runs the rules of runtime/grammar/chart_mapping.h on a lattice. */
#ifndef VLOT_GRAMMAR_LATTICE_MAPPING_H
#define VLOT_GRAMMAR_LATTICE_MAPPING_H

#include "runtime/grammar/chart_mapping.h"

typedef struct {
    uint32_t from, to;
    NumberSlice snapshot; /* its first root is the item's structure */
    bool is_removed;
} MappedItem;

/* Vertex 0 is the start, and `end` the end. A rule that splits an item makes new vertices. */
typedef struct {
    Heap heap;
    VECTOR(MappedItem) items;
    VECTOR(double) places; /* by vertex; they rise along every item */
    uint32_t end;
} MappedLattice;

/* Applies each rule in turn, for as long as it finds new items to match. */
void map_lattice(MappedLattice *lattice, const MappingRules *rules);

/* Applies the rules for words to a text, which has spaces between them. */
Slice map_words(Arena *arena, const ChartMapping *mapping, Slice words);

#endif
