/* This is separate from peaks.cu because it is compiled for sm_90a alone. */
#include "common/wgmma_operand.cuh"
#include "device/peaks.cuh"

#include <ptx_wgmma.cuh>

namespace
{

constexpr int columns = 128, products_of_a_step = 4;
constexpr int a_bytes = warpgroup_rows * operand_row_bytes;
constexpr int shared_bytes = a_bytes + columns * operand_row_bytes;

__global__ __launch_bounds__(peak_threads, 2) void wgmma_peak_kernel(PeakRun run)
{
    for (uint32_t offset = 16 * threadIdx.x; offset < shared_bytes; offset += 16 * peak_threads)
        ptx::copy_async<16>(ptx::shared_base() + offset, run.ones->f16_pairs, true);
    ptx::copy_commit();
    ptx::copy_wait<0>();
    ptx::fence_async_proxy();
    __syncthreads();
    uint64_t a = describe_operand(ptx::shared_base());
    uint64_t b = describe_operand(ptx::shared_base() + a_bytes);
    float sums[columns / 2] = {};
    ptx::pin_registers(sums);
#pragma unroll 1
    for (int step = 0; step < run.steps; step++) {
        ptx::wgmma_fence();
#pragma unroll
        for (int i = 0; i < products_of_a_step; i++)
            ptx::wgmma<f16, columns>(sums, a, b);
        ptx::wgmma_commit();
        ptx::wgmma_wait<1>();
    }
    ptx::wgmma_wait<0>();
    ptx::pin_registers(sums);
    report_count(run, sums, 0);
}

} // namespace

const char *launch_wgmma_peak(const PeakRun &run, unsigned blocks, void *stream)
{
    return launch(wgmma_peak_kernel, {dim3(blocks), peak_threads, shared_bytes}, stream, run);
}
