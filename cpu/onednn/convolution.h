/* One oneDNN implementation of a problem, with its weights in the layout that it asks for. */
#ifndef CPU_ONEDNN_CONVOLUTION_H
#define CPU_ONEDNN_CONVOLUTION_H

#include "onednn/describe.h"
#include "onednn/epilogue.h"
#include "onednn/guarded.h"

#include <stdbool.h>

typedef struct {
    uint64_t needs;
    const char *name; /* oneDNN's, such as "jit_1x1:avx2" */
    size_t x_bytes, w_bytes, y_bytes, scratchpad_bytes;
    dnnl_stream_t stream;
    dnnl_primitive_t primitive;
    dnnl_primitive_t reorder;          /* w to packed; for backward weights, packed to w */
    dnnl_memory_t x, w, y, scratchpad; /* views of a call's buffers */
    /* Views too, but for the zero points and a scaled bias. */
    dnnl_exec_arg_t epilogue[EPILOGUE_OPERANDS];
    size_t epilogue_bytes[EPILOGUE_OPERANDS];
    dnnl_memory_t packed;
    guarded packed_data;
    /* Only for a problem that with_longer_x() changes. `part` is x's place within `longer`. */
    dnnl_memory_t longer, part;
    dnnl_primitive_t copy_x; /* x to part; for backward data, part to x */
} convolution;

const char *convolution_name(const_dnnl_primitive_desc_t description);

/* Whether it succeeds or not, `self` is then ready for convolution_destroy. */
dnnl_status_t convolution_create(convolution *self, const convrig_problem *problem,
                                 const_dnnl_primitive_desc_t description);
dnnl_status_t convolution_pack(const convolution *self, const convrig_call *call);
dnnl_status_t convolution_run(const convolution *self, const convrig_call *call);
/* The same, but dw stays in oneDNN's layout. */
dnnl_status_t convolution_execute(const convolution *self, const convrig_call *call);
void convolution_destroy(convolution *self);

#endif
