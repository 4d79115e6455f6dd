/* Carries the bound of a sum through the activation, and into the output's type. */
#ifndef CHECK_EPILOGUE_BOUND_H
#define CHECK_EPILOGUE_BOUND_H

#include "check/error_bound.h"

/* The activation's value, and how far from it a right one may be before it is rounded. */
typedef struct {
    double value, error;
} bounded_value;

bounded_value epilogue_result(const error_bound *bound, const expected_element *expected);

/* An 8-bit output's value. */
double epilogue_quantize(const error_bound *bound, double value);

/* With the output's rounding. It is 0 for an integer. */
double epilogue_width(const error_bound *bound, bounded_value result);

double epilogue_ratio(const error_bound *bound, double got, bounded_value result);

#endif
