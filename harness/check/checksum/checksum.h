/* Judges outputs by random weighted sums of them. projection.h says why those are cheap.
 *
 * On integers each checksum must be equal. On real values a sample of the output is judged in full,
 * and each checksum must be within a few times the sample's largest error.
 *
 * Checksums only ever pass an output. One that they do not pass is left to the full reference, so
 * no tolerance here can fail a right kernel. */
#ifndef CHECK_CHECKSUM_CHECKSUM_H
#define CHECK_CHECKSUM_CHECKSUM_H

#include "check/judge.h"

/* Whether they would cost less than what the reference has left to do. */
bool checksums_pay(const expected_output *expected);

/* Returns whether all outputs are right, and if not leaves the judgements as they were. `key`
 * chooses the weights and the sample. Its time is added to `expected->seconds`, but for one pass
 * over each output. */
bool checksums_pass(expected_output *expected, uint64_t key, judgement *all, size_t count);

#endif
