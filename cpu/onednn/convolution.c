#include "onednn/convolution.h"

#include <convrig/half.h>

#define TRY(call)                                                                                  \
    do {                                                                                           \
        dnnl_status_t outcome = (call);                                                            \
        if (outcome != dnnl_success)                                                               \
            return outcome;                                                                        \
    } while (0)

/* One for the process, since oneDNN caches its generated code by engine. */
static dnnl_engine_t engine;

static dnnl_data_type_t type_of(const convrig_problem *problem, uint64_t direction_that_writes_it)
{
    uint64_t type = problem->needs & direction_that_writes_it ? convrig_output_type(problem)
                                                              : convrig_input_type(problem);
    return type == CONVRIG_F32 ? dnnl_f32 : type == CONVRIG_F16 ? dnnl_f16 : dnnl_bf16;
}

/* oneDNN chooses the layout if `packed`. Otherwise it is [K][R][S][Cg], which goes with NHWC. */
static dnnl_status_t describe_weights(const convrig_problem *problem, bool packed,
                                      dnnl_memory_desc_t *w)
{
    bool grouped = problem->groups > 1;
    dnnl_dim_t sizes[DNNL_MAX_NDIMS + 1] = {problem->groups, problem->k / problem->groups,
                                            problem->c / problem->groups, problem->r, problem->s};
    dnnl_format_tag_t plain = grouped ? dnnl_gohwi : dnnl_ohwi;
    return dnnl_memory_desc_create_with_tag(w, 4 + grouped, sizes + !grouped,
                                            type_of(problem, CONVRIG_BACKWARD_WEIGHTS),
                                            packed ? dnnl_format_tag_any : plain);
}

typedef struct {
    dnnl_memory_desc_t x, w, bias, y;
    dnnl_post_ops_t activation;
    dnnl_primitive_attr_t attributes;
} operands;

static dnnl_status_t describe_operands(const convrig_problem *problem, dnnl_format_tag_t x_layout,
                                       dnnl_format_tag_t y_layout, operands *made)
{
    dnnl_dims_t x = {problem->n, problem->c, problem->h, problem->w}, bias = {problem->k};
    dnnl_dims_t y = {problem->n, problem->k, problem->p, problem->q};
    TRY(dnnl_memory_desc_create_with_tag(&made->x, 4, x, type_of(problem, CONVRIG_BACKWARD_DATA),
                                         x_layout));
    TRY(dnnl_memory_desc_create_with_tag(&made->y, 4, y, type_of(problem, CONVRIG_FORWARD),
                                         y_layout));
    TRY(describe_weights(problem, true, &made->w));
    if (problem->needs & CONVRIG_BIAS)
        TRY(dnnl_memory_desc_create_with_tag(&made->bias, 1, bias, type_of(problem, 0), dnnl_x));
    TRY(dnnl_primitive_attr_create(&made->attributes));
    if (problem->needs & CONVRIG_RELU) {
        TRY(dnnl_post_ops_create(&made->activation));
        TRY(dnnl_post_ops_append_eltwise(made->activation, dnnl_eltwise_relu, 0, 0));
        TRY(dnnl_primitive_attr_set_post_ops(made->attributes, made->activation));
    }
    return dnnl_primitive_attr_set_scratchpad_mode(made->attributes, dnnl_scratchpad_mode_user);
}

static dnnl_status_t describe_direction(const convrig_problem *problem, const operands *of,
                                        dnnl_primitive_desc_t *description)
{
    dnnl_dims_t stride = {problem->stride_h, problem->stride_w};
    dnnl_dims_t gaps = {problem->dilation_h - 1, problem->dilation_w - 1};
    dnnl_dims_t before = {problem->pad_top, problem->pad_left};
    dnnl_dims_t after = {problem->pad_bottom, problem->pad_right};
    if (problem->needs & CONVRIG_BACKWARD_DATA)
        return dnnl_convolution_backward_data_primitive_desc_create(
            description, engine, dnnl_convolution_direct, of->x, of->w, of->y, stride, gaps, before,
            after, NULL, of->attributes);
    if (problem->needs & CONVRIG_BACKWARD_WEIGHTS)
        return dnnl_convolution_backward_weights_primitive_desc_create(
            description, engine, dnnl_convolution_direct, of->x, of->w, NULL, of->y, stride, gaps,
            before, after, NULL, of->attributes);
    return dnnl_convolution_forward_primitive_desc_create(
        description, engine, dnnl_forward_inference, dnnl_convolution_direct, of->x, of->w,
        of->bias, of->y, stride, gaps, before, after, of->attributes);
}

dnnl_status_t convolution_describe(const convrig_problem *problem, dnnl_format_tag_t x_layout,
                                   dnnl_format_tag_t y_layout, dnnl_primitive_desc_t *description)
{
    if (!engine)
        TRY(dnnl_engine_create(&engine, dnnl_cpu, 0));
    operands made = {0};
    dnnl_status_t status = describe_operands(problem, x_layout, y_layout, &made);
    if (status == dnnl_success)
        status = describe_direction(problem, &made, description);
    dnnl_memory_desc_destroy(made.x);
    dnnl_memory_desc_destroy(made.w);
    dnnl_memory_desc_destroy(made.bias);
    dnnl_memory_desc_destroy(made.y);
    dnnl_post_ops_destroy(made.activation);
    dnnl_primitive_attr_destroy(made.attributes);
    return status;
}

const char *convolution_name(const_dnnl_primitive_desc_t description)
{
    const char *name = "";
    dnnl_primitive_desc_query(description, dnnl_query_impl_info_str, 0, &name);
    return name;
}

/* What oneDNN calls each tensor in this direction. */
typedef struct {
    int x, w, y;
} roles;

