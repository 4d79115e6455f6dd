/* Puts a problem in oneDNN's terms. A transposed one is a deconvolution when it runs forward. Its
 * gradients are plain convolutions, which is how oneDNN runs them too, and asking for those lets
 * the tuner see every implementation. */
#ifndef CPU_ONEDNN_DESCRIBE_H
#define CPU_ONEDNN_DESCRIBE_H

#include "onednn/tensors.h"

/* One for the process, since oneDNN caches its generated code by engine. NULL if it failed. */
dnnl_engine_t shared_engine(void);

/* oneDNN refuses an output_padding that exceeds the trailing pad by a whole stride. This returns
 * the problem with enough zeros after x, and as much more padding, to give the same y. */
convrig_problem with_longer_x(const convrig_problem *problem);

/* The weights as they lie in convrig's NHWC. */
dnnl_status_t describe_plain_weights(const convrig_problem *problem, dnnl_memory_desc_t *w);

/* Gives oneDNN's first choice; dnnl_primitive_desc_next_impl moves on to the others. */
dnnl_status_t convolution_describe(const convrig_problem *problem, dnnl_format_tag_t x_layout,
                                   dnnl_format_tag_t y_layout, dnnl_primitive_desc_t *description);

/* What the primitive calls each of the problem's tensors. */
typedef struct {
    int x, w, y;
} roles;

roles roles_in(uint64_t needs);

#endif
