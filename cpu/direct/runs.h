/* Sorts a chunk's output pixels into runs that see the same filter taps inside the image. */
#ifndef CPU_DIRECT_RUNS_H
#define CPU_DIRECT_RUNS_H

#include "common/numbers.h"
#include "kernels/kernels.h"

typedef struct {
    range pixels;        /* in the chunk's lists of offsets */
    range rows, columns; /* of the filter; empty where the pixels see only padding */
    step *steps, *steps_end;
} pixel_run;

/* Offsets are in block 0. That of x is under the run's first tap. */
typedef struct {
    int64_t *x_offsets, *y_offsets;
    pixel_run *runs, *runs_end;
} sorted_pixels;

int64_t most_runs(const convrig_problem *problem);

/* Fills the arrays of `sorted`, and sets its `runs_end`. `pixels` counts through the batch. */
void sort_pixels(const convrig_problem *problem, range pixels, sorted_pixels *sorted);

#endif
