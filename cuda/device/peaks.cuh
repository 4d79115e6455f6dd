/* Kernels that do nothing but multiply and add. All their operands are 1, so each thread's sums
 * count the multiply-adds that it really did, and it reports that count. */
#ifndef CUDA_DEVICE_PEAKS_CUH
#define CUDA_DEVICE_PEAKS_CUH

#include "common/launch.cuh"

struct Ones {
    uint32_t f16_pairs[4];
    float f32;
};

struct PeakRun {
    const Ones *ones;
    double *counts; /* one for each thread */
    int steps;
};

constexpr int peak_threads = 256;

template <int Count>
__device__ __forceinline__ void report_count(const PeakRun &run, const float (&sums)[Count],
                                             double start)
{
    double total = -start;
#pragma unroll
    for (int i = 0; i < Count; i++)
        total += sums[i];
    run.counts[first_item()] = total;
}

/* For compute capability 9.0 alone. */
const char *launch_wgmma_peak(const PeakRun &run, unsigned blocks, void *stream);

#endif
