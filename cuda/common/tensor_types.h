/* The type of each tensor, whether the problem's direction reads or writes it. */
#ifndef CUDA_COMMON_TENSOR_TYPES_H
#define CUDA_COMMON_TENSOR_TYPES_H

#include <convrig/half.h>

typedef struct {
    uint64_t x, w, y;
} tensor_types;

static inline tensor_types tensor_types_of(const convrig_problem *problem)
{
    uint64_t in = convrig_input_type(problem), out = convrig_output_type(problem);
    tensor_types types = {problem->needs & CONVRIG_BACKWARD_DATA ? out : in,
                          problem->needs & CONVRIG_BACKWARD_WEIGHTS ? out
                                                                    : convrig_weight_type(problem),
                          problem->needs & CONVRIG_FORWARD ? out : in};
    return types;
}

#endif
