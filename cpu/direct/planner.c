#include "direct/planner.h"

#include "common/axis.h"
#include "common/parallel.h"
#include "direct/fold.h"
#include "direct/phases.h"
#include "direct/pieces.h"
#include "direct/scratch.h"

#include <convrig/epilogue.h>
#include <convrig/half.h>
#include <convrig/layout.h>

#include <math.h>

/* Counts of pixels. */
enum { FEW_PIXELS = 12, WHOLE_TILES = 12, MIN_PIXELS = 24, MAX_PIXELS = 1024 };
/* Counts of terms. With a short sum, storing y takes longer than the products. */
enum { SHORT_SUM = 64, LONG_SUM = 128, MAX_SLICE_TERMS = 1024, MAX_COMPACT_TERMS = 8192 };
/* A part with fewer products than this is not worth moving to another core. */
enum { MIN_PART = 1000000 };

static int64_t max_channels(const direct_plan *plan)
{
    int64_t most = 1, lanes = plan->kernels->lanes, k = plan->problem.k;
    for (int64_t first = 0; first < k; first += lanes)
        most = max(most, length(first_panel(plan, (range){first, min(first + lanes, k)}).channels));
    return most;
}

static bool is_pointwise(const direct_plan *plan)
{
    const convrig_problem *problem = &plan->problem;
    int64_t lanes = block_lanes(convrig_output_type(problem));
    return problem->r * problem->s == 1 && problem->stride_h * problem->stride_w == 1 &&
           !(problem->pad_top | problem->pad_left | problem->pad_bottom | problem->pad_right) &&
           plan->y.pixel == lanes && plan->y.row == problem->q * lanes;
}

static convrig_problem in_one_row(convrig_problem problem)
{
    problem.w = problem.q = problem.h * problem.w;
    problem.h = problem.p = 1;
    return problem;
}

static input_place inputs_for(const direct_plan *plan)
{
    const convrig_problem *problem = &plan->problem;
    bool taps_adjoin = problem->s > 1 && problem->dilation_h * problem->dilation_w == 1 &&
                       problem->stride_h <= problem->r && problem->stride_w <= problem->s;
    if (problem->c < COMPACT_CHANNELS && problem->groups == 1 && taps_adjoin &&
        problem->c * problem->t * problem->r * problem->s <= MAX_COMPACT_TERMS)
        return INPUTS_COMPACT;
    return widens_inputs(plan) ? INPUTS_WIDENED : INPUTS_IN_PLACE;
}

/* With so few pixels, the weights are reused too little to be worth keeping in level 1 or
 * prefetching. Reading them in long streams is faster. */
static bool has_few_pixels(const convrig_problem *problem)
{
    return output_pixels(problem) <= FEW_PIXELS;
}

/* If over a fifth of the outputs touch padding, the runs at the border are too short to fill tiles.
 * A slice of a single tap avoids that, since it has only one run to multiply. */
static bool is_much_border(const convrig_problem *problem)
{
    int64_t inside =
        length(outputs_inside(height_of(problem))) * length(outputs_inside(width_of(problem)));
    return inside * 5 < problem->p * problem->q * 4;
}

/* Cuts `total` evenly into the fewest pieces no longer than `most`, and returns their length. */
static int64_t even_piece(int64_t total, int64_t most)
{
    return ceil_div(total, ceil_div(total, max(most, 1)));
}

/* Each output's first input must start a term, so a pixel may get empty channels. */
static void lay_out_compact(direct_plan *plan)
{
    const convrig_problem *problem = &plan->problem;
    plan->compact_channels = problem->c;
    while (problem->stride_w * plan->compact_channels % plan->micro->term_values)
        plan->compact_channels++;
    plan->compact_row_terms =
        ceil_div(problem->s * plan->compact_channels, plan->micro->term_values);
    plan->filter_terms = plan->compact_row_terms * problem->r * problem->t;
    plan->slice_channels = plan->micro->block_terms;
    plan->slice_rows = problem->r;
    plan->slice_columns = problem->s;
    plan->one_slice = true;
}

static bool has_one_slice(const direct_plan *plan)
{
    int64_t lanes = plan->kernels->lanes, k = plan->problem.k;
    for (int64_t first = 0; first < k; first += lanes) {
        const range channels = first_panel(plan, (range){first, min(first + lanes, k)}).channels;
        const slice only = first_slice(plan, channels);
        if (length(next_slice(plan, channels, &only).terms))
            return false;
    }
    return true;
}

