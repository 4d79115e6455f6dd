/* Judges a few small boxes of the output in full: at its corners, and at random. */
#ifndef CHECK_CHECKSUM_SAMPLE_H
#define CHECK_CHECKSUM_SAMPLE_H

#include "check/judge.h"

/* Sets each judgement's worst ratio and largest error, and returns whether all are right. It leaves
 * `expected` covering the whole output. */
bool sample_passes(expected_output *expected, uint64_t key, judgement *all, size_t count);

#endif
