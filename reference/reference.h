/* The convolution that kernels are judged against, in every direction, in fp64 on plain arrays:
 * x and dx are [N][C][H][W], w and dw are [K][C/groups][R][S], y and dy are [N][K][P][Q], and bias
 * is [K] or NULL. The trailing pads are not read, and the leading ones may be negative. */
#ifndef REFERENCE_H
#define REFERENCE_H

#include <convrig/backend.h>

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Only the inputs of the problem's direction are read. */
typedef struct {
    const double *x, *w, *bias, *dy;
} reference_inputs;

/* One element of the output, by its four indices. This is the definition. */
double reference_naive_at(const convrig_problem *problem, const reference_inputs *in, int64_t outer,
                          int64_t channel, int64_t row, int64_t column);

void reference_naive(const convrig_problem *problem, const reference_inputs *in, double *out,
                     int threads);

/* The same sums, blocked and vectorised. False if its few megabytes cannot be allocated. */
bool reference_fast(const convrig_problem *problem, const reference_inputs *in, double *out,
                    int threads);

#ifdef __cplusplus
}
#endif

#endif
