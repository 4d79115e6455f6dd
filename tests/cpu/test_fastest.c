/* The backend `cpu` through the program: its choice, its declared math and its 8-bit kernels. */
#include "shell.h"

#include <string.h>

/* Large enough to be timed. */
#define LAYER "--case '{input: [2, 64, 28, 28], filter: [64, 64, 3, 3], pad: 1}' --trials few"

static void takes_every_kind_of_case(void **state)
{
    expect_text(expect_exit(0, "convrig fuzz --cases 60 --seed 3 --backend cpu"),
                "60 passed, 0 failed\n");
}

static void declares_the_math_of_what_it_picks(void **state)
{
    expect_exit(0, "convrig verify " LAYER " --csv r.csv --backend cpu --backend cpu:tune=off "
                   "--backend cpu:math=strict");
    assert_int_equal(strstr(csv_cell("r.csv", 0, "algorithm"), "F(") != NULL,
                     strcmp(csv_cell("r.csv", 0, "math"), "transform") == 0);
    assert_string_equal(csv_cell("r.csv", 1, "math"), "transform");
    expect_text(csv_cell("r.csv", 2, "algorithm"), "direct");
    assert_string_equal(csv_cell("r.csv", 2, "math"), "");
}

static void declares_that_the_bf16_instruction_flushes(void **state)
{
    expect_exit(0, "convrig verify --case '{input: [1, 40, 5, 5], filter: [24, 40, 1, 1]}' "
                   "--dtype bf16 --csv r.csv --backend cpu:isa=avx512-shapes,dot=on "
                   "--backend cpu:isa=avx512-shapes,dot=on,math=strict");
    assert_string_equal(csv_cell("r.csv", 0, "math"), "flush");
    assert_string_equal(csv_cell("r.csv", 1, "math"), "");
}

/* Sums past 2^24 in several slices; a stem; whole panels of bytes; groups that end inside a quad of
 * bytes; depthwise rows of both kinds; and a transposed layer, whose padding must count as the zero
 * point. */
static const char integer_cases[] =
    "defaults: {dtype: [u8, s8], bias: true}\n"
    "cases:\n"
    "- {input: [1, 2100, 2, 3], filter: [19, 2100, 1, 1]}\n"
    "- {input: [2, 70, 6, 9], filter: [80, 70, 3, 3], pad: 1, zero_point: {input: 7}}\n"
    "- {input: [1, 3, 12, 21], filter: [24, 3, 5, 5], pad: 2, stride: 2, scale: true,\n"
    "   output_dtype: u8, activation: relu, zero_point: {input: 9, output: 3}}\n"
    "- {input: [1, 20, 3, 5], filter: [128, 20, 1, 1], scale: true, output_dtype: u8,\n"
    "   activation: relu, residual: true, zero_point: {output: 77}}\n"
    "- {input: [1, 20, 3, 5], filter: [64, 20, 1, 1], scale: true, output_dtype: s8,\n"
    "   residual: true, zero_point: {output: -3}}\n"
    "- {input: [1, 30, 4, 5], filter: [45, 10, 2, 2], groups: 3, scale: true, output_dtype: f32}\n"
    "- {input: [1, 40, 4, 15], filter: [40, 1, 3, 3], groups: 40, pad: 1, scale: true,\n"
    "   output_dtype: s8, residual: true, zero_point: {input: 100, output: -5}}\n"
    "- {input: [1, 17, 5, 4], filter: [17, 1, 2, 4], groups: 17, pad: 1, activation: relu}\n"
    "- {transposed: true, input: [1, 20, 2, 3, 3], filter: [20, 21, 1, 2, 3], stride: 2,\n"
    "   zero_point: {input: 11}}\n";

static void check_integers(const char *options)
{
    write_file("cases.yaml", integer_cases);
    const char *output = expect_exit(0,
                                     "convrig verify cases.yaml --threads 2 --backend cpu:%s "
                                     "--backend cpu:%s,caches=tiny || true",
                                     options, options);
    if (strstr(output, "this processor lacks"))
        skip_because(strstr(output, "this processor lacks"));
    expect_text(output, "36 passed, 0 failed\n");
}

static void integers_are_exact_on_portable_vectors(void **state)
{
    check_integers("isa=portable");
    check_integers("isa=avx512-shapes,dot=on");
}

static void integers_are_exact_on_avx2(void **state)
{
    check_integers("isa=avx2");
    check_integers("isa=avx2,dot=on");
}

static void integers_are_exact_on_avx512(void **state)
{
    check_integers("isa=avx512");
    check_integers("isa=avx512,dot=on");
}

/* The name was free in the first release. */
static void a_plug_in_named_cpu_keeps_its_name(void **state)
{
    expect_exit(0,
                "sed 's/\\.name = \"[^\"]*\"/.name = \"cpu\"/' $SOURCE/examples/plain_nchw.c >cpu.c"
                " && cc -shared -fPIC -I$SOURCE/include cpu.c -o cpu.so");
    expect_exit(0, "convrig verify " LAYER " --plugin ./cpu.so --backend cpu --csv r.csv");
    assert_string_equal(csv_column("r.csv", "backend"), "cpu");
    assert_string_equal(csv_cell("r.csv", 0, "algorithm"), "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        shell_test(takes_every_kind_of_case),
        shell_test(declares_the_math_of_what_it_picks),
        shell_test(declares_that_the_bf16_instruction_flushes),
        shell_test(integers_are_exact_on_portable_vectors),
        shell_test(integers_are_exact_on_avx2),
        shell_test(integers_are_exact_on_avx512),
        shell_test(a_plug_in_named_cpu_keeps_its_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
