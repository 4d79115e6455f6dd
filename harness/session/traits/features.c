/* The traits that are no counts: types, directions, groups and the shape of the window. */
#include "session/traits/trait.h"

#include "base/alloc.h"
#include "base/numbers.h"

typedef enum {
    DIRECTION,
    GROUPS,
    FILTER,
    STRIDE,
    DILATION,
    PADDING,
    INPUT,
    BIAS,
    ACTIVATION,
    TYPE,
    OUTPUT_TYPE,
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
    const conv_axis *h = &p->height, *w = &p->width;
    bool padded = h->pad_before || h->pad_after || w->pad_before || w->pad_after;
    const feature all[] = {
        {"the direction forward", DIRECTION, p->direction == CONVRIG_FORWARD},
        {"the direction backward_data", DIRECTION, p->direction == CONVRIG_BACKWARD_DATA},
        {"the direction backward_weights", DIRECTION, p->direction == CONVRIG_BACKWARD_WEIGHTS},
        {"a backward direction", DIRECTION, p->direction != CONVRIG_FORWARD},
        {"one channel in each group", GROUPS, p->groups > 1 && p->groups == p->c},
        {"groups", GROUPS, p->groups > 1},
        {"a 1x1 filter", FILTER, h->filter == 1 && w->filter == 1},
        {"a 3x3 filter", FILTER, h->filter == 3 && w->filter == 3},
        {"a filter that is not square", FILTER, h->filter != w->filter},
        {"a filter with an even side", FILTER, h->filter % 2 == 0 || w->filter % 2 == 0},
        {"a filter with a side over 3", FILTER, h->filter > 3 || w->filter > 3},
        {"a filter larger than 1x1", FILTER, h->filter > 1 || w->filter > 1},
        {"unequal strides", STRIDE, h->stride != w->stride},
        {"a stride over 2", STRIDE, h->stride > 2 || w->stride > 2},
        {"a stride over 1", STRIDE, h->stride > 1 || w->stride > 1},
        {"strides of 1", STRIDE, h->stride == 1 && w->stride == 1},
        {"unequal dilations", DILATION, h->dilation != w->dilation},
        {"dilation", DILATION, h->dilation > 1 || w->dilation > 1},
        {"opposite sides padded unequally", PADDING,
         h->pad_before != h->pad_after || w->pad_before != w->pad_after},
        {"unequal top and left padding", PADDING, h->pad_before != w->pad_before},
        {"padding", PADDING, padded},
        {"no padding", PADDING, !padded},
        {"an input that is not square", INPUT, h->input != w->input},
        {"a bias", BIAS, p->bias},
        {"no bias", BIAS, p->direction == CONVRIG_FORWARD && !p->bias},
        {"a ReLU", ACTIVATION, p->activation == CONVRIG_RELU},
        {"f32", TYPE, p->dtype == CONVRIG_F32},
        {"f16", TYPE, p->dtype == CONVRIG_F16},
        {"bf16", TYPE, p->dtype == CONVRIG_BF16},
        {"a 16-bit type", TYPE, p->dtype != CONVRIG_F32},
        {"an f32 output of 16-bit inputs", OUTPUT_TYPE, p->output_dtype != p->dtype},
    };
    return row < COUNT_OF(all) ? all[row] : (feature){0};
}

static void vary_direction(conv_problem p, problem_list *variants)
{
    p.bias = 0;
    p.activation = 0;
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

/* Sets a member of both axes to each one's value, and then to each of the pairs. */
static void vary_member(conv_problem p, size_t member, const int64_t (*pairs)[2], size_t count,
                        problem_list *variants)
{
    conv_problem changed = p;
    int64_t *height = (int64_t *)((char *)&changed.height + member);
    int64_t *width = (int64_t *)((char *)&changed.width + member);
    const int64_t own[][2] = {{*height, *height}, {*width, *width}};
    for (size_t i = 0; i < COUNT_OF(own) + count; i++) {
        const int64_t *pair = i < COUNT_OF(own) ? own[i] : pairs[i - COUNT_OF(own)];
        *height = pair[0];
        *width = pair[1];
        problem_list_add_window(variants, &p, changed);
    }
}

static const int64_t FILTERS[][2] = {{1, 1}, {3, 3}, {5, 5}, {2, 2}};
static const int64_t STEPS[][2] = {{1, 1}, {2, 2}, {3, 3}};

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

static void vary_padding(conv_problem p, problem_list *variants)
{
    int64_t top = p.height.pad_before, bottom = p.height.pad_after;
    int64_t left = p.width.pad_before, right = p.width.pad_after;
    const int64_t pads[][4] = {{top, top, left, left},
                               {bottom, bottom, right, right},
                               {top, bottom, top, right},
                               {left, bottom, left, right},
                               {0, 0, 0, 0},
                               {1, 1, 1, 1}};
    for (size_t i = 0; i < COUNT_OF(pads); i++) {
        conv_problem changed = p;
        changed.height.pad_before = pads[i][0];
        changed.height.pad_after = pads[i][1];
        changed.width.pad_before = pads[i][2];
        changed.width.pad_after = pads[i][3];
        problem_list_add_window(variants, &p, changed);
    }
}

static void vary_input(conv_problem p, problem_list *variants)
{
    for (int i = 0; i < SPATIAL_AXES; i++) {
        conv_problem square = p;
        square.height.input = square.width.input = p.axes[i].input;
        problem_list_add(variants, square);
    }
}

static void vary_bias(conv_problem p, problem_list *variants)
{
    p.bias = !p.bias;
    problem_list_add(variants, p);
}

static void vary_activation(conv_problem p, problem_list *variants)
{
    p.activation = 0;
    problem_list_add(variants, p);
}

static void vary_type(conv_problem p, problem_list *variants)
{
    bool wide_output = p.output_dtype != p.dtype;
    for (const named_value *each = dtype_names; each->name; each++) {
        p.dtype = each->value;
        p.output_dtype = wide_output ? CONVRIG_F32 : p.dtype;
        problem_list_add(variants, p);
    }
}

static void vary_output_type(conv_problem p, problem_list *variants)
{
    p.output_dtype = p.dtype;
    problem_list_add(variants, p);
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
        [ACTIVATION] = vary_activation,
        [TYPE] = vary_type,
        [OUTPUT_TYPE] = vary_output_type};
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
