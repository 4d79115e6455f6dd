/* The sizes of tensors in NC1HWC0. */
#ifndef CPU_COMMON_SIZES_H
#define CPU_COMMON_SIZES_H

#include "common/memory.h"
#include "common/numbers.h"

#include <convrig/half.h>

/* The lanes in a block of a tensor's channels. */
static inline int64_t block_lanes(uint64_t type)
{
    return type & CONVRIG_8_BIT ? 2 * CONVRIG_C0 : CONVRIG_C0;
}

static inline int64_t block_bytes(uint64_t type)
{
    return block_lanes(type) * (int64_t)convrig_type_size(type);
}

/* Of one pixel, in the tensor that a direction writes. */
static inline int64_t pixel_bytes_of(const convrig_problem *problem, uint64_t direction,
                                     int64_t channels)
{
    uint64_t type =
        problem->needs & direction ? convrig_output_type(problem) : convrig_input_type(problem);
    return ceil_div(channels, block_lanes(type)) * block_bytes(type);
}

static inline int64_t x_bytes(const convrig_problem *of)
{
    return of->n * of->d * of->h * of->w * pixel_bytes_of(of, CONVRIG_BACKWARD_DATA, of->c);
}

static inline int64_t y_bytes(const convrig_problem *of)
{
    return of->n * of->o * of->p * of->q * pixel_bytes_of(of, CONVRIG_FORWARD, of->k);
}

/* Whether y is likely to leave the last level before it is read. */
static inline bool outgrows_caches(int64_t x, int64_t y, cache_sizes caches)
{
    return y > caches.last / 4 && x + y > caches.last / 2;
}

#endif
