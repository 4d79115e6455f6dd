#include "direct/runs.h"

#include "common/axis.h"

/* Consecutive outputs along one axis, and the taps that fall inside the image for all of them. */
typedef struct {
    range outputs, taps;
} band;

static band band_from(const axis *along, int64_t output)
{
    int64_t origin = output * along->stride - along->pad, end = along->outputs;
    range taps = {clamp(ceil_div(-origin, along->dilation), 0, along->taps),
                  clamp(ceil_div(along->inputs - origin, along->dilation), 0, along->taps)};
    /* The band ends where the tap before its first enters the image, or its last tap leaves it. */
    if (taps.begin > 0)
        end = min(end, ceil_div(along->pad - (taps.begin - 1) * along->dilation, along->stride));
    if (taps.end > 0)
        end = min(end, ceil_div(along->inputs + along->pad - (taps.end - 1) * along->dilation,
                                along->stride));
    return (band){{output, end}, taps};
}

/* Each tap enters the image once and leaves it once, so an axis has at most 2 * taps + 1 bands. One
 * more run has the images that see only the padding of the depth. */
int64_t max_runs(const convrig_problem *problem)
{
    return min(2 * problem->r + 1, problem->p) * min(2 * problem->s + 1, problem->q) + 1;
}

/* The outputs that lie in both bands, in the images whose input is inside the depth, or else in the
 * others. */
typedef struct {
    band down, across;
    bool inside_depth;
} region;

/* Appends the chunk's pixels that lie in the region to the `count` that are already listed. Returns
 * the new count. */
static int64_t list_pixels(const convrig_problem *problem, range pixels, region of,
                           const sorted_pixels *sorted, int64_t count)
{
    const band down = of.down, across = of.across;
    int64_t q = problem->q, first_row = pixels.begin / q, end_row = ceil_div(pixels.end, q);
    bool sees_input = length(down.taps) > 0 && length(across.taps) > 0;
    int64_t x_step = sees_input ? problem->stride_w * sorted->x_pixel : 0;
    int64_t top = down.taps.begin * problem->dilation_h - problem->pad_top;
    int64_t left = across.taps.begin * problem->dilation_w - problem->pad_left;
    for (int64_t image = first_row / problem->p; image * problem->p < end_row; image++) {
        int64_t n = image / problem->o;
        int64_t d = image % problem->o * problem->stride_d - problem->pad_front;
        if (within((range){0, problem->d}, d) != of.inside_depth)
            continue;
        int64_t y = image_offset(problem, &sorted->sums, image);
        int64_t end_p = min(down.outputs.end, end_row - image * problem->p);
        for (int64_t p = max(down.outputs.begin, first_row - image * problem->p); p < end_p; p++) {
            int64_t row_start = (image * problem->p + p) * q;
            int64_t from = max(across.outputs.begin, pixels.begin - row_start);
            int64_t to = min(across.outputs.end, pixels.end - row_start);
            int64_t pixel =
                (p * problem->stride_h + top) * problem->w + from * problem->stride_w + left;
            int64_t x =
                sees_input ? (n * problem->d + d) * sorted->x_image + pixel * sorted->x_pixel : 0;
            list_offsets(sorted->x_offsets + count, to - from, x, x_step);
            list_offsets(sorted->y_offsets + count, to - from,
                         y + p * sorted->sums.row + from * sorted->sums.pixel, sorted->sums.pixel);
            count += max(to - from, 0);
        }
    }
    return count;
}

static void add_run(const convrig_problem *problem, range pixels, region of, sorted_pixels *sorted)
{
    int64_t count = sorted->runs_end > sorted->runs ? sorted->runs_end[-1].pixels.end : 0;
    int64_t end = list_pixels(problem, pixels, of, sorted, count);
    if (end > count)
        *sorted->runs_end++ = (pixel_run){{count, end}, of.down.taps, of.across.taps, NULL, NULL};
}

void sort_pixels(const convrig_problem *problem, range pixels, sorted_pixels *sorted)
{
    const axis height = height_of(problem), width = width_of(problem);
    sorted->runs_end = sorted->runs;
    for (band down = {{0, 0}, {0, 0}}; down.outputs.end < problem->p;) {
        down = band_from(&height, down.outputs.end);
        for (band across = {{0, 0}, {0, 0}}; across.outputs.end < problem->q;) {
            across = band_from(&width, across.outputs.end);
            add_run(problem, pixels, (region){down, across, true}, sorted);
        }
    }
    const band all_rows = {.outputs = {0, problem->p}}, all_columns = {.outputs = {0, problem->q}};
    if (problem->pad_front > 0 || problem->pad_back > 0)
        add_run(problem, pixels, (region){all_rows, all_columns, false}, sorted);
}
