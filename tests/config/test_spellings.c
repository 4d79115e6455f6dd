/* Other frameworks' spellings, files as people save them, and the limits. */
#include "unit.h"

#include "session/fuzz/generate.h"

static void expect_same_problem(const char *theirs, const char *ours)
{
    conv_problem a = problem_from(theirs), b = problem_from(ours);
    if (!problem_equal(&a, &b))
        fail_msg("%s gave %s", theirs, problem_to_yaml(&a));
}

#define SHAPE "input: [1, 4, 8, 9], filter: [6, 4, 3, 2], "
#define VOLUME "input: [1, 4, 7, 8, 9], filter: [6, 4, 4, 3, 2], "
#define UP "transposed: true, input: [1, 4, 8, 9], filter: [4, 6, 3, 2], "
#define KERAS_UP                                                                                   \
    "transposed: true, input_shape: (8, 9, 4), filters: 6, kernel_size: (3, 2), data_format: "     \
    "NHWC, "
#define LINE "input: [2, 4, 9], filter: [6, 4, 3], "
#define FLAT "input: [2, 4, 1, 9], filter: [6, 4, 1, 3], "

static void spellings_mean_what_their_frameworks_mean(void **state)
{
    static const char *const table[][2] = {
        {"fm_shape: (1, 4, 8, 9), w_shape: (6,4,3,2), strides: (2, 1)", SHAPE "stride: [2, 1]"},
        {"input_shape: [None, 4, 8, 9], filter_shape: [6, 4, 3, 2], has_bias: True",
         SHAPE "bias: true"},
        {"in_channels=4, out_channels=6, kernel_size=(3, 2), input_size=(8, 9), padding='same', "
         "bias=False, padding_mode='zeros', dtype=torch.float16",
         SHAPE "pad: same, dtype: f16"},
        {"in_channels: 4, input_size: 8, filters: 6, kernel_size: 3, group: 2, batch_size: 5",
         "input: [5, 4, 8, 8], filter: [6, 2, 3, 3], groups: 2"},
        {"input_shape: (8, 9, 4), filters: 6, kernel_size: (3, 2), data_format: channels_last, "
         "use_bias: yes, dilation_rate: (2, 1), activation: linear",
         SHAPE "bias: true, dilation: [2, 1]"},
        {"input_shape: (4, 8, 9), filters: 6, kernel_size: (3, 2), data_format: channels_first",
         SHAPE},
        {"input_shape: (None, 8, 9, 4), filters: 6, kernel_size: (3, 2), data_format: NHWC", SHAPE},
        {"input_shape: (9, 4), filters: 6, kernel_size: 3, data_format: channels_last, batch: 2",
         FLAT},
        {SHAPE "pads: [1, 2, 3, 4], auto_pad: NOTSET, kernel_shape: [3, 2]",
         SHAPE "pad: [1, 3, 2, 4]"},
        {SHAPE "auto_pad: SAME_UPPER, dilations: [2, 1]", SHAPE "pad: same, dilation: [2, 1]"},
        {SHAPE "auto_pad: SAME_LOWER", SHAPE "pad: [1, 1, 1, 0]"},
        {SHAPE "pad_mode: same, padding: 0", SHAPE "pad: [1, 1, 0, 1]"},
        {SHAPE "pad_mode: same, padding: [1, 1, 0, 1]", SHAPE "pad: same"},
        {SHAPE "pad_mode: pad, padding: (0, 1, 2, 3)", SHAPE "pad: [0, 1, 2, 3]"},
        {SHAPE "stride: 2, strides: [2, 2], pad: valid, padding: 0", SHAPE "stride: 2"},
        {SHAPE "dtype: np.Float32, activation: null, bias: None", SHAPE},
        {SHAPE "pad: null, stride: None, dilation: ~, groups: null", SHAPE},
        {SHAPE "pads: null", SHAPE},
        {SHAPE "dtype: None, output_dtype: null, direction: null, batch: null, count: ~", SHAPE},
        {"in_channels=4, out_channels=6, kernel_size=[3, 2], input_size = [8, 9], padding=[1, 2]",
         SHAPE "pad: [1, 2]"},
        {SHAPE "dtype: half, output_dtype: fp32", SHAPE "dtype: f16, output_dtype: f32"},
        {SHAPE "dtype: torch.bfloat16", SHAPE "dtype: bf16"},
        {LINE "stride: 2, pad: 1, dilation: (3,)",
         FLAT "stride: [1, 2], pad: [0, 1], dilation: [1, 3]"},
        {LINE "pads: [1, 2]", FLAT "pad: [0, 0, 1, 2]"},
        {LINE "pad: same, stride: 2", FLAT "pad: [0, 1], stride: [1, 2]"},
        {"in_channels: 4, input_size: 9, out_channels: 6, kernel_size: (3,), batch: 2", FLAT},
        {"input: [1, 4, 1, 8, 9], filter: [6, 4, 1, 3, 2], output_padding: (0, 0, 0), transposed: "
         "False",
         SHAPE},
        {"in_channels=4, out_channels=6, kernel_size=(4, 3, 2), input_size=(7, 8, 9), padding=(1, "
         "2, 3)",
         VOLUME "pad: [1, 1, 2, 2, 3, 3]"},
        {"in_channels: 4, out_channels: 6, kernel_size: 3, input_size: 8, stride: (1, 2, 2)",
         "input: [1, 4, 8, 8, 8], filter: [6, 4, 3, 3, 3], stride: [1, 2, 2]"},
        {"input_shape: (7, 8, 9, 4), filters: 6, kernel_size: (4, 3, 2), data_format: "
         "channels_last",
         VOLUME},
        {"input_shape: (None, 7, 8, 9, 4), filters: 6, kernel_size: (4, 3, 2), data_format: NDHWC",
         VOLUME},
        {VOLUME "pads: [1, 2, 3, 4, 5, 6]", VOLUME "pad: [1, 4, 2, 5, 3, 6]"},
        {VOLUME "pad: {back: 2, left: 1}", VOLUME "pad: [0, 2, 0, 0, 1, 0]"},
        {VOLUME "pad: {top: 2}", VOLUME "pad: [0, 0, 2, 0, 0, 0]"},
        {VOLUME "pad: same", VOLUME "pad: [1, 2, 1, 1, 0, 1]"},
        {"transposed=True, in_channels=4, out_channels=6, kernel_size=(3, 2), input_size=(8, 9), "
         "groups=2",
         "transposed: true, input: [1, 4, 8, 9], filter: [4, 3, 3, 2], groups: 2"},
        {"transposed: true, input: [2, 4, 9], filter: [4, 6, 3], stride: 2, output_padding: 1",
         "transposed: true, input: [2, 4, 1, 9], filter: [4, 6, 1, 3], stride: [1, 2], "
         "output_padding: [0, 1]"},
        {UP "stride: [2, 3], pad: same",
         UP "stride: [2, 3], pad: [0, 1, 0, 0], output_padding: [0, 1]"},
        {UP "stride: 2, auto_pad: SAME_LOWER", UP "stride: 2, pad: [1, 0, 0, 0]"},
        {UP "stride: 2, auto_pad: SAME_UPPER, output_padding: 1",
         UP "stride: 2, pad: [1, 1, 0, 1], output_padding: 1"},
        {UP "stride: 2, padding: 1, output_size: (1, 6, 16, 16)",
         UP "stride: 2, pad: 1, output_padding: [1, 0]"},
        {UP "stride: 2, output_shape: [14, 19]",
         UP "stride: 2, pad: [2, 1, 0, 0], output_padding: [0, 1]"},
        {UP "stride: 2, output_shape: [14, 18], auto_pad: SAME_UPPER",
         UP "stride: 2, pad: [1, 2, 0, 0]"},
        {KERAS_UP "strides: 3, padding: valid, output_padding: None",
         UP "stride: 3, output_padding: [0, 1]"},
        {KERAS_UP "strides: 2, padding: same", UP "stride: 2, pad: [0, 1, 0, 0]"},
        {KERAS_UP "strides: 2, padding: same, output_padding: 1",
         UP "stride: 2, pad: 1, output_padding: 1"},
    };
    for (size_t i = 0; i < COUNT_OF(table); i++) {
        char *theirs = alloc_format("{%s}", table[i][0]), *ours = alloc_format("{%s}", table[i][1]);
        expect_same_problem(theirs, ours);
        free(theirs);
        free(ours);
    }
}

