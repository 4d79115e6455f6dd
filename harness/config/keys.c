/* The keys of a case: one table, from which parsing, sweeps and help follow. */
#include "config/spec.h"

#include <inttypes.h>

static bool read_shape(const reader *in, const node *at, const char *name, int fewest,
                       const char *const axes[4], spec_shape *shape)
{
    if (at->kind != NODE_LIST || at->length < fewest || at->length > 4)
        return node_fail(in, at,
                         "%s must be a list of 4 sizes, [%s, %s, %s, %s], or 3 for 1D, but is %s",
                         name, axes[0], axes[1], axes[2], axes[3], node_describe(at).text);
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
            continue; /* without the cost of a label */
        /* Keras's axes are not known until the whole case is. */
        short_text label =
            fewest < 3 ? text_short("size %d of %s", i + 1, name)
                       : text_short("the %s's %s", name, axes[i == 2 && at->length == 3 ? 3 : i]);
        if (!node_integer(in, item, label.text, INT64_MIN, INT64_MAX, size))
            return false;
        if (*size < 1 && !(batch_axis && *size == -1))
            return node_fail(in, item, "%s must be at least 1%s, but is %" PRId64 "%s", label.text,
                             batch_axis ? ", or -1 to take `batch`" : "", *size,
                             *size == -1 ? " (only N may be -1)" : "");
    }
    return true;
}

/* Spreads one number, or a list of 1, 2 or `count`, evenly over `count` values. */
static bool read_spread(const reader *in, const node *at, const char *name, int64_t least,
                        int64_t most, int count, int64_t *values)
{
    bool list = at->kind == NODE_LIST;
    int given = list ? at->length : 1;
    if (given != 1 && given != 2 && given != count)
        return node_fail(in, at, "%s must be a number%s, but is %s", name,
                         count == 4 ? ", [h, w] or [top, bottom, left, right]" : " or [h, w]",
                         node_describe(at).text);
    for (int i = 0; i < count; i++)
        if (!node_integer(in, list ? node_item(at, i * given / count) : at, name, least, most,
                          &values[i]))
            return false;
    return true;
}

static bool read_steps(const reader *in, const node *at, const char *name, int64_t steps[2])
{
    if (at->kind == NODE_LIST && at->length == 4)
        return node_fail(in, at,
                         "%s has four numbers, which are [1, h, w, 1] in TensorFlow but "
                         "[1, 1, h, w] in MindSpore; write [h, w]",
                         name);
    return read_spread(in, at, name, 1, CONFIG_LARGEST_STEP, 2, steps);
}

static bool read_name(const reader *in, const node *at, const char *name, case_values *into)
{
    (void)into; /* its source holds it */
    return node_string(in, at, name, &(const char *){NULL});
}

static bool read_input(const reader *in, const node *at, const char *name, case_values *into)
{
    int fewest = strcmp(name, "input_shape") == 0 ? 2 : 3;
    return read_shape(in, at, name, fewest, (const char *[]){"N", "C", "H", "W"}, &into->input);
}

static bool read_filter(const reader *in, const node *at, const char *name, case_values *into)
{
    return read_shape(in, at, name, 3, (const char *[]){"K", "C/groups", "R", "S"}, &into->filter);
}

static bool read_in_channels(const reader *in, const node *at, const char *name, case_values *into)
{
    return node_integer(in, at, name, 1, INT64_MAX, &into->in_channels);
}

static bool read_out_channels(const reader *in, const node *at, const char *name, case_values *into)
{
    return node_integer(in, at, name, 1, INT64_MAX, &into->out_channels);
}

static bool read_input_size(const reader *in, const node *at, const char *name, case_values *into)
{
    return read_spread(in, at, name, 1, INT64_MAX, 2, into->input_size);
}

static bool read_kernel_size(const reader *in, const node *at, const char *name, case_values *into)
{
    return read_spread(in, at, name, 1, INT64_MAX, 2, into->kernel_size);
}

