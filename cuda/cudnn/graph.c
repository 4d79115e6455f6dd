#include "cudnn/graph.h"

#include "common/failure.h"
#include "common/plain_problem.h"
#include "common/tensor_types.h"
#include "cudnn/window.h"

/* Each tensor needs its own UID, and cuDNN does not check that. */
enum { UID_X = 1, UID_W, UID_Y, UID_BIAS, UID_SUM, UID_BIASED };

/* The convolution, the bias and the ReLU. */
enum { MAX_OPERATIONS = 3 };

static const cudnnDataType_t compute_type = CUDNN_DATA_FLOAT;

/* In NCHW or NCDHW order whatever the layout, which the strides alone decide. */
typedef struct {
    int64_t rank, sizes[2 + MAX_AXES], strides[2 + MAX_AXES];
} tensor_shape;

/* The part `shown` of a tensor whose channels come last, and whose axes are as long as `stored`. */
static tensor_shape view_of(int64_t axes, int64_t outer, int64_t channels,
                            const int64_t stored[MAX_AXES], const int64_t shown[MAX_AXES])
{
    tensor_shape shape = {2 + axes, {outer, channels}, {channels, 1}};
    for (int64_t axis = MAX_AXES - 1, i = shape.rank - 1; axis >= 0 && i >= 2; axis--, i--) {
        shape.sizes[i] = shown[axis];
        shape.strides[i] = shape.strides[0];
        shape.strides[0] *= stored[axis];
    }
    return shape;
}

static tensor_shape dense(int64_t axes, int64_t outer, int64_t channels, int64_t depths,
                          int64_t rows, int64_t columns)
{
    const int64_t extent[] = {depths, rows, columns};
    return view_of(axes, outer, channels, extent, extent);
}

static cudnnStatus_t build_tensor(descriptor_pool *pool, int64_t uid, uint64_t type,
                                  tensor_shape shape, descriptor *tensor)
{
    cudnnDataType_t data_type = type == CONVRIG_F32   ? CUDNN_DATA_FLOAT
                                : type == CONVRIG_F16 ? CUDNN_DATA_HALF
                                                      : CUDNN_DATA_BFLOAT16;
    int64_t alignment = 32;
    bool is_virtual = uid >= UID_SUM;
    const attribute attributes[] = {
        {CUDNN_ATTR_TENSOR_UNIQUE_ID, CUDNN_TYPE_INT64, 1, &uid},
        {CUDNN_ATTR_TENSOR_DATA_TYPE, CUDNN_TYPE_DATA_TYPE, 1, &data_type},
        {CUDNN_ATTR_TENSOR_DIMENSIONS, CUDNN_TYPE_INT64, shape.rank, shape.sizes},
        {CUDNN_ATTR_TENSOR_STRIDES, CUDNN_TYPE_INT64, shape.rank, shape.strides},
        {CUDNN_ATTR_TENSOR_BYTE_ALIGNMENT, CUDNN_TYPE_INT64, 1, &alignment},
        {CUDNN_ATTR_TENSOR_IS_VIRTUAL, CUDNN_TYPE_BOOLEAN, 1, &is_virtual},
        {0},
    };
    return descriptor_build(pool, CUDNN_BACKEND_TENSOR_DESCRIPTOR, attributes, tensor);
}

static cudnnStatus_t build_window(descriptor_pool *pool, const conv_window *window,
                                  descriptor *made)
{
    int64_t axes = window->axes, first = MAX_AXES - axes;
    cudnnConvolutionMode_t mode = CUDNN_CROSS_CORRELATION;
    const attribute attributes[] = {
        {CUDNN_ATTR_CONVOLUTION_COMP_TYPE, CUDNN_TYPE_DATA_TYPE, 1, &compute_type},
        {CUDNN_ATTR_CONVOLUTION_CONV_MODE, CUDNN_TYPE_CONVOLUTION_MODE, 1, &mode},
        {CUDNN_ATTR_CONVOLUTION_SPATIAL_DIMS, CUDNN_TYPE_INT64, 1, &axes},
        {CUDNN_ATTR_CONVOLUTION_PRE_PADDINGS, CUDNN_TYPE_INT64, axes, window->before + first},
        {CUDNN_ATTR_CONVOLUTION_POST_PADDINGS, CUDNN_TYPE_INT64, axes, window->after + first},
        {CUDNN_ATTR_CONVOLUTION_FILTER_STRIDES, CUDNN_TYPE_INT64, axes, window->strides + first},
        {CUDNN_ATTR_CONVOLUTION_DILATIONS, CUDNN_TYPE_INT64, axes, window->dilations + first},
        {0},
    };
    return descriptor_build(pool, CUDNN_BACKEND_CONVOLUTION_DESCRIPTOR, attributes, made);
}

