/* The persistent implicit GEMM. A block stays on its multiprocessor and works through its tiles.
 *
 * One thread of the last warp is the producer, and fills a ring of stages by bulk copies. Each
 * other warpgroup is a consumer, and computes 64 rows of the tile. A stage has a `full` barrier,
 * which its bytes complete, and an `empty` one, at which each consumer warp arrives. Nothing else
 * joins the two sides, so the next tile loads while this one is stored.
 *
 * An Input says how x is loaded. It has:
 *   Arguments                    what the host gives it
 *   Loader                       for one tile: bytes(slices), and load(to, slice, slices, barrier)
 *   Multiplier                   for one tile: start<T, Columns>(sums, x, w, slices)
 *   stage_slices, term_order
 *   overlaps_steps               whether a step may start while the last one's products run */
#ifndef CUDA_HOPPER_PERSISTENT_CUH
#define CUDA_HOPPER_PERSISTENT_CUH

#include "common/wgmma_operand.cuh"
#include "hopper/pack.cuh"
#include "tensor_core/kernel.cuh"

#include <ptx_tma.cuh>
#include <ptx_wgmma.cuh>

constexpr int warp_rows = 16;

/* A lane has two rows of the tile: 0 and 1. */
__device__ __forceinline__ int lane_pixel(const Work &work, int warp, int row)
{
    return work.first_pixel + warp * warp_rows + int(threadIdx.x % warp_lanes / 4) + 8 * row;
}

/* The producer's or a consumer's position in the ring. */
struct RingPosition {
    int stage = 0;
    uint32_t parity = 0; /* flips each time the position wraps around */

    __device__ __forceinline__ void advance(const Schedule &schedule)
    {
        if (++stage == schedule.stages) {
            stage = 0;
            parity ^= 1;
        }
    }
};

__device__ __forceinline__ uint32_t full_barrier(int stage)
{
    return ptx::shared_base() + stage * barrier_bytes;
}

__device__ __forceinline__ uint32_t empty_barrier(int stage)
{
    return full_barrier(max_stages + stage);
}

template <typename Input, int Rows, int Columns>
struct PersistentBlock {
    static constexpr int consumer_warps = Rows / warp_rows;
    static constexpr int threads = (consumer_warps + 1) * warp_lanes;
    static constexpr int w_bytes = w_step_bytes(Input::stage_slices, Columns);
    static_assert(Rows % warpgroup_rows == 0);

    const Geometry &geometry;
    const Schedule &schedule;
    const typename Input::Arguments &input;

    __device__ __forceinline__ uint32_t x_address(int stage) const
    {
        return ptx::shared_base() + x_ring_start + stage * schedule.x_stage_bytes;
    }

    __device__ __forceinline__ uint32_t w_address(int stage, const Work &work, int step) const
    {
        int place = schedule.weights_resident ? step - work.first_step : stage;
        return ptx::shared_base() + schedule.w_start + place * w_bytes;
    }

    __device__ __forceinline__ void set_up_barriers() const
    {
        if (ptx::warp_index() == 0 && ptx::elect_one()) {
            for (int stage = 0; stage < schedule.stages; stage++) {
                ptx::barrier_init(full_barrier(stage), 1);
                ptx::barrier_init(empty_barrier(stage), consumer_warps);
            }
            ptx::fence_async_proxy();
        }
        __syncthreads();
    }

    static __device__ __forceinline__ void wait_until_empty(const RingPosition &at)
    {
        ptx::barrier_wait_or_trap(empty_barrier(at.stage), at.parity ^ 1);
    }

    /* The producer waits until the last stage is released, so any deadlock blocks it too. It then
     * traps, which fails one case and does not hang the GPU. */
    __device__ __forceinline__ void produce(const char *packed) const
    {
        RingPosition at;
        for (int tile = int(blockIdx.x); tile < schedule.tiles; tile += schedule.blocks) {
            Work work = schedule.work(tile, Rows);
            typename Input::Loader loader(geometry, input, work, Rows);
            bool loads_w = !schedule.weights_resident || tile == int(blockIdx.x);
            const char *w = packed + int64_t(work.column_tile) * schedule.steps * w_bytes;
            for (int step = work.first_step; step < work.end_step; step++, at.advance(schedule)) {
                int slices = schedule.slices_of(step);
                uint32_t full = full_barrier(at.stage);
                wait_until_empty(at);
                ptx::barrier_arrive_expecting(full, loader.bytes(slices) + (loads_w ? w_bytes : 0));
                loader.load(x_address(at.stage), step * schedule.step_slices, slices, full);
                if (loads_w)
                    ptx::copy_bulk(w_address(at.stage, work, step), w + int64_t(step) * w_bytes,
                                   w_bytes, full);
            }
        }
        for (int i = 0; i < schedule.stages; i++, at.advance(schedule))
            wait_until_empty(at);
    }

