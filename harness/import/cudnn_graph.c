/* A convolution and the pointwise operations that follow it, as a layer with an epilogue. */
#include "import/cudnn.h"

#include <float.h>
#include <math.h>

static const char REASON_FUSION[] = "fused operations that convrig lacks";

void graph_set_convolution(cudnn_graph *graph, const graph_convolution *convolution)
{
    graph->has_other_operations |= graph->convolution.direction != 0;
    graph->convolution = *convolution;
}

void graph_add_pointwise(cudnn_graph *graph, const graph_pointwise *operation)
{
    if (graph->pointwise_count < MOST_POINTWISE)
        graph->pointwise[graph->pointwise_count++] = *operation;
    else
        graph->has_other_operations = true;
}

void graph_chain_pointwise(cudnn_graph *graph, const char *mode, const graph_tensor *operand)
{
    int count = graph->pointwise_count;
    graph_pointwise next = PLAIN_POINTWISE;
    next.mode = text_short("%s", mode);
    next.x = next.y = count ? graph->pointwise[count - 1].y : graph->convolution.y;
    next.y.id = hash_text(next.x.id, mode);
    next.b = operand ? *operand : next.b;
    graph_add_pointwise(graph, &next);
}

/* 0 if convrig lacks it. */
static uint64_t activation_in(const graph_pointwise *operation, double *alpha)
{
    static const named_value plain[] = {{"SIGMOID_FWD", CONVRIG_SIGMOID},
                                        {"TANH_FWD", CONVRIG_TANH},
                                        {"SWISH_FWD", CONVRIG_SILU},
                                        {"GELU_FWD", CONVRIG_GELU},
                                        {"GELU_APPROX_TANH_FWD", CONVRIG_GELU_TANH},
                                        {NULL, 0}};
    if (strcmp(operation->mode.text, "RELU_FWD") != 0)
        return operation->swish_beta == 1 ? name_value(plain, operation->mode.text) : 0;
    if (operation->lower_clip != 0 || !(fabs(operation->slope) <= LARGEST_LOGGED_SLOPE))
        return 0;
    /* A limit that is not set prints as the largest float, in a few digits. */
    if (operation->upper_clip < FLT_MAX / 2)
        return operation->upper_clip == 6 && operation->slope == 0 ? CONVRIG_RELU6 : 0;
    *alpha = (float)operation->slope + 0.0f;
    return *alpha == 0 ? CONVRIG_RELU : CONVRIG_LEAKY_RELU;
}

/* A sum or a product with `operand`, or 0 if convrig lacks it. */
static uint64_t step_of(const char *mode, const number_list *operand, const logged_layer *layer)
{
    const number_list *output = &layer->stated_output;
    bool by_channel = operand->count > 0, whole = operand->count > 0;
    for (int i = 0; i < operand->count; i++) {
        int64_t size = operand->values[i];
        by_channel &= size == 1 || i == AXIS_CHANNEL;
        whole &= !output->count || size == output->values[i];
    }
    if (strcmp(mode, "MUL") == 0)
        return by_channel ? CONVRIG_SCALE : 0;
    return strcmp(mode, "ADD") != 0 ? 0 : by_channel ? CONVRIG_BIAS : whole ? CONVRIG_RESIDUAL : 0;
}

/* `result` is the tensor that the operation takes from the one before. */
static const char *apply(const graph_pointwise *operation, uint64_t result, logged_layer *layer)
{
    const graph_tensor *operand = operation->x.id == result ? &operation->b : &operation->x;
    bool adds_nothing = operation->ignores_b && operand == &operation->b &&
                        strcmp(operation->mode.text, "ADD") == 0;
    if (!operation->scales_x && (adds_nothing || strcmp(operation->mode.text, "IDENTITY") == 0))
        return NULL;
    uint64_t step = operand->id ? step_of(operation->mode.text, &operand->sizes, layer)
                                : activation_in(operation, &layer->alpha);
    if (!step || operation->scales_x)
        return step || operand->id ? REASON_FUSION : REASON_OTHER_ACTIVATION;
    return epilogue_append(&layer->epilogue, step) ? NULL : REASON_EPILOGUE_ORDER;
}

/* A graph lists its operations in any order, so this follows the tensors. */
static const char *read_epilogue(const cudnn_graph *graph, logged_layer *layer)
{
    const graph_tensor *result = &graph->convolution.y;
    const graph_pointwise *all = graph->pointwise, *end = all + graph->pointwise_count;
    if (graph->has_other_operations || (all < end && layer->directions != CONVRIG_FORWARD))
        return REASON_FUSION;
    for (int i = 0; i < graph->pointwise_count; i++) {
        const graph_pointwise *next = all;
        while (next < end && next->x.id != result->id && next->b.id != result->id)
            next++;
        const char *reason = next < end ? apply(next, result->id, layer) : REASON_FUSION;
        if (reason)
            return reason;
        result = &next->y;
    }
    layer->types[2] = result->type;
    return result->id && !result->is_virtual ? NULL : REASON_INCOMPLETE;
}

static logged_layer layer_of(const graph_convolution *given, int64_t calls)
{
    int64_t channels = given->x.sizes.values[AXIS_CHANNEL];
    int64_t per_group = given->w.sizes.values[AXIS_CHANNEL];
    return (logged_layer){.input = given->x.sizes,
                          .filter = given->w.sizes,
                          .stated_output = given->y.sizes,
                          .pad = given->pad,
                          .pad_after = given->pad_after,
                          .stride = given->stride,
                          .dilation = given->dilation,
                          .groups =
                              given->groups || per_group < 1 ? given->groups : channels / per_group,
                          .count = calls,
                          .directions = given->direction,
                          .types = {given->x.type, given->w.type, given->y.type},
                          .epilogue = (given->scales ? CONVRIG_SCALE : 0) |
                                      (given->accumulates ? CONVRIG_RESIDUAL : 0)};
}

void graph_add_layer(const cudnn_graph *graph, int64_t calls, const char *at, cudnn_reader *into)
{
    const graph_convolution *given = &graph->convolution;
    if (!given->direction)
        return;
    logged_layer layer = layer_of(given, calls);
    const char *reason = given->x.id && given->w.id && given->y.id ? read_epilogue(graph, &layer)
                                                                   : REASON_INCOMPLETE;
    if (!hash_map_is_new(&into->seen, logged_layer_hash(&layer, reason)) && !calls)
        return;
    short_text place = line_counter_place(&into->lines, at);
    if (reason) {
        layers_remark(into->layers, LEFT_OUT, reason, place.text, 1);
        return;
    }
    if (given->flips)
        layers_remark(into->layers, NOTED, NOTE_UNFLIPPED, place.text, 1);
    if (layer.epilogue && given->direction != CONVRIG_FORWARD)
        layers_remark(into->layers, NOTED, NOTE_PLAIN_GRADIENT, place.text, 1);
    logged_layer_add(&layer, "", place.text, into->layers);
}
