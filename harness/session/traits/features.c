/* The traits that are no counts: types, directions, groups and the shape of the window. */
#include "session/traits/trait.h"

#include "base/alloc.h"
#include "base/numbers.h"

#include <convrig/epilogue.h>

typedef enum {
    DIRECTION,
    GROUPS,
    OUTPUT_PADDING,
    FILTER,
    STRIDE,
    DILATION,
    PADDING,
    INPUT,
    BIAS,
    SCALE,
    RESIDUAL,
    ACTIVATION,
    ZERO_POINT,
    TYPE,
    OUTPUT_TYPE,
    DEPTH,
    TRANSPOSED,
    FAMILY_COUNT
} family;

typedef struct {
    const char *words;
    family family;
    bool holds;
} feature;

/* Its words are NULL past the last. */
static feature feature_at(size_t row, const conv_problem *p)
{
    const conv_axis *d = &p->depth, *h = &p->height, *w = &p->width;
    bool is_3d = problem_is_3d(p), depth_padded = d->pad_before || d->pad_after;
    bool padded = depth_padded || h->pad_before || h->pad_after || w->pad_before || w->pad_after;
    int64_t longest_side = max64(d->filter, max64(h->filter, w->filter));
    int64_t longest_stride = max64(d->stride, max64(h->stride, w->stride));
    const feature all[] = {
        {"the direction forward", DIRECTION, p->direction == CONVRIG_FORWARD},
        {"the direction backward_data", DIRECTION, p->direction == CONVRIG_BACKWARD_DATA},
        {"the direction backward_weights", DIRECTION, p->direction == CONVRIG_BACKWARD_WEIGHTS},
        {"a backward direction", DIRECTION, p->direction != CONVRIG_FORWARD},
        {"one channel in each group", GROUPS, p->groups > 1 && p->groups == p->c},
        {"groups", GROUPS, p->groups > 1},
        {"output padding along the depth", OUTPUT_PADDING, d->output_padding},
        {"output padding", OUTPUT_PADDING,
         d->output_padding || h->output_padding || w->output_padding},
        {"a filter whose depth and height differ", FILTER, is_3d && d->filter != h->filter},
        {"a 1x1 filter", FILTER, longest_side == 1},
        {"a 3x3 filter", FILTER, h->filter == 3 && w->filter == 3},
        {"a filter that is not square", FILTER, h->filter != w->filter},
        {"a filter with an even side", FILTER,
         d->filter % 2 == 0 || h->filter % 2 == 0 || w->filter % 2 == 0},
        {"a filter with a side over 3", FILTER, longest_side > 3},
        {"a filter deeper than 1", FILTER, d->filter > 1},
        {"a filter larger than 1x1", FILTER, longest_side > 1},
        {"unequal strides along the depth and the height", STRIDE, is_3d && d->stride != h->stride},
        {"unequal strides", STRIDE, h->stride != w->stride},
        {"a stride over 2", STRIDE, longest_stride > 2},
        {"a stride along the depth", STRIDE, d->stride > 1},
        {"a stride over 1", STRIDE, longest_stride > 1},
        {"strides of 1", STRIDE, longest_stride == 1},
        {"unequal dilations along the depth and the height", DILATION,
         is_3d && d->dilation != h->dilation},
        {"unequal dilations", DILATION, h->dilation != w->dilation},
        {"dilation along the depth", DILATION, d->dilation > 1},
        {"dilation", DILATION, d->dilation > 1 || h->dilation > 1 || w->dilation > 1},
        {"unequal front and back padding", PADDING, d->pad_before != d->pad_after},
        {"opposite sides padded unequally", PADDING,
         d->pad_before != d->pad_after || h->pad_before != h->pad_after ||
             w->pad_before != w->pad_after},
        {"unequal front and top padding", PADDING, is_3d && d->pad_before != h->pad_before},
        {"unequal top and left padding", PADDING, h->pad_before != w->pad_before},
        {"padding along the depth", PADDING, depth_padded},
        {"padding", PADDING, padded},
        {"no padding", PADDING, !padded},
        {"an input whose depth and height differ", INPUT, is_3d && d->input != h->input},
        {"an input that is not square", INPUT, h->input != w->input},
        {"a bias", BIAS, p->bias},
        {"no bias", BIAS, p->direction == CONVRIG_FORWARD && !p->bias},
        {"a scale", SCALE, p->scale},
        {"a residual", RESIDUAL, p->residual},
        {"an alpha other than 0.01", ACTIVATION,
         p->activation == CONVRIG_LEAKY_RELU && p->alpha != DEFAULT_ALPHA},
        {"a ReLU", ACTIVATION, p->activation == CONVRIG_RELU},
        {"an activation", ACTIVATION, p->activation != 0},
        {"an input zero point", ZERO_POINT, p->zero_point_input != 0},
        {"an output zero point", ZERO_POINT, p->zero_point_output != 0},
        {"f32", TYPE, p->dtype == CONVRIG_F32},
        {"f16", TYPE, p->dtype == CONVRIG_F16},
        {"bf16", TYPE, p->dtype == CONVRIG_BF16},
        {"a 16-bit type", TYPE, convrig_type_size(p->dtype) == 2},
        {"s8", TYPE, p->dtype == CONVRIG_S8},
        {"u8", TYPE, p->dtype == CONVRIG_U8},
        {"e4m3", TYPE, p->dtype == CONVRIG_E4M3},
        {"e5m2", TYPE, p->dtype == CONVRIG_E5M2},
        {"an integer type", TYPE, p->dtype & INTEGER_TYPES},
        {"an fp8 type", TYPE, p->dtype & FP8_TYPES},
        {"an f32 output of 16-bit inputs", OUTPUT_TYPE,
         convrig_type_size(p->dtype) == 2 && p->output_dtype == CONVRIG_F32},
        {"an s8 output", OUTPUT_TYPE, p->output_dtype == CONVRIG_S8},
        {"a u8 output", OUTPUT_TYPE, p->output_dtype == CONVRIG_U8},
        {"an 8-bit output", OUTPUT_TYPE, problem_is_quantized(p)},
        {"three spatial axes", DEPTH, is_3d},
        {"a transposed filter", TRANSPOSED, p->transposed},
    };
    return row < COUNT_OF(all) ? all[row] : (feature){0};
}

