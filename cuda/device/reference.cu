/* The fp64 convolution on the GPU. It judges the backends, so it shares no indexing, arithmetic or
 * launch code with them. */
#include "common/failure.h"
#include "device/module.h"

#include <cuda_runtime.h>

namespace
{

struct Arrays {
    double *x, *w, *bias, *y;
};

__device__ double y_at(const convrig_problem &problem, const Arrays &arrays, int64_t n, int64_t k,
                       int64_t p, int64_t q)
{
    int64_t channels = problem.c / problem.groups;
    int64_t group = k / (problem.k / problem.groups);
    int64_t image_size = problem.h * problem.w, filter_size = problem.r * problem.s;
    const double *images = arrays.x + (n * problem.c + group * channels) * image_size;
    const double *filters = arrays.w + k * channels * filter_size;
    double sum = 0;
    for (int64_t r = 0; r < problem.r; r++) {
        for (int64_t s = 0; s < problem.s; s++) {
            int64_t h = p * problem.stride_h + r * problem.dilation_h - problem.pad_top;
            int64_t w = q * problem.stride_w + s * problem.dilation_w - problem.pad_left;
            if (h < 0 || h >= problem.h || w < 0 || w >= problem.w)
                continue;
            for (int64_t c = 0; c < channels; c++)
                sum += images[c * image_size + h * problem.w + w] *
                       filters[c * filter_size + r * problem.s + s];
        }
    }
    sum += arrays.bias ? arrays.bias[k] : 0;
    return problem.needs & CONVRIG_RELU && sum < 0 ? 0 : sum;
}

__device__ double dx_at(const convrig_problem &problem, const Arrays &arrays, int64_t n, int64_t c,
                        int64_t h, int64_t w)
{
    int64_t channels = problem.c / problem.groups, filters = problem.k / problem.groups;
    int64_t first = c / channels * filters;
    int64_t plane_size = problem.p * problem.q, filter_size = problem.r * problem.s;
    const double *planes = arrays.y + (n * problem.k + first) * plane_size;
    const double *taps = arrays.w + (first * channels + c % channels) * filter_size;
    double sum = 0;
    for (int64_t r = 0; r < problem.r; r++) {
        for (int64_t s = 0; s < problem.s; s++) {
            int64_t down = h + problem.pad_top - r * problem.dilation_h;
            int64_t across = w + problem.pad_left - s * problem.dilation_w;
            int64_t p = down / problem.stride_h, q = across / problem.stride_w;
            if (down < 0 || across < 0 || p >= problem.p || q >= problem.q ||
                p * problem.stride_h != down || q * problem.stride_w != across)
                continue;
            for (int64_t k = 0; k < filters; k++)
                sum += planes[k * plane_size + p * problem.q + q] *
                       taps[k * channels * filter_size + r * problem.s + s];
        }
    }
    return sum;
}

__device__ double dw_at(const convrig_problem &problem, const Arrays &arrays, int64_t k, int64_t c,
                        int64_t r, int64_t s)
{
    int64_t channel = k / (problem.k / problem.groups) * (problem.c / problem.groups) + c;
    double sum = 0;
    for (int64_t n = 0; n < problem.n; n++) {
        const double *image = arrays.x + (n * problem.c + channel) * problem.h * problem.w;
        const double *plane = arrays.y + (n * problem.k + k) * problem.p * problem.q;
        for (int64_t p = 0; p < problem.p; p++) {
            for (int64_t q = 0; q < problem.q; q++) {
                int64_t h = p * problem.stride_h + r * problem.dilation_h - problem.pad_top;
                int64_t w = q * problem.stride_w + s * problem.dilation_w - problem.pad_left;
                if (h >= 0 && h < problem.h && w >= 0 && w < problem.w)
                    sum += image[h * problem.w + w] * plane[p * problem.q + q];
            }
        }
    }
    return sum;
}

__device__ void write_element(const convrig_problem &problem, const Arrays &arrays, int64_t i)
{
    if (problem.needs & CONVRIG_BACKWARD_DATA) {
        int64_t row = i / problem.w, plane = row / problem.h;
        arrays.x[i] = dx_at(problem, arrays, plane / problem.c, plane % problem.c, row % problem.h,
                            i % problem.w);
    } else if (problem.needs & CONVRIG_BACKWARD_WEIGHTS) {
        int64_t row = i / problem.s, plane = row / problem.r, channels = problem.c / problem.groups;
        arrays.w[i] = dw_at(problem, arrays, plane / channels, plane % channels, row % problem.r,
                            i % problem.s);
    } else {
        int64_t row = i / problem.q, plane = row / problem.p;
        arrays.y[i] = y_at(problem, arrays, plane / problem.k, plane % problem.k, row % problem.p,
                           i % problem.q);
    }
}

__global__ void reference_kernel(convrig_problem problem, Arrays arrays, int64_t outputs)
{
    int64_t threads = int64_t(gridDim.x) * blockDim.x;
    for (int64_t i = int64_t(blockIdx.x) * blockDim.x + threadIdx.x; i < outputs; i += threads)
        write_element(problem, arrays, i);
}

/* Copies `host` there unless it is NULL. */
const char *allocate(double **device, const double *host, int64_t count)
{
    void *memory;
    TRY(cuda_failure(cudaMalloc(&memory, count * sizeof(double)), "allocating the reference"));
    *device = static_cast<double *>(memory);
    return host ? device_upload(memory, host, count * sizeof(double)) : nullptr;
}

struct Tensor {
    uint64_t written_by;
    double **device, *host;
    int64_t count;
};

const char *convolve(const convrig_problem &problem, Arrays &arrays, const Arrays &host)
{
    const Tensor tensors[] = {
        {CONVRIG_FORWARD, &arrays.y, host.y, problem.n * problem.k * problem.p * problem.q},
        {CONVRIG_BACKWARD_DATA, &arrays.x, host.x, problem.n * problem.c * problem.h * problem.w},
        {CONVRIG_BACKWARD_WEIGHTS, &arrays.w, host.w,
         problem.k * (problem.c / problem.groups) * problem.r * problem.s}};
    const Tensor *output = tensors;
    for (const Tensor &each : tensors) {
        bool is_output = problem.needs & each.written_by;
        output = is_output ? &each : output;
        TRY(allocate(each.device, is_output ? nullptr : each.host, each.count));
    }
    if (host.bias)
        TRY(allocate(&arrays.bias, host.bias, problem.k));

    int64_t outputs = output->count;
    constexpr int64_t threads = 256, max_blocks = 65536;
    int64_t blocks = (outputs + threads - 1) / threads;
    cudaLaunchConfig_t config = {};
    config.gridDim = dim3(unsigned(blocks < max_blocks ? blocks : max_blocks));
    config.blockDim = dim3(threads);
    config.stream = device_stream();
    TRY_CUDA(cudaLaunchKernelEx(&config, reference_kernel, problem, arrays, outputs));
    return device_download(output->host, *output->device, outputs * sizeof(double));
}

} // namespace

const char *device_reference(const convrig_problem *problem, double *x, double *w, double *bias,
                             double *y)
{
    Arrays arrays = {};
    const char *failure = convolve(*problem, arrays, {x, w, bias, y});
    double *const owned[] = {arrays.x, arrays.w, arrays.bias, arrays.y};
    for (double *array : owned)
        failure = CUDA_FAILURE_AFTER(failure, cudaFree(array));
    return failure;
}
