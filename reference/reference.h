/* The convolution that kernels are judged against, in every direction, in fp64 on plain arrays:
 * they have the layout CONVRIG_NCHW, and bias may be NULL. The trailing pads and the output padding
 * are not read, and the leading pads may be negative. */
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

/* One element of the output, by its outer index, channel, depth, row and column. This is the
 * definition. */
double reference_naive_at(const convrig_problem *problem, const reference_inputs *in,
                          const int64_t at[5]);

void reference_naive(const convrig_problem *problem, const reference_inputs *in, double *out,
                     int threads);

/* The same sums, blocked and vectorised. False if its few megabytes cannot be allocated. */
bool reference_fast(const convrig_problem *problem, const reference_inputs *in, double *out,
                    int threads);

#ifdef __cplusplus
}
#endif

#endif
