#include "model/print.h"

#include "base/alloc.h"

enum { LONGEST_TEXT = 1024 };

key_values problem_key_at(const conv_problem *problem, int index)
{
    enum { STRIDE, PAD, DILATION, GROUPS, OUTPUT_PADDING };
    static const key_values keys[] = {{"stride", "s", .unset = 1},
                                      {"pad", "p"},
                                      {"dilation", "d", .unset = 1},
                                      {"groups", "g", .unset = 1},
                                      {"output_padding", "o"}};
    if (index > (problem->transposed ? OUTPUT_PADDING : GROUPS))
        return (key_values){0};
    key_values found = keys[index];
    if (index == GROUPS)
        found.values[found.count++] = problem->groups;
    for (int i = problem_first_axis(problem); index != GROUPS && i < SPATIAL_AXES; i++) {
        const conv_axis *axis = &problem->axes[i];
        const int64_t values[] = {[STRIDE] = axis->stride,
                                  [PAD] = axis->pad_before,
                                  [DILATION] = axis->dilation,
                                  [OUTPUT_PADDING] = axis->output_padding};
        found.values[found.count++] = values[index];
        if (index == PAD)
            found.values[found.count++] = axis->pad_after;
        found.axes++;
    }
    return found;
}

/* Whether each run of that many values is one value. */
static bool has_equal_runs(const key_values *setting, int length)
{
    for (int i = 0; i < setting->count; i++)
        if (setting->values[i] != setting->values[i - i % length])
            return false;
    return true;
}

/* Drops the values that repeat, and all of them at the default. */
static key_values shortened(key_values setting)
{
    if (has_equal_runs(&setting, setting.count)) {
        setting.count = setting.values[0] != setting.unset;
    } else if (setting.count > setting.axes && has_equal_runs(&setting, 2)) {
        setting.count = setting.axes;
        for (size_t i = 0; i < (size_t)setting.axes; i++)
            setting.values[i] = setting.values[2 * i];
    }
    return setting;
}

short_text problem_dims_text(const conv_problem *problem, tensor_id id, const char *separator)
{
    int64_t dims[TENSOR_AXES];
    problem_dims(problem, id, dims);
    return problem_join_axes(problem, dims, separator);
}

const char *problem_dtype_name(const conv_problem *problem)
{
    return name_of(dtype_names, problem->dtype);
}

const char *problem_direction_name(const conv_problem *problem)
{
    return name_of(direction_names, problem->direction);
}

short_text problem_type_name(const conv_problem *problem)
{
    return type_name_from(problem_dtype_name(problem), name_of(type_names, problem->output_dtype),
                          problem_direction_name(problem));
}

short_text type_name_from(const char *dtype, const char *output_dtype, const char *direction)
{
    bool widened = *output_dtype && strcmp(dtype, output_dtype) != 0;
    bool forward = !*direction || strcmp(direction, "forward") == 0;
    return text_short("%s%s%s%s%s", dtype, widened ? ">" : "", widened ? output_dtype : "",
                      forward ? "" : " ", forward ? "" : direction);
}

static bool has_own_alpha(const conv_problem *problem)
{
    return problem->activation == CONVRIG_LEAKY_RELU && problem->alpha != DEFAULT_ALPHA;
}

short_text problem_constants_to_yaml(const conv_problem *problem, const char *separator)
{
    short_text yaml = {""};
    if (has_own_alpha(problem))
        yaml = text_short("%salpha: %s", separator, text_float((float)problem->alpha).text);
    if (problem_needs(problem) & CONVRIG_ZERO_POINTS)
        text_append(yaml.text, sizeof yaml.text, "%szero_point: {input: %g, output: %g}", separator,
                    problem->zero_point_input, problem->zero_point_output);
    return yaml;
}

char *problem_name(const conv_problem *problem)
{
    char name[LONGEST_TEXT];
    text_set(name, sizeof name, "%s-%s", problem_dims_text(problem, TENSOR_X, "x").text,
             problem_dims_text(problem, TENSOR_W, "x").text);
    key_values each;
    for (int i = 0; (each = shortened(problem_key_at(problem, i))).key; i++)
        if (each.count)
            text_append(name, sizeof name, "-%s%s", each.letter,
                        text_join(each.values, each.count, "x").text);
    text_append(name, sizeof name, "%s%s%s%s", problem->transposed ? "-transposed" : "",
                problem->scale ? "-scale" : "", problem->bias ? "-bias" : "",
                problem->residual ? "-residual" : "");
    if (problem->activation)
        text_append(name, sizeof name, "-%s", name_of(activation_names, problem->activation));
    if (has_own_alpha(problem))
        text_append(name, sizeof name, "%s", text_float((float)problem->alpha).text);
    if (problem_needs(problem) & CONVRIG_ZERO_POINTS)
        text_append(name, sizeof name, "-z%gx%g", problem->zero_point_input,
                    problem->zero_point_output);
    return alloc_string(name);
}

void problem_shape_to_yaml(const conv_problem *problem, char *yaml, size_t size)
{
    text_set(yaml, size, "%sinput: [%s], filter: [%s]",
             problem->transposed ? "transposed: true, " : "",
             problem_dims_text(problem, TENSOR_X, ", ").text,
             problem_dims_text(problem, TENSOR_W, ", ").text);
    key_values each;
    for (int i = 0; (each = shortened(problem_key_at(problem, i))).key; i++)
        if (each.count)
            text_append(yaml, size, each.count == 1 ? ", %s: %s" : ", %s: [%s]", each.key,
                        text_join(each.values, each.count, ", ").text);
}

char *problem_to_yaml(const conv_problem *problem)
{
    char yaml[LONGEST_TEXT];
    problem_shape_to_yaml(problem, yaml, sizeof yaml);
    text_append(yaml, sizeof yaml, "%s%s%s", problem->scale ? ", scale: true" : "",
                problem->bias ? ", bias: true" : "", problem->residual ? ", residual: true" : "");
    if (problem->activation)
        text_append(yaml, sizeof yaml, ", activation: %s",
                    name_of(activation_names, problem->activation));
    text_append(yaml, sizeof yaml, "%s", problem_constants_to_yaml(problem, ", ").text);
    if (problem->direction != CONVRIG_FORWARD)
        text_append(yaml, sizeof yaml, ", direction: %s", problem_direction_name(problem));
    if (problem_needs(problem) & OUTPUT_BITS)
        text_append(yaml, sizeof yaml, ", output_dtype: %s",
                    name_of(type_names, problem->output_dtype));
    return alloc_format("{%s, dtype: %s}", yaml, problem_dtype_name(problem));
}
