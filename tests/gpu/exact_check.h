/* Runs a backend in NC1HWC0 on small integers, whose sums are exact in f32 in any order. So every
 * output must equal the reference's, rounded once, and every pad lane must be zero.
 *
 * Unlike the harness it puts no guard bands around the buffers, so in the emulator a stray read
 * faults even when its value is never used. */
#ifndef TESTS_GPU_EXACT_CHECK_H
#define TESTS_GPU_EXACT_CHECK_H

#include "support.h"

/* Fails the test unless the backend takes the problem and gets it right. Returns the plan's note.
 */
const char *check_exactly(const convrig_backend *backend, const char *options,
                          const convrig_problem *problem);

/* Fails the test unless `prepare` gives this status, with a note that mentions `reason`. */
void check_refusal(const convrig_backend *backend, const char *options,
                   const convrig_problem *problem, convrig_status status, const char *reason);

/* Exits as skipped if the tensor-core backend cannot run on this GPU. */
void skip_if_unavailable(const convrig_backend *backend);

#endif
