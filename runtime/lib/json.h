#ifndef VLOT_LIB_JSON_H
#define VLOT_LIB_JSON_H

#include "runtime/vm/value.h"

/* Writes the value on one line, unless it is to be indented. */
void value_write_json(Vm *vm, Text *text, Value value, bool indents);

Value value_read_json(Vm *vm, Slice text);

#endif
