/* What a failure shows: its evidence, its command, its group and its smallest case. */
#include "shell.h"

#define ZOO "--threads 2 --plugin $PLUGINS/zoo.so --backend "

static void the_evidence_has_positions_values_and_a_map(void **state)
{
    const char *output =
        expect_exit(1, "convrig verify --case '{input: [1, 2, 3, 5], filter: [19, 2, 1, 1]}' " ZOO
                       "filter-tail");
    expect_text(output, "logic: zero, only channels 16 to 18");
    expect_text(output, " of 285 wrong in the exact fill");
    expect_text(output, "y[0,1,0,0,");
    expect_text(output, "] (element 240, NCHW [0,16,0,0]): ");
    expect_text(output, ": got 0, expected ");
    output =
        expect_exit(1, "convrig verify --case '{input: [1, 1, 3, 5], filter: [1, 1, 1, 1]}' " ZOO
                       "unwritten-row");
    expect_text(output, "      .....\n      .....\n      NNNNN\n");
}

#define BRANCHY "--threads 2 --plugin $PLUGINS/branchy.so --backend "
#define SMALL "--case '{input: [1, 2, 3, 5], filter: [19, 2, 1, 1]}' "

static void indices_are_in_the_kernels_own_layout(void **state)
{
    static const char *const table[][2] = {
        {BRANCHY "nchw:two-outputs", "y[0,0,0,1] (element 1): got"},
        {BRANCHY "nchw:two-outputs", "\n    y[0,1,0,0] (element 15): got"},
        {BRANCHY "nhwc:two-outputs", "fill\n    y[0,0,0,1] (element 1, NCHW [0,1,0,0]): got"},
        {BRANCHY "nhwc:two-outputs", "y[0,0,1,0] (element 19, NCHW [0,0,0,1]): got"},
        {BRANCHY "nhwc:flat-tail", "only elements 280 to 284 of the buffer, the last"},
        {ZOO "dirty-pad-lane", "y[0,1,2,4,15] (element 479, a pad lane): got 1, expected 0"},
        {ZOO "unwritten-pad-filters --direction backward_weights",
         "dw[0,1,3,0] (element 304, a pad lane)"},
    };
    for (size_t i = 0; i < sizeof table / sizeof *table; i++)
        expect_text(expect_exit(1, "convrig verify --in-process " SMALL "%s", table[i][0]),
                    table[i][1]);
}

/* Runs the first command that the failure prints, and expects the same cause from it. */
static void expect_reproduction(const char *command, const char *cause)
{
    expect_text(expect_exit(1, "%s | tee first", command), cause);
    expect_text(expect_exit(1, "eval \"$(sed -n 's/^ *reproduce: //p' first | head -n 1)\""),
                cause);
}

static void the_printed_command_reproduces_the_failure(void **state)
{
    expect_reproduction(
        "cp $PLUGINS/zoo.so \"it's a \\$zoo.so\"; convrig verify edge --filter axes/all* --seed 9 "
        "--plugin it* --backend swapped-strides",
        "logic: wrong values");
    expect_reproduction("convrig verify edge --filter 'state/*' --dtype f32 " ZOO "caches-by-sizes",
                        "passes in a fresh worker");
    assert_int_equal(count_text(expect_exit(0, "grep -m 1 reproduce first"), "--case"), 2);
}

static void many_like_rows_fill_one_screen(void **state)
{
    const char *output =
        expect_exit(1, "convrig verify edge --filter 'tail/*' --csv r.csv " ZOO "writes-past-y");
    assert_true(csv_rows("r.csv") > 200);
    assert_true(count_text(output, "\n") < 40);
}

static void failures_shrink_to_the_smallest_case(void **state)
{
    static const char *const table[][2] = {
        {"first-image", "- {input: [2, 1, 1, 1], filter: [1, 1, 1, 1], dtype: f32}"},
        {"no-bias", "- {input: [1, 1, 1, 1], filter: [1, 1, 1, 1], bias: true, dtype: f32}"},
        {"channel-tail", "- {input: [1, 33, 1, 1], filter: [1, 33, 1, 1], dtype: f32}"},
        {"reads-before-w", "- {input: [1, 1, 1, 1], filter: [1, 1, 1, 1], dtype: f32}"},
    };
    for (size_t i = 0; i < sizeof table / sizeof *table; i++)
        expect_text(
            expect_exit(
                1,
                "convrig verify --shrink --case '{input: [3, 77, 19, 23], filter: [21, 77, 3, 2], "
                "pad: [1, 2, 0, 1], stride: 2, bias: true}' " ZOO "%s",
                table[i][0]),
            table[i][1]);
}

static void fuzz_finds_shrinks_and_prints_a_config(void **state)
{
    expect_exit(1, "convrig fuzz --cases 60 " ZOO "swapped-strides --csv a.csv >first");
    assert_int_equal(csv_rows("a.csv"), 60);
    expect_exit(
        1,
        "grep -m 1 -A 1 '^ *cases:' first >small.yaml && convrig verify small.yaml --csv r.csv " ZOO
        "swapped-strides");
    assert_true(csv_number("r.csv", 0, "n") * csv_number("r.csv", 0, "c") *
                    csv_number("r.csv", 0, "k") ==
                1);
    assert_true(csv_number("r.csv", 0, "h") * csv_number("r.csv", 0, "w") <= 3);

    /* The shapes follow from the seed alone. */
    expect_exit(0, "for seed in 1 1 2; do convrig fuzz --cases 9 --seed $seed --csv b.csv " ZOO
                   "right-plain >/dev/null && "
                   "cut -d, -f13-33 b.csv | cksum; done | uniq | wc -l | grep -x 2");
    expect_text(expect_exit(0, "convrig fuzz --seconds 0.2 --dtype f16 " ZOO "right-plain"),
                " passed, 0 failed");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        shell_test(the_evidence_has_positions_values_and_a_map),
        shell_test(indices_are_in_the_kernels_own_layout),
        shell_test(the_printed_command_reproduces_the_failure),
        shell_test(many_like_rows_fill_one_screen),
        shell_test(failures_shrink_to_the_smallest_case),
        shell_test(fuzz_finds_shrinks_and_prints_a_config),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
