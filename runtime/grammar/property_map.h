/*
 * The variable property mapping: how the types and features of a grammar's variables become the
 * sorts and properties that an MRS shows, and back. Each `set property(inner, outer, rule, ...)`
 * maps the paths in one list to the properties in the other, by its first rule that fits. With two
 * empty lists it maps the variable's own type.
 *
 * A rule is `"<>"(inner values, outer values)`, or `>>` or `<<` for one direction. It fits subtypes
 * too, unless it is `==`, `=>` or `<=`. `*` is any value, `!` none, and `[e]` anything on such a
 * sort.
 */
#ifndef VLOT_GRAMMAR_PROPERTY_MAP_H
#define VLOT_GRAMMAR_PROPERTY_MAP_H

#include "runtime/grammar/mrs_layout.h"
#include "runtime/term/types.h"

/* A variable on either side of the mapping. Each property is a name, or dotted path, and a value.
 */
typedef struct {
    Symbol sort;
    Pairs properties;
} MrsVariable;

/* Diagnoses a setting of the wrong shape. */
bool check_property_map(Context *context, const Setting *setting);

/* Without any setting, a variable stays as it is. */
MrsVariable map_properties(Arena *arena, const MrsLayout *layout, const Types *types,
                           const MrsVariable *variable, bool is_outward);

#endif
