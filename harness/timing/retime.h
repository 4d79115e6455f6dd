/* The fastest of many timings is partly the luckiest, in its rounds and in its worker. So once a
 * combination is chosen, it, the runner-up and the peer are timed again in fresh workers. */
#ifndef TIMING_RETIME_H
#define TIMING_RETIME_H

#include "timing/sampler.h"
#include "timing/statistics.h"

/* Each is 0 where there is none. */
typedef struct {
    sample_summary time, speedup;
} retiming;

/* Fills results[i] for each of `chosen` that is not NULL. `peer` is among those, or NULL. If a
 * fresh worker fails, so does the candidate that it was copied from. */
void retime(const sampler *const *chosen, size_t count, const sampler *peer, round_limits limits,
            retiming *results);

#endif
