/* Computes what a cuDNN graph describes, from its descriptors alone: sizes, strides, uids, pads.
 * So a wrong description gives a wrong result, as it would on a GPU. */
#include "cudnn_records.h"

#include <convrig/eight_bit.h>

#include <cuda_runtime.h>

#include <array>

namespace
{

using emu::Record;

/* A 2D graph is read as one with a depth of 1. */
using Axes = std::array<int64_t, 3>;

struct Tensor {
    char *data;
    uint64_t type;
    int64_t outer, channels, outer_stride, channel_stride;
    Axes sizes, strides;

    int64_t offset(int64_t a, int64_t channel, const Axes &at) const
    {
        return a * outer_stride + channel * channel_stride + at[0] * strides[0] +
               at[1] * strides[1] + at[2] * strides[2];
    }

    double operator[](int64_t index) const
    {
        return convrig_load_any(type, data, index);
    }
};

/* A pointwise operation on the result before it. */
struct Step {
    cudnnPointwiseMode_t mode;
    Tensor operand;
    double slope, upper_clip; /* of a ReLU */
};

struct Convolution {
    uint64_t direction;
    std::vector<Step> steps;
    Tensor x, w, y;
    Axes pads, strides, dilations;
};

/* The values after the first `skipped`, with `depth` before them if they are only two. */
Axes read_axes(const Record &record, cudnnBackendAttributeName_t name, size_t skipped,
               int64_t depth)
{
    std::vector<int64_t> values = record.values<int64_t>(name);
    size_t count = values.size();
    return {count - skipped == 3 ? values.at(skipped) : depth, values.at(count - 2),
            values.at(count - 1)};
}

template <typename Visit>
void for_each_place(const Axes &sizes, Visit visit)
{
    Axes at;
    for (at[0] = 0; at[0] < sizes[0]; at[0]++)
        for (at[1] = 0; at[1] < sizes[1]; at[1]++)
            for (at[2] = 0; at[2] < sizes[2]; at[2]++)
                visit(at);
}

/* False unless the pack has a buffer for it, as aligned as was promised. */
bool bind(const Record &description, const Record &pack, Tensor &tensor)
{
    static const std::map<cudnnDataType_t, uint64_t> types = {
        {CUDNN_DATA_FLOAT, CONVRIG_F32},     {CUDNN_DATA_HALF, CONVRIG_F16},
        {CUDNN_DATA_BFLOAT16, CONVRIG_BF16}, {CUDNN_DATA_INT8, CONVRIG_S8},
        {CUDNN_DATA_UINT8, CONVRIG_U8},      {CUDNN_DATA_INT32, CONVRIG_S32},
        {CUDNN_DATA_FP8_E4M3, CONVRIG_E4M3}, {CUDNN_DATA_FP8_E5M2, CONVRIG_E5M2}};
    tensor.type = types.at(description.value<cudnnDataType_t>(CUDNN_ATTR_TENSOR_DATA_TYPE));
    auto sizes = description.values<int64_t>(CUDNN_ATTR_TENSOR_DIMENSIONS);
    auto strides = description.values<int64_t>(CUDNN_ATTR_TENSOR_STRIDES);
    tensor.outer = sizes.at(0);
    tensor.channels = sizes.at(1);
    tensor.outer_stride = strides.at(0);
    tensor.channel_stride = strides.at(1);
    tensor.sizes = read_axes(description, CUDNN_ATTR_TENSOR_DIMENSIONS, 2, 1);
    tensor.strides = read_axes(description, CUDNN_ATTR_TENSOR_STRIDES, 2, 0);
    auto uids = pack.values<int64_t>(CUDNN_ATTR_VARIANT_PACK_UNIQUE_IDS);
    auto uid = std::find(uids.begin(), uids.end(),
                         description.value<int64_t>(CUDNN_ATTR_TENSOR_UNIQUE_ID));
    if (uid == uids.end())
        return false;
    tensor.data = pack.values<char *>(CUDNN_ATTR_VARIANT_PACK_DATA_POINTERS).at(uid - uids.begin());
    auto alignment = description.value<int64_t>(CUDNN_ATTR_TENSOR_BYTE_ALIGNMENT);
    return tensor.data && reinterpret_cast<uintptr_t>(tensor.data) % alignment == 0;
}

/* Adds the products of one tap at one place in y to the sums that the direction puts them in. */
void add_products(const Convolution &conv, int64_t n, const Axes &place, const Axes &tap,
                  double *sums)
{
    Axes input;
    for (size_t i = 0; i < input.size(); i++) {
        input[i] = place[i] * conv.strides[i] + tap[i] * conv.dilations[i] - conv.pads[i];
        if (input[i] < 0 || input[i] >= conv.x.sizes[i])
            return;
    }
    int64_t channels = conv.w.channels, filters = conv.w.outer / (conv.x.channels / channels);
    for (int64_t k = 0; k < conv.y.channels; k++) {
        int64_t x = conv.x.offset(n, k / filters * channels, input);
        int64_t w = conv.w.offset(k, 0, tap), y = conv.y.offset(n, k, place);
        double dy = conv.direction == CONVRIG_FORWARD ? 0 : conv.y[y];
        for (int64_t c = 0; c < channels; c++) {
            if (conv.direction == CONVRIG_FORWARD)
                sums[y] += conv.x[x] * conv.w[w];
            else if (conv.direction == CONVRIG_BACKWARD_DATA)
                sums[x] += dy * conv.w[w];
            else
                sums[w] += dy * conv.x[x];
            x += conv.x.channel_stride;
            w += conv.w.channel_stride;
        }
    }
}

/* An operand is repeated along its axes of size 1. */
double broadcast(const Tensor &operand, int64_t outer, int64_t channel, Axes place)
{
    for (size_t i = 0; i < place.size(); i++)
        place[i] %= operand.sizes[i];
    return operand[operand.offset(outer % operand.outer, channel % operand.channels, place)];
}

double apply(const Step &step, double x, double operand)
{
    switch (step.mode) {
    case CUDNN_POINTWISE_MUL:
        return x * operand;
    case CUDNN_POINTWISE_ADD:
        return x + operand;
    case CUDNN_POINTWISE_RELU_FWD:
        return x > 0 ? std::min(x, step.upper_clip) : step.slope != 0 ? step.slope * x : 0;
    case CUDNN_POINTWISE_SIGMOID_FWD:
        return 1 / (1 + exp(-x));
    case CUDNN_POINTWISE_TANH_FWD:
        return tanh(x);
    case CUDNN_POINTWISE_SWISH_FWD:
        return x / (1 + exp(-x));
    case CUDNN_POINTWISE_GELU_FWD:
        return x / 2 * (1 + erf(x / M_SQRT2));
    case CUDNN_POINTWISE_GELU_APPROX_TANH_FWD:
        return x / 2 * (1 + tanh(sqrt(2 / M_PI) * (x + 0.044715 * x * x * x)));
    default:
        return NAN;
    }
}

/* Leaves alone whatever lies between the output's elements. */
void store(const Convolution &conv, const Tensor &out, const double *sums)
{
    for (int64_t outer = 0; outer < out.outer; outer++) {
        for_each_place(out.sizes, [&](const Axes &place) {
            for (int64_t channel = 0; channel < out.channels; channel++) {
                int64_t at = out.offset(outer, channel, place);
                double value = sums[at];
                for (const Step &step : conv.steps)
                    value = apply(step, value,
                                  step.operand.data ? broadcast(step.operand, outer, channel, place)
                                                    : 0);
                convrig_store_any(out.type, out.data, at, value);
            }
        });
    }
}

void convolve(const Convolution &conv)
{
    const Tensor &out = conv.direction == CONVRIG_FORWARD         ? conv.y
                        : conv.direction == CONVRIG_BACKWARD_DATA ? conv.x
                                                                  : conv.w;
    std::vector<double> sums(size_t(out.outer * out.outer_stride));
    for (int64_t n = 0; n < conv.y.outer; n++) {
        for_each_place(conv.y.sizes, [&](const Axes &place) {
            for_each_place(conv.w.sizes, [&](const Axes &tap) {
                add_products(conv, n, place, tap, sums.data());
            });
        });
    }
    store(conv, out, sums.data());
}

struct Names {
    uint64_t direction;
    cudnnBackendAttributeName_t x, w, y, window, alpha, beta;
};

Names names_in(const Record &operation)
{
    if (operation.type == CUDNN_BACKEND_OPERATION_CONVOLUTION_BACKWARD_DATA_DESCRIPTOR)
        return {CONVRIG_BACKWARD_DATA,
                CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_DX,
                CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_W,
                CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_DY,
                CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_CONV_DESC,
                CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_ALPHA,
                CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_BETA};
    if (operation.type == CUDNN_BACKEND_OPERATION_CONVOLUTION_BACKWARD_FILTER_DESCRIPTOR)
        return {CONVRIG_BACKWARD_WEIGHTS,
                CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_X,
                CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_DW,
                CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_DY,
                CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_CONV_DESC,
                CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_ALPHA,
                CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_BETA};
    return {CONVRIG_FORWARD,
            CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_X,
            CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_W,
            CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_Y,
            CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_CONV_DESC,
            CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_ALPHA,
            CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_BETA};
}

double value_or(const Record &record, cudnnBackendAttributeName_t name, double otherwise)
{
    return record.attributes.count(name) ? record.value<double>(name) : otherwise;
}

cudnnStatus_t add_pointwise(const Record &operation, const Record &pack, const Record *&result,
                            Convolution &conv)
{
    if (conv.direction == CONVRIG_BACKWARD_WEIGHTS ||
        &operation.link(CUDNN_ATTR_OPERATION_POINTWISE_XDESC) != result)
        return CUDNN_STATUS_NOT_SUPPORTED;
    result = &operation.link(CUDNN_ATTR_OPERATION_POINTWISE_YDESC);
    const Record &kind = operation.link(CUDNN_ATTR_OPERATION_POINTWISE_PW_DESCRIPTOR);
    Step step = {kind.value<cudnnPointwiseMode_t>(CUDNN_ATTR_POINTWISE_MODE),
                 {},
                 value_or(kind, CUDNN_ATTR_POINTWISE_RELU_LOWER_CLIP_SLOPE, 0),
                 value_or(kind, CUDNN_ATTR_POINTWISE_RELU_UPPER_CLIP, INFINITY)};
    if (operation.attributes.count(CUDNN_ATTR_OPERATION_POINTWISE_BDESC) &&
        !bind(operation.link(CUDNN_ATTR_OPERATION_POINTWISE_BDESC), pack, step.operand))
        return CUDNN_STATUS_BAD_PARAM;
    conv.steps.push_back(step);
    return CUDNN_STATUS_SUCCESS;
}

} // namespace

