/* The expected output of a case, one tile at a time, computed from the very tensors that the
 * backends were given. A sample of every tile is checked against the naive loops. */
#ifndef CHECK_EXPECTED_EXPECTED_H
#define CHECK_EXPECTED_EXPECTED_H

#include "check/expected/split.h"

/* The problem and the inputs' data must stay as they are while tiles are asked for. */
void expected_begin(expected_output *self, reference_method method, const conv_problem *problem,
                    const tensor inputs[TENSOR_COUNT], input_values values);

/* Makes tile `index` the current one, which costs nothing if it already is. */
bool expected_load(expected_output *self, int64_t index, error *err);
bool expected_add_scale(expected_output *self, error *err);

/* For a plane of the current tile, by its position in the whole output. */
double expected_bias(const expected_output *self, int64_t channel);
/* No S of the plane is larger, even counting taps that fall on padding. Needs the scale. */
double expected_peak(const expected_output *self, int64_t outer, int64_t channel);

void expected_free(expected_output *self);

#endif
