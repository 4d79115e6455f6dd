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

#define blame(job, key, ...) (*(job)->culprit = (key), error_fail((job)->err, __VA_ARGS__))

static bool is_set(const resolver *job, case_key key)
{
    return job->spec->source[key].spelled != NULL;
}

/* 0 if it is not set. */
static int level(const resolver *job, case_key key)
{
    return job->spec->source[key].level;
}

static const char *spelled(const resolver *job, case_key key)
{
    return is_set(job, key) ? job->spec->source[key].spelled->name : "";
}

static bool spelled_as(const resolver *job, case_key key, const char *name)
{
    return strcmp(spelled(job, key), name) == 0;
}

/* 0 if it is a bare number or a word, or is not set. */
static int list_length(const resolver *job, case_key key)
{
    const node *value = job->spec->source[key].value;
    return value && value->kind == NODE_LIST ? value->length : 0;
}

static bool disagree(const resolver *job, case_key key, case_key other)
{
    const key_source *source = job->spec->source;
    return blame(job, key, "%s is %s, which disagrees with %s, %s, on line %" PRIu32,
                 spelled(job, key), spec_value_text(source[key].value).text, spelled(job, other),
                 spec_value_text(source[other].value).text, source[other].value->line);
}

static bool split_input(resolver *job)
{
    const spec_shape *shape = &job->given->input;
    bool last = job->given->channels_last, keras = spelled_as(job, KEY_OUT_CHANNELS, "filters");
    if (keras && !is_set(job, KEY_DATA_FORMAT))
        return blame(job, KEY_OUT_CHANNELS,
                     "`filters` needs a data_format, channels_last or channels_first, because "
                     "Keras's input_shape is [H, W, C], which would pass for a 1D [N, C, W]");
    job->keras_input = spelled_as(job, KEY_INPUT, "input_shape") && (keras || last) &&
                       shape->axes < 4 && shape->sizes[0] != -1;
    const int64_t *sizes = shape->sizes + !job->keras_input;
    job->n = job->keras_input ? -1 : shape->sizes[0];
    job->axes = (int)shape->axes - 1 - !job->keras_input;
    if (job->axes < 1)
        return blame(job, KEY_INPUT,
                     "input_shape must be a list of 4 sizes, [N, C, H, W], or 3 for "
                     "1D, but is a list of 2");
    job->c = sizes[last ? job->axes : 0];
    job->size[0] = job->axes == 2 ? sizes[!last] : 1;
    job->size[1] = sizes[!last + job->axes - 1];
    return true;
}

static bool split_filter(resolver *job)
{
    const spec_shape *shape = &job->given->filter;
    if (job->given->channels_last && !spelled_as(job, KEY_FILTER, "filter"))
        return blame(job, KEY_FILTER,
                     "with channels last, %s is [R, S, C, K] in TensorFlow but [K, R, S, C] in "
                     "MindSpore; write filter: [K, C/groups, R, S]",
                     spelled(job, KEY_FILTER));
    if (shape->axes - 2 != job->axes)
        return blame(job, KEY_FILTER,
                     "the filter has %" PRId64 " axes, which is %" PRId64 "D, but the input is %dD",
                     shape->axes, shape->axes - 2, job->axes);
    job->k = shape->sizes[0];
    job->kernel[0] = job->axes == 2 ? shape->sizes[2] : 1;
    job->kernel[1] = shape->sizes[shape->axes - 1];
    return true;
}

/* A part such as in_channels stands in for the whole shape, or overrides one from farther off. */
static bool settle(const resolver *job, case_key whole, case_key part, const int64_t *given,
                   int64_t *values, int count)
{
    if (!is_set(job, whole) && !is_set(job, part))
        return blame(job, whole, "the key '%s' is missing (or give %s)",
                     whole == KEY_INPUT ? "input" : "filter",
                     whole == KEY_INPUT ? "both in_channels and input_size"
                                        : "both out_channels and kernel_size");
    if (level(job, whole) > level(job, part))
        return true;
    int length = list_length(job, part);
    if (length > job->axes || (length == 1 && job->axes == 2 && job->keras_input))
        return blame(job, part, "%s is for %dD, but the input is %dD", spelled(job, part), length,
                     job->axes);
    for (int i = 0; i < count; i++) {
        int64_t value = count == 2 && job->axes == 1 && i == 0 ? 1 : given[i];
        if (level(job, whole) == level(job, part) && values[i] != value)
            return disagree(job, part, whole);
        values[i] = value;
    }
    return true;
}

static int axes_without_input(const resolver *job)
{
    if (list_length(job, KEY_INPUT_SIZE))
        return list_length(job, KEY_INPUT_SIZE);
    if (is_set(job, KEY_FILTER))
        return (int)job->given->filter.axes - 2;
    return list_length(job, KEY_KERNEL_SIZE) == 1 ? 1 : 2;
}

static bool resolve_sizes(resolver *job)
{
    const case_values *given = job->given;
    job->n = -1;
    job->axes = axes_without_input(job);
    if ((is_set(job, KEY_INPUT) && !split_input(job)) ||
        !settle(job, KEY_INPUT, KEY_IN_CHANNELS, &given->in_channels, &job->c, 1) ||
        !settle(job, KEY_INPUT, KEY_INPUT_SIZE, given->input_size, job->size, 2) ||
        (is_set(job, KEY_FILTER) && !split_filter(job)) ||
        !settle(job, KEY_FILTER, KEY_OUT_CHANNELS, &given->out_channels, &job->k, 1) ||
        !settle(job, KEY_FILTER, KEY_KERNEL_SIZE, given->kernel_size, job->kernel, 2))
        return false;
    if (job->n == -1 || job->spec->batch_replaces_n)
        job->n = given->batch;
    if (level(job, KEY_BATCH) == level(job, KEY_INPUT) && job->n != given->batch)
        return blame(job, KEY_BATCH,
                     "batch is %" PRId64 ", but the input's N is %" PRId64
                     "; write -1 for N to take `batch`",
                     given->batch, job->n);

    int64_t each = job->c / given->groups, stated = given->filter.sizes[1];
    if (!is_set(job, KEY_FILTER) || job->c % given->groups || each == stated)
        return true;
    return blame(
        job, KEY_FILTER,
        "the filter has %" PRId64 " input channel%s, but the input has %" PRId64 "%s", stated,
        text_plural(stated), job->c,
        given->groups == 1
            ? ""
            : text_short(" in %" PRId64 " groups, which is %" PRId64 " each", given->groups, each)
                  .text);
}

