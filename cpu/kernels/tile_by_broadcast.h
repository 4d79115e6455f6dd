/* Adds terms to a tile by broadcasting each input to a whole vector. */
#ifndef CPU_KERNELS_TILE_BY_BROADCAST_H
#define CPU_KERNELS_TILE_BY_BROADCAST_H

#include "kernels/tile_shape.h"

SPECIALISED void add_term(form is, tile *at, int64_t bytes, const float *w)
{
    vector row[MAX_PANEL_VECTORS];
    FOR_EACH_VECTOR (v)
        row[v] = load(w + v * LANES);
    FOR_EACH_PIXEL (i) {
        vector input = broadcast_term(input_of(is, at, i, bytes));
        FOR_EACH_VECTOR (v)
            at->sums[i][v] = add_products(input, row[v], at->sums[i][v]);
    }
}

SPECIALISED void pin_sums(form is, tile *at)
{
    FOR_EACH_PIXEL (i)
        FOR_EACH_VECTOR (v)
            at->sums[i][v] = in_register(i * is.vectors + v, at->sums[i][v]);
}

/* Unrolling pays only where a term takes few instructions. */
SPECIALISED bool unrolls_terms(int vectors)
{
    return IS_F32 && (LANES == 8 || (FUSES_BROADCAST && vectors == 1));
}

/* With one vector of filters each input is used once, so the multiply-add loads it. Intel's cores
 * keep that as one operation only if the address has no index, so the pointers are moved first. */
SPECIALISED void add_fused_terms(form is, tile *at, int count, int64_t bytes, const float *w)
{
    if (!is.adjacent) {
        int64_t further = bytes - at->moved;
        KEEP_IN_REGISTER(further);
        FOR_EACH_PIXEL (i) {
            at->x[i] = bytes_after(at->x[i], further);
            KEEP_IN_REGISTER(at->x[i]);
        }
        at->moved = bytes;
    }
    UNROLLED
    for (int j = 0; j < count; j++) {
        vector row = load(w + j * LANES);
        FOR_EACH_PIXEL (i)
            at->sums[i][0] =
                broadcast_multiply_add(input_of(is, at, i, bytes) + j, row, at->sums[i][0]);
    }
}

SPECIALISED void loop_over_terms(form is, tile *at, int64_t count, int64_t bytes, const float *w)
{
    NOT_UNROLLED
    for (int64_t j = 0; j < count; j++)
        add_term(is, at, bytes + j * 4, w + j * is.vectors * LANES);
}

/* `count` is a constant. The first term's inputs lie `bytes` after the pixels. */
SPECIALISED void add_terms(form is, tile *at, int count, int64_t bytes, const float *w)
{
    if (!unrolls_terms(is.vectors)) {
        loop_over_terms(is, at, count, bytes, w);
        return;
    }
    if (FUSES_BROADCAST) {
        add_fused_terms(is, at, count, bytes, w);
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
    if (!unrolls_terms(is.vectors)) {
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

#endif
