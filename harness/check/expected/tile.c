#include "check/expected/tile.h"

#include <math.h>

/* The first cut in this order that saves a quarter of the memory is taken, or else the best. */
static const int cut_order[CUT_COUNT] = {DIM_IMAGES,  DIM_GROUPS,  CUT_ROWS,
                                         CUT_COLUMNS, DIM_FILTERS, DIM_CHANNELS};
static const double GOOD_CUT = 0.75;

typedef struct {
    int64_t start, size;
} range;

static const conv_axis *axis_of(const conv_problem *problem, int cut)
{
    return &problem->axes[cut - CUT_ROWS];
}

/* From a filter's first tap to its last. */
static int64_t reach(const conv_axis *along)
{
    return (along->filter - 1) * along->dilation;
}

static bool cuts_x(const conv_problem *problem)
{
    return problem_output(problem) == TENSOR_X;
}

static int64_t cut_length(const conv_problem *problem, int cut)
{
    if (cut < CUT_ROWS)
        return problem_size(problem, (conv_dim)cut);
    return cuts_x(problem) ? axis_of(problem, cut)->input : axis_of(problem, cut)->output;
}

static bool is_summed(const conv_problem *problem, int cut)
{
    const direction_roles *roles = problem_roles(problem);
    return cut < CUT_ROWS ? cut == (int)roles->summed : roles->output == TENSOR_W;
}

/* From `first` to `last`, within `length`, and never empty. */
static range clamped(int64_t first, int64_t last, int64_t length)
{
    int64_t start = min64(max64(first, 0), length - 1);
    return (range){start, max64(min64(last, length - 1) - start + 1, 1)};
}

/* The range of y that a range of x affects, or the range of x that a range of y reads. A whole axis
 * maps to a whole axis. */
static range counterpart(const conv_axis *along, bool of_x, range own)
{
    int64_t last = own.start + own.size - 1;
    if (own.size == (of_x ? along->input : along->output))
        return (range){0, of_x ? along->output : along->input};
    if (of_x)
        return clamped(divide_up(own.start + along->pad_before - reach(along), along->stride),
                       (last + along->pad_before) / along->stride, along->output);
    return clamped(own.start * along->stride - along->pad_before,
                   last * along->stride - along->pad_before + reach(along), along->input);
}

static int64_t longest_counterpart(const conv_axis *along, bool of_x, int64_t size)
{
    if (size == (of_x ? along->input : along->output))
        return of_x ? along->output : along->input;
    return of_x ? min64((size - 1 + reach(along)) / along->stride + 1, along->output)
                : min64((size - 1) * along->stride + reach(along) + 1, along->input);
}

static double planes_of(tensor_id id, const int64_t *steps)
{
    double planes = 1;
    for (conv_dim along = 0; along < DIM_COUNT; along++)
        planes *= tensor_spans(id, along) ? (double)steps[along] : 1;
    return planes;
}

/* The arrays that expected.c lays out: the inputs with their norms, a packed filter, and the sums
 * with their scales and peaks, twice if splits are added up. */
static double tile_bytes(const conv_problem *problem, const int64_t *steps)
{
    const direction_roles *roles = problem_roles(problem);
    double own = 1, other = 1, copies = 1, values = 3 * planes_of(TENSOR_BIAS, steps);
    for (int cut = 0; cut < CUT_COUNT; cut++) {
        if (is_summed(problem, cut) && steps[cut] < cut_length(problem, cut))
            copies = 2;
        if (cut < CUT_ROWS)
            continue;
        own *= (double)steps[cut];
        other *= (double)longest_counterpart(axis_of(problem, cut), cuts_x(problem), steps[cut]);
    }
    const double pixels[TENSOR_COUNT] = {
        [TENSOR_X] = cuts_x(problem) ? own : other,
        [TENSOR_W] = (double)(problem->height.filter * problem->width.filter),
        [TENSOR_Y] = cuts_x(problem) ? other : own};
    for (int i = 0; i < 2; i++) {
        tensor_id id = i ? roles->filter : roles->data;
        values +=
            planes_of(id, steps) * (pixels[id] + (pixels[id] + 1) / (double)steps[roles->summed]);
    }
    values += planes_of(roles->filter, steps) * pixels[roles->filter];
    values += copies * planes_of(roles->output, steps) * (2 * pixels[roles->output] + 1);
    return values * sizeof(double);
}

static bool halve_one(const conv_problem *problem, tile_grid *grid)
{
    tile_grid best = {.bytes = INFINITY};
    for (int i = 0; i < CUT_COUNT && best.bytes > GOOD_CUT * grid->bytes; i++) {
        int cut = cut_order[i];
        /* Some filters or channels from each of several groups would not be one contiguous box. */
        bool within_groups = cut == DIM_FILTERS || cut == DIM_CHANNELS;
        if (grid->steps[cut] == 1 || (within_groups && grid->steps[DIM_GROUPS] > 1))
            continue;
        tile_grid next = *grid;
        next.steps[cut] = divide_up(next.steps[cut], 2);
        next.bytes = tile_bytes(problem, next.steps);
        best = next.bytes < best.bytes ? next : best;
    }
    if (isinf(best.bytes))
        return false;
    *grid = best;
    return true;
}

