/* Each fault that docs/onednn.md lists shows without convrig, and is a known failure with it. */
#include "shell.h"

#include <oneapi/dnnl/dnnl_version.h>

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

typedef struct {
    const char *isa, *implementation, *direction, *type;
    int threads;
    int n, c, h, w, k, r, s, groups, stride_h, stride_w, dilation_h, dilation_w, pad;
    int d, t, pad_d; /* all 0 in 2D */
    bool f32_output;
} layer;

static const char *run_alone(int code, layer of)
{
    char depth[48] = "";
    if (of.d)
        snprintf(depth, sizeof depth, "%d %d %d", of.d, of.t, of.pad_d);
    return expect_exit(
        code,
        "ONEDNN_MAX_CPU_ISA=%s OMP_NUM_THREADS=%d $BUILD/tests/onednn-alone %s %s %s%s "
        "%d %d %d %d %d %d %d %d %d %d %d %d %d %d %s",
        of.isa, of.threads, of.implementation, of.direction, of.type, of.f32_output ? ":f32" : "",
        of.n, of.c, of.h, of.w, of.k, of.r, of.s, of.groups, of.stride_h, of.stride_w,
        of.dilation_h, of.dilation_w, of.pad, of.pad, depth);
}

/* Runs any case with the layer's settings, and leaves its row in r.csv. */
static void verify_case(layer of, const char *options, const char *keys)
{
    expect_exit(0,
                "ONEDNN_MAX_CPU_ISA=%s convrig verify --backend onednn:%s --threads %d --csv r.csv "
                "--case '{dtype: %s, %s%s}'; echo $? > code",
                of.isa, options, of.threads, of.type, of.f32_output ? "output_dtype: f32, " : "",
                keys);
}

/* A depth of 1 is 2D to convrig. */
static void verify(layer of, const char *options)
{
    char keys[256];
    snprintf(
        keys, sizeof keys,
        "direction: %s, input: [%d, %d, %d, %d, %d], filter: [%d, %d, %d, %d, %d], groups: %d, "
        "stride: [1, %d, %d], dilation: [1, %d, %d], pad: [%d, %d, %d]",
        of.direction, of.n, of.c, of.d ? of.d : 1, of.h, of.w, of.k, of.c / of.groups,
        of.d ? of.t : 1, of.r, of.s, of.groups, of.stride_h, of.stride_w, of.dilation_h,
        of.dilation_w, of.pad_d, of.pad, of.pad);
    verify_case(of, options, keys);
}

/* False for another version, which may lack the fault, and is never excused. */
static bool expect_known_row(layer of, const char *detail)
{
    if (DNNL_VERSION_MINOR != 13) {
        assert_string_equal(csv_cell("r.csv", 0, "known"), "");
        return false;
    }
    expect_text(csv_cell("r.csv", 0, "algorithm"), of.implementation);
    expect_text(csv_cell("r.csv", 0, "detail"), detail);
    expect_text(csv_cell("r.csv", 0, "known"), "oneDNN 3.13");
    assert_string_equal(expect_exit(0, "cat code"), "0\n");
    return true;
}

static void expect_fault(layer of, const char *options, const char *alone, const char *detail)
{
    verify(of, options);
    if (!expect_known_row(of, detail))
        return;
    if (!strstr(options, "candidate="))
        expect_text(csv_cell("r.csv", 0, "algorithm"), "first faulty");
    expect_text(run_alone(1, of), alone);
}

/* `keys` describe the transposed case that mirrors the layer, and so runs its kernel. */
static void expect_mirrored_fault(layer of, const char *keys, const char *detail)
{
    char all[256];
    snprintf(all, sizeof all, "transposed: true, %s", keys);
    verify_case(of, "candidate=1", all);
    expect_known_row(of, detail);
}

static void expect_no_fault(layer of)
{
    verify(of, "tune=on");
    assert_string_equal(csv_cell("r.csv", 0, "status"), "pass");
    assert_string_equal(csv_cell("r.csv", 0, "known"), "");
    if (DNNL_VERSION_MINOR == 13)
        expect_text(run_alone(0, of), "no fault");
}

