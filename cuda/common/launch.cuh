/* Kernel launches in plain C++, which the emulator can compile too. */
#ifndef CUDA_COMMON_LAUNCH_CUH
#define CUDA_COMMON_LAUNCH_CUH

#include "common/failure.h"

#include <cuda_runtime.h>

#include <stdint.h>

constexpr int warp_lanes = 32;

template <typename Integer>
__host__ __device__ constexpr Integer ceil_div(Integer dividend, Integer divisor)
{
    return (dividend + divisor - 1) / divisor;
}

struct Grid {
    dim3 blocks;
    int threads;
    int shared_bytes;
};

template <typename... Parameters, typename... Arguments>
const char *launch(void (*kernel)(Parameters...), const Grid &grid, void *stream,
                   const Arguments &...arguments)
{
    cudaLaunchConfig_t config = {};
    config.gridDim = grid.blocks;
    config.blockDim = dim3(grid.threads);
    config.dynamicSmemBytes = grid.shared_bytes;
    config.stream = static_cast<cudaStream_t>(stream);
    return CUDA_FAILURE(cudaLaunchKernelEx(&config, kernel, arguments...));
}

/* Must precede a launch with more than 48 KiB of shared memory. */
template <typename... Parameters>
const char *allow_shared_memory(void (*kernel)(Parameters...), int bytes)
{
    return CUDA_FAILURE(
        cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes));
}

/* A grid for a kernel that loops over `items` from first_item() in steps of item_stride(). */
inline Grid item_grid(int64_t items)
{
    constexpr int64_t threads = 256, max_blocks = 1 << 20;
    int64_t blocks = ceil_div(items, threads);
    return {dim3(unsigned(blocks < max_blocks ? blocks : max_blocks)), threads, 0};
}

__device__ __forceinline__ int64_t first_item()
{
    return int64_t(blockIdx.x) * blockDim.x + threadIdx.x;
}

__device__ __forceinline__ int64_t item_stride()
{
    return int64_t(gridDim.x) * blockDim.x;
}

#endif
