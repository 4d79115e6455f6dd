/* The steps of computing the current share of a slab. For this folder alone. */
#ifndef EXPECTED_SHARE_H
#define EXPECTED_SHARE_H

#include "expected/expected.h"

/* From the arena. slab.c allows for all that is taken. */
double *expected_take(expected *self, int64_t count);
/* One where waking more would cost more than that many operations do. */
int expected_threads(const expected *self, int64_t work);

/* Sets the scale and the peaks. */
bool expected_scale_share(expected *self, const expected_sums *sums, error *err);
/* Unless the values are exact, it needs the scale. */
bool expected_check_share(const expected *self, const expected_sums *sums, int64_t share,
                          error *err);

#endif
