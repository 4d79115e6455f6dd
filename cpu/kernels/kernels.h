/* The vector loops of cpu-direct and cpu-winograd. Each is written once, over vector.h, and
 * compiled for every instruction set. Offsets count elements. */
#ifndef CPU_KERNELS_KERNELS_H
#define CPU_KERNELS_KERNELS_H

#include "common/isa.h"
#include "common/numbers.h"

/* Consecutive terms of a sum: up to a block of channels, under one filter tap. */
typedef struct {
    int64_t x;     /* of the first one's input, from the pixel's own offset */
    int64_t term;  /* the first one's row of the weights */
    int64_t terms; /* 1 to 16 */
    int64_t taps;  /* the same again under this many adjacent taps; 1 where `terms` is 16 */
} step;

enum { MOST_PANEL_VECTORS = 4 };

/* For each pixel i, and each filter f of a panel, in lane l of its vector v:
 *
 *     y[v][y_offsets[i] + l] = bias[f] + the sum over steps and j of
 *                              x[x_offsets[i] + step.x + j] * w[step.term + j][f] */
typedef struct {
    int64_t pixels;
    const float *x;
    const int64_t *x_offsets;
    const step *steps, *steps_end;
    int64_t step_terms; /* of every step, or 0 if they differ */
    /* Not 0 if the steps are blocks of channels this far apart, and offsets rise in x as in y. */
    int64_t block_stride;
    const float *w;
    int vectors; /* the panel's width */
    float *y[MOST_PANEL_VECTORS];
    const int64_t *y_offsets;
    const float *bias; /* NULL adds to what y holds */
    bool relu;
    bool stream; /* y will not be read again soon; the panel is whole blocks */

    /* Each tile may fetch the next one's x and y, and the last one those at these offsets. On the
     * way they fetch the weights that come next. */
    bool fetch_x, fetch_y;
    int64_t next_x, next_y;
    const float *next_w;
    int64_t next_w_rate; /* cache lines for every 8 pixels */
} product;

static inline int64_t fetch_rate(int64_t floats, int64_t pixels)
{
    return parts(floats / 2, pixels);
}

/* Rows of a depthwise layer's y, counted through the images and their blocks of channels. */
typedef struct {
    const convrig_call *call;
    range rows;
    const float *w; /* [block][r][s][16] */
    const float *bias;
    bool fetch, stream;
} depthwise_rows;

/* 4x4 outputs, and the 6x6 inputs that they see. */
enum { WINOGRAD_OUTPUTS = 4, WINOGRAD_INPUTS = 6, WINOGRAD_POINTS = 36 };

typedef struct {
    int64_t n, p, q; /* of its first output */
} winograd_tile;

/* One block of channels of some tiles. Transformed, it is [point][tile][16]. */
typedef struct {
    const convrig_call *call;
    const winograd_tile *tiles;
    int64_t count, block;
    float *points;
    int64_t point_stride;
} winograd_block;

typedef struct {
    int lanes, panel_vectors;

    void (*multiply)(const product *job);
    void (*depthwise)(const depthwise_rows *job);
    /* Copies the terms of some steps to out[pixel][term] as f32. May write up to 15 more. */
    void (*widen)(uint64_t type, const void *x, const int64_t *x_offsets, int64_t pixels,
                  const step *steps, const step *steps_end, float *out, int64_t stride);
    /* Rounds one block of sums for each pixel into y, with zeros from lane `filters` on. */
    void (*narrow)(uint64_t type, void *y, const int64_t *y_offsets, int64_t pixels,
                   const float *sums, const int64_t *sum_offsets, int64_t filters);
    /* Makes streamed stores visible to other threads. */
    void (*fence)(void);

    void (*transform_input)(const winograd_block *job);
    /* Adds the block's bias, applies the activation, and writes y. */
    void (*transform_output)(const winograd_block *job, const float *bias, bool streamed);
} kernel_set;

const kernel_set *kernels_for(isa set);

#ifdef ISA_NAME
void ISA_NAME(multiply)(const product *job);
void ISA_NAME(depthwise)(const depthwise_rows *job);
void ISA_NAME(transform_input)(const winograd_block *job);
void ISA_NAME(transform_output)(const winograd_block *job, const float *bias, bool streamed);
#endif

#endif
