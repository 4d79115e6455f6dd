/* The keys of a case: how each is read, and one table of their spellings and help. */
#include "config/spec.h"

#include <inttypes.h>
#include <stdlib.h>

enum { LARGEST_ALPHA = 16 };

static const named_value trial_choices[] = {{"all", false}, {"few", true}, {NULL, 0}};

static bool read_shape(const reader *in, const node *at, const char *name, int fewest,
                       const char *const axes[TENSOR_AXES], spec_shape *shape)
{
    if (at->kind != NODE_LIST || at->length < fewest || at->length > TENSOR_AXES)
        return node_fail(
            in, at,
            "%s must be a list of 4 sizes, [%s, %s, %s, %s], 3 for 1D or 5 for 3D, but is %s", name,
            axes[0], axes[1], axes[AXIS_ROW], axes[AXIS_COLUMN], node_describe(at).text);
    *shape = (spec_shape){.axes = at->length};
    for (int i = 0; i < at->length; i++) {
        const node *item = node_item(at, i);
        bool batch_axis = strcmp(axes[i], "N") == 0;
        int64_t *size = &shape->sizes[i];
        if (batch_axis && node_is_none(item)) {
            *size = -1;
            continue;
        }
        if (node_integer(in, item, "", 1, INT64_MAX, size))
            continue; /* the label below is slow to format, and only errors need it */
        /* Which axis of input_shape this is depends on data_format, which may come later. */
        short_text label =
            fewest < 3 ? text_short("size %d of %s", i + 1, name)
                       : text_short("the %s's %s", name,
                                    axes[i < AXIS_DEPTH ? i : i + TENSOR_AXES - at->length]);
        if (!node_integer(in, item, label.text, INT64_MIN, INT64_MAX, size))
            return false;
        if (*size < 1 && !(batch_axis && *size == -1))
            return node_fail(in, item, "%s must be at least 1%s, but is %" PRId64 "%s", label.text,
                             batch_axis ? ", or -1 to take `batch`" : "", *size,
                             *size == -1 ? " (only N may be -1)" : "");
    }
    return true;
}

/* Spreads a number, or a list for two or three axes, over `each` values for each of the three. */
static bool read_spread(const reader *in, const node *at, const char *name, int64_t least,
                        int64_t most, int each, int64_t *values)
{
    bool list = at->kind == NODE_LIST;
    int given = list ? at->length : 1, count = each * SPATIAL_AXES;
    int first = given == 2 || given == 2 * each ? each : 0;
    if (!first && given != 1 && given != SPATIAL_AXES && given != count)
        return node_fail(in, at, "%s must be a number, [h, w]%s, or in 3D [d, h, w]%s, but is %s",
                         name, each == 2 ? " or [top, bottom, left, right]" : "",
                         each == 2 ? " or six sides" : "", node_describe(at).text);
    for (int i = 0; i < first; i++)
        values[i] = NO_DEPTH;
    for (int i = first; i < count; i++)
        if (!node_integer(in, list ? node_item(at, (i - first) * given / (count - first)) : at,
                          name, least, most, &values[i]))
            return false;
    return true;
}

static bool read_steps(const reader *in, const node *at, const char *name, int64_t *steps)
{
    if (at->kind == NODE_LIST && (at->length == 4 || at->length == 5)) {
        const char *axes = at->length == 4 ? "h, w" : "d, h, w";
        return node_fail(in, at,
                         "%s has %s numbers, which are [1, %s, 1] in TensorFlow but "
                         "[1, 1, %s] in MindSpore; write [%s]",
                         name, at->length == 4 ? "four" : "five", axes, axes, axes);
    }
    for (int i = 0; i < SPATIAL_AXES; i++)
        steps[i] = 1;
    return node_is_none(at) || read_spread(in, at, name, 1, CONFIG_LARGEST_STEP, 1, steps);
}

/* The spatial sizes, or all of them. */
static bool read_output_size(const reader *in, const node *at, const char *name, spec_shape *shape)
{
    *shape = (spec_shape){.axes = at->length};
    if (!node_is_none(at) && (at->kind != NODE_LIST || !at->length || at->length > TENSOR_AXES))
        return node_fail(in, at, "%s must be a list of the output's sizes, but is %s", name,
                         node_describe(at).text);
    for (int i = 0; i < at->length; i++)
        if (!(i == 0 && node_is_none(node_item(at, i))) &&
            !node_integer(in, node_item(at, i), name, i ? 1 : -1, INT64_MAX, &shape->sizes[i]))
            return false;
    return true;
}

