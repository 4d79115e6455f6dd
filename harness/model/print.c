#include "model/print.h"

#include "base/alloc.h"
#include "model/fields.h"

enum { LONGEST_TEXT = 1024 };

key_values problem_key_at(const conv_problem *problem, int index)
{
    key_values found = {0};
    for (const problem_field *each = problem_fields; each < problem_fields + FIELD_COUNT; each++) {
        index -= each->key && (!each[-1].key || strcmp(each->key, each[-1].key) != 0);
        if (!each->key || index != -1)
            continue;
        found.key = each->key;
        found.letter = each->letter;
        found.unset = each->least;
        found.values[found.count++] = field_get(each, problem);
    }
    return found;
}

/* Drops the values that repeat, and all of them at the default. */
static key_values shortened(key_values setting)
{
    int64_t *values = setting.values;
    if (setting.count == 4 && values[0] == values[1] && values[2] == values[3]) {
        values[1] = values[2];
        setting.count = 2;
    }
    if (setting.count == 2 && values[0] == values[1])
        setting.count = 1;
    if (setting.count == 1 && values[0] == setting.unset)
        setting.count = 0;
    return setting;
}

short_text problem_dims_text(const conv_problem *problem, tensor_id id, const char *separator)
{
    int64_t dims[4];
    problem_dims(problem, id, dims);
    return text_join(dims, 4, separator);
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
    return type_name_from(problem_dtype_name(problem), name_of(dtype_names, problem->output_dtype),
                          problem_direction_name(problem));
}

short_text type_name_from(const char *dtype, const char *output_dtype, const char *direction)
{
    bool widened = *output_dtype && strcmp(dtype, output_dtype) != 0;
    bool forward = !*direction || strcmp(direction, "forward") == 0;
    return text_short("%s%s%s%s%s", dtype, widened ? ">" : "", widened ? output_dtype : "",
                      forward ? "" : " ", forward ? "" : direction);
}

short_text names_of_needs(uint64_t bits)
{
    const named_value *table = bits & ALL_DTYPES       ? dtype_names
                               : bits & ALL_DIRECTIONS ? direction_names
                                                       : feature_names;
    return names_of_bits(table, bits, " or ");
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
    return alloc_format("%s%s%s%s", name, problem->bias ? "-bias" : "",
                        problem->activation ? "-" : "",
                        problem->activation ? name_of(activation_names, problem->activation) : "");
}

void problem_shape_to_yaml(const conv_problem *problem, char *yaml, size_t size)
{
    text_set(yaml, size, "input: [%s], filter: [%s]",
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
    if (problem->bias)
        text_append(yaml, sizeof yaml, ", bias: true");
    if (problem->activation)
        text_append(yaml, sizeof yaml, ", activation: %s",
                    name_of(activation_names, problem->activation));
    if (problem->direction != CONVRIG_FORWARD)
        text_append(yaml, sizeof yaml, ", direction: %s", problem_direction_name(problem));
    if (problem->output_dtype != problem->dtype)
        text_append(yaml, sizeof yaml, ", output_dtype: %s",
                    name_of(dtype_names, problem->output_dtype));
    return alloc_format("{%s, dtype: %s}", yaml, problem_dtype_name(problem));
}
