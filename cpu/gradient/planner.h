/* Chooses the path and the blocking of a weight gradient. */
#ifndef CPU_GRADIENT_PLANNER_H
#define CPU_GRADIENT_PLANNER_H

#include "gradient/plan.h"

/* The best guess, and three that each differ from it in one thing. */
enum { BEST_GUESS, LONG_CHUNKS, NO_PREFETCH, OTHER_PATH, GRADIENT_VARIANTS };

/* Fails if the variant would repeat the best guess. */
bool plan_gradient(gradient_plan *plan, const convrig_call *call, isa set, int variant);

#endif
