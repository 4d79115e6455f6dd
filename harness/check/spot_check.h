/* Checks one call in the middle of a timed loop. The call gets a few input elements that no call
 * before it had, and a few outputs are spoilt before it. All of those must be written again, and
 * one that depends on the new inputs must be right. */
#ifndef HARNESS_CHECK_SPOT_CHECK_H
#define HARNESS_CHECK_SPOT_CHECK_H

#include "check/verifier.h"

typedef struct {
    check_request request;
    int64_t outputs[CONVRIG_SWAPPED]
                   [TENSOR_AXES]; /* the logical positions of the request's elements */
} spot_check;

/* The candidate holds the real fill's inputs. With `negated`, every element of the data is new. */
spot_check spot_check_choose(const verifier *self, const candidate *timed, int64_t calls_before,
                             bool negated, random_stream *stream);

/* False if the candidate has failed. */
bool spot_check_judge(verifier *self, candidate *timed, const spot_check *check,
                      const sample_result *result);

#endif