static void require_flag(const char *flag)
{
    char reason[64];
    snprintf(reason, sizeof reason, "this processor lacks %s", flag);
    if (!*expect_exit(0, "grep -m1 -ow %s /proc/cpuinfo || true", flag))
        skip_because(reason);
}

#define STRIDED_1X1(isa, implementation, threads)                                                  \
    {                                                                                              \
        isa, implementation, "backward_weights", "f32", threads, 4, 3, 16, 16, 8, 1, 1, 1, 2, 2,   \
            1, 1                                                                                   \
    }
#define ONLY_PADDING(isa, implementation)                                                          \
    {                                                                                              \
        isa, implementation, "backward_weights", "bf16", 1, 3, 64, 5, 1, 128, 3, 3, 1, 2, 2, 1, 1, \
            1                                                                                      \
    }

static const char past_scratchpad[] = "wrote past the end of the scratchpad";
static const char finite_garbage[] = "dw is wrong with finite numbers in the scratchpad";
static const char unwritten[] = "NaN from workspace";

static void avx2_overruns_its_scratchpad(void **state)
{
    require_flag("avx2");
    const char *detail = "oneDNN's jit_1x1:avx2 wrote past the end of the workspace";
    layer strided = STRIDED_1X1("AVX2", "jit_1x1:avx2", 1);
    expect_fault(strided, "tune=off", past_scratchpad, detail);
    expect_mirrored_fault(strided,
                          "direction: backward_weights, input: [4, 8, 8, 8], "
                          "filter: [8, 3, 1, 1], stride: 2, output_padding: 1",
                          detail);
    strided.threads = 3; /* alone, it hangs */
    verify(strided, "tune=on");
    expect_no_text(csv_cell("r.csv", 0, "status"), "timeout");
    strided.c = 8;
    expect_no_fault(strided);
}

static void avx512_overruns_its_scratchpad(void **state)
{
    require_flag("avx512bw");
    layer strided = STRIDED_1X1("AVX512_CORE", "jit_1x1:avx512_core", 3);
    expect_fault(strided, "tune=on", past_scratchpad,
                 "oneDNN's jit_1x1:avx512_core wrote past the end of the workspace");
    strided.c = 16;
    expect_no_fault(strided);
}

static void avx512_overrun_of_a_later_candidate_decides_the_row(void **state)
{
    require_flag("avx512bw");
    layer strided = {"AVX512_CORE",
                     "jit_1x1:avx2",
                     "backward_weights",
                     "f32",
                     1,
                     1,
                     2,
                     82,
                     20,
                     256,
                     1,
                     1,
                     1,
                     2,
                     2,
                     1,
                     1};
    verify(strided, "tune=off");
    assert_string_equal(csv_cell("r.csv", 0, "status"), "pass");
    expect_fault(strided, "tune=on", past_scratchpad, "oneDNN's jit_1x1:avx2 wrote past");
}

static void avx512_overruns_its_scratchpad_in_bf16(void **state)
{
    require_flag("avx512bw");
    const char *name = "jit_bf16_1x1:avx512_core";
    layer strided = {
        "AVX512_CORE", name, "backward_weights", "bf16", 3, 1, 8, 6, 260, 8, 1, 1, 1, 1, 2, 1, 1};
    expect_fault(strided, "tune=on", past_scratchpad, "wrote past the end of the workspace");
    strided.c = 16;
    expect_no_fault(strided);
}

static void avx512_is_wrong_on_one_filter_as_large_as_the_image(void **state)
{
    require_flag("avx512bw");
    const char *name = "ip:any+_matmul:avx2";
    layer whole = {"AVX512_CORE", name, "forward", "f32", 1, 2, 16, 7, 7, 1, 7, 7, 1, 1, 1, 1, 1};
    expect_fault(whole, "candidate=1", "y is wrong with zeros", "wrong values");
    expect_mirrored_fault(whole,
                          "direction: backward_data, input: [2, 1, 1, 1], filter: [1, 16, 7, 7]",
                          "wrong values");
}

