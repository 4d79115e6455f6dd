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

static bool is_3d(const convrig_problem *problem)
{
    return problem->needs & CONVRIG_3D;
}

dnnl_format_tag_t channels_last(const convrig_problem *problem)
{
    return is_3d(problem) ? dnnl_ndhwc : dnnl_nhwc;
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

dnnl_data_type_t data_type(uint64_t type)
{
    static const struct {
        uint64_t ours;
        dnnl_data_type_t theirs;
    } types[] = {{CONVRIG_F32, dnnl_f32},      {CONVRIG_F16, dnnl_f16},
                 {CONVRIG_BF16, dnnl_bf16},    {CONVRIG_S32, dnnl_s32},
                 {CONVRIG_S8, dnnl_s8},        {CONVRIG_U8, dnnl_u8},
                 {CONVRIG_E4M3, dnnl_f8_e4m3}, {CONVRIG_E5M2, dnnl_f8_e5m2}};
    for (size_t i = 0; i < sizeof types / sizeof *types; i++)
        if (types[i].ours == type)
            return types[i].theirs;
    return dnnl_data_type_undef;
}

static dnnl_data_type_t type_of(const convrig_problem *problem, uint64_t direction_that_writes_it)
{
    if (problem->needs & direction_that_writes_it)
        return data_type(convrig_output_type(problem));
    bool is_w = direction_that_writes_it == CONVRIG_BACKWARD_WEIGHTS;
    return data_type(is_w ? convrig_weight_type(problem) : convrig_input_type(problem));
}

/* A list of sizes that ends with the problem's axes. */
typedef struct {
    int count;
    dnnl_dims_t of;
} sizes;

static sizes with_axes(const convrig_problem *problem, sizes list, int64_t depth, int64_t height,
                       int64_t width)
{
    if (is_3d(problem))
        list.of[list.count++] = depth;
    list.of[list.count++] = height;
    list.of[list.count++] = width;
    return list;
}

dnnl_status_t describe_x(const convrig_problem *problem, dnnl_format_tag_t layout,
                         dnnl_memory_desc_t *x)
{
    sizes list = with_axes(problem, (sizes){2, {problem->n, problem->c}}, problem->d, problem->h,
                           problem->w);
    return dnnl_memory_desc_create_with_tag(x, list.count, list.of,
                                            type_of(problem, CONVRIG_BACKWARD_DATA), layout);
}

dnnl_status_t describe_y(const convrig_problem *problem, dnnl_format_tag_t layout,
                         dnnl_memory_desc_t *y)
{
    sizes list = with_axes(problem, (sizes){2, {problem->n, problem->k}}, problem->o, problem->p,
                           problem->q);
    return dnnl_memory_desc_create_with_tag(y, list.count, list.of,
                                            type_of(problem, CONVRIG_FORWARD), layout);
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
static sizes weight_sizes(const convrig_problem *solved)
{
    int64_t groups = solved->groups, k = solved->k / groups, c = solved->c / groups;
    return with_axes(solved, groups > 1 ? (sizes){3, {groups, k, c}} : (sizes){2, {k, c}},
                     solved->t, solved->r, solved->s);
}

dnnl_status_t describe_plain_weights(const convrig_problem *problem, dnnl_memory_desc_t *w)
{
    const convrig_problem solved = as_solved(problem);
    const sizes list = weight_sizes(&solved);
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
    const sizes w = weight_sizes(solved);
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
    const sizes none = {0};
    sizes stride = with_axes(solved, none, plain.stride_d, plain.stride_h, plain.stride_w);
    sizes gaps =
        with_axes(solved, none, plain.dilation_d - 1, plain.dilation_h - 1, plain.dilation_w - 1);
    sizes before = with_axes(solved, none, plain.pad_front, plain.pad_top, plain.pad_left);
    sizes after = with_axes(solved, none, plain.pad_back, plain.pad_bottom, plain.pad_right);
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
