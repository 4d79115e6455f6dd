/* One tile of a correlation as a matrix product, built once for each instruction set. */
#ifndef REFERENCE_TILE_H
#define REFERENCE_TILE_H

#include "correlation.h"

enum {
    PIXEL_STEP = 16, /* whole panels in every instruction set */
    FILTER_STEP = 6,
    TILE_PIXELS = 208,
    TILE_DEPTH = 192, /* terms at a time, so that the patches stay in a core's own cache */
};

/* Some filters of one group by some output pixels, which are counted through all the images. */
typedef struct {
    int64_t group, first_filter, filters, first_pixel, pixels;
} tile;

typedef struct {
    _Alignas(64) double patches[(TILE_DEPTH + 1) * TILE_PIXELS];
    _Alignas(64) double weights[TILE_DEPTH * FILTER_STEP];
} tile_scratch;

typedef void tile_function(const correlation *job, const tile *at, tile_scratch *scratch);
tile_function compute_tile_portable, compute_tile_avx2, compute_tile_avx512;

/* Lists the variants that this processor can run, the fastest first. Returns how many. */
int tile_variants(tile_function *variants[3]);

bool reference_fast_with(tile_function *compute, const convrig_problem *problem,
                         const reference_inputs *in, double *out, int threads);

#endif
