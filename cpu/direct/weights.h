/* cpu-direct's weights and bias, as f32 in the order that the kernels read them.
 *
 * A panel is [slice][r][t][s][channel][filter], and a depthwise one [r][t][s][filter]. */
#ifndef CPU_DIRECT_WEIGHTS_H
#define CPU_DIRECT_WEIGHTS_H

#include "direct/pieces.h"

#include <convrig/epilogue.h>

typedef struct {
    float *w;
    float *bias;              /* what sums start from, in whole blocks; zeros in a fused layer */
    float *scale, *late_bias; /* of a fused layer, or NULL */
} packed_weights;

/* The floats that a plan's weights and bias take together. */
int64_t weights_floats(const direct_plan *plan);
/* `memory` holds that many zeros. */
packed_weights weights_place(const direct_plan *plan, float *memory);
void weights_pack(const packed_weights *self, const direct_plan *plan, const convrig_call *call);

static inline epilogue epilogue_of(const packed_weights *self, const convrig_call *call)
{
    return (epilogue){call->problem->needs & CONVRIG_ACTIVATIONS, call->problem->alpha, self->scale,
                      self->late_bias, call->residual};
}

static inline float *weights_of(const packed_weights *self, const direct_plan *plan,
                                const panel *shape)
{
    return self->w + shape->filters.begin * plan->filter_terms;
}

#endif