typedef struct {
    cudnnBackendDescriptorType_t operation;
    cudnnBackendAttributeName_t x, w, y, window, alpha, beta;
} direction_names;

#define DIRECTION_NAMES(operation, stem, x, w, y)                                                  \
    (direction_names)                                                                              \
    {                                                                                              \
        CUDNN_BACKEND_OPERATION_CONVOLUTION_##operation##_DESCRIPTOR, stem##x, stem##w, stem##y,   \
            stem##CONV_DESC, stem##ALPHA, stem##BETA                                               \
    }

static direction_names names_for(const convrig_problem *problem)
{
    if (problem->needs & CONVRIG_BACKWARD_DATA)
        return DIRECTION_NAMES(BACKWARD_DATA, CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_, DX, W,
                               DY);
    if (problem->needs & CONVRIG_BACKWARD_WEIGHTS)
        return DIRECTION_NAMES(BACKWARD_FILTER, CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_, X, DW,
                               DY);
    return DIRECTION_NAMES(FORWARD, CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_, X, W, Y);
}

/* cuDNN infers the groups from the channels of x and w. */
static cudnnStatus_t build_convolution(descriptor_pool *pool, const convrig_problem *problem,
                                       const conv_window *window, descriptor y,
                                       descriptor *operation)
{
    tensor_types types = tensor_types_of(problem);
    const convrig_problem plain = plain_problem(problem);
    tensor_shape x_shape =
        dense(window->axes, problem->n, problem->c, problem->d, problem->h, problem->w);
    tensor_shape w_shape =
        dense(window->axes, plain.k, plain.c / plain.groups, plain.t, plain.r, plain.s);
    descriptor x, w, geometry;
    TRY_STATUS(build_tensor(pool, UID_X, types.x, x_shape, &x));
    TRY_STATUS(build_tensor(pool, UID_W, types.w, w_shape, &w));
    TRY_STATUS(build_window(pool, window, &geometry));
    float alpha = 1, beta = 0;
    bool mirrored = problem->needs & CONVRIG_TRANSPOSED;
    const direction_names names = names_for(&plain);
    const cudnnBackendAttributeType_t link = CUDNN_TYPE_BACKEND_DESCRIPTOR;
    const attribute attributes[] = {
        {names.x, link, 1, mirrored ? &y : &x},
        {names.w, link, 1, &w},
        {names.y, link, 1, mirrored ? &x : &y},
        {names.window, link, 1, &geometry},
        {names.alpha, CUDNN_TYPE_FLOAT, 1, &alpha},
        {names.beta, CUDNN_TYPE_FLOAT, 1, &beta},
        {0},
    };
    return descriptor_build(pool, names.operation, attributes, operation);
}

/* Adds `bias`, or where that is NULL applies the ReLU. */
static cudnnStatus_t build_pointwise(descriptor_pool *pool, descriptor from, descriptor bias,
                                     descriptor to, descriptor *operation)
{
    descriptor kind;
    cudnnPointwiseMode_t mode = bias ? CUDNN_POINTWISE_ADD : CUDNN_POINTWISE_RELU_FWD;
    const attribute kind_attributes[] = {
        {CUDNN_ATTR_POINTWISE_MODE, CUDNN_TYPE_POINTWISE_MODE, 1, &mode},
        {CUDNN_ATTR_POINTWISE_MATH_PREC, CUDNN_TYPE_DATA_TYPE, 1, &compute_type},
        {0},
    };
    TRY_STATUS(descriptor_build(pool, CUDNN_BACKEND_POINTWISE_DESCRIPTOR, kind_attributes, &kind));
    const cudnnBackendAttributeType_t link = CUDNN_TYPE_BACKEND_DESCRIPTOR;
    const attribute attributes[] = {
        {CUDNN_ATTR_OPERATION_POINTWISE_PW_DESCRIPTOR, link, 1, &kind},
        {CUDNN_ATTR_OPERATION_POINTWISE_XDESC, link, 1, &from},
        {CUDNN_ATTR_OPERATION_POINTWISE_YDESC, link, 1, &to},
        {CUDNN_ATTR_OPERATION_POINTWISE_BDESC, link, bias != NULL, &bias},
        {0},
    };
    return descriptor_build(pool, CUDNN_BACKEND_OPERATION_POINTWISE_DESCRIPTOR, attributes,
                            operation);
}

