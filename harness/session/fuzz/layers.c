#include "session/fuzz/layers.h"

#include "base/alloc.h"
#include "session/fuzz/parameters.h"

#define ANY(random, array) (array)[random_between(random, 0, COUNT_OF(array) - 1)]

/* An entry that is there twice is drawn twice as often. */
static const int64_t batches[] = {1, 1, 1, 2, 4, 8, 8, 12, 16, 32, 64, 128};
static const int64_t widths[] = {1,  4,  7,  7,  8,  13, 14, 14, 16, 17,  19,  20,  27,  28,  28,
                                 32, 35, 40, 48, 56, 56, 64, 80, 96, 112, 128, 224, 256, 320, 512};
static const int64_t depths[] = {2, 4, 4, 8, 8, 16, 16, 32};
static const int64_t channel_counts[] = {3,   4,   8,   16,  16,  24,  32,  32,   48,   64,  64,
                                         64,  72,  80,  96,  128, 128, 144, 160,  192,  256, 256,
                                         320, 384, 512, 512, 576, 768, 960, 1024, 1280, 2048};
static const int64_t group_counts[] = {2, 2, 3, 4, 8, 16, 32};

static const struct {
    int64_t r, s, stride, dilation;
} windows[] = {
    {3, 3, 1, 1},   {3, 3, 1, 1},    {3, 3, 1, 1}, {3, 3, 1, 1}, {3, 3, 1, 1}, {3, 3, 1, 1},
    {3, 3, 2, 1},   {3, 3, 2, 1},    {3, 3, 1, 2}, {1, 1, 1, 1}, {1, 1, 1, 1}, {1, 1, 1, 1},
    {1, 1, 1, 1},   {1, 1, 2, 1},    {5, 5, 1, 1}, {5, 5, 2, 1}, {7, 7, 1, 1}, {7, 7, 2, 1},
    {1, 7, 1, 1},   {7, 1, 1, 1},    {1, 3, 1, 1}, {2, 2, 2, 1}, {4, 4, 2, 1}, {4, 4, 4, 1},
    {11, 11, 4, 1}, {16, 16, 16, 1},
};

static void draw_window(random_stream *random, parameters *shape)
{
    int64_t which = random_between(random, 0, COUNT_OF(windows) - 1), *v = shape->values;
    v[R] = windows[which].r;
    v[S] = windows[which].s;
    v[STRIDE_H] = v[STRIDE_W] = windows[which].stride;
    v[DILATION_H] = v[DILATION_W] = windows[which].dilation;
    bool patches = v[R] == v[STRIDE_H] && v[S] == v[STRIDE_W];
    bool padded = !patches && random_between(random, 0, 4);
    v[TOP] = v[BOTTOM] = padded ? (v[R] - 1) / 2 * v[DILATION_H] : 0;
    v[LEFT] = v[RIGHT] = padded ? (v[S] - 1) / 2 * v[DILATION_W] : 0;
}

/* A cube's depth, or one of a video model, which may have a window along time or space alone. */
static void draw_depth(random_stream *random, parameters *shape)
{
    int64_t kind = random_between(random, 0, 5), *v = shape->values;
    v[D] = random_between(random, 0, 1) ? v[H] : ANY(random, depths);
    v[T] = kind == 0 ? 1 : kind == 1 ? 3 : v[R];
    v[STRIDE_D] = kind < 3 ? 1 : v[STRIDE_H];
    v[DILATION_D] = kind < 2 ? 1 : v[DILATION_H];
    v[FRONT] = v[BACK] = kind < 2 ? v[T] / 2 : v[TOP];
}

static void draw_channels(random_stream *random, parameters *shape, bool may_have_groups)
{
    int64_t kind = may_have_groups ? random_between(random, 0, 9) : 9, *v = shape->values;
    int64_t channels = ANY(random, channel_counts);
    int64_t filters = random_between(random, 0, 2) ? ANY(random, channel_counts) : channels;
    v[GROUPS] = kind < 2 ? channels : kind == 2 ? ANY(random, group_counts) : 1;
    v[CHANNELS] = divide_up(channels, v[GROUPS]);
    v[FILTERS] = kind < 2 ? 1 + (random_between(random, 0, 5) == 0) : divide_up(filters, v[GROUPS]);
}

conv_problem fuzz_layer(random_stream *random, const conv_problem *like, bool may_have_groups)
{
    parameters shape = parameters_of(like);
    draw_window(random, &shape);
    draw_channels(random, &shape, may_have_groups);
    shape.values[N] = ANY(random, batches);
    shape.values[W] = ANY(random, widths);
    shape.values[H] = random_between(random, 0, 4) ? shape.values[W] : ANY(random, widths);
    if (problem_is_3d(like))
        draw_depth(random, &shape);
    /* Such layers multiply the size by the stride. */
    for (int i = 0; i < SPATIAL_AXES; i++)
        shape.values[OUTPUT_PADDING_D + i] =
            shape.values[T + i] % 2 * (shape.values[STRIDE_D + i] - 1);
    conv_problem layer;
    return parameters_to_grown_problem(shape, like, &layer) ? layer : *like;
}
