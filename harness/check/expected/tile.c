#include "check/expected/tile.h"

#include <math.h>

/* The first cut in this order that saves a quarter of the memory is taken, or else the best. */
static const int cut_order[CUT_COUNT] = {DIM_IMAGES,  DIM_GROUPS,  CUT_SLICES,  CUT_ROWS,
                                         CUT_COLUMNS, DIM_FILTERS, DIM_CHANNELS};
static const double GOOD_CUT = 0.75;

typedef struct {
    int64_t start, size;
} range;

static conv_axis axis_of(const conv_problem *problem, int cut)
{
    return problem_window_axis(problem, cut - CUT_SLICES);
}

/* Whether the cuts are of the padded tensor, and not of the window's positions. */
static bool cuts_padded(const conv_problem *problem)
{
    return problem_output(problem) == problem_padded_tensor(problem);
}

/* Whether they are of x, and not of y. */
static bool cuts_x(const conv_problem *problem)
{
    return cuts_padded(problem) == (problem_padded_tensor(problem) == TENSOR_X);
}

static int64_t cut_length(const conv_problem *problem, int cut)
{
    if (cut < CUT_SLICES)
        return problem_size(problem, (conv_dim)cut);
    return cuts_padded(problem) ? axis_of(problem, cut).input : axis_of(problem, cut).output;
}

static bool is_summed(const conv_problem *problem, int cut)
{
    const direction_roles *roles = problem_roles(problem);
    return cut < CUT_SLICES ? cut == (int)roles->summed : roles->output == TENSOR_W;
}

/* From `first` to `last`, within `length`, and never empty. */
static range clamped(int64_t first, int64_t last, int64_t length)
{
    int64_t start = min64(max64(first, 0), length - 1);
    return (range){start, max64(min64(last, length - 1) - start + 1, 1)};
}

/* The windows that reach a range of the padded tensor, or the range of it that some windows reach.
 * A whole axis maps to a whole axis. */
static range counterpart(conv_axis along, bool of_padded, range own)
{
    int64_t last = own.start + own.size - 1, last_tap = axis_reach(&along) - 1;
    if (own.size == (of_padded ? along.input : along.output))
        return (range){0, of_padded ? along.output : along.input};
    if (of_padded)
        return clamped(divide_up(own.start + along.pad_before - last_tap, along.stride),
                       (last + along.pad_before) / along.stride, along.output);
    return clamped(own.start * along.stride - along.pad_before,
                   last * along.stride - along.pad_before + last_tap, along.input);
}

static int64_t longest_counterpart(conv_axis along, bool of_padded, int64_t size)
{
    if (size == (of_padded ? along.input : along.output))
        return of_padded ? along.output : along.input;
    return of_padded ? min64((size - 2 + axis_reach(&along)) / along.stride + 1, along.output)
                     : min64((size - 1) * along.stride + axis_reach(&along), along.input);
}

static double planes_of(tensor_id id, const int64_t *steps)
{
    double planes = 1;
    for (conv_dim along = 0; along < DIM_COUNT; along++)
        planes *= tensor_spans(id, along) ? (double)steps[along] : 1;
    return planes;
}

/* The arrays that expected.c lays out: the inputs with their norms, a packed filter, and the sums
 * with their magnitudes and peaks, twice if splits are added up. */
static double tile_bytes(const conv_problem *problem, const int64_t *steps)
{
    const direction_roles *roles = problem_roles(problem);
    double own = 1, other = 1, copies = 1,
           values = (double)(3 + problem->scale) * planes_of(TENSOR_BIAS, steps);
    for (int cut = 0; cut < CUT_COUNT; cut++) {
        if (is_summed(problem, cut) && steps[cut] < cut_length(problem, cut))
            copies = 2;
        if (cut < CUT_SLICES)
            continue;
        own *= (double)steps[cut];
        other *=
            (double)longest_counterpart(axis_of(problem, cut), cuts_padded(problem), steps[cut]);
    }
    const double pixels[TENSOR_COUNT] = {
        [TENSOR_X] = cuts_x(problem) ? own : other,
        [TENSOR_W] =
            (double)(problem->depth.filter * problem->height.filter * problem->width.filter),
        [TENSOR_Y] = cuts_x(problem) ? other : own};
    for (int i = 0; i < 2; i++) {
        tensor_id id = i ? roles->filter : roles->data;
        values +=
            planes_of(id, steps) * (pixels[id] + (pixels[id] + 1) / (double)steps[roles->summed]);
    }
    values += planes_of(roles->filter, steps) * pixels[roles->filter];
    values += (double)problem->residual * planes_of(TENSOR_Y, steps) * pixels[TENSOR_Y];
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
        cover_channels(grid, tensor_outer_dim(problem, TENSOR_W), start[0], size[0]);
        if (grid->lengths[DIM_GROUPS] == 1)
            cover(grid, (int)tensor_channel_dim(problem, TENSOR_W), start[1], size[1]);
        return;
    }
    cover(grid, DIM_IMAGES, start[0], size[0]);
    cover_channels(grid, problem_roles(problem)->across_filters, start[1], size[1]);
    for (int axis = 0; axis < SPATIAL_AXES; axis++)
        cover(grid, CUT_SLICES + axis, start[AXIS_DEPTH + axis], size[AXIS_DEPTH + axis]);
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
    conv_axis along = axis_of(problem, cut);
    range other = counterpart(along, cuts_padded(problem), own);
    range x = cuts_x(problem) ? own : other, y = cuts_x(problem) ? other : own;
    range padded = cuts_padded(problem) ? own : other, windows = cuts_padded(problem) ? other : own;
    int index = cut - CUT_SLICES;
    made->boxes[TENSOR_X].start[AXIS_DEPTH + index] = x.start;
    made->boxes[TENSOR_Y].start[AXIS_DEPTH + index] = y.start;
    made->problem.axes[index].input = x.size;
    made->problem.axes[index].output = y.size;
    made->problem.axes[index].pad_before += padded.start - windows.start * along.stride;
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
    sub_problem made = {.problem = *problem};
    for (tensor_id id = 0; id < TENSOR_COUNT; id++)
        tensor_plane_at(problem, id, start, made.boxes[id].start);
    for (conv_dim along = 0; along < DIM_COUNT; along++)
        problem_set_size(&made.problem, along, size[along]);
    for (int cut = CUT_SLICES; cut < CUT_COUNT; cut++)
        place_along(problem, cut, (range){start[cut], size[cut]}, &made);
    for (tensor_id id = 0; id < TENSOR_COUNT; id++)
        problem_dims(&made.problem, id, made.boxes[id].size);
    return made;
}
