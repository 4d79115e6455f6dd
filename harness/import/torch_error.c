/* What PyTorch prints when cuDNN fails: a snippet that repeats the call, and then its parameters.
 * People paste either, or both. */
#include "import/import.h"
#include "import/logged.h"

static const char SNIPPET[] = "data = torch.randn(", PARAMETERS[] = "ConvolutionParams";

static void read_steps(span text, logged_layer *layer)
{
    layer->pad = span_numbers_after(text, "padding");
    layer->stride = span_numbers_after(text, "stride");
    layer->dilation = span_numbers_after(text, "dilation");
    layer->groups = span_numbers_after(text, "groups").values[0];
}

static uint64_t read_snippet(span text, logged_layer *layer)
{
    span call = span_after(span_after(text, "torch.nn.Conv"), "d(");
    read_steps(call, layer);
    number_list sizes = span_numbers_after(call, "kernel_size"),
                channels = span_take_numbers(&call);
    layer->input = span_take_numbers(&text);
    if (channels.count == 2 && layer->groups > 0 && sizes.count <= SPATIAL_AXES) {
        layer->filter = (number_list){{channels.values[1], channels.values[0] / layer->groups}, 2};
        for (int i = 0; i < sizes.count; i++)
            layer->filter.values[layer->filter.count++] = sizes.values[i];
    }
    return logged_type(span_after(text, "dtype=torch."));
}

static uint64_t read_parameters(span text, logged_layer *layer)
{
    read_steps(text, layer);
    layer->input = span_numbers_after(span_after(text, "input:"), "dimA");
    layer->filter = span_numbers_after(span_after(text, "weight:"), "dimA");
    return logged_type(span_after(text, "CUDNN_DATA_"));
}

/* Either part may be empty. The snippet has no name for bf16, so the parameters come first. */
static void read_error(span snippet, span parameters, const char *place, layer_set *layers)
{
    bool has_snippet = snippet.at < snippet.end;
    logged_layer layer = {.directions = ALL_DIRECTIONS, .epilogue = has_snippet ? CONVRIG_BIAS : 0};
    uint64_t type = read_parameters(parameters, &layer);
    if (has_snippet && (!layer.filter.count || layer.filter.count != layer.input.count))
        type = read_snippet(snippet, &layer);
    layer.types[0] = layer.types[1] = layer.types[2] = type;
    layers_remark(layers, NOTED, "took all directions, since PyTorch does not say which failed",
                  place, 1);
    logged_layer_add(&layer, "", place, layers);
}

/* Up to the next part of either kind. */
static span part_at(span text)
{
    return span_before(span_before(text, PARAMETERS), SNIPPET);
}

static span take_part(span *rest, const char *start)
{
    if (strncmp(rest->at, start, strlen(start)) != 0)
        return (span){rest->at, rest->at};
    span part = part_at((span){rest->at + strlen(start), rest->end});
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
    return (strstr(text, SNIPPET) && strstr(text, "torch.nn.Conv")) ||
           (strstr(text, PARAMETERS) && strstr(text, "CUDNN_DATA_"));
}
