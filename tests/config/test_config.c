#include "unit.h"

#include "session/fuzz/generate.h"

static case_list load(const char *text, config_overrides overrides)
{
    case_list cases = {0};
    error err;
    write_file("my.yaml", text);
    if (!config_load("my.yaml", &overrides, &cases, NULL, &err))
        fail_msg("%s", err.message);
    return cases;
}

/* "name dtype n; ..." for each case, which it frees. */
static const char *listing(case_list cases)
{
    static char text[2048];
    *text = '\0';
    for (const conv_case *each = cases.items; each < cases.items + cases.count; each++)
        text_append(text, sizeof text, "%s %s %d; ", each->name, problem_dtype_name(&each->problem),
                    (int)each->problem.n);
    case_list_free(&cases);
    return text;
}

static void padding_resolves_in_every_spelling(void **state)
{
    static const char *const table[][2] = {
        {"pad: 2", "2 2 2 2 -> 10 10"},
        {"pad: [1]", "1 1 1 1 -> 8 8"},
        {"pad: [1, 2]", "1 1 2 2 -> 8 10"},
        {"pad: [0, 1, 2, 3]", "0 1 2 3 -> 7 11"},
        {"pad: {left: 2, bottom: 1}", "0 1 2 0 -> 7 8"},
        {"pad: valid", "0 0 0 0 -> 6 6"},
        {"pad: same", "1 1 1 2 -> 8 9"},
        {"pad: same_lower", "1 1 2 1 -> 8 9"},
        {"pad: same, stride: 2", "0 1 1 2 -> 4 5"},
        {"pad: same, stride: [5], dilation: [3, 1]", "2 2 0 0 -> 2 2"},
        {"pad: SAME, stride: 20", "0 0 0 0 -> 1 1"},
        {"stride: [2, 3], dilation: [3, 2]", "0 0 0 0 -> 1 1"},
    };
    for (size_t i = 0; i < COUNT_OF(table); i++) {
        conv_problem p = problem_from(
            text_short("{input: [1, 2, 8, 9], filter: [4, 2, 3, 4], %s}", table[i][0]).text);
        short_text pads = text_join((int64_t[]){p.height.pad_before, p.height.pad_after,
                                                p.width.pad_before, p.width.pad_after},
                                    4, " ");
        assert_string_equal(
            text_short("%s -> %d %d", pads.text, (int)p.height.output, (int)p.width.output).text,
            table[i][1]);
    }
}

static const char SWEPT[] = "defaults: {batch: 8, dtype: [f16, f32], filter: [4, 3, 3, 3]}\n"
                            "cases:\n"
                            "  - {name: a, input: [-1, 3, 8, 8]}\n"
                            "  - {input: [2, 3, 8, 8], dtype: bf16, stride: [2, 1], bias: yes}\n"
                            "  - {name: c, input: [2, 3, 8, 8], dtype: f32,\n"
                            "     sweep: {batch: [1, 32], pad: [same, [0, 1]]}}\n";

static void defaults_lists_and_sweeps_expand(void **state)
{
    assert_string_equal(listing(load(SWEPT, (config_overrides){0})),
                        "a f32 8; a f16 8; 2x3x8x8-4x3x3x3-s2x1-bias bf16 2; "
                        "c/batch=1/pad=same f32 1; c/batch=1/pad=0x1 f32 1; "
                        "c/batch=32/pad=same f32 32; c/batch=32/pad=0x1 f32 32; ");
    assert_string_equal(
        listing(load(SWEPT, (config_overrides){.batch = 5, .dtypes = CONVRIG_F16})),
        "a f16 5; 5x3x8x8-4x3x3x3-s2x1-bias f16 5; c/pad=same f16 5; c/pad=0x1 f16 5; ");
}

