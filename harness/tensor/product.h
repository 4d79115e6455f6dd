/* One product of a convolution, for choosing elements that surely bear on one another. */
#ifndef HARNESS_TENSOR_PRODUCT_H
#define HARNESS_TENSOR_PRODUCT_H

#include "base/numbers.h"
#include "tensor/tensor.h"

/* The logical position of its element in each tensor. */
typedef struct {
    int64_t at[TENSOR_COUNT][TENSOR_AXES];
} product;

/* Where nearly every tap falls on padding, the padded tensor's element may be one that the others
 * never meet. */
product product_at_random(const conv_problem *problem, random_stream *stream);

/* Exchanges the tensor's elements of two products. If it finds only equal values, it changes one.
 */
void product_exchange_two(const conv_problem *problem, tensor_id id, const tensor *target,
                          random_stream stream);

#endif
