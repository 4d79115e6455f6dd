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

/* `c` counts within the group of `k`. */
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

#endif
