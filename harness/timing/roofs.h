/* Gives timed rows the roofs of their device, each measured when it is first needed. */
#ifndef TIMING_ROOFS_H
#define TIMING_ROOFS_H

#include "check/candidate.h"
#include "timing/peaks.h"

/* Start from {0}. */
typedef struct {
    bool host_measured;
    peaks host;
    bool device_measured[CONVRIG_ROOF_COUNT];
    double device[CONVRIG_ROOF_COUNT]; /* 0 where that failed */
} roofs;

void roofs_fill(roofs *self, const machine *host, candidate *timed);

#endif
