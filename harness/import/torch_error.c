/* What PyTorch prints when cuDNN fails: a snippet that repeats the call, and then its parameters.
 * People paste either, or both, and some edit the snippet. */
#include "import/import.h"
#include "import/logged.h"

#include "base/numbers.h"

#include <ctype.h>

static const char SNIPPET[] = "data = torch.randn(", MODULE[] = "nn.Conv",
                  PARAMETERS[] = "ConvolutionParams";

/* In the order of the module's positional arguments. */
enum { IN, OUT, KERNEL, STRIDE, PADDING, DILATION, GROUPS, BIAS, ARGUMENT_COUNT };

/* Returns whether the call is whole, and has no argument but these. */
static bool read_arguments(span call, number_list *values)
{
    static const named_value names[] = {
        {"in_channels", IN + 1}, {"out_channels", OUT + 1}, {"kernel_size", KERNEL + 1},
        {"stride", STRIDE + 1},  {"padding", PADDING + 1},  {"dilation", DILATION + 1},
        {"groups", GROUPS + 1},  {"bias", BIAS + 1},        {NULL, 0}};
    for (int position = 0; position < ARGUMENT_COUNT; position++) {
        span_skip(&call, " \t\n,");
        if (span_starts_with(call, ")"))
            return true;
        int which = position;
        if (call.at < call.end && islower((unsigned char)*call.at))
            which = (int)name_value(names, span_text(span_take_word(&call, " =")).text) - 1;
        span_skip(&call, " =");
        if (which < 0)
            return false;
        if (span_starts_with(call, "[") || span_starts_with(call, "(")) {
            values[which] = span_take_numbers(&call);
        } else {
            span word = span_take_word(&call, " \t\n,)");
            values[which] = which == BIAS
                                ? (number_list){{!span_is(word, "False") && !span_is(word, "0")}, 1}
                                : span_take_numbers(&word);
        }
        if (!values[which].count)
            return false;
    }
    span_skip(&call, " \t\n,");
    return span_starts_with(call, ")");
}

static number_list for_each_axis(number_list list)
{
    int64_t first = list.values[0];
    return list.count == 1 ? (number_list){{first, first, first}, SPATIAL_AXES} : list;
}

static uint64_t type_in_snippet(span text)
{
    span data = span_before(text, MODULE);
    /* PyTorch has no word here for bf16, the only other type that it gives cuDNN. */
    if (span_holds(data, "dtype=torch.unsupported"))
        return CONVRIG_BF16;
    if (span_holds(data, "dtype=torch."))
        return logged_type(span_after(data, "dtype=torch."));
    return span_holds(text, ".half()")       ? CONVRIG_F16
           : span_holds(text, ".bfloat16()") ? CONVRIG_BF16
           : span_holds(text, ".double()")   ? 0
                                             : CONVRIG_F32;
}

/* The layer has no filter if the snippet is not understood. */
static logged_layer read_snippet(span text)
{
    const number_list one = {{1}, 1}, zero = {{0}, 1};
    number_list given[ARGUMENT_COUNT] = {
        [STRIDE] = one, [PADDING] = zero, [DILATION] = one, [GROUPS] = one, [BIAS] = one};
    span call = span_after(text, MODULE);
    bool whole = call.end - call.at > 2 && isdigit((unsigned char)*call.at) &&
                 read_arguments(span_after(call, "d("), given);
    logged_layer layer = {.pad = for_each_axis(given[PADDING]),
                          .stride = for_each_axis(given[STRIDE]),
                          .dilation = for_each_axis(given[DILATION]),
                          .groups = given[GROUPS].values[0],
                          .types = {type_in_snippet(text)},
                          .epilogue = given[BIAS].values[0] ? CONVRIG_BIAS : 0};
    layer.input = span_take_numbers(&text);
    number_list kernel = for_each_axis(given[KERNEL]);
    int axes = whole ? *call.at - '0' : 0;
    if (axes < 1 || axes > SPATIAL_AXES || kernel.count < axes || layer.groups < 1)
        return layer;
    layer.filter = (number_list){{given[OUT].values[0], given[IN].values[0] / layer.groups}, 2};
    for (int i = 0; i < axes; i++)
        layer.filter.values[layer.filter.count++] = kernel.values[i];
    return layer;
}

