/* The vector loops of the direct and Winograd methods. Each is written once, over vector.h, and
 * compiled for every instruction set. Offsets count elements, or in a product words of 4 bytes. */
#ifndef CPU_KERNELS_KERNELS_H
#define CPU_KERNELS_KERNELS_H

#include "common/isa.h"
#include "common/sizes.h"
#include "kernels/transforms.h"

#include <convrig/epilogue.h>

#define INTEGERS (CONVRIG_S8 | CONVRIG_U8)

/* Consecutive terms of a sum. Their inputs lie in blocks, of which the last may be short. */
typedef struct {
    int64_t x;    /* the offset of the first term's input, relative to the pixel's offset */
    int64_t term; /* the first term's row of the weights */
    int64_t terms;
} step;

/* Memory to prefetch. It may reach outside every buffer. */
typedef struct {
    const void *start;
    int64_t bytes;
} prefetch_range;

static inline prefetch_range prefetch_floats(const float *first, int64_t count)
{
    return (prefetch_range){first, count * (int64_t)sizeof(float)};
}

/* Cuts `whole` into `total` equal pieces, and returns the pieces in `part`. */
static inline prefetch_range prefetch_part(prefetch_range whole, range part, int64_t total)
{
    if (!whole.bytes || length(part) == total)
        return whole;
    int64_t first = whole.bytes * part.begin / total;
    return (prefetch_range){bytes_after(whole.start, first),
                            whole.bytes * part.end / total - first};
}

/* y = activation(scale * sum + bias + residual). A plain layer has none: its sums start from the
 * bias, and the micro-kernels apply its ReLU. */
typedef struct {
    uint64_t activation; /* one bit, or 0 */
    float alpha;
    const float *scale, *bias; /* NULL in a plain layer */
    int64_t to_residual;       /* bytes from y, or 0 */
    uint64_t type;             /* of y */
    bool of_integers;          /* the sums */
    int zero_point;            /* of y */
} epilogue;

static inline epilogue epilogue_for(const convrig_call *call, const float *scale, const float *bias)
{
    const convrig_problem *layer = call->problem;
    return (epilogue){.activation = layer->needs & CONVRIG_ACTIVATIONS,
                      .alpha = layer->alpha,
                      .scale = scale,
                      .bias = bias,
                      .to_residual =
                          call->residual ? (intptr_t)call->residual - (intptr_t)call->y : 0,
                      .type = convrig_output_type(layer),
                      .of_integers = layer->needs & INTEGERS,
                      .zero_point = (int)layer->zero_point_output};
}

static inline bool has_fused_steps(const convrig_problem *layer)
{
    return layer->needs & CONVRIG_EPILOGUES & ~(CONVRIG_BIAS | CONVRIG_RELU);
}

static inline epilogue from_filter(epilogue steps, int64_t filter)
{
    steps.scale += filter;
    steps.bias += filter;
    return steps;
}

/* Complete sums of one block, [pixel][16], and where they go in y. */
typedef struct {
    const float *sums;
    void *y;
    int64_t offset, y_step, pixels;
    int64_t filters; /* the lanes after these are written as zeros */
    bool stream;
} block_of_sums;

enum { MAX_PANEL_VECTORS = 4, TILE_PIXELS = 8 /* at most */ };

/* A tile's complete sums, [pixel][filter of the panel]. */
typedef struct {
    const float *sums;
    const int64_t *y_offsets;
    int64_t pixels;
} finished_tile;

/* For each pixel i, and each filter f of a panel, in lane l of its vector v:
 *
 *     y[v][y_offsets[i] + l] = bias[f] + the sum over steps and j of w[step.term + j][f] *
 *                              x[x_offsets[i] + step.x + j / B * block_stride + j % B]
 *
 * where B is the micro-kernel's `block_terms`. */
