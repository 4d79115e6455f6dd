/* Backward weights: dy times patches. When several tiles add to the same part of dw, each leaves
 * its partial sums in the workspace. Those are then added in a fixed order. */
#include "im2col/im2col.h"

#include "common/parallel.h"
#include "im2col/sgemm.h"

#include <convrig/half.h>

static int64_t patch_stride(const tiling *cut)
{
    return row_stride(cut->term_step + CONVRIG_C0);
}

static int64_t dy_stride(const tiling *cut)
{
    return row_stride(cut->filter_step + CONVRIG_C0);
}

/* Each term of a depthwise tile belongs to one filter, so one row holds the sums of all. */
static int64_t sum_stride(const tiling *cut)
{
    return cut->depthwise ? 0 : row_stride(cut->term_step);
}

static int64_t sum_floats(const tiling *cut)
{
    return cut->depthwise ? cut->term_step : cut->filter_step * sum_stride(cut);
}

int64_t gradient_thread_floats(const tiling *cut)
{
    return cut->pixel_step * (patch_stride(cut) + dy_stride(cut)) +
           (cut->pixel_tiles == 1 ? sum_floats(cut) : 0);
}

int64_t gradient_shared_floats(const tiling *cut)
{
    return cut->pixel_tiles == 1 ? 0 : tiling_count(cut) * sum_floats(cut);
}

static float *shared_sums(const im2col_job *job, int64_t item)
{
    return (float *)job->call->workspace + job->state->threads * job->state->thread_floats +
           item * sum_floats(&job->state->passes->cut);
}

/* Writes `count` channels of filter k under one tap, and the pad lanes and pad filters after
 * them. */
static void write_channels(const im2col_job *job, int64_t k, int64_t channel, filter_tap tap,
                           const float *values, int64_t count)
{
    static const float zeros[CONVRIG_C0];
    const convrig_problem *problem = job->call->problem;
    uint64_t type = convrig_output_type(problem);
    int64_t channels = problem->c / problem->groups;
    int64_t pad_filters = k + 1 == problem->k ? round_up(problem->k, CONVRIG_C0) - problem->k : 0;
    for (int64_t end = channel + count, lanes; channel < end; channel += lanes, values += lanes) {
        int64_t room = CONVRIG_C0 - channel % CONVRIG_C0;
        lanes = min(room, end - channel);
        int64_t pads = channel + lanes == channels ? room - lanes : 0;
        int64_t offset = convrig_w_offset_3d(problem, k, channel, tap.t, tap.r, tap.s);
        job->state->copies->narrow(type, job->call->w, offset, values, lanes);
        if (pads)
            job->state->copies->narrow(type, job->call->w, offset + lanes, zeros, pads);
        for (int64_t i = 1; i <= pad_filters; i++)
            job->state->copies->narrow(type, job->call->w, offset + i * CONVRIG_C0, zeros,
                                       lanes + pads);
    }
}

/* `filters` is a range within the tile's filters. */
static void write_filters(const im2col_job *job, const tile *at, range filters, const float *sums)
{
    const tiling *cut = &job->state->passes->cut;
    for (int64_t tap = at->terms.begin / cut->channels; tap * cut->channels < at->terms.end;
         tap++) {
        const filter_tap place = pass_tap(&cut->shape, tap);
        for (int64_t k = filters.begin, channel; k < filters.end; k++) {
            range own = own_terms(cut, at, k, tap, &channel);
            const float *row = sums + (k - at->filters.begin) * sum_stride(cut);
            if (length(own) > 0)
                write_channels(job, k, channel, place, row + (own.begin - at->terms.begin),
                               length(own));
        }
    }
}

static void run_tile(const void *context, int64_t item, int thread)
{
    const im2col_job *job = context;
    const im2col_state *state = job->state;
    const tiling *cut = &state->passes->cut;
    const tile at = tiling_at(cut, item);
    const pass over_dy = pass_over_dy(job->call->problem);
    uint64_t type = convrig_input_type(job->call->problem);
    int64_t filters = cut->depthwise ? CONVRIG_C0 : length(at.filters), terms = length(at.terms);

    matrix patches = {(float *)job->call->workspace + thread * state->thread_floats,
                      patch_stride(cut)};
    matrix dy = {patches.data + cut->pixel_step * patches.stride, dy_stride(cut)};
    matrix sums = {cut->pixel_tiles > 1 ? shared_sums(job, item)
                                        : dy.data + cut->pixel_step * dy.stride,
                   sum_stride(cut)};
    memset(sums.data, 0, (size_t)sum_floats(cut) * sizeof(float));
    int64_t steps = ceil_div(length(at.pixels), cut->pixel_step);
    for (int64_t i = 0; i < steps; i++) {
        range part = partition(length(at.pixels), steps, i);
        range pixels = {at.pixels.begin + part.begin, at.pixels.begin + part.end};
        state->copies->gather(&(patch_source){&cut->shape, type, job->call->x, at.first_channel,
                                              cut->channels, pixels, at.terms},
                              patches);
        state->copies->gather(
            &(patch_source){
                &over_dy, type, job->call->y, at.filters.begin, filters, pixels, {0, filters}},
            dy);
        if (cut->depthwise)
            state->copies->sum_over_pixels(length(pixels), terms, patches, dy, sums.data);
        else
            sgemm(SGEMM_ADDS_TRANSPOSED, filters, terms, length(pixels), dy, patches, sums);
    }
    if (cut->pixel_tiles == 1)
        write_filters(job, &at, at.filters, sums.data);
}

/* Adds up the partial sums of one part of dw. Each tile that contributed adds some of the rows. */
static void add_partial_sums(const void *context, int64_t item, int thread)
{
    (void)thread;
    const im2col_job *job = context;
    const tiling *cut = &job->state->passes->cut;
    const tile at = tiling_at(cut, item);
    int64_t turn = item % cut->pixel_tiles;
    range rows = partition(cut->depthwise ? 1 : length(at.filters), cut->pixel_tiles, turn);
    int64_t row = cut->depthwise ? cut->term_step : sum_stride(cut);
    float *sums = shared_sums(job, item - turn);
    for (int64_t other = 1; other < cut->pixel_tiles; other++) {
        const float *more = shared_sums(job, item - turn + other);
        for (int64_t i = rows.begin * row; i < rows.end * row; i++)
            sums[i] += more[i];
    }
    range filters = {at.filters.begin + rows.begin, at.filters.begin + rows.end};
    if (length(rows) > 0)
        write_filters(job, &at, cut->depthwise ? at.filters : filters, sums);
}

void gradient_run(const im2col_job *job)
{
    run_items(run_tile, job, job->state->items, job->state->threads);
    if (job->state->passes->cut.pixel_tiles > 1)
        run_items(add_partial_sums, job, job->state->items, job->state->threads);
}
