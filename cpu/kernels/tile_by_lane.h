/* Adds terms to a tile on NEON, which multiplies a vector by one lane of another. So one load gives
 * a pixel four terms. The instructions are named so that they keep their order: gcc would start the
 * loads early, and spill sums to make room. */
#ifndef CPU_KERNELS_TILE_BY_LANE_H
#define CPU_KERNELS_TILE_BY_LANE_H

#include "kernels/tile_shape.h"

/* `count` is 1, 2 or 4. */
SPECIALISED vector load_terms(const float *from, int count)
{
    typedef uint32_t one __attribute__((may_alias));
    typedef uint64_t two __attribute__((aligned(4), may_alias));
    vector terms;
    if (count == 1)
        __asm__ volatile("ldr %s0, %1" : "=w"(terms) : "m"(*(const one *)from));
    else if (count == 2)
        __asm__ volatile("ldr %d0, %1" : "=w"(terms) : "m"(*(const two *)from));
    else
        __asm__ volatile("ldr %q0, %1" : "=w"(terms) : "m"(*(const vector *)from));
    return terms;
}

SPECIALISED vector load_inputs(const float *from, int count)
{
    vector terms = load_terms(from, count);
    return FORMAT == TERMS_S8_QUADS ? (vector)((vector_bits)terms ^ 0x80808080u) : terms;
}

/* Of pairs of s16, the first values go to the low half and the second to the high. */
SPECIALISED vector load_weights(const float *from)
{
    vector row = load_terms(from, LANES);
    if (FORMAT != TERMS_S16_PAIRS)
        return row;
    return (vector)vqtbl1q_u8((uint8x16_t)row,
                              (uint8x16_t){0, 1, 4, 5, 8, 9, 12, 13, 2, 3, 6, 7, 10, 11, 14, 15});
}

/* An instruction can take a 16-bit lane only from the first 16 registers, which "x" stands for. */
#define ADD_LANE(lane)                                                                             \
    case lane:                                                                                     \
        if (IS_F32)                                                                                \
            __asm__ volatile("fmla %0.4s, %1.4s, %2.s[" #lane "]" : "+w"(sum) : "w"(w), "w"(x));   \
        else if (FORMAT == TERMS_S16_PAIRS)                                                        \
            __asm__ volatile("smlal %0.4s, %1.4h, %2.h[2 * " #lane "]\n\t"                         \
                             "smlal2 %0.4s, %1.8h, %2.h[2 * " #lane " + 1]"                        \
                             : "+&w"(sum)                                                          \
                             : "w"(w), "x"(x));                                                    \
        else                                                                                       \
            ADD_QUADS(lane);                                                                       \
        break;

#ifdef __ARM_FEATURE_MATMUL_INT8
#define ADD_QUADS(lane)                                                                            \
    __asm__ volatile("sudot %0.4s, %1.16b, %2.4b[" #lane "]" : "+w"(sum) : "w"(w), "w"(x))
#else
#define ADD_QUADS(lane) __builtin_unreachable()
#endif

SPECIALISED vector add_lane_products(vector x, int lane, vector w, vector sum)
{
    switch (lane) {
        ADD_LANE(0)
        ADD_LANE(1)
        ADD_LANE(2)
        ADD_LANE(3)
    }
    return sum;
}

/* `count` is 1, 2 or 4. */
SPECIALISED void add_lanes(form is, tile *at, int count, int64_t bytes, const float *w)
{
    vector inputs[TILE_PIXELS];
    FOR_EACH_PIXEL (i)
        inputs[i] = load_inputs(input_of(is, at, i, bytes), count);
    UNROLLED
    for (int lane = 0; lane < count; lane++)
        FOR_EACH_VECTOR (v) {
            vector row = load_weights(w + (lane * is.vectors + v) * LANES);
            FOR_EACH_PIXEL (i)
                at->sums[i][v] = add_lane_products(inputs[i], lane, row, at->sums[i][v]);
        }
}

SPECIALISED void add_terms(form is, tile *at, int64_t count, int64_t bytes, const float *w)
{
    const int64_t width = is.vectors * LANES;
    NOT_UNROLLED
    for (; count >= LANES; count -= LANES, bytes += LANES * 4, w += LANES * width) {
        KEEP_IN_REGISTER(bytes);
        KEEP_IN_REGISTER(w);
        add_lanes(is, at, LANES, bytes, w);
    }
    if (count & 2)
        add_lanes(is, at, 2, bytes, w);
    if (count & 1)
        add_lanes(is, at, 1, bytes + (count & 2) * 4, w + (count & 2) * width);
}

SPECIALISED void add_last_terms(form is, tile *at, int64_t count, int64_t bytes, const float *w)
{
    add_terms(is, at, count, bytes, w);
}

SPECIALISED bool unrolls_terms(int vectors)
{
    (void)vectors;
    return IS_F32;
}

#endif
