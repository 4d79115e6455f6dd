#include "winograd/winograd.h"

#include "common/options.h"
#include "common/parallel.h"
#include "direct/planner.h"

#include <convrig/half.h>
#include <convrig/layout.h>

#include <stdlib.h>

enum { TAPS = 3, MIN_TILES = 20 };

/* A chunk's transformed inputs and sums should about fit level 2. Only half of them are in use at a
 * time. If too few tiles would fit, the chunk is sized for the last level instead, so that each
 * weight is loaded once for many tiles. */
static int64_t max_tiles(const convrig_problem *problem, cache_sizes caches)
{
    int64_t blocks = convrig_blocks(problem->c) + convrig_blocks(problem->k);
    int64_t tile_bytes = WINOGRAD_POINTS * blocks * CACHE_LINE;
    int64_t tiles = caches.level2 * 3 / 2 / tile_bytes;
    if (tiles < MIN_TILES)
        tiles = caches.last / 4 / tile_bytes;
    return clamp(tiles, MIN_TILES, WINOGRAD_MAX_TILES) / 4 * 4;
}

/* An odd number of cache lines, so that the 36 points do not fall into the same cache sets. */
static int64_t point_stride(int64_t blocks, int64_t tiles)
{
    return (blocks * tiles | 1) * CONVRIG_C0;
}

static convrig_status plan_layer(winograd_state *self, const convrig_call *call, isa set,
                                 convrig_plan *plan)
{
    const convrig_problem *problem = call->problem;
    cache_sizes caches = caches_for(call->options);
    convrig_problem pointwise = *problem;
    pointwise.r = pointwise.s = 1;
    *self = (winograd_state){.tiles_down = ceil_div(problem->p, WINOGRAD_OUTPUTS),
                             .tiles_across = ceil_div(problem->q, WINOGRAD_OUTPUTS)};
    plan_phases(
        &self->layer, &pointwise,
        &(plan_request){kernels_for(set), micro_kernel_for(set, CONVRIG_F32, 0), caches, 1});
    /* The sums are read again at once, so they are not streamed, and panels need not be whole cache
     * lines. */
    self->layer.stream = false;
    self->layer.panel_vectors = self->layer.micro->panel_vectors;
    split_request request = {.pixels = problem->n * self->tiles_down * self->tiles_across,
                             .max_pixels = max_tiles(problem, caches),
                             .filters = problem->k,
                             .max_filters = problem->k,
                             .pixel_cost = 2,
                             .block_cost = 12};
    self->cut = split_choose(&request, call->threads);
    self->threads = (int)min(call->threads, split_items(&self->cut));
    int64_t y_lines = problem->n * convrig_blocks(problem->k) * problem->p * problem->q;
    self->stream = y_lines * CACHE_LINE > caches.last / 2;

    int64_t tiles = split_max_pixels(&self->cut);
    int64_t filters = round_up(problem->k, CONVRIG_C0);
    self->input_stride = point_stride(convrig_blocks(problem->c), tiles);
    self->sum_stride = point_stride(split_max_blocks(&self->cut), tiles);
    self->weight_stride = filters * problem->c;
    self->thread_floats = WINOGRAD_POINTS * (self->input_stride + self->sum_stride);

    self->prefetch_points = self->thread_floats * (int64_t)sizeof(float) > caches.level2;

    int64_t weight_floats = WINOGRAD_POINTS * self->weight_stride;
    if (weight_floats <= MAX_PACKED_FLOATS)
        self->weights = allocate_packed((size_t)(weight_floats + filters) * sizeof(float));
    if (!self->weights)
        return plan_note(plan, CONVRIG_UNSUPPORTED,
                         "its transformed weights would exceed 1 GiB, or the memory");
    self->bias = self->weights + weight_floats;
    plan->workspace_bytes = (size_t)(self->threads * self->thread_floats) * sizeof(float);
    plan->math = CONVRIG_MATH_TRANSFORM;
    return plan_note(plan, CONVRIG_OK, "F(4x4, 3x3), %s; %ld chunks of %ld tiles by %ld spans%s",
                     isa_name(set), (long)self->cut.chunks, (long)tiles, (long)self->cut.spans,
                     self->stream ? ", streamed" : "");
}

/* Evaluates the filter's polynomial at each point, and divides by the product of that point's
 * distances to the others. */
