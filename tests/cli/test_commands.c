/* The commands, their options and their exit codes. */
#include "shell.h"

#include <math.h>
#include <stdlib.h>

#define CASE "--case '{input: [3, 4, 6, 6], filter: [5, 4, 3, 3]}'"
#define UNRULY "--plugin $PLUGINS/unruly.so"

static void help_has_examples_and_version_prints(void **state)
{
    expect_text(expect_exit(0, "convrig --help"), "convrig run resnet50 --csv");
    expect_text(expect_exit(0, "convrig run --help"), "--relative-to NAME");
    expect_text(expect_exit(0, "convrig help plan"), "[top, bottom, left, right]");
    expect_text(expect_exit(0, "convrig --version"), "convrig " CONVRIG_VERSION "\n");
    expect_text(expect_exit(2, "convrig"), "Usage:");
}

static void bad_usage_is_named_and_nothing_runs(void **state)
{
    static const char *const table[][2] = {
        {"verfy smoke", "did you mean 'verify'?"},
        {"run", "name a config or a suite"},
        {"run resnet5", "no such file or suite; did you mean 'resnet50'?"},
        {"run ./none.yaml", "./none.yaml: No such file"},
        {"run smoke --thread 2", "did you mean '--threads'?"},
        {"run smoke --threads 0", "--threads: '0' is not a whole number from 1"},
        {"run smoke --timeout soon", "not a number of seconds"},
        {"run smoke --dtype f32,f64", "unknown value 'f64'"},
        {"run smoke --label", "--label needs a value"},
        {"run smoke --backend cpu-im2co", "did you mean 'cpu-im2col'?"},
        {"run smoke --math tf32", "go with --exec"},
        {"verify smoke --rounds 9", "verify does not take --rounds"},
        {"run smoke --case '{input: [1, 3, 2, 2], filter: [1, 3, 3, 3]}'",
         "--case:1:31: the filter is larger"},
    };
    for (size_t i = 0; i < sizeof table / sizeof *table; i++) {
        const char *output = expect_exit(2, "convrig %s --csv=out.csv", table[i][0]);
        expect_text(output, table[i][1]);
        assert_int_equal(count_text(output, "\n"), 1);
    }
    expect_exit(0, "test ! -e out.csv");
}

static void plan_shows_padding_shapes_and_flops(void **state)
{
    const char *output =
        expect_exit(0, "convrig plan --csv plan.csv --case '{name: a, input: [2, 3, 8, 9], "
                       "filter: [20, 3, 3, 4], pad: same, stride: 2, bias: true}'");
    expect_text(output, "pad [0, 1, 1, 2]");
    expect_text(output, "4D  x [2, 3, 8, 9]  w [20, 3, 3, 4]  bias [20]  y [2, 20, 4, 5]");
    expect_text(
        output,
        "5D  x [2, 1, 8, 9, 16]  w [12, 2, 16, 16]  bias [1, 2, 1, 1, 16]  y [2, 2, 4, 5, 16]");
    expect_text(output, "57.6 kFLOP");
    assert_string_equal(
        expect_exit(0, "cat plan.csv"),
        "suite,case,direction,dtype,output_dtype,n,c,h,w,k,r,s,p,q,stride_h,stride_w,pad_t,pad_b,"
        "pad_l,pad_r,dil_h,dil_w,groups,bias,activation,count,d,t,o,stride_d,dil_d,pad_front,pad_"
        "back,transposed,out_pad_d,out_pad_h,out_pad_w,scale,residual,alpha,zero_point_input,zero_"
        "point_output\r\n"
        "command-line,a,forward,f32,f32,2,3,8,9,20,3,4,4,5,2,2,0,1,1,2,1,1,1,1,none,1,1,1,1,1,1,0,"
        "0,0,0,0,0,0,0,0,0,0\r\n");
}

static void run_times_what_passed_and_fills_the_csv(void **state)
{
    const char *output =
        expect_exit(0, "convrig run " CASE " " UNRULY " --relative-to cpu-im2col --rounds 7 "
                       "--threads 2 --seed 5 --label abc --csv r.csv");
    expect_text(output, "over the 1 of 1 case that all backends ran");
    expect_no_text(output, "\033");
    static const char *const columns[][2] = {
        {"format", "1 1"},       {"backend", "unruly cpu-im2col"},
        {"status", "pass pass"}, {"samples", "7 7"},
        {"cache", "warm warm"},  {"label", "abc abc"},
        {"seed", "5 5"},         {"threads", "2 2"},
        {"verdict", " "}};
    for (size_t i = 0; i < sizeof columns / sizeof *columns; i++)
        assert_string_equal(csv_column("r.csv", columns[i][0]), columns[i][1]);
    for (int row = 0; row < 2; row++) {
        double median = csv_number("r.csv", row, "median_us"),
               low = csv_number("r.csv", row, "low_us");
        assert_true(0 < csv_number("r.csv", row, "min_us") &&
                    csv_number("r.csv", row, "min_us") <= low);
        assert_true(low <= median && median <= csv_number("r.csv", row, "high_us"));
        assert_true(
            fabs(csv_number("r.csv", row, "gflops") * median / (2 * 3 * 5 * 16 * 36 * 1e-3) - 1) <
            1e-4);
        assert_true(csv_number("r.csv", row, "error_ratio") < 1 &&
                    csv_number("r.csv", row, "reference_us") > 0);
    }
    assert_true(csv_number("r.csv", 1, "speedup") == 1 && csv_number("r.csv", 0, "speedup") > 0);
}