static roles roles_in(uint64_t needs)
{
    return (roles){needs & CONVRIG_BACKWARD_DATA ? DNNL_ARG_DIFF_SRC : DNNL_ARG_SRC,
                   needs & CONVRIG_BACKWARD_WEIGHTS ? DNNL_ARG_DIFF_WEIGHTS : DNNL_ARG_WEIGHTS,
                   needs & CONVRIG_FORWARD ? DNNL_ARG_DST : DNNL_ARG_DIFF_DST};
}

static const_dnnl_memory_desc_t layout_of(const_dnnl_primitive_desc_t description, int role)
{
    return dnnl_primitive_desc_query_md(description, dnnl_query_exec_arg_md, role);
}

static dnnl_status_t create_view(const_dnnl_memory_desc_t layout, dnnl_memory_t *view,
                                 size_t *bytes)
{
    *bytes = dnnl_memory_desc_get_size(layout);
    return dnnl_memory_create(view, layout, engine, DNNL_MEMORY_NONE);
}

static dnnl_status_t create_weights(convolution *self, const_dnnl_memory_desc_t plain,
                                    const_dnnl_memory_desc_t packed)
{
    TRY(create_view(plain, &self->w, &self->w_bytes));
    if (!guarded_allocate(&self->packed_data, "the packed weights",
                          dnnl_memory_desc_get_size(packed)))
        return dnnl_out_of_memory;
    TRY(dnnl_memory_create(&self->packed, packed, engine, DNNL_MEMORY_NONE));

    bool unpack = self->needs & CONVRIG_BACKWARD_WEIGHTS;
    dnnl_primitive_desc_t reorder;
    TRY(dnnl_reorder_primitive_desc_create(&reorder, unpack ? packed : plain, engine,
                                           unpack ? plain : packed, engine, NULL));
    dnnl_status_t status = dnnl_primitive_create(&self->reorder, reorder);
    dnnl_primitive_desc_destroy(reorder);
    return status;
}

dnnl_status_t convolution_create(convolution *self, const convrig_problem *problem,
                                 const_dnnl_primitive_desc_t description)
{
    *self = (convolution){.needs = problem->needs};
    roles role = roles_in(problem->needs);
    TRY(dnnl_stream_create(&self->stream, engine, dnnl_stream_default_flags));
    TRY(dnnl_primitive_create(&self->primitive, description));
    /* Use the primitive's own descriptor, so that the name lives as long as the primitive. */
    TRY(dnnl_primitive_get_primitive_desc(self->primitive, &description));
    self->name = convolution_name(description);
    TRY(create_view(layout_of(description, role.x), &self->x, &self->x_bytes));
    TRY(create_view(layout_of(description, role.y), &self->y, &self->y_bytes));
    TRY(create_view(layout_of(description, DNNL_ARG_SCRATCHPAD), &self->scratchpad,
                    &self->scratchpad_bytes));
    if (problem->needs & CONVRIG_BIAS)
        TRY(create_view(layout_of(description, DNNL_ARG_BIAS), &self->bias, &self->bias_bytes));

    dnnl_memory_desc_t plain;
    TRY(describe_weights(problem, false, &plain));
    dnnl_status_t status = create_weights(self, plain, layout_of(description, role.w));
    dnnl_memory_desc_destroy(plain);
    return status;
}

static dnnl_status_t reorder(const convolution *self, void *w, dnnl_memory_t from, dnnl_memory_t to)
{
    TRY(dnnl_memory_set_data_handle(self->w, w));
    TRY(dnnl_memory_set_data_handle(self->packed, self->packed_data.data));
    dnnl_exec_arg_t arguments[] = {{DNNL_ARG_FROM, from}, {DNNL_ARG_TO, to}};
    TRY(dnnl_primitive_execute(self->reorder, self->stream, 2, arguments));
    return dnnl_stream_wait(self->stream);
}

dnnl_status_t convolution_pack(const convolution *self, const convrig_call *call)
{
    return reorder(self, call->w, self->w, self->packed);
}

dnnl_status_t convolution_run(const convolution *self, const convrig_call *call)
{
    roles role = roles_in(self->needs);
    dnnl_exec_arg_t arguments[] = {{role.x, self->x},
                                   {role.w, self->packed},
                                   {role.y, self->y},
                                   {DNNL_ARG_SCRATCHPAD, self->scratchpad},
                                   {DNNL_ARG_BIAS, self->bias}};
    TRY(dnnl_memory_set_data_handle(self->x, call->x));
    TRY(dnnl_memory_set_data_handle(self->packed, self->packed_data.data));
    TRY(dnnl_memory_set_data_handle(self->y, call->y));
    if (self->scratchpad_bytes)
        TRY(dnnl_memory_set_data_handle(self->scratchpad, call->workspace));
    if (self->bias)
        TRY(dnnl_memory_set_data_handle(self->bias, call->bias));
    TRY(dnnl_primitive_execute(self->primitive, self->stream, self->bias ? 5 : 4, arguments));
    if (self->needs & CONVRIG_BACKWARD_WEIGHTS)
        return reorder(self, call->w, self->packed, self->w);
    return dnnl_stream_wait(self->stream);
}

void convolution_destroy(convolution *self)
{
    dnnl_memory_t views[] = {self->x, self->w, self->bias, self->y, self->scratchpad, self->packed};
    for (size_t i = 0; i < sizeof views / sizeof(dnnl_memory_t); i++)
        dnnl_memory_destroy(views[i]);
    dnnl_primitive_destroy(self->primitive);
    dnnl_primitive_destroy(self->reorder);
    dnnl_stream_destroy(self->stream);
    guarded_free(&self->packed_data);
    *self = (convolution){0};
}