static void globs_select_by_case_or_suite(void **state)
{
    case_list cases = load(SWEPT, (config_overrides){0});
    case_list_select(&cases, &(string_list){(char *[]){"a", "my/c*"}, 2},
                     &(string_list){(char *[]){"*same"}, 1});
    assert_string_equal(listing(cases),
                        "a f32 8; a f16 8; c/batch=1/pad=0x1 f32 1; c/batch=32/pad=0x1 f32 32; ");
}

static void bias_and_activation_apply_to_forward_only(void **state)
{
    case_list cases = load(
        "- {input: [1, 4, 3, 3], filter: [4, 2, 1, 1], groups: 2, bias: true, activation: relu,\n"
        "   dtype: f16, output_dtype: f32, direction: [forward, backward_weights]}",
        (config_overrides){0});
    uint64_t shared = CONVRIG_F16 | CONVRIG_GROUPS | CONVRIG_F32_OUTPUT;
    assert_int_equal(cases.count, 2);
    assert_int_equal(problem_needs(&cases.items[0].problem),
                     shared | CONVRIG_FORWARD | CONVRIG_BIAS | CONVRIG_RELU);
    assert_int_equal(problem_needs(&cases.items[1].problem), shared | CONVRIG_BACKWARD_WEIGHTS);
    assert_int_equal(problem_output(&cases.items[1].problem), TENSOR_W);
    case_list_free(&cases);
}

#define SHAPE "cases:\n- input: [1, 4, 8, 8]\n  filter: [6, 4, 3, 3]\n"
#define VOLUME "cases:\n- input: [1, 4, 5, 8, 8]\n  filter: [6, 4, 3, 3, 3]\n"
#define UP "cases:\n- input: [1, 4, 8, 8]\n  filter: [4, 6, 3, 3]\n  transposed: true\n"

