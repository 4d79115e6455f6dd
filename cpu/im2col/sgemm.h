/* The only file that calls OpenBLAS. It keeps to the library's limit on concurrent callers. */
#ifndef CPU_IM2COL_SGEMM_H
#define CPU_IM2COL_SGEMM_H

#include "im2col/matrix.h"

#include <stdbool.h>
#include <stddef.h>

/* Must precede sgemm. Turns OpenBLAS's own threads off. */
void sgemm_prepare(void);

/* Names the library's build, and its limit if that many threads would exceed it. */
void sgemm_describe(int threads, char *text, size_t size);

/* `a` is [rows][depth], but [depth][rows] in the last. */
typedef enum { SGEMM_SETS, SGEMM_ADDS, SGEMM_ADDS_TRANSPOSED } sgemm_form;

/* Sets sums[rows][columns] to a * b, or adds that. Any number of threads may call it: those beyond
 * the limit wait. */
void sgemm(sgemm_form form, int64_t rows, int64_t columns, int64_t depth, matrix a, matrix b,
           matrix sums);

#endif
