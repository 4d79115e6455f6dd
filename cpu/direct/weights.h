/* cpu-direct's weights and bias, as f32 in the order that the kernels read them.
 *
 * A panel is [slice][r][s][channel][filter], and a depthwise one [r][s][filter]. */
#ifndef CPU_DIRECT_WEIGHTS_H
#define CPU_DIRECT_WEIGHTS_H

#include "direct/pieces.h"

typedef struct {
    float *w;
    float *bias; /* whole blocks; zeros where the problem has none */
} packed_weights;

/* Returns false if the weights exceed MAX_PACKED_FLOATS, or there is no memory. */
bool weights_allocate(packed_weights *self, const direct_plan *plan);
void weights_pack(const packed_weights *self, const direct_plan *plan, const convrig_call *call);
void weights_free(packed_weights *self);

static inline float *weights_of(const packed_weights *self, const direct_plan *plan,
                                const panel *shape)
{
    return self->w + shape->filters.begin * plan->filter_terms;
}

#endif
