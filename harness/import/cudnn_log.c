/* cuDNN's API log: the calls of the convolution functions, and the graphs of the backend API. */
#include "import/cudnn.h"
#include "import/import.h"

#include <math.h>
#include <stdlib.h>

static const char CALL[] = " function cudnn", OPERATION[] = "type=CUDNN_BACKEND_OPERATION_";

typedef struct {
    const char *function, *operation;
    uint64_t direction;
    /* The parameters that describe x, w and y. Searches for an algorithm have other names. */
    const char *tensors[3], *searched[3];
} convolution_kind;

static const convolution_kind kinds[] = {{"Forward",
                                          "CONVOLUTION_FORWARD_",
                                          CONVRIG_FORWARD,
                                          {" xDesc:", " wDesc:", " yDesc:"},
                                          {" srcDesc:", " filterDesc:", " destDesc:"}},
                                         {"BackwardData",
                                          "CONVOLUTION_BACKWARD_DATA_",
                                          CONVRIG_BACKWARD_DATA,
                                          {" dxDesc:", " wDesc:", " dyDesc:"},
                                          {" gradDesc:", " filterDesc:", " diffDesc:"}},
                                         {"BackwardFilter",
                                          "CONVOLUTION_BACKWARD_FILTER_",
                                          CONVRIG_BACKWARD_WEIGHTS,
                                          {" xDesc:", " dwDesc:", " dyDesc:"},
                                          {" srcDesc:", " gradDesc:", " diffDesc:"}},
                                         {NULL}};

/* Descriptors share the names of their fields, such as strideA and dataType. */
static span descriptor(span within, const char *name)
{
    return span_before(span_after(within, name), "Desc: ");
}

static span value_of(span within, const char *field)
{
    return span_after(span_before(span_after(within, field), "\n"), "val=");
}

static number_list numbers_of(span within, const char *field)
{
    span value = value_of(within, field);
    return span_holds(value, ";") ? span_take_numbers(&value) : (number_list){0};
}

static double real_of(span within, const char *field, double unset)
{
    span value = value_of(within, field);
    return span_holds(value, ";") ? strtod(span_text(value).text, NULL) : unset;
}

static graph_tensor tensor_of(span within, const char *name)
{
    span fields = descriptor(within, name), type = value_of(fields, "type=cudnnDataType_t");
    graph_tensor found = {.sizes = numbers_of(fields, "dimA:"),
                          .type = logged_type(span_after(type, "CUDNN_DATA_")),
                          .is_virtual = span_starts_with(value_of(fields, "isVirtual:"), "true")};
    span id =
        span_holds(fields, " uid:") ? span_before(value_of(fields, " uid:"), ";") : span_of(name);
    found.id = found.sizes.count && type.at < type.end ? hash_text(1, span_text(id).text) : 0;
    return found;
}

static graph_convolution read_convolution(span text, const convolution_kind *kind)
{
    span window = descriptor(text, " convDesc:");
    const char *const *names = span_holds(text, kind->searched[0]) ? kind->searched : kind->tensors;
    return (graph_convolution){
        .direction = kind->direction,
        .x = tensor_of(text, names[0]),
        .w = tensor_of(text, names[1]),
        .y = tensor_of(text, names[2]),
        .pad = numbers_of(window, span_holds(window, " padA:") ? " padA:" : "lowerPadA:"),
        .pad_after = numbers_of(window, "upperPadA:"),
        .stride = numbers_of(window, "strideA:"),
        .dilation = numbers_of(window, "dilationA:"),
        .groups = numbers_of(window, "groupCount:").values[0],
        .flips = span_holds(window, "val=CUDNN_CONVOLUTION "),
        .scales = real_of(text, " alpha:", 1) != 1 || real_of(text, " alpha1:", 1) != 1,
        .accumulates = real_of(text, " beta:", 0) != 0 || real_of(text, " alpha2:", 0) != 0};
}

static short_text word_after(span text, const char *start)
{
    text = span_after(text, start);
    return span_text(span_take_word(&text, " ;\n"));
}

static void read_bias_and_activation(span call, cudnn_graph *graph)
{
    const graph_tensor bias = {.sizes = {{1}, 1}, .id = 1};
    short_text mode = word_after(descriptor(call, " activationDesc:"), "val=CUDNN_ACTIVATION_");
    graph_chain_pointwise(graph, "ADD", &bias);
    if (strcmp(mode.text, "IDENTITY") != 0)
        graph_chain_pointwise(graph, text_short("%s_FWD", mode.text).text, NULL);
}