static bool resolve_steps(const resolver *job, case_key key, const int64_t given[2], int64_t *h,
                          int64_t *w)
{
    *h = job->axes == 1 ? 1 : given[0];
    *w = given[1];
    return given[0] == *h || given[0] == *w ||
           blame(job, key, "%s has two numbers, but the input is 1D", spelled(job, key));
}

static bool stated_pads(const resolver *job, int64_t pad[4])
{
    memcpy(pad, job->given->pad, sizeof job->given->pad);
    int length = list_length(job, KEY_PAD);
    bool onnx = spelled_as(job, KEY_PAD, "pads");
    if (job->axes == 2)
        return !onnx || length == 4 ||
               blame(job, KEY_PAD,
                     "pads has two numbers, as for 1D; in 2D it is [top, left, bottom, right]");
    bool sides = length == 4 ||
                 (is_set(job, KEY_PAD) && job->spec->source[KEY_PAD].value->kind == NODE_MAPPING);
    if (sides ? pad[0] || pad[1] : !onnx && pad[0] != pad[2])
        return blame(job, KEY_PAD,
                     "the input is 1D, so %s must be one number, or {left: L, right: R}",
                     spelled(job, KEY_PAD));
    pad[0] = pad[1] = 0;
    return true;
}

static bool pads_of_mode(const resolver *job, const conv_problem *problem, uint64_t mode,
                         int64_t pad[4])
{
    for (size_t axis = 0; axis < 2; axis++) {
        const conv_axis *along = &problem->axes[axis];
        int64_t total = 0;
        if (mode >= PAD_SAME && !problem_same_padding(along->input, along->filter, along->stride,
                                                      along->dilation, &total))
            return blame(job, KEY_FILTER, "the dilated filter's size overflows 64 bits");
        if (total - total / 2 > CONFIG_LARGEST_STEP)
            return blame(job, KEY_FILTER,
                         "the padding that `same` needs is over %d, which is the limit",
                         CONFIG_LARGEST_STEP);
        pad[2 * axis] = mode == PAD_SAME ? total / 2 : total - total / 2;
        pad[2 * axis + 1] = total - pad[2 * axis];
    }
    return true;
}

static bool resolve_pads(const resolver *job, const conv_problem *problem, int64_t pad[4])
{
    uint64_t word = job->given->padding, mode = job->given->pad_mode;
    int nearer = level(job, KEY_PAD_MODE) - level(job, KEY_PAD);
    if (nearer > 0 && (mode != PAD_GIVEN || word != PAD_GIVEN))
        return pads_of_mode(job, problem, mode, pad);
    if (!(word == PAD_GIVEN ? stated_pads(job, pad) : pads_of_mode(job, problem, word, pad)))
        return false;
    if (nearer != 0 || mode == word)
        return true;
    if (mode == PAD_GIVEN)
        return word == PAD_VALID || disagree(job, KEY_PAD, KEY_PAD_MODE);

    /* MindSpore and ONNX write zeros beside a mode, to mean that there are no numbers. */
    int64_t stated[4];
    memcpy(stated, pad, sizeof stated);
    bool zeros = word == PAD_GIVEN && !(pad[0] || pad[1] || pad[2] || pad[3]);
    return pads_of_mode(job, problem, mode, pad) &&
           (zeros || (word == PAD_GIVEN && memcmp(stated, pad, sizeof stated) == 0) ||
            disagree(job, KEY_PAD, KEY_PAD_MODE));
}

bool spec_resolve(const case_spec *spec, int64_t batch, conv_problem *problem, case_key *culprit,
                  error *err)
{
    resolver job = {.spec = spec, .given = &spec->values, .culprit = culprit, .err = err};
    if (!resolve_sizes(&job))
        return false;
    *problem = (conv_problem){
        .n = batch ? batch : job.n, .c = job.c, .k = job.k, .groups = spec->values.groups};
    for (int i = 0; i < SPATIAL_AXES; i++)
        problem->axes[i] = (conv_axis){job.size[i], job.kernel[i]};
    int64_t pad[4];
    if (!resolve_steps(&job, KEY_STRIDE, spec->values.stride, &problem->height.stride,
                       &problem->width.stride) ||
        !resolve_steps(&job, KEY_DILATION, spec->values.dilation, &problem->height.dilation,
                       &problem->width.dilation) ||
        !resolve_pads(&job, problem, pad))
        return false;
    for (size_t i = 0; i < SPATIAL_AXES; i++) {
        problem->axes[i].pad_before = pad[2 * i];
        problem->axes[i].pad_after = pad[2 * i + 1];
    }

    problem_part part;
    if (problem_complete(problem, &part, err))
        return true;
    *culprit = part == PART_GROUPS  ? KEY_GROUPS
               : part == PART_INPUT ? (is_set(&job, KEY_INPUT) ? KEY_INPUT : KEY_INPUT_SIZE)
                                    : (is_set(&job, KEY_FILTER) ? KEY_FILTER : KEY_KERNEL_SIZE);
    return false;
}
