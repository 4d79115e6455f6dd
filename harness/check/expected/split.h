/* The state of an expected output, and the steps that compute the current split of a tile. */
#ifndef CHECK_EXPECTED_SPLIT_H
#define CHECK_EXPECTED_SPLIT_H

#include "check/expected/method.h"
#include "check/expected/tile.h"

typedef enum {
    ANY_VALUES,
    EXACT_VALUES,   /* every order of summing gives the same bits */
    SMALL_INTEGERS, /* the same, and they are from -2 to 2 */
} input_values;

/* Dense arrays, in NCHW order. */
typedef struct {
    double *y;     /* in any direction, and before the activation */
    double *scale; /* S, the size of each output's terms */
    double *peaks; /* one for each plane */
} expected_sums;

typedef struct {
    int threads;
    double budget;

    reference_method method;
    const conv_problem *problem;
    tensor inputs[TENSOR_COUNT];
    input_values values;
    tile_grid grid;
    double seconds; /* in the convolutions since expected_begin */

    /* The current tile, and its last split. */
    int64_t index;
    box part; /* of the output */
    expected_sums sums;
    const double *bias;
    bool has_scale; /* and peaks */
    sub_problem current;
    const double *in[TENSOR_COUNT];

    double *arena;
    size_t arena_bytes, used;
} expected_output;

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
