/* Replaces a file in one step, so that a failure or a kill leaves the earlier file whole. */
#ifndef VLOT_BASE_SAVE_H
#define VLOT_BASE_SAVE_H

#include "runtime/base/text.h"

/* If the arena is closed before the saving is finished, nothing has changed. */
typedef struct Saving Saving;
Saving *saving_begin(Arena *arena, const char *path);
void saving_add(Saving *saving, Slice contents);
void saving_finish(Saving *saving);

void save_file(Context *context, const char *path, Slice contents);

/* Adds all of the contents, or on a failure none. */
void append_to_file(Context *context, const char *path, Slice contents);

#endif