static const named_value data_formats[] = {{"channels_first", 0}, {"channels_last", 1}, {"NCHW", 0},
                                           {"NHWC", 1},           {"NCW", 0},           {"NWC", 1},
                                           {"NCDHW", 0},          {"NDHWC", 1},         {NULL, 0}};

static const named_value pad_modes[] = {
    {"pad", PAD_GIVEN}, {"notset", PAD_GIVEN},    {"valid", PAD_VALID},
    {"same", PAD_SAME}, {"same_upper", PAD_SAME}, {"same_lower", PAD_SAME_LOWER},
    {NULL, 0}};

static bool read_pad(const reader *in, const node *at, const char *name, case_values *into)
{
    memset(into->pad, 0, sizeof into->pad);
    into->padding = PAD_GIVEN;
    if (node_is_none(at))
        return true;
    if (at->kind == NODE_TEXT && at->has_text && !strchr("+-.0123456789", *at->text))
        return node_word(in, at, "pad mode", pad_modes + 2, &into->padding);
    if (at->kind != NODE_MAPPING)
        return read_spread(in, at, name, 0, CONFIG_LARGEST_STEP, 2, into->pad);

    static const char *const sides[] = {"front", "back", "top", "bottom", "left", "right"};
    const node *values[COUNT_OF(sides)];
    if (!node_fields(in, at, name, sides, COUNT_OF(sides), values))
        return false;
    for (size_t i = 0; i < COUNT_OF(sides); i++)
        if (values[i] && !node_integer(in, values[i], name, 0, CONFIG_LARGEST_STEP, &into->pad[i]))
            return false;
    if (!values[0] && !values[1])
        into->pad[0] = into->pad[1] = NO_DEPTH;
    return true;
}

/* ONNX lists the padding before each axis, then the padding after each. */
static bool read_onnx_pads(const reader *in, const node *at, const char *name, case_values *into)
{
    int axes = at->length / 2;
    if (at->kind != NODE_LIST || at->length % 2 || axes < 1 || axes > SPATIAL_AXES)
        return node_fail(in, at,
                         "pads must be ONNX's [top, left, bottom, right], [left, right] for 1D, or "
                         "[front, top, left, back, bottom, right] for 3D, but is %s",
                         node_describe(at).text);
    into->padding = PAD_GIVEN;
    for (int i = 0; i < 2 * SPATIAL_AXES; i++) {
        int axis = axes == 1 ? 0 : i / 2 - (SPATIAL_AXES - axes);
        into->pad[i] = NO_DEPTH;
        if (axis >= 0 && !node_integer(in, node_item(at, i % 2 * axes + axis), name, 0,
                                       CONFIG_LARGEST_STEP, &into->pad[i]))
            return false;
    }
    return true;
}

static bool read_alpha(const reader *in, const node *at, const char *name, double *alpha)
{
    char *end = NULL;
    const char *text = at->kind == NODE_TEXT && at->has_text ? at->text : "";
    *alpha = strtof(text, &end) + 0.0f;
    return (*text && !*end && fabs(*alpha) <= LARGEST_ALPHA) ||
           node_fail(in, at, "%s must be a number from -%d to %d, but is %s", name, LARGEST_ALPHA,
                     LARGEST_ALPHA, node_describe(at).text);
}

static bool read_zero_points(const reader *in, const node *at, const char *name, int64_t values[2])
{
    static const char *const sides[] = {"input", "output"};
    const node *given[2];
    if (at->kind != NODE_MAPPING)
        return node_fail(in, at, "%s must be {input: N, output: N}, or one of them, but is %s",
                         name, node_describe(at).text);
    if (!node_fields(in, at, name, sides, 2, given))
        return false;
    for (int i = 0; i < 2; i++) {
        values[i] = 0;
        if (given[i] && !node_integer(in, given[i], name, INT8_MIN, UINT8_MAX, &values[i]))
            return false;
    }
    return true;
}

