/* Runs oneDNN's implementations on guarded buffers of zeros, since some of them overrun. */
#ifndef CPU_ONEDNN_TRYOUT_H
#define CPU_ONEDNN_TRYOUT_H

#include "onednn/convolution.h"

enum { OVERRUN_LENGTH = 128 };

typedef struct {
    guarded x, w, bias, scale, residual, y, workspace;
    char overrun[OVERRUN_LENGTH]; /* "wrote past the end of y, at byte offset 64 of 8", or "" */
} tryout;

/* The candidates are of one problem. Call tryout_close whether it succeeds or not. */
bool tryout_open(tryout *self, const convolution *candidates, int count);
void tryout_close(tryout *self);

/* Runs it against the guards on either side. Fails if it overruns, or leaves anything but zeros in
 * an output that held NaN, as the workspace did. A sigmoid or a zero point may leave any one value.
 */
bool tryout_check(tryout *self, convolution *candidate);

/* The seconds of one run, or infinity if oneDNN gives an error. It may set `overrun`. */
double tryout_time(tryout *self, convolution *candidate);

#endif
