/* A problem's types and sizes in oneDNN's terms. */
#ifndef CPU_ONEDNN_TENSORS_H
#define CPU_ONEDNN_TENSORS_H

#include <convrig/backend.h>

#include <oneapi/dnnl/dnnl.h>

#define TRY(call)                                                                                  \
    do {                                                                                           \
        dnnl_status_t outcome = (call);                                                            \
        if (outcome != dnnl_success)                                                               \
            return outcome;                                                                        \
    } while (0)

dnnl_data_type_t data_type(uint64_t type);
dnnl_data_type_t type_of(const convrig_problem *problem, uint64_t direction_that_writes_it);

/* NHWC or NDHWC. */
dnnl_format_tag_t channels_last(const convrig_problem *problem);

/* A list of sizes that ends with the problem's axes. */
typedef struct {
    int count;
    dnnl_dims_t of;
} size_list;

size_list with_axes(const convrig_problem *problem, size_list list, int64_t depth, int64_t height,
                    int64_t width);

dnnl_status_t describe_x(const convrig_problem *problem, dnnl_format_tag_t layout,
                         dnnl_memory_desc_t *x);
dnnl_status_t describe_y(const convrig_problem *problem, dnnl_format_tag_t layout,
                         dnnl_memory_desc_t *y);

#endif
