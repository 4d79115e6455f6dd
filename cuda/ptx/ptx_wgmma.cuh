/* The inline PTX of wgmma, for sm_90a. */
#ifndef CUDA_PTX_PTX_WGMMA_CUH
#define CUDA_PTX_PTX_WGMMA_CUH

#include <ptx.cuh>

namespace ptx
{

/* Orders this thread's writes to shared memory before what wgmma and bulk copies do there. */
__device__ __forceinline__ void fence_async_proxy()
{
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
}

/* Emits nothing. Stops the compiler from moving uses of registers across a wgmma fence or wait. */
template <int Count>
__device__ __forceinline__ void pin_registers(float (&sums)[Count])
{
#pragma unroll
    for (int i = 0; i < Count; i++)
        asm volatile("" : "+f"(sums[i])::"memory");
}

template <int Count>
__device__ __forceinline__ void pin_registers(uint32_t (&words)[Count])
{
#pragma unroll
    for (int i = 0; i < Count; i++)
        asm volatile("" : "+r"(words[i])::"memory");
}

__device__ __forceinline__ void wgmma_fence()
{
    asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
}

__device__ __forceinline__ void wgmma_commit()
{
    asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
}

template <int Pending>
__device__ __forceinline__ void wgmma_wait()
{
    asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(Pending) : "memory");
}

/* The numbers of the sums' operands, and the operands, for 64, 128 and 256 columns. */
// clang-format off
#define PTX_NUMBERS_64 \
    "%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, " \
    "%16, %17, %18, %19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31"
#define PTX_NUMBERS_128 PTX_NUMBERS_64 ", " \
    "%32, %33, %34, %35, %36, %37, %38, %39, %40, %41, %42, %43, %44, %45, %46, %47, " \
    "%48, %49, %50, %51, %52, %53, %54, %55, %56, %57, %58, %59, %60, %61, %62, %63"
#define PTX_NUMBERS_256 PTX_NUMBERS_128 ", " \
    "%64, %65, %66, %67, %68, %69, %70, %71, %72, %73, %74, %75, %76, " \
    "%77, %78, %79, %80, %81, %82, %83, %84, %85, %86, %87, %88, %89, " \
    "%90, %91, %92, %93, %94, %95, %96, %97, %98, %99, %100, %101, %102, " \
    "%103, %104, %105, %106, %107, %108, %109, %110, %111, %112, %113, %114, %115, " \
    "%116, %117, %118, %119, %120, %121, %122, %123, %124, %125, %126, %127"
// clang-format on
#define PTX_SUMS_16(at) PTX_SUMS_4(at), PTX_SUMS_4(at + 4), PTX_SUMS_4(at + 8), PTX_SUMS_4(at + 12)
#define PTX_SUMS_32(at) PTX_SUMS_16(at), PTX_SUMS_16(at + 16)
#define PTX_OPERANDS_64 PTX_SUMS_32(0)
#define PTX_OPERANDS_128 PTX_OPERANDS_64, PTX_SUMS_32(32)
#define PTX_OPERANDS_256 PTX_OPERANDS_128, PTX_SUMS_32(64), PTX_SUMS_32(96)

#define PTX_WGMMA_AS(type, columns, rest, ...)                                                     \
    asm volatile("wgmma.mma_async.sync.aligned.m64n" #columns "k16.f32." type "." type " "         \
                 "{" PTX_NUMBERS_##columns "}, " rest                                              \
                 : PTX_OPERANDS_##columns                                                          \
                 : __VA_ARGS__)
#define PTX_WGMMA(columns, rest, ...)                                                              \
    if constexpr (Columns == columns && std::is_same_v<T, f16>)                                    \
        PTX_WGMMA_AS("f16", columns, rest, __VA_ARGS__);                                           \
    else if constexpr (Columns == columns)                                                         \
    PTX_WGMMA_AS("bf16", columns, rest, __VA_ARGS__)

/* Starts adding a 64x16 by 16xColumns product to this lane's Columns / 2 sums. `a` and `b` describe
 * the operands in shared memory. The constants say: add to the sums, negate neither operand, and
 * transpose neither. */
template <typename T, int Columns>
__device__ __forceinline__ void wgmma(float *sums, uint64_t a, uint64_t b)
{
    static_assert(Columns == 64 || Columns == 128 || Columns == 256);
    PTX_WGMMA(64, "%32, %33, 1, 1, 1, 0, 0;", "l"(a), "l"(b));
    PTX_WGMMA(128, "%64, %65, 1, 1, 1, 0, 0;", "l"(a), "l"(b));
    PTX_WGMMA(256, "%128, %129, 1, 1, 1, 0, 0;", "l"(a), "l"(b));
}

#define PTX_REGISTER_A "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3])

/* The same with a warp's 16 rows of A in registers, laid out as for mma. They must stay as they are
 * until the wait. */
template <typename T, int Columns>
__device__ __forceinline__ void wgmma(float *sums, const uint32_t (&a)[4], uint64_t b)
{
    static_assert(Columns == 64 || Columns == 128 || Columns == 256);
    PTX_WGMMA(64, "{%32, %33, %34, %35}, %36, 1, 1, 1, 0;", PTX_REGISTER_A, "l"(b));
    PTX_WGMMA(128, "{%64, %65, %66, %67}, %68, 1, 1, 1, 0;", PTX_REGISTER_A, "l"(b));
    PTX_WGMMA(256, "{%128, %129, %130, %131}, %132, 1, 1, 1, 0;", PTX_REGISTER_A, "l"(b));
}

} // namespace ptx

#endif
