#include "tensor/product.h"

enum { TRIES_TO_MISS_PADDING = 32, TRIES_TO_EXCHANGE = 16 };

static int64_t any_below(random_stream *stream, int64_t size)
{
    return random_between(stream, 0, size - 1);
}

static void choose_along(const conv_problem *problem, int axis, random_stream *stream,
                         product *chosen)
{
    const conv_axis window = problem_window_axis(problem, axis), *along = &window;
    tensor_id padded = problem_padded_tensor(problem);
    int index = AXIS_DEPTH + axis;
    int64_t input = -1;
    for (int tried = 0; tried < TRIES_TO_MISS_PADDING && (input < 0 || input >= along->input);
         tried++) {
        int64_t output = any_below(stream, along->output), tap = any_below(stream, along->filter);
        input = output * along->stride + tap * along->dilation - along->pad_before;
        chosen->at[padded == TENSOR_X ? TENSOR_Y : TENSOR_X][index] = output;
        chosen->at[TENSOR_W][index] = tap;
    }
    chosen->at[padded][index] = min64(max64(input, 0), along->input - 1);
}

product product_at_random(const conv_problem *problem, random_stream *stream)
{
    int64_t at[DIM_COUNT];
    for (conv_dim along = 0; along < DIM_COUNT; along++)
        at[along] = any_below(stream, problem_size(problem, along));
    product chosen = {0};
    for (tensor_id id = 0; id < TENSOR_COUNT; id++)
        tensor_plane_at(problem, id, at, chosen.at[id]);
    for (int axis = problem_first_axis(problem); axis < SPATIAL_AXES; axis++)
        choose_along(problem, axis, stream, &chosen);
    memcpy(chosen.at[TENSOR_RESIDUAL], chosen.at[TENSOR_Y], sizeof chosen.at[TENSOR_Y]);
    return chosen;
}

/* Integers may have no negative, and their scales must stay positive. */
static double other_than(const conv_problem *problem, tensor_id id, double value)
{
    if (!(problem->dtype & INTEGER_TYPES))
        return -value;
    if (id == TENSOR_SCALE)
        return value * 2;
    double zero = problem_zero_point(problem, id);
    double negated = fabs(value - zero) <= 2 ? 2 * zero - value : zero;
    type_limits limits = limits_of(problem_tensor_type(problem, id));
    if (negated != value && negated >= limits.lowest && negated <= limits.largest)
        return negated;
    return value != zero ? zero : zero < limits.largest ? zero + 1 : zero - 1;
}

void product_exchange_two(const conv_problem *problem, tensor_id id, const tensor *target,
                          random_stream stream)
{
    int64_t first = tensor_offset_at(target, product_at_random(problem, &stream).at[id]);
    double value = convrig_load_any(target->type, target->data, first);
    convrig_store_any(target->type, target->data, first, other_than(problem, id, value));
    for (int tried = 0; tried < TRIES_TO_EXCHANGE; tried++) {
        int64_t second = tensor_offset_at(target, product_at_random(problem, &stream).at[id]);
        double other = convrig_load_any(target->type, target->data, second);
        if (second != first && other != value) {
            convrig_store_any(target->type, target->data, first, other);
            convrig_store_any(target->type, target->data, second, value);
            return;
        }
    }
}
