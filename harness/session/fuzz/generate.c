#include "session/fuzz/generate.h"

#include "base/alloc.h"
#include "base/numbers.h"
#include "model/roles.h"

enum { MOST_FLOPS = 1 << 21, MOST_ELEMENTS = 1 << 17 };

typedef struct {
    random_stream random;
    int64_t n, groups, channels, filters; /* the last two in each group */
    int64_t alignment;                    /* of those two */
    conv_axis axes[2]; /* each input's size follows from the output's, so every shape is valid */
    conv_axis depth;
} shape;

static int64_t between(shape *d, int64_t low, int64_t high)
{
    return random_between(&d->random, low, high);
}

static bool one_in(shape *d, int64_t chances)
{
    return between(d, 1, chances) == 1;
}

/* At, just under or just over one to three tiles of 8 to `largest`. */
static int64_t near_tiles(shape *d, int largest_power)
{
    int64_t tile = INT64_C(1) << between(d, 3, largest_power);
    int64_t tiles = between(d, 1, 3);
    return tile * tiles + between(d, -1, 1);
}

static void set_square(shape *d, int64_t output, int64_t filter, int64_t stride, int64_t pad)
{
    d->axes[0] = d->axes[1] = (conv_axis){0, filter, output, stride, 1, pad, pad};
}

static void start_plain(shape *d)
{
    d->n = one_in(d, 2) ? 1 : between(d, 2, 4);
    d->groups = d->alignment = 1;
    d->depth = UNIT_AXIS;
    d->channels = one_in(d, 3) ? near_tiles(d, 4) : between(d, 1, 20);
    d->filters = one_in(d, 3) ? near_tiles(d, 4) : between(d, 1, 20);
    for (conv_axis *each = d->axes; each < d->axes + 2; each++) {
        *each = (conv_axis){.output = between(d, 1, 9), .stride = 1, .dilation = 1};
        each->filter = between(d, 1, 4);
    }
}

static void stress_tails(shape *d)
{
    int64_t *sizes[] = {&d->channels, &d->filters, &d->axes[1].output, &d->axes[0].output, &d->n};
    int64_t which = between(d, 0, 8) / 2;
    *sizes[which] = near_tiles(d, which < 3 ? 8 : 6);
}

static void stress_padding(shape *d)
{
    for (conv_axis *each = d->axes; each < d->axes + 2; each++) {
        each->pad_before = between(d, 0, each->filter + 1);
        each->pad_after = between(d, 0, each->filter + 1);
    }
}

static void stress_dilation(shape *d)
{
    for (conv_axis *each = d->axes; each < d->axes + 2; each++)
        each->dilation = between(d, 1, one_in(d, 4) ? 7 : 3);
}

static void stress_stride(shape *d)
{
    for (conv_axis *each = d->axes; each < d->axes + 2; each++)
        each->stride = between(d, 1, one_in(d, 4) ? 7 : 3);
}

static void stress_large_filter(shape *d)
{
    for (conv_axis *each = d->axes; each < d->axes + 2; each++) {
        each->filter = between(d, 1, 13);
        each->pad_before = each->pad_after = each->filter / 2;
    }
}

static void stress_groups(shape *d)
{
    bool depthwise = one_in(d, 2);
    d->groups = depthwise ? between(d, 2, 40) : between(d, 2, 6);
    d->channels = depthwise ? 1 : one_in(d, 3) ? near_tiles(d, 4) : between(d, 2, 12);
    d->filters = one_in(d, 2) ? d->channels : between(d, 1, depthwise ? 4 : 20);
}

/* Kernels have fast paths for these shapes. A later stress may then rule that path out. */
static void stress_fast_path(shape *d)
{
    int64_t filter = one_in(d, 2) ? 1 : 3, pad = one_in(d, 2) ? filter / 2 : 0;
    int64_t stride = one_in(d, 4) ? 2 : 1;
    set_square(d, between(d, 1, 16), filter, stride, pad);
    if (one_in(d, 2)) {
        d->channels = 16 * between(d, 1, 4);
        d->filters = 16 * between(d, 1, 4);
    }
}

