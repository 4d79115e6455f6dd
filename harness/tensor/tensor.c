/* Where the elements of each layout lie. */
#include "tensor/tensor.h"

#include "base/numbers.h"

static axis_stride plain_stride(int64_t stride)
{
    return (axis_stride){stride, stride};
}

/* In 2D, the axis at `depth` is left out. */
static void set_shape(tensor *t, int rank, const int64_t *shape, int depth, bool is_3d)
{
    for (int axis = 0; axis < rank; axis++)
        if (is_3d || axis != depth)
            t->shape[t->rank++] = shape[axis];
}

static int64_t slice_pixels(const tensor *t)
{
    return t->dims[AXIS_ROW] * t->dims[AXIS_COLUMN];
}

static void describe_blocked(tensor *t, tensor_id id, bool is_3d)
{
    const int shift = t->type & CONVRIG_8_BIT ? 5 : 4;
    const int64_t *dims = t->dims, depth = dims[AXIS_DEPTH], lanes = INT64_C(1) << shift;
    const int64_t blocks = divide_up(dims[1], lanes);
    t->padded[1] = blocks * lanes;
    if (id == TENSOR_W) {
        t->padded[0] = convrig_blocks(dims[0]) * CONVRIG_C0;
        t->pixel_stride = t->padded[0] * lanes;
        t->strides[0] = plain_stride(lanes);
        set_shape(t, 4,
                  (int64_t[]){depth * blocks * slice_pixels(t), convrig_blocks(dims[0]), CONVRIG_C0,
                              lanes},
                  0, true);
    } else {
        t->pixel_stride = lanes;
        t->strides[0] = plain_stride(t->padded[1] * tensor_plane_pixels(t));
        set_shape(t, 6,
                  (int64_t[]){dims[0], depth, blocks, dims[AXIS_ROW], dims[AXIS_COLUMN], lanes}, 1,
                  is_3d);
    }
    t->strides[1] = (axis_stride){slice_pixels(t) * t->pixel_stride, 1, shift};
    t->slice_stride = blocks * t->strides[1].block;
}

tensor tensor_describe(const conv_problem *problem, tensor_id id, convrig_layout layout)
{
    tensor t = {.type = problem_tensor_type(problem, id)};
    bool is_3d = problem_is_3d(problem) && !tensor_is_per_channel(id);
    problem_dims(problem, id, t.dims);
    memcpy(t.padded, t.dims, sizeof t.padded);
    if (layout == CONVRIG_NC1HWC0) {
        describe_blocked(&t, id, is_3d);
        return t;
    }
    const int64_t *dims = t.dims, pixels = tensor_plane_pixels(&t);
    bool channels_last = layout == CONVRIG_NHWC;
    t.strides[0] = plain_stride(dims[1] * pixels);
    t.strides[1] = plain_stride(channels_last ? 1 : pixels);
    t.pixel_stride = channels_last ? dims[1] : 1;
    t.slice_stride = slice_pixels(&t) * t.pixel_stride;
    if (tensor_is_per_channel(id))
        set_shape(&t, 1, &dims[1], 0, true);
    else if (channels_last)
        set_shape(
            &t, TENSOR_AXES,
            (int64_t[]){dims[0], dims[AXIS_DEPTH], dims[AXIS_ROW], dims[AXIS_COLUMN], dims[1]}, 1,
            is_3d);
    else
        set_shape(&t, TENSOR_AXES, dims, AXIS_DEPTH, is_3d);
    return t;
}

int64_t tensor_plane_pixels(const tensor *t)
{
    return t->dims[AXIS_DEPTH] * slice_pixels(t);
}

size_t tensor_bytes(const tensor *t)
{
    return (size_t)(t->padded[0] * t->padded[1] * tensor_plane_pixels(t)) *
           convrig_type_size(t->type);
}

static int64_t offset_along(axis_stride stride, int64_t index)
{
    int64_t block = index >> stride.shift;
    return block * stride.block + (index - (block << stride.shift)) * stride.lane;
}

int64_t tensor_offset(const tensor *t, int64_t outer, int64_t channel, int64_t pixel)
{
    /* A division is slow, and 2D needs none. */
    int64_t slice = pixel < slice_pixels(t) ? 0 : pixel / slice_pixels(t);
    return offset_along(t->strides[0], outer) + offset_along(t->strides[1], channel) +
           slice * t->slice_stride + (pixel - slice * slice_pixels(t)) * t->pixel_stride;
}

static int64_t pixel_at(const tensor *t, int64_t depth, int64_t row, int64_t column)
{
    return (depth * t->dims[AXIS_ROW] + row) * t->dims[AXIS_COLUMN] + column;
}

int64_t tensor_offset_at(const tensor *t, const int64_t at[TENSOR_AXES])
{
    return tensor_offset(t, at[AXIS_OUTER], at[AXIS_CHANNEL],
                         pixel_at(t, at[AXIS_DEPTH], at[AXIS_ROW], at[AXIS_COLUMN]));
}

void tensor_locate(const tensor *t, int64_t outer, int64_t channel, int64_t pixel,
                   int64_t at[TENSOR_AXES])
{
    at[AXIS_OUTER] = outer;
    at[AXIS_CHANNEL] = channel;
    at[AXIS_DEPTH] = pixel / slice_pixels(t);
    at[AXIS_ROW] = pixel % slice_pixels(t) / t->dims[AXIS_COLUMN];
    at[AXIS_COLUMN] = pixel % t->dims[AXIS_COLUMN];
}

box tensor_whole(const tensor *t)
{
    box whole = {0};
    memcpy(whole.size, t->dims, sizeof whole.size);
    return whole;
}

void tensor_pad_boxes(const tensor *t, box pads[2])
{
    for (int i = 0; i < 2; i++) {
        int axis = i ? AXIS_OUTER : AXIS_CHANNEL;
        pads[i] = tensor_whole(t);
        pads[i].size[AXIS_CHANNEL] = t->padded[AXIS_CHANNEL];
        pads[i].start[axis] = t->dims[axis];
        pads[i].size[axis] = t->padded[axis] - t->dims[axis];
    }
}

int64_t box_planes(const box *part)
{
    return part->size[AXIS_OUTER] * part->size[AXIS_CHANNEL];
}

int64_t box_plane_pixels(const box *part)
{
    return part->size[AXIS_DEPTH] * part->size[AXIS_ROW] * part->size[AXIS_COLUMN];
}

int64_t box_elements(const box *part)
{
    return box_planes(part) * box_plane_pixels(part);
}

static int64_t stretches_in_a_slice(const tensor *t, const box *part)
{
    return part->size[AXIS_COLUMN] == t->dims[AXIS_COLUMN] ? 1 : part->size[AXIS_ROW];
}

box_stretches box_stretches_in(const tensor *t, const box *part)
{
    int64_t count = part->size[AXIS_DEPTH] * stretches_in_a_slice(t, part);
    return (box_stretches){count, box_plane_pixels(part) / count};
}

int64_t box_stretch_start(const tensor *t, const box *part, int64_t index)
{
    int64_t rows = stretches_in_a_slice(t, part), slice = index < rows ? 0 : index / rows;
    return pixel_at(t, part->start[AXIS_DEPTH] + slice,
                    part->start[AXIS_ROW] + index - slice * rows, part->start[AXIS_COLUMN]);
}