static void samples_are_interleaved_between_backends(void **state)
{
    /* Two workers that took turns change over at least once a round, besides during the trials. */
    static const char turns[] =
        "rm -f log; UNRULY_LOG=log convrig %s " CASE " " UNRULY
        " --backend unruly:log-runs --backend unruly:log-runs-too >/dev/null && "
        "grep run log | uniq | wc -l";
    long verifying = strtol(expect_exit(0, turns, "verify"), NULL, 10);
    assert_true(strtol(expect_exit(0, turns, "run --rounds 12"), NULL, 10) >= verifying + 12);
}

static void cold_timing_and_foreign_variables(void **state)
{
    const char *output =
        expect_exit(0, "V=3 BENCHMARK_FILTER=none BENCHMARK_REPETITIONS=x BENCHMARK_OUT=stray "
                       "BENCHMARK_LIST_TESTS=true convrig run " CASE " --backend cpu-im2col "
                       "--cache cold --rounds 6 --csv r.csv 2>&1 >/dev/null && test ! -e stray");
    assert_string_equal(output, "");
    assert_string_equal(csv_column("r.csv", "cache"), "cold");
    assert_string_equal(csv_column("r.csv", "samples"), "6");
}

static void gpu_backends_are_unavailable_and_the_rest_runs(void **state)
{
    expect_exit(0, "convrig backends | grep -E '^cudnn +unavailable: +[a-zA-Z]'");
    expect_text(expect_exit(0, "convrig verify " CASE " --csv r.csv"),
                "cuda-direct is unavailable: ");
    expect_text(csv_column("r.csv", "backend"), "cpu-direct cpu-im2col cpu-winograd");
    expect_no_text(csv_column("r.csv", "backend"), "cud");
    expect_exit(4, "convrig verify " CASE " --backend cudnn --backend cpu-im2col --csv r.csv");
    assert_string_equal(csv_column("r.csv", "status"), "unavailable pass");
    expect_exit(0, "convrig run " CASE " --backend cpu-im2col --relative-to cudnn --rounds 6");
    expect_text(expect_exit(4, "convrig verify " CASE " --reference cuda"),
                "--reference cuda is unavailable");
}

static void a_job_that_cannot_be_done_exits_4(void **state)
{
    expect_text(expect_exit(4, "convrig verify smoke --filter nothing"),
                "leave none of the 31 cases");
    expect_text(expect_exit(4, "convrig verify " CASE " " UNRULY " --dtype f16"), "Nothing ran");
    expect_text(expect_exit(4, "convrig verify " CASE " " UNRULY
                               " --dtype f16 --backend unruly --backend cpu-im2col"),
                "unruly took no case; the first because: does not take f16");
    expect_exit(0, "convrig verify " CASE " " UNRULY " --dtype f32,f16 --backend unruly");
    expect_text(
        expect_exit(4, "convrig verify " CASE " --direction backward_data --backend cpu-direct"),
        "does not take backward_data");
    expect_text(expect_exit(0, "convrig verify " CASE " " UNRULY " --backend cpu-im2col"),
                "unruly.so did not run");
    /* A wrong kernel outranks it. */
    expect_exit(1, "convrig verify " CASE " " UNRULY " --backend unruly:error --backend cudnn");
}

static void a_case_too_large_for_memory_is_refused_with_its_size(void **state)
{
    expect_exit(4, "convrig verify --case '{input: [4096, 1024, 1024, 1024], filter: [1024, 1024, "
                   "1, 1]}' " CASE " --backend cpu-im2col --csv r.csv");
    assert_string_equal(csv_column("r.csv", "status"), "skipped pass");
    expect_text(csv_cell("r.csv", 0, "detail"), "needs 32.3 TiB of memory, and ");
    expect_exit(4, "convrig verify " CASE " " UNRULY
                   " --backend unruly:greedy --backend unruly --csv r.csv");
    assert_string_equal(csv_column("r.csv", "status"), "skipped pass");
    expect_text(csv_cell("r.csv", 0, "detail"), "needs 1.0 PiB");
}

static void a_terminal_gets_a_bar_and_colour_unless_no_color(void **state)
{
    static const char on_terminal[] =
        "TERM=xterm NO_COLOR=%s script -qec \"convrig verify " CASE "\" /dev/null </dev/null";
    expect_text(expect_exit(0, on_terminal, ""), "\033[32mpass");
    const char *output = expect_exit(0, on_terminal, "1");
    expect_text(output, "0% 1/1 3x4x6x6");
    expect_no_text(output, "\033[32m");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        shell_test(help_has_examples_and_version_prints),
        shell_test(bad_usage_is_named_and_nothing_runs),
        shell_test(plan_shows_padding_shapes_and_flops),
        shell_test(run_times_what_passed_and_fills_the_csv),
        shell_test(samples_are_interleaved_between_backends),
        shell_test(cold_timing_and_foreign_variables),
        shell_test(gpu_backends_are_unavailable_and_the_rest_runs),
        shell_test(a_job_that_cannot_be_done_exits_4),
        shell_test(a_case_too_large_for_memory_is_refused_with_its_size),
        shell_test(a_terminal_gets_a_bar_and_colour_unless_no_color),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