static bool read_data_format(const reader *in, const node *at, const char *name, case_values *into)
{
    static const named_value formats[] = {{"channels_first", 0},
                                          {"channels_last", 1},
                                          {"NCHW", 0},
                                          {"NHWC", 1},
                                          {"NCW", 0},
                                          {"NWC", 1},
                                          {NULL, 0}};
    return node_word(in, at, name, formats, &into->channels_last);
}

static bool read_stride(const reader *in, const node *at, const char *name, case_values *into)
{
    return read_steps(in, at, name, into->stride);
}

static bool read_dilation(const reader *in, const node *at, const char *name, case_values *into)
{
    return read_steps(in, at, name, into->dilation);
}

static const named_value pad_modes[] = {
    {"pad", PAD_GIVEN}, {"notset", PAD_GIVEN},    {"valid", PAD_VALID},
    {"same", PAD_SAME}, {"same_upper", PAD_SAME}, {"same_lower", PAD_SAME_LOWER},
    {NULL, 0}};

static bool read_pad(const reader *in, const node *at, const char *name, case_values *into)
{
    memset(into->pad, 0, sizeof into->pad);
    into->padding = PAD_GIVEN;
    if (at->kind == NODE_TEXT && at->has_text && !strchr("+-.0123456789", *at->text))
        return node_word(in, at, "pad mode", pad_modes + 2, &into->padding);
    if (at->kind != NODE_MAPPING)
        return read_spread(in, at, name, 0, CONFIG_LARGEST_STEP, 4, into->pad);

    static const char *const sides[] = {"top", "bottom", "left", "right"};
    const node *values[4];
    if (!node_fields(in, at, name, sides, 4, values))
        return false;
    for (int i = 0; i < 4; i++)
        if (values[i] && !node_integer(in, values[i], name, 0, CONFIG_LARGEST_STEP, &into->pad[i]))
            return false;
    return true;
}

/* All the starts, then all the ends. */
static bool read_onnx_pads(const reader *in, const node *at, const char *name, case_values *into)
{
    if (at->kind != NODE_LIST || (at->length != 2 && at->length != 4))
        return node_fail(in, at,
                         "pads must be ONNX's [top, left, bottom, right], or [left, right] "
                         "for 1D, but is %s",
                         node_describe(at).text);
    into->padding = PAD_GIVEN;
    for (int i = 0; i < 4; i++)
        if (!node_integer(in, node_item(at, at->length == 2 ? i % 2 : i % 2 * 2 + i / 2), name, 0,
                          CONFIG_LARGEST_STEP, &into->pad[i]))
            return false;
    return true;
}

static bool read_pad_mode(const reader *in, const node *at, const char *name, case_values *into)
{
    return node_word(in, at, name, pad_modes, &into->pad_mode);
}

static bool read_pad_values(const reader *in, const node *at, const char *name, case_values *into)
{
    (void)into;
    return (at->has_text && strcasecmp(at->text, "zeros") == 0) ||
           node_fail(in, at, "convrig pads with zeros only, but %s is %s", name,
                     node_describe(at).text);
}

static bool read_groups(const reader *in, const node *at, const char *name, case_values *into)
{
    return node_integer(in, at, name, 1, INT64_MAX, &into->groups);
}

static bool read_bias(const reader *in, const node *at, const char *name, case_values *into)
{
    bool bias = false;
    bool ok = node_boolean(in, at, name, &bias);
    into->bias = bias ? CONVRIG_BIAS : 0;
    return ok;
}

static bool read_activation(const reader *in, const node *at, const char *name, case_values *into)
{
    into->activation = 0;
    return node_is_none(at) || node_word(in, at, name, activation_names, &into->activation);
}

static bool read_dtype(const reader *in, const node *at, const char *name, case_values *into)
{
    return node_words(in, at, name, dtype_names, &into->dtypes);
}

static bool read_output_dtype(const reader *in, const node *at, const char *name, case_values *into)
{
    return node_word(in, at, name, dtype_names, &into->output_dtype);
}

static bool read_direction(const reader *in, const node *at, const char *name, case_values *into)
{
    return node_words(in, at, name, direction_names, &into->directions);
}

