/* The calls of cuDNN's convolution functions in its API log. */
#include "import/import.h"
#include "import/logged.h"

#include <stdlib.h>

static const char CALL[] = " function cudnn";

typedef struct {
    const char *function;
    uint64_t direction;
    const char *tensors[3]; /* the parameters that describe x, w and y */
} call_kind;

static const call_kind kinds[] = {
    {"ConvolutionForward(", CONVRIG_FORWARD, {" xDesc:", " wDesc:", " yDesc:"}},
    {"ConvolutionBiasActivationForward(", CONVRIG_FORWARD, {" xDesc:", " wDesc:", " yDesc:"}},
    {"ConvolutionBackwardData(", CONVRIG_BACKWARD_DATA, {" dxDesc:", " wDesc:", " dyDesc:"}},
    {"ConvolutionBackwardFilter(", CONVRIG_BACKWARD_WEIGHTS, {" xDesc:", " dwDesc:", " dyDesc:"}},
    {NULL}};

/* Descriptors share the names of their fields, such as strideA and dataType. */
static span descriptor(span call, const char *name)
{
    return span_before(span_after(call, name), "Desc: ");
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

/* Returns the reason that convrig cannot express it, or NULL. */
static const char *read_epilogue(span call, uint64_t *epilogue)
{
    span function = descriptor(call, " activationDesc:");
    bool has_residual = strtod(span_text(value_of(call, " alpha2:")).text, NULL) != 0;
    *epilogue = CONVRIG_BIAS | (has_residual ? CONVRIG_RESIDUAL : 0);
    if (span_holds(function, "CUDNN_ACTIVATION_RELU"))
        *epilogue |= CONVRIG_RELU;
    else if (!span_holds(function, "CUDNN_ACTIVATION_IDENTITY"))
        return REASON_OTHER_ACTIVATION;
    return NULL;
}

static void read_call(span call, const call_kind *kind, const char *place, layer_set *layers)
{
    span convolution = descriptor(call, " convDesc:");
    logged_layer layer = {.input = numbers_of(descriptor(call, kind->tensors[0]), "dimA:"),
                          .filter = numbers_of(descriptor(call, kind->tensors[1]), "dimA:"),
                          .pad = numbers_of(convolution, "padA:"),
                          .stride = numbers_of(convolution, "strideA:"),
                          .dilation = numbers_of(convolution, "dilationA:"),
                          .groups = numbers_of(convolution, "groupCount:").values[0],
                          .directions = kind->direction,
                          .count = 1};
    const char *reason = NULL;
    for (int i = 0; i < 3; i++) {
        span type = value_of(descriptor(call, kind->tensors[i]), "dataType:");
        layer.types[i] = logged_type(span_after(type, "CUDNN_DATA_"));
        reason = type.at == type.end ? REASON_INCOMPLETE : reason;
    }
    if (!reason && strstr(kind->function, "Bias"))
        reason = read_epilogue(call, &layer.epilogue);
    if (reason) {
        layers_remark(layers, LEFT_OUT, reason, place, 1);
        return;
    }
    if (span_holds(convolution, "val=CUDNN_CONVOLUTION "))
        layers_remark(layers, NOTED, NOTE_UNFLIPPED, place, 1);
    logged_layer_add(&layer, "", place, layers);
}

void import_cudnn_log(const char *text, layer_set *layers)
{
    line_counter lines = {text, 1};
    for (span rest = span_of(text); span_skip_past(&rest, CALL);) {
        short_text place = line_counter_place(&lines, rest.at);
        const call_kind *kind = kinds;
        while (kind->function && strncmp(rest.at, kind->function, strlen(kind->function)) != 0)
            kind++;
        if (kind->function)
            read_call(span_before(rest, CALL), kind, place.text, layers);
        else if (strncmp(rest.at, "BackendExecute(", strlen("BackendExecute(")) == 0)
            layers_remark(layers, NOTED, "ignored the calls of cuDNN's graph API", place.text, 1);
    }
}

bool looks_like_cudnn_log(const char *text)
{
    return strstr(text, CALL) && strstr(text, "() called");
}
