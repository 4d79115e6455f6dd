#include "direct/plan.h"

#include "direct/runs.h"

#include <convrig/half.h>
#include <convrig/layout.h>

#include <stdlib.h>
#define KNOB(name, value) (getenv(name) ? atol(getenv(name)) : (value))

enum { LEAST_PIXELS = 24, MOST_PIXELS = 512, TILE_PIXELS = 4 };

/* A panel that spans groups multiplies each one's channels by the others' zeros. */
static int64_t panel_filters_for(const convrig_problem *problem, const kernel_set *kernels)
{
    int64_t filters = kernels->panel_vectors * kernels->lanes, group = problem->k / problem->groups;
    while (problem->groups > 1 && filters > kernels->lanes && group % filters &&
           group < 4 * filters)
        filters /= 2;
    return filters;
}

static int64_t count_panels(const direct_plan *plan)
{
    const kernel_set *kernels = plan->kernels;
    int64_t whole = plan->problem.k / plan->panel_filters;
    int64_t last = plan->panel_filters + plan->problem.k % plan->panel_filters;
    bool widen_last =
        whole && plan->problem.groups == 1 && parts(last, kernels->lanes) <= kernels->most_vectors;
    return widen_last ? whole : parts(plan->problem.k, plan->panel_filters);
}

panel direct_panel(const direct_plan *plan, int64_t index)
{
    const convrig_problem *problem = &plan->problem;
    int64_t first = index * plan->panel_filters;
    int64_t end = index + 1 < plan->panels ? first + plan->panel_filters : problem->k;
    int64_t filters = problem->k / problem->groups, channels = problem->c / problem->groups;
    return (panel){first,
                   (int)parts(end - first, plan->kernels->lanes),
                   {first / filters * channels, parts(end, filters) * channels}};
}

static int64_t step_terms(const convrig_problem *problem)
{
    return problem->groups > 1 ? CONVRIG_C0 : smaller(problem->c, CONVRIG_C0);
}

/* Whole blocks of channels where they fit, so that a slice's taps share their inputs. */
static int64_t slice_steps_for(const direct_plan *plan, cache_sizes caches)
{
    const convrig_problem *problem = &plan->problem;
    int64_t taps = problem->r * problem->s;
    int64_t step_bytes = step_terms(problem) * plan->panel_filters * (int64_t)sizeof(float);
    int64_t steps = clamp(caches.level1 * KNOB("L1", 5) / 8 / step_bytes, 1, DIRECT_MOST_STEPS);
    if (steps < taps)
        return parts(taps, parts(taps, steps));
    int64_t blocks = convrig_blocks(length(direct_panel(plan, 0).channels));
    return parts(blocks, parts(blocks, steps / taps)) * taps;
}

/* The cache lines that one more pixel adds to a slice's inputs. */
static int64_t lines_a_pixel(const direct_plan *plan)
{
    const convrig_problem *problem = &plan->problem;
    if (!(problem->needs & CONVRIG_F32))
        return plan->wide_stride / CONVRIG_C0;
    int64_t rows = problem->dilation_h > 1 ? problem->r : smaller(problem->stride_h, problem->r);
    return parts(plan->slice_steps, problem->r * problem->s) * rows *
           smaller(problem->stride_w, problem->s);
}

static split split_for(const direct_plan *plan, cache_sizes caches, int threads)
{
    const convrig_problem *problem = &plan->problem;
    int64_t unit_filters = plan->unit_panels * plan->panel_filters;
    split_request request = {.pixels = problem->n * problem->p * problem->q,
                             .panels = parts(plan->panels, plan->unit_panels),
                             .pixel_multiple = TILE_PIXELS,
                             .panel_cost = KNOB("PC", 6)};
    /* A line from a far cache costs about as much as multiplying it by one more block. */
    request.pixel_cost = problem->groups > 1 ? 0.25 : 1.0 * CONVRIG_C0 / (double)unit_filters;
    request.most_pixels =
        clamp(caches.level2 * KNOB("L2", 3) / 8 / CACHE_LINE / lines_a_pixel(plan), LEAST_PIXELS,
              KNOB("MP", MOST_PIXELS));
    request.most_panels = request.panels;
    if (convrig_output_type(problem) != CONVRIG_F32) {
        int64_t unit_bytes = request.most_pixels * unit_filters * (int64_t)sizeof(float);
        request.most_panels = larger(2 * caches.level2 / unit_bytes, 1);
    }
    return split_choose(&request, threads);
}

static int64_t reserve(scratch_layout *layout, int64_t count, size_t size)
{
    int64_t start = layout->size;
    layout->size += round_up(count * (int64_t)size, CACHE_LINE);
    return start;
}

static scratch_layout scratch_for(const direct_plan *plan)
{
    const convrig_problem *problem = &plan->problem;
    int64_t pixels = direct_chunk_pixels(plan), runs = smaller(pixels, most_runs(problem));
    scratch_layout layout = {0};
    layout.x_offsets = reserve(&layout, pixels, sizeof(int64_t));
    layout.y_offsets = reserve(&layout, pixels, sizeof(int64_t));
    layout.runs = reserve(&layout, runs, sizeof(pixel_run));
    layout.steps = reserve(&layout, runs * plan->slice_steps, sizeof(step));
    if (!(problem->needs & CONVRIG_F32) && !plan->depthwise) {
        layout.wide_offsets = reserve(&layout, pixels, sizeof(int64_t));
        layout.wide_x = reserve(&layout, pixels * plan->wide_stride, sizeof(float));
    }
    if (convrig_output_type(problem) != CONVRIG_F32) {
        int64_t panels = parts(plan->cut.panels, plan->cut.spans) * plan->unit_panels;
        /* One block more, for a wider last panel. */
        int64_t filters = panels * plan->panel_filters + CONVRIG_C0;
        layout.sum_offsets = reserve(&layout, pixels, sizeof(int64_t));
        layout.sums = reserve(&layout, pixels * filters, sizeof(float));
    }
    return layout;
}

direct_plan direct_plan_for(const convrig_problem *problem, const kernel_set *kernels,
                            cache_sizes caches, int threads)
{
    direct_plan plan = {.problem = *problem, .kernels = kernels};
    plan.depthwise =
        problem->groups > 1 && problem->groups == problem->c && problem->c == problem->k;
    plan.panel_filters = plan.depthwise ? CONVRIG_C0 : panel_filters_for(problem, kernels);
    plan.panels = count_panels(&plan);
    plan.knob = KNOB("F", 1);
    plan.knob2 = KNOB("W", 1);
    plan.unit_panels = parts(CONVRIG_C0, plan.panel_filters);
    plan.slice_steps = slice_steps_for(&plan, caches);
    /* An odd number of lines spreads the pixels over the cache's sets. */
    plan.wide_stride =
        ((convrig_blocks(plan.slice_steps * step_terms(problem)) + 1) | 1) * CONVRIG_C0;
    plan.cut = split_for(&plan, caches, threads);
    plan.threads = (int)smaller(threads, split_items(&plan.cut));
    int64_t y_bytes = plan.cut.pixels * convrig_blocks(problem->k) * CACHE_LINE;
    plan.stream =
        convrig_output_type(problem) == CONVRIG_F32 && y_bytes > caches.last * KNOB("ST", 4) / 8;
    plan.scratch = scratch_for(&plan);
    return plan;
}
