#include "direct/weights.h"

#include <convrig/half.h>
#include <convrig/layout.h>

#include <stdlib.h>

static int64_t panel_floats(const direct_plan *plan, const panel *shape)
{
    int64_t row = plan->depthwise ? CONVRIG_C0
                                  : length(shape->channels) * shape->vectors * plan->kernels->lanes;
    return row * plan->problem.r * plan->problem.s;
}

bool weights_allocate(packed_weights *self, const direct_plan *plan)
{
    *self = (packed_weights){.panels = calloc((size_t)plan->panels, sizeof *self->panels)};
    if (!self->panels)
        return false;
    int64_t bias_floats = round_up(plan->problem.k, CONVRIG_C0), floats = bias_floats;
    for (int64_t i = 0; i < plan->panels; i++) {
        self->panels[i].shape = direct_panel(plan, i);
        floats += panel_floats(plan, &self->panels[i].shape);
    }
    self->bias = allocate_packed((size_t)floats * sizeof(float));
    if (!self->bias)
        return false;
    float *next = self->bias + bias_floats;
    for (int64_t i = 0; i < plan->panels; i++) {
        self->panels[i].w = next;
        next += panel_floats(plan, &self->panels[i].shape);
    }
    return true;
}

/* Other groups' channels, and filters past the last, keep the zeros that they were allocated with.
 */
static void pack_filter(const direct_plan *plan, const packed_panel *to, const void *w, int64_t k)
{
    const convrig_problem *problem = &plan->problem;
    uint64_t type = convrig_input_type(problem);
    int64_t taps = problem->r * problem->s, channels = problem->c / problem->groups;
    int64_t first_channel = k / (problem->k / problem->groups) * channels;
    int64_t width = plan->depthwise ? CONVRIG_C0 : to->shape.vectors * plan->kernels->lanes;
    range all = plan->depthwise ? (range){k, k + 1} : to->shape.channels;
    float *column = to->w + (k - to->shape.first_filter);
    for (int64_t c = 0; c < channels; c++) {
        int64_t channel = first_channel + c, block = channel / CONVRIG_C0 * CONVRIG_C0;
        range in_block = {larger(block, all.begin), smaller(block + CONVRIG_C0, all.end)};
        int64_t term = (in_block.begin - all.begin) * taps + (channel - in_block.begin);
        for (int64_t tap = 0; tap < taps; tap++, term += length(in_block))
            column[term * width] = convrig_load(type, w, convrig_w_offset(problem, k, c, 0, tap));
    }
}

void weights_pack(const packed_weights *self, const direct_plan *plan, const convrig_call *call)
{
    const convrig_problem *problem = &plan->problem;
#pragma omp parallel for num_threads(plan->threads) if (plan->panels > 1)
    for (int64_t i = 0; i < plan->panels; i++) {
        int64_t end = i + 1 < plan->panels ? self->panels[i + 1].shape.first_filter : problem->k;
        for (int64_t k = self->panels[i].shape.first_filter; k < end; k++) {
            pack_filter(plan, &self->panels[i], call->w, k);
            if (call->bias)
                self->bias[k] = convrig_load(convrig_input_type(problem), call->bias, k);
        }
    }
}

void weights_free(packed_weights *self)
{
    free(self->panels);
    free(self->bias);
}
