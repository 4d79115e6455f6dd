/* Compares outputs with the expected one, element by element in NC1HWC0 order, pad lanes included.
 * Each tile of the reference is computed once for all of them. */
#ifndef CHECK_JUDGE_H
#define CHECK_JUDGE_H

#include "check/mismatch.h"

typedef struct {
    tensor output;
    error_bound bound;

    double worst_ratio, largest_error;
    mismatch *wrong;   /* NULL if it passed; else the caller's to free */
    bool by_checksums; /* it passed without every element being compared */
} judgement;

/* Fails only if the reference does, or on Ctrl-C. */
bool judge_outputs(expected_output *expected, judgement *all, size_t count, error *err);
/* The same without the pad lanes. `wrong` is the caller's to free even if it fails. */
bool judge_tiles(expected_output *expected, judgement *all, size_t count, error *err);

#endif
