#include "check/checksum/integers.h"

#include "check/checksum/recompute.h"

/* An output on its own costs about 100 times what it does in the full reference. */
enum { PROBES = 4096, MOST_ROUNDED_PROBES = PROBES / 100 };

/* A sum may be rounded before a bias of up to 2 is added. */
static float least_rounded(uint64_t type)
{
    return (float)(1 / limits_of(type).roundoff) - 2;
}

bool integers_few_are_rounded(const tensor *output, uint64_t key)
{
    if (output->type == CONVRIG_F32)
        return true;
    random_stream stream = {.key = key};
    const int64_t *dims = output->dims;
    float least = least_rounded(output->type);
    int rounded = 0;
    for (int i = 0; i < PROBES; i++) {
        int64_t outer = random_between(&stream, 0, dims[0] - 1);
        int64_t channel = random_between(&stream, 0, dims[1] - 1);
        int64_t pixel = random_between(&stream, 0, tensor_plane_pixels(output) - 1);
        rounded += fabsf(convrig_load(output->type, output->data,
                                      tensor_offset(output, outer, channel, pixel))) >= least;
    }
    return rounded <= MOST_ROUNDED_PROBES;
}

/* The bound is taken without S, which can only make it tighter. */
static bool recompute_one(const integer_outputs *self, const pixel_block *block, int64_t index,
                          float *value)
{
    const expected_output *expected = self->expected;
    const tensor *biases = &expected->inputs[TENSOR_BIAS];
    int64_t channel = block->first.channel + index % block->channels;
    float got = *value, bias = 0;
    if (expected->problem->bias)
        bias = convrig_load(biases->type, biases->data, tensor_offset(biases, 0, channel, 0));
    *value = bias + recompute_sum(expected->problem, expected->inputs, block->first.outer, channel,
                                  block->first.pixel + index / block->channels);
    return bound_ratio(self->bound, got, &(expected_element){*value, bias}) <= 1;
}

static bool recompute_rounded(integer_outputs *self, const pixel_block *block, float least,
                              float *values)
{
    double start = clock_seconds();
    bool right = true;
    for (int64_t i = 0, count = block->channels * block->first.length; right && i < count; i++)
        right = fabsf(values[i]) < least || recompute_one(self, block, i, &values[i]);
    double seconds = clock_seconds() - start;
#pragma omp atomic
    self->seconds += seconds;
    return right;
}

/* Returns whether all were within `slack`, which neither NaN nor infinity is. */
WIDE_VECTORS static bool round_all(float *values, int64_t count, float slack, float least,
                                   bool *any_large)
{
    int far = 0, large = 0;
    for (int64_t i = 0; i < count; i++) {
        float nearest = rintf(values[i]);
        far |= !(fabsf(values[i] - nearest) <= slack);
        large |= fabsf(nearest) >= least;
        values[i] = nearest;
    }
    *any_large = large;
    return !far;
}

bool integers_restore(void *context, const pixel_block *block, float *values)
{
    integer_outputs *self = context;
    float least = least_rounded(self->bound->type);
    bool any_large;
    return round_all(values, block->channels * block->first.length, self->slack, least,
                     &any_large) &&
           (!any_large || recompute_rounded(self, block, least, values));
}
