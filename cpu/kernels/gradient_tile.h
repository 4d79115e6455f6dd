/* The micro-kernel of the weight gradient. See gradient_tile. */
#ifndef CPU_KERNELS_GRADIENT_TILE_H
#define CPU_KERNELS_GRADIENT_TILE_H

#include "kernels/gradient.h"
#include "kernels/terms.h"

/* What is known when a shape is compiled. */
typedef struct {
    int vectors, factors;
    bool lanewise;
    uint64_t type;
} form;

#define FOR_EACH_VECTOR(v)                                                                         \
    UNROLLED                                                                                       \
    for (int(v) = 0; (v) < is.vectors; (v)++)
#define FOR_EACH_FACTOR(f)                                                                         \
    UNROLLED                                                                                       \
    for (int(f) = 0; (f) < is.factors; (f)++)

enum { MAX_LANEWISE_FACTORS = 4 };

/* The addresses for a run of so many pixels. With none left, it stays on the run's own line. */
SPECIALISED line_range next_prefetches(prefetch_queue *restrict queue, int32_t pixels,
                                       const void *own)
{
    line_range *lines = &queue->current;
    if (lines->next >= lines->end) {
        if (queue->waiting == queue->waiting_end)
            return (line_range){own};
        *lines = *queue->waiting++;
    }
    line_range taken = {lines->next, .step = queue->pace * lines->step / PACE_SCALE};
    lines->next = bytes_after(taken.next, taken.step * pixels);
    if (lines->next > lines->end)
        taken.step = (uint32_t)(lines->end - taken.next) / (uint32_t)pixels;
    return taken;
}

/* Of the ways to write this, these are the ones for which gcc moves no registers. */
SPECIALISED void add_product(vector *sums, int index, vector a, vector b)
{
    if (!IS_F32)
        sums[index] = add_products(a, b, sums[index]);
    else if (SUM_REGISTERS > 12)
        sums[index] += a * b;
    else
        sums[index] = in_register(index, multiply_add(a, b, sums[index]));
}

SPECIALISED void add_outer_product(form is, vector *sums, const gradient_tile *tile, int64_t at,
                                   const float *factors)
{
    vector row[OUTER_VECTORS];
    FOR_EACH_VECTOR (v)
        row[v] = load(bytes_after(tile->vectors[v], at));
    FOR_EACH_FACTOR (f) {
        if (IS_F32 && (is.vectors == 1 || MULTIPLIES_BY_LANE)) {
            FOR_EACH_VECTOR (v)
                sums[v * is.factors + f] =
                    broadcast_multiply_add(factors + f, row[v], sums[v * is.factors + f]);
            continue;
        }
        vector factor = broadcast_term(factors + f);
        FOR_EACH_VECTOR (v)
            add_product(sums, v * is.factors + f, factor, row[v]);
    }
}

SPECIALISED void add_lanewise_product(form is, vector *sums, const gradient_tile *tile, int64_t at,
                                      const float *factors, uint32_t taps)
{
    vector row[MAX_LANEWISE_FACTORS];
    FOR_EACH_FACTOR (f)
        row[f] = load(factors + f * LANES);
    FOR_EACH_VECTOR (v) {
        if (!(taps >> v & 1))
            continue;
        vector input = load_as(is.type, bytes_after(tile->vectors[v], at), 0);
        FOR_EACH_FACTOR (f)
            sums[v * is.factors + f] += input * row[f];
    }
}

SPECIALISED void add_run(form is, vector *sums, const gradient_tile *tile, const pixel_run *run,
                         bool all_taps)
{
    int64_t at = run->vectors;
    const float *factors = bytes_after(tile->factors, run->factors);
    int32_t left = run->pixels;
    line_range ahead = next_prefetches(tile->upcoming, left, factors);
    NOT_UNROLLED
    do {
        prefetch_far_ahead(ahead.next);
        ahead.next = bytes_after(ahead.next, ahead.step);
        KEEP_IN_REGISTER(at);
        if (!all_taps)
            READ_AGAIN();
        if (is.lanewise)
            add_lanewise_product(is, sums, tile, at, factors, all_taps ? ~0U : run->taps);
        else
            add_outer_product(is, sums, tile, at, factors);
        at += tile->vector_step;
        factors = bytes_after(factors, tile->factor_step);
    } while (--left);
}

typedef enum { PREFETCH_SUMS, STORE_SUMS, ADD_SUMS } sum_access;

SPECIALISED void access_sums(form is, sum_access access, const vector *sums,
                             const gradient_tile *tile)
{
    const int64_t stride = tile->sum_stride;
    FOR_EACH_VECTOR (v) {
        float *to = tile->sums + tile->sum_offsets[v];
        FOR_EACH_FACTOR (f) {
            if (access == PREFETCH_SUMS)
                __builtin_prefetch(to, 1);
            else if (access == ADD_SUMS)
                store(to, load(to) + sums[v * is.factors + f]);
            else
                store(to, sums[v * is.factors + f]);
            to = (float *)bytes_after(to, stride * (int64_t)sizeof(float));
            KEEP_IN_REGISTER(to);
        }
    }
}

/* The sums start from zero and join the earlier ones at the end, so nothing waits for those. */
SPECIALISED void multiply_tile(form is, const gradient_tile *tile)
{
    vector sums[SUM_REGISTERS];
    FOR_EACH_VECTOR (v)
        FOR_EACH_FACTOR (f)
            sums[v * is.factors + f] = (vector){0};
    access_sums(is, PREFETCH_SUMS, sums, tile);
    const pixel_run *end = tile->runs.end;
    for (const pixel_run *run = tile->runs.begin; run < end; run++) {
        if (is.lanewise)
            READ_AGAIN();
        if (!is.lanewise || run->taps == (1U << is.vectors) - 1)
            add_run(is, sums, tile, run, true);
        else
            add_run(is, sums, tile, run, false);
    }
    READ_AGAIN();
    if (tile->first)
        access_sums(is, STORE_SUMS, sums, tile);
    else
        access_sums(is, ADD_SUMS, sums, tile);
}

#endif