static void errors_name_the_place_and_the_cause(void **state)
{
    static const char *const table[][2] = {
        {"", "1:1: there are no cases"},
        {"name: x", "1:1: the key 'cases' is missing"},
        {"case: []", "1:1: unknown key 'case' in the top level; did you mean 'cases'?"},
        {"cases: []", "1:8: cases must be a list of one or more cases"},
        {"cases:\n- {input: [1, 1, 1, 1]}", "2:3: the key 'filter' is missing"},
        {"cases:\n\t- x", "2:1: found character that cannot start any token"},
        {"cases: [", "2:1: did not find expected node content"},
        {"name: a\nb: \xff", " line 2 is not valid UTF-8"},
        {"name: a\nb: \x01", "2:4: control characters are not allowed"},
        {SHAPE "  strid: 2", "4:3: unknown key 'strid' in a case; did you mean 'stride'?"},
        {SHAPE "  kernel_sise: 2",
         "4:3: unknown key 'kernel_sise' in a case; did you mean 'kernel_size'?"},
        {SHAPE "  pad: 1\n  pad: 2",
         "5:3: repeated key 'pad' in a case; it is already set on line 4"},
        {SHAPE "  stride: 0", "4:11: stride must be at least 1, but is 0"},
        {SHAPE "  stride: 1.5", "4:11: stride must be a whole number, but is '1.5'"},
        {SHAPE "  stride: [1, 2, 3]", "4:11: stride is for 3D, but the input is 2D"},
        {SHAPE "  stride: []", "4:11: stride must be a number, [h, w], or in 3D [d, h, w]"},
        {SHAPE "  pad: {front: 1}", "4:8: pad is for 3D, but the input is 2D"},
        {SHAPE "  pads: [1, 1, 1, 1, 1, 1]", "4:9: pads is for 3D, but the input is 2D"},
        {SHAPE "  output_padding: 1", "4:19: only a transposed convolution has an output_padding"},
        {SHAPE "  output_shape: [6, 6]", "4:17: output_shape is for a transposed convolution"},
        {SHAPE "  transposed: true", "3:11: the filter has 6 input channels, but the input has 4; "
                                     "a transposed filter is [C, K/groups, ...]"},
        {VOLUME "  stride: [2, 2]", "4:11: stride is for 2D, but the input is 3D"},
        {VOLUME "  strides: [1, 2, 2, 2, 1]", "4:12: strides has five numbers"},
        {VOLUME "  pad: [1, 1, 1, 1]", "4:8: pad is for 2D, but the input is 3D"},
        {VOLUME "  pad: [1, 1]", "4:8: pad is for 2D, but the input is 3D"},
        {VOLUME "  kernel_size: [3, 3]", "4:16: kernel_size is for 2D, but the input is 3D"},
        {VOLUME "  dilation: [3, 1, 1]",
         "3:11: the filter is larger than the padded input: its depth is 7"},
        {UP "  output_padding: [1, 2]\n  stride: 2",
         "5:19: output_padding must be less than the stride or the dilation, but along the width "
         "it is 2"},
        {UP "  output_padding: -1", "5:19: output_padding must be at least 0"},
        {UP "  pad: 5", "5:8: the padding leaves no output"},
        {UP "  output_size: [19, 17]\n  stride: 2",
         "5:16: output_size asks for 19, but these sizes give from 17 to 18"},
        {UP "  output_shape: [10]", "5:17: output_shape must have 2 or 4 sizes"},
        {"{transposed: true, input: [1, 1, 9000000000], filter: [1, 1, 1], stride: 2000000000}",
         "1:55: the output's width overflows 64 bits"},
        {SHAPE "  pad: [1, -1]", "4:12: pad must be at least 0, but is -1"},
        {SHAPE "  pad: full", "4:8: unknown pad mode 'full'"},
        {SHAPE "  bias: maybe", "4:9: bias must be true or false, but is 'maybe'"},
        {SHAPE "  dtype: [f32, f64]", "4:16: unknown dtype 'f64'"},
        {SHAPE "  output_dtype: f16",
         "4:17: output_dtype must be f32 or the dtype (f32), but is f16"},
        {SHAPE "  count: 99999999999999999999", "4:10: count overflows 64 bits"},
        {SHAPE "  batch: 2", "4:10: batch is 2, but the input's N is 1"},
        {SHAPE "  groups: 3", "4:11: 3 groups do not divide the 4 input channels"},
        {SHAPE "  groups: 2",
         "3:11: the filter has 4 input channels, but the input has 4 in 2 groups"},
        {SHAPE "  dilation: [1, 4]",
         "3:11: the filter is larger than the padded input: its width is 9 "
         "(3 at dilation 4), but the input's is 8"},
        {SHAPE "  sweep: {dilation: [1, 9]}", "3:11: case '/dilation=9': the filter is larger"},
        {SHAPE "  sweep: {stride: 2}", "4:19: a swept stride must be a list of values"},
        {SHAPE "  sweep: {sweep: [1]}", "4:11: unknown key 'sweep' in sweep"},
        {SHAPE "  sweep: &a {pad: [*a]}", "4:20: no anchor &a is complete before this alias"},
        {SHAPE "  <<: 3", "4:7: '<<' merges a mapping or a list of them, but got '3'"},
        {"default: &a {batch: 2}\n" SHAPE, "1:1: unknown key 'default' in the top level"},
        {"defaults: &a {batch: 1}\nbase: *a\n" SHAPE, "2:1: unknown key 'base' in the top level"},
        {"defaults: {stride: -2}\n" SHAPE "  stride: 1", "1:20: stride must be at least 1"},
        {"- {input: [1, 4, 8, 8], filter: [6, 1, 1, 1], groups: 4}",
         "1:55: 4 groups do not divide the 6 output"},
        {"- {input: [0, 1, 1, 1]}", "1:12: the input's N must be at least 1, or -1"},
        {"- {input: [1, 1, -1, 1]}", "1:18: the input's H must be at least 1, but is -1 (only N"},
        {"- {input: [1, 1]}", "1:11: input must be a list of 4 sizes"},
        {"- {input: [4294967296, 1, 4294967296, 1], filter: [1, 1, 1, 1]}",
         "1:11: the input [4294967296, 1, 4294967296, 1] is too large"},
        {"- {input: [1, 1, 9, 9], filter: [1, 1, 9223372036854775807, 1], dilation: 2, pad: same}",
         "1:33: the dilated filter's size overflows"},
        {"- {input: [1, 1, 1, 1], filter: [1, 1, 1, 1], pad: 2000000000}", "1:33: the output ["},
        {"- {input: [9000000, 9000000, 1, 1], filter: [9000000, 9000000, 1, 1]}",
         "1:45: the case is too large"},
    };
    for (size_t i = 0; i < COUNT_OF(table); i++) {
        case_list cases = {0};
        error err;
        write_file("my.yaml", table[i][0]);
        assert_false(config_load("my.yaml", &(config_overrides){0}, &cases, NULL, &err));
        char *wanted = alloc_format("my.yaml:%s", table[i][1]);
        expect_text(err.message, wanted);
        free(wanted);
        case_list_free(&cases);
    }
}

