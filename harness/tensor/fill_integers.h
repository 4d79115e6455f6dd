/* What the kinds of input values are in an integer problem. */
#ifndef HARNESS_TENSOR_FILL_INTEGERS_H
#define HARNESS_TENSOR_FILL_INTEGERS_H

#include "tensor/fill_limits.h"

/* The values of one tensor, as distances from its zero point. */
typedef struct {
    fill_kind kind;
    bool is_data;
    float zero_point, lowest, largest;
} integer_range;

/* For an integer tensor of the problem. */
integer_range integer_range_of(fill_kind kind, const conv_problem *problem, tensor_id id);

/* For a kind that spans the type. */
float integer_from_bits(const integer_range *self, uint64_t bits);

/* Adds the zero point. A value that the type lacks goes to the other side of it. */
static inline float integer_as_stored(const integer_range *self, float value)
{
    bool lacks = value < self->lowest || value > self->largest;
    bool has_opposite = -value >= self->lowest && -value <= self->largest;
    return self->zero_point + (lacks && has_opposite && value * value <= 4 ? -value : value);
}

#endif
