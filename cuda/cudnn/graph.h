/* A problem in NHWC as cuDNN's operation graph, and the run of a plan that was made for one. */
#ifndef CUDA_CUDNN_GRAPH_H
#define CUDA_CUDNN_GRAPH_H

#include "cudnn/descriptors.h"

#include <convrig/backend.h>

#include <stdbool.h>

#define EPILOGUE_BITS (CONVRIG_BIAS | CONVRIG_RELU)

/* `fused` has the problem's EPILOGUE_BITS, or none for the convolution alone. */
cudnnStatus_t graph_build(descriptor_pool *pool, const convrig_problem *problem, uint64_t fused,
                          descriptor *graph);

const char *graph_execute(descriptor plan, uint64_t fused, const convrig_call *call);

#endif
