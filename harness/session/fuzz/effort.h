/* Estimates of how long a shape takes, in multiply-adds of a plain kernel's case. The fuzzer shares
 * out its time by these and not by the clock, so that a seed gives the same cases again. */
#ifndef SESSION_FUZZ_EFFORT_H
#define SESSION_FUZZ_EFFORT_H

#include "model/problem.h"

/* Its multiply-adds, and some for each byte of its tensors. */
double effort_size(const conv_problem *problem);

double effort_of_case(const conv_problem *problem, bool traced);
/* Of one traced call. */
double effort_of_probe(const conv_problem *problem);
double effort_of_refusal(void);

/* No comparison leads the fuzzer beyond these limits. */
bool effort_is_reasonable(const conv_problem *problem);

#endif