static void disagreements_and_ambiguities_are_refused(void **state)
{
    static const char *const table[][2] = {
        {SHAPE "stride: 2, strides: (2, 1)",
         "strides is 2x1, which disagrees with stride, 2, on line 1"},
        {SHAPE "pad: [1, 2, 3, 4], pads: [1, 2, 3, 4]",
         "pads is 1x2x3x4, which disagrees with pad"},
        {SHAPE "bias: true, use_bias: false", "use_bias is false, which disagrees with bias"},
        {SHAPE "fm_shape: [1, 4, 8, 8]", "fm_shape is 1x4x8x8, which disagrees with input"},
        {SHAPE "in_channels: 3", "in_channels is 3, which disagrees with input, 1x4x8x9"},
        {SHAPE "kernel_size: 3", "kernel_size is 3, which disagrees with filter, 6x4x3x2"},
        {SHAPE "pad_mode: valid, padding: 1", "padding is 1, which disagrees with pad_mode, valid"},
        {SHAPE "pad_mode: pad, padding: same", "padding is same, which disagrees with pad_mode"},
        {SHAPE "auto_pad: VALID, pad: same", "pad is same, which disagrees with auto_pad"},
        {SHAPE "strides: [1, 2, 2, 1]", "[1, h, w, 1] in TensorFlow but [1, 1, h, w] in MindSpore"},
        {SHAPE "pads: [1, 2]", "pads has two numbers, as for 1D"},
        {SHAPE "padding_mode: reflect", "zeros only"},
        {LINE "pad: [0, 1]", "the input is 1D, so pad must be one number"},
        {LINE "stride: [2, 3]", "stride has two numbers, but the input is 1D"},
        {"input: [4, 8, 9], filter: [6, 4, 3, 3]",
         "the filter has 4 axes, which is 2D, but the input is 1D"},
        {"input: [4, 8, 9], out_channels: 6, kernel_size: (3, 3)", "kernel_size is for 2D"},
        {"input_shape: (8, 9, 4), filters: 6, kernel_size: 3", "`filters` needs a data_format"},
        {"input: [1, 8, 9, 4], filter_shape: [3, 3, 4, 6], data_format: NHWC",
         "[R, S, C, K] in TensorFlow"},
        {"in_channels: 4, out_channels: 6, kernel_size: 3", "give both in_channels and input_size"},
        {SHAPE "stride: 2, 1", "numbers with commas between them go in [...]"},
        {SHAPE "count: 1e17", "must be written in plain digits"},
    };
    for (size_t i = 0; i < COUNT_OF(table); i++) {
        error err;
        assert_false(config_load_case(text_short("{%s}", table[i][0]).text, &(config_overrides){0},
                                      &(case_list){0}, &err));
        expect_text(err.message, table[i][1]);
    }
}

