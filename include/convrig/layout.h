/* Element offsets in NC1HWC0 and Fractal-Z, for host and device code. */
#ifndef CONVRIG_LAYOUT_H
#define CONVRIG_LAYOUT_H

#include <convrig/backend.h>

#ifdef __CUDACC__
#define CONVRIG_INLINE static inline __host__ __device__
#else
#define CONVRIG_INLINE static inline
#endif

/* Lanes in a block of channels, unless the tensor has 8 bits. */
#define CONVRIG_C0 16

CONVRIG_INLINE int64_t convrig_blocks(int64_t channels)
{
    return (channels + CONVRIG_C0 - 1) / CONVRIG_C0;
}

CONVRIG_INLINE int64_t convrig_x_offset(const convrig_problem *problem, int64_t n, int64_t c,
                                        int64_t h, int64_t w)
{
    int64_t plane = n * convrig_blocks(problem->c) + c / CONVRIG_C0;
    return ((plane * problem->h + h) * problem->w + w) * CONVRIG_C0 + c % CONVRIG_C0;
}

/* `c` counts within the group of `k`. For a transposed problem, pass its convrig_mirrored(). */
CONVRIG_INLINE int64_t convrig_w_offset(const convrig_problem *problem, int64_t k, int64_t c,
                                        int64_t r, int64_t s)
{
    int64_t slice = (c / CONVRIG_C0 * problem->r + r) * problem->s + s;
    return (slice * convrig_blocks(problem->k) * CONVRIG_C0 + k) * CONVRIG_C0 + c % CONVRIG_C0;
}

CONVRIG_INLINE int64_t convrig_y_offset(const convrig_problem *problem, int64_t n, int64_t k,
                                        int64_t p, int64_t q)
{
    int64_t plane = n * convrig_blocks(problem->k) + k / CONVRIG_C0;
    return ((plane * problem->p + p) * problem->q + q) * CONVRIG_C0 + k % CONVRIG_C0;
}

/* The same for every kind of problem: 3D or, with d, t and o at 0, 2D; and in any type. */

#define CONVRIG_8_BIT (CONVRIG_S8 | CONVRIG_U8 | CONVRIG_E4M3 | CONVRIG_E5M2)
#define CONVRIG_8_BIT_OUTPUT (CONVRIG_S8_OUTPUT | CONVRIG_U8_OUTPUT)

/* In [outer][channels / lanes][pixels][lanes], where a block has 32 lanes or else 16. */
CONVRIG_INLINE int64_t convrig_blocked_offset(int is_8_bit, int64_t channels, int64_t pixels,
                                              int64_t outer, int64_t channel, int64_t pixel)
{
    int shift = is_8_bit ? 5 : 4;
    int64_t last_lane = ((int64_t)1 << shift) - 1;
    int64_t block = outer * ((channels + last_lane) >> shift) + (channel >> shift);
    return (block * pixels + pixel) * (last_lane + 1) + (channel & last_lane);
}

CONVRIG_INLINE int64_t convrig_x_offset_3d(const convrig_problem *problem, int64_t n, int64_t c,
                                           int64_t d, int64_t h, int64_t w)
{
    return convrig_blocked_offset((problem->needs & CONVRIG_8_BIT) != 0, problem->c,
                                  problem->h * problem->w, n * problem->d + d, c,
                                  h * problem->w + w);
}

CONVRIG_INLINE int64_t convrig_w_offset_3d(const convrig_problem *problem, int64_t k, int64_t c,
                                           int64_t t, int64_t r, int64_t s)
{
    int64_t filters = convrig_blocks(problem->k) * CONVRIG_C0;
    return convrig_blocked_offset((problem->needs & CONVRIG_8_BIT) != 0,
                                  problem->c / problem->groups, problem->r * problem->s * filters,
                                  t, c, (r * problem->s + s) * filters + k);
}

/* And of the residual. */
CONVRIG_INLINE int64_t convrig_y_offset_3d(const convrig_problem *problem, int64_t n, int64_t k,
                                           int64_t o, int64_t p, int64_t q)
{
    return convrig_blocked_offset((problem->needs & CONVRIG_8_BIT_OUTPUT) != 0, problem->k,
                                  problem->p * problem->q, n * problem->o + o, k,
                                  p * problem->q + q);
}

/* The plain convolution that a transposed one mirrors. It has the same weights, its x is the
 * other's y, and its y the other's x. Forward and backward data change places. The bits of the
 * epilogue stay in `needs`, and so apply to its dx. A trailing pad may be negative: those inputs
 * are unread. */
CONVRIG_INLINE convrig_problem convrig_mirrored(const convrig_problem *transposed)
{
    convrig_problem plain = *transposed;
    plain.needs &= ~CONVRIG_TRANSPOSED;
    if (!(plain.needs & CONVRIG_BACKWARD_WEIGHTS))
        plain.needs ^= CONVRIG_FORWARD | CONVRIG_BACKWARD_DATA;
    plain.c = transposed->k;
    plain.d = transposed->o;
    plain.h = transposed->p;
    plain.w = transposed->q;
    plain.k = transposed->c;
    plain.o = transposed->d;
    plain.p = transposed->h;
    plain.q = transposed->w;
    plain.pad_back -= transposed->output_padding_d;
    plain.pad_bottom -= transposed->output_padding_h;
    plain.pad_right -= transposed->output_padding_w;
    plain.output_padding_d = plain.output_padding_h = plain.output_padding_w = 0;
    return plain;
}

#endif
