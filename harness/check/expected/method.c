#include "check/expected/method.h"

static bool convolve_fast(void *context, const conv_problem *problem, const reference_inputs *in,
                          double *out, int threads, error *err)
{
    (void)context;
    convrig_problem plain = abi_problem(problem);
    return reference_fast(&plain, in, out, threads) ||
           error_fail(err, "no memory for the reference");
}

static bool convolve_naive(void *context, const conv_problem *problem, const reference_inputs *in,
                           double *out, int threads, error *err)
{
    (void)context, (void)err;
    convrig_problem plain = abi_problem(problem);
    reference_naive(&plain, in, out, threads);
    return true;
}

const reference_method fast_reference = {convolve_fast, NULL};
const reference_method naive_reference = {convolve_naive, NULL};
