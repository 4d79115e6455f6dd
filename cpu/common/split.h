/* Cuts a grid of pixels by filters into items of work for any number of threads. */
#ifndef CPU_COMMON_SPLIT_H
#define CPU_COMMON_SPLIT_H

#include "common/numbers.h"

#include <convrig/layout.h>

typedef struct {
    int64_t pixels, most_pixels; /* in all, and in one item */
    int64_t filters, most_filters;
    /* What an item pays besides its products, in units of one pixel by one block of filters: for
     * bringing in the inputs of each pixel, and the weights of each block. */
    double pixel_cost, block_cost;
} split_request;

/* Item i has chunk i / spans of the pixels, and span i % spans of the blocks of filters. */
typedef struct {
    int64_t pixels, chunks;
    int64_t filters, spans;
} split;

/* The cut with which the slowest thread ends soonest. */
split split_choose(const split_request *request, int threads);

static inline int64_t split_items(const split *cut)
{
    return cut->chunks * cut->spans;
}

static inline range split_pixels(const split *cut, int64_t item)
{
    return share(cut->pixels, cut->chunks, item / cut->spans);
}

static inline range split_filters(const split *cut, int64_t item)
{
    range blocks = share(convrig_blocks(cut->filters), cut->spans, item % cut->spans);
    return (range){blocks.begin * CONVRIG_C0, smaller(blocks.end * CONVRIG_C0, cut->filters)};
}

static inline int64_t split_most_pixels(const split *cut)
{
    return parts(cut->pixels, cut->chunks);
}

static inline int64_t split_most_blocks(const split *cut)
{
    return parts(convrig_blocks(cut->filters), cut->spans);
}

#endif
