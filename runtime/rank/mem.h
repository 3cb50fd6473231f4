/*
 * Reads the maximum entropy models that [incr tsdb()] writes and ACE reads. A line such as
 *
 *     (7) [1 (1) subj-head head-comp v_np_le bare-np] 0.25 {…} […]
 *
 * has a local tree, after so many of its ancestors, and a weight. Here that feature's name is
 * `local(1, subj-head head-comp v_np_le bare-np)`. The templates are in
 * stdlib/lib/local_trees.vlot.
 */
#ifndef VLOT_RANK_MEM_H
#define VLOT_RANK_MEM_H

#include "runtime/base/source.h"
#include "runtime/forest/weights.h"

enum { MOST_MEM_ANCESTORS = 4 };

/* Sets `height` to the most ancestors that a feature has. */
Weights *mem_read(Arena *arena, const Source *source, uint32_t *height);

#endif
