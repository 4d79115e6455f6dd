/* The direct convolution. cpu-direct runs it, and so does cpu-winograd on layers with few
 * channels. */
#ifndef CPU_DIRECT_DIRECT_H
#define CPU_DIRECT_DIRECT_H

#include "direct/weights.h"

typedef struct {
    direct_plan plan;
    packed_weights weights;
} direct_state;

/* Fills the plan's workspace size and note. Unless it fails, weights_free must follow. */
convrig_status direct_prepare(direct_state *self, const convrig_call *call, isa set,
                              convrig_plan *plan);
void direct_run(const direct_state *self, const convrig_call *call);

#endif
