/* Winograd's transforms of a block of channels along one axis. */
#ifndef CPU_KERNELS_TRANSFORMS_H
#define CPU_KERNELS_TRANSFORMS_H

#include "common/memory.h"
#include "common/numbers.h"

#include <convrig/layout.h>

/* More would lose more precision than the verifier allows a transform. */
enum { MIN_POINTS = 4, MAX_POINTS = 8 };

/* Points 2 * pair and the next are this and its negative. */
static inline float pair_point(int pair)
{
    return pair == 0 ? 1 : pair == 1 ? 2 : 0.5f;
}

/* A tile that is transformed along one axis. */
typedef struct {
    _Alignas(CACHE_LINE) float at[MAX_POINTS][MAX_POINTS][CONVRIG_C0];
} half_tile;

/* A tile's inputs, which may reach outside the image. */
typedef struct {
    uint64_t type;
    const void *first;
    int64_t row_step, column_step;
    range rows, columns; /* those that are inside */
} tile_inputs;

/* Finished sums are gathered in rows of this many floats. */
enum { SUM_ROW_PIXELS = 32, SUM_ROW = (SUM_ROW_PIXELS + 1) * CONVRIG_C0 };

/* The functions for one number of points. Transformed tiles have their points `stride` apart. */
typedef struct {
    /* Writes only the columns that are inside. */
    void (*inputs_down)(const tile_inputs *in, half_tile *out);
    void (*inputs_across)(const half_tile *in, int rows, float *out, int64_t stride);
    void (*sums_down)(const float *in, int64_t stride, int columns, int outputs, half_tile *out);
    void (*sums_across)(const half_tile *in, int rows, int outputs, float *out);
} point_transform;

#ifdef ISA_NAME
/* By the number of points. */
extern const point_transform ISA_NAME(transforms)[MAX_POINTS + 1];
#endif

#endif
