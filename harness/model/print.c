/* A problem as a name and as a config. */
#include "model/problem.h"

#include "base/alloc.h"

typedef struct {
    const char *key, *letter;
    int64_t values[4];
    int count; /* cut to 1 or 2 where values repeat, and to 0 at the default */
} setting;

enum { SETTING_COUNT = 4, LONGEST_TEXT = 1024 };

static void list_settings(const convrig_problem *problem, setting settings[SETTING_COUNT])
{
    settings[0] = (setting){"stride", "s", {problem->stride_h, problem->stride_w}, 2};
    settings[1] =
        (setting){"pad",
                  "p",
                  {problem->pad_top, problem->pad_bottom, problem->pad_left, problem->pad_right},
                  4};
    settings[2] = (setting){"dilation", "d", {problem->dilation_h, problem->dilation_w}, 2};
    settings[3] = (setting){"groups", "g", {problem->groups}, 1};
    for (setting *each = settings; each < settings + SETTING_COUNT; each++) {
        int64_t *values = each->values, unset = each->count == 4 ? 0 : 1;
        if (each->count == 4 && values[0] == values[1] && values[2] == values[3]) {
            values[1] = values[2];
            each->count = 2;
        }
        if (each->count == 2 && values[0] == values[1])
            each->count = 1;
        if (each->count == 1 && values[0] == unset)
            each->count = 0;
    }
}

static short_text dims_text(const convrig_problem *problem, tensor_id id, const char *separator)
{
    int64_t dims[4];
    problem_dims(problem, id, dims);
    return text_join(dims, 4, separator);
}

char *problem_name(const convrig_problem *problem)
{
    char name[LONGEST_TEXT];
    setting settings[SETTING_COUNT];
    list_settings(problem, settings);
    text_set(name, sizeof name, "%s-%s", dims_text(problem, TENSOR_X, "x").text,
             dims_text(problem, TENSOR_W, "x").text);
    for (const setting *each = settings; each < settings + SETTING_COUNT; each++)
        if (each->count)
            text_append(name, sizeof name, "-%s%s", each->letter,
                        text_join(each->values, each->count, "x").text);
    return alloc_format("%s%s%s", name, problem->needs & CONVRIG_BIAS ? "-bias" : "",
                        problem->needs & CONVRIG_RELU ? "-relu" : "");
}

void problem_shape_to_yaml(const convrig_problem *problem, char *yaml, size_t size)
{
    setting settings[SETTING_COUNT];
    list_settings(problem, settings);
    text_set(yaml, size, "input: [%s], filter: [%s]", dims_text(problem, TENSOR_X, ", ").text,
             dims_text(problem, TENSOR_W, ", ").text);
    for (const setting *each = settings; each < settings + SETTING_COUNT; each++)
        if (each->count)
            text_append(yaml, size, each->count == 1 ? ", %s: %s" : ", %s: [%s]", each->key,
                        text_join(each->values, each->count, ", ").text);
}

char *problem_to_yaml(const convrig_problem *problem)
{
    char yaml[LONGEST_TEXT];
    problem_shape_to_yaml(problem, yaml, sizeof yaml);
    if (problem->needs & CONVRIG_BIAS)
        text_append(yaml, sizeof yaml, ", bias: true");
    if (problem->needs & CONVRIG_RELU)
        text_append(yaml, sizeof yaml, ", activation: relu");
    if (!(problem->needs & CONVRIG_FORWARD))
        text_append(yaml, sizeof yaml, ", direction: %s", problem_direction_name(problem));
    if (problem->needs & CONVRIG_F32_OUTPUT)
        text_append(yaml, sizeof yaml, ", output_dtype: f32");
    return alloc_format("{%s, dtype: %s}", yaml, problem_dtype_name(problem));
}
