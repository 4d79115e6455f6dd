#include "onednn/describe.h"

#include "common/mirror.h"
#include "common/numbers.h"
#include "onednn/epilogue.h"

#include <convrig/half.h>

dnnl_engine_t shared_engine(void)
{
    static dnnl_engine_t engine;
    if (!engine)
        dnnl_engine_create(&engine, dnnl_cpu, 0);
    return engine;
}

static void lengthen(int64_t *inputs, int64_t *pad, int64_t output_padding, int64_t stride)
{
    int64_t more = max(output_padding - *pad, 0) / stride;
    *inputs += more;
    *pad += more * stride;
}

convrig_problem with_longer_x(const convrig_problem *problem)
{
    convrig_problem made = *problem;
    lengthen(&made.d, &made.pad_back, made.output_padding_d, made.stride_d);
    lengthen(&made.h, &made.pad_bottom, made.output_padding_h, made.stride_h);
    lengthen(&made.w, &made.pad_right, made.output_padding_w, made.stride_w);
    return made;
}

static bool is_mirrored(uint64_t needs)
{
    return needs & CONVRIG_TRANSPOSED && !(needs & CONVRIG_FORWARD);
}

/* The problem that the primitive solves. */
static convrig_problem as_solved(const convrig_problem *problem)
{
    convrig_problem longer = with_longer_x(problem);
    return is_mirrored(problem->needs) ? convrig_mirrored(&longer) : longer;
}

/* A deconvolution's weights have their outputs first, as a convolution's have. */
static size_list weight_sizes(const convrig_problem *solved)
{
    int64_t groups = solved->groups, k = solved->k / groups, c = solved->c / groups;
    return with_axes(solved, groups > 1 ? (size_list){3, {groups, k, c}} : (size_list){2, {k, c}},
                     solved->t, solved->r, solved->s);
}

dnnl_status_t describe_plain_weights(const convrig_problem *problem, dnnl_memory_desc_t *w)
{
    const convrig_problem solved = as_solved(problem);
    const size_list list = weight_sizes(&solved);
    int grouped = solved.groups > 1, transposed = (solved.needs & CONVRIG_TRANSPOSED) != 0;
    int outermost = grouped + transposed, innermost = grouped + !transposed;
    dnnl_dims_t strides = {0};
    strides[innermost] = 1;
    dnnl_dim_t stride = list.of[innermost];
    for (int i = list.count - 1; i >= grouped + 2; stride *= list.of[i--])
        strides[i] = stride;
    strides[outermost] = stride;
    if (grouped)
        strides[0] = stride * list.of[outermost];
    return dnnl_memory_desc_create_with_strides(
        w, list.count, list.of, type_of(&solved, CONVRIG_BACKWARD_WEIGHTS), strides);
}

typedef struct {
    dnnl_memory_desc_t x, w, bias, y;
    dnnl_primitive_attr_t attributes;
} operands;

static dnnl_status_t describe_operands(const convrig_problem *solved, dnnl_format_tag_t x_layout,
                                       dnnl_format_tag_t y_layout, operands *made)
{
    const size_list w = weight_sizes(solved);
    TRY(describe_x(solved, x_layout, &made->x));
    TRY(describe_y(solved, y_layout, &made->y));
    TRY(dnnl_memory_desc_create_with_tag(
        &made->w, w.count, w.of, type_of(solved, CONVRIG_BACKWARD_WEIGHTS), dnnl_format_tag_any));
    if (epilogue_role(solved, BIAS) == DNNL_ARG_BIAS)
        TRY(describe_epilogue_operand(solved, BIAS, &made->bias));
    TRY(dnnl_primitive_attr_create(&made->attributes));
    TRY(describe_epilogue(solved, made->attributes));
    return dnnl_primitive_attr_set_scratchpad_mode(made->attributes, dnnl_scratchpad_mode_user);
}

static dnnl_status_t describe_direction(const convrig_problem *solved, const operands *of,
                                        dnnl_primitive_desc_t *description)
{
    /* oneDNN states a deconvolution's padding as that of the convolution that it mirrors. */
    const convrig_problem plain = plain_problem(solved);
    const size_list none = {0};
    size_list stride = with_axes(solved, none, plain.stride_d, plain.stride_h, plain.stride_w);
    size_list gaps =
        with_axes(solved, none, plain.dilation_d - 1, plain.dilation_h - 1, plain.dilation_w - 1);
    size_list before = with_axes(solved, none, plain.pad_front, plain.pad_top, plain.pad_left);
    size_list after = with_axes(solved, none, plain.pad_back, plain.pad_bottom, plain.pad_right);
    dnnl_engine_t engine = shared_engine();
    if (solved->needs & CONVRIG_TRANSPOSED)
        return dnnl_deconvolution_forward_primitive_desc_create(
            description, engine, dnnl_forward_inference, dnnl_deconvolution_direct, of->x, of->w,
            of->bias, of->y, stride.of, gaps.of, before.of, after.of, of->attributes);
    if (solved->needs & CONVRIG_BACKWARD_DATA)
        return dnnl_convolution_backward_data_primitive_desc_create(
            description, engine, dnnl_convolution_direct, of->x, of->w, of->y, stride.of, gaps.of,
            before.of, after.of, NULL, of->attributes);
    if (solved->needs & CONVRIG_BACKWARD_WEIGHTS)
        return dnnl_convolution_backward_weights_primitive_desc_create(
            description, engine, dnnl_convolution_direct, of->x, of->w, NULL, of->y, stride.of,
            gaps.of, before.of, after.of, NULL, of->attributes);
    return dnnl_convolution_forward_primitive_desc_create(
        description, engine, dnnl_forward_inference, dnnl_convolution_direct, of->x, of->w,
        of->bias, of->y, stride.of, gaps.of, before.of, after.of, of->attributes);
}

dnnl_status_t convolution_describe(const convrig_problem *problem, dnnl_format_tag_t x_layout,
                                   dnnl_format_tag_t y_layout, dnnl_primitive_desc_t *description)
{
    const convrig_problem solved = as_solved(problem);
    operands made = {0};
    dnnl_status_t status = is_mirrored(problem->needs)
                               ? describe_operands(&solved, y_layout, x_layout, &made)
                               : describe_operands(&solved, x_layout, y_layout, &made);
    if (status == dnnl_success)
        status = describe_direction(&solved, &made, description);
    dnnl_memory_desc_destroy(made.x);
    dnnl_memory_desc_destroy(made.w);
    dnnl_memory_desc_destroy(made.bias);
    dnnl_memory_desc_destroy(made.y);
    dnnl_primitive_attr_destroy(made.attributes);
    return status;
}

roles roles_in(uint64_t needs)
{
    if (needs & CONVRIG_FORWARD)
        return (roles){DNNL_ARG_SRC, DNNL_ARG_WEIGHTS, DNNL_ARG_DST};
    if (needs & CONVRIG_BACKWARD_DATA)
        return is_mirrored(needs) ? (roles){DNNL_ARG_DST, DNNL_ARG_WEIGHTS, DNNL_ARG_SRC}
                                  : (roles){DNNL_ARG_DIFF_SRC, DNNL_ARG_WEIGHTS, DNNL_ARG_DIFF_DST};
    return is_mirrored(needs) ? (roles){DNNL_ARG_DIFF_DST, DNNL_ARG_DIFF_WEIGHTS, DNNL_ARG_SRC}
                              : (roles){DNNL_ARG_SRC, DNNL_ARG_DIFF_WEIGHTS, DNNL_ARG_DIFF_DST};
}
