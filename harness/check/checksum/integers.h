/* On small integers, each output tells what its exact sum must be: the integer nearest to it. Only
 * an output too large for its type to hold every integer does not, and that one is recomputed. */
#ifndef CHECK_CHECKSUM_INTEGERS_H
#define CHECK_CHECKSUM_INTEGERS_H

#include "check/judge.h"

typedef struct {
    const expected_output *expected;
    const error_bound *bound;
    float slack;    /* how far an output may lie from an integer */
    double seconds; /* in recomputing, summed over the threads */
} integer_outputs;

/* Whether recomputing them would cost less than the whole reference, from some outputs at random.
 */
bool integers_few_are_rounded(const tensor *output, uint64_t key);

/* A block_filter on an `integer_outputs`. It replaces outputs by their sums, and gives up at one
 * that is wrong or too far from an integer. */
bool integers_restore(void *context, const pixel_block *block, float *values);

#endif
