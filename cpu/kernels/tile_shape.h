/* A tile of the micro-kernel: how many pixels it has, and where their inputs are. */
#ifndef CPU_KERNELS_TILE_SHAPE_H
#define CPU_KERNELS_TILE_SHAPE_H

#include "kernels/terms.h"

#ifdef NEON
/* Each pixel holds its inputs in a register too. The rest are for weights and constants. */
#define FITTING_PIXELS(vectors) ((IS_F32 ? 30 : 28) / ((vectors) + 1))
#else
#define FITTING_PIXELS(vectors) (SUM_REGISTERS / (vectors))
#endif

#define MAX_PIXELS(vectors)                                                                        \
    (FITTING_PIXELS(vectors) < TILE_PIXELS ? FITTING_PIXELS(vectors) : TILE_PIXELS)

/* What is known when a loop over tiles is compiled. */
typedef struct {
    int pixels, vectors;
    bool adjacent; /* the pixels follow one another, so only the first one's x is set */
} form;

typedef struct {
    const float *x[TILE_PIXELS];
    int64_t moved; /* the bytes that add_fused_terms has added to them */
    vector sums[TILE_PIXELS][MAX_PANEL_VECTORS];
} tile;

#define FOR_EACH_PIXEL(i)                                                                          \
    UNROLLED                                                                                       \
    for (int(i) = 0; (i) < is.pixels; (i)++)
#define FOR_EACH_VECTOR(v)                                                                         \
    UNROLLED                                                                                       \
    for (int(v) = 0; (v) < is.vectors; (v)++)

SPECIALISED const float *input_of(form is, const tile *at, int pixel, int64_t bytes)
{
    return is.adjacent ? bytes_after(at->x[0], bytes + pixel * BLOCK_TERMS * 4)
                       : bytes_after(at->x[pixel], bytes - at->moved);
}

SPECIALISED void set_inputs(form is, tile *at, const float *x, const int64_t *x_offsets)
{
    at->moved = 0;
    FOR_EACH_PIXEL (i)
        at->x[i] = x + x_offsets[i];
}

#endif
