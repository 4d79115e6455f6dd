#include "model/names.h"

#include "base/alloc.h"

#include <stdlib.h>
#include <string.h>

const named_value feature_names[] = {{"bias", CONVRIG_BIAS},
                                     {"relu", CONVRIG_RELU},
                                     {"groups", CONVRIG_GROUPS},
                                     {"f32_output", CONVRIG_F32_OUTPUT},
                                     {"3d", CONVRIG_3D},
                                     {"transposed", CONVRIG_TRANSPOSED},
                                     {"scale", CONVRIG_SCALE},
                                     {"residual", CONVRIG_RESIDUAL},
                                     {"f16_output", CONVRIG_F16_OUTPUT},
                                     {"s8_output", CONVRIG_S8_OUTPUT},
                                     {"u8_output", CONVRIG_U8_OUTPUT},
                                     {"zero_points", CONVRIG_ZERO_POINTS},
                                     {NULL, 0}};

const named_value math_names[] = {
    {"tf32", CONVRIG_MATH_TF32},
    {"late_bias", CONVRIG_MATH_LATE_BIAS},
    {"narrow_sum", CONVRIG_MATH_NARROW_SUM},
    {"transform", CONVRIG_MATH_TRANSFORM},
    {"unordered", CONVRIG_MATH_UNORDERED},
    {"approx", CONVRIG_MATH_APPROX},
    {"fp8_sum", CONVRIG_MATH_FP8_SUM},
    {"flush", CONVRIG_MATH_FLUSH},
    {NULL, 0},
};

const named_value layout_names[] = {
    {"nc1hwc0", CONVRIG_NC1HWC0}, {"nchw", CONVRIG_NCHW}, {"nhwc", CONVRIG_NHWC}, {NULL, 0}};

const named_value *named_row(const named_value *table, uint64_t value)
{
    while (table->name && table->value != value)
        table++;
    return table;
}

uint64_t all_bits(const named_value *table)
{
    return table->name ? table->value | all_bits(table + 1) : 0;
}

const char *name_of(const named_value *table, uint64_t value)
{
    return named_row(table, value)->name;
}

short_text names_of_bits(const named_value *table, uint64_t bits, const char *separator)
{
    short_text names = {""};
    for (; table->name; table++)
        if (bits & table->value)
            text_append(names.text, sizeof names.text, "%s%s", names.text[0] ? separator : "",
                        table->name);
    return names;
}

/* Ours for another tool's word, which may have a module before it, as in "torch.float16". */
static const char *translate(const char *word)
{
    static const char *const modules[] = {"torch.",     "np.", "numpy.",  "jnp.",
                                          "tf.",        "ms.", "mstype.", "mindspore.",
                                          "ml_dtypes.", "tl.", "nn."};
    static const char *const words[][2] = {{"float32", "f32"},
                                           {"fp32", "f32"},
                                           {"float", "f32"},
                                           {"float16", "f16"},
                                           {"fp16", "f16"},
                                           {"half", "f16"},
                                           {"bfloat16", "bf16"},
                                           {"int8", "s8"},
                                           {"qint8", "s8"},
                                           {"i8", "s8"},
                                           {"uint8", "u8"},
                                           {"quint8", "u8"},
                                           {"int32", "s32"},
                                           {"i32", "s32"},
                                           {"float8_e4m3fn", "e4m3"},
                                           {"float8e4m3fn", "e4m3"},
                                           {"float8e4nv", "e4m3"},
                                           {"f8_e4m3", "e4m3"},
                                           {"fp8_e4m3", "e4m3"},
                                           {"float8_e5m2", "e5m2"},
                                           {"float8e5m2", "e5m2"},
                                           {"float8e5", "e5m2"},
                                           {"f8_e5m2", "e5m2"},
                                           {"fp8_e5m2", "e5m2"},
                                           {"linear", "none"},
                                           {"identity", "none"},
                                           {"leakyrelu", "leaky_relu"},
                                           {"logistic", "sigmoid"},
                                           {"swish", "silu"},
                                           {"gelu_erf", "gelu"},
                                           {"gelu_pytorch_tanh", "gelu_tanh"},
                                           {"hard_swish", "hardswish"},
                                           {"hard_silu", "hardswish"},
                                           {"hswish", "hardswish"},

                                           {"ndc1hwc0", "nc1hwc0"},
                                           {"ncdhw", "nchw"},
                                           {"ndhwc", "nhwc"},
                                           {"fprop", "forward"},
                                           {"dgrad", "backward_data"},
                                           {"wgrad", "backward_weights"}};
    for (size_t i = 0; i < COUNT_OF(modules); i++)
        if (strncasecmp(word, modules[i], strlen(modules[i])) == 0)
            word += strlen(modules[i]);
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (strcasecmp(word, words[i][0]) == 0)
            return words[i][1];
    return word;
}

static const named_value *find_name(const named_value *table, const char *word)
{
    while (table->name && strcasecmp(word, table->name) != 0)
        table++;
    return table->name ? table : NULL;
}

bool name_parse(const named_value *table, const char *what, const char *word, uint64_t *value,
                error *err)
{
    const named_value *found = find_name(table, word);
    if (found || (found = find_name(table, translate(word)))) {
        *value = found->value;
        return true;
    }
    error_set(err, "unknown %s '%s'; the choices are ", what, text_short("%s", word).text);
    for (const named_value *each = table; each->name; each++)
        text_append(err->message, sizeof err->message, "%s%s", each > table ? ", " : "",
                    each->name);
    return false;
}

bool names_parse_list(const named_value *table, const char *what, const char *words, uint64_t *bits,
                      error *err)
{
    char *copy = alloc_string(words), *rest = copy;
    bool ok = true;
    while (ok && rest) {
        uint64_t bit = 0;
        rest += strspn(rest, " ");
        ok = name_parse(table, what, strsep(&rest, ","), &bit, err);
        *bits |= bit;
    }
    free(copy);
    return ok;
}

uint64_t name_value(const named_value *table, const char *word)
{
    while (table->name && strcasecmp(word, table->name) != 0)
        table++;
    return table->value;
}
