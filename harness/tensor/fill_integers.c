#include "tensor/fill_integers.h"

#include <math.h>

integer_range integer_range_of(fill_kind kind, const conv_problem *problem, tensor_id id)
{
    type_limits limits = limits_of(problem_tensor_type(problem, id));
    float zero_point = (float)problem_zero_point(problem, id);
    integer_range self = {kind, id == TENSOR_X, zero_point, (float)limits.lowest - zero_point,
                          (float)limits.largest - zero_point};
    /* A bias as large as the sums shows in any output, and a float still holds it. */
    if (id == TENSOR_BIAS && fill_spans_type(kind, problem))
        self.largest = (float)fmin(ceil(fill_typical_sum(kind, problem) / 2), 0x1p23);
    bool seven_bits = id == TENSOR_W && kind == FILL_SEVEN_BITS;
    self.largest = seven_bits ? 63 : self.largest;
    self.lowest = seven_bits || id == TENSOR_BIAS ? -self.largest : self.lowest;
    /* At its ends alone, a residual would saturate every output. */
    self.kind = id == TENSOR_RESIDUAL ? FILL_RANGE : kind;
    return self;
}

float integer_from_bits(const integer_range *self, uint64_t bits)
{
    if (self->kind == FILL_SIGNS)
        return bits % 2 ? self->lowest : self->largest;
    /* The far end and its neighbour, so that a long sum passes 2^24 and is odd at times. */
    if (self->kind == FILL_NEGATIVE)
        return self->is_data && self->largest > -self->lowest ? self->largest - (float)(bits % 2)
                                                              : self->lowest + (float)(bits % 2);
    return self->lowest +
           (float)((bits >> 32) * (uint64_t)(self->largest - self->lowest + 1) >> 32);
}