static void stress_equal_sizes(shape *d)
{
    int64_t size = between(d, 2, 8);
    set_square(d, size, 3, 1, 1);
    d->channels = one_in(d, 2) ? 1 : size;
    d->filters = size;
}

/* Tensor-core kernels take nothing else. */
static void stress_aligned_channels(shape *d)
{
    d->alignment = INT64_C(16) << between(d, 0, 2);
    d->channels = d->alignment * between(d, 1, 2);
    d->filters = d->alignment * between(d, 1, 2);
    d->groups = min64(d->groups, 2);
}

static void stress_many_of_both(shape *d)
{
    d->channels = between(d, 65, 140);
    d->filters = between(d, 65, 140);
}

static void stress_wide_rows(shape *d)
{
    d->axes[between(d, 0, 2) > 0].output = between(d, 17, 70);
}

static void stress_long_sum(shape *d)
{
    d->channels = between(d, 200, 2100);
}

/* The stresses above make the forward sum long. A gradient sums over filters, or over pixels. */
static void lengthen_gradient_sum(shape *d, uint64_t direction)
{
    if (direction == CONVRIG_BACKWARD_DATA && d->channels > d->filters && one_in(d, 2)) {
        int64_t filters = d->filters;
        d->filters = d->channels;
        d->channels = filters;
    }
    if (direction == CONVRIG_BACKWARD_WEIGHTS && one_in(d, 6)) {
        d->n = between(d, 2, 12);
        d->axes[0].output = between(d, 10, 60);
        d->axes[1].output = between(d, 10, 60);
    }
}

static void pass_16_bit_limit(shape *d)
{
    d->n = d->groups = 1;
    d->channels = between(d, 1, 2);
    d->filters = between(d, 1, 2);
    set_square(d, 1, 1, 1, 0);
    int64_t which = between(d, 0, 3), size = UINT16_MAX + between(d, 1, 200);
    if (which < 2)
        d->axes[which].output = size;
    else if (which == 2)
        d->n = size;
    else
        d->axes[0].output = d->axes[1].output = between(d, 256, 260);
}

/* Often a cube, which has fast paths. Else it differs from the height, which it may be taken for.
 */
static conv_axis draw_depth(shape *d, conv_axis height)
{
    if (one_in(d, 4) && height.output > 1)
        return height;
    conv_axis depth = {.stride = 1, .dilation = 1};
    depth.output = one_in(d, 8) ? near_tiles(d, 4) : between(d, 2, 6);
    depth.filter = between(d, 1, one_in(d, 8) ? 7 : 3);
    if (one_in(d, 2))
        depth.stride = between(d, 1, 3);
    if (one_in(d, 4))
        depth.dilation = between(d, 1, 3);
    if (one_in(d, 2)) {
        depth.pad_before = between(d, 0, depth.filter);
        depth.pad_after = one_in(d, 2) ? depth.pad_before : between(d, 0, depth.filter);
    }
    return depth;
}

/* The transposed convolution that mirrors it. Inputs that it left unread become output padding. */
static conv_problem transpose(shape *d, const conv_problem *plain)
{
    conv_problem problem = *plain;
    problem.transposed = 1;
    problem.c = plain->k;
    problem.k = plain->c;
    for (conv_axis *axis = problem.axes; axis < problem.axes + SPATIAL_AXES; axis++) {
        int64_t padded = axis->input + axis->pad_before + axis->pad_after;
        axis->output_padding = (padded - axis_reach(axis)) % axis->stride;
        if (axis->dilation > axis->stride && one_in(d, 2))
            axis->output_padding = between(d, axis->output_padding, axis->dilation - 1);
        axis->input = axis->output;
    }
    problem_complete(&problem, &(problem_part){0}, &(error){0});
    return problem;
}

static conv_axis finish_axis(conv_axis along, int64_t unread)
{
    int64_t reach = (along.output - 1) * along.stride + (along.filter - 1) * along.dilation + 1;
    along.input = max64(reach + unread % along.stride - along.pad_before - along.pad_after, 1);
    return along;
}

