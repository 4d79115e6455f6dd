/* Times a backend against its baseline in sets of fresh workers, until the gate has a verdict or
 * the budget is spent. */
#ifndef TIMING_SETS_H
#define TIMING_SETS_H

#include "timing/gate.h"
#include "timing/sampler.h"

/* The pair holds its first set, which took `seconds_spent`. If a fresh worker fails, so does the
 * candidate that it was copied from, and there is no verdict. */
baseline_result sets_compare(sampler_pair *pair, const baseline_settings *settings,
                             round_limits limits, double seconds_spent);

#endif
