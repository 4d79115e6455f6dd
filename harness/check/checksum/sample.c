#include "check/checksum/sample.h"

/* A box of dw reads whole planes of every image, so it takes this many planes to pay for one. */
enum { CORNERS = 8, MOST_BOXES = 16, PLANES_FOR_A_BOX_OF_DW = 1 << 14 };

/* Bit i says that the box ends axis i. Any two axes meet in all their four corners, and so do any
 * three without the depth. The tails come first. */
static const int corners[CORNERS] = {31, 0, 7, 24, 9, 18, 14, 21};

static int box_count(const tensor *output, tensor_id id)
{
    int64_t planes = output->dims[0] * output->dims[1];
    return id == TENSOR_W ? (int)min64(divide_up(planes, PLANES_FOR_A_BOX_OF_DW), MOST_BOXES)
                          : MOST_BOXES;
}

/* About 16 pixels of a few filters, which is what the reference computes at one go. */
static box box_shape(const tensor *output, tensor_id id)
{
    const int64_t *dims = output->dims;
    int64_t rows = min64(dims[AXIS_ROW], divide_up(16, min64(dims[AXIS_COLUMN], 8)));
    int64_t columns = min64(dims[AXIS_COLUMN], divide_up(16, rows));
    box shape = {.size = {1, 16, divide_up(16, rows * columns), rows, columns}};
    if (id == TENSOR_W)
        shape = (box){.size = {4, max64(16 / tensor_plane_pixels(output), 1), dims[AXIS_DEPTH],
                               dims[AXIS_ROW], dims[AXIS_COLUMN]}};
    for (int axis = 0; axis < TENSOR_AXES; axis++)
        shape.size[axis] = min64(shape.size[axis], dims[axis]);
    return shape;
}

/* The reference would widen a box that reaches into two large groups to the whole of both. */
static void keep_in_one_group(const conv_problem *problem, box *part)
{
    int axis = problem_output(problem) != TENSOR_W;
    int64_t each = problem_size(problem, problem_roles(problem)->across_filters);
    int64_t group_end = (part->start[axis] / each + 1) * each;
    if (part->size[axis] <= each)
        part->start[axis] = min64(part->start[axis], group_end - part->size[axis]);
}

/* Every other box is a corner. */
static box choose_box(const conv_problem *problem, const tensor *output, int index,
                      random_stream *stream)
{
    box part = box_shape(output, problem_output(problem));
    for (int axis = 0; axis < TENSOR_AXES; axis++) {
        int64_t last = output->dims[axis] - part.size[axis];
        part.start[axis] =
            index % 2 ? random_between(stream, 0, last) : (corners[index / 2] >> axis & 1) * last;
    }
    keep_in_one_group(problem, &part);
    return part;
}

bool sample_passes(expected_output *expected, uint64_t key, judgement *all, size_t count)
{
    const conv_problem *problem = expected->problem;
    random_stream stream = {.key = key};
    bool right = true;
    for (int index = 0; right && index < box_count(&all->output, problem_output(problem));
         index++) {
        box part = choose_box(problem, &all->output, index, &stream);
        expected_restrict(expected, &part);
        right = judge_tiles(expected, all, count, &(error){0});
        for (size_t i = 0; i < count; i++)
            right &= !all[i].wrong;
    }
    expected_restrict(expected, NULL);
    return right;
}
