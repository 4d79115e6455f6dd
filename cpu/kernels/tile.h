/* The micro-kernel. A tile is a few pixels by a panel of filters, and its sums stay in registers:
 * each term loads a row of weights, and multiplies it by one input of each pixel. */
#ifndef CPU_KERNELS_TILE_H
#define CPU_KERNELS_TILE_H

#include "kernels/kernels.h"
#include "kernels/vector.h"

#define MAX_PIXELS(vectors)                                                                        \
    (SUM_REGISTERS / (vectors) < TILE_PIXELS ? SUM_REGISTERS / (vectors) : TILE_PIXELS)

/* What is known when a loop over tiles is compiled. */
typedef struct {
    int pixels, vectors;
    bool adjacent; /* the pixels follow one another, so only the first one's x is set */
} form;

typedef struct {
    const float *x[TILE_PIXELS];
    vector sums[TILE_PIXELS][MAX_PANEL_VECTORS];
} tile;

#define FOR_EACH_PIXEL(i)                                                                          \
    UNROLLED                                                                                       \
    for (int(i) = 0; (i) < is.pixels; (i)++)
#define FOR_EACH_VECTOR(v)                                                                         \
    UNROLLED                                                                                       \
    for (int(v) = 0; (v) < is.vectors; (v)++)

SPECIALISED const float *input_of(form is, const tile *at, int pixel, int64_t bytes)
{
    return is.adjacent ? bytes_after(at->x[0], bytes + pixel * CACHE_LINE)
                       : bytes_after(at->x[pixel], bytes);
}

SPECIALISED void add_term(form is, tile *at, int64_t bytes, const float *w)
{
    vector row[MAX_PANEL_VECTORS];
    FOR_EACH_VECTOR (v)
        row[v] = load(w + v * LANES);
    FOR_EACH_PIXEL (i) {
        vector input = broadcast(input_of(is, at, i, bytes));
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

/* Unrolling pays only in AVX2, where a term takes few instructions. */
enum { UNROLL_TERMS = LANES == 8 };

SPECIALISED void loop_over_terms(form is, tile *at, int64_t count, int64_t bytes, const float *w)
{
    NOT_UNROLLED
    for (int64_t j = 0; j < count; j++)
        add_term(is, at, bytes + j * 4, w + j * is.vectors * LANES);
}

/* `count` is a constant. The first term's inputs lie `bytes` after the pixels. */
SPECIALISED void add_terms(form is, tile *at, int count, int64_t bytes, const float *w)
{
    if (!UNROLL_TERMS) {
        loop_over_terms(is, at, count, bytes, w);
        return;
    }
    pin_sums(is, at);
    UNROLLED
    for (int j = 0; j < count; j++)
        add_term(is, at, bytes + j * 4, w + j * is.vectors * LANES);
    pin_sums(is, at);
}

/* `count` is less than a block. */
SPECIALISED void add_last_terms(form is, tile *at, int64_t count, int64_t bytes, const float *w)
{
    if (!UNROLL_TERMS) {
        loop_over_terms(is, at, count, bytes, w);
        return;
    }
    UNROLLED
    for (int bit = 3; bit >= 0; bit--)
        if (count & 1 << bit) {
            KEEP_IN_REGISTER(bytes);
            KEEP_IN_REGISTER(w);
            add_terms(is, at, 1 << bit, bytes, w);
            bytes += 4 << bit;
            w += is.vectors * LANES << bit;
        }
}

SPECIALISED void prefetch_inputs(form is, const tile *at, int64_t bytes)
{
    FOR_EACH_PIXEL (i)
        __builtin_prefetch(input_of(is, at, i, bytes));
}

SPECIALISED void start_from_bias(form is, tile *at, const float *bias)
{
    FOR_EACH_PIXEL (i)
        FOR_EACH_VECTOR (v)
            at->sums[i][v] = load(bias + v * LANES);
}

/* Pixel i's outputs are at y[v] + y_offsets[i]. */
SPECIALISED void start_sums(form is, tile *at, const float *bias, float *const *y,
                            const int64_t *y_offsets)
{
    if (bias) {
        start_from_bias(is, at, bias);
        return;
    }
    FOR_EACH_PIXEL (i)
        FOR_EACH_VECTOR (v)
            at->sums[i][v] = load(y[v] + y_offsets[i]);
}

SPECIALISED void write_sums(form is, tile *at, const product *job, float *const *blocks,
                            const int64_t *y_offsets)
{
    if (__builtin_expect(job->relu, 0)) {
        FOR_EACH_PIXEL (i)
            FOR_EACH_VECTOR (v)
                at->sums[i][v] = rectify(at->sums[i][v]);
    }
    /* Copied, since a vector's store may alias anything. */
    float *y[MAX_PANEL_VECTORS];
    FOR_EACH_VECTOR (v)
        y[v] = blocks[v];
    if (__builtin_expect(job->stream, 0)) {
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

SPECIALISED void prefetch_outputs(form is, float *const *y, const int64_t *y_offsets, int64_t ahead)
{
    UNROLLED
    for (int v = 0; v < is.vectors; v += BLOCK_VECTORS)
        FOR_EACH_PIXEL (i)
            __builtin_prefetch(bytes_after(y[v] + y_offsets[i], ahead));
}

#endif