static void cover(tile_grid *grid, int cut, int64_t start, int64_t length)
{
    grid->starts[cut] = start;
    grid->lengths[cut] = length;
}

/* `channels` are the output's, over all groups, and `within` is their dimension in one. */
static void cover_channels(tile_grid *grid, conv_dim within, int64_t start, int64_t channels)
{
    int64_t each = grid->lengths[within], first = start / each;
    int64_t groups = (start + channels - 1) / each - first + 1;
    cover(grid, DIM_GROUPS, first, groups);
    if (groups == 1)
        cover(grid, (int)within, start % each, channels);
}

static void cover_box(const conv_problem *problem, const box *part, tile_grid *grid)
{
    const int64_t *start = part->start, *size = part->size;
    if (problem_output(problem) == TENSOR_W) {
        cover_channels(grid, DIM_FILTERS, start[0], size[0]);
        if (grid->lengths[DIM_GROUPS] == 1)
            cover(grid, DIM_CHANNELS, start[1], size[1]);
        return;
    }
    cover(grid, DIM_IMAGES, start[0], size[0]);
    cover_channels(grid, problem_roles(problem)->across_filters, start[1], size[1]);
    for (int axis = 0; axis < SPATIAL_AXES; axis++)
        cover(grid, CUT_ROWS + axis, start[2 + axis], size[2 + axis]);
}

tile_grid tile_grid_for_box(const conv_problem *problem, const box *part, double budget)
{
    tile_grid grid = {.total = 1, .splits = 1};
    for (int cut = 0; cut < CUT_COUNT; cut++)
        cover(&grid, cut, 0, cut_length(problem, cut));
    if (part)
        cover_box(problem, part, &grid);
    memcpy(grid.steps, grid.lengths, sizeof grid.steps);
    grid.bytes = tile_bytes(problem, grid.steps);
    while (grid.bytes > budget && halve_one(problem, &grid))
        continue;
    for (int cut = 0; cut < CUT_COUNT; cut++) {
        grid.counts[cut] = divide_up(grid.lengths[cut], grid.steps[cut]);
        *(is_summed(problem, cut) ? &grid.splits : &grid.total) *= grid.counts[cut];
    }
    return grid;
}

tile_grid tile_grid_for(const conv_problem *problem, double budget)
{
    return tile_grid_for_box(problem, NULL, budget);
}

static void place_along(const conv_problem *problem, int cut, range own, sub_problem *made)
{
    const conv_axis *along = axis_of(problem, cut);
    range other = counterpart(along, cuts_x(problem), own);
    range x = cuts_x(problem) ? own : other, y = cuts_x(problem) ? other : own;
    int index = cut - CUT_ROWS;
    made->boxes[TENSOR_X].start[2 + index] = x.start;
    made->boxes[TENSOR_Y].start[2 + index] = y.start;
    made->problem.axes[index].input = x.size;
    made->problem.axes[index].output = y.size;
    made->problem.axes[index].pad_before = along->pad_before + x.start - y.start * along->stride;
}

sub_problem tile_at(const conv_problem *problem, const tile_grid *grid, int64_t index,
                    int64_t split)
{
    int64_t start[CUT_COUNT], size[CUT_COUNT];
    for (int cut = CUT_COUNT - 1; cut >= 0; cut--) {
        int64_t *counter = is_summed(problem, cut) ? &split : &index;
        start[cut] = *counter % grid->counts[cut] * grid->steps[cut];
        size[cut] = min64(grid->steps[cut], grid->lengths[cut] - start[cut]);
        start[cut] += grid->starts[cut];
        *counter /= grid->counts[cut];
    }
    int64_t n = start[DIM_IMAGES], group = start[DIM_GROUPS];
    int64_t k = group * problem_size(problem, DIM_FILTERS) + start[DIM_FILTERS];
    int64_t c = group * problem_size(problem, DIM_CHANNELS) + start[DIM_CHANNELS];
    sub_problem made = {.problem = *problem,
                        .boxes = {[TENSOR_X].start = {n, c},
                                  [TENSOR_W].start = {k, start[DIM_CHANNELS]},
                                  [TENSOR_BIAS].start = {0, k},
                                  [TENSOR_Y].start = {n, k}}};
    for (conv_dim along = 0; along < DIM_COUNT; along++)
        problem_set_size(&made.problem, along, size[along]);
    for (int cut = CUT_ROWS; cut < CUT_COUNT; cut++)
        place_along(problem, cut, (range){start[cut], size[cut]}, &made);
    for (tensor_id id = 0; id < TENSOR_COUNT; id++)
        problem_dims(&made.problem, id, made.boxes[id].size);
    return made;
}
