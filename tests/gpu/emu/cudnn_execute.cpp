/* Computes what a cuDNN graph describes, from its descriptors alone: sizes, strides, uids, pads.
 * So a wrong description gives a wrong result, as it would on a GPU. */
#include "cudnn_records.h"

#include <convrig/half.h>

#include <cuda_runtime.h>

namespace
{

using emu::Record;

struct Tensor {
    char *data;
    uint64_t type;
    int64_t sizes[4], strides[4];

    int64_t offset(int64_t a, int64_t b, int64_t c, int64_t d) const
    {
        return a * strides[0] + b * strides[1] + c * strides[2] + d * strides[3];
    }

    float at(int64_t a, int64_t b, int64_t c, int64_t d) const
    {
        return convrig_load(type, data, offset(a, b, c, d));
    }
};

struct Convolution {
    uint64_t direction;
    bool relu;
    Tensor x, w, bias, y;
    int64_t pads[2], strides[2], dilations[2];
};

template <size_t Count>
void read_values(const Record &record, cudnnBackendAttributeName_t name, int64_t (&to)[Count])
{
    std::vector<int64_t> values = record.values<int64_t>(name);
    for (size_t i = 0; i < Count; i++)
        to[i] = values.at(i);
}

/* False unless the pack has a buffer for it, as aligned as was promised. */
bool bind(const Record &description, const Record &pack, Tensor &tensor)
{
    auto type = description.value<cudnnDataType_t>(CUDNN_ATTR_TENSOR_DATA_TYPE);
    tensor.type = type == CUDNN_DATA_FLOAT  ? CONVRIG_F32
                  : type == CUDNN_DATA_HALF ? CONVRIG_F16
                                            : CONVRIG_BF16;
    read_values(description, CUDNN_ATTR_TENSOR_DIMENSIONS, tensor.sizes);
    read_values(description, CUDNN_ATTR_TENSOR_STRIDES, tensor.strides);
    auto uids = pack.values<int64_t>(CUDNN_ATTR_VARIANT_PACK_UNIQUE_IDS);
    auto uid = std::find(uids.begin(), uids.end(),
                         description.value<int64_t>(CUDNN_ATTR_TENSOR_UNIQUE_ID));
    if (uid == uids.end())
        return false;
    tensor.data = pack.values<char *>(CUDNN_ATTR_VARIANT_PACK_DATA_POINTERS).at(uid - uids.begin());
    auto alignment = description.value<int64_t>(CUDNN_ATTR_TENSOR_BYTE_ALIGNMENT);
    return tensor.data && reinterpret_cast<uintptr_t>(tensor.data) % alignment == 0;
}

/* Adds every product to the sum that the direction puts it in. */
void add_products(const Convolution &conv, int64_t n, int64_t k, int64_t p, int64_t q, float *sums)
{
    int64_t channels = conv.w.sizes[1], groups = conv.x.sizes[1] / channels;
    int64_t first = k / (conv.w.sizes[0] / groups) * channels;
    float dy = conv.direction == CONVRIG_FORWARD ? 0 : conv.y.at(n, k, p, q);
    for (int64_t r = 0; r < conv.w.sizes[2]; r++) {
        for (int64_t s = 0; s < conv.w.sizes[3]; s++) {
            int64_t h = p * conv.strides[0] + r * conv.dilations[0] - conv.pads[0];
            int64_t w = q * conv.strides[1] + s * conv.dilations[1] - conv.pads[1];
            if (h < 0 || h >= conv.x.sizes[2] || w < 0 || w >= conv.x.sizes[3])
                continue;
            for (int64_t c = 0; c < channels; c++) {
                if (conv.direction == CONVRIG_FORWARD)
                    sums[conv.y.offset(n, k, p, q)] +=
                        conv.x.at(n, first + c, h, w) * conv.w.at(k, c, r, s);
                else if (conv.direction == CONVRIG_BACKWARD_DATA)
                    sums[conv.x.offset(n, first + c, h, w)] += dy * conv.w.at(k, c, r, s);
                else
                    sums[conv.w.offset(k, c, r, s)] += dy * conv.x.at(n, first + c, h, w);
            }
        }
    }
    if (conv.bias.data)
        sums[conv.y.offset(n, k, p, q)] += conv.bias.at(0, k, 0, 0);
}

void convolve(Convolution conv)
{
    const Tensor &y = conv.y;
    const Tensor &out = conv.direction == CONVRIG_FORWARD         ? y
                        : conv.direction == CONVRIG_BACKWARD_DATA ? conv.x
                                                                  : conv.w;
    std::vector<float> sums(size_t(out.sizes[0] * out.strides[0]));
    for (int64_t n = 0; n < y.sizes[0]; n++)
        for (int64_t k = 0; k < y.sizes[1]; k++)
            for (int64_t p = 0; p < y.sizes[2]; p++)
                for (int64_t q = 0; q < y.sizes[3]; q++)
                    add_products(conv, n, k, p, q, sums.data());
    for (size_t i = 0; i < sums.size(); i++)
        convrig_store(out.type, out.data, int64_t(i), conv.relu && !(sums[i] > 0) ? 0 : sums[i]);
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

/* Takes a bias and then a ReLU, each on the result before it. */
cudnnStatus_t add_pointwise(const Record &operation, const Record &pack, const Record *&result,
                            Convolution &conv)
{
    auto mode = operation.link(CUDNN_ATTR_OPERATION_POINTWISE_PW_DESCRIPTOR)
                    .value<cudnnPointwiseMode_t>(CUDNN_ATTR_POINTWISE_MODE);
    if (conv.direction != CONVRIG_FORWARD || conv.relu ||
        &operation.link(CUDNN_ATTR_OPERATION_POINTWISE_XDESC) != result)
        return CUDNN_STATUS_NOT_SUPPORTED;
    result = &operation.link(CUDNN_ATTR_OPERATION_POINTWISE_YDESC);
    conv.relu = mode == CUDNN_POINTWISE_RELU_FWD;
    if (conv.relu)
        return CUDNN_STATUS_SUCCESS;
    if (mode != CUDNN_POINTWISE_ADD || conv.bias.data)
        return CUDNN_STATUS_NOT_SUPPORTED;
    return bind(operation.link(CUDNN_ATTR_OPERATION_POINTWISE_BDESC), pack, conv.bias)
               ? CUDNN_STATUS_SUCCESS
               : CUDNN_STATUS_BAD_PARAM;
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
    read_values(window, CUDNN_ATTR_CONVOLUTION_PRE_PADDINGS, conv.pads);
    read_values(window, CUDNN_ATTR_CONVOLUTION_FILTER_STRIDES, conv.strides);
    read_values(window, CUDNN_ATTR_CONVOLUTION_DILATIONS, conv.dilations);

    const Record *y = &first.link(names.y);
    for (size_t i = 1; i < operations.size(); i++)
        if (auto status = add_pointwise(records.at(operations[i]), pack, y, conv))
            return status;
    if (!bind(first.link(names.x), pack, conv.x) || !bind(first.link(names.w), pack, conv.w) ||
        !bind(*y, pack, conv.y))
        return CUDNN_STATUS_BAD_PARAM;
    cudaLaunchConfig_t one_thread = {dim3(1), dim3(1), 0, stream};
    return cudaLaunchKernelEx(&one_thread, convolve, conv) == cudaSuccess
               ? CUDNN_STATUS_SUCCESS
               : CUDNN_STATUS_EXECUTION_FAILED_CUDART;
}
