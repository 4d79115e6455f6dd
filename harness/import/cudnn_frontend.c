/* cudnn-frontend's log of the descriptors that it builds, as PyTorch has it write one. It does not
 * say which tensor has which role, but PyTorch and TensorFlow make their ids of letters. */
#include "import/cudnn.h"

static const char DESCRIPTOR[] = "CUDNN_BACKEND_", ROLES[] = "xwyzb";

enum { X, W, Y, RESIDUAL, BIAS, ROLE_COUNT };

/* What was built since the last graph. */
typedef struct {
    graph_tensor tensors[ROLE_COUNT];
    graph_convolution convolution;
} parts;

static void read_tensor(span text, parts *into)
{
    int64_t id = span_numbers_after(text, "Id:").values[0];
    span type = span_after(text, "Datatype:");
    type = span_take_word(&type, " [\"]\n");
    span_skip_prefix(&type, "CUDNN_DATA_");
    for (int i = 0; i < ROLE_COUNT; i++)
        if (id == ROLES[i])
            into->tensors[i] = (graph_tensor){span_numbers_after(text, " Dim "), logged_type(type),
                                              (uint64_t)id, false};
}

static graph_convolution read_window(span text)
{
    span mode = span_before(span_after(text, "Mode:"), "Num");
    return (graph_convolution){.pad = span_numbers_after(text, "PadLower"),
                               .pad_after = span_numbers_after(text, "PadUpper"),
                               .stride = span_numbers_after(text, "Stride"),
                               .dilation = span_numbers_after(text, "Dilation"),
                               .flips = span_holds(mode, "CONVOLUTION")};
}

/* The tag names the operations, as in ConvFwd_ADD_ADD_RELU_FWD_ or ConvFwd_Add_Add_ReluFwd_. */
static cudnn_graph read_graph(span tag, const parts *given)
{
    static const named_value directions[] = {{"ConvFwd", CONVRIG_FORWARD},
                                             {"ConvBwdData", CONVRIG_BACKWARD_DATA},
                                             {"ConvBwdFilter", CONVRIG_BACKWARD_WEIGHTS},
                                             {NULL, 0}};
    cudnn_graph graph = {.convolution = given->convolution};
    graph.convolution.x = given->tensors[X];
    graph.convolution.w = given->tensors[W];
    graph.convolution.y = given->tensors[Y];
    int operand = given->tensors[RESIDUAL].id ? RESIDUAL : BIAS;
    for (span each; span_next_word(&tag, "_", &each);) {
        short_text word = span_text(each);
        if (name_value(directions, word.text)) {
            graph.convolution.direction = name_value(directions, word.text);
        } else if (strcasecmp(word.text, "ADD") == 0 && operand < ROLE_COUNT) {
            graph_chain_pointwise(&graph, "ADD", &given->tensors[operand++]);
        } else if (strcmp(word.text, "RELU") == 0 || strcmp(word.text, "ReluFwd") == 0) {
            graph_chain_pointwise(&graph, "RELU_FWD", NULL);
        } else if (strcmp(word.text, "FWD") != 0) {
            graph.has_other_operations = true;
        }
    }
    return graph;
}

void cudnn_read_frontend(span rest, cudnn_reader *into)
{
    parts built = {0};
    while (span_skip_past(&rest, DESCRIPTOR)) {
        span text = span_before(rest, DESCRIPTOR);
        if (span_starts_with(text, "TENSOR_DESCRIPTOR :")) {
            read_tensor(text, &built);
        } else if (span_starts_with(text, "CONVOLUTION_DESCRIPTOR :")) {
            built.convolution = read_window(text);
        } else if (span_starts_with(text, "OPERATIONGRAPH_DESCRIPTOR has")) {
            span tag = span_after(text, "Tag:");
            cudnn_graph graph = read_graph(span_take_word(&tag, " \n"), &built);
            graph_add_layer(&graph, 0, text.at, into);
            if (graph.convolution.direction && built.tensors[RESIDUAL].id)
                layers_remark(into->layers, NOTED, "kept the residual, whose factor is not logged",
                              line_counter_place(&into->lines, text.at).text, 1);
            built = (parts){0};
        }
    }
    if (built.convolution.pad.count)
        layers_remark(into->layers, LEFT_OUT, REASON_INCOMPLETE, "the end of the log", 1);
}
