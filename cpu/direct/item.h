/* One item of cpu-direct's work on its way. */
#ifndef CPU_DIRECT_ITEM_H
#define CPU_DIRECT_ITEM_H

#include "direct/runs.h"
#include "direct/weights.h"

typedef struct {
    const direct_plan *plan;
    const packed_weights *weights;
    const convrig_call *call;
    char *scratch;
    int64_t pixels;
    sorted_pixels sorted;
    /* Where the sums go: y itself if that is f32. */
    float *sums;
    const int64_t *sum_offsets;
    int64_t sum_block_stride, first_sum_block;
} item;

static inline float *sums_of(const item *at, int64_t filter)
{
    return at->sums + (filter / CONVRIG_C0 - at->first_sum_block) * at->sum_block_stride +
           filter % CONVRIG_C0;
}

/* Lists the offsets of pixels that lie `stride` apart, at a place in the scratch memory. */
static inline const int64_t *evenly_spaced(const item *at, int64_t place, int64_t stride)
{
    int64_t *offsets = (int64_t *)(at->scratch + place);
    for (int64_t i = 0; i < at->pixels; i++)
        offsets[i] = i * stride;
    return offsets;
}

void sum_panels(const item *at, range filters);

#endif
