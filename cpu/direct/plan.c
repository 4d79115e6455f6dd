#include "direct/plan.h"

#include "direct/runs.h"

#include <convrig/half.h>
#include <convrig/layout.h>

enum { FEW_PIXELS = 12, LEAST_PIXELS = 24, MOST_PIXELS = 512 };

panel first_panel(const direct_plan *plan, range filters)
{
    const convrig_problem *problem = &plan->problem;
    int64_t lanes = plan->kernels->lanes, left = parts(length(filters), lanes);
    int64_t group_filters = problem->k / problem->groups, group = filters.begin / group_filters;
    /* A vector that spans groups multiplies each one's channels by the others' zeros, so it goes
     * alone. */
    if (group + 1 < problem->groups && !plan->depthwise)
        left = smaller(left, larger(((group + 1) * group_filters - filters.begin) / lanes, 1));
    /* Two middling panels are faster than a wide one and a single vector. */
    bool halve = left == plan->panel_vectors + 1 && left > 3 && !plan->depthwise && !plan->stream;
    int64_t vectors = halve ? (left + 1) / 2 : smaller(left, plan->panel_vectors);
    filters.end = smaller(filters.end, filters.begin + vectors * lanes);
    int64_t channels = problem->c / problem->groups;
    return (panel){filters,
                   (int)vectors,
                   vectors * lanes,
                   {group * channels, parts(filters.end, group_filters) * channels}};
}

static int64_t most_channels(const direct_plan *plan)
{
    int64_t most = 1, lanes = plan->kernels->lanes, k = plan->problem.k;
    for (int64_t first = 0; first < k && !plan->depthwise; first += lanes)
        most = larger(
            most, length(first_panel(plan, (range){first, smaller(first + lanes, k)}).channels));
    return most;
}

static int64_t step_terms(const convrig_problem *problem)
{
    return smaller(problem->c, CONVRIG_C0);
}

/* The weights are then used too few times to be worth keeping in level 1, or fetching by hand: they
 * are best read in long streams. */
static bool has_few_pixels(const convrig_problem *problem)
{
    return problem->n * problem->p * problem->q <= FEW_PIXELS;
}

/* Whole blocks of channels where they fit, so that a slice's taps share their inputs. */
static int64_t slice_steps_for(const direct_plan *plan, cache_sizes caches)
{
    const convrig_problem *problem = &plan->problem;
    int64_t taps = problem->r * problem->s, width = plan->panel_vectors * plan->kernels->lanes;
    int64_t step_bytes = step_terms(problem) * width * (int64_t)sizeof(float);
    int64_t steps = clamp(caches.level1 / step_bytes, 1, DIRECT_MOST_STEPS);
    if (has_few_pixels(problem))
        steps = DIRECT_MOST_STEPS;
    if (steps < taps)
        return parts(taps, parts(taps, steps));
    int64_t blocks = convrig_blocks(plan->filter_terms / taps);
    int64_t slices = larger(parts(blocks, larger(steps / taps, 1)), 1);
    return parts(blocks, slices) * taps;
}

/* The cache lines that one more pixel adds to a slice's inputs. */
static int64_t lines_a_pixel(const direct_plan *plan)
{
    const convrig_problem *problem = &plan->problem;
    if (!(problem->needs & CONVRIG_F32))
        return plan->wide_stride / CONVRIG_C0;
    int64_t rows = problem->dilation_h > 1 ? problem->r : smaller(problem->stride_h, problem->r);
    return parts(plan->slice_steps, problem->r * problem->s) * rows * problem->stride_w;
}

static split split_for(const direct_plan *plan, cache_sizes caches, int threads)
{
    const convrig_problem *problem = &plan->problem;
    split_request request = {.pixels = problem->n * problem->p * problem->q,
                             .filters = problem->k,
                             .most_filters = problem->k,
                             .pixel_cost = problem->groups > 1 ? 0.25 : 1,
                             .block_cost = 6};
    int64_t lines = caches.level2 / 2 / CACHE_LINE;
    request.most_pixels = clamp(lines / lines_a_pixel(plan), LEAST_PIXELS, MOST_PIXELS);
    if (convrig_output_type(problem) != CONVRIG_F32)
        request.most_filters = 2 * caches.level2 / (request.most_pixels * (int64_t)sizeof(float));
    return split_choose(&request, threads);
}

