/* The device module: opening a GPU, its memory, and the table that the worker calls through. */
#include "common/failure.h"
#include "common/gpu.h"
#include "device/module.h"

#include <stdio.h>

static cudaStream_t stream;
static int open_index = -1;

cudaStream_t device_stream(void)
{
    return stream;
}

static const char *select_device(int index)
{
    int count;
    TRY(gpu_count(&count));
    if (index < 0 || index >= count)
        return fail("there is no GPU %d: the driver sees %d, numbered from 0", index, count);
    cudaError_t error = cudaSetDevice(index);
    if (error == cudaErrorDevicesUnavailable)
        return fail("GPU %d is busy or in exclusive-process mode, and each backend and baseline "
                    "needs a process of its own on it: %s",
                    index, cuda_failure(error, "cudaSetDevice"));
    TRY(cuda_failure(error, "cudaSetDevice"));
    gpu_limits limits;
    TRY(gpu_describe(&limits));
    /* A blocking stream, so that its events also span work that a kernel put on the default one. */
    TRY_CUDA(cudaStreamCreate(&stream));
    TRY(timing_open((size_t)limits.l2_bytes));
    open_index = index;
    return NULL;
}

static const char *device_open(int index, convrig_device_info *info)
{
    if (open_index < 0)
        TRY(select_device(index));
    if (index != open_index)
        return fail("this process already uses GPU %d", open_index);
    struct cudaDeviceProp properties;
    int driver, runtime;
    TRY_CUDA(cudaGetDeviceProperties(&properties, index));
    TRY_CUDA(cudaDriverGetVersion(&driver));
    TRY_CUDA(cudaRuntimeGetVersion(&runtime));
    snprintf(info->name, sizeof info->name, "%.*s", (int)sizeof info->name - 1, properties.name);
    snprintf(info->versions, sizeof info->versions, "CUDA driver %d.%d, runtime %d.%d",
             driver / 1000, driver % 1000 / 10, runtime / 1000, runtime % 1000 / 10);
    info->stream = stream;
    return NULL;
}

static const char *device_free_bytes(size_t *bytes)
{
    size_t total;
    return CUDA_FAILURE(cudaMemGetInfo(bytes, &total));
}

static const char *device_allocate(size_t bytes, void **memory)
{
    const char *failure = CUDA_FAILURE(cudaMalloc(memory, bytes));
    return failure ? fail("cannot allocate %zu bytes on the GPU: %s", bytes, failure) : NULL;
}

static const char *device_release(void *memory)
{
    return CUDA_FAILURE(cudaFree(memory));
}

/* cudaMemcpy may return before a copy from pageable memory has reached the device. */
static const char *copy(void *to, const void *from, size_t bytes, enum cudaMemcpyKind kind)
{
    TRY_CUDA(cudaMemcpyAsync(to, from, bytes, kind, stream));
    return CUDA_FAILURE(cudaStreamSynchronize(stream));
}

const char *device_upload(void *device, const void *host, size_t bytes)
{
    return copy(device, host, bytes, cudaMemcpyHostToDevice);
}

const char *device_download(void *host, const void *device, size_t bytes)
{
    return copy(host, device, bytes, cudaMemcpyDeviceToHost);
}

static const char *device_finish(void)
{
    return cuda_failure(cudaDeviceSynchronize(), "on the GPU");
}

const convrig_device *convrig_device_get(void)
{
    static const convrig_device device = {
        .open = device_open,
        .free_bytes = device_free_bytes,
        .allocate = device_allocate,
        .release = device_release,
        .upload = device_upload,
        .download = device_download,
        .finish = device_finish,
        .time = timing_sample,
        .forget_launch = timing_forget_launch,
        .probe = device_probe,
        .clocks = device_clocks,
        .reference = device_reference,
        .peak = device_peak,
    };
    return &device;
}
