/* The state of one item of the direct method's work while a thread runs it. */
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

static inline narrow_input input_from(const item *at, const void *data)
{
    const convrig_problem *problem = &at->plan->problem;
    return (narrow_input){convrig_input_type(problem), data, (int)problem->zero_point_input};
}

/* The type of what `sums` holds. Staged integers have the size of an f32. */
static inline uint64_t sum_type(const direct_plan *plan)
{
    return plan->staged ? CONVRIG_F32 : convrig_output_type(&plan->problem);
}

static inline float *sums_of(const item *at, int64_t filter)
{
    uint64_t type = sum_type(at->plan);
    int64_t shift = type & INTEGERS ? 5 : 4, lane = filter & (block_lanes(type) - 1);
    int64_t first_block = at->plan->staged ? at->filters.begin / CONVRIG_C0 : 0;
    return at->sums + ((filter >> shift) - first_block) * at->sorted.sums.block +
           lane * (int64_t)convrig_type_size(type) / 4;
}

/* Gives the job the panel's weights, bias and sums. */
static inline void set_panel(product *job, const item *at, const panel *to)
{
    const direct_plan *plan = at->plan;
    uint64_t type = sum_type(plan);
    job->w = weights_of(at->weights, plan, to);
    job->bias = at->weights->bias + to->filters.begin;
    job->vectors = to->vectors;
    for (int v = 0; v < to->vectors; v++)
        job->y[v] = sums_of(at, to->filters.begin + v * plan->kernels->lanes);
    job->y_block = convrig_type_size(type) == 4 ? CONVRIG_C0 : CONVRIG_C0 / 2;
    job->to_bf16 = type == CONVRIG_BF16;
    int64_t k = plan->problem.k;
    int64_t end = to->filters.end < k ? to->filters.end : round_up(k, block_lanes(type));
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
    job->finish = at->plan->kernels->finish_tile;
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
