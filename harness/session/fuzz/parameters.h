/* A problem as numbers that can each be changed without regard to the others. */
#ifndef SESSION_FUZZ_PARAMETERS_H
#define SESSION_FUZZ_PARAMETERS_H

#include "model/problem.h"

/* Channels and filters are those of one group. Those from BIAS on can only be turned off. */
typedef enum {
    N,
    GROUPS,
    CHANNELS,
    FILTERS,
    D,
    H,
    W,
    T,
    R,
    S,
    STRIDE_D,
    STRIDE_H,
    STRIDE_W,
    DILATION_D,
    DILATION_H,
    DILATION_W,
    FRONT,
    BACK,
    TOP,
    BOTTOM,
    LEFT,
    RIGHT,
    OUTPUT_PADDING_D,
    OUTPUT_PADDING_H,
    OUTPUT_PADDING_W,
    BIAS,
    ACTIVATION,
    SCALE,
    RESIDUAL,
    INPUT_ZERO_POINT,
    OUTPUT_ZERO_POINT,
    OUTPUT_TYPE,
    TRANSPOSED,
    PARAMETER_COUNT
} parameter;

/* A bit for each parameter. */
typedef uint64_t parameter_set;

#define BIT(which) (UINT64_C(1) << (which))
#define PADS (BIT(TOP) | BIT(BOTTOM) | BIT(LEFT) | BIT(RIGHT))
#define DEPTH_PADS (BIT(FRONT) | BIT(BACK))
/* A depth's parameter, and the same of the other two axes. */
#define ALL_AXES(of_depth) (7 * BIT(of_depth))
/* All the parameters of one axis, from 0 for the depth. */
#define WHOLE_AXIS(axis)                                                                           \
    ((BIT(D) | BIT(T) | BIT(STRIDE_D) | BIT(DILATION_D) | BIT(OUTPUT_PADDING_D)) << (axis) |       \
     DEPTH_PADS << 2 * (axis))

/* These may be in the thousands. */
#define SIZES (BIT(T) - 1)

/* Each number of the shape alone, and then those that must move together for a kernel that takes
 * only square or equal sizes. */
enum { SINGLE_MOVES = BIAS, MOVE_COUNT = SINGLE_MOVES + 14 };
parameter_set parameters_moved_by(int move);

/* Those that this kind of problem has: the depth's only in 3D, and so on. */
parameter_set parameters_in_use(const conv_problem *problem);

typedef struct {
    int64_t values[PARAMETER_COUNT];
} parameters;

parameters parameters_of(const conv_problem *problem);
int64_t parameter_least(parameter which);
parameter parameter_first(parameter_set mask);
void parameters_set(parameters *self, parameter_set mask, int64_t value);

/* The types and the direction are those of `from`. False if there is no such problem. */
bool parameters_to_problem(const parameters *self, const conv_problem *from, conv_problem *problem);
/* The same, but an input that is too small for the filter grows. */
bool parameters_to_grown_problem(parameters self, const conv_problem *from, conv_problem *problem);
/* Sets D, H or W to give that many outputs, or the next count that is possible. */
void parameters_set_output(parameters *self, int axis, int64_t outputs);

#endif
