#include "import/logged.h"

#include "base/numbers.h"

const char REASON_INCOMPLETE[] = "cut off, or not in the usual form",
           REASON_MISFIT[] = "sizes that do not fit",
           NOTE_UNFLIPPED[] = "took a cross-correlation for a convolution that flips its filter",
           NOTE_PLAIN_GRADIENT[] = "took 1 for a gradient's alpha, and 0 for its beta";

uint64_t logged_type(span name)
{
    static const named_value words[] = {{"f32", CONVRIG_F32},       {"float", CONVRIG_F32},
                                        {"float32", CONVRIG_F32},   {"tf32", CONVRIG_F32},
                                        {"f16", CONVRIG_F16},       {"half", CONVRIG_F16},
                                        {"float16", CONVRIG_F16},   {"bf16", CONVRIG_BF16},
                                        {"bfloat16", CONVRIG_BF16}, {"s8", CONVRIG_S8},
                                        {"int8", CONVRIG_S8},       {"u8", CONVRIG_U8},
                                        {"uint8", CONVRIG_U8},      {"s32", CONVRIG_S32},
                                        {"int32", CONVRIG_S32},     {"fe4m3", CONVRIG_E4M3},
                                        {"fp8_e4m3", CONVRIG_E4M3}, {"fe5m2", CONVRIG_E5M2},
                                        {"fp8_e5m2", CONVRIG_E5M2}, {NULL, 0}};
    short_text word = span_text(span_take_word(&name, " \t\r\n,;:()\\"));
    return name_value(words, word.text);
}

void logged_fit_output(conv_axis *axis, int64_t output)
{
    int64_t least = (output - 1) * axis->stride + axis_reach(axis) - axis->input - axis->pad_before;
    bool may_be_even = axis->pad_before >= least && axis->pad_before < least + axis->stride;
    axis->pad_after = may_be_even             ? axis->pad_before
                      : least > -axis->stride ? max64(least, 0)
                                              : least;
}

uint64_t logged_layer_hash(const logged_layer *layer, const char *reason)
{
    const number_list *lists[] = {&layer->input,     &layer->filter,       &layer->pad,
                                  &layer->pad_after, &layer->stride,       &layer->dilation,
                                  &layer->output,    &layer->stated_output};
    uint64_t hash = hash_text(layer->directions | layer->epilogue, reason ? reason : "");
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        hash = hash_bytes(hash, lists[i]->values, sizeof lists[i]->values);
    hash = hash_bytes(hash, layer->types, sizeof layer->types);
    return hash_bytes(hash, &layer->alpha, sizeof layer->alpha);
}

static bool is_positive(const number_list *list, int count)
{
    for (int i = 0; i < count; i++)
        if (i >= list->count || list->values[i] < 1)
            return false;
    return true;
}

/* Returns the reason that there is no such problem, or NULL. */
static const char *read_shape(const logged_layer *given, conv_problem *problem)
{
    int axes = given->input.count - AXIS_DEPTH;
    if (axes > SPATIAL_AXES)
        return "more than three spatial axes";
    if (axes < 1 || given->filter.count != given->input.count || given->pad.count < axes ||
        (given->pad_after.count && given->pad_after.count < axes) ||
        !is_positive(&given->input, given->input.count) ||
        !is_positive(&given->filter, given->filter.count) || !is_positive(&given->stride, axes) ||
        !is_positive(&given->dilation, axes) || given->groups < 1)
        return REASON_INCOMPLETE;
    *problem = (conv_problem){.n = given->input.values[AXIS_OUTER],
                              .c = given->input.values[AXIS_CHANNEL],
                              .k = given->filter.values[AXIS_OUTER],
                              .groups = given->groups,
                              .axes = {UNIT_AXIS, UNIT_AXIS, UNIT_AXIS}};
    if (problem->c != given->filter.values[AXIS_CHANNEL] * given->groups)
        return "a filter whose channels are not the input's";
    for (int i = 0; i < axes; i++) {
        conv_axis *axis = &problem->axes[SPATIAL_AXES - axes + i];
        *axis = (conv_axis){
            .input = given->input.values[AXIS_DEPTH + i],
            .filter = given->filter.values[AXIS_DEPTH + i],
            .stride = given->stride.values[i],
            .dilation = given->dilation.values[i],
            .pad_before = given->pad.values[i],
            .pad_after = (given->pad_after.count ? &given->pad_after : &given->pad)->values[i]};
        if (i < given->output.count && given->output.values[i] > 0)
            logged_fit_output(axis, given->output.values[i]);
    }
    return reason_in_padding(problem);
}

/* Records that several processes wrote at once can mix, and then the output does not fit. */
static bool has_stated_output(conv_problem problem, const number_list *stated)
{
    error err;
    problem_set_needs(&problem, CONVRIG_FORWARD | CONVRIG_F32);
    if (!stated->count || !problem_complete(&problem, &(problem_part){0}, &err))
        return true;
    bool same = stated->count <= TENSOR_AXES && stated->values[AXIS_OUTER] == problem.n &&
                stated->values[AXIS_CHANNEL] == problem.k;
    for (int i = AXIS_DEPTH; same && i < stated->count; i++)
        same = stated->values[i] == problem.axes[SPATIAL_AXES - stated->count + i].output;
    return same;
}

void logged_layer_add(const logged_layer *given, const char *name, const char *place,
                      layer_set *layers)
{
    conv_problem problem;
    const char *reason = read_shape(given, &problem);
    if (!reason && !has_stated_output(problem, &given->stated_output))
        reason = "an output whose sizes do not follow from the rest";
    if (reason) {
        layers_remark(layers, LEFT_OUT, reason, place, 1);
        return;
    }
    for (const named_value *direction = direction_names; direction->name; direction++) {
        uint64_t needs = 0;
        error err;
        if (!(given->directions & direction->value))
            continue;
        if ((reason = needs_of_types(direction->value, given->types, &needs))) {
            layers_remark(layers, LEFT_OUT, reason, place, 1);
            continue;
        }
        problem_set_needs(&problem, needs | (needs & CONVRIG_FORWARD ? given->epilogue : 0));
        problem.alpha = problem_needs(&problem) & CONVRIG_LEAKY_RELU ? given->alpha : 0;
        /* A report is often of a call that was refused, so one such must not stop the rest. */
        if (!problem_is_consistent(&problem))
            layers_remark(layers, LEFT_OUT, "an epilogue that its types cannot have", place, 1);
        else if (!layers_add(layers, name, problem, given->count, &err))
            layers_remark(layers, LEFT_OUT, REASON_MISFIT,
                          text_short("%s: %s", place, err.message).text, 1);
    }
}
