/* Chooses the path and the blocking of a weight gradient. */
#ifndef CPU_GRADIENT_PLANNER_H
#define CPU_GRADIENT_PLANNER_H

#include "gradient/plan.h"

enum { DIRECT_GRADIENT_VARIANTS = 5, WINOGRAD_GRADIENT_VARIANTS = 2 };

/* Variant 0 is the best guess. Each fails if the variant would repeat an earlier one, and the last
 * two also if the layer does not suit them. */
bool plan_direct_gradient(gradient_plan *plan, const convrig_call *call, isa set, int variant);
bool plan_paired_gradient(gradient_plan *plan, const convrig_call *call, isa set, int variant);
bool plan_winograd_gradient(gradient_plan *plan, const convrig_call *call, isa set, int variant);

#endif
