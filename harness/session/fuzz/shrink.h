/* Cuts a failing problem's sizes and features for as long as it still fails. */
#ifndef SESSION_FUZZ_SHRINK_H
#define SESSION_FUZZ_SHRINK_H

#include "model/problem.h"

typedef bool shrink_test(void *context, const conv_problem *problem);

/* Stops where no single cut keeps the failure, and returns true; or after `seconds`, or on Ctrl-C,
 * with the smallest found so far. */
bool shrink(conv_problem *problem, shrink_test *still_fails, void *context, double seconds);

#endif
