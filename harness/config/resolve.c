/* From a spec to a problem: shapes given whole or in parts, 1D, Keras's axes, and padding. */
#include "config/spec.h"

#include <inttypes.h>

typedef struct {
    const case_spec *spec;
    const case_values *given;
    case_key *culprit;
    error *err;
    int axes; /* spatial: 1 or 2. In 1D the first of each pair is 1. */
    int64_t n, c, size[2], k, kernel[2];
    bool keras_input;
} resolver;

#define fail_at_key(self, key, ...) (*(self)->culprit = (key), error_fail((self)->err, __VA_ARGS__))

static bool is_set(const resolver *self, case_key key)
{
    return self->spec->source[key].spelled != NULL;
}

/* 0 if it is not set. */
static int level(const resolver *self, case_key key)
{
    return self->spec->source[key].level;
}

static const char *spelled(const resolver *self, case_key key)
{
    return is_set(self, key) ? self->spec->source[key].spelled->name : "";
}

static bool spelled_as(const resolver *self, case_key key, const char *name)
{
    return strcmp(spelled(self, key), name) == 0;
}

/* 0 if it is a bare number or a word, or is not set. */
static int list_length(const resolver *self, case_key key)
{
    const node *value = self->spec->source[key].value;
    return value && value->kind == NODE_LIST ? value->length : 0;
}

