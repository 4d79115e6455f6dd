/* Fails a kernel whose measured time cannot be that of real calls. */
#ifndef HARNESS_TIMING_PLAUSIBLE_H
#define HARNESS_TIMING_PLAUSIBLE_H

#include "timing/roofs.h"
#include "timing/sampler.h"

/* Call it after the rounds, while the candidate still has its plan. It may take further samples. */
void plausible_check(sampler *self, roofs *limits);

#endif