static logged_layer read_parameters(span text)
{
    return (logged_layer){.input = span_numbers_after(span_after(text, "input:"), "dimA"),
                          .filter = span_numbers_after(span_after(text, "weight:"), "dimA"),
                          .stated_output = span_numbers_after(span_after(text, "output:"), "dimA"),
                          .pad = span_numbers_after(text, "padding"),
                          .stride = span_numbers_after(text, "stride"),
                          .dilation = span_numbers_after(text, "dilation"),
                          .groups = span_numbers_after(text, "groups").values[0],
                          .types = {logged_type(span_after(text, "CUDNN_DATA_"))}};
}

/* Some messages end with the algorithm of the call that failed. */
static uint64_t failed_direction(span parameters)
{
    return span_holds(parameters, "Forward algorithm:")           ? CONVRIG_FORWARD
           : span_holds(parameters, "Backward data algorithm:")   ? CONVRIG_BACKWARD_DATA
           : span_holds(parameters, "Backward filter algorithm:") ? CONVRIG_BACKWARD_WEIGHTS
                                                                  : 0;
}

static bool is_whole(const logged_layer *layer)
{
    return layer->filter.count && layer->filter.count == layer->input.count;
}

static bool starts_alike(const number_list *a, const number_list *b, int count)
{
    return memcmp(a->values, b->values, (size_t)count * sizeof *a->values) == 0;
}

static bool have_one_shape(const logged_layer *a, const logged_layer *b)
{
    int axes = (int)max64(a->input.count - AXIS_DEPTH, 0);
    return starts_alike(&a->input, &b->input, MOST_NUMBERS) &&
           starts_alike(&a->filter, &b->filter, MOST_NUMBERS) &&
           starts_alike(&a->pad, &b->pad, axes) && starts_alike(&a->stride, &b->stride, axes) &&
           starts_alike(&a->dilation, &b->dilation, axes);
}

static void add_layer(logged_layer layer, bool has_snippet, span parameters, const char *place,
                      layer_set *layers)
{
    layer.types[1] = layer.types[2] = layer.types[0];
    uint64_t failed = failed_direction(parameters);
    layer.directions = failed && !has_snippet ? failed : ALL_DIRECTIONS;
    if (!failed && is_whole(&layer))
        layers_remark(layers, NOTED, "took all directions, since PyTorch does not say which failed",
                      place, 1);
    else if (failed && has_snippet)
        layers_remark(layers, NOTED,
                      text_short("took all directions, as the snippet does, though it was %s that "
                                 "failed",
                                 name_of(direction_names, failed))
                          .text,
                      place, 1);
    logged_layer_add(&layer, "", place, layers);
}

/* Either part may be empty. They are of two errors, or one was edited, if their shapes differ. */
static void read_error(span snippet, span parameters, const char *place, layer_set *layers)
{
    bool has_snippet = snippet.at < snippet.end;
    logged_layer layer = read_parameters(parameters), repeated = read_snippet(snippet);
    if (is_whole(&layer) && is_whole(&repeated) && !have_one_shape(&layer, &repeated)) {
        add_layer(repeated, true, span_of(""), place, layers);
        has_snippet = false;
    }
    if (has_snippet && !is_whole(&layer))
        layer = repeated;
    layer.epilogue = has_snippet ? repeated.epilogue : 0;
    add_layer(layer, has_snippet, parameters, place, layers);
    if (span_holds(span_after(snippet, MODULE), MODULE))
        layers_remark(layers, NOTED, "ignored the modules after a snippet's first", place, 1);
}

/* Up to the next part of either kind. */
static span part_at(span text)
{
    return span_before(span_before(text, PARAMETERS), SNIPPET);
}

static span take_part(span *rest, const char *start)
{
    if (!span_skip_prefix(rest, start))
        return (span){rest->at, rest->at};
    span part = part_at(*rest);
    rest->at = part.end;
    return part;
}

void import_torch_error(const char *text, layer_set *layers)
{
    line_counter lines = {text, 1};
    span rest = span_of(text);
    for (rest.at = part_at(rest).end; rest.at < rest.end;) {
        short_text place = line_counter_place(&lines, rest.at);
        span snippet = take_part(&rest, SNIPPET);
        read_error(snippet, take_part(&rest, PARAMETERS), place.text, layers);
    }
}

bool looks_like_torch_error(const char *text)
{
    return (strstr(text, SNIPPET) && strstr(text, MODULE)) ||
           (strstr(text, PARAMETERS) && strstr(text, "CUDNN_DATA_"));
}
