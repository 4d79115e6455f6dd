/* The problems that the options of one cutlass_profiler command describe. */
#include "import/cutlass.h"
#include "import/logged.h"

#include "base/numbers.h"

#include <stdlib.h>

static const char BLANKS[] = " \t\n\\\"'";

enum { MOST_PROBLEMS = 100000 };
enum { N, C, K, GROUPS, INPUT, FILTER = 7, OUTPUT = 10, PAD = 13, STRIDE = 16, DILATION = 19 };

/* With the profiler's defaults for Conv2d and Conv3d. An output of 0 follows from the rest. */
static const struct {
    const char *name, *alias;
    int64_t unset[2];
} sizes[] = {{"n", "input_n", {1, 1}},
             {"c", "input_c", {64, 32}},
             {"k", "filter_k", {64, 32}},
             {"g", "groups", {1, 1}},
             {"d", "input_d", {1, 8}},
             {"h", "input_h", {16, 14}},
             {"w", "input_w", {16, 14}},
             {"t", "filter_t", {1, 3}},
             {"r", "filter_r", {3, 3}},
             {"s", "filter_s", {3, 3}},
             {"z", "output_z", {0, 0}},
             {"p", "output_p", {0, 0}},
             {"q", "output_q", {0, 0}},
             {"pad_d", "pad::d", {0, 1}},
             {"pad_h", "pad::h", {1, 1}},
             {"pad_w", "pad::w", {1, 1}},
             {"stride_d", "stride::d", {1, 1}},
             {"stride_h", "stride::h", {1, 1}},
             {"stride_w", "stride::w", {1, 1}},
             {"dilation_d", "dilation::d", {1, 1}},
             {"dilation_h", "dilation::h", {1, 1}},
             {"dilation_w", "dilation::w", {1, 1}}};

typedef struct {
    span lists[COUNT_OF(sizes)];
    int64_t values[COUNT_OF(sizes)], problems;
    logged_layer layer;
    const char *place;
    layer_set *layers;
} command;

/* The value of --name=VALUE, or an empty span. */
static span option(span text, const char *name)
{
    span value = span_after(text, text_short("--%s=", name).text);
    return value.at < value.end && !strchr(" \t\r\n", *value.at) ? span_take_word(&value, BLANKS)
                                                                 : (span){value.at, value.at};
}

static number_list three_at(const int64_t *values)
{
    return (number_list){{values[0], values[1], values[2]}, SPATIAL_AXES};
}

static void add_problem(command *self)
{
    const int64_t *v = self->values;
    logged_layer *layer = &self->layer;
    layer->groups = v[GROUPS];
    layer->input = (number_list){{v[N], v[C], v[INPUT], v[INPUT + 1], v[INPUT + 2]}, TENSOR_AXES};
    layer->filter = (number_list){
        {v[K], v[C] / max64(v[GROUPS], 1), v[FILTER], v[FILTER + 1], v[FILTER + 2]}, TENSOR_AXES};
    layer->output = three_at(v + OUTPUT);
    layer->pad = three_at(v + PAD);
    layer->stride = three_at(v + STRIDE);
    layer->dilation = three_at(v + DILATION);
    logged_layer_add(layer, "", self->place, self->layers);
}

/* "8", or "8:64:8" for a first, a last and a step. */
static bool read_range(span item, int64_t range[3])
{
    int count = 0;
    for (span word; span_next_word(&item, ":", &word); count++)
        if (count == 3 || !text_to_integer(span_text(word).text, &range[count]) ||
            range[count] < 0 || range[count] > INT32_MAX)
            return false;
    range[1] = count > 1 ? range[1] : range[0];
    range[2] = count > 2 ? range[2] : 1;
    return count > 0 && range[1] >= range[0] && range[2] > 0;
}

/* Every combination of the lists from this one on. */
static bool multiply(command *self, size_t which, error *err)
{
    if (which == COUNT_OF(sizes)) {
        add_problem(self);
        return ++self->problems <= MOST_PROBLEMS ||
               error_fail(err, "the lists make more than %d problems, which is the limit",
                          MOST_PROBLEMS);
    }
    span list = self->lists[which];
    if (list.at == list.end)
        return multiply(self, which + 1, err);
    for (span item; span_next_word(&list, ",", &item);) {
        int64_t range[3] = {0};
        if (!read_range(item, range))
            return error_fail(err, "--%s must be whole numbers or FIRST:LAST:STEP, but has '%s'",
                              sizes[which].name, span_text(item).text);
        for (self->values[which] = range[0]; self->values[which] <= range[1];
             self->values[which] += range[2])
            if (!multiply(self, which + 1, err))
                return false;
    }
    return true;
}

