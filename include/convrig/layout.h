/* Element offsets in NC1HWC0 and Fractal-Z, for host and device code. */
#ifndef CONVRIG_LAYOUT_H
#define CONVRIG_LAYOUT_H

#include <convrig/backend.h>

#ifdef __CUDACC__
#define CONVRIG_INLINE static inline __host__ __device__
#else
#define CONVRIG_INLINE static inline
#endif

/* Lanes in a block of channels. */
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

/* The same in NDC1HWC0. They serve 2D too, where d, t and o are 0. */

CONVRIG_INLINE int64_t convrig_x_offset_3d(const convrig_problem *problem, int64_t n, int64_t c,
                                           int64_t d, int64_t h, int64_t w)
{
    return convrig_x_offset(problem, n * problem->d + d, c, h, w);
}

CONVRIG_INLINE int64_t convrig_w_offset_3d(const convrig_problem *problem, int64_t k, int64_t c,
                                           int64_t t, int64_t r, int64_t s)
{
    int64_t lanes = convrig_blocks(problem->c / problem->groups) * CONVRIG_C0;
    return convrig_w_offset(problem, k, t * lanes + c, r, s);
}

CONVRIG_INLINE int64_t convrig_y_offset_3d(const convrig_problem *problem, int64_t n, int64_t k,
                                           int64_t o, int64_t p, int64_t q)
{
    return convrig_y_offset(problem, n * problem->o + o, k, p, q);
}

/* The plain convolution that a transposed one mirrors. It has the same weights, its x is the
 * other's y, and its y the other's x. Forward and backward data change places. The bias and the
 * activation stay in `needs`, and so apply to its dx. A trailing pad may be negative: those inputs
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
