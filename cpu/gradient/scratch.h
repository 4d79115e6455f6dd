/* Lays out a thread's scratch memory, once the plan is cut. */
#ifndef CPU_GRADIENT_SCRATCH_H
#define CPU_GRADIENT_SCRATCH_H

#include "gradient/plan.h"

gradient_scratch lay_out_gradient_scratch(const gradient_plan *plan);

#endif
