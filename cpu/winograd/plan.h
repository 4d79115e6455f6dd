/* How the Winograd method cuts a convolution. F(4x4, 3x3) takes 36 products for 16 outputs, where
 * the direct method takes 144. From the outside in:
 *
 *     pass     a phase of a transposed layer's stride, or else the whole layer
 *     item     a chunk of tiles by a span of filters. It starts by transforming the tiles' inputs.
 *     strip    a few blocks of filters, whose sums are transformed back while in the caches
 *     product  one point of one phase. It is a 1x1 layer on the direct method's micro-kernel.
 *     piece    a panel of the strip by a slice of its channels, as that method cuts them
 *
 * The weights are packed in this order too. The depth is never transformed. */
#ifndef CPU_WINOGRAD_PLAN_H
#define CPU_WINOGRAD_PLAN_H

#include "direct/pieces.h"
#include "winograd/axis.h"

enum { MAX_TILES = 128, MAX_STRIP = 64 /* filters */, MAX_INPUT_PHASES = 16 };

typedef struct {
    winograd_axis deep, down, across;
} tile_shape;

typedef struct {
    int point;
    int phase; /* through the depth, the height and the width */
} point_product;

typedef struct {
    panel of;
    range channels;
    int64_t w; /* its offset in the strip's weights for one product */
} piece;

typedef struct {
    range filters, pieces;
    int64_t w, product_floats;
} strip;

typedef struct {
    pass shape;
    tile_shape tile;
    const kernel_set *kernels;
    const micro_kernel *micro;
    output_strides y;
    /* A stem's phases lie side by side in one block, and then count as one. */
    bool shares_block;
    int64_t phases, channels;
    int product_count;
    point_product products[MAX_POINTS * MAX_POINTS * MAX_INPUT_PHASES];
    int64_t strip_count;
    strip *strips;
    piece *pieces;
    int64_t chunks, spans, max_tiles;
    int threads;
    bool prefetch_next; /* the next chunk's inputs, while the sums are transformed */
    bool prefetch_points, stream;
    /* In floats. Transformed inputs are [point][phase][block][tile][16], and sums likewise. */
    int64_t input_stride, sum_stride, thread_floats, weight_floats;
    float *weights, *scale, *bias; /* one allocation */
} winograd_plan;

static inline int tile_points(const tile_shape *tile)
{
    return tile->down.points * tile->across.points;
}

static inline int64_t tile_phases(const tile_shape *tile)
{
    return tile->deep.phases * tile->down.phases * tile->across.phases;
}

static inline int64_t tile_count(const pass *shape, const tile_shape *tile)
{
    return shape->n * tile->deep.tiles * tile->down.tiles * tile->across.tiles;
}

static inline filter_tap phase_of(const tile_shape *tile, int64_t phase)
{
    int64_t row = phase / tile->across.phases;
    return (filter_tap){row / tile->down.phases, row % tile->down.phases,
                        phase % tile->across.phases};
}

static inline bool phases_share_block(const pass *shape, const tile_shape *tile)
{
    return tile_phases(tile) > 1 && shape->groups == 1 &&
           shape->channels * tile_phases(tile) <= CONVRIG_C0;
}

/* The blocks of channels that some strips read. */
static inline range blocks_read(const winograd_plan *plan, range strips)
{
    const piece *first = &plan->pieces[plan->strips[strips.begin].pieces.begin];
    const piece *last = &plan->pieces[plan->strips[strips.end - 1].pieces.end - 1];
    return (range){first->of.channels.begin / CONVRIG_C0, convrig_blocks(last->of.channels.end)};
}

/* False if memory is short, or the weights would exceed their limit. The plan starts as zeros, and
 * winograd_plan_free must follow either way. */
bool winograd_plan_make(winograd_plan *plan, const convrig_problem *layer, pass shape,
                        tile_shape tile, const plan_request *request);
void winograd_plan_free(winograd_plan *plan);

/* The call's problem is a forward one. */
void winograd_pack(const winograd_plan *plan, const convrig_call *call);
void winograd_run(const winograd_plan *plan, const convrig_call *call);

#endif
