#include "onednn/convolution.h"

#include <string.h>

static bool has_isa(dnnl_cpu_isa_t wanted)
{
    return (dnnl_get_effective_cpu_isa() & wanted) == wanted;
}

/* A 1x1 deconvolution of integers has no name. Its sums depend on VNNI, so it is given one that
 * says. */
const char *convolution_name(const_dnnl_primitive_desc_t description)
{
    const char *name = "";
    dnnl_primitive_desc_query(description, dnnl_query_impl_info_str, 0, &name);
    if (*name)
        return name;
    return has_isa(dnnl_cpu_isa_avx512_core_vnni) || has_isa(dnnl_cpu_isa_avx2_vnni)
               ? "unnamed_vnni"
               : "unnamed";
}

static const_dnnl_memory_desc_t layout_of(const_dnnl_primitive_desc_t description, int role)
{
    return dnnl_primitive_desc_query_md(description, dnnl_query_exec_arg_md, role);
}

static dnnl_status_t create_view(const_dnnl_memory_desc_t layout, dnnl_memory_t *view,
                                 size_t *bytes)
{
    *bytes = dnnl_memory_desc_get_size(layout);
    return dnnl_memory_create(view, layout, shared_engine(), DNNL_MEMORY_NONE);
}

static dnnl_status_t create_reorder(const_dnnl_memory_desc_t from, const_dnnl_memory_desc_t to,
                                    dnnl_primitive_t *reorder)
{
    dnnl_primitive_desc_t description;
    TRY(dnnl_reorder_primitive_desc_create(&description, from, shared_engine(), to, shared_engine(),
                                           NULL));
    dnnl_status_t status = dnnl_primitive_create(reorder, description);
    dnnl_primitive_desc_destroy(description);
    return status;
}

static dnnl_status_t create_weights(convolution *self, const_dnnl_memory_desc_t plain,
                                    const_dnnl_memory_desc_t packed)
{
    TRY(create_view(plain, &self->w, &self->w_bytes));
    if (!guarded_allocate(&self->packed_data, "the packed weights",
                          dnnl_memory_desc_get_size(packed)))
        return dnnl_out_of_memory;
    TRY(dnnl_memory_create(&self->packed, packed, shared_engine(), DNNL_MEMORY_NONE));
    return self->needs & CONVRIG_BACKWARD_WEIGHTS ? create_reorder(packed, plain, &self->reorder)
                                                  : create_reorder(plain, packed, &self->reorder);
}

/* `part` has the sizes of `x` and the strides of `longer`. */
static dnnl_status_t create_longer_x(convolution *self, const_dnnl_memory_desc_t x,
                                     const_dnnl_memory_desc_t longer, const_dnnl_memory_desc_t part)
{
    void *data;
    TRY(dnnl_memory_create(&self->longer, longer, shared_engine(), DNNL_MEMORY_ALLOCATE));
    TRY(dnnl_memory_get_data_handle(self->longer, &data));
    memset(data, 0, dnnl_memory_desc_get_size(longer));
    TRY(dnnl_memory_create(&self->part, part, shared_engine(), data));
    TRY(create_view(x, &self->x, &self->x_bytes));
    return self->needs & CONVRIG_BACKWARD_DATA ? create_reorder(part, x, &self->copy_x)
                                               : create_reorder(x, part, &self->copy_x);
}

/* `wanted` is the x that the primitive takes. */
static dnnl_status_t create_x(convolution *self, const convrig_problem *problem,
                              const_dnnl_memory_desc_t wanted)
{
    const convrig_problem longer = with_longer_x(problem);
    if (longer.d == problem->d && longer.h == problem->h && longer.w == problem->w)
        return create_view(wanted, &self->x, &self->x_bytes);
    dnnl_memory_desc_t x, part = NULL;
    const dnnl_dims_t *sizes, origin = {0};
    TRY(describe_x(problem, channels_last(problem), &x));
    dnnl_status_t status = dnnl_memory_desc_query(x, dnnl_query_dims, &sizes);
    if (status == dnnl_success)
        status = dnnl_memory_desc_create_submemory(&part, wanted, *sizes, origin);
    if (status == dnnl_success)
        status = create_longer_x(self, x, wanted, part);
    dnnl_memory_desc_destroy(part);
    dnnl_memory_desc_destroy(x);
    return status;
}

static bool is_own(uint64_t needs, epilogue_operand operand)
{
    return operand == INPUT_ZERO || operand == OUTPUT_ZERO ||
           (operand == BIAS && has_scaled_bias(needs));
}

static dnnl_status_t create_operand(convolution *self, const convrig_problem *problem,
                                    epilogue_operand operand)
{
    dnnl_exec_arg_t *made = &self->epilogue[operand];
    made->arg = epilogue_role(problem, operand);
    if (!made->arg)
        return dnnl_success;
    dnnl_memory_desc_t layout;
    TRY(describe_epilogue_operand(problem, operand, &layout));
    self->epilogue_bytes[operand] = dnnl_memory_desc_get_size(layout);
    dnnl_status_t status =
        dnnl_memory_create(&made->memory, layout, shared_engine(),
                           is_own(self->needs, operand) ? DNNL_MEMORY_ALLOCATE : DNNL_MEMORY_NONE);
    dnnl_memory_desc_destroy(layout);
    if (status != dnnl_success || (operand != INPUT_ZERO && operand != OUTPUT_ZERO))
        return status;
    void *zero;
    TRY(dnnl_memory_get_data_handle(made->memory, &zero));
    *(int32_t *)zero =
        (int32_t)(operand == INPUT_ZERO ? problem->zero_point_input : problem->zero_point_output);
    return dnnl_success;
}

