/* The ways to compute a reference convolution. */
#ifndef CHECK_EXPECTED_METHOD_H
#define CHECK_EXPECTED_METHOD_H

#include "model/abi.h"
#include "model/roles.h"
#include "reference.h"

/* The signature of reference_fast, with a context and an error. */
typedef struct {
    bool (*convolve)(void *context, const conv_problem *problem, const reference_inputs *in,
                     double *out, int threads, error *err);
    void *context;
} reference_method;

extern const reference_method fast_reference, naive_reference;

static inline reference_inputs as_reference_inputs(const double *const arrays[TENSOR_COUNT])
{
    return (reference_inputs){arrays[TENSOR_X], arrays[TENSOR_W], arrays[TENSOR_BIAS],
                              arrays[TENSOR_Y]};
}

/* How many filters reference_packed can put in one double. */
int packed_ways(const conv_problem *problem);

/* For inputs that are all integers from -2 to 2. `spares` is scratch memory for each tensor except
 * the data. */
bool reference_packed(const conv_problem *problem, const double *const in[TENSOR_COUNT],
                      double *const spares[TENSOR_COUNT], double *out, int threads);

#endif
