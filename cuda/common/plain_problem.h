/* The problem that a kernel for plain convolutions is to solve. */
#ifndef CUDA_COMMON_PLAIN_PROBLEM_H
#define CUDA_COMMON_PLAIN_PROBLEM_H

#include <convrig/layout.h>

/* It also gives the shape of the weights. If the problem is transposed, x and y change places. */
static inline convrig_problem plain_problem(const convrig_problem *problem)
{
    return problem->needs & CONVRIG_TRANSPOSED ? convrig_mirrored(problem) : *problem;
}

/* With its pad lanes. */
static inline int64_t fractal_z_elements(const convrig_problem *plain)
{
    return convrig_w_offset_3d(plain, 0, 0, plain->t, 0, 0);
}

#endif
