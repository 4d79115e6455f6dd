/* Chooses cpu-direct's plan from the shape, the cache sizes and the number of threads. */
#ifndef CPU_DIRECT_PLANNER_H
#define CPU_DIRECT_PLANNER_H

#include "direct/plan.h"

direct_plan direct_plan_for(const convrig_problem *problem, const kernel_set *kernels,
                            cache_sizes caches, int threads);

#endif