static void vary_direction(conv_problem p, problem_list *variants)
{
    problem_set_needs(&p, problem_needs(&p) & ~CONVRIG_EPILOGUES);
    for (const named_value *each = direction_names; each->name; each++) {
        p.direction = each->value;
        problem_list_add(variants, p);
    }
}

static void vary_groups(conv_problem p, problem_list *variants)
{
    problem_list_add(variants, with_size(p, SIZE_GROUPS, 1));
    problem_list_add(variants, with_size(p, SIZE_CHANNELS, 2 * size_of(&p, SIZE_CHANNELS)));
    p.groups = 1;
    problem_list_add(variants, p);
}

static int64_t *member_of(conv_axis *axis, size_t member)
{
    return (int64_t *)((char *)axis + member);
}

/* Sets a member of the height and the width to each one's value, and then to each of `others`. In
 * 3D it does the same with the depth alone, and with all three. */
static void vary_member(conv_problem p, size_t member, const int64_t *others, size_t count,
                        problem_list *variants)
{
    static const struct {
        int first, end;
    } spans[] = {{1, 3}, {0, 1}, {0, 3}};
    const int64_t own[] = {*member_of(&p.height, member), *member_of(&p.width, member)};
    for (size_t span = 0; span < (problem_is_3d(&p) ? COUNT_OF(spans) : 1); span++) {
        for (size_t i = 0; i < COUNT_OF(own) + count; i++) {
            conv_problem changed = p;
            for (int axis = spans[span].first; axis < spans[span].end; axis++)
                *member_of(&changed.axes[axis], member) =
                    i < COUNT_OF(own) ? own[i] : others[i - COUNT_OF(own)];
            problem_list_add_window(variants, &p, changed);
        }
    }
}

static const int64_t FILTERS[] = {1, 3, 5, 2}, STEPS[] = {1, 2, 3};

static void vary_filter(conv_problem p, problem_list *variants)
{
    vary_member(p, offsetof(conv_axis, filter), FILTERS, COUNT_OF(FILTERS), variants);
}

static void vary_stride(conv_problem p, problem_list *variants)
{
    vary_member(p, offsetof(conv_axis, stride), STEPS, COUNT_OF(STEPS), variants);
}

static void vary_dilation(conv_problem p, problem_list *variants)
{
    vary_member(p, offsetof(conv_axis, dilation), STEPS, COUNT_OF(STEPS), variants);
}

static void vary_output_padding(conv_problem p, problem_list *variants)
{
    vary_member(p, offsetof(conv_axis, output_padding), (const int64_t[]){0}, 1, variants);
}

static void vary_depth_padding(conv_problem p, problem_list *variants)
{
    const int64_t pads[] = {p.depth.pad_before, p.depth.pad_after, p.height.pad_before, 0};
    for (size_t i = 0; i < COUNT_OF(pads); i++) {
        conv_problem changed = p;
        changed.depth.pad_before = changed.depth.pad_after = pads[i];
        problem_list_add_window(variants, &p, changed);
    }
}

