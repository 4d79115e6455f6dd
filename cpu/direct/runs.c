#include "direct/runs.h"

#include "common/axis.h"

/* Consecutive outputs along one axis, and the taps that fall inside the image for all of them. */
typedef struct {
    range outputs, taps;
} band;

static band band_from(const axis *along, int64_t output)
{
    int64_t origin = output * along->stride - along->pad, end = along->outputs;
    range taps = {clamp(parts(-origin, along->dilation), 0, along->taps),
                  clamp(parts(along->inputs - origin, along->dilation), 0, along->taps)};
    /* It ends where the tap before the first enters the image, or the last one leaves it. */
    if (taps.begin > 0)
        end = smaller(end, parts(along->pad - (taps.begin - 1) * along->dilation, along->stride));
    if (taps.end > 0)
        end = smaller(end, parts(along->inputs + along->pad - (taps.end - 1) * along->dilation,
                                 along->stride));
    return (band){{output, end}, taps};
}

/* Each tap enters once and leaves once. */
int64_t most_runs(const convrig_problem *problem)
{
    return smaller(2 * problem->r + 1, problem->p) * smaller(2 * problem->s + 1, problem->q);
}

/* Lists the pixels of the chunk that lie in both bands, from `count` on, and gives the new count.
 */
static int64_t list_pixels(const convrig_problem *problem, range pixels, band down, band across,
                           const sorted_pixels *sorted, int64_t count)
{
    int64_t q = problem->q, first_row = pixels.begin / q, end_row = parts(pixels.end, q);
    bool sees_input = length(down.taps) > 0 && length(across.taps) > 0;
    int64_t x_step = sees_input ? problem->stride_w * CONVRIG_C0 : 0;
    int64_t top = down.taps.begin * problem->dilation_h - problem->pad_top;
    int64_t left = across.taps.begin * problem->dilation_w - problem->pad_left;
    for (int64_t n = first_row / problem->p; n * problem->p < end_row; n++) {
        int64_t end_p = smaller(down.outputs.end, end_row - n * problem->p);
        for (int64_t p = larger(down.outputs.begin, first_row - n * problem->p); p < end_p; p++) {
            int64_t row_start = (n * problem->p + p) * q;
            int64_t from = larger(across.outputs.begin, pixels.begin - row_start);
            int64_t to = smaller(across.outputs.end, pixels.end - row_start);
            int64_t x = sees_input ? convrig_x_offset(problem, n, 0, p * problem->stride_h + top,
                                                      from * problem->stride_w + left)
                                   : 0;
            list_offsets(sorted->x_offsets + count, to - from, x, x_step);
            list_offsets(sorted->y_offsets + count, to - from, sum_offset(sorted, n, p * q + from),
                         CONVRIG_C0);
            count += larger(to - from, 0);
        }
    }
    return count;
}

void sort_pixels(const convrig_problem *problem, range pixels, sorted_pixels *sorted)
{
    const axis height = height_of(problem), width = width_of(problem);
    pixel_run *next = sorted->runs;
    int64_t count = 0;
    for (band down = {{0, 0}, {0, 0}}; down.outputs.end < problem->p;) {
        down = band_from(&height, down.outputs.end);
        for (band across = {{0, 0}, {0, 0}}; across.outputs.end < problem->q;) {
            across = band_from(&width, across.outputs.end);
            int64_t end = list_pixels(problem, pixels, down, across, sorted, count);
            if (end > count)
                *next++ = (pixel_run){{count, end}, down.taps, across.taps, NULL, NULL};
            count = end;
        }
    }
    sorted->runs_end = next;
}
