/* Chooses the path and the blocking of a weight gradient. */
#ifndef CPU_GRADIENT_PLANNER_H
#define CPU_GRADIENT_PLANNER_H

#include "gradient/plan.h"

enum { GRADIENT_VARIANTS = 4 };

/* Variant 0 is the best guess. Fails if the variant would repeat an earlier one. */
bool plan_gradient(gradient_plan *plan, const convrig_call *call, isa set, int variant);

#endif
