/* Chooses the direct method's plan from the shape, the cache sizes and the number of threads. */
#ifndef CPU_DIRECT_PLANNER_H
#define CPU_DIRECT_PLANNER_H

#include "direct/plan.h"

/* Fills a plan for each of the layer's phases. They have the same items. The first one's
 * halvings, threads and size of workspace serve for all. */
void plan_phases(direct_plan *plans, const convrig_problem *layer, const plan_request *request);

/* Cuts the sum of a plan that has its problem, its kernels and its panels' width. */
void plan_slices(direct_plan *plan, const plan_request *asked);

#endif
