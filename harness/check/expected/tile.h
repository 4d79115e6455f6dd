/* Cuts a problem into smaller ones whose fp64 tensors fit a budget, so that the reference's memory
 * does not grow with the case. A tile is a box of the output. Where its sums are too long for the
 * budget, as a weight gradient's may be, it is the total of several splits. */
#ifndef CHECK_EXPECTED_TILE_H
#define CHECK_EXPECTED_TILE_H

#include "base/numbers.h"
#include "tensor/tensor.h"

#define TILE_BUDGET (128 * MIB)

/* The dimensions, and then the slices, rows and columns of the output. Those of dw are not cut, but
 * the positions of the window that it sums over are. */
enum { CUT_SLICES = DIM_COUNT, CUT_ROWS, CUT_COLUMNS, CUT_COUNT };

typedef struct {
    int64_t starts[CUT_COUNT], lengths[CUT_COUNT]; /* of what it covers */
    int64_t steps[CUT_COUNT], counts[CUT_COUNT];
    int64_t total, splits; /* of tiles, and in each */
    double bytes; /* of the largest; above the budget only if one filter plane needs more */
} tile_grid;

typedef struct {
    conv_problem problem; /* its leading pads may be negative, and its trailing ones are unset */
    box boxes[TENSOR_COUNT];
} sub_problem;

tile_grid tile_grid_for(const conv_problem *problem, double budget);
/* The same for one box of the output. A box that reaches into several groups is widened to whole
 * ones, and a box of dw to whole filter planes. */
tile_grid tile_grid_for_box(const conv_problem *problem, const box *part, double budget);
sub_problem tile_at(const conv_problem *problem, const tile_grid *grid, int64_t index,
                    int64_t split);

#endif