static void vary_padding(conv_problem p, problem_list *variants)
{
    int64_t front = p.depth.pad_before, back = p.depth.pad_after;
    int64_t top = p.height.pad_before, bottom = p.height.pad_after;
    int64_t left = p.width.pad_before, right = p.width.pad_after;
    const int64_t pads[][SPATIAL_AXES][2] = {{{front, front}, {top, top}, {left, left}},
                                             {{back, back}, {bottom, bottom}, {right, right}},
                                             {{front, back}, {top, bottom}, {top, right}},
                                             {{front, back}, {left, bottom}, {left, right}},
                                             {{0, 0}, {0, 0}, {0, 0}},
                                             {{1, 1}, {1, 1}, {1, 1}}};
    if (problem_is_3d(&p))
        vary_depth_padding(p, variants);
    for (size_t i = 0; i < COUNT_OF(pads); i++) {
        conv_problem changed = p;
        for (int axis = problem_first_axis(&p); axis < SPATIAL_AXES; axis++) {
            changed.axes[axis].pad_before = pads[i][axis][0];
            changed.axes[axis].pad_after = pads[i][axis][1];
        }
        problem_list_add_window(variants, &p, changed);
    }
}

static void vary_input(conv_problem p, problem_list *variants)
{
    for (int i = problem_first_axis(&p); i < SPATIAL_AXES; i++) {
        conv_problem square = p;
        square.height.input = square.width.input = p.axes[i].input;
        problem_list_add(variants, square);
        square.depth.input = problem_is_3d(&p) ? p.axes[i].input : 1;
        problem_list_add(variants, square);
    }
}

static void vary_depth(conv_problem p, problem_list *variants)
{
    p.depth = UNIT_AXIS;
    problem_list_add(variants, p);
}

static void vary_transposed(conv_problem p, problem_list *variants)
{
    p.transposed = 0;
    problem_list_add(variants, p);
    for (int i = 0; i < SPATIAL_AXES; i++)
        p.axes[i].input = p.axes[i].output;
    problem_list_add(variants, p);
}

static void vary_bias(conv_problem p, problem_list *variants)
{
    p.bias = !p.bias;
    problem_list_add(variants, p);
}

static void add_without(conv_problem p, uint64_t bits, problem_list *variants)
{
    problem_set_needs(&p, problem_needs(&p) & ~bits);
    problem_list_add(variants, p);
}

static void vary_scale(conv_problem p, problem_list *variants)
{
    add_without(p, CONVRIG_SCALE, variants);
}

static void vary_residual(conv_problem p, problem_list *variants)
{
    add_without(p, CONVRIG_RESIDUAL, variants);
}

static void vary_activation(conv_problem p, problem_list *variants)
{
    add_without(p, ALL_ACTIVATIONS, variants);
    p.alpha = 0;
    add_without(p, 0, variants);
}

static void vary_zero_point(conv_problem p, problem_list *variants)
{
    conv_problem of_output = p;
    p.zero_point_input = of_output.zero_point_output = 0;
    problem_list_add(variants, p);
    problem_list_add(variants, of_output);
}

static void vary_type(conv_problem p, problem_list *variants)
{
    uint64_t others = problem_needs(&p) & ~ALL_DTYPES;
    for (const named_value *each = dtype_names; each->name; each++) {
        conv_problem changed = p;
        problem_set_needs(&changed, others | each->value);
        if (!(limits_of(each->value).outputs & changed.output_dtype))
            changed.output_dtype = output_type_of(each->value);
        problem_list_add(variants, changed);
    }
}

static void vary_output_type(conv_problem p, problem_list *variants)
{
    p.zero_point_output = 0;
    for (const named_value *each = type_names; each->name; each++) {
        p.output_dtype = each->value;
        problem_list_add(variants, p);
    }
}

static bool holds(const trait *self, const conv_problem *problem)
{
    return feature_at(self->row, problem).holds;
}

static void vary(const trait *self, const conv_problem *problem, problem_list *variants)
{
    static void (*const of_family[FAMILY_COUNT])(conv_problem, problem_list *) = {
        [DIRECTION] = vary_direction,
        [GROUPS] = vary_groups,
        [FILTER] = vary_filter,
        [STRIDE] = vary_stride,
        [DILATION] = vary_dilation,
        [PADDING] = vary_padding,
        [INPUT] = vary_input,
        [BIAS] = vary_bias,
        [SCALE] = vary_scale,
        [RESIDUAL] = vary_residual,
        [ZERO_POINT] = vary_zero_point,
        [ACTIVATION] = vary_activation,
        [TYPE] = vary_type,
        [OUTPUT_TYPE] = vary_output_type,
        [OUTPUT_PADDING] = vary_output_padding,
        [DEPTH] = vary_depth,
        [TRANSPOSED] = vary_transposed};
    of_family[self->family](*problem, variants);
}

void traits_add_features(trait_list *list, const conv_problem *problem)
{
    static const trait_kind kind = {holds, vary};
    feature next;
    for (size_t row = 0; (next = feature_at(row, problem)).words; row++)
        trait_list_offer(
            list, (trait){&kind, text_short("%s", next.words), next.family, .row = row}, problem);
}
