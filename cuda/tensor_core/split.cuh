/* Split-K: blocks sum parts of the slices into f32 copies of y, and a second kernel adds those. */
#ifndef CUDA_TENSOR_CORE_SPLIT_CUH
#define CUDA_TENSOR_CORE_SPLIT_CUH

#include "tensor_core/output.cuh"
#include "tensor_core/slices.cuh"

#include <algorithm>

struct Split {
    int parts;
    int steps; /* in each part but the last, which may have fewer */
};

/* As many parts as asked, or fewer where the sum is too short for that. */
inline Split make_split(int steps, int parts)
{
    int part_steps = ceil_div(steps, parts);
    return {ceil_div(steps, part_steps), part_steps};
}

/* The largest number of parts that the tuner tries. */
inline int max_useful_splits(const Geometry &geometry)
{
    constexpr int max_splits = 16, min_slices = 8;
    return std::min(max_splits, gemm_slices(geometry) / min_slices);
}

__device__ __forceinline__ Output part_of(const Geometry &geometry, Output output, int part)
{
    output.y = static_cast<float *>(output.y) + part * y_elements(geometry);
    return output;
}

const char *add_splits(const Geometry &geometry, const void *parts, int splits,
                       const Output &output, void *stream);

#endif
