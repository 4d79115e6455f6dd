/* The direct convolution. cpu-direct runs it, and so does cpu-winograd on layers with few
 * channels. */
#ifndef CPU_DIRECT_DIRECT_H
#define CPU_DIRECT_DIRECT_H

#include "direct/weights.h"

typedef struct {
    int64_t phases;
    direct_plan *plans;
    packed_weights *weights; /* of each phase */
    float *packed;           /* what those point into */
} direct_state;

/* Fills the plan's workspace size and note. Unless it fails, direct_free must follow. */
convrig_status direct_prepare(direct_state *self, const convrig_call *call, isa set,
                              convrig_plan *plan);
void direct_pack(const direct_state *self, const convrig_call *call);
void direct_run(const direct_state *self, const convrig_call *call);
void direct_free(direct_state *self);

#endif
