/* The exact pass's sums are small integers, which fill a fraction of a double. So several filters
 * can share one, each in its own range of bits, and a smaller convolution does the work of all. */
#ifndef CHECK_EXPECTED_PACKED_H
#define CHECK_EXPECTED_PACKED_H

#include "check/expected/method.h"
#include "model/roles.h"

/* How many filters can share a double, if all inputs are integers from -2 to 2. */
int packed_ways(const conv_problem *problem);

/* Each of `spares` has room for its tensor, but for the data's, which is not used. */
bool reference_packed(const conv_problem *problem, const double *const in[TENSOR_COUNT],
                      double *const spares[TENSOR_COUNT], double *out, int threads);

#endif