static bool read_batch(const reader *in, const node *at, const char *name, case_values *into)
{
    return node_integer(in, at, name, 1, INT64_MAX, &into->batch);
}

static bool read_count(const reader *in, const node *at, const char *name, case_values *into)
{
    return node_integer(in, at, name, 1, INT64_MAX, &into->count);
}

const spelling spec_spellings[] = {
    {"name", KEY_NAME, read_name, "text (default: made of the shape)"},
    {"input", KEY_INPUT, read_input, "[N, C, H, W]; an N of -1 takes `batch`"},
    {"filter", KEY_FILTER, read_filter, "[K, C/groups, R, S]"},
    {"stride", KEY_STRIDE, read_stride, "a number or [h, w] (1)"},
    {"pad", KEY_PAD, read_pad,
     "a number, [h, w], [top, bottom, left, right], valid, same, same_lower (0)"},
    {"dilation", KEY_DILATION, read_dilation, "a number or [h, w] (1)"},
    {"groups", KEY_GROUPS, read_groups, "a number that divides C and K (1)"},
    {"bias", KEY_BIAS, read_bias, "true or false (false)"},
    {"activation", KEY_ACTIVATION, read_activation, "none or relu (none)"},
    {"dtype", KEY_DTYPE, read_dtype, "f32, f16, bf16, or a list (f32)"},
    {"output_dtype", KEY_OUTPUT_DTYPE, read_output_dtype, "f32 for 16-bit inputs (the dtype)"},
    {"direction", KEY_DIRECTION, read_direction,
     "forward, backward_data, backward_weights, or a list (forward)"},
    {"batch", KEY_BATCH, read_batch, "N, where the input has -1 (1)"},
    {"count", KEY_COUNT, read_count, "how often the network runs it; weights the totals (1)"},
    {"sweep", KEY_SWEEP, NULL, "{key: [values], ...}: one case for each combination"},

    {"fm_shape", KEY_INPUT, read_input, NULL},
    {"input_shape", KEY_INPUT, read_input, NULL},
    {"in_channels", KEY_IN_CHANNELS, read_in_channels, NULL},
    {"input_size", KEY_INPUT_SIZE, read_input_size, NULL},
    {"w_shape", KEY_FILTER, read_filter, NULL},
    {"filter_shape", KEY_FILTER, read_filter, NULL},
    {"out_channels", KEY_OUT_CHANNELS, read_out_channels, NULL},
    {"filters", KEY_OUT_CHANNELS, read_out_channels, NULL},
    {"kernel_size", KEY_KERNEL_SIZE, read_kernel_size, NULL},
    {"kernel_shape", KEY_KERNEL_SIZE, read_kernel_size, NULL},
    {"data_format", KEY_DATA_FORMAT, read_data_format, NULL},
    {"strides", KEY_STRIDE, read_stride, NULL},
    {"padding", KEY_PAD, read_pad, NULL},
    {"pads", KEY_PAD, read_onnx_pads, NULL},
    {"pad_mode", KEY_PAD_MODE, read_pad_mode, NULL},
    {"auto_pad", KEY_PAD_MODE, read_pad_mode, NULL},
    {"padding_mode", KEY_PAD_VALUES, read_pad_values, NULL},
    {"dilations", KEY_DILATION, read_dilation, NULL},
    {"dilation_rate", KEY_DILATION, read_dilation, NULL},
    {"group", KEY_GROUPS, read_groups, NULL},
    {"has_bias", KEY_BIAS, read_bias, NULL},
    {"use_bias", KEY_BIAS, read_bias, NULL},
    {"batch_size", KEY_BATCH, read_batch, NULL},
    {NULL, KEY_TOTAL, NULL, NULL},
};

void config_print_keys(FILE *out)
{
    for (const spelling *each = spec_spellings; each->help; each++)
        fprintf(out, "  %-13s %s\n", each->name, each->help);
    fputs("PyTorch's, Keras's, MindSpore's and ONNX's names for these work too.\n", out);
}
