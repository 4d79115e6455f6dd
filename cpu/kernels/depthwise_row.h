/* Iterates over a depthwise layer's rows of outputs. */
#ifndef CPU_KERNELS_DEPTHWISE_ROW_H
#define CPU_KERNELS_DEPTHWISE_ROW_H

#include "kernels/kernels.h"
#include "kernels/vector.h"

/* One row of outputs in one block of channels. */
typedef struct {
    int64_t x;              /* under the first row of taps that is inside the image */
    const float *w, *w_end; /* those rows of taps */
    const float *bias;
    int64_t y, filters;
    bool plain; /* the sums can be stored as they are */
} depthwise_row;

typedef struct {
    int64_t index, plane, block, p;
} row_walk;

SPECIALISED int64_t row_step(const convrig_problem *problem)
{
    return problem->dilation_h * problem->w * CONVRIG_C0;
}

SPECIALISED row_walk start_rows(const depthwise_rows *job)
{
    const convrig_problem *problem = job->call->problem;
    int64_t index = job->rows.begin, plane = index / problem->p;
    return (row_walk){index, plane, plane % convrig_blocks(problem->k), index % problem->p};
}

SPECIALISED depthwise_row next_row(const depthwise_rows *job, const convrig_problem *problem,
                                   row_walk *at)
{
    int64_t top = at->p * problem->stride_h - problem->pad_top, tap_row = problem->s * CONVRIG_C0;
    range taps = {0, problem->r};
    while (taps.begin < taps.end && top + taps.begin * problem->dilation_h < 0)
        taps.begin++;
    while (taps.begin < taps.end && top + (taps.end - 1) * problem->dilation_h >= problem->h)
        taps.end--;
    const float *w = job->w + at->block * problem->r * tap_row;
    int64_t filters = problem->k - at->block * CONVRIG_C0;
    depthwise_row row = {.x = (at->plane * problem->h + top) * problem->w * CONVRIG_C0 +
                              taps.begin * row_step(problem),
                         .w = w + taps.begin * tap_row,
                         .w_end = w + taps.end * tap_row,
                         .bias = job->bias + at->block * CONVRIG_C0,
                         .y = at->index++ * problem->q * CONVRIG_C0,
                         .filters = filters,
                         .plain = convrig_output_type(problem) == CONVRIG_F32 &&
                                  filters >= CONVRIG_C0 && !job->stream};
    if (++at->p == problem->p) {
        at->p = 0;
        at->plane++;
        at->block = filters > CONVRIG_C0 ? at->block + 1 : 0;
    }
    return row;
}

/* Writes adjacent pixels' sums at offset `y`, with their pad lanes zero. It rounds or streams them
 * as the job requires. */
void ISA_NAME(finish_pixels)(const depthwise_rows *job, int64_t y, int64_t filters,
                             const float *sums, int pixels);

/* Returns false, and does nothing, if strips.c has no loop for the layer. */
bool ISA_NAME(sum_by_strips)(const depthwise_rows *job);

#endif
