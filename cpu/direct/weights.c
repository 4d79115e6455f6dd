#include "direct/weights.h"

#include "common/parallel.h"

#include <convrig/half.h>

#include <stdlib.h>

bool weights_allocate(packed_weights *self, const direct_plan *plan)
{
    int64_t filters = round_up(plan->problem.k, CONVRIG_C0);
    int64_t floats = filters * (plan->filter_terms + 1);
    self->w = floats <= MOST_PACKED_FLOATS ? allocate_packed((size_t)floats * sizeof(float)) : NULL;
    self->bias = self->w ? self->w + filters * plan->filter_terms : NULL;
    return self->w;
}

typedef struct {
    const packed_weights *weights;
    const direct_plan *plan;
    const convrig_call *call;
} packing;

/* One block of channels of filter k. Other groups' channels, and filters past the last, keep the
 * zeros that they were allocated with. */
static void pack_filter(const packing *job, const panel *shape, int64_t k, int64_t block)
{
    const convrig_problem *problem = &job->plan->problem;
    uint64_t type = convrig_input_type(problem);
    int64_t taps = problem->r * problem->s, channels = problem->c / problem->groups;
    int64_t group_start = k / (problem->k / problem->groups) * channels;
    range all = job->plan->depthwise ? (range){k, k + 1} : shape->channels;
    range in_block = {larger(block * CONVRIG_C0, all.begin),
                      smaller((block + 1) * CONVRIG_C0, all.end)};
    range own = {larger(in_block.begin, group_start),
                 smaller(in_block.end, group_start + channels)};
    int64_t width = job->plan->depthwise ? CONVRIG_C0 : shape->width;
    float *column = weights_of(job->weights, job->plan, shape) + (k - shape->filters.begin);
    for (int64_t tap = 0; tap < taps; tap++) {
        int64_t first_row = (in_block.begin - all.begin) * taps + tap * length(in_block);
        for (int64_t c = own.begin; c < own.end; c++)
            column[(first_row + c - in_block.begin) * width] = convrig_load(
                type, job->call->w, convrig_w_offset(problem, k, c - group_start, 0, tap));
    }
}

/* The items that share a span take its panels by turns. */
static void pack_item(const void *context, int64_t item, int thread)
{
    (void)thread;
    const packing *job = context;
    const split *cut = &job->plan->cut;
    range filters = split_filters(cut, item);
    int64_t turn = 0;
    for (panel each = first_panel(job->plan, filters); each.vectors;
         each = next_panel(job->plan, filters, &each)) {
        if (turn++ % cut->chunks != item / cut->spans)
            continue;
        for (int64_t block = each.channels.begin / CONVRIG_C0;
             block * CONVRIG_C0 < each.channels.end; block++)
            for (int64_t k = each.filters.begin; k < each.filters.end; k++)
                pack_filter(job, &each, k, block);
    }
}

void weights_pack(const packed_weights *self, const direct_plan *plan, const convrig_call *call)
{
    int64_t chunks = smaller(plan->cut.chunks, split_most_blocks(&plan->cut) * CONVRIG_C0);
    run_items(pack_item, &(packing){self, plan, call}, chunks * plan->cut.spans, plan->threads);
    for (int64_t k = 0; call->bias && k < plan->problem.k; k++)
        self->bias[k] = convrig_load(convrig_input_type(&plan->problem), call->bias, k);
}

void weights_free(packed_weights *self)
{
    free(self->w);
}
