/* Iterates over a depthwise layer's rows of outputs. */
#ifndef CPU_KERNELS_DEPTHWISE_ROW_H
#define CPU_KERNELS_DEPTHWISE_ROW_H

#include "common/axis.h"
#include "kernels/kernels.h"
#include "kernels/vector.h"

/* One row of outputs in one block of channels. */
typedef struct {
    int64_t x;              /* under the first row of taps that is inside the image */
    const float *w, *w_end; /* those rows of taps, at the first depth that is inside */
    int64_t depths;         /* of the filter that are inside */
    const float *bias;
    int64_t y, filters;
    bool plain; /* the sums can be stored as they are */
} depthwise_row;

typedef struct {
    int64_t index, p;
    int64_t n, block, o;
    depthwise_row plane; /* as if its first row were under the first row of taps */
} row_walk;

SPECIALISED int64_t row_step(const convrig_problem *problem)
{
    return problem->dilation_h * problem->w * CONVRIG_C0;
}

SPECIALISED int64_t depth_step(const convrig_problem *problem)
{
    return problem->dilation_d * convrig_blocks(problem->c) * problem->h * problem->w * CONVRIG_C0;
}

/* The floats from one row of taps to the next at the same depth. */
SPECIALISED int64_t tap_row_step(const convrig_problem *problem)
{
    return problem->t * problem->s * CONVRIG_C0;
}

SPECIALISED range taps_inside(axis along, int64_t output)
{
    int64_t origin = output * along.stride - along.pad;
    range taps = {0, along.taps};
    while (taps.begin < taps.end && origin + taps.begin * along.dilation < 0)
        taps.begin++;
    while (taps.begin < taps.end && origin + (taps.end - 1) * along.dilation >= along.inputs)
        taps.end--;
    return taps;
}

static inline void enter_plane(const depthwise_rows *job, row_walk *at)
{
    const convrig_problem *problem = job->problem;
    range taps = taps_inside(depth_of(problem), at->o);
    int64_t d = at->o * problem->stride_d - problem->pad_front + taps.begin * problem->dilation_d;
    int64_t first = at->block * CONVRIG_C0, filters = problem->k - first;
    at->plane = (depthwise_row){.x = convrig_x_offset_3d(problem, at->n, first, d, 0, 0),
                                .w = job->w + at->block * problem->r * tap_row_step(problem) +
                                     (length(taps) ? taps.begin : 0) * problem->s * CONVRIG_C0,
                                .depths = length(taps),
                                .bias = job->bias + first,
                                .y = job->to.first + at->n * job->to.batch + at->o * job->to.depth +
                                     at->block * job->to.block,
                                .filters = filters,
                                .plain = convrig_output_type(problem) == CONVRIG_F32 &&
                                         filters >= CONVRIG_C0 && !job->stream &&
                                         !job->fused.scale && job->to.pixel == CONVRIG_C0};
}

SPECIALISED row_walk start_rows(const depthwise_rows *job)
{
    const convrig_problem *problem = job->problem;
    int64_t index = job->rows.begin, plane = index / problem->p, volume = plane / problem->o;
    int64_t blocks = convrig_blocks(problem->k);
    row_walk made = {.index = index,
                     .p = index % problem->p,
                     .n = volume / blocks,
                     .block = volume % blocks,
                     .o = plane % problem->o};
    enter_plane(job, &made);
    return made;
}

SPECIALISED depthwise_row next_row(const depthwise_rows *job, const convrig_problem *problem,
                                   row_walk *at)
{
    if (at->p == problem->p) {
        at->p = 0;
        if (++at->o == problem->o) {
            at->o = 0;
            at->block = at->plane.filters > CONVRIG_C0 ? at->block + 1 : 0;
            at->n += at->block == 0;
        }
        enter_plane(job, at);
    }
    range taps = taps_inside(height_of(problem), at->p);
    depthwise_row row = at->plane;
    row.x += (at->p * problem->stride_h - problem->pad_top) * problem->w * CONVRIG_C0 +
             taps.begin * row_step(problem);
    row.w_end = row.w + taps.end * tap_row_step(problem);
    row.w += taps.begin * tap_row_step(problem);
    row.y += at->p++ * job->to.row;
    at->index++;
    return row;
}

/* Writes consecutive pixels' sums from offset `y` on, with their pad lanes zero. It applies the
 * epilogue, rounds or streams them as the job requires. */
void ISA_NAME(finish_pixels)(const depthwise_rows *job, int64_t y, int64_t filters,
                             const float *sums, int pixels);

/* Returns false, and does nothing, if strips.c has no loop for the layer. */
bool ISA_NAME(sum_by_strips)(const depthwise_rows *job);

#endif
