/* The fp64 convolution on the GPU. It judges the backends, so it shares no indexing, arithmetic or
 * launch code with them. */
#include "common/failure.h"
#include "device/module.h"

#include <cuda_runtime.h>

#include <initializer_list>
#include <utility>

namespace
{

struct Arrays {
    double *x, *w, *bias, *y;
};

struct Axis {
    int64_t inputs, taps, outputs, stride, dilation, pad;

    /* The input that an output reads through a tap, or -1 if that is padding. */
    __device__ int64_t input_of(int64_t output, int64_t tap) const
    {
        int64_t input = output * stride + tap * dilation - pad;
        return input >= 0 && input < inputs ? input : -1;
    }

    /* The output that reads an input through a tap, or -1 if none does. */
    __device__ int64_t output_of(int64_t input, int64_t tap) const
    {
        int64_t distance = input + pad - tap * dilation, output = distance / stride;
        return distance >= 0 && output * stride == distance && output < outputs ? output : -1;
    }
};

/* A convolution that is not transposed. */
struct Plain {
    uint64_t direction;
    bool relu;
    int64_t n, c, k, channels, filters; /* the last two count within a group */
    Axis deep, down, across;
    int64_t x_size, w_size, y_size; /* of one channel */
};

struct Place {
    int64_t outer, channel, depth, row, column;
};

__device__ double y_at(const Plain &conv, const Arrays &arrays, const Place &at)
{
    int64_t first = at.channel / conv.filters * conv.channels;
    const double *images = arrays.x + (at.outer * conv.c + first) * conv.x_size;
    const double *tap = arrays.w + at.channel * conv.channels * conv.w_size;
    double sum = 0;
    for (int64_t t = 0; t < conv.deep.taps; t++) {
        for (int64_t r = 0; r < conv.down.taps; r++) {
            for (int64_t s = 0; s < conv.across.taps; s++, tap++) {
                int64_t d = conv.deep.input_of(at.depth, t), h = conv.down.input_of(at.row, r),
                        w = conv.across.input_of(at.column, s);
                if (d < 0 || h < 0 || w < 0)
                    continue;
                int64_t pixel = (d * conv.down.inputs + h) * conv.across.inputs + w;
                for (int64_t c = 0; c < conv.channels; c++)
                    sum += images[c * conv.x_size + pixel] * tap[c * conv.w_size];
            }
        }
    }
    return sum;
}

__device__ double dx_at(const Plain &conv, const Arrays &arrays, const Place &at)
{
    int64_t first = at.channel / conv.channels * conv.filters;
    const double *planes = arrays.y + (at.outer * conv.k + first) * conv.y_size;
    const double *tap =
        arrays.w + (first * conv.channels + at.channel % conv.channels) * conv.w_size;
    double sum = 0;
    for (int64_t t = 0; t < conv.deep.taps; t++) {
        for (int64_t r = 0; r < conv.down.taps; r++) {
            for (int64_t s = 0; s < conv.across.taps; s++, tap++) {
                int64_t o = conv.deep.output_of(at.depth, t), p = conv.down.output_of(at.row, r),
                        q = conv.across.output_of(at.column, s);
                if (o < 0 || p < 0 || q < 0)
                    continue;
                int64_t pixel = (o * conv.down.outputs + p) * conv.across.outputs + q;
                for (int64_t k = 0; k < conv.filters; k++)
                    sum += planes[k * conv.y_size + pixel] * tap[k * conv.channels * conv.w_size];
            }
        }
    }
    return sum;
}

__device__ double dw_at(const Plain &conv, const Arrays &arrays, const Place &at)
{
    int64_t channel = at.outer / conv.filters * conv.channels + at.channel;
    double sum = 0;
    for (int64_t n = 0; n < conv.n; n++) {
        const double *image = arrays.x + (n * conv.c + channel) * conv.x_size;
        const double *gradient = arrays.y + (n * conv.k + at.outer) * conv.y_size;
        for (int64_t o = 0; o < conv.deep.outputs; o++) {
            for (int64_t p = 0; p < conv.down.outputs; p++) {
                for (int64_t q = 0; q < conv.across.outputs; q++, gradient++) {
                    int64_t d = conv.deep.input_of(o, at.depth), h = conv.down.input_of(p, at.row),
                            w = conv.across.input_of(q, at.column);
                    if (d >= 0 && h >= 0 && w >= 0)
                        sum +=
                            image[(d * conv.down.inputs + h) * conv.across.inputs + w] * *gradient;
                }
            }
        }
    }
    return sum;
}

__device__ Place place_of(int64_t i, int64_t channels, int64_t depths, int64_t rows,
                          int64_t columns)
{
    int64_t row = i / columns, slice = row / rows, volume = slice / depths;
    return {volume / channels, volume % channels, slice % depths, row % rows, i % columns};
}

__device__ double finished(const Plain &conv, const Arrays &arrays, int64_t channel, double sum)
{
    sum += arrays.bias ? arrays.bias[channel] : 0;
    return conv.relu && sum < 0 ? 0 : sum;
}

__device__ void write_element(const Plain &conv, const Arrays &arrays, int64_t i)
{
    if (conv.direction == CONVRIG_BACKWARD_DATA) {
        Place at = place_of(i, conv.c, conv.deep.inputs, conv.down.inputs, conv.across.inputs);
        arrays.x[i] = finished(conv, arrays, at.channel, dx_at(conv, arrays, at));
    } else if (conv.direction == CONVRIG_BACKWARD_WEIGHTS) {
        Place at = place_of(i, conv.channels, conv.deep.taps, conv.down.taps, conv.across.taps);
        arrays.w[i] = dw_at(conv, arrays, at);
    } else {
        Place at = place_of(i, conv.k, conv.deep.outputs, conv.down.outputs, conv.across.outputs);
        arrays.y[i] = finished(conv, arrays, at.channel, y_at(conv, arrays, at));
    }
}

__global__ void reference_kernel(Plain conv, Arrays arrays, int64_t outputs)
{
    int64_t threads = int64_t(gridDim.x) * blockDim.x;
    for (int64_t i = int64_t(blockIdx.x) * blockDim.x + threadIdx.x; i < outputs; i += threads)
        write_element(conv, arrays, i);
}

/* A transposed convolution is the data gradient of a plain one, whose x is its y. */
Plain plain_form(const convrig_problem &problem)
{
    Plain conv = {};
    conv.direction =
        problem.needs & (CONVRIG_FORWARD | CONVRIG_BACKWARD_DATA | CONVRIG_BACKWARD_WEIGHTS);
    conv.relu = problem.needs & CONVRIG_RELU;
    conv.n = problem.n;
    conv.c = problem.c;
    conv.k = problem.k;
    conv.deep = {problem.d,        problem.t,          problem.o,
                 problem.stride_d, problem.dilation_d, problem.pad_front};
    conv.down = {problem.h,        problem.r,          problem.p,
                 problem.stride_h, problem.dilation_h, problem.pad_top};
    conv.across = {problem.w,        problem.s,          problem.q,
                   problem.stride_w, problem.dilation_w, problem.pad_left};
    if (problem.needs & CONVRIG_TRANSPOSED) {
        if (conv.direction != CONVRIG_BACKWARD_WEIGHTS)
            conv.direction ^= CONVRIG_FORWARD | CONVRIG_BACKWARD_DATA;
        std::swap(conv.c, conv.k);
        for (Axis *axis : {&conv.deep, &conv.down, &conv.across})
            std::swap(axis->inputs, axis->outputs);
    }
    conv.channels = conv.c / problem.groups;
    conv.filters = conv.k / problem.groups;
    conv.x_size = conv.deep.inputs * conv.down.inputs * conv.across.inputs;
    conv.w_size = conv.deep.taps * conv.down.taps * conv.across.taps;
    conv.y_size = conv.deep.outputs * conv.down.outputs * conv.across.outputs;
    return conv;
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

const char *convolve(const convrig_problem &problem, Arrays &arrays, Arrays host)
{
    const Plain conv = plain_form(problem);
    if (problem.needs & CONVRIG_TRANSPOSED)
        std::swap(host.x, host.y);
    const Tensor tensors[] = {
        {CONVRIG_FORWARD, &arrays.y, host.y, conv.n * conv.k * conv.y_size},
        {CONVRIG_BACKWARD_DATA, &arrays.x, host.x, conv.n * conv.c * conv.x_size},
        {CONVRIG_BACKWARD_WEIGHTS, &arrays.w, host.w, conv.k * conv.channels * conv.w_size}};
    const Tensor *output = tensors;
    for (const Tensor &each : tensors) {
        bool is_output = conv.direction == each.written_by;
        output = is_output ? &each : output;
        TRY(allocate(each.device, is_output ? nullptr : each.host, each.count));
    }
    if (host.bias && problem.needs & CONVRIG_FORWARD)
        TRY(allocate(&arrays.bias, host.bias, problem.k));

    int64_t outputs = output->count;
    constexpr int64_t threads = 256, max_blocks = 65536;
    int64_t blocks = (outputs + threads - 1) / threads;
    cudaLaunchConfig_t config = {};
    config.gridDim = dim3(unsigned(blocks < max_blocks ? blocks : max_blocks));
    config.blockDim = dim3(threads);
    config.stream = device_stream();
    TRY_CUDA(cudaLaunchKernelEx(&config, reference_kernel, conv, arrays, outputs));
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
