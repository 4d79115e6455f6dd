/* Forward and backward data: patches times weights. */
#include "im2col/im2col.h"

#include "common/parallel.h"
#include "im2col/sgemm.h"

#include <convrig/half.h>

static int64_t patch_stride(const tiling *cut)
{
    return row_stride(cut->term_step + CONVRIG_C0);
}

/* The last filters are read as a whole block wherever they start, so a row may need a spare
 * block. */
static int64_t sum_stride(const tiling *cut)
{
    return row_stride(cut->filter_step +
                      (cut->groups > 1 && cut->filters % CONVRIG_C0 ? CONVRIG_C0 : 0));
}

int64_t slide_weight_floats(const tiling *cut)
{
    return cut->terms * (cut->depthwise ? cut->groups : cut->shape.filters);
}

static bool sums_integers(const im2col_state *state)
{
    return state->plain.needs & (CONVRIG_S8 | CONVRIG_U8);
}

/* The sums of a step of integers are followed by the totals of all steps. */
static int64_t sum_floats(const im2col_state *state, const tiling *cut)
{
    return cut->pixel_step * sum_stride(cut) * (sums_integers(state) ? 2 : 1);
}

int64_t slide_thread_floats(const im2col_state *state, const tiling *cut)
{
    return cut->pixel_step * patch_stride(cut) + sum_floats(state, cut) +
           (state->weights ? 0 : cut->term_step * cut->filter_step);
}

/* A depthwise tile's weights are diagonal, and only the diagonal is stored. */
static int64_t weight_columns(const tiling *cut, const tile *at)
{
    return cut->depthwise ? 1 : length(at->filters);
}

/* Writes weights[term][filter] for a tile. Where groups are merged, a filter's weights for the
 * other groups' channels are zero. */
static void pack_tile(const im2col_job *job, const tiling *cut, const tile *at, float *out)
{
    const convrig_call *call = job->call;
    uint64_t type = convrig_weight_type(call->problem);
    int64_t columns = weight_columns(cut, at), channel;
    memset(out, 0, (size_t)(length(at->terms) * columns) * sizeof *out);
    for (int64_t tap = at->terms.begin / cut->channels; tap * cut->channels < at->terms.end;
         tap++) {
        const filter_tap place = pass_tap(&cut->shape, tap);
        for (int64_t k = at->filters.begin; k < at->filters.end; k++) {
            range own = own_terms(cut, at, k, tap, &channel);
            float *column = out + (k - at->filters.begin) % columns;
            for (int64_t term = own.begin; term < own.end; term++) {
                int64_t offset = pass_weight_offset(call->problem, k, channel++, place);
                column[(term - at->terms.begin) * columns] =
                    type & CONVRIG_8_BIT ? job->state->w_values[((const uint8_t *)call->w)[offset]]
                                         : convrig_load(type, call->w, offset);
            }
        }
    }
}

static float *packed_weights(const im2col_state *state, const tiled_pass *from, const tile *at)
{
    const tiling *cut = &from->cut;
    int64_t columns_before = cut->depthwise ? at->filters.begin / CONVRIG_C0 : at->filters.begin;
    return state->weights + from->first_weight + columns_before * cut->terms +
           at->terms.begin * weight_columns(cut, at);
}

static const tiled_pass *pass_of(const im2col_state *state, int64_t item)
{
    range among = {0, state->pass_count};
    while (length(among) > 1) {
        int64_t middle = (among.begin + among.end) / 2;
        *(state->passes[middle].first_item <= item ? &among.begin : &among.end) = middle;
    }
    return &state->passes[among.begin];
}

/* The tiles with the same filters each pack some of those filters' terms. */
static void pack_item(const void *context, int64_t item, int thread)
{
    (void)thread;
    const im2col_job *job = context;
    const tiled_pass *from = pass_of(job->state, item);
    int64_t index = item - from->first_item, sharers = from->cut.pixel_tiles;
    tile at = tiling_at(&from->cut, index);
    range blocks = partition(convrig_blocks(from->cut.terms), sharers, index % sharers);
    at.terms = (range){blocks.begin * CONVRIG_C0, min(blocks.end * CONVRIG_C0, from->cut.terms)};
    if (length(at.terms) > 0)
        pack_tile(job, &from->cut, &at, packed_weights(job->state, from, &at));
}

