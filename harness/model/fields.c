#include "model/fields.h"

#include "base/alloc.h"

#include <stdlib.h>

#define AT(member) offsetof(conv_problem, member)

/* In the order of the CSV. */
const problem_field problem_fields[] = {
    {"direction", AT(direction), .words = direction_names},
    {"dtype", AT(dtype), .words = dtype_names},
    {"output_dtype", AT(output_dtype), .words = type_names},
    {"n", AT(n), .least = 1},
    {"c", AT(c), .least = 1},
    {"h", AT(height.input), .least = 1},
    {"w", AT(width.input), .least = 1},
    {"k", AT(k), .least = 1},
    {"r", AT(height.filter), .least = 1},
    {"s", AT(width.filter), .least = 1},
    {"p", AT(height.output), .inferred = true},
    {"q", AT(width.output), .inferred = true},
    {"stride_h", AT(height.stride), .least = 1},
    {"stride_w", AT(width.stride), .least = 1},
    {"pad_t", AT(height.pad_before)},
    {"pad_b", AT(height.pad_after)},
    {"pad_l", AT(width.pad_before)},
    {"pad_r", AT(width.pad_after)},
    {"dil_h", AT(height.dilation), .least = 1},
    {"dil_w", AT(width.dilation), .least = 1},
    {"groups", AT(groups), .least = 1},
    {"bias", AT(bias)},
    {"activation", AT(activation), .words = activation_names},
    {"d", AT(depth.input), .least = 1, .optional = true},
    {"t", AT(depth.filter), .least = 1, .optional = true},
    {"o", AT(depth.output), .least = 1, .inferred = true, .optional = true},
    {"stride_d", AT(depth.stride), .least = 1, .optional = true},
    {"dil_d", AT(depth.dilation), .least = 1, .optional = true},
    {"pad_front", AT(depth.pad_before), .optional = true},
    {"pad_back", AT(depth.pad_after), .optional = true},
    {"transposed", AT(transposed), .optional = true},
    {"out_pad_d", AT(depth.output_padding), .optional = true},
    {"out_pad_h", AT(height.output_padding), .optional = true},
    {"out_pad_w", AT(width.output_padding), .optional = true},
    {"scale", AT(scale), .optional = true},
    {"residual", AT(residual), .optional = true},
    {"alpha", AT(alpha), .is_real = true, .optional = true},
    {"zero_point_input", AT(zero_point_input), .is_real = true, .optional = true},
    {"zero_point_output", AT(zero_point_output), .is_real = true, .optional = true},
};
_Static_assert(COUNT_OF(problem_fields) == FIELD_COUNT, "each member of a problem has a row");

int64_t field_get(const problem_field *field, const conv_problem *problem)
{
    int64_t value;
    memcpy(&value, (const char *)problem + field->offset, sizeof value);
    return value;
}

void field_set(const problem_field *field, conv_problem *problem, int64_t value)
{
    memcpy((char *)problem + field->offset, &value, sizeof value);
}

double field_get_real(const problem_field *field, const conv_problem *problem)
{
    return strtod(text_float((float)*(const double *)((const char *)problem + field->offset)).text,
                  NULL);
}

void field_set_real(const problem_field *field, conv_problem *problem, double value)
{
    /* Adding 0 turns -0 into 0, so that equal problems have equal bytes. */
    *(double *)((char *)problem + field->offset) = (float)value + 0.0f;
}
