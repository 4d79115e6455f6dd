/* Cuts a problem into smaller ones whose fp64 tensors fit a budget, so that the reference's memory
 * does not grow with the case. A slab is a box of the output. Where its sums are too long for the
 * budget, as a weight gradient's may be, it is the total of several shares. */
#ifndef EXPECTED_SLAB_H
#define EXPECTED_SLAB_H

#include "base/numbers.h"
#include "tensor/tensor.h"

#define SLAB_BUDGET (128 * MIB)

/* The extents, and then the rows and columns of y, or of dx where that is the output. */
enum { CUT_ROWS = EXTENT_COUNT, CUT_COLUMNS, CUT_COUNT };

typedef struct {
    int64_t steps[CUT_COUNT], counts[CUT_COUNT];
    int64_t total, shares; /* of slabs, and in each */
    double bytes; /* of the largest; above the budget only if one filter plane needs more */
} slab_grid;

typedef struct {
    convrig_problem problem; /* its leading pads may be negative, and its trailing ones are unset */
    box parts[TENSOR_COUNT];
} slab;

slab_grid slab_grid_for(const convrig_problem *problem, double budget);
slab slab_at(const convrig_problem *problem, const slab_grid *grid, int64_t index, int64_t share);

#endif