cudnnStatus_t graph_build(descriptor_pool *pool, const convrig_problem *problem, uint64_t fused,
                          descriptor *graph)
{
    const conv_window window = window_of(problem);
    const int64_t y_stored[] = {problem->o, problem->p, problem->q};
    tensor_shape y_shape = view_of(window.axes, problem->n, problem->k, y_stored, window.y_extent);
    tensor_shape bias_shape = dense(window.axes, 1, problem->k, 1, 1, 1);
    int count = 1 + ((fused & CONVRIG_BIAS) != 0) + ((fused & CONVRIG_RELU) != 0);
    descriptor results[MAX_OPERATIONS] = {0}, operations[MAX_OPERATIONS], bias = NULL;
    for (int i = 0; i < count - 1; i++)
        TRY_STATUS(build_tensor(pool, UID_SUM + i, CONVRIG_F32, y_shape, &results[i]));
    TRY_STATUS(build_tensor(pool, UID_Y, tensor_types_of(problem).y, y_shape, &results[count - 1]));
    if (fused & CONVRIG_BIAS)
        TRY_STATUS(build_tensor(pool, UID_BIAS, convrig_input_type(problem), bias_shape, &bias));
    TRY_STATUS(build_convolution(pool, problem, &window, results[0], &operations[0]));
    for (int i = 1; i < count; i++)
        TRY_STATUS(build_pointwise(pool, results[i - 1], i == 1 ? bias : NULL, results[i],
                                   &operations[i]));
        /* Recent releases deprecate the handle here, but earlier ones require it. */
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
    const attribute attributes[] = {
        {CUDNN_ATTR_OPERATIONGRAPH_OPS, CUDNN_TYPE_BACKEND_DESCRIPTOR, count, operations},
        {CUDNN_ATTR_OPERATIONGRAPH_HANDLE, CUDNN_TYPE_HANDLE, 1, &cudnn.handle},
        {0},
    };
#pragma GCC diagnostic pop
    return descriptor_build(pool, CUDNN_BACKEND_OPERATIONGRAPH_DESCRIPTOR, attributes, graph);
}

static cudnnStatus_t execute(descriptor_pool *pool, descriptor plan, uint64_t fused,
                             const convrig_call *call)
{
    int count = fused & CONVRIG_BIAS ? 4 : 3;
    int64_t uids[] = {UID_X, UID_W, UID_Y, UID_BIAS};
    void *buffers[] = {call->x, call->w, call->y, call->bias};
    const attribute attributes[] = {
        {CUDNN_ATTR_VARIANT_PACK_UNIQUE_IDS, CUDNN_TYPE_INT64, count, uids},
        {CUDNN_ATTR_VARIANT_PACK_DATA_POINTERS, CUDNN_TYPE_VOID_PTR, count, buffers},
        {CUDNN_ATTR_VARIANT_PACK_WORKSPACE, CUDNN_TYPE_VOID_PTR, 1, &call->workspace},
        {0},
    };
    descriptor pack;
    TRY_STATUS(descriptor_build(pool, CUDNN_BACKEND_VARIANT_PACK_DESCRIPTOR, attributes, &pack));
    TRY_STATUS(cudnn.SetStream(cudnn.handle, call->stream));
    return cudnn.BackendExecute(cudnn.handle, plan, pack);
}

const char *graph_execute(descriptor plan, uint64_t fused, const convrig_call *call)
{
    descriptor_pool pool = {0};
    const char *failure = cudnn_failure(execute(&pool, plan, fused, call), "running the plan");
    return descriptor_pool_free(&pool, failure);
}