/* A search for an algorithm or a workspace shows that the layer exists, but is no call of it. */
static void read_function(span name, span call, cudnn_reader *into)
{
    const convolution_kind *kind = kinds;
    while (kind->function && !span_holds(name, kind->function))
        kind++;
    bool runs = span_starts_with(name, "Convolution");
    /* Errors and results come in records of their own, under the function's name. */
    bool is_report = span_holds(call, "CUDNN_STATUS_") && !span_holds(call, "Desc: ");
    if (!kind->function || is_report || !(runs || span_holds(call, " convDesc:")))
        return;
    cudnn_graph graph = {.convolution = read_convolution(call, kind)};
    if (span_holds(name, "BiasActivation"))
        read_bias_and_activation(call, &graph);
    graph_add_layer(&graph, runs, name.at, into);
}

static graph_pointwise read_pointwise(span text)
{
    return (graph_pointwise){.mode = word_after(text, "val=CUDNN_POINTWISE_"),
                             .x = tensor_of(text, " xDesc:"),
                             .b = tensor_of(text, " bDesc:"),
                             .y = tensor_of(text, " yDesc:"),
                             .scales_x = real_of(text, " alpha1:", 1) != 1,
                             .ignores_b = real_of(text, " alpha2:", 1) == 0,
                             .lower_clip = real_of(text, "LowerClip:", 0),
                             .upper_clip = real_of(text, "UpperClip:", INFINITY),
                             .slope = real_of(text, "LowerClipSlope:", 0),
                             .swish_beta = real_of(text, "wishBeta:", 1)};
}

static cudnn_graph read_graph(span rest)
{
    cudnn_graph graph = {0};
    while (span_skip_past(&rest, OPERATION)) {
        span text = span_before(rest, OPERATION);
        /* One that has only its address is printed in full elsewhere. */
        if (span_holds(span_before(text, "\n"), "; val="))
            continue;
        const convolution_kind *kind = kinds;
        while (kind->operation && !span_starts_with(text, kind->operation))
            kind++;
        if (kind->operation) {
            graph_convolution convolution = read_convolution(text, kind);
            graph_set_convolution(&graph, &convolution);
        } else if (span_starts_with(text, "POINTWISE_")) {
            graph_pointwise pointwise = read_pointwise(text);
            graph_add_pointwise(&graph, &pointwise);
        } else {
            graph.has_other_operations = true;
        }
    }
    return graph;
}

/* Each record prints its descriptors in full. Those that set attributes have unfinished ones, and
 * an operation with a virtual tensor is only a part of a graph that is still to come. */
static void read_backend_call(span name, span call, cudnn_reader *into)
{
    bool runs = span_is(name, "BackendExecute");
    if (runs && !span_holds(call, OPERATION) && !span_holds(call, "CUDNN_STATUS_"))
        layers_remark(into->layers, NOTED, "did not count the executions that name no operation",
                      line_counter_place(&into->lines, name.at).text, 1);
    bool is_part =
        span_holds(name, "Attribute") || span_holds(call, "isVirtual: type=bool; val=true");
    if (is_part && !span_holds(call, "OPERATIONGRAPH_DESCRIPTOR:"))
        return;
    cudnn_graph graph = read_graph(call);
    graph_add_layer(&graph, runs, name.at, into);
}

void import_cudnn_log(const char *text, layer_set *layers)
{
    const line_counter first_line = {text, 1};
    cudnn_reader into = {layers, first_line};
    span rest = span_of(text);
    /* An excerpt may start within a record. */
    const span start = span_before(rest, CALL);
    if (span_holds(start, " convDesc: type=") && !span_holds(start, OPERATION))
        layers_remark(layers, LEFT_OUT, REASON_INCOMPLETE, "the start of the log", 1);
    read_backend_call((span){text, text}, start, &into);
    while (span_skip_past(&rest, CALL)) {
        span call = span_before(rest, CALL), name = span_before(call, "(");
        if (span_starts_with(name, "Backend"))
            read_backend_call(name, call, &into);
        else if (span_holds(name, "Convolution"))
            read_function(name, call, &into);
        else if (span_is(name, "AddTensor"))
            layers_remark(layers, NOTED, "took no bias from the calls that add it separately",
                          "cudnnAddTensor", 1);
    }
    into.lines = first_line;
    if (!cudnn_read_json(span_of(text), &into))
        cudnn_read_frontend(span_of(text), &into);
    hash_map_free(&into.seen);
}

bool looks_like_cudnn_log(const char *text)
{
    return (strstr(text, CALL) && strstr(text, "() called")) || strstr(text, OPERATION) ||
           strstr(text, " convDesc: type=cudnn") ||
           strstr(text, "CUDNN_BACKEND_CONVOLUTION_DESCRIPTOR :") ||
           strstr(text, "\"cudnn_frontend_version\"");
}
