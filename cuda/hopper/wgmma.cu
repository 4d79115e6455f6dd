/* cuda-wgmma: the implicit GEMM on Hopper's warpgroup instructions, for sm_90a alone. The kernel
 * here has one tile for each block. kernels.cuh lists the persistent ones.
 *
 * PTX requires a proxy fence between cp.async and wgmma. It compiles to a block-wide memory
 * barrier, whose cost no card has shown yet. The persistent kernels have none in their loops. */
#include "common/wgmma_operand.cuh"
#include "hopper/kernels.cuh"
#include "tensor_core/gemm.cuh"
#include "tensor_core/planner.cuh"

#include <ptx_wgmma.cuh>

namespace
{

static_assert(slice_row_bytes == operand_row_bytes);

/* Each warpgroup computes 64 rows of the tile. ResidentBlocks limits the registers that a thread
 * may use. */
template <typename T, typename Tile, int ResidentBlocks>
__global__ __launch_bounds__(Tile::threads,
                             ResidentBlocks) void wgmma_kernel(Geometry geometry,
                                                               GemmArguments arguments)
{
    /* One stage is being multiplied, and the one before it may still be. */
    constexpr int steps_ahead = Tile::stages - 2;
    uint32_t x_start = threadIdx.x / warpgroup_threads * warpgroup_rows * slice_row_bytes;

    Tile tile(geometry, arguments);
#pragma unroll 1
    for (int step = 0; step < steps_ahead; step++)
        tile.start_loading(step);

    float sums[1][Tile::columns / 2] = {};
    ptx::pin_registers(sums[0]);
#pragma unroll 1
    for (int step = 0; step < tile.steps(); step++) {
        /* After the barrier this step's stage is loaded, and that of two steps ago is free. */
        ptx::copy_wait<steps_ahead - 1>();
        ptx::fence_async_proxy();
        __syncthreads();
        ptx::wgmma_fence();
        uint64_t stage = describe_operand(Tile::stage_address(step));
#pragma unroll
        for (int slice = 0; slice < Tile::stage_slices; slice++) {
            uint64_t x = moved(stage, slice * Tile::slice_bytes + x_start);
            uint64_t w = moved(stage, slice * Tile::slice_bytes + Tile::w_start);
            ptx::wgmma<T, Tile::columns>(sums[0], x, w);
        }
        ptx::wgmma_commit();
        tile.start_loading(step + steps_ahead);
        ptx::wgmma_wait<1>();
    }
    ptx::wgmma_wait<0>();
    ptx::pin_registers(sums[0]);
    tile.template store<T>(int(threadIdx.x / warp_lanes) * 16, 0, sums);
}

template <int Rows, int Columns, int StageSlices, int Stages, int ResidentBlocks>
Kernel instance()
{
    constexpr int threads = Rows / warpgroup_rows * warpgroup_threads;
    using Tile = GemmTile<Rows, Columns, threads, StageSlices, Stages>;
    return gemm_kernel({Rows, Columns, threads, StageSlices, Stages,
                        wgmma_kernel<f16, Tile, ResidentBlocks>,
                        wgmma_kernel<bf16, Tile, ResidentBlocks>});
}

std::vector<Kernel> list_kernels()
{
    /* Tile, slices in a stage, stages, resident blocks. */
    // clang-format off
    std::vector<Kernel> kernels = {
        instance<128, 256, 4, 4, 1>(),
        instance<128, 128, 2, 6, 2>(),
        instance<128,  64, 2, 6, 3>(),
        instance< 64,  64, 4, 4, 3>(),
    };
    // clang-format on
    add_tensor_map_kernels(kernels);
    add_strip_kernels(kernels);
    return kernels;
}

const KernelFamily family = {"wgmma", list_kernels, 90};
const convrig_backend backend = tensor_core_backend("cuda-wgmma", &family);

} // namespace

const convrig_backend *convrig_backend_at(size_t index)
{
    return index == 0 ? &backend : nullptr;
}
