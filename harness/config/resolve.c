/* From a spec to a problem: shapes given whole or in parts, their rank, and Keras's axes. */
#include "config/resolver.h"

/* The rank that the other keys show, or 0. */
static int axes_of_other_keys(const resolver *self)
{
    static const case_key lists[] = {KEY_KERNEL_SIZE, KEY_STRIDE, KEY_DILATION, KEY_OUTPUT_PADDING,
                                     KEY_PAD};
    if (is_set(self, KEY_FILTER))
        return (int)self->given->filter.axes - 2;
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        if (list_length(self, lists[i]) && list_length(self, lists[i]) % SPATIAL_AXES == 0)
            return SPATIAL_AXES;
    return list_length(self, KEY_KERNEL_SIZE);
}

static bool split_input(resolver *self)
{
    const spec_shape *shape = &self->given->input;
    bool last = self->given->channels_last, keras = spelled_as(self, KEY_OUT_CHANNELS, "filters");
    if (keras && !is_set(self, KEY_DATA_FORMAT))
        return fail_at_key(
            self, KEY_OUT_CHANNELS,
            "`filters` needs a data_format, channels_last or channels_first, because "
            "Keras's input_shape is [H, W, C], which would pass for a 1D [N, C, W]");
    /* Four sizes are taken to start with N, unless another key shows that the case is 3D. */
    int longest = axes_of_other_keys(self) == SPATIAL_AXES ? 4 : 3;
    self->keras_input = spelled_as(self, KEY_INPUT, "input_shape") && (keras || last) &&
                        shape->axes <= longest && shape->sizes[0] != -1;
    const int64_t *sizes = shape->sizes + !self->keras_input;
    self->n = self->keras_input ? -1 : shape->sizes[0];
    self->axes = (int)shape->axes - 1 - !self->keras_input;
    if (self->axes < 1)
        return fail_at_key(self, KEY_INPUT,
                           "input_shape must be a list of 4 sizes, [N, C, H, W], 3 for "
                           "1D or 5 for 3D, but is a list of 2");
    self->c = sizes[last ? self->axes : 0];
    for (int i = 0; i < SPATIAL_AXES; i++)
        self->size[i] = i < first_axis(self) ? 1 : sizes[!last + i - first_axis(self)];
    return true;
}

static bool split_filter(resolver *self)
{
    const spec_shape *shape = &self->given->filter;
    if (self->given->channels_last && !spelled_as(self, KEY_FILTER, "filter"))
        return fail_at_key(
            self, KEY_FILTER,
            "with channels last, %s is [R, S, C, K] in TensorFlow but [K, R, S, C] in "
            "MindSpore; write filter: [K, C/groups, R, S]",
            spelled(self, KEY_FILTER));
    if (shape->axes - 2 != self->axes)
        return fail_at_key(self, KEY_FILTER,
                           "the filter has %" PRId64 " axes, which is %" PRId64
                           "D, but the input is %dD",
                           shape->axes, shape->axes - 2, self->axes);
    self->k = shape->sizes[0];
    if (self->given->transposed &&
        __builtin_mul_overflow(shape->sizes[1], self->given->groups, &self->k))
        return fail_at_key(self, KEY_FILTER, "the count of output channels overflows 64 bits");
    for (int i = 0; i < SPATIAL_AXES; i++)
        self->kernel[i] = i < first_axis(self) ? 1 : shape->sizes[2 + i - first_axis(self)];
    return true;
}

/* A part such as in_channels stands in for the whole shape, or overrides one of a lower level. */
static bool apply_part(const resolver *self, case_key whole, case_key part, const int64_t *given,
                       int64_t *values, int count)
{
    if (!is_set(self, whole) && !is_set(self, part))
        return fail_at_key(self, whole, "the key '%s' is missing (or give %s)",
                           whole == KEY_INPUT ? "input" : "filter",
                           whole == KEY_INPUT ? "both in_channels and input_size"
                                              : "both out_channels and kernel_size");
    if (level(self, whole) > level(self, part))
        return true;
    int length = list_length(self, part);
    if (length > self->axes || (length && length < self->axes && (length > 1 || self->keras_input)))
        return wrong_rank(self, part, length);
    for (int i = 0; i < count; i++) {
        int64_t value = count > 1 && i < first_axis(self) ? 1 : given[i];
        if (level(self, whole) == level(self, part) && values[i] != value)
            return disagree(self, part, whole);
        values[i] = value;
    }
    return true;
}

static int axes_without_input(const resolver *self)
{
    if (list_length(self, KEY_INPUT_SIZE))
        return list_length(self, KEY_INPUT_SIZE);
    return axes_of_other_keys(self) ? axes_of_other_keys(self) : 2;
}

