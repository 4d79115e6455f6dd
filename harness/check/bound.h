/* When an output is right. docs/verification.md states the bound, and bound.c has the
 * terms that declared math adds. */
#ifndef CHECK_BOUND_H
#define CHECK_BOUND_H

#include "check/error_bound.h"
#include "tensor/fill.h"

/* The bits of `math` that can change this problem's result. */
uint32_t math_that_matters(const conv_problem *problem, uint32_t math);

/* Whether this fill gives a useful bound for a plan with this math. */
bool bound_applies(const conv_problem *problem, fill_kind kind, uint32_t math);

error_bound bound_for_fill(const conv_problem *problem, fill_kind kind, uint32_t math);

/* How far neighbouring products have the same sign, from 0 (as with random signs) to 1. */
double sign_coherence(const conv_problem *problem, const tensor tensors[TENSOR_COUNT]);

/* The most that an output can lose if subnormals count as zero. */
double loss_by_flushing(const conv_problem *problem, const tensor tensors[TENSOR_COUNT]);

/* For a user's own tensors, whose rounding errors grow faster if their products have one sign. */
error_bound bound_for_own_tensors(const conv_problem *problem, uint32_t math, double coherence,
                                  double flushed);

/* The error over its bound: at most 1 for a right output, and never NaN. */
double bound_ratio(const error_bound *self, double got, const expected_element *expected);

/* The right output, and how far a kernel's may be from it. */
double bound_centre(const error_bound *self, const expected_element *expected);
double bound_width(const error_bound *self, const expected_element *expected);

#endif
