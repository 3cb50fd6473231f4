/* A progress bar on a terminal, for work that has taken long enough to need one. */
#ifndef VLOT_BASE_PROGRESS_H
#define VLOT_BASE_PROGRESS_H

#include "runtime/base/context.h"

/* A `done` of 0 starts the clock, and one of `total` takes the bar away. */
void show_progress(Context *context, uint32_t done, uint32_t total);

/* Whatever prints calls this first. */
void hide_progress(Context *context);

#endif
