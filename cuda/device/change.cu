// The changes around a checked call, queued on the stream so that the host need not wait for them.
#include "common/launch.cuh"
#include "device/module.h"

namespace
{

constexpr int THREADS = 256, MOST_BLOCKS = 1024;

__global__ void swap_kernel(convrig_element *elements)
{
    convrig_swap(&elements[threadIdx.x]);
}

__global__ void negate_kernel(void *elements, uint64_t type, size_t count)
{
    for (size_t i = size_t(blockIdx.x) * THREADS + threadIdx.x; i < count;
         i += size_t(gridDim.x) * THREADS)
        convrig_negate(elements, type, i);
}

} // namespace

const char *device_swap(convrig_element *on_device)
{
    return launch(swap_kernel, {dim3(1), CONVRIG_SWAPPED, 0}, device_stream(), on_device);
}

const char *device_negate(const convrig_checked_call *checked)
{
    size_t count = checked->negated_count, blocks = (count + THREADS - 1) / THREADS;
    if (!count)
        return nullptr;
    return launch(negate_kernel,
                  {dim3(unsigned(blocks < MOST_BLOCKS ? blocks : MOST_BLOCKS)), THREADS, 0},
                  device_stream(), checked->negated, checked->negated_type, count);
}
