/* cuda-mma: the implicit GEMM on mma.sync, for sm_80 and later. */
#include "tensor_core/gemm.cuh"
#include "tensor_core/planner.cuh"

namespace
{

/* Each warp computes WarpRows by WarpColumns of the tile. ResidentBlocks limits the registers that
 * a thread may use. */
template <typename T, typename Tile, int WarpRows, int WarpColumns, int ResidentBlocks>
__global__ __launch_bounds__(Tile::threads, ResidentBlocks) void mma_kernel(Geometry geometry,
                                                                            GemmArguments arguments)
{
    constexpr int strips = WarpRows / 16, column_pairs = WarpColumns / 16;
    constexpr int warps_across = Tile::columns / WarpColumns;
    int warp = int(threadIdx.x / warp_lanes), lane = int(threadIdx.x % warp_lanes);
    int warp_row = warp / warps_across * WarpRows, warp_column = warp % warps_across * WarpColumns;
    /* The four matrices of x are ordered as mma's A. Those of w are B for two runs of 8 columns. */
    uint32_t x_row = swizzled(warp_row + lane % 16, lane / 16);
    uint32_t w_row = Tile::w_start + swizzled(warp_column + lane % 8 + lane / 16 * 8, lane / 8 % 2);

    Tile tile(geometry, arguments);
#pragma unroll 1
    for (int step = 0; step < Tile::stages - 1; step++)
        tile.start_loading(step);

    std::conditional_t<std::is_integral_v<T>, int32_t, float> sums[strips][WarpColumns / 2] = {};
#pragma unroll 1
    for (int step = 0; step < tile.steps(); step++) {
        /* After the barrier this step's stage is loaded, and the previous step's is free to
         * refill. */
        ptx::copy_wait<Tile::stages - 2>();
        __syncthreads();
        tile.start_loading(step + Tile::stages - 1);
#pragma unroll
        for (int slice = 0; slice < Tile::stage_slices; slice++) {
            uint32_t start = Tile::stage_address(step) + slice * Tile::slice_bytes;
            uint32_t a[strips][4], b[column_pairs][4];
#pragma unroll
            for (int i = 0; i < strips; i++)
                ptx::load_matrices(a[i], start + x_row + i * 16 * slice_row_bytes);
#pragma unroll
            for (int j = 0; j < column_pairs; j++)
                ptx::load_matrices(b[j], start + w_row + j * 16 * slice_row_bytes);
#pragma unroll
            for (int j = 0; j < column_pairs; j++) {
#pragma unroll
                for (int i = 0; i < strips; i++) {
                    ptx::mma<T>(&sums[i][8 * j], a[i], b[j][0], b[j][1]);
                    ptx::mma<T>(&sums[i][8 * j + 4], a[i], b[j][2], b[j][3]);
                }
            }
        }
    }
    tile.template store<T>(warp_row, warp_column, sums);
}

template <int Rows, int Columns, int WarpRows, int WarpColumns, int StageSlices, int Stages,
          int ResidentBlocks, bool WithIntegers>
Kernel instance()
{
    constexpr int threads = Rows / WarpRows * (Columns / WarpColumns) * warp_lanes;
    using Tile = GemmTile<Rows, Columns, threads, StageSlices, Stages>;
    GemmKernel kernel = {Rows,
                         Columns,
                         threads,
                         StageSlices,
                         Stages,
                         mma_kernel<f16, Tile, WarpRows, WarpColumns, ResidentBlocks>,
                         mma_kernel<bf16, Tile, WarpRows, WarpColumns, ResidentBlocks>};
    if constexpr (WithIntegers) {
        using IntegerTile = GemmTile<Rows, Columns, threads, StageSlices, Stages, true>;
        kernel.for_s8 = mma_kernel<int8_t, IntegerTile, WarpRows, WarpColumns, ResidentBlocks>;
        kernel.for_u8 = mma_kernel<uint8_t, IntegerTile, WarpRows, WarpColumns, ResidentBlocks>;
    }
    return gemm_kernel(kernel);
}

std::vector<Kernel> list_kernels()
{
    /* Tile, warp's part, slices in a stage, stages, resident blocks, integers too. */
    // clang-format off
    return {
        instance<256, 128, 64, 64, 2, 4, 1, false>(),
        instance<128, 128, 64, 64, 2, 4, 2, true>(),
        instance<128,  64, 64, 32, 2, 4, 3, false>(),
        instance<128,  32, 32, 32, 2, 4, 4, false>(),
        instance< 64,  64, 32, 32, 4, 3, 4, true>(),
    };
    // clang-format on
}

const KernelFamily family = {"mma", list_kernels, any_capability, /* takes_integers */ true};
const convrig_backend backend = tensor_core_backend("cuda-mma", &family);

} // namespace

const convrig_backend *convrig_backend_at(size_t index)
{
    return index == 0 ? &backend : nullptr;
}
