/* The state of one item of the Winograd method's work while a thread runs it. */
#ifndef CPU_WINOGRAD_ITEM_H
#define CPU_WINOGRAD_ITEM_H

#include "winograd/plan.h"

/* Where a tile's first output is. */
typedef struct {
    int64_t n, o, p, q;
} tile_place;

typedef struct {
    const winograd_plan *plan;
    const convrig_call *call;
    int64_t count;
    tile_place *tiles; /* those of the next chunk follow */
    int64_t next_count;
    range blocks; /* of the channels that it reads */
    float *inputs, *sums;
} winograd_item;

/* The offset of a channel of the first tile among one point's inputs. */
static inline int64_t input_offset(const winograd_item *at, int64_t phase, int64_t channel)
{
    int64_t block = phase * length(at->blocks) + channel / CONVRIG_C0 - at->blocks.begin;
    return block * at->count * CONVRIG_C0 + channel % CONVRIG_C0;
}

/* The same of a filter, counted from its strip's first, among one point's sums. */
static inline int64_t sum_offset(const winograd_item *at, int64_t filter)
{
    return filter / CONVRIG_C0 * at->count * CONVRIG_C0 + filter % CONVRIG_C0;
}

void transform_inputs(const winograd_item *at);
/* Prefetches a part of the inputs of a tile of the next chunk. */
void prefetch_inputs(const winograd_item *at, int64_t index, int64_t part, int64_t parts);
/* Applies the epilogue too, and writes y. */
void transform_sums(const winograd_item *at, const strip *of, bool is_last);

#endif
