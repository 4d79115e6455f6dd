/* The harness's one description of a convolution, and its shape inference. The plug-ins' struct is
 * made from it in abi.c. */
#ifndef MODEL_PROBLEM_H
#define MODEL_PROBLEM_H

#include "model/activations.h"
#include "model/directions.h"
#include "model/types.h"

/* The logical axes of every tensor. In 2D the depth is 1, as the height is in 1D. */
enum { AXIS_OUTER, AXIS_CHANNEL, AXIS_DEPTH, AXIS_ROW, AXIS_COLUMN, TENSOR_AXES };
enum { SPATIAL_AXES = TENSOR_AXES - AXIS_DEPTH };

typedef struct {
    int64_t input, filter, output; /* sizes */
    int64_t stride, dilation;      /* both 1 for a dense convolution */
    int64_t pad_before, pad_after;
    int64_t output_padding; /* 0 unless the problem is transposed */
} conv_axis;

/* The depth of a 2D problem. */
#define UNIT_AXIS ((conv_axis){1, 1, 1, 1, 1})

/* Every member has 64 bits and a row in fields.c, so problems can be compared as bytes. */
typedef struct {
    uint64_t direction, dtype, output_dtype, activation; /* each a bit of backend.h, or 0 */
    int64_t bias, scale, residual, transposed;           /* 0 or 1 */
    int64_t n, c, k, groups;                             /* c and k are totals over all groups */
    double alpha;                                        /* a value of f32; 0 without leaky_relu */
    double zero_point_input, zero_point_output;          /* whole numbers */
    union {
        conv_axis axes[SPATIAL_AXES];
        struct {
            conv_axis depth, height, width;
        };
    };
} conv_problem;

/* The part of a problem that an error is about. */
typedef enum { PART_INPUT, PART_FILTER, PART_GROUPS, PART_PAD, PART_OUTPUT_PADDING } problem_part;

/* Checks that the sizes, each already positive, fit together, and that no product of them
 * overflows. Then sets the output's sizes. */
bool problem_complete(conv_problem *problem, problem_part *culprit, error *err);

/* The padding on one axis that gives ceil(size / stride) outputs. False on overflow. */
bool problem_same_padding(int64_t size, int64_t filter, int64_t stride, int64_t dilation,
                          int64_t *total);

/* From a filter's first tap to its last, both included. Only problem_complete checks for overflow.
 */
int64_t axis_reach(const conv_axis *axis);

/* A 3D problem with the depth UNIT_AXIS is its 2D twin in every way. */
bool problem_is_3d(const conv_problem *problem);

/* The first of `axes` that users see: 0 in 3D, and else 1. */
int problem_first_axis(const conv_problem *problem);

/* The bits of backend.h that a backend must take to be given the problem. */
uint64_t problem_needs(const conv_problem *problem);
/* Sets the direction, the types and the epilogue from such bits. The shape stays, and so do alpha
 * and the zero points if the bits call for them. */
void problem_set_needs(conv_problem *problem, uint64_t needs);

/* Whether its types, direction and epilogue go together. */
bool problem_is_consistent(const conv_problem *problem);

activation problem_activation(const conv_problem *problem);

/* Whether its output is s8 or u8. */
bool problem_is_quantized(const conv_problem *problem);

/* What the output is for `z`, the activation's argument, before any rounding to a float type. */
double problem_output_for(const conv_problem *problem, double z);

bool problem_equal(const conv_problem *a, const conv_problem *b);

/* N C D H W for x, K Cg T R S for w or C Kg T R S if transposed, 1 K 1 1 1 for bias and scale, and
 * N K O P Q for y and the residual. */
void problem_dims(const conv_problem *problem, tensor_id id, int64_t dims[TENSOR_AXES]);

/* Sizes or indices along those axes as users see them: with the depth only in 3D. */
short_text problem_join_axes(const conv_problem *problem, const int64_t values[TENSOR_AXES],
                             const char *separator);

int64_t problem_flops(const conv_problem *problem);

#endif