/* Each case's name and problem. */
static char *cases_of(const char *path)
{
    case_list cases = {0};
    error err;
    if (!config_load(path, &(config_overrides){0}, &cases, NULL, &err))
        fail_msg("%s", err.message);
    char text[2048] = "";
    for (size_t i = 0; i < cases.count; i++) {
        char *yaml = problem_to_yaml(&cases.items[i].problem);
        text_append(text, sizeof text, "%s %s\n", cases.items[i].name, yaml);
        free(yaml);
    }
    case_list_free(&cases);
    return alloc_string(text);
}

static void expect_cases(const char *path, const char *wanted)
{
    char *found = cases_of(path);
    assert_string_equal(found, wanted);
    free(found);
}

static void nearer_keys_override_other_spellings(void **state)
{
    write_file("my.yaml", "base: &base {input: [1, 4, 8, 8], strides: 3, pad_mode: same}\n"
                          "defaults: {filter: [6, 4, 3, 3], sweep: {kernel_size: [1, 5]}}\n"
                          "cases:\n"
                          "- {<<: *base, name: a, stride: 2, pad: 0, input_size: 9}\n"
                          "- {<<: [{stride: 1}, *base], name: null, filter: [2, 4, 3, 3]}\n");
    expect_cases(
        "my.yaml",
        "a/kernel_size=1 {input: [1, 4, 9, 9], filter: [6, 4, 1, 1], stride: 2, dtype: f32}\n"
        "a/kernel_size=5 {input: [1, 4, 9, 9], filter: [6, 4, 5, 5], stride: 2, dtype: f32}\n"
        "1x4x8x8-2x4x3x3-p1 {input: [1, 4, 8, 8], filter: [2, 4, 3, 3], pad: 1, dtype: f32}\n");
}

#define NAME "\xe5\x8d\xb7\xf0\xa0\xae\xb7"
#define CLEAN "name: " NAME ", input: [1, 3, 8, 8], filter: [4, 3, 3, 3], bias: true"

