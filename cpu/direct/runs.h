/* Sorts a chunk's output pixels into runs that see the same filter taps inside the image. */
#ifndef CPU_DIRECT_RUNS_H
#define CPU_DIRECT_RUNS_H

#include "common/numbers.h"
#include "kernels/kernels.h"

#include <convrig/layout.h>

typedef struct {
    range pixels;        /* in the chunk's lists of offsets */
    range rows, columns; /* of the filter; empty where the pixels see only padding */
    step *steps, *steps_end;
} pixel_run;

/* Offsets point into block 0. An x offset is that of the input under the run's first tap. */
typedef struct {
    int64_t *x_offsets, *y_offsets;
    pixel_run *runs, *runs_end;
    /* What those are made from, in words. */
    int64_t x_pixel, x_image;
    output_strides sums;
} sorted_pixels;

/* The offset of an image's first output in block 0. */
static inline int64_t image_offset(const convrig_problem *problem, const output_strides *of,
                                   int64_t image)
{
    return of->first + image / problem->o * of->batch + image % problem->o * of->depth;
}

static inline void list_offsets(int64_t *offsets, int64_t count, int64_t first, int64_t stride)
{
    for (int64_t i = 0; i < count; i++, first += stride)
        offsets[i] = first;
}

int64_t max_runs(const convrig_problem *problem);

/* Fills the arrays of `sorted`, and sets its `runs_end`. `pixels` counts through the batch. The
 * problem's filter is one tap deep. */
void sort_pixels(const convrig_problem *problem, range pixels, sorted_pixels *sorted);

#endif
