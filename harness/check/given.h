/* Checks an output that was computed elsewhere, against the inputs given with it. */
#ifndef CHECK_GIVEN_H
#define CHECK_GIVEN_H

#include "check/verifier.h"

typedef struct {
    const conv_problem *problem;
    const tensor *tensors; /* the inputs and the output, by id */
    const fill *data;      /* that the inputs are said to come from, with `seed`; or NULL */
    uint64_t seed;
} given_tensors;

outcome check_given(verifier *self, const given_tensors *given, uint32_t math);

#endif
