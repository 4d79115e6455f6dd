/* The expected output of a case, one tile at a time, computed from the very tensors that the
 * backends were given. A sample of every tile is checked against the naive loops. */
#ifndef CHECK_EXPECTED_EXPECTED_H
#define CHECK_EXPECTED_EXPECTED_H

#include "check/expected/tile.h"
#include "reference.h"

/* The signature of reference_fast, with a context and an error. */
typedef struct {
    bool (*convolve)(void *context, const convrig_problem *problem, const reference_inputs *in,
                     double *out, int threads, error *err);
    void *context;
} reference_method;

extern const reference_method fast_reference, naive_reference;

typedef enum {
    ANY_VALUES,
    EXACT_VALUES,   /* every order of summing gives the same bits */
    SMALL_INTEGERS, /* the same, and they are from -2 to 2 */
} input_values;

/* Dense arrays, in NCHW order. */
typedef struct {
    double *y;     /* in any direction, and before the ReLU, which the rule applies */
    double *scale; /* S, the size of each output's terms */
    double *peaks; /* one for each plane */
} expected_sums;

typedef struct {
    int threads;
    double budget;

    reference_method method;
    const convrig_problem *problem;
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
    tile current;
    const double *in[TENSOR_COUNT];

    double *arena;
    size_t arena_bytes, used;
} expected_output;

/* The problem and the inputs' data must stay as they are while tiles are asked for. */
void expected_begin(expected_output *self, reference_method method, const convrig_problem *problem,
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