bool spec_read_value(const reader *in, const spelling *spelled, const node *at, case_values *into)
{
    static const char *const input_axes[] = {"N", "C", "D", "H", "W"};
    static const char *const filter_axes[] = {"K", "C/groups", "T", "R", "S"};
    const char *name = spelled->name;
    switch (spelled->key) {
    case KEY_NAME: /* only checked, as the spec keeps its node */
        return node_string(in, at, name, &(const char *){NULL});
    case KEY_INPUT:
        return read_shape(in, at, name, strcmp(name, "input_shape") == 0 ? 2 : 3, input_axes,
                          &into->input);
    case KEY_IN_CHANNELS:
        return node_integer(in, at, name, 1, INT64_MAX, &into->in_channels);
    case KEY_INPUT_SIZE:
        return read_spread(in, at, name, 1, INT64_MAX, 1, into->input_size);
    case KEY_FILTER:
        return read_shape(in, at, name, 3, filter_axes, &into->filter);
    case KEY_OUT_CHANNELS:
        return node_integer(in, at, name, 1, INT64_MAX, &into->out_channels);
    case KEY_KERNEL_SIZE:
        return read_spread(in, at, name, 1, INT64_MAX, 1, into->kernel_size);
    case KEY_DATA_FORMAT:
        return node_word(in, at, name, data_formats, &into->channels_last);
    case KEY_STRIDE:
        return read_steps(in, at, name, into->stride);
    case KEY_PAD:
        return strcmp(name, "pads") == 0 && !node_is_none(at) ? read_onnx_pads(in, at, name, into)
                                                              : read_pad(in, at, name, into);
    case KEY_PAD_MODE:
        return node_word(in, at, name, pad_modes, &into->pad_mode);
    case KEY_PAD_VALUES:
        return (at->has_text && strcasecmp(at->text, "zeros") == 0) ||
               node_fail(in, at, "convrig pads with zeros only, but %s is %s", name,
                         node_describe(at).text);
    case KEY_DILATION:
        return read_steps(in, at, name, into->dilation);
    case KEY_TRANSPOSED:
        return node_boolean(in, at, name, &into->transposed);
    case KEY_OUTPUT_PADDING:
        memset(into->output_padding, 0, sizeof into->output_padding);
        return node_is_none(at) ||
               read_spread(in, at, name, 0, CONFIG_LARGEST_STEP, 1, into->output_padding);
    case KEY_OUTPUT_SIZE:
        return read_output_size(in, at, name, &into->output_size);
    case KEY_GROUPS:
        into->groups = 1;
        return node_is_none(at) || node_integer(in, at, name, 1, INT64_MAX, &into->groups);
    case KEY_BIAS:
        return node_boolean(in, at, name, &into->bias);
    case KEY_SCALE:
        return node_boolean(in, at, name, &into->scale);
    case KEY_RESIDUAL:
        return node_boolean(in, at, name, &into->residual);
    case KEY_ALPHA:
        return read_alpha(in, at, name, &into->alpha);
    case KEY_ZERO_POINT:
        return read_zero_points(in, at, name, into->zero_point);
    case KEY_ACTIVATION:
        into->activation = 0;
        return node_is_none(at) || node_word(in, at, name, activation_names, &into->activation);
    case KEY_DTYPE:
        into->dtypes = CONVRIG_F32;
        return node_is_none(at) || node_words(in, at, name, dtype_names, &into->dtypes);
    case KEY_OUTPUT_DTYPE:
        into->output_dtype = 0;
        return node_is_none(at) || node_word(in, at, name, type_names, &into->output_dtype);
    case KEY_DIRECTION:
        into->directions = CONVRIG_FORWARD;
        return node_is_none(at) || node_words(in, at, name, direction_names, &into->directions);
    case KEY_BATCH:
        into->batch = 1;
        return node_is_none(at) || node_integer(in, at, name, 1, INT64_MAX, &into->batch);
    case KEY_COUNT:
        into->count = 1;
        return node_is_none(at) || node_integer(in, at, name, 1, INT64_MAX, &into->count);
    case KEY_TRIALS:
        return node_word(in, at, name, trial_choices, &into->few_trials);
    case KEY_SWEEP: /* read after the mapping's other keys */
    case KEY_TOTAL:
        break;
    }
    return true;
}

