/* Transforms the filters, in f64, and packs them. */
#include "common/mirror.h"
#include "common/parallel.h"
#include "winograd/plan.h"

enum { MAX_WIDTH = MAX_PANEL_VECTORS * CONVRIG_C0 };

typedef struct {
    const winograd_plan *plan;
    const convrig_call *call;
    convrig_problem plain; /* whose weights they are */
    double down[MAX_POINTS][MAX_POINTS], across[MAX_POINTS][MAX_POINTS]; /* [point][tap] */
} packing;

/* A tap's weight for each filter of a panel. It is zero past the filter's end, and in other groups.
 */
static void load_tap(const packing *job, const panel *of, int64_t channel, filter_tap at,
                     double *out)
{
    const pass *shape = &job->plan->shape;
    const int64_t channels = shape->channels / shape->groups,
                  filters = shape->filters / shape->groups;
    memset(out, 0, (size_t)of->width * sizeof *out);
    if (at.r >= shape->down.taps || at.s >= shape->across.taps)
        return;
    const filter_tap tap =
        pass_tap(shape, (at.t * shape->down.taps + at.r) * shape->across.taps + at.s);
    int64_t first = channel / channels * filters, end = min(of->filters.end, first + filters);
    for (int64_t k = max(of->filters.begin, first); k < end; k++)
        out[k - of->filters.begin] =
            convrig_load(convrig_input_type(&job->plain), job->call->w,
                         pass_weight_offset(&job->plain, k, channel % channels, tap));
}

/* One channel of one phase, transformed across: [row of taps][point][filter]. */
typedef double half_transformed[MAX_POINTS][MAX_POINTS][MAX_WIDTH];

static void transform_across(const packing *job, const panel *of, int64_t channel, int64_t phase,
                             half_transformed half)
{
    const tile_shape *tile = &job->plan->tile;
    const filter_tap first = phase_of(tile, phase);
    for (int64_t r = 0; r < tile->down.taps; r++) {
        memset(half[r], 0, sizeof half[r]);
        for (int64_t s = 0; s < tile->across.taps; s++) {
            double weights[MAX_WIDTH];
            load_tap(job, of, channel,
                     (filter_tap){first.t, first.r + r * tile->down.phases,
                                  first.s + s * tile->across.phases},
                     weights);
            for (int point = 0; point < tile->across.points; point++)
                for (int64_t f = 0; f < of->width; f++)
                    half[r][point][f] += job->across[point][s] * weights[f];
        }
    }
}

static void transform_down(const packing *job, half_transformed half, int point, int64_t width,
                           float *out)
{
    const tile_shape *tile = &job->plan->tile;
    double sums[MAX_WIDTH] = {0};
    for (int64_t r = 0; r < tile->down.taps; r++) {
        double factor = job->down[point / tile->across.points][r];
        for (int64_t f = 0; f < width; f++)
            sums[f] += factor * half[r][point % tile->across.points][f];
    }
    for (int64_t f = 0; f < width; f++)
        out[f] = (float)sums[f];
}

static void pack_piece(const packing *job, const strip *in, const piece *at, int64_t phase)
{
    const winograd_plan *plan = job->plan;
    const int64_t channels = plan->shape.channels, width = at->of.width;
    for (int64_t c = at->channels.begin; c < at->channels.end; c++) {
        half_transformed half;
        transform_across(job, &at->of, c % channels, phase + c / channels, half);
        float *row = plan->weights + in->w + at->w + (c - at->channels.begin) * width;
        for (int i = 0; i < plan->product_count; i++)
            if (plan->products[i].phase == phase)
                transform_down(job, half, plan->products[i].point, width,
                               row + i * in->product_floats);
    }
}

static void pack_strip(const void *context, int64_t index, int thread)
{
    (void)thread;
    const packing *job = context;
    const strip *in = &job->plan->strips[index];
    for (int64_t i = in->pieces.begin; i < in->pieces.end; i++)
        for (int64_t phase = 0; phase < job->plan->phases; phase++)
            pack_piece(job, in, &job->plan->pieces[i], phase);
}

void winograd_pack(const winograd_plan *plan, const convrig_call *call)
{
    packing job = {plan, call, plain_problem(call->problem)};
    for (int point = 0; point < MAX_POINTS; point++)
        for (int tap = 0; tap < MAX_POINTS; tap++) {
            job.down[point][tap] =
                axis_tap_factor(&plan->tile.down, point % plan->tile.down.points, tap);
            job.across[point][tap] =
                axis_tap_factor(&plan->tile.across, point % plan->tile.across.points, tap);
        }
    run_items(pack_strip, &job, plan->strip_count, plan->threads);
    for (int64_t k = 0; k < plan->shape.filters; k++) {
        plan->scale[k] = call->scale ? ((const float *)call->scale)[k] : 1;
        plan->bias[k] =
            call->bias ? convrig_load(convrig_input_type(call->problem), call->bias, k) : 0;
    }
}