    static __device__ __forceinline__ void release(int stage)
    {
        if (threadIdx.x % warp_lanes == 0)
            ptx::barrier_arrive(empty_barrier(stage));
    }

    /* A stage is released once the products that read it are known to be over. */
    template <typename T>
    __device__ __forceinline__ void multiply(const Work &work, int warp, RingPosition &at,
                                             float (&sums)[Columns / 2]) const
    {
        typename Input::Multiplier multiplier(geometry, input, work, Rows, warp);
        int last_stage = 0;
        ptx::pin_registers(sums);
#pragma unroll 1
        for (int step = work.first_step; step < work.end_step; step++, at.advance(schedule)) {
            ptx::barrier_wait(full_barrier(at.stage), at.parity);
            multiplier.template start<T, Columns>(sums, x_address(at.stage),
                                                  describe_operand(w_address(at.stage, work, step)),
                                                  schedule.slices_of(step));
            ptx::wgmma_commit();
            ptx::wgmma_wait<Input::overlaps_steps ? 1 : 0>();
            if (!Input::overlaps_steps)
                release(at.stage);
            else if (step > work.first_step)
                release(last_stage);
            last_stage = at.stage;
        }
        if (Input::overlaps_steps) {
            ptx::wgmma_wait<0>();
            release(last_stage);
        }
        ptx::pin_registers(sums);
    }

    template <typename T>
    __device__ __forceinline__ void consume(int warp, const Output &output) const
    {
        RingPosition at;
        for (int tile = int(blockIdx.x); tile < schedule.tiles; tile += schedule.blocks) {
            Work work = schedule.work(tile, Rows);
            float sums[1][Columns / 2] = {};
            multiply<T>(work, warp, at, sums[0]);
            int64_t pixels[1][2];
#pragma unroll
            for (int i = 0; i < 2; i++) {
                int pixel = lane_pixel(work, warp, i);
                pixels[0][i] = pixel < work.end_pixel ? pixel_offset(geometry, pixel) : no_pixel;
            }
            store_fragments<T>(geometry, part_of(geometry, output, work.part), pixels,
                               work.channels.first, work.channels.end, sums);
        }
    }
};

/* ResidentBlocks limits the registers that a thread may use. */
template <typename T, typename Input, int Rows, int Columns, int ResidentBlocks>
__global__
__launch_bounds__(PersistentBlock<Input, Rows, Columns>::threads,
                  ResidentBlocks) void persistent_kernel(const __grid_constant__
                                                         typename Input::Arguments input,
                                                         const __grid_constant__ Geometry geometry,
                                                         const __grid_constant__ Schedule schedule,
                                                         const char *packed, Output output)
{
    PersistentBlock<Input, Rows, Columns> block = {geometry, schedule, input};
    block.set_up_barriers();
    int warp = ptx::warp_index();
    if (warp < block.consumer_warps)
        block.template consume<T>(warp, output);
    else if (ptx::elect_one())
        block.produce(packed);
}

/* The host's side of one instance. */
template <typename Input, int Rows, int Columns, int ResidentBlocks>
struct PersistentKernel {
    using Arguments = typename Input::Arguments;
    /* Called for every launch, since x may have moved. */
    using DescribeInput = std::function<const char *(const Geometry &, const void *x, Arguments &)>;

    static TileShape shape(int step_slices, int64_t x_stage_bytes, bool within_images)
    {
        return {Rows,        Columns,       ResidentBlocks, Input::stage_slices,
                step_slices, x_stage_bytes, within_images};
    }

    static std::vector<Candidate> candidates(const Geometry &problem, const gpu_limits &gpu,
                                             int splits, const TileShape &tile,
                                             const DescribeInput &describe)
    {
        auto kernel = problem.is_bf16
                          ? persistent_kernel<bf16, Input, Rows, Columns, ResidentBlocks>
                          : persistent_kernel<f16, Input, Rows, Columns, ResidentBlocks>;
        std::vector<Candidate> listed;
        for (const Schedule &schedule : list_schedules(problem, gpu, tile, splits)) {
            auto set_up = [=](const Geometry &geometry, const void *w, void *packed, void *stream) {
                TRY(allow_shared_memory(kernel, gpu.shared_bytes));
                return pack_for_tiles(geometry, schedule, tile, Input::term_order, w, packed,
                                      stream);
            };
            auto run = [=](const Geometry &geometry, const Operands &operands, void *stream) {
                Arguments input = {};
                TRY(describe(geometry, operands.x, input));
                Grid grid = {dim3(schedule.blocks), PersistentBlock<Input, Rows, Columns>::threads,
                             schedule.shared_bytes};
                return launch(kernel, grid, stream, input, geometry, schedule,
                              static_cast<const char *>(operands.w), operands.output);
            };
            listed.push_back({schedule.parts.value, size_t(packed_bytes(schedule, tile)), set_up,
                              run, schedule.weights_resident ? ", resident weights" : ""});
        }
        return listed;
    }
};

#endif
