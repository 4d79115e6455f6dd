/* The micro-kernel. A tile is a few pixels by a panel of filters, and its sums stay in registers:
 * each term loads a row of weights, and multiplies it by one input of each pixel. */
#ifndef CPU_KERNELS_TILE_H
#define CPU_KERNELS_TILE_H

#ifdef NEON
#include "kernels/tile_by_lane.h"
#else
#include "kernels/tile_by_broadcast.h"
#endif

SPECIALISED void prefetch_inputs(form is, const tile *at, int64_t bytes)
{
    FOR_EACH_PIXEL (i)
        if (!is.adjacent || i * BLOCK_TERMS % CONVRIG_C0 == 0)
            __builtin_prefetch(input_of(is, at, i, bytes));
}

SPECIALISED void start_from_bias(form is, tile *at, const float *bias)
{
    FOR_EACH_PIXEL (i)
        FOR_EACH_VECTOR (v)
            at->sums[i][v] = load(bias + v * LANES);
}

/* Pixel i's outputs are at y[v] + y_offsets[i]. */
SPECIALISED void start_sums(form is, tile *at, const product *job, float *const *y,
                            const int64_t *y_offsets)
{
    if (!job->adds) {
        start_from_bias(is, at, job->bias);
        return;
    }
    FOR_EACH_PIXEL (i)
        FOR_EACH_VECTOR (v) {
            vector_bits sum = (vector_bits)load(y[v] + y_offsets[i]);
            at->sums[i][v] =
                (vector)(IS_INTEGER ? sum + (vector_bits)load(job->bias + v * LANES) : sum);
        }
}

/* Zeroes the lanes past the last filter, in the sums and in the vectors of y that follow them. */
SPECIALISED void clear_pad_lanes(form is, tile *at, const product *job, float *last,
                                 const int64_t *y_offsets)
{
    const int pad_vectors = job->pad_lanes / LANES, filters = LANES - job->pad_lanes % LANES;
    FOR_EACH_PIXEL (i)
        at->sums[i][is.vectors - 1] = keep_lanes(at->sums[i][is.vectors - 1], filters);
    for (int v = 1; v < BLOCK_VECTORS && v <= pad_vectors; v++)
        FOR_EACH_PIXEL (i)
            if (job->stream)
                stream(last + v * LANES + y_offsets[i], (vector){0});
            else
                store(last + v * LANES + y_offsets[i], (vector){0});
}

SPECIALISED void write_sums(form is, tile *at, const product *job, float *const *blocks,
                            const int64_t *y_offsets)
{
    if (__builtin_expect(job->relu, 0)) {
        FOR_EACH_PIXEL (i)
            FOR_EACH_VECTOR (v)
                at->sums[i][v] = rectify_sum(at->sums[i][v]);
    }
    if (__builtin_expect(job->pad_lanes, 0))
        clear_pad_lanes(is, at, job, blocks[is.vectors - 1], y_offsets);
    /* Copied, since a vector's store may alias anything. */
    float *y[MAX_PANEL_VECTORS];
    FOR_EACH_VECTOR (v)
        y[v] = blocks[v];
    if (FORMAT == TERMS_BF16_PAIRS && job->to_bf16) {
        FOR_EACH_PIXEL (i) {
            int64_t offset = y_offsets[i];
            FOR_EACH_VECTOR (v)
                store_flushed_bf16(y[v] + offset, at->sums[i][v]);
        }
    } else if (__builtin_expect(job->stream, 0)) {
        FOR_EACH_PIXEL (i) {
            int64_t offset = y_offsets[i];
            FOR_EACH_VECTOR (v)
                stream(y[v] + offset, at->sums[i][v]);
        }
    } else {
        FOR_EACH_PIXEL (i) {
            int64_t offset = y_offsets[i];
            FOR_EACH_VECTOR (v)
                store(y[v] + offset, at->sums[i][v]);
        }
    }
}

/* The tile starts at the job's pixel `first`. A short one repeats its last pixel. */
SPECIALISED void finish_sums(form is, const tile *at, const product *job, int64_t first)
{
    _Alignas(CACHE_LINE) float sums[SUM_REGISTERS * LANES];
    FOR_EACH_PIXEL (i)
        FOR_EACH_VECTOR (v)
            store(sums + (i * is.vectors + v) * LANES, at->sums[i][v]);
    job->finish(
        job, &(finished_tile){sums, job->y_offsets + first, min(is.pixels, job->pixels - first)});
}

SPECIALISED void prefetch_outputs(form is, float *const *y, const int64_t *y_offsets, int64_t ahead)
{
    UNROLLED
    for (int v = 0; v < is.vectors; v += BLOCK_VECTORS)
        FOR_EACH_PIXEL (i)
            __builtin_prefetch(bytes_after(y[v] + y_offsets[i], ahead));
}

/* For the tile `ahead` bytes on. */
SPECIALISED void prefetch_residual(form is, const product *job, float *const *y,
                                   const int64_t *y_offsets, int64_t ahead)
{
    const int64_t to_residual = job->fused ? job->fused->to_residual : 0;
    if (!to_residual)
        return;
    UNROLLED
    for (int v = 0; v < is.vectors; v += BLOCK_VECTORS)
        FOR_EACH_PIXEL (i)
            prefetch_far_ahead(bytes_after(y[v] + y_offsets[i], to_residual + ahead));
}

#endif