void plan_slices(direct_plan *plan, const plan_request *asked)
{
    const convrig_problem *problem = &plan->problem;
    const int64_t channels = max_channels(plan), block = plan->micro->block_terms;
    plan->filter_terms = channels * problem->t * problem->r * problem->s;
    int64_t row_bytes = plan->panel_vectors * plan->kernels->lanes * (int64_t)sizeof(float);
    int64_t terms = min(asked->caches.level1 / row_bytes, MAX_SLICE_TERMS);
    if (has_few_pixels(problem))
        terms = MAX_SLICE_TERMS;
    plan->long_slices = asked->long_slices && plan->inputs == INPUTS_IN_PLACE;
    if (plan->long_slices)
        terms = asked->caches.level2 / 3 / row_bytes;
    int64_t taps = terms / min(channels, block);
    if (channels >= LONG_SUM && is_much_border(problem) && !plan->long_slices)
        taps = 1;
    plan->slice_columns = even_piece(problem->s, taps);
    plan->slice_rows = even_piece(problem->r, taps / problem->s);
    int64_t blocks = terms / (plan->slice_rows * plan->slice_columns * block);
    plan->slice_channels = even_piece(ceil_div(channels, block), blocks) * block;
    plan->one_slice = has_one_slice(plan);
}

/* The bytes that one more pixel adds to a slice's inputs. */
static int64_t bytes_a_pixel(const direct_plan *plan)
{
    const convrig_problem *problem = &plan->problem;
    if (plan->inputs == INPUTS_WIDENED)
        return widened_lines(plan) * CACHE_LINE;
    int64_t rows = problem->dilation_h > 1 ? plan->slice_rows : min(problem->stride_h, problem->r);
    int64_t bytes = plan->slice_channels * (int64_t)sizeof(float) * rows * problem->stride_w;
    /* Where the filter's depths overlap, they stay for the next chunk while its own arrive. */
    if (plan->inputs == INPUTS_COMPACT && problem->t > problem->stride_d)
        bytes *= problem->t + problem->stride_d;
    /* In a small image the compact copy may hold each pixel's terms separately. */
    return plan->inputs == INPUTS_COMPACT ? max(bytes, plan->filter_terms) : bytes;
}

static int64_t max_pixels(const direct_plan *plan, const plan_request *asked)
{
    int64_t share = asked->other_chunks ? 8 : plan->long_slices ? 3 : 2;
    return clamp(asked->caches.level2 / share / bytes_a_pixel(plan), MIN_PIXELS,
                 MAX_PIXELS / (asked->other_chunks ? 4 : 1));
}

/* The first phase has the most outputs. */
static split split_for(const direct_plan *plans, int64_t phases, const plan_request *asked)
{
    const convrig_problem *problem = &plans->problem;
    split_request request = {.pixels = output_pixels(problem),
                             .max_pixels = MAX_PIXELS,
                             .filters = problem->k,
                             .max_filters = problem->k,
                             .pixel_cost = problem->groups > 1 ? 0.25 : 1,
                             .block_cost = 6};
    bool staged = false;
    for (int64_t i = 0; i < phases; i++) {
        request.max_pixels = min(request.max_pixels, max_pixels(&plans[i], asked));
        staged |= plans[i].staged;
    }
    if (staged)
        request.max_filters =
            2 * asked->caches.level2 / (request.max_pixels * (int64_t)sizeof(float));
    return split_choose(&request, asked->threads);
}

/* A compact layer does little with each input, so it should find them in level 2 when the filter's
 * other depths come to them. They stay there only if the chunks go through the depth first. */
static void choose_order(direct_plan *plan, cache_sizes caches)
{
    const convrig_problem *problem = &plan->problem;
    int64_t images = output_images(problem);
    int64_t window = problem->t * problem->h * problem->w * CACHE_LINE;
    plan->depth_first = plan->inputs == INPUTS_COMPACT && problem->t > problem->stride_d &&
                        window > caches.level2 / 2 && plan->cut.chunks > images;
    if (plan->depth_first)
        plan->cut.chunks = round_up(plan->cut.chunks, images);
}

/* Filters are cut only at pairs of panels, so that the packed panels and the blocks stay whole.
 * `terms` counts those of all phases. */
static taper taper_for(const direct_plan *plan, int64_t terms)
{
    int64_t pixels = split_max_pixels(&plan->cut);
    int64_t filters = split_max_blocks(&plan->cut) * CONVRIG_C0;
    int64_t pair = 2 * plan->panel_vectors * plan->kernels->lanes;
    bool by_filters = plan->problem.groups == 1 && filters / pair > pixels / (2 * MIN_PIXELS);
    taper made = {0, by_filters, by_filters ? pair : WHOLE_TILES};
    double products = (double)pixels * (double)filters * (double)terms;
    double max_parts =
        fmin((double)(by_filters ? filters : pixels) / (double)made.unit, products / MIN_PART);
    while (plan->threads > 1 && made.halvings < MAX_HALVINGS && 2 << made.halvings <= max_parts)
        made.halvings++;
    return made;
}

