/* The steps of computing the current split of a tile. For this folder alone. */
#ifndef CHECK_EXPECTED_SPLIT_H
#define CHECK_EXPECTED_SPLIT_H

#include "check/expected/expected.h"

/* From the arena. tile.c allows for all that is taken. */
double *expected_take(expected_output *self, int64_t count);
/* One where waking more would cost more than that many operations do. */
int expected_threads(const expected_output *self, int64_t work);

/* Sets the scale and the peaks. */
bool expected_scale_split(expected_output *self, const expected_sums *sums, error *err);
/* Unless the values are exact, it needs the scale. */
bool expected_check_split(const expected_output *self, const expected_sums *sums, int64_t split,
                          error *err);

#endif