static void saved_forms_give_the_same_case(void **state)
{
    static const char *const forms[] = {
        "cases:\n- {" CLEAN "}\n",
        "\xef\xbb\xbf# note\r\ncases:\r\n  - {" CLEAN "} # note\r\n",
        "- {" CLEAN "}",
        "{" CLEAN "}",
        "---\n# nothing\n---\ndefaults:\ncases: [{" CLEAN "}]\n...\n---\n",
        "CASES:\n- Name: " NAME
        "\n  INPUT: ['1', \"3\", 8.0, +8]\n  Filter: (4, 3, 3, 3)\n  Bias: YES\n  DType: F32",
        "- name: " NAME
        "\n  input: torch.Size([1, 3, 8, 8])\n  filter: !!python/tuple [4, 3, 3, 3]\n  bias: on",
        "x: [&three 3, &a {bias: no}]\ny: &a {<<: *a, bias: yes}\ncases:\n"
        "- {<<: *a, name: " NAME ", input: [1, *three, 8, 8], filter: [4, *three, 3, 3]}",
        ("{\n\t\"cases\": [{\"name\":\"\\u5377\\ud842\\udfb7\",\"input\":[1,3,8,8],\n"
         "\t\t\"filter\":\"(4, 3, 3, 3)\",\"bias\":true}]\n}"),
    };
    const char *wanted =
        NAME " {input: [1, 3, 8, 8], filter: [4, 3, 3, 3], bias: true, dtype: f32}\n";
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        write_file("my.yaml", forms[i]);
        expect_cases("my.yaml", wanted);
    }
    write_file("my.yaml", forms[0]);
    expect_exit(0, "iconv -f UTF-8 -t UTF-16 my.yaml > wide.yaml");
    expect_cases("wide.yaml", wanted);
}

#define TEN(text) text text text text text text text text text text
#define THOUSAND "&k [" TEN(TEN(TEN("1,"))) "]"

static void limits_refuse_before_any_case_is_made(void **state)
{
    static const char *const table[][2] = {
        {TEN(TEN("[")), "nested more than 64 deep"},
        {"a: " THOUSAND "\nb: &b [" TEN(TEN("*k,")) "]\nc: [" TEN(TEN("*b,")) "]",
         "with its aliases written out the file has more than 10000000 values"},
        {"- {" CLEAN ", sweep: {pad: " THOUSAND ", stride: *k, count: *k}}",
         "this sweep makes 1000000000 cases; the limit is 1000000"},
        {"- {" CLEAN ", dtype: [f16, f32], sweep: {pad: " THOUSAND ", stride: *k}}",
         "this sweep makes 2000000 cases"},
        {"- {" CLEAN ", sweep: {pad: " THOUSAND ", stride: *k}}\n---\n{" CLEAN "}",
         "3:1: there are more than 1000000 cases"},
        {"name: " TEN(TEN("long")) "\ncases: [{" CLEAN ", sweep: {pad: " THOUSAND ", stride: *k}}]",
         "the cases' names take more than 256.0 MiB"},
    };
    for (size_t i = 0; i < COUNT_OF(table); i++) {
        case_list cases = {0};
        error err;
        write_file("my.yaml", table[i][0]);
        assert_false(config_load("my.yaml", &(config_overrides){0}, &cases, NULL, &err));
        expect_text(err.message, table[i][1]);
        assert_int_equal(cases.count, 0);
    }
    expect_text(expect_exit(2, "truncate -s 65M big.yaml; convrig plan big.yaml"), "64.0 MiB");
}

static void printed_cases_read_back(void **state)
{
    static const char *const names[] = {"plain", "a: b, #c", "null", "(1, 2)", "\"\\\t\n\xc2\x85",
                                        NAME,    " 7"};
    case_list cases = {0}, again = {0};
    for (int64_t i = 0; i < 500; i++) {
        conv_problem problem = fuzz_problem(2, i, ALL_BITS | SHAPE_BITS);
        case_list_add(&cases, "", names[i % (int64_t)COUNT_OF(names)], &problem, 1 + i % 3);
    }
    FILE *out = fopen("my.yaml", "w");
    config_print(out, "true", &cases);
    fclose(out);
    assert_true(config_load("my.yaml", &(config_overrides){0}, &again, NULL, &(error){0}));
    assert_int_equal(again.count, cases.count);
    for (size_t i = 0; i < cases.count; i++) {
        assert_string_equal(again.items[i].suite, "true");
        assert_string_equal(again.items[i].name, cases.items[i].name);
        assert_int_equal(again.items[i].count, cases.items[i].count);
        assert_memory_equal(&again.items[i].problem, &cases.items[i].problem, sizeof(conv_problem));
    }
    case_list_free(&cases);
    case_list_free(&again);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(spellings_mean_what_their_frameworks_mean),
        cmocka_unit_test(disagreements_and_ambiguities_are_refused),
        shell_test(nearer_keys_override_other_spellings),
        shell_test(saved_forms_give_the_same_case),
        shell_test(limits_refuse_before_any_case_is_made),
        shell_test(printed_cases_read_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