/* Chooses prefetching and streaming by which cache each tensor fits in between calls. */
static void choose_prefetching(direct_plan *plan, const convrig_problem *layer,
                               const plan_request *asked)
{
    const convrig_problem *problem = &plan->problem;
    const cache_sizes caches = asked->caches;
    const int64_t x = x_bytes(layer), y = y_bytes(layer), threads = asked->threads;
    int64_t w = layer->k * plan->filter_terms * (int64_t)sizeof(float) /
                (problem->t * problem->r * problem->s) * (layer->t * layer->r * layer->s);
    /* Folded sums reach y in a copy of their own, however long they are. */
    bool may_stream = convrig_type_size(convrig_output_type(layer)) == 4 &&
                      y > threads * caches.level2 &&
                      (plan->fold > 1 || (plan->one_slice && !plan->fused));
    bool short_sum = plan->fold > 1 || plan->filter_terms < SHORT_SUM;
    plan->stream =
        may_stream && (short_sum && outgrows_caches(x, y, caches)) != asked->other_stores;
    /* When a slice's taps read overlapping inputs, few are new, and the hardware prefetcher keeps
     * up. */
    bool shares_inputs = plan->inputs == INPUTS_IN_PLACE && slice_taps(plan) > 1 &&
                         problem->stride_w * problem->dilation_h == 1;
    plan->prefetch_x = x > threads * caches.level2 && !shares_inputs;
    plan->prefetch_y = !plan->staged && !plan->stream &&
                       (y > caches.last / 8 ||
                        (layer->needs & CONVRIG_RESIDUAL && 2 * y > threads * caches.level2));
    plan->prefetch_w = w > caches.level2 / 2 && !has_few_pixels(problem);
}

/* A narrow y cannot hold a sum between slices. The bf16 kernel rounds into y itself, and the others
 * leave that to the epilogue. */
static void choose_finish(direct_plan *plan, const convrig_problem *layer)
{
    bool narrow = convrig_type_size(convrig_output_type(layer)) < 4;
    plan->staged = plan->fold > 1 || (narrow && !plan->one_slice);
    plan->fused = has_fused_steps(layer) ||
                  (narrow && (plan->staged || plan->micro->format != TERMS_BF16_PAIRS));
    if (plan->fused)
        plan->problem.needs &= ~CONVRIG_EPILOGUES;
}

/* All that does not depend on the other phases. */
static direct_plan start_plan(const convrig_problem *layer, int64_t index,
                              const plan_request *asked)
{
    const kernel_set *kernels = asked->kernels;
    int64_t fold = fold_for(layer, kernels->lanes);
    direct_plan plan = {.phase = phase_at(layer, fold, index),
                        .fold = fold,
                        .kernels = kernels,
                        .micro = asked->micro};
    int block_vectors = CONVRIG_C0 / kernels->lanes;
    plan.problem = phase_problem(layer, fold, &plan.phase);
    plan.y = phase_outputs(&plan.phase, convrig_output_type(layer));
    plan.inputs = inputs_for(&plan);
    plan.pointwise = is_pointwise(&plan);
    if (plan.pointwise)
        plan.problem = in_one_row(plan.problem);
    plan.panel_vectors = plan.micro->panel_vectors;
    if (plan.inputs == INPUTS_COMPACT)
        lay_out_compact(&plan);
    else
        plan_slices(&plan, asked);
    choose_finish(&plan, layer);
    choose_prefetching(&plan, layer, asked);
    /* A streamed line must be written whole. */
    plan.stream &= plan.panel_vectors >= block_vectors;
    if (plan.stream && !plan.staged)
        plan.panel_vectors -= plan.panel_vectors % block_vectors;
    return plan;
}

void plan_phases(direct_plan *plans, const convrig_problem *layer, const plan_request *request)
{
    int64_t phases = phase_count(layer, fold_for(layer, request->kernels->lanes));
    int64_t terms = 0, scratch_size = 0;
    for (int64_t i = 0; i < phases; i++) {
        plans[i] = start_plan(layer, i, request);
        terms += plans[i].filter_terms;
    }
    const split cut = split_for(plans, phases, request);
    for (direct_plan *plan = plans; plan < plans + phases; plan++) {
        plan->cut = cut;
        plan->cut.pixels = output_pixels(&plan->problem);
        if (phases == 1)
            choose_order(plan, request->caches);
        plan->threads = (int)min(request->threads, split_items(&plan->cut));
        plan->taper = taper_for(plan, terms);
        plan->scratch = scratch_for(plan);
        scratch_size = max(scratch_size, plan->scratch.size);
    }
    plans->scratch.size = scratch_size;
}
