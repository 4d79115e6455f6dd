/* The direct method's weights and bias, as terms in the order that the kernels read them.
 *
 * A panel is [slice][r][s][term][filter]. A compact layer's is [r][t][term][filter], where the
 * terms run through the columns and the channels. */
#ifndef CPU_DIRECT_WEIGHTS_H
#define CPU_DIRECT_WEIGHTS_H

#include "direct/pieces.h"

typedef struct {
    float *w;
    float *bias;              /* what sums start from, in whole blocks; zeros for fused floats */
    float *scale, *late_bias; /* of a fused layer, or NULL */
    uint32_t *corrections;    /* [t][r][s][filter] for the input_excess(), or NULL */
} packed_weights;

/* The floats that a plan's weights and bias take together. */
int64_t weights_floats(const direct_plan *plan);
/* `memory` holds that many zeros. */
packed_weights weights_place(const direct_plan *plan, float *memory);
void weights_pack(const packed_weights *self, const direct_plan *plan, const convrig_call *call);

static inline epilogue epilogue_of(const packed_weights *self, const convrig_call *call)
{
    return epilogue_for(call, self->scale, self->late_bias);
}

static inline uint32_t *corrections_at(const packed_weights *self, const convrig_problem *problem,
                                       filter_tap at)
{
    return self->corrections +
           ((at.t * problem->r + at.r) * problem->s + at.s) * round_up(problem->k, CONVRIG_C0);
}

static inline float *weights_of(const packed_weights *self, const direct_plan *plan,
                                const panel *shape)
{
    return self->w + shape->filters.begin * plan->filter_terms;
}

#endif
