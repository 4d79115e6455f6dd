#include "check/checksum/recompute.h"

#include "base/numbers.h"

/* Where the factors of one input lie, from some index of the summed dimension on. */
typedef struct {
    const tensor *values;
    int64_t offset, step;
    int64_t count; /* up to the end of their block, they lie evenly apart */
} factors;

static factors factors_at(const conv_problem *problem, const tensor *inputs, tensor_id id,
                          const int64_t at[DIM_COUNT], conv_dim summed)
{
    int64_t k = at[DIM_GROUPS] * (problem->k / problem->groups) + at[DIM_FILTERS];
    int64_t c = at[DIM_GROUPS] * (problem->c / problem->groups) + at[DIM_CHANNELS];
    const int64_t indices[TENSOR_COUNT][2] = {[TENSOR_X] = {at[DIM_IMAGES], c},
                                              [TENSOR_W] = {k, at[DIM_CHANNELS]},
                                              [TENSOR_Y] = {at[DIM_IMAGES], k}};
    int axis = tensor_outer_dim(id) != summed;
    return (factors){&inputs[id], tensor_offset(&inputs[id], indices[id][0], indices[id][1], 0),
                     inputs[id].strides[axis].lane, CONVRIG_C0 - indices[id][axis] % CONVRIG_C0};
}

/* The position in the data that a position in the filter meets, which may lie outside it. */
static inline int64_t data_position(const conv_axis *axis, tensor_id output, int64_t at,
                                    int64_t tap)
{
    if (output == TENSOR_Y)
        return at * axis->stride + tap * axis->dilation - axis->pad_before;
    if (output == TENSOR_W)
        return tap * axis->stride + at * axis->dilation - axis->pad_before;
    int64_t strides = at + axis->pad_before - tap * axis->dilation;
    return axis->stride == 1 ? strides : strides % axis->stride ? -1 : strides / axis->stride;
}

typedef struct {
    const conv_problem *problem;
    tensor_id output;
    int64_t row, column; /* of the output */
} place;

/* Adds `count` products of each tap to as many sums. */
WIDE_VECTORS static void add_taps(const place *out, factors data, factors filter, int64_t count,
                                  float *restrict sums)
{
    const int64_t *size = data.values->dims, *taps = filter.values->dims;
    const void *left = data.values->data, *right = filter.values->data;
    uint64_t type = data.values->type;
    for (int64_t r = 0; r < taps[2]; r++) {
        int64_t h = data_position(&out->problem->height, out->output, out->row, r);
        for (int64_t s = 0; h >= 0 && h < size[2] && s < taps[3]; s++) {
            int64_t w = data_position(&out->problem->width, out->output, out->column, s);
            if (w < 0 || w >= size[3])
                continue;
            int64_t in_data = data.offset + (h * size[3] + w) * data.values->pixel_stride;
            int64_t in_filter = filter.offset + (r * taps[3] + s) * filter.values->pixel_stride;
            for (int64_t i = 0; i < count; i++)
                sums[i] += convrig_load(type, left, in_data + i * data.step) *
                           convrig_load(type, right, in_filter + i * filter.step);
        }
    }
}

float recompute_sum(const conv_problem *problem, const tensor inputs[TENSOR_COUNT], int64_t outer,
                    int64_t channel, int64_t pixel)
{
    const direction_roles *roles = problem_roles(problem);
    int64_t dims[4], at[DIM_COUNT] = {0};
    problem_dims(problem, roles->output, dims);
    int64_t plane = outer * dims[1] + channel;
    for (int along = DIM_COUNT - 1; along >= 0; along--) {
        int64_t size = tensor_spans(roles->output, along) ? problem_size(problem, along) : 1;
        at[along] = plane % size;
        plane /= size;
    }
    const place out = {problem, roles->output, pixel / dims[3], pixel % dims[3]};
    float sums[CONVRIG_C0] = {0}, sum = 0;
    for (int64_t left = problem_size(problem, roles->summed), count; left; left -= count) {
        factors data = factors_at(problem, inputs, roles->data, at, roles->summed);
        factors filter = factors_at(problem, inputs, roles->filter, at, roles->summed);
        count = min64(left, min64(data.count, filter.count));
        add_taps(&out, data, filter, count, sums);
        at[roles->summed] += count;
    }
    for (int i = 0; i < CONVRIG_C0; i++)
        sum += sums[i];
    return sum;
}
