/* Iterates over a depthwise layer's rows of outputs. */
#ifndef CPU_KERNELS_DEPTHWISE_ROW_H
#define CPU_KERNELS_DEPTHWISE_ROW_H

#include "common/axis.h"
#include "kernels/bytes.h"
#include "kernels/kernels.h"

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
    int64_t channels;    /* of a group */
    depthwise_row plane; /* as if its first row were under the first row of taps */
} row_walk;

SPECIALISED int64_t row_step(uint64_t type, const convrig_problem *problem)
{
    return problem->dilation_h * problem->w * block_lanes(type);
}

SPECIALISED int64_t depth_step(uint64_t type, const convrig_problem *problem)
{
    return problem->dilation_d * round_up(problem->c, block_lanes(type)) * problem->h * problem->w;
}

/* The floats of one row of taps. */
SPECIALISED int64_t tap_row(const convrig_problem *problem, int64_t channels)
{
    return problem->s * channels * CONVRIG_C0;
}

/* Here u8 stands for both kinds of byte. They come without their zero point. */
SPECIALISED vector load_inputs(uint64_t type, const convrig_problem *problem, const void *x,
                               int64_t index)
{
    if (!(type & INTEGERS))
        return load_as(type, x, index);
    /* Under these bits a byte is the float 2^23 plus its value, and an s8 128 more. */
    const int32_t shift = problem->needs & CONVRIG_S8 ? 128 : 0;
    return (vector)(load_bytes(CONVRIG_U8, x, index) ^ (0x4b000000 | shift)) -
           (0x1p23f + (float)(shift + problem->zero_point_input));
}

/* For each lane, the first lane of its group. */
SPECIALISED vector_mask group_starts(int64_t channels)
{
    static const int32_t numbers[CONVRIG_C0] = {0, 1, 2,  3,  4,  5,  6,  7,
                                                8, 9, 10, 11, 12, 13, 14, 15};
    vector_mask lanes;
    memcpy(&lanes, numbers, sizeof lanes);
    return lanes & (int32_t)-channels;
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
    int64_t lanes = block_lanes(convrig_output_type(problem));
    at->plane = (depthwise_row){
        .x = convrig_x_offset_3d(problem, at->n, first, d, 0, 0),
        .w = job->w + (at->block * problem->r * problem->t + (length(taps) ? taps.begin : 0)) *
                          tap_row(problem, at->channels),
        .depths = length(taps),
        .bias = job->bias + first,
        .y = job->to.first + at->n * job->to.batch + at->o * job->to.depth +
             first / lanes * job->to.block + first % lanes,
        .filters = filters,
        .plain = convrig_output_type(problem) == CONVRIG_F32 && filters >= CONVRIG_C0 &&
                 !job->stream && !job->fused.scale && job->to.pixel == CONVRIG_C0};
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
                     .o = plane % problem->o,
                     .channels = problem->c / problem->groups};
    enter_plane(job, &made);
    return made;
}

SPECIALISED depthwise_row next_row(uint64_t type, const depthwise_rows *job,
                                   const convrig_problem *problem, row_walk *at)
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
    row.x += (at->p * problem->stride_h - problem->pad_top) * problem->w * block_lanes(type) +
             taps.begin * row_step(type, problem);
    row.w_end = row.w + taps.end * problem->t * tap_row(problem, at->channels);
    row.w += taps.begin * problem->t * tap_row(problem, at->channels);
    row.y += at->p++ * job->to.row;
    at->index++;
    return row;
}

/* Writes consecutive pixels' sums from offset `y` on, with their pad lanes zero. It applies the
 * epilogue, rounds or streams them as the job requires. */
void ISA_NAME(finish_pixels)(const depthwise_rows *job, int64_t y, int64_t filters, float *sums,
                             int pixels);

/* Returns false, and does nothing, if strips.c has no loop for the layer. */
bool ISA_NAME(sum_by_strips)(const depthwise_rows *job);

#endif
