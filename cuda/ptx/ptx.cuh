/* The inline PTX of sm_80. This folder holds all of the project's, and the emulator has headers of
 * the same names, with the same functions in plain C++.
 *
 * Shared memory is addressed by 32-bit offsets in the shared window, as the instructions take it.
 */
#ifndef CUDA_PTX_PTX_CUH
#define CUDA_PTX_PTX_CUH

#include "common/element.cuh"

#include <type_traits>

namespace ptx
{

/* The block's dynamic shared memory, aligned for wgmma's swizzle. */
__device__ __forceinline__ uint32_t shared_base()
{
    extern __shared__ __align__(256) unsigned char dynamic_shared[];
    return uint32_t(__cvta_generic_to_shared(dynamic_shared));
}

__device__ __forceinline__ uint64_t nanoseconds()
{
    uint64_t now;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
    return now;
}

__device__ __forceinline__ void spin(uint64_t duration_ns)
{
    for (uint64_t start = nanoseconds(); nanoseconds() - start < duration_ns;)
        continue;
}

__device__ __forceinline__ uint2 load_shared_8(uint32_t address)
{
    uint2 value;
    asm volatile("ld.shared.v2.u32 {%0, %1}, [%2];"
                 : "=r"(value.x), "=r"(value.y)
                 : "r"(address)
                 : "memory");
    return value;
}

/* nvcc splits a plain vector store into four when it merges the arms of a branch. */
__device__ __forceinline__ void store_16(void *to, uint4 value)
{
    asm volatile("st.global.v4.b32 [%0], {%1, %2, %3, %4};" ::"l"(__cvta_generic_to_global(to)),
                 "r"(value.x), "r"(value.y), "r"(value.z), "r"(value.w)
                 : "memory");
}

__device__ __forceinline__ void store_8(void *to, uint2 value)
{
    asm volatile("st.global.v2.b32 [%0], {%1, %2};" ::"l"(__cvta_generic_to_global(to)),
                 "r"(value.x), "r"(value.y)
                 : "memory");
}

/* Within 2 ulps. Here and in `reciprocal`, a subnormal counts as zero. */
__device__ __forceinline__ float power_of_two(float exponent)
{
    float power;
    asm("ex2.approx.ftz.f32 %0, %1;" : "=f"(power) : "f"(exponent));
    return power;
}

/* Within 1 ulp. */
__device__ __forceinline__ float reciprocal(float value)
{
    float result;
    asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(result) : "f"(value));
    return result;
}

/* Copies through L1. A source that is not `valid` is not read, and may lie outside any buffer:
 * zeros are written instead. */
template <int Bytes>
__device__ __forceinline__ void copy_async(uint32_t to, const void *from, bool valid)
{
    asm volatile("cp.async.ca.shared.global [%0], [%1], %2, %3;" ::"r"(to),
                 "l"(__cvta_generic_to_global(from)), "n"(Bytes), "r"(valid ? Bytes : 0)
                 : "memory");
}

/* The same for 16 bytes that the block reads only once, and so keeps out of L1. */
__device__ __forceinline__ void copy_async_past_l1(uint32_t to, const void *from, bool valid)
{
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(to),
                 "l"(__cvta_generic_to_global(from)), "r"(valid ? 16 : 0)
                 : "memory");
}

__device__ __forceinline__ void copy_commit()
{
    asm volatile("cp.async.commit_group;" ::: "memory");
}

/* Waits until at most `Pending` of this thread's latest groups are still in flight. */
template <int Pending>
__device__ __forceinline__ void copy_wait()
{
    asm volatile("cp.async.wait_group %0;" ::"n"(Pending) : "memory");
}

/* Four 8x8 matrices. Lanes 8m to 8m+7 give the addresses of the rows of matrix m. */
__device__ __forceinline__ void load_matrices(uint32_t (&matrices)[4], uint32_t row_address)
{
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(matrices[0]), "=r"(matrices[1]), "=r"(matrices[2]), "=r"(matrices[3])
                 : "r"(row_address)
                 : "memory");
}

#define PTX_SUMS_4(at) "+f"(sums[at]), "+f"(sums[at + 1]), "+f"(sums[at + 2]), "+f"(sums[at + 3])

#define PTX_MMA(type)                                                                              \
    asm volatile("mma.sync.aligned.m16n8k16.row.col.f32." type "." type ".f32 "                    \
                 "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"                 \
                 : PTX_SUMS_4(0)                                                                   \
                 : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b0), "r"(b1))

/* Adds a 16x16 by 16x8 product to this lane's four sums. */
template <typename T>
__device__ __forceinline__ void mma(float *sums, const uint32_t (&a)[4], uint32_t b0, uint32_t b1)
{
    if constexpr (std::is_same_v<T, f16>)
        PTX_MMA("f16");
    else
        PTX_MMA("bf16");
}

#define PTX_INTEGER_MMA(type)                                                                      \
    asm volatile("mma.sync.aligned.m16n8k32.row.col.s32." type ".s8.s32 "                          \
                 "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"                 \
                 : "+r"(sums[0]), "+r"(sums[1]), "+r"(sums[2]), "+r"(sums[3])                      \
                 : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b0), "r"(b1))

/* The same for 16x32 of T by 32x8 of s8. Each byte lies where it does above, and the sums wrap. */
template <typename T>
__device__ __forceinline__ void mma(int32_t *sums, const uint32_t (&a)[4], uint32_t b0, uint32_t b1)
{
    if constexpr (std::is_signed_v<T>)
        PTX_INTEGER_MMA("s8");
    else
        PTX_INTEGER_MMA("u8");
}

} // namespace ptx

#endif
