#include "cudnn/graph.h"

#include "common/failure.h"
#include "common/plain_problem.h"
#include "common/tensor_types.h"
#include "cudnn/window.h"

/* Each tensor needs its own UID, and cuDNN does not check that. */
enum { UID_X = 1, UID_W, UID_Y, UID_BIAS, UID_SCALE, UID_RESIDUAL, UID_FIRST_VIRTUAL };

/* The convolution, the scale, the bias, the residual and the activation. */
enum { MAX_OPERATIONS = 5 };

/* cuDNN has no mode for hardswish or mish. */
static const struct {
    uint64_t step;
    cudnnPointwiseMode_t mode;
} pointwise_modes[] = {
    {CONVRIG_SCALE, CUDNN_POINTWISE_MUL},
    {CONVRIG_BIAS | CONVRIG_RESIDUAL, CUDNN_POINTWISE_ADD},
    {CONVRIG_RELU | CONVRIG_RELU6 | CONVRIG_LEAKY_RELU, CUDNN_POINTWISE_RELU_FWD},
    {CONVRIG_SIGMOID, CUDNN_POINTWISE_SIGMOID_FWD},
    {CONVRIG_TANH, CUDNN_POINTWISE_TANH_FWD},
    {CONVRIG_SILU, CUDNN_POINTWISE_SWISH_FWD},
    {CONVRIG_GELU, CUDNN_POINTWISE_GELU_FWD},
    {CONVRIG_GELU_TANH, CUDNN_POINTWISE_GELU_APPROX_TANH_FWD},
};

static const cudnnPointwiseMode_t *mode_of(uint64_t step)
{
    for (size_t i = 0; i < sizeof pointwise_modes / sizeof *pointwise_modes; i++)
        if (pointwise_modes[i].step & step)
            return &pointwise_modes[i].mode;
    return NULL;
}

/* The steps run in f32, which does not hold every s32. */
bool graph_can_fuse(const convrig_problem *problem)
{
    uint64_t activation = problem->needs & CONVRIG_ACTIVATIONS;
    return convrig_output_type(problem) != CONVRIG_S32 && (!activation || mode_of(activation));
}

static cudnnDataType_t data_type_of(uint64_t type)
{
    switch (type) {
    case CONVRIG_F16:
        return CUDNN_DATA_HALF;
    case CONVRIG_BF16:
        return CUDNN_DATA_BFLOAT16;
    case CONVRIG_S8:
        return CUDNN_DATA_INT8;
    case CONVRIG_U8:
        return CUDNN_DATA_UINT8;
    case CONVRIG_S32:
        return CUDNN_DATA_INT32;
    case CONVRIG_E4M3:
        return CUDNN_DATA_FP8_E4M3;
    case CONVRIG_E5M2:
        return CUDNN_DATA_FP8_E5M2;
    default:
        return CUDNN_DATA_FLOAT;
    }
}

static uint64_t sum_type(const convrig_problem *problem)
{
    return unfused_type(problem) == CONVRIG_S32 ? CONVRIG_S32 : CONVRIG_F32;
}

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
    cudnnDataType_t data_type = data_type_of(type);
    int64_t alignment = 32;
    bool is_virtual = uid >= UID_FIRST_VIRTUAL;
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
                                  cudnnDataType_t compute_type, descriptor *made)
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
    TRY_STATUS(build_window(pool, window, data_type_of(sum_type(problem)), &geometry));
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

/* `step` is one bit of the epilogue. An activation has no `operand`. */
static cudnnStatus_t build_pointwise(descriptor_pool *pool, uint64_t step, double alpha,
                                     descriptor from, descriptor operand, descriptor to,
                                     descriptor *operation)
{
    descriptor kind;
    const cudnnDataType_t compute_type = CUDNN_DATA_FLOAT;
    const double six = 6;
    const attribute clip = {CUDNN_ATTR_POINTWISE_RELU_UPPER_CLIP, CUDNN_TYPE_DOUBLE,
                            step == CONVRIG_RELU6, &six};
    const attribute slope = {CUDNN_ATTR_POINTWISE_RELU_LOWER_CLIP_SLOPE, CUDNN_TYPE_DOUBLE, 1,
                             &alpha};
    const attribute kind_attributes[] = {
        {CUDNN_ATTR_POINTWISE_MODE, CUDNN_TYPE_POINTWISE_MODE, 1, mode_of(step)},
        {CUDNN_ATTR_POINTWISE_MATH_PREC, CUDNN_TYPE_DATA_TYPE, 1, &compute_type},
        step == CONVRIG_LEAKY_RELU ? slope : clip,
        {0},
    };
    TRY_STATUS(descriptor_build(pool, CUDNN_BACKEND_POINTWISE_DESCRIPTOR, kind_attributes, &kind));
    const cudnnBackendAttributeType_t link = CUDNN_TYPE_BACKEND_DESCRIPTOR;
    const attribute attributes[] = {
        {CUDNN_ATTR_OPERATION_POINTWISE_PW_DESCRIPTOR, link, 1, &kind},
        {CUDNN_ATTR_OPERATION_POINTWISE_XDESC, link, 1, &from},
        {CUDNN_ATTR_OPERATION_POINTWISE_YDESC, link, 1, &to},
        {CUDNN_ATTR_OPERATION_POINTWISE_BDESC, link, operand != NULL, &operand},
        {0},
    };
    return descriptor_build(pool, CUDNN_BACKEND_OPERATION_POINTWISE_DESCRIPTOR, attributes,
                            operation);
}

