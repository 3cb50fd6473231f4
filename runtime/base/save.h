#ifndef VLOT_BASE_SAVE_H
#define VLOT_BASE_SAVE_H

#include "runtime/base/text.h"

/* Replaces a file's contents in one step, so that a failure leaves the earlier file whole. */
void save_file(Context *context, const char *path, Slice contents);

void append_to_file(Context *context, const char *path, Slice contents);

#endif
