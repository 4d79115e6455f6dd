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
    filter_tap window; /* the first tap of the window that they were sorted for */
    float *sums;       /* y itself, unless they are staged */
    epilogue fused;    /* of the current panel */
} item;

static inline float *sums_of(const item *at, int64_t filter)
{
    int64_t first_block = at->plan->staged ? at->filters.begin / CONVRIG_C0 : 0;
    return at->sums + (filter / CONVRIG_C0 - first_block) * at->sorted.sums.block +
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
    int64_t end =
        to->filters.end < plan->problem.k ? to->filters.end : round_up(plan->problem.k, CONVRIG_C0);
    job->pad_lanes = (int)(end - to->filters.end);
    job->stream = plan->stream && !plan->staged && (to->filters.begin | end) % CONVRIG_C0 == 0;
}

/* For the panel's last slice. Staged sums get their epilogue on their way to y instead. */
static inline void set_epilogue(product *job, item *at, const panel *of)
{
    if (!at->plan->fused || at->plan->staged)
        return;
    at->fused = from_filter(epilogue_of(at->weights, at->call), of->filters.begin);
    job->fused = &at->fused;
    if (at->call->residual)
        job->to_residual = (intptr_t)at->call->residual - (intptr_t)at->call->y;
}

/* Computes a part of item `index`. The caller sets the members up to `scratch`, and zeroes the
 * rest. */
void item_run(item *at, int64_t index, range part);

/* Sorts the pixels into runs, gives each its steps, and says where the slice's inputs are. */
product gather_inputs(item *at, const slice *of);

/* Each computes the item's sums. sum_compact is for INPUTS_COMPACT. */
void sum_panels(item *at);
void sum_compact(item *at);

#endif
