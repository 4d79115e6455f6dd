/* cpu-direct's weights and bias, as f32 in the order that the kernels read them.
 *
 * A panel is [block of channels][r][s][channel][filter], where the first and the last block may be
 * short. A depthwise panel is [r][s][filter]. */
#ifndef CPU_DIRECT_WEIGHTS_H
#define CPU_DIRECT_WEIGHTS_H

#include "direct/plan.h"

typedef struct {
    panel shape;
    float *w;
} packed_panel;

typedef struct {
    packed_panel *panels;
    float *bias; /* whole blocks; zeros where the problem has none */
} packed_weights;

/* False if there is no memory. Either way weights_free may follow. */
bool weights_allocate(packed_weights *self, const direct_plan *plan);
void weights_pack(const packed_weights *self, const direct_plan *plan, const convrig_call *call);
void weights_free(packed_weights *self);

#endif
