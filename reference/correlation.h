/* Every direction is a forward convolution of its own tensors, read in another order:
 *
 *     out[g][image][filter][o][p][q] = bias[g][filter] + the sum over channel, t, r and s of
 *         data[g][image][channel][at(slices, o, t)][at(rows, p, r)][at(columns, q, s)] *
 *         taps[g][filter][channel][t][r][s]
 *
 * where at(line, i, r) is i * stride + r * dilation - pad, and data is zero outside its plane. */
#ifndef REFERENCE_CORRELATION_H
#define REFERENCE_CORRELATION_H

#include "reference.h"

/* One spatial axis. A step is the distance between neighbours in an array. */
typedef struct {
    int64_t size, taps, outputs;
    int64_t stride, dilation, pad; /* the last two may be negative */
    int64_t tap_step, output_step;
} line;

typedef struct {
    int64_t group, outer, inner;
} steps;

typedef struct {
    int64_t groups, images, channels, filters;
    line slices, rows, columns;
    const double *data, *taps, *bias;
    double *out;
    steps data_steps, tap_steps, output_steps; /* of their first three indices */
    bool relu;
} correlation;

/* Backward data with a stride takes several correlations, one for each set of inputs that the same
 * taps reach. Inputs that no tap reaches are gaps, which no correlation writes. */
int64_t correlation_count(const convrig_problem *problem);
bool correlations_leave_gaps(const convrig_problem *problem);

/* The problem is a plain form. The correlation may have no outputs. */
correlation correlation_at(const convrig_problem *problem, const reference_inputs *in, double *out,
                           int64_t index);

#endif
