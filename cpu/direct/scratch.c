#include "direct/scratch.h"
#include "direct/runs.h"

static int64_t reserve(scratch_layout *layout, int64_t count, size_t size)
{
    int64_t start = layout->size;
    layout->size += round_up(count * (int64_t)size, CACHE_LINE);
    return start;
}

scratch_layout scratch_for(const direct_plan *plan)
{
    const convrig_problem *problem = &plan->problem;
    int64_t pixels = split_max_pixels(&plan->cut), runs = min(pixels, max_runs(problem));
    scratch_layout layout = {0};
    layout.x_offsets = reserve(&layout, pixels + TILE_PIXELS, sizeof(int64_t));
    layout.y_offsets = reserve(&layout, pixels + TILE_PIXELS, sizeof(int64_t));
    if (plan->inputs == INPUTS_COMPACT) {
        /* Each row of outputs, whole or not, brings a filter's rows at most. */
        int64_t rows = (pixels / problem->q + 2) * problem->r * problem->t;
        int64_t columns = (min(pixels, problem->q) - 1) * problem->stride_w + problem->s;
        layout.copy_stride = ceil_div(columns * plan->compact_channels, plan->micro->term_values);
        layout.copy = reserve(&layout, rows * layout.copy_stride + CONVRIG_C0, sizeof(float));
    } else {
        layout.runs = reserve(&layout, runs, sizeof(pixel_run));
        layout.steps = reserve(&layout, runs * slice_taps(plan), sizeof(step));
    }
    if (plan->inputs == INPUTS_WIDENED) {
        layout.copy_stride = widened_lines(plan) * CONVRIG_C0;
        layout.copy_offsets = reserve(&layout, pixels, sizeof(int64_t));
        layout.copy = reserve(&layout, pixels * layout.copy_stride, sizeof(float));
    }
    /* Unfolding reads up to a block past the last sum. */
    if (plan->staged)
        layout.sums = reserve(&layout, pixels * split_max_blocks(&plan->cut) + 1, CACHE_LINE);
    return layout;
}

int64_t widened_lines(const direct_plan *plan)
{
    int64_t terms = min(plan->slice_channels, ceil_div(plan->problem.c, plan->micro->term_values)) *
                    slice_taps(plan);
    /* An odd number spreads the pixels over the cache's sets. */
    return (convrig_blocks(terms) + 1) | 1;
}
