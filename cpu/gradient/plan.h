/* How the weight gradient is computed.
 *
 * dw is cut into parts, and where that gives the threads too little to share, the pixels of dy are
 * cut into spans. An item of work is one part over one span. It takes its pixels in chunks that
 * suit the level 1 cache, and for each chunk passes over its tiles, whose sums stay in registers.
 * Meanwhile it prefetches what it will read next.
 *
 * Each item has sums of its own, and those of a part's spans are added in their order. So dw does
 * not depend on which thread ran what.
 *
 * A path says what a tile is: see dense.c, lanewise.c, depthwise.c, stem.c and winograd.c. */
#ifndef CPU_GRADIENT_PLAN_H
#define CPU_GRADIENT_PLAN_H

#include "common/axis.h"
#include "kernels/gradient.h"

#include <convrig/layout.h>

typedef enum { DENSE_PATH, LANEWISE_PATH, DEPTHWISE_PATH, STEM_PATH, WINOGRAD_PATH } path_kind;

/* The stem and depthwise paths take all their taps at once, and the others so many at most. */
enum { MAX_PART_TAPS = 64, MAX_SLIDING_TAPS = 7 * 7 * 7 };

enum { MAX_CHUNK_TILES = 32 }; /* of the Winograd path */

/* A part of dw. Channels and filters count within a group, and taps with the columns slowest. */
typedef struct {
    range groups, taps, channels, filters;
} dw_part;

/* How many pieces each axis of dw is cut into, and the pixels. */
typedef struct {
    int64_t groups, taps, channels, filters, spans;
} gradient_cut;

/* The strides of an item's sums, and their size, in floats. */
typedef struct {
    int64_t group, tap, channel, filter, size;
} sum_layout;

/* Offsets in a thread's scratch memory, in bytes. */
typedef struct {
    int64_t rows[2], runs, copies, lines, x, dy, sums, size;
} gradient_scratch;

typedef struct {
    convrig_problem problem; /* the mirror image of a transposed one */
    const gradient_kernels *kernels;
    path_kind path;
    outer_shapes *outer_product;
    bool in_pairs;             /* the dense path multiplies two pixels of bf16 at a time */
    uint64_t type;             /* of x and dy */
    int64_t pixel_bytes;       /* of one block */
    axis deep, down, across;   /* an image that needs no rows is one row */
    int64_t channels, filters; /* of a group */
    int64_t taps, pixels;

    int tile_taps, tile_filters; /* that are multiplied together, and so share a part */
    int64_t chunk_pixels;        /* at most */
    bool prefetch;

    double straggling; /* the share of an item that the last thread is expected to run alone */
    gradient_cut cut;
    sum_layout sums;
    bool sums_in_dw;
    gradient_scratch scratch;
    int threads;
} gradient_plan;

/* The ranges of cache lines that are queued for prefetching. Any more are left to the hardware. */
enum { MAX_LINE_RANGES = 1024 };

static inline bool is_pointwise(axis along)
{
    return along.taps == 1 && along.stride == 1 && along.pad == 0 && along.inputs == along.outputs;
}

/* The bytes from a block of channels to the next, and so on for slices of the depth. */
static inline int64_t x_block_bytes(const gradient_plan *plan)
{
    return plan->down.inputs * plan->across.inputs * plan->pixel_bytes;
}

static inline int64_t x_slice_bytes(const gradient_plan *plan)
{
    return convrig_blocks(plan->problem.c) * x_block_bytes(plan);
}

static inline int64_t dy_block_bytes(const gradient_plan *plan)
{
    return plan->down.outputs * plan->across.outputs * plan->pixel_bytes;
}

/* The pixels of a plane of x that a pixel of dy is the first to see. */
static inline int64_t new_pixels(const gradient_plan *plan)
{
    return min(plan->down.stride, plan->down.taps) * min(plan->across.stride, plan->across.taps);
}

/* The offset in dw of a tap's first weight. */
static inline int64_t tap_offset(const gradient_plan *plan, int64_t tap)
{
    int64_t r = tap % plan->down.taps, column_and_slice = tap / plan->down.taps;
    return convrig_w_offset_3d(&plan->problem, 0, 0, column_and_slice % plan->deep.taps, r,
                               column_and_slice / plan->deep.taps);
}

/* The bytes from channel 0 of a pixel to this one. */
static inline int64_t channel_bytes(const gradient_plan *plan, int64_t channel, int64_t block_bytes)
{
    return channel / CONVRIG_C0 * block_bytes +
           channel % CONVRIG_C0 * plan->pixel_bytes / CONVRIG_C0;
}

/* Whether each lane of the sums belongs to a channel's own group. */
static inline bool sums_by_lane(const gradient_plan *plan)
{
    return plan->path == LANEWISE_PATH || plan->path == DEPTHWISE_PATH;
}

/* Whether the products read a copy of dy, and not the tensor. */
static inline bool copies_dy(const gradient_plan *plan)
{
    if (plan->path == DEPTHWISE_PATH || plan->path == WINOGRAD_PATH)
        return false;
    return plan->type != CONVRIG_F32 ||
           (plan->path == LANEWISE_PATH && plan->channels * plan->filters > 1);
}

/* The bytes from a pixel to the next, in whichever they read. */
static inline int64_t dy_step(const gradient_plan *plan)
{
    if (plan->path == LANEWISE_PATH && copies_dy(plan))
        return (int64_t)sizeof(float) * plan->tile_filters * plan->kernels->lanes;
    return CACHE_LINE;
}

/* Counts a range of a group's `size` channels or filters through all the groups. */
static inline range of_group(range within_group, int64_t group, int64_t size)
{
    return (range){group * size + within_group.begin, group * size + within_group.end};
}

/* The units of `size` that hold some of a range. */
static inline range covering(range of, int64_t size)
{
    return (range){of.begin / size, ceil_div(of.end, size)};
}

#endif