cudnnStatus_t emu::execute_graph(const Record &graph, const Record &pack, cudaStream_t stream)
{
    auto operations = graph.values<cudnnBackendDescriptor_t>(CUDNN_ATTR_OPERATIONGRAPH_OPS);
    const Record &first = records.at(operations.at(0));
    const Names names = names_in(first);
    const Record &window = first.link(names.window);
    if (window.value<cudnnConvolutionMode_t>(CUDNN_ATTR_CONVOLUTION_CONV_MODE) !=
            CUDNN_CROSS_CORRELATION ||
        first.value<float>(names.alpha) != 1 || first.value<float>(names.beta) != 0)
        return CUDNN_STATUS_NOT_SUPPORTED;
    Convolution conv = {};
    conv.direction = names.direction;
    conv.pads = read_axes(window, CUDNN_ATTR_CONVOLUTION_PRE_PADDINGS, 0, 0);
    conv.strides = read_axes(window, CUDNN_ATTR_CONVOLUTION_FILTER_STRIDES, 0, 1);
    conv.dilations = read_axes(window, CUDNN_ATTR_CONVOLUTION_DILATIONS, 0, 1);

    const Record *x = &first.link(names.x), *y = &first.link(names.y);
    const Record *&result = conv.direction == CONVRIG_FORWARD ? y : x;
    for (size_t i = 1; i < operations.size(); i++)
        if (auto status = add_pointwise(records.at(operations[i]), pack, result, conv))
            return status;
    if (!bind(*x, pack, conv.x) || !bind(first.link(names.w), pack, conv.w) ||
        !bind(*y, pack, conv.y))
        return CUDNN_STATUS_BAD_PARAM;
    cudaLaunchConfig_t one_thread = {dim3(1), dim3(1), 0, stream};
    return cudaLaunchKernelEx(&one_thread, convolve, conv) == cudaSuccess
               ? CUDNN_STATUS_SUCCESS
               : CUDNN_STATUS_EXECUTION_FAILED_CUDART;
}
