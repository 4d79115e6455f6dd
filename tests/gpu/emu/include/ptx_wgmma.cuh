/* Stands in for cuda/ptx/ptx_wgmma.cuh, which says what each function does. */
#ifndef EMU_PTX_WGMMA_CUH
#define EMU_PTX_WGMMA_CUH

#include <ptx.cuh>

#pragma GCC visibility push(default)
namespace emu
{
/* A is in `a_registers` unless that is NULL. */
void wgmma(bool is_bf16, int columns, float *sums, const uint32_t *a_registers, uint64_t a,
           uint64_t b);
void wgmma_wait(int pending);
} // namespace emu

namespace ptx
{
void fence_async_proxy();
void wgmma_fence();
void wgmma_commit();
} // namespace ptx
#pragma GCC visibility pop

namespace ptx
{

template <typename Register, int Count>
void pin_registers(Register (&)[Count])
{
}

template <int Pending>
void wgmma_wait()
{
    emu::wgmma_wait(Pending);
}

template <typename T, int Columns>
void wgmma(float *sums, uint64_t a, uint64_t b)
{
    static_assert(Columns == 64 || Columns == 128 || Columns == 256);
    emu::wgmma(std::is_same_v<T, bf16>, Columns, sums, nullptr, a, b);
}

template <typename T, int Columns>
void wgmma(float *sums, const uint32_t (&a)[4], uint64_t b)
{
    static_assert(Columns == 64 || Columns == 128 || Columns == 256);
    emu::wgmma(std::is_same_v<T, bf16>, Columns, sums, a, 0, b);
}

} // namespace ptx

#endif
