/* One part of dw over one span of pixels, and what the paths share to compute it. */
#ifndef CPU_GRADIENT_ITEM_H
#define CPU_GRADIENT_ITEM_H

#include "gradient/chunk.h"

/* How many runs some products take, and how many pixels those hold. */
typedef struct {
    int64_t runs, pixels;
} run_total;

static inline run_total total_of(run_list runs)
{
    run_total total = {runs.end - runs.begin, 0};
    for (const pixel_run *run = runs.begin; run < runs.end; run++)
        total.pixels += run->pixels;
    return total;
}

static inline run_total times(run_total each, int64_t tiles)
{
    return (run_total){each.runs * tiles, each.pixels * tiles};
}

typedef struct {
    const gradient_plan *plan;
    const convrig_call *call; /* the plain_call() */
    char *scratch;
    dw_part part;
    float *sums;
    tap_reach taps[MAX_PART_TAPS]; /* of the part. The last repeats to fill its tile. */

    /* The item that this thread is likely to run next. Its span is empty if there is none. */
    dw_part following_part;
    range following_span;

    chunk current, next; /* at the end of the span, the next is the following item's first */
    const dw_part *next_part;
    bool first_chunk;
    run_list runs[MAX_PART_TAPS]; /* for each tile of taps */
    pixel_run *spare_runs;        /* room for one more list */
    run_total listed;             /* in all the lists */
    run_list dy_copies;
    prefetch_queue upcoming;
} gradient_item;

/* Takes the span chunk by chunk, and has `add_chunk` add each one's products to the sums. */
void item_sum(gradient_item *item, range span, void (*add_chunk)(gradient_item *item));

/* The pixels of the chunk after this one of the span. It also sets `next_part`. */
range pixels_after(gradient_item *item, range span, int64_t index);

/* Lists the current chunk's runs for each tile of taps, and returns how many lists there are. */
int64_t item_list_runs(gradient_item *item);

/* Copies 16-bit pixels as the outer products take them. */
static inline void copy_terms(const gradient_plan *plan, const pixel_copy *job)
{
    if (plan->in_pairs)
        plan->kernels->pair(job);
    else
        plan->kernels->widen(plan->type, job);
}

/* Blocks of [pixel][16] as the products read them, from some block of a tensor on. */
typedef struct {
    const float *data;
    int64_t first_block, block_floats;
} float_blocks;

/* The current chunk of dy, which is copied if its type needs it. The filters count through the
 * groups. */
float_blocks item_dy(const gradient_item *item, range filters);

static inline const float *lane_of(float_blocks all, int64_t channel)
{
    return all.data + (channel / CONVRIG_C0 - all.first_block) * all.block_floats +
           channel % CONVRIG_C0;
}

/* The size of the next of the fewest tiles that hold `left`, so that none is much smaller. */
static inline int next_tile(int64_t left, int64_t most)
{
    return (int)(left <= most ? left : ceil_div(left, ceil_div(left, most)));
}

/* The most factors in an outer product with so many vectors. */
static inline int64_t most_factors(const gradient_kernels *kernels, int vectors)
{
    return min(kernels->sum_registers / vectors, CONVRIG_C0);
}

/* About how many outer products cover so many vectors and factors. */
static inline int64_t outer_tiles(const gradient_kernels *kernels, int64_t vectors, int64_t factors)
{
    return ceil_div(vectors, OUTER_VECTORS) *
           ceil_div(factors, most_factors(kernels, next_tile(vectors, OUTER_VECTORS)));
}

/* Multiplies the tile's vectors by some lanes of the blocks, and moves its sums past them. */
void multiply_factors(const gradient_plan *plan, gradient_tile *tile, int vectors,
                      float_blocks blocks, range lanes);

#endif