static void to_points(const double *taps, int64_t in_step, double *points, int64_t out_step)
{
    double a = taps[0], b = taps[in_step], c = taps[2 * in_step];
    points[0] = a / 4;
    points[out_step] = (a + b + c) * (-1.0 / 6);
    points[2 * out_step] = (a - b + c) * (-1.0 / 6);
    points[3 * out_step] = (a + 2 * b + 4 * c) * (1.0 / 24);
    points[4 * out_step] = (a - 2 * b + 4 * c) * (1.0 / 24);
    points[5 * out_step] = c;
}

static void transform_filter(const convrig_call *call, int64_t k, int64_t c, double *points)
{
    double taps[TAPS * TAPS], half[WINOGRAD_INPUTS * TAPS];
    for (int tap = 0; tap < TAPS * TAPS; tap++)
        taps[tap] = convrig_load(convrig_input_type(call->problem), call->w,
                                 convrig_w_offset(call->problem, k, c, 0, tap));
    for (int s = 0; s < TAPS; s++)
        to_points(taps + s, TAPS, half + s, TAPS);
    for (int i = 0; i < WINOGRAD_INPUTS; i++)
        to_points(half + i * TAPS, 1, points + i * WINOGRAD_INPUTS, 1);
}

static void pack_row(const winograd_state *self, const convrig_call *call, const panel *shape,
                     int64_t c)
{
    /* Transform all the panel's filters before storing any, since the points lie far apart in
     * memory. */
    double points[MAX_PANEL_VECTORS * CONVRIG_C0][WINOGRAD_POINTS];
    for (int64_t f = 0; f < length(shape->filters); f++)
        transform_filter(call, shape->filters.begin + f, c, points[f]);
    float *row = self->weights + shape->filters.begin * call->problem->c + c * shape->width;
    for (int point = 0; point < WINOGRAD_POINTS; point++)
        for (int64_t f = 0; f < length(shape->filters); f++)
            row[point * self->weight_stride + f] = (float)points[f][point];
}

/* The items with the same span of filters each pack some of its channels. */
static void pack_item(const void *context, int64_t item, int thread)
{
    (void)thread;
    const winograd_job *job = context;
    const winograd_state *self = job->state;
    range filters = split_filters(&self->cut, item);
    range channels = partition(job->call->problem->c, self->cut.chunks, item / self->cut.spans);
    for (panel each = first_panel(&self->layer, filters); each.vectors;
         each = next_panel(&self->layer, filters, &each))
        for (int64_t c = channels.begin; c < channels.end; c++)
            pack_row(self, job->call, &each, c);
}

static void pack_weights(const void *state, const convrig_call *call)
{
    const winograd_state *self = state;
    run_items(pack_item, &(winograd_job){self, call}, split_items(&self->cut), self->threads);
    for (int64_t k = 0; call->bias && k < call->problem->k; k++)
        self->bias[k] = convrig_load(convrig_input_type(call->problem), call->bias, k);
}

static void release(void *state)
{
    free(((winograd_state *)state)->weights);
    free(state);
}

bool winograd_pays(const convrig_call *call)
{
    return call->problem->c >= 8 || option_is_set(call->options, "transform=always");
}

static convrig_status prepare(const convrig_call *call, isa set, int variant, convrig_plan *plan)
{
    (void)variant;
    const convrig_problem *problem = call->problem;
    if (problem->r != 3 || problem->s != 3 || problem->stride_h * problem->stride_w > 1 ||
        problem->dilation_h * problem->dilation_w > 1 || !winograd_pays(call))
        return CONVRIG_UNSUPPORTED;
    winograd_state *self = plan->state = calloc(1, sizeof *self);
    if (!self)
        return plan_note(plan, CONVRIG_ERROR, "out of memory");
    convrig_status status = plan_layer(self, call, set, plan);
    if (status != CONVRIG_OK)
        release(self);
    return status;
}

const method winograd_method = {CONVRIG_F32 | CONVRIG_F16 | CONVRIG_BF16 | CONVRIG_FORWARD |
                                    CONVRIG_BIAS | CONVRIG_RELU | CONVRIG_F32_OUTPUT,
                                1,
                                prepare,
                                pack_weights,
                                winograd_run,
                                release};
