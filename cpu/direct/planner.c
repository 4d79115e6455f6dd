#include "direct/planner.h"

#include "common/axis.h"
#include "common/parallel.h"
#include "direct/pieces.h"
#include "direct/scratch.h"

#include <convrig/half.h>
#include <convrig/layout.h>

#include <math.h>

/* Pixels. */
enum { FEW_PIXELS = 12, WHOLE_TILES = 12, LEAST_PIXELS = 24, MOST_PIXELS = 1024 };
/* Terms. Under a short sum the stores of y take longer than the products. */
enum { SHORT_SUM = 64, LONG_SUM = 128, MOST_SLICE_TERMS = 1024, MOST_COMPACT_TERMS = 8192 };
/* Products. Another core gains nothing by taking over fewer. */
enum { LEAST_PART = 1000000 };

static int64_t most_channels(const direct_plan *plan)
{
    int64_t most = 1, lanes = plan->kernels->lanes, k = plan->problem.k;
    for (int64_t first = 0; first < k && !plan->depthwise; first += lanes)
        most = larger(
            most, length(first_panel(plan, (range){first, smaller(first + lanes, k)}).channels));
    return most;
}

static bool is_pointwise(const convrig_problem *problem)
{
    return problem->r * problem->s == 1 && problem->stride_h * problem->stride_w == 1 &&
           problem->h == problem->p && problem->w == problem->q;
}

static convrig_problem in_one_row(convrig_problem problem)
{
    problem.w = problem.q = problem.h * problem.w;
    problem.h = problem.p = 1;
    return problem;
}

static input_place inputs_for(const convrig_problem *problem)
{
    bool taps_adjoin = problem->s > 1 && problem->dilation_h * problem->dilation_w == 1 &&
                       problem->stride_h <= problem->r && problem->stride_w <= problem->s;
    if (problem->c < COMPACT_CHANNELS && problem->groups == 1 && taps_adjoin &&
        problem->c * problem->r * problem->s <= MOST_COMPACT_TERMS)
        return INPUTS_COMPACT;
    return problem->needs & CONVRIG_F32 ? INPUTS_IN_PLACE : INPUTS_WIDENED;
}

/* The weights are then used too few times to be worth keeping in level 1, or fetching by hand: they
 * are best read in long streams. */
static bool has_few_pixels(const convrig_problem *problem)
{
    return problem->n * problem->p * problem->q <= FEW_PIXELS;
}

/* The runs at the border are then too short to fill tiles. Under a single tap there is one run. */
static bool is_much_border(const convrig_problem *problem)
{
    int64_t inside =
        length(outputs_inside(height_of(problem))) * length(outputs_inside(width_of(problem)));
    return inside * 5 < problem->p * problem->q * 4;
}

/* The length of equal pieces of `total`, none longer than `most`. */
static int64_t even_piece(int64_t total, int64_t most)
{
    return parts(total, parts(total, larger(most, 1)));
}

static void choose_slices(direct_plan *plan, cache_sizes caches)
{
    const convrig_problem *problem = &plan->problem;
    int64_t channels = plan->filter_terms / (problem->r * problem->s);
    int64_t row_bytes = plan->panel_vectors * plan->kernels->lanes * (int64_t)sizeof(float);
    int64_t terms = smaller(caches.level1 / row_bytes, MOST_SLICE_TERMS);
    if (has_few_pixels(problem))
        terms = MOST_SLICE_TERMS;
    int64_t taps = terms / smaller(channels, CONVRIG_C0);
    if (plan->inputs == INPUTS_COMPACT)
        taps = problem->r * problem->s;
    else if (channels >= LONG_SUM && is_much_border(problem))
        taps = 1;
    plan->slice_columns = even_piece(problem->s, taps);
    plan->slice_rows = even_piece(problem->r, taps / problem->s);
    int64_t blocks = terms / (plan->slice_rows * plan->slice_columns * CONVRIG_C0);
    plan->slice_channels = even_piece(convrig_blocks(channels), blocks) * CONVRIG_C0;
}

