/* Puts backends through a case's trials together, so that each input is made, and each expected
 * output computed, once for all of them. */
#ifndef CHECK_VERIFY_H
#define CHECK_VERIFY_H

#include "check/verifier.h"

/* The candidates share one problem. Those still live afterwards have passed, and hold the plan and
 * the inputs of the real fill, ready to be timed. Call candidate_finish on each. */
void verify_case(verifier *self, candidate *candidates, size_t count);

/* The last fill alone, for fresh workers of backends that have passed the case. It leaves them
 * ready to be timed, as verify_case does. */
void verify_timed_pass(verifier *self, candidate *candidates, size_t count);

/* One backend on one case, finished. `only` is a single trial to run, or NULL for all.
 * The outcome is the caller's to free. */
candidate verify_alone(verifier *self, runner *kernel, const conv_problem *problem,
                       const trial *only, uint32_t assumed_math);
/* The same in a fresh worker. */
candidate verify_afresh(verifier *self, runner *kernel, const conv_problem *problem,
                        const trial *only, uint32_t assumed_math);

#endif
