/* How cpu-direct cuts a convolution. From the outside in:
 *
 *     item   a chunk of output pixels, counted through the batch, by a span of filters; one
 * thread's slice  some steps of the sum; the inputs that the chunk needs for them stay in level 2
 *     panel  the filters of one tile; its weights for the slice stay in level 1
 *     run    pixels of the chunk that see the same filter taps, so padding is never multiplied
 *     tile   the micro-kernel's pixels
 *
 * A depthwise layer's items are rows of y, and have none of the rest. */
#ifndef CPU_DIRECT_PLAN_H
#define CPU_DIRECT_PLAN_H

#include "common/memory.h"
#include "common/split.h"
#include "kernels/kernels.h"

enum { DIRECT_MOST_STEPS = 64 }; /* in a slice */

typedef struct {
    range filters;
    int vectors;
    int64_t width;  /* in lanes, which the last panel's filters may not fill */
    range channels; /* of all the groups that its filters belong to */
} panel;

/* Where each part of a thread's workspace starts, in bytes. */
typedef struct {
    int64_t x_offsets, y_offsets, runs, steps;
    int64_t wide_offsets, wide_x; /* for 16-bit inputs */
    int64_t sum_offsets, sums;    /* for 16-bit outputs */
    int64_t size;
} scratch_layout;

typedef struct {
    convrig_problem problem;
    const kernel_set *kernels;
    bool depthwise;
    bool pointwise;                 /* 1x1, with each pixel of y where that of x is */
    bool fetch_x, fetch_w, fetch_y; /* the tensor does not stay in level 2 */
    bool stream;                    /* y cannot stay in any cache, and is written only once */
    int panel_vectors;
    int64_t filter_terms; /* the most rows of weights that a panel has */
    int64_t slice_steps;
    int64_t wide_stride; /* between the pixels of wide_x */
    split cut;
    int threads;
    scratch_layout scratch;
} direct_plan;

direct_plan direct_plan_for(const convrig_problem *problem, const kernel_set *kernels,
                            cache_sizes caches, int threads);

/* The first panel of a span, or of what is left of it. None is left when its `vectors` is 0. */
panel first_panel(const direct_plan *plan, range filters);

static inline panel next_panel(const direct_plan *plan, range filters, const panel *before)
{
    return first_panel(plan, (range){before->filters.end, filters.end});
}

#endif