/* Returns their number. The residual precedes the bias, as in the pattern of cuDNN's compiled
 * engines. */
static int list_steps(const convrig_problem *problem, uint64_t fused, uint64_t *steps)
{
    const uint64_t of_floats[] = {CONVRIG_SCALE, CONVRIG_RESIDUAL, CONVRIG_BIAS,
                                  CONVRIG_ACTIVATIONS};
    const uint64_t of_integers[] = {CONVRIG_BIAS, CONVRIG_SCALE, CONVRIG_RESIDUAL,
                                    CONVRIG_ACTIVATIONS};
    const uint64_t *order = sum_type(problem) == CONVRIG_S32 ? of_integers : of_floats;
    int count = 0;
    for (int i = 0; i < MAX_OPERATIONS - 1; i++)
        if (fused & order[i])
            steps[count++] = fused & order[i];
    return count;
}

static cudnnStatus_t build_operand(descriptor_pool *pool, const convrig_problem *problem,
                                   uint64_t step, tensor_shape y_shape, descriptor *operand)
{
    tensor_shape by_channel = dense(y_shape.rank - 2, 1, problem->k, 1, 1, 1);
    *operand = NULL;
    if (step == CONVRIG_SCALE)
        return build_tensor(pool, UID_SCALE, CONVRIG_F32, by_channel, operand);
    if (step == CONVRIG_BIAS)
        return build_tensor(pool, UID_BIAS, convrig_bias_type(problem), by_channel, operand);
    if (step == CONVRIG_RESIDUAL)
        return build_tensor(pool, UID_RESIDUAL, convrig_output_type(problem), y_shape, operand);
    return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t graph_build(descriptor_pool *pool, const convrig_problem *problem, uint64_t fused,
                          descriptor *graph)
{
    const conv_window window = window_of(problem);
    const int64_t y_stored[] = {problem->o, problem->p, problem->q};
    tensor_shape y_shape = view_of(window.axes, problem->n, problem->k, y_stored, window.y_extent);
    uint64_t steps[MAX_OPERATIONS - 1];
    int count = 1 + list_steps(problem, fused, steps);
    descriptor results[MAX_OPERATIONS] = {0}, operations[MAX_OPERATIONS];
    for (int i = 0; i < count - 1; i++)
        TRY_STATUS(build_tensor(pool, UID_FIRST_VIRTUAL + i,
                                i == 0 ? sum_type(problem) : CONVRIG_F32, y_shape, &results[i]));
    uint64_t y_type = !fused && problem->needs & CONVRIG_FORWARD ? unfused_type(problem)
                                                                 : tensor_types_of(problem).y;
    TRY_STATUS(build_tensor(pool, UID_Y, y_type, y_shape, &results[count - 1]));
    TRY_STATUS(build_convolution(pool, problem, &window, results[0], &operations[0]));
    for (int i = 1; i < count; i++) {
        descriptor operand;
        TRY_STATUS(build_operand(pool, problem, steps[i - 1], y_shape, &operand));
        TRY_STATUS(build_pointwise(pool, steps[i - 1], problem->alpha, results[i - 1], operand,
                                   results[i], &operations[i]));
    }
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
    int64_t uids[UID_FIRST_VIRTUAL] = {UID_X, UID_W, UID_Y};
    void *buffers[UID_FIRST_VIRTUAL] = {call->x, call->w, call->y};
    void *operands[] = {call->bias, call->scale, call->residual}; /* in the order of their UIDs */
    int count = 3;
    for (int i = 0; fused && i < 3; i++) {
        if (operands[i]) {
            uids[count] = UID_BIAS + i;
            buffers[count++] = operands[i];
        }
    }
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
