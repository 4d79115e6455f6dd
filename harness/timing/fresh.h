/* Copies of candidates in workers of their own. The run's workers are left alone, so that they
 * still carry state from case to case. */
#ifndef TIMING_FRESH_H
#define TIMING_FRESH_H

#include "check/candidate.h"

/* It has yet to be verified. */
candidate fresh_copy(const candidate *original);

/* Ends the copy's worker. If the copy is no longer live, the original gets its outcome. */
void fresh_finish(candidate *copy, candidate *original);

#endif