static void avx512_reads_past_dx(void **state)
{
    require_flag("avx512bw");
    const char *past_dx = "read past the end of dx";
    layer grouped = {"AVX512_CORE",
                     "jit:avx512_core",
                     "backward_data",
                     "f32",
                     7,
                     1,
                     2,
                     1,
                     1,
                     1026,
                     1,
                     1,
                     2,
                     1,
                     2,
                     1,
                     1};
    expect_fault(grouped, "tune=on", past_dx, past_dx);
    expect_mirrored_fault(
        grouped, "input: [1, 1026, 1, 1], filter: [1026, 1, 1, 1], groups: 2, stride: [1, 2]",
        "read past the end of y");
    layer deep = {"AVX512_CORE",
                  "jit:avx512_core",
                  "backward_data",
                  "f32",
                  1,
                  4,
                  15,
                  4,
                  3,
                  767,
                  3,
                  3,
                  1,
                  1,
                  1,
                  1,
                  1};
    expect_fault(deep, "tune=on", past_dx, past_dx);
    deep.c = 16;
    expect_no_fault(deep);
}

static void avx512_reads_unwritten_scratchpad(void **state)
{
    require_flag("avx512bw");
    layer narrow = ONLY_PADDING("AVX512_CORE", "jit_bf16:avx512_core");
    expect_fault(narrow, "tune=on", finite_garbage, unwritten);
    layer depthwise = {"AVX512_CORE",
                       "jit_bf16:avx512_core",
                       "backward_weights",
                       "bf16",
                       1,
                       1,
                       39,
                       16,
                       46,
                       78,
                       1,
                       3,
                       39,
                       1,
                       1,
                       2,
                       3};
    expect_fault(depthwise, "tune=on", "dw is wrong with zeros", unwritten);
    narrow.w = 5;
    expect_no_fault(narrow);
}

static void avx512_bf16_reads_unwritten_scratchpad(void **state)
{
    require_flag("avx512_bf16");
    expect_fault((layer)ONLY_PADDING("AVX512_CORE_BF16", "jit_bf16:avx512_core_bf16"), "tune=on",
                 finite_garbage, unwritten);
}

static void avx512_reads_past_its_scratchpad(void **state)
{
    require_flag("avx512bw");
    layer dilated = {"AVX512_CORE",
                     "jit_bf16:avx512_core",
                     "backward_weights",
                     "bf16",
                     1,
                     4,
                     33,
                     18,
                     40,
                     14,
                     4,
                     1,
                     1,
                     1,
                     1,
                     5,
                     5};
    expect_fault(dilated, "tune=on", "read past the end of the scratchpad",
                 "read past the end of the workspace");
    layer shallow = {dilated.isa,
                     dilated.implementation,
                     dilated.direction,
                     "bf16",
                     .threads = 1,
                     .n = 1,
                     .c = 1,
                     .d = 1,
                     .h = 1,
                     .w = 8,
                     .k = 1,
                     .t = 7,
                     .r = 7,
                     .s = 7,
                     .groups = 1,
                     .stride_h = 1,
                     .stride_w = 1,
                     .dilation_h = 1,
                     .dilation_w = 1,
                     .pad = 3,
                     .pad_d = 3,
                     .f32_output = true};
    expect_fault(shallow, "tune=on", "read past the end of the scratchpad",
                 "read past the end of the workspace");
}

static void avx512_reads_past_its_inputs(void **state)
{
    require_flag("avx512bw");
    const char *isa = "AVX512_CORE", *name = "jit_bf16:avx512_core", *way = "backward_weights";
    const char *past_x = "read past the end of x";
    layer column = {isa, name, way, "bf16", 1, 1, 1, 17, 1, 1, 1, 1, 1, 1, 2, 1, 1};
    expect_fault(column, "tune=on", past_x, past_x);
    layer padded = {isa, name, way, "bf16", 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 0, 1, 2, 1};
    expect_fault(padded, "candidate=1", "dw is wrong", "NaN from memory just outside a buffer");
}