static bool check_filter_channels(const resolver *self)
{
    const case_values *given = self->given;
    int64_t each = self->c / given->groups, stated = given->filter.sizes[!given->transposed];
    if (!is_set(self, KEY_FILTER) || self->c % given->groups ||
        stated == (given->transposed ? self->c : each))
        return true;
    short_text remark = {""};
    if (given->transposed)
        remark = text_short("; a transposed filter is [C, K/groups, ...]");
    else if (given->groups > 1)
        remark =
            text_short(" in %" PRId64 " groups, which is %" PRId64 " each", given->groups, each);
    return fail_at_key(self, KEY_FILTER,
                       "the filter has %" PRId64 " input channel%s, but the input has %" PRId64
                       "%s",
                       stated, text_plural(stated), self->c, remark.text);
}

static bool resolve_sizes(resolver *self)
{
    const case_values *given = self->given;
    self->n = -1;
    self->axes = axes_without_input(self);
    if ((is_set(self, KEY_INPUT) && !split_input(self)) ||
        !apply_part(self, KEY_INPUT, KEY_IN_CHANNELS, &given->in_channels, &self->c, 1) ||
        !apply_part(self, KEY_INPUT, KEY_INPUT_SIZE, given->input_size, self->size, SPATIAL_AXES) ||
        (is_set(self, KEY_FILTER) && !split_filter(self)) ||
        !apply_part(self, KEY_FILTER, KEY_OUT_CHANNELS, &given->out_channels, &self->k, 1) ||
        !apply_part(self, KEY_FILTER, KEY_KERNEL_SIZE, given->kernel_size, self->kernel,
                    SPATIAL_AXES))
        return false;
    if (self->n == -1 || self->spec->batch_replaces_n)
        self->n = given->batch;
    if (level(self, KEY_BATCH) == level(self, KEY_INPUT) && self->n != given->batch)
        return fail_at_key(self, KEY_BATCH,
                           "batch is %" PRId64 ", but the input's N is %" PRId64
                           "; write -1 for N to take `batch`",
                           given->batch, self->n);

    return check_filter_channels(self);
}

/* A stride, a dilation or an output padding. Axes that the input lacks get `unset`. */
static bool resolve_per_axis(const resolver *self, case_key key, const int64_t *given,
                             int64_t unset, int64_t *values)
{
    int length = list_length(self, key);
    if (length > 1 && (length == SPATIAL_AXES) != (self->axes == SPATIAL_AXES))
        return wrong_rank(self, key, length);
    for (int i = 0; i < SPATIAL_AXES; i++)
        values[i] = i < first_axis(self) ? unset : given[i];
    return given[1] == values[1] || given[1] == given[2] ||
           fail_at_key(self, key, "%s has two numbers, but the input is 1D", spelled(self, key));
}

static case_key key_of_part(const resolver *self, problem_part part)
{
    if (part == PART_GROUPS)
        return KEY_GROUPS;
    if (part == PART_INPUT)
        return is_set(self, KEY_INPUT) ? KEY_INPUT : KEY_INPUT_SIZE;
    if (part == PART_FILTER)
        return is_set(self, KEY_FILTER) ? KEY_FILTER : KEY_KERNEL_SIZE;
    return part == PART_PAD ? KEY_PAD : KEY_OUTPUT_PADDING;
}

bool spec_resolve(const case_spec *spec, int64_t batch, conv_problem *problem, case_key *culprit,
                  error *err)
{
    const case_values *given = &spec->values;
    resolver self = {.spec = spec, .given = given, .culprit = culprit, .err = err};
    int64_t stride[SPATIAL_AXES], dilation[SPATIAL_AXES], output_padding[SPATIAL_AXES];
    if (!resolve_sizes(&self) || !resolve_per_axis(&self, KEY_STRIDE, given->stride, 1, stride) ||
        !resolve_per_axis(&self, KEY_DILATION, given->dilation, 1, dilation) ||
        !resolve_per_axis(&self, KEY_OUTPUT_PADDING, given->output_padding, 0, output_padding))
        return false;
    *problem = (conv_problem){.transposed = (int64_t)given->transposed,
                              .n = batch ? batch : self.n,
                              .c = self.c,
                              .k = self.k,
                              .groups = given->groups};
    for (int i = 0; i < SPATIAL_AXES; i++)
        problem->axes[i] =
            (conv_axis){self.size[i], self.kernel[i], .stride = stride[i], .dilation = dilation[i],
                        .output_padding = output_padding[i]};
    problem_part part;
    if (!resolve_padding(&self, problem))
        return false;
    if (problem_complete(problem, &part, err))
        return true;
    *culprit = key_of_part(&self, part);
    return false;
}
