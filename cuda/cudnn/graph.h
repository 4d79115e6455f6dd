/* A problem in NHWC as cuDNN's operation graph, and the run of a plan that was made for one. */
#ifndef CUDA_CUDNN_GRAPH_H
#define CUDA_CUDNN_GRAPH_H

#include "cudnn/descriptors.h"

#include <convrig/epilogue.h>
#include <convrig/half.h>

#include <stdbool.h>

/* The type that the convolution alone writes. */
static inline uint64_t unfused_type(const convrig_problem *problem)
{
    return convrig_bias_type(problem) == CONVRIG_S32 ? CONVRIG_S32 : convrig_output_type(problem);
}

/* Whether a graph can state all of the problem's epilogue. */
bool graph_can_fuse(const convrig_problem *problem);

/* `fused` has the problem's CONVRIG_EPILOGUES, or none for the convolution alone. */
cudnnStatus_t graph_build(descriptor_pool *pool, const convrig_problem *problem, uint64_t fused,
                          descriptor *graph);

const char *graph_execute(descriptor plan, uint64_t fused, const convrig_call *call);

#endif