static void avx512_bf16_is_wrong_on_an_odd_number_of_channels(void **state)
{
    require_flag("avx512_bf16");
    const char *isa = "AVX512_CORE_BF16", *name = "jit_bf16_1x1:avx512_core_bf16";
    layer odd = {isa, name, "forward", "bf16", 1, 1, 15, 6, 5, 16, 1, 1, 1, 1, 1, 1, 1};
    expect_fault(odd, "candidate=2", "y is wrong with zeros", "wrong values");
    expect_fault(
        (layer){isa, name, "backward_data", "bf16", 1, 1, 15, 6, 5, 767, 1, 1, 1, 1, 1, 1, 1},
        "candidate=2", "dx is wrong with zeros", "wrong values");
    odd.c = 16;
    expect_no_fault(odd);
}

static void amx_reads_unwritten_scratchpad(void **state)
{
    require_flag("amx_bf16");
    const char *brgconv = "brgconv_bwd_w:avx10_1_512_amx", *jit = "jit:avx10_1_512_amx";
    expect_fault((layer)ONLY_PADDING("ALL", brgconv), "tune=on", finite_garbage, unwritten);
    expect_fault((layer)ONLY_PADDING("ALL", jit), "candidate=2", finite_garbage, unwritten);
    expect_fault((layer){"ALL", brgconv, "backward_weights", "bf16", 2, 1, 19, 6, 32, 17, 1, 2, 1,
                         1, 1, 1, 1},
                 "tune=on", "dw is wrong with NaNs", unwritten);
    expect_fault(
        (layer){"ALL", jit, "backward_weights", "bf16", 1, 2, 91, 4, 8, 67, 1, 1, 1, 1, 1, 4, 1},
        "tune=on", "dw is wrong with zeros", unwritten);
}

static void avx2_sums_integers_inexactly(void **state)
{
    require_flag("avx2");
    static const char *const cases[] = {
        "input: [1, 32, 5, 5], filter: [16, 32, 3, 3], pad: 1",
        "input: [2, 20, 4, 4], filter: [9, 20, 1, 1], output_dtype: u8, scale: true, bias: true, "
        "zero_point: {input: 3, output: 100}"};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        layer of = {"AVX2", "int8", "forward", "u8", 1};
        verify_case(of, "tune=off", cases[i]);
        expect_known_row(of, "products saturate in pairs");
        of.type = "s8";
        verify_case(of, "tune=off", cases[i]);
        expect_known_row(of, "wrong values");
    }
}

static void avx2_is_wrong_on_integers_with_output_padding(void **state)
{
    require_flag("avx2");
    const layer of = {"AVX2", "jit_uni_int8:avx2", "forward", "u8", 1};
    verify_case(of, "tune=off",
                "transposed: true, input: [1, 8, 3, 3], filter: [8, 8, 4, 4], stride: 2, "
                "pad: [1, 0, 1, 0], output_padding: 1");
    if (expect_known_row(of, "wrong values"))
        expect_text(expect_exit(1,
                                "ONEDNN_MAX_CPU_ISA=AVX2 OMP_NUM_THREADS=1 "
                                "$BUILD/tests/onednn-integers-alone transposed 8 1 3 4 2 1 1 -1"),
                    "taps reach it");
}

/* The tuner is offered AVX2's kernel too, which can be faster on so few filters. */
static void avx512_vnni_sums_integers_exactly(void **state)
{
    require_flag("avx512_vnni");
    const layer of = {"AVX512_CORE_VNNI", "", "forward", "u8", 1};
    const char *keys = "input: [1, 48, 12, 12], filter: [3, 48, 3, 3]";
    verify_case(of, "tune=on", keys);
    assert_string_equal(csv_cell("r.csv", 0, "status"), "pass");
    for (char options[] = "candidate=2"; options[10] <= '3'; options[10]++) {
        verify_case(of, options, keys);
        assert_string_not_equal(csv_cell("r.csv", 0, "status"), "fail");
    }
}

