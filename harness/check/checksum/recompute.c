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
    int64_t plane[2];
    tensor_plane_at(problem, id, at, plane);
    int axis = tensor_outer_dim(problem, id) != summed;
    return (factors){&inputs[id], tensor_offset(&inputs[id], plane[0], plane[1], 0),
                     inputs[id].strides[axis].lane, CONVRIG_C0 - plane[axis] % CONVRIG_C0};
}

typedef struct {
    const conv_problem *problem;
    bool of_weights, of_padded; /* what the output is */
    int64_t at[TENSOR_AXES];
} place;

/* The position in the data that a position in the filter meets, or -1 if that lies outside it. */
static inline int64_t data_position(const place *out, const tensor *data, int along, int64_t tap)
{
    const conv_axis *axis = &out->problem->axes[along - AXIS_DEPTH];
    int64_t at = out->at[along],
            found = at * axis->stride + tap * axis->dilation - axis->pad_before;
    if (out->of_weights)
        found = tap * axis->stride + at * axis->dilation - axis->pad_before;
    if (out->of_padded) {
        int64_t strides = at + axis->pad_before - tap * axis->dilation;
        found = axis->stride == 1 ? strides : strides % axis->stride ? -1 : strides / axis->stride;
    }
    return found >= 0 && found < data->dims[along] ? found : -1;
}

/* Adds `count` products of each tap to as many sums. */
WIDE_VECTORS static void add_taps(const place *out, factors data, factors filter, int64_t count,
                                  float *restrict sums)
{
    const tensor *left = data.values, *right = filter.values;
    const int64_t *taps = right->dims, width = left->dims[AXIS_COLUMN];
    uint64_t type = left->type;
    for (int64_t t = 0; t < taps[AXIS_DEPTH]; t++) {
        int64_t d = data_position(out, left, AXIS_DEPTH, t);
        for (int64_t r = 0; d >= 0 && r < taps[AXIS_ROW]; r++) {
            int64_t h = data_position(out, left, AXIS_ROW, r);
            for (int64_t s = 0; h >= 0 && s < taps[AXIS_COLUMN]; s++) {
                int64_t w = data_position(out, left, AXIS_COLUMN, s);
                int64_t in_data =
                    data.offset + d * left->slice_stride + (h * width + w) * left->pixel_stride;
                int64_t in_filter = filter.offset + t * right->slice_stride +
                                    (r * taps[AXIS_COLUMN] + s) * right->pixel_stride;
                for (int64_t i = 0; w >= 0 && i < count; i++)
                    sums[i] += convrig_load(type, left->data, in_data + i * data.step) *
                               convrig_load(type, right->data, in_filter + i * filter.step);
            }
        }
    }
}

float recompute_sum(const conv_problem *problem, const tensor inputs[TENSOR_COUNT], int64_t outer,
                    int64_t channel, int64_t pixel)
{
    const direction_roles *roles = problem_roles(problem);
    int64_t at[DIM_COUNT];
    tensor_plane_indices(problem, roles->output, outer, channel, at);
    place out = {problem, roles->output == TENSOR_W,
                 roles->output == problem_padded_tensor(problem)};
    tensor output = tensor_describe(problem, roles->output, CONVRIG_NCHW);
    tensor_locate(&output, outer, channel, pixel, out.at);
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
