#include "common/launch.cuh"
#include "device/module.h"

#include <ptx.cuh>

namespace
{

__global__ void delay_kernel(uint64_t nanoseconds)
{
    ptx::spin(nanoseconds);
}

} // namespace

const char *device_delay(double seconds)
{
    return launch(delay_kernel, {dim3(1), 1, 0}, device_stream(), uint64_t(seconds * 1e9));
}