typedef struct product {
    int64_t pixels;
    const float *x;
    const int64_t *x_offsets;
    const step *steps, *steps_end;
    int64_t block_stride;
    bool pointwise; /* there is one step, and offsets rise by a block or more, in x as in y */
    const float *w;
    int vectors; /* the panel's width */
    float *y[MAX_PANEL_VECTORS];
    const int64_t *y_offsets;
    int64_t y_block; /* the words in a block of y */
    const float *bias;
    bool adds;     /* to what y holds. Then only integers get the bias too. */
    bool to_bf16;  /* y is bf16, and so are the terms */
    int pad_lanes; /* after the panel's last filter, to be written as zeros */
    bool relu;
    bool stream; /* y will not be read again soon; the panel is whole blocks */

    /* Whether a tile prefetches the next tile's x and y. The last uses next_x and next_y. */
    bool prefetch_x, prefetch_y;
    int64_t next_x, next_y;
    prefetch_range upcoming; /* prefetched a few lines at a time, between the products */

    /* If it is not NULL, `finish` applies it to each tile, from the panel's first filter on, and
     * writes y. */
    const epilogue *fused;
    void (*finish)(const struct product *job, const finished_tile *done);
} product;

enum { COMPACT_CHANNELS = 8 }; /* layers with fewer are copied without empty lanes */

/* Replaces a product's steps when the whole sum is rows of adjacent terms. The product's lists of
 * offsets must be padded with a tile's worth of copies of their last entries. */
typedef struct {
    int64_t rows, row_terms, row_stride;
} patch;

/* Floats are widened to f32, and integers to s16 without their zero point. */
typedef struct {
    uint64_t type;
    const void *data;
    int zero_point;
} narrow_input;

/* Where outputs lie in their tensor. Those of a transposed layer's phase are not adjacent. */
typedef struct {
    int64_t first, batch, depth, block, row, pixel;
} output_strides;

/* Rows of a depthwise layer's y, counted through the batch, the blocks of channels and the depth.
 */
typedef struct {
    const convrig_problem *problem;
    int64_t input_spacing; /* if it is 2, the problem's taps see a gap after each input of a row */
    const void *x;
    void *y;
    output_strides to;
    range rows;
    const float *w; /* [block][r][t][s][channel of the group][16] */
    const float *bias;
    const int32_t *integer_bias;
    bool prefetch, stream;
    epilogue fused;
} depthwise_rows;

/* Adjacent outputs of few filters. Each block of `sums` starts with those of `fold` outputs. */
typedef struct {
    const float *sums;
    float *y;
    int64_t outputs, fold, filters;
    bool stream;
} folded_sums;

typedef struct {
    int lanes;

    void (*depthwise)(const depthwise_rows *job);
    /* Copies the terms of the job's steps to out[pixel][term]. May write up to 15 more. */
    void (*widen)(narrow_input x, const product *job, float *out, int64_t stride);
    /* Copies the first channels of adjacent pixels to out[pixel][channel], widened or as they are.
     * May write up to a cache line more. */
    void (*compact)(narrow_input x, bool widens, int64_t pixels, int64_t channels, void *out);
    void (*finish_tile)(const product *job, const finished_tile *done);
    /* Gives each output a block of y, with zeros after its filters. May read a vector past the
     * sums. */
    void (*unfold)(const folded_sums *job);
    /* Applies an epilogue that starts at the block's first filter, and rounds into y. */
    void (*finish_block)(const epilogue *steps, const block_of_sums *job);
    /* Makes streamed stores visible to other threads. */
    void (*fence)(void);

    const point_transform *transforms; /* by the number of points */
} kernel_set;

const kernel_set *kernels_for(isa set);

#ifdef ISA_NAME
void ISA_NAME(finish_tile)(const product *job, const finished_tile *done);
void ISA_NAME(finish_block)(const epilogue *steps, const block_of_sums *job);
void ISA_NAME(depthwise)(const depthwise_rows *job);
#endif

#endif
