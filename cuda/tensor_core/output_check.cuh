/* The tuner's check of a forward candidate in NC1HWC0. Its inputs are small integers, whose sums
 * are exact in any order, so every bit of y must be that of cuda-direct's kernel. That holds for no
 * activation but ReLU, so the others are left to the harness. */
#ifndef CUDA_TENSOR_CORE_OUTPUT_CHECK_CUH
#define CUDA_TENSOR_CORE_OUTPUT_CHECK_CUH

#include "common/tune.h"

extern const tune_check exact_output_check;

#endif
