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

/* What is known of one output. */
typedef struct {
    double y;              /* before the activation */
    double bias, residual; /* as they were added to it */
    double scale;
    double magnitude, peak; /* S, and the plane's largest; 0 if the tile lacks them */
} expected_element;

/* Dense arrays, in NCHW order. */
typedef struct {
    double *y;         /* in any direction, and before the activation */
    double *magnitude; /* S, the size of each output's terms */
    double *peaks;     /* one for each plane */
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
    const double *bias, *scale, *residual; /* NULL where the problem has none */
    bool has_magnitude;                    /* and peaks */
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
bool expected_add_magnitude(expected_output *self, error *err);

/* The first output of a run of the current tile, whose `in_box` counts in that tile. Nothing else
 * in a plane has a larger S than its peak, even counting taps that fall on padding. */
expected_element expected_at(const expected_output *self, const pixel_run *run);

/* Makes `element`, which is of the same plane, the one at this index of the tile. */
static inline void expected_move(const expected_output *self, int64_t in_box,
                                 expected_element *element)
{
    element->y = self->sums.y[in_box];
    element->residual = self->residual ? self->residual[in_box] : 0;
    element->magnitude = self->has_magnitude ? self->sums.magnitude[in_box] : 0;
}

void expected_free(expected_output *self);

/* The rest is for the files of this folder. */

/* Takes `count` doubles from the arena, whose size tile_bytes in tile.c must cover. */
double *expected_take(expected_output *self, int64_t count);
/* The threads to use for `work` operations: one, if waking more would cost more than it saves. */
int expected_threads(const expected_output *self, int64_t work);
/* Sets the magnitude and the peaks of the current split. */
bool expected_measure_split(expected_output *self, const expected_sums *sums, error *err);

/* The references add a bias that nothing scales, and these apply the rest of the epilogue: to the
 * current tile's sums, and to their magnitudes. */
void expected_finish_sums(expected_output *self);
void expected_finish_magnitudes(expected_output *self);

#endif
