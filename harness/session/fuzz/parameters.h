/* A problem as numbers that can each be changed without regard to the others. */
#ifndef SESSION_FUZZ_PARAMETERS_H
#define SESSION_FUZZ_PARAMETERS_H

#include "model/problem.h"

/* Channels and filters are those of one group. The last three can only be turned off. */
typedef enum {
    N,
    GROUPS,
    CHANNELS,
    FILTERS,
    H,
    W,
    R,
    S,
    STRIDE_H,
    STRIDE_W,
    DILATION_H,
    DILATION_W,
    TOP,
    BOTTOM,
    LEFT,
    RIGHT,
    BIAS,
    ACTIVATION,
    F32_OUTPUT,
    PARAMETER_COUNT
} parameter;

#define BIT(which) (1u << (which))
#define PADS (BIT(TOP) | BIT(BOTTOM) | BIT(LEFT) | BIT(RIGHT))
/* These may be in the thousands. */
#define SIZES (BIT(R) - 1)

/* Each number of the shape alone, and then those that must move together for a kernel that takes
 * only square or equal sizes. */
enum { SINGLE_MOVES = BIAS, MOVE_COUNT = SINGLE_MOVES + 7 };
unsigned parameters_moved_by(int move);

typedef struct {
    int64_t values[PARAMETER_COUNT];
} parameters;

parameters parameters_of(const conv_problem *problem);
int64_t parameter_least(parameter which);
parameter parameter_first(unsigned mask);
void parameters_set(parameters *self, unsigned mask, int64_t value);

/* The types and the direction are those of `from`. False if there is no such problem. */
bool parameters_to_problem(const parameters *self, const conv_problem *from, conv_problem *problem);
/* The same, but an input that is too small for the filter grows. */
bool parameters_to_grown_problem(parameters self, const conv_problem *from, conv_problem *problem);
/* Sets H or W to give that many outputs, or as few as the padding allows. */
void parameters_set_output(parameters *self, int axis, int64_t outputs);

#endif
