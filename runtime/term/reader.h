/* Turns heap terms back into Terms. Variables keep their names from one call to the next. */
#ifndef VLOT_TERM_READER_H
#define VLOT_TERM_READER_H

#include "runtime/term/snapshot.h"

typedef struct {
    Heap *heap;
    TermBuilder *builder;
    Table variables;     /* from an address to the name that it was given */
    bool shows_identity; /* writes each structure and choice as `?name & term` */
    /* If set, these parts are written as `?name & term` the first time, and then as `?name`. */
    const uint64_t *shared;
    bool is_brief;            /* leaves out the features of a node that say no more than its type */
    bool shows_types_as_open; /* writes a variable for a value that has only a general type */
    Symbol quiet_feature;     /* a feature to leave out where its value is `-` */
} TermReader;

TermReader term_reader_create(Heap *heap, TermBuilder *builder);
void term_read(TermReader *reader, Address address);

#endif