void slide_pack(const im2col_job *job)
{
    const convrig_call *call = job->call;
    if (job->state->weights)
        run_items(pack_item, job, job->state->items, job->state->threads);
    int64_t filters = job->state->passes->cut.shape.filters;
    for (int64_t k = 0; call->bias && !sums_integers(job->state) && k < filters; k++)
        job->state->bias[k] = convrig_load(convrig_bias_type(call->problem), call->bias, k);
    if (call->scale)
        memcpy(job->state->scale, call->scale, (size_t)filters * sizeof(float));
}

/* Totals are unsigned, so that one beyond s32 wraps as a processor's does. */
static void start_totals(const int32_t *bias, const tile *at, uint32_t *totals, int64_t stride)
{
    memset(totals, 0, (size_t)(length(at->pixels) * stride) * sizeof *totals);
    for (int64_t i = 0; bias && i < length(at->pixels); i++)
        memcpy(totals + i * stride, bias + at->filters.begin,
               (size_t)length(at->filters) * sizeof *bias);
}

static void move_to_totals(float *sums, uint32_t *totals, int64_t count)
{
    for (int64_t i = 0; i < count; i++) {
        totals[i] += (uint32_t)(int32_t)sums[i];
        sums[i] = 0;
    }
}

static void move_to_sums(uint64_t output_type, const uint32_t *totals, float *sums, int64_t count)
{
    if (output_type == CONVRIG_S32)
        memcpy(sums, totals, (size_t)count * sizeof *sums);
    else
        for (int64_t i = 0; i < count; i++)
            sums[i] = (float)(int32_t)totals[i];
}

static void run_tile(const void *context, int64_t item, int thread)
{
    const im2col_state *state = ((const im2col_job *)context)->state;
    const convrig_call *call = ((const im2col_job *)context)->call;
    const tiled_pass *from = pass_of(state, item);
    const tiling *cut = &from->cut;
    tile at = tiling_at(cut, item - from->first_item);
    bool forward = call->problem->needs & CONVRIG_FORWARD;
    int64_t pixels = length(at.pixels), filters = length(at.filters);

    matrix patches = {(float *)call->workspace + thread * state->thread_floats, patch_stride(cut)};
    matrix sums = {patches.data + cut->pixel_step * patches.stride, sum_stride(cut)};
    matrix weights = {sums.data + sum_floats(state, cut), filters};
    uint32_t *totals =
        sums_integers(state) ? (uint32_t *)(sums.data + cut->pixel_step * sums.stride) : NULL;
    if (totals)
        start_totals(call->bias, &at, totals, sums.stride);
    bool cleared = totals || cut->depthwise || !cut->terms;
    if (cleared)
        memset(sums.data, 0, (size_t)(pixels * sums.stride) * sizeof(float));
    for (int64_t first = 0; first < cut->terms; first += cut->term_step) {
        at.terms = (range){first, min(first + cut->term_step, cut->terms)};
        if (state->weights)
            weights.data = packed_weights(state, from, &at);
        else
            pack_tile(context, cut, &at, weights.data);
        patch_source source = {&cut->shape,
                               convrig_input_type(call->problem),
                               forward ? call->x : call->y,
                               at.first_channel,
                               cut->channels,
                               at.pixels,
                               at.terms,
                               state->x_values};
        state->copies->gather(&source, patches);
        if (cut->depthwise)
            state->copies->sum_over_taps(pixels, length(at.terms), patches, weights.data, sums);
        else
            sgemm(cleared || first ? SGEMM_ADDS : SGEMM_SETS, pixels, filters, length(at.terms),
                  patches, weights, sums);
        if (totals)
            move_to_totals(sums.data, totals, pixels * sums.stride);
    }
    sum_target target = {.shape = &cut->shape,
                         .type = convrig_output_type(call->problem),
                         .tensor = forward ? call->y : call->x,
                         .problem = call->problem,
                         .scale = state->scale,
                         .bias = state->bias,
                         .residual = call->residual,
                         .stream = state->stream};
    if (totals)
        move_to_sums(target.type, totals, sums.data, pixels * sums.stride);
    state->copies->scatter(&target, &at, sums);
}

void slide_run(const im2col_job *job)
{
    run_items(run_tile, job, job->state->items, job->state->threads);
}