static const char *run_integers_alone(int code, const char *arguments)
{
    return expect_exit(code,
                       "ONEDNN_MAX_CPU_ISA=AVX512_CORE_VNNI OMP_NUM_THREADS=1 "
                       "$BUILD/tests/onednn-integers-alone %s",
                       arguments);
}

static void avx512_vnni_reads_unwritten_scratchpad_where_no_tap_reaches(void **state)
{
    require_flag("avx512_vnni");
    const layer of = {"AVX512_CORE_VNNI", "brgconv_strided", "forward", "s8", 1};
    verify_case(of, "tune=off",
                "transposed: true, input: [1, 16, 4, 4], filter: [16, 16, 1, 1], stride: 2");
    if (!expect_known_row(of, "only outputs that no filter tap reaches"))
        return;
    expect_text(run_integers_alone(1, "transposed 16 1 4 1 2 0 0 0"), "where 0 taps reach it");
    expect_text(run_integers_alone(0, "transposed 16 1 4 3 2 0 0 0"), "no fault");
}

static void avx512_vnni_reads_before_a_depthwise_input(void **state)
{
    require_flag("avx512_vnni");
    const layer of = {"AVX512_CORE_VNNI", "brdgmm_dw", "forward", "s8", 1};
    const char *before_x = "read before the start of x";
    verify_case(of, "tune=off",
                "input: [1, 16, 1, 1], filter: [16, 1, 1, 1], groups: 16, pad: [1, 0, 0, 0]");
    if (expect_known_row(of, before_x))
        expect_text(run_integers_alone(1, "plain 16 16 1 1 1 1 0 0"), before_x);
}

static void avx512_vnni_is_spared_a_kernel_that_takes_minutes_to_generate(void **state)
{
    require_flag("avx512_vnni");
    verify_case((layer){"AVX512_CORE_VNNI", "", "forward", "s8", 1}, "tune=on",
                "input: [2, 3, 1, 42], filter: [3, 1, 1, 33], pad: [0, 16], groups: 3");
    assert_string_equal(csv_cell("r.csv", 0, "status"), "pass");
    if (DNNL_VERSION_MINOR == 13)
        expect_text(run_integers_alone(1, "plain 3 3 42 33 1 16 16 16"), "over half a second");
}

/* Its argument is the instruction set that the tests' names start with. */
int main(int count, char **words)
{
    const struct CMUnitTest tests[] = {
        shell_test(avx2_overruns_its_scratchpad),
        shell_test(avx2_sums_integers_inexactly),
        shell_test(avx2_is_wrong_on_integers_with_output_padding),
        shell_test(avx512_vnni_sums_integers_exactly),
        shell_test(avx512_vnni_reads_unwritten_scratchpad_where_no_tap_reaches),
        shell_test(avx512_vnni_reads_before_a_depthwise_input),
        shell_test(avx512_vnni_is_spared_a_kernel_that_takes_minutes_to_generate),
        shell_test(avx512_overruns_its_scratchpad),
        shell_test(avx512_overrun_of_a_later_candidate_decides_the_row),
        shell_test(avx512_overruns_its_scratchpad_in_bf16),
        shell_test(avx512_is_wrong_on_one_filter_as_large_as_the_image),
        shell_test(avx512_reads_past_dx),
        shell_test(avx512_reads_unwritten_scratchpad),
        shell_test(avx512_bf16_reads_unwritten_scratchpad),
        shell_test(avx512_reads_past_its_scratchpad),
        shell_test(avx512_reads_past_its_inputs),
        shell_test(avx512_bf16_is_wrong_on_an_odd_number_of_channels),
        shell_test(amx_reads_unwritten_scratchpad),
    };
    char pattern[32];
    snprintf(pattern, sizeof pattern, "%s*", count > 1 ? words[1] : "a");
    cmocka_set_test_filter(pattern);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
