/* Zeros that come in the runs, planes and tiles that real activations and pruned weights have.
 * Kernels test such pieces to skip them. */
#ifndef HARNESS_TENSOR_ZEROS_H
#define HARNESS_TENSOR_ZEROS_H

#include "tensor/tensor.h"

/* Sets about two thirds of a block's values to zero, by `key` and their logical positions. */
void zeros_scatter(const tensor *t, uint64_t key, const pixel_block *block, float *values);

#endif