static void syntax_errors_name_invisible_causes(void **state)
{
    static const char *const table[][2] = {{"cases:\n\t- x", "spaces, not tabs"},
                                           {"a: 1\nb:\xc2\xa0{c: 2, d: 3}", "no-break space"},
                                           {"a:\xc2\xa0x\nb: 1", "no-break space"},
                                           {"```yaml\ncases: []", "Markdown fence"}};
    for (size_t i = 0; i < COUNT_OF(table); i++) {
        error err;
        assert_false(config_load_case(table[i][0], &(config_overrides){0}, &(case_list){0}, &err));
        expect_text(err.message, table[i][1]);
    }
}

static void a_printed_problem_parses_to_itself(void **state)
{
    for (int64_t index = 0; index < 2000; index++) {
        conv_problem problem =
            fuzz_problem(1, index, FORWARD_BITS | SHAPE_BITS | CONVRIG_BACKWARD_DATA);
        char *yaml = problem_to_yaml(&problem);
        conv_problem parsed = problem_from(yaml);
        assert_memory_equal(&parsed, &problem, sizeof problem);
        free(yaml);
    }
}

/* The sums were taken over the tables that the suites were made from, at the suites' batch. */
static void the_suites_hold_their_tables(void **state)
{
    static const struct {
        const char *name;
        size_t cases;
        int64_t weighted_flops;
    } suites[] = {
        {"akg", 126, 275897093700},
        {"deepbench_inference_server", 103, 86883119872},
        {"deepbench_training", 90, 562504360960},
        {"deeplabv3_resnet50", 30, 2699699294208},
        {"mobilenet_v2", 30, 4791908352},
        {"resnet50", 23, 65394180096},
        {"vgg16", 9, 245546090496},
    };
    for (size_t i = 0; i < COUNT_OF(suites); i++) {
        case_list cases = {0};
        assert_true(config_load(suites[i].name, &(config_overrides){0}, &cases, NULL, &(error){0}));
        int64_t flops = 0;
        for (size_t j = 0; j < cases.count; j++)
            flops += cases.items[j].count * problem_flops(&cases.items[j].problem);
        assert_int_equal(cases.count, suites[i].cases);
        assert_int_equal(flops, suites[i].weighted_flops);
        case_list_free(&cases);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(padding_resolves_in_every_spelling),
        shell_test(defaults_lists_and_sweeps_expand),
        shell_test(globs_select_by_case_or_suite),
        shell_test(bias_and_activation_apply_to_forward_only),
        shell_test(errors_name_the_place_and_the_cause),
        cmocka_unit_test(syntax_errors_name_invisible_causes),
        cmocka_unit_test(a_printed_problem_parses_to_itself),
        shell_test(the_suites_hold_their_tables),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
