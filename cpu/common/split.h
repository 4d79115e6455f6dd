/* Cuts a grid of pixels by blocks of filters into items of work for any number of threads. */
#ifndef CPU_COMMON_SPLIT_H
#define CPU_COMMON_SPLIT_H

#include "common/numbers.h"

typedef struct {
    int64_t pixels, most_pixels; /* in all, and in one item */
    int64_t panels, most_panels;
    int64_t pixel_multiple; /* fewer than this many cost as much */
    /* What an item pays besides its products, in units of one pixel by one panel: for bringing in
     * the inputs of each pixel, and the weights of each panel. */
    double pixel_cost, panel_cost;
} split_request;

/* Item i has chunk i / spans of the pixels, and span i % spans of the panels. */
typedef struct {
    int64_t pixels, chunks;
    int64_t panels, spans;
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

static inline range split_panels(const split *cut, int64_t item)
{
    return share(cut->panels, cut->spans, item % cut->spans);
}

#endif
