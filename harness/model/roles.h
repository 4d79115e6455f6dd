/* A problem's tensors: which are read and written, and how long the sums are. */
#ifndef MODEL_ROLES_H
#define MODEL_ROLES_H

#include "model/problem.h"

/* A tensor in NCHW order as [outers][length][inners], where `length` is one of its dimensions. */
typedef struct {
    int64_t outers, length, inners;
} axis_view;

const direction_roles *problem_roles(const conv_problem *problem);
bool tensor_spans(tensor_id id, conv_dim along);
/* The innermost dimension of the tensor's first axis, and that of its second. */
conv_dim tensor_outer_dim(const conv_problem *problem, tensor_id id);
conv_dim tensor_channel_dim(const conv_problem *problem, tensor_id id);

/* From an index along each dimension to those along the tensor's first two axes, and back. A
 * dimension that the tensor does not span gets 0. */
void tensor_plane_at(const conv_problem *problem, tensor_id id, const int64_t at[DIM_COUNT],
                     int64_t plane[2]);
void tensor_plane_indices(const conv_problem *problem, tensor_id id, int64_t outer, int64_t channel,
                          int64_t at[DIM_COUNT]);

/* The tensor that is padded, and that the filter's window slides over: x, or y if transposed. */
tensor_id problem_padded_tensor(const conv_problem *problem);

/* An axis as that window sees it: `input` is the padded tensor's size, and `output` the number of
 * the window's positions. */
conv_axis problem_window_axis(const conv_problem *problem, int axis);

int64_t problem_size(const conv_problem *problem, conv_dim along);
/* The other dimensions stay as they are. */
void problem_set_size(conv_problem *problem, conv_dim along, int64_t size);
axis_view problem_view(const conv_problem *problem, tensor_id id, conv_dim along);
int64_t problem_elements(const conv_problem *problem, tensor_id id);

bool problem_has(const conv_problem *problem, tensor_id id);
bool problem_reads(const conv_problem *problem, tensor_id id);
tensor_id problem_output(const conv_problem *problem);
uint64_t problem_tensor_type(const conv_problem *problem, tensor_id id);
double problem_zero_point(const conv_problem *problem, tensor_id id);

/* The type that a plan which declares narrow sums may round them to. */
uint64_t problem_narrow_type(const conv_problem *problem);

/* "x", or "dx" where it holds a gradient. */
const char *problem_tensor_name(const conv_problem *problem, tensor_id id);
/* Every tensor once, with the real channel counts. */
double problem_bytes(const conv_problem *problem);

/* The most products that are summed into one output, and the fewest in any that has some. */
int64_t problem_reduction(const conv_problem *problem);
int64_t problem_shortest_reduction(const conv_problem *problem);

#endif
