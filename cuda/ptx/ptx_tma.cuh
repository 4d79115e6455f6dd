/* The inline PTX of mbarriers and of the copies that complete on them, for sm_90. The toolkit's
 * cuda::ptx wraps some of these, but not im2col, and none in CUDA 12.0. */
#ifndef CUDA_PTX_PTX_TMA_CUH
#define CUDA_PTX_PTX_TMA_CUH

#include <ptx.cuh>

#include <cuda.h>

namespace ptx
{

/* The shuffle tells the compiler that a warp's lanes agree on it. */
__device__ __forceinline__ int warp_index()
{
    return __shfl_sync(~0u, int(threadIdx.x / 32), 0);
}

/* True in one lane. The whole warp must call it. */
__device__ __forceinline__ bool elect_one()
{
    uint32_t elected;
    asm volatile("{ .reg .pred p; elect.sync _|p, 0xffffffff; selp.u32 %0, 1, 0, p; }"
                 : "=r"(elected));
    return elected;
}

/* A phase ends when `arrivals` threads have arrived, and every byte expected has landed. */
__device__ __forceinline__ void barrier_init(uint32_t barrier, int arrivals)
{
    asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(barrier), "r"(arrivals)
                 : "memory");
}

__device__ __forceinline__ void barrier_arrive(uint32_t barrier)
{
    asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(barrier) : "memory");
}

__device__ __forceinline__ void barrier_arrive_expecting(uint32_t barrier, uint32_t bytes)
{
    asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(barrier), "r"(bytes)
                 : "memory");
}

__device__ __forceinline__ bool barrier_try_wait(uint32_t barrier, uint32_t parity)
{
    uint32_t ended;
    asm volatile("{ .reg .pred p; mbarrier.try_wait.parity.shared::cta.b64 p, [%1], %2; "
                 "selp.u32 %0, 1, 0, p; }"
                 : "=r"(ended)
                 : "r"(barrier), "r"(parity)
                 : "memory");
    return ended;
}

/* Waits for the end of a phase of this parity. On a new barrier, a wait for parity 1 returns at
 * once. */
__device__ __forceinline__ void barrier_wait(uint32_t barrier, uint32_t parity)
{
    while (!barrier_try_wait(barrier, parity))
        continue;
}

/* The same, but ends the kernel with an error if the phase has not ended in five seconds. */
__device__ __forceinline__ void barrier_wait_or_trap(uint32_t barrier, uint32_t parity)
{
    if (barrier_try_wait(barrier, parity))
        return;
    for (uint64_t start = nanoseconds(); !barrier_try_wait(barrier, parity);)
        if (int64_t(nanoseconds() - start) > 5'000'000'000)
            __trap();
}

/* Both addresses and the size are multiples of 16. */
__device__ __forceinline__ void copy_bulk(uint32_t to, const void *from, uint32_t bytes,
                                          uint32_t barrier)
{
    asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes "
                 "[%0], [%1], %2, [%3];" ::"r"(to),
                 "l"(__cvta_generic_to_global(from)), "r"(bytes), "r"(barrier)
                 : "memory");
}

/* The map's box at these coordinates, innermost first. What lies outside the tensor lands as zeros,
 * and its bytes count. The map must be a __grid_constant__ parameter. */
__device__ __forceinline__ void copy_tiled(uint32_t to, const CUtensorMap &map, const int (&at)[4],
                                           uint32_t barrier)
{
    asm volatile("cp.async.bulk.tensor.4d.shared::cluster.global.tile.mbarrier::complete_tx::bytes "
                 "[%0], [%1, {%2, %3, %4, %5}], [%6];" ::"r"(to),
                 "l"(&map), "r"(at[0]), "r"(at[1]), "r"(at[2]), "r"(at[3]), "r"(barrier)
                 : "memory");
}

/* The same for a column of pixels. It starts at {channel, W, H, D, N}, walks the map's bounding box
 * and on into the next image, and reads each pixel at `offsets` {W, H, D} from where it stands. */
__device__ __forceinline__ void copy_im2col(uint32_t to, const CUtensorMap &map, const int (&at)[5],
                                            const int (&offsets)[3], uint32_t barrier)
{
    asm volatile(
        "cp.async.bulk.tensor.5d.shared::cluster.global.im2col.mbarrier::complete_tx::bytes "
        "[%0], [%1, {%2, %3, %4, %5, %6}], [%7], {%8, %9, %10};" ::"r"(to),
        "l"(&map), "r"(at[0]), "r"(at[1]), "r"(at[2]), "r"(at[3]), "r"(at[4]), "r"(barrier),
        "h"(uint16_t(offsets[0])), "h"(uint16_t(offsets[1])), "h"(uint16_t(offsets[2]))
        : "memory");
}

} // namespace ptx

#endif
