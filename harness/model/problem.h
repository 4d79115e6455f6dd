/* What follows from a convrig_problem: its output size, its tensors and their roles, its cost. */
#ifndef MODEL_PROBLEM_H
#define MODEL_PROBLEM_H

#include "model/names.h"

#include <convrig/half.h>

typedef enum { TENSOR_X, TENSOR_W, TENSOR_BIAS, TENSOR_Y, TENSOR_COUNT } tensor_id;

/* With the rows and columns, these span a problem. The last two count within a group. The planes of
 * a tensor in NCHW order run over those that it spans, in this order. */
typedef enum { DIM_IMAGES, DIM_GROUPS, DIM_FILTERS, DIM_CHANNELS, DIM_COUNT } conv_dim;

/* Every direction slides one input, as a filter, over the other. In backward weights that is dy. */
typedef struct {
    uint64_t direction;
    tensor_id data, filter, output;
    conv_dim summed;         /* with the filter's rows and columns */
    conv_dim across_filters; /* tells apart the filters that meet the same data */
    const char *names[TENSOR_COUNT];
} direction_roles;

/* A tensor in NCHW order as [outers][length][inners], around one of its dimensions. */
typedef struct {
    int64_t outers, length, inners;
} axis_view;

/* The part of a problem that an error is about. */
typedef enum { PART_INPUT, PART_FILTER, PART_GROUPS } problem_part;

/* Checks that the sizes, each already positive, fit together, and that no product of them
 * overflows. Then sets p, q and the groups bit. */
bool problem_complete(convrig_problem *problem, problem_part *culprit, error *err);

/* The padding on one axis that gives ceil(size / stride) outputs. False on overflow. */
bool problem_same_padding(int64_t size, int64_t filter, int64_t stride, int64_t dilation,
                          int64_t *total);

/* N C H W for x, K Cg R S for w, 1 K 1 1 for bias, N K P Q for y. */
void problem_dims(const convrig_problem *problem, tensor_id id, int64_t dims[4]);

const direction_roles *problem_roles(const convrig_problem *problem);
bool tensor_spans(tensor_id id, conv_dim along);
/* The one that the first of its four axes runs over, in w with the groups. */
conv_dim tensor_outer_dim(tensor_id id);
int64_t problem_size(const convrig_problem *problem, conv_dim along);
/* The other dimensions stay as they are. */
void problem_set_size(convrig_problem *problem, conv_dim along, int64_t size);
axis_view problem_view(const convrig_problem *problem, tensor_id id, conv_dim along);
bool problem_has(const convrig_problem *problem, tensor_id id);
bool problem_reads(const convrig_problem *problem, tensor_id id);
tensor_id problem_output(const convrig_problem *problem);
uint64_t problem_tensor_type(const convrig_problem *problem, tensor_id id);
/* "x", or "dx" where it holds a gradient. */
const char *problem_tensor_name(const convrig_problem *problem, tensor_id id);

/* The most products that are summed into one output, and the fewest in any that has some. */
int64_t problem_reduction(const convrig_problem *problem);
int64_t problem_shortest_reduction(const convrig_problem *problem);
int64_t problem_flops(const convrig_problem *problem);
/* Every tensor once, with the real channel counts. */
double problem_bytes(const convrig_problem *problem);

const char *problem_dtype_name(const convrig_problem *problem);
const char *problem_direction_name(const convrig_problem *problem);

/* A name made of the shape, such as "1x3x8x8-4x3x3x3-s2-p1". */
char *problem_name(const convrig_problem *problem);

/* The problem as one case in a config's syntax, leaving out what is at its default. */
char *problem_to_yaml(const convrig_problem *problem);
/* Only the keys of its shape, without braces. */
void problem_shape_to_yaml(const convrig_problem *problem, char *yaml, size_t size);

#endif
