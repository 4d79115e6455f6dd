#include "onednn/convolution.h"

#include <string.h>

const char *convolution_name(const_dnnl_primitive_desc_t description)
{
    const char *name = "";
    dnnl_primitive_desc_query(description, dnnl_query_impl_info_str, 0, &name);
    return name;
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
    if (memcmp(&longer, problem, sizeof longer) == 0)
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
    if (problem->needs & CONVRIG_BIAS)
        TRY(create_view(layout_of(description, DNNL_ARG_BIAS), &self->bias, &self->bias_bytes));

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

dnnl_status_t convolution_pack(const convolution *self, const convrig_call *call)
{
    return reorder(self, call->w, self->w, self->packed);
}

dnnl_status_t convolution_run(const convolution *self, const convrig_call *call)
{
    roles role = roles_in(self->needs);
    dnnl_exec_arg_t arguments[] = {{role.x, self->longer ? self->longer : self->x},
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
    bool writes_x = self->needs & CONVRIG_BACKWARD_DATA;
    if (self->longer && !writes_x)
        TRY(copy(self, self->copy_x, self->x, self->part));
    TRY(dnnl_primitive_execute(self->primitive, self->stream, self->bias ? 5 : 4, arguments));
    if (self->longer && writes_x)
        return copy(self, self->copy_x, self->part, self->x);
    if (self->needs & CONVRIG_BACKWARD_WEIGHTS)
        return reorder(self, call->w, self->packed, self->w);
    return dnnl_stream_wait(self->stream);
}

void convolution_destroy(convolution *self)
{
    dnnl_memory_t views[] = {self->x,          self->w,      self->bias, self->y,
                             self->scratchpad, self->packed, self->part, self->longer};
    for (size_t i = 0; i < sizeof views / sizeof(dnnl_memory_t); i++)
        dnnl_memory_destroy(views[i]);
    dnnl_primitive_destroy(self->primitive);
    dnnl_primitive_destroy(self->reorder);
    dnnl_primitive_destroy(self->copy_x);
    dnnl_stream_destroy(self->stream);
    guarded_free(&self->packed_data);
    *self = (convolution){0};
}
