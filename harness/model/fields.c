#include "model/fields.h"

#include "base/alloc.h"

#define AT(member) offsetof(conv_problem, member)

/* In the order of the CSV. The fields of one key stand together, in the order of its list. */
const problem_field problem_fields[] = {
    {"direction", AT(direction), .words = direction_names},
    {"dtype", AT(dtype), .words = dtype_names},
    {"output_dtype", AT(output_dtype), .words = dtype_names},
    {"n", AT(n), .least = 1},
    {"c", AT(c), .least = 1},
    {"h", AT(height.input), .least = 1},
    {"w", AT(width.input), .least = 1},
    {"k", AT(k), .least = 1},
    {"r", AT(height.filter), .least = 1},
    {"s", AT(width.filter), .least = 1},
    {"p", AT(height.output), .inferred = true},
    {"q", AT(width.output), .inferred = true},
    {"stride_h", AT(height.stride), "stride", "s", 1},
    {"stride_w", AT(width.stride), "stride", "s", 1},
    {"pad_t", AT(height.pad_before), "pad", "p", 0},
    {"pad_b", AT(height.pad_after), "pad", "p", 0},
    {"pad_l", AT(width.pad_before), "pad", "p", 0},
    {"pad_r", AT(width.pad_after), "pad", "p", 0},
    {"dil_h", AT(height.dilation), "dilation", "d", 1},
    {"dil_w", AT(width.dilation), "dilation", "d", 1},
    {"groups", AT(groups), "groups", "g", 1},
    {"bias", AT(bias)},
    {"activation", AT(activation), .words = activation_names},
};
_Static_assert(COUNT_OF(problem_fields) == FIELD_COUNT, "each member of a problem has a row");

int64_t field_get(const problem_field *field, const conv_problem *problem)
{
    return *(const int64_t *)((const char *)problem + field->offset);
}

void field_set(const problem_field *field, conv_problem *problem, int64_t value)
{
    *(int64_t *)((char *)problem + field->offset) = value;
}
