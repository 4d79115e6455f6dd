/* From an offset in Fractal-Z back to its weight. */
#ifndef CUDA_COMMON_FRACTAL_Z_CUH
#define CUDA_COMMON_FRACTAL_Z_CUH

#include <convrig/layout.h>

#include <cuda_runtime.h>

struct Weight {
    int64_t k, c, t, r, s;
    bool is_real; /* and not a pad lane */
};

__device__ inline Weight locate_weight(const convrig_problem &plain, int64_t index)
{
    int64_t channels = plain.c / plain.groups, blocks = convrig_blocks(channels);
    int64_t padded_filters = convrig_blocks(plain.k) * CONVRIG_C0;
    int64_t k = index / CONVRIG_C0 % padded_filters, slice = index / CONVRIG_C0 / padded_filters;
    int64_t row = slice / plain.s, plane = row / plain.r;
    int64_t c = plane % blocks * CONVRIG_C0 + index % CONVRIG_C0;
    return {k, c, plane / blocks, row % plain.r, slice % plain.s, k < plain.k && c < channels};
}

#endif