dnnl_status_t convolution_create(convolution *self, const convrig_problem *problem,
                                 const_dnnl_primitive_desc_t description)
{
    *self = (convolution){.needs = problem->needs};
    roles role = roles_in(problem->needs);
    TRY(dnnl_stream_create(&self->stream, shared_engine(), dnnl_stream_default_flags));
    TRY(dnnl_primitive_create(&self->primitive, description));
    /* Use the primitive's own descriptor, so that the name lives as long as the primitive. */
    TRY(dnnl_primitive_get_primitive_desc(self->primitive, &description));
    self->name = convolution_name(description);
    TRY(create_x(self, problem, layout_of(description, role.x)));
    TRY(create_view(layout_of(description, role.y), &self->y, &self->y_bytes));
    TRY(create_view(layout_of(description, DNNL_ARG_SCRATCHPAD), &self->scratchpad,
                    &self->scratchpad_bytes));
    for (epilogue_operand operand = 0; operand < EPILOGUE_OPERANDS; operand++)
        TRY(create_operand(self, problem, operand));

    dnnl_memory_desc_t plain;
    TRY(describe_plain_weights(problem, &plain));
    dnnl_status_t status = create_weights(self, plain, layout_of(description, role.w));
    dnnl_memory_desc_destroy(plain);
    return status;
}

static dnnl_status_t copy(const convolution *self, dnnl_primitive_t reorder, dnnl_memory_t from,
                          dnnl_memory_t to)
{
    dnnl_exec_arg_t arguments[] = {{DNNL_ARG_FROM, from}, {DNNL_ARG_TO, to}};
    TRY(dnnl_primitive_execute(reorder, self->stream, 2, arguments));
    return dnnl_stream_wait(self->stream);
}

static dnnl_status_t reorder(const convolution *self, void *w, dnnl_memory_t from, dnnl_memory_t to)
{
    TRY(dnnl_memory_set_data_handle(self->w, w));
    TRY(dnnl_memory_set_data_handle(self->packed, self->packed_data.data));
    return copy(self, self->reorder, from, to);
}

static dnnl_status_t scale_bias(const convolution *self, const int32_t *bias, const float *scale)
{
    void *scaled;
    TRY(dnnl_memory_get_data_handle(self->epilogue[BIAS].memory, &scaled));
    for (size_t k = 0; k < self->epilogue_bytes[BIAS] / sizeof(float); k++)
        ((float *)scaled)[k] = (float)((double)bias[k] * scale[k]);
    return dnnl_success;
}

dnnl_status_t convolution_pack(const convolution *self, const convrig_call *call)
{
    if (has_scaled_bias(self->needs))
        TRY(scale_bias(self, call->bias, call->scale));
    return reorder(self, call->w, self->w, self->packed);
}

static dnnl_status_t add_epilogue(const convolution *self, const convrig_call *call,
                                  dnnl_exec_arg_t *arguments, int *count)
{
    void *data[EPILOGUE_OPERANDS] = {
        [BIAS] = call->bias, [SCALE] = call->scale, [RESIDUAL] = call->residual};
    for (epilogue_operand operand = 0; operand < EPILOGUE_OPERANDS; operand++) {
        if (!self->epilogue[operand].arg)
            continue;
        if (!is_own(self->needs, operand))
            TRY(dnnl_memory_set_data_handle(self->epilogue[operand].memory, data[operand]));
        arguments[(*count)++] = self->epilogue[operand];
    }
    return dnnl_success;
}

dnnl_status_t convolution_execute(const convolution *self, const convrig_call *call)
{
    roles role = roles_in(self->needs);
    int count = 4;
    dnnl_exec_arg_t arguments[4 + EPILOGUE_OPERANDS] = {
        {role.x, self->longer ? self->longer : self->x},
        {role.w, self->packed},
        {role.y, self->y},
        {DNNL_ARG_SCRATCHPAD, self->scratchpad}};
    TRY(dnnl_memory_set_data_handle(self->x, call->x));
    TRY(dnnl_memory_set_data_handle(self->packed, self->packed_data.data));
    TRY(dnnl_memory_set_data_handle(self->y, call->y));
    if (self->scratchpad_bytes)
        TRY(dnnl_memory_set_data_handle(self->scratchpad, call->workspace));
    TRY(add_epilogue(self, call, arguments, &count));
    bool writes_x = self->needs & CONVRIG_BACKWARD_DATA;
    if (self->longer && !writes_x)
        TRY(copy(self, self->copy_x, self->x, self->part));
    TRY(dnnl_primitive_execute(self->primitive, self->stream, count, arguments));
    if (self->longer && writes_x)
        return copy(self, self->copy_x, self->part, self->x);
    return dnnl_stream_wait(self->stream);
}

dnnl_status_t convolution_run(const convolution *self, const convrig_call *call)
{
    TRY(convolution_execute(self, call));
    return self->needs & CONVRIG_BACKWARD_WEIGHTS ? reorder(self, call->w, self->packed, self->w)
                                                  : dnnl_success;
}

void convolution_destroy(convolution *self)
{
    dnnl_memory_t views[] = {self->x,      self->w,    self->y,     self->scratchpad,
                             self->packed, self->part, self->longer};
    for (size_t i = 0; i < sizeof views / sizeof(dnnl_memory_t); i++)
        dnnl_memory_destroy(views[i]);
    for (int i = 0; i < EPILOGUE_OPERANDS; i++)
        dnnl_memory_destroy(self->epilogue[i].memory);
    dnnl_primitive_destroy(self->primitive);
    dnnl_primitive_destroy(self->reorder);
    dnnl_primitive_destroy(self->copy_x);
    dnnl_stream_destroy(self->stream);
    guarded_free(&self->packed_data);
    *self = (convolution){0};
}
