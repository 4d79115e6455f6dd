/* 3D and transposed cases through the commands. */
#include "shell.h"

#define EXAMPLE "--plugin $PLUGINS/3d-example.so"
#define ZOO "--plugin $PLUGINS/zoo.so --backend"
#define UP                                                                                         \
    "'{transposed: true, input: [2, 3, 2, 3, 4], filter: [3, 5, 2, 3, 3], stride: [3, 2, 1], "     \
    "pad: {back: 1, left: 2}, output_padding: [2, 1, 0], bias: true}'"

static void the_example_passes_and_is_timed(void **state)
{
    expect_text(
        expect_exit(0, "convrig verify edge " EXAMPLE
                       " --filter '3d/*' --filter 'transposed/*' --dtype f32 --direction forward"),
        " passed, 0 failed");
    expect_exit(0, "convrig run --case " UP " " EXAMPLE " --rounds 6 --csv r.csv");
    static const char *const columns[][2] = {
        {"c", "3"},         {"d", "2"},         {"k", "5"},        {"t", "2"},
        {"o", "6"},         {"p", "8"},         {"q", "4"},        {"stride_d", "3"},
        {"dil_d", "1"},     {"pad_front", "0"}, {"pad_back", "1"}, {"transposed", "1"},
        {"out_pad_d", "2"}, {"out_pad_h", "1"}, {"out_pad_w", "0"}};
    for (size_t i = 0; i < sizeof columns / sizeof *columns; i++)
        assert_string_equal(csv_column("r.csv", columns[i][0]), columns[i][1]);
    /* Its FLOPs count the input's pixels. */
    assert_float_equal(csv_number("r.csv", 0, "gflops") * csv_number("r.csv", 0, "median_us") * 1e3,
                       2 * 2 * 3 * 5 * 24 * 18, 1);
}

static void rows_that_differ_only_in_the_new_columns_are_not_paired(void **state)
{
#define RUN "convrig run " EXAMPLE " --rounds 6 --case '{name: a, filter: [2, 2, 1, 1, 1], "
    expect_exit(0, RUN "input: [1, 2, 1, 3, 3]}' --csv 2d.csv");
    expect_exit(0, RUN "input: [1, 2, 2, 3, 3]}' --csv 3d.csv");
    expect_exit(0, RUN "input: [1, 2, 1, 3, 3], transposed: true}' --csv up.csv");
    expect_exit(
        0, "for new in 3d up; do convrig compare 2d.csv $new.csv --csv $new-c.csv; done; true");
    expect_text(csv_column("3d-c.csv", "verdict"), "new");
    expect_text(csv_column("up-c.csv", "verdict"), "new");
}

static void the_fuzzer_finds_and_shrinks_their_faults(void **state)
{
    expect_text(
        expect_exit(1, "convrig fuzz " ZOO " depth-dilation --dtype f32 --fail-fast"),
        "- {input: [1, 1, 2, 1, 1], filter: [1, 1, 2, 1, 1], dilation: [1, 2, 1], dtype: f32}");
    expect_text(expect_exit(1, "convrig verify --case " UP " " ZOO " no-bias-in-gaps --shrink"),
                "- {transposed: true, input: [1, 1, 1, 1");
}

static void a_script_gets_them_only_if_it_is_said_to_take_them(void **state)
{
#define SCRIPT "convrig verify --case " UP " --layout ncdhw --exec 'cp {dir}/case.yaml .; exit 77' "
    expect_text(expect_exit(4, SCRIPT "--takes 3d"), "only with --takes transposed");
    expect_exit(1, "test -e case.yaml");
    expect_exit(4, SCRIPT "--takes 3d,transposed");
    expect_text(expect_exit(0, "convrig plan case.yaml"), "y [2, 5, 6, 8, 4]");
    expect_text(expect_exit(2, "convrig verify smoke --takes 3d"), "go with --exec");
}

static void an_exported_suite_has_them_only_on_request(void **state)
{
#define EXPORT "convrig export smoke --dtype f32 --no-expected "
    expect_text(expect_exit(0, EXPORT "--out old"),
                "left out 4 cases, which --takes 3d,transposed,scale,residual,silu adds");
    expect_exit(0, "! ls old | grep -e 3d -e transposed");
    expect_exit(4, EXPORT "--out none --filter 3d");
    expect_exit(0, EXPORT "--out new --takes 3d && ls new/3d.* && ! ls new | grep transposed");
    expect_exit(0, "convrig export --case " UP " --out own && ls own/*/x.npy");
}

/* Else a shard of an older kernel's run could find nothing to do. */
static void they_do_not_move_other_cases_between_shards(void **state)
{
    expect_exit(0, "for i in 0 1 2; do convrig plan smoke --shard $i/3 --csv all.csv &&"
                   "convrig plan smoke --exclude '*3d' --exclude transposed --exclude fused "
                   "--exclude '*8' --shard $i/3 --csv old.csv &&"
                   "grep -vE '^smoke,(3d|transposed|fused|int8|fp8)' all.csv | diff - old.csv || "
                   "exit 1; done");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        shell_test(the_example_passes_and_is_timed),
        shell_test(rows_that_differ_only_in_the_new_columns_are_not_paired),
        shell_test(the_fuzzer_finds_and_shrinks_their_faults),
        shell_test(a_script_gets_them_only_if_it_is_said_to_take_them),
        shell_test(an_exported_suite_has_them_only_on_request),
        shell_test(they_do_not_move_other_cases_between_shards),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
