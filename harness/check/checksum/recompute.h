/* One output on its own, straight from the tensors. */
#ifndef CHECK_CHECKSUM_RECOMPUTE_H
#define CHECK_CHECKSUM_RECOMPUTE_H

#include "tensor/tensor.h"

/* Without the bias. It sums in f32, so it is only for values on which that is exact. */
float recompute_sum(const conv_problem *problem, const tensor inputs[TENSOR_COUNT], int64_t outer,
                    int64_t channel, int64_t pixel);

#endif
