/* Rounds for a case on which some candidates are combinations of one backend's options. */
#ifndef TIMING_RACE_H
#define TIMING_RACE_H

#include "timing/sampler.h"

/* Like samplers_run, but it drops each swept sampler that is clearly slower than another of its
 * backend, and gives more rounds to close ones. `peer`, which may be NULL, is never dropped. */
int race_run(sampling *shared, sampler_pair *pairs, size_t count, const sampler *peer,
             round_limits limits);

/* Samplers may have been dropped for one that has since failed. If so this takes them back, clears
 * all samples, and returns true. */
bool race_reopen(sampler_pair *pairs, size_t count);

/* The fastest combination of the same backend that is still in the race, or NULL. */
const sampler *race_leader(const sampler_pair *pairs, size_t count, const sampler *like);
/* The fastest of the leader's rivals, dropped or not; or NULL. */
const sampler *race_runner_up(const sampler_pair *pairs, size_t count, const sampler *leader);

#endif
