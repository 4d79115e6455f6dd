/* How wgmma is told where an operand lies in shared memory. */
#ifndef CUDA_COMMON_WGMMA_OPERAND_CUH
#define CUDA_COMMON_WGMMA_OPERAND_CUH

#include <cuda_runtime.h>

#include <stdint.h>

constexpr int warpgroup_threads = 128, warpgroup_rows = 64, operand_row_bytes = 32;

/* K-major rows of 32 bytes with the 32-byte swizzle, from an address that is a multiple of 256. */
__device__ __forceinline__ uint64_t describe_operand(uint32_t address)
{
    constexpr uint64_t leading_offset = 1; /* unused when a swizzled row holds all of K */
    constexpr uint64_t eight_row_stride = 8 * operand_row_bytes / 16;
    constexpr uint64_t swizzle_32_bytes = 3;
    return (address & 0x3ffff) / 16 | leading_offset << 16 | eight_row_stride << 32 |
           swizzle_32_bytes << 62;
}

/* Shared memory is smaller than the address field's range, so nothing carries out of it. */
__device__ __forceinline__ uint64_t moved(uint64_t descriptor, uint32_t bytes)
{
    return descriptor + bytes / 16;
}

#endif
