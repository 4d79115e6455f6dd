/* The micro-kernel. A tile is up to six pixels by a panel of filters, and its sums stay in
 * registers: each term loads a row of weights, and multiplies it by one input of each pixel. */
#ifndef CPU_KERNELS_TILE_H
#define CPU_KERNELS_TILE_H

#include "kernels/kernels.h"
#include "kernels/vector.h"

enum { TILE_PIXELS = 6 };

/* What is known when a loop over tiles is compiled. */
typedef struct {
    int pixels, vectors;
    int terms; /* in every step, or 0 for any number */

} form;

typedef struct {
    const float *x[TILE_PIXELS];
    vector sums[TILE_PIXELS][PANEL_VECTORS];
} tile;

#define FOR_EACH_PIXEL(i)                                                                          \
    UNROLLED                                                                                       \
    for (int(i) = 0; (i) < is.pixels; (i)++)
#define FOR_EACH_VECTOR(v)                                                                         \
    UNROLLED                                                                                       \
    for (int(v) = 0; (v) < is.vectors; (v)++)

SPECIALISED void add_term(form is, tile *at, int64_t term, const float *w)
{
    vector row[PANEL_VECTORS];
    FOR_EACH_VECTOR (v)
        row[v] = load(w + v * LANES);
    FOR_EACH_PIXEL (i) {
        vector input = broadcast(at->x[i] + term);
        FOR_EACH_VECTOR (v)
            at->sums[i][v] = multiply_add(input, row[v], at->sums[i][v]);
    }
}

SPECIALISED void pin_sums(form is, tile *at)
{
    FOR_EACH_PIXEL (i)
        FOR_EACH_VECTOR (v)
            at->sums[i][v] = in_register(i * is.vectors + v, at->sums[i][v]);
}

/* `ahead` leads to the next tile's inputs, in bytes, or is 0. */
SPECIALISED void add_step(form is, tile *at, const step *next, const float *w, int64_t ahead)
{
    int64_t taps = is.terms == CONVRIG_C0 ? 1 : next->taps, width = is.vectors * LANES;
    if (__builtin_expect(ahead, 0)) {
        /* Under the last two taps lies all that is new, at strides up to 2. */
        for (int64_t tap = larger(taps - 2, 0); tap < taps; tap++)
            FOR_EACH_PIXEL (i)
                __builtin_prefetch(bytes_after(at->x[i], ahead + tap * CONVRIG_C0 * 4));
    }
    int64_t x = 0;
    do {
        KEEP_IN_REGISTER(w);
        pin_sums(is, at);
        if (is.terms) {
            UNROLLED
            for (int j = 0; j < is.terms; j++, w += width)
                add_term(is, at, x + j, w);
        } else {
            for (int64_t j = x, end = x + next->terms; j < end; j++, w += width)
                add_term(is, at, j, w);
        }
        pin_sums(is, at);
        x += CONVRIG_C0;
        if (is.terms != CONVRIG_C0)
            KEEP_IN_REGISTER(x);
    } while (--taps);
}

/* Pixel i's outputs are at y[v] + y_offsets[i]. */
SPECIALISED void start_sums(form is, tile *at, const float *bias, float *const *y,
                            const int64_t *y_offsets)
{
    if (bias) {
        FOR_EACH_PIXEL (i)
            FOR_EACH_VECTOR (v)
                at->sums[i][v] = load(bias + v * LANES);
    } else {
        FOR_EACH_PIXEL (i)
            FOR_EACH_VECTOR (v)
                at->sums[i][v] = load(y[v] + y_offsets[i]);
    }
}

SPECIALISED void write_sums(form is, tile *at, const product *job, float *const *y,
                            const int64_t *y_offsets)
{
    if (job->relu) {
        FOR_EACH_PIXEL (i)
            FOR_EACH_VECTOR (v)
                at->sums[i][v] = rectify(at->sums[i][v]);
    }
    if (job->stream) {
        FOR_EACH_PIXEL (i)
            FOR_EACH_VECTOR (v)
                stream(y[v] + y_offsets[i], at->sums[i][v]);
    } else {
        FOR_EACH_PIXEL (i)
            FOR_EACH_VECTOR (v)
                store(y[v] + y_offsets[i], at->sums[i][v]);
    }
}

SPECIALISED void fetch_outputs(form is, float *const *y, const int64_t *y_offsets, int64_t ahead)
{
    UNROLLED
    for (int v = 0; v < is.vectors; v += BLOCK_VECTORS)
        FOR_EACH_PIXEL (i)
            __builtin_prefetch(bytes_after(y[v] + y_offsets[i], ahead));
}

#endif
