/* What a kernel that declares `flush` may lose on a user's own tensors. No fill has a bf16 value or
 * sum under 2^-126, so there the declaration gains nothing. */
#include "check/bound.h"

#include <float.h>

typedef struct {
    const tensor *values;
    double largest, largest_subnormal;
} magnitudes;

static void scan_run(void *context, const pixel_run *run)
{
    magnitudes *found = context;
    float values[RUN_LENGTH];
    tensor_read_run(found->values, run, values);
    for (int64_t i = 0; i < run->length; i++) {
        double size = fabsf(values[i]);
        found->largest = fmax(found->largest, size);
        if (size < FLT_MIN)
            found->largest_subnormal = fmax(found->largest_subnormal, size);
    }
}

static magnitudes magnitudes_of(const tensor *values)
{
    magnitudes found = {values};
    box whole = tensor_whole(values);
    tensor_visit(values, &whole, 1, scan_run, &found);
    return found;
}

double loss_by_flushing(const conv_problem *problem, const tensor tensors[TENSOR_COUNT])
{
    if (!math_that_matters(problem, CONVRIG_MATH_FLUSH))
        return 0;
    const magnitudes data = magnitudes_of(&tensors[problem_roles(problem)->data]),
                     filter = magnitudes_of(&tensors[problem_roles(problem)->filter]);
    /* A term may lose its product, and the partial sum that it is added to. */
    double of_term =
        data.largest_subnormal * filter.largest + filter.largest_subnormal * data.largest + FLT_MIN;
    double scale = problem->scale ? magnitudes_of(&tensors[TENSOR_SCALE]).largest : 1;
    /* So may the bias, the residual and the output. */
    return (double)problem_reduction(problem) * of_term * scale + 3.0 * FLT_MIN;
}
