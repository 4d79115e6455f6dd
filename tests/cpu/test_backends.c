/* cpu-direct, cpu-winograd and onednn through the program: guards, options and notes. */
#include "shell.h"

#include <string.h>
#include <unistd.h>

#define LAYER "--case '{input: [1, 32, 9, 9], filter: [24, 32, 3, 3], pad: 1}'"

static void survive_the_fuzzer(void **state)
{
    expect_text(expect_exit(0, "convrig fuzz --cases 40 --seed 2 --backend cpu-direct "
                               "--backend cpu-direct:isa=avx512-shapes,caches=tiny"),
                "80 passed, 0 failed\n");
}

/* Wrong sums show elsewhere. A layer that lost this path would only be slower. */
static void few_filters_are_folded_with_their_phases(void **state)
{
    expect_exit(
        0, "convrig verify --backend cpu-direct:isa=avx512-shapes --csv r.csv "
           "--case '{transposed: true, input: [1, 8, 4, 9], filter: [8, 3, 4, 4], stride: 2}' "
           "--case '{transposed: true, input: [1, 8, 4, 9], filter: [8, 9, 4, 4], stride: 2}'");
    expect_text(csv_cell("r.csv", 0, "algorithm"), "in 2 phases, folded by 4");
    expect_text(csv_cell("r.csv", 1, "algorithm"), "in 4 phases");
}

static void winograd_declares_its_math_only_where_it_transforms(void **state)
{
    expect_exit(0, "convrig verify " LAYER " --case '{input: [1, 3, 9, 9], filter: [8, 3, 3, 3]}' "
                   "--case '{input: [1, 32, 9, 9], filter: [8, 32, 3, 3], stride: 2}' "
                   "--backend cpu-winograd --csv r.csv");
    assert_string_equal(csv_column("r.csv", "status"), "pass pass unsupported");
    assert_string_equal(csv_cell("r.csv", 0, "math"), "transform");
    expect_text(csv_cell("r.csv", 1, "algorithm"), "direct");
    assert_string_equal(csv_cell("r.csv", 1, "math"), "");
}

static void a_narrow_backend_does_not_hide_the_whole_total(void **state)
{
    const char *output =
        expect_exit(0, "convrig run " LAYER " --case '{input: [1, 8, 9, 9], filter: [8, 8, 1, 1]}' "
                       "--backend cpu-direct --backend cpu-winograd --rounds 6");
    expect_text(output, "over the 1 of 2 cases that all backends ran");
    const char *whole = strstr(output, "And over all 2, for the backends that ran them all:\n");
    assert_non_null(whole);
    expect_text(whole, "  cpu-direct  ");
    expect_no_text(whole, "  cpu-winograd  ");
    expect_no_text(expect_exit(0, "convrig run " LAYER " --backend cpu-direct --rounds 6"),
                   "And over");
}

static void options_are_checked_and_obeyed(void **state)
{
    expect_exit(0, "convrig verify " LAYER " --backend cpu-direct:isa=portable --csv r.csv");
    expect_text(csv_cell("r.csv", 0, "algorithm"), "direct, portable");
    expect_text(expect_exit(1, "convrig verify " LAYER " --backend cpu-direct:isa=avx"),
                "unknown option 'isa=avx'; the options are isa=portable,");
    expect_text(
        expect_exit(1, "convrig verify " LAYER " --backend cpu-winograd:isa=avx2,isa=portable"),
        "the option 'isa' is given twice");
}

#ifdef MAY_HAVE_ONEDNN
static void onednn_is_right_in_every_direction_on_generated_kernels(void **state)
{
    if (access(BUILD_DIR "/lib/convrig/backends/onednn.so", F_OK) != 0)
        skip_because("it needs scripts/install-onednn.sh");
    expect_exit(0,
                "convrig verify --backend onednn --csv r.csv "
                "--direction forward,backward_data,backward_weights --case '{input: [4, 64, 28, "
                "28], filter: [64, 32, 3, 3], groups: 2, pad: 1, bias: true, activation: relu}'");
    assert_string_equal(csv_column("r.csv", "status"), "pass pass pass");
    expect_no_text(csv_column("r.csv", "algorithm"), "ref");
}

/* The output_padding of the depth and of the width is more than oneDNN itself takes. */
static void onednn_takes_any_output_padding(void **state)
{
    if (access(BUILD_DIR "/lib/convrig/backends/onednn.so", F_OK) != 0)
        skip_because("it needs scripts/install-onednn.sh");
    expect_exit(0, "convrig verify --backend onednn --csv r.csv --threads 1 "
                   "--direction forward,backward_data,backward_weights --case '{transposed: true, "
                   "input: [2, 6, 3, 4, 5], filter: [6, 4, 2, 3, 2], groups: 2, dilation: 4, "
                   "stride: [1, 3, 2], output_padding: [3, 1, 2], bias: true, activation: relu}'");
    assert_string_equal(csv_column("r.csv", "status"), "pass pass pass");
}

/* The integers are depthwise, which oneDNN sums exactly without VNNI too. */
static void onednn_fuses_the_epilogue(void **state)
{
    if (access(BUILD_DIR "/lib/convrig/backends/onednn.so", F_OK) != 0)
        skip_because("it needs scripts/install-onednn.sh");
    expect_exit(0, "convrig verify --backend onednn --csv r.csv --threads 1 "
                   "--set 'scale: true, bias: true, residual: true, activation: silu' " LAYER
                   " --case '{input: [1, 20, 5, 5], filter: [20, 1, 3, 3], groups: 20, pad: 1, "
                   "dtype: u8, output_dtype: s8, zero_point: {input: 9, output: -20}}'");
    assert_string_equal(csv_column("r.csv", "status"), "pass pass");
}
#endif

int main(void)
{
    const struct CMUnitTest tests[] = {
        shell_test(survive_the_fuzzer),
        shell_test(few_filters_are_folded_with_their_phases),
        shell_test(winograd_declares_its_math_only_where_it_transforms),
        shell_test(a_narrow_backend_does_not_hide_the_whole_total),
        shell_test(options_are_checked_and_obeyed),
#ifdef MAY_HAVE_ONEDNN
        shell_test(onednn_is_right_in_every_direction_on_generated_kernels),
        shell_test(onednn_takes_any_output_padding),
        shell_test(onednn_fuses_the_epilogue),
#endif
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
