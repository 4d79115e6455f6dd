/* Stands in for cuda/ptx/ptx_tma.cuh, which says what each function does. */
#ifndef EMU_PTX_TMA_CUH
#define EMU_PTX_TMA_CUH

#include <ptx.cuh>

#include <cuda.h>

#pragma GCC visibility push(default)
namespace ptx
{
int warp_index();
bool elect_one();
void barrier_init(uint32_t barrier, int arrivals);
void barrier_arrive(uint32_t barrier);
void barrier_arrive_expecting(uint32_t barrier, uint32_t bytes);
void barrier_wait(uint32_t barrier, uint32_t parity);
void copy_bulk(uint32_t to, const void *from, uint32_t bytes, uint32_t barrier);
void copy_tiled(uint32_t to, const CUtensorMap &map, const int (&at)[4], uint32_t barrier);
void copy_im2col(uint32_t to, const CUtensorMap &map, const int (&at)[5], const int (&offsets)[3],
                 uint32_t barrier);
} // namespace ptx
#pragma GCC visibility pop

namespace ptx
{
/* Here every wait notices a deadlock. */
constexpr auto barrier_wait_or_trap = barrier_wait;
} // namespace ptx

#endif
