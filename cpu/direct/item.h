/* The state of one item of cpu-direct's work while a thread runs it. */
#ifndef CPU_DIRECT_ITEM_H
#define CPU_DIRECT_ITEM_H

#include "direct/runs.h"
#include "direct/weights.h"

typedef struct {
    const direct_plan *plan;
    const packed_weights *weights;
    const convrig_call *call;
    char *scratch;
    range pixels, filters;
    sorted_pixels sorted;
    /* Where the sums go: y itself if that is f32. */
    float *sums;
    int64_t sum_block_stride, first_sum_block;
} item;

static inline float *sums_of(const item *at, int64_t filter)
{
    return at->sums + (filter / CONVRIG_C0 - at->first_sum_block) * at->sum_block_stride +
           filter % CONVRIG_C0;
}

/* Gives the job the panel's weights, bias and sums. */
static inline void set_panel(product *job, const item *at, const panel *to)
{
    const direct_plan *plan = at->plan;
    job->w = weights_of(at->weights, plan, to);
    job->bias = at->weights->bias + to->filters.begin;
    job->vectors = to->vectors;
    for (int v = 0; v < to->vectors; v++)
        job->y[v] = sums_of(at, to->filters.begin + v * plan->kernels->lanes);
    job->stream = plan->stream && (to->filters.begin | to->filters.end) % CONVRIG_C0 == 0;
}

/* Sorts the pixels into runs, gives each its steps, and says where the slice's inputs are. */
product gather_inputs(item *at, const slice *of);

/* Each computes the item's sums. sum_compact is for INPUTS_COMPACT. */
void sum_panels(item *at);
void sum_compact(item *at);

#endif
