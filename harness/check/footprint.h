/* Refuses a case that memory cannot hold, before the system kills a process for it. */
#ifndef HARNESS_CHECK_FOOTPRINT_H
#define HARNESS_CHECK_FOOTPRINT_H

#include "check/verifier.h"

/* What verifying takes with one backend of this layout, leaving out its workspace. */
double footprint_of_one(const conv_problem *problem, convrig_layout layout);
/* Fails, naming the size, if that is more than is free. */
bool footprint_allows_one(verifier *self, const conv_problem *problem, convrig_layout layout,
                          error *err);
/* Skips the live candidates, naming the size, if together they need more memory than is free. */
void footprint_check(verifier *self, candidate *candidates, size_t count);

#endif
