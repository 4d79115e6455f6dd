#include "onednn/epilogue.h"

#include "onednn/tensors.h"

#include <convrig/half.h>

static const struct {
    uint64_t bit;
    dnnl_alg_kind_t kind;
    float alpha, beta;
} activations[] = {{CONVRIG_RELU, dnnl_eltwise_relu},
                   {CONVRIG_RELU6, dnnl_eltwise_clip, 0, 6},
                   {CONVRIG_LEAKY_RELU, dnnl_eltwise_relu},
                   {CONVRIG_SIGMOID, dnnl_eltwise_logistic},
                   {CONVRIG_TANH, dnnl_eltwise_tanh},
                   {CONVRIG_SILU, dnnl_eltwise_swish, 1},
                   {CONVRIG_GELU, dnnl_eltwise_gelu_erf},
                   {CONVRIG_GELU_TANH, dnnl_eltwise_gelu_tanh},
                   {CONVRIG_HARDSWISH, dnnl_eltwise_hardswish, 1.0f / 6, 0.5f},
                   {CONVRIG_MISH, dnnl_eltwise_mish}};

static const epilogue_operand post_op_order[] = {SCALE, BIAS, RESIDUAL};
enum { BINARY_POST_OPS = sizeof post_op_order / sizeof *post_op_order };

static bool has_operand(const convrig_problem *problem, epilogue_operand operand)
{
    const bool has[EPILOGUE_OPERANDS] = {
        problem->needs & CONVRIG_BIAS, problem->needs & CONVRIG_SCALE,
        problem->needs & CONVRIG_RESIDUAL, problem->zero_point_input, problem->zero_point_output};
    return has[operand];
}

static bool is_post_op(const convrig_problem *problem, epilogue_operand operand)
{
    bool scales_late = problem->needs & CONVRIG_SCALE && !has_integers(problem->needs);
    return has_operand(problem, operand) &&
           (operand == RESIDUAL || ((operand == SCALE || operand == BIAS) && scales_late));
}

int epilogue_role(const convrig_problem *problem, epilogue_operand operand)
{
    static const int roles_before_post_ops[EPILOGUE_OPERANDS] = {
        [BIAS] = DNNL_ARG_BIAS,
        [SCALE] = DNNL_ARG_ATTR_SCALES | DNNL_ARG_WEIGHTS,
        [INPUT_ZERO] = DNNL_ARG_ATTR_ZERO_POINTS | DNNL_ARG_SRC,
        [OUTPUT_ZERO] = DNNL_ARG_ATTR_ZERO_POINTS | DNNL_ARG_DST};
    if (!is_post_op(problem, operand))
        return has_operand(problem, operand) ? roles_before_post_ops[operand] : 0;
    int index = 0;
    for (int i = 0; i < BINARY_POST_OPS && post_op_order[i] != operand; i++)
        index += is_post_op(problem, post_op_order[i]);
    return DNNL_ARG_ATTR_MULTIPLE_POST_OP(index) | DNNL_ARG_SRC_1;
}

dnnl_status_t describe_epilogue_operand(const convrig_problem *problem, epilogue_operand operand,
                                        dnnl_memory_desc_t *layout)
{
    if (operand == RESIDUAL)
        return describe_y(problem, channels_last(problem), layout);
    if (operand == INPUT_ZERO || operand == OUTPUT_ZERO)
        return dnnl_memory_desc_create_with_tag(layout, 1, (dnnl_dims_t){1}, dnnl_s32, dnnl_x);
    dnnl_data_type_t type = operand == SCALE || has_scaled_bias(problem->needs)
                                ? dnnl_f32
                                : data_type(convrig_bias_type(problem));
    if (!is_post_op(problem, operand))
        return dnnl_memory_desc_create_with_tag(layout, 1, (dnnl_dims_t){problem->k}, type, dnnl_x);
    return dnnl_memory_desc_create_with_tag(layout, problem->needs & CONVRIG_3D ? 5 : 4,
                                            (dnnl_dims_t){1, problem->k, 1, 1, 1}, type,
                                            channels_last(problem));
}

static dnnl_status_t append_binary(const convrig_problem *problem, epilogue_operand operand,
                                   dnnl_post_ops_t steps)
{
    dnnl_memory_desc_t layout;
    TRY(describe_epilogue_operand(problem, operand, &layout));
    dnnl_status_t status = dnnl_post_ops_append_binary(
        steps, operand == SCALE ? dnnl_binary_mul : dnnl_binary_add, layout);
    dnnl_memory_desc_destroy(layout);
    return status;
}

static dnnl_status_t append_post_ops(const convrig_problem *problem, dnnl_post_ops_t steps)
{
    for (int i = 0; i < BINARY_POST_OPS; i++)
        if (is_post_op(problem, post_op_order[i]))
            TRY(append_binary(problem, post_op_order[i], steps));
    if (has_operand(problem, RESIDUAL) && has_operand(problem, OUTPUT_ZERO))
        TRY(dnnl_post_ops_append_eltwise(steps, dnnl_eltwise_linear, 1,
                                         (float)-problem->zero_point_output));
    for (size_t i = 0; i < sizeof activations / sizeof *activations; i++)
        if (problem->needs & activations[i].bit)
            TRY(dnnl_post_ops_append_eltwise(
                steps, activations[i].kind,
                activations[i].bit == CONVRIG_LEAKY_RELU ? problem->alpha : activations[i].alpha,
                activations[i].beta));
    return dnnl_success;
}

dnnl_status_t describe_epilogue(const convrig_problem *problem, dnnl_primitive_attr_t attributes)
{
    /* The mask names the axes of the weights that make up k. */
    if (has_operand(problem, SCALE) && !is_post_op(problem, SCALE))
        TRY(dnnl_primitive_attr_set_scales_mask(attributes, DNNL_ARG_WEIGHTS,
                                                problem->groups > 1 ? 3 : 1));
    if (has_operand(problem, INPUT_ZERO))
        TRY(dnnl_primitive_attr_set_zero_points_mask(attributes, DNNL_ARG_SRC, 0));
    if (has_operand(problem, OUTPUT_ZERO))
        TRY(dnnl_primitive_attr_set_zero_points_mask(attributes, DNNL_ARG_DST, 0));
    dnnl_post_ops_t steps;
    TRY(dnnl_post_ops_create(&steps));
    dnnl_status_t status = append_post_ops(problem, steps);
    if (status == dnnl_success)
        status = dnnl_primitive_attr_set_post_ops(attributes, steps);
    dnnl_post_ops_destroy(steps);
    return status;
}