static conv_problem finish(const shape *d, int64_t unread)
{
    conv_problem problem = {.n = d->n,
                            .c = d->groups * d->channels,
                            .k = d->groups * d->filters,
                            .groups = d->groups,
                            .axes = {finish_axis(d->depth, unread / 64),
                                     finish_axis(d->axes[0], unread),
                                     finish_axis(d->axes[1], unread / 8)}};
    problem_set_needs(&problem, CONVRIG_F32 | CONVRIG_FORWARD);
    problem_complete(&problem, &(problem_part){0}, &(error){0});
    return problem;
}

/* Halves sizes at random. The largest, and wide channels, are safe at first. */
static conv_problem finish_within_budget(shape *d)
{
    int64_t *sizes[] = {
        &d->n, &d->channels, &d->filters, &d->axes[0].output, &d->axes[1].output, &d->depth.output};
    size_t count = COUNT_OF(sizes) - (d->depth.output == 1);
    int64_t unread = between(d, 0, 1 << 16), *largest = sizes[0];
    for (size_t i = 0; i < count; i++)
        largest = *sizes[i] > *largest ? sizes[i] : largest;
    for (int cuts = 0;; cuts++) {
        conv_problem problem = finish(d, unread);
        if (cuts == 200 || (problem_flops(&problem) <= MOST_FLOPS &&
                            problem_bytes(&problem) <= MOST_ELEMENTS * sizeof(float)))
            return problem;
        int64_t *size = sizes[between(d, 0, (int64_t)count - 1)];
        bool channels = size == &d->channels || size == &d->filters;
        int64_t unit = channels ? d->alignment : 1;
        if (cuts > 40 || !(size == largest || (channels && *size > 64 && cuts < 12)))
            *size = divide_up(*size / unit, 2) * unit;
    }
}

static uint64_t pick_bit(shape *d, uint64_t bits)
{
    for (int64_t skip = between(d, 0, __builtin_popcountll(bits) - 1); skip > 0; skip--)
        bits &= bits - 1;
    return bits & -bits;
}

/* Adds a scale, a residual and an 8-bit type's output to `needs`, and drops what an s32 output
 * lacks. */
static uint64_t draw_epilogue(shape *d, uint64_t needs, uint64_t allowed)
{
    needs |= allowed & (one_in(d, 3) ? CONVRIG_SCALE : 0);
    needs |= allowed & (one_in(d, 3) ? CONVRIG_RESIDUAL : 0);
    if (needs & FP8_TYPES && !(needs & OUTPUT_BITS) && one_in(d, 3))
        needs |= allowed & CONVRIG_F16_OUTPUT;
    if (!(needs & INTEGER_TYPES))
        return needs;
    uint64_t outputs = allowed & CONVRIG_8_BIT_OUTPUT;
    if (outputs && !(needs & OUTPUT_BITS) && !one_in(d, 3))
        needs |= pick_bit(d, outputs);
    if (needs & OUTPUT_BITS && allowed & CONVRIG_SCALE)
        return needs | CONVRIG_SCALE;
    return needs &
           ~(OUTPUT_BITS | CONVRIG_SCALE | CONVRIG_RESIDUAL | (ALL_ACTIVATIONS & ~CONVRIG_RELU));
}

/* An end of the type, as after a ReLU, its middle, or any value. */
static double draw_zero_point(shape *d, uint64_t type)
{
    if (!(type & (CONVRIG_S8 | CONVRIG_U8)) || one_in(d, 3))
        return 0;
    const int64_t choices[] = {0, 128, 255, between(d, 0, 255)};
    return limits_of(type).lowest + (double)choices[min64(between(d, 0, 5), 3)];
}

