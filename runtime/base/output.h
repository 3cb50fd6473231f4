/* What a task may print goes through here, so that a worker or a web page can take it over. */
#ifndef VLOT_BASE_OUTPUT_H
#define VLOT_BASE_OUTPUT_H

#include "runtime/base/text.h"

/* Writes to standard output, and fails if it cannot. */
void write_output(Context *context, Slice text);

/* Writes to the context's `messages`, if it has any, after all earlier output. */
void write_message(Context *context, Slice text);

#endif
