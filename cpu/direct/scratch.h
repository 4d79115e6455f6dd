/* The layout of one thread's workspace. */
#ifndef CPU_DIRECT_SCRATCH_H
#define CPU_DIRECT_SCRATCH_H

#include "direct/plan.h"

/* The plan must have its slices and its cut. */
scratch_layout scratch_for(const direct_plan *plan);

/* The cache lines of each pixel in a widened copy. The plan must have its slices. */
int64_t widened_lines(const direct_plan *plan);

#endif
