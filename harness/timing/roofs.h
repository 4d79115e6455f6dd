/* The roofs of the device that a candidate ran on, each measured when it is first needed. */
#ifndef TIMING_ROOFS_H
#define TIMING_ROOFS_H

#include "check/candidate.h"
#include "runner/worker/client.h"
#include "timing/peaks.h"

/* Start from {machine, gpu}. */
typedef struct roofs {
    const machine *machine;
    worker gpu; /* says which to measure, and is never started */
    bool host_measured;
    peaks host;
    bool device_measured[CONVRIG_ROOF_COUNT];
    double device[CONVRIG_ROOF_COUNT]; /* 0 where that failed */
} roofs;

peaks roofs_for(roofs *self, const candidate *timed);

/* Rates that no kernel reaches there: FLOPs, and bytes written to the nearest cache. 0 if they are
 * not known. */
peaks roofs_ceiling(roofs *self, const candidate *timed);

#endif