/* Here the split's pixels are whole rows of one block. */
static split split_depthwise(const convrig_problem *problem, cache_sizes caches, int threads)
{
    int64_t rows = problem->n * convrig_blocks(problem->k) * problem->p;
    int64_t chunks = parts(rows * problem->q * CACHE_LINE, caches.level2 / 8);
    return (split){rows, smaller(round_up(chunks, threads), rows), problem->k, 1};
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
    int64_t pixels = split_most_pixels(&plan->cut), runs = smaller(pixels, most_runs(problem));
    scratch_layout layout = {0};
    layout.x_offsets = reserve(&layout, pixels, sizeof(int64_t));
    layout.y_offsets = reserve(&layout, pixels, sizeof(int64_t));
    layout.runs = reserve(&layout, runs, sizeof(pixel_run));
    layout.steps = reserve(&layout, runs * plan->slice_steps, sizeof(step));
    if (!(problem->needs & CONVRIG_F32)) {
        layout.wide_offsets = reserve(&layout, pixels, sizeof(int64_t));
        layout.wide_x = reserve(&layout, pixels * plan->wide_stride, sizeof(float));
    }
    if (convrig_output_type(problem) != CONVRIG_F32) {
        layout.sum_offsets = reserve(&layout, pixels, sizeof(int64_t));
        layout.sums = reserve(&layout, pixels * split_most_blocks(&plan->cut), CACHE_LINE);
    }
    return layout;
}

/* By where each tensor stays from one call to the next. */
static void choose_fetching(direct_plan *plan, cache_sizes caches, int threads)
{
    const convrig_problem *problem = &plan->problem;
    int64_t x = problem->n * convrig_blocks(problem->c) * problem->h * problem->w * CACHE_LINE;
    int64_t y = problem->n * convrig_blocks(problem->k) * problem->p * problem->q * CACHE_LINE;
    int64_t w = problem->k * plan->filter_terms * (int64_t)sizeof(float);
    bool f32_output = convrig_output_type(problem) == CONVRIG_F32;
    bool one_slice = plan->depthwise ||
                     convrig_blocks(problem->c) * problem->r * problem->s <= plan->slice_steps;
    plan->stream = f32_output && one_slice && y > caches.last / 4 && x + y > caches.last / 2;
    plan->fetch_x = x > threads * caches.level2;
    plan->fetch_y = f32_output && !plan->stream && y > caches.last / 8;
    plan->fetch_w = w > caches.level2 / 2 && !has_few_pixels(problem);
}

direct_plan direct_plan_for(const convrig_problem *problem, const kernel_set *kernels,
                            cache_sizes caches, int threads)
{
    direct_plan plan = {.problem = *problem, .kernels = kernels};
    int block_vectors = CONVRIG_C0 / kernels->lanes;
    plan.depthwise =
        problem->groups > 1 && problem->groups == problem->c && problem->c == problem->k;
    plan.panel_vectors = plan.depthwise ? block_vectors : kernels->panel_vectors;
    plan.filter_terms = most_channels(&plan) * problem->r * problem->s;
    plan.slice_steps = slice_steps_for(&plan, caches);
    choose_fetching(&plan, caches, threads);
    /* A streamed line must be written whole. */
    if (plan.stream)
        plan.panel_vectors -= plan.panel_vectors % block_vectors;
    /* An odd number of lines spreads the pixels over the cache's sets. */
    plan.wide_stride =
        ((convrig_blocks(plan.slice_steps * step_terms(problem)) + 1) | 1) * CONVRIG_C0;
    plan.pointwise = problem->r * problem->s == 1 && problem->stride_h * problem->stride_w == 1 &&
                     problem->h == problem->p && problem->w == problem->q;
    plan.cut = plan.depthwise ? split_depthwise(problem, caches, threads)
                              : split_for(&plan, caches, threads);
    plan.threads = (int)smaller(threads, split_items(&plan.cut));
    if (!plan.depthwise)
        plan.scratch = scratch_for(&plan);
    return plan;
}
