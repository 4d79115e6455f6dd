/* Cuts a grid of pixels by filters into items of work for any number of threads. */
#ifndef CPU_COMMON_SPLIT_H
#define CPU_COMMON_SPLIT_H

#include "common/numbers.h"

#include <convrig/layout.h>

typedef struct {
    int64_t pixels, max_pixels; /* in all, and in one item */
    int64_t filters, max_filters;
    /* The cost of loading one pixel's inputs, and one block's weights. The unit is the time to
     * multiply one pixel by one block of filters. */
    double pixel_cost, block_cost;
} split_request;

/* Item i has chunk i / spans of the pixels, and span i % spans of the blocks of filters. */
typedef struct {
    int64_t pixels, chunks;
    int64_t filters, spans;
} split;

/* Returns the split with the shortest estimated time. */
split split_choose(const split_request *request, int threads);

static inline int64_t split_items(const split *cut)
{
    return cut->chunks * cut->spans;
}

static inline range split_pixels(const split *cut, int64_t item)
{
    return partition(cut->pixels, cut->chunks, item / cut->spans);
}

static inline range split_filters(const split *cut, int64_t item)
{
    range blocks = partition(convrig_blocks(cut->filters), cut->spans, item % cut->spans);
    return (range){blocks.begin * CONVRIG_C0, min(blocks.end * CONVRIG_C0, cut->filters)};
}

static inline int64_t split_max_pixels(const split *cut)
{
    return ceil_div(cut->pixels, cut->chunks);
}

static inline int64_t split_max_blocks(const split *cut)
{
    return ceil_div(convrig_blocks(cut->filters), cut->spans);
}

#endif
