/* How far neighbouring products share a sign, from 0 (as with random signs) to 1. */
#ifndef CHECK_COHERENCE_H
#define CHECK_COHERENCE_H

#include "tensor/tensor.h"

double sign_coherence(const conv_problem *problem, const tensor tensors[TENSOR_COUNT]);

#endif
