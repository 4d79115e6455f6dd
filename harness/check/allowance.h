/* How much a case may spend on faults that show only after many calls, or after a wait. Most cases
 * get little and a few get much, since such a fault seldom depends on the exact shape. */
#ifndef HARNESS_CHECK_ALLOWANCE_H
#define HARNESS_CHECK_ALLOWANCE_H

#include "model/problem.h"

typedef struct {
    int64_t calls;
    double seconds;
    bool watch; /* for threads that go on after a call has returned */
} call_allowance;

/* A backend's first few cases get much. `cases_before` is how many it has run. */
call_allowance allowance_for(const conv_problem *problem, uint64_t seed, int64_t cases_before);

#endif
