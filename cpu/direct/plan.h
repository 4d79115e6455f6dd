/* How cpu-direct cuts a convolution. From the outside in:
 *
 *     item   a chunk of output pixels, counted through the batch, by a span of filters; one
 * thread's slice  some steps of the sum; the inputs that the chunk needs for them stay in level 2
 *     panel  the filters of one tile; its weights for the slice stay in level 1
 *     run    pixels of the chunk that see the same filter taps, so padding is never multiplied
 *     tile   the micro-kernel's pixels */
#ifndef CPU_DIRECT_PLAN_H
#define CPU_DIRECT_PLAN_H

#include "common/memory.h"
#include "common/split.h"
#include "kernels/kernels.h"

enum { DIRECT_MOST_STEPS = 64 }; /* in a slice */

typedef struct {
    int64_t first_filter;
    int vectors;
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
    int knob, knob2;
    bool stream; /* the output cannot stay in any cache */
    int64_t panel_filters, panels;
    int64_t unit_panels; /* the split counts panels in units that are whole blocks */
    int64_t slice_steps;
    int64_t wide_stride; /* between the pixels of wide_x */
    split cut;
    int threads;
    scratch_layout scratch;
} direct_plan;

direct_plan direct_plan_for(const convrig_problem *problem, const kernel_set *kernels,
                            cache_sizes caches, int threads);

panel direct_panel(const direct_plan *plan, int64_t index);

/* The most pixels in one item. */
static inline int64_t direct_chunk_pixels(const direct_plan *plan)
{
    return parts(plan->cut.pixels, plan->cut.chunks);
}

#endif
