/* How cpu-im2col cuts a pass into small matrix products, one thread to each:
 *
 *     sums[pixels][filters] = patches[pixels][terms] * weights[terms][filters]
 *     sums[filters][terms] = dy[pixels][filters] * patches[pixels][terms]     in backward weights
 *
 * Pixels are counted through the whole batch, and terms run over (t, r, s, channel). Narrow groups
 * are merged into one with a block-diagonal filter, since sgemm is slow on a few columns. A
 * depthwise layer's are merged into blocks of 16, and only the diagonal is kept and multiplied. */
#ifndef CPU_IM2COL_TILING_H
#define CPU_IM2COL_TILING_H

#include "common/memory.h"
#include "common/numbers.h"
#include "common/pass.h"

#include <stdbool.h>

enum { MAX_PIXELS = 288 };

typedef struct {
    pass shape;
    bool depthwise;
    int64_t groups, channels, filters; /* after merging; the last two in each group */
    int64_t pixels, terms;
    int64_t pixel_step, filter_step, term_step; /* the most in one product */
    int64_t pixel_tiles, filter_tiles, term_tiles;
} tiling;

typedef struct {
    int64_t first_channel; /* of the tile's group */
    range filters;         /* counted over all groups */
    range pixels, terms;
} tile;

/* Each tile has all the terms, and takes them a step at a time. */
tiling tiling_choose(const pass *shape, cache_sizes caches, int threads);
/* Each tile takes its pixels a step at a time. The tiles of one part of dw are consecutive. */
tiling tiling_choose_for_weights(const pass *shape, cache_sizes caches, int threads);

int64_t tiling_count(const tiling *cut);
tile tiling_at(const tiling *cut, int64_t index);

/* The part of the tile's terms, under one tap, that are filter k's own channels. `channel` gets the
 * first one's number within k's group. */
range own_terms(const tiling *cut, const tile *at, int64_t k, int64_t tap, int64_t *channel);

#endif