static uint64_t directions_in(span text)
{
    return (span_holds(text, "fprop") ? CONVRIG_FORWARD : 0) |
           (span_holds(text, "dgrad") ? CONVRIG_BACKWARD_DATA : 0) |
           (span_holds(text, "wgrad") ? CONVRIG_BACKWARD_WEIGHTS : 0);
}

/* A kernel's name has the input's type after the direction, unless the instruction implies it, as
 * in cutlass_tensorop_s16816fprop_optimized_f16_128x128 and cutlass_tensorop_h1688fprop_optimized.
 */
static span input_type_in(span kernel)
{
    bool follows_direction = false;
    for (span word; span_next_word(&kernel, "_*,", &word);) {
        if (directions_in(word) && *word.at == 'h')
            return span_of("f16");
        if (follows_direction && (logged_type(word) || span_is(word, "s4") || span_is(word, "u4")))
            return word;
        follows_direction |= directions_in(word) != 0;
    }
    return kernel;
}

static void read_types(span text, command *self)
{
    span x = option(text, "Activation"), w = option(text, "Filter"), y = option(text, "Output");
    x = x.at < x.end ? x : input_type_in(option(text, "kernels"));
    uint64_t *types = self->layer.types;
    types[0] = x.at < x.end ? logged_type(x) : CONVRIG_F32;
    types[1] = w.at < w.end ? logged_type(w) : types[0] == CONVRIG_U8 ? CONVRIG_S8 : types[0];
    types[2] = y.at < y.end ? logged_type(y) : types[0] ? output_type_of(types[0]) : 0;
    if (x.at == x.end)
        layers_remark(self->layers, NOTED, "took f32 for the commands with no --Activation",
                      self->place, 1);
    if (span_holds(x, ",") || span_holds(w, ",") || span_holds(y, ","))
        layers_remark(self->layers, NOTED, "took the first of each list of types", self->place, 1);
}

static double factor_of(span text, const char *name, double unset)
{
    span value = option(text, name);
    value = value.at < value.end ? value : option(text, text_short("epilogue::%s", name).text);
    return value.at < value.end ? strtod(span_text(value).text, NULL) : unset;
}

static void read_factors(span text, command *self)
{
    if (factor_of(text, "alpha", 1) != 1)
        self->layer.epilogue |= CONVRIG_SCALE;
    if (factor_of(text, "beta", 0) != 0)
        self->layer.epilogue |= CONVRIG_RESIDUAL;
    if (span_holds(option(text, "alpha"), ",") || span_holds(option(text, "beta"), ","))
        layers_remark(self->layers, NOTED, "took the first of each list of factors", self->place,
                      1);
    if (self->layer.epilogue && self->layer.directions != CONVRIG_FORWARD)
        layers_remark(self->layers, NOTED, NOTE_PLAIN_GRADIENT, self->place, 1);
}

static bool names_3d(span text)
{
    span kernels = option(text, "kernels");
    return strcasestr(span_text(option(text, "operation")).text, "3d") ||
           span_holds(text, "--d=") || span_holds(kernels, "3d") || span_holds(kernels, "ndhwc");
}

bool cutlass_read_options(span text, span printed, const char *place, layer_set *layers, error *err)
{
    command self = {.place = place, .layers = layers};
    short_text operation = span_text(option(text, "operation"));
    span kind = option(text, "conv_kind");
    uint64_t directions = directions_in(kind);
    if (!directions && kind.at < kind.end)
        return error_fail(err, "--conv_kind must be fprop, dgrad or wgrad, but is '%s'",
                          span_text(kind).text);
    directions = directions ? directions : directions_in(option(text, "kernels"));
    if (!directions && !strcasestr(operation.text, "conv")) {
        layers_remark(layers, LEFT_OUT, "not a convolution", place, 1);
        return true;
    }
    self.layer.directions = directions ? directions : ALL_DIRECTIONS;
    bool is_3d = names_3d(text);
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        span list = option(text, sizes[i].name);
        self.lists[i] = list.at < list.end ? list : option(text, sizes[i].alias);
        self.values[i] = sizes[i].unset[is_3d];
        span again = option((span){list.end, text.end}, sizes[i].name);
        if (again.at < again.end)
            layers_remark(layers, NOTED, "took the first of the options that are given twice",
                          text_short("--%s in %s", sizes[i].name, place).text, 1);
    }
    read_types(printed.at == printed.end || span_holds(text, "--Activation=") ? text : printed,
               &self);
    if (strcmp(span_text(option(text, "conv_mode")).text, "conv") == 0)
        layers_remark(layers, NOTED, NOTE_UNFLIPPED, place, 1);
    read_factors(text, &self);
    return multiply(&self, 0, err);
}

bool cutlass_is_size(span name)
{
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        if (span_is(name, sizes[i].name) || span_is(name, sizes[i].alias))
            return true;
    return false;
}
