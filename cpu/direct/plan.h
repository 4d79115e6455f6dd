/* How the direct method cuts a convolution. From the outside in:
 *
 *     item   a chunk of output pixels, counted through the batch, by a span of filters
 *     phase  of a transposed layer's stride; each is a plain convolution with a plan of its own
 *     slice  some channels under a window of taps at one depth; the chunk's inputs stay in level 2
 *     panel  the filters of one tile; its weights for the slice stay in level 1, or in level 2
 *     run    pixels of the chunk that see the same taps of the window, so padding is not multiplied
 *     tile   the micro-kernel's pixels
 *
 * One thread runs an item. A layer of few channels has no slices or runs.
 *
 * Slices and panels count channels in the micro-kernel's terms, which may hold two or four. */
#ifndef CPU_DIRECT_PLAN_H
#define CPU_DIRECT_PLAN_H

#include "common/memory.h"
#include "common/pass.h"
#include "common/split.h"
#include "kernels/micro.h"

/* Where the micro-kernel reads its inputs. */
typedef enum {
    INPUTS_IN_PLACE,
    INPUTS_WIDENED, /* a copy of each pixel's terms of the slice, in a wider type */
    INPUTS_COMPACT, /* few channels: a copy of the chunk's rows, padded, without empty lanes */
} input_place;

/* Where each part of a thread's workspace starts, in bytes. */
typedef struct {
    int64_t x_offsets, y_offsets, runs, steps;
    int64_t copy_offsets, copy; /* for inputs that are not read in place */
    int64_t copy_stride; /* floats between a widened copy's pixels, or a compact one's rows */
    int64_t sums;        /* if they are staged */
    int64_t size;
} scratch_layout;

/* How each thread's last item is cut into ever smaller parts. See run_tapered. */
typedef struct {
    int halvings;
    bool by_filters; /* or else by pixels */
    int64_t unit;
} taper;

/* What the planner is told. */
typedef struct {
    const kernel_set *kernels;
    const micro_kernel *micro;
    cache_sizes caches;
    int threads;
    bool long_slices;  /* a panel's weights come from level 2, so fewer sums are reloaded */
    bool other_chunks; /* than the best guess. In the direct method they are shorter. */
    bool other_stores; /* streamed ones where the best guess is plain ones, and the reverse */
} plan_request;

typedef struct {
    convrig_problem problem; /* of the phase */
    pass phase;
    int64_t fold; /* see fold.h */
    output_strides y;
    const kernel_set *kernels;
    const micro_kernel *micro;
    input_place inputs;
    int threads;
    bool fused;     /* the sums go through an epilogue, of which `problem` has no bits */
    bool pointwise; /* 1x1, without stride or padding, so an image is treated as one row */
    bool prefetch_x, prefetch_w, prefetch_y; /* the tensor does not stay in level 2 */
    bool stream; /* y cannot stay in any cache, and is written only once */
    bool staged; /* sums stay in the workspace, since they are folded or y cannot hold them */
    bool one_slice, long_slices;
    /* Each image has the same number of chunks, and a chunk is followed by its like in the next. */
    bool depth_first;
    int panel_vectors;
    int64_t filter_terms; /* the most rows of weights that a panel has */
    int64_t compact_channels,
        compact_row_terms; /* of a compact copy's pixel, and under a row of taps */
    int64_t slice_channels, slice_rows, slice_columns; /* the most that a slice has */
    split cut;
    taper taper;
    scratch_layout scratch;
} direct_plan;

/* An image is one depth of one member of the batch. */
static inline int64_t output_images(const convrig_problem *problem)
{
    return problem->n * problem->o;
}

static inline int64_t output_pixels(const convrig_problem *problem)
{
    return output_images(problem) * problem->p * problem->q;
}

static inline bool sums_integers(const direct_plan *plan)
{
    return plan->problem.needs & INTEGERS;
}

static inline bool widens_inputs(const direct_plan *plan)
{
    return (int64_t)convrig_type_size(convrig_input_type(&plan->problem)) *
               plan->micro->term_values <
           4;
}

/* By how much the input that VNNI multiplies exceeds x less its zero point. The sums must start
 * lower by that times the weights. */
static inline int64_t input_excess(const direct_plan *plan)
{
    term_format format = plan->micro->format;
    return format == TERMS_S8_QUADS   ? plan->problem.zero_point_input - INT8_MIN
           : format == TERMS_U8_QUADS ? plan->problem.zero_point_input
                                      : 0;
}

static inline int64_t slice_taps(const direct_plan *plan)
{
    return plan->slice_rows * plan->slice_columns;
}

#endif
