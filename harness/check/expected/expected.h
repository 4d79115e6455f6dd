/* The expected output of a case, one tile at a time, computed from the same tensors that the
 * backends were given. A sample of every tile is checked against the naive loops. */
#ifndef CHECK_EXPECTED_EXPECTED_H
#define CHECK_EXPECTED_EXPECTED_H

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
    double budget; /* bytes for one tile */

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

/* The problem and the inputs' data must stay as they are while tiles are asked for. */
void expected_begin(expected_output *self, reference_method method, const conv_problem *problem,
                    const tensor inputs[TENSOR_COUNT], input_values values);

/* From now on the tiles cover only this box of the output, or a little more. Judging then compares
 * nothing else. */
void expected_restrict(expected_output *self, const box *part);

/* Makes tile `index` the current one, which costs nothing if it already is. Fails on Ctrl-C. */
bool expected_load(expected_output *self, int64_t index, error *err);
/* Computes S and the peaks of the current tile, if it lacks them. */
bool expected_add_scale(expected_output *self, error *err);

/* For a plane of the current tile, by its position in the whole output. */
double expected_bias(const expected_output *self, int64_t channel);
/* No S of the plane is larger, even counting taps that fall on padding. Needs the scale. */
double expected_peak(const expected_output *self, int64_t outer, int64_t channel);

void expected_free(expected_output *self);

/* The rest is for expected.c and scale.c. */

/* Takes `count` doubles from the arena, whose size tile_bytes in tile.c must cover. */
double *expected_take(expected_output *self, int64_t count);
/* The threads to use for `work` operations: one, if waking more would cost more than it saves. */
int expected_threads(const expected_output *self, int64_t work);
/* Sets the scale and the peaks of the current split. */
bool expected_scale_split(expected_output *self, const expected_sums *sums, error *err);

#endif
