/* Where the elements of each layout lie. */
#include "tensor/tensor.h"

static axis_stride plain_stride(int64_t stride)
{
    return (axis_stride){CONVRIG_C0 * stride, stride};
}

static void set_shape(tensor *t, int rank, const int64_t *shape)
{
    t->rank = rank;
    memcpy(t->shape, shape, (size_t)rank * sizeof *shape);
}

static void describe_blocked(tensor *t, tensor_id id)
{
    const int64_t *dims = t->dims, pixels = dims[2] * dims[3], blocks = convrig_blocks(dims[1]);
    t->padded[1] = blocks * CONVRIG_C0;
    if (id == TENSOR_W) {
        t->padded[0] = convrig_blocks(dims[0]) * CONVRIG_C0;
        t->pixel_stride = t->padded[0] * CONVRIG_C0;
        t->strides[0] = plain_stride(CONVRIG_C0);
        set_shape(t, 4,
                  (int64_t[]){blocks * pixels, convrig_blocks(dims[0]), CONVRIG_C0, CONVRIG_C0});
    } else {
        t->pixel_stride = CONVRIG_C0;
        t->strides[0] = plain_stride(t->padded[1] * pixels);
        set_shape(t, 5, (int64_t[]){dims[0], blocks, dims[2], dims[3], CONVRIG_C0});
    }
    t->strides[1] = (axis_stride){pixels * t->pixel_stride, 1};
}

tensor tensor_describe(const conv_problem *problem, tensor_id id, convrig_layout layout)
{
    tensor t = {.type = problem_tensor_type(problem, id)};
    problem_dims(problem, id, t.dims);
    memcpy(t.padded, t.dims, sizeof t.padded);
    if (layout == CONVRIG_NC1HWC0) {
        describe_blocked(&t, id);
        return t;
    }
    const int64_t *dims = t.dims, pixels = dims[2] * dims[3];
    bool channels_last = layout == CONVRIG_NHWC;
    t.strides[0] = plain_stride(dims[1] * pixels);
    t.strides[1] = plain_stride(channels_last ? 1 : pixels);
    t.pixel_stride = channels_last ? dims[1] : 1;
    if (id == TENSOR_BIAS)
        set_shape(&t, 1, &dims[1]);
    else
        set_shape(&t, 4, channels_last ? (int64_t[]){dims[0], dims[2], dims[3], dims[1]} : dims);
    return t;
}

size_t tensor_bytes(const tensor *t)
{
    return (size_t)(t->padded[0] * t->padded[1] * t->dims[2] * t->dims[3]) *
           convrig_type_size(t->type);
}

int64_t tensor_offset(const tensor *t, int64_t outer, int64_t channel, int64_t pixel)
{
    return outer / CONVRIG_C0 * t->strides[0].block + outer % CONVRIG_C0 * t->strides[0].lane +
           channel / CONVRIG_C0 * t->strides[1].block + channel % CONVRIG_C0 * t->strides[1].lane +
           pixel * t->pixel_stride;
}

int64_t tensor_offset_at(const tensor *t, const int64_t at[4])
{
    return tensor_offset(t, at[0], at[1], at[2] * t->dims[3] + at[3]);
}

box tensor_whole(const tensor *t)
{
    return (box){.size = {t->dims[0], t->dims[1], t->dims[2], t->dims[3]}};
}

void tensor_pad_boxes(const tensor *t, box pads[2])
{
    const int64_t *dims = t->dims;
    pads[0] = (box){{0, dims[1]}, {dims[0], t->padded[1] - dims[1], dims[2], dims[3]}};
    pads[1] = (box){{dims[0]}, {t->padded[0] - dims[0], t->padded[1], dims[2], dims[3]}};
}

int64_t box_planes(const box *part)
{
    return part->size[0] * part->size[1];
}

int64_t box_elements(const box *part)
{
    return box_planes(part) * part->size[2] * part->size[3];
}