static bool disagree(const resolver *self, case_key key, case_key other)
{
    const key_source *source = self->spec->source;
    return fail_at_key(self, key, "%s is %s, which disagrees with %s, %s, on line %" PRIu32,
                       spelled(self, key), spec_value_text(source[key].value).text,
                       spelled(self, other), spec_value_text(source[other].value).text,
                       source[other].value->line);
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
    self->keras_input = spelled_as(self, KEY_INPUT, "input_shape") && (keras || last) &&
                        shape->axes < 4 && shape->sizes[0] != -1;
    const int64_t *sizes = shape->sizes + !self->keras_input;
    self->n = self->keras_input ? -1 : shape->sizes[0];
    self->axes = (int)shape->axes - 1 - !self->keras_input;
    if (self->axes < 1)
        return fail_at_key(self, KEY_INPUT,
                           "input_shape must be a list of 4 sizes, [N, C, H, W], or 3 for "
                           "1D, but is a list of 2");
    self->c = sizes[last ? self->axes : 0];
    self->size[0] = self->axes == 2 ? sizes[!last] : 1;
    self->size[1] = sizes[!last + self->axes - 1];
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
    self->kernel[0] = self->axes == 2 ? shape->sizes[2] : 1;
    self->kernel[1] = shape->sizes[shape->axes - 1];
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
    if (length > self->axes || (length == 1 && self->axes == 2 && self->keras_input))
        return fail_at_key(self, part, "%s is for %dD, but the input is %dD", spelled(self, part),
                           length, self->axes);
    for (int i = 0; i < count; i++) {
        int64_t value = count == 2 && self->axes == 1 && i == 0 ? 1 : given[i];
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
    if (is_set(self, KEY_FILTER))
        return (int)self->given->filter.axes - 2;
    return list_length(self, KEY_KERNEL_SIZE) == 1 ? 1 : 2;
}

static bool resolve_sizes(resolver *self)
{
    const case_values *given = self->given;
    self->n = -1;
    self->axes = axes_without_input(self);
    if ((is_set(self, KEY_INPUT) && !split_input(self)) ||
        !apply_part(self, KEY_INPUT, KEY_IN_CHANNELS, &given->in_channels, &self->c, 1) ||
        !apply_part(self, KEY_INPUT, KEY_INPUT_SIZE, given->input_size, self->size, 2) ||
        (is_set(self, KEY_FILTER) && !split_filter(self)) ||
        !apply_part(self, KEY_FILTER, KEY_OUT_CHANNELS, &given->out_channels, &self->k, 1) ||
        !apply_part(self, KEY_FILTER, KEY_KERNEL_SIZE, given->kernel_size, self->kernel, 2))
        return false;
    if (self->n == -1 || self->spec->batch_replaces_n)
        self->n = given->batch;
    if (level(self, KEY_BATCH) == level(self, KEY_INPUT) && self->n != given->batch)
        return fail_at_key(self, KEY_BATCH,
                           "batch is %" PRId64 ", but the input's N is %" PRId64
                           "; write -1 for N to take `batch`",
                           given->batch, self->n);

    int64_t each = self->c / given->groups, stated = given->filter.sizes[1];
    if (!is_set(self, KEY_FILTER) || self->c % given->groups || each == stated)
        return true;
    return fail_at_key(
        self, KEY_FILTER,
        "the filter has %" PRId64 " input channel%s, but the input has %" PRId64 "%s", stated,
        text_plural(stated), self->c,
        given->groups == 1
            ? ""
            : text_short(" in %" PRId64 " groups, which is %" PRId64 " each", given->groups, each)
                  .text);
}

static bool resolve_steps(const resolver *self, case_key key, const int64_t given[2], int64_t *h,
                          int64_t *w)
{
    *h = self->axes == 1 ? 1 : given[0];
    *w = given[1];
    return given[0] == *h || given[0] == *w ||
           fail_at_key(self, key, "%s has two numbers, but the input is 1D", spelled(self, key));
}

static bool stated_pads(const resolver *self, int64_t pad[4])
{
    memcpy(pad, self->given->pad, sizeof self->given->pad);
    int length = list_length(self, KEY_PAD);
    bool onnx = spelled_as(self, KEY_PAD, "pads");
    if (self->axes == 2)
        return !onnx || length == 4 ||
               fail_at_key(
                   self, KEY_PAD,
                   "pads has two numbers, as for 1D; in 2D it is [top, left, bottom, right]");
    bool sides = length == 4 ||
                 (is_set(self, KEY_PAD) && self->spec->source[KEY_PAD].value->kind == NODE_MAPPING);
    if (sides ? pad[0] || pad[1] : !onnx && pad[0] != pad[2])
        return fail_at_key(self, KEY_PAD,
                           "the input is 1D, so %s must be one number, or {left: L, right: R}",
                           spelled(self, KEY_PAD));
    pad[0] = pad[1] = 0;
    return true;
}

static bool pads_of_mode(const resolver *self, const conv_problem *problem, uint64_t mode,
                         int64_t pad[4])
{
    for (size_t axis = 0; axis < 2; axis++) {
        const conv_axis *along = &problem->axes[axis];
        int64_t total = 0;
        if (mode >= PAD_SAME && !problem_same_padding(along->input, along->filter, along->stride,
                                                      along->dilation, &total))
            return fail_at_key(self, KEY_FILTER, "the dilated filter's size overflows 64 bits");
        if (total - total / 2 > CONFIG_LARGEST_STEP)
            return fail_at_key(self, KEY_FILTER,
                               "the padding that `same` needs is over %d, which is the limit",
                               CONFIG_LARGEST_STEP);
        pad[2 * axis] = mode == PAD_SAME ? total / 2 : total - total / 2;
        pad[2 * axis + 1] = total - pad[2 * axis];
    }
    return true;
}

static bool resolve_pads(const resolver *self, const conv_problem *problem, int64_t pad[4])
{
    uint64_t word = self->given->padding, mode = self->given->pad_mode;
    int mode_precedence = level(self, KEY_PAD_MODE) - level(self, KEY_PAD);
    if (mode_precedence > 0 && (mode != PAD_GIVEN || word != PAD_GIVEN))
        return pads_of_mode(self, problem, mode, pad);
    if (!(word == PAD_GIVEN ? stated_pads(self, pad) : pads_of_mode(self, problem, word, pad)))
        return false;
    if (mode_precedence != 0 || mode == word)
        return true;
    if (mode == PAD_GIVEN)
        return word == PAD_VALID || disagree(self, KEY_PAD, KEY_PAD_MODE);

    /* MindSpore and ONNX write zeros beside a mode, to mean that there are no numbers. */
    int64_t stated[4];
    memcpy(stated, pad, sizeof stated);
    bool zeros = word == PAD_GIVEN && !(pad[0] || pad[1] || pad[2] || pad[3]);
    return pads_of_mode(self, problem, mode, pad) &&
           (zeros || (word == PAD_GIVEN && memcmp(stated, pad, sizeof stated) == 0) ||
            disagree(self, KEY_PAD, KEY_PAD_MODE));
}

bool spec_resolve(const case_spec *spec, int64_t batch, conv_problem *problem, case_key *culprit,
                  error *err)
{
    resolver self = {.spec = spec, .given = &spec->values, .culprit = culprit, .err = err};
    if (!resolve_sizes(&self))
        return false;
    *problem = (conv_problem){
        .n = batch ? batch : self.n, .c = self.c, .k = self.k, .groups = spec->values.groups};
    for (int i = 0; i < SPATIAL_AXES; i++)
        problem->axes[i] = (conv_axis){self.size[i], self.kernel[i]};
    int64_t pad[4];
    if (!resolve_steps(&self, KEY_STRIDE, spec->values.stride, &problem->height.stride,
                       &problem->width.stride) ||
        !resolve_steps(&self, KEY_DILATION, spec->values.dilation, &problem->height.dilation,
                       &problem->width.dilation) ||
        !resolve_pads(&self, problem, pad))
        return false;
    for (size_t i = 0; i < SPATIAL_AXES; i++) {
        problem->axes[i].pad_before = pad[2 * i];
        problem->axes[i].pad_after = pad[2 * i + 1];
    }

    problem_part part;
    if (problem_complete(problem, &part, err))
        return true;
    *culprit = part == PART_GROUPS  ? KEY_GROUPS
               : part == PART_INPUT ? (is_set(&self, KEY_INPUT) ? KEY_INPUT : KEY_INPUT_SIZE)
                                    : (is_set(&self, KEY_FILTER) ? KEY_FILTER : KEY_KERNEL_SIZE);
    return false;
}