const spelling spec_spellings[] = {
    {"name", KEY_NAME, "text (default: made of the shape)"},
    {"input", KEY_INPUT, "[N, C, H, W] or [N, C, D, H, W]; an N of -1 takes `batch`"},
    {"filter", KEY_FILTER,
     "[K, C/groups, R, S], with T before R in 3D; [C, K/groups, ...] if transposed"},
    {"stride", KEY_STRIDE, "a number, [h, w] or [d, h, w] (1)"},
    {"pad", KEY_PAD,
     "a number, one for each axis, two as in [top, bottom, left, right], valid, same, same_lower "
     "(0)"},
    {"dilation", KEY_DILATION, "a number, [h, w] or [d, h, w] (1)"},
    {"groups", KEY_GROUPS, "a number that divides C and K (1)"},
    {"transposed", KEY_TRANSPOSED, "true or false (false)"},
    {"output_padding", KEY_OUTPUT_PADDING, "if transposed: a number, or one for each axis (0)"},
    {"bias", KEY_BIAS, "true or false (false)"},
    {"scale", KEY_SCALE, "true for a factor for each output channel (false)"},
    {"residual", KEY_RESIDUAL, "true for a tensor that is added before the activation (false)"},
    {"activation", KEY_ACTIVATION,
     "none, relu, relu6, leaky_relu, sigmoid, tanh, silu, gelu, gelu_tanh, hardswish or mish "
     "(none)"},
    {"alpha", KEY_ALPHA, "leaky_relu's slope (0.01)"},
    {"dtype", KEY_DTYPE, "f32, f16, bf16, s8, u8, e4m3, e5m2, or a list (f32)"},
    {"output_dtype", KEY_OUTPUT_DTYPE,
     "f32; s8 or u8 of integers; f16 of fp8 (the dtype; s32; bf16)"},
    {"zero_point", KEY_ZERO_POINT, "of integers: {input: N, output: N} (0)"},
    {"direction", KEY_DIRECTION, "forward, backward_data, backward_weights, or a list (forward)"},
    {"batch", KEY_BATCH, "N, where the input has -1 (1)"},
    {"count", KEY_COUNT, "how often the network runs it; weights the totals (1)"},
    {"trials", KEY_TRIALS, "all, or few for about three calls, as in a long sweep of shapes (all)"},
    {"sweep", KEY_SWEEP, "{key: [values], ...}: one case for each combination"},

    {"fm_shape", KEY_INPUT},
    {"input_shape", KEY_INPUT},
    {"in_channels", KEY_IN_CHANNELS},
    {"input_size", KEY_INPUT_SIZE},
    {"w_shape", KEY_FILTER},
    {"filter_shape", KEY_FILTER},
    {"out_channels", KEY_OUT_CHANNELS},
    {"filters", KEY_OUT_CHANNELS},
    {"kernel_size", KEY_KERNEL_SIZE},
    {"kernel_shape", KEY_KERNEL_SIZE},
    {"data_format", KEY_DATA_FORMAT},
    {"strides", KEY_STRIDE},
    {"padding", KEY_PAD},
    {"pads", KEY_PAD},
    {"pad_mode", KEY_PAD_MODE},
    {"auto_pad", KEY_PAD_MODE},
    {"padding_mode", KEY_PAD_VALUES},
    {"dilations", KEY_DILATION},
    {"dilation_rate", KEY_DILATION},
    {"output_shape", KEY_OUTPUT_SIZE},
    {"output_size", KEY_OUTPUT_SIZE},
    {"group", KEY_GROUPS},
    {"has_bias", KEY_BIAS},
    {"use_bias", KEY_BIAS},
    {"negative_slope", KEY_ALPHA},
    {"batch_size", KEY_BATCH},
    {NULL, KEY_TOTAL},
};

void config_print_keys(FILE *out)
{
    for (const spelling *each = spec_spellings; each->help; each++)
        fprintf(out, "  %-14s %s\n", each->name, each->help);
    fputs("PyTorch's, Keras's, MindSpore's and ONNX's names for these work too.\n", out);
}
