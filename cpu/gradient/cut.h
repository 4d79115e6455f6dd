/* Cuts dw into parts and the pixels into spans, and lays out an item's sums. */
#ifndef CPU_GRADIENT_CUT_H
#define CPU_GRADIENT_CUT_H

#include "gradient/plan.h"

/* Sets the plan's cut to the one with the shortest estimated time, and its sums to match. */
void cut_choose(gradient_plan *plan, cache_sizes caches, int threads);

static inline int64_t cut_parts(const gradient_cut *cut)
{
    return cut->groups * cut->taps * cut->channels * cut->filters;
}

/* Part 0 is the largest along every axis. */
dw_part part_at(const gradient_plan *plan, int64_t index);

/* The offset of a sum among the part's. The channel may lie outside the part, in a vector that it
 * shares. */
int64_t sum_offset(const gradient_plan *plan, const dw_part *part, int64_t group, int64_t tap,
                   int64_t channel, int64_t filter);

#endif