static void draw_constants(shape *d, uint64_t allowed, conv_problem *problem)
{
    static const float alphas[] = {0.01f, 0.1f, 0.2f, 0.25f, 0.3f, 1.5f};
    if (problem->activation == CONVRIG_LEAKY_RELU)
        problem->alpha = alphas[between(d, 0, COUNT_OF(alphas) - 1)];
    if (!(allowed & CONVRIG_ZERO_POINTS))
        return;
    problem->zero_point_input = draw_zero_point(d, problem->dtype);
    problem->zero_point_output = draw_zero_point(d, problem->output_dtype);
}

conv_problem fuzz_problem(uint64_t seed, int64_t index, uint64_t allowed)
{
    /* Each applies on its own, one time in so many, so they occur both alone and combined. */
    static const struct {
        void (*apply)(shape *);
        int64_t chances;
    } stresses[] = {
        {stress_fast_path, 4}, {stress_equal_sizes, 16},  {stress_large_filter, 10},
        {stress_groups, 3},    {stress_long_sum, 20},     {stress_tails, 3},
        {stress_wide_rows, 6}, {stress_many_of_both, 16}, {stress_aligned_channels, 5},
        {stress_padding, 3},   {stress_dilation, 4},      {stress_stride, 3},
    };
    shape d = {.random = {.key = random_at(seed, (uint64_t)index)}};
    start_plain(&d);
    for (size_t i = 0; i < COUNT_OF(stresses); i++)
        if (one_in(&d, stresses[i].chances))
            stresses[i].apply(&d);
    d.groups = allowed & CONVRIG_GROUPS ? d.groups : 1;
    bool at_limit = one_in(&d, 100);
    if (at_limit)
        pass_16_bit_limit(&d);
    /* From a stream of its own, so that the plain forward cases do not depend on what else is
     * allowed.
     */
    shape kind = {.random = {.key = ~d.random.key}};
    bool only_8_bit = !(allowed & ALL_DTYPES & ~CONVRIG_8_BIT);
    uint64_t direction = pick_bit(&kind, only_8_bit ? CONVRIG_FORWARD : allowed & ALL_DIRECTIONS);
    bool transposed = one_in(&kind, 4) && allowed & CONVRIG_TRANSPOSED;
    /* Nearly every real one has a stride. */
    if (transposed && !at_limit && one_in(&kind, 2))
        d.axes[0].stride = d.axes[1].stride = 2;
    if (one_in(&kind, 4) && allowed & CONVRIG_3D) {
        d.depth = at_limit ? d.axes[0] : draw_depth(&kind, d.axes[0]);
        d.axes[0] = at_limit ? UNIT_AXIS : d.axes[0];
    }
    bool exchanged = transposed && direction != CONVRIG_BACKWARD_WEIGHTS;
    if (!at_limit)
        lengthen_gradient_sum(&d, direction ^
                                      (exchanged ? CONVRIG_FORWARD | CONVRIG_BACKWARD_DATA : 0));
    conv_problem problem = at_limit ? finish(&d, 0) : finish_within_budget(&d);
    if (transposed)
        problem = transpose(&kind, &problem);
    uint64_t dtypes =
        allowed & ALL_DTYPES & (direction == CONVRIG_FORWARD ? UINT64_MAX : ~CONVRIG_8_BIT);
    uint64_t needs = pick_bit(&d, dtypes) | direction;
    if (direction == CONVRIG_FORWARD && one_in(&d, 2))
        needs |= allowed & CONVRIG_BIAS;
    if (!(needs & CONVRIG_F32) && one_in(&d, direction == CONVRIG_BACKWARD_WEIGHTS ? 2 : 8))
        needs |= allowed & CONVRIG_F32_OUTPUT;
    uint64_t activations = allowed & ALL_ACTIVATIONS;
    if (direction == CONVRIG_FORWARD && one_in(&d, activations & ~CONVRIG_RELU ? 2 : 4) &&
        activations)
        needs |= pick_bit(&d, activations);
    if (direction == CONVRIG_FORWARD)
        needs = draw_epilogue(&kind, needs, allowed);
    problem_set_needs(&problem, needs);
    draw_constants(&kind, allowed, &problem);
    return problem;
}
