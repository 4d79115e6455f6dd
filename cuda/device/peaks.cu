/* The roofs of the roofline: the best of a few runs, each long enough to hide its launch. */
#include "device/peaks.cuh"

#include "common/gpu.h"
#include "common/stopwatch.h"
#include "device/module.h"

#include <ptx.cuh>

#include <algorithm>
#include <numeric>
#include <vector>

namespace
{

constexpr int rounds = 5, blocks_of_a_multiprocessor = 4, caches_to_copy = 16;
constexpr int max_steps = 1 << 16; /* beyond which the sums would not be exact */
constexpr double long_enough_seconds = 4e-3;

__global__ __launch_bounds__(peak_threads) void fma_peak_kernel(PeakRun run)
{
    constexpr int chains = 16, repeats = 16;
    /* The chains start from different values, or the compiler would merge them. */
    float one = run.ones->f32, sums[chains];
#pragma unroll
    for (int i = 0; i < chains; i++)
        sums[i] = float(i);
#pragma unroll 1
    for (int step = 0; step < run.steps; step++)
#pragma unroll
        for (int i = 0; i < repeats * chains; i++)
            sums[i % chains] = sums[i % chains] * one + one;
    report_count(run, sums, chains * (chains - 1) / 2.0);
}

__global__ __launch_bounds__(peak_threads) void mma_peak_kernel(PeakRun run)
{
    constexpr int products = 8;
    const uint32_t pair = run.ones->f16_pairs[0], a[4] = {pair, pair, pair, pair};
    float sums[4 * products];
#pragma unroll
    for (int i = 0; i < 4 * products; i++)
        sums[i] = float(i);
#pragma unroll 4
    for (int step = 0; step < run.steps; step++)
#pragma unroll
        for (int i = 0; i < products; i++)
            ptx::mma<f16>(&sums[4 * i], a, pair, pair);
    report_count(run, sums, 2 * products * (4 * products - 1));
}

template <void (*Kernel)(PeakRun)>
const char *launch_peak(const PeakRun &run, unsigned blocks, void *stream)
{
    return launch(Kernel, {dim3(blocks), peak_threads, 0}, stream, run);
}

struct Bench {
    stopwatch watch;
    void *buffers[2];

    template <typename Launch>
    const char *time(Launch queue, double *seconds)
    {
        const char *failure = nullptr;
        auto attempt = [&] { return !(failure = queue()); };
        auto thunk = [](void *context) { return (*static_cast<decltype(attempt) *>(context))(); };
        const char *timing = stopwatch_time(&watch, {thunk, &attempt}, 1, seconds);
        return failure ? failure : timing;
    }

    /* Times several rounds of `work`, and raises `best` to the highest rate. */
    template <typename Launch>
    const char *time_rounds(Launch queue, double work, double *best)
    {
        for (int round = 0; round < rounds; round++) {
            double seconds;
            TRY(time(queue, &seconds));
            *best = std::max(*best, seconds > 0 ? work / seconds : 0);
        }
        return nullptr;
    }
};

const char *measure_copy(Bench &bench, const gpu_limits &gpu, double *best)
{
    size_t bytes = size_t(caches_to_copy) * gpu.l2_bytes;
    for (void *&buffer : bench.buffers)
        TRY(cuda_failure(cudaMalloc(&buffer, bytes), "allocating buffers to copy"));
    TRY_CUDA(cudaMemsetAsync(bench.buffers[0], 0x5a, bytes, device_stream()));
    auto copy = [&] {
        return CUDA_FAILURE(cudaMemcpyAsync(bench.buffers[1], bench.buffers[0], bytes,
                                            cudaMemcpyDeviceToDevice, device_stream()));
    };
    return bench.time_rounds(copy, 2.0 * double(bytes), best);
}

/* `of_a_step` is what a thread must count in each step. */
const char *measure_kernel(Bench &bench, unsigned blocks,
                           decltype(launch_wgmma_peak) *launch_kernel, int of_a_step, double *best)
{
    PeakRun run = {static_cast<const Ones *>(bench.buffers[0]),
                   static_cast<double *>(bench.buffers[1]), 1};
    auto queue = [&] { return launch_kernel(run, blocks, device_stream()); };
    /* The first launch loads the kernel, which may take long. */
    TRY(queue());
    for (double seconds; run.steps < max_steps; run.steps *= 2) {
        TRY(bench.time(queue, &seconds));
        if (seconds >= long_enough_seconds)
            break;
    }
    std::vector<double> counts(size_t(blocks) * peak_threads);
    double wanted = double(counts.size()) * run.steps * of_a_step;
    TRY(bench.time_rounds(queue, 2 * wanted, best));
    TRY(device_download(counts.data(), run.counts, counts.size() * sizeof(double)));
    double done = std::accumulate(counts.begin(), counts.end(), 0.0);
    return done == wanted ? nullptr
                          : fail("the GPU did %.0f multiply-adds, not %.0f", done, wanted);
}

const char *measure(Bench &bench, convrig_device_roof roof, double *best)
{
    gpu_limits gpu;
    TRY(gpu_describe(&gpu));
    TRY(stopwatch_open(&bench.watch, device_stream()));
    if (roof == CONVRIG_ROOF_COPY)
        return measure_copy(bench, gpu, best);

    constexpr uint32_t pair = 0x3c003c00;
    const Ones ones = {{pair, pair, pair, pair}, 1};
    unsigned blocks = unsigned(gpu.multiprocessors * blocks_of_a_multiprocessor);
    TRY_CUDA(cudaMalloc(&bench.buffers[0], 2 * sizeof ones.f16_pairs));
    TRY_CUDA(cudaMalloc(&bench.buffers[1], size_t(blocks) * peak_threads * sizeof(double)));
    TRY(device_upload(bench.buffers[0], &ones, sizeof ones));
    if (roof == CONVRIG_ROOF_FMA)
        return measure_kernel(bench, blocks, launch_peak<fma_peak_kernel>, 16 * 16, best);
    /* A product adds 16 to each of a thread's sums: 4 of them in mma, and 64 in wgmma. */
    TRY(measure_kernel(bench, blocks, launch_peak<mma_peak_kernel>, 8 * 4 * 16, best));
    return gpu.capability == 90
               ? measure_kernel(bench, blocks, launch_wgmma_peak, 4 * 64 * 16, best)
               : nullptr;
}

} // namespace

const char *device_peak(convrig_device_roof roof, double *per_second)
{
    Bench bench = {};
    *per_second = 0;
    const char *failure = measure(bench, roof, per_second);
    for (void *buffer : bench.buffers)
        failure = CUDA_FAILURE_AFTER(failure, cudaFree(buffer));
    return stopwatch_close(&bench.watch, failure);
}
