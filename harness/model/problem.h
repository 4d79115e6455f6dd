/* The harness's one description of a convolution, and its shape inference. The plug-ins' struct is
 * made from it in abi.c. */
#ifndef MODEL_PROBLEM_H
#define MODEL_PROBLEM_H

#include "model/activations.h"
#include "model/directions.h"
#include "model/types.h"

enum { SPATIAL_AXES = 2 };

typedef struct {
    int64_t input, filter, output; /* sizes */
    int64_t stride, dilation;      /* both 1 for a dense convolution */
    int64_t pad_before, pad_after;
} conv_axis;

/* Every member has 64 bits and a row in fields.c, so problems can be compared as bytes. */
typedef struct {
    uint64_t direction, dtype, output_dtype, activation; /* each a bit of backend.h, or 0 */
    int64_t bias;                                        /* 0 or 1 */
    int64_t n, c, k, groups;                             /* c and k are totals over all groups */
    union {
        conv_axis axes[SPATIAL_AXES];
        struct {
            conv_axis height, width;
        };
    };
} conv_problem;

/* The part of a problem that an error is about. */
typedef enum { PART_INPUT, PART_FILTER, PART_GROUPS } problem_part;

/* Checks that the sizes, each already positive, fit together, and that no product of them
 * overflows. Then sets the output's sizes. */
bool problem_complete(conv_problem *problem, problem_part *culprit, error *err);

/* The padding on one axis that gives ceil(size / stride) outputs. False on overflow. */
bool problem_same_padding(int64_t size, int64_t filter, int64_t stride, int64_t dilation,
                          int64_t *total);

/* The bits of backend.h that a backend must take to be given the problem. */
uint64_t problem_needs(const conv_problem *problem);
/* Sets the direction, the types, the bias and the activation from such bits. */
void problem_set_needs(conv_problem *problem, uint64_t needs);

bool problem_equal(const conv_problem *a, const conv_problem *b);

/* N C H W for x, K Cg R S for w, 1 K 1 1 for bias, N K P Q for y. */
void problem_dims(const conv_problem *problem, tensor_id id, int64_t dims[4]);
int64_t problem_flops(const conv_problem *problem);

#endif
