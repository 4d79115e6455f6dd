/* Runs a transposed convolution as the plain one that it mirrors. */
#ifndef CPU_COMMON_MIRROR_H
#define CPU_COMMON_MIRROR_H

#include <convrig/layout.h>

static inline convrig_problem plain_problem(const convrig_problem *problem)
{
    return problem->needs & CONVRIG_TRANSPOSED ? convrig_mirrored(problem) : *problem;
}

/* `plain` is the plain_problem() of the call's. */
static inline convrig_call plain_call(const convrig_call *call, const convrig_problem *plain)
{
    convrig_call made = *call;
    made.problem = plain;
    if (call->problem->needs & CONVRIG_TRANSPOSED) {
        made.x = call->y;
        made.y = call->x;
    }
    return made;
}

#endif
