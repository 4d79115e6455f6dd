/* A row-major matrix of floats. */
#ifndef CPU_IM2COL_MATRIX_H
#define CPU_IM2COL_MATRIX_H

#include <convrig/layout.h>

typedef struct {
    float *data;
    int64_t stride; /* between rows */
} matrix;

/* An odd number of cache lines, so that a column does not fall into a few cache sets. */
static inline int64_t row_stride(int64_t columns)
{
    return (convrig_blocks(columns) | 1) * CONVRIG_C0;
}

#endif