/* The cache lines that one more pixel adds to a slice's inputs. */
static int64_t lines_a_pixel(const direct_plan *plan)
{
    const convrig_problem *problem = &plan->problem;
    if (plan->inputs == INPUTS_WIDENED)
        return widened_lines(plan);
    int64_t rows =
        problem->dilation_h > 1 ? plan->slice_rows : smaller(problem->stride_h, problem->r);
    int64_t lines = plan->slice_channels / CONVRIG_C0 * rows * problem->stride_w;
    /* In small images a compact copy can come to hold each pixel's terms apart. */
    return plan->inputs == INPUTS_COMPACT ? larger(lines, plan->filter_terms / (4 * CONVRIG_C0))
                                          : lines;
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

/* Filters are cut at pairs of panels, which keeps the panels that were packed, and whole blocks. */
static taper taper_for(const direct_plan *plan)
{
    int64_t pixels = split_most_pixels(&plan->cut);
    int64_t filters = split_most_blocks(&plan->cut) * CONVRIG_C0;
    int64_t pair = 2 * plan->panel_vectors * plan->kernels->lanes;
    bool by_filters = plan->problem.groups == 1 && filters / pair > pixels / (2 * LEAST_PIXELS);
    taper made = {0, by_filters, by_filters ? pair : WHOLE_TILES};
    double products = (double)pixels * (double)filters * (double)plan->filter_terms;
    double most_parts =
        fmin((double)(by_filters ? filters : pixels) / (double)made.unit, products / LEAST_PART);
    while (plan->threads > 1 && made.halvings < MOST_HALVINGS && 2 << made.halvings <= most_parts)
        made.halvings++;
    return made;
}

/* By where each tensor stays from one call to the next. */
static void choose_fetching(direct_plan *plan, cache_sizes caches, int threads)
{
    const convrig_problem *problem = &plan->problem;
    int64_t x = problem->n * convrig_blocks(problem->c) * problem->h * problem->w * CACHE_LINE;
    int64_t y = problem->n * convrig_blocks(problem->k) * problem->p * problem->q * CACHE_LINE;
    int64_t w = problem->k * plan->filter_terms * (int64_t)sizeof(float);
    bool f32_output = convrig_output_type(problem) == CONVRIG_F32;
    bool one_slice =
        problem->c <= plan->slice_channels && problem->r * problem->s == slice_taps(plan);
    bool short_sum = plan->depthwise || (one_slice && plan->filter_terms < SHORT_SUM);
    plan->stream = f32_output && short_sum && y > caches.last / 4 && x + y > caches.last / 2;
    /* Where the taps of a slice share their inputs, few are new, and the processor finds those. */
    bool shares_inputs = plan->inputs == INPUTS_IN_PLACE && !plan->depthwise &&
                         slice_taps(plan) > 1 && problem->stride_w * problem->dilation_h == 1;
    plan->fetch_x = x > threads * caches.level2 && !shares_inputs;
    plan->fetch_y = f32_output && !plan->stream && y > caches.last / 8;
    plan->fetch_w = w > caches.level2 / 2 && !has_few_pixels(problem);
}

direct_plan direct_plan_for(const convrig_problem *whole, const kernel_set *kernels,
                            cache_sizes caches, int threads)
{
    direct_plan plan = {.kernels = kernels, .inputs = inputs_for(whole)};
    int block_vectors = CONVRIG_C0 / kernels->lanes;
    plan.depthwise = whole->groups > 1 && whole->groups == whole->c && whole->c == whole->k;
    plan.pointwise = is_pointwise(whole) && !plan.depthwise;
    plan.problem = plan.pointwise ? in_one_row(*whole) : *whole;
    plan.panel_vectors = plan.depthwise ? block_vectors : kernels->panel_vectors;
    plan.filter_terms = most_channels(&plan) * whole->r * whole->s;
    choose_slices(&plan, caches);
    choose_fetching(&plan, caches, threads);
    /* A streamed line must be written whole. */
    if (plan.stream)
        plan.panel_vectors -= plan.panel_vectors % block_vectors;
    plan.cut = plan.depthwise ? split_depthwise(whole, caches, threads)
                              : split_for(&plan, caches, threads);
    plan.threads = (int)smaller(threads, split_items(&plan.cut));
    if (!plan.depthwise) {
        plan.taper = taper_for(&plan);
        plan.scratch = scratch_for(&plan);
    }
    return plan;
}
