#include "check/checksum/sample.h"

/* A box of dw reads whole planes of every image, so it takes this many planes to pay for one. */
enum { CORNERS = 8, MOST_BOXES = 16, PLANES_FOR_A_BOX_OF_DW = 1 << 14 };

/* Bit i says that the box ends axis i. Any three axes meet in all their eight corners, and the
 * tails come first. */
static const int corners[CORNERS] = {15, 0, 3, 12, 5, 10, 6, 9};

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
    int64_t rows = min64(dims[2], divide_up(16, min64(dims[3], 8)));
    box shape = {.size = {1, 16, rows, divide_up(16, rows)}};
    if (id == TENSOR_W)
        shape = (box){.size = {4, max64(16 / (dims[2] * dims[3]), 1), dims[2], dims[3]}};
    for (int axis = 0; axis < 4; axis++)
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
    for (int axis = 0; axis < 4; axis++) {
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
