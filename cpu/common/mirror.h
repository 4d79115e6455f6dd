/* Runs a convolution as the one that it mirrors, in which x and y change places. */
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

/* Backward data is its mirror image's forward pass. */
static inline convrig_problem forward_problem(const convrig_problem *problem)
{
    if (problem->needs & CONVRIG_FORWARD)
        return *problem;
    convrig_problem made = convrig_mirrored(problem);
    made.needs |= ~problem->needs & CONVRIG_TRANSPOSED;
    return made;
}

/* `forward` is the forward_problem() of the call's. */
static inline convrig_call forward_call(const convrig_call *call, const convrig_problem *forward)
{
    convrig_call made = *call;
    made.problem = forward;
    if (call->problem->needs & CONVRIG_BACKWARD_DATA) {
        made.x = call->y;
        made.y = call->x;
    }
    return made;
}

#endif
